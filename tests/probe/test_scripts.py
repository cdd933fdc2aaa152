"""Pages whose scripts decide, when they are not rendered."""

from support.probing import URL, play
from support.servers import Reply, html
from support.tables import table

DEAD, UNSURE = "broken not-found", "unsure needs-javascript"
APP = "<title>Acme</title><div id=root></div><script src=/app.js></script>"


def with_script(code, title="Rain", wrap="{}"):
    return Reply(body=html(title, wrap.format(f"<script>{code}</script>")))


REDIRECTS = {
    "replace": (with_script('location.replace("/gone")'), DEAD),
    "href, with a comment": (with_script("// Moved.\n window.location.href = '/gone';"), DEAD),
    "once loaded": (with_script("window.onload = function () { location = '/gone'; };"), DEAD),
    "after a moment": (with_script("setTimeout(() => { location.assign('/gone') }, 3000);"), DEAD),
    "through a variable": (with_script('const to = "/gone"; location.href = to;'), DEAD),
    "from a page with nothing else": (Reply(body="<body onload='location.replace(newHome())'>"), UNSURE),
    "at a session's end": (with_script("setTimeout(() => { location = '/gone' }, 900000)"), "ok"),
    "on a condition": (with_script("if (isPhone) location = '/gone'"), "ok"),
    "in a function": (with_script("function leave() { location = '/gone' }"), "ok"),
    "for old browsers": (with_script("location = '/gone'", wrap="<!--[if IE]>{}<![endif]-->"), "ok"),
    "to a place in the page": (with_script("location.replace('#top')"), "ok"),
    "to an address that is worked out": (with_script("location.replace('/' + language)", "Redirecting…"), UNSURE),
}


@table(("page", "verdict"), REDIRECTS)
def test_redirects(page, verdict):
    assert play(URL, {URL: page})[0] == verdict


def test_a_script_hands_the_fragment_on():
    pages = {URL: with_script("location.replace('/a/b' + location.hash)"), "*": Reply(body=html() + "<p id=here>")}
    assert [play(f"{URL}#{name}", pages)[0] for name in ("here", "nope")] == ["ok", "broken missing-fragment"]


SENT_AS_404 = {
    "an app": (URL, APP, UNSURE),
    "a script that hands the address to the app": (
        URL,
        "<script>location.replace('/?' + location.pathname)</script>",
        UNSURE,
    ),
    "an app, in place of an image": (f"{URL}.png", APP, DEAD),
    "an app whose title says so": (URL, APP.replace("Acme", "Page not found"), DEAD),
    "an app whose data says so": (URL, APP + '<script>state = {"statusCode":404}</script>', DEAD),
    "an empty page that counts visits": (URL, "<script src=https://plausible.io/js/script.js></script>", DEAD),
    "an empty page that leads home": (URL, "<script>location = '/'</script>", DEAD),
    "a page with a script": (URL, html("Hmm") + "<script src=/app.js></script>", DEAD),
}


@table(("link", "body", "verdict"), SENT_AS_404)
def test_pages_sent_as_404(link, body, verdict):
    assert play(link, {"*": Reply(404, body)})[0] == verdict


SCRIPT = "<script src=/app.js></script>"
FRAGMENTS = {
    "a heading that a script may name": (f"<h2>Snow &amp; <b>ice</b></h2>{SCRIPT}", UNSURE),
    "a heading on a page with no script": ("<h2>Snow &amp; ice</h2>", "broken missing-fragment"),
    "a heading that has another id": (f"<h2 id=cold>Snow &amp; ice</h2>{SCRIPT}", "broken missing-fragment"),
    "another heading": (f"<h2>Snow</h2>{SCRIPT}", "broken missing-fragment"),
    "a script sends fragments on": ("<script>if (location.hash) location = '/all' + location.hash</script>", UNSURE),
    "a page that is yet to load": (f"<main><p>Loading guides…</p></main>{SCRIPT}", UNSURE),
}


@table(("body", "verdict"), FRAGMENTS)
def test_fragments(body, verdict):
    assert play(f"{URL}#snow--ice", {URL: Reply(body=html("Rain", body))})[0] == verdict
