"""JavaScript's string methods and regular expressions, for settings that work out a path or a slug."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote

from unrot import lazy
from unrot.sites.settings.value import Position, Setting, unknown

_LONGEST_TEXT = 500
_MOST_REPEATS = 3
_ESCAPE_OR_CLASS = lazy.pattern(r"\\.|\[(?:\\.|[^\]\\])*\]")
_REFERENCE = lazy.pattern(r"\$([1-9&$])")
_OF_NOTHING: dict[str, Callable[[str], str]] = {
    "toLowerCase": str.lower,
    "toUpperCase": str.upper,
    "trim": str.strip,
    "toString": str,
    "normalize": lambda text: unicodedata.normalize("NFC", text),
    "encodeURIComponent": lambda text: quote(text, safe="!*'()", errors="replace"),
}
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "includes": str.__contains__,
}


class RegularExpression(Setting):
    """As a setting it is unknown. `pattern` is None if Python would read it differently, or it might never finish."""

    def __init__(self, source: str, flags: str, position: Position) -> None:
        super().__init__(None, position, is_known=False)
        self.pattern = _compiled(source, ignores_case="i" in flags)
        self.is_global = "g" in flags

    def test(self, text: Setting) -> Setting:
        if self.pattern is None or not is_short_text(text):
            return unknown(self.position)
        return Setting(bool(self.pattern.search(text.text())), self.position)


@lru_cache(maxsize=256)
def _compiled(source: str, *, ignores_case: bool) -> re.Pattern[str] | None:
    # The checkout is untrusted, and a repeated group or a row of repeats can take any length of time to fail.
    outline = _ESCAPE_OR_CLASS.sub("x", source).replace("(?", "(")
    if re.search(r"\)[*+{]", outline) or len(re.findall(r"[*+{]|(?<![*+])\?|\)\(", outline)) > _MOST_REPEATS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of a bracket within a class.
            return re.compile(source, re.ASCII | re.IGNORECASE if ignores_case else re.ASCII)
    except (re.error, OverflowError):
        return None


def is_short_text(setting: Setting) -> bool:
    return setting.is_known and isinstance(setting.value, str) and len(setting.value) <= _LONGEST_TEXT


def text_method(holder: Setting, method: str, arguments: list[Setting], position: Position) -> Setting:
    if not is_short_text(holder):
        return unknown(position)
    text = holder.text()
    values = [argument.value if argument.is_known else None for argument in arguments]
    match method, values:
        case _, [] if method in _OF_NOTHING:
            return Setting(_OF_NOTHING[method](text), position)
        case _, [str(part)] if method in _TESTS:
            return Setting(_TESTS[method](text, part), position)
        case "normalize", ["NFC" | "NFD" | "NFKC" | "NFKD" as form]:
            return Setting(unicodedata.normalize(form, text), position)
        case "slice" | "substring", [int(start)]:
            return Setting(text[start:], position)
        case "slice", [int(start), int(end)]:
            return Setting(text[start:end], position)
        case "split", [str(separator)] if separator:
            return Setting([Setting(part, position) for part in text.split(separator)], position)
        case "replace" | "replaceAll", [str(old), str(new)] if "$" not in new:
            return Setting(text.replace(old, new, 1 if method == "replace" else -1), position)
        case "replace" | "replaceAll", [_, str(new)] if isinstance(arguments[0], RegularExpression):
            return _replaced(text, arguments[0], new, position)
    return unknown(position)


def _replaced(text: str, old: RegularExpression, new: str, position: Position) -> Setting:
    if old.pattern is None or len(new) > _LONGEST_TEXT:
        return unknown(position)

    def expand(match: re.Match[str]) -> str:
        groups = {str(number): group or "" for number, group in enumerate(match.groups(), 1)}
        meanings = {"$": "$", "&": match[0], **groups}
        return _REFERENCE.sub(lambda reference: meanings.get(reference[1], reference[0]), new)

    return Setting(old.pattern.sub(expand, text, count=0 if old.is_global else 1), position)
