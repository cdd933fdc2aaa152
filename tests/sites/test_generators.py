import pytest

import unrot
from support.runs import cli, offline
from support.tables import table
from support.tiny_sites import MKDOCS, SITES

MISSING, NO_ANCHOR, GENERATED = "broken missing-file", "broken missing-fragment", "unsure generated"


@pytest.mark.parametrize("site", SITES.values(), ids=SITES)
def test_tiny_sites(tree, site):
    files = site.with_probe()
    tree({f"web/{name}": text for name, text in files.items()})
    report = unrot.check(f"web/{site.probe}", unrot.Settings(offline=True, all=True))
    by_line = {at.line: finding.verdict.outcome for finding in report.findings for at in finding.occurrences}
    lines = [number for number, line in enumerate(files[site.probe].split("\n"), 1) if "probe" in line]
    assert dict(zip(site.links, map(by_line.get, lines), strict=True)) == site.links
    assert report.generators == (site.name,)


YML, DOCUSAURUS = (
    {"mkdocs.yml": "site_name: T\n"},
    {
        "website/docusaurus.config.ts": "export default {baseUrl: '/', "
        "presets: [['classic', {docs: {path: '../docs'}}]]}"
    },
)
ZH = "website/i18n/zh/docusaurus-plugin-content-docs/current"
CASES = {
    "a README follows GitHub, also into the docs": (
        YML | {"docs/b.md": "# a & b"},
        "README.md",
        "[x](docs/b.md#a--b)",
        "ok",
    ),
    "a partial follows the page that includes it": (
        YML | {"docs/a.md": '--8<-- "parts/p.md"', "docs/b.md": "# a & b"},
        "parts/p.md",
        "[x](b.md#a-b)",
        "ok",
    ),
    "and can be broken there too": (YML | {"docs/a.md": '--8<-- "p.md"'}, "p.md", "[x](b.md)", MISSING),
    "an include brings definitions": (YML | {"p.md": "[r]: a.md"}, "docs/a.md", '[x y][r]\n\n--8<-- "p.md"', "ok"),
    "an include that is not found may hold the anchor": (YML, "docs/a.md", '[x](#y)\n\n--8<-- "gone.md"', GENERATED),
    "so may a documented object": (YML, "docs/a.md", "[x](#kiln.fire)\n\n::: kiln", GENERATED),
    "autorefs finds a member in the source": (
        {"mkdocs.yml": "plugins: [mkdocstrings]", "src/kiln/a.py": "def fire(): ...", "docs/api.md": "::: kiln.a"},
        "docs/a.md",
        "[`fire`][kiln.a.fire]",
        "ok",
    ),
    "or may know more": ({"mkdocs.yml": "plugins: [autorefs]"}, "docs/a.md", "[a b][c]", GENERATED),
    "git ignores what the build makes": (YML | {".gitignore": "/docs/api/"}, "docs/a.md", "[x](api/b.md)", GENERATED),
    "but GitHub has no build": ({".gitignore": "api/"}, "a.md", "[x](api/b.md)", MISSING),
    "a plugin makes folders": ({"mkdocs.yml": "plugins: [gen-files]"}, "docs/a.md", "[x](api/b.md)", GENERATED),
    "but not any page": ({"mkdocs.yml": "plugins: [gen-files]"}, "docs/a.md", "[x](b.md)", MISSING),
    "inherited settings": (
        {"mkdocs.yml": "INHERIT: b.yml", "b.yml": "use_directory_urls: false"},
        "docs/a.md",
        "[x](a.html)",
        "ok",
    ),
    "another slug function": (
        {"mkdocs.yml": "markdown_extensions:\n- toc:\n    slugify: !!python/object/apply:pymdownx.slugs.slugify {}"},
        "docs/a.md",
        "# é & b\n[x](#é--b)",
        "ok",
    ),
    "settings that cannot be parsed": ({"mkdocs.yml": "a: [\n"}, "docs/a.md", "[x](../b/)", GENERATED),
    "the host's redirects": (
        YML | {"docs/_redirects": "/old/* /new/:splat\n/* /index.html 200"},
        "docs/a.md",
        "[x](/old/x)",
        "ok",
    ),
    "but not its fallback page": (
        YML | {"docs/_redirects": "/*.txt /x\n/* /index.html 200"},
        "docs/a.md",
        "[x](/x)",
        MISSING,
    ),
    "settings in a sibling folder": (DOCUSAURUS | {"docs/b.md": ""}, "docs/a.md", "[x](/docs/b)", "ok"),
    "a translation's own headings": (
        DOCUSAURUS | {"docs/a.md": "", "docs/b.md": "## Hi", f"{ZH}/b.md": "## 你好"},
        f"{ZH}/a.md",
        "[x](./b.md#hi)",
        NO_ANCHOR,
    ),
    "or the original's": (DOCUSAURUS | {"docs/a.md": "", "docs/b.md": "## Hi"}, f"{ZH}/a.md", "[x](./b.md#hi)", "ok"),
    "an older version": (
        DOCUSAURUS | {"website/versions.json": '["2", "1"]', "website/versioned_docs/version-1/b.md": ""},
        "docs/a.md",
        "[x](/docs/1/b)",
        "ok",
    ),
    "a component may hold the anchor": (DOCUSAURUS, "docs/a.md", "<Api />\n\n[x](#y)", GENERATED),
    "VitePress 2 tidies a fragment": ({".vitepress/config.ts": ""}, "a.md", "# 1. Go\n[x](#1-Go)", "ok"),
    "an absent theme may have a link hook": (
        {"hugo.toml": "theme = 'x'", "content/b.md": ""},
        "content/a.md",
        "[x](b.md)",
        "ok",
    ),
    "which cannot make a page": ({"hugo.toml": "theme = 'x'"}, "content/a.md", "[x](b.md)", MISSING),
    "a hook keeps to the page's language": (
        {"hugo.toml": "[languages.en]\n[languages.fr]", "content/b.md": "# Hi", "content/b.fr.md": "# Salut"},
        "content/a.fr.md",
        "[x](b.md#salut)",
        "ok",
    ),
    "a shortcode may hold the anchor": ({"hugo.toml": ""}, "content/a.md", "{{< api >}} [x](#y)", GENERATED),
    "another project may hold the label": (
        {"conf.py": "extensions = ['sphinx.ext.intersphinx']"},
        "a.rst",
        ":ref:`x`",
        GENERATED,
    ),
    "a conf.py that is not Sphinx's": ({"conf.py": "DEBUG = 1", "b.md": ""}, "a.md", "[x](b)", MISSING),
    "Quarto, with no project": ({"b.qmd": "## 1. Go on {#sec-go}\n\n## 2. Stop"}, "a.qmd", "[x](b.html#stop)", "ok"),
    "an unknown generator's URL": ({"astro.config.mjs": ""}, "src/content/docs/a.md", "[x](/guides/b/)", GENERATED),
    "and its source file": ({"astro.config.mjs": ""}, "src/content/docs/a.md", "[x](./b.md)", MISSING),
    "a submodule that is not checked out": ({".gitmodules": "path = lib"}, "a.md", "[x](lib/b.md)", GENERATED),
    "a site built for a subfolder": (
        {"out/s.css": ""},
        "out/index.html",
        "<link rel=stylesheet href=/kiln/s.css>",
        "ok",
    ),
}


@table(("files", "page", "text", "expected"), CASES)
def test_beyond_the_tiny_sites(tree, files, page, text, expected):
    (tree(files | {page: text}) / "lib").mkdir()
    assert list(offline(page).values()) == [expected]


def test_a_templates_local_links_are_not_judged(tree):
    text = '<a href="{{ url }}"></a><a href="/login"></a><a href="https://site-a.dev/">'
    tree({"web/_config.yml": "", "web/_layouts/a.html": text, "app/templates/b.html": text})
    assert offline() == {"https://site-a.dev/": "skipped offline"}


def test_several_generators_and_the_override(tree):
    for site in (MKDOCS, SITES["Hugo"]):
        tree({f"{site.name}/{name}": text for name, text in site.files.items()})
    tree({"plain/a.md": "[x](../b/)", "plain/b.md": "", "MkDocs/docs/a.md": "[x](../guide/b/)"})
    assert "documents (Hugo, MkDocs):" in cli("check", "--offline").out
    assert offline("MkDocs/docs/a.md", generator="github") == {"../guide/b/": MISSING}
    assert offline("plain", generator="mkdocs") == {"../b/": "ok"}


OWN = {
    "a page of the site": ("https://site-a.dev/kiln/new/#a-b", "ok"),
    "its missing heading": ("https://site-a.dev/kiln/new/#nope", NO_ANCHOR),
    "a page that is not in the tree": ("https://site-a.dev/kiln/old/", "skipped offline"),
    "a neighbouring site": ("https://site-a.dev/kilnnew/", "skipped offline"),
    "a file on GitHub": ("https://github.com/Acme/kiln/blob/trunk/docs/new.md#a--b", "ok"),
    "its lines": ("https://github.com/acme/kiln/blob/trunk/docs/new.md#L1", "ok"),
    "its raw form": ("https://raw.githubusercontent.com/acme/kiln/trunk/docs/new.md", "ok"),
    "on another branch": ("https://github.com/acme/kiln/blob/v1/docs/new.md", "skipped offline"),
    "in another repository": ("https://github.com/acme/kiln2/blob/trunk/docs/new.md", "skipped offline"),
    "that git ignores": ("https://github.com/acme/kiln/blob/trunk/local.txt", "skipped offline"),
}


@table(("link", "expected"), OWN)
def test_the_projects_own_urls_are_answered_from_the_tree(tree, link, expected):
    tree(
        {
            ".git/config": '[remote "origin"]\n url = https://github.com/acme/kiln',
            ".gitignore": "local.txt",
            "local.txt": "",
        }
    )
    tree({".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/trunk\n", "README.md": f"<{link}>"})
    tree({"mkdocs.yml": "site_url: https://site-a.dev/kiln/", "docs/new.md": "# a & b"})
    assert offline("README.md") == {link: expected}


def test_a_base_template_is_known_by_its_title(tree):
    tree({"app/templates/base.html": '<!doctype html><title>{% block title %}{% endblock %}</title><a href="/hosts">'})
    assert offline() == {}
