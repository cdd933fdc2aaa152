"""MyST's additions to Markdown: directives in fences, roles, targets and comments."""

import re
from collections.abc import Iterator, Sequence

from unrot import lazy
from unrot.extract.content import blank
from unrot.extract.masked_source import without_code
from unrot.extract.rst import Role
from unrot.extract.rst_directives import Directive, Holds, what_it_holds
from unrot.extract.rst_lines import Line, Passage, lines_of, margin_of

_DEEPEST = 20
_ITEM = lazy.pattern(r"(?:[-*+:~]|\d+[.)]|\[\^[^\]]+\]:|:[^:]+:)\s+")
_FENCE = lazy.pattern(
    r"(?:(?:[-*+:]|\d+[.)]) +)*+(?P<marks>`{3,}+(?=[^`]*$)|~{3,}+|:{3,}+)\s*(?:\{(?P<name>[\w:.+-]+)\})?"
)
_QUOTE_MARKS = lazy.pattern(r"(?:>\s*)+")
_OPTION = lazy.pattern(r":?([\w-]+):(?:\s+|$)")
_YAML_TEXT = lazy.pattern(r""""(.*)"$|'(.*)'$|(.*?)(?:\s+#.*)?$""")
_ROLE = lazy.pattern(r"(?<!\\)\{([\w:+.-]+)\}(`{1,3})(?!`)((?:[^\n]|\n(?![ \t]*\n)){1,500}?)(?<!`)\2(?!`)")
_COMMENT = lazy.pattern(r"<!--(?:.*?-->|.*)", re.DOTALL)
_LABEL = lazy.pattern(
    r"^[ \t>]*+(?:(?:[-*+:]|\d+[.)]) +)?\((.+)\)=[ \t]*$|\{[^{}\n#]*+#([\w:./-]+)[^{}\n]*+\}|\$\$ *\((.+)\)",
    re.MULTILINE,
)
_TERM = lazy.pattern(r"^[ \t]*+(\S.*)\n(?=\n?[ \t]*[:~] )", re.MULTILINE)
_PROSE_OF_EXTENSIONS = ("exercise", "solution", "toggle", "sidebar", "collapse", "details")


class MystDocument:
    """`markdown` is the text with the directives that hold Markdown opened up, and with nothing moved."""

    def __init__(self, text: str, *, keeps_code: bool = False) -> None:
        self._keeps_code = keeps_code
        self.directives: list[Directive] = []
        self.hidden: list[Directive] = []  # in an unknown directive that may be code, so they only define labels
        self._edits: list[tuple[int, str]] = []
        lines = [_unquoted(line) for line in lines_of(text)]
        self._read(lines, self.directives, 0)
        pieces: list[str] = []
        position = 0
        for offset, replacement in sorted(self._edits):
            pieces += (text[position:offset], replacement)
            position = offset + len(replacement)
        self.markdown = "".join(pieces) + text[position:]
        self.prose = _COMMENT.sub(_blank_if_closed, without_code(self.markdown))

    def roles(self) -> Iterator[Role]:
        for role in _ROLE.finditer(self.markdown):
            if self.prose[role.start()] == "{":
                yield Role(role[1].lower(), role.start(), Passage(lines_of(role[3], role.start(3))))

    def labels(self) -> Iterator[str]:
        return ("".join(groups).strip() for groups in _LABEL.findall(self.prose))

    def terms(self) -> Iterator[str]:
        """Those of a list of definitions that is marked as a glossary."""
        start = self.prose.find(".glossary")
        return iter(_TERM.findall(self.markdown, start) if start >= 0 else ())

    def _read(self, lines: Sequence[Line], found: list[Directive], depth: int) -> None:
        margin, number, is_in_a_list = margin_of(lines), 0, False
        while number < len(lines):
            line = lines[number]
            number += 1
            if not line.text or (line.indent >= margin + 4 and not is_in_a_list and not depth):
                continue
            is_in_a_list = bool(_ITEM.match(line.text)) or (is_in_a_list and line.indent > margin)
            if line.text.startswith("%"):
                self._blank([line], found)
            elif line.text.startswith("<!--"):
                ends = (end for end in range(number - 1, len(lines)) if "-->" in lines[end].text)
                number = next(ends, len(lines)) + 1
            elif fence := _FENCE.match(line.text):
                is_a_directive = fence["name"] and depth < _DEEPEST
                if fence["marks"].startswith(":") and not is_a_directive:
                    continue  # Colons with no directive's name only group what they hold.
                opening = line.after(fence.start("marks"))
                end = _closing_line(lines, number, fence["marks"], opening.indent)
                if is_a_directive:
                    directive = _split(fence["name"].lower(), line.after(fence.end()), lines[number:end])
                    self._directive(directive, [opening, *lines[number:end]], lines[end : end + 1], found, depth)
                elif not self._keeps_code:
                    self._blank([opening, *lines[number : end + 1]], found)
                number = end + 1

    def _directive(
        self, directive: Directive, lines: list[Line], closing: Sequence[Line], found: list[Directive], depth: int
    ) -> None:
        found.append(directive)
        opening, holds = lines[0], what_it_holds(directive.name)
        is_in_colons = opening.text.startswith(":")
        if holds is Holds.DATA or directive.name == "eval-rst":
            if is_in_colons or directive.name == "eval-rst" or not self._keeps_code:
                self._blank([*lines, *closing], found)
        elif holds is Holds.UNKNOWN and not is_in_colons and not _seems_to_hold_markdown(directive):
            self._read(directive.content, self.hidden, depth + 1)
            if not self._keeps_code:
                self._blank([*lines, *closing], found)
        else:
            self._blank([*lines[1 : len(lines) - len(directive.content)], *closing], found)
            title = directive.argument.text
            if holds in (Holds.PROSE, Holds.TITLE_AND_PROSE) and re.search(r"[`\[]|://", title):
                # Spaces before the title would make it code.
                if found is self.directives:
                    self._edits.append((opening.offset, "." * (len(opening.text) - len(title) - 1) + " "))
            else:
                self._blank([opening], found)
            self._read(directive.content, found, depth + 1)

    def _blank(self, lines: Sequence[Line], found: list[Directive]) -> None:
        if found is self.directives:
            self._edits += ((line.offset, blank(line.text)) for line in lines)


def _seems_to_hold_markdown(directive: Directive) -> bool:
    """For an unknown directive in backquotes. By custom those hold code, and colons hold Markdown."""
    if directive.name in _PROSE_OF_EXTENSIONS:
        return True
    holds_a_directive = any((fence := _FENCE.match(line.text)) and fence["name"] for line in directive.content)
    return holds_a_directive and not re.search("example|demo|^code", directive.name)


def _blank_if_closed(comment: re.Match[str]) -> str:
    return blank(comment[0]) if comment[0].endswith("-->") else comment[0]


def _unquoted(line: Line) -> Line:
    """A fence may stand in a block quote. Inside reStructuredText the same sign starts a doctest."""
    if line.text.startswith(">") and not line.text.startswith(">>>") and (marks := _QUOTE_MARKS.match(line.text)):
        return line.after(marks.end())._replace(indent=line.indent)
    return line


def _closing_line(lines: Sequence[Line], first: int, marks: str, indent: int) -> int:
    for number in range(first, len(lines)):
        line = lines[number]
        if line.text.startswith(marks) and not line.text.strip(marks[0]) and line.indent < indent + 4:
            return number
    return len(lines)


def _split(name: str, argument: Line, body: Sequence[Line]) -> Directive:
    """Options are lines that start with a colon, or YAML between two lines of dashes."""
    if name == "eval-rst" or not body:
        written, content = body[:0], body
    elif body[0].text.startswith("---"):
        end = next((number for number in range(1, len(body)) if body[number].text.startswith("---")), len(body))
        written, content = body[1:end], body[end + 1 :]
    else:
        ends = (number for number, line in enumerate(body) if line.text[:1] != ":" or line.text.startswith(":::"))
        end = next(ends, len(body))
        written, content = body[:end], body[end:]
    options = {}
    for line in written:
        if (option := _OPTION.match(line.text)) and (value := _YAML_TEXT.match(line.text, option.end())):
            options[option[1]] = Passage([line]).part(*value.span(value.lastindex or 0))
    return Directive(name, Passage([argument]), options, content)
