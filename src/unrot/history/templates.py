"""Tells the places of a link that one edit of a template mends from those that somebody wrote by hand."""

from collections import defaultdict
from collections.abc import Sequence

from unrot.model import Occurrence
from unrot.urls import paths, web

_MANY_PAGES = 10
_LEAST_HALF = 5  # On a smaller site, half the pages is no sign of a template.


def split_places(places: Sequence[Occurrence], all_pages: int) -> tuple[list[list[Occurrence]], list[Occurrence]]:
    """The places that each template makes, and the others."""
    by_region: dict[str, list[Occurrence]] = defaultdict(list)
    # A template that marks no header or footer still gives its link the same words on every page.
    by_text: dict[str | None, list[Occurrence]] = defaultdict(list)
    for at in filter(_may_be_built, places):
        if at.region:
            by_region[at.region].append(at)
        else:
            by_text[at.text].append(at)
    templates: list[list[Occurrence]] = []
    in_regions = [at for group in by_region.values() for at in group]
    if _page_count(in_regions) >= _MANY_PAGES or _is_on_half(in_regions, all_pages):
        templates += by_region.values()
    templates += (group for group in by_text.values() if _is_on_half(group, all_pages))
    made = {at.position for group in templates for at in group}
    return templates, [at for at in places if at.position not in made]


def _may_be_built(at: Occurrence) -> bool:
    """A link in a Markdown file or any other source stands in that very file, however many others have it too."""
    return at.source.startswith(web.WEB) or paths.suffix_of(at.source) in ("html", "htm")


def _is_on_half(places: Sequence[Occurrence], all_pages: int) -> bool:
    pages = _page_count(places)
    # A few HTML files in a folder are as likely written by hand as built.
    least = _LEAST_HALF if all(at.source.startswith(web.WEB) for at in places) else _MANY_PAGES
    return pages >= least and 2 * pages >= all_pages


def _page_count(places: Sequence[Occurrence]) -> int:
    return len({at.source for at in places})
