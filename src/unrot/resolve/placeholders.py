"""Blanks in a link that a script or the reader fills in, such as `{ICON}` and `$BRANCH_URL`."""

from unrot import lazy
from unrot.model import Kind

_TEMPLATE = lazy.pattern(r"\{\{|\{%|\$\{|<%|<\?")
# In running text, a URL with any kind of blank explains a form.
_IN_RUNNING_TEXT = lazy.pattern(r"[{<][\w .:-]*[}>]|\{$|\$[A-Z(]|%[sdv](?![0-9a-fA-F])|%\(")
# Real addresses hold a GUID in braces, and those of Lotus Domino hold `$FILE`.
_IN_A_URL = lazy.pattern(
    r"\{(?![0-9A-Fa-f-]{36}\})[A-Za-z_][\w.:-]*\}|<[A-Za-z][\w .-]*>|\$(?!FILE/)[A-Z][A-Z0-9_]+|\$\("
)
_IN_A_PATH = lazy.pattern(
    rf"{_IN_A_URL.pattern}|\{{\d*\}}|^\$[a-z]\w*(?:/|$)|^%[sdv]$|%\(\w+\)s"
    r"|%(?![0-9A-F]{2})[A-Z][A-Z_]{2,}%|@[A-Z][A-Z0-9_]+@|(?:^|/)__[A-Z][A-Z0-9_]*__(?:/|$)|^[A-Z][A-Z_]*_(?:URL|ROOT)(?:/|$)"
)


def has_template_syntax(destination: str) -> bool:
    return bool(_TEMPLATE.search(destination))


def has_a_blank(url: str, kind: Kind) -> bool:
    """For a full URL."""
    return bool((_IN_RUNNING_TEXT if kind is Kind.BARE else _IN_A_URL).search(url))


def may_be_a_blank(destination: str, looked_for: str) -> bool:
    """For a local link that leads nowhere. A file can have any name, so one that exists is never taken for a blank."""
    if destination.startswith("{") and "{" not in looked_for:  # The site knew it, as Pelican knows `{filename}`.
        destination = destination.partition("}")[2]
    return bool(_IN_A_PATH.search(destination))
