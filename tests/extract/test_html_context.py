import pytest

from unrot.extract.content import Syntax, all_links
from unrot.extract.html import read_html
from unrot.model import Kind


def read(page, **syntax):
    return read_html(page.encode(), syntax=Syntax(context=True, **syntax))


def test_a_page_says_what_it_is():
    marking = read("""<title> Opening
        hours </title><link rel="Canonical" href=" /hours/ "><meta name="ROBOTS" content="NoIndex,follow">
        <meta name="googlebot" content="nofollow"><svg><title>Clock</title></svg>""").marking
    assert (marking.title, marking.canonical, marking.robots) == ("Opening hours", "/hours/", {"noindex", "follow"})


def test_a_canonical_address_in_the_body_does_not_count():
    assert read("<p>A comment: <link rel=canonical href=/spam>").marking.canonical == ""


def test_machine_links_are_those_that_no_reader_is_offered():
    marking = read("""<link rel=alternate type=application/rss+xml href=feed><link rel=shortlink href=?p=1>
        <link rel="https://api.w.org/" href=api><link rel=alternate type=application/atom+xml href=offered>
        <link rel=alternate hreflang=de href=de/><link rel=next href=2><link rel=stylesheet type=text/css href=s.css>
        <a href=offered>Subscribe</a>""").marking
    assert marking.machine == {"feed", "?p=1", "api"}


ROLES = {
    "<a href=a>x</a>": "link",
    "<a href='Prices.PDF?v=2#page=3'>x</a>": "download",
    "<a href=export download>x</a>": "download",
    "<img src=a>": "image",
    "<img data-src=a.png>": "image",
    "<picture><source srcset=a></picture>": "image",
    "<video poster=a></video>": "image",
    "<video><source src=a></video>": "video",
    "<audio><source src=a></audio>": "audio",
    "<a style='background: url(a)'>x</a>": "background image",
    "<div data-bg=a.png></div>": "background image",
    "<meta property=og:image content=a>": "sharing image",
    "<meta http-equiv=refresh content='0; url=a'>": "redirect",
    "<iframe src=a></iframe>": "embedded content",
    "<script src=a></script>": "script",
    "<link rel='shortcut icon' href=a>": "icon",
    "<link rel=stylesheet href=a>": "stylesheet",
    "<style>b { background: url(a) }</style>": "file that a style uses",
    "<link rel=canonical href=a>": "canonical address",
    "<link rel=alternate hreflang=de href=a>": "translation",
    "<link rel=alternate type=application/rss+xml href=a>": "feed",
    "<link rel=next href=a>": "metadata",
    """<script type=application/ld+json>{"logo": "/a"}</script>""": "structured data",
}


@pytest.mark.parametrize(("markup", "role"), ROLES.items())
def test_each_link_has_its_role_and_its_pages_title(markup, role):
    (link,) = all_links(read(f"<title>Shop</title>{markup}"))
    assert (link.role, link.title) == (role, "Shop")


LAZY = {
    "a source": ("<img data-src='a.jpg?w=2'>", ["a.jpg?w=2"]),
    "a set": ("<img data-lazy-srcset='/a 1x, b.webp 2x'>", ["/a", "b.webp"]),
    "a frame": ("<iframe data-src='https://video.dev/1'></iframe>", ["https://video.dev/1"]),
    "a background": ("<div data-bg='../a.png'></div>", ["../a.png"]),
    "a background as CSS": ("""<div data-bg='url("a.png")'></div>""", ["a.png"]),
    "not a colour": ("<div data-bg=dark data-background='#fff'></div><p data-bg='0.5'>", []),
    "not a switch": ("<img data-lazy=true data-original=''>", []),
    "not a dialog's id": ("<a data-src='/modal'>x</a><img data-src='#dialog'>", []),
    "not a generated placeholder": ("<img data-src='holder.js/300x200?text=a.bc'>", []),
    "not a pattern": ("<img data-src='/shoe_{width}x.jpg'>", []),
    "not in a template": ("<template><img data-src=a.png></template>", []),
}


@pytest.mark.parametrize(("markup", "expected"), LAZY.values(), ids=LAZY)
def test_lazy_images(markup, expected):
    content = read(markup, spans=True)
    links = list(all_links(content))
    assert [link.destination for link in links] == expected
    assert [markup[link.span.column - 1 : link.span.end_column - 1] for link in links] == expected
    assert content.marking.resources == set(expected)


JSON_LD = {
    "an address": ('{"logo": "https://a.dev/l.png"}', ["https://a.dev/l.png"]),
    "escaped slashes": (r'{"url": "https:\/\/a.dev\/"}', ["https://a.dev/"]),
    "a list": ('{"sameAs": ["https://a.dev/", "https://b.dev/"], "name": "/c"}', ["https://a.dev/", "https://b.dev/"]),
    "a nested one": ('{"image": {"@type": "ImageObject", "contentUrl": "/a.png"}}', ["/a.png"]),
    "without a node's name": ('{"item": "https://a.dev/#webpage"}', ["https://a.dev/"]),
    "not names": ('{"@context": "https://schema.org", "@id": "https://a.dev/#x", "type": "https://a.dev/"}', []),
    "not a search pattern": ('{"url": "https://a.dev/?s={search_term_string}"}', []),
    "not words": ('{"license": "MIT", "image": ""}', []),
    "what stands before a fault": ('{"url": "/a", "logo": "\\q", "name": "', ["/a"]),
}


@pytest.mark.parametrize(("data", "expected"), JSON_LD.values(), ids=JSON_LD)
def test_json_ld(data, expected):
    links = list(all_links(read(f'<script type="application/ld+json">\n{data}</script>')))
    assert [link.destination for link in links] == expected
    assert all(link.line == 2 and data[link.column - 1 :].startswith(link.written) for link in links)


def test_a_marked_element_has_its_links_ignored_but_not_their_other_uses():
    page = """<a href=a data-proofer-ignore>x</a><div data-unrot-ignore><p><img src=b></div><a href=a>x</a>
        <ul class=ads><li><a href=c>x</a></ul>"""
    links = all_links(read(page, ignored_elements=(".ads",)))
    kinds = [(link.destination, link.kind) for link in links]
    assert kinds == [("a", Kind.IGNORED), ("b", Kind.IGNORED), ("a", Kind.HTML), ("c", Kind.IGNORED)]
