"""The addresses that people asked for in an access log, found or not, less the noise of scanners.

A log holds whatever anybody sent. So an address is kept only if a reader or a search engine asked for it, it is no
probe for a weak spot, and asking for it again can neither change the site nor use up somebody's private link.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from unrot.redirects.old_tables import Entry, Origin
from unrot.resolve import actions
from unrot.traffic.logs import Hit, hits_in, is_robot
from unrot.urls import web
from unrot.urls.secrets import holds_secret

_MISSES = ("404", "410")
_STATUSES = ("200", "206", "304", "301", "302", "303", "307", "308", *_MISSES)
_SEARCH_ENGINE = re.compile(r"googlebot|bingbot|duckduckbot|applebot|yandexbot|baiduspider", re.IGNORECASE)
# These are probes whatever the server answered, since some servers answer everything with a page or a redirect.
_PROBE = re.compile(
    r"/\.|\.\./|[<>\x00-\x1f\\]|\$\{|^//|/etc/passwd|union\W+select"
    r"|/(?:wp-(?:admin|login|includes|config|json|cron|signup|content/(?!uploads/))|xmlrpc|wlwmanifest|cgi-bin/luci)"
    r"|/(?:php-?my-?admin|phpinfo|adminer|vendor/phpunit|boaform|hnap1|gponform|autodiscover/|_ignition|_profiler)"
    r"|^/(?:actuator|owa|ecp|pma|myadmin|solr|manager/html|server-status|telescope|geoserver|remote/login)(?:/|$)"
    r"|^/wp-content/uploads/.*\.php|\.(?:env|bak|old|orig|swp|sql|sqlite|ini|log|pem|key|cfg|config|ds_store)(?:\.\w+)?$"
    r"|^/(?:backup|www|site|web|db|dump|database|public_html)\.(?:zip|tar|tgz|rar|7z|gz)|/id_rsa",
    re.IGNORECASE,
)
# These may also be real pages, so they are probes only if they were never found and no page links to them.
_LIKELY_PROBE = re.compile(
    r"/(?:admin\w*|login|signin|user/login|backup|bk|bc|old|new|test|temp|tmp|wp|wordpress|console|config|debug|env"
    r"|cgi-bin|api|graphql|swagger[\w-]*|webui|jenkins|sdk|shell|vendor)(?:/|/(?:index|login|config)\.\w+)?"
    r"|/cgi-bin/.*|.*\.(?:ya?ml|json|conf|properties|sh|py|rb|lock)"
    r"|.*/(?:\w{1,3}|\d+|\w*(?:shell|admin|config|login|upload|install|setup|test|alfa|cmd|eval)\w*|info|wp[\w-]*)\.php",
    re.IGNORECASE,
)
# A page loads these, or a browser asks for them by itself. Nobody else links to them.
_PART_OF_A_PAGE = re.compile(
    r".*\.(?:css|m?js|map|wasm|webmanifest|ico|png|jpe?g|gif|svg|webp|avif|bmp|woff2?|ttf|otf|eot|vtt)"
    r"|/(?:robots|ads|app-ads|humans|security|llms)\.txt|/(?:[\w-]*sitemap[\w-]*|browserconfig|crossdomain)\.xml(?:\.gz)?",
    re.IGNORECASE,
)
_PRIVATE_PATH = re.compile(
    r"/[\w-]*(?:reset|confirm|verif|activat|unsubscribe|magic|invit|token|auth|login|signin|session|share)[\w-]*"
    r"/(?:[^/]+/)?(?=[^/]*\d)[\w.=~-]*[a-z\d]{12}|;jsessionid=",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"(?:^|\.(?:php\d?|aspx?|jsp|cfm|cgi|pl|do|action))/?$", re.IGNORECASE)
_NAMES_A_PAGE = re.compile(r"p|id|page_?id|(?:article|product|post|item|news|cat|category|node)_?id", re.IGNORECASE)
_NAMES_A_VISIT = re.compile(
    r"utm_.*|[a-z]*clid|[gw]braid|_.*|mc_.*|mtm_.*|pk_.*|hsa_.*|gad_.*|srsltid|igshid|mkt_tok|ref|referr?er|source"
    r"|s|search|query|keywords?|v|ver|amp|fbid|e?mail",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Address:
    views: Counter[tuple[str, str | None]] = field(default_factory=Counter)  # by client: its address and its agent
    was_found: bool = False
    is_linked: bool = False


def read_log(lines: Iterable[str], notes: list[str]) -> list[Entry]:
    addresses: dict[tuple[str, str], _Address] = defaultdict(_Address)
    private = 0
    for hit in hits_in(lines):
        path = hit.target.partition("?")[0]
        is_page = path.startswith("/") and not _PART_OF_A_PAGE.fullmatch(path)
        if hit.method != "GET" or hit.status not in _STATUSES or not is_page:
            continue
        if is_private(hit.target) and not _PROBE.search(path):
            private += 1
        else:
            _count(hit, addresses[hit.host, without_variant(hit.target)])

    probes = {key for key, address in addresses.items() if _is_probe(key[1], address)}
    scanners = _scanners(addresses, probes)
    clients = {client for address in addresses.values() for client in address.views}
    # A log of an API, or one that a proxy wrote without the agents, has no reader at all.
    has_readers = any(not _is_robot(agent) for _, agent in clients)
    entries = []
    for (host, target), address in addresses.items():
        visitors = [client for client in address.views if client not in scanners]
        readers = [(ip, agent) for ip, agent in visitors if not (has_readers and _is_robot(agent))]
        is_indexed = any(_SEARCH_ENGINE.search(agent or "") for _, agent in visitors)
        if (host, target) not in probes and (readers or is_indexed):
            views = sum(address.views[client] for client in readers)
            entries.append(Entry(target, views=views, host=host, origin=Origin.LOG))
    if noise := len(addresses) - len(entries):
        notes.append(f"addresses that only scanners and robots asked for are left out: {noise:,}")
    if private:
        notes.append(f"requests that held a secret or named an action are not repeated: {private:,}")
    return entries


def _count(hit: Hit, address: _Address) -> None:
    address.views[hit.client, hit.agent] += 1
    address.was_found |= hit.status in ("200", "206", "304")
    address.is_linked |= bool(hit.referrer)


def _is_robot(agent: str | None) -> bool:
    return agent is not None and is_robot(agent)


def _is_probe(target: str, address: _Address) -> bool:
    path, _, query = web.unescape(target).partition("?")
    if _PROBE.search(path) or re.search(r"[<>\x00-\x1f]|\.\./|\$\{|union\W+select|xdebug|invokefunction", query, re.I):
        return True
    return not (address.was_found or address.is_linked or query) and bool(_LIKELY_PROBE.fullmatch(path))


def _scanners(addresses: dict[tuple[str, str], _Address], probes: set[tuple[str, str]]) -> set[tuple[str, str | None]]:
    """A scanner may pose as a browser. It gives itself away by probing, or by finding next to nothing."""
    asked: Counter[tuple[str, str | None]] = Counter()
    probed, missed = asked.copy(), asked.copy()
    for key, address in addresses.items():
        asked.update(address.views.keys())
        if key in probes:
            probed.update(address.views.keys())
        elif not (address.was_found or address.is_linked):
            missed.update(address.views.keys())
    if len({ip for ip, _ in asked}) < 2:
        return set()  # Behind a proxy all clients have one address.
    scanners = set()
    for client, count in asked.items():
        _, agent = client
        is_suspect = probed[client] >= 2 or (missed[client] >= 20 and not _SEARCH_ENGINE.search(agent or ""))
        if is_suspect and probed[client] + missed[client] >= 0.75 * count:
            scanners.add(client)
    return scanners


def is_private(target: str) -> bool:
    """Whether a visitor's request holds a secret, or may change the site when it is sent again."""
    if holds_secret(target) or _PRIVATE_PATH.search(target.partition("?")[0]):
        return True
    return "?" in target and bool(actions.csrf_token_in(target) or actions.action_in_query(target, signed_in=False))


def without_variant(target: str) -> str:
    """Keeps only the part of a query that chooses the page, so that a page is asked for once and not for each visit."""
    path, _, query = target.partition("?")
    if not query:
        return path
    is_script = bool(_SCRIPT.search(re.sub(r"^https?://[^/]*", "", path)))
    kept = []
    for parameter in query.split("&"):
        name, _, value = parameter.partition("=")
        is_personal = "@" in value or "%40" in value
        if _NAMES_A_PAGE.fullmatch(name) or (
            is_script and name and not (_NAMES_A_VISIT.fullmatch(name) or is_personal)
        ):
            kept.append(parameter)
    return f"{path}?{'&'.join(kept)}" if kept else path
