"""The one outcome of a run. The report, the history's snapshot, a push and the fixes are all views of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from enum import Enum, auto
from typing import NamedTuple

from unrot.model import BuiltFacts, Finding, Outcome, Report, SiteFacts, Verdict
from unrot.reasons import Reason


class ProblemKind(Enum):
    INPUT = auto()  # Something that was named cannot be found or listed.
    DOCUMENT = auto()  # One document cannot be read whole.
    SITE = auto()  # Pages of a crawled site went unread.
    NO_NETWORK = auto()
    LIMIT = auto()  # The user's own limit was reached, which is no failure.
    INTERRUPTED = auto()
    FAILURE = auto()  # The run itself could not go on.
    DELIVERY = auto()  # The run is whole, but could not be sent on.


class Problem(NamedTuple):
    """Something that made a run incomplete."""

    kind: ProblemKind
    message: str
    source: str = ""  # the document that it is about, if there is one

    @classmethod
    def of_document(cls, source: str, cause: str) -> "Problem":
        return cls(ProblemKind.DOCUMENT, f"{source}: {cause}", source)


class Listing(NamedTuple):
    """Which links are listed with their places, besides the broken and the unsure ones."""

    everything: bool = False
    moved: bool = False
    plain_http: bool = False

    def includes(self, url: str | None, verdict: Verdict) -> bool:
        return (
            self.everything
            or verdict.needs_attention
            or (self.moved and verdict.reason is Reason.MOVED_PERMANENTLY)
            or (self.plain_http and url is not None and url.startswith("http:"))
        )


class Coverage(NamedTuple):
    """What a run read, and what it did not."""

    documents: int = 0  # for a crawl, its web pages
    read: Set[str] = frozenset()  # the sources whose links are all known
    unread: Mapping[str, Verdict] = {}  # the pages of a site that were met, and why not read
    generators: tuple[str, ...] = ()  # whose rules were followed
    is_bounded: bool = False  # whether --max-depth kept it from going everywhere
    built: BuiltFacts | None = None
    titles: Mapping[str, str] = {}  # of a crawl's pages
    known_pages: Mapping[str, Verdict] = {}  # how those answered that the run's `Purpose` named


class Result(NamedTuple):
    findings: tuple[Finding, ...]  # those of the run's listing, worst first
    passed: Callable[[], Iterable[tuple[str, Verdict]]]  # gives every URL that is ok or skipped, listed or not
    counts: Counter[Outcome]  # of distinct URLs, each under its worst verdict
    coverage: Coverage
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    seconds: tuple[tuple[str, float], ...] = ()
    folder: str = ""
    site: SiteFacts | None = None

    def has(self, *kinds: ProblemKind) -> bool:
        return any(problem.kind in kinds for problem in self.problems)

    @property
    def ended_early(self) -> bool:
        """Whether it stopped before it had judged what it had read."""
        return self.has(ProblemKind.INTERRUPTED, ProblemKind.FAILURE)

    @property
    def failures(self) -> tuple[str, ...]:
        """The messages of the problems for which a command exits with 2."""
        return tuple(problem.message for problem in self.problems if problem.kind is not ProblemKind.LIMIT)

    def report(self) -> Report:
        return Report(
            findings=self.findings,
            counts=self.counts,
            documents=self.coverage.documents,
            problems=self.failures,
            notes=self.notes,
            seconds=self.seconds,
            generators=self.coverage.generators,
            folder=self.folder,
            site=self.site,
            built=self.coverage.built,
            limits=tuple(problem.message for problem in self.problems if problem.kind is ProblemKind.LIMIT),
        )
