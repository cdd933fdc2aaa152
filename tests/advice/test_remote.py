import json
from urllib.parse import parse_qs

import pytest

import unrot
from support.git import commit
from support.runs import cli_json, crawl
from support.servers import Reply, html
from support.sites import page
from support.tables import table
from unrot.advice.moves import after_redirect
from unrot.exchange import Observation
from unrot.fix.plan import make_plan
from unrot.model import Remedy
from unrot.urls.screen import Screen

MOVES = {
    "a plain move": ("https://a.dev/x#y", "https://b.dev/docs/x", True),
    "a home page that gains https": ("http://a.dev/", "https://www.a.dev/", True),
    "a query that stays": ("https://a.dev/x?v=1", "https://a.dev/y?v=1", True),
    "a locale that stays": ("https://a.dev/de/x", "https://a.dev/de/y", True),
    "a folder that is no locale": ("https://a.dev/x", "https://a.dev/js/x", True),
    "to a home page": ("https://a.dev/x", "https://b.dev/", False),
    "to another site's home page": ("https://a.dev/", "https://b.dev/", False),
    "to a login": ("https://a.dev/account", "https://a.dev/login", False),
    "gains a query": ("https://a.dev/x", "https://a.dev/y?session=1", False),
    "gains a locale": ("https://a.dev/x", "https://a.dev/en-US/x", False),
    "gains a locale in its host": ("https://a.dev/x", "https://de.a.dev/x", False),
    "a DOI": ("https://dx.doi.org/10.1000/1", "https://a.dev/paper", False),
    "a short link": ("https://bit.ly/x", "https://a.dev/y", False),
    "pins a version": ("https://a.dev/latest/x", "https://a.dev/3.1/x", False),
    "loses https": ("https://a.dev/x", "http://a.dev/y", False),
    "starts at a remap": ("https://prod.dev/x", "https://a.dev/y", None),
    "ends at a remap": ("https://a.dev/x", "http://localhost:8000/y", None),
    "carries a login": ("https://me@a.dev/x", "https://a.dev/y", None),
}


@table("start, end, sure", MOVES)
def test_which_redirects_are_sure(start, end, sure):
    screen = Screen(unrot.Settings(remap="https://prod.dev http://localhost:8000"))
    suggestion = after_redirect(start, unrot.Verdict.ok()._replace(final_url=end), screen)
    assert (suggestion and suggestion.sure) is sure


@pytest.mark.usefixtures("tree")
def test_a_crawl_suggests_live_pages_and_anchors(web):
    routes = {"/guide/install": Reply(body=html(body="<h2 id=on-linux>On Linux</h2>"))}
    site = web.site({"/": page(*routes, "/docs/install.html", "/guide/install#linux", "/unheard-of"), **routes})
    found = [one.occurrences[0].suggestion for one in crawl(site.url).broken]
    assert [one and one.link.removeprefix(site.url) for one in found] == [*routes, "/guide/install#on-linux", None]


class TwoSchemes:
    async def fetch(self, request):
        title = "Default site" if request.url == "https://b.dev/x" else "Kilns"
        return Observation(request, 200, {"content-type": "text/html"}, html(title).encode())

    async def close(self):
        pass


def test_https_only_where_it_serves_the_same_page(tree):
    tree({"a.md": "<http://a.dev/x> <http://b.dev/x>"})
    unasked, asked = (
        make_plan([], unrot.Settings(), kinds, unrot.Watcher(), TwoSchemes()) for kinds in ([], [Remedy.HTTPS])
    )
    assert (unasked.changes, len(unasked.guesses)) == ([], 1)
    assert asked.changes[0].after == b"<https://a.dev/x> <http://b.dev/x>"


def searched(request):
    rows = [["timestamp"], ["20120101000000"], ["20140101000000"], ["20200101000000"]]
    return Reply(body=json.dumps(rows if "/cdx/" in request.path else {"archived_snapshots": {}}))


def available(request):
    asked = parse_qs(request.path.partition("?")[2]).get("timestamp", [""])[0]
    return Reply(body=json.dumps({"archived_snapshots": {"closest": {"status": "200", "timestamp": asked}}}))


ARCHIVES = {
    "the quick way": (available, "20150601000000"),
    "by searching": (searched, "20140101000000"),
    "an outage": (Reply(429), None),
    "nonsense": (Reply(body='[[], "x"]'), None),
}


@table("reply, stamp", ARCHIVES)
def test_a_copy_from_when_the_link_was_added(web, tree, monkeypatch, reply, stamp):
    archive, dead = web.site(fallback=reply), web.site()
    tree({"a.md": f"<https://kiln.dev/gone#part> <{dead.url}/private>"})
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2015-06-01T00:00:00Z")
    commit()
    remaps = ["--remap", rf"^https://(web\.)?archive.org {archive.url}", "--remap", f"^https://kiln.dev {dead.url}"]
    assert (cli_json("check", *remaps)["summary"]["broken"], archive.paths) == (2, [])
    report = cli_json("check", "--suggest", *remaps)
    expected = stamp and f"https://web.archive.org/web/{stamp}/https://kiln.dev/gone#part"
    assert [one["occurrences"][0].get("suggestion", {}).get("link") for one in report["links"]] == [expected, None]
    assert (report["summary"]["broken"], report["problems"], "private" in str(archive.paths)) == (2, [], False)
