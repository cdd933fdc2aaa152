"""What the documents of a run hold. It is filled once, and everything that comes later asks it.

For each document it knows the files that it links to and its anchors, and for each target the documents that use it.
The places of links are the dear part, so they are looked up only when asked for, by reading the document again.

These are always true:

- A document's number is its place in `_documents`, and never changes. A deleted document leaves None there.
- `_uses[number]` holds the links that have been located so far. If the number is in `_located_whole`, that is all of
  them, and if it is in `_with_spans` too, each has its span.
- A target is in `remote` or `_fragments` for as long as its places may be wanted, with the documents that use it.
- A document in `_stale` has not been read yet, or not since an edit that may concern it. It is read when a question
  needs it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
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
from unrot.urls import paths
from unrot.workspace.disk import DiskTree

if TYPE_CHECKING:
    from unrot.exchange import ParsedPage
    from unrot.local.spool import Spool

K = TypeVar("K")


class Index:
    def __init__(self, reader: Reader, *, workers: int | None = 1, keeps_links: bool = False) -> None:
        """With `keeps_links`, every link is located on the first reading, for a caller that will want them all."""
        self.reader = reader
        self._scanner = Scanner(reader, keeps_links=keeps_links)
        self._pool = Pool(self._scanner, workers)
        self._documents: list[Document | None] = []
        self._numbers: dict[str, int] = {}  # by source
        self._numbers_by_path: dict[str, int] = {}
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

    def add_unread(self, documents: Iterable[Document]) -> None:
        """Each is read only when a question needs it. An editor asks about its open files long before the rest."""
        self._stale.update(map(self._register, documents))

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
        number = self._numbers[document.source] = len(self._documents)
        if document.path:
            self._numbers_by_path[document.path] = number
        self._documents.append(document)
        return number

    def _take(self, scanned: Scanned) -> None:
        self._linked_files.update(scanned.linked_files)
        if self._users is not None:
            _add_users(self._users, scanned.linked_files)
        self._anchors.update(scanned.anchors)
        self._located_whole |= scanned.located_whole
        if self._scanner.keeps_links:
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
                page, refs = self._spool.get(number)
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

    def document_in(self, path: str) -> Document | None:
        """The document that is read from this file."""
        number = self._numbers_by_path.get(path)
        return None if number is None else self._documents[number]

    def site_of(self, document: Document) -> Site | None:
        return self.reader.site_of(document)

    def anchors_of(self, page: Page) -> Anchors:
        if page not in self._anchors and (number := self._numbers_by_path.get(page.path, -1)) in self._stale:
            self._read_whole([number])  # One parse then gives its links as well.
        if page not in self._anchors:
            self._read_anchors([page])
        return self._anchors[page].unpack()

    def users_of(self, path: str) -> list[Document]:
        """The documents that link to this file, or to a place in it."""
        if self._stale:
            self._read_whole(sorted(self._stale))
        return self.known_users_of(path)

    def known_users_of(self, path: str) -> list[Document]:
        """As `users_of`, but only among the documents that have been read."""
        if self._users is None:
            self._users = {}
            _add_users(self._users, self._linked_files)
        return [self._document(number) for number in sorted(self._users.get(path, ()))]

    def links_of(self, document: Document) -> list[Use]:
        """Every link of a file with its span, in the order in which they stand."""
        number = self._numbers[document.source]
        if number not in self._with_spans:
            self._read_whole([number])
        return _in_order(self._uses.get(number, []))

    def has_fragment_into(self, document: Document, path: str) -> bool:
        """Whether one of its located links names a place in this file."""
        targets = (use.target for use in self._uses.get(self._numbers[document.source], ()))
        return any(isinstance(target, LocalFragment) and target.page.path == path for target in targets)

    def links_in(self, document: Document, data: bytes) -> list[Use]:
        """The links that a file would have with other contents. The index stays as it is."""
        from unrot.sites.navigation import Navigation
        from unrot.workspace.moved_tree import MovedTree

        reader = self.reader
        if isinstance(self.site_of(document), Navigation):
            # Its links come from the generator's settings, which have to be loaded again.
            reader = reader.over(MovedTree(self.tree, {}, {document.path: data}))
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
        changes_others = any(
            text is None or path not in self._numbers_by_path or self._changes_shared_facts(path, text)
            for path, text in edits.items()
        )
        is_first_edit = not self._edits
        self._edits.update(edits)
        if changes_others:
            return self._start_afresh(edits)
        if is_first_edit:
            self._use_edited_tree()
        affected = {self._numbers_by_path[path] for path in edits}
        affected.update(self._numbers[user.source] for path in edits for user in self.users_of(path))
        for path in edits:
            self.forget_file(path)
        return [self._document(number) for number in sorted(affected)]

    def forget_file(self, path: str) -> dict[Page, PackedAnchors]:
        """For a file whose text has changed in the tree. Returns the anchors that it was known to have.

        The sites keep their tables, which stay true only if the file's `shared_facts` are the same.
        """
        if document := self.document_in(path):
            self._forget([self._numbers_by_path[path]])
            self.problems = [problem for problem in self.problems if problem.source != document.source]
        pages = (Page(path, on_github) for on_github in (False, True))
        return {page: self._anchors.pop(page) for page in pages if page in self._anchors}

    def forget_links(self, document: Document) -> None:
        """They are resolved again when they are next asked for."""
        self._forget([self._numbers[document.source]])

    def shared_facts(self, path: str, text: str) -> Hashable:
        """What other documents rest on in this text of a file, apart from its anchors. See `Sites.shared_facts`."""
        if any(self.tree.real(link) == path for link in list(self.tree.links)):
            return text  # A symbolic link shows all of it at another path.
        document = self.document_in(path)
        home = document.home if document else paths.parent(path)
        format = document.format if document else self.reader.format_of(path, home)
        return self.reader.sites.shared_facts(path, format, home, text)

    def _changes_shared_facts(self, path: str, data: bytes) -> bool:
        """Whether an edit may change where other documents' links lead, as a new slug in its front matter does."""
        return self.shared_facts(path, self.tree.text(path)) != self.shared_facts(path, decode(data))

    def _start_afresh(self, edits: Mapping[str, bytes | None]) -> list[Document]:
        """A file that comes or goes can change any link, by way of a folder's index or a site's table of pages."""
        for path, text in edits.items():
            document = self.document_in(path)
            if document and text is None:
                self._remove(document)
            elif not document and text is not None and (new := self.document_at(path)):
                self._register(new)
        self._use_edited_tree()
        self._anchors.clear()
        files = sorted(self._numbers_by_path.values())
        self._forget(files)
        return [self._document(number) for number in files]

    def _remove(self, document: Document) -> None:
        number = self._numbers.pop(document.source)
        del self._numbers_by_path[document.path]
        self._forget([number])
        self._stale.remove(number)
        self._documents[number] = None

    def _use_edited_tree(self) -> None:
        """Worker processes would still see the disk, so all later reading is done in this one."""
        from unrot.workspace.edited_tree import EditedTree

        self._pool.close()
        self.reader = self.reader.over(EditedTree(self._edits))
        self._scanner = Scanner(self.reader, keeps_links=self._scanner.keeps_links)
        self._pool = Pool(self._scanner, workers=0)

    def _forget(self, numbers: Collection[int]) -> None:
        for number in numbers:
            for file in self._linked_files.pop(number, ()):
                if self._users is not None:
                    self._users[file].discard(number)
            self._uses.pop(number, None)
            self._located_whole.discard(number)
            self._with_spans.discard(number)
        self._stale.update(numbers)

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


def _add_users(users: dict[str, set[int]], linked_files: Mapping[int, Iterable[str]]) -> None:
    for number, files in linked_files.items():
        for file in files:
            users.setdefault(file, set()).add(number)


def _merge(known: dict[K, list[int]], more: dict[K, list[int]]) -> None:
    for key, users in more.items():
        if known.setdefault(key, users) is not users:
            known[key] += users


def _in_order(uses: Iterable[Use]) -> list[Use]:
    return sorted(uses, key=lambda use: (use.link.line, use.link.column))
