"""The metrics, in the text format of Prometheus."""

from collections.abc import Callable, Iterator, Sequence

from starlette.responses import PlainTextResponse, Response

from unrot.server.call import Call
from unrot.server.status import Standing, State, worst_first
from unrot.store import summaries

_LABEL_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
_GAUGES: tuple[tuple[str, str, Callable[[Standing], int]], ...] = (
    ("broken_links", "Links that are reported.", lambda one: one.summary.tally.broken),
    ("pending_links", "Failing links that are not confirmed yet.", lambda one: one.summary.tally.pending),
    ("dead_pages", "Pages of the site that no longer answer.", lambda one: one.summary.tally.gone),
    (
        "last_run_timestamp_seconds",
        "When the last run came.",
        lambda one: int(one.summary.last_run.time.timestamp()) if one.summary.last_run else 0,
    ),
    ("last_run_success", "Whether the last run could check.", lambda one: int(_could_check(one))),
)


def _could_check(standing: Standing) -> bool:
    """A silent project's state does not tell how its last run went."""
    last_run = standing.summary.last_run
    return bool(last_run and last_run.counts) and not standing.status.has_failed


def show(call: Call) -> Response:
    token = call.caller.token
    is_for_metrics = token is not None and token.project is None
    everything = call.read(lambda connection: summaries.of_projects(connection, call.today))
    visible = (one for one in everything if is_for_metrics or call.caller.may_see(one.project.id))
    return PlainTextResponse("".join(_lines(worst_first(visible, call.now))), media_type="text/plain; version=0.0.4")


def _lines(standings: Sequence[Standing]) -> Iterator[str]:
    """A project whose first run is still to come has only its state."""
    tried = [one for one in standings if one.summary.last_run or one.status.has_failed]
    for name, meaning, measure in _GAUGES:
        yield _heading(name, meaning)
        for one in tried:
            yield f"unrot_{name}{{{_label(one)}}} {measure(one)}\n"
    yield _heading("project_state", "1 for the state that the project is in, and 0 for the others.")
    for one in standings:
        for state in State:
            yield f'unrot_project_state{{{_label(one)},state="{state}"}} {int(state is one.status.state)}\n'


def _heading(name: str, meaning: str) -> str:
    return f"# HELP unrot_{name} {meaning}\n# TYPE unrot_{name} gauge\n"


def _label(standing: Standing) -> str:
    return f'project="{standing.summary.project.key.translate(_LABEL_ESCAPES)}"'
