"""Antora's components, and the files that resource ids name: `version@component:module:family$path`."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from unrot import lazy
from unrot.extract.asciidoc import parse
from unrot.extract.asciidoc.preprocessor import Source
from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.value import ABSENT, Setting
from unrot.sites.tree import Tree, files_under, folders_above
from unrot.urls import paths

_RESOURCE_ID = lazy.pattern(
    r"(?:(?P<version>[^@:$]++)@)?(?:(?:(?P<component>[^@:$]++):)?(?P<module>[^@:$]++)?:)?"
    r"(?:(?P<family>[^@:$]++)\$)?(?P<path>[^:$][^@:$]*+)"
)
_BUILD_SCRIPT = lazy.pattern(r".*\.(?:gradle|gradle\.kts|sh|py)|pom\.xml|Makefile|package\.json|antora\.yml")
_PLAYBOOK = lazy.pattern(r".*(?:playbook|site|preview|publish|antora-).*\.(?:ya?ml|json|toml)")
# The folders of each family within a module. The later ones are from older versions of Antora.
_FAMILIES = {
    "partial": ("partials", "pages/_partials"),
    "page": ("pages",),
    "image": ("images", "assets/images"),
    "attachment": ("attachments", "assets/attachments"),
    "example": ("examples",),
}


class ResourceId(NamedTuple):
    component: str
    version: str | None  # None stands for the latest
    module: str
    family: str
    path: str


class Component:
    """One folder with an antora.yml. Other folders and repositories may add to the same component."""

    def __init__(self, tree: Tree, root: str) -> None:
        self._tree, self.root = tree, root
        self.settings = read_data_or_nothing(tree, f"{root}/antora.yml")
        self.name = self.settings.get("name").text()
        version = self.settings.get("version").text()
        self.version = "" if version in ("~", "null") else version

    @cached_property
    def modules(self) -> dict[str, str]:
        """Each module's folder. Since Antora 3.2, a component with one module needs no `modules` folder."""
        folder = f"{self.root}/modules"
        if not self._tree.is_folder(folder):
            return {"ROOT": self.root}
        return {name: f"{folder}/{name}" for name, is_folder in self._tree.entries(folder).items() if is_folder}

    def files_for(self, resource: ResourceId) -> list[str]:
        module = self.modules.get(resource.module, f"{self.root}/modules/{resource.module}")
        return [f"{module}/{folder}/{resource.path}" for folder in _FAMILIES.get(resource.family, [resource.family])]

    def id_of(self, file: str) -> ResourceId:
        """A file in no family's folder counts as navigation."""
        for module, folder in self.modules.items():
            if (inner := paths.inside(file, folder)) is not None:
                for family, names in _FAMILIES.items():
                    for name in names:
                        if (path := paths.inside(inner, name)) is not None:
                            return ResourceId(self.name, self.version, module, family, path)
                return ResourceId(self.name, self.version, module, "nav", inner)
        return ResourceId(self.name, self.version, "ROOT", "nav", paths.name_of(file))

    @cached_property
    def sources(self) -> list[str]:
        """Every AsciiDoc file that a build may read."""
        files = (file for folder in sorted(self.modules.values()) for file in files_under(self._tree, folder))
        return list(dict.fromkeys([*(file for file in files if file.endswith(".adoc")), *self.navigation]))

    @cached_property
    def navigation(self) -> list[str]:
        files = (paths.join(self.root, name) for name in self.settings.get("nav").texts())
        return [file for file in files if self._tree.is_file(file)]

    def scripts_mention(self, text: str) -> bool:
        return any(text in script for script in self._scripts)

    @cached_property
    def _scripts(self) -> list[str]:
        """The text of each build script in this folder and above it."""
        top = self._tree.repository_root(self.root) or self.root
        folders = folders_above(f"{self.root}/antora.yml", top)
        files = (paths.join(folder, name) for folder in folders for name in self._tree.entries(folder))
        return [self._tree.text(file) for file in files if _BUILD_SCRIPT.fullmatch(paths.name_of(file))]

    @cached_property
    def aliases(self) -> dict[ResourceId, str]:
        """The page that each of the `page-aliases` leads to. The ids have no version."""
        aliases = {}
        for file in self.sources:
            own = self.id_of(file)
            if own.family == "page" and ":page-aliases:" in (text := self._tree.text(file)):
                header = parse(Source(file, text.removeprefix("\ufeff")), {}).header
                for name in header.get("page-aliases", "").split(","):
                    if alias := parse_id(name.strip().removesuffix(".adoc") + ".adoc", own, "page"):
                        aliases[alias._replace(version=None)] = file
        return aliases


def is_published(resource: ResourceId) -> bool:
    is_hidden = any(step.startswith(("_", ".")) for step in resource.path.split("/"))
    return resource.family in ("page", "image", "attachment") and not is_hidden


def parse_id(text: str, context: ResourceId, family: str) -> ResourceId | None:
    """`family` is the one meant if the text names none."""
    match = _RESOURCE_ID.fullmatch(text)
    if match is None:
        return None
    path = match["path"]
    if path.startswith("./"):
        path = f"{context.path.rpartition('/')[0]}/{path}"
    version = match["version"] or (None if match["component"] else context.version)
    return ResourceId(
        component=match["component"] or context.component,
        version="" if version == "_" else version,
        module=match["module"] or ("ROOT" if match["component"] else context.module),
        family=match["family"] or family,
        path=paths.join("/", path).lstrip("/"),
    )


class Catalog:
    """The components and the playbooks in one checkout."""

    def __init__(self, tree: Tree, root: str) -> None:
        self._tree = tree
        self.own = Component(tree, root)
        self._top = tree.repository_root(root) or paths.parent(root)

    @cached_property
    def components(self) -> list[Component]:
        folders = [folder for folder in self._component_folders(self._top, depth=6) if folder != self.own.root]
        return [self.own, *(Component(self._tree, folder) for folder in folders)]

    def _component_folders(self, folder: str, depth: int) -> Iterator[str]:
        entries = self._tree.entries(folder)
        if "antora.yml" in entries:
            yield folder
        for name, is_folder in sorted(entries.items()) if depth else ():
            is_content = name == "modules" and "antora.yml" in entries
            if is_folder and not is_content and name[0] != "." and name not in ("node_modules", "build", "target"):
                yield from self._component_folders(f"{folder}/{name}", depth - 1)

    def component_of(self, file: str) -> Component:
        around = (one for one in self.components if paths.inside(file, one.root) is not None)
        return max(around, key=lambda one: len(one.root), default=self.own)

    def holders_of(self, resource: ResourceId) -> list[Component]:
        named = [one for one in self.components if one.name == resource.component]
        return named if resource.version is None else [one for one in named if one.version == resource.version]

    def outside_modules(self, path: str) -> str | None:
        """A file that belongs to no component and whose path ends in this one, as seen from the top."""
        namesakes = self._files_outside_modules.get(paths.name_of(path), ())
        return next((paths.inside(file, self._top) for file in namesakes if file.endswith(f"/{path}")), None)

    @cached_property
    def _files_outside_modules(self) -> dict[str, list[str]]:
        modules = tuple(f"{folder}/" for component in self.components for folder in component.modules.values())
        by_name: dict[str, list[str]] = {}
        for file in files_under(self._tree, self._top):
            if not file.startswith(modules):
                by_name.setdefault(paths.name_of(file), []).append(file)
        return by_name

    @cached_property
    def playbooks(self) -> list[Setting]:
        found = []
        for folder in folders_above(f"{self.own.root}/antora.yml", self._top):
            for name in filter(_PLAYBOOK.fullmatch, sorted(self._tree.entries(folder))):
                found.append(read_data_or_nothing(self._tree, paths.join(folder, name)))
        return [playbook for playbook in found if playbook.get("content", "sources").is_set]

    @property
    def playbook(self) -> Setting:
        return self.playbooks[0] if self.playbooks else ABSENT
