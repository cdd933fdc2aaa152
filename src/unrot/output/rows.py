"""What the formats for CI share: one row for each place of each link."""

from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from posixpath import join, normpath
from typing import NamedTuple

from unrot.model import Occurrence, Outcome, Report, Verdict
from unrot.output.terminal import cause


class Row(NamedTuple):
    url: str | None
    verdict: Verdict
    at: Occurrence
    path: str  # from the repository's root, where CI systems start; or a page's URL
    repeat: int  # how many equal links stand above it in the file

    @property
    def is_broken(self) -> bool:
        return self.verdict.outcome is Outcome.BROKEN

    @property
    def message(self) -> str:
        return f"{self.at.link[:2000] or 'an empty link'}: {cause(self.verdict)[:1000]}{self.advice[:1000]}"

    @property
    def advice(self) -> str:
        return f"; {self.at.suggestion.describe()}" if self.at.suggestion else ""

    @property
    def fingerprint(self) -> str:
        """Stays the same when lines move."""
        return blake2b(ascii((self.path, self.at.link, self.repeat)).encode(), digest_size=16).hexdigest()


def rows(report: Report, *, everything: bool = False) -> Iterator[Row]:
    """Broken ones first."""
    seen = Counter[tuple[str, str]]()
    for url, verdict, occurrences in report.findings:
        for at in occurrences if everything or verdict.needs_attention else ():
            path = at.source if "://" in at.source else normpath(join(report.folder, at.source))
            yield Row(url, verdict, at, path, seen[path, at.link])
            seen[path, at.link] += 1
