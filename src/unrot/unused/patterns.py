"""Which files a program may reach without their names: by their folder, by a glob, or by a name that it builds.

`Patterns` files each under the plain text that it must match, so that a question tries only those that may fit. It
keeps strong signs apart from weak ones. A sign is weak if it may well mean another folder of the same name, or if it
stands in settings, in prose or in a sample of code.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from fnmatch import fnmatchcase
from typing import NamedTuple

from unrot import lazy
from unrot.results.unused import Category
from unrot.unused import tokens
from unrot.unused.kinds import ASSET_FOLDER, MARKUP, category_of, is_a_page
from unrot.unused.tokens import Glob, folded
from unrot.urls import paths

# These go through every file of a kind, to check it, to compress it or to pack it.
_SETTINGS_OF_A_CHECKER = lazy.pattern(
    r"\.\w+lint|(?:\w+lint|xo|svgo)\.config\.|(?:biome|dprint|[jt]sconfig)\.|MANIFEST\.in"
)
_CHECKER = lazy.pattern(r"lint|prettier|spell|format|fmt|vale|lychee|unrot|link-?check|remark|exclude|ignore|watch")
_PUBLISHES = lazy.pattern(r"site|deploy|publish|sync|pages|wiki|dispatch|trigger")
_ENTRY_OF_A_LIST = lazy.pattern(r"""\s*(?:- *|paths: *\[.*)["']?!?$""")
_AS_A_VALUE = lazy.pattern(r"""(?:["'(=]|: +|\{`|^\s*- +)$""")


class _Folder(NamedTuple):
    """A folder as a text may mean it."""

    name: str
    parent_name: str = ""
    parent: str = ""
    grandparent: str = ""  # A URL leaves out the folder that is published, such as `static`.


class _Globs:
    """Globs, each with a file that holds it, by the plain text at the start of its name or at the end of its stem."""

    def __init__(self) -> None:
        self._by_start: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_end: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, glob: str, user: str) -> None:
        name = paths.name_of(glob)
        start, end = name.partition("*")[0], name.rpartition(".")[0].rpartition("*")[2]
        (self._by_start[start] if start else self._by_end[end]).setdefault(glob, user)

    def fitting(self, path: str) -> Iterator[tuple[str, str]]:
        name = paths.name_of(path)
        stem = name.rpartition(".")[0]
        tables = [self._by_start.get(name[:length]) for length in range(1, len(name) + 1)]
        tables += (self._by_end.get(stem[length:]) for length in range(len(stem) + 1))
        return ((glob, user) for table in tables if table for glob, user in table.items() if _fits(path, glob))


class _Signs:
    """The strong signs, or the weak ones."""

    def __init__(self) -> None:
        self.folders: dict[_Folder, str] = {}  # each with a file that names it
        self.globs: dict[_Folder, _Globs] = defaultdict(_Globs)  # what follows each folder


class Patterns:
    def __init__(self, files: Collection[str]) -> None:
        """`files` are all that can be asked about."""
        self._folder_names = set(map(_name, paths.folders_holding(files)))
        self._strong, self._weak = _Signs(), _Signs()
        self._anywhere = _Globs()  # those with no folder
        self.any_name: dict[str, str] = {}  # by suffix, a file that builds a whole name with it
        self.name_builders: set[str] = set()  # every file that does so for an image or a download

    def add(self, user: str, text: str, names: Set[str], *, is_weak: bool = False) -> None:
        """`text` is normalised, and `names` holds whatever in it may be a folder's path."""
        if _SETTINGS_OF_A_CHECKER.match(paths.name_of(user)):
            return
        is_page = paths.suffix_of(user) in MARKUP
        for glob in tokens.globs_in(text):
            if _may_use_files(user, glob, is_page=is_page):
                self._add_glob(user, glob.text, self._weak if is_weak and not glob.is_built else self._strong)
        for written in names:
            folder = written.rstrip("/.")
            if _name(folder) in self._folder_names and not folder.startswith("//"):
                self._add_folder(user, folder, self._weak if is_weak else self._strong)

    def _add_folder(self, user: str, written: str, signs: _Signs) -> None:
        """A path from the site's root is more often a page's address, unless it leads through `img` or the like."""
        is_a_route = written.startswith("/") and not any(map(ASSET_FOLDER.fullmatch, written.split("/")))
        for folder in _readings(user, written):
            (self._weak if is_a_route or folder.grandparent else signs).folders.setdefault(folder, user)
        if not ASSET_FOLDER.fullmatch(_name(written)):
            self._weak.folders.setdefault(_Folder(_name(written)), user)

    def _add_glob(self, user: str, glob: str, signs: _Signs) -> None:
        """A glob counts from its last plain folder. With none, it fits any folder if its name says enough."""
        *steps, name = glob.rstrip("./").split("/")
        stem, _, suffix = name.rpartition(".")
        if stem and "*" not in suffix and not category_of(name):
            return
        plain = [number for number, step in enumerate(steps, 1) if step.strip(".") and "*" not in step]
        if plain:
            folder, rest = "/".join(steps[: plain[-1]]), "/".join([*steps[plain[-1] :], name])
            if _name(folder) not in self._folder_names or "*" not in rest:
                return
            for reading in _readings(user, folder):
                signs.globs[reading].add(rest, user)
            if not ASSET_FOLDER.fullmatch(_name(folder)) or rest.strip("*/.") not in ("", suffix):
                (signs if stem else self._weak).globs[_Folder(_name(folder))].add(rest, user)
        elif category_of(name) and "*" in name and any(map(str.isalnum, stem)):
            self._anywhere.add(name, user)
        elif category_of(name) and "*" in name:
            self.any_name.setdefault(suffix, user)
            if not is_a_page(name):
                self.name_builders.add(user)
            own = paths.parent(user)
            rest = "/".join(step for step in (*steps, name) if "*" in step)
            signs.globs[_Folder(_name(own), parent=paths.parent(own))].add(rest, user)

    def glob_user(self, file: str, roots: Collection[str], *, or_weak: bool) -> str | None:
        """A file with a glob that fits this one. One for all that lies in one of `roots` is only a build's input."""
        if fitting := next(self._anywhere.fitting(folded(paths.name_of(file))), None):
            _, user = fitting
            return user
        for folder in paths.ancestors(paths.parent(file)):
            rest = folded(paths.inside(file, folder) or "")
            tables = (signs.globs.get(key) for signs in self._signs(or_weak) for key in _keys_of(folder))
            for glob, user in (entry for table in tables if table for entry in table.fitting(rest)):
                if not (folder in roots and _takes_everything(glob, file)):
                    return user
        return None

    def folder_user(self, folder: str, *, or_weak: bool) -> str | None:
        users = (signs.folders.get(key) for signs in self._signs(or_weak) for key in _keys_of(folder))
        return next(filter(None, users), None)

    def _signs(self, or_weak: bool) -> list[_Signs]:
        return [self._strong, self._weak] if or_weak else [self._strong]


def _name(path: str) -> str:
    """The last word of a folder's name, since a glob in a text is found only as far back as a space."""
    return folded(paths.name_of(path)).rpartition(" ")[2]


def _may_use_files(user: str, glob: Glob, *, is_page: bool) -> bool:
    if is_page:
        return bool(_AS_A_VALUE.search(glob.before))
    # A workflow that only starts on a change uses nothing, unless it has another repository publish the folder.
    is_in_a_workflow = "/.github/workflows/" in user and not _PUBLISHES.search(paths.name_of(user))
    is_trigger = is_in_a_workflow and _ENTRY_OF_A_LIST.match(glob.before)
    is_for_pages = category_of(glob.text) in (Category.PAGE, None)
    is_a_cache_key = "hashfiles(" in glob.before
    return not (is_trigger or is_a_cache_key or (is_for_pages and not glob.is_built and _CHECKER.search(glob.before)))


def _readings(user: str, written: str) -> Iterator[_Folder]:
    """A single step may count from the user's folder, or from any folder above that."""
    name, parent = _name(written), _name(written.rpartition("/")[0])
    if parent.strip(".~") and "*" not in parent and not parent.startswith("@"):
        yield _Folder(name, parent_name=parent)
        return
    for start in paths.ancestors(paths.parent(user)):
        yield _Folder(name, parent=start)
        yield _Folder(name, grandparent=start)


def _keys_of(folder: str) -> list[_Folder]:
    parent, name = paths.parent(folder), _name(folder)
    return [
        _Folder(name, parent_name=_name(parent)),
        _Folder(name, parent=parent),
        _Folder(name, grandparent=paths.parent(parent)),
        _Folder(name),
    ]


def _fits(path: str, glob: str) -> bool:
    if "**" in glob:
        return fnmatchcase(path, glob.replace("**/", "*"))
    return path.count("/") == glob.count("/") and fnmatchcase(path, glob)


def _takes_everything(glob: str, file: str) -> bool:
    """A tool that goes through all of a site's pages, or copies all of its files, gives a reader no way to one."""
    if is_a_page(file):
        return not glob.rpartition(".")[0].strip("*/")
    return not glob.strip("*/.")
