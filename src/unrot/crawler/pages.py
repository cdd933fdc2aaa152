"""The documents that a crawl has read, and which of its pages are generated or are copies.

Whether a page is generated is decided as it is read. Copies are known for sure only at the end, since the original may
be read later.
"""

from collections import defaultdict
from collections.abc import Mapping, Set

from unrot.crawler.page_notes import PageNote, is_canonical_credible
from unrot.crawler.url_forms import subject_of
from unrot.urls import web
from unrot.urls.page_paths import clean_path, join_key

# Equal bytes at more paths than this are a placeholder or an app's shell, which stands for many pages.
_MOST_PATHS_OF_A_PAGE = 4


class Pages:
    def __init__(self, listed: Set[str]) -> None:
        """`listed` are the addresses in the site's sitemaps."""
        self._listed = listed
        self.notes: dict[str, PageNote] = {}  # of the web pages, the first page first
        self.stylesheets: set[str] = set()
        self.pdfs: set[str] = set()
        self.generated: set[str] = set()
        self.origins: set[str] = set()  # that have served one of them
        self._first = PageNote()

    def __contains__(self, url: str) -> bool:
        return url in self.notes or url in self.stylesheets or url in self.pdfs

    @property
    def first(self) -> str:
        return next(iter(self.notes), "")

    def add(self, url: str, note: PageNote) -> None:
        if not self.notes:
            self._first = note
        self.notes[url] = note
        self.origins.add(web.origin_of(url))

    def telling_marks(self, note: PageNote) -> frozenset[str]:
        """A staging site marks every page, so a mark that the first page has too says nothing."""
        return note.marks - self._first.marks

    def repeats_its_canonical(self, url: str) -> bool:
        """Whether it is so plainly a copy that pages like it need not be read."""
        note = self.notes[url]
        if note.canonical == url or note.canonical not in self.notes:
            return False
        return subject_of(url) == subject_of(note.canonical) and self.has_title_of(url, note.canonical)

    def has_title_of(self, url: str, other: str) -> bool:
        """A site may give all its pages one title, and that says nothing."""
        is_read = other != url and other in self.notes
        return is_read and self.notes[other].title == self.notes[url].title != self._first.title

    def originals(self, moved: Mapping[str, str]) -> dict[str, str]:
        """The original of each copy. `moved` gives the end of each address that redirects."""
        named = self._by_canonical(moved)
        # A link to `#/name` has a page rendered once more, although it may be no app.
        for url in self.notes:
            if "#" in url and self.has_title_of(url, url.partition("#")[0]):
                named.setdefault(url, url.partition("#")[0])
        for equal in self._with_equal_content():
            best = min(equal, key=self._rank)
            for url in equal:
                if url != best:
                    named.setdefault(url, best)
        ends = {copy: _end_of(copy, named) for copy in named}
        return {copy: end for copy, end in ends.items() if end and end not in self.generated}

    def _by_canonical(self, moved: Mapping[str, str]) -> dict[str, str]:
        named = {}
        first = self.first
        for url, note in self.notes.items():
            original = moved.get(note.canonical, note.canonical)
            if original != url and original in self.notes and url != first:
                names_home = original in (first, f"{web.origin_of(original)}/")
                if is_canonical_credible(url, note, self.notes[original], names_home=names_home):
                    named[url] = original
        return named

    def _with_equal_content(self) -> list[list[str]]:
        groups = defaultdict(list)
        for url, note in self.notes.items():
            if note.digest:
                groups[note.digest].append(url)
        copies: list[list[str]] = []
        for group in groups.values():
            if len(group) > 1:
                by_path = defaultdict(list)
                for url in group:
                    by_path[path_of(url)].append(url)
                copies += [group] if len(by_path) <= _MOST_PATHS_OF_A_PAGE else by_path.values()
        return copies

    def _rank(self, url: str) -> tuple[bool, bool, bool, bool, int, str]:
        """Of pages that are equal, the least is the one that its owner is likeliest to know it by."""
        return url != self.first, self.notes[url].canonical != url, url not in self._listed, "?" in url, len(url), url


def path_of(url: str) -> str:
    """As traffic is kept: `/a`, `/a/` and `/a/index.html?x` are one path."""
    return join_key(clean_path(web.parsed(url).pathname))


def _end_of(copy: str, named: Mapping[str, str]) -> str | None:
    """None if pages name each other in a circle, or the way is too long to be meant."""
    url = copy
    for _ in range(4):
        url = named[url]
        if url not in named:
            return url
    return None
