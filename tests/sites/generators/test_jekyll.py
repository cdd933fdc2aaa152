from support import template_sites, tiny_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table

DEFAULTS = {
    "_config.yml": "defaults:\n- scope: {path: guide}\n  values: {permalink: '/manual/:basename/'}",
    "guide/b.md": "---\n---\n",
    "notes/c.md": "---\n---\n",
}
BARE, THEMED, TOP = {"_config.yml": "title: T"}, {"_config.yml": "theme: x"}, "---\n---\n"
PLUGIN = BARE | {"_plugins/tags.rb": "site.pages << TagPage.new('tags')", "guide/b.md": TOP}
LOOP = TOP + "{% for one in site.data.x %}\n## Glaze {{ one }}\n{% endfor %}\n"

ANCHORING = BARE | {"_plugins/a.rb": 'Jekyll::Hooks.register(:pages, :pre_render) { |p| add(p, "{:##{slug}}") }'}
INCLUDER = BARE | {"a.md": TOP + "{% include part.md %}\n{% include links.md %}", "_includes/links.md": "[B c]: /a"}
CASES = {
    "a fragment after an old address": (BARE, "a.md", "---\nredirect_from: /old/\n---\n[x](/old/#y)", NO_ANCHOR),
    "an include from another checkout": (
        BARE | {".git/HEAD": ""},
        "a.md",
        TOP + "{% include_relative ../kiln/notes.md %}",
        GENERATED,
    ),
    "a plugin that adds ids": (ANCHORING, "a.md", TOP + "[x](#y)", GENERATED),
    "a label that another part defines": (INCLUDER, "_includes/part.md", "[a b][b c] [x](/a)", "ok"),
    "and one that none does": (INCLUDER, "_includes/part.md", "[a b][c d]", "broken undefined-reference"),
    "a fence shown in HTML": (BARE, "a.md", TOP + "<div><pre>a\n\n```</pre></div>\n\n[x](gone.md)", MISSING),
    "a missing include": (BARE, "a.md", TOP + "{% include gone.html %}", MISSING),
    "in code too": (BARE, "a.md", TOP + "```\n{% include gone.rb %}\n```", MISSING),
    "in HTML too": (BARE, "a.html", TOP + "{% include gone.html %}", MISSING),
    "a theme may have it": (THEMED, "a.md", TOP + "{% include gone.html %}", GENERATED),
    "unless it is Minima": ({"_config.yml": "theme: minima"}, "a.md", TOP + "{% include gone.html %}", MISSING),
    "but no relative one": (THEMED, "a.md", TOP + "{% include_relative gone.html %}", MISSING),
    "which is not among the includes": (
        BARE | {"_includes/b.md": ""},
        "a.md",
        TOP + "{% include_relative b.md %}",
        MISSING,
    ),
    "a link tag outside a link": (BARE, "a.md", TOP + "See {% link gone.md %}.", MISSING),
    "a redirect": (BARE, "a.md", "---\nredirect_to: /gone/\n---\n", MISSING),
    "a loop makes the headings that it spells": (BARE, "a.md", LOOP + "[x](#glaze-ash)", GENERATED),
    "and no others": (BARE, "a.md", LOOP + "[x](#kiln)", NO_ANCHOR),
    "a plugin makes pages in its folder": (PLUGIN, "a.md", TOP + "[x](/tags/raku/)", GENERATED),
    "and not among the site's own": (PLUGIN, "a.md", TOP + "[x](/guide/gone/)", MISSING),
    "a plugin that is a filter makes none": (BARE | {"_plugins/f.rb": "def f"}, "a.md", TOP + "[x](/tags/a/)", MISSING),
    "nor one that writes a text file": (
        BARE | {"_plugins/f.rb": "File.write('all.txt', site.data)"},
        "a.md",
        TOP + "[x](/gone/)",
        MISSING,
    ),
    "pagination": ({"_config.yml": "paginate: 5"}, "a.md", TOP + "[x](/page2/)", GENERATED),
    "a permalink from the defaults": (DEFAULTS, "a.md", "---\n---\n[x](/manual/b/)", "ok"),
    "which replaces the usual URL": (DEFAULTS, "a.md", "---\n---\n[x](/guide/b.html)", MISSING),
    "only in its scope": (DEFAULTS, "a.md", "---\n---\n[x](/notes/c.html)", "ok"),
    "a _config.yml that is Hexo's": (
        DEFAULTS | {"package.json": '{"dependencies": {"hexo": "7"}}'},
        "a.md",
        "[x](/manual/b/)",
        MISSING,
    ),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, tiny_sites.JEKYLL) == tiny_sites.JEKYLL.links


def test_the_tiny_site_with_includes(tree):
    """An include with a parameter is two links on one line, so only the faults are compared."""
    site = template_sites.JEKYLL_INCLUDES
    files = site.with_probe()
    lines = [number for number, line in enumerate(files[site.probe].split("\n"), 1) if "probe" in line]
    dead = {
        f"{site.probe}:{line}": "broken"
        for line, answer in zip(lines, site.links.values(), strict=True)
        if answer != "ok"
    }
    assert {place.split()[0]: outcome for place, outcome in faults_in(tree, files).items()} == dead


def test_a_themes_figure_makes_no_heading(tree):
    files = THEMED | {"a.md": TOP + "{% include figure %}\n\n[x](#y)"}
    assert faults_in(tree, files) == {"a.md:3 figure": "unsure", "a.md:5 #y": "broken"}


def test_navigation(tree):
    files = {
        "_config.yml": "baseurl: /kiln\npermalink: pretty\nheader_pages:\n- docs/a.md\n- docs/gone.md",
        "_data/navigation.yml": "- url: /docs/a/\n- url: /docs/lost/",
        "_data/toc.yml": "- page: a\n- page: b\n- page: typo",  # A template puts /docs/ in front of these.
        "_data/endpoints.yml": "- url: /v1/kilns\n- url: /v1/cones",
        "_layouts/default.html": "<body>\n{% include head.html %}",
        "docs/a.md": TOP,
        "docs/b.md": TOP,
    }
    assert faults_in(tree, files) == {
        "_config.yml:5 docs/gone.md": "broken",
        "_data/navigation.yml:2 /docs/lost/": "broken",
        "_data/toc.yml:3 typo": "broken",
        "_layouts/default.html:2 head.html": "broken",
    }


def test_a_menu_that_maps_titles_to_urls(tree):
    pages = {f"{name}.md": "---\n---" for name in "abcd"}
    menu = "".join(f"Page {name}: /{name}.html\n" for name in "abcde")
    files = pages | {"_config.yml": "", "_data/menu.yml": menu}
    assert faults_in(tree, files) == {"_data/menu.yml:5 /e.html": "broken"}
