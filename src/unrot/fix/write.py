"""Puts a plan on the disk."""

import os

from unrot.fix.plan import Plan
from unrot.workspace.disk import write_atomically


def write(plan: Plan) -> None:
    """Afterwards the plan holds only the changes that were made."""
    for change in list(plan.changes):
        try:
            if _contents(change.path) == change.before:
                os.makedirs(os.path.dirname(change.path), exist_ok=True)
                write_atomically(change.path, change.after, own=True)
                continue
            plan.problems.append(f"{change.source}: changed since it was read, and left alone")
        except OSError as error:
            plan.problems.append(f"{change.source}: cannot be written ({error.strerror})")
        plan.drop(change)


def _contents(path: str) -> bytes | None:
    if not os.path.lexists(path):
        return None
    with open(path, "rb") as file:
        return file.read()
