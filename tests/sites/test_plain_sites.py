import os

import pytest

from support.generators import faults_in
from support.runs import offline
from support.tables import table

FILES = {
    "guide.md": "# Guide\n## Set up",
    "docs/README.md": "# Docs",
    "docs/A b.png": "",
    "src/main.c": "",
    "cafe\u0301.md": "",
    "web/index.html": "<h1 id=Top-Story>x</h1>",
    "web/about.html": "",
    "web/img/icons.svg": "<svg><symbol id='cart'/></svg>",
    "web/app.html": "<div id=root></div><script src='//site-a.dev/a.js'></script>",
}
MISSING, NO_ANCHOR = "broken missing-file", "broken missing-fragment"
FROM_MARKDOWN = {
    "a file": ("../guide.md", "ok"),
    "from the repository's root": ("/guide.md#set-up", "ok"),
    "not from the disk's root": ("/etc", MISSING),
    "percent-encoded": ("A%20b.png?raw=true#gh-dark-mode-only", "ok"),
    "any folder": ("../src/", "ok"),
    "a folder's README": ("../docs#docs", "ok"),
    "a heading that the README lacks": ("./#nope", NO_ANCHOR),
    "no suffix is guessed": ("../guide", MISSING),
    "a file's letter case": ("../Guide.md", "broken wrong-case"),
    "a folder's letter case": ("../SRC/main.c", "broken wrong-case"),
    "composed accents": ("../caf\u00e9.md", "broken wrong-case"),
    "a fragment's letter case": ("../guide.md#Set-Up", "ok"),
    "but not in HTML": ("../web/index.html#top-story", NO_ANCHOR),
    "line numbers": ("../src/main.c#L3-L9", "ok"),
    "line numbers of the source view": ("../guide.md?plain=1#L2", "ok"),
    "the repository's issues": ("../../../issues/3", "skipped repository-page"),
    "the same from the root": ("/../../wiki", "skipped repository-page"),
    "one level too high": ("../../guide.md", MISSING),
    "two levels too high": ("../../../guide.md", MISSING),
    "a NUL": ("a%00b", MISSING),
}


@table(("link", "expected"), FROM_MARKDOWN)
def test_markdown_follows_github(tree, link, expected):
    tree({**FILES, "docs/page.md": f"[x]({link})"})
    assert offline("docs/page.md") == {link: expected}


def test_a_style_sheet_may_be_served_from_any_folder_above_it(tree):
    files = {"priv/css/a.css": "a {background: url(/img/a.png), url(/img/gone.png)}", "priv/img/a.png": ""}
    assert faults_in(tree, files) == {"priv/css/a.css:1 /img/gone.png": "broken"}


def test_an_enclosed_letter_stays_in_a_slug(tree):
    assert faults_in(tree, {"a.md": "# JavaⓇ ®\n[x](#javaⓡ-)"}) == {}


def test_brackets_in_front_of_a_link_are_no_reference(tree):
    assert faults_in(tree, {"a.md": "[The kiln paper][1](a.md) at tcp://[host]:[port][path]"}) == {}


FROM_HTML = {
    "the site is its own root": ("<a href='/about.html'>", "ok"),
    "and the repository is not": ("<a href='/guide.md'>", MISSING),
    "dots stop at the root": ("<a href='/../about.html'>", "ok"),
    "a folder's index": ("<a href='../#Top-Story'>", "ok"),
    "a folder with no index": ("<a href='../img/'>", MISSING),
    "a clean URL": ("<a href='../about'>", "ok"),
    "a file is no folder": ("<a href='../about.html/'>", MISSING),
    "backslashes": ("<a href='..\\about.html'>", "ok"),
    "a base folder": ("<base href='../'><a href='about.html'>", "ok"),
    "a base takes fragments too": ("<base href='/'><a id=here href='#here'>", NO_ANCHOR),
    "a remote base": ("<base href='https://site-a.dev/'><a href='#x'>", "skipped offline"),
    "a symbol": ("<svg><use href='/img/icons.svg#cart'/>", "ok"),
    "a missing symbol": ("<svg><use href='/img/icons.svg#bag'/>", NO_ANCHOR),
    "an SVG image's fragment": ("<img src='/img/icons.svg#only-dark'>", "ok"),
    "a shell's fragment": ("<a href='/app.html#x'>", "unsure needs-javascript"),
    "a line of ESDoc's": ("<h1>x</h1><script>go()</script><a href='#lineNumber8'>", "unsure needs-javascript"),
    "Flutter's loader": ("<h1>x</h1><script src='flutter_bootstrap.js'></script>", "skipped placeholder"),
    "a route on a page with scripts": ("<h1>x</h1><script>go()</script><a href='#/users'>", "unsure needs-javascript"),
    "a name that a script mentions": (
        "<h1>x</h1><script>tab('two')</script><a href='#two'>",
        "unsure needs-javascript",
    ),
    "a name that it does not": ("<h1>x</h1><script>tab('two')</script><a href='#six'>", NO_ANCHOR),
    "a text directive": ("<a href='/about.html#:~:text=a'>", "ok"),
}


@table(("page", "expected"), FROM_HTML)
def test_html_follows_a_web_server(tree, page, expected):
    tree({**FILES, "web/blog/post.html": page})
    assert list(offline("web/blog/post.html").values()) == [expected]


def test_a_linked_readme_is_read_where_it_really_is(tree):
    tree({"docs/index.md": "[x](setup.md)", "docs/setup.md": ""})
    os.symlink("docs/index.md", "README.md")
    assert offline("README.md") == {"setup.md": "ok"}


def test_root_dir(tree):
    tree({"site/a.md": "[x](/b.md)", "site/b.md": ""})
    assert offline("site/a.md") == {"/b.md": MISSING}
    assert offline("site/a.md", root_dir="site") == {"/b.md": "ok"}


def test_a_link_garbled_by_its_files_encoding_says_so(tree):
    tree({"a.md": "[x](menü.md) [y](gone.md)".encode("cp1252"), "menü.md": ""})
    assert offline("a.md") == {"men\ufffd.md": "unsure bad-encoding", "gone.md": MISSING}


FRONT_PAGES = {
    ".github before the root": {".github/README.md": "# Shown", "README.md": "# Hidden"},
    "the root before docs": {"README.md": "# Shown", "docs/README.md": "# Hidden"},
    "docs as the last resort": {"docs/README.md": "# Shown"},
}


@table("files", FRONT_PAGES)
def test_which_readme_is_the_front_page(tree, files):
    tree({"a.md": "[x](./#shown) [y](./#hidden)", **files})
    assert offline("a.md") == {"./#shown": "ok", "./#hidden": "broken missing-fragment"}


def test_obsidian_matches_a_heading_by_its_words(tree):
    links = "[[B#Cone 5 5 or 6]] [[B#Cone 5.5 or 6]] [x](B.md#Cone%205.5%20or%206) [[B#Cone 5]]"
    files = {".obsidian/app.json": "", "A.md": links, "B.md": "## Cone 5.5 or 6"}
    assert faults_in(tree, files) == {"A.md:1 B#Cone 5": "broken"}


@pytest.mark.parametrize(
    ("page", "project", "outcome"),
    [
        ("templates/docs/a.md", "setup.py", "unsure"),
        ("{{cookiecutter.name}}/README.md", "LICENSE", "unsure"),
        ("templates/a.md", "LICENSE", "broken"),
        ("templates/README.md", "setup.py", "broken"),
        ("docs/templates/a.md", "setup.py", "broken"),
    ],
)
def test_a_link_in_a_programs_template_counts_from_elsewhere(tree, page, project, outcome):
    assert faults_in(tree, {project: "", page: "[x](gone.md)"}) == {f"{page}:1 gone.md": outcome}
