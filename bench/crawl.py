"""Times `unrot crawl` beside LinkChecker and linkinator, and on generated sites of growing size.

    python bench/crawl.py [peers] [growth]

`peers` needs `linkchecker` (PyPI's LinkChecker) and `linkinator` (npm) on PATH. No tool may leave the local server.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cost import Cost, cost, tool
from nginx import free_port, nginx

DOCS = "/usr/share/doc/postgresql-doc-15/html"
ROUNDS = 9
SIZES = (10_000, 100_000)  # pages
GROWTH_ROUNDS = 3


class Contestant(NamedTuple):
    command: list[str]
    target: int  # how many times unrot's time it must take at least
    rounds: int = ROUNDS


def crawl(url: str) -> list[str]:
    return [tool("unrot"), "crawl", url, "--format", "json", "--include", r"^http://127\.0\.0\.1:"]


def peers(folder: Path) -> bool:
    port = free_port("127.0.0.1")
    url, log = f"http://127.0.0.1:{port}/", folder / "access.log"
    # LinkChecker sends 10 requests a second unless this is raised and the server consents with a header.
    (folder / "rc").write_text("[checking]\nmaxrequestspersecond=100000\n")
    commands = {
        "unrot": Contestant(crawl(url), 1),
        "LinkChecker": Contestant(
            [tool("linkchecker"), "-f", str(folder / "rc"), "--no-status", "--threads", "10", url],
            10,
            rounds=3,  # Each takes 20 s.
        ),
        "linkinator": Contestant(
            [tool("linkinator"), url, "--recurse", "--skip", r"^(?!http://127\.0\.0\.1:)", "--verbosity", "error"],
            3,
        ),
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    pages = {}
    with nginx(folder, f"listen 127.0.0.1:{port}; root {DOCS}; add_header LinkChecker yes; access_log {log};"):
        turns = [name for number in range(ROUNDS) for name, one in commands.items() if number < one.rounds]
        for name in turns:
            log.write_text("")
            times[name].append(cost(commands[name].command).seconds)
            pages[name] = {path for line in log.read_text().splitlines() if (path := line.split()[6]).endswith(".html")}
    good = True
    for name, (_, target, _) in commands.items():
        ratio = statistics.median(theirs / ours for theirs, ours in zip(times[name], times["unrot"], strict=False))
        seconds = statistics.median(times[name])
        print(f"{name}: {seconds:.2f} s, {ratio:.1f} times unrot's (target {target}), {len(pages[name])} pages fetched")
        good &= ratio >= target and pages[name] <= pages["unrot"]
    return good


def generate(folder: Path, pages: int) -> None:
    """Each page has 20 links in its navigation, 10 to other pages, and 10 anchors. One in a hundred has a dead link."""
    nav = "".join(f'<a href="/p/{number}.html">Section {number}</a>' for number in range(20))
    body = "".join(
        f"<h2 id=part-{part}>Part {part}</h2><p>{'Read the gauge each morning. ' * 12}</p>" for part in range(10)
    )
    (folder / "p").mkdir(parents=True)
    (folder / "index.html").write_text(nav)
    for number in range(pages):
        targets = [f"{(number * 10 + step) % pages}.html" for step in range(1, 11)]
        targets[0] += "#part-3"
        links = "".join(f'\n<a href="{target}">Next</a>' for target in targets)
        dead = f'<a href="/gone/{number}">Gone</a>' if number % 100 == 0 else ""
        (folder / f"p/{number}.html").write_text(
            f"<title>Page {number}</title><nav>{nav}</nav><h1>Page</h1>{body}{links}{dead}"
        )


def crawl_generated(folder: Path, pages: int) -> Cost:
    port = free_port("127.0.0.1")
    with nginx(folder, f"listen 127.0.0.1:{port}; root {folder / str(pages)};"):
        return cost(crawl(f"http://127.0.0.1:{port}/"))


def is_right(run: Cost, pages: int) -> bool:
    report = json.loads(run.output)
    return (report["pages"], report["summary"]["broken"]) == (pages + 1, pages // 100)


def growth(folder: Path) -> bool:
    for pages in SIZES:
        generate(folder / str(pages), pages)
    os.sync()  # Otherwise the system writes these 900 MB out during the first crawls.
    runs: dict[int, list[Cost]] = {pages: [] for pages in SIZES}
    for pages in SIZES * GROWTH_ROUNDS:
        runs[pages].append(crawl_generated(folder, pages))
    wrong = [pages for pages in SIZES if not all(is_right(run, pages) for run in runs[pages])]
    for pages in SIZES:
        times = ", ".join(f"{run.seconds:.1f}" for run in runs[pages])
        answer = "a WRONG answer" if pages in wrong else "every page read and every dead link found"
        print(f"{pages:,} pages: {times} s, {max(run.megabytes for run in runs[pages])} MB, {answer}")
    small, large = runs.values()
    ratio = statistics.median(one.seconds / other.seconds for one, other in zip(large, small, strict=True))
    megabytes = max(run.megabytes for run in large)
    print(f"ten times the pages cost {ratio:.1f} times the time (target 12), in {megabytes} MB (target 500)")
    return not wrong and ratio <= 12 and megabytes < 500


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)  # as root, LinkChecker drops its privileges
        outcomes = [job(Path(name)) for job in (peers, growth) if job.__name__ in sys.argv or len(sys.argv) == 1]
    sys.exit(0 if outcomes and all(outcomes) else 1)
