"""Where a link in a Jekyll page leads."""

from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.jekyll.plugins import theme_of
from unrot.sites.site import MARKDOWN, ResolvedPath, unsettled
from unrot.sites.spec import per_site
from unrot.sites.templating import arguments
from unrot.urls import paths


@per_site
def _posts(site: Generator) -> dict[str, str]:
    """By the name that `post_url` knows them by."""
    return {paths.name_of(path).rpartition(".")[0]: path for path in reversed(site.urls) if "/_posts/" in path}


@per_site
def _bare_pages(site: Generator) -> set[str]:
    """Pages with no front matter, which are read on GitHub as much as on the site."""
    markdown = (path for path in site.urls if paths.suffix_of(path) in MARKDOWN)
    return {path for path in markdown if not site.tree.text(path).startswith("---")}


def find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    file = site.file_named(page, link)
    if kind is Kind.DOCUMENT:
        in_collections = paths.join(site.contents[0], site.settings.get("collections_dir").text() + link)
        found = site.first_file([file, in_collections]) or _posts(site).get(paths.name_of(link))
        return site.at_file(found) if found else site.missing(file)
    if kind is Kind.UNROOTED:
        if file in site.urls and paths.suffix_of(file) in MARKDOWN:
            return site.at_file(file)
        return arguments.find_argument(site, page, link, site.contents, absent=theme_of(site))
    if kind is not Kind.HTML and file in site.urls:
        return site.at_file(file, kind)
    resolved = site.at_url(page, link, kind)
    if is_found(resolved):
        return resolved
    if page in _bare_pages(site):
        on_github = site.github.find(page, link, kind)
        if not on_github.verdict.needs_attention:
            return on_github
    if link.endswith(".md") and not link.startswith("/") and site.within_contents(file):
        return resolved if site.tree.is_file(file) else site.missing(file)
    return unsettled(file, "the permalink pattern is not fully known") if ":" in site.url_of(page) else resolved
