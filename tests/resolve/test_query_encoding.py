import pytest

from support.runs import by_link, crawl
from support.servers import Reply, html

pytestmark = pytest.mark.usefixtures("tree")


def test_each_page_sends_a_query_in_its_own_encoding(web):
    link = "<a href='find?q=é'>find</a>"
    latin = html(head="<meta charset=iso-8859-1>") + link + "<a href=/utf>a</a> <a href=/undeclared>b</a>"
    routes = {
        "/": Reply(body=latin.encode("latin-1")),
        "/utf": Reply(body=html() + link),
        "/undeclared": Reply(body=html() + "<a href='find?q=&egrave;'>find</a>"),
    }
    site = web.site(routes, Reply())
    assert set(by_link(crawl(site.url)).values()) == {"ok"}
    assert {path for path in site.paths if "?" in path} == {"/find?q=%E9", "/find?q=%C3%A9", "/find?q=%C3%A8"}
