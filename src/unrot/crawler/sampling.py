"""Reads only a sample of each family of generated pages, under one budget for the site.

A family is the URLs of one shape, such as the histories of all articles. These are always true:

- A URL that names content is never sampled, however many there are like it.
- A family whose URLs leave doubt is on trial: a few are read, and the rest wait. One real page frees them all for good.
- A request counts against its family and the budget from when it is let through. It is refunded if its page leads to a
  new real page, or if its family is on trial and it brings no generated page.
"""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from enum import Enum, auto

from unrot.crawler.url_forms import (
    Abbreviations,
    Form,
    Sort,
    first_page_of,
    form_of,
    hash_named_by,
    page_exported_by,
    shape_of_path,
    subject_of,
)
from unrot.urls import web

_SAMPLES_IN_BUDGET = 100
_MACHINE_LINKS_OF_A_SHAPE = 3
_MOST_SETS_OF_OPTIONS = 8  # Options that name a page come in a few fixed sets, where filters come in any.


class Brought(Enum):
    """What came of a request."""

    REAL_PAGE = auto()
    GENERATED_PAGE = auto()  # or a plain copy
    NO_PAGE = auto()  # a file, a redirect or a failure


@dataclass(slots=True)
class _Family:
    allowance: int
    is_on_trial: bool
    is_real: bool = False
    has_generated_pages: bool = False
    used: int = 0


class _Filters:
    """The options that one page has been linked with."""

    def __init__(self) -> None:
        self._lone: set[str] = set()
        self._lone_names: set[str] = set()
        self._sets_of_names: set[frozenset[str]] = set()

    def are_combined_in(self, options: tuple[str, ...]) -> bool:
        """`?colour=red&size=m` combines filters, where each half is a link of its own. `?book=3&chapter=4` does not."""
        names = [option.partition("=")[0] for option in options]
        self._sets_of_names.add(frozenset(names))
        if len(options) == 1:
            self._lone.update(options)
            self._lone_names.update(names)
            return False
        if self._lone.issuperset(options):
            return True
        # Many a filter is first met in a combination, long before its value is linked alone.
        return len(self._sets_of_names) > _MOST_SETS_OF_OPTIONS and sum(name in self._lone_names for name in names) > 1


class Sampler:
    def __init__(self, budget: int, known: Container[str]) -> None:
        """`known` are the addresses that the crawl has taken up."""
        self._budget = budget
        self._sample = max(1, budget // _SAMPLES_IN_BUDGET)
        self._known = known
        self._used = 0
        self._families: dict[str, _Family] = {}
        self._family_of: dict[str, str] = {}  # by address, for those that may be sampled
        self._under_way: set[str] = set()
        self._spent: set[str] = set()  # the addresses that have counted
        self.bases: dict[str, str] = {}  # the page that each arranged view shows
        self._stand_ins: dict[str, str] = {}  # for a base that nothing links to, the view that is read in its place
        self._hashes: set[str] = set()
        self._abbreviations = Abbreviations()
        self._filters: dict[str, _Filters] = defaultdict(_Filters)  # by page
        self._machine_links: Counter[str] = Counter()

    def family_of(self, address: str) -> str | None:
        """None for an address that is never sampled."""
        if address in self._family_of:
            return self._family_of[address]
        form = self._form_of(address)
        if form.sort is Sort.CONTENT:
            return None
        is_on_trial = form.sort is Sort.UNKNOWN and not self._combines_filters(address, form)
        # Filters and sort orders combine in any way, so all of those at one path are one family.
        kind = form.query_shape if is_on_trial or form.sort is Sort.HISTORICAL else ""
        name = self._family_of[address] = f"{form.sort.name} {form.path_shape}?{kind}"
        if name not in self._families:
            self._families[name] = _Family(self._trial_for(form) if is_on_trial else self._sample, is_on_trial)
        return name

    def _trial_for(self, form: Form) -> int:
        """A lone option may be what names the page, and a shop's first few products may all be out of stock."""
        may_name_pages = form.base.count("=") == 1 and not form.has_view_word
        return self._budget if may_name_pages else 2 * self._sample

    def _form_of(self, address: str) -> Form:
        """A list may carry its sort order in every link to its next page. Each page is still read in one form."""
        if (page := page_exported_by(address)) and (page in self._known or f"{page}/" in self._known):
            return Form(Sort.ARRANGED, f"exports of {_shape_of_address(page)}")
        if own_hash := hash_named_by(address):
            self._hashes.add(own_hash)
        self._abbreviations.note(address)
        form = form_of(address, self._hashes)
        if self._abbreviations.names_a_revision(form.base or address):
            return Form(Sort.HISTORICAL, _shape_of_address(address.partition("?")[0]))
        if form.sort is not Sort.ARRANGED:
            return form
        if form.base not in self._known and self._stand_ins.setdefault(form.base, address) == address:
            return form_of(form.base)
        self.bases[address] = self._stand_ins.get(form.base, form.base)
        return form

    def _combines_filters(self, address: str, form: Form) -> bool:
        return bool(form.options) and self._filters[first_page_of(subject_of(address))].are_combined_in(form.options)

    def is_view(self, address: str) -> bool:
        """Whether its URL shows it to be generated, whatever its page says."""
        name = self.family_of(address)
        return name is not None and not (self._families[name].is_on_trial or self._families[name].is_real)

    def is_content(self, address: str) -> bool:
        name = self.family_of(address)
        return name is None or self._families[name].is_real

    def has_room(self, name: str) -> bool:
        family = self._families[name]
        is_unproven = family.is_on_trial and not family.has_generated_pages
        return family.is_real or (family.used < family.allowance and (is_unproven or self._used < self._budget))

    def take(self, address: str) -> None:
        family = self._families[self._family_of[address]]
        if not family.is_real:
            self._under_way.add(address)
            family.used += 1
            self._used += 1

    def awaits(self, address: str) -> bool:
        return address in self._under_way

    def learn(self, address: str, brought: Brought) -> str:
        """For an address that was taken. Returns its family, which may have room again."""
        self._under_way.remove(address)
        name = self._family_of[address]
        family = self._families[name]
        if brought is Brought.REAL_PAGE:
            family.is_real = True
        if brought is Brought.GENERATED_PAGE or (brought is Brought.NO_PAGE and not family.is_on_trial):
            family.has_generated_pages = True
            self._spent.add(address)
        else:
            family.used -= 1
            self._used -= 1
        return name

    def refund(self, address: str) -> str | None:
        """For a page that has led to a new real page. Returns its family, if that has room again."""
        if address not in self._spent:
            return None
        self._spent.remove(address)
        name = self._family_of[address]
        self._families[name].used -= 1
        self._used -= 1
        return name

    def takes_machine_link(self, address: str) -> bool:
        """A template writes these, so a few of each shape show whether it is right."""
        shape = _shape_of_machine_link(address)
        self._machine_links[shape] += 1
        return self._machine_links[shape] <= _MACHINE_LINKS_OF_A_SHAPE


def _shape_of_machine_link(address: str) -> str:
    path, _, query = address.partition("?")
    names = "&".join(parameter.partition("=")[0] for parameter in query.split("&"))
    return f"{_shape_of_address(path)}?{names}"


def _shape_of_address(address: str) -> str:
    """For one without a query."""
    origin = web.origin_of(address)
    return origin + shape_of_path(address.removeprefix(origin))
