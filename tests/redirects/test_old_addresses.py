import gzip
import io

import openpyxl
import pytest

from unrot.errors import InputError
from unrot.redirects.old_addresses import OldAddresses
from unrot.traffic import files

BROWSER = "Mozilla/5.0 (X11; Linux x86_64) Firefox/130.0"
PAIRS = [("/a", "/b"), ("/c,d", "/é")]


def entries(data):
    reader = OldAddresses()
    files.read_bytes(data.encode() if isinstance(data, str) else data, reader)
    return reader.entries


def workbook(*sheets):
    book = openpyxl.Workbook()
    for query in ("Top queries", "a.com", "rain gauge", "wind vane", "barometer", "dew point"):
        book.active.append([query])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


MAPS = {
    "no header": '/a,/b\n"/c,d",/é\n',
    "Excel's UTF-8": '\ufeffOld URL,New URL\r\n/a,/b\r\n"/c,d",/é\r\n,\r\n',
    "semicolons under a title": "Umzug von https://a.example;\n;\nAlte Adresse;Neue Adresse\n/a;/b\n/c,d;/é\n",
    "a title that is an address": "Site;https://a.example/\nOld;New\n/a;/b\n/c,d;/é\n",
    "Excel's Unicode text": "from\tto\r\n/a\t/b\r\n/c,d\t/é\r\n".encode("utf-16"),
    "a declared separator": "sep=;\n/a;/b\n/c,d;/é\n",
    "the new column first": "New page;Notes;Old page\n/b;see /x;/a\n/é;;/c,d\n",
    "unknown names": "Mistä;Minne\n/a;/b\n/c,d;/é\n",
    "with views": "Page;Views;Redirect to\n/a;3;/b\n/c,d;4;/é\n",
    "with a status and a date": "source;target;code;added\n/a;/b;301;01/02/2026\n/c,d;/é;301;n/a\n",
    "a tab in a note": 'old,new,note\n/a,/b,x\ty\n"/c,d",/é,\n',
    "Netlify's rules": "# New from old\n/a\t/b\n/c,d  /é  301!\n/:lang/x /y\n/x* /y\n/app /index.html 200\n",
    "spaces": "# moved\n/a   /b  301\n/c,d  /é\n/blog/*  /news/:splat\n",
    "a workbook": workbook([["Redirects"], [], ["Old", "New"], PAIRS[0]], [PAIRS[1]]),
}


@pytest.mark.parametrize("data", MAPS.values(), ids=MAPS)
def test_maps(data):
    assert [(entry.old, entry.new) for entry in entries(data)] == PAIRS


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("Old slug,New slug\nabout,about-us\n", ("about", "about-us")),
        ("Old title,Old URL,New title,New URL\nA,/a,B,/b\n", ("/a", "/b")),
        ("New URL,Old URL\n/b,/a\n", ("/a", "/b")),
        ("old,new\nold-offer,offer\n", ("old-offer", "offer")),
        ("a.example/x,a.example/y\n", ("a.example/x", "a.example/y")),
        ("  /a /b;\n", ("/a", "/b")),
    ],
)
def test_maps_in_other_spellings(text, pair):
    assert [(entry.old, entry.new) for entry in entries(text)] == [pair]


LISTS = {
    "commas in every path": ("/news/a,1.html\n/news/b,2.html\n", None),
    "commas and semicolons in queries": ("/map?at=1,2\n/a;v=1\n/with space\n", None),
    "no scheme or slash": ("www.a.example/x\nabout.html\nguide/load/\n", None),
    "a header and comments": ("URL\r\n# old\r\n/a\r\n\r\n/2019/05/\r\n", ["/a", "/2019/05/"]),
    "a crawler's export": ("Address,Status Code,Canonical Link\n/a,200,/c\n/b,404,/d\n", ["/a", "/b"]),
    "titles beside them": ("https://a.example/x/,About\n", ["https://a.example/x/"]),
    "a packed sitemap": (
        gzip.compress(b"<urlset><url><loc>https://a/?x&amp;y</loc></url></urlset>"),
        ["https://a/?x&y"],
    ),
}


@pytest.mark.parametrize(("data", "expected"), LISTS.values(), ids=LISTS)
def test_lists(data, expected):
    assert [(entry.old, entry.new) for entry in entries(data)] == [(old, "") for old in expected or data.splitlines()]


def test_traffic_keeps_each_spelling_and_drops_campaigns():
    found = entries('Page path,Views\n/a/,"1,200"\n/a/?utm_source=x,3\n/?p=7&fbclid=y,2\n/r?token=abc,1\nTotal,1206\n')
    assert [(entry.old, entry.views) for entry in found] == [("/a/", 1200), ("/a/", 3), ("/?p=7", 2)]


@pytest.mark.parametrize(
    ("text", "views"),
    [
        ("/a,120\n/b,7\n", [120, 7]),
        ("    120 /a\n      7 /b\n", [120, 7]),
        ("Page,Views\n/a,120\n/b,\n", [120, None]),
        ("/a,200\n/b,404\n", [None, None]),
        ("1,/a\n2,/b\n", [None, None]),
    ],
)
def test_what_counts_as_views(text, views):
    assert {entry.old: entry.views for entry in entries(text)} == dict(zip(["/a", "/b"], views, strict=True))


def hit(target, status=404, ip=1, agent=BROWSER, referrer="-", method="GET"):
    request = f"{method} {target} HTTP/1.1"
    return f'192.0.2.{ip} - - [01/Jan/2026:00:00:00 +0000] "{request}" {status} 5 "{referrer}" "{agent}"\n'


def test_a_log_gives_what_readers_asked_for():
    wanted = [hit("/gone/"), hit("/gone/?gclid=1", ip=2), hit("/gone/", agent="SomeBot/1"), hit("/kept", 200)]
    wanted += [hit("/moved", 301), hit("/contact.php"), hit("/index.php?title=A&utm_medium=b"), hit("/price.pdf")]
    wanted += [hit("/indexed", agent="Mozilla/5.0 (compatible; Googlebot/2.1)"), hit("/login", referrer="https://a/")]
    probes = [hit(target, ip=3) for target in ("/.env", "/wp-login.php", "/.git/config", "/unheard-of")]
    probes += [hit("/xmlrpc.php", 200, ip=4), hit("/admin", ip=5), hit("/x.php", ip=6), hit("/?f=../../etc", ip=7)]
    others = [hit("/favicon.ico"), hit("/form", method="POST"), hit("/tool", agent="curl/8"), hit("http://proxy.test/")]
    private = [hit("/a?token=abc", 200), hit("/reset-password/9f8e7d6c5b4a3210", 200), hit("/?action=delete&id=1", 302)]
    assert {entry.old: entry.views for entry in entries("".join(wanted + probes + others + private))} == {
        "/gone/": 2,
        "/kept": 1,
        "/moved": 1,
        "/contact.php": 1,
        "/index.php?title=A": 1,
        "/price.pdf": 1,
        "/indexed": 0,
        "/login": 1,
    }


REFUSED = {
    "it lists no addresses": "Title\nAbout us\n",
    "it is a web page": "<!doctype html><a href='/a'>",
    "row 2: .* not UTF-8": "old,new\n/café,/b\n".encode("cp1252"),
    "3 columns hold addresses": "/a,/b,/c\n",
    "row 3: 'ask Sam' is no new address": "old,new\n/a,/b\n/c,ask Sam\n",
}


@pytest.mark.parametrize(("message", "data"), REFUSED.items(), ids=REFUSED)
def test_what_cannot_be_read_is_refused(message, data):
    with pytest.raises(InputError, match=message):
        entries(data)
