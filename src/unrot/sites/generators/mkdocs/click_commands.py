"""The ids that mkdocs-click gives a program's commands, such as `hatch-env-run`, read from the program's source."""

import re
from collections import defaultdict

from unrot import lazy
from unrot.sites.tree import Tree, files_under

_COMMAND = lazy.pattern(
    r"""^@(\w+)\.(?:command|group)\b(?:\(\s*(?:name=)?["']([\w-]+))?(?:.*\n){1,200}?(?:async )?def (\w+)""",
    re.MULTILINE,
)
_ADDED = lazy.pattern(r"\b(\w+)\.add_command\((?:\w+\.)*(\w+)")
_DEEPEST = 4
_MOST_IDS = 5000


def command_ids(tree: Tree, folders: list[str], function: str, program: str | None) -> set[str]:
    """`function` is the outermost group, and `program` replaces its name. Commands added in other ways are missed."""
    names: dict[str, set[str]] = defaultdict(set)  # of the command that each function makes
    children: dict[str, set[str]] = defaultdict(set)
    for file in (file for folder in folders for file in files_under(tree, folder) if file.endswith(".py")):
        text = tree.text(file)
        for group, own_name, child in _COMMAND.findall(text):
            names[child].add(own_name or child.replace("_", "-"))
            children[group].add(child)
        for group, child in _ADDED.findall(text):
            children[group].add(child)
    ids = {program} if program else set(names[function])
    level = {(function, name) for name in ids}
    for _ in range(_DEEPEST):
        if len(level) < _MOST_IDS:
            level = {
                (child, f"{path}-{name}") for group, path in level for child in children[group] for name in names[child]
            }
            ids.update(path for _, path in level)
    return ids
