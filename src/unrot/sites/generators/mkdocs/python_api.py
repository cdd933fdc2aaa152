"""The objects of a checkout's Python packages, by their dotted names, as mkdocstrings finds them without imports."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from unrot.sites.generators.mkdocs.python_source import parse_outline
from unrot.sites.tree import Tree
from unrot.urls import paths

_LONGEST_CHAIN = 12  # of imports and base classes
_BLOCKS = ("body", "cases", "handlers", "orelse", "finalbody")  # the fields of a node that hold statements
_EMPTY_BASES = {"object", "Generic", "Protocol", "ABC", "TypedDict", "NamedTuple"}


@dataclass(eq=False)
class Object:
    """A module, a class, a function or an attribute."""

    name: str  # where it is defined
    file: str = ""
    members: "dict[str, Object | str]" = field(default_factory=dict)  # an imported member is its dotted name
    sources: list[str] = field(default_factory=list)  # base classes, and modules imported with a star
    folders: list[str] = field(default_factory=list)  # of a package's modules
    is_open: bool = False  # whether it may have members that the source does not show
    is_module: bool = False


UNKNOWN = Object("", is_open=True)


class PythonApi:
    """Each file is parsed when a name first leads into it."""

    def __init__(self, tree: Tree, search_paths: list[str]) -> None:
        self._tree, self._search_paths = tree, search_paths
        self._modules: dict[str, Object | None] = {}
        self._found: dict[str, Object | None] = {}

    def has_package(self, name: str) -> bool:
        return self._module(name, self._search_paths) is not None

    def find(self, name: str, depth: int = 0) -> Object | None:
        """None if there is surely no such object, and `UNKNOWN` if the source cannot tell."""
        if depth > _LONGEST_CHAIN:
            return UNKNOWN
        if name not in self._found:
            self._found[name] = UNKNOWN  # This is the answer if imports lead back here.
            package, *steps = name.split(".")
            found: Object | None = self._module(package, self._search_paths) or UNKNOWN
            for step in steps:
                found = found and self.member_of(found, step, depth)
            self._found[name] = found
        return self._found[name]

    def member_of(self, owner: Object, name: str, depth: int = 0) -> Object | None:
        """As `find`, for one step from an object that is already found."""
        if module := self._module(f"{owner.name}.{name}", owner.folders):
            return module
        member = owner.members.get(name)
        if isinstance(member, str):
            return self.find(member, depth + 1) or UNKNOWN
        if member:
            return member
        inherited = [self.find(f"{source}.{name}", depth + 1) for source in owner.sources]
        if known := next((one for one in inherited if one and one is not UNKNOWN), None):
            return known
        is_compiled = any(
            file.startswith(f"{name}.") for folder in owner.folders for file in self._tree.entries(folder)
        )
        return UNKNOWN if owner.is_open or is_compiled or UNKNOWN in inherited else None

    def member_names(self, owner: Object, depth: int = 0) -> set[str]:
        """With those that it inherits or imports."""
        names = set(owner.members)
        for source in owner.sources if depth < 4 else ():
            names |= self.member_names(self.find(source) or UNKNOWN, depth + 1)
        return names

    def submodules(self, owner: Object) -> set[str]:
        return {name.partition(".")[0] for folder in owner.folders for name in self._tree.entries(folder)}

    def _module(self, name: str, folders: list[str]) -> Object | None:
        if folders and name not in self._modules:
            self._modules[name] = self._read_module(name, [f"{one}/{name.rpartition('.')[2]}" for one in folders])
        return self._modules[name] if folders else None

    def _read_module(self, name: str, stems: list[str]) -> Object | None:
        tree = self._tree
        endings = ("/__init__.py", "/__init__.pyi", ".py", ".pyi")
        files = [stem + ending for stem in stems for ending in endings if tree.is_file(stem + ending)]
        folders = [stem for stem in stems if tree.is_folder(stem)]
        if not files and not ("." in name and folders):
            # A namespace package may have more of its modules installed elsewhere.
            inner = (f"{folder}/{entry}" for folder in folders for entry in tree.entries(folder))
            holds_python = any(path.endswith(".py") or tree.is_file(f"{path}/__init__.py") for path in inner)
            return Object(name, folders[0], folders=folders, is_open=True, is_module=True) if holds_python else None
        module = Object(name, (files or folders)[0], folders=folders, is_module=True)
        for file in files:
            package = name if paths.name_of(file).startswith("__init__.") else name.rpartition(".")[0]
            if parsed := parse_outline(tree.text(file)):
                _collect(module, parsed.body, module, package)
            else:
                module.is_open = True
        return module


def _statements(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """With those under `if`, `try` and the like."""
    pending: list[ast.AST] = list(reversed(body))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            pending += reversed([child for block in _BLOCKS for child in getattr(node, block, ())])


def _collect(owner: Object, body: list[ast.stmt], module: Object, package: str) -> None:
    def define(name: str) -> Object:
        member = owner.members[name] = Object(f"{owner.name}.{name}", owner.file)
        return member

    for node in _statements(body):
        if isinstance(node, ast.ClassDef):
            bases = [ast.unparse(base).partition("[")[0] for base in node.bases]
            defined = define(node.name)
            defined.sources = [_in_module(module, base) for base in bases if base.split(".")[-1] not in _EMPTY_BASES]
            _collect(defined, node.body, module, package)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            define(node.name)
            if node.name == "__init__":
                for target in ast.walk(node):
                    if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
                        define(target.attr)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                owner.members[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            start = package.rsplit(".", node.level - 1)[0] if node.level else ""
            source = ".".join(filter(None, (start, node.module)))
            for alias in node.names:
                if alias.name == "*":
                    owner.sources.append(source)
                else:  # A faster version that is imported over a class has the same members.
                    owner.members.setdefault(alias.asname or alias.name, f"{source}.{alias.name}")
        else:
            for name in _assigned_names(node):
                if name not in owner.members:
                    define(name).is_open = True  # It may be another name for a class.


def _assigned_names(node: ast.AST) -> list[str]:
    """An assignment has `targets`, and an annotated one a `target`."""
    targets = [*getattr(node, "targets", ()), getattr(node, "target", None)]
    nodes = (inner for target in targets if isinstance(target, ast.AST) for inner in ast.walk(target))
    return [inner.id for inner in nodes if isinstance(inner, ast.Name)]


def _in_module(module: Object, name: str) -> str:
    """A name that the module does not define is a builtin."""
    return f"{module.name}.{name}" if name.partition(".")[0] in module.members or module.sources else f"builtins.{name}"
