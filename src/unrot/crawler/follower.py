"""From a document that has been read to the links that are worth a request."""

from unrot.crawler.page_notes import NOFOLLOW, PageNote, is_marked_as_generated
from unrot.crawler.sampling import Brought
from unrot.crawler.schedule import Schedule
from unrot.crawler.scope import has_asset_suffix
from unrot.crawler.site_state import SiteState
from unrot.crawler.url_forms import Sort, first_page_of, form_of, names_a_view, page_numbered_by, subject_of
from unrot.local.reader import Reading
from unrot.model import Kind, RemoteTarget, Verdict
from unrot.reasons import Reason

_ON_GENERATED_PAGE = Verdict.skipped(Reason.ON_GENERATED_PAGE)
_MACHINE_LINK = Verdict.skipped(Reason.MACHINE_LINK)


class Follower:
    def __init__(self, site: SiteState, schedule: Schedule) -> None:
        self._site = site
        self._schedule = schedule
        self._found_on: dict[str, str] = {}  # the generated page or the copy that was first to link to an address

    def follow(self, reading: Reading, note: PageNote, asked_as: str) -> None:
        site, url = self._site, reading.document.url
        if reading.document.format != "html":
            self.follow_file(reading)
            return
        site.pages.add(url, note)
        marks = site.pages.telling_marks(note)
        is_generated = self._is_generated(url, note, marks)
        if is_generated:
            site.pages.generated.add(url)
        is_real = not (is_generated or site.pages.repeats_its_canonical(url))
        unrequested = self._meet_links(reading, is_counted=is_real)
        if is_generated and NOFOLLOW in note.marks:
            for target in unrequested:
                site.links.put_aside(target, _ON_GENERATED_PAGE)
            return
        wanted = self._without_machine_links(reading, unrequested)
        if is_real:
            new_pages = filter(self._is_new_real_page, (target.address for target in wanted))
            site.traps.note_page(asked_as, note, new_pages)
            if asked_as == url and url in self._found_on:
                self._reward_finder_of(url)
        else:
            self._found_on.update((target.address, url) for target in wanted if target.address not in site.admitted)
        self._request(wanted, asked_as)

    def _reward_finder_of(self, url: str) -> None:
        finder = self._found_on.pop(url)
        # A view may hand its options on to another page, and then every view would seem to find something new.
        if len(form_of(url).options) <= 1 and (family := self._site.sampler.refund(finder)):
            self._schedule.offer_room(family)

    def follow_file(self, reading: Reading) -> None:
        """For a stylesheet or a PDF."""
        pages, document = self._site.pages, reading.document
        (pages.pdfs if document.format == "pdf" else pages.stylesheets).add(document.url)
        self._request(self._meet_links(reading, is_counted=True), document.url)

    def brought_by(self, address: str) -> Brought:
        pages = self._site.pages
        if address not in pages.notes:
            return Brought.NO_PAGE
        if address in pages.generated or pages.repeats_its_canonical(address):
            return Brought.GENERATED_PAGE
        return Brought.REAL_PAGE

    def _is_generated(self, url: str, note: PageNote, marks: frozenset[str]) -> bool:
        site = self._site
        if url in site.listed or url == site.pages.first:
            return False
        if self._is_numbered_revision(url, marks):
            return True
        names_content = site.sampler.family_of(url) is None
        if marks and is_marked_as_generated(url, marks, names_content=names_content):
            # Many sites keep the later pages of a list or a thread from search engines.
            first_page = first_page_of(url)
            return first_page == url or first_page not in site.pages.notes or first_page in site.pages.generated
        if names_content:
            return False
        form = form_of(url)
        # Many templates write whatever URL was asked for as the canonical, sort order and all.
        is_own_canonical = note.canonical == url and form.sort is not Sort.ARRANGED
        is_view = site.sampler.is_view(url) or (names_a_view(url) and site.pages.has_title_of(url, subject_of(url)))
        return form.is_special_page or (is_view and not is_own_canonical)

    def _is_numbered_revision(self, url: str, marks: frozenset[str]) -> bool:
        """`/notes/3` is one, if there is a `/notes/history`, and it says noindex or has the title of `/notes`."""
        site, page = self._site, page_numbered_by(url)
        if page is None:
            return False
        return any(
            f"{page}/{word}{slash}" in site.admitted and (marks or site.pages.has_title_of(url, page + slash))
            for slash in ("", "/")
            for word in ("history", "revisions", "versions")
        )

    def _meet_links(self, reading: Reading, *, is_counted: bool) -> list[RemoteTarget]:
        """Returns the targets that have not been requested yet."""
        site, targets = self._site, reading.targets
        if is_counted:
            site.suspects.add_page(reading)
        site.graph.add_page(reading.document.url, [one.url for one in targets.values() if one.url], is_counted)
        for resource in _targets_of(reading, reading.content.marking.resources):
            if "?" in resource.address or not has_asset_suffix(resource.address):
                site.resources.add(resource.address)
        return site.links.unrequested({one for one in targets.values() if isinstance(one, RemoteTarget)})

    def _without_machine_links(self, reading: Reading, targets: list[RemoteTarget]) -> list[RemoteTarget]:
        """Puts aside the site's own, but for a sample."""
        site, marking = self._site, reading.content.marking
        if not (marking.machine and targets):
            return targets
        # The same address may be written in two ways, once for programs and once for people.
        others = {target for (written, _), target in reading.targets.items() if written not in marking.machine}
        wanted = []
        for target in targets:
            if target in others or not site.scope.holds(target.address):
                wanted.append(target)
            elif not site.links.is_put_aside(target) and site.sampler.takes_machine_link(target.address):
                site.machine_links.add(target.address)
                wanted.append(target)
            else:
                site.links.put_aside(target, _MACHINE_LINK)
        return wanted

    def _is_new_real_page(self, address: str) -> bool:
        site = self._site
        if address in site.admitted or address in site.machine_links or not site.may_be_page(address):
            return False
        sort = form_of(address).sort
        return sort is Sort.CONTENT or (sort is Sort.UNKNOWN and site.sampler.is_content(address))

    def _request(self, targets: list[RemoteTarget], parent: str) -> None:
        for target in targets:
            self._site.links.take_up(target)
            self._schedule.add(target, parent)


def _targets_of(reading: Reading, destinations: frozenset[str]) -> list[RemoteTarget]:
    targets = (reading.targets.get((destination, Kind.HTML)) for destination in destinations)
    return [target for target in targets if isinstance(target, RemoteTarget)]
