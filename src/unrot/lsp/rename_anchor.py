"""Renames a heading or a label, with every link to it.

The new text is written first, and the page's site says what each of its anchors is called afterwards. A repeated
heading can change its number too. Then the links are rewritten, and the whole edit is proved in a new analysis. If a
link would break or lead elsewhere, nothing is renamed.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from lsprotocol import types

from unrot.config.checkout import lies_within
from unrot.errors import UnrotError
from unrot.extract.asciidoc.titles import section_id
from unrot.extract.content import unix_newlines
from unrot.extract.rst import normal_name
from unrot.extract.slugs import docutils_id, github_slug
from unrot.fix.layout import Layout, Replacement, width
from unrot.lsp.analysis import Analysis
from unrot.lsp.buffers import encoded
from unrot.lsp.places import Destination, Outline, Place
from unrot.lsp.project import Project
from unrot.lsp.targets import file_of, link_at, links_into
from unrot.lsp.text import Text
from unrot.model import Kind, Link, Outcome, Use
from unrot.urls import web

_SLUG_RULES: tuple[Callable[[str], str], ...] = (github_slug, docutils_id, lambda text: section_id(text, "", "_"))


class Subject(NamedTuple):
    """What is renamed."""

    path: str
    place: Place
    at_cursor: types.Range  # the place itself, or the link that leads there


def subject_at(project: Project, path: str, position: types.Position) -> Subject | None:
    analysis, text = project.exact(), project.text_of(path)
    use = link_at(analysis, path, text, position)
    destination = use and file_of(analysis, path, use)
    if use and destination and destination.fragment:
        page = analysis.tree.real(destination.path)
        # A link must not lead an edit out of the checkout.
        place = Outline(analysis, page).place_for(destination) if lies_within(page, analysis.checkout) else None
        return place and Subject(page, place, text.range_between(*text.extent_of_link(use.link)))
    place = Outline(analysis, path).place_at(*text.place_of(position))
    return place and Subject(path, place, text.range_between(*text.extent_of(place.span)))


def rename_anchor(project: Project, path: str, position: types.Position, new_name: str) -> dict[str, Text]:
    """The new text of each file that changes. Raises `UnrotError` if the rename cannot be made safely."""
    subject = subject_at(project, path, position)
    if subject is None:
        raise UnrotError("there is no heading or label here")
    if not new_name.strip() or re.search(r"[\r\n]", new_name):
        raise UnrotError("the new name must be one line of text")
    return _Rename(project, subject, new_name.strip()).texts()


class _Rename:
    """Keeps the replacements for each file. Their offsets always count in the text before the rename."""

    def __init__(self, project: Project, subject: Subject, new: str) -> None:
        self._project = project
        self._before = project.whole_checkout()
        self._path = subject.path
        self._old = subject.place
        self._new = new
        self._replacements: dict[str, set[Replacement]] = {}

    def texts(self) -> dict[str, Text]:
        self._refuse_a_label_that_is_taken()
        self._rename_the_place()
        old_outline = Outline(self._before, self._path)
        new_outline = Outline(self._before, self._path, unix_newlines(self._edited(self._path).content))
        if len(old_outline.places) != len(new_outline.places):
            raise UnrotError(f"{self._new!r} cannot be the name of a {'heading' if self._old.is_heading else 'label'}")
        heirs = dict(zip(old_outline.places, new_outline.places, strict=True))
        for source, use, destination in links_into(self._before, self._path, through_includes=True):
            place = old_outline.place_for(destination)
            if place and not new_outline.leads_to(destination, heirs[place]):
                self._repoint(source, use.link, destination, place, heirs[place])
        self._rename_references_by_name()
        texts = {path: self._edited(path) for path in self._replacements}
        self._prove(texts)
        return texts

    def _text(self, path: str) -> Text:
        return self._project.text_of(path, self._before)

    def _replace(self, path: str, start: int, end: int, new: str) -> None:
        self._replacements.setdefault(path, set()).add(Replacement(start, end, new))

    def _refuse_a_label_that_is_taken(self) -> None:
        """The links of its present holder would come here, or these would go there."""
        site = self._before.index.site_of(self._before.document_for(self._path))
        if self._old.is_heading or site is None or normal_name(self._new) == normal_name(self._old.text):
            return
        old, new = (site.find_label(self._path, "", name, Kind.LABEL) for name in (self._old.text, self._new))
        is_label_of_project = old is not None and old.verdict.outcome is Outcome.OK
        is_taken = is_label_of_project and new is not None and new.verdict.outcome is Outcome.OK
        if is_taken or any(self._new in place.names for place in Outline(self._before, self._path).places):
            raise UnrotError(f"{self._new!r} is in use already")

    def _rename_the_place(self) -> None:
        text = self._text(self._path)
        self._replace(self._path, *text.extent_of(self._old.span), self._new)
        for rule in self._old.rules:
            start, end = text.extent_of(rule)
            spare = max(end - start - width(self._old.text), 0)
            self._replace(self._path, start, end, text.content[start] * (max(width(self._new), 2) + spare))

    def _repoint(self, source: str, link: Link, destination: Destination, old: Place, new: Place) -> None:
        text = self._text(source)
        start, end = text.extent_of_link(link)
        written = text.content[start:end]
        if _names_the_text(link, destination, old):
            spelt = _last(_spelling(old.text), written)
            name = new.text if link.kind is Kind.LABEL else web.escape(web.UNSAFE_IN_FRAGMENT, new.text)
        else:
            spelt = _last(_spelling(destination.fragment), written)
            is_escaped = spelt is not None and not destination.fragment.isascii() and spelt[0].isascii()
            unsafe = r"[^a-zA-Z0-9_.:~-]" if is_escaped else web.UNSAFE_IN_FRAGMENT
            name = web.escape(unsafe, _name_like(destination.fragment, old, new))
        if not (spelt and name):
            raise self._refusal(source, link)
        self._replace(source, start + spelt.start(), start + spelt.end(), name)

    def _refusal(self, source: str, link: Link) -> UnrotError:
        place = f"{self._before.document_for(source).source}:{link.line}"
        return UnrotError(f"nothing was renamed, since the link at {place} could not be updated")

    def _rename_references_by_name(self) -> None:
        """In reStructuredText, `Title`_ leads to a place in its own page. It is listed as a link only if it fails."""
        if self._before.document_for(self._path).format != "rst":
            return
        text = self._text(self._path)
        name = _spelling(self._old.text)
        is_one_word = re.fullmatch(r"\w+(?:[-.+:]\w+)*", self._new)
        for found in re.finditer(rf"(?i)`{name}`_(?!\w)|(?<![\w`.:/-]){name}_(?!\w)|(?<=<){name}_(?=>`)", text.content):
            is_embedded = text.content.startswith(">`", found.end())
            needs_quotes = found[0].startswith("`") or not (is_one_word or is_embedded)
            self._replace(self._path, *found.span(), f"`{self._new}`_" if needs_quotes else f"{self._new}_")

    def _edited(self, path: str) -> Text:
        text, document = self._text(path), self._before.document_for(path)
        replacements = sorted(self._replacements[path])
        # The layout keeps a table's cells in line, but it would take a longer title for a mistake.
        titles = [one for one in replacements if path == self._path and self._is_in_the_place(text, one)]
        others = [one for one in replacements if one not in titles]
        content = text.content
        for start, end, new in reversed(titles):
            content = content[:start] + new + content[end:]
            growth = len(new) - (end - start)
            others = [one if one.start < start else _moved(one, growth) for one in others]
        edited = Layout(content, document.format).apply(others)
        if edited is None:
            raise UnrotError(f"{document.source}: the new name does not fit in a table or a title")
        return text.with_content(edited)

    def _is_in_the_place(self, text: Text, replacement: Replacement) -> bool:
        extents = map(text.extent_of, (self._old.span, *self._old.rules))
        return (replacement.start, replacement.end) in extents

    def _prove(self, texts: Mapping[str, Text]) -> None:
        after = self._before.of_every_link({path: encoded(text.content) for path, text in texts.items()})
        sources = {source for source, _, _ in links_into(self._before, self._path, through_includes=True)}
        for path in sorted({*sources, *texts}):
            known = {_key(use) for use in _faulty(self._before, path)}
            if harmed := next((use for use in _faulty(after, path) if _key(use) not in known), None):
                raise self._refusal(path, harmed.link)


def _faulty(analysis: Analysis, path: str) -> list[Use]:
    return [fault.use for fault in analysis.faults_of(analysis.document_for(path), {})]


def _key(use: Use) -> tuple[int, str]:
    return use.link.line, use.link.destination


def _moved(replacement: Replacement, distance: int) -> Replacement:
    return Replacement(replacement.start + distance, replacement.end + distance, replacement.text)


def _spelling(name: str) -> str:
    """A pattern for a name, with any white space between its words, and with or without percent-encoding."""
    letters = (
        r"(?:\s+|%20)" if letter == " " else f"(?:{re.escape(letter)}|{web.escape('(?s).', letter)})" for letter in name
    )
    return "".join(letters)


def _last(pattern: str, text: str) -> re.Match[str] | None:
    matches = list(re.finditer(pattern, text, re.IGNORECASE))
    return matches[-1] if matches else None


def _name_like(fragment: str, old: Place, new: Place) -> str:
    """Where a site may spell a heading's anchor in several ways, a link keeps to the way that it used."""
    by_same_rule = (rule(new.text) for rule in _SLUG_RULES if rule(old.text) == fragment)
    return next((name for name in (*by_same_rule, *new.names) if name in new.names), "")


def _names_the_text(link: Link, destination: Destination, old: Place) -> bool:
    """Whether the link spells out a label's or a heading's own text, where others have its slug."""
    if not destination.is_label:
        return False
    if link.written.startswith("["):  # With autorefs, `[Some heading][]` and `[text][some-heading]` both work.
        return link.written.endswith("[]") or destination.fragment not in old.names
    return normal_name(destination.fragment).endswith(normal_name(old.text))
