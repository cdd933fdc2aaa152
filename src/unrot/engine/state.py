"""What a crawl has found so far, in SQLite: on disk so that memory stays small, and so that a crawl can resume.

A page is one row, with its links as compressed JSON. With no file named, the database is a temporary one.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from unrot.errors import UnrotError, UsageError
from unrot.model import Outcome, Verdict
from unrot.reasons import Reason

_APPLICATION, _FORMAT = 0x756E7263, 1  # "unrc"
_TABLES = f"""
    BEGIN;
    CREATE TABLE start (url TEXT, final TEXT);
    CREATE TABLE pages (url TEXT PRIMARY KEY, page BLOB);
    CREATE TABLE verdicts (url TEXT PRIMARY KEY, verdict TEXT);
    PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {_FORMAT};
    COMMIT;
"""


class StoredPage(NamedTuple):
    url: str
    private: bool
    base: str | None
    anchors: list[Any]
    links: list[list[Any]]  # each one's URL, then its fields as a Link


class State:
    def __init__(self, path: str | None, start: str) -> None:
        self._path = path
        with self._guarded():
            self._db = db = sqlite3.connect(path or "", isolation_level=None, timeout=0, check_same_thread=False)
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                db.executescript(_TABLES)
            if [db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")] != [
                _APPLICATION,
                _FORMAT,
            ]:
                raise UsageError(f"{path}: not the state of a crawl by this version", "Name a new file for --resume.")
            # Each row reaches the system at once, which is enough to outlive kill -9.
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL" if path else "PRAGMA journal_mode = OFF"
            )
            db.execute("INSERT INTO start SELECT ?, NULL WHERE NOT EXISTS (SELECT * FROM start)", (start,))
            if (earlier := db.execute("SELECT url FROM start").fetchone()[0]) != start:
                raise UsageError(f"{path} is the state of a crawl of {earlier}", "Name a new file for --resume.")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error) as error:
            hint = "Another crawl is using it." if "locked" in str(error) else ""
            raise UnrotError(f"{self._path or 'the temporary file of the crawl'}: {error}", hint) from None

    def start_page(self) -> StoredPage | None:
        return next(self.pages("WHERE url = (SELECT final FROM start)"), None)

    def set_start_page(self, url: str) -> None:
        with self._guarded():
            self._db.execute("UPDATE start SET final = ?", (url,))

    def add_page(self, page: StoredPage) -> None:
        with self._guarded():
            self._db.execute(
                "REPLACE INTO pages VALUES (?, ?)", (page.url, zlib.compress(json.dumps(page[1:]).encode(), 1))
            )

    def page(self, url: str) -> StoredPage | None:
        return next(self.pages("WHERE url = ?", url), None)

    def pages(self, where: str = "", *values: str) -> Iterator[StoredPage]:
        with self._guarded():
            for url, packed in self._db.execute(f"SELECT * FROM pages {where}", values):
                yield StoredPage(url, *json.loads(zlib.decompress(packed)))

    def add_verdict(self, url: str, verdict: Verdict) -> None:
        """An unsure link is worth asking about again."""
        if self._path and verdict.outcome in (Outcome.OK, Outcome.BROKEN):
            with self._guarded():
                self._db.execute("REPLACE INTO verdicts VALUES (?, ?)", (url, json.dumps(verdict)))

    def verdicts(self) -> dict[str, Verdict]:
        with self._guarded():
            rows = ((url, json.loads(text)) for url, text in self._db.execute("SELECT * FROM verdicts"))
            return {url: Verdict(Outcome(row[0]), Reason(row[1]), *row[2:]) for url, row in rows}

    def close(self, *, finished: bool) -> None:
        """A finished crawl leaves nothing to resume, so the next one starts afresh."""
        self._db.close()
        if finished and self._path:
            with suppress(OSError):
                os.unlink(self._path)
