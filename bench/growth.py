"""Start-up, growth and scarce resources.

python bench/growth.py [start] [links] [hosts]
"""

import asyncio
import json
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from cost import cost, tool
from jobs import PAGES
from nginx import free_port, nginx

import unrot
from unrot.fetch.credentials import Credentials
from unrot.fetch.http import HttpFetcher


def start(folder: Path) -> bool:
    (folder / ".git").mkdir()
    (folder / "README.md").write_text(
        "# Kiln\n\n" + "See [this](#kiln), [that](README.md) and <https://kiln.dev/>.\n\n" * 20
    )
    commands = ([tool("unrot"), "check", "--offline", "README.md"], [sys.executable, "-c", "pass"])
    pairs = [[cost(command, cwd=folder).seconds for command in commands] for _ in range(40)]
    ratio = statistics.median(ours / bare for ours, bare in pairs)
    print(
        f"start: {ratio:.1f} times bare Python (target 5.5); {statistics.median(one for one, _ in pairs) * 1000:.0f} ms"
    )
    return ratio <= 5.5


def links(folder: Path) -> bool:
    """Each URL is used in ten files, and one in a hundred is dead."""
    addresses = [f"127.0.9.{number + 1}" for number in range(200)]
    port, costs, right = free_port(addresses[0]), [], True
    with nginx(folder, " ".join(f"listen {address}:{port};" for address in addresses) + PAGES):
        for count in (100_000, 1_000_000):
            (docs := folder / str(count)).mkdir()
            for first in range(0, count, 1000):
                urls = (
                    f"http://{addresses[n % 199]}:{port}/{'page' if n % 100 else 'dead'}/{n}"
                    for n in range(first, first + 1000)
                )
                text = "".join(f"- [link]({url})\n" for url in urls)
                for copy in range(10):
                    (docs / f"{copy}-{first}.md").write_text(text)
            costs.append(run := cost([tool("unrot"), "check", "--format", "json"], cwd=docs, every_process=True))
            report = json.loads(run.output)
            places = sum(len(link["occurrences"]) for link in report["links"])
            right &= (report["summary"]["ok"], places) == (count * 99 // 100, count // 10)
            print(
                f"{count:,} URLs, {10 * count:,} uses: {run.seconds:.1f} s, {run.megabytes} MB, {places:,} broken uses"
            )
    ratio = costs[1].seconds / costs[0].seconds
    print(f"links: ten times cost {ratio:.1f} times the time (target 12), in {costs[1].megabytes} MB (target 1024)")
    return right and ratio <= 12 and costs[1].megabytes <= 1024


def hosts(folder: Path) -> bool:
    """Each name takes 100 ms to resolve, and the process may open 256 files."""

    async def resolver(name: str) -> list[str]:
        await asyncio.sleep(0.1)
        return ["127.0.9.1"]

    port, settings, limits = free_port("127.0.9.1"), unrot.Settings(), resource.getrlimit(resource.RLIMIT_NOFILE)
    (folder / "links.txt").write_text("".join(f"http://host-{n % 5000}.bench.dev:{port}/{n}\n" for n in range(70_000)))
    with nginx(folder, f"listen 127.0.9.1:{port}; {PAGES}"):
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
        began = time.perf_counter()
        report = unrot.check(
            folder / "links.txt",
            settings,
            fetcher=HttpFetcher(settings, settings, Credentials(settings, settings.hosts, ()), resolver),
        )
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    print(f"hosts: {report.counts[unrot.Outcome.OK]:,} of 70,000 ok, in {time.perf_counter() - began:.1f} s")
    return report.counts[unrot.Outcome.OK] == 70_000


if __name__ == "__main__":
    outcomes = []
    for job in (job for job in (start, links, hosts) if job.__name__ in sys.argv or len(sys.argv) == 1):
        with tempfile.TemporaryDirectory() as name:
            outcomes.append(job(Path(name)))
    sys.exit(0 if outcomes and all(outcomes) else 1)
