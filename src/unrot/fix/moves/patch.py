"""A move as a patch that `git apply` takes."""

import os
from collections.abc import Callable

from unrot.fix.diff import FOR_READING, diff
from unrot.fix.moves.plan import MovePlan, Rewrite
from unrot.fix.plan import Patch
from unrot.urls import paths

_UNCHANGED = Rewrite(b"", b"")


def patch_of(plan: MovePlan, checkout: str, redact: Callable[[str], str]) -> Patch:
    def name_of(path: str) -> str:
        return paths.inside(path, checkout) or path

    origins = plan.moves.origins
    rewrites = dict(plan.rewrites)
    for link, target in plan.symbolic_links.items():
        # To git, a symbolic link is a file that holds its target.
        rewrites[link] = Rewrite(os.fsencode(os.readlink(origins.get(link, link))), os.fsencode(target))
    pieces, notes = list[bytes](), list[str]()
    # A new file may take a path that a move has just left, so the moves come first.
    for path in dict.fromkeys([*origins, *sorted(rewrites)]):
        before, after = rewrites.get(path, _UNCHANGED)
        old_name = name_of(origins[path]) if path in origins else None
        data, left_out = diff(
            name_of(path), before, after, FOR_READING, lambda text: redact(text) != text, renamed_from=old_name
        )
        pieces.append(data)
        notes += (
            f"{name_of(path)}:{line}: this edit is not in the patch, which would show a secret beside it"
            for line in left_out
        )
    return Patch(b"".join(pieces), notes)
