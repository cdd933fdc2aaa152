"""How a site's addresses have moved, learnt from redirects and from likely matches.

Each move is a vote, with the weight of its likelihood. A dead address is never counted as a witness for itself.
"""

from collections.abc import Hashable, Iterable, Iterator
from heapq import nlargest
from typing import NamedTuple, TypeVar

from unrot.suggest.page_words import Steps

_MOST_RULES = 4  # that are tried for one folder or one name
Either = TypeVar("Either", Steps, str)


class Move(NamedTuple):
    old: Steps
    new: Steps
    likelihood: float


class Support(NamedTuple):
    """What the other moves say about one more. Each number is a sum of their likelihoods, or a share."""

    rewrite: float  # They changed the start of the path as this one changes its folder.
    rewrite_share: float  # The same, as a share of all the lost addresses that start so.
    folder: float  # They went from the same folder to the same folder.
    elsewhere: float  # They went from the same folder to another.
    unmatched: float  # They were in the same folder, and have no match.
    arrivals: float  # They came from other folders to the new one.
    rename: float  # They had the same old name, and have the same new name.
    children: float  # They went from below the old address to below the new one.
    taken: float  # They ended at the same page.
    was_there: float  # They were lost from the new folder, which is therefore no new one.


class Patterns:
    def __init__(self, moves: Iterable[Move], lost: Iterable[Steps] = ()) -> None:
        """`lost` are the old addresses that were looked for, whether or not they were found."""
        self._votes: dict[Hashable, float] = {}
        self._own_votes: dict[tuple[Steps, Hashable], float] = {}
        starts: dict[Steps, set[Steps]] = {}
        names: dict[str, set[str]] = {}
        for old, new, likelihood in moves:
            for vote in _votes_of(old, new):
                self._count(old, vote, likelihood)
            for old_start, new_start in _starts_of(old, new):
                starts.setdefault(old_start, set()).add(new_start)
            names.setdefault(old[-1], set()).add(new[-1])
        for old in lost:
            self._count(old, ("lost in", old[:-1]), 1.0)
            for depth in range(len(old) + 1):
                self._count(old, ("lost under", old[:depth]), 1.0)
        self._starts = {old: self._commonest("rewrite", old, news) for old, news in starts.items()}
        self._names = {old: self._commonest("rename", old, news) for old, news in names.items()}

    def _count(self, voter: Steps, vote: Hashable, weight: float) -> None:
        self._votes[vote] = self._votes.get(vote, 0.0) + weight
        self._own_votes[voter, vote] = self._own_votes.get((voter, vote), 0.0) + weight

    def _commonest(self, kind: str, old: Either, news: set[Either]) -> list[Either]:
        return nlargest(_MOST_RULES, news, key=lambda new: (self._votes.get((kind, old, new), 0.0), new))

    def predictions(self, old: Steps) -> Iterator[Steps]:
        """Where the address would be if it had moved as others did. Those of the longest pattern come first."""
        for depth in range(len(old), -1, -1):
            for start in self._starts.get(old[:depth], ()):
                new = (*start, *old[depth:])
                if new:
                    yield new
                    yield from ((*new[:-1], name) for name in self._names.get(old[-1], ()))

    def support(self, old: Steps, new: Steps) -> Support:
        def votes(*vote: Hashable) -> float:
            return max(0.0, self._votes.get(vote, 0.0) - self._own_votes.get((old, vote), 0.0))

        folder = votes("folder", old[:-1], new[:-1])
        rewrites = [(votes("rewrite", *starts), starts[0]) for starts in _rewrites(old[:-1], new[:-1])]
        has_stayed = old[:-1] == new[:-1]
        return Support(
            rewrite=0.0 if has_stayed else max(count for count, _ in rewrites),
            rewrite_share=max(count / (1 + max(count, votes("lost under", start))) for count, start in rewrites),
            folder=folder,
            elsewhere=max(0.0, votes("from", old[:-1]) - folder),
            unmatched=max(0.0, votes("lost in", old[:-1]) - votes("from", old[:-1])),
            arrivals=max(0.0, votes("into", new[:-1]) - folder),
            rename=votes("rename", old[-1], new[-1]) if old[-1] != new[-1] else 0.0,
            children=votes("folder", old, new),
            taken=votes("to", new),
            was_there=0.0 if has_stayed else votes("lost in", new[:-1]),
        )


def _votes_of(old: Steps, new: Steps) -> Iterator[Hashable]:
    yield "folder", old[:-1], new[:-1]
    yield "from", old[:-1]
    yield "into", new[:-1]
    yield "to", new
    yield "rename", old[-1], new[-1]
    for starts in _starts_of(old, new):
        yield "rewrite", *starts


def _starts_of(old: Steps, new: Steps) -> set[tuple[Steps, Steps]]:
    """A page that was renamed still shows where its folder went."""
    return {(old, new), *_rewrites(old[:-1], new[:-1])}


def _rewrites(old: Steps, new: Steps) -> Iterator[tuple[Steps, Steps]]:
    """Each pair of starts that, one put for the other, makes the new address of the old."""
    yield old, new
    while old and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
        yield old, new
