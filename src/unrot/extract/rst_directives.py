"""What the parts of a directive hold, for the directives of docutils, Sphinx and the usual extensions."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from unrot import lazy
from unrot.extract.rst_lines import Line, Passage
from unrot.model import Doubt

FIELD = lazy.pattern(r":(?![: ])((?:[^:\\]|\\.|:(?![ `]|$))*+)(?<! ):(?:\s+|$)")


class Holds(Enum):
    PROSE = auto()  # It takes no argument, so its text may start on its first line.
    TITLE_AND_PROSE = auto()
    NAME_AND_PROSE = auto()  # The argument is no text: a path, a signature, a condition.
    DATA = auto()  # code, or anything else that is not markup
    UNKNOWN = auto()  # It is read as prose, but what looks like a reference there may be code.


_NAMES = {
    Holds.PROSE: """
        acks attention caution compound danger epigraph error footer glossary header highlights hint hlist important
        grid-item line-block note parsed-literal pull-quote replace seealso tab-set tabs tip todo warning""",
    Holds.TITLE_AND_PROSE: """
        admonition card centered contents csv-table deprecated dropdown grid-item-card group-tab list-table margin
        rubric sidebar tab tab-item table topic versionadded versionchanged versionremoved version-added
        version-changed version-deprecated version-removed""",
    Holds.NAME_AND_PROSE: """
        attribute autoattribute autoclass autodata autodecorator autoexception autofunction automethod automodule
        autoproperty button-link button-ref card-carousel class classmethod cmdoption confval container cssclass data
        decorator describe div envvar exception figure figure-md function grid ifconfig method module object only option
        property rst-class staticmethod""",
    Holds.DATA: """
        autosummary code code-block code-cell code-tab currentmodule date default-domain default-role digraph doctest
        graph graphviz highlight image include index ipython jupyter-execute literalinclude math mdinclude mermaid meta
        plot productionlist program prompt raw role sectnum sourcecode tabularcolumns testcleanup testcode testoutput
        testsetup title toctree uml unicode""",
}
_HOLDS = {name: holds for holds, names in _NAMES.items() for name in names.split()}
# The ids that a directive makes, by a pattern for its name. The first row that matches counts.
_IDS_MADE = {
    "glossary": "term-.*",
    "(?:std:)?(?:cmd)?option": "cmdoption-.*",
    "envvar": "envvar-.*",
    "confval": "confval-.*",
    "(?:py:)?module": "module-.*",
    "index": r"index-\d+",
    "math": "equation-.*",
    "(?:py:)?currentmodule": "",
    "(?:py|c|cpp|js):.*": r"[\w.$]+",
    "(?:class|static)?method|function|class|attribute|property|data|exception|decorator": r"[\w.]+",
    # A docstring may hold sections and labels of its own.
    r"auto\w+|\w+:.+": ".*",
}


def what_it_holds(name: str) -> Holds:
    is_of_a_domain = name.startswith(("py:", "c:", "cpp:", "js:", "rst:", "std:", "http:", "prf:"))
    return Holds.NAME_AND_PROSE if is_of_a_domain else _HOLDS.get(name, Holds.UNKNOWN)


class Directive(NamedTuple):
    name: str
    argument: Passage
    options: dict[str, Passage]
    content: Sequence[Line]

    def option(self, name: str) -> str:
        return self.options[name].text if name in self.options else ""


def split_directive(name: str, block: list[Line]) -> Directive:
    """`block` starts with what follows the two colons. The argument and the options end at the first blank line."""
    head_end = next((number for number in range(1, len(block)) if not block[number].text), len(block))
    head = [line for line in block[:head_end] if line.text]
    first_option = next((number for number, line in enumerate(head) if FIELD.match(line.text)), len(head))
    argument, content = head[:first_option], block[head_end:]
    values: dict[str, list[Line]] = {}
    value: list[Line] = []
    for line in head[first_option:]:
        if line.indent <= head[first_option].indent and (field := FIELD.match(line.text)):
            value = values[field[1].lower()] = []
            line = line.after(field.end())
        if line.text:
            value.append(line)
    options = {option: Passage(lines) for option, lines in values.items()}
    if what_it_holds(name) is Holds.PROSE or name == "toctree":
        return Directive(name, Passage([]), options, [*argument, *content])
    return Directive(name, Passage(argument), options, content)


def doubts_from(directives: Iterable[Directive]) -> list[Doubt]:
    """The anchors that these may make. An unknown directive with no content of its own is there to generate some."""
    doubts = []
    for name, has_content in dict.fromkeys((one.name, any(line.text for line in one.content)) for one in directives):
        otherwise = ".*" if what_it_holds(name) is Holds.UNKNOWN and not has_content else ""
        if names := next((ids for pattern, ids in _IDS_MADE.items() if re.fullmatch(pattern, name)), otherwise):
            doubts.append(Doubt(f"the directive {name} may make it", names))
    return doubts
