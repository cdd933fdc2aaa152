"""The addresses that a project publishes, and the links in conf.py and in its maps of redirects."""

import posixpath
import re
from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.generators.sphinx import conf, finding, gallery
from unrot.sites.redirect import Form, Redirect, as_link, from_root
from unrot.sites.settings.value import Position, Setting
from unrot.sites.site import ResolvedPath
from unrot.sites.spec import NavigationLink, per_site
from unrot.urls import paths

_FILES = ("html_logo", "html_favicon", "latex_logo", "bibtex_bibfiles")
# Furo, Alabaster and the PyData theme look for these among the static files.
_THEME_IMAGES = (("light_logo",), ("dark_logo",), ("logo",), ("logo", "image_light"), ("logo", "image_dark"))
_PATH = r"""("[^"]*"|'[^']*'|[^\s#]\S*)"""
_REDIRAFFE_LINE = lazy.pattern(rf"\s*{_PATH}\s+{_PATH}\s*$")


def publish(site: Generator) -> Iterator[tuple[str, str] | Redirect]:
    pages = list(conf.documents(site).items())
    pages += ((name, "") for name in gallery.documents(site))
    pages += ((name, "") for name in _table(site, "html_additional_pages"))
    for name, source in pages:
        yield from ((url, source) for url in _urls(site, name))
    for rule, other_url in _redirects(site):
        yield from (rule, (other_url, ""))
    # `html_extra_path` may name single files, which are copied to the root.
    yield from ((f"/{paths.name_of(path)}", path) for path in site.statics if site.tree.is_file(path))


@per_site
def has_folder_urls(site: Generator) -> bool:
    """Whether the dirhtml builder makes the site. Only the build's own settings can tell."""
    top = site.tree.repository_root(site.root) or site.root
    names = (".readthedocs.yaml", ".readthedocs.yml", "readthedocs.yaml", "readthedocs.yml")
    texts = (site.tree.text(f"{folder}/{name}") for folder in (top, site.root) for name in names)
    return any(re.search(r"(?m)^[^#\n]*\b(?:dirhtml|htmldir)\b", text) for text in texts)


def _urls(site: Generator, name: str) -> tuple[str, str]:
    """By the site's likely builder, and by the other one."""
    as_file, as_folder = f"/{name.removesuffix('.html')}.html", f"/{name}/".removesuffix("index/")
    return (as_folder, as_file) if has_folder_urls(site) else (as_file, as_folder)


def _redirects(site: Generator) -> Iterator[tuple[Redirect, str]]:
    """Each rule, with its old address under the other builder."""
    for old, target in _rediraffe(site).items():
        url, other_url = _urls(site, old.rpartition(".")[0] or old)
        stem, _, suffix = target.known_text().rpartition(".")
        name = stem if suffix in (*conf.SOURCE_SUFFIXES, "html") else target.known_text()
        new = as_link(_urls(site, name)[0]) if name else ""
        yield Redirect(url, new, Form.REDIRAFFE, target, is_forced=True), other_url
    for old, target in _table(site, "redirects").items():
        url, other_url = _urls(site, old)
        new = "" if "$" in target.text() else from_root(url, target.known_text())
        # A pattern stands for documents that still exist, and another extension may have a setting of this name.
        is_implied = bool(re.search(r"[*?\[]", old)) or "reredirects" not in conf.code(site)
        yield Redirect(url, new, Form.REREDIRECTS, target, is_implied=is_implied), other_url


def _table(site: Generator, name: str) -> dict[str, Setting]:
    return site.settings.child(name).table()


@per_site
def _rediraffe(site: Generator) -> dict[str, Setting]:
    """Its map is a table in conf.py, or a file with an old and a new path on each line."""
    setting = site.settings.child("rediraffe_redirects")
    if not setting.known_text():
        return setting.table()
    file = paths.join(site.root, setting.text())
    redirects = {}
    for number, line in enumerate(site.tree.text(file).split("\n"), 1):
        if pair := _REDIRAFFE_LINE.match(line):
            redirects[pair[1].strip("\"'")] = Setting(pair[2].strip("\"'"), Position(file, number, pair.start(2) + 1))
    return redirects


def links(site: Generator) -> Iterator[NavigationLink]:
    settings = site.settings
    if conf.documents(site):  # Otherwise the sources lie in a folder that only the build's command names.
        name = "root_doc" if settings.child("root_doc").is_set else "master_doc"
        yield NavigationLink(settings.child(name), Kind.DOCUMENT)
    for name in _FILES:
        yield from (NavigationLink(item, Kind.INCLUDE) for item in settings.child(name).items())
    yield NavigationLink(settings.child("rediraffe_redirects"), Kind.INCLUDE)
    for keys in _THEME_IMAGES:
        image = settings.get("html_theme_options", *keys)
        if paths.suffix_of(image.text()) in ("png", "svg", "jpg", "jpeg", "webp", "gif"):
            yield NavigationLink(image, Kind.IMAGE)
    # rediraffe leaves out the suffix, and follows a redirect that leads to another.
    moved = {old.rpartition(".")[0] or old for old in _rediraffe(site)}
    for target in _rediraffe(site).values():
        stem, _, suffix = target.text().rpartition(".")
        name = stem if suffix in (*conf.SOURCE_SUFFIXES, "html") else target.text()
        if name not in moved:
            yield NavigationLink(target, Kind.DOCUMENT, name)
    if "reredirects" in conf.code(site) and len(conf.source_folders(site)) == 1:
        for old, target in _table(site, "redirects").items():
            if "$" not in target.text() and not re.search(r"[*?\[]", posixpath.dirname(old)):
                yield NavigationLink(target, Kind.HTML, _redirected_to(site, old, target.text()))


def _redirected_to(site: Generator, old: str, target: str) -> str:
    """reredirects takes a URL that counts from the old page, which the dirhtml builder puts one folder deeper."""
    if not target or target.startswith("/") or re.match(r"\w+:", target):
        return target
    path, sign, fragment = target.partition("#")
    readings = [posixpath.normpath(posixpath.join(folder, path)) for folder in (posixpath.dirname(old), old)]
    return next((url for url in readings if site.served(f"/{url}")), readings[0]) + sign + fragment


def find(site: Generator, file: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.INCLUDE:
        return finding.find_include(site, f"{site.root}/conf.py", link)
    if kind is Kind.IMAGE:
        folders = [*site.settings.child("html_static_path").texts(), "."]
        candidates = [paths.join(paths.join(site.root, folder), link) for folder in folders]
        found = site.first_file(candidates)
        return ResolvedPath(found) if found else site.missing(candidates[0])
    return finding.find(site, f"{conf.source_folders(site)[0]}/index.rst", link, kind)
