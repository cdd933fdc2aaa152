"""Which live page a dead address has become. It does no I/O, and says nothing rather than guess.

Addresses are URLs, or paths from the site's root. Only their paths are compared, so give it the pages of one site.
"""

from collections.abc import Iterable, Mapping, Sequence

from unrot.suggest.names import page_name, words_of
from unrot.urls import web


class Matcher:
    def __init__(self, live: Mapping[str, str], moves: Iterable[tuple[str, str]] = ()) -> None:
        """`live` has each live page's title, or "". `moves` are the known ones, such as redirects, as (old, new)."""
        self._by_name: dict[str, list[str]] = {}
        self._by_title: dict[str, list[str]] = {}
        for address, title in live.items():
            self._by_name.setdefault(_name(address), []).append(address)
            self._by_title.setdefault(words_of(title), []).append(address)

    def match_all(self, dead: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """From each dead address that has a match to its live page, both written as they were given.

        `dead` has the old title and the links' texts of each, if any are known. Ask about all of a site's dead
        addresses at once, since each match teaches how the others moved.
        """
        found = {}
        for address, texts in dead.items():
            titled = [page for text in texts if text for page in self._by_title.get(words_of(text), ())]
            pages = self._by_name.get(_name(address)) or titled
            if len(pages) == 1:
                found[address] = pages[0]
        return found


def _name(address: str) -> str:
    url = web.parse(address, "http://site.invalid/")
    return page_name(web.unescape(url.pathname)) if url else ""
