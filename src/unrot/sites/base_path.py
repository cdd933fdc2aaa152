"""A site's place on its host: what its base path means for a link, and what else the host may serve."""

import posixpath
import re

from unrot import lazy
from unrot.sites.generator import Generator, is_found
from unrot.sites.near_misses import nearly_names_a_page
from unrot.sites.settings.value import Setting
from unrot.sites.site import MISSING, ResolvedPath, unsettled
from unrot.sites.spec import per_site
from unrot.urls import paths

_PRODUCTS_PAGE = lazy.pattern(r"app|careers|console|contact|dashboard|log-?in|pricing|register|sign-?(?:in|up)")


def needing_base(site: Generator, link: str, resolved: ResolvedPath) -> ResolvedPath:
    """One that names a file of this site but lacks the base is a slip. The bare root may be another site's."""
    if not (site.base and link.startswith("/") and is_found(resolved)) or f"{link}/".startswith(f"{site.base}/"):
        return resolved
    if link == "/":
        return unsettled(resolved.path, "it leads out of this site")
    return ResolvedPath(resolved.path, MISSING._replace(detail=f"{site.name} does not put {site.base} before it"))


def stopped_at_root(site: Generator, link: str, page_url: str, base: Setting) -> str:
    """The link as a browser takes it where it climbs above the host's root, and the site is known to lie there."""
    folder = page_url.rpartition("/")[0]
    if site.base or not base.is_known or not posixpath.normpath(f".{folder}/{link}").startswith(".."):
        return link
    return paths.join("/", f"{folder}/{link}").rstrip("/") + ("/" if link.endswith("/") else "") or "/"


def why_another_app_has(site: Generator, url: str) -> str | None:
    """Docs often share a host with the product, whose own pages have no source here."""
    first = url.split("/")[1]
    if _PRODUCTS_PAGE.fullmatch(first) and first not in first_steps(site) and not nearly_names_a_page(site, url):
        return "another application on the site's host may serve it"
    return None


@per_site
def first_steps(site: Generator) -> set[str]:
    """Of the pages' URLs, with and without a language in front."""
    urls = (form for url in site.urls.values() for form in (url, re.sub(r"^/[a-z]{2}(?:[-_]\w{2,4})?(?=/)", "", url)))
    return {url.split("/")[1] for url in urls}
