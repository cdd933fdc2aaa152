"""Times unrot and lychee side by side, and compares what they call broken.

    python bench/run.py [JOB...] [--rounds N]

Exits with 1 if a job misses its target or the answers differ in a way that jobs.py does not explain.
"""

import argparse
import json
import os
import statistics
import sys
from urllib.parse import unquote

from cost import Cost, cost, tool
from jobs import JOBS, Job, Setup


def run(command: list[str], setup: Setup, *, every_process: bool = False) -> Cost:
    return cost(command, cwd=setup.folder, env=os.environ | setup.environment, every_process=every_process)


def differences(job: Job, ours: dict, theirs: dict) -> dict[str, list[str]]:
    """The URLs on which the two disagree, by explanation."""
    broken = {unquote(link["url"] or ""): link for link in ours["links"] if link["verdict"] == "broken"}
    failures = (*theirs["error_map"].values(), *theirs.get("timeout_map", {}).values())
    errors = {unquote(error["url"]): error for group in failures for error in group}
    found: dict[str, list[str]] = {"both": sorted(broken.keys() & errors.keys())}
    for url in broken.keys() ^ errors.keys():
        why = job.explain(url, broken.get(url), errors.get(url)) or "UNEXPLAINED"
        found.setdefault(f"{'unrot' if url in broken else 'lychee'} only, {why}", []).append(url)
    return found


def measure(name: str, job: Job, rounds: int) -> bool:
    with job.prepare() as setup:
        ours = [tool("unrot"), "check", "--format", "json", *setup.flags, *setup.inputs]
        theirs = [
            tool("lychee"),
            "--no-progress",
            "--include-fragments",
            "--format",
            "json",
            *setup.flags,
            *setup.inputs,
        ]
        first = [run(command, setup, every_process=True) for command in (ours, theirs)]  # also warms the caches
        our_report, their_report = (json.loads(one.output) for one in first)
        pairs = [(run(ours, setup).seconds, run(theirs, setup).seconds) for _ in range(0 if job.is_long else rounds)]
        pairs = pairs or [(run(ours, setup).seconds, first[1].seconds)]  # watching memory costs a busy tool time
    ratio = statistics.median(one / other for one, other in pairs)
    one, other = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: {ratio:.2f} of lychee's time (target {job.target}); {one:.2f} s against {other:.2f} s")
    print(f"  memory: {first[0].megabytes} MB against {first[1].megabytes} MB")
    found = differences(job, our_report, their_report)
    for label, urls in sorted(found.items()):
        print(f"  broken, {label}: {len(urls)}" + (f", such as {min(urls)}" if urls and label != "both" else ""))
    right = our_report["complete"] and setup.broken in (None, our_report["summary"]["broken"])
    if not right:
        print(f"  WRONG: expected a complete run with {setup.broken} broken, got {our_report['summary']}")
    return (
        right
        and first[0].megabytes <= job.megabytes
        and ratio <= job.target
        and not any("UNEXPLAINED" in label for label in found)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    results = [measure(name, JOBS[name], options.rounds) for name in options.jobs or JOBS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
