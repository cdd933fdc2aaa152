"""Links for includes that bring no headings, such as the listing in a code block, and for the parts that they name."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Kind, Verdict
from unrot.reasons import Reason
from unrot.sites.generator import Generator
from unrot.sites.site import ResolvedPath

_COMMENT = lazy.pattern(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def in_code(pattern: re.Pattern[str], masked: MaskedSource) -> Iterator[re.Match[str]]:
    """The matches that `Includes` does not see."""
    for match in pattern.finditer(masked.text):
        if masked.prose[match.start() : match.end()] != match[0]:
            yield match


def mark_file(masked: MaskedSource, match: re.Match[str]) -> None:
    """The one group that matched is the file's name."""
    group = match.lastindex or 0
    masked.marks.append((match.start(group), match[group], Kind.INCLUDE, match[group]))


def mark_part(masked: MaskedSource, offset: int, file: str, part: str) -> None:
    """A generator's `find_label` gets the file as the link and the part as the fragment."""
    masked.marks.append((offset, f"{file}#{part}", Kind.LABEL, part))


def at_part(file: str, *, is_there: bool, marker: str) -> ResolvedPath:
    missing = Verdict.broken(Reason.MISSING_FRAGMENT, f"the file has no {marker}")
    return ResolvedPath(file) if is_there else ResolvedPath(file, missing)


def drop_marks_within(masked: MaskedSource, pattern: re.Pattern[str] = _COMMENT) -> None:
    """By default, those in comments, which no reader sees."""
    if masked.marks:
        edges = [edge for match in pattern.finditer(masked.prose) for edge in match.span()]
        masked.marks[:] = [mark for mark in masked.marks if bisect_right(edges, mark[0]) % 2 == 0]


def with_includes(site: Generator, pages: list[str]) -> list[str]:
    """The pages, and all that they include at any depth."""
    files = dict.fromkeys(pages)
    pending = list(files)
    while pending:
        file = pending.pop()
        new = [one for one in site.include_graph.files_in_text(file, site.tree.text(file)) if one not in files]
        files.update(dict.fromkeys(new))
        pending += new
    return list(files)
