from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on
from support.runs import offline
from support.tables import table

PAGES = {f"site/pages/guide/{name}.md": "## Slow cooling" for name in ("a", "b", "c")} | {"site/public/kiln.png": ""}
SITE = PAGES | {".git/HEAD": "", "site/pages/index.md": "[a](/en/guide/a) [b](/en/guide/b/) [c](guide/c.html)"}
FEW = SITE | {"site/pages/index.md": "[a](/en/guide/a)"}
BY_FILE = SITE | {"site/pages/guide/all.md": "[a](a.md) [b](b.md) [c](c.md) [home](../index.md)"}
HUGO = {".git/HEAD": "", "web/hugo.toml": "", "web/content/reference/a.md": ""}
PAGE, TOP = "site/pages/guide/page.md", "---\ntitle: Page\n---\n"

CASES = {
    "a URL from the site's root": (SITE, PAGE, "[x](/en/guide/c#slow-cooling)", "ok"),
    "a URL beside the page": (SITE, PAGE, "[x](./b)", "ok"),
    "a URL from the page's own folder": (SITE, PAGE, "[x](../b/)", "ok"),
    "a static file": (SITE, PAGE, "![x](/kiln.png)", "ok"),
    "a URL that the site may make": (SITE, PAGE, "[x](/en/search)", GENERATED),
    "a missing source file": (SITE, PAGE, "[x](gone.md)", MISSING),
    "a missing image": (SITE, PAGE, "![x](gone.png)", MISSING),
    "a missing heading": (SITE, PAGE, TOP + "## Glaze\n[x](#gone)", NO_ANCHOR),
    "another spelling of a heading": (SITE, PAGE, TOP + "## Cone 0.6\n[x](#cone-0-6)", GENERATED),
    "a heading that a component may add": (SITE, PAGE, TOP + "<Options />\n\n[x](#gone)", GENERATED),
    "in a page that is no input": (SITE | {"site/pages/guide/a.md": TOP + "<Options />"}, PAGE, "[x](a#y)", GENERATED),
    "a file outside the site": (SITE, "site/notes.md", "[x](gone)", MISSING),
    "a few URLs are mistakes": (FEW, PAGE, "[x](./b)", MISSING),
    "but not in MDX": (FEW, "site/pages/page.mdx", "[x](/guide/b)", "ok"),
    "many URLs among more paths": (BY_FILE, PAGE, "[x](./b)", MISSING),
    "a man page that is copied into a site": (HUGO, "man/kiln.md", "[x](/reference/a/)", GENERATED),
    "with a URL that the site lacks": (HUGO, "man/kiln.md", "[x](/reference/gone/)", MISSING),
    "a README is read on GitHub": (HUGO, "man/README.md", "[x](/reference/a/)", MISSING),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_user_can_insist_on_githubs_rules(tree):
    tree(SITE | {PAGE: "[x](./b)"})
    assert offline(PAGE, generator="github") == {"./b": MISSING}


def test_a_site_below_docs_may_include_files_from_the_root(tree):
    site = {"docs/source/conf.py": "project='T'", "docs/source/a.rst": ".. include:: ../../C.rst"}
    assert faults_in(tree, site | {".git/HEAD": "", "docs/source/p.png": "", "C.rst": ".. image:: p.png"}) == {}
