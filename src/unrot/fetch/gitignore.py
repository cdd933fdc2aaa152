"""`.gitignore` files, applied as git does: the nearest file decides, and nothing returns from an ignored folder."""

import contextlib
import re
from typing import TYPE_CHECKING, TypeAlias

from unrot.sites.tree import Tree
from unrot.urls import paths

if TYPE_CHECKING:
    from pathspec.pattern import RegexPattern

Rules: TypeAlias = tuple[tuple[str, list["RegexPattern"]], ...]  # each file's folder and patterns, both nearest first


class Ignores:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._own: dict[str, Rules] = {}

    def own_rules(self, folder: str) -> Rules:
        if folder not in self._own:
            names = self._tree.entries(folder)
            sources = [".git/info/exclude"] * (".git" in names) + [".gitignore"] * (".gitignore" in names)
            text = "\n".join(self._tree.text(paths.join(folder, name)) for name in sources)
            lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
            self._own[folder] = ((folder, _compile(lines)),) if lines else ()
        return self._own[folder]

    def inherited_rules(self, folder: str) -> Rules | None:
        """Those of the folders above, within the repository. None if they ignore this folder."""
        top = self._tree.repository_root(folder) or folder
        chain = paths.ancestors(folder)
        rules: Rules = ()
        for index in range(chain.index(top), 0, -1):
            rules = self.own_rules(chain[index]) + rules
            if matches(rules, chain[index - 1], is_folder=True):
                return None
        return rules

    def covers(self, path: str) -> bool:
        folder = paths.parent(path)
        if (rules := self.inherited_rules(folder)) is None:
            return True
        rules = self.own_rules(folder) + rules
        return matches(rules, path, is_folder=False) or matches(rules, path, is_folder=True)


def matches(rules: Rules, path: str, is_folder: bool) -> bool:
    for folder, patterns in rules:
        relative = f"{paths.inside(path, folder)}{'/' * is_folder}"
        for pattern in patterns:
            # A pattern also matches what lies under its match, but the folders above were settled on the way down.
            for match in pattern.regex.finditer(relative) if pattern.regex else ():
                if match.end() == len(relative) or match.lastgroup is None:
                    return bool(pattern.include)
    return False


def _compile(lines: list[str]) -> list["RegexPattern"]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    patterns: list[RegexPattern] = []
    for line in reversed(lines):
        with contextlib.suppress(ValueError, re.error):  # git passes over these too
            patterns.append(GitIgnoreSpecPattern(line))
    return patterns
