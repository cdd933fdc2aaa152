"""Which API uids the C# sources of a checkout give. DocFX makes their pages only when it builds."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from unrot import lazy
from unrot.sites.tree import Tree, files_under

_DECLARATION = lazy.pattern(
    r"^[ \t\ufeff]*+namespace\s++(?P<namespace>[\w.]++)"
    r"|^[ \t]*+(?:\[[^\n]{0,300}\][ \t]*+)?(?P<modifiers>(?:[a-z]++[ \t]++){0,6}?)"
    r"(?:(?:record[ \t]++)?(?:class|struct)|interface|enum|record"
    r"|delegate[ \t][^\n(]{1,200}?(?=[ \t]\w+(?:<[^\n(]*>)?\())"
    r"[ \t]++(?P<type>\w++)",
    re.MULTILINE,
)
_SIGNATURE = lazy.pattern(r"\(.*|[`-]+\d+|\*$")


class Presence(Enum):
    DECLARED = auto()
    POSSIBLE = auto()  # The type is not public, or a source generator may add the member.
    ABSENT = auto()  # Its namespace is here, and lacks it.
    FOREIGN = auto()  # Its namespace is not here.


class _Declaration(NamedTuple):
    file: str
    modifiers: str


def _with_outer_names(name: str) -> Iterator[str]:
    """A, A.B and A.B.C for A.B.C."""
    return accumulate(name.split("."), lambda outer, step: f"{outer}.{step}")


class Api:
    def __init__(self, tree: Tree, top: str) -> None:
        self._tree = tree
        self._declared: set[str] = set()  # the namespaces that a file names
        self._namespaces: set[str] = set()  # with those around them
        self._types: dict[str, list[_Declaration]] = {}
        self._other_words: set[str] = set()  # in the sources of other languages and of code generators
        submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", tree.text(f"{top}/.gitmodules"))
        self._lacks_a_submodule = not all(tree.entries(f"{top}/{path}") for path in submodules)
        for file in files_under(tree, top):
            if file.endswith(".cs"):
                self._read(file)
            elif file.endswith((".vb", ".fs", ".razor", ".xaml", ".proto", ".tt", ".resx")):
                self._other_words.update(re.findall(r"\w+", f"{file} {tree.text(file)}"))

    def _read(self, file: str) -> None:
        namespace = ""
        for match in _DECLARATION.finditer(self._tree.text(file)):
            if match["namespace"]:
                namespace = match["namespace"]
                self._declared.add(namespace)
                self._namespaces.update(_with_outer_names(namespace))
            else:
                name = f"{namespace}.{match['type']}".lstrip(".")
                self._types.setdefault(name, []).append(_Declaration(file, match["modifiers"]))

    def presence_of(self, uid: str) -> Presence:
        """Overloads are not told apart: a member counts if its type's source has its name."""
        name = _SIGNATURE.sub("", uid)
        if name in self._namespaces:
            return Presence.DECLARED
        steps = name.split(".")[:50]
        for length in range(len(steps), 0, -1):
            if declarations := self._types.get(".".join(steps[:length])):
                return self._presence_in(declarations, steps[length:])
        if not any(name.rsplit(".", depth)[0] in self._declared for depth in (1, 2)):
            is_in_another_language = name[:1].isupper() and self._other_words.issuperset(steps)
            return Presence.POSSIBLE if is_in_another_language else Presence.FOREIGN
        is_in_a_nested_namespace = any(".".join(pair) in self._types for pair in pairwise(steps))
        namespace = max(self._declared.intersection(_with_outer_names(name)), key=len)
        is_mentioned = name[len(namespace) + 1 :].partition(".")[0] in self._other_words
        may_exist = is_in_a_nested_namespace or is_mentioned or self._lacks_a_submodule
        return Presence.POSSIBLE if may_exist else Presence.ABSENT

    def _presence_in(self, declarations: list[_Declaration], members: list[str]) -> Presence:
        if not any("public" in one.modifiers for one in declarations):
            return Presence.POSSIBLE
        words = {word for one in declarations for word in re.findall(r"\w+", self._tree.text(one.file))}
        # Constructors, operators and indexers are not written by the names in their uids.
        if all(member in words or re.match("#|op_|Item$", member) for member in members):
            return Presence.DECLARED
        is_open = "record" in words or any("partial" in one.modifiers for one in declarations)
        return Presence.POSSIBLE if is_open else Presence.ABSENT
