from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table
from support.tiny_quarto import QUARTO

UNDEFINED = "broken undefined-reference"
LABELS = (
    "# B {#sec-b}\n\n```{r}\n#| label: fig-cell\n```\n\n```{r tbl-head, echo=FALSE}\n```\n\n$$x$$ {#eq-x}\n\n"
    "````markdown\n# Example {#sec-shown}\n````\n\n{{< include _part.qmd >}}\n"
)
SITE = {"_quarto.yml": "", "b.qmd": LABELS, "_part.qmd": "![x](b.qmd){#fig-part}"}
BOOK = SITE | {"_quarto.yml": "book: {chapters: [a.qmd, {part: P, chapters: [b.qmd]}]}"}
PRINTS = "```{r}\n#| output: asis\ncat('## A')\n```"
NBDEV = SITE | {"nbdev.yml": "", "01_Core.ipynb": '{"cells": []}', "c.qmd.py": ""}
QUARTODOC = SITE | {"_quarto.yml": "quartodoc: {sections: [{contents: [fire, {name: Kiln}]}]}"}
CASES = {
    "a page that quartodoc writes": (QUARTODOC, "a.qmd", "[x](reference/Kiln.qmd)", "ok"),
    "a cell of prose": (SITE, "a.qmd", '```{block, type="summary"}\n[x](c.qmd)\n```', MISSING),
    "its URL": (QUARTODOC, "a.qmd", "[x](reference/fire.html)", "ok"),
    "one that it does not list": (QUARTODOC, "a.qmd", "[x](reference/Kiln.heat.qmd)", GENERATED),
    "an interlink with a role": (QUARTODOC, "a.qmd", "[](:class:`~kiln.Kiln`)", "skipped placeholder"),
    "a README is written for GitHub": (SITE | {"code/a.py": ""}, "README.qmd", "[x](code)", "ok"),
    "nbdev drops a notebook's number": (NBDEV, "a.qmd", "[x](core.html)", "ok"),
    "gives an object a heading": (NBDEV, "a.qmd", "[x](core.html#show_doc)", GENERATED),
    "and makes a page from a script": (NBDEV, "a.qmd", "[x](/c.html)", GENERATED),
    "a renamed appendix": (SITE, "a.qmd", "---\nlanguage:\n  section-title-footnotes: Notes\n---\n[x](#notes)", "ok"),
    "a cell that prints through a helper": (
        SITE,
        "a.qmd",
        "[x](#y)\n\n```{python}\n#| output: asis\nfrom _utils import show\nshow()\n```",
        GENERATED,
    ),
    "a filter that sets ids": (
        SITE | {"_quarto.yml": "filters: [f.lua]", "f.lua": "function Header(h) h.identifier = 'y' end"},
        "a.qmd",
        "[x](#y)",
        GENERATED,
    ),
    "the index that quartodoc adds to a folder": (
        SITE | {"_quarto.yml": "quartodoc: {package: kiln}", "reference/c.qmd": ""},
        "a.qmd",
        "[x](reference)",
        "ok",
    ),
    "a section in another chapter": (BOOK, "a.qmd", "See @sec-b.", "ok"),
    "a cell's label, with a capital": (BOOK, "a.qmd", "@Fig-cell", "ok"),
    "one of a cell's figures": (BOOK, "a.qmd", "[-@fig-cell-2]", "ok"),
    "a label on the fence": (BOOK, "a.qmd", "(@tbl-head)", "ok"),
    "an equation": (BOOK, "a.qmd", "*@eq-x*", "ok"),
    "a label in an include": (BOOK, "a.qmd", "@fig-part", "ok"),
    "a mistyped label": (BOOK, "a.qmd", "@fig-cel", UNDEFINED),
    "a label in an example": (BOOK, "a.qmd", "@sec-shown", UNDEFINED),
    "a reference in a caption": (BOOK, "a.qmd", '```{r}\n#| fig-cap: "As @fig-gone"\n```', UNDEFINED),
    "a website's references stay in their page": (SITE, "a.qmd", "@sec-b", UNDEFINED),
    "what is no reference": (BOOK, "a.qmd", 'a@fig-x `@fig-x` @doe-2020 []{fig-alt="@fig-x"}\n\n@sec-b', "ok"),
    "a cell that prints headings": (SITE, "a.qmd", f"[x](#a)\n\n{PRINTS}", GENERATED),
    "a cell that prints none": (SITE, "a.qmd", f"[x](#a)\n\n{PRINTS.replace('## ', '')}", NO_ANCHOR),
    "a filter that makes headings": (
        {"_quarto.yml": "filters: [f.lua]", "f.lua": "pandoc.Header(1)"},
        "a.qmd",
        "[x](#a)",
        GENERATED,
    ),
    "quartodoc's folder": ({"_quarto.yml": "quartodoc: {package: k}"}, "a.qmd", "[x](reference/k.qmd)", GENERATED),
    "a name for interlinks": (SITE, "a.qmd", "[](`kiln.fire`)", "skipped placeholder"),
    "and no other folder": ({"_quarto.yml": "quartodoc: {package: k}"}, "a.qmd", "[x](gide/k.qmd)", MISSING),
    "Quarto, with no project": ({"b.qmd": "## 1. Go on {#sec-go}\n\n## 2. Stop"}, "a.qmd", "[x](b.html#stop)", "ok"),
    "a page that git would ignore": ({"_quarto.yml": "", ".gitignore": "*.html"}, "a.qmd", "[x](c.html)", MISSING),
    "an alias": ({"_quarto.yml": "", "b.qmd": "---\naliases: [old.html]\n---\n"}, "a.qmd", "[x](old.html)", "ok"),
    "a page that is not there": ({"_quarto.yml": ""}, "a.qmd", "[x](b.html)", MISSING),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, QUARTO) == QUARTO.links


FAULTS = {
    "a book": (
        {"_quarto.yml": "book:\n  cover-image: c.png\n  chapters:\n  - a.qmd\n  - part: Basics\n    chapters: [b.qmd]"},
        ["_quarto.yml:2 c.png", "_quarto.yml:6 b.qmd"],
    ),
    "a website": (
        {
            "_quarto.yml": "website:\n  navbar:\n    left: [a.qmd, guide, {text: B, menu: [{href: b.qmd}]}]\n"
            "  sidebar:\n  - contents: [auto, '---', 's/*.qmd', {section: S, contents: [c.qmd]}]\n"
            "format: {html: {theme: [cosmo, d.scss], include-in-header: {text: a.b}}}"
        },
        ["_quarto.yml:3 b.qmd", "_quarto.yml:5 c.qmd", "_quarto.yml:6 d.scss"],
    ),
    "a profile": ({"_quarto-web.yml": "book: {chapters: [b.qmd]}"}, ["_quarto-web.yml:1 b.qmd"]),
    "front matter": (
        {"b.qmd": "---\nbibliography: r.bib\nlisting:\n  contents: [a.qmd, posts, '*.md']\n---\n"},
        ["b.qmd:2 r.bib", "b.qmd:4 posts"],
    ),
    "includes": (
        {"b.qmd": "{{< include _c.qmd >}}\n\n{{{< include _d.qmd >}}}\n\n```r\n{{< include e.R >}}\n```"},
        ["b.qmd:1 _c.qmd", "b.qmd:6 e.R"],
    ),
    "a cell that is only shown": ({"b.qmd": '```{verbatim}\ninclude_graphics("c.png")\n```'}, []),
    "an image in a cell": (
        {"b.qmd": '```{r}\ninclude_graphics("c.png")\n```\n```{r}\n#| eval: false\ninclude_graphics("d.png")\n```'},
        ["b.qmd:2 c.png"],
    ),
}


@table(("files", "expected"), FAULTS)
def test_settings_and_includes_are_links(tree, files, expected):
    assert faults_in(tree, {"_quarto.yml": "", "a.qmd": ""} | files) == dict.fromkeys(expected, "broken")


def test_html_that_is_pasted_into_pages_is_no_page(tree):
    files = {"_quarto.yml": "include-after-body: html/end.html", "html/end.html": '<a href="/b/">', "b/index.qmd": ""}
    assert faults_in(tree, files) == {}
