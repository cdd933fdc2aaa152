"""Reads generators' settings and front matter without running anything. Only literals are taken from code."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from unrot.extract.markdown import FRONT_MATTER

Table = dict[str, Any]


class Unreadable(Exception):
    """A generator's settings cannot be parsed."""


def parse(text: str, suffix: str) -> Table:
    """YAML's scalars all stay text, and its tags mean nothing."""
    try:
        if suffix == "toml":
            import tomllib

            value = tomllib.loads(text)
        elif suffix == "json":
            import json

            value = json.loads(text or "{}")
        else:
            import yaml

            try:
                value = yaml.load(text, yaml.BaseLoader)
            except yaml.YAMLError as error:
                raise Unreadable from error
    except (ValueError, RecursionError) as error:
        raise Unreadable from error
    return value if isinstance(value, dict) else {}


def front_matter(text: str, *keys: str) -> Table:
    """Parsing takes a millisecond, so it is spared where none of the keys is mentioned."""
    front = FRONT_MATTER.match(text)
    if not front or not re.search(rf"(?im)^\W*(?:{'|'.join(keys)})\W*[:=]", front[0]):
        return {}
    try:
        return parse(front["toml"] or front["yaml"] or "", "toml" if front["toml"] else "yaml")
    except Unreadable:
        return dict(re.findall(r"(?m)^(\w+)\s*[:=]\s*['\"]?(.*?)['\"]?\s*$", front[0]))


def get(value: Any, *keys: str) -> Any:
    """None where a step is missing. Keys match in any letter case, as Hugo's do."""
    for key in keys:
        entries = value.items() if isinstance(value, dict) else ()
        value = next((item for name, item in entries if str(name).lower() == key.lower()), None)
    return value


def text_at(value: Any, *keys: str, default: str = "") -> str:
    found = get(value, *keys)
    return default if found is None or isinstance(found, dict | list) else str(found)


def table_at(value: Any, *keys: str) -> Table:
    return found if isinstance(found := get(value, *keys), dict) else {}


def list_at(value: Any, *keys: str) -> list[Any]:
    found = get(value, *keys)
    return found if isinstance(found, list) else [found] if found else []


def texts_at(value: Any, *keys: str) -> list[str]:
    return [item for item in list_at(value, *keys) if isinstance(item, str)]


def is_on(value: Any, *keys: str, default: bool = False) -> bool:
    return text_at(value, *keys, default=str(default)).lower() in ("true", "yes", "on")


def merged(base: Table, over: Table) -> Table:
    both = {
        key: merged(base[key], item)
        for key, item in over.items()
        if isinstance(item, dict) and isinstance(base.get(key), dict)
    }
    return base | over | both


class Literal(NamedTuple):
    """An object literal in JavaScript."""

    label: str  # the key that it is the value of, or the string before it in an array
    entries: dict[str, str | None]  # None: the value is no plain literal


_JS_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)"""
    r"""|(?<=[(=,:]) ?/(?![/*])(?:[^/\\\n]|\\.)+/|(?P<word>[\w$]+)|(?P<sign>[^\s\w])""",
    re.DOTALL,
)


def js_literals(code: str) -> Iterator[Literal]:
    """Each object, innermost first."""
    tokens = [(match.lastgroup, match[0]) for match in _JS_TOKEN.finditer(code) if match.lastgroup]
    tokens = [("sign", "")] * 3 + tokens + [("sign", "")] * 3
    constants = dict(re.findall(r"""(?m)^(?:export )?const (\w+) = ['"]([^'"\n]*)['"];?$""", code))
    stack: list[Literal] = []
    for index, (kind, token) in enumerate(tokens[3:-3], 3):
        before, after = tokens[index - 1][1], tokens[index + 1][1]
        if token == "{":
            back = index - 1 - (before == "(")  # a type comment needs brackets: /** @type */ ({...})
            label = tokens[back - 1][1] if tokens[back][1] in (":", ",", "=") else ""
            stack.append(Literal(label.strip("'\"`"), {}))
        elif token == "}" and stack:
            yield stack.pop()
        elif kind != "sign" and stack and before in ("{", ",") and after in (":", ",", "}", "("):
            (value_kind, value), end = tokens[index + 2], tokens[index + 3][1]
            plain = None
            if after != ":":
                plain = constants.get(token)
            elif end in (",", "}"):
                is_text = value_kind == "text" and "${" not in value
                plain = value[1:-1] if is_text else value if value in ("true", "false") else constants.get(value)
            stack[-1].entries[token.strip("'\"`")] = plain
