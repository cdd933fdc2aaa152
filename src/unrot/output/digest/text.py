"""For a terminal or a mail."""

from collections import Counter
from collections.abc import Iterator, Sequence

from unrot.model import Outcome
from unrot.output.digest import words
from unrot.output.terminal import Style, counted, label, safe
from unrot.results.digest import Digest, Entry, GoneRow, PageRow

_SHOWN = 10
_LEAST_PAGES = 3  # of each list, even if none of them leads


def render(digest: Digest, style: Style, *, is_command: bool = True) -> Iterator[str]:
    """The reader of a mail has no command to give flags to."""
    return _Writer(digest, style, is_command).lines()


class _Writer:
    def __init__(self, digest: Digest, style: Style, is_command: bool) -> None:
        self._digest = digest
        self._style = style
        self._is_command = is_command
        self._where_else = "-v lists them" if is_command else "the full report lists them"

    def lines(self) -> Iterator[str]:
        digest, paint = self._digest, self._style.paint
        yield from (paint("bold", safe(line)) + "\n" for line in words.headlines(digest, self._is_command))
        yield "\n"
        if digest.gone:
            yield from self._section(words.GONE, self._gone(digest.gone))
        if len(digest.leading) > 1:
            yield from self._section("Pages to edit first", self._leading())
        if digest.site_wide:
            entries = self._entries(digest.site_wide, indent=2, spread=True)
            yield from self._section("On many pages", entries, "one fix each, in a template")
        for title, rows in words.sections(digest):
            yield from self._section(title, self._pages(rows))
        yield from self._unreported()
        if digest.pages:
            yield paint("dim", safe(words.ordering(digest))) + "\n"
        yield words.totals(digest) + "\n"

    def _section(self, title: str, lines: Iterator[str], remark: str = "") -> Iterator[str]:
        yield self._style.paint("bold", title) + (self._style.paint("dim", f" ({remark})") if remark else "") + "\n"
        yield from lines
        yield "\n"

    def _unreported(self) -> Iterator[str]:
        digest, every_place = self._digest, self._style.every_place
        for title, rows in words.gone_unreported(digest):
            if every_place or rows is digest.gone_fixed:
                yield from self._section(title, self._gone(rows))
        for title, entries in words.unreported(digest):
            if every_place or entries is digest.pending:
                yield from self._section(title, self._entries(entries, indent=2, spread=True))
            elif entries is digest.fixed:
                yield from self._section(title, self._fixed(entries))
            elif entries is digest.unverified:
                yield from self._section(title, self._causes(entries), f"these may well work; {self._where_else}")

    def _gone(self, rows: Sequence[GoneRow]) -> Iterator[str]:
        paint = self._style.paint
        shown = rows if self._style.every_place else rows[:_SHOWN]
        width = max(len(words.gone_views(row)) for row in shown)
        for row in shown:
            cells = [
                f"{words.gone_views(row):>{width}}",
                paint("link", self._short(row.url)),
                safe(row.page.title),
                paint(Outcome.OK if row.is_fixed else Outcome.BROKEN, safe(words.gone_cause(row))),
                "" if row.is_fixed else paint("dim", f"since {row.since}"),
                paint("bold", "new") if row.is_new else "",
            ]
            yield "  " + "  ".join(filter(None, cells)) + "\n"
            if not (row.is_fixed or row.dismissal):
                advice = safe(words.gone_advice(row, self._digest))
                yield " " * (width + 4) + paint(Outcome.OK if row.page.suggestion else "dim", advice) + "\n"
        yield from self._more(len(rows) - len(shown), "page", 2)

    def _leading(self) -> Iterator[str]:
        leading = self._digest.leading
        width = max(len(words.weight(row)) for row in leading)
        for row in leading:
            links = self._style.paint(Outcome.BROKEN, f"{counted(row.link_count, 'link'):<9}")
            yield f"  {words.weight(row):>{width}}  {links} {self._short(row.page)}\n"

    def _pages(self, rows: Sequence[PageRow]) -> Iterator[str]:
        leading = {row.page for row in self._digest.leading}
        most = max(_LEAST_PAGES, sum(row.page in leading for row in rows))
        shown = rows if self._style.every_place else rows[:most]
        for row in shown:
            title = f"  {safe(row.title)}" if row.title else ""
            yield f"  {self._short(row.page)}{title}  {self._style.paint('dim', words.weight(row))}\n"
            yield from self._entries(row.links, indent=4, spread=False)
        yield from self._more(len(rows) - len(shown), "page", 2)

    def _entries(self, entries: Sequence[Entry], *, indent: int, spread: bool) -> Iterator[str]:
        """With `spread`, the entries stand under no page, so each says where it is."""
        paint = self._style.paint
        shown = entries if self._style.every_place else entries[:_SHOWN]
        uses = Counter((entry.url, label(entry.at)) for entry in shown)
        for entry in shown:
            what = label(entry.at)
            if not spread and (not what or uses[entry.url, what] > 1):
                what = f"{what} line {entry.at.line}".lstrip()
            since = f"since {entry.since}"
            cells = [
                safe(what),
                paint("link", self._short(entry.url)),
                paint(entry.verdict.outcome, safe(words.cause(entry))),
                paint("dim", f"{safe(words.where(entry, self._digest))}, {since}" if spread else since),
                paint("bold", "new") if entry.is_new else "",
            ]
            yield " " * indent + "  ".join(filter(None, cells)) + "\n"
            if (suggestion := entry.at.suggestion) and not entry.is_fixed:
                yield " " * (indent + 2) + paint(Outcome.OK, safe(suggestion.describe())) + "\n"
        yield from self._more(len(entries) - len(shown), "link", indent)

    def _fixed(self, entries: Sequence[Entry]) -> Iterator[str]:
        paint = self._style.paint
        for entry in entries[:_SHOWN]:
            was = safe(f"was {words.where(entry, self._digest)}")
            yield f"  {paint(Outcome.OK, self._short(entry.url))}  {paint('dim', was)}\n"
        yield from self._more(len(entries) - _SHOWN, "link", 2)

    def _causes(self, entries: Sequence[Entry]) -> Iterator[str]:
        for why, count in Counter(entry.verdict.reason.phrase for entry in entries).most_common():
            yield f"  {counted(count, 'link')}: {self._style.paint(Outcome.UNSURE, why)}\n"

    def _more(self, count: int, noun: str, indent: int) -> Iterator[str]:
        if count > 0:
            rest = f"and {counted(count, f'more {noun}')} ({self._where_else})"
            yield " " * indent + self._style.paint("dim", rest) + "\n"

    def _short(self, url: str) -> str:
        return safe(words.short(url, self._digest))
