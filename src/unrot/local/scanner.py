"""Reads batches of documents, and settles what each can settle alone. This is the work that the pool shares out."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from unrot.errors import InputError
from unrot.extract.content import Ref
from unrot.extract.failures import as_input_error
from unrot.extract.formats import FORMATS
from unrot.local.reader import Reader, Reading
from unrot.model import (
    FOUND,
    Anchors,
    Decided,
    Document,
    Kind,
    LocalFragment,
    Outcome,
    PackedAnchors,
    Page,
    RemoteTarget,
    Target,
    Use,
    Verdict,
)
from unrot.reasons import Reason
from unrot.resolve.fragments import judge_fragment
from unrot.results.result import Problem, ProblemKind

UNKNOWN_ANCHORS = PackedAnchors.pack(Anchors(frozenset(), doubt=Reason.UNREADABLE))
# A parse that is kept spares a second one, which is a fifth of the whole run on a list of 20,000 URLs.
_MOST_LINKS_KEPT = 100_000
# Looking a member up costs 0.1 µs in Python 3.11, and these are asked for once a link.
_OK = Outcome.OK
_SKIPPED = Outcome.SKIPPED
_SYMBOL = Kind.SYMBOL


class Task(NamedTuple):
    """One document to read: for everything, or only for the places of `wanted`, or only for the anchors of `page`."""

    number: int
    document: Document
    wanted: Collection[Target] | None = None
    page: Page | None = None
    refs: Collection[Ref] | None = None  # of `wanted`, if they are known, so that no other link is resolved again


class Scanned:
    """What a batch of documents holds. Documents are named by their numbers."""

    def __init__(self) -> None:
        # For each document that was read, the files that it links to.
        self.linked_files: dict[int, tuple[str, ...]] = {}
        # Most links are settled and fine, so they are known by URL alone.
        self.ok: dict[str, Verdict] = {}
        self.skipped: dict[str, Verdict] = {}
        # Links that are not settled yet. For a fragment: the page, then the URL and the fragment, then the documents.
        self.fragments: dict[Page, dict[tuple[str, str], list[int]]] = {}
        self.remote: dict[RemoteTarget, list[int]] = {}
        # The links whose places were looked up, and the documents for which that is all of them.
        self.uses: dict[int, list[Use]] = {}
        self.located_whole: set[int] = set()
        self.kept: list[int] = []  # the documents whose parse the scanner has kept
        self.anchors: dict[Page, PackedAnchors] = {}
        self.generators: set[str] = set()
        self.consulted: set[str] = set()  # the other files that its sites read
        self.problems: list[Problem] = []
        self.notes: list[str] = []  # on files whose unfit bytes cost no link


class Scanner:
    def __init__(self, reader: Reader, *, keeps_links: bool) -> None:
        """With `keeps_links`, every link is located at once, with its span."""
        self.reader = reader
        self.keeps_links = keeps_links
        self._kept: dict[int, Reading] = {}
        self._room = _MOST_LINKS_KEPT

    def __getstate__(self) -> dict[str, object]:
        """A spawned worker starts with no kept parse. Those hold sites and functions, which cannot be pickled."""
        return vars(self) | {"_kept": {}}

    def scan(self, tasks: Iterable[Task]) -> Scanned:
        scanned = Scanned()
        for task in tasks:
            try:
                with as_input_error():
                    self._run(task, scanned)
            except InputError as error:
                self.give_up(task, str(error), scanned)
        scanned.consulted = self.reader.tree.take_consulted()
        return scanned

    def has_kept(self, number: int) -> bool:
        return number in self._kept

    def give_up(self, task: Task, cause: str, scanned: Scanned) -> None:
        """Records that a document cannot be read, so that no link to it makes the main process try again."""
        if task.page:
            scanned.anchors[task.page] = UNKNOWN_ANCHORS
            return
        scanned.problems.append(Problem.of_document(task.document.source, cause))
        if task.wanted is None:
            scanned.linked_files.setdefault(task.number, ())
            for on_github in (False, True) if task.document.path else ():
                scanned.anchors.setdefault(Page(task.document.path, on_github), UNKNOWN_ANCHORS)

    def _run(self, task: Task, scanned: Scanned) -> None:
        if task.page:
            scanned.anchors[task.page] = PackedAnchors.pack(self.reader.anchors_of(task.page))
        elif task.wanted is None:
            self.sort(task.number, self.reader.read(task.document, spans=self.keeps_links), scanned)
        else:
            reading = self._kept.get(task.number) or self.reader.read(task.document, only=task.refs, wanted=task.wanted)
            scanned.uses[task.number] = reading.uses(task.wanted)

    def sort(self, number: int, reading: Reading, scanned: Scanned) -> None:
        """Files each of a document's links under what is to be done with it."""
        document = reading.document
        if reading.problems or reading.misfit:
            self._note_troubles(reading, scanned)
        if reading.site:
            page, anchors = self.reader.anchors_in(reading)
            if FORMATS[document.format].has_anchors:
                scanned.anchors[page] = PackedAnchors.pack(anchors)
            if reading.site.name:
                scanned.generators.add(reading.site.name)
            _judge_own_fragments(reading.targets, page, anchors)

        faulty: dict[Ref, Target] = {}
        linked_files = set()
        is_waiting = False
        for ref, target in reading.targets.items():
            if isinstance(target, Decided):
                url, verdict, path = target
                linked_files.add(path)
                if url and verdict.outcome is _OK:
                    scanned.ok[url] = verdict
                elif url and verdict.outcome is _SKIPPED:
                    scanned.skipped[url] = verdict
                else:
                    faulty[ref] = target
            elif isinstance(target, LocalFragment):
                linked_files.add(target.page.path)
                scanned.fragments.setdefault(target.page, {}).setdefault((target.url, target.fragment), []).append(
                    number
                )
                is_waiting = True
            else:
                scanned.remote.setdefault(target, []).append(number)
                is_waiting = True
        for _, target in reading.ignored:
            if target.url and isinstance(target, Decided):
                scanned.skipped[target.url] = target.verdict
        linked_files.discard("")
        scanned.linked_files[number] = tuple(linked_files)

        # A converter, or the parser of a PDF, is too slow to run twice.
        if self.keeps_links or self.reader.preprocessor or FORMATS[document.format].is_binary:
            scanned.uses[number] = reading.uses()
            scanned.located_whole.add(number)
            return
        if faulty:
            scanned.uses[number] = reading.uses_of(faulty)
        # The tree of an HTML page takes twenty times the page's size, which is too much to keep.
        if is_waiting and document.path and document.format != "html" and len(reading.targets) <= self._room:
            self._room -= len(reading.targets)
            self._kept[number] = reading
            scanned.kept.append(number)

    @staticmethod
    def _note_troubles(reading: Reading, scanned: Scanned) -> None:
        source = reading.document.source
        messages = list(reading.problems)
        if reading.misfit and reading.misfit.hides_links:
            messages.append(reading.misfit.describe(source))
        elif reading.misfit:
            scanned.notes.append(reading.misfit.describe(source))
        scanned.problems += (Problem(ProblemKind.DOCUMENT, message, source) for message in messages)


def _judge_own_fragments(targets: dict[Ref, Target], page: Page, anchors: Anchors) -> None:
    for ref, target in targets.items():
        if isinstance(target, LocalFragment) and target.page == page:
            _, kind = ref
            fault = judge_fragment(target.fragment, anchors, is_symbol=kind is _SYMBOL)
            targets[ref] = Decided(target.url, fault or FOUND)
