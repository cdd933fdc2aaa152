"""From what the user named to the documents to read."""

import contextlib
import fnmatch
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from unrot.config.settings import Settings
from unrot.errors import InputError, UsageError, did_you_mean
from unrot.extract.content import decode
from unrot.extract.formats import LARGEST_DOCUMENT, Formats
from unrot.fetch.files import DiskTree, absolute, refuse_if_too_large
from unrot.fetch.gitignore import Rules, matches
from unrot.model import Document
from unrot.urls import paths, web

STDIN = "<stdin>"
_READ_THOUGH_HIDDEN = (".github", ".gitlab")
_OTHER_PEOPLES = ("node_modules", "__pycache__", "site-packages", ".git")
_GLOB = re.compile(r"[*?\[]")


class Inputs:
    def __init__(self, named: Sequence[str], settings: Settings, tree: DiskTree, formats: Formats) -> None:
        self._settings, self._tree, self._formats = settings, tree, formats
        self._cwd = absolute(os.curdir)
        self._excluded, self._included = _matcher(settings.exclude_path), _matcher(settings.include_path)
        self._outputs = {absolute(path) for path in settings.output_files}
        self._found: dict[str, Document] = {}
        self._passed_over = 0  # named, but excluded by a setting
        self.pages: list[str] = []  # URLs
        self.problems: list[str] = []
        self.notes: list[str] = []
        listed = self._listed(settings.files_from) if settings.files_from else []
        for name in dict.fromkeys([*named, *listed] if named or settings.files_from else [os.curdir]):
            self._add(name)
        # A symbolic link to a file that is read anyway would only repeat its findings.
        self.documents = [
            document
            for path, document in self._found.items()
            if path not in tree.links or document.format == "html" or tree.real(path) not in self._found
        ]
        if not (self.documents or self.pages or self.problems or self._passed_over):
            self.problems.append("no input file matched")

    def _listed(self, path: str) -> list[str]:
        try:
            with contextlib.nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
                text = decode(file.read(LARGEST_DOCUMENT))
        except OSError as error:
            raise UsageError(f"--files-from: {path}: {error.strerror}") from None
        return [name for line in re.split("[\n\0]", text) if (name := line.strip()) and not name.startswith("#")]

    def _add(self, name: str) -> None:
        if name == "-":
            return self._add_stdin()
        if name.lower().startswith(web.WEB):
            if (url := web.parse(name)) is None:
                raise UsageError(f"{web.without_password(name)[:200]} is not a valid URL")
            return self.pages.append(url.href.partition("#")[0])
        if name.lower().startswith("file:") and web.parse(name):
            name = paths.path_of(name)
        typed = os.path.expanduser(name)
        # Where the file system ignores case, go on with the true spelling.
        path = self._tree.respell(absolute(typed)) or absolute(typed) if os.path.exists(typed) else ""
        if path and os.path.isdir(path):
            self._add_folder(path, name)
        elif path and os.path.isfile(path):
            if path in self._outputs:
                raise UsageError(f"{name} is an input, and the report would overwrite it")
            self._passed_over += not self._take(path, self._home_of(path))
        elif path:
            self.problems.append(f"{name}: not a regular file. To read a pipe, name - and use standard input")
        elif self._settings.skip_missing and not _GLOB.search(name):
            self._passed_over += 1
        elif os.path.lexists(typed):
            self.problems.append(f"{name}: a symbolic link that leads nowhere")
        elif _GLOB.search(name):
            self._add_glob(absolute(typed), name)
        else:
            nearby = self._tree.entries(paths.parent(absolute(typed)))
            hint = did_you_mean(paths.name_of(absolute(typed)), nearby)
            self.problems.append(f"{web.without_password(name)[:300]}: no such file or folder. {hint}".rstrip(". "))
        return None

    def _home_of(self, path: str) -> str:
        return self._cwd if paths.inside(path, self._cwd) is not None else paths.parent(path)

    def _add_stdin(self) -> None:
        data = sys.stdin.buffer.read(LARGEST_DOCUMENT + 1) if sys.stdin else b""
        try:
            refuse_if_too_large(len(data))
        except InputError as error:
            self.problems.append(f"{STDIN}: {error}")
        else:
            path = paths.join(self._cwd, STDIN)
            self._found[path] = Document(STDIN, self._formats.of_stdin(data), path, self._cwd, data)

    def _add_folder(self, folder: str, name: str) -> None:
        suffixes = self._formats.in_folders
        found = self._search(folder, lambda path: paths.suffix_of(path) in suffixes)
        if not sum(self._take(path, folder) for path in found):
            self.notes.append(f"{name}: no file to read here; --extensions names other suffixes")

    def _add_glob(self, pattern: str, name: str) -> None:
        base = next(folder for folder in paths.ancestors(pattern) if not _GLOB.search(folder) or os.path.isdir(folder))
        steps = (paths.inside(pattern, base) or "").split("/")
        wanted = re.compile(
            "".join(_glob_step(step, n == len(steps)) for n, step in enumerate(steps, 1)), re.DOTALL
        ).fullmatch
        suffixes, any_name = self._formats.in_folders, steps[-1].strip("*") == ""

        def accepts(path: str) -> bool:
            relative = paths.inside(path, base) or ""
            if paths.suffix_of(path) not in suffixes:
                return bool(wanted(relative)) and not any_name
            return any(wanted(part[1:]) for part in paths.ancestors(f"/{relative}")[:-1])  # or a folder that holds it

        found = self._search(base, accepts)
        if not found:
            self.notes.append(f"{name}: no file matches")
        self._passed_over += sum(not self._take(path, base) for path in found)

    def _search(self, folder: str, accepts: Callable[[str], bool]) -> list[str]:
        """A named folder beats the rules that ignore it, or that leave nothing of it."""
        rules = (self._tree.ignores.inherited_rules(folder) or ()) if self._settings.ignore else None
        found = list(self._walk(folder, rules, accepts))
        return found if found or folder == self._cwd else list(self._walk(folder, None, accepts))

    def _walk(self, top: str, inherited: Rules | None, accepts: Callable[[str], bool]) -> Iterator[str]:
        tree, stack = self._tree, [(top, inherited)]
        while stack:
            folder, rules = stack.pop()
            entries = tree.entries(folder)
            if "pyvenv.cfg" in entries and folder != top:
                continue
            if folder in tree.unlistable:
                self.problems.append(f"{self.source_of(folder)}: cannot be read ({tree.unlistable[folder]})")
            rules = None if rules is None else tree.ignores.own_rules(folder) + rules
            below, prefix, odd = [], folder.rstrip("/"), tree.oddities.get(folder, ())
            for name in sorted([*entries, *odd]):
                path, is_folder = f"{prefix}/{name}", entries.get(name, False)
                hidden = name[0] == "." and not self._settings.hidden and name not in _READ_THOUGH_HIDDEN
                if hidden or not (is_folder or accepts(path)) or (rules and matches(rules, path, is_folder)):
                    continue
                if name in odd:
                    self.notes.append(f"{self.source_of(path)}: not read, since it is not a regular file")
                elif not is_folder:
                    yield path
                elif path in tree.links:
                    if paths.inside(tree.real(path), top) is None and paths.inside(top, tree.real(path)) is None:
                        self.notes.append(f"{self.source_of(path)}: a link to another folder, read only if named")
                elif name not in _OTHER_PEOPLES and not self._prunes(path):
                    below.append((path, rules))
            stack += reversed(below)

    def _prunes(self, folder: str) -> bool:
        return bool(self._excluded and not self._included and self._excluded(self.source_of(folder) + "/"))

    def _take(self, path: str, home: str) -> bool:
        source = self.source_of(path)
        if not (self._included and self._included(source)):
            excluded = self._excluded(source) if self._excluded else bool(self._included)
            if excluded or path in self._outputs:
                return False
        self._found.setdefault(path, Document(source, self._formats.of_suffix(paths.suffix_of(path)), path, home))
        return True

    def source_of(self, path: str) -> str:
        try:
            return paths.inside(path, self._cwd) or os.path.relpath(path).replace(os.sep, "/")
        except ValueError:  # on another drive
            return path


def _glob_step(step: str, last: bool) -> str:
    if step == "**":
        return ".*" if last else "(?:[^/]+/)*"
    parts = re.findall(r"\[!?[^\]]+\]|.", step, re.DOTALL)
    wild = {"*": "[^/]*", "?": "[^/]"}
    pattern = "".join(
        wild.get(part) or fnmatch.translate(part).removesuffix(r"\Z").removesuffix(r"\z") for part in parts
    )
    return pattern if last else f"{pattern}/"


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool] | None:
    """A pattern counts as a regular expression, as lychee has it, and also as a glob if it has a `*`."""
    compiled = []
    for written in patterns:
        pattern = re.sub(r"^\^?\\?\./", "^", written)  # paths are matched without a leading ./
        with contextlib.suppress(re.error):
            compiled.append(re.compile(pattern))
        if "*" in pattern:
            compiled.append(re.compile("(?:^|/)" + fnmatch.translate(pattern.lstrip("^").replace("**/", "*"))))
    if not compiled:
        return None
    return lambda source: any(pattern.search(source) for pattern in compiled)
