"""Web server logs: nginx's and Apache's combined format, and CloudFront's. They are read as a stream."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from unrot.errors import InputError
from unrot.traffic.tally import Tally, kept_query
from unrot.urls import paths

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_COMBINED = re.compile(
    rf"(?:([\w.-]+:\d+) )?(\S+) \S+ [^\[]*\[[^\]]+\] {_QUOTED} (\d{{3}}) \S+(?: {_QUOTED} {_QUOTED})?"
)
_ROBOT = re.compile(
    r"(?<!cu)bot\b|bot[/_-]|crawl|spider|slurp|unrot|lychee|linkcheck|headless|lighthouse|externalhit|preview|monitor"
    r"|pingdom|uptime|scan|fetch|feed|archiver|googleother|https?:|^(?!mozilla|opera|lynx|w3m|e?links)",
    re.IGNORECASE,
)
_NOT_PAGES = set(
    "css js mjs cjs map json xml rss atom txt webmanifest wasm ico png jpg jpeg gif svg webp avif bmp tif tiff "  # noqa: SIM905
    "woff woff2 ttf otf eot mp3 mp4 m4a ogg wav webm mov vtt zip gz tgz bz2 xz tar exe dmg whl pdf csv".split()
)


class Hit(NamedTuple):
    host: str
    method: str
    target: str
    status: str
    agent: str | None  # This is None where the log's format has no such field.
    media_type: str = ""
    client: str = ""
    referrer: str = ""


def is_log(start: str) -> bool:
    lines = start.splitlines()[:50]
    return any(line.startswith("#Fields:") or _COMBINED.match(line) for line in lines)


def read_log(lines: Iterable[str], tally: Tally) -> None:
    seen = Counter(
        (hit.host, hit.target.partition("?")[0], kept_query(hit.target, tally.parameters))
        for hit in hits_in(lines)
        if _is_a_view(hit)
    )
    for (host, target, query), views in seen.items():
        if target.startswith(("/", "http")) and paths.suffix_of(target) not in _NOT_PAGES:
            tally.add(target + query, views, host)


def _is_a_view(hit: Hit) -> bool:
    return (
        hit.method == "GET"
        and hit.status in ("200", "304")
        and (hit.media_type in ("", "-") or "html" in hit.media_type)
        and (hit.agent is None or not is_robot(hit.agent))
    )


@lru_cache(maxsize=4096)
def is_robot(agent: str) -> bool:
    return bool(_ROBOT.search(agent))


def hits_in(lines: Iterable[str]) -> Iterator[Hit]:
    names: list[str] = []
    for line in lines:
        if line.startswith("#Fields:"):
            names = line.lower().split()[1:]
            if absent := {"cs-uri-stem", "sc-status"} - set(names):
                raise InputError(f"the log has no field {' or '.join(sorted(absent))}")
        elif names and not line.startswith("#"):
            cells = line.rstrip("\r\n").split("\t" if "\t" in line else " ")
            field = dict(zip(names, cells, strict=False)).get
            agent = field("cs(user-agent)")
            path = field("cs-uri-stem", "")
            query = field("cs-uri-query", "-")
            yield Hit(
                host=field("x-host-header", "").removeprefix("-"),
                method=field("cs-method", "GET"),
                target=unquote(path if query in ("", "-") else f"{path}?{query}"),  # CloudFront encodes it once more.
                status=field("sc-status", ""),
                agent=agent and unquote(agent),
                media_type=field("sc-content-type", ""),
                client=field("c-ip", ""),
                referrer=field("cs(referer)", "").removeprefix("-"),
            )
        elif match := _COMBINED.match(line):
            host, client, request, status, referrer, agent = match.groups()
            method, _, rest = request.partition(" ")
            target, _, _ = rest.partition(" ")
            # The servers write an unusual byte as \xHH, and Apache writes a quote as \".
            target = target.replace("\\x", "%").replace('\\"', "%22")
            yield Hit(host or "", method, target, status, agent, "", client, (referrer or "").removeprefix("-"))
