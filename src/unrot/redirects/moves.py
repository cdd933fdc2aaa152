"""The redirects that a move of files needs."""

from collections.abc import Mapping

from unrot.local.reader import Reader
from unrot.redirects.plan import Plan, plan_redirects
from unrot.redirects.writers.spelling import Move
from unrot.run.lost_addresses import paired, sites_of
from unrot.sites.redirect import route_of
from unrot.workspace.edited_tree import EditedTree


def plan_for_moves(reader: Reader, edits: Mapping[str, bytes | None], moved: Mapping[str, str], home: str) -> Plan:
    """`reader` shows the files before the move, and the disk with `edits` laid over it shows them afterwards.

    `moved` gives the new path of each file. The plan's edits hold those that were given for the same files.
    """
    earlier = sites_of(reader, dict.fromkeys(moved, home))
    later = sites_of(reader.over(EditedTree(edits)), dict.fromkeys(moved.values(), home))
    whole = Plan({}, [], [])
    for before, after in paired(earlier, later, moved):
        if before is None or after is None or after.is_a_guess:
            continue
        moves = []
        for page, old in before.pages.items():
            new = after.pages.get(moved.get(page, page))
            if new and not after.has_page(old):
                moves.append(Move(old, new, page))
        # An alias that counts from its page is another address once the page has moved.
        kept = {route_of(rule.old) for rule in after.rules}
        for rule in before.rules:
            page = before.page_at(before.target_of(rule) or "") or ""
            new = after.pages.get(moved.get(page, ""))
            if new and route_of(rule.old) not in kept and before.is_exact(rule) and not after.has_page(rule.old):
                moves.append(Move(rule.old, new))
        if moves:
            pending = {**edits, **whole.edits}
            plan = plan_redirects(after.over(EditedTree(pending)) if whole.edits else after, moves, pending)
            whole = Plan(whole.edits | plan.edits, whole.written + plan.written, whole.advice + plan.advice)
    return whole
