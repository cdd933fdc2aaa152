"""The user's own rules for links that work."""

import pytest

import unrot
from support.runs import by_link, check_urls, cli, offline
from support.servers import Reply, html

pytestmark = pytest.mark.usefixtures("tree")


def moved(to, status=301):
    return Reply(status, "", {"Location": to})


def test_a_denied_host_is_broken_offline_and_even_if_excluded(tree):
    tree({"a.md": "[a](https://old.site-a.dev/x) [b](https://site-a.dev/x)"})
    found = offline(deny=[r"//old\."], exclude=["site-a"])
    assert found == {"https://old.site-a.dev/x": "broken denied", "https://site-a.dev/x": "skipped excluded"}


def test_a_redirect_to_a_denied_address_is_broken(web):
    site = web.site({"/a": moved("/retired", 302), "/retired": Reply(body=html())})
    assert check_urls(f"{site.url}/a", deny=["/retired"]) == ["broken denied"]


def test_only_permanent_redirects_that_are_not_allowed_fail(web):
    routes = {"/old": moved("/new"), "/now": moved("/new", 302), "/short": moved("/new"), "/x": moved("/latest")}
    site = web.site(routes | {"/new": Reply(body=html()), "/latest": Reply(body=html())})
    urls = [site.url + path for path in routes]
    found = check_urls(*urls, fail_on_redirect=True, allow_redirect=["/short$", "/latest$"])
    assert found == ["broken moved-permanently", "ok", "ok moved-permanently", "ok moved-permanently"]


def test_a_failing_redirect_says_where_to_link_and_its_page_is_still_crawled(web):
    site = web.site(
        {
            "/": Reply(body=html(body="<a href=/guide>x</a>")),
            "/guide": moved("/guide/"),
            "/guide/": Reply(body=html(body="<a href=/gone>x</a>")),
        }
    )
    first, second = unrot.crawl(site.url, unrot.Settings(fail_on_redirect=True)).broken
    assert (first.occurrences[0].suggestion.link, second.url) == (f"{site.url}/guide/", f"{site.url}/gone")


def test_fragments_are_off_for_matching_urls_only(tree, web):
    site = web.site({"/app": Reply(body=html()), "/docs": Reply(body=html())})
    urls = [f"{site.url}/app#x", f"{site.url}/docs#x", f"{site.url}/app/gone#x"]
    assert check_urls(*urls, exclude_fragments=["/app"]) == ["ok", "broken missing-fragment", "broken not-found"]
    tree({"a.md": "[a](api.md#x) [b](b.md#x)", "api.md": "", "b.md": ""})
    assert offline("a.md", exclude_fragments=["/api"]) == {"api.md#x": "ok", "b.md#x": "broken missing-fragment"}


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_marked_elements_are_skipped(tree, name):
    tree({name: "<div><a data-proofer-ignore href=a>x</a><p class=ad><a href=b>x</a></p><a href=c>x</a></div>"})
    found = offline(exclude_selector=[".ad"])
    assert found == {"a": "skipped ignored", "b": "skipped ignored", "c": "broken missing-file"}


def test_a_crawl_does_not_ask_for_a_skipped_link(web):
    site = web.site({"/": Reply(body=html(body="<div class=comments><a href=/spam>x</a></div>"))})
    report = unrot.crawl(site.url, unrot.Settings(exclude_selector=[".comments"], all=True))
    assert by_link(report) == {"/spam": "skipped ignored"}
    assert "/spam" not in str(site.requests)


def test_a_bad_selector_is_named(tree):
    tree({"a.html": ""})
    done = cli("check", "--exclude-selector", "a[[")
    assert (done.returncode, "exclude-selector: invalid CSS selector" in done.err) == (2, True)
