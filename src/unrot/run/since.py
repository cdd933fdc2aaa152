"""`--since`: reads the same documents as they were, to learn which links and which faults are old.

A link is known by its file and its text, not by its line. Each use that the earlier version had excuses one use today,
first one whose line is unchanged.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from unrot import lazy
from unrot.config.settings import Settings
from unrot.errors import UsageError
from unrot.local.index import Index
from unrot.local.path_filter import PathFilter
from unrot.local.reader import Reader
from unrot.model import FOUND, Decided, Document, Occurrence, Outcome, RemoteTarget, Verdict
from unrot.reasons import Reason
from unrot.run.pipeline import Pipeline, occurrence_of
from unrot.sites.site import MARKDOWN
from unrot.urls import paths
from unrot.workspace.disk import DiskTree
from unrot.workspace.past_tree import PastTree

if TYPE_CHECKING:
    from unrot.run.lost_addresses import Change

# Settings, a book's list of chapters, and rules.
_DECIDES_ADDRESSES = lazy.pattern(
    r"(?i)(?:\.(?:ya?ml|toml|json|htaccess|mintignore)|/summary\.md|/conf\.py|(?:config|redirect|eleventy)[^/]*)$"
)
_ADDRESS_IN_PAGE = lazy.pattern(r"(?ms)\A\s*(?:---|\+\+\+).*?^(?:---|\+\+\+)|^:page-aliases:[^\n]*")
_UNCHANGED = Verdict.skipped(Reason.UNCHANGED)
_REMOVED = Verdict.broken(Reason.MISSING_FILE, "this change removes it")


def past_at(ref: str, tree: DiskTree, home: str) -> PastTree:
    root = tree.repository_root(home)
    if root is None:
        raise UsageError("--since needs a git repository")
    return PastTree(root, ref)


def change_since(
    past: PastTree, reader: Reader, documents: Sequence[Document], names: Sequence[str], settings: Settings
) -> "Change":
    """`names` are the inputs that gave these documents."""
    from unrot.run.lost_addresses import Change

    files = {document.path: document.home for document in documents}
    named = (paths.absolute(name) for name in names)
    inputs = {path: files.get(path, path) for path in named}
    left_out = PathFilter(settings.exclude_path, settings.include_path)
    return Change(reader, past, files, inputs, left_out, settings.removed)


def _may_change_addresses(past: PastTree, today: DiskTree, path: str) -> bool:
    """Most changes only edit the text of pages, and so are spared a second reading of the site."""
    if not today.is_file(path) or _DECIDES_ADDRESSES.search(path):
        return True
    if paths.suffix_of(path) not in (*MARKDOWN, "html", "adoc"):
        return False
    old, new = (_ADDRESS_IN_PAGE.findall(tree.text(path)) for tree in (past, today))
    return old != new


class Since:
    def __init__(self, ref: str, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.past = past_at(ref, pipeline.tree, pipeline.home)
        self._earlier: dict[str, Document] = {}  # by today's source
        self._lines: dict[str, tuple[list[str], set[str]]] = {}  # by source: today's, and the earlier ones
        # How often each source had each link, by its outcome then. None stands for a remote link.
        self._old_uses: dict[Outcome | None, Counter[tuple[str, str]]] = defaultdict(Counter)

    def pass_over_what_is_old(self) -> None:
        """Old faults are skipped. So are old remote links, which then cost no request."""
        pipeline = self._pipeline
        remote = pipeline.unsettled()
        places = {}
        for at, target in pipeline.places(also=remote):
            verdict = pipeline.verdict_of(target)
            if verdict is None or verdict.needs_attention:
                places[at] = (target, verdict)
        self._read_the_past({at.source for at in places})

        has_new_use = set()
        for at in sorted(places, key=lambda at: (not self._is_on_an_old_line(at), at.position)):
            target, verdict = places[at]
            if self._spend(verdict.outcome if verdict else None, at):
                pipeline.overrides[at] = _UNCHANGED
            # A link to the project's own URL that the tree used to answer will break once this is published.
            elif verdict is None and self._spend(Outcome.OK, at):
                pipeline.overrides[at] = _REMOVED
            else:
                has_new_use.add(target)
        for target in remote:
            if target not in has_new_use:
                pipeline.settle(target, _UNCHANGED)

    def note_lost_addresses(self, documents: Sequence[Document], names: Sequence[str]) -> None:
        pipeline = self._pipeline
        if not any(_may_change_addresses(self.past, pipeline.tree, path) for path in self.past.changed):
            return
        from unrot.sites.redirect import as_link

        change = change_since(self.past, pipeline.index.reader, documents, names, pipeline.settings)
        addresses = (old for site in change.sites for old in change.old_addresses(site))
        if lost := [old.url for old in addresses if old.verdict.outcome is Outcome.BROKEN]:
            first = as_link(min(lost))
            what = f"the address {first}" if len(lost) == 1 else f"{len(lost):,} addresses, such as {first}"
            pipeline.notes.append(
                f"this change loses {what}, with no redirect. See `unrot redirects --since {self.past.ref}`"
            )

    def _spend(self, outcome: Outcome | None, at: Occurrence) -> bool:
        uses = self._old_uses[outcome]
        if uses[at.source, at.link] <= 0:
            return False
        uses[at.source, at.link] -= 1
        return True

    def _read_the_past(self, sources: Collection[str]) -> None:
        for document in self._pipeline.index.documents:
            path = self.past.renamed_from.get(document.path, document.path)
            if document.source in sources and self.past.is_file(path):
                self._earlier[document.source] = document._replace(path=path)
        index = Index(self._pipeline.index.reader.over(self.past), workers=0, keeps_links=True)
        for _ in index.add_files(list(self._earlier.values())):
            pass
        _, faults = index.judge_fragments()
        for document, uses in index.located():
            # A link that stands twice at one place, as in a srcset, is one use.
            for at, target in {occurrence_of(document, use): use.target for use in uses}.items():
                if isinstance(target, RemoteTarget):
                    outcome = None
                else:
                    outcome = (target.verdict if isinstance(target, Decided) else faults.get(target, FOUND)).outcome
                self._old_uses[outcome][at.source, at.link] += 1

    def _is_on_an_old_line(self, at: Occurrence) -> bool:
        document = self._pipeline.index.document_named(at.source)
        if document is None or at.source not in self._earlier:
            return False
        if at.source not in self._lines:
            old_text = self.past.text(self._earlier[at.source].path)
            self._lines[at.source] = (self._pipeline.tree.text(document.path).split("\n"), set(old_text.split("\n")))
        lines, old_lines = self._lines[at.source]
        return at.line <= len(lines) and lines[at.line - 1] in old_lines
