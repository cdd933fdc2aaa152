import csv
import io
import json

import pytest

from support.runs import cli
from support.servers import html
from support.web_servers import KINDS, WebServer
from unrot.model import Remedy, Suggestion, Verdict
from unrot.output import redirects as output
from unrot.output.terminal import Style
from unrot.reasons import Reason
from unrot.results.audit import Address, Audit

# An old address, its target, and a neighbour that a careless rule would catch too.
AWKWARD = [
    ("/a.b", "/dot/", "/aXb"),
    ("/with%20space/", "/new%20space/", "/with"),
    ("/100%25", "/50%25/%31", "/100"),
    ("/price$1", "/cost$host/${uri}", "/price"),
    ("/it's%22;%7D", "/quote'\";}", "/it"),
    ("/c++/(old)[1]*|%5E", "/c++/(new)*", "/ccc/old1"),
    ("/caf%C3%A9/%E6%97%A5", "/th%C3%A9/", "/caf"),
    ("/latin%E9", "/latin/", "/latin"),
    ("/back%5Cslash%0Areturn%20200;", "/line%0Abreak", "/back"),
    ("/hash%23tag", "/page/#part", "/hash"),
    ("/what%3F", "/asked/", "/what"),
    ("/one%2Fstep", "/step/", "/one/step"),
    ("/:name/*", "/a:b/:splat", "/x/y"),
    ("/index.php?p=1&x=a%20b", "/first/", "/index.php?p=12&x=a%20b"),
    ("/index.php?title=C%2B%2B$", "/search?q=c%2B%2B&n=1", "/index.php?title=C"),
    ("/index.php", "/script/", "/index.php?p=99"),
    ("/away", "https://other.example:8443/x?y=1", "/away/more"),
]
SENT_AS = {"/cost$host/${uri}": "/cost%24host/%24%7Buri%7D", "/quote'\";}": "/quote%27%22;%7D"}


def audit_of(pairs):
    lost = Verdict.broken(Reason.LOST)
    return Audit(tuple(Address(old, lost, Suggestion(new, Remedy.MAPPED, True)) for old, new, *_ in pairs))


def printed(format, pairs):
    return "".join(output.render(format, audit_of(pairs), Style()))


@pytest.mark.parametrize("kind", KINDS)
def test_any_path_stays_text_in_the_real_server(kind):
    with WebServer(kind, {}) as server:
        server.start(printed(server.format, AWKWARD))
        assert [server.get(old) for old, _, _ in AWKWARD] == [(301, SENT_AS.get(new, new)) for _, new, _ in AWKWARD]
        assert {server.get(neighbour)[0] for _, _, neighbour in AWKWARD} == {404}
        assert server.get("/caf%c3%a9/%e6%97%a5") == (301, "/th%C3%A9/")
        assert server.get("/index.php?ref=mail&x=a%20b&p=1") == (301, "/first/")
        assert server.get("/price%241")[0] == 301
        assert server.get("/a.b?utm_source=a%20b") == (301, "/dot/?utm_source=a%20b")
        assert server.get("/hash%23tag?x=1") == (301, "/page/#part")


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_for_an_index_file_leaves_its_folder_alone(kind):
    with WebServer(kind, {}) as server:
        server.start(printed(server.format, [("/index.html", "/"), ("/" + "é" * 900, "/long")]))
        assert [server.get("/index.html"), server.get("/")] == [(301, "/"), (200, "")]


@pytest.mark.parametrize("kind", KINDS)
def test_a_migration_is_clean_once_the_rules_are_loaded(kind, tree):
    pages = ["about", "manual/loading", "café", "team"]
    files = {f"{page}/index.html": html(page) for page in pages}
    files["index.html"] = html("Home", "".join(f'<a href="/{page}/">{page}</a>' for page in pages))
    own_rule = "location = /staff { return 302 /about/; }"
    if kind != "nginx":
        own_rule = "<Directory />\nRedirect 302 /staff /about/\n</Directory>"
    tree({"map.csv": "Old;New\n/our story.html;/about/\n/menu.php?id=3;/café/\n/staff;/team/\n/guide/loading/;\n"})
    with WebServer(kind, files, own_rule) as server:
        server.start()
        before = cli("redirects", server.url, "--from", "map.csv", "-f", server.format)
        assert (before.returncode, before.err) == (1, "4 old addresses: 4 broken\n")
        server.start(before.out)
        after = cli("redirects", server.url, "--from", "map.csv", "--strict")
        assert (after.returncode, after.out) == (0, "4 old addresses: 0 broken, 4 ok\n")


def test_a_rule_spares_the_pages_that_share_its_path():
    pairs = [("/item", "/item?id=1"), ("/list?p=1", "/list?p=1&lang=en")]
    with WebServer("nginx", {}) as server:
        server.start(printed("nginx", pairs))
        assert [(server.get(old)[0], server.get(new)[0]) for old, new in pairs] == [(301, 404), (301, 404)]
    assert [rule["missing"][0]["key"] for rule in json.loads(printed("vercel", pairs))["redirects"]] == ["lang", "id"]
    assert all(line.startswith("#") for line in printed("netlify", pairs).splitlines())


def test_rules_form_no_chain_and_no_loop():
    rows = csv.reader(io.StringIO(printed("csv", [("/a", "/b"), ("/b", "/c"), ("/x", "/y"), ("/y", "/x")])))
    assert [row[:2] for row in rows] == [["old", "new"], ["/a", "/c"], ["/b", "/c"]]


def test_netlify_reads_no_pattern_in_a_path():
    pairs = [("/:name/*", "/a/:splat"), ("/a%20b", "/c"), ("/item?id=7", "/seven"), ("/x", "/x/")]
    pairs += [("/wiki/File:a?t=%C3%A9", "/f"), ("/q?t=a%0A/evil", "/g")]
    lines = [line.split() for line in printed("netlify", pairs).splitlines() if not line.startswith("#")]
    assert lines == [
        ["/item", "id=7", "/seven", "301!"],
        ["/wiki/File:a", "t=é", "/f", "301!"],
        ["/%3Aname/%2A", "/a/%3Asplat", "301"],
        ["/a%20b", "/c", "301"],
    ]


def test_vercel_reads_no_pattern_in_a_path():
    query, path = json.loads(printed("vercel", [("/:a/(b)*", "/c:d/$1"), ("/item?id=1.5", "/e")]))["redirects"]
    assert path == {"source": r"/\:a/\(b\)\*", "destination": "/c%3Ad/%241", "permanent": True}
    assert (query["source"], query["has"]) == ("/item", [{"type": "query", "key": "id", "value": r"1\.5"}])
