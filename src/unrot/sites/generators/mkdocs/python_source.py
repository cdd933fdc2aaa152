"""Parses a project's Python files, whichever version of Python they are written for."""

import ast
import warnings

from unrot import lazy

_TYPE_PARAMETERS = lazy.pattern(
    r"""(?m)^([ \t]*+(?:class|def|async def|type) \w++)\[(?:(?!"{3})[\s\S]){1,2000}?\](?=[(:]| =)"""
)
_TYPE_STATEMENT = lazy.pattern(r"(?m)^([ \t]*+)type (?=\w+ =)")
# After its first line, a function has those that are indented further, are empty, or close its parameters.
_FUNCTION = lazy.pattern(
    r"\n(?P<indent>[ \t]*+)(?:async )?def (?P<name>\w++).*+(?:\n(?:(?P=indent)[ \t)].*+|[ \t]*+(?=\n)))*+"
)


def parse_python(text: str) -> ast.Module | None:
    """Type parameters and `type` statements are taken out, so that Python 3.11 can parse code for later versions."""
    text = _TYPE_STATEMENT.sub(r"\1", _TYPE_PARAMETERS.sub(r"\1", text))
    try:
        with warnings.catch_warnings(action="ignore"):  # A bad escape in the user's code is not ours to report.
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_outline(text: str) -> ast.Module | None:
    """As `parse_python`, but any function other than `__init__` may have lost its parameters and its body.

    On Textual's source that takes 110 ms in place of 340. A line that breaks out of its function's indentation
    leaves an outline that is not valid, and then the whole text is parsed.
    """
    outline = _without_bodies(text)
    parsed = parse_python(outline)
    if parsed is None and outline != text:
        return parse_python(text)
    return parsed


def _without_bodies(text: str) -> str:
    """What starts or ends inside a long string, such as an example in a docstring, is left as it is."""
    pieces: list[str] = []
    position = 0
    is_in_string = False
    for function in _FUNCTION.finditer(text):
        before = text[position : function.start()]
        position = function.end()
        starts_in_string = is_in_string != _has_unpaired_quotes(before)
        is_in_string = starts_in_string != _has_unpaired_quotes(function[0])
        if starts_in_string or is_in_string or function["name"] == "__init__":
            pieces += (before, function[0])
        else:
            pieces += (before, f"\n{function['indent']}def {function['name']}(): pass")
    return "".join(pieces) + text[position:]


def _has_unpaired_quotes(code: str) -> bool:
    return (code.count('"""') + code.count("'''")) % 2 == 1
