"""Finds the document or the file that a link names."""

import re

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.sphinx import conf, gallery
from unrot.sites.site import MISSING, ResolvedPath, unsettled
from unrot.urls import paths

_GENERATED = lazy.pattern(
    r"/(?:genindex|search|py-modindex|modindex)(?:\.html|/)?$|/(?:_static|_images|_modules|_sources|_downloads)/|/objects\.inv"
)
_MEDIA = ("png", "jpg", "jpeg", "gif", "svg", "webp", "pdf", "mp4", "webm", "zip")
_IMAGES_OF_EVERY_THEME = ("file.png", "plus.png", "minus.png")


def _static_folders(site: Generator) -> list[str]:
    return [paths.join(site.root, name) for name in site.settings.child("html_static_path").texts()]


def static_file(site: Generator, url: str) -> str | None:
    """The folders of `html_static_path` are all copied to `_static`."""
    inner = paths.inside(url, "/_static")
    return site.first_file(f"{folder}/{inner}" for folder in _static_folders(site)) if inner else None


def _is_generated(site: Generator, path: str) -> bool:
    """For a path or a URL. Themes add styles and scripts to `_static`, but the media there are the project's own."""
    _, is_static, inner = path.partition("/_static/")
    if not is_static or paths.suffix_of(path) not in _MEDIA:
        return bool(_GENERATED.search(path))
    name = paths.name_of(path)
    is_in_own_folder = any(site.tree.is_folder(paths.parent(f"{one}/{inner}")) for one in _static_folders(site))
    is_all_known = site.settings.child("html_static_path").is_fully_known
    # A logo or a favicon is copied there from wherever conf.py names it.
    return name in _IMAGES_OF_EVERY_THEME or name in conf.code(site) or not (is_in_own_folder and is_all_known)


def find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.DOCUMENT:
        return find_document(site, page, link)
    file = conf.file_named(site, page, link)
    if kind is Kind.HTML:
        return _find_from_html(site, page, link, file)
    if file.endswith(".*"):  # an image in any format
        stem = file.removesuffix(".*")
        candidates = [path for path in site.with_stem(stem) if path.rpartition(".")[0] == stem]
    else:
        candidates = [file, *(_sources_named(site, file) if kind is Kind.LINK else ())]
    if found := site.first_file(candidates):
        return site.at_file(found, kind)
    if gallery.script_that_draws(site, file):
        return ResolvedPath(file)
    if kind is Kind.LINK and (document := _document_named(site, page, link)):
        return document
    is_static = static_file(site, f"/{site.within_contents(file)}")
    if kind is not Kind.IMAGE and (is_static or _is_generated(site, file)):
        return ResolvedPath(file)
    is_external = site.settings.child("myst_all_links_external").is_set
    stays_a_url = "myst" not in conf.code(site) or is_external or page.endswith(".ipynb")
    if kind is Kind.LINK and stays_a_url and is_found(resolved := site.at_url(page, link, kind)):
        return resolved
    why = None if paths.suffix_of(link) else _why_document_may_be_made(site, file)
    return unsettled(file, why) if why else site.missing(file)


def _document_named(site: Generator, page: str, link: str) -> ResolvedPath | None:
    if paths.inside(page, site.root) is None and not link.startswith("/"):
        return None
    name = conf.document_name(site, page, link)
    if found := conf.documents(site).get(name):
        return site.at_file(found, Kind.DOCUMENT)
    script = gallery.documents(site).get(name)
    return ResolvedPath(script) if script else None


def find_document(site: Generator, page: str, link: str) -> ResolvedPath:
    """A document is named without its suffix."""
    if document := _document_named(site, page, link):
        return document
    is_among_documents = paths.inside(page, site.root) is not None
    name = conf.document_name(site, page, link)
    stem = paths.join(site.root, name) if is_among_documents else conf.file_named(site, page, link)
    if found := site.first_file(_sources_named(site, stem)):
        if page not in site.urls or found.endswith(".py"):  # Pages that are left out may link to one another.
            return site.at_file(found, Kind.DOCUMENT)
        return ResolvedPath(found, MISSING._replace(detail="the file exists, but conf.py leaves it out of the build"))
    if _GENERATED.search(stem):
        return ResolvedPath(stem)
    if why := _why_document_may_be_made(site, stem):
        return unsettled(stem, why)
    if site.tree.is_file(stem):
        return ResolvedPath(stem, MISSING._replace(detail="a document is named without its suffix"))
    suffix = "md" if page.endswith(".md") else "rst"
    return site.missing(f"{stem}.{suffix}")


def _sources_named(site: Generator, stem: str) -> list[str]:
    suffixes = (*conf.SOURCE_SUFFIXES, "py")
    return [path for path in site.with_stem(stem) if path.rpartition(".")[0] == stem and path.endswith(suffixes)]


def _why_document_may_be_made(site: Generator, stem: str) -> str | None:
    suffixes = (suffix for suffix in ("rst", "md", "ipynb") if suffix in conf.suffixes(site))
    return next(filter(None, (site.may_be_made(f"{stem}.{suffix}") for suffix in suffixes)), None)


def find_include(site: Generator, page: str, name: str) -> ResolvedPath:
    file = conf.file_named(site, page, name)
    return ResolvedPath(file) if site.tree.is_file(file) else site.missing(file)


def _find_from_html(site: Generator, page: str, link: str, file: str) -> ResolvedPath:
    syntaxes = site.settings.child("myst_enable_extensions")
    is_copied = "/_static/" in file or "html_image" in syntaxes.texts()
    if is_copied and site.tree.is_file(file):
        return site.at_file(file, Kind.HTML)
    resolved = site.at_url(page, link, Kind.HTML)
    if is_found(resolved):
        return resolved
    if link.startswith("/"):
        return unsettled(file, "it counts from the host's root")
    if site.tree.is_file(file) and not syntaxes.is_fully_known:
        return unsettled(file, syntaxes.why_unknown())
    return resolved


def doubt(site: Generator, url: str) -> str | None:
    if _is_generated(site, url):
        return "Sphinx makes it"
    if re.search(r"/llms[\w-]*\.txt$|\.html\.md$", url) and any("llm" in name for name in conf.extensions(site)):
        return "an extension may make it for language models"
    return site.may_be_made(paths.join(site.root, url.removesuffix(".html").strip("/") + ".rst"))
