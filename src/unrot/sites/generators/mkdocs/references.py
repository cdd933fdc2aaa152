"""mkdocstrings's `::: name`, and the references `[text][name]` that autorefs resolves across the site."""

import builtins
import re
import sys
from typing import NamedTuple

from unrot import lazy
from unrot.extract.content import PLAIN
from unrot.extract.masked_source import MaskedSource
from unrot.model import Doubt, Kind, Link, Verdict
from unrot.reasons import Reason
from unrot.sites.generator import Generator
from unrot.sites.generators.mkdocs.click_commands import command_ids
from unrot.sites.generators.mkdocs.python_api import UNKNOWN, Object, PythonApi
from unrot.sites.generators.mkdocs.scripts import scripts
from unrot.sites.generators.mkdocs.settings import has_attr_list, other_plugins, plugin, plugins, texts_in_settings
from unrot.sites.generators.mkdocs.slugs import ascii_slug
from unrot.sites.site import MARKDOWN, MISSING, ResolvedPath, unsettled
from unrot.sites.spec import per_site
from unrot.urls import paths

# The name, and the indented options below it.
_DIRECTIVE = lazy.pattern(r"^([ \t]*)(?:#{1,6} *)?::: ?(\S+)[ \t]*$((?:\n\1[ \t]+\S.*)*)", re.MULTILINE)
_DOTTED = lazy.pattern(r"[^\W\d]\w*(?:\.\w+)*")
# Each starts with a plain character, which `re` can skip ahead to. That saves 35 ms on the docs of OpenAI's agents.
_PLAIN_HEADING = lazy.pattern(r"\n#+ +([^{\n]+)$", re.MULTILINE)
_DOCUMENTED_NAME = lazy.pattern(r"\n[ \t#]*+::: ?([\w.-]+)")
_EXPLICIT_ID = lazy.pattern(r"\{:? *#([\w.-]+)")
_DEEPEST_MEMBER = 3
_FROM_AN_OBJECT = "mkdocstrings may make it for"


@per_site
def _api(site: Generator) -> PythonApi:
    tree = site.tree
    top = tree.repository_root(site.root) or site.root
    named = plugin(site, "mkdocstrings", "handlers").get("python", "paths").texts()
    # An installed package is found too, and it is usually one of the checkout's own.
    projects = [site.root, top]
    for parent in (top, f"{top}/packages", f"{top}/libs"):
        folders = (f"{parent}/{name}" for name in sorted(tree.entries(parent)))
        projects += (folder for folder in folders if tree.is_file(f"{folder}/pyproject.toml"))
    usual = [f"{project}{below}" for project in projects for below in ("", "/src", "/python")]
    return PythonApi(tree, list(dict.fromkeys([*(paths.join(site.root, name) for name in named), *usual])))


def _is_python(site: Generator, options: str) -> bool:
    own = re.search(r"handler: *(\w+)", options)
    handler = own[1] if own else plugin(site, "mkdocstrings", "default_handler").text("python")
    return "mkdocstrings" in plugins(site) and handler.startswith("python")


def mark_directives(site: Generator, masked: MaskedSource) -> None:
    """Makes a link of each documented object, and gives the page its anchors."""
    for directive in _DIRECTIVE.finditer(masked.prose) if ":::" in masked.prose else ():
        name, options = directive[2], directive[3]
        if not (_is_python(site, options) and _DOTTED.fullmatch(name)):
            why = f"the directive ::: {name} may make it"
            program = _add_click_ids(site, masked, options) if name == "mkdocs-click" else None
            masked.doubts.append(Doubt(why, f"{re.escape(program)}-.*" if program else ".*"))
            continue
        masked.marks.append((directive.start(2), name, Kind.DOCUMENT, name))
        masked.ids.add(name)
        found = _api(site).find(name) or UNKNOWN
        inherits = "inherited_members" in options or _inherits_members(site)
        members = _members(site, found, _DEEPEST_MEMBER)
        masked.ids.update([name + path for path in members])
        incomplete = [path for path, member in members.items() if member.is_open or (inherits and member.sources)]
        incomplete += (f".{module}" for module in _api(site).submodules(found))
        masked.doubts.append(Doubt(f"{_FROM_AN_OBJECT} {name}", _further_ids(name, incomplete)))


def _further_ids(name: str, incomplete: list[str]) -> str:
    """A pattern for the ids that the source does not show. `incomplete` are the paths of members that may have more."""
    endings = [r"[\w.]*(?:--.*|\(.*|\[.*)"]  # a docstring's headings, and a function's parameters
    if incomplete:
        either = "|".join(map(re.escape, incomplete))
        endings.append(rf"(?:{either})(?:\..*)?")
    return f"{re.escape(name)}(?:{'|'.join(endings)})"


def _add_click_ids(site: Generator, masked: MaskedSource, options: str) -> str | None:
    """Returns the program's name, if each id starts with it."""
    given = dict(re.findall(r":(\w+): *([\w.-]+)", options))
    if not (has_attr_list(site) and "module" in given and "command" in given):
        return None
    package = _api(site).find(given["module"].partition(".")[0]) or UNKNOWN
    ids = command_ids(site.tree, package.folders, given["command"], given.get("prog_name"))
    masked.ids |= ids
    return min(ids, key=len, default=None)


@per_site
def _inherits_members(site: Generator) -> bool:
    return plugin(site, "mkdocstrings", "handlers").get("python", "options", "inherited_members").is_set


@per_site  # Many modules import the same classes, and each has them among its members.
def _members(site: Generator, owner: Object, depth: int) -> dict[str, Object]:
    """By their paths from the owner, such as `.Kiln.fire`. The owner's own path is empty."""
    api = _api(site)
    found = {"": owner}
    for name in api.member_names(owner) if depth else ():
        imported = owner.members.get(name)
        if isinstance(imported, str) and not api.has_package(imported.partition(".")[0]):
            found[f".{name}"] = UNKNOWN
        elif member := api.member_of(owner, name):
            inner = _members(site, member, 0 if member.is_module else depth - 1)
            found |= {f".{name}{path}": one for path, one in inner.items()}
    return found


def find_object(site: Generator, page: str, name: str) -> ResolvedPath:
    """For `::: name`. Each name gets a path of its own, because findings are told apart by their paths."""
    found = _api(site).find(name)
    path = paths.join(site.root, name)
    if found is None:
        return ResolvedPath(path, MISSING._replace(detail="the Python source has no such object"))
    return unsettled(path, _why_unknown(site, name)) if found is UNKNOWN else ResolvedPath(found.file)


def _why_unknown(site: Generator, name: str) -> str:
    package = name.partition(".")[0]
    if _api(site).has_package(package):
        return "mkdocstrings may find it in code that is not in this repository"
    return f"mkdocstrings takes it from the package {package}, which is not in this repository"


def identifiers_in(text: str) -> frozenset[str]:
    """What autorefs is sure to know: every heading, explicit id and documented object."""
    lines = f"\n{text}"
    headings = map(ascii_slug, _PLAIN_HEADING.findall(lines))
    return frozenset([*headings, *_DOCUMENTED_NAME.findall(lines), *_EXPLICIT_ID.findall(text)])


@per_site
def all_identifiers(site: Generator) -> dict[str, str]:
    pages = (page for page in site.urls if paths.suffix_of(page) in MARKDOWN)
    return {name: page for page in pages for name in identifiers_in(site.tree.text(page))}


class _SiteAnchors(NamedTuple):
    pages: dict[str, str]  # by each anchor
    doubts: set[Doubt]  # but for those about documented objects


@per_site
def _all_anchors(site: Generator) -> _SiteAnchors:
    """This parses every page again, so it is asked only about a name that is about to be called broken."""
    found = _SiteAnchors({}, set())
    for page in site.urls:
        if paths.suffix_of(page) in MARKDOWN:
            content = site.read(page, "markdown", site.tree.text(page).encode(), PLAIN)
            anchors = site.anchors(page, "markdown", content)
            found.pages.update(dict.fromkeys(anchors.names, page))
            found.doubts.update(doubt for doubt in anchors.doubts if not doubt.why.startswith(_FROM_AN_OBJECT))
    return found


def as_reference(site: Generator, link: Link) -> Link:
    """For a reference that its page does not define."""
    name = link.destination.strip("`")
    if link.written.endswith("[]") and not _DOTTED.fullmatch(name):
        name = ascii_slug(name)  # `[Some heading][]`
    is_known = (
        "." in name or name in all_identifiers(site) or (hasattr(builtins, name) and "mkdocstrings" in plugins(site))
    )
    may_be_prose = link.kind is Kind.DOUBTFUL and not is_known
    return link if may_be_prose or not name else link._replace(kind=Kind.LABEL, destination=f"#{name}")


def find_reference(site: Generator, page: str, name: str) -> ResolvedPath:
    identifiers = all_identifiers(site)
    if holder := identifiers.get(name) or identifiers.get(ascii_slug(name)):
        return ResolvedPath(holder)
    package = name.partition(".")[0]
    is_dotted = bool(_DOTTED.fullmatch(name))
    if is_dotted and "mkdocstrings" in plugins(site) and _api(site).has_package(package):
        return _find_documented(site, page, name)
    if is_dotted and package in _documented_packages(site):
        return unsettled(page, _why_unknown(site, name))
    inventories = [text for text in texts_in_settings(site) if text.endswith(".inv")]
    is_elsewhere = "." in name or hasattr(builtins, name) or name in sys.stdlib_module_names
    if inventories and is_dotted and (is_elsewhere or any(name in url for url in inventories)):
        return ResolvedPath(page, Verdict.skipped(Reason.PLACEHOLDER, "a name in another project's inventory"))
    if holder := _all_anchors(site).pages.get(name):
        return ResolvedPath(holder)
    owner = re.split(r"[.(\[]|--", name)[0]
    if owner != name and (owner in _documented_packages(site) or owner in identifiers):
        return unsettled(page, f"{_FROM_AN_OBJECT} {owner}")
    if inventories and "std" in texts_in_settings(site):
        return unsettled(page, "it may be a label in another project's inventory")
    if whys := [doubt.why for doubt in _all_anchors(site).doubts if re.fullmatch(doubt.names, name)]:
        return unsettled(page, min(whys))
    if "." in name and _makes_api_pages(site):
        return unsettled(page, _why_unknown(site, name))
    return ResolvedPath(page, Verdict.broken(Reason.UNDEFINED_REFERENCE, "autorefs finds no such anchor either"))


@per_site
def _documented_packages(site: Generator) -> set[str]:
    return {name.partition(".")[0] for name in all_identifiers(site) if "." in name}


def _makes_api_pages(site: Generator) -> bool:
    in_scripts = any(":::" in text for script in scripts(site) for text in script.strings)
    return in_scripts or any("api" in name for name in other_plugins(site))


@per_site
def _documented(site: Generator) -> dict[str, str]:
    """The page of each documented object, and of what it imports, by the name under which that is defined."""
    api = _api(site)
    pages: dict[str, str] = {}
    for name, page in all_identifiers(site).items():
        found = api.find(name) if _DOTTED.fullmatch(name) else None
        if found and found is not UNKNOWN:
            pages |= {member.name: page for member in _members(site, found, 1).values()}
    return pages


def _find_documented(site: Generator, page: str, name: str) -> ResolvedPath:
    api = _api(site)
    found = api.find(name)
    if found is None:
        return ResolvedPath(page, Verdict.broken(Reason.UNDEFINED_REFERENCE, "the Python source has no such object"))
    if found is UNKNOWN:
        return unsettled(page, _why_unknown(site, name))
    steps = name.split(".")
    owners = [".".join(steps[:depth]) for depth in range(len(steps), 0, -1)]
    for owner in owners:
        if holder := all_identifiers(site).get(owner):
            return ResolvedPath(holder)
    if _makes_api_pages(site):
        return ResolvedPath(found.file)
    for owner in owners:
        if holder := _documented(site).get((api.find(owner) or UNKNOWN).name or owner):
            return ResolvedPath(holder)
    return unsettled(page, "the object exists, but no ::: directive was found that documents it")
