"""The live page of a crawled site that a dead link most likely meant."""

import re
from collections.abc import Iterable

from unrot.suggest.nearest import Nearest
from unrot.urls import web


class LivePages:
    def __init__(self, pages: Iterable[str], nearest: Nearest) -> None:
        self._nearest = nearest
        self._by_name: dict[str, dict[str, list[str]]] = {}
        for page in pages:
            self._by_name.setdefault(web.origin_of(page), {}).setdefault(_name(page), []).append(page)

    def closest(self, url: str) -> str | None:
        if "?" in url:  # The query may be what names the page, and then the path says nothing of it.
            return None
        names, name = self._by_name.get(web.origin_of(url), {}), _name(url)
        if not name or not (match := name if name in names else self._nearest.among(name, names.keys(), 0.8)):
            return None
        steps = set(url.lower().split("/"))
        return min(names[match][:1000], key=lambda page: (len(steps ^ set(page.lower().split("/"))), page))


def _name(url: str) -> str:
    """The last step of the path, less what says nothing of the page."""
    path = re.sub(r"(?:/index)?\.(?:html?|php|aspx?)$", "", web.parsed(url).pathname.lower())
    return path.rstrip("/").rpartition("/")[2].replace("_", "-")
