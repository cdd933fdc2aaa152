from pathlib import Path

import pytest

from support.runs import by_link, check, crawl
from support.servers import Reply, html, redirect

pytestmark = pytest.mark.usefixtures("tree")
SESSION = "k3Jd81mQz7Xp02vB"


def page(*links, cookie=None):
    body = html() + "".join(f"<a href='{link}'>link</a>" for link in links)
    return Reply(body=body, headers={"Set-Cookie": cookie} if cookie else {})


def cookies_by_path(site):
    return dict(zip(site.paths, site.header("Cookie"), strict=True))


@pytest.mark.parametrize("run", [crawl, check])
def test_a_page_that_needs_the_sites_cookie(web, run):
    def inner(request):
        return page() if request.headers.get("Cookie") == "visit=1" else Reply(404)

    site = web.site({"/": page("/a", cookie="visit=1; Path=/"), "/a": inner})
    assert by_link(run(site.url)) == {"/a": "ok"}


def test_a_cookie_is_replaced_scoped_and_deleted_as_in_a_browser(web):
    site = web.site(
        {
            "/": page("/shop/1", cookie="a=1"),
            "/shop/1": page("/shop/2", cookie="b=1"),
            "/shop/2": page("/3", cookie="a=2; Path=/"),
            "/3": page("/4", cookie="a=; Max-Age=0"),
            "/4": page(),
        }
    )
    crawl(site.url)
    sent = cookies_by_path(site)
    assert [sent[path] for path in ("/shop/1", "/shop/2", "/3", "/4")] == ["a=1", "b=1; a=1", "a=2", None]


def test_no_other_origin_gets_it_by_a_link_or_a_redirect(web):
    other = web.site(fallback=page())
    site = web.site({"/": page(f"{other.url}/a", "/out", cookie="visit=1"), "/out": redirect(f"{other.url}/b")})
    crawl(site.url)
    assert cookies_by_path(other) == {"/a": None, "/b": None}


def test_a_host_that_is_only_linked_to_gets_no_cookie_back(web):
    other = web.site(fallback=page(cookie="visit=1"))
    crawl(web.site({"/": page(f"{other.url}/a", f"{other.url}/b")}).url, host_concurrency=1)
    assert cookies_by_path(other) == {"/a": None, "/b": None}


def test_the_users_own_cookie_stays(web, tree):
    tree({"cookies.txt": "127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tmine\n"})
    for settings in ({"cookie_jar": "cookies.txt"}, {"header": ["Cookie: login=mine"]}):
        site = web.site({"/": page("/a", cookie="login=guest"), "/a": page()})
        crawl(site.url, **settings)
        assert cookies_by_path(site)["/a"] == "login=mine"


def test_a_cookie_for_each_page_never_makes_the_header_too_long(web):
    pages = {f"/{n}": page(f"/{n + 1}", cookie=f"seen{n}={'x' * 500}") for n in range(30)}
    site = web.site({"/": page("/0", cookie="visit=1"), **pages})
    crawl(site.url)
    last = cookies_by_path(site)["/30"]
    assert "visit=1" in last
    assert len(last) < 8000


def test_the_cache_keeps_no_session_id(web):
    routes = {"/": page("/a", "/b", cookie=f"s={SESSION}"), "/a": redirect(f"/c?v={SESSION}"), "/b": redirect("/kept")}
    check(web.site(routes, page()).url, cache=True)
    assert "/kept" in Path(".unrotcache").read_text()
    assert SESSION not in Path(".unrotcache").read_text()


def test_a_session_id_in_a_link_reaches_neither_the_report_nor_the_resume_file(web):
    home = page(f"/gone?v={SESSION}", "/Lamp-2041-XL/gone", "/Lamp-2041-XL/", "/down", cookie=f"s={SESSION}")
    site = web.site({"/": home, "/Lamp-2041-XL/": page(cookie="last=Lamp-2041-XL"), "/down": Reply(500)})
    report = crawl(site.url, resume="state", max_retries=0)
    assert {finding.url for finding in report.broken} == {
        f"{site.url}/gone?v=REDACTED",
        f"{site.url}/Lamp-2041-XL/gone",
    }
    assert SESSION not in repr(report)
    assert SESSION.encode() not in Path("state").read_bytes()
