import random

from support import template_sites, tiny_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, detail_on, faults_in, verdict_on, verdicts_in
from support.tables import table
from unrot.sites.generators.hugo import destinations

BARE, THEMED, PAGE = {"hugo.toml": ""}, {"hugo.toml": "theme = 'x'"}, "content/a.md"
UNDER_A_PATH = {"hugo.toml": "theme = 'x'\nbaseURL = 'https://site-a.dev/kiln/'", "static/img/a.png": ""}
MODULE = {"hugo.toml": "[[module.imports]]\npath = 'm'\n[[module.imports.mounts]]\ntarget = 'content/api'"}
STATIC_MODULE = {"hugo.toml": MODULE["hugo.toml"].replace("content/", "static/")}
METRICS = BARE | {"content/_content.gotmpl": '{{ .AddPage (dict "path" (printf "%s/metrics/%s" $a $b)) }}'}
ADAPTER = BARE | {"content/books/_content.gotmpl": '{{ .AddPage (dict "path" .id) }}'}


def shortcode(template):
    return BARE | {"layouts/_shortcodes/s.html": template}


THEME_MOUNTS = "module: {imports: [{path: t, mounts: [{target: content}, {target: layouts}]}]}"
UGLY = {"hugo.toml": "uglyURLs = true", "content/b.md": ""}
SCRATCH = BARE | {"layouts/shortcodes/include.html": '{{ .Scratch.Set "f" (.Get 0) }}{{ .Scratch.Get "f" | readFile }}'}
BOOK = BARE | {"static/img/a.png": "", "book/book.toml": "", "book/src/SUMMARY.md": "[a](a.md)"}
MOUNTS = """
baseURL: https://site-a.dev/
languages: {en: {}, ja: {}}
cascade: [{build: {render: never}, target: {path: '{,/**}/_parts{,/**}'}}]
module:
  mounts:
  - {source: content/ja, target: content, sites: {matrix: {languages: [ja]}}}
  - {source: content/en/docs, target: content/docs, files: ['! specs/**'], sites: {matrix: {languages: ['! en']}}}
  - {source: content/en, target: content}
  - {source: tmp/api, target: content/api}
"""
EN, JA = "content/en/docs/a.md", "content/ja/docs/a.md"
TRANSLATED = {
    ".git/HEAD": "",
    ".gitignore": "/tmp\nmodule.yaml",
    "hugo.yaml": MOUNTS,
    "content/en/docs/b.md": "## Hello",
    "content/en/docs/specs/c.md": "",
}
FROM_A_TEMPLATE = TRANSLATED | {
    "hugo.yaml": MOUNTS.partition("module:")[0],
    "config/_default/module-template.yaml": MOUNTS.partition("module:")[2],
}
WITH_PARTS = TRANSLATED | {
    "layouts/_partials/paste.html": '{{ (.page.GetPage (printf "_parts/%s" .path)).RenderShortcodes }} "_parts"',
    "layouts/_shortcodes/include.html": '{{ partial "paste" (dict "path" (.Get (cond .IsNamedParams "file" 0))) }}',
    "layouts/_shortcodes/intro.md": '{{ partial "paste" (dict "path" "p.md") }}',
    "content/en/docs/_parts/p.md": "## English",
    "content/ja/docs/_parts/p.md": "## Japanese",
    "content/en/docs/reader.md": "## Reader\n{{% intro %}}",
}
VERSIONS = {
    "hugo.yaml": """
baseURL: https://site-a.dev/
versions: {v1.0.0: {}, v2.0.0: {}}
module:
  mounts:
  - {source: content/old, target: content, sites: {matrix: {versions: [v1.*]}}}
  - {source: content/en, target: content}
""",
    "content/old/b.md": "",
}
HIDDEN = BARE | {"content/h/_index.md": "---\ncascade:\n  build:\n    render: never\n---\n", "content/h/b.md": ""}
SHOWN = HIDDEN | {"content/h/b.md": "---\nbuild:\n  render: always\n---\n"}
REDIRECTS = BARE | {
    "layouts/index.redirects": '{{ partial "rules.txt" . }}',
    "layouts/_partials/rules.txt": "{{ range $p.Params.moved }}{{ .from }}{{ end }}\n/{{ $language }}/* /:splat",
    "content/b.md": "---\nmoved: [{from: 'old/*'}]\n---\n",
}
IGNORING = {
    "hugo.toml": r"ignoreFiles = ['\.draft\.md$', '/old$', '(', '(.*)*x']",
    "content/b.md": "",
    "content/b.draft.md": "",
    "content/old/c.md": "",
}
COPIES = {"hugo.toml": "title = 'T'", "content/v2/b.md": "", "build.sh": "cp -R content/v$NEWEST content/latest"}
CASES = {
    "a file in ignoreFiles": (IGNORING, PAGE, "[x](/b.draft/)", MISSING),
    "a folder in ignoreFiles": (IGNORING, PAGE, "[x](/old/c/)", MISSING),
    "a file that is not in ignoreFiles": (IGNORING, PAGE, "[x](/b/)", "ok"),
    "the default language is at the root": (TRANSLATED, EN, "[x](/docs/b/)", "ok"),
    "and not in a folder": (TRANSLATED, EN, "[x](/en/docs/b/)", MISSING),
    "settings that the build makes from a template": (FROM_A_TEMPLATE, EN, "[x](/docs/b/)", "ok"),
    "settings in a subfolder": (
        BARE | {"config/_default/x/languages.yaml": "en: {contentDir: content/en}", "content/en/b.md": ""},
        EN,
        "[x](/b/)",
        "ok",
    ),
    "settings for production": (UGLY | {"config/production/hugo.toml": "uglyURLs = false"}, PAGE, "[x](/b/)", "ok"),
    "a parameter named like Zola's setting": (
        {"config.toml": "baseURL = 'https://site-a.dev'\n[params]\ngithub_base_url = ''", "content/b.md": ""},
        PAGE,
        "[x](/b/)",
        "ok",
    ),
    "an empty translation": (TRANSLATED | {"content/ja/docs/b.md": "<!-- a -->"}, JA, "[x](../b/#hello)", GENERATED),
    "a version that a script copies": (COPIES, "content/a.md", '[x]({{< ref "/latest/b" >}})', GENERATED),
    "a version that none copies": (COPIES, "content/a.md", '[x]({{< ref "/stable/b" >}})', MISSING),
    "an older version has a folder": (VERSIONS, EN, "[x](/v1.0.0/b/)", "ok"),
    "and is not at the root": (VERSIONS, EN, "[x](/b/)", MISSING),
    "one in HTML": (TRANSLATED | {"content/ja/docs/c.html": "---\na: b\n---\n"}, JA, "[x](../c/#hello)", GENERATED),
    "a function's name inside a longer one": (
        shortcode('{{ errorf "myGetPage: %s" (.Get 0) }}'),
        PAGE,
        "{{< s word >}} [x](/a/)",
        "ok",
    ),
    "a page that stands in for its translation": (TRANSLATED, JA, "[x](/ja/docs/b/#hello)", "ok"),
    "until there is one": (TRANSLATED | {"content/ja/docs/b.md": "Text"}, JA, "[x](../b/#hello)", NO_ANCHOR),
    "files that a mount leaves out": (TRANSLATED, JA, "[x](/ja/docs/specs/c/)", MISSING),
    "a mount of an absent folder": (TRANSLATED, EN, "[x](/api/c/)", GENERATED),
    "excuses nothing outside its target": (TRANSLATED, EN, "[x](/gone/)", MISSING),
    "a part in the page's own language": (WITH_PARTS, JA, '[x](#japanese)\n{{% include "p.md" %}}', "ok"),
    "and not in another": (WITH_PARTS, JA, '[x](#english)\n{{% include "p.md" %}}', NO_ANCHOR),
    "a part that a template names": (WITH_PARTS, EN, "[x](#english)\n{{% intro %}}", "ok"),
    "a part with the page's own name": (WITH_PARTS, "content/en/docs/p.md", "[x](#english)\n{{% intro %}}", "ok"),
    "a part has its readers' anchors": (WITH_PARTS, "content/en/docs/_parts/p.md", "[x](#reader)", "ok"),
    "a cascade keeps a page back": (HIDDEN, PAGE, "[x](/h/b/)", MISSING),
    "unless the page says otherwise": (SHOWN, PAGE, "[x](/h/b/)", "ok"),
    "a draft's links start at its URL": (
        BARE | {"content/d/b.md": ""},
        "content/d/a.md",
        "+++\ndraft = true\n+++\n[x](../b/)",
        "ok",
    ),
    "a redirect from front matter": (REDIRECTS, PAGE, "[x](/b/old/c/)", GENERATED),
    "a redirect of the default language": (REDIRECTS, PAGE, "[x](/en/b/)", GENERATED),
    "a path that neither covers": (REDIRECTS, PAGE, "[x](/b/new/)", MISSING),
    "a parameter between angle brackets": (
        {"hugo.toml": "params.v = 'b'", "content/b.md": ""},
        PAGE,
        "[x](</{{% param v %}}/>)",
        "ok",
    ),
    "a generated page that a hook would find": (
        THEMED | {".git/HEAD": "", ".gitignore": "/content/c/api.md"},
        "content/a/b.md",
        "[x](../c/api)",
        GENERATED,
    ),
    "a fragment after an alias": (BARE, PAGE, "---\naliases: [/old/]\n---\n## A\n[x](/old/#y)", NO_ANCHOR),
    "a book that may be put inside the site": (BOOK, "book/src/a.md", "![x](/img/a.png)", GENERATED),
    "with a file that neither has": (BOOK, "book/src/a.md", "![x](/img/gone.png)", MISSING),
    "two refs with no space between": (BARE, PAGE, '[x]({{< ref "gone" >}})と[y]({{< ref "b" >}})', MISSING),
    "an icon brings no heading": (
        shortcode('{{ (resources.Get "a.svg").Content }}'),
        PAGE,
        "{{< s >}}\n\n[x](#y)",
        NO_ANCHOR,
    ),
    "a bare name may be in a folder that is not here": (TRANSLATED, EN, '[x]({{< ref "gone.md" >}})', GENERATED),
    "or in a module": (MODULE, PAGE, "[x]({{< ref gone >}})", GENERATED),
    "but a path to another folder is not": (TRANSLATED, EN, '[x]({{< ref "/docs/gone.md" >}})', MISSING),
    "nor is a name in a module of static files": (STATIC_MODULE, PAGE, "[x]({{< ref gone >}})", MISSING),
    "a theme's own mounts bring no page": ({"hugo.yaml": THEME_MOUNTS}, PAGE, "[x](/gone/)", MISSING),
    "a final slash on an ugly URL": (UGLY, PAGE, "[x](/b/)", MISSING),
    "which Netlify ignores, with letter case": (UGLY | {"netlify.toml": ""}, PAGE, "[x](/B/)", "ok"),
    "an emoji's name in a heading": ({"hugo.toml": "enableEmoji = true"}, PAGE, "## :lock: A\n[x](#-a)", "ok"),
    "a title in another alphabet": (THEMED, PAGE, '{{< box title="注意" >}}\n[x](#y)\n{{< /box >}}', NO_ANCHOR),
    "an include that is hard to follow": (SCRATCH, PAGE, '{{< include "gone.yaml" >}}', MISSING),
    "TOML 1.1": ({"hugo.toml": "params = {\n a = 1,\n}"}, PAGE, "[x](/gone/)", MISSING),
    "a GitBook among the pages": (
        BARE | {"content/book/SUMMARY.md": "# Table of contents\n* [a](a.md)", "static/img/a.png": ""},
        "content/book/a.md",
        "![x](/img/a.png)",
        "ok",
    ),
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
    "a shortcode may hold the anchor": (THEMED, PAGE, "{{< api >}}\n\n[x](#y)", GENERATED),
    "an inline one makes no heading": (THEMED, PAGE, "New in {{< version >}}: [x](#y)", NO_ANCHOR),
    "nor one that wraps text": (THEMED, PAGE, "{{< box >}}\n[x](#y)\n{{< /box >}}", NO_ANCHOR),
    "though its title may be an id": (THEMED, PAGE, '{{< box title="A b" >}}\n[x](#a-b)\n{{< /box >}}', GENERATED),
    "a template that makes ids": (
        shortcode('{{ range .x }}<p id="f-{{ . }}">{{ end }}'),
        PAGE,
        "{{< s >}} [x](#f-a)",
        GENERATED,
    ),
    "makes only those": (shortcode('{{ range .x }}<p id="f-{{ . }}">{{ end }}'), PAGE, "{{< s >}} [x](#y)", NO_ANCHOR),
    "a type alone makes no anchor": (THEMED, PAGE, "---\ntype: docs\n---\n## A\n[x](#y)", NO_ANCHOR),
    "a link on any shortcode": (THEMED, PAGE, '{{< button size=2\n  href="/gone/" >}}', MISSING),
    "in the tight form": (THEMED, "content/a/index.md", '{{<figure alt="x" src="gone.png">}}', MISSING),
    "a bare word may mean anything to an absent theme": (THEMED, PAGE, '{{< repo link="kiln" >}}', GENERATED),
    "but not to Hextra's card": ({"hugo.toml": "theme = 'hextra'"}, PAGE, '{{< card link="kiln" >}}', MISSING),
    "a template that puts a host in front": (
        shortcode('<a href="https://site-b.dev/{{ .Get "link" }}">'),
        PAGE,
        '{{< s link="a/b.md" >}}',
        "skipped offline",
    ),
    "a parameter from a section's cascade": (
        BARE | {"content/_index.md": "---\ncascade: {version: v2}\n---\n", "content/v2/b.md": ""},
        PAGE,
        "[x](/{{< param version >}}/b/)",
        "ok",
    ),
    "a term and a heading with one name": (
        {"hugo.toml": "[markup.goldmark.parser]\nautoDefinitionTermID = true"},
        PAGE,
        "Cone\n: See [x](#cone-1)\n\n## Cone",
        "ok",
    ),
    "a script that fills an element": (
        shortcode('<div id="api"></div><script src="api.js"></script>'),
        PAGE,
        "{{< s >}} [x](#get-kiln)",
        GENERATED,
    ),
    "a template that writes redirects": (
        BARE | {"layouts/index.redirects": "/old/* /new"},
        PAGE,
        "[x](/old/b)",
        GENERATED,
    ),
    "a template that builds its redirects with printf": (
        BARE | {"layouts/index.redirects": '{{ range slice "old" }}\n{{ printf "/%s/*" . }} /new\n{{ end }}'},
        PAGE,
        "[x](/old/b)",
        GENERATED,
    ),
    "a hook puts the base in front": (UNDER_A_PATH, PAGE, "![x](/img/gone.png)", MISSING),
    "another folder may be another site's": (UNDER_A_PATH, PAGE, "[x](/shop/cart/)", GENERATED),
    "settings with no address": ({"config.toml": "languageCode = 'en'", "content/b.md": ""}, PAGE, "[x](/b/)", "ok"),
    "a ref outside a link": (BARE, PAGE, 'See {{< ref "gone.md" >}}.', MISSING),
    "an include of an absent theme": (THEMED, PAGE, '{{% include "gone.md" %}}', MISSING),
    "a file that a template reads, in code": (
        shortcode("{{ readFile (.Get 0) }}"),
        PAGE,
        '```\n{{< s "a.go" >}}\n```',
        MISSING,
    ),
    "from a folder that it names": (
        shortcode('{{ readFile (printf "code/%s" (.Get 0)) }}') | {"code/a.go": ""},
        PAGE,
        '{{< s "a.go" >}}',
        "ok",
    ),
    "a module supplies its own folder": (MODULE, PAGE, '[x]({{< ref "/api/b" >}})', GENERATED),
    "and no other": (MODULE, PAGE, '[x]({{< ref "/guide/b" >}})', MISSING),
    "an adapter makes pages below its folder": (ADAPTER, PAGE, '[x]({{< ref "/books/b" >}})', GENERATED),
    "whose paths hold its literal text": (METRICS, PAGE, "[x](/v1/metrics/a/)", GENERATED),
    "and not without it": (METRICS, PAGE, "[x](/v1/guide/a/)", MISSING),
    "and nowhere else": (ADAPTER, PAGE, "[x](/guide/b/)", MISSING),
    "one at the top makes no image": (
        BARE | {"content/_content.gotmpl": ""},
        "content/a/index.md",
        "![x](a.png)",
        MISSING,
    ),
    "a menu in front matter": (BARE, PAGE, "---\nmenus:\n  main: {pageRef: /gone}\n---\n", MISSING),
    "settings in a folder": (
        {"hugo.toml": "", "config/_default/permalinks.yaml": "posts: /p/:filename/", "content/posts/b.md": ""},
        "content/a.md",
        "[x](/p/b/)",
        "ok",
    ),
    "a mounted static folder": (
        {"hugo.toml": "[[module.mounts]]\nsource = 'art'\ntarget = 'static/img'", "art/b.png": ""},
        "content/a.md",
        "![x](/img/b.png)",
        "ok",
    ),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, tiny_sites.HUGO) == tiny_sites.HUGO.links


def test_the_tiny_site_with_shortcodes(tree):
    assert verdicts_in(tree, template_sites.HUGO_SHORTCODES) == template_sites.HUGO_SHORTCODES.links


def test_a_doubt_names_its_shortcode(tree):
    assert "the shortcode api" in detail_on(tree, THEMED, PAGE, "{{< api >}}\n\n[x](#y)")


def test_what_only_looks_like_a_link_is_none(tree):
    text = '{{< s to="Paris" >}} {{< range to="2.0" src="abc" >}} {{</* s href="/b" */>}} `{{< x href="/b" >}}`'
    assert faults_in(tree, shortcode('{{ .Get "to" }}') | {PAGE: text}) == {}


def test_destinations_are_found_from_their_shortcodes_as_by_the_plain_pattern():
    pieces = ["](", "]: ", "]:  ", '="', "<", ">", " ", "\n", "\t", ")", "{", "https:", "a" * 99, "{{< r >}}", "{{% p"]
    chance, found = random.Random(1), 0
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=20))
        expected = [match.span() for match in destinations.PLAIN_PATTERN.finditer(text)]
        assert [match.span() for match in destinations.IN_DESTINATION.finditer(text)] == expected, text
        found += len(expected)
    assert found > 500


def test_a_data_file_among_many_has_the_links_that_it_has_alone(tree):
    files = BARE | {
        PAGE: "",
        "data/r/a.yaml": "menu:\n- url: /gone/",
        "data/r/b.toml": "[[x]]\nlink = 'a'\n[[x]]\nlink = 'a/'\n[[x]]\nlink = 'b'",
        "data/r/c.json": '{"x": ["/a", "/a/", "/a#", "/a?", "/c/"]}',
    }
    alone = faults_in(tree, files)
    assert len(alone) == 3
    assert faults_in(tree, files | {f"data/r/{number}.yaml": "title: a" for number in range(101)}) == alone


def test_words_in_a_data_file_are_no_links_though_most_name_a_page(tree):
    pages = {f"content/stores/{name}.md": "" for name in "abcd"}
    assert faults_in(tree, BARE | pages | {"data/cli.yaml": "stores: [a, b, c, d, e]"}) == {}


def test_menus(tree):
    files = {
        "hugo.toml": "[languages.en]\n[languages.fr]\n[[menu.main]]\npageRef = '/a'\n[[menu.main]]\npageRef = '/b'\n"
        "[[menu.main]]\npageRef = '/c'\nurl = 'a/'\n[[menu.main]]\nurl = '/d/'\n[[menu.main]]\npageRef = '/'",
        "config/_default/menus.fr.yaml": "main:\n- url: /e/\n- url: /f/\n- url: '#'",
        PAGE: "",
        "content/e.fr.md": "",
    }
    assert faults_in(tree, files, "content") == {
        "hugo.toml:6 /b": "broken",
        "hugo.toml:11 /d/": "broken",
        "config/_default/menus.fr.yaml:3 /f/": "broken",
    }


def test_a_folder_of_settings_is_no_site_of_its_own(tree):
    menu = "contentDir = 'content'\n[[menu.main]]\nurl = '/a/'\n[[menu.main]]\nurl = '/gone/'"
    files = {"config/_default/hugo.toml": menu, "content/a.md": ""}
    assert faults_in(tree, files) == {"config/_default/hugo.toml:5 /gone/": "broken"}


def test_a_menu_that_mostly_leads_nowhere_is_taken_to_be_rewritten(tree):
    menu = "".join(f"[[menu.main]]\nurl = '/docs/{name}/'\n" for name in "abc")
    assert set(faults_in(tree, {"hugo.toml": menu, "content/docs/v2/a.md": ""}).values()) == {"unsure"}


def test_a_menu_entry_with_children_may_be_a_heading(tree):
    files = {
        "hugo.toml": "[[menu.main]]\nidentifier = 'design'\nurl = '/design/'",
        PAGE: "---\nmenu:\n  main: {parent: design}\n---\n",
    }
    assert faults_in(tree, files) == {"hugo.toml:3 /design/": "unsure"}
