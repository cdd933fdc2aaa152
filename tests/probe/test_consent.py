from support.probing import URL, play
from support.servers import PROSE, Reply, html, redirect
from support.tables import table

GATE = "unsure forbidden"
FORM = "<p>We use cookies.</p><form><button><span>Accept all</span></button></form>"
GATES = {
    "known by its address": ({URL: redirect("https://consent.site-a.dev/m?c=1"), "*": Reply()}, GATE),
    "known by its heading": ({URL: redirect("/a/b"), "*": Reply(body=html("Acme", FORM, "Before you continue"))}, GATE),
    "known by its title": ({URL: redirect("/a/b"), "*": Reply(body=html("Privacy settings", FORM))}, GATE),
    "in place of the page": ({URL: Reply(body=html("Age verification", "<button>I am over 18</button>"))}, GATE),
    "a banner on the page": ({URL: Reply(body=html("Rain", FORM + PROSE, "We value your privacy"))}, "ok"),
    "a banner after a redirect": ({URL: redirect("/a/b"), "*": Reply(body=html("Rain", FORM))}, "ok"),
    "a page on consent that has moved": ({URL: redirect("/a/consent", 301), "*": Reply()}, "ok moved-permanently"),
}


@table(("pages", "verdict"), GATES)
def test_gates(pages, verdict):
    assert play(URL, pages)[0] == verdict


def test_a_link_to_the_gate_is_meant_to_end_there():
    assert play("https://site-a.dev/consent", {"*": Reply(body=html("Before you continue", FORM))})[0] == "ok"
