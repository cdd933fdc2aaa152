"""Suggestions for links between files. Each is tried against the site's own rules before it is offered."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.content import decode
from unrot.extract.formats import Formats
from unrot.local.index import Index
from unrot.model import Document, Kind, Occurrence, Outcome, Page, Remedy, Suggestion
from unrot.reasons import Reason
from unrot.resolve.fragments import judge_fragment
from unrot.sites.lookup import look_up
from unrot.sites.site import ResolvedPath, Site
from unrot.suggest.forms import Written, generator_of, link_to, meanings, split
from unrot.suggest.nearest import Nearest, related_namesakes
from unrot.suggest.renames import Move, Renames
from unrot.urls import paths, web
from unrot.urls.paths import absolute
from unrot.workspace.git_log import Departure, Log, recent_log

_STEP = lazy.pattern(r"([^/.:$?]*)[^/:$]*")  # of a path, with the name up to its first dot
_MOST_FILES = 100_000  # that are searched for a namesake
_MOST_NAMESAKES = 100  # Past this, the name says nothing of which file is meant.
_COMMON_NAMES = ("index", "_index", "readme")
# For a fix: how many commits of git's log are read and for how long, and for how many files the headings' history is.
_THOROUGH_COMMITS = 1_000_000
_THOROUGH_SECONDS = 300.0
_THOROUGH_HISTORIES = 1000
_WHOLE_LOGS: WeakKeyDictionary[Index, dict[str, Log]] = WeakKeyDictionary()


def whole_log(index: Index, root: str) -> Log:
    """It is read once for a run, however many rounds `fix` takes."""
    return _WHOLE_LOGS.setdefault(index, {}).setdefault(root, Log(root, _THOROUGH_COMMITS, _THOROUGH_SECONDS))


class _Candidate(NamedTuple):
    path: str
    remedy: Remedy


class _Found(NamedTuple):
    path_to_write: str
    resolved: ResolvedPath
    remedy: Remedy | None  # None if the path is right as it is


class LocalSuggester:
    def __init__(self, index: Index, *, thorough: bool, recent: Log | None = None) -> None:
        """A plain check looks less far back than a fix does, and not at all at earlier headings.

        `recent` is a log that the run has started already.
        """
        self._index = index
        self._tree = index.tree
        self._nearest = Nearest()
        self._histories_left = _THOROUGH_HISTORIES if thorough else 0
        self._thorough = thorough
        self._link_to = cache(link_to)
        self._files: dict[object, _Found | None] = {}
        self.logs: dict[str, Log] = {recent.root: recent} if recent and not thorough else {}
        self._names_under = cache(self._list_names)
        self._headings = cache(self._read_headings)
        self._text_before = cache(lambda log, arrival: decode(log.contents_before(arrival)))
        self._anchor = cache(self._find_anchor)
        self._guess = cache(self._find_namesake)
        self._renames = cache(Renames)
        self._spellings = cache(lambda folder: Counter(name.lower() for name in self._tree.entries(folder)))
        self._real = cache(lambda path: absolute(os.path.realpath(path)))

    def log_of(self, path: str) -> Log | None:
        if (root := self._tree.repository_root(paths.parent(path))) and root not in self.logs:
            self.logs[root] = whole_log(self._index, root) if self._thorough else recent_log(root)
        return self.logs[root] if root else None

    def suggest(self, document: Document, url: str, at: Occurrence, *, is_broken: bool = True) -> Suggestion | None:
        """An unsure link gets a suggestion only from a move."""
        if not is_broken and not self._may_have_moved(document.path, at.link):
            return None
        site, page = self._index.site_of(document), document.path
        if site is None or not (link := split(at.link, Kind(at.kind or 0), site, page)):
            return None
        # Neighbours share most links, and a missing file is often linked with many fragments.
        has_moved = link.path and (log := self.log_of(page)) and log.arrivals_at(page)
        scope = (page, at.link) if has_moved or not link.path else site.scope(page)
        if (key := (site, scope, link._replace(fragment=""), url.partition("#")[0])) not in self._files:
            self._files[key] = self._find_file(site, page, link, url, at.link)
        if not (found := self._files[key]):
            return None
        link = link._replace(path=found.path_to_write)
        resolved = found.resolved
        remedy = found.remedy
        if not self._is_in_checkout(document, site, resolved):
            return None
        if link.fragment and resolved.page:
            fault = judge_fragment(link.fragment[1:], self._index.anchors_of(resolved.page))
            if fault and fault.outcome is Outcome.BROKEN:
                # A navigation file's site cannot read pages.
                name, how = self._anchor(generator_of(site) or site, resolved.page, link.fragment[1:])
                if not name and not remedy:
                    return None
                link = link._replace(fragment=f"#{name}" if name else link.fragment)
                remedy = (remedy or how) if how is Remedy.CASE else Remedy.SIMILAR
        return Suggestion(link.text(), remedy, remedy is not Remedy.SIMILAR) if remedy else None

    def _may_have_moved(self, page: str, link: str) -> bool:
        """A quick test by names, which spares most links the search."""
        log = self.log_of(page)
        if log is None:
            return False
        if self._thorough or log.arrivals_at(page):
            return True
        steps = [step for step in _STEP.findall(web.unescape(link.partition("#")[0])) if step not in ("", "index")]
        return not steps or "{" in link or steps[-1] in log.old_names

    def _is_in_checkout(self, document: Document, site: Site, resolved: ResolvedPath) -> bool:
        """A link must not be a way to learn the names of other files on this machine, or their headings."""
        here = absolute(os.curdir)
        if repository := self._tree.repository_root(paths.parent(document.path)):
            roots = [repository, self._tree.repository_root(here) or repository]  # they differ in a submodule
        else:
            roots = [document.home, site.root, here]
        roots = [self._real(root) for root in roots if paths.inside(document.path, root) is not None]
        files = [resolved.path, resolved.page.path] if resolved.page else [resolved.path]
        return all(any(paths.inside(self._real(file), root) is not None for root in roots) for file in files)

    def _find_file(self, site: Site, page: str, link: Written, url: str, written: str) -> _Found | None:
        resolved = look_up(site, page, link.lookup(link.plain_path), link.kind) if link.path else site.at_file(page)
        if resolved.path != paths.join("/", paths.path_of(url)) and resolved.path != paths.path_of(url).rstrip("/"):
            return None  # a <base>, or a setting of the document, changes what the text means
        if resolved.verdict.outcome is Outcome.OK:
            return _Found(link.path, resolved, None)
        found = self._moved(site, page, link, written) if self._may_have_moved(page, written) else None
        if resolved.verdict.outcome is Outcome.BROKEN:
            found = found or self._respelt(resolved.path, resolved.verdict.reason)
            found = found or self._guess(site, paths.parent(page), resolved.path)
        if not found or not (moved := self._link_to(site, page, found.path, link)):
            return None
        if found.remedy is Remedy.SIMILAR and link.path.startswith("/") and not moved.path.startswith("/"):
            return None  # The link names a page of the site, and that file is not published.
        return _Found(moved.path, look_up(site, page, moved.lookup(moved.plain_path), moved.kind), found.remedy)

    def _moved(self, site: Site, page: str, link: Written, written: str) -> _Candidate | None:
        """The first move that is sure, or else the first of all."""
        guess = None
        for move in self._moves(site, page, link, written):
            if move.sure:
                return _Candidate(move.path, Remedy.RENAMED)
            guess = guess or _Candidate(move.path, Remedy.SIMILAR)
        return guess

    def _moves(self, site: Site, page: str, link: Written, written: str) -> Iterator[Move]:
        """Reads the link from where its page is, and then from where its page was while it held this link."""
        if not (log := self.log_of(page)):
            return
        renames, path = self._renames(log), link.lookup(link.plain_path)
        is_in_doubt = False
        for arrival in [None] if path.startswith("/") else [None, *log.arrivals_at(page)]:
            found = []
            for old in meanings(site, arrival.old if arrival else page, path, link.kind):
                if not arrival and (not log.has_left(old) or self._exists(old)):
                    continue
                move = self._present_place(renames, old)
                # Few paths have moved, so that is asked first.
                if move and not arrival and self._is_built(site, old):
                    continue
                if move and self._link_to(site, page, move.path, link):
                    found.append(move)
            if not found or (arrival and not self._held(log, arrival, written)):
                continue
            is_same_page = arrival is None or renames.is_sure(arrival)
            for move in found:
                yield Move(move.path, move.sure and is_same_page and not is_in_doubt)
            # What the link meant at a later time comes before what it meant earlier.
            is_in_doubt = True

    def _present_place(self, renames: Renames, old: str) -> Move | None:
        if self._tree.is_file(old):
            return Move(old, True)
        move = renames.of_file(old) or renames.of_folder(old)
        if move and self._exists(move.path):
            return move
        return Move(old, True) if self._tree.is_folder(old) else None

    def _exists(self, path: str) -> bool:
        return self._tree.is_file(path) or self._tree.is_folder(path)

    def _is_built(self, site: Site, path: str) -> bool:
        """A file that left git and is now ignored may well be made from what it was renamed to."""
        return bool(generator_of(site)) and self._tree.is_ignored(path) and not self._tree.is_ignored(site.root)

    def _held(self, log: Log, arrival: Departure, written: str) -> bool:
        """Whole: `a.md` is not held by a file that says `../a.md`."""
        pieces = self._text_before(log, arrival).split(written)[:-1]
        return any(not (piece[-1:].isalnum() or piece.endswith(("/", ".", "-"))) for piece in pieces)

    def _respelt(self, path: str, reason: Reason) -> _Candidate | None:
        if reason is not Reason.WRONG_CASE or not (actual := self._tree.respell(path)):
            return None
        is_unique = all(
            self._spellings(paths.parent(step))[paths.name_of(step).lower()] <= 1
            for step in paths.ancestors(actual)
            if paths.inside(path, step) is None
        )
        return _Candidate(actual, Remedy.CASE if is_unique else Remedy.SIMILAR)

    def _find_namesake(self, site: Site, folder: str, path: str) -> _Candidate | None:
        """A file of the same name, on the likest path; or a near name in the folder that the link names."""
        name = paths.name_of(path).lower()
        is_common = name.partition(".")[0] in _COMMON_NAMES
        names = self._names_under(site.root)
        wanted = [name, f"{name.removesuffix('.html')}.md"] if paths.suffix_of(name) in ("", "html") else [name]
        namesakes = next((names[one] for one in wanted if one in names), [])
        if is_common or len(namesakes) > _MOST_NAMESAKES:
            endings = (f"{paths.name_of(paths.parent(path)).lower()}/{one}" for one in wanted)
            namesakes = next((names[one] for one in endings if one in names), [])
        if not paths.suffix_of(name):  # A section's front page bears its folder's name.
            sections = (one for index in _COMMON_NAMES for one in names.get(f"{name}/{index}.md", ()))
            namesakes = [*namesakes, *sections]
        namesakes = related_namesakes(path, namesakes) if len(namesakes) <= _MOST_NAMESAKES else []
        if namesakes:
            steps, near = set(path.split("/")), set(folder.split("/"))
            likest = min(
                namesakes,
                key=lambda one: (len(steps ^ set(one.split("/"))), len(near ^ set(one.split("/"))), one),
            )
            return _Candidate(likest, Remedy.SIMILAR)
        match = self._nearest.among(paths.name_of(path), self._tree.entries(paths.parent(path)).keys())
        return _Candidate(paths.join(paths.parent(path), match), Remedy.SIMILAR) if match else None

    @cached_property
    def _with_documents(self) -> set[str]:
        """The folders that the run has read from. They are searched even if git ignores them."""
        return paths.folders_holding(document.path for document in self._index.documents if document.path)

    def _list_names(self, root: str) -> Mapping[str, list[str]]:
        """The files by their names in lower case, and also by `folder/name`."""
        found: dict[str, list[str]] = {}
        folders = [root]
        count = 0
        is_built = self._tree.is_ignored(root)
        for folder in folders:
            for name, is_folder in self._tree.entries(folder).items():
                path, count = f"{folder.rstrip('/')}/{name}", count + 1
                if not is_folder:
                    found.setdefault(name.lower(), []).append(path)
                    found.setdefault(f"{paths.name_of(folder)}/{name}".lower(), []).append(path)
                    continue
                is_foreign = name[0] == "." or name == "node_modules" or path in self._tree.links
                if not is_foreign and (is_built or path in self._with_documents or not self._tree.is_ignored(path)):
                    folders.append(path)
            if count > _MOST_FILES:
                break
        return found

    def _find_anchor(self, site: Site, page: Page, fragment: str) -> tuple[str, Remedy]:
        anchors = self._index.anchors_of(page)
        match = self._nearest.anchor(fragment, anchors)
        name = match.name if match else ""
        remedy = Remedy.CASE if match and match.is_sure else Remedy.SIMILAR
        if remedy is Remedy.SIMILAR:
            renamed = self._headings(site, page.path).get(web.unescape(fragment).lower())
            name = renamed if renamed and renamed in anchors.names else name
        return web.escape(web.UNSAFE_IN_FRAGMENT, name), remedy

    def _read_headings(self, site: Site, path: str) -> dict[str, str]:
        format = Formats().of_suffix(paths.suffix_of(path))
        if format == "html" or self._histories_left <= 0 or not (log := self.log_of(path)):
            return {}
        from unrot.suggest.headings import renamed_headings

        self._histories_left -= 1
        try:
            return renamed_headings(site, path, format, self._tree.read(path), log)
        except InputError:
            return {}
