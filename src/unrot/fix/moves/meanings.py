"""What a link means: the file that it leads to, whatever its spelling."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unrot.extract.content import Ref
from unrot.local.reader import Reading
from unrot.model import Decided, Kind, LocalFragment, Outcome, Target
from unrot.reasons import Reason
from unrot.sites.generator import Generator
from unrot.sites.site import Site
from unrot.suggest.forms import generator_of
from unrot.urls import paths, web

_MOST_PREFIX_STEPS = 2


class Meaning(NamedTuple):
    path: str
    outcome: Outcome  # of the path alone, with no regard to a fragment
    is_there: bool  # If not, `path` is only where the site looked, or an address that has no source file.
    is_label: bool = False  # A label that several pages define is as good in one of them as in another.


def meaning_of(site: Site, page: str, ref: Ref, target: Target) -> Meaning | None:
    """None for a link that does not lead into the checkout."""
    destination, kind = ref
    if isinstance(target, LocalFragment):
        return Meaning(target.page.path, Outcome.OK, True, is_label=kind is Kind.LABEL)
    if not isinstance(target, Decided) or not target.url:
        return None
    if target.verdict.reason is Reason.IGNORED and target.url.startswith("file:///"):
        # An ignore comment hides a link from the reports, and readers still follow it.
        path = paths.path_of(target.url).rstrip("/")
        return Meaning(path, Outcome.OK if _exists(site, path) else Outcome.BROKEN, _exists(site, path))
    if not target.path:
        return None
    outcome = target.verdict.outcome
    if outcome is Outcome.UNSURE and target.verdict.reason is Reason.MISSING_FRAGMENT:
        outcome = Outcome.OK  # The page is there, as for a redirect with a stale anchor.
    if outcome is Outcome.OK and _exists(site, target.path):
        return Meaning(target.path, outcome, True, is_label=kind is Kind.LABEL)
    link = web.unescape(re.split("[?#]", destination)[0])
    if outcome is not Outcome.OK and (file := _file_under_a_prefix(site, link)):
        return Meaning(file, outcome, True)
    if isinstance(site, Generator) and is_relative_url(site, page, link, kind):
        url = paths.join(folder_url(site, page), link)
        return Meaning(paths.join(site.contents[0], url), outcome, False)
    return Meaning(target.path, outcome, False)


def is_relative_url(site: Generator, page: str, link: str, kind: Kind) -> bool:
    """Whether the link counts from the page's URL rather than from its file."""
    if page not in site.urls or not link or link.startswith("/"):
        return False
    return kind is Kind.HTML or (kind in (Kind.LINK, Kind.PROP) and paths.suffix_of(link) in ("", "html"))


def folder_url(site: Generator, page: str) -> str:
    return site.url_of(page).rpartition("/")[0] or "/"


def meanings_in(reading: Reading) -> Iterator[tuple[Ref, Meaning | None]]:
    site = reading.site
    assert site
    ignored = (((link.destination, link.kind), target) for link, target in reading.ignored)
    for ref, target in (*ignored, *reading.targets.items()):
        yield ref, meaning_of(site, reading.document.path, ref, target)


def _exists(site: Site, path: str) -> bool:
    return site.tree.is_file(path) or site.tree.is_folder(path)


def _file_under_a_prefix(site: Site, link: str) -> str | None:
    """The page that `/docs/a/` names if the site is published under `/docs/`, which its settings need not say."""
    generator = generator_of(site)
    if not generator or generator.address or not link.startswith("/"):
        return None
    rest = link[1:]
    for _ in range(_MOST_PREFIX_STEPS):
        first, _, rest = rest.partition("/")
        if not rest or first in site.tree.entries(generator.contents[0]):
            break
        if (resolved := generator.served(f"/{rest}")) and site.tree.is_file(resolved.path):
            return resolved.path
    return None
