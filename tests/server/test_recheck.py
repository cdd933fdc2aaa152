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
    "a page cannot be read": ({"/a": page(), "/b": Reply(403)}, "could not be checked", "2 broken"),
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


def test_links_in_a_repository(on_each_database, web):
    dashboard, site = on_each_database, web.site({"/one": page(), "/two": page(), "/unlisted": page()})
    urls = (f"{site.url}/one", f"{site.url}/two", "lost.md")
    dashboard.ask("/api/projects/a/runs", dashboard.token("a"), run_body("1", *urls, reason="not-found"))
    answers = [shown(dashboard.owner.post("/projects/a/recheck", url=url)) for url in (*urls, f"{site.url}/unlisted")]
    assert ["Fixed: the link works" in answer for answer in answers] == [True, True, False, False]
    assert "Only the next run can check this link" in answers[2]
    report = dashboard.owner("/api/projects/a/report").json()
    assert (dashboard.views_of("a"), len(report["fixed"]), "/unlisted" in site.paths) == ("1 broken", 2, False)
