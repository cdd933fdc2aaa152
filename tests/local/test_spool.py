"""A fetched page gives the same places, whether it has waited in memory or on the disk."""

import random
import tempfile

import pytest

from support.runs import cli_json
from support.servers import Reply, html
from unrot.local.spool import Kept, Spool
from unrot.model import Document, Kind, RemoteTarget

MEGABYTE = 2**20
NEEDED = RemoteTarget("https://kiln.dev/a#b", "https://kiln.dev/a", "b", trusted=False)
SETTLED = RemoteTarget("https://kiln.dev/c", "https://kiln.dev/c")
TO_NEEDED, TO_SETTLED = ("/a#b", Kind.IMAGE), ("/c", Kind.HTML)
LINKS = {TO_NEEDED: NEEDED, TO_SETTLED: SETTLED}


def page_of(number, size):
    return Document(f"{number}.html", "html", data=number.to_bytes(2) * (size // 2))


@pytest.mark.parametrize("size", [10_000, MEGABYTE], ids=["many pages to a block", "one page to a block"])
def test_every_page_comes_back_whole_in_any_order(size):
    pages = {number: page_of(number, size) for number in range(36 * MEGABYTE // size)}
    spool = Spool(NEEDED.__eq__)
    for number, page in pages.items():
        spool.put(number, Kept(page, LINKS))

    for number in random.Random(0).sample(sorted(pages), len(pages)):
        assert spool.get(number) == (pages[number], [TO_NEEDED, TO_SETTLED])
    spool.close()


def test_an_old_page_whose_links_are_all_settled_is_dropped():
    spool = Spool(NEEDED.__eq__)
    for number in range(40):
        spool.put(number, Kept(page_of(number, MEGABYTE), {TO_SETTLED: SETTLED}))

    with pytest.raises(KeyError):
        spool.get(0)
    spool.close()


def test_a_full_disk_loses_no_page(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda buffering: open("/dev/full", "r+b", buffering))  # noqa: SIM115
    spool = Spool(NEEDED.__eq__)
    spool.put(0, Kept(page_of(0, 20 * MEGABYTE), LINKS))

    with pytest.raises(OSError, match="No space left"):
        spool.put(1, Kept(page_of(1, 20 * MEGABYTE), LINKS))

    assert spool.get(0) == (page_of(0, 20 * MEGABYTE), [TO_NEEDED, TO_SETTLED])
    spool.close()


@pytest.mark.usefixtures("tree")
def test_a_crawl_too_large_for_memory_reports_every_place(web):
    count = 80
    filler = f"<!-- {'x' * (MEGABYTE // 2)} -->"
    pages = {
        f"/{number}": Reply(body=html(body=f'{filler}\n<a href="/">Home</a>\n<a href="/gone">Gone from {number}</a>'))
        for number in range(count)
    }
    site = web.site({"/": Reply(body=html(body="".join(f'<a href="{path}">Page</a>' for path in pages))), **pages})

    report = cli_json("crawl", site.url)

    (link,) = report["links"]
    places = {at["source"]: at["text"] for at in link["occurrences"]}
    assert places == {f"{site.url}/{number}": f"Gone from {number}" for number in range(count)}
