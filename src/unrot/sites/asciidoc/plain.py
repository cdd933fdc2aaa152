"""AsciiDoc with no site generator: as the asciidoctor command converts it, or as GitHub shows it."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from unrot import lazy
from unrot.extract.asciidoc import NO_TITLE, destination_of, github_ids
from unrot.extract.asciidoc.document import Macro, Reference
from unrot.extract.asciidoc.preprocessor import Source
from unrot.extract.content import Content, Ref, Syntax
from unrot.model import Doubt, Kind
from unrot.sites.asciidoc import SUFFIXES, AsciiDocRules, Reading
from unrot.sites.site import Site
from unrot.sites.tree import confined, files_under
from unrot.urls import paths, web

_TEMPLATE_CALL = lazy.pattern(r"^\{\{\w+\}\}$", re.MULTILINE)
_ON_GITHUB = {"env": "github", "env-github": "", "outfilesuffix": ".adoc", "idprefix": "@", "idseparator": "-@"}


class PlainAsciiDoc(AsciiDocRules):
    def __init__(self, site: Site) -> None:
        super().__init__(site, confined(site.tree, site.root))

    @cached_property
    def _all_files(self) -> list[str]:
        root = self.site.root
        files = list(files_under(self.tree, root))
        if self.tree.repository_root(root) is None:  # The user may have named only a book's folder of chapters.
            for folder in paths.ancestors(paths.parent(root))[:2]:
                files += (paths.join(folder, name) for name in sorted(self.tree.entries(folder)))
        return files

    def files(self) -> Iterator[str]:
        return (file for file in self._all_files if paths.suffix_of(file) in SUFFIXES)

    def included_file(self, includer: str, target: str) -> str | None:
        return None if "://" in target else paths.join("/" if target[:1] == "/" else paths.parent(includer), target)

    def identity_of(self, file: str) -> str:
        return self.tree.real(file)

    def builds(self, main: str) -> Sequence[Mapping[str, str]]:
        name, dot, suffix = paths.name_of(main).rpartition(".")
        usual = {"docdir": paths.parent(main), "docfile": main, "docname": name, "docfilesuffix": dot + suffix}
        return [usual, usual | _ON_GITHUB]

    def destination(self, main: str, page: str, reference: Reference) -> Ref:
        destination, kind = destination_of(reference)
        folder = paths.parent(page if kind is Kind.INCLUDE else main)
        if destination.startswith(f"{paths.parent(main)}/"):  # It starts with {docdir}.
            folder = "/"
        elif folder == paths.parent(page) or destination[:1] in "#/{" or web.parse(destination):
            return destination, kind
        path, hash_sign, fragment = destination.partition("#")
        return posixpath.relpath(paths.join(folder, path), paths.parent(page)) + hash_sign + fragment, kind

    def readings_of(self, source: Source, reads_code: bool) -> list[Reading]:
        """GitHub shows a chapter by itself too, so that reading counts as well."""
        within = self.readings_within(self.ancestors_of(source.file), source, reads_code)
        alone = self.readings_as_main(source.file, source, reads_code)
        if any(reading.is_sure for reading in within):
            alone = [reading._replace(is_sure=False) for reading in alone]
        return sorted([*within, *alone], key=lambda reading: not reading.is_sure)

    def content(self, source: Source, readings: Sequence[Reading], syntax: Syntax) -> Content:
        content = super().content(source, readings, syntax)
        for reading in readings:
            if reading.main == source.file:
                content.ids |= github_ids(reading.document)
        if _is_loose_chapter(readings):
            content.doubts.append(NO_TITLE)
        if call := _TEMPLATE_CALL.search(source.text):
            content.doubts.append(Doubt(f"a template may put it in place of {call[0]}"))
        return content

    def may_be_elsewhere(self, page: str, reference: Reference, readings: Sequence[Reading]) -> bool:
        """A chapter's images are sought in a folder that its main document names, so any namesake may be the one."""
        if reference.macro not in (Macro.IMAGE, Macro.MEDIA) or not _is_loose_chapter(readings):
            return False
        return paths.name_of(reference.target) in self._names

    @cached_property
    def _names(self) -> set[str]:
        return set(map(paths.name_of, self._all_files))


def _is_loose_chapter(readings: Sequence[Reading]) -> bool:
    """Whether no document with a title is known to show the file."""
    return not any(reading.document.has_title for reading in readings)
