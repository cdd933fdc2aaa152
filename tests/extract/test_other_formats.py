import io
import json
import sys
import zipfile

import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf.annotations import Link

import unrot
from support.runs import cli, cli_json, offline
from support.tables import table
from unrot.extract import formats
from unrot.extract.content import all_links

MISSING, NO_ANCHOR, REMOTE = "broken missing-file", "broken missing-fragment", "skipped offline"


def places(format, data):
    links = all_links(formats.read(format, data if isinstance(data, bytes) else data.encode()))
    return sorted((link.line, link.column, link.destination) for link in links)


MDX = """\
import Tabs from 'https://no.dev/tabs';
export const a = {
  b: '[no](no)' };

<Tabs values={[{a: 1}]}>
    <Item>[one](1.md) <img src={logo} /> <Link to="2">x</Link>
        ```js
        [no](no)
        ```
    </Item>
</Tabs>

{/* [no](no)

*/}
<Code>{`

[no](no)`}</Code>
important: [three](3.md)
"""
RST = """\
Title
=====

See `one <1.html>`_, `two
<https://a.dev/2>`__, https://a.dev/3. and `Named`_ or `Title`_, ``https://no.dev``.

.. _named: https://a.dev/4
.. _alias: named_
.. |badge| image:: 5.png
   :target: https://a.dev/6

Example::

    https://no.dev

.. code-block:: sh

   curl https://no.dev

.. note::
   :doc:`seven <7>` and :py:func:`no`

.. a comment with https://no.dev

>>> get("https://no.dev")

.. raw:: html

   <a href="8.html">x</a>

`Unknown`_
"""
ASCIIDOC = """\
= Title
:site: https://a.dev
:imagesdir: img

link:1.adoc[One], {site}/2[Two], https://a.dev/3. and `https://no.dev`
xref:4.adoc#a[] <<five,Five>> <<6#b>>

image::7.png[Alt]

// https://no.dev
[source]
----
https://no.dev
----

 https://no.dev
"""
SAMPLES = {
    "mdx": (MDX, [(6, 11, "1.md"), (6, 46, "2"), (19, 12, "3.md")]),
    "rst": (
        RST,
        [
            *[(4, 5, "1.html"), (4, 22, "https://a.dev/2"), (5, 23, "https://a.dev/3"), (7, 12, "https://a.dev/4")],
            *[(9, 20, "5.png"), (10, 13, "https://a.dev/6"), (21, 4, "7"), (29, 7, "8.html"), (31, 1, "unknown")],
        ],
    ),
    "asciidoc": (
        ASCIIDOC,
        [
            *[(5, 1, "1.adoc"), (5, 19, "https://a.dev/2"), (5, 34, "https://a.dev/3")],
            *[(6, 1, "4.adoc#a"), (6, 17, "#five"), (6, 31, "6.adoc#b"), (8, 1, "img/7.png")],
        ],
    ),
    "json": (r'{"a": "\u00e9\nhttps:\/\/a.dev\/x?a=1\u0026b"}', [(1, 16, "https://a.dev/x?a=1&b")]),
    "xml": ('<urlset xmlns="http://no.dev/0.9">\n<loc>https://a.dev/?a&amp;b</loc>', [(2, 6, "https://a.dev/?a&b")]),
}


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_links_and_their_places(format, encode):
    assert places(format, encode(SAMPLES[format][0])) == SAMPLES[format][1]


@given(st.sampled_from(["mdx", "rst", "asciidoc", "xml"]), st.data())
def test_no_shuffle_of_a_sample_breaks_its_parser(format, data):
    text = "".join(data.draw(st.lists(st.sampled_from([*SAMPLES[format][0].split(" "), " ", "\n", "é", "`"]))))
    lines = text.split("\n")
    assert all(1 <= column <= len(lines[line - 1]) for line, column, _ in places(format, text))


ACROSS = {
    "a reST section": ("a.md", "[x](b.rst#go-on)", "ok"),
    "one that is not there": ("a.rst", "`x <b.rst#stop>`_", NO_ANCHOR),
    "an AsciiDoc section": ("a.adoc", "= A\n\n<<b#_go_on>>", "ok"),
    "one that is not there either": ("a.adoc", "= A\n\n<<stop>>", NO_ANCHOR),
    "a chapter's neighbour may have it": ("a.adoc", "== A\n\n<<stop>>", "unsure generated"),
    "a notebook's heading": ("a.md", "[x](b.ipynb#Go-on!)", "ok"),
    "a role with no Sphinx": ("a.rst", ":doc:`gone`", "skipped placeholder"),
    "a URL in source code": ("a.py", 'get("https://site-a.dev/x")', REMOTE),
    "a pattern in source code": ("a.py", 'get("https://site-a.dev/%s" % x)', "skipped placeholder"),
    "a URL in YAML": ("a.yml", "a: [https://site-a.dev/x]  # b", REMOTE),
}


def notebook(*cells, **layout):
    return json.dumps(
        {"metadata": {"cells": [{}]}, "cells": [{"source": text, "cell_type": kind} for kind, text in cells]}, **layout
    )


@table(("name", "text", "expected"), ACROSS)
def test_across_formats(tree, name, text, expected):
    tree(
        {
            "b.rst": "Go on\n=====",
            "b.adoc": "= B\n\n== Go on",
            "b.ipynb": notebook(("markdown", "# Go on!")),
            name: text,
        }
    )
    assert list(offline(name).values()) == [expected]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebooks_link_has_its_cell_and_its_place_in_the_file(tree, indent):
    text = notebook(("code", ["[no](no)"]), ("markdown", ['"é🚀"\n', "\t\\ [x](gone.md)"]), indent=indent)
    tree({"a.ipynb": text})
    [[at]] = [link["occurrences"] for link in cli_json("check")["links"]]
    assert at["cell"] == 2
    assert text.split("\n")[at["line"] - 1][at["column"] - 1 :].startswith("[x](gone.md)")


def test_wiki_links(tree):
    text = (
        "[[day one]] [[Day One#Go on|label]] [[notes/Day One#^b1]] ![[pic.png|9]] [[Day Two]] [[Day One#Stop]] `[[no]]`"
    )
    tree({"a.md": text, "notes/Day One.md": "# Go on\n\nText ^b1", "img/pic.png": ""})
    assert offline("a.md") == {}
    assert list(offline("a.md", include_wikilinks=True).values()) == [MISSING, NO_ANCHOR, *["ok"] * 4]
    tree({".obsidian/app.json": ""})
    assert len(offline("a.md")) == 6


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


RELATIONSHIPS = '<Relationship Id="r1" Type="http://no.dev" Target="https://a.dev/?a&amp;b" TargetMode="External"/>'
OFFICE = {
    "Word": (
        {
            "word/document.xml": '<w:p/><w:p><w:hyperlink r:id="r1"><w:t>x</w:t></w:hyperlink></w:p>'
            "<w:p><w:t>https://a.d</w:t><w:t>ev/split</w:t></w:p>",
            "word/_rels/document.xml.rels": RELATIONSHIPS,
        },
        [(2, 1, "https://a.dev/?a&b"), (3, 1, "https://a.dev/split")],
    ),
    "Excel": (
        {
            "xl/worksheets/sheet1.xml": '<hyperlink ref="B7" r:id="r1"/>',
            "xl/worksheets/_rels/sheet1.xml.rels": RELATIONSHIPS,
        },
        [(7, 1, "https://a.dev/?a&b")],
    ),
    "PowerPoint": (
        {"ppt/slides/slide4.xml": '<a:hlinkClick r:id="r1"/>', "ppt/slides/_rels/slide4.xml.rels": RELATIONSHIPS},
        [(4, 1, "https://a.dev/?a&b")],
    ),
    "OpenDocument": ({"content.xml": '<text:a xlink:href="https://a.dev/">x</text:a>'}, [(1, 1, "https://a.dev/")]),
}


@table(("parts", "expected"), OFFICE)
def test_office_files(parts, expected):
    assert places("office", zipped(parts)) == expected


def test_pdf(tree):
    writer = pypdf.PdfWriter()
    for _ in range(2):
        writer.add_blank_page(99, 99)
    writer.add_annotation(1, Link(rect=(0, 0, 9, 9), url="https://site-a.dev/x"))
    writer.write("a.pdf")
    [link] = cli_json("links", "a.pdf")["links"]
    assert (link["url"], link["occurrences"][0]["page"]) == ("https://site-a.dev/x", 2)


def test_a_missing_extra_is_named(tree, monkeypatch):
    tree({"a.pdf": "x"})
    monkeypatch.setitem(sys.modules, "pypdf", None)
    assert unrot.links("a.pdf").problems == ("a.pdf: reading PDF needs an extra: install unrot[documents]",)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.ipynb"])
@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[1]"])
def test_a_damaged_file_is_named(tree, name, text):
    tree({name: text})
    done = cli("check", name)
    assert (done.returncode, done.err.startswith(f"error: {name}: not a")) == (2, True)


def test_preprocess(tree):
    convert = "import sys; text = open(sys.argv[1]).read(); assert text; print(f'<html><a href={text}>')"
    tree({"convert.py": convert, "-$(x) a.bin": "gone.html", "empty.bin": ""})
    done = cli("check", "--preprocess", f"'{sys.executable}' convert.py", "--extensions", "bin")
    assert (done.returncode, "gone.html  no such file" in done.out) == (2, True)
    assert "empty.bin: the preprocessor failed with exit code 1. AssertionError" in done.err.replace("Traceback", "")


IGNORING = {
    "its own line": ("[a](1) <!-- unrot-ignore -->\n[b](2)", "2"),
    "alone, the next line": ("<!-- unrot-ignore: why -->\n[a](1)\n[b](2)", "2"),
    "the next line": ("[a](1) <!-- unrot-ignore-next-line -->\n[b](2)", "1"),
    "a block": ("<!-- unrot-ignore-start -->\n[a](1)\n<!-- unrot-ignore-end -->\n[b](2) [c](1)", "21"),
    "a file": ("[a](1)\n\n<!--\nunrot-ignore-file\n-->", ""),
    "a definition": ("[a][r] [b](2)\n\n<!-- unrot-ignore-next-line -->\n[r]: 1", "2"),
    "markdown-link-check's": (
        "<!-- markdown-link-check-disable -->\n[a](1)\n<!-- markdown-link-check-enable -->\n"
        "[b](2) <!-- markdown-link-check-disable-line -->\n"
        "<!-- markdown-link-check-disable-next-line -->\n[c](3)\n[d](4)",
        "4",
    ),
    "shown as code": ("`<!-- unrot-ignore -->` [a](1)\n```\n<!-- unrot-ignore-file -->\n```\n# unrot-ignore-file", "1"),
}


@table(("text", "broken"), IGNORING)
def test_ignore_comments(tree, text, broken):
    tree({"a.md": text})
    uses = sorted(at for finding in unrot.check().broken for at in finding.occurrences)
    assert "".join(at.link for at in uses) == broken


def test_ignore_comments_in_other_formats(tree):
    tree({"a.html": "<!-- unrot-ignore -->\n<a href=1>", "a.css": "a{b:url(2)} /* unrot-ignore */"})
    tree({"a.rst": ".. unrot-ignore-file\n\n`a <3>`_", "a.txt": "https://site-a.dev # unrot-ignore"})
    tree({"a.mdx": "{/* unrot-ignore-next-line */}\n[a](4)"})
    assert list(offline().values()) == ["skipped ignored"] * 5
