"""Which of git's renames can be trusted.

Two pages made from one template are alike enough for git to pair them. So a rename is sure only if every step of it
kept the file's name, its title or its contents.
"""

import re
from functools import cache
from typing import NamedTuple

from unrot import lazy
from unrot.extract.formats import WITH_ANCHORS, Formats
from unrot.suggest.names import GENERIC_NAMES, is_index, page_name, words_of
from unrot.urls import paths
from unrot.workspace.git_log import Departure, Log

_TITLE_REACH = 20_000  # characters from the start of a file
_FRONT_MATTER = lazy.pattern(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?\n)\1", re.DOTALL)
_TITLE_FIELD = lazy.pattern(r"^title[ \t]*[:=][ \t]*(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE)
_CODE_AND_COMMENTS = lazy.pattern(r"^(```|~~~).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = lazy.pattern(r"^[#=] +(\S.*)|^(\w.*)\n(?:={3,})[ \t]*$", re.MULTILINE)
_RST_HEADING = lazy.pattern(r"^ *(\S.*)\n([=~^*#+-])\2{2,}[ \t]*$", re.MULTILINE)
_LINK_DESTINATION = lazy.pattern(r"""(?<=\]\()[^)\s]+|(?<=href=")[^"]+|(?<=src=")[^"]+""")


class Move(NamedTuple):
    path: str  # of today
    sure: bool


class Renames:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._is_same_file = cache(self._compare)
        self._folder_moves = cache(self._list_folder_moves)
        self.of_folder = cache(self._vote)

    def of_file(self, path: str) -> Move | None:
        departure = self._log.departure_from(path)
        if departure is None or departure.destination is None:
            return None
        return Move(departure.destination, self.is_sure(departure))

    def is_sure(self, departure: Departure) -> bool:
        """Whether today's file is the one that left."""
        return all(self._is_same_file(step) or self._went_with_its_folder(step) for step in departure.onwards())

    def _compare(self, step: Departure) -> bool:
        if step.new is None:
            return False
        if step.old_blob == step.new_blob or page_name(step.old) == page_name(step.new):
            return True
        before, after = self._log.blobs(step.old_blob, step.new_blob)
        return is_same_file(step.old, before, step.new, after)

    def _went_with_its_folder(self, step: Departure) -> bool:
        """An index page has no name of its own, but the pages beside it may vouch for their folder's new name."""
        if step.new is None or paths.name_of(step.old) != paths.name_of(step.new):
            return False
        return (step.commit, paths.parent(step.new)) in self._folder_moves(paths.parent(step.old))

    def _list_folder_moves(self, folder: str) -> set[tuple[int, str]]:
        """The commits in which a page went unchanged from this folder to another, each with that other folder."""
        return {
            (step.commit, new_folder)
            for step in self._log.departures_under(folder)
            if step.old_blob == step.new_blob
            and paths.suffix_of(step.old) in WITH_ANCHORS
            and (new_folder := _new_folder(folder, step.old, step.new))
        }

    def _vote(self, folder: str) -> Move | None:
        """Where most of its files went, each keeping its place in it."""
        departures = self._log.departures_under(folder)
        votes: dict[str, list[Departure]] = {}
        for departure in departures:
            if new_folder := _new_folder(folder, departure.old, departure.destination):
                votes.setdefault(new_folder, []).append(departure)
        moved = sum(departure.destination is not None for departure in departures)
        for new_folder, voters in votes.items():
            if 2 * len(voters) > moved:
                return Move(new_folder, self._is_same_folder(folder, new_folder, voters))
        return None

    def _is_same_folder(self, folder: str, new_folder: str, voters: list[Departure]) -> bool:
        first = min(voters, key=lambda departure: departure.commit)
        # Files that were deleted before the move began were no longer part of the folder.
        members = [departure for departure in self._log.departures_under(folder) if departure.commit >= first.commit]
        keeps_its_name = paths.name_of(folder) == paths.name_of(new_folder)
        # A link to a folder shows its index page, so that page decides.
        for page in members:
            if paths.parent(page.old) != folder or not is_index(page.old):
                continue
            if now := page.destination:
                return paths.parent(now) == new_folder and is_index(now) and self.is_sure(page)
            if not keeps_its_name:
                return False
        if not keeps_its_name and self._log.existed_before(first, new_folder):
            return False  # Its files were put into another folder, which has a subject of its own.
        sure_votes = sum(map(self.is_sure, voters))
        return 2 * sure_votes > len(members) or (keeps_its_name and sure_votes > 1)


def is_same_file(old_path: str, old_bytes: bytes, new_path: str, new_bytes: bytes) -> bool:
    """Whether a rename kept the file's name, its title or its contents."""
    if page_name(old_path) == page_name(new_path) or (old_bytes and old_bytes == new_bytes):
        return True
    before, after = _text(old_bytes), _text(new_bytes)
    old_titles, new_titles = titles_of(old_path, before), titles_of(new_path, after)
    if old_titles == new_titles and any(title not in GENERIC_NAMES for title in old_titles):
        return True
    # A line that gains nothing but a new destination or indent is still the same line.
    old_lines, new_lines = _lines(before), _lines(after)
    return bool(old_lines) and old_lines == new_lines


def _new_folder(folder: str, old: str, new: str | None) -> str | None:
    """The folder in which a file has the place that it had in `folder`."""
    place = old.removeprefix(folder)
    return new.removesuffix(place) if new and new.endswith(place) else None


def _text(blob: bytes) -> str:
    return blob.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def titles_of(path: str, text: str) -> list[str]:
    """All that a page calls itself. A site may give every page the same `<title>`, so its heading counts too."""
    format, text = Formats().of_suffix(paths.suffix_of(path)), text[:_TITLE_REACH]
    titles = []
    if front_matter := _FRONT_MATTER.match(text):
        titles += _TITLE_FIELD.findall(front_matter[2])
        text = text[front_matter.end() :]
    if format == "html":
        from unrot.extract.html import read_outline

        outline = read_outline(text.encode(errors="replace"), "utf-8")
        titles += (outline.title, outline.heading)
    elif format == "rst" and (heading := _RST_HEADING.search(text)):
        titles.append(heading[1])
    elif format in ("markdown", "mdx", "asciidoc") and (heading := _HEADING.search(_CODE_AND_COMMENTS.sub("", text))):
        titles.append(heading[1] or heading[2])
    return list(dict.fromkeys(words_of(title) for title in titles if words_of(title)))


def _lines(text: str) -> list[list[str]]:
    return [line.split() for line in _LINK_DESTINATION.sub("", text).split("\n") if line.strip()]
