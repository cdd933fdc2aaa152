"""What generated manuals, wikis and browsers of data do to a crawl."""

from urllib.parse import parse_qsl, urlencode

import pytest

from support.runs import crawl
from support.servers import Reply, html, redirect
from support.sites import page
from support.tables import table
from unrot.crawler.menus import lacks_its_menu
from unrot.exchange import Observation, Request
from unrot.fetch.browser.chromium import find_browser

pytestmark = pytest.mark.usefixtures("tree")

NO_FILES = {"/robots.txt": Reply(404), "/sitemap.xml": Reply(404), "/gone": Reply(404)}
MENU_SCRIPT = "<script>document.getElementById('main-nav').innerHTML = '<a href=/classes>Classes</a>'</script>"
MANUAL = f"<div id=main-nav></div><h1>Kiln</h1><p>A library for firing.</p>{MENU_SCRIPT}"
LOGIN = Reply(body=html("Log in", body="<form><input name=user><input type=password name=password></form>"))


def broken(site, report):
    return sorted(finding.url.removeprefix(site.url) for finding in report.broken)


MENUS = {
    "an empty place for a menu": (MANUAL, True),
    "an empty nav": ("<nav> <!-- filled later --> </nav><script src=a.js></script><a href=/a>A</a>", True),
    "a footer that leads elsewhere": (f"{MANUAL}<div id=nav-path><a href=//maker.dev/a>Maker</a></div>", True),
    "a second menu, for phones": (f"{MANUAL}<ul class=menu><li><a href=/a>A</a></ul>", False),
    "an icon": ("<div class=menu-icon></div><script src=a.js></script>", False),
    "no script": ("<nav></nav>", False),
}


@table("markup, expected", MENUS)
def test_which_start_page_lacks_its_menu(markup, expected):
    assert lacks_its_menu(Observation(Request("https://site-a.dev/"), 200, {}, markup.encode())) is expected


@pytest.mark.skipif(not find_browser(render=None, browser=None), reason="Chromium is not installed")
def test_a_menu_that_a_script_builds_is_followed(web):
    site = web.site({"/": Reply(body=html(body=MANUAL)), "/classes": page("/gone")})
    report = crawl(site.url, timeout=30)
    assert (broken(site, report), report.complete) == (["/gone"], True)


def test_a_menu_that_was_not_rendered_is_said_to_be_unread(web):
    site = web.site({"/": Reply(body=html(body=MANUAL))})
    assert "a script builds its menu" in crawl(site.url, render="never").notes[0]


def data_browser(request):
    """Each view of the table offers every other filter, its exports, and its query on another page."""
    path, _, query = request.path.partition("?")
    chosen = dict(parse_qsl(query))
    if path == "/":
        return page("/tools")
    if path == "/tools.csv":
        return Reply(body="a,b", headers={"Content-Type": "text/csv"})
    if path == "/query":
        return page()
    filters = [{"_facet": name} for name in "abcde"] if not chosen else []
    filters += ({**chosen, name: value} for name in "abcde" for value in "12" if chosen and name not in chosen)
    filters += ({name: chosen[name]} for name in chosen if name != "_facet" and chosen[name] == "1")
    return page(*(f"/tools?{urlencode(one)}" for one in filters), f"/tools.csv?{query}&size=max", f"/query?{query}&x=1")


def test_filters_that_combine_in_any_way_are_sampled_with_their_exports(web):
    site = web.site(NO_FILES, fallback=data_browser)
    assert crawl(site.url).complete
    assert sum(".csv" in path for path in site.paths) == 5
    assert len(site.paths) < 400  # of over 4,000


def test_options_that_name_a_page_together_are_all_read(web):
    chapters = {f"/read?book={book}&chapter={number}": page("/gone") for book in range(4) for number in range(10)}
    site = web.site({"/": page("/read?book=1", "/read?chapter=99", *chapters), **chapters})
    crawl(site.url)
    assert set(chapters) <= set(site.paths)


def test_an_editors_link_to_an_old_revision_is_checked_beyond_the_sample(web):
    routes = {f"/page{n}x": page(f"/page{n + 1}x", f"/w?title=page{n}x&oldid={n}") for n in range(20)}
    routes |= {f"/w?title=page{n}x&oldid={n}": page() for n in range(20)}
    site = web.site({"/": page("/page0x"), **routes, "/page20x": page("/w?title=page3x&oldid=999")})
    assert broken(site, crawl(site.url)) == ["/w?title=page3x&oldid=999"]
    assert sum("oldid" in path for path in site.paths) == 6


def test_an_editors_form_behind_a_login_is_no_finding_but_a_private_page_is(web):
    closed = {path: redirect(f"/login?next={path}") for path in ("/notes/_create/", "/plans/")}
    site = web.site({**NO_FILES, "/": page(*closed), **closed}, fallback=LOGIN)
    assert [finding.url for finding in crawl(site.url).unsure] == [f"{site.url}/plans/"]


KEPT_OUT = {
    "robots.txt hides a page": ("/private/a", Reply(), False),
    "a login hides a page": ("/members", redirect("/login?next=/members"), False),
    "a page is refused": ("/members", Reply(403), False),
    "robots.txt hides only a search": ("/private/search?words=a", Reply(), True),
    "a login hides only the admin area": ("/admin/", redirect("/login?next=/admin/"), True),
}


@table("path, reply, are_listed", KEPT_OUT)
def test_orphans_are_listed_only_if_no_real_page_was_kept_out(web, path, reply, are_listed):
    robots = Reply(body="User-agent: *\nDisallow: /private/", headers={"Content-Type": "text/plain"})
    site = web.site(
        {"/robots.txt": robots, "/": page(path), path: reply, "/lone": page(), f"/login?next={path}": LOGIN}
    )
    entries = f"<urlset><url><loc>{site.url}/lone</loc></url></urlset>"
    site.routes["/sitemap.xml"] = Reply(body=entries, headers={"Content-Type": "application/xml"})
    assert bool(crawl(site.url).site.orphans) is are_listed


OFFERS = {
    "a form with the page's name": ("/notes/_create/?slug=kiln", ["/notes/kiln/"]),
    "a form under the page's name": ("/create/notes/kiln", ["/notes/kiln/"]),
    "a short link to a form": ("/notes/create", []),
    "a page that has moved": ("/creative/kiln", []),
}


@table("location, expected", OFFERS)
def test_a_page_that_a_wiki_offers_to_create_is_missing(web, location, expected):
    site = web.site({"/": page("/notes/kiln/"), "/notes/kiln/": redirect(location, 302), location: page()})
    assert broken(site, crawl(site.url)) == expected


@pytest.mark.parametrize(("length", "is_sampled"), [(10, True), (16, False)])
def test_pages_named_by_a_hash_are_sampled_only_where_hashes_are_shortened(web, length, is_sampled):
    hashes = [f"{number:02}abcdef01234567" for number in range(40)]
    links = [link for one in hashes for link in (f"/info/{one}", f"/pack/{one[:length]}/all")]
    site = web.site({**NO_FILES, "/": page(*links)}, fallback=page())
    crawl(site.url)
    assert (sum("/pack/" in path for path in site.paths) < len(hashes)) is is_sampled


NUMBERED = {
    "an old revision": ("/notes/history", "Notes", "all", []),
    "an old revision that says noindex": ("/notes/history", "Revision 3", "noindex", []),
    "a later part of a list": ("/notes/all", "Notes", "noindex", ["/gone"]),
    "a year of a history": ("/notes/history", "The third year", "all", ["/gone"]),
}


@table("index, title, robots, expected", NUMBERED)
def test_a_fault_in_a_numbered_revision_is_no_finding(web, index, title, robots, expected):
    notes = Reply(body=html("Notes", body=f"<a href={index}>More</a>"))
    third = Reply(body=html(title, body="<a href=/gone>Gone</a>"), headers={"X-Robots-Tag": robots})
    site = web.site({"/": page("/notes"), "/notes": notes, index: page("/notes/3"), "/notes/3": third})
    assert broken(site, crawl(site.url)) == expected


@pytest.mark.parametrize("order", ["_sort_desc=c{}", "@sort=c{}", "order%5B0%5D=c{}&desc%5B0%5D=1"])
def test_sort_orders_are_sampled_however_they_are_spelt(web, order):
    table_page = page(*(f"/tools?{order.format(column)}" for column in range(20)))
    site = web.site({**NO_FILES, "/": page("/tools")}, fallback=table_page)
    crawl(site.url)
    assert sum("?" in path for path in site.paths) == 5
