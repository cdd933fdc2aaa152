"""Parsers for the values of settings. Each takes text or a TOML value, and raises ValueError with what it expected."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from unrot import lazy
from unrot.errors import did_you_mean

_SWITCHES = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}
_UNITS = {"ms": 0.001, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "day": 86400, "w": 604800}
_UNITS |= {"second": 1, "minute": 60, "hour": 3600, "week": 604800, "hr": 3600}
# These lengths are lychee's, for which a capital M is a month.
_UNITS |= {"month": 2_630_016, "y": 31_557_600, "year": 31_557_600}
# Where lychee's regular expressions are spelt otherwise than Python's.
_IN_PYTHON = {
    "(?<": "(?P<",
    "\\z": "\\Z",
    "^(?i)": "(?i)^",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:alnum:]": "a-zA-Z0-9",
}
_IN_PYTHON |= {"[:lower:]": "a-z", "[:upper:]": "A-Z", "[:xdigit:]": "0-9a-fA-F", "[:space:]": "\\s", "[:word:]": "\\w"}
_RUST_SYNTAX = lazy.pattern(r"\\.|\(\?<(?=\w)|\A\^\(\?i\)|\[:\w+:\]")
HARMLESS_HEADERS = {"accept", "accept-language", "accept-encoding", "accept-charset", "user-agent", "cache-control"}
HARMLESS_HEADERS |= {"pragma", "dnt", "from", "upgrade-insecure-requests"}
_LONGEST_DURATION = 10 * 365 * 86400


class HostSettings(NamedTuple):
    """What differs for one host."""

    concurrency: int | None = None
    request_interval: float | None = None
    headers: tuple[str, ...] = ()
    accept: frozenset[int] = frozenset()


class Header(NamedTuple):
    origin: str  # This is empty if the line names none.
    name: str
    value: str


def text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("expected text")
    return value


def switch(value: object) -> bool:
    try:
        return _SWITCHES[str(value).strip().lower()]
    except KeyError:
        raise ValueError("expected true or false") from None


class Whole:
    """Parses a whole number with a lower limit."""

    def __init__(self, least: int) -> None:
        self.least = least

    def __call__(self, value: object) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", str(value).strip()) or int(str(value)) < self.least:
            raise ValueError(f"expected a whole number, at least {self.least}")
        return int(str(value))


def duration(value: object) -> float:
    """Seconds, from `20`, `1.5`, `50ms` or `1h 30m`."""
    written = re.sub(r"(?<=[\d ])M\b", "month", str(value).strip()).lower()
    part = r"(\d++(?:\.\d++)?+) *+([a-z]*+) *+"
    parts = [(number, unit.removesuffix("s") if len(unit) > 3 else unit) for number, unit in re.findall(part, written)]
    if not re.fullmatch(f"(?:{part})+", written) or any(unit not in _UNITS for _, unit in parts):
        raise ValueError("expected a duration such as 20, 500ms, 5m or 1d")
    return float(min(sum(float(number) * _UNITS[unit] for number, unit in parts), _LONGEST_DURATION))


def timeout(value: object) -> float:
    seconds = duration(value)
    if not seconds:
        raise ValueError("expected more than 0 seconds")
    return seconds


class OneOf:
    """Parses one of a few words."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        self.choices = choices

    def __call__(self, value: object) -> str:
        word = str(value).lower()
        if word not in self.choices:
            raise ValueError(
                f"expected one of {', '.join(self.choices)}. {did_you_mean(word, self.choices)}".rstrip(". ")
            )
        return word


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def texts(value: object) -> tuple[str, ...]:
    return tuple(text(os.fspath(item) if isinstance(item, os.PathLike) else item) for item in _items(value))


def words(value: object) -> tuple[str, ...]:
    """A list whose items may also be joined by commas."""
    return tuple(word.strip() for item in texts(value) for word in item.split(",") if word.strip())


def suffixes(value: object) -> tuple[str, ...]:
    return tuple(word.lstrip("*.").lower() for word in words(value))


def _in_python(pattern: str) -> str:
    return _RUST_SYNTAX.sub(lambda part: _IN_PYTHON.get(part.group(), part.group()), pattern)


def patterns(value: object) -> tuple[str, ...]:
    translated = tuple(map(_in_python, texts(value)))
    for pattern in translated:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{pattern!r} is not a regular expression ({error}); for any text write .*") from None
    return translated


def path_patterns(value: object) -> tuple[str, ...]:
    """Regular expressions or globs."""
    return tuple(pattern if is_glob(pattern) else patterns(pattern)[0] for pattern in texts(value))


def is_glob(pattern: str) -> bool:
    """A path pattern with a `*` is a glob, unless it has something that only a regular expression would have."""
    if pattern.startswith("*") or "**" in pattern:
        return True
    return "*" in pattern and not re.search(r"(?<!\*)\.\*|[\\^$()|+]", pattern)


def remaps(value: object) -> tuple[str, ...]:
    for rule in texts(value):
        pattern, *replacement = rule.split() or [""]
        if not replacement:
            raise ValueError("expected 'PATTERN REPLACEMENT', with a space between them")
        patterns(pattern)
    return texts(value)


def statuses(value: object) -> frozenset[int]:
    """Codes and ranges: `429`, `200..=204`, `500..600`, `500..`, `200-204`."""
    codes: set[int] = set()
    for part in words([str(item) for item in _items(value)]):
        if re.fullmatch(r"[1-9]\d\d", part):
            codes.add(int(part))
        elif span := re.fullmatch(r"(\d{3})?(\.\.=?|-)(\d{3,4})?", part):
            low, sign, high = span.groups()
            end = int(high or 1000)
            if sign != "..":  # As in Rust, only `..` leaves its end out.
                end += 1
            codes.update(range(int(low or 100), min(1000, end)))
        else:
            raise ValueError(f"expected status codes such as 403,429 or 500..=599, not {part!r}")
    return frozenset(codes)


def split_header(line: str) -> Header:
    """Reads `[ORIGIN] Name: value`. An error never repeats the value."""
    match = re.fullmatch(r"\s*(?:(https?://\S+)\s+)?(?!https?://)([\w!#$%&'*+.^`|~-]+):([\t -~]*)", line, re.ASCII)
    if not match:
        raise ValueError("expected 'Name: value' or 'https://host Name: value', in ASCII on one line")
    origin, name, value = match.groups(default="")
    return Header(origin, name.lower(), value.strip())


def headers(value: object) -> tuple[str, ...]:
    lines = texts([f"{name}: {item}" for name, item in value.items()] if isinstance(value, Mapping) else value)
    for line in lines:
        split_header(line)
    return lines


def header_value(value: object) -> str:
    if not re.fullmatch(r"[ -~]*", text(value)):
        raise ValueError("expected ASCII text on one line")
    return text(value)


def name(value: object) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", text(value), re.ASCII):
        raise ValueError("expected up to 100 letters, digits, dots and dashes")
    return text(value)


def repository(value: object) -> str:
    if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", text(value), re.ASCII):
        raise ValueError("expected OWNER/REPO")
    return text(value)


def address(value: object) -> str:
    plain = r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+"
    if not re.fullmatch(rf"{plain}|[\w .'-]*<{plain}>", text(value)):
        raise ValueError("expected a mail address")
    return text(value)


def addresses(value: object) -> tuple[str, ...]:
    return tuple(map(address, words([item.replace(";", ",") for item in texts(value)])))


def day(value: object) -> str:
    from datetime import date

    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        raise ValueError("expected a date such as 2027-06-30") from None


def split_login(line: str) -> tuple[str, str]:
    """The origin (or nothing) and the `user:password` of `[ORIGIN] user:password`."""
    match = re.fullmatch(r"\s*(?:(https?://\S+)\s+)?(?!https?://)([^:\s]*:.*)", line)
    if not match:
        raise ValueError("expected 'https://host user:password'")
    origin, login = match.groups(default="")
    return origin, login


def logins(value: object) -> tuple[str, ...]:
    for line in texts(value):
        split_login(line)
    return texts(value)


_HOST_PARSERS: dict[str, Callable[[object], object]] = {
    "concurrency": Whole(1),
    "request_interval": duration,
    "interval": duration,
    "headers": headers,
    "accept": statuses,
}


def hosts(value: object) -> dict[str, HostSettings]:
    if not isinstance(value, Mapping):
        raise ValueError('expected a table for each host, such as [hosts."docs.rs"]')
    return {str(host).lower(): _host_settings(host, table) for host, table in value.items()}


def _host_settings(host: str, table: object) -> HostSettings:
    entries = table._asdict() if isinstance(table, HostSettings) else table
    if not isinstance(entries, Mapping):
        raise ValueError(f"{host}: expected a table")
    parsed: dict[str, Any] = {}
    for written, item in entries.items():
        key = written.replace("-", "_")
        if key not in _HOST_PARSERS:
            hint = did_you_mean(key, _HOST_PARSERS) or 'A name with dots needs quotes: [hosts."docs.rs"].'
            raise ValueError(f"{host}: unknown setting {written!r}. {hint}")
        if item is not None:
            parsed["request_interval" if key == "interval" else key] = _HOST_PARSERS[key](item)
    return HostSettings(**parsed)
