"""Plain text, read as a stream so that its size does not matter."""

from collections.abc import Callable, Iterable, Iterator

import webencodings

from unrot.extract.bare import find_bare
from unrot.extract.content import (
    LONGEST_LINK,
    PLAIN,
    Content,
    Cursor,
    Mark,
    Syntax,
    from_links,
    unix_newlines,
)
from unrot.extract.ignores import Comment, find_comments, ignored_lines
from unrot.model import Link, Span


def read_text(
    chunks: Iterable[bytes],
    charset: str | None = None,
    syntax: Syntax = PLAIN,
    find: Callable[[str], Iterable[Mark]] = find_bare,
) -> Content:
    """`find` gives the links in each piece of the text, in order."""
    links: list[Link] = []
    comments: list[Comment] = []
    line = column = 1
    decoded, _ = webencodings.iter_decode(chunks, webencodings.lookup(charset or "") or "utf-8")
    for piece in _pieces(decoded):
        cursor = Cursor(piece, line, column)
        if "://" in piece or "@" in piece:
            links += (Link(to, kind, written, *cursor.at(offset)) for offset, to, kind, written in find(piece))
        comments += find_comments(piece, line)
        line, column = cursor.at(len(piece))
    content = from_links([_with_span(link) for link in links] if syntax.spans else links)
    content.ignored = ignored_lines(comments)
    return content


def read_whole_text(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    return read_text([data], charset, syntax)


def _with_span(link: Link) -> Link:
    """A URL in running text starts where its link does, and ends on that line."""
    return link._replace(span=Span(link.line, link.column, link.line, link.column + len(link.written)))


def _pieces(chunks: Iterable[str]) -> Iterator[str]:
    """Cuts the text again, at a line's end if one is near, and never inside a link or a CRLF."""
    rest = ""
    for chunk in chunks:
        text = rest + chunk
        cut = text.rfind("\n") + 1
        if len(text) - cut > 2 * LONGEST_LINK:
            cut = max(text.rfind(stop) for stop in '\n \t"\0') + 1
        if len(text) - cut > 2 * LONGEST_LINK:
            # No stop in sight. Keep the last URL whole; one that starts before this window is past the limit.
            scheme = text.rfind("://", len(text) - LONGEST_LINK - 8)
            cut = scheme - 6 if scheme >= 0 else len(text) - 8
            if text[cut - 1] == "\r":
                cut += 1
        yield unix_newlines(text[:cut])
        rest = text[cut:]
    yield unix_newlines(rest)
