"""The rules as an old,new map, for a spreadsheet or a redirect plugin. `--from` reads it back."""

from collections.abc import Iterator

from unrot.output.csv import Cells, table
from unrot.output.redirects.rules import rules_of
from unrot.output.terminal import Style
from unrot.results.audit import Address, Audit

_HEADER = "old,new,status,views,reason,sure"


def render(audit: Audit, style: Style) -> Iterator[str]:
    """Under `--all` the addresses that still need a target follow, with its cell left to fill in."""
    rules = sorted(rules_of(audit), key=lambda rule: -(rule.address.views or 0))
    rows = [_cells(rule.old, rule.target, rule.address) for rule in rules]
    if style.every_place:
        left = (one for one in audit.addresses if one.verdict.needs_attention and not one.suggestion)
        rows += (_cells(address.url, None, address) for address in left)
    yield table(_HEADER, rows)


def _cells(old: str, new: str | None, address: Address) -> Cells:
    sure = address.suggestion and ("yes" if address.suggestion.sure else "no")
    return old, new, 301 if new else None, address.views, address.verdict.reason, sure
