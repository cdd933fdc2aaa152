"""Names that look like a slip in one of the site's own. An unknown plugin or component is not taken to make them."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.sites.generator import Generator
from unrot.sites.spec import per_site
from unrot.urls import paths

_HEADING_SIGN = lazy.pattern(r"^#{2,6} ", re.MULTILINE)
_QUOTED = lazy.pattern(r"""["']([\w -]{1,100})["']""")
_MOST_WORDS = 12
_MOST_COMPARED = 50
_LEAST_LIKENESS = 0.8


class Lookalikes:
    """Tells whether a name is one of these with a typo, or as it was before it gained a word."""

    def __init__(self, names: Iterable[str]) -> None:
        self._older: set[str] = set()
        self._by_end: dict[str, list[str]] = {}  # A typo leaves the first two letters or the last two as they are.
        for name in names:
            self._older.update(_older_forms(_words(name)))
            for end in {name[:2], name[-2:]}:
                self._by_end.setdefault(end, []).append(name)

    def __contains__(self, name: str) -> bool:
        return "-".join(_words(name)) in self._older or self.has_typo_of(name)

    def has_typo_of(self, name: str) -> bool:
        candidates = {one for end in (name[:2], name[-2:]) for one in self._by_end.get(end, [])[:_MOST_COMPARED]}
        # Another number makes another page of a series, as with v1 and v2.
        numbers = re.findall(r"\d+", name)
        others = [one for one in candidates if abs(len(one) - len(name)) <= 2 and re.findall(r"\d+", one) == numbers]
        return bool(get_close_matches(name, others, n=1, cutoff=_LEAST_LIKENESS))


@per_site
def _pages_by_folder(site: Generator) -> dict[str, Lookalikes]:
    names: dict[str, list[str]] = {}
    for url in site.urls.values():
        folder, _, name = url.rstrip("/").removesuffix(".html").rpartition("/")
        names.setdefault(folder, []).append(name)
    return {folder: Lookalikes(pages) for folder, pages in names.items()}


def nearly_names_a_page(site: Generator, url: str) -> bool:
    """Whether a page with a source lies in the same folder, under nearly this name."""
    folder, _, name = url.rstrip("/").removesuffix(".html").rpartition("/")
    return not paths.suffix_of(name).isalpha() and name in _pages_by_folder(site).get(folder, ())


def any_name_but_near_misses(masked: MaskedSource) -> str:
    """A pattern for `Doubt.names`. A name that the page quotes stays in doubt, since a component may be given it."""
    headings = (masked.text[sign.end() : sign.end() + 200] for sign in _HEADING_SIGN.finditer(masked.prose))
    forms = {form for text in headings for form in _older_forms(_words(text.partition("\n")[0]))}
    forms -= {"-".join(_words(text)) for text in _QUOTED.findall(masked.text)}
    return f"(?!(?:{'|'.join(sorted(forms))})$).*" if forms else ".*"


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _older_forms(words: list[str]) -> Iterator[str]:
    """The name before it gained a word, or in the other of singular and plural."""
    if not 0 < len(words) <= _MOST_WORDS:
        return
    whole = "-".join(words)
    yield whole.removesuffix("s") if whole.endswith("s") else f"{whole}s"
    if len(words) == 2:  # The second word alone is too often the name of something else, as in "Setting timeout".
        yield words[0]
    elif len(words) > 2:
        yield from ("-".join(words[:gap] + words[gap + 1 :]) for gap in range(len(words)))
