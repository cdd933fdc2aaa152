"""URLs and mail addresses in running text, where only the punctuation around them says where they end."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.content import Mark
from unrot.model import Kind

_SIGNS = lazy.pattern(r"://|www\.|@(?=[\w-]{1,63}\.)")
# A letter after a byte that did not fit the encoding may be the second half of a character, and so start no word.
_SCHEME = lazy.pattern(r"(?:(?<![a-z0-9])|(?<=\ufffd[a-z]))https?\Z", re.IGNORECASE | re.ASCII)
_STOPS = r"\s<>\"`\x00-\x1f\x7f“”‘’«»…、。〈-】〔-〛！（），：；？［］｛｝｜\ufffd"
# Such a byte may be a part of the URL. It is kept at the end, so that the URL is doubted rather than cut short.
_BODY_IN_MARKDOWN = lazy.pattern(rf"[^{_STOPS}]*\ufffd?")
_BODY = lazy.pattern(rf"[^{_STOPS}\\]*\ufffd?")
_TRAILING_IN_MARKDOWN = ".,:;!?'*_~"
_TRAILING = ".,:;!?'*"
_BRACKETS = lazy.pattern(r"\[\^|[()\[\]{}|]")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_MAILBOX = lazy.pattern(r"(?<![\w.+/:@=%\\-])(mailto:)?[a-z0-9][\w.+-]{0,63}\Z", re.IGNORECASE | re.ASCII)
_MAIL_DOMAIN = lazy.pattern(r"(?:[a-z0-9-]{1,63}\.){1,9}([a-z]{2,24})(?![\w@/-]|[:.]\w)", re.IGNORECASE | re.ASCII)
_FILE_SUFFIXES = {"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "css", "json", "html", "service", "txt"}


def find_bare(text: str, *, markdown: bool = False) -> Iterator[Mark]:
    """In Markdown, GitHub's rules apply: `www.` starts a link, and emphasis marks end one."""
    position = 0
    while sign := _SIGNS.search(text, position):
        at = sign.start()
        if sign[0] == "@":
            mark = _address(text, position, at)
        elif sign[0] == "://":
            scheme = _SCHEME.search(text, max(0, at - 5), at)
            mark = _url(text, scheme.start(), at + 3, "", markdown) if scheme else None
        else:
            starts_word = at == 0 or text[at - 1].isspace() or text[at - 1] in "*_~("
            mark = _url(text, at, at + 4, "http://", markdown) if markdown and starts_word else None
        position = sign.end()
        if mark:
            yield mark
            start, _, _, written = mark
            position = start + len(written)


def _url(text: str, start: int, host_start: int, prefix: str, markdown: bool) -> Mark | None:
    body = (_BODY_IN_MARKDOWN if markdown else _BODY).match(text, host_start)
    assert body
    written = text[start : body.end()]
    if text[start - 1 : start] == "'":
        written = written.partition("'")[0]
    written = _balanced(written, markdown)
    if markdown and written.endswith(";"):
        written = re.sub(r"&[a-zA-Z]{1,32};$", "", written)
    written = written.rstrip(_TRAILING_IN_MARKDOWN if markdown else _TRAILING)
    if len(written) <= host_start - start:
        return None
    if body.end() == start + len(written) and text.startswith("<", body.end()) and written[-1] in "/=-":
        # https://host/users/<name> is a pattern. Keeping the bracket lets the caller see that.
        blank = re.compile(r"<(?!br>|/)[\w -]{1,40}>").match(text, body.end())
        written += blank[0] if blank else ""
    return start, prefix + written.replace("\\", "%5C"), Kind.BARE, written


def _balanced(url: str, markdown: bool) -> str:
    """Ends the URL at the first closing bracket that it did not open."""
    depths = {"(": 0, "[": 0, "{": 0}
    query = url.find("?")
    for match in _BRACKETS.finditer(url):
        sign = match[0]
        if sign in depths:
            depths[sign] += 1
        elif sign in _OPENERS and depths[_OPENERS[sign]]:
            depths[_OPENERS[sign]] -= 1
        elif sign != "|" or not (markdown or 0 <= query < match.start()):
            return url[: match.start()]
    return url


def _address(text: str, earliest: int, at: int) -> Mark | None:
    domain = _MAIL_DOMAIN.match(text, at + 1)
    if not domain or domain[1].lower() in _FILE_SUFFIXES:
        return None
    mailbox = _MAILBOX.search(text, max(0, at - 72), at)
    if not mailbox or mailbox[0].endswith(".") or ".." in mailbox[0] or mailbox.end() < earliest:
        return None
    written = text[mailbox.start() : domain.end()]
    return mailbox.start(), written if mailbox[1] else f"mailto:{written}", Kind.BARE, written
