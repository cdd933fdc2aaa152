"""For a terminal or a mail."""

from collections import Counter
from collections.abc import Iterator, Sequence

from unrot.model import Outcome
from unrot.output.digest import words
from unrot.output.terminal import Style, counted, label, safe
from unrot.results.digest import Digest, Entry, PageRow

_SHOWN = 10
_LEAST_PAGES = 3  # of each list, even if none of them leads


def render(digest: Digest, style: Style) -> Iterator[str]:
    yield from (style.paint("bold", safe(line)) + "\n" for line in words.headlines(digest, is_command=True))
    yield "\n"
    if len(leading := digest.leading) > 1:
        width = max(len(words.weight(row)) for row in leading)
        for row in leading:
            links = style.paint(Outcome.BROKEN, f"{counted(len(row.links), 'link'):<9}")
            yield f"  {words.weight(row):>{width}}  {links} {safe(words.short(row.page, digest))}\n"
        yield "\n"
    if digest.site_wide:
        yield style.paint("bold", "On many pages") + style.paint("dim", " (one fix each, in a template)") + "\n"
        yield from _entries(digest.site_wide, digest, style, indent=2, spread=True)
        yield "\n"
    for title, rows in words.sections(digest):
        yield style.paint("bold", title) + "\n"
        yield from _pages(rows, {row.page for row in leading}, digest, style)
        yield "\n"
    for title, entries in words.unreported(digest):
        if style.every_place:
            yield style.paint("bold", title) + "\n"
            yield from _entries(entries, digest, style, indent=2, spread=True)
        elif entries is digest.fixed:
            yield style.paint("bold", title) + "\n"
            yield from (
                f"  {style.paint(Outcome.OK, safe(words.short(one.url, digest)))}\n" for one in entries[:_SHOWN]
            )
            yield from _more(len(entries) - _SHOWN, "link", 2, style)
        elif entries is digest.unverified:
            causes = Counter(entry.verdict.reason.phrase for entry in entries).most_common()
            yield style.paint("bold", title) + style.paint("dim", " (these may well work; -v lists them)") + "\n"
            yield from (f"  {counted(count, 'link')}: {style.paint(Outcome.UNSURE, why)}\n" for why, count in causes)
        else:
            continue
        yield "\n"
    if digest.pages:
        yield style.paint("dim", safe(words.ordering(digest))) + "\n"
    yield words.totals(digest) + "\n"


def _pages(rows: Sequence[PageRow], leading: set[str], digest: Digest, style: Style) -> Iterator[str]:
    shown = rows if style.every_place else rows[: max(_LEAST_PAGES, sum(row.page in leading for row in rows))]
    for row in shown:
        title = f"  {safe(row.title)}" if row.title else ""
        yield f"  {safe(words.short(row.page, digest))}{title}  {style.paint('dim', words.weight(row))}\n"
        yield from _entries(row.links, digest, style, indent=4, spread=False)
    yield from _more(len(rows) - len(shown), "page", 2, style)


def _entries(entries: Sequence[Entry], digest: Digest, style: Style, *, indent: int, spread: bool) -> Iterator[str]:
    """With `spread`, the entries stand under no page, so each says on how many pages it is."""
    shown = entries if style.every_place else entries[:_SHOWN]
    for entry in shown:
        what = label(entry.at) or ("" if spread else f"line {entry.at.line}")
        since = f"since {entry.since}"
        cells = [
            safe(what),
            style.paint("link", safe(words.short(entry.url, digest))),
            style.paint(entry.verdict.outcome, safe(words.cause(entry))),
            style.paint("dim", f"{words.spread(entry)}, {since}" if spread else since),
            style.paint("bold", "new") if entry.is_new else "",
        ]
        yield " " * indent + "  ".join(filter(None, cells)) + "\n"
        if suggestion := entry.at.suggestion:
            yield " " * (indent + 2) + style.paint(Outcome.OK, safe(suggestion.describe())) + "\n"
    yield from _more(len(entries) - len(shown), "link", indent, style)


def _more(count: int, noun: str, indent: int, style: Style) -> Iterator[str]:
    if count > 0:
        yield " " * indent + style.paint("dim", f"and {counted(count, f'more {noun}')} (-v lists them)") + "\n"
