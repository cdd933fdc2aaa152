"""Pelican, of which only the links to source files are known: `{filename}`, `{static}` and `{attach}`."""

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators import other
from unrot.sites.site import MARKDOWN, ResolvedPath, unsettled
from unrot.sites.tree import folders_above
from unrot.urls import paths

_PREFIX = lazy.pattern(r"[{|](?:filename|static|attach)[}|]")


def _find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    if prefix := _PREFIX.match(link):
        return _find_source(site, page, link[prefix.end() :])
    if link.startswith("/") and (site.root_dir or paths.suffix_of(link) not in ("", "html", *other.SOURCES)):
        return other.find(site, page, link, kind)
    resolved = site.github.find(page, link, kind)
    if not is_found(resolved) and paths.suffix_of(link) in MARKDOWN and not link.startswith("/"):
        return resolved
    return unsettled(resolved.path, "Pelican follows a file's path only after {filename} or {static}")


def _find_source(site: Generator, page: str, name: str) -> ResolvedPath:
    """A slash starts at the folder of content, which the command line may set to any folder above the page."""
    if not name.startswith("/"):
        path = paths.join(paths.parent(page), name)
        return site.at_file(path) if site.tree.is_file(path) else site.missing(path)
    if file := site.first_file(paths.join(folder, name) for folder in folders_above(page, site.root)):
        return site.at_file(file)
    content = next((one for one in site.contents if paths.inside(page, one)), site.root)
    return site.missing(paths.join(content, name))


SPEC = other.SPEC._replace(name="Pelican", find=_find)
