"""Links that a baseline or an earlier commit had. They are known by file and text, not by line."""

from collections import Counter
from collections.abc import Callable, Iterable

from unrot.model import Occurrence


def split_known(
    occurrences: Iterable[Occurrence],
    known: Counter[tuple[str, str]],
    is_old: Callable[[Occurrence], bool] | None = None,
) -> tuple[list[Occurrence], list[Occurrence]]:
    """The new uses and the known ones. Each known use is spent once, first on those that `is_old` recognises."""
    parts: tuple[list[Occurrence], list[Occurrence]] = ([], [])
    for at in sorted(occurrences, key=lambda at: (not (is_old and is_old(at)), at[:3])):
        is_known = known[at.source, at.link] > 0
        known[at.source, at.link] -= is_known
        parts[is_known].append(at)
    return parts
