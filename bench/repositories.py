"""Times unrot and lychee on full clones of real documentation repositories, and checks unrot's answers.

    python bench/repositories.py [NAME...] [--rounds N]

Exits with 1 if a repository misses its target, or if the number of its broken or unsure links has changed.
"""

import argparse
import json
import statistics
import sys
from typing import NamedTuple

from checkouts import checkout
from cost import cost, tool

FLAGS = ["--offline", "--extensions", "md,mdx", "--format", "json", "."]


class Repository(NamedTuple):
    name: str
    commit: str
    target: float  # as a multiple of lychee's time
    broken: int
    unsure: int


REPOSITORIES = [
    Repository("open-telemetry/opentelemetry.io", "dd5997c8b9fafbf72ea6b8059ade242d88b8f118", 6.5, 13, 280),
    Repository("knative/docs", "de125bfad88b6f8f5ff037866a5436d64051898f", 7.5, 83, 24),
    Repository("argoproj/argo-cd", "37ee0097cf851bc2dd7665fc081bbce61a7e836e", 9, 9, 0),
    Repository("medic/cht-docs", "47aa37b8bffd404a2ec86964b5f8e1d28080b164", 7.5, 4, 24),
    Repository("dotnet/iot", "3e594b3cf7d27ced9c8ed57e7e11286fc194b5c4", 6.5, 6, 0),
    Repository("tldr-pages/tldr", "08e345f42639f67d99282813247ac670dc6e87cb", 1.8, 7, 0),
    Repository("cert-manager/website", "776e5dba56510fc9de84206b806b568447077f25", 1.0, 138, 249),
]


def compare_lines(ours: dict, theirs: dict) -> str:
    """The tools name a local target differently, so their findings are matched by file and line."""
    lines = {"broken": set(), "unsure": set()}
    for link in ours["links"]:
        lines[link["verdict"]].update((at["source"], at["line"]) for at in link["occurrences"])
    failed = {
        (source.removeprefix("./"), error["span"]["line"])
        for source, errors in theirs["error_map"].items()
        for error in errors
        if error.get("span")
    }
    return (
        f"lines that both fail: {len(failed & lines['broken']):,}; only unrot: {len(lines['broken'] - failed):,}; "
        f"only lychee: {len(failed - lines['broken']):,}, of which unrot is unsure of "
        f"{len(failed & lines['unsure'] - lines['broken']):,}"
    )


def measure(repository: Repository, rounds: int) -> bool:
    folder = checkout(repository.name, repository.commit)
    commands = ([tool("unrot"), "check", *FLAGS], [tool("lychee"), "--no-progress", "--include-fragments", *FLAGS])
    ours, theirs = (json.loads(cost(command, cwd=folder).output) for command in commands)  # also warms the caches
    pairs = [[cost(command, cwd=folder).seconds for command in commands] for _ in range(rounds)]
    ratio = statistics.median(one / other for one, other in pairs)
    one, other = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(
        f"{repository.name}: {ratio:.2f} times lychee's (target {repository.target}); {one:.2f} s against {other:.2f}"
    )
    print(f"  {compare_lines(ours, theirs)}")
    answer = (ours["summary"]["broken"], ours["summary"]["unsure"])
    is_right = ours["complete"] and answer == (repository.broken, repository.unsure)
    if not is_right:
        print(f"  WRONG: expected {repository.broken} broken and {repository.unsure} unsure, got {ours['summary']}")
    return is_right and ratio <= repository.target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a part of a repository's name")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    chosen = [one for one in REPOSITORIES if any(name in one.name for name in options.names or [""])]
    results = [measure(repository, options.rounds) for repository in chosen]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
