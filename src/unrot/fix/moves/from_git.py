"""For `fix`: the links that moves in git have left stale.

A move is recent if it is not committed yet, or not yet on the main branch, or if it lies after `--since`. Recent moves
are followed exactly, by comparing with the tree before them. For older ones, `suggest/local.py` goes by paths. What
that cannot mend, because it takes the site's own rules or an absolute URL, is resolved in a tree that also has each
moved page at the paths that it once had.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from unrot.errors import UsageError
from unrot.extract.formats import WITH_ANCHORS
from unrot.fix.moves.hooks import follow_folders, translations_of
from unrot.fix.moves.meanings import Meaning
from unrot.fix.moves.moves import Moves, moves_of
from unrot.fix.moves.relinker import Relinked, Relinker
from unrot.local.index import Index
from unrot.local.reader import Reader
from unrot.model import Document, Link, Outcome
from unrot.suggest.renames import Renames
from unrot.urls import paths
from unrot.workspace import git
from unrot.workspace.git_log import Log
from unrot.workspace.moved_tree import MovedTree
from unrot.workspace.past_tree import PastTree
from unrot.workspace.repository import find_repository

_MAIN_BRANCHES = ("main", "master", "trunk")
_IMAGES = ("png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "pdf")


class RecentMoves(NamedTuple):
    before: Reader
    moves: Moves

    def followed_by(self, renames: Mapping[str, str]) -> "RecentMoves":
        """With further files moved. A file that had moved already goes straight to its last path."""
        files = {old: renames.get(new, new) for old, new in self.moves.files.items()}
        files |= {old: new for old, new in renames.items() if old not in self.moves.origins}
        return RecentMoves(self.before, Moves(files, self.moves.folders))


def recent_moves(index: Index, log: Log, since: str | None) -> list[RecentMoves]:
    """The sure moves since each commit that is worth comparing with, the latest commit first."""
    if since:
        commits = [since]
    else:
        commits = ["HEAD"] if log.has_staged_moves() else []
        if log.old_names and (start := _start_of_branch(log.root)):
            commits.append(start)
    return [recent for commit in commits if (recent := _moves_since(commit, index, log))]


def _start_of_branch(root: str) -> str:
    """The last commit that a main branch has too. Empty if that is HEAD, or if there is no other branch to ask."""
    patterns = [f"refs/{kind}/{name}" for kind in ("heads", "remotes/*") for name in _MAIN_BRANCHES]
    mains = git.answer(root, "for-each-ref", "--format=%(refname)", "refs/remotes/*/HEAD", *patterns).split()
    # On the main branch itself, the commits that count are those that have not been pushed.
    current = git.answer(root, "symbolic-ref", "--quiet", "HEAD")
    others = [ref for ref in mains if ref != current]
    start = git.answer(root, "merge-base", "HEAD", *others) if others else ""
    return "" if start == git.answer(root, "rev-parse", "HEAD") else start


def _moves_since(commit: str, index: Index, log: Log) -> RecentMoves | None:
    try:
        past = PastTree(log.root, commit, may_fetch=False)
    except UsageError:  # There is no commit yet.
        return None
    tree, renames = index.tree, Renames(log)
    files, folders = {}, {}
    for old in sorted(past.changed):
        move = None if tree.is_file(old) else renames.of_file(old)
        if move and move.sure and tree.is_file(move.path):
            files[old] = move.path
    for old in paths.folders_holding(files):
        move = None if tree.is_folder(old) and tree.entries(old) else renames.of_folder(old)
        if move and move.sure:
            folders[old] = move.path
    return RecentMoves(index.reader.over(past), Moves(files, folders)) if files else None


def translations_left_behind(index: Index, recent: RecentMoves) -> dict[str, str]:
    """The translations that still lie at the old paths of their originals, each with the path that it should have."""
    before, moves = recent
    tree = index.tree
    translations = moves_of(tree, dict(translations_of(before, {**moves.folders, **moves.files})))
    return {
        old: new
        for old, new in translations.files.items()
        if tree.is_file(old) and old not in tree.links and not (tree.is_file(new) or tree.is_folder(new))
    }


def follow_moved_folders(index: Index, log: Log) -> dict[str, bytes]:
    """The new text of each navigation file that names a folder which was moved at any time."""
    renames = Renames(log)

    def folder_after(folder: str) -> str | None:
        move = renames.of_folder(folder)
        return move.path if move and move.sure else None

    return follow_folders(index.reader, _files(index), folder_after)


def follow_recent(index: Index, recent: RecentMoves, faulty: Collection[str]) -> list[Relinked]:
    """Mends each link that led elsewhere before the moves.

    `faulty` holds the paths of the documents that have a broken or an unsure link.
    """
    before, moves = recent

    @cache
    def lines_of(path: str) -> tuple[list[str], set[str]]:
        return index.tree.text(path).split("\n"), set(before.tree.text(moves.origins.get(path, path)).split("\n"))

    def may_rewrite(document: Document, link: Link, then: Meaning, now: Meaning | None) -> bool:
        if then.outcome is Outcome.BROKEN:
            return False
        if now is None or not now.is_there:
            return True
        # It works, but leads to another file than it did. If its line has been edited since, that may be meant.
        lines, old_lines = lines_of(document.path)
        number = link.span.line if link.span else link.line
        return number <= len(lines) and lines[number - 1] in old_lines

    relinker = Relinker(before, index.tree, moves, may_rewrite)
    return relinker.relink(_files(index), {*faulty, *moves.origins})


def follow_earlier(index: Index, log: Log, faults: Collection[tuple[str, str]]) -> list[Relinked]:
    """Mends the links to pages that older commits moved.

    `faults` holds the source and the text of each local link that is still broken or unsure.
    """
    tree, renames = index.tree, Renames(log)
    files = {}
    for departure in log.departures_under(log.root):
        old, new = departure.old, departure.destination
        is_published = paths.suffix_of(old) in (*WITH_ANCHORS, *_IMAGES)
        if new and is_published and tree.is_file(new) and not (tree.is_file(old) or tree.is_folder(old)):
            files[old] = new
    if not files:
        return []

    def may_rewrite(document: Document, link: Link, then: Meaning, now: Meaning | None) -> bool:
        if not then.is_there or then.path not in files or (now and (document.source, link.written) not in faults):
            return False
        move = renames.of_file(then.path)
        # A file that left git and is now ignored may well be made from what it was renamed to.
        return bool(move and move.sure) and not tree.is_ignored(then.path)

    sources = {source for source, _ in faults}
    addresses = _addresses_in_repository(index, log.root)
    documents = [one for one in _files(index) if one.source in sources or _names_itself(index, one, addresses)]
    before = index.reader.over(MovedTree(tree, files, {}, copies=True))
    relinker = Relinker(before, tree, Moves(files, {}, origins={}), may_rewrite)
    return relinker.relink(documents, ())


def _files(index: Index) -> list[Document]:
    return [document for document in index.documents if document.path and document.data is None]


def _addresses_in_repository(index: Index, root: str) -> list[str]:
    repository = find_repository(index.tree, root)
    if repository is None:
        return []
    views = [f"//github.com/{repository.name}/{view}/" for view in ("blob", "tree", "raw", "edit", "blame")]
    return [*views, f"//raw.githubusercontent.com/{repository.name}/"]


def _names_itself(index: Index, document: Document, in_repository: list[str]) -> bool:
    """Whether the document may hold an absolute URL of its own site or repository."""
    sites = index.reader.sites.nearby(paths.parent(document.path), document.home)
    addresses = [*in_repository, *(site.address.partition(":")[2].lower() for site in sites if site.address)]
    text = index.tree.text(document.path).lower() if addresses else ""
    return any(address in text for address in addresses)
