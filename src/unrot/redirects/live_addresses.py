"""From the old addresses as they are written to the URLs to ask a live site for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unrot.redirects.old_tables import Entry, Origin
from unrot.traffic.tally import split_page
from unrot.urls import web
from unrot.urls.page_paths import site_name


@dataclass(slots=True)
class Wanted:
    """One old address, however often the sources name it."""

    url: str
    origin: Origin
    targets: tuple[str, ...] = ()  # where the map says that it ends; the first is the one to propose
    is_gone: bool = False
    views: int | None = None
    copy_of: str = ""  # the host of the map's targets, if the site may be its copy or its old domain
    is_elsewhere: bool = False  # whether it is another site's


class Placed(NamedTuple):
    wanted: list[Wanted]
    former_names: set[str]  # of the hosts whose addresses were moved onto the site
    notes: list[str]


def name_of(url: str) -> str:
    """http and https are one site, and so are a host and its `www.`. Another port is another program."""
    port = web.parsed(url).port
    return f"{site_name(url)}:{port}" if port else site_name(url)


def place_on(site: str, public: str | None, entries: Sequence[Entry]) -> Placed:
    """`site` may be a staging copy or a new domain, so the addresses of the host that it stands for move onto it."""
    own = name_of(site)
    notes = []
    parsed = [(entry, url) for entry in entries if (url := _url_of(entry.old, site))]
    if len(parsed) < len(entries):
        example = next(entry.old for entry in entries if not _url_of(entry.old, site))
        notes.append(f"passed over what is no web address, such as {example[:80]}: {len(entries) - len(parsed):,}")
    hosts = [_host_named_by(entry, site) for entry, _ in parsed]
    former = {name_of(public)} if public else set()
    commonest = _commonest(hosts)
    if commonest and commonest != own and commonest not in former:
        former.add(commonest)
        notes.append(f"the addresses on {commonest} are asked for on {web.origin_of(site)}, and not on that host")
    former.discard(own)
    new_host = _commonest(_host_in(entry.new, site) for entry in entries)
    # A map that never names this site may be a map of the public one, of which this is a copy.
    is_copy = own not in hosts and new_host not in (own, "")
    copied = {*former, new_host} if is_copy else former

    wanted: dict[str, Wanted] = {}
    conflicts = []
    for (entry, url), host in zip(parsed, hosts, strict=True):
        is_elsewhere = host not in ("", own, *former)
        if is_elsewhere and entry.origin is not Origin.LISTED:
            continue
        url = (moved_onto(site, url) if host in former else url).partition("#")[0]
        one = wanted.setdefault(url, Wanted(url, entry.origin, is_elsewhere=is_elsewhere))
        if entry.origin is Origin.LISTED:
            one.origin = Origin.LISTED
        if entry.views is not None:
            one.views = (one.views or 0) + entry.views
        one.is_gone |= entry.is_gone
        targets = _targets(entry.new, site, former, copied)
        if one.targets and targets and one.targets != targets and "#" not in entry.old:
            conflicts.append(url)
        # A server never sees a fragment, so a row for a whole page counts before one for a part of it.
        if not one.targets and not ("#" in entry.old and targets):
            one.targets = targets
            if is_copy and not former and len(targets) > 1:
                one.copy_of = new_host
    if conflicts:
        notes.append(f"the map gives {conflicts[0]} several new addresses, and the first one counts")
    if others := Counter(host for host in hosts if host not in ("", own, *former)):
        names = ", ".join(host for host, _ in others.most_common(3))
        notes.append(f"addresses on other hosts ({names}) are not asked for: {others.total():,}")
    return Placed(list(wanted.values()), former, notes)


def _url_of(written: str, site: str) -> str | None:
    """A path that starts with a slash counts from the host's root, and any other from the site's folder."""
    if not written.startswith("/") and "://" not in written.partition("?")[0]:
        page = split_page(written.partition("?")[0].partition(" ")[0])
        written = f"//{written}" if page and page.host else f"./{written}"
    elif written.startswith("//") and "." not in written[2:].partition("/")[0]:
        written = web.origin_of(site) + written
    is_file = "." in web.parsed(site).pathname.rpartition("/")[2]
    folder = site.partition("?")[0]
    url = web.parse(written, folder if is_file or folder.endswith("/") else f"{folder}/")
    return web.split_credentials(url.href)[0] if url and url.href.startswith(web.WEB) else None


def _host_in(written: str, site: str) -> str:
    """It is empty for a path."""
    if not written or re.match(r"/(?!/)", written):
        return ""
    url = _url_of(written, site)
    page = split_page(written.removeprefix("//").partition("?")[0].partition(" ")[0])
    return name_of(url) if url and page and page.host else ""


def _host_named_by(entry: Entry, site: str) -> str:
    if not entry.host:
        return _host_in(entry.old, site)
    # A log names the port on which the server listens, which may not be the public one.
    return name_of(site) if site_name(entry.host) == site_name(site) else site_name(entry.host)


def _commonest(hosts: Iterable[str]) -> str:
    counts = Counter(filter(None, hosts))
    return max(counts, key=counts.__getitem__, default="")


def moved_onto(site: str, url: str) -> str:
    return web.origin_of(site) + url.removeprefix(web.origin_of(url))


def _targets(written: str, site: str, former: set[str], copied: set[str]) -> tuple[str, ...]:
    url = _url_of(written, site) if written else None
    if url is None:
        return ()
    if name_of(url) in former:
        return moved_onto(site, url), url
    return (url, moved_onto(site, url)) if name_of(url) in copied else (url,)
