"""From what `--traffic` names to views by path."""

import json
import os
import re
from collections.abc import Iterable, Sequence, Set
from functools import partial

from unrot.errors import InputError
from unrot.fetch.service import Service
from unrot.traffic import files, logs, table
from unrot.traffic.replies import read_reply
from unrot.traffic.services import SERVICES
from unrot.traffic.tally import Tally


def read_traffic(
    sources: Sequence[str], site: str, token: str = "", public_only: bool = False, parameters: Set[str] = frozenset()
) -> dict[str, int]:
    """Several sources, such as rotated logs, are summed. The most-read page comes first."""
    total = Tally(site)
    for source in dict.fromkeys(sources):
        tally = Tally(site, parameters)
        try:
            kind, _, where = source.partition(":")
            if kind in SERVICES and not os.path.exists(source):
                SERVICES[kind](where, token, tally, partial(Service, retries=2, public_only=public_only))
            else:
                files.read_path(source, _ViewReader(tally))
        except InputError as error:
            raise InputError(f"{name_of(source)}: {error}", error.hint) from None
        total.views.update(tally.views)
        total.other_hosts.update(tally.other_hosts)
    if not total.views:
        names = ", ".join(map(name_of, sources))
        others = [host for host, _ in total.other_hosts.most_common(3)]
        if others:
            hint = "If that is this site's public address, name it with --site."
            raise InputError(f"{names}: its pages are on {', '.join(others)}, not on {total.site}", hint)
        raise InputError(f"{names}: it holds no page views")
    most_read_first = sorted(total.views, key=lambda path: (-total.views[path], path))
    return {path: total.views[path] for path in most_read_first}


def name_of(source: str) -> str:
    """A name that is safe to store: it has no folder, and no URL that may hold a token."""
    kind = source.partition(":")[0]
    return kind if kind in SERVICES else os.path.basename(source)


def is_json(text: str) -> bool:
    return bool(re.match(r"\s*(?:\{|\[\s*[{\]])", text))


def read_json(text: str, tally: Tally, *, has_unfit_bytes: bool) -> None:
    """For an API's reply that was saved to a file."""
    if has_unfit_bytes:
        raise InputError("not valid JSON: it holds bytes that are not UTF-8", "Save it as UTF-8.")
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})") from None
    read_reply(reply, tally)


class _ViewReader:
    reads_every_sheet = False

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    @property
    def has_pages(self) -> bool:
        return bool(self._tally.views or self._tally.other_hosts)

    def read_log(self, lines: Iterable[str]) -> None:
        logs.read_log(lines, self._tally)

    def read_data(self, data: bytes) -> None:
        text, has_unfit_bytes = files.decode(data)
        if is_json(text):
            read_json(text, self._tally, has_unfit_bytes=has_unfit_bytes)
        elif text.strip() not in ("", "No data available"):
            table.read_csv(text, self._tally, has_unfit_bytes=has_unfit_bytes)

    def read_sheet(self, rows: Iterable[table.Row]) -> None:
        table.read_rows(rows, self._tally)
