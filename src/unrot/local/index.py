"""What the documents of a run hold. It is filled once, and everything that comes later asks it.

For each document it knows the files that it links to and its anchors, and for each target the documents that use it.
The places of links are the dear part, so they are looked up only when asked for, by reading the document again.

These are always true:

- A document's number is its place in `_documents`, and never changes. A deleted document leaves None there.
- `_uses[number]` holds the links that have been located so far. If the number is in `_located_whole`, that is all of
  them, and if it is in `_with_spans` too, each has its span.
- A target is in `remote` or `_fragments` for as long as its places may be wanted, with the documents that use it.
- A document in `_stale` has not been read since an edit that may concern it. Every question reads those first.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from unrot.errors import InputError
from unrot.extract.content import decode
from unrot.extract.failures import as_input_error
from unrot.local.pool import Pool
from unrot.local.reader import Reader, Reading
from unrot.local.scanner import Scanned, Scanner, Task
from unrot.model import (
    FOUND,
    Anchors,
    Decided,
    Document,
    LocalFragment,
    PackedAnchors,
    Page,
    RemoteTarget,
    Target,
    Use,
    Verdict,
)
from unrot.resolve.fragments import judge_fragment
from unrot.results.result import Problem
from unrot.sites.site import Site
from unrot.workspace.disk import DiskTree

if TYPE_CHECKING:
    from unrot.exchange import ParsedPage
    from unrot.local.spool import Spool

K = TypeVar("K")


class Index:
    def __init__(self, reader: Reader, *, workers: int | None = 1, keeps_links: bool = False) -> None:
        """With `keeps_links`, every link is located on the first reading, for a caller that will want them all."""
        self.reader = reader
        self._keeps_links = keeps_links
        self._scanner = Scanner(reader, keeps_links=keeps_links)
        self._pool = Pool(self._scanner, workers)
        self._documents: list[Document | None] = []
        self._numbers: dict[str, int] = {}  # by source
        self._linked_files: dict[int, tuple[str, ...]] = {}
        self._users: dict[str, set[int]] | None = None  # the inverse of `_linked_files`, made when first asked for
        self._anchors: dict[Page, PackedAnchors] = {}
        self._uses: dict[int, list[Use]] = {}
        self._located_whole: set[int] = set()
        self._located_targets: dict[int, set[Target]] = {}  # those that `locate` has looked for in each document
        self._with_spans: set[int] = set()
        self._fragments: dict[Page, dict[tuple[str, str], list[int]]] = {}
        self._faulty_fragments: dict[LocalFragment, list[int]] = {}
        self.remote: dict[RemoteTarget, list[int]] = {}
        self._spool: Spool | None = None
        self._edits: dict[str, bytes | None] = {}
        self._stale: set[int] = set()
        self.problems: list[Problem] = []
        # Says which document a new file would be, or None if the run would not read it.
        self.document_at: Callable[[str], Document | None] = lambda path: None

    # Filling it.

    def add_files(self, documents: Sequence[Document]) -> Iterator[Scanned]:
        """Gives what each batch held, as it comes."""
        tasks = [Task(self._register(document), document) for document in documents]
        for scanned in self._pool.scan(tasks):
            _share_numbers(scanned)
            self._take(scanned)
            yield scanned

    def add_page(
        self, page: Document, parsed: "ParsedPage | None", is_needed: Callable[[RemoteTarget], bool]
    ) -> tuple[Reading | None, Scanned]:
        """For a fetched page. `is_needed` says whether a target's places may yet be wanted."""
        number = self._register(page._replace(data=None, stored=None))
        scanned = Scanned()
        reading = None
        try:
            with as_input_error():
                reading = self.reader.read(page, parsed=parsed)
                self._scanner.sort(number, reading, scanned)
        except InputError as error:
            self._scanner.give_up(Task(number, page), str(error), scanned)
        scanned.remote = {target: users for target, users in scanned.remote.items() if is_needed(target)}
        self._take(scanned)
        if reading and scanned.remote and number not in self._located_whole:
            from unrot.local.spool import Kept, Spool

            self._spool = self._spool or Spool(self.remote.__contains__)
            pending = {
                ref: target
                for ref, target in reading.targets.items()
                if isinstance(target, RemoteTarget) and target in scanned.remote
            }
            self._spool.put(number, Kept(page, pending))
        return reading, scanned

    def close(self) -> None:
        """Ends the worker processes, and lets go of fetched pages. Files can still be asked about."""
        self._pool.close()
        if self._spool:
            self._spool.close()

    def _register(self, document: Document) -> int:
        self._numbers[document.source] = len(self._documents)
        self._documents.append(document)
        return len(self._documents) - 1

    def _take(self, scanned: Scanned) -> None:
        self._linked_files.update(scanned.linked_files)
        self._users = None
        self._anchors.update(scanned.anchors)
        self._located_whole |= scanned.located_whole
        if self._keeps_links:
            self._with_spans |= scanned.located_whole
        self.problems += scanned.problems
        for number, uses in scanned.uses.items():
            self._uses.setdefault(number, []).extend(uses)
        _merge(self.remote, scanned.remote)
        for page, links in scanned.fragments.items():
            known = self._fragments.setdefault(page, links)
            if known is not links:
                _merge(known, links)

    # Judging a batch.

    def judge_fragments(self) -> tuple[dict[str, Verdict], dict[LocalFragment, Verdict]]:
        """Judges the fragments that lead into other files. Returns the URLs that work, and the targets that do not."""
        self._read_anchors([page for page in self._fragments if page not in self._anchors])
        working, faults = {}, {}
        while self._fragments:
            page, links = self._fragments.popitem()
            anchors = self._anchors[page].unpack()
            for (url, fragment), users in links.items():
                if fault := judge_fragment(fragment, anchors):
                    target = LocalFragment(url, page, fragment)
                    faults[target] = fault
                    self._faulty_fragments[target] = users
                else:
                    working[url] = FOUND
        return working, faults

    def locate(self, targets: Iterable[Target]) -> None:
        """Looks up the places of these pending targets. Each document that uses any of them is read once."""
        wanted: dict[int, set[Target]] = defaultdict(set)
        for target in targets:
            for number in self._pending_users(target):
                if number not in self._located_whole and target not in self._located_targets.get(number, ()):
                    wanted[number].add(target)
        files = []
        for number in sorted(wanted):
            document = self._document(number)
            if self._spool and document.url:
                # One at a time, since the pages of a large site do not fit in memory together.
                page, pending = self._spool.get(number)
                refs = {ref for ref, target in pending.items() if target in wanted[number]}
                self._take_located(self._scanner.scan([Task(number, page, wanted[number], refs=refs)]), wanted)
            else:
                files.append(Task(number, document, wanted[number]))
        for scanned in self._pool.scan(files):
            self._take_located(scanned, wanted)

    def _pending_users(self, target: Target) -> list[int]:
        if isinstance(target, RemoteTarget):
            return self.remote.get(target, [])
        return self._faulty_fragments.get(target, []) if isinstance(target, LocalFragment) else []

    def _take_located(self, scanned: Scanned, wanted: dict[int, set[Target]]) -> None:
        for number, uses in scanned.uses.items():
            self._located_targets.setdefault(number, set()).update(wanted[number])
            if wanted[number] - {use.target for use in uses}:
                source = self._document(number).source
                scanned.problems.append(Problem.of_document(source, "changed while it was being checked"))
        self._take(scanned)

    def located(self) -> Iterator[tuple[Document, list[Use]]]:
        """The links whose places have been looked up, by document."""
        for number in sorted(self._uses):
            yield self._document(number), self._uses[number]

    # Questions.

    @property
    def tree(self) -> DiskTree:
        return self.reader.tree

    @property
    def documents(self) -> list[Document]:
        return [document for document in self._documents if document]

    @property
    def sources_read(self) -> set[str]:
        """The documents whose reading has ended, well or badly."""
        return {self._document(number).source for number in self._linked_files}

    def document_named(self, source: str) -> Document | None:
        number = self._numbers.get(source)
        return None if number is None else self._documents[number]

    def site_of(self, document: Document) -> Site | None:
        return self.reader.site_of(document)

    def anchors_of(self, page: Page) -> Anchors:
        if page not in self._anchors:
            self._read_anchors([page])
        return self._anchors[page].unpack()

    def users_of(self, path: str) -> list[Document]:
        """The documents that link to this file, or to a place in it."""
        self._read_stale()
        if self._users is None:
            self._users = defaultdict(set)
            for number, linked in self._linked_files.items():
                for file in linked:
                    self._users[file].add(number)
        return [self._document(number) for number in sorted(self._users.get(path, ()))]

    def links_of(self, document: Document) -> list[Use]:
        """Every link of a file with its span, in the order in which they stand."""
        number = self._numbers[document.source]
        if number not in self._with_spans:
            self._read_whole([number])
        return _in_order(self._uses.get(number, []))

    def links_in(self, document: Document, data: bytes) -> list[Use]:
        """The links that a file would have with other contents. The index stays as it is."""
        from unrot.sites.navigation import Navigation
        from unrot.workspace.edited_tree import EditedTree

        reader = self.reader
        if isinstance(self.site_of(document), Navigation):
            # Its links come from the generator's settings, which have to be loaded again.
            reader = reader.over(EditedTree(self._edits | {document.path: data}))
        scanned = Scanned()
        with as_input_error():
            reading = reader.read(document._replace(data=data), spans=True)
            Scanner(reader, keeps_links=True).sort(0, reading, scanned)
        return _in_order(scanned.uses[0])

    def judge(self, target: Decided | LocalFragment) -> Verdict:
        if isinstance(target, Decided):
            return target.verdict
        return judge_fragment(target.fragment, self.anchors_of(target.page)) or FOUND

    def _document(self, number: int) -> Document:
        document = self._documents[number]
        assert document
        return document

    def _read_anchors(self, pages: Sequence[Page]) -> None:
        tasks = [Task(number, Document(page.path, "", page.path), page=page) for number, page in enumerate(pages)]
        for scanned in self._pool.scan(tasks):
            self._take(scanned)

    # Edits.

    def update(self, path: str, text: bytes | None) -> list[Document]:
        """Takes a file's new contents, or None if it is deleted. Returns the documents that must be judged again.

        Nothing is written to the disk.
        """
        return self.update_all({path: text})

    def update_all(self, edits: Mapping[str, bytes | None]) -> list[Document]:
        numbers = {document.path: number for number, document in enumerate(self._documents) if document}
        linked_to = {self.tree.real(link) for link in self.tree.links}
        changes_others = any(
            text is None or path not in numbers or path in linked_to or self._changes_shared_facts(numbers[path], text)
            for path, text in edits.items()
        )
        is_first_edit = not self._edits
        self._edits.update(edits)
        if changes_others:
            return self._start_afresh(edits, numbers)
        if is_first_edit:
            self._use_edited_tree()
        affected = {numbers[path] for path in edits}
        affected.update(self._numbers[user.source] for path in edits for user in self.users_of(path))
        self._forget([numbers[path] for path in edits])
        for page in (Page(path, on_github) for path in edits for on_github in (False, True)):
            self._anchors.pop(page, None)
        return [self._document(number) for number in sorted(affected)]

    def _changes_shared_facts(self, number: int, text: bytes) -> bool:
        """Whether an edit may change where other documents' links lead, as a new slug in its front matter does."""
        document = self._document(number)
        facts_in = partial(self.reader.sites.shared_facts, document.path, document.format, document.home)
        return facts_in(self.tree.text(document.path)) != facts_in(decode(text))

    def _start_afresh(self, edits: Mapping[str, bytes | None], numbers: Mapping[str, int]) -> list[Document]:
        """A file that comes or goes can change any link, by way of a folder's index or a site's table of pages."""
        for path, text in edits.items():
            if text is None and path in numbers:
                number = self._numbers.pop(self._document(numbers[path]).source)
                self._forget([number])
                self._stale.remove(number)
                self._documents[number] = None
            elif text is not None and path not in numbers and (new := self.document_at(path)):
                self._register(new)
        self._use_edited_tree()
        self._anchors.clear()
        files = [number for number, document in enumerate(self._documents) if document and document.path]
        self._forget(files)
        return [self._document(number) for number in files]

    def _use_edited_tree(self) -> None:
        """Worker processes would still see the disk, so all later reading is done in this one."""
        from unrot.workspace.edited_tree import EditedTree

        self._pool.close()
        self.reader = self.reader.over(EditedTree(self._edits))
        self._scanner = Scanner(self.reader, keeps_links=self._keeps_links)
        self._pool = Pool(self._scanner, workers=0)

    def _forget(self, numbers: Collection[int]) -> None:
        for number in numbers:
            self._linked_files.pop(number, None)
            self._uses.pop(number, None)
            self._located_whole.discard(number)
            self._with_spans.discard(number)
        self._stale.update(numbers)
        self._users = None

    def _read_stale(self) -> None:
        if self._stale:
            self._read_whole(sorted(self._stale))

    def _read_whole(self, numbers: Collection[int]) -> None:
        self._forget(numbers)
        tasks = [Task(number, self._document(number)) for number in numbers]
        scanned = Scanner(self.reader, keeps_links=True).scan(tasks)
        # The caller judges these links itself, so none is left pending.
        scanned.fragments, scanned.remote = {}, {}
        self._take(scanned)
        self._stale.difference_update(numbers)
        self._with_spans.update(numbers)


def _share_numbers(scanned: Scanned) -> None:
    """A batch from another process has an object for each use of a number, which is 32 bytes for each link."""
    shared = {number: number for number in scanned.linked_files}
    for users in scanned.remote.values():
        users[:] = map(shared.get, users, users)


def _merge(known: dict[K, list[int]], more: dict[K, list[int]]) -> None:
    for key, users in more.items():
        if known.setdefault(key, users) is not users:
            known[key] += users


def _in_order(uses: Iterable[Use]) -> list[Use]:
    return sorted(uses, key=lambda use: (use.link.line, use.link.column))
