"""The audit for programs: schema 1, one address a line."""

from collections.abc import Iterator

from unrot.model import Outcome
from unrot.output.json import SCHEMA, dumps, suggestion
from unrot.results.audit import Address, Audit


def render(audit: Audit) -> Iterator[str]:
    counts = audit.counts
    summary = {"total": counts.total()}
    summary |= {outcome.value: counts[outcome] for outcome in (Outcome.OK, Outcome.BROKEN, Outcome.UNSURE)}
    if counts[Outcome.SKIPPED]:
        summary["skipped"] = counts[Outcome.SKIPPED]
    head = {"schema": SCHEMA, "complete": not audit.problems, "problems": audit.problems, "summary": summary}
    yield dumps(head).removesuffix("}") + ',\n "addresses": ['
    for number, address in enumerate(audit.addresses):
        yield f"{',' if number else ''}\n  {dumps(_fields(address))}"
    yield "]}\n"


def _fields(address: Address) -> dict[str, object]:
    verdict = address.verdict
    optional = {
        "detail": verdict.detail or None,
        "final_url": verdict.final_url,
        "views": address.views,
        "source": address.source or None,
        "line": address.line,
        "hops": address.hops and [hop._asdict() for hop in address.hops],
        "suggestion": address.suggestion and suggestion(address.suggestion),
    }
    fields: dict[str, object] = {"url": address.url, "verdict": verdict.outcome, "reason": verdict.reason}
    return fields | {name: value for name, value in optional.items() if value is not None}
