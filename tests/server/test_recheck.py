import pytest

from support.dashboard import run_body, shown
from support.servers import Reply, html
from support.sites import page

pytestmark = pytest.mark.usefixtures("tree")

EDITS = {
    "nothing has changed": ({}, "Still broken: page not found", "2 broken"),
    "the page is back without its anchor": ({"/gone": page()}, "Still broken: no such heading", "2 broken"),
    "the page is back": ({"/gone": Reply(body=html(body="<p id=part>"))}, "Fixed: the link works", "1 broken"),
    "the link is removed everywhere": ({"/a": page(), "/b": page()}, "Fixed: the link is gone", "1 broken"),
    "one of two pages is edited": ({"/a": page()}, "gone from 1 page. Still broken", "2 broken"),
    "a page cannot be read": ({"/a": page(), "/b": Reply(403)}, "gone from 1 page. Still broken", "2 broken"),
}


@pytest.mark.parametrize(("edit", "answer", "label"), EDITS.values(), ids=EDITS)
def test_a_link_on_a_site(dashboard, web, edit, answer, label):
    site = web.site({"/": page("/a", "/b", "/other"), "/a": page("/gone#part", "/"), "/b": page("/gone#part")})
    dashboard.add_site("a", site.url)
    site.routes.update(edit)
    site.requests.clear()
    assert answer in shown(dashboard.owner.post("/projects/a/recheck", url=f"{site.url}/gone#part"))
    report = dashboard.owner("/api/projects/a/report").json()
    assert (dashboard.views_of("a"), report["run"]["number"], "/other" in site.paths) == (label, 1, False)
    assert len(report["fixed"]) == answer.count("Fixed")


def test_a_dead_page_counts_until_it_is_dismissed_or_back(dashboard, web):
    site, owner = web.site({"/": page()}), dashboard.owner
    dashboard.add_site("a", site.url)
    owner.post("/projects/a/settings/traffic/file", files={"file": ("v.csv", b"page,views\n/,9\n/sale,40\n")})
    dashboard.run_now("a")
    url = f"{site.url}/sale"
    assert (dashboard.views_of("a"), "This page is dead" in shown(owner(f"/projects/a/link?url={url}"))) == (
        "1 dead page",
        True,
    )
    owner.post("/projects/a/dismissals", url=url, why="over")
    assert dashboard.views_of("a") == "ok"
    owner.post("/projects/a/dismissals/undo", url=url)
    assert "Still broken" in shown(owner.post("/projects/a/recheck", url=url))
    site.routes["/sale"] = page()
    assert ("Fixed" in shown(owner.post("/projects/a/recheck", url=url)), dashboard.views_of("a")) == (True, "ok")


def test_only_a_push_says_that_a_link_has_left_a_pushed_site(dashboard, web):
    site = web.site({"/": page()})  # Only somebody who is signed in may see the link.
    body = run_body("1", f"{site.url}/gone", source=f"{site.url}/", reason="not-found")
    dashboard.ask("/api/projects/a/runs", dashboard.token("a"), body)
    assert "next pushed run" in shown(dashboard.owner.post("/projects/a/recheck", url=f"{site.url}/gone"))
    assert dashboard.views_of("a") == "1 broken"


def test_links_in_a_repository(on_each_database, web):
    dashboard, site = on_each_database, web.site({"/one": page(), "/two": page(), "/unlisted": page()})
    urls = (f"{site.url}/one", f"{site.url}/two", "lost.md")
    dashboard.ask("/api/projects/a/runs", dashboard.token("a"), run_body("1", *urls, reason="not-found"))
    answers = [shown(dashboard.owner.post("/projects/a/recheck", url=url)) for url in (*urls, f"{site.url}/unlisted")]
    assert ["Fixed: the link works" in answer for answer in answers] == [True, True, False, False]
    assert "Only the next run can check this link" in answers[2]
    report = dashboard.owner("/api/projects/a/report").json()
    assert (dashboard.views_of("a"), len(report["fixed"]), "/unlisted" in site.paths) == ("1 broken", 2, False)
