"""The redirects that keep the old addresses of moved pages alive."""

from typing import NamedTuple

from unrot.fix.moves.moves import Moves
from unrot.local.reader import Reader


class Redirects(NamedTuple):
    texts: dict[str, bytes]
    added: int
    notes: list[str]


def plan_redirects(before: Reader, after: Reader, moves: Moves, home: str) -> Redirects:
    return Redirects({}, 0, [])
