import pytest

import unrot
from support.runs import check, cli
from support.servers import PROSE, Reply, html, redirect
from support.sites import page
from support.tables import table
from unrot.cli.fix import make_plan
from unrot.exchange import Observation
from unrot.model import Remedy

OLD, NEW = "/guide/loading-the-kiln/", "/manual/loading-the-kiln/"
LOADING = Reply(body=html("Loading the kiln", f"<h2 id=shelves>Shelves</h2>{PROSE}"))


def text(body):
    return Reply(body=body, headers={"Content-Type": "text/plain"})


def sitemap(*urls, root="urlset"):
    return text(f"<{root}>{''.join(f'<loc>{url}</loc>' for url in urls)}</{root}>")


def asked(site):
    return [path for _, path, _, _ in site.requests]


@pytest.fixture
def site(web):
    site = web.site({NEW: LOADING})
    site.routes["/sitemap.xml"] = sitemap(site.url + NEW, f"{site.url}/about/")
    return site


@pytest.fixture
def suggested(tree):
    def run(source, name="a.md", **settings):
        tree({name: source})
        found = [at.suggestion for one in check(name, suggest=True, **settings).broken for at in one.occurrences]
        assert all(one.kind == "moved" and not one.sure for one in found if one)
        return [one and one.link for one in found]

    return run


def test_by_the_sitemap(site, suggested):
    assert suggested(f"<{site.url}{OLD}>") == [site.url + NEW]
    assert asked(site) == [OLD, "/robots.txt", "/sitemap.xml", NEW]


def test_a_plain_check_asks_for_nothing_more(site, tree):
    tree({"a.md": f"<{site.url}{OLD}>"})
    assert check("a.md").broken[0].occurrences[0].suggestion is None
    assert asked(site) == [OLD]


def test_by_the_likeliest_sitemap_of_an_index(site, suggested):
    others = [f"{site.url}/tag-sitemap{number}.xml" for number in range(9)]
    site.routes["/robots.txt"] = text(f"Sitemap: {site.url}/index.xml")
    site.routes["/index.xml"] = sitemap(*others, f"{site.url}/sitemap.xml", root="sitemapindex")
    assert suggested(f"<{site.url}{OLD}>") == [site.url + NEW]
    assert len(asked(site)) <= 1 + 5


def test_by_the_nearest_live_section(web, suggested):
    new = "/guide/firing/loading-the-kiln/"
    site = web.site({"/guide/": page(new, "/about/"), new: LOADING})
    assert suggested(f"<{site.url}/guide/basics/loading-the-kiln/>") == [site.url + new]


def test_by_way_of_a_section_that_is_named_as_its_folder(web, suggested):
    new = "/kilns/loading-the-kiln/"
    site = web.site({"/": page("/about/", "/kilns/"), "/kilns/": page(new), new: LOADING})
    links = f"<{site.url}/guide/kilns/loading-the-kiln/> <{site.url}/guide/kilns/raku/>"
    assert suggested(links) == [site.url + new, None]


def test_by_the_pattern_of_redirects(web, suggested):
    site = web.site({NEW: LOADING, "/guide/vents/": redirect("/manual/vents/", 301), "/manual/vents/": Reply()})
    assert suggested(f"<{site.url}{OLD}> <{site.url}/guide/vents/>", all=False) == [site.url + NEW]


TEXTS = {
    "Markdown": ("a.md", "See [Measuring\n*heat* work]({})."),
    "a reference": ("a.md", "See [Measuring heat work][1].\n\n[1]: {}"),
    "HTML": ("a.html", '<a class=x href="{}" rel=y><b>Measuring</b> heat work</a>'),
    "reStructuredText": ("a.rst", "See `Measuring heat work <{}>`_."),
    "AsciiDoc": ("a.adoc", "See {}[Measuring heat work]."),
}


@table("name, source", TEXTS)
def test_by_the_links_text(web, suggested, name, source):
    listing = Reply(body=html(body="<a href=cones/>Measuring heat work</a> <a href=vents/>Vents</a>"))
    site = web.site({"/manual/": listing, "/manual/cones/": Reply(body=html("Measuring heat work"))})
    assert suggested(source.format(f"{site.url}/manual/pyrometry/"), name) == [f"{site.url}/manual/cones/"]


def test_the_fragment_must_be_there(site, suggested):
    assert set(suggested(f"<{site.url}{OLD}#shelves> <{site.url}{OLD}#gone>")) == {f"{site.url}{NEW}#shelves", None}


UNCONFIRMED = {"dead": Reply(404), "failing": Reply(500), "sent to the home page": redirect("/", 301)}


@pytest.mark.parametrize("reply", UNCONFIRMED.values(), ids=UNCONFIRMED)
def test_a_stale_sitemap_is_not_believed(site, suggested, reply):
    site.routes |= {NEW: reply, "/": Reply()}
    assert suggested(f"<{site.url}{OLD}>") == [None]


ROBOTS = {
    "the page is forbidden": (text("User-agent: *\nDisallow: /manual/"), NEW),
    "all is forbidden to us": (text("User-agent: unrot\nDisallow: /"), "/sitemap.xml"),
    "it cannot be read": (Reply(503), "/sitemap.xml"),
    "it asks for too long a wait": (text("User-agent: *\nCrawl-delay: 3600"), "/sitemap.xml"),
}


@table("robots, spared", ROBOTS)
def test_robots_txt_is_obeyed(site, suggested, robots, spared):
    site.routes["/robots.txt"] = robots
    assert suggested(f"<{site.url}{OLD}>") == [None]
    assert spared not in asked(site)


def test_a_redirect_leads_neither_past_robots_txt_nor_off_the_site(web, site, suggested):
    other = web.site()
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /private/")
    site.routes |= {NEW: redirect(f"/private{NEW}"), "/guide/": redirect(f"{other.url}/guide/")}
    assert suggested(f"<{site.url}{OLD}>") == [None]
    assert "/guide/" in asked(site)
    assert f"/private{NEW}" not in asked(site)
    assert asked(other) == []


def test_crawl_delay_is_kept(site, suggested):
    site.routes["/robots.txt"] = text("User-agent: *\nCrawl-delay: 0.2")
    assert suggested(f"<{site.url}{OLD}>") == [site.url + NEW]
    robots, _, confirmation = (when for *_, when in site.requests[1:])
    assert confirmation - robots >= 0.35


def test_a_sitemap_leads_to_no_other_private_address(web, site, suggested):
    other = web.site({"/": Reply()})
    site.routes["/robots.txt"] = text(f"Sitemap: {other.url}/secret.xml")
    suggested(f"<{site.url}{OLD}> <{other.url}/>")
    assert asked(other) == ["/"]


def test_a_link_with_a_secret_is_not_looked_for(site, suggested):
    with_login = site.url.replace("//", "//me:Dec0y@")
    assert suggested(f"<{with_login}{OLD}> <{site.url}{OLD}?token=Dec0y>") == [None, None]
    assert "/robots.txt" not in asked(site)


@pytest.mark.parametrize("count", [1, 12])
def test_five_requests_a_link_at_most(web, suggested, count):
    site = web.site({"/": page(*(f"/part-{number}/" for number in range(200)))})
    site.routes |= {f"/part-{number}/": page(f"/part-{number}/more/") for number in range(200)}
    suggested(" ".join(f"<{site.url}/{number}/a/b/c/d/e/f/gone>" for number in range(count)))
    assert count < len(asked(site)) <= count + 5 * count


def test_a_remapped_site_keeps_its_public_address(site, tree):
    tree({"a.md": f"<https://kilns.dev{OLD}>"})
    remaps = [f"https://kilns.dev {site.url}", f"https://(web.)?archive.org {site.url}"]
    [finding] = check("a.md", suggest=True, remap=remaps).broken
    assert finding.occurrences[0].suggestion.link == f"https://kilns.dev{NEW}"


class MovedHost:
    """The whole site has gone to another host, and one page has moved again there."""

    async def fetch(self, request):
        if request.url.startswith("https://old.dev/"):
            return Observation(request, 301, {"location": request.url.replace("old.dev", "new.dev")})
        pages = {"https://new.dev/sitemap.xml": sitemap(f"http://www.new.dev{NEW}"), f"https://new.dev{NEW}": LOADING}
        reply = pages.get(request.url, Reply(404))
        return Observation(request, reply.status, {"content-type": "text/html"}, reply.body.encode())

    async def close(self):
        pass


def test_on_the_host_that_the_link_redirects_to(tree):
    tree({"a.md": f"<https://old.dev{OLD}>"})
    plan = make_plan([], unrot.Settings(), [Remedy.MOVED], unrot.Watcher(), MovedHost())
    assert plan.changes[0].after.decode() == f"<https://new.dev{NEW}>"


def test_fix_writes_it_only_when_asked(site, tree):
    file = tree({"a.md": f"[x]({site.url}{OLD}#shelves)\n"}) / "a.md"
    assert cli("fix", "--write").returncode == 1
    assert OLD in file.read_text()
    assert cli("fix", "--write", "--include", "moved").returncode == 0
    assert file.read_text() == f"[x]({site.url}{NEW}#shelves)\n"
