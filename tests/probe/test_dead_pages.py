import pytest

from support.probing import URL, play
from support.servers import PROSE, Reply, html, redirect
from support.tables import table

SOFT, PARKED = "broken soft-404", "broken parked"
SHORT = "<p>Try the search box.</p>"
SHELL = Reply(body="<title>App</title><div id=root></div><script src=a.js></script>")
IN_HEADING = Reply(body=html("Acme", SHORT, "Page not found"))
IN_TEXT = Reply(body="<title>Acme</title><div>404</div><p>Page not found.</p>")
NOTE = "<p>The API answers so when the id names no record that your key may read.</p>"


def echo(request):
    return Reply(body=html("Not found | Acme", f"<p>Nothing lives at {request.url}.</p>", "Oops"))


PAGES = {
    "says so, and so does a made-up path": ({"*": IN_HEADING}, SOFT),
    "the same, repeating the path": ({"*": echo}, SOFT),
    "the same, with a long page around it": ({"*": Reply(body=html("Acme", PROSE, "404"))}, SOFT),
    "only within its section": (
        {URL: IN_HEADING, "*": lambda request: IN_HEADING if "/guides/" in request.url else Reply(404)},
        SOFT,
    ),
    "in title and heading both": ({URL: Reply(body=html("Page not found", SHORT))}, SOFT),
    "sent to the error page": ({URL: redirect("/404.html"), "https://site-a.dev/404.html": IN_HEADING}, SOFT),
    "one sign": ({URL: IN_HEADING}, "unsure soft-404"),
    "an article about 404s": ({URL: Reply(body=html("How to fix 404 Not Found errors"))}, "ok"),
    "the same on a host that serves it everywhere": ({"*": Reply(body=html("How to fix 404 Not Found errors"))}, "ok"),
    "a reference page": ({URL: Reply(body=html("404 Not Found - HTTP", PROSE, "404 Not Found"))}, "ok"),
    "a short article with that title, on a host with true 404s": ({URL: Reply(body=html("404 Not Found", NOTE))}, "ok"),
    "a dated post called Page not found": (
        {URL: Reply(body=html("Page not found", "<article><time>May 1</time>A poem.</article>"))},
        "ok",
    ),
    "a server's bare error page, passed on as 200": (
        {URL: Reply(body=html("404 Not Found", "<hr>nginx")), "*": Reply(404, html("Acme", PROSE))},
        "unsure soft-404",
    ),
    "the host's own error page, sent as 200": (
        {URL: Reply(body=html("404 Not Found", NOTE)), "*": Reply(404, html("404 Not Found", NOTE))},
        SOFT,
    ),
    "only in its text": ({"*": IN_TEXT}, SOFT),
    "only in its text, and only there": ({URL: IN_TEXT}, "unsure soft-404"),
    "only in its text, under the site's name": ({"*": Reply(body=html("Acme", "This page does not exist."))}, SOFT),
    "a short page that mentions it": ({URL: Reply(body=html("Errors", "The key was not found."))}, "ok"),
    "an app with a hidden view for errors": (
        {"*": Reply(body=html("Acme", "<p hidden>Page not found</p><script src=a.js></script>"))},
        "ok",
    ),
    "a suspended account": ({"*": Reply(body=html("Account Suspended", "Contact your provider."))}, SOFT),
    "an expired website": ({"*": Reply(body=html("Builder - Website Expired", SHORT, "Hello"))}, SOFT),
    "sent to the notice of suspension": (
        {URL: redirect("/suspended.html"), "https://site-a.dev/suspended.html": Reply(body=html("Site suspended", ""))},
        SOFT,
    ),
    "the same, said only in the text": (
        {URL: redirect("/suspended.cgi"), "*": Reply(body=html("Support", "This account has been suspended."))},
        SOFT,
    ),
    "a server with no site": ({"*": Reply(body=html("Welcome to nginx!", SHORT))}, SOFT),
    "a site that is down for now": ({"*": Reply(body=html("Down for maintenance", SHORT))}, "unsure server-error"),
    "help on maintenance": ({URL: Reply(body=html("Maintenance mode", NOTE))}, "ok"),
    "help on suspended accounts": ({URL: Reply(body=html("Account suspended", NOTE))}, "ok"),
    "a room number": ({URL: Reply(body=html("Room 404", SHORT))}, "ok"),
    "an app that answers everything": ({"*": SHELL}, "ok"),
    "for sale everywhere": ({"*": Reply(body=html("site-a.dev is for sale", SHORT))}, PARKED),
    "for sale, with offers": (
        {URL: Reply(body=html("This domain is for sale", "Buy this domain. Related searches"))},
        PARKED,
    ),
    "a lander script": (
        {"*": Reply(body='<script>window.onload=function(){window.location.href="/lander"}</script>')},
        PARKED,
    ),
    "for sale on one sign": ({URL: Reply(body=html("site-a.dev is for sale", SHORT, "Hello"))}, "unsure parked"),
    "an article about domains": (
        {URL: Reply(body=html("Buying a domain that is for sale", PROSE + "Buy this domain"))},
        "ok",
    ),
    "a house for sale": ({"*": Reply(body=html("This house is for sale", "Make an offer"))}, "ok"),
}


@table(("pages", "verdict"), PAGES)
def test_pages_that_answer_200(pages, verdict):
    assert play(URL, pages)[0] == verdict


WORDINGS = """404|Error 404|Oops! That page can’t be found.|Sorry, we couldn&#39;t find that page
<span>Page</span> <i>not found</i>
This page doesn't exist|Product no longer available|Seite nicht gefunden|Page introuvable
Página no encontrada|404 – Nothing found
Pagina niet gevonden|Страница не найдена|ページが見つかりません
页面不存在|페이지를 찾을 수 없습니다|Page unavailable|Post has been removed"""


@pytest.mark.parametrize("words", WORDINGS.replace("\n", "|").split("|"))
def test_each_wording_gets_past_the_quick_look(words):
    assert play(URL, {"*": Reply(body=f"<title>Acme</title><H1\nclass=x>{words}</H1>")})[0] == SOFT


def test_a_made_up_path_is_asked_for_only_on_suspicion():
    assert len(play(URL, {"*": Reply()})[1]) == len(play(URL, {"*": SHELL})[1]) == 1


FILE = "https://site-a.dev/files/rain.pdf"
FILES = {
    "answered by the home page": (FILE, {"*": Reply()}, SOFT),
    "an image, with a query": ("https://site-a.dev/a.PNG?v=2", {"*": Reply()}, SOFT),
    "answered by an app": (FILE, {"*": SHELL}, "unsure soft-404"),
    "a viewer, on a host with true 404s": (FILE, {FILE: Reply()}, "ok"),
    "a viewer, on a host that answers everything": (FILE, {FILE: Reply(), "*": IN_HEADING}, "ok"),
    "the file under the wrong type": (FILE, {"*": Reply(body="%PDF-1.4")}, "ok"),
    "an app's view of a library": ("https://site-a.dev/package/chart.js", {"*": SHELL}, "ok"),
}


@table(("link", "pages", "verdict"), FILES)
def test_files_that_are_answered_with_a_page(link, pages, verdict):
    assert play(link, pages)[0] == verdict
