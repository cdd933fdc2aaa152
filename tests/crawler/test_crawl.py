import gzip
import itertools
import json
import os
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from support.runs import COMMAND, by_link, cli, cli_json, crawl
from support.servers import Reply, html, redirect, silence
from support.tables import table

pytestmark = pytest.mark.usefixtures("tree")


def page(*links, more=""):
    return Reply(body=html(body="".join(f'\n<a href="{link}">to {link}</a>' for link in links) + more))


def text(body, media_type="text/plain"):
    return Reply(body=body, headers={"Content-Type": media_type})


def sitemap(*urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    return f"<{root}>{''.join(f'<{tag}><loc>{url}</loc></{tag}>' for url in urls)}</{root}>"


def test_a_site_is_crawled_with_one_request_for_each_url(web):
    away = web.site({"/x": page("/never", more="<p id=here>")})
    site = web.site(
        {
            "/docs": redirect("/docs/"),
            "/docs/": page(
                "a", "old", "a#top-story", "/outside", f"{away.url}/x", more="<link rel=stylesheet href=s.css>"
            ),
            "/docs/a": page("./", "a#nope", "sub/", f"{away.url}/x#here", more="<p id=top-story>"),
            "/docs/old": redirect("a", 301, Set_Cookie="seen=1"),
            "/docs/sub/": Reply(body="<base href=/docs/base/><meta name=x><h1>x</h1><a href=gone></a><a href=../next>"),
            "/docs/next": Reply(body="<meta http-equiv=refresh content='0;url=last'>"),
            "/docs/last": page(),
            "/docs/s.css": text("a{b:url(gone.png)}", "text/css"),
            "/outside": page("/never"),
        }
    )
    report = crawl(f"{site.url}/docs")
    assert {link for link, said in by_link(report).items() if said.startswith("broken")} == {
        "a#nope",
        "gone",
        "gone.png",
    }
    assert (report.documents, report.complete) == (4, True)
    assert set(Counter(site.paths).values()) == {1}
    assert ("/never" in site.paths, away.paths) == (False, ["/x"])


def test_every_place_has_its_line_text_and_region(web):
    body = "<header><a href=x><img alt=Logo src=/></a></header>\n<nav><a href=x>Up</a></nav>\n"
    body += "<article><footer><a href=x> In\n text</a></footer></article><footer><nav><a href=x>End</a>"
    [link] = cli_json("crawl", web.site({"/": Reply(body=body)}).url)["links"]
    places = [(at["line"], at["text"], at.get("region")) for at in link["occurrences"]]
    assert places == [(1, "Logo", "header"), (2, "Up", "nav"), (3, "In text", None), (4, "End", "footer")]


def test_places_survive_a_site_too_large_to_keep_in_memory(web):
    filler = f"<!--{' ' * 2**20}-->"
    site = web.site({f"/{n or ''}": page(f"/{(n + 1) % 40 or ''}", "/gone", more=filler) for n in range(40)})
    [finding] = crawl(site.url, all=False).findings
    assert [at.line for at in finding.occurrences] == [3] * 40


def test_an_error_pages_links_are_not_followed(web):
    site = web.site({"/": page("/a/gone")}, fallback=Reply(body=html("Page not found", "<a href=deeper/x>")))
    assert by_link(crawl(site.url)) == {"/a/gone": "broken soft-404"}


def test_sitemaps(web):
    site = web.site({"/": page("/linked"), "/old": redirect("/linked", 301)})
    site.routes |= dict.fromkeys(["/linked", "/q?a&b", "/c"], page()) | {"/lone": page("/lone", "/only-from-here")}
    site.routes |= {
        "/robots.txt": text(f"Sitemap: {site.url}/index.xml"),
        "/index.xml": text(
            sitemap(f"{site.url}/a.xml.gz", f"{site.url}/b.txt", f"{site.url}/index.xml", tag="sitemap")
        ),
        "/a.xml.gz": text(gzip.compress(sitemap(f"{site.url}/q?a&amp;b", f"<![CDATA[{site.url}/lone]]>").encode())),
        "/b.txt": text(f"\ufeff{site.url}/gone\r\n\r\n{site.url}/old\r\nhttps://site-a.dev/elsewhere"),
        "/sitemap.xml": text(sitemap(f"{site.url}/", f"{site.url}/linked") + f"<!-- <loc>{site.url}/c</loc> -->"),
    }
    report = json.loads(json.dumps(cli_json("crawl", site.url)).replace(site.url, ""))
    assert report["orphans"] == ["/lone", "/q?a&b"]
    assert [(one["url"], one["reason"]) for one in report["sitemap"]] == [
        ("/gone", "not-found"),
        ("/old", "moved-permanently"),
    ]
    assert [one["url"] for one in report["links"]] == ["/only-from-here"]
    assert "Orphans" in cli("crawl", site.url).out


def endless_index(request):
    return text(sitemap(*(f"http://{request.headers['Host']}{request.path}{n}" for n in range(3)), tag="sitemap"))


@pytest.mark.parametrize("reply", [text(gzip.compress(b" " * 60 * 2**20, 1)), endless_index], ids=["bomb", "index"])
def test_a_sitemap_without_end_is_refused_and_the_crawl_goes_on(web, reply):
    site = web.site({"/": page("/gone"), "/gone": Reply(404), "/robots.txt": Reply(404)}, fallback=reply)
    report = crawl(site.url)
    assert ("limit" in report.problems[0], len(report.broken)) == (True, 1)


def test_robots_binds_the_site_and_its_redirects_but_no_other_host(web):
    away = web.site({"/robots.txt": text("User-agent: *\nDisallow: /")}, fallback=page())
    rules = text("User-agent: *\nDisallow: /\n\nUser-agent: UNROT\nDisallow: /private")
    site = web.site(
        {"/robots.txt": rules, "/": page("/private/a", "/via", f"{away.url}/x"), "/via": redirect("/private/b")}
    )
    assert sorted(by_link(crawl(site.url)).values()) == ["ok", "skipped robots", "skipped robots"]
    assert (any("private" in path for path in site.paths), away.paths) == (False, ["/x"])
    assert len(crawl(site.url, ignore_robots=True).broken) == 2


@pytest.mark.parametrize("rules", [text("User-agent: *\nDisallow: /"), Reply(503)])
def test_a_robots_txt_that_forbids_everything_is_a_failed_run(web, rules):
    site = web.site({"/robots.txt": rules, "/": page()})
    done = cli("crawl", site.url, "--max-retries", "0")
    assert (done.returncode, "--ignore-robots" in done.err, site.paths) == (2, True, ["/robots.txt"])
    assert cli("crawl", site.url, "--max-retries", "0", "--ignore-robots").returncode == 0


def test_crawl_delay(web):
    site = web.site({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "/": page("a", "b")})
    crawl(site.url)
    times = [request[3] for request in site.requests]
    assert times[-1] - times[0] >= 0.2 * (len(times) - 1) - 0.1


@pytest.mark.parametrize("reply", [Reply(404), Reply(401), text("%PDF", "application/pdf")])
def test_a_start_page_that_fails(web, reply):
    assert cli("crawl", web.site({"/": reply}).url).returncode == 2


def chain(request):
    return page(f"/{int(request.path[1:] or 0) + 1}") if re.fullmatch(r"/\d*", request.path) else Reply(404)


def test_max_depth_counts_the_shortest_way(web):
    slow = Reply(body=page("/3").body, delay=0.2)
    site = web.site({"/": page("/1", "/short"), "/short": slow}, fallback=chain)
    report = crawl(site.url, max_depth=2)
    assert (report.documents, "/4" in site.paths, "/5" in site.paths, report.complete) == (5, True, False, True)


def test_max_pages_and_max_time_mark_the_report(web):
    site = web.site(fallback=chain)
    report = crawl(site.url, max_pages=3)
    assert (report.documents, report.complete, by_link(report)["/3"]) == (3, False, "skipped crawl-limit")
    done = cli("crawl", web.site({"/": page("/gone", "/slow"), "/slow": silence}).url, "--max-time", "1s")
    assert (done.returncode, "Incomplete" in done.out, "--max-time" in done.err) == (1, True, True)


def calendar(request):
    year, month = map(int, re.findall(r"\d+", request.path) or (2026, 1))
    return page(*(f"/cal/{(12 * year + month - 1 + step) // 12}/{(month - 1 + step) % 12 + 1:02}" for step in (-1, 1)))


TOKENS = (f"{number * 2654435761 % 2**64:016x}a" for number in itertools.count(10**9))
TRAPS = {
    "a calendar": (calendar, "an endless series"),
    "numbered pages": (chain, "an endless series"),
    "facets": (lambda request: page(f"/?{request.path[2:]}a", f"/?{request.path[2:]}b"), "query variants"),
    "a relative link that repeats": (lambda request: page("a/b/"), "a repeating path"),
    "session ids": (lambda request: page(*(f"/{name};jsessionid={next(TOKENS)}" for name in "ab")), "session ids"),
    "a token in the path": (
        lambda request: page(*(f"/s/{next(TOKENS)}/{name}" for name in "ab")),
        "copies of one page",
    ),
    "a path that grows": (lambda request: page(f"{len(request.path)}x/"), "ever longer"),
}


@table(("reply", "words"), TRAPS)
def test_traps_end_by_themselves_and_are_named(web, reply, words):
    report = crawl(web.site({"/robots.txt": Reply(404), "/sitemap.xml": Reply(404)}, fallback=reply).url)
    assert report.site.traps
    assert all(words in trap for trap, _ in report.site.traps)
    assert (report.documents < 600, report.complete, report.broken) == (True, True, [])


def test_a_long_series_with_an_end_is_no_trap(web):
    site = web.site({f"/{n or ''}": page(f"/{n + 1}") for n in range(300)})
    report = crawl(site.url)
    assert (report.documents, report.site.traps, len(report.broken)) == (300, (), 1)


def test_further_hosts_are_crawled_with_their_own_robots_and_no_credentials(web):
    other = web.site({"/robots.txt": text("User-agent: *\nDisallow: /no"), "/": page("/no", "/gone")})
    site = web.site({"/": page(f"{other.url}/")})
    report = crawl(site.url, include_host=other.url, header="X-Key: k")
    assert by_link(report) == {f"{other.url}/": "ok", "/no": "skipped robots", "/gone": "broken not-found"}
    assert (set(site.header("X-Key")), set(other.header("X-Key"))) == ({"k"}, {None})


def test_a_crawl_with_credentials_follows_no_logout_link(web):
    links = ("/logout", "/posts/1?action=delete", "/api/signOut", "/leave", "/undeleted")
    site = web.site({"/": page(*links), "/leave": redirect("/log_out")}, fallback=page())
    done = cli("crawl", site.url.replace("//", "//me:s3cret@"), "-v", "--all")
    assert sorted(site.paths) == ["/", "/leave", "/robots.txt", "/sitemap.xml", "/undeleted"]
    assert (set(site.header("Authorization")), "s3cret" in done.out + done.err) == ({"Basic bWU6czNjcmV0"}, False)
    assert [link for link, said in by_link(crawl(site.url)).items() if said != "ok"] == ["/posts/1?action=delete"]


@pytest.mark.parametrize("from_production", [True, False])
def test_a_preview_stands_in_for_production(web, from_production):
    live = "https://site-a.dev"
    site = web.site({"/": page(f"{live}/a/b", "/old"), "/a/b": page("gone"), "/old": redirect(f"{live}/a/b")})
    site.routes["/sitemap.xml"] = text(sitemap(f"{live}/a/b"))
    report = crawl(live if from_production else site.url, remap=f"{live} {site.url}")
    assert by_link(report) == {f"{live}/a/b": "ok", "/old": "ok", "gone": "broken not-found"}
    assert report.site.orphans == ()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_fetches_no_finished_page_again(web, stop):
    site = web.site({f"/{n or ''}": page(f"/{n + 1}", f"/gone{n}", "/#nope") for n in range(9)})
    site.routes["/8"] = page("/2#late", "/3")
    expected = cli_json("crawl", site.url)
    working, site.routes["/5"] = site.routes["/5"], silence
    site.requests.clear()
    with subprocess.Popen([*COMMAND, "crawl", site.url, "--resume", "state"], stdout=subprocess.PIPE) as run:
        while "/5" not in site.paths and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(stop)
        assert (b"Incomplete" in run.stdout.read()) == (stop == signal.SIGINT)
    assert "is the state of a crawl of" in cli("crawl", f"{site.url}/1", "--resume", "state").err
    site.routes["/5"] = working
    site.requests.clear()
    assert cli_json("crawl", site.url, "--resume", "state") == expected
    assert not {"/", "/1", "/2", "/3", "/4"} & set(site.paths)
    assert os.listdir() == [".git"]


def test_resume_leaves_another_file_alone(tree, web):
    tree({"notes.txt": "mine"})
    assert cli("crawl", web.site().url, "--resume", "notes.txt").returncode == 2
    assert Path("notes.txt").read_text() == "mine"


def test_places_survive_on_a_site_too_large_to_wait_in_memory(web):
    outside = web.site()
    filler = "<p>" + "Level the rim. " * 140_000
    routes = {f"/{n}": Reply(body=html(body=f'{filler}\n<a href="{outside.url}/{n}">Gone {n}</a>')) for n in range(20)}
    site = web.site({"/": Reply(body=html(body="".join(f'<a href="{path}">Page</a>' for path in routes))), **routes})
    places = {(at.source, at.line, at.text) for one in crawl(site.url, all=False).broken for at in one.occurrences}
    assert places == {(f"{site.url}/{n}", 2, f"Gone {n}") for n in range(20)}
