from support.probing import URL, play
from support.servers import Reply, redirect
from support.tables import table

SECTION, INTRO = "https://site-a.dev/guides/", "https://site-a.dev/guides/intro"
LOST = "unsure redirected-to-home"
REDIRECTS = {
    "every address leads to the section": (URL, {SECTION: Reply(), "*": redirect(SECTION, 301)}, LOST, 3),
    "or to its first page": (URL, {INTRO: Reply(), "*": redirect(INTRO)}, LOST, 3),
    "only this page has moved there": (URL, {SECTION: Reply(), URL: redirect(SECTION, 301)}, "ok moved-permanently", 3),
    "the section's index": (f"{SECTION}index.html", {SECTION: Reply(), "*": redirect(SECTION)}, "ok", 2),
    "a page that keeps its name": (URL, {URL: redirect("/rain"), "*": Reply()}, "ok", 2),
}


@table(("link", "pages", "verdict", "addresses"), REDIRECTS)
def test_redirects_to_a_section(link, pages, verdict, addresses):
    said, requests = play(link, pages)
    assert (said, len({request.url for request in requests})) == (verdict, addresses)
