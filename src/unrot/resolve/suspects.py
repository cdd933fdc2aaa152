"""Links that may well answer and are still wrong: to a staging or local host, into the admin area, or mixed content."""

from functools import lru_cache

from unrot import lazy
from unrot.model import Link, Role
from unrot.urls import web
from unrot.urls.addresses import is_localhost, is_near
from unrot.urls.page_paths import site_name

STAGING = "leads to a staging or preview host"
LOCAL = "leads to a local host, which readers cannot reach"
ADMIN = "leads into the admin area"
MIXED = "is loaded over http, which browsers block or flag on an https page"

# `dev.`, `test.`, `beta.` and `qa.` are left out, since they are as often public sites of their own.
_STAGE = lazy.pattern(r"(?:^|[.-])(?:staging|stage|stg|uat|preprod|pre-prod)\d*(?:$|[.-])")
_PREVIEW_HOST = lazy.pattern(
    r"deploy-preview-\d+--.*\.netlify\.app|.*-git-.*\.vercel\.app|[0-9a-f]{8}\.[^.]+\.pages\.dev"
    r"|(?:dev|test)-.*\.pantheonsite\.io|.*--\d+\.(?:org|com)\.readthedocs\.build"
    r"|.*\.(?:ngrok\.io|ngrok-free\.app|trycloudflare\.com|ddev\.site|lndo\.site|kinsta\.cloud|wpenginepowered\.com)"
)
_ADMIN_FOLDER = lazy.pattern(r"/(?:wp-admin|admin|administrator|ghost|typo3|umbraco|backend)/")
# The area's own entrance is linked on purpose, and so are the handlers that public pages call.
_ADMIN_PAGE = lazy.pattern(rf"{_ADMIN_FOLDER.pattern}(?!(?:admin-ajax|admin-post)\.php|login\b).")
_host_of = lru_cache(maxsize=1024)(site_name)


def could_be_suspect(url: str, own_root: str) -> bool:
    """A quick look that spares most of a site's own links the parsing of `why_suspect`."""
    if url.startswith(own_root):
        return bool(_ADMIN_FOLDER.search(url))
    return url.startswith(web.WEB)


def why_suspect(url: str, page: str, *, is_resource: bool) -> str | None:
    """The cause, as far as the addresses show it. Finding a link's text costs more, so `is_meant` comes second."""
    host, own_host = _host_of(web.origin_of(url)), _host_of(web.origin_of(page))
    if host != own_host:
        if is_near(host) and not is_near(own_host):
            return LOCAL
        if _is_staging(host, own_host) and not _is_a_trial(own_host):
            return STAGING
    if is_resource:
        # Browsers trust the reader's own machine (Mixed Content, "potentially trustworthy URL").
        is_mixed = url.startswith("http:") and page.startswith("https:") and not is_localhost(host)
        return MIXED if is_mixed else None
    if host == own_host and _is_in_admin_area(url) and not _is_in_admin_area(page):
        return ADMIN
    return None


def is_meant(cause: str, url: str, link: Link) -> bool:
    if cause == MIXED:
        return link.role in (Role.SHARING_IMAGE, Role.LINK, Role.DOWNLOAD)  # The page itself does not load these.
    if cause == ADMIN:
        return link.region is not None
    # A tutorial shows the address, as in "open http://localhost:8000". A slip hides it behind other words.
    return link.role is Role.LINK and web.parsed(url).hostname in (link.text or "").lower()


def _is_staging(host: str, other_host: str) -> bool:
    """A word such as `stage` counts only in a name that is built on the other's. A theatre may have it in its own."""
    if _PREVIEW_HOST.fullmatch(host):
        return True
    without_stage = _STAGE.sub(".", host, count=1).strip(".").removeprefix("www.")
    return without_stage != host and (without_stage == other_host or other_host.endswith(f".{without_stage}"))


def _is_a_trial(host: str) -> bool:
    """Such a site links to other staging hosts on purpose."""
    return bool(is_near(host) or _STAGE.search(host) or _PREVIEW_HOST.fullmatch(host))


def _is_in_admin_area(url: str) -> bool:
    path = web.parsed(url).pathname
    # WordPress may be installed in any folder. Further down, the other names are more likely a manual's chapters.
    return bool(_ADMIN_PAGE.match(path, max(0, path.find("/wp-admin/"))))
