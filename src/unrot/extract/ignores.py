"""`unrot-ignore` comments, and those of markdown-link-check."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import Cursor, decode
from unrot.extract.formats import FORMATS, Comments

_NAME = r"(?:unrot-ignore|markdown-link-check-(?:disable|enable))(?:-next-line|-line|-start|-end|-file)?"
_COMMENT = lazy.pattern(rf"(?:<!--|\{{?/\*|//|#|\.\.|%|;|--|\]: (?:#|<>) [(\"])[ \t]*({_NAME})(?![\w-])")
_MARKUP_COMMENT = lazy.pattern(rf"(?:<!--|\{{?/\*|^%|\]: (?:#|<>) [(\"])\s{{0,200}}({_NAME})(?![\w-])", re.MULTILINE)
_MEANINGS = {
    "markdown-link-check-disable": "-start",
    "markdown-link-check-enable": "-end",
}
_DEEPEST_INDENT = 200
END = 2**62  # stands for the line after a document's last


class Comment(NamedTuple):
    line: int
    meaning: str  # -line, -next-line, -start, -end or -file


def find_comments(text: str, first_line: int = 1, pattern: re.Pattern[str] = _COMMENT) -> Iterator[Comment]:
    if "unrot-ignore" not in text and "markdown-link-check-" not in text:
        return
    cursor = Cursor(text, first_line)
    for match in pattern.finditer(text):
        line, column = cursor.at(match.start())
        meaning = _MEANINGS.get(match[1]) or re.sub(r".*-(?:ignore|disable)", "", match[1])
        # The bare word covers its own line, and also the next one if nothing stands before it.
        yield Comment(line, meaning or "-line")
        if not meaning and column < _DEEPEST_INDENT:
            before = text[match.start() - column + 1 : match.start()]
            if before.strip(' \t>"') in ("", "[//"):
                yield Comment(line, "-next-line")


def ignored_lines(comments: Iterable[Comment]) -> list[range]:
    ranges = []
    start = 0  # the first line of the block that is open, if one is
    for line, meaning in comments:
        if meaning == "-file":
            return [range(END)]
        if meaning == "-start":
            start = start or line
        elif meaning == "-end" and start:
            ranges.append(range(start, line + 1))
            start = 0
        elif meaning == "-line":
            ranges.append(range(line, line + 1))
        elif meaning == "-next-line":
            ranges.append(range(line + 1, line + 2))
    if start:
        ranges.append(range(start, END))
    return ranges


def ignored_in(format: str, data: bytes) -> list[range]:
    """A comment that is shown as code, as in a manual about these comments, is no comment."""
    comments = FORMATS[format].comments
    is_markdown = comments is Comments.MARKDOWN
    in_utf_16 = b"\0" in data[:4]
    if not (b"unrot-ignore" in data or in_utf_16 or (is_markdown and b"markdown-link-check-" in data)):
        return []
    text = decode(data)
    if is_markdown:
        from unrot.extract.masked_source import without_code

        text = without_code(text)
    return ignored_lines(find_comments(text, pattern=_COMMENT if comments is Comments.ANY else _MARKUP_COMMENT))
