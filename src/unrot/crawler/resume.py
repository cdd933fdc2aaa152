"""The file of `--resume`: the pages that a crawl has read and the verdicts that it has reached, in SQLite.

These are always true:

- The file holds no secret. A page or a verdict that has one is not stored, and is fetched again on resuming.
- A link's verdict is stored only if the page that it led to is stored too, or was not to be read. Otherwise a resumed
  crawl would pass over that page's links.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from unrot.crawler.page_notes import PageNote
from unrot.errors import UnrotError, UsageError
from unrot.local.reader import Reading
from unrot.model import Kind, Link, Marking, Outcome, PackedAnchors, RemoteTarget, Role, StoredLinks, Use, Verdict
from unrot.reasons import Reason

_APPLICATION = 0x756E7263  # "unrc"
_FORMAT = 3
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
    trusted: bool
    anchors: PackedAnchors | None  # None for a stylesheet
    links: StoredLinks
    note: PageNote


class ResumeFile:
    def __init__(self, path: str, start: str, redact: Callable[[str], str]) -> None:
        self._path = path
        self._redact = redact
        self._unsaved: set[str] = set()
        with self._guarded():
            self._db = db = sqlite3.connect(path, isolation_level=None, timeout=0, check_same_thread=False)
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if not self._value("SELECT count(*) FROM sqlite_master"):
                db.executescript(_TABLES)
            version = self._value("PRAGMA user_version")
            if self._value("PRAGMA application_id") != _APPLICATION or version > _FORMAT:
                raise UsageError(f"{path}: not the state of a crawl by this version", "Name a new file for --resume.")
            # Each row reaches the system at once, which is enough to outlive kill -9.
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            db.execute("INSERT INTO start SELECT ?, NULL WHERE NOT EXISTS (SELECT * FROM start)", (redact(start),))
            earlier = self._value("SELECT url FROM start")
            if redact(earlier) != redact(start):
                raise UsageError(f"{path} is the state of a crawl of {earlier}", "Name a new file for --resume.")
            if version < _FORMAT:
                self._upgrade(version)
            self.verdicts = self._read_verdicts()  # those of the earlier crawl
            # Damage should show now, and not once the crawl has begun.
            for url, packed in db.execute("SELECT url, page FROM pages"):
                _decode_page(url, packed)

    def start_page(self) -> StoredPage | None:
        with self._guarded():
            return self.page(self._value("SELECT final FROM start") or "")

    def set_start_page(self, url: str) -> None:
        if not self._holds_secret(url):
            with self._guarded():
                self._db.execute("UPDATE start SET final = ?", (url,))

    def page(self, url: str) -> StoredPage | None:
        with self._guarded():
            packed = self._value("SELECT page FROM pages WHERE url = ?", url)
            return None if packed is None else _decode_page(url, packed)

    def add_page(self, reading: Reading, note: PageNote, anchors: PackedAnchors | None, *, is_whole: bool) -> None:
        url = reading.document.url
        if not (is_whole and self._store_page(url, _encode_page(reading, note, anchors))):
            self.leave_out(url)

    def leave_out(self, url: str) -> None:
        """For a document that a resumed crawl has to fetch again."""
        self._unsaved.add(url)

    def add_verdict(self, target: RemoteTarget, verdict: Verdict) -> None:
        """An unsure link is worth asking about again, so it is not stored."""
        page = verdict.final_url or target.address
        is_page_lost = page in self._unsaved or f"{page}#{target.fragment}" in self._unsaved
        if verdict.outcome in (Outcome.OK, Outcome.BROKEN) and not is_page_lost:
            self._store_verdict(target.url, verdict)

    def close(self, *, finished: bool) -> None:
        """A finished crawl leaves nothing to resume, so the next one starts afresh."""
        with suppress(sqlite3.Error):  # On a full disk, the rows stay in the write-ahead log.
            self._db.close()
        if finished:
            with suppress(OSError):
                os.unlink(self._path)

    def _store_page(self, url: str, row: str) -> bool:
        if self._holds_secret(url, row):
            return False
        with self._guarded():
            self._db.execute("REPLACE INTO pages VALUES (?, ?)", (url, zlib.compress(row.encode(), 1)))
        return True

    def _store_verdict(self, url: str, verdict: Verdict) -> None:
        row = json.dumps([verdict.outcome, verdict.reason, verdict.detail, verdict.status, verdict.final_url])
        if not self._holds_secret(url, row):
            with self._guarded():
                self._db.execute("REPLACE INTO verdicts VALUES (?, ?)", (url, row))

    def _read_verdicts(self) -> dict[str, Verdict]:
        verdicts = {}
        for url, row in self._db.execute("SELECT url, verdict FROM verdicts"):
            outcome, reason, detail, status, final_url = json.loads(row)
            verdicts[url] = Verdict(Outcome(outcome), Reason(reason), detail, status, final_url)
        return verdicts

    def _upgrade(self, version: int) -> None:
        """Format 1 kept secrets, and no link's marking. Format 2 had no roles, and no notes on pages."""
        db = self._db
        db.execute("PRAGMA secure_delete = ON")
        db.execute("BEGIN")
        start, final = db.execute("SELECT url, final FROM start").fetchone()
        db.execute("UPDATE start SET url = ?, final = ?", (self._redact(start), final and self._redact(final)))
        dropped = set()
        for url, packed in db.execute("SELECT url, page FROM pages").fetchall():
            trusted, base, anchors, links, *marking = json.loads(zlib.decompress(packed))
            resources, nofollow = marking if version > 1 else ([], [])
            with_roles, empty_note = [[*link, None] for link in links], ["", "", [], 0]
            row = [trusted, base, anchors, with_roles, resources, nofollow, [], empty_note, ""]
            db.execute("DELETE FROM pages WHERE url = ?", (url,))
            if not self._store_page(url, json.dumps(row)):
                dropped.add(url)
        verdicts = self._read_verdicts()
        db.execute("DELETE FROM verdicts")
        for url, verdict in verdicts.items():
            if (verdict.final_url or url).partition("#")[0] not in dropped:
                self._store_verdict(url, verdict)
        db.execute(f"PRAGMA user_version = {_FORMAT}")
        db.execute("COMMIT")

    def _value(self, query: str, *parameters: str) -> Any:
        (value,) = self._db.execute(query, parameters).fetchone() or [None]
        return value

    def _holds_secret(self, *texts: str) -> bool:
        return any(self._redact(text) != text for text in texts)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            hint = "Another crawl is using it." if "locked" in str(error) else ""
            raise UnrotError(f"{self._path}: {error}", hint) from None
        except (sqlite3.Error, zlib.error, ValueError, TypeError, LookupError):
            hint = "If it is one, delete it. The crawl then starts afresh."
            raise UnrotError(f"{self._path}: damaged, or not the state of a crawl", hint) from None


def _encode_page(reading: Reading, note: PageNote, anchors: PackedAnchors | None) -> str:
    content, marking = reading.content, reading.content.marking
    links = [_encode_link(use) for use in reading.uses_of(reading.targets)]
    marked = sorted(marking.resources), sorted(marking.nofollow), sorted(marking.machine)
    stored_anchors = anchors.as_json() if anchors else []
    stored_note = [note.title, note.canonical, sorted(note.marks), note.digest]
    return json.dumps(
        [reading.document.trusted, content.base, stored_anchors, links, *marked, stored_note, marking.encoding]
    )


def _decode_page(url: str, packed: bytes) -> StoredPage:
    row = json.loads(zlib.decompress(packed))
    trusted, base, anchors, links, resources, nofollow, machine, stored_note, encoding = row
    title, canonical, marks, digest = stored_note
    note = PageNote(str(title), str(canonical), frozenset(marks), int(digest))
    marking = Marking(frozenset(resources), frozenset(nofollow), frozenset(machine), encoding=str(encoding))
    stored = StoredLinks([_decode_link(link, note.title) for link in links], base, marking)
    return StoredPage(url, bool(trusted), PackedAnchors.from_json(anchors) if anchors else None, stored, note)


def _encode_link(use: Use) -> list[object]:
    link, url = use.link, use.target.url
    # A data: URL may be a whole image, and its target has only its start.
    destination, written = (url, url) if url and url.startswith("data:") else (link.destination, link.written)
    return [url, destination, link.kind, written, link.line, link.column, link.text, link.region, link.role]


def _decode_link(row: list[Any], title: str) -> Link:
    _, destination, kind, written, line, column, text, region, role = row
    if [type(field) for field in (destination, written, line, column)] != [str, str, int, int]:
        raise ValueError("not a link")
    link = Link(destination, Kind(kind), written, line, column, text=text, region=region)
    return link._replace(role=Role(role) if role else None, title=title or None)
