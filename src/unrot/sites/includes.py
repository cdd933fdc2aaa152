"""Which files a site's pages include, and the text that they bring.

What is kept here about a file stays true until its includes change or, if it is included, its text does.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Doubt, Kind
from unrot.sites.site import MARKDOWN
from unrot.urls import paths

if TYPE_CHECKING:
    from unrot.sites.generator import Generator

LINKS_WITHIN_PAGE = lazy.signed(r"""(?:\]\(<?|\]: *|=["']|<)#""", signs=("(#", "<#", ":#", " #", '"#', "'#"))
# Limits for one page. Past any of them, its anchors are in doubt.
_DEEPEST = 8
_MOST_PARTS = 500
_MOST_CHARACTERS = 2**22
_TOO_MUCH = Doubt("the page includes more than is read", pastes_text=True)


class _Include(NamedTuple):
    name: str
    offset: int
    file: str | None  # None if it cannot be found


class _Part(NamedTuple):
    masked: MaskedSource
    includes: list[_Include]


def names_found(pattern: re.Pattern[str], masked: MaskedSource, *, in_code: bool = False) -> Iterator[tuple[int, str]]:
    """The offset and the name of each include that the pattern finds."""
    for match in pattern.finditer(masked.text if in_code else masked.prose):
        name = "".join(filter(None, match.groups())).strip()
        yield max(masked.text.find(name, match.start(), match.end()), match.start()), name


class IncludeGraph:
    def __init__(self, site: "Generator") -> None:
        self._site = site
        self._part = lru_cache(maxsize=256)(self._read_part)

    def candidates(self, page: str, name: str) -> list[str]:
        """The files that an include may mean, in the order that the generator tries them."""
        rule = self._site.spec.includes
        if rule and rule.candidates:
            return rule.candidates(self._site, page, name)
        return [paths.join(paths.parent(page), name)]

    def _includes_in(self, page: str, masked: MaskedSource) -> list[_Include]:
        rule = self._site.spec.includes
        if rule is None or not (rule.listed or rule.pattern.search(masked.text)):  # This spares the masking of code.
            return []
        listed: Iterable[tuple[int, str]]
        if rule.listed:
            listed = rule.listed(self._site, masked)
        else:
            listed = names_found(rule.pattern, masked, in_code=rule.are_fences)
        return [_Include(name, offset, self._site.first_file(self.candidates(page, name))) for offset, name in listed]

    def files_in_text(self, page: str, text: str) -> list[str]:
        """Those that are found. Most pages include nothing, and are spared the masking."""
        rule = self._site.spec.includes
        if rule is None or not rule.pattern.search(text):
            return []
        return [include.file for include in self._includes_in(page, MaskedSource(text)) if include.file]

    def expand(self, page: str, masked: MaskedSource) -> None:
        """Makes a link of each include, and gives the page the headings, ids and definitions that they bring."""
        includes = self._includes_in(page, masked)
        masked.marks += ((one.offset, one.name, Kind.INCLUDE, one.name) for one in includes if one.name)
        characters = 0
        for part in self._parts(includes, {page}):
            if isinstance(part, Doubt):
                masked.doubts.append(part)
            elif len(masked.included) >= _MOST_PARTS or characters > _MOST_CHARACTERS:
                masked.doubts.append(_TOO_MUCH)
                return
            else:
                characters += len(part.text)
                masked.included.append(part.text)
                masked.ids |= part.ids
                masked.doubts += part.doubts

    def _parts(self, includes: list[_Include], chain: set[str]) -> Iterator[MaskedSource | Doubt]:
        for name, _, file in includes:
            if file is None:
                yield Doubt(f"the include {name} may bring it", pastes_text=True)
            elif len(chain) > _DEEPEST:
                yield _TOO_MUCH
            elif file not in chain:
                part = self._part(file)
                yield from self._parts(part.includes, chain | {file})
                yield part.masked

    def _read_part(self, file: str) -> _Part:
        masked = MaskedSource(self._site.tree.text(file))
        includes = self._includes_in(file, masked)
        self._site.prepare(file, masked)
        return _Part(masked, includes)

    @cached_property
    def includers(self) -> dict[str, list[str]]:
        """For each included file, the pages that show its text."""
        tree = self._site.tree
        found: dict[str, list[str]] = {}
        direct: dict[str, set[str]] = {}
        for page in self._site.urls:
            if (real := tree.real(page)) != page:  # A page that is a symbolic link shows its target's text.
                found.setdefault(real, []).append(page)
            if not self._site.spec.includes or paths.suffix_of(page) not in (*MARKDOWN, "rst"):
                continue
            pending, seen = [page], {page}
            while pending:
                file = pending.pop()
                if file not in direct:
                    direct[file] = set(self.files_in_text(file, tree.text(file)))
                for included in direct[file] - seen:
                    found.setdefault(tree.real(included), []).append(page)
                    seen.add(included)
                    pending.append(included)
        return found
