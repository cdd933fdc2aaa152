"""Where a page's headings and labels stand, and which links lead to each.

A check needs only the names of a page's anchors, so no parser keeps their places. The patterns here find what looks
like a heading or a label. The page's site then says what it would call each one, and a name counts only if the page
really has it. So no generator's rule for slugs is repeated here.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.asciidoc.titles import section_id
from unrot.extract.content import PLAIN, Cursor, blank_out
from unrot.extract.failures import as_input_error
from unrot.extract.formats import FORMATS
from unrot.extract.markdown import FRONT_MATTER
from unrot.extract.masked_source import without_code
from unrot.extract.rst import normal_name
from unrot.extract.slugs import EXPLICIT_ID, docutils_id, github_slug
from unrot.lsp.analysis import Analysis
from unrot.model import Anchors, Decided, Kind, LocalFragment, Outcome, Span, Use
from unrot.reasons import Reason
from unrot.resolve.fragments import judge_fragment, names_an_element
from unrot.sites.site import Site
from unrot.suggest.forms import generator_of
from unrot.urls import paths, web

_ATX = lazy.pattern(
    r"^[ >\t]*+(?P<heading>#{1,6}[ \t]++(?P<text>\S.*?)(?:[ \t]+#+)?(?:[ \t]*\{[:/* ]*[#.][^{}\n]*\})?)[ \t]*$", re.M
)
_SETEXT = lazy.pattern(r"^(?P<heading>(?P<text>[^\s#>|<-].*?)[ \t]*\n(?P<under>=+|-{2,}))[ \t]*$", re.M)
_RST_TITLE = lazy.pattern(
    r"^(?P<heading>(?:(?P<over>(?P<top>[!-/:-@\[-`{-~])(?P=top)++)[ \t]*\n[ \t]*)?(?P<text>\S.*?)[ \t]*\n"
    r"(?P<under>(?P<bottom>[!-/:-@\[-`{-~])(?P=bottom)++))[ \t]*$",
    re.M,
)
_ASCIIDOC_TITLE = lazy.pattern(r"^(?P<heading>(?:\[[\[#].*\]\n)?={2,6}[ \t]++(?P<text>\S.*?))[ \t]*$", re.M)
_HEADINGS = {"markdown": (_ATX, _SETEXT), "mdx": (_ATX, _SETEXT), "rst": (_RST_TITLE,), "asciidoc": (_ASCIIDOC_TITLE,)}
# An id or a label that is written out. Each alternative has one group, which is the name.
_LABEL = lazy.pattern(
    r"""\s(?:id|name)=["']([^"'\s]+)["']"""  # HTML
    r"|\{[:/* ]*#([^\s{}*]+)"  # an attribute list in Markdown
    r"|^[ \t]*+\.\. +_`?([^`:\n]+)`?:[ \t]*$"  # reStructuredText
    r"|^[ \t]*+\(([^()\n]+)\)=[ \t]*$"  # MyST
    r"|^[ \t]*+:(?:name|label): +(\S.*?)[ \t]*$"  # an option of a directive
    r"|\[\[([\w:.-]+)[\],]|\[#([\w:-]+)|anchor:([\w:.-]+)\[",  # AsciiDoc
    re.M,
)
_ASCIIDOC_ATTRIBUTE = lazy.pattern(r"^:[\w!-]+:.*\n", re.M)
_NUMBERED_ID = lazy.pattern(r"id\d+")  # docutils gives these to whatever has no other name.
_MOST_REPEATS = 100  # of one heading. To number the next one, all the earlier ones are parsed again.


class Place(NamedTuple):
    """A heading or a label."""

    text: str
    span: Span  # of `text`
    names: tuple[str, ...]  # that a fragment can reach it by, the usual one first
    is_heading: bool
    rules: tuple[Span, ...] = ()  # the lines that are drawn above and below a title


class Destination(NamedTuple):
    """Where a local link leads."""

    path: str
    fragment: str
    is_label: bool  # whether the fragment is a name in the whole project


def destination_of(use: Use) -> Destination | None:
    """None for a link that leads to no file. The file need not have the fragment."""
    link, target = use
    if isinstance(target, LocalFragment):
        return Destination(target.page.path, web.unescape(target.fragment), False)
    if not isinstance(target, Decided) or not target.url:
        return None
    fragment = web.unescape(target.url.partition("#")[2])
    if target.path and target.verdict.outcome is Outcome.OK:
        return Destination(target.path, fragment, bool(fragment) and link.kind is not Kind.HTML)
    # A link to a place in its own page names no path, and neither does one that a comment hides from the reports.
    is_own_or_ignored = not target.path and target.verdict.reason is not Reason.EXCLUDED
    if is_own_or_ignored and target.url.startswith("file:///"):
        return Destination(paths.path_of(target.url), fragment, link.kind is Kind.LABEL)
    return None


def labels_of(site: Site, prefix: str = "") -> dict[str, str]:
    """The project's labels that start with the prefix, less that prefix, each with the file that holds it."""
    generator = generator_of(site)
    labels = generator.spec.labels(generator) if generator and generator.spec.labels else {}
    return {label.removeprefix(prefix): file for label, file in labels.items() if label.startswith(prefix)}


class Outline:
    """The places of one text of a page, in order."""

    def __init__(self, analysis: Analysis, path: str, text: str | None = None) -> None:
        """`text` has line feeds for line ends. Without it, the page's present text is taken."""
        self._document = analysis.document_for(path)
        self._site = analysis.index.site_of(self._document)
        self._text = analysis.tree.text(path) if text is None else text
        self._anchors = self._anchors_in(self._text)
        has_anchors = FORMATS[self._document.format].has_anchors
        found = [*self._headings(), *self._labels()] if has_anchors else []
        self.places: Sequence[Place] = sorted(found, key=lambda place: place.span)

    def place_at(self, line: int, column: int) -> Place | None:
        """The label that stands at this position, or else the heading or the label in its line."""
        in_line = [place for place in self.places if place.span.line == line]
        under_cursor = (place for place in in_line if place.span.column <= column <= place.span.end_column)
        return next(under_cursor, None) or next((one for one in in_line if one.is_heading or len(in_line) == 1), None)

    def place_for(self, destination: Destination) -> Place | None:
        """A label comes before a heading of the same name, since it is the more exact."""
        reached = [place for place in self.places if self.leads_to(destination, place)]
        return min(reached, key=lambda place: place.is_heading, default=None)

    def leads_to(self, destination: Destination, place: Place) -> bool:
        fragment = destination.fragment
        if not names_an_element(fragment):
            return False
        if destination.is_label:
            label, own = normal_name(fragment), normal_name(place.text)
            # Sphinx may make a label of each title, with its document's name in front.
            if label == own or (place.is_heading and label.endswith(f":{own}")):
                return True
        anchors = Anchors(frozenset(place.names), self._anchors.any_case, slug=self._anchors.slug)
        return judge_fragment(fragment, anchors) is None

    def _anchors_in(self, text: str) -> Anchors:
        assert self._site
        path, format = self._document.path, self._document.format
        try:
            with as_input_error():
                return self._site.anchors(path, format, self._site.read(path, format, text.encode(), PLAIN))
        except InputError:
            return Anchors(frozenset())

    def _searched(self) -> str:
        """Without what only looks like markup."""
        is_markdown = self._document.format in ("markdown", "mdx")
        return without_code(blank_out(FRONT_MATTER, self._text)) if is_markdown else self._text

    def _headings(self) -> Iterator[Place]:
        searched = self._searched()
        patterns = _HEADINGS.get(self._document.format, ())
        matches = sorted((one for pattern in patterns for one in pattern.finditer(searched)), key=re.Match.start)
        # In AsciiDoc, a page's attributes say how its ids are made.
        preamble = "".join(_ASCIIDOC_ATTRIBUTE.findall(searched)) if self._document.format == "asciidoc" else ""
        of_any_page = self._anchors_in(preamble).names

        def names_of(headings: Sequence[str]) -> frozenset[str]:
            names = self._anchors_in("\n\n".join([preamble, *headings, ""])).names
            return frozenset(name for name in names if not _NUMBERED_ID.fullmatch(name))

        namesakes: dict[frozenset[str], list[str]] = {}
        cursor = Cursor(self._text)
        for match in matches:
            heading, text = self._text[slice(*match.span("heading"))], self._text[slice(*match.span("text"))]
            # A theme's own ids, such as `content`, may be a heading's too.
            names = names_of([heading]) - (of_any_page - {github_slug(text)})
            earlier = namesakes.setdefault(names, [])
            if names and earlier and len(earlier) < _MOST_REPEATS:
                names = names_of([*earlier, heading]) - names_of(earlier)
            earlier.append(heading)
            spans = {
                group: Span(*cursor.at(match.start(group)), *cursor.at(match.end(group)))
                for group in ("over", "text", "under")
                if match.groupdict().get(group)
            }
            usual_first = _usual_first(names & self._anchors.names, heading, text)
            yield Place(text, spans.pop("text"), usual_first, is_heading=True, rules=tuple(spans.values()))

    def _labels(self) -> Iterator[Place]:
        # MyST writes its directives as fences, so a label may stand in what looks like code.
        cursor = Cursor(self._text)
        for match in _LABEL.finditer(self._text):
            group = match.lastindex or 0
            label = match[group]
            spellings = dict.fromkeys((label, label.lower(), docutils_id(label)))
            if names := tuple(name for name in spellings if name in self._anchors.names):
                span = Span(*cursor.at(match.start(group)), *cursor.at(match.end(group)))
                yield Place(label, span, names, is_heading=False)


def _usual_first(names: frozenset[str], heading: str, text: str) -> tuple[str, ...]:
    """A site may accept several, where its version leaves the rule for slugs in doubt."""
    own = EXPLICIT_ID.search(heading)
    usual = (own and own[1], section_id(text, "_", "_"), github_slug(text))
    return tuple(sorted(names, key=lambda name: (usual.index(name) if name in usual else len(usual), name)))
