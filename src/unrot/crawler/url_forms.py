"""What a URL alone says of its page: whether it names content, or may be a view that software makes of other pages.

A mistake costs most when a real page is taken for a view. So a URL is a view here only by words that leave little
doubt. Any other parameter is an option of unknown meaning, and the page itself has to say what it is.
"""

import re
from collections.abc import Container
from enum import Enum, auto
from typing import NamedTuple

from unrot import lazy
from unrot.crawler.scope import has_asset_suffix
from unrot.urls import web

# These parameters say which part of a long list is meant, and which page.
_PAGING = lazy.pattern(r"page|paged|pg|page_?(?:no|num|number)|start|offset|ofs|skip|cursor|after|before")
_NAMING = lazy.pattern(
    r"[ptf]|.*id|title|name|slug|path|post|article|product|item|topic|thread|forum|board|cat|category|tag|author"
    rf"|lang|language|locale|hl|{_PAGING.pattern}"
)
_DISPATCHER = lazy.pattern(r"a|act|action|do|op|cmd|task|view|mode|option|route|format")
_HASH = "[0-9a-f]{40}(?:[0-9a-f]{24})?"  # of a commit
# This and _HISTORICAL are matched against `name=value`, in lower case.
_ARRANGING = lazy.pattern(
    r"[_@]?(?:sort|order)(?:[_-]?(?:by|on|order|dir|direction|field|key|column|asc|desc))?(?:\[\d*\])?=\D.*"
    r"|sort=\d|(?:asc|desc)(?:\[\d*\])?=[01]"
    r"|\w+=(?:asc|desc)(?:ending)?|o=(?:-\d|-?\d(?:\.-?\d)+)"  # The last is a list of columns.
    r"|(?:limit|per_?page|page_?size)=\d+|print(?:able)?=(?:1|yes|true)|(?:replytocom|highlight|hilit)=.*"
    r"|(?:return_?to\w*|return_?url|back_?url|came_from|_changelist_filters)=.*"
    r"|(?:next|redirect(?:_?to)?|destination|continue)=/(?!/).*"
)
_LISTING_ORDER = lazy.pattern("C=[NMSD]|O=[AD]")  # of a web server's folder listing, in capitals
_HISTORICAL = lazy.pattern(
    r"(?:rev|rev2(?:\[\d\])?|revision|oldid|diff|difftype|old_version|version_from)=.+"
    r"|(?:a|act|action|do)=(?:history|revisions|diff|blame|annotate|backlinks?|search)"
    rf"|(?:id2?|h|hb|hp|hpb|sha|commit|ref)={_HASH}"
)
_HISTORICAL_PATH = lazy.pattern(
    r"/(?:diff|blame|annotate|changeset|revisions?|commits?)/(?:\d+|(?=[a-f]*\d)[0-9a-f]{7,})(?:/|$)"
    rf"|/(?:tree|blob|src|raw|rev|file|log|compare|archive)/{_HASH}"
)
# A real page may be called any of these, so they count only on a page that asks not to be indexed.
_VIEW_WORD = lazy.pattern(
    r"(?:history|diff|compare|blame|annotate|changes|changeset|revisions?|rev|old|versions?|commits?|log|timeline"
    r"|backlinks|print|search)(?:\.\w+)?|special:.*"
)
_MAY_HAVE_VIEW_WORD = lazy.pattern(rf"/(?:{_VIEW_WORD.pattern})(?:/|$)|{_HASH}")
_SHORTEST_HASH = 10
_LAST_STEP_IS_HASH = lazy.pattern(rf"/([0-9a-f]{{{_SHORTEST_HASH},64}})$")
_WHOLE_HASH = lazy.pattern(rf"[/=]((?=\d*[a-f])[0-9a-f]{{{_SHORTEST_HASH},64}})(?=[/?&;]|$)")
_SCRIPT = lazy.pattern(r".*\.(?:php|cgi|pl|aspx?|jsp)")
_EXPORT = lazy.pattern(r"([^?]+)\.(?:json|csv|tsv|xml|rss|atom|xlsx?)\?.*&.*")
_NUMBER = lazy.pattern(r"\d+")


class Sort(Enum):
    CONTENT = auto()  # It has a path, and at most parameters that name a page.
    UNKNOWN = auto()  # It has options or a telling word, so it may be generated.
    ARRANGED = auto()  # It shows its `base` in another order or layout.
    HISTORICAL = auto()  # It is an old revision, a diff, or a list of changes, backlinks or hits.


class Form(NamedTuple):
    sort: Sort
    path_shape: str = ""  # The same view of other pages has both of these shapes too.
    query_shape: str = ""
    base: str = ""  # the URL without the parameters that only arrange the page
    options: tuple[str, ...] = ()  # the parameters of unknown meaning, as written
    has_view_word: bool = False

    @property
    def is_special_page(self) -> bool:
        """Of a wiki."""
        return "special:" in self.query_shape


_CONTENT = Form(Sort.CONTENT)


class _Parameter(NamedTuple):
    written: str
    name: str  # decoded, and in lower case, as is the value
    value: str

    def matches(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch(f"{self.name}={self.value}"))


def form_of(url: str, hashes: Container[str] = ()) -> Form:
    """`hashes` are those that have a page of their own. An option with one shows another page as of that revision."""
    address, _, query = url.partition("?")
    origin = web.origin_of(address)
    path = address[len(origin) :].lower()
    if not query and not _MAY_HAVE_VIEW_WORD.search(path):
        return _CONTENT
    parameters = _parameters_of(query)
    # A browser of source code shows `package.json` as a page. On other files, a query mostly defeats a cache.
    if has_asset_suffix(address) and not re.search(rf"[?&;](?:id|h|hb)={_HASH}|/(?:tree|blob)/{_HASH}", url):
        return _CONTENT
    kept = [one for one in parameters if not _only_arranges(one, hashes)]
    options = tuple(sorted(one.written for one in kept if not _NAMING.fullmatch(one.name)))
    words = [step for step in path.split("/") if _VIEW_WORD.fullmatch(step)]
    words += (one.value.partition("/")[0] for one in kept if one.value.startswith("special:"))
    if _HISTORICAL_PATH.search(path) or any(one.matches(_HISTORICAL) for one in parameters):
        sort = Sort.HISTORICAL
    elif len(kept) < len(parameters):
        sort = Sort.ARRANGED
    elif options or words:
        sort = Sort.UNKNOWN
    else:
        return _CONTENT
    names = {f"{one.name}={one.value}" for one in parameters if _DISPATCHER.fullmatch(one.name)}
    if sort is Sort.UNKNOWN:
        names.update(one.name for one in parameters)
    query_shape = _NUMBER.sub("N", "&".join(sorted(names.union(words))))
    return Form(
        sort, origin + shape_of_path(path), query_shape, _with(address, kept), options, bool(words) or names_a_view(url)
    )


def _only_arranges(parameter: _Parameter, hashes: Container[str]) -> bool:
    if parameter.value[:_SHORTEST_HASH] in hashes and not _NAMING.fullmatch(parameter.name):
        return True
    return parameter.matches(_ARRANGING) or bool(_LISTING_ORDER.fullmatch(parameter.written))


def hash_named_by(url: str) -> str | None:
    """The start of the hash that ends its path, as in `/info/3f2a9c1d4b`. Links shorten one hash in many ways."""
    found = _LAST_STEP_IS_HASH.search(url.partition("?")[0])
    return found[1][:_SHORTEST_HASH] if found and not found[1].isdigit() else None


class Abbreviations:
    """Whether a site shortens its hashes. Only version control does, where other software names content by a hash."""

    _ENOUGH = 3

    def __init__(self) -> None:
        self._first_seen: dict[str, str] = {}  # by the start of each hash
        self._shortened: set[str] = set()

    def note(self, url: str) -> None:
        for written in _WHOLE_HASH.findall(url):
            start = written[:_SHORTEST_HASH]
            shorter, longer = sorted((written, self._first_seen.setdefault(start, written)), key=len)
            if shorter != longer and longer.startswith(shorter):
                self._shortened.add(start)

    def names_a_revision(self, url: str) -> bool:
        return len(self._shortened) >= self._ENOUGH and bool(_WHOLE_HASH.search(url))


def page_exported_by(url: str) -> str | None:
    """`/tools.csv?kind=saw&size=max` may be `/tools` in another format. A lone parameter mostly defeats a cache."""
    found = _EXPORT.fullmatch(url) if "&" in url else None
    return found[1] if found else None


def cites_another_page(url: str, page: str) -> bool:
    """Whether it is an old revision or a diff of something else than the page on which it stands."""
    own = [one.value for one in _parameters_of(subject_of(page).partition("?")[2])]
    last_step = web.unescape(web.parsed(page).pathname).lower().rstrip("/").rpartition("/")[2]
    written = web.unescape(url).lower().removeprefix(web.origin_of(url))
    return form_of(url).sort is Sort.HISTORICAL and not all(name in written for name in own or [last_step])


def page_numbered_by(url: str) -> str | None:
    """`/notes` for `/notes/3`, which may be its third revision, its third part or an item in it."""
    page, _, last_step = url.rstrip("/").rpartition("/")
    return page if last_step.isdigit() and "?" not in page else None


def names_a_view(url: str) -> bool:
    """Whether a parameter has a name such as `version`, which is no proof by itself."""
    return any(_VIEW_WORD.fullmatch(one.name) for one in _parameters_of(url.partition("?")[2]))


def is_tool(url: str) -> bool:
    """Whether it is one of the software's own pages, which no editor has written."""
    form = form_of(url)
    return form.sort is Sort.HISTORICAL or form.is_special_page


def subject_of(url: str) -> str:
    """The URL with only those parameters that say which page is meant."""
    address, _, query = url.partition("?")
    return _with(address, [one for one in _parameters_of(query) if _NAMING.fullmatch(one.name)])


def first_page_of(url: str) -> str:
    """For a later page of a list or a thread. Any other URL is its own first page."""
    address, _, query = url.partition("?")
    return _with(address, [one for one in _parameters_of(query) if not _PAGING.fullmatch(one.name)])


def shape_of_path(path: str) -> str:
    """Its first folder and its telling steps. Each run of other steps is one star."""
    steps = path.split("/")[1:]
    shape = [""]
    for place, step in enumerate(steps):
        if (place == 0 and len(steps) > 1) or _SCRIPT.fullmatch(step) or _VIEW_WORD.fullmatch(step):
            shape.append(step)
        elif shape[-1] != "*":
            shape.append("*")
    return _NUMBER.sub("N", "/".join(shape))


def _parameters_of(query: str) -> list[_Parameter]:
    parameters = []
    for written in filter(None, re.split("[&;]", query)):
        name, _, value = written.partition("=")
        parameters.append(_Parameter(written, web.unescape(name).lower(), web.unescape(value).lower()))
    return parameters


def _with(address: str, parameters: list[_Parameter]) -> str:
    return f"{address}?{'&'.join(one.written for one in parameters)}" if parameters else address
