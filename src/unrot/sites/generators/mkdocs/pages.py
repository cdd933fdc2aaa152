"""The pages of a MkDocs site, and their URLs."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from unrot.sites.generator import Generator
from unrot.sites.generators.mkdocs.settings import languages, plugin, plugins
from unrot.sites.ignore_rules import file_matcher
from unrot.sites.redirect import Form, Redirect, as_link, is_full_url
from unrot.sites.site import MARKDOWN
from unrot.sites.tree import files_under
from unrot.urls import paths


def publish(site: Generator) -> Iterator[tuple[str, str] | Redirect]:
    is_excluded = _exclusion(site)
    excluded_globs = plugin(site, "exclude", "glob").texts()
    has_directory_urls = site.settings.get("use_directory_urls").is_on(default=True)
    has_notebooks = re.search("jupyter|notebook", " ".join(plugins(site)))
    suffixes = (*MARKDOWN, "ipynb", "py") if has_notebooks else MARKDOWN

    def url(relative: str) -> str:
        folder, _, name = f"/{relative.rpartition('.')[0]}".rpartition("/")
        if name in ("index", "README"):
            return f"{folder}/" if has_directory_urls else f"{folder}/index.html"
        return f"{folder}/{name}/" if has_directory_urls else f"{folder}/{name}.html"

    for path in files_under(site.tree, site.contents[0]):
        if paths.suffix_of(path) not in suffixes or site.is_template(path):
            continue
        relative = site.within_contents(path) or ""
        if is_excluded(relative) or any(fnmatchcase(relative, glob) for glob in excluded_globs):
            continue
        stem, _, language = relative.rpartition(".")[0].rpartition(".")
        names = [f"{stem}.md", f"{language}/{stem}.md"] if language in languages(site) else [relative]
        yield from ((url(name), path) for name in names)
        top_folder, _, below = relative.partition("/")
        if top_folder in languages(site):  # The default language's folder is the root.
            yield url(below), ""
    for old, target in plugin(site, "redirects", "redirect_maps").table().items():
        new = target.known_text()
        if new and not is_full_url(new):
            name, sign, fragment = new.partition("#")
            is_a_page = paths.suffix_of(name) in suffixes
            new = as_link(url(name.lstrip("/")) if is_a_page else paths.join("/", name)) + sign + fragment
        yield Redirect(url(old), new, Form.REDIRECT_MAPS, target, is_forced=True)


def _exclusion(site: Generator) -> Callable[[str], bool]:
    lines = "\n".join(site.settings.get(key).known_text() for key in ("exclude_docs", "draft_docs")).strip()
    return file_matcher(re.sub(r"\s+#.*", "", line) for line in lines.split("\n")) or (lambda relative: False)
