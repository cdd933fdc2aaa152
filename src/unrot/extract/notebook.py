"""The Markdown cells of Jupyter notebooks. A link's place is the one in the file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.content import (
    PLAIN,
    Content,
    Cursor,
    Syntax,
    all_links,
    decode,
    from_links,
    with_extents,
    with_links,
)
from unrot.extract.json import TOKEN, Strings
from unrot.extract.markdown import read_markdown
from unrot.model import Kind, Link
from unrot.urls import web

# The keys that lead to a cell, and to its text. A list has an empty key.
_CELL_PATH = ['"cells"', ""]
_SOURCE_PATH = [*_CELL_PATH, '"source"']
# Jupyter takes math out before it reads the Markdown, and puts it back as it was written. Math ends with its paragraph.
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_MATH = lazy.pattern(
    rf"""
      (?<!`)(?P<ticks>`++) {_IN_PARAGRAPH}{{1,2000}}? (?P=ticks)
    | (?P<math>
          \\begin\{{(?P<environment>[A-Za-z]+\*?)\}} {_IN_PARAGRAPH}{{0,5000}}? \\end\{{(?P=environment)\}}
        | \$\$ {_IN_PARAGRAPH}{{1,5000}}? \$\$
        | \$ (?:\\.|[^$\\\n`]|\n(?![ \t]*\n)){{1,1000}}+ \$
        | \\\\\( {_IN_PARAGRAPH}{{1,1000}}? \\\\\)
        | \\\\\[ {_IN_PARAGRAPH}{{1,1000}}? \\\\\]
      )
    | \\\$
    """,
    re.VERBOSE,
)
_PRICES = lazy.pattern(r"\$\d[^$]*+\$\d")
# In math, the signs of Markdown cross the parser as private-use characters.
_SIGNS = "$[]*_\\<&|@"
_SHIELDS = "".join(chr(0xF8D0 + number) for number in range(len(_SIGNS)))
_SHIELD, _UNSHIELD = str.maketrans(_SIGNS, _SHIELDS), str.maketrans(_SHIELDS, _SIGNS)


def read_notebook(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    text = decode(data, charset)
    try:
        cells = json.loads(text)["cells"]
        markdown_cells = {number: cell for number, cell in enumerate(cells, 1) if cell.get("cell_type") == "markdown"}
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a valid notebook: {error}") from None
    except (TypeError, KeyError, AttributeError):
        raise InputError("not a notebook of format 4: it has no list of cells") from None
    whole = from_links([])
    cursor = Cursor(text)
    extents: list[tuple[Link, range | None]] = []
    whole.ids.update(name for cell in cells for name in _cell_anchors(cell))
    for number, tokens in enumerate(_sources(text), 1):
        if number not in markdown_cells or not tokens:
            continue
        strings = Strings(tokens)
        content = read_markdown(_MATH.sub(_shielded, strings.text), Syntax(spans=syntax.spans))
        headings = [(level, heading.translate(_UNSHIELD)) for level, heading in content.headings]
        whole.headings += headings
        # Jupyter's own anchor for a heading is its text, with hyphens for spaces.
        whole.ids |= content.ids | {heading.replace(" ", "-") for _, heading in headings}
        for shielded in all_links(content):
            link = _as_written(shielded, markdown_cells[number])
            line, column = cursor.at(strings.place(strings.offset_at(link.line, link.column)))
            definition = None
            if link.definition:
                # A cell is either one string, or a list with a string on a line of the file for each of its own lines.
                definition = line + link.definition - link.line if len(tokens) > 1 else line
            in_file = link._replace(line=line, column=column, cell=number, definition=definition, span=None)
            extents.append((in_file, strings.extent(link.span, text) if link.span else None))
    return with_links(whole, with_extents(text, extents) if syntax.spans else (link for link, _ in extents))


def _cell_anchors(cell: dict[str, Any]) -> Iterator[str]:
    """JupyterLab and nbconvert give each cell an anchor, and so does Colab."""
    metadata = cell.get("metadata")
    if isinstance(cell.get("id"), str):
        yield f"cell-id={cell['id']}"
    for holder in (cell, metadata):
        if isinstance(holder, dict) and isinstance(holder.get("id"), str):
            yield f"scrollTo={holder['id']}"


def _shielded(match: re.Match[str]) -> str:
    """The dollar signs of two prices or of two URLs were not meant as math."""
    is_math = match["math"] and "://" not in match[0] and not _PRICES.match(match.string, match.start())
    return match[0].translate(_SHIELD) if is_math else match[0]


def _as_written(link: Link, cell: dict[str, Any]) -> Link:
    if not link.written.isascii():
        link = link._replace(
            destination=link.destination.translate(_UNSHIELD), written=link.written.translate(_UNSHIELD)
        )
    if not link.destination.startswith("attachment:"):
        return link
    name, attachments = link.destination.removeprefix("attachment:"), cell.get("attachments")
    is_attached = isinstance(attachments, dict) and (name in attachments or web.unescape(name) in attachments)
    return link if is_attached else link._replace(kind=Kind.UNDEFINED)


def _sources(text: str) -> Iterator[list[re.Match[str]]]:
    """The strings under `source`, for each of the top-level `cells`."""
    keys: list[str] = []  # the last key read in each open object or array
    strings: list[re.Match[str]] = []
    for token in TOKEN.finditer(text):
        if token[2]:
            keys[-1] = token[1]
        elif token[1]:
            if keys[: len(_SOURCE_PATH)] == _SOURCE_PATH:
                strings.append(token)
        elif token[0] in "{[":
            keys.append("")
        else:
            keys.pop()
            if keys == _CELL_PATH:
                yield strings
                strings = []
