"""Files that a project's own scripts put among its pages before the generator runs: `cp README.md docs/index.md`."""

import re

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.spec import per_site
from unrot.urls import paths

_SCRIPT = lazy.pattern(
    r"(?i)makefile|justfile|taskfile\.ya?ml|\.readthedocs\.ya?ml|\.gitlab-ci\.yml|netlify\.toml|.*\.sh"
)
_SCRIPT_NAMES = ("package.json", "pyproject.toml", "tox.ini", "noxfile.py", "tasks.py", "duties.py")
_FOLDERS_OF_SCRIPTS = (".github/workflows", "scripts", "script", "ci")
# The last path of a command that copies, and the one after a redirection or an option for output.
_WRITTEN = lazy.pattern(
    r"""\b(?:cp|ln|mv|rsync|copy\w*)[ (][^\n;&|]{1,300}[ ,]["']?([\w.$/{}-]+)["')]*[ \t,]*(?=$|[;&|])"""
    r"""|(?: >>?| -o| --out[\w-]*[ =]|\btee) *["']?([\w.$/{}-]+)""",
    re.MULTILINE,
)


@per_site
def _commands(site: Generator) -> list[tuple[str, str, str]]:
    """The script's name, the command, and the path that it writes."""
    tree = site.tree
    tops = dict.fromkeys([site.root, tree.repository_root(site.root) or site.root])
    files = [f"{top}/{name}" for top in tops for name in tree.entries(top) if _is_script(name)]
    folders = [f"{top}/{folder}" for top in tops for folder in _FOLDERS_OF_SCRIPTS]
    files += (f"{folder}/{name}" for folder in folders for name in tree.entries(folder))
    return [
        (paths.name_of(file), command[0], (command[1] or command[2]).rstrip("/"))
        for file in sorted(files)
        for command in _WRITTEN.finditer(tree.text(file))
    ]


def _is_script(name: str) -> bool:
    return name in _SCRIPT_NAMES or bool(_SCRIPT.fullmatch(name))


def made_by_a_step(site: Generator, path: str) -> str | None:
    """Why a missing file may be there by the time of the build."""
    if site.within_contents(path) is None or site.tree.is_file(path):
        return None
    missing = [one for one in paths.ancestors(path) if not site.tree.is_folder(one)]
    for script, command, written in _commands(site):
        # A script may run in any folder, so only the end of its path is compared.
        ending = "/" + re.sub(r"^(?:\.\.?/|\$[^/]*/)+", "", written)
        for one in missing:
            is_copied_into_folder = paths.parent(one).endswith(ending) and paths.name_of(one) in re.split(
                r"[ /]", command
            )
            if one.endswith(ending) or is_copied_into_folder:
                return f"a command in {script} may make it"
    return None
