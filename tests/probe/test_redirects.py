import itertools

from support.probing import URL, observe, play
from support.servers import Reply, html, redirect
from support.tables import table
from unrot import Settings
from unrot.exchange import Failure, Request
from unrot.probe.policy import Policy
from unrot.probe.step import step
from unrot.resolve.url_filter import UrlFilter

SITE = "https://site-a.dev"
PAGE = Reply(body=html() + "<p id=here>")
LOGIN = Reply(body=html("Welcome", "<input type=password>"))


def refresh(content, wrap="{}"):
    return Reply(body=html(head=wrap.format(f'<meta http-equiv="refresh" content="{content}">')))


ROUTES = {
    "only 301 and 308 are permanent": (
        {URL: redirect("/a/b", 301), f"{SITE}/a/b": redirect("c", 308), "*": PAGE},
        "ok moved-permanently",
    ),
    "one 302 spoils that": ({URL: redirect("/a/b", 301), f"{SITE}/a/b": redirect("c"), "*": PAGE}, "ok"),
    "to a 404": ({URL: redirect("/gone", 301)}, "broken not-found"),
    "down to http": ({URL: redirect("http://site-b.dev/x"), "http://site-b.dev/x": PAGE}, "ok"),
    "raw UTF-8 and spaces": ({URL: redirect("/é b".encode().decode("latin-1")), f"{SITE}/%C3%A9%20b": PAGE}, "ok"),
    "a raw Latin-1 byte": ({URL: redirect("/\xe9"), f"{SITE}/%E9": PAGE}, "ok"),
    "to no URL": ({URL: redirect("http://[")}, "broken invalid-url"),
    "to the disk": ({URL: redirect("file:///etc/passwd")}, "skipped unsupported-scheme"),
    "a loop": ({URL: redirect("/b"), f"{SITE}/b": redirect(URL)}, "broken redirect-loop"),
    "a loop that a cookie ends": (
        {URL: lambda request: PAGE if request.cookies else redirect(URL, Set_Cookie="a=1")},
        "ok",
    ),
    "a loop that a cookie does not": ({URL: redirect(URL, Set_Cookie="a=1")}, "broken redirect-loop"),
    "ever new cookies": (
        {URL: lambda request: redirect(URL, Set_Cookie=f"a={request.attempt}")},
        "broken redirect-loop",
    ),
    "ever new addresses": ({"*": lambda request: redirect(request.url + "x")}, "broken redirect-loop"),
    "meta refresh": ({URL: refresh("0; url=/gone")}, "broken not-found"),
    "a Refresh header": ({URL: Reply(headers={"Refresh": "0; url=/gone"})}, "broken not-found"),
    "a page that reloads itself": ({URL: refresh("5")}, "ok"),
    "a session's end": ({URL: refresh("900; url=/gone")}, "ok"),
    "a refresh for readers with no scripts": ({URL: refresh("0; url=/gone", "<noscript>{}</noscript>")}, "ok"),
    "to the home page": ({URL: redirect("/", 301), "*": PAGE}, "unsure redirected-to-home"),
    "to a script's home page": ({URL: redirect("/zh-Hans/"), "*": PAGE}, "unsure redirected-to-home"),
    "to a country's home page": ({URL: redirect("/ch-de/"), "*": PAGE}, "unsure redirected-to-home"),
    **{
        f"to {path}, which only looks like a language": ({URL: redirect(path), "*": PAGE}, "ok")
        for path in ("/my-page", "/to-home", "/to-do", "/no-code")
    },
    "to a language's home page": ({URL: redirect("/en-us/"), "*": PAGE}, "unsure redirected-to-home"),
    "to a host of its own": ({URL: redirect("https://rain.dev/"), "*": PAGE}, "ok"),
    "to a login": ({URL: redirect("/users/sign_in"), "*": PAGE}, "unsure login-required"),
    "to a password field": ({URL: redirect("/gate"), "*": LOGIN}, "unsure login-required"),
    "to a page that promises to return": (
        {URL: redirect("/gate?next=%2Fguides%2Frain"), "*": PAGE},
        "unsure login-required",
    ),
    "through a login and back": ({URL: [redirect("/login", Set_Cookie="a=1"), PAGE], "*": redirect(URL)}, "ok"),
    "to a page about logins": ({URL: redirect("/docs/login"), "*": PAGE}, "ok"),
    "to a domain market": (
        {URL: redirect("https://www.hugedomains.com/domain_profile.cfm?d=site-a.dev")},
        "broken parked",
    ),
    "to a market's blog": ({URL: redirect("https://sedo.com/blog/post"), "*": PAGE}, "ok"),
}


@table(("pages", "verdict"), ROUTES)
def test_routes(pages, verdict):
    assert play(URL, pages)[0] == verdict


def test_a_home_page_or_a_short_link_may_lead_home():
    for start in (f"{SITE}/index.html", f"{SITE}/en/", "https://sho.rt/x7"):
        assert play(start, {start: redirect(f"{SITE}/"), "*": PAGE})[0] == "ok"


def test_twenty_hops_are_followed_and_a_lower_limit_proves_nothing():
    pages = {f"{URL}{n}": redirect(f"{URL}{n + 1}") for n in range(20)} | {"*": PAGE}
    assert play(f"{URL}0", pages)[0] == "ok"
    assert play(f"{URL}0", pages, redirects=3)[0] == "unsure too-many-redirects"


def test_the_fragment_is_carried_unless_the_redirect_has_its_own():
    assert play(f"{URL}#here", {URL: redirect("/b/c"), "*": PAGE})[0] == "ok"
    assert play(f"{URL}#nope", {URL: redirect("/b/c"), "*": PAGE})[0] == "broken missing-fragment"
    assert play(f"{URL}#nope", {URL: redirect("/b/c#here"), "*": PAGE})[0] == "ok"


def test_an_excluded_url_is_not_reached_by_redirect():
    assert play(URL, {URL: redirect("/private")}, forbids=UrlFilter(Settings(exclude="private")).forbids) == (
        "skipped excluded",
        [Request(URL)],
    )


def test_credentials_stay_with_their_origin_and_trust_is_lost_at_a_public_host():
    first = Request(URL, headers=(("authorization", "x"),))
    for to, private in itertools.product(("/b", "https://site-a.dev:8443/", "http://site-a.dev/"), (True, False)):
        hop = step(first, [observe(first, redirect(to), private)], Policy())
        assert (bool(hop.headers), hop.trusted) == (to == "/b", private)


def test_require_https():
    plain = "http://site-a.dev/a/b"
    assert play(plain, {"*": PAGE}, require_https=True)[0] == "broken insecure-link"
    assert play(plain, {plain: PAGE, "*": Failure.REFUSED}, require_https=True)[0] == "ok"
    assert play(plain, {plain: PAGE, "*": redirect(plain)}, require_https=True)[0] == "ok"
    assert play(plain, {"*": PAGE})[0] == "ok"
