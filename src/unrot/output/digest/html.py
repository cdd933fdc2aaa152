"""The digest as one page, with a chart of the runs."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment

from unrot.output.digest import words
from unrot.output.html_page import make_environment, render_page
from unrot.results.digest import Digest
from unrot.results.history import RunSummary

_MOST_BARS = 52
_LEAST_SLOTS = 12


class Bar(NamedTuple):
    """One run, in a chart of 100 by 100."""

    x: float
    width: float
    reported: float
    pending: float
    run: RunSummary


def bars(runs: Sequence[RunSummary]) -> list[Bar]:
    runs = runs[-_MOST_BARS:]
    slot = 100 / max(_LEAST_SLOTS, len(runs))
    top = max([1, *(run.reported + run.pending for run in runs)])
    return [
        Bar(
            x=round(at * slot, 2),
            width=round(slot * 0.8, 2),
            reported=round(run.reported * 100 / top, 2),
            pending=round(run.pending * 100 / top, 2),
            run=run,
        )
        for at, run in enumerate(runs)
    ]


@cache
def environment() -> Environment:
    """With what `parts.html` needs."""
    return make_environment(words=words, bars=bars)


def render(digest: Digest) -> Iterator[str]:
    return render_page(environment().get_template("digest.html"), digest=digest)
