"""Where the links lead that code resolves: a module's imports, a component's props, and front matter."""

import re

from unrot import lazy
from unrot.model import Kind, Outcome
from unrot.sites.namesakes import namesakes, top_of
from unrot.sites.site import MARKDOWN, ResolvedPath, Site, unsettled
from unrot.sites.tree import folders_above
from unrot.urls import paths

_CODE_SUFFIXES = ("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "json", "vue", "svelte", "astro", "wasm")
_ALIAS = lazy.pattern(r"^[~@][\w-]*/|^/+")
_PAGE_SUFFIXES = ("", "html", *MARKDOWN)


def find_module(site: Site, page: str, name: str) -> ResolvedPath:
    """As bundlers do: a suffix or `/index` may be left out, and TypeScript's `./a.js` means `a.ts`."""
    resolved = site.find(page, name, Kind.INCLUDE)
    if site.tree.is_file(resolved.path):
        return resolved
    # A relative import counts from the file that holds it, even if another page shows that file.
    starts = [paths.join(paths.parent(page), name)] if name.startswith(("./", "../")) else []
    stems = [stem for path in (*starts, resolved.path) for stem in (re.sub(r"\.[cm]?jsx?$", "", path), f"{path}/index")]
    candidates = [f"{stem}.{suffix}" for stem in stems for suffix in (*_CODE_SUFFIXES, "md", "mdx")]
    if file := site.first_file([*candidates, f"{resolved.path}/package.json"]):
        return ResolvedPath(file)
    if "/node_modules/" in resolved.path:
        return unsettled(resolved.path, "it lies in a package that is not installed")
    if any(site.tree.is_ignored(path) for path in (resolved.path, *candidates[:4])) and not site.tree.is_ignored(page):
        return unsettled(resolved.path, "git ignores it, so the build may make it")
    return site.missing(resolved.path) if resolved.verdict.outcome is Outcome.OK else resolved


def find_prop(site: Site, page: str, link: str) -> ResolvedPath:
    """Any reading of the value passes. A miss is broken only where the value plainly meant a place in this site."""
    is_page = paths.suffix_of(link) in _PAGE_SUFFIXES
    resolved = site.find(page, link, Kind.LINK if is_page else Kind.IMAGE)
    if resolved.verdict.outcome is Outcome.OK:
        return resolved
    if (as_url := site.find(page, link, Kind.HTML)).verdict.outcome is Outcome.OK:
        return as_url
    if link.startswith(("./", "../")):
        return _find_relative(site, page, link) or resolved
    above = folders_above(page, top_of(site))
    if not link.startswith("/") and (file := site.first_file(paths.join(folder, link) for folder in above)):
        return site.at_file(file)
    ending = _ALIAS.sub("", link).rstrip("/")
    # A page with that ending would be in another version or language. A path from the repository's root is code's.
    from_top = paths.join(top_of(site), ending)
    if is_page and top_of(site) != site.root and (site.tree.is_file(from_top) or site.tree.is_folder(from_top)):
        return ResolvedPath(from_top)
    if not is_page and (found := _with_ending(site, page, ending)):
        return ResolvedPath(found)
    if resolved.verdict.outcome is not Outcome.BROKEN or _has_neighbours(site, page, link, ending):
        return resolved
    return unsettled(resolved.path, "a component or a layout decides where it leads")


def _find_relative(site: Site, page: str, link: str) -> ResolvedPath | None:
    beside = paths.join(paths.parent(page), link)
    if site.tree.is_file(beside):
        return site.at_file(beside)
    # A component that reads a file counts from the folder that the build runs in.
    is_source_code = paths.suffix_of(link) in _CODE_SUFFIXES
    if is_source_code and (file := site.first_file(paths.join(one, link) for one in (site.root, top_of(site)))):
        return ResolvedPath(file)
    # A post's thumbnail is shown on the page that lists the posts, which lies higher up.
    is_image_above = link.startswith("../") and paths.suffix_of(link) not in _PAGE_SUFFIXES
    if is_image_above and site.find(page, paths.join("/", link), Kind.HTML).verdict.outcome is Outcome.OK:
        return unsettled(beside, "it works only where a layout shows it on a page higher up")
    return None


def _has_neighbours(site: Site, page: str, link: str, ending: str) -> bool:
    """Whether such things are kept here at all. Images may be on another host, and a name may be no path."""
    suffix = paths.suffix_of(link)
    if suffix in MARKDOWN or (link.startswith("/") and suffix in _PAGE_SUFFIXES):
        return True
    if not suffix:
        return False
    if folder := ending.rpartition("/")[0]:
        return _with_ending(site, page, folder) is not None
    own_files = site.tree.entries(paths.parent(page))
    return link.startswith("/") or any(paths.suffix_of(name) == suffix for name in own_files)


def _with_ending(site: Site, page: str, ending: str) -> str | None:
    """A path that ends like this. A folder of other pages is no place to count from, since its files are theirs."""
    for path in namesakes(site, ending):
        if path.endswith(f"/{ending}"):
            start = path.removesuffix(f"/{ending}")
            names = (name for name in site.tree.entries(start) if not name.lower().startswith("readme"))
            if paths.inside(page, start) is not None or not any(paths.suffix_of(name) in MARKDOWN for name in names):
                return path
    return None
