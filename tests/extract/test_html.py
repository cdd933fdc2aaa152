import html5lib
from hypothesis import given
from hypothesis import strategies as st

from support.tables import table
from unrot.extract.content import Syntax
from unrot.extract.html import read_html


def links(data):
    content = read_html(data if isinstance(data, bytes) else data.encode())
    return sorted(content.locate(content.refs), key=lambda link: (link.line, link.column))


DESTINATIONS = {
    "srcset keeps commas inside URLs": ('<img srcset="a,b.png 1x,c.png 2x">', ["a,b.png", "c.png"]),
    "meta refresh": ('<meta http-equiv=refresh content="0; url=x"><meta http-equiv=refresh content=9>', ["x"]),
    "preview images": ('<meta property="og:image" content="x.png"><meta property="og:title" content="y">', ["x.png"]),
    "SVG": ('<svg xmlns="http://n"><use xlink:href="a.svg#b"/><image href="c"/></svg>', ["a.svg#b", "c"]),
    "styles": ('<style>a{b:url(x)}</style><p style="b:url(&quot;y&quot;);fill:url(#z)">', ["x", "y"]),
    "noscript is read": ("<noscript><a href=x></a></noscript>", ["x"]),
    "a shadow root is read": ("<div><template shadowrootmode=open><a href=x></a></template></div>", ["x"]),
    "templates, scripts and comments are not": (
        "<template><a href=x></template><script>'<a href=y>'</script><!--<a href=z>-->",
        [],
    ),
    "forms, pings and hints are not": (
        "<form action=x><a ping=y></a><link rel=preconnect href=z><link rev=made href=w>",
        [],
    ),
    "the base is no link": ("<base href=x><div href=y>", []),
    "an unclosed link counts once": ("<p><a href=x>one<p>two<p>three", ["x"]),
    "a declared charset": ('<meta charset=koi8-r><a href="я">'.encode("koi8-r"), ["я"]),
    "UTF-16": ('<a href="é">'.encode("utf-16"), ["é"]),
}


@table(("page", "expected"), DESTINATIONS)
def test_destinations(page, expected):
    assert [link.destination for link in links(page)] == expected


def test_places_and_text_as_written():
    page = 'é\r\n<a class="é"\r\n  href="a&amp;b">\r\n<style>\r\n a { b: url("c") }</style>'
    assert [(link.written, link.line, link.column) for link in links(page)] == [("a&amp;b", 3, 3), ("c", 5, 14)]


def test_a_page_of_very_many_tags_gives_the_same_places():
    filler = "<b>x</b>" * 150_000
    page = f"<a href=a id=first></a>{filler}\n{filler}<script>'<a href=no>'</script>{filler}<a href=z id=last>"
    assert [(link.destination, link.line, link.column) for link in links(page)] == [("a", 1, 4), ("z", 2, 2_400_034)]
    assert read_html(page.encode()).ids == {"first", "last"}


SHELLS = {
    "an empty mount point": ("<h1>App</h1><div id=root></div><script src=a></script>", True),
    "nothing but scripts": (
        "<title>App</title><body><noscript><p>Enable JavaScript to run this app, please.</p></noscript>"
        "<my-app></my-app><script src=a></script>",
        True,
    ),
    "a rendered app": ("<div id=root><h1>Hi</h1></div><script src=a></script>", False),
    "a short page with a counter": ("<p>Hi</p><script src=a></script>", False),
    "an empty page with no script": ("<div id=root></div>", False),
}


@table(("page", "shell"), SHELLS)
def test_shells(page, shell):
    assert read_html(page.encode()).shell is shell


PIECES = ["<a href=a>", "</a>", "<img src='b&amp;c'>", '<P ID="i">', "<!--", "-->", "<script>", "</script>", "<table>"]
PIECES += ["<td>", "<textarea>", "</textarea>", "<A HREF = 'd&copy=1'>", "\n", "é", "<b", ">", "<div id=j>"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_agrees_with_html5lib(page):
    tags = list(html5lib.parse(page, namespaceHTMLElements=False).iter())
    content = read_html(page.encode())
    expected = {tag.get({"a": "href", "img": "src"}.get(tag.tag)) for tag in tags} - {None}
    assert {link.destination for link in content.locate(content.refs)} == expected
    assert content.ids == {tag.get("id") for tag in tags} - {None}


def test_the_marking_tells_resources_and_links_that_are_not_to_be_followed():
    page = b"""<link rel=stylesheet href=s.css><link rel=alternate href=feed><style>a{background:url(b.png)}</style>
        <a href=edit rel="noopener NoFollow"><img src=i.png></a> <a href=drop data-method=delete>x</a>
        <a href=both rel=nofollow>x</a> <a href=both>x</a> <a href=plain data-method=GET>x</a>"""
    marking = read_html(page, syntax=Syntax(context=True)).marking
    assert (marking.resources, marking.nofollow) == ({"s.css", "b.png", "i.png"}, {"edit", "drop"})
