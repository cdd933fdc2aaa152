import cmarkgfm
import html5lib
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from support.runs import offline
from support.tables import table
from unrot.extract.markdown import read_markdown
from unrot.extract.slugs import github_anchors
from unrot.model import Kind


def links(text):
    content = read_markdown(text)
    return list(content.locate(content.refs))


DESTINATIONS = {
    "inline, image and autolink": ("[a](x.md) ![b](y.png) <https://a.dev/z>", ["x.md", "y.png", "https://a.dev/z"]),
    "the emoji of all-contributors lead nowhere on purpose": (
        '<!-- ALL-CONTRIBUTORS-LIST:START -->\n<a href="ada.md">Ada</a> <a href="#ideas-ada">x</a>\n\n[x](#infra-ada)\n'
        "<!-- ALL-CONTRIBUTORS-LIST:END -->\n\n[x](#ideas-list)",
        ["ada.md", "#ideas-list"],
    ),
    "a badge holds two": ("[![b](y.png)](x.md)", ["x.md", "y.png"]),
    "references in any case": ("[a][X] [x][] [X]\n\n[x]: x.md", ["x.md"] * 3),
    "an unused definition is no link": ("[x]: x.md\n[//]: # (comment)", []),
    "nothing from code": ("`[a](x)`\n\n    [b](y)\n\n```\nhttps://a.dev\n```\n<code>https://a.dev</code>", []),
    "nothing from math": ("$[a](x)$\n\n$$\n[b](y)\n$$", []),
    "prices are not math": ("$5/[a](x.md)/$20 and $8 for [b](y.md) or $9", ["x.md", "y.md"]),
    "nothing from comments": ("<!--\n[a](x)\n\n[b](y)\n-->\n\n<div>\n<!--\n\n[c](z)\n\n-->\n\n[d](w)", ["w"]),
    "nothing from an image's description": ("![see [a](x.md)](y.png)", ["y.png"]),
    "nothing from front matter": ("---\ntitle: '[a](x)'\n---\n[b](y)", ["y"]),
    "text between two rules is text": ("---\n[a](x)\n\n---\nb: [b](y)\n---\n", ["x", "y"]),
    "a table cell ends a URL": ("|a|b|\n|-|-|\n|https://a.dev/x|y|", ["https://a.dev/x"]),
    "emphasis inside a URL": (
        "https://a.dev/__init__.py **https://a.dev/b**",
        ["https://a.dev/__init__.py", "https://a.dev/b"],
    ),
    "dollars inside a URL": ("https://a.dev/?$top=1&$skip=2", ["https://a.dev/?$top=1&$skip=2"]),
    "a footnote mark ends a URL": ("https://a.dev/x[^1]\n\n[^1]: Yes.", ["https://a.dev/x"]),
    "www starts a link": ("(www.a.dev/x), not awww.no", ["http://www.a.dev/x"]),
    "a URL as a label is no link": ("[https://a.dev/…](x.md) <a href='y'>https://a.dev</a>", ["x.md", "y"]),
    "a backslash is no slash": (r"[a](docs\x.md)", ["docs%5Cx.md"]),
    "mail addresses": ("me@a.dev, <you@a.dev>", ["mailto:me@a.dev", "mailto:you@a.dev"]),
    "not mail addresses": ("medium.com/@user git@a.dev:x/y logo@2x.png pkg@1.2.3 @me", []),
    "embedded HTML": ('<p><img\nsrc="a.png" srcset="b.png 2x"></p>', ["a.png", "b.png"]),
    "a tag named in prose hides nothing": ("Use <textarea> or <template> <a href='x'>y</a>", ["x"]),
    "many uses of a long reference": ("[x] " * 3000 + "[y]\n\n[y]: y\n[x]: " + "x" * 99, ["x" * 99] * 3000 + ["y"]),
}


@table(("text", "expected"), DESTINATIONS)
def test_destinations(text, expected):
    assert [link.destination for link in links(text)] == expected


REFERENCES = {
    "a mistyped label": ("[the manual][manaul]\n\n[manual]: x", [Kind.UNDEFINED]),
    "no definitions at all": ("See [docs][manual].", [Kind.UNDEFINED]),
    "collapsed": ("See [the manual][].", [Kind.UNDEFINED]),
    "an image": ("![logo][brand]", [Kind.UNDEFINED]),
    "a numbered one": ("See [the manual][1].", [Kind.UNDEFINED]),
    "in Chinese prose": ("请看[手册][manual]", [Kind.UNDEFINED]),
    "a footnote": ("Hot[^2].\n\n[^1]: Yes.", [Kind.UNDEFINED]),
    "changelog tags may be prose": ("[BUG][Parser] fixed", [Kind.DOUBTFUL]),
    "with a scope in lower case too": ("[BUGFIX][ui] fixed", [Kind.DOUBTFUL]),
    "a dotted name after code": ("[`run`][kiln.Kiln.run]", [Kind.DOUBTFUL]),
    "so may a form in emphasis": ("*[content-row][height]*", [Kind.DOUBTFUL]),
    "rustdoc's paths": ("[the flag][crate::_features]", []),
    "indexes": ("grid[i][j] f(x)[a][b] int[][]", []),
    "citations": ("as shown [1][2]", []),
    "character classes": ("[a-z][0-9] [^a-z] [^abc]+", []),
    "usage lines": ("cmd [-v][-q]", []),
    "lone brackets": ("- [x] done [sic]\n\n> [!NOTE]\n> Hi", []),
    "escaped": (r"\[a\]\[b\]", []),
}


@table(("text", "kinds"), REFERENCES)
def test_undefined_references(text, kinds):
    assert [link.kind for link in links(text)] == kinds


PLACES = {
    "columns count characters": ("é🚀 [a](x)", ("x", 1, 4, None)),
    "front matter counts as lines": ("---\na: b\n---\n[a](x)", ("x", 4, 1, None)),
    "a reference stands at its use": ("\n [a][r]\n\n[r]: <x y>", ("x y", 2, 2, 4)),
    "escapes stay as written": (r"[a](q&amp;a\_b.md 'title')", (r"q&amp;a\_b.md", 1, 1, None)),
    "a tag's link stands at its attribute": ('> é <img alt="é"\n> id=é src="x">', ("x", 2, 8, None)),
    "in a quoted block": ('> <p>é\n> <a href="x">', ("x", 2, 6, None)),
}


@table(("text", "expected"), PLACES)
def test_places(text, expected):
    assert [(link.written, link.line, link.column, link.definition) for link in links(text)] == [expected]


SLUGS = {
    "punctuation goes, spaces stay": ("# A & b: c?", {"a--b-c"}),
    "markup goes, code stays": ("# _Hot_ `a_b()` [x](u) ![y](v)", {"hot-a_b-x-"}),
    "any script": ("# Größe 安装（可选）", {"größe-安装可选"}),
    "repeats skip names that are taken": ("# a\n# a-1\n# a", {"a", "a-1", "a-2"}),
    "ids and HTML headings": ("<h2>Big</h2>\n\n<td id='Cell'><a name=n></a>", {"big", "cell", "n"}),
}


@table(("text", "names"), SLUGS)
def test_anchors(text, names):
    assert github_anchors(read_markdown(text)).names - {"readme"} == names


PIECES = ["[a](x.md)", "![i](<y z.png>)", "[r]", "`[c](no)`", "*em*", "https://a.dev/p_q_r.", "(http://b.dev/x_(y))"]
PIECES += [
    "word",
    "é",
    "<a href='h'>t</a>",
    "\n\n",
    "\n\n- ",
    "\n\n> ",
    "\n\n# ",
    "\n\n```\n[f](no)\n```\n",
    "<!-- [c](no) -->",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_finds_what_githubs_parser_renders(pieces):
    text = " ".join(pieces) + "\n\n[r]: ref.md\n"
    page = html5lib.parse(cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE))
    expected = [url.replace("%20", " ") for tag in page.iter() if (url := tag.get("href") or tag.get("src"))]
    assert [link.destination for link in links(text)] == expected


@given(
    st.lists(st.sampled_from([*"[]()<>!$`*_|\\\n\t &#^:@é\0", "http://", "www.", "a.dev", "<a href=", "---"])).map(
        "".join
    )
)
def test_every_place_lies_in_the_text(text):
    lines = text.split("\n")
    assert all(1 <= link.column <= len(lines[link.line - 1]) for link in links(text))


def test_wiki_links(tree):
    text = (
        "[[day one]] [[Day One#Go on|label]] [[notes/Day One#^b1]] ![[pic.png|9]] [[Day Two]] [[Day One#Stop]] `[[no]]`"
    )
    tree({"a.md": text, "notes/Day One.md": "# Go on\n\nText ^b1", "img/pic.png": ""})
    assert offline("a.md") == {}
    assert list(offline("a.md", include_wikilinks=True).values()) == [
        "broken missing-file",
        "broken missing-fragment",
        *["ok"] * 4,
    ]
    tree({".obsidian/app.json": ""})
    assert len(offline("a.md")) == 6
