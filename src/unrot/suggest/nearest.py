"""The file or the heading that a name was meant to be, at a cost that does not grow with the number of faults.

Names that merely look alike are often of different things, as `enable-metrics` and `disable-metrics` are. So a name
counts only if it is the same name written another way: with other separators or accents, with one slip of the hand, or
with its words in other forms. A heading may also have gained or lost a few words. No word may stand for another.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from unrot import lazy
from unrot.model import Anchors
from unrot.suggest.names import is_index, is_misspelling, numbers_in, words_of
from unrot.suggest.page_words import Words, stems_of
from unrot.urls import web

_COMPARISONS = 300_000  # about a second's worth
_LONGEST_NAME = 200
_PICTURES = frozenset(("png", "jpg", "jpeg", "gif", "svg", "webp", "avif"))
_PAGES = frozenset(("", "md", "mdx", "markdown", "rst", "adoc", "html", "htm"))
_NEGATIONS = frozenset(("no", "not", "non", "without"))
# Any page may have a picture of such a name, so the name does not say what it shows.
_ANY_PICTURE = lazy.pattern(
    r"(?:(?:image|img|pic|picture|photo|screen|shot|screenshot|fig|figure|diagram|step|untitled|unnamed|cover|banner"
    r"|thumbnail|featured|preview|example|demo|result|output|overview|architecture|[a-z]\b|\d+) ?)*"
)
_ASSET_FOLDERS = frozenset(("images", "image", "img", "imgs", "assets", "media", "static", "figures", "pictures"))
# The kinds of likeness, from the closest.
_RESPELT, _MISSPELT, _SAME_WORDS, _MORE_WORDS = range(4)


class AnchorMatch(NamedTuple):
    name: str
    is_sure: bool  # whether it alone matches but for letter case


class _Name(NamedTuple):
    words: tuple[str, ...]
    letters: str  # and digits
    stems: Words


class Nearest:
    def __init__(self) -> None:
        self._left = _COMPARISONS

    def among(self, name: str, choices: Collection[str]) -> str | None:
        """A picture may have changed its format, and a page its markup."""
        if not self._can_afford(name, choices):
            return None
        stem, kind = _split(name)
        alike = {one: _split(one)[0] for one in choices if _split(one)[1] == kind and one != name}
        # A folder is often named as the page beside it is.
        alike = {one: text for one, text in alike.items() if f"{one}.{name.rpartition('.')[2]}" not in alike}
        slips = (one for one in choices if _split(one)[0] == stem and is_misspelling(name, one))
        return _only_closest(stem, alike, _SAME_WORDS) or min(slips, default=None)

    def anchor(self, fragment: str, anchors: Anchors) -> AnchorMatch | None:
        name = web.unescape(fragment).lower()
        alike = [one for one in anchors.names if one.lower() == name] if self._left > 0 else []
        self._left -= len(anchors.names) // 50
        if alike:
            return AnchorMatch(min(alike), is_sure=len(alike) == 1)
        if not self._can_afford(name, anchors.names):
            return None
        names = {one.removeprefix("user-content-") for one in anchors.names}
        match = _only_closest(name.removeprefix("user-content-"), {one: one for one in names}, _MORE_WORDS)
        return AnchorMatch(match, is_sure=False) if match else None

    def _can_afford(self, name: str, choices: Collection[str]) -> bool:
        if len(name) > _LONGEST_NAME or self._left < len(choices):
            return False
        self._left -= len(choices)
        return True


def related_namesakes(path: str, namesakes: Sequence[str]) -> list[str]:
    """Of the files that have a missing file's name, those that may be the same file.

    A name that is rare and says what the file holds is enough. Otherwise the folders have to agree: the link is only
    some levels off, or the file's own folder has moved with it.
    """
    *folders, name = path.lower().split("/")
    stem, kind = _split(name)
    is_telling = not (kind == "picture" and _ANY_PICTURE.fullmatch(words_of(stem)))
    if is_telling and (len(namesakes) == 1 or len(words_of(stem).split()) > 1):
        return list(namesakes)
    own = [folder for folder in folders if folder not in _ASSET_FOLDERS]
    related = []
    for namesake in namesakes:
        *other_folders, other_name = namesake.lower().split("/")
        if is_index(other_name) and not is_index(name):
            other_folders.pop()
        other = [folder for folder in other_folders if folder not in _ASSET_FOLDERS]
        if own[-1:] == other[-1:] or set(other) <= set(own) or (is_telling and set(own) <= set(other)):
            related.append(namesake)
    return related


def _split(file_name: str) -> tuple[str, str]:
    """Its name without the suffix, and what kind of file that suffix stands for."""
    stem, dot, suffix = file_name.lower().rpartition(".")
    if not (dot and stem and suffix.isalnum() and not suffix.isdigit()):
        stem, suffix = file_name.lower(), ""
    if suffix in _PICTURES:
        return stem, "picture"
    return stem, "page" if suffix in _PAGES else suffix.replace("yml", "yaml")


def _only_closest(name: str, choices: Mapping[str, str], farthest: int) -> str | None:
    """`choices` has the text to compare for each. Two different names that are as close as each other are no answer."""
    wanted = _parse(name)
    ranked = sorted(
        (distance, choice)
        for choice, text in choices.items()
        if (distance := _distance(wanted, _parse(text))) is not None and distance[0] <= farthest
    )
    closest = [choice for distance, choice in ranked if distance == ranked[0][0]]
    return closest[0] if len({_parse(choices[choice]).letters for choice in closest}) == 1 else None


@lru_cache(maxsize=16384)
def _parse(name: str) -> _Name:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name[:_LONGEST_NAME]))
    words = words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", plain)))
    return _Name(tuple(words.split()), words.replace(" ", ""), stems_of(words))


def _distance(one: _Name, other: _Name) -> tuple[int, int] | None:
    """The kind of likeness of a choice to the wanted name, and how many words only one has. None if unrelated."""
    if not (one.letters and other.letters):
        return None
    if one.letters == other.letters:
        return _RESPELT, 0
    if is_misspelling(one.letters, other.letters):
        changed = [pair for pair in zip(one.words, other.words, strict=False) if pair[0] != pair[1]]
        # One letter is all that tells `figure-a` from `figure-b`, or `get-user` from `set-user`.
        is_another_word = len(changed) == 1 and len(changed[0][0]) == len(changed[0][1]) < 5
        if not is_another_word or sorted(changed[0][0]) == sorted(changed[0][1]):
            return _MISSPELT, 0
    fewer, more = sorted((one.stems, other.stems), key=len)
    if not fewer <= more or (more - fewer) & _NEGATIONS:
        return None
    if fewer == more:
        return (_SAME_WORDS, 0) if numbers_in(one.letters) == numbers_in(other.letters) else None
    if len(other.stems) == 1:  # `types` is the whole of which `mapping-types` was a part.
        return None
    shorter, longer = sorted((len(one.words), len(other.words)))
    return (_MORE_WORDS, len(more - fewer)) if longer <= 2 * shorter else None
