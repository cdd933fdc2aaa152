"""What state a project is in. The overview, the project's page, the badge, the API and the metrics all ask here."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from unrot.output.terminal import counted
from unrot.store.summaries import ProjectSummary

_LEAST_SILENCE = timedelta(days=8)
_MOST_PROBLEMS = 3
_FLAG = re.compile(r"(?<![^\s(`])--[a-z]")


class State(StrEnum):
    """The most urgent comes first."""

    DOWN = "down"  # The site does not work for its visitors.
    UNKNOWN = "unknown"  # The last run could not check.
    SILENT = "silent"  # Runs have stopped coming.
    BROKEN = "broken"
    INCOMPLETE = "incomplete"  # Nothing is known to be broken, but the last run left something out.
    WAITING = "waiting"  # Links have failed, and are not confirmed yet.
    PAUSED = "paused"
    NEW = "new"
    OK = "ok"


_RANKS = {state: rank for rank, state in enumerate(State)}
_TONES = {State.DOWN: "bad", State.BROKEN: "bad", State.PAUSED: "quiet", State.NEW: "quiet", State.OK: "good"}


class Status(NamedTuple):
    state: State
    label: str  # It tells no more than a public badge may.
    cause: str = ""

    @property
    def needs_attention(self) -> bool:
        return _RANKS[self.state] <= _RANKS[State.INCOMPLETE]

    @property
    def has_failed(self) -> bool:
        return self.state in (State.DOWN, State.UNKNOWN)

    @property
    def is_out_of_date(self) -> bool:
        """Whether the counts are older than they should be."""
        return self.has_failed or self.state is State.SILENT

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "unsure")


class Standing(NamedTuple):
    summary: ProjectSummary
    status: Status


def status_of(summary: ProjectSummary, now: datetime) -> Status:
    """A project is ok only if its last run was recent, read everything, and left no failing link."""
    state, tally, last = summary.state, summary.tally, summary.last_run
    # A push of the repository says nothing of the site, so the site's own last run counts as well.
    runs = [run for run in (summary.last_scheduled_run if state.site else None, last) if run]
    if state.site and state.failed:
        return Status(State.UNKNOWN, "unknown", _cause([state.trouble or ""]))
    if last is None:
        return Status(State.PAUSED, "paused") if state.paused else Status(State.NEW, "no run")
    if not state.paused and now - last.time > max(_LEAST_SILENCE, 2 * summary.usual_gap + timedelta(days=1)):
        return Status(State.SILENT, "stopped reporting", f"Its last run was on {last.time:%Y-%m-%d}.")
    for run in runs:
        if run.found_site_down:
            return Status(State.DOWN, "down", _cause(run.problems))
        if not run.counts:
            return Status(State.UNKNOWN, "unknown", _cause(run.problems))
    if tally.broken:
        return Status(State.BROKEN, f"{tally.broken:,} broken")
    if tally.gone_confirmed:
        return Status(State.BROKEN, counted(tally.gone, "dead page"))
    if problems := [problem for run in runs for problem in run.problems]:
        return Status(State.INCOMPLETE, "incomplete", _cause(problems))
    if waiting := tally.pending + tally.gone_pending:
        return Status(State.WAITING, f"{waiting:,} waiting")
    return Status(State.PAUSED, "paused") if state.paused else Status(State.OK, "ok")


def worst_first(summaries: Iterable[ProjectSummary], now: datetime) -> list[Standing]:
    def urgency(standing: Standing) -> tuple[int, int, int]:
        tally = standing.summary.tally
        return _RANKS[standing.status.state], -tally.broken, -tally.pending

    return sorted((Standing(summary, status_of(summary, now)) for summary in summaries), key=urgency)


def _cause(problems: Sequence[str]) -> str:
    sentences = [as_sentence(problem) for problem in list(dict.fromkeys(problems))[:_MOST_PROBLEMS]]
    return " ".join(filter(None, sentences)) or "The run read no page."


def as_sentence(message: str) -> str:
    """A message for a browser. Advice to pass a flag is of no use there, so it is left out."""
    first, *rest = message.strip().split(". ")
    text = ". ".join([re.sub(r" \(--[a-z-]+\)", "", first), *(part for part in rest if not _FLAG.search(part))])
    if re.match(r"[a-z]+ ", text):  # An address or a file's name keeps its spelling.
        text = text[0].upper() + text[1:]
    return text if not text or text.endswith((".", "?")) else f"{text}."
