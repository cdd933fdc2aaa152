import pytest

from unrot import Settings
from unrot.resolve.actions import only_turns_the_page
from unrot.resolve.harm import HarmGuard
from unrot.run.access import Access

SITE = "https://site-a.dev"
ALWAYS_LEFT_ALONE = [
    "/wp-admin/comment.php?c=1&_wpnonce=0a1b",
    "/doku.php?id=start&sectok=0a1b",
    "/course/view.php?id=2&sesskey=aB3",
    "/a?csrfmiddlewaretoken=x",
    "/admin/views/3/enable?token=x",
    "/index.php?0123456789abcdef0123456789abcdef=1",
    "/doku.php?id=start&do=edit",
    "/c.php?action=deletecomment",
    "/c.php?action=unapprovecomment",
    "/c.php?ACTION=Activate",
    "/index.php?task=article.publish",
    "/index.php?title=A&veaction=edit",
    "/index.php?topic=3;action=lock",
    "/index.php?cmd=%64elete",
    "/list?delete=7",
    "/list?deleteId=7",
    "/list?remove_item=7",
    "/list?edit",
    "/shop/?add-to-cart=12",
    "/?logout",
    "/app?view=deleteuser",
    "/?q=node/7/delete",
    "/delete.php?id=7",
    "/posts/7/delete",
]
LEFT_ALONE_WHEN_SIGNED_IN = [
    "/logout",
    "/users/sign_out",
    "/logout.html",
    "/account/delete-account",
    "/posts/7/edit",
    "/wp-admin/",
    "/blog/../wp-admin/plugins.php",
    "/en/admin/users",
    "/doku.php?do=admin",
    "/tools.php?action=reindex_everything",
]
HARMLESS = [
    "/how-to-remove-stains.html",
    "/blog/remove-stains/",
    "/2024/05/delete-your-data-in-five-steps/",
    "/docs/commands/delete/",
    "/docs/admin/backups/",
    "/guide/install/",
    "/doku.php?id=how-to-remove-stains",
    "/doku.php?id=delete",
    "/doku.php?id=start&do=revisions",
    "/index.php?title=Delete&action=history",
    "/?s=delete",
    "/search?q=remove",
    "/news?category=credit&edition=2&address=7",
    "/files?deleted=false",
    "/?p=7&page=install",
    "/list?pageToken=abc",
]


def make_guard(settings, named_urls):
    return HarmGuard(named_urls, (), Access(settings, named_urls).signs_in)


def is_left_alone(path, start="/", nofollow=False, **settings):
    return bool(make_guard(Settings(**settings), [SITE + start]).judge(SITE + path, nofollow=nofollow))


@pytest.mark.parametrize("path", ALWAYS_LEFT_ALONE)
def test_an_action_is_left_alone(path):
    assert is_left_alone(path)


@pytest.mark.parametrize("path", LEFT_ALONE_WHEN_SIGNED_IN)
def test_more_is_left_alone_with_credentials(path):
    assert (is_left_alone(path), is_left_alone(path, basic_auth="me:pw")) == (False, True)


@pytest.mark.parametrize("path", HARMLESS)
def test_a_page_about_an_action_is_no_action(path):
    assert not is_left_alone(path, basic_auth="me:pw")


def test_nofollow_counts_only_with_a_query():
    assert (is_left_alone("/a?b=c", nofollow=True), is_left_alone("/a", nofollow=True)) == (True, False)


def test_a_crawl_that_starts_in_the_admin_area_may_stay_there_but_does_not_act():
    assert not is_left_alone("/wp-admin/users.php", "/wp-admin/", basic_auth="me:pw")
    assert is_left_alone("/wp-admin/users.php?action=delete", "/wp-admin/", basic_auth="me:pw")


def test_the_start_urls_own_token_is_no_csrf_token():
    assert [is_left_alone(f"/a?token={value}", "/?token=t0") for value in ("t0", "t1")] == [False, True]


def test_a_harmless_header_is_no_credential():
    assert not is_left_alone("/logout", header="Accept-Language: de")


def test_another_site_is_guarded_only_if_it_gets_credentials():
    url = "https://site-b.dev/w?action=edit"
    assert make_guard(Settings(), [SITE]).judge(url) is None
    assert make_guard(Settings(header="https://site-b.dev X-Key: k"), []).judge(url)
    assert make_guard(Settings(), ["http://www.site-b.dev/"]).judge(url)


TURNS = {
    "another page number": ("/x?do=view&id=1&page=2", True),
    "another verb": ("/x?do=zap&id=1", False),
    "another path": ("/y?page=2", False),
}


@pytest.mark.parametrize(("link", "expected"), TURNS.values(), ids=TURNS)
def test_only_a_page_number_may_differ_from_the_page_that_is_shown(link, expected):
    assert only_turns_the_page(f"https://a.dev{link}", "https://a.dev/x?do=view&id=1") is expected
