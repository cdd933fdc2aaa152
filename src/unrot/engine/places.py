"""Where a crawl's links stand on their pages.

Finding a link's line, text and region costs more than all else that is done for it, and few links are ever reported. So
pages wait until the verdicts are in: in memory, and in a temporary file if they must make room while a link is pending.
"""

import pickle
import tempfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from unrot.engine.state import State, StoredPage
from unrot.extract.content import Content, Ref
from unrot.model import Kind, Link, Occurrence, Target
from unrot.urls import web

_WAITING_BYTES = 32 * 2**20


class Waiting(NamedTuple):
    page: StoredPage
    targets: dict[Ref, Target]
    parse: Callable[[], Content]
    size: int


def name_of(destination: str, target: Target) -> str:
    """Text that is no URL is known by how it reads."""
    return target.url or web.without_password(destination)


class Places:
    def __init__(self, state: State, may_be_listed: Callable[[str], bool], *, everything: bool) -> None:
        """With `everything`, each page is stored whole and at once, as resuming needs."""
        self._state, self._may_be_listed, self._everything = state, may_be_listed, everything
        self._waiting: deque[Waiting] = deque()
        self._bytes = 0
        self._aside: IO[bytes] | None = None
        self._set_aside = 0

    def add(self, waiting: Waiting, content: Content) -> None:
        if self._everything:
            self._store(waiting.page, waiting.targets, content)
            return
        self._waiting.append(waiting)
        self._bytes += waiting.size
        while self._bytes > _WAITING_BYTES:
            self._make_room()

    def _make_room(self) -> None:
        page, targets, parse, size = self._waiting.popleft()
        self._bytes -= size
        if wanted := self._wanted(targets):
            self._aside = self._aside or tempfile.TemporaryFile()  # noqa: SIM115
            names = [name_of(ref[0], target) for ref, target in wanted.items()]
            rest = pickle.dumps((page.url, {ref: target.url for ref, target in wanted.items()}, parse))
            pickle.dump((names, zlib.compress(rest, 1)), self._aside)
            self._set_aside += 1

    def _wanted(self, targets: dict[Ref, Target]) -> dict[Ref, Target]:
        return {ref: to for ref, to in targets.items() if self._may_be_listed(to.url or name_of(ref[0], to))}

    def _all_waiting(self) -> Iterator[Waiting]:
        while self._waiting:
            yield self._waiting.popleft()
        if aside := self._aside:
            with aside:
                aside.seek(0)
                for _ in range(self._set_aside):
                    names, rest = pickle.load(aside)
                    if any(map(self._may_be_listed, names)):
                        url, urls, parse = pickle.loads(zlib.decompress(rest))
                        targets = {ref: Target(to) for ref, to in urls.items()}
                        yield Waiting(StoredPage(url, False, None, [], []), targets, parse, 0)

    def _store(self, page: StoredPage, targets: dict[Ref, Target], content: Content) -> None:
        rows = []
        for link in content.locate(targets):
            destination, written, url = link.destination, link.written, targets[link[:2]].url
            if url and url.startswith("data:"):
                destination = written = url
            elif "@" in destination:
                destination, written = web.without_password(destination), web.without_password(written)
            rows.append([url, destination, link.kind, written, link.line, link.column, link.text, link.region])
        self._state.add_page(page._replace(links=rows))

    def listed(self) -> Iterator[tuple[str | None, str, Occurrence]]:
        """The URL, name and place of each use of a link that is to be listed."""
        for page, targets, parse, _ in self._all_waiting():
            if wanted := self._wanted(targets):
                self._store(page, wanted, parse())
        for page in self._state.pages():
            for url, destination, _, written, line, column, text, region in page.links:
                if self._may_be_listed(name := url or destination):
                    yield url, name, Occurrence(page.url, line, column, written, text=text, region=region)


def stored_links(page: StoredPage) -> list[Link]:
    return [Link(destination, Kind(kind), "", 0, 0) for _, destination, kind, *_ in page.links]
