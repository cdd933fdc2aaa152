from support import javascript_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, detail_on, faults_in, verdict_on, verdicts_in
from support.tables import table

DOCUSAURUS = {
    "website/docusaurus.config.ts": "export default {baseUrl: '/', presets: [['classic', {docs: {path: '../docs'}}]]}"
}
ZH = "website/i18n/zh/docusaurus-plugin-content-docs/current"


def site(docs="", rest=""):
    settings = f"{{presets: [['classic', {{docs: {{{docs}}}}}]], {rest}}}"
    return {"docusaurus.config.ts": f"const ROUTE: string = '/';\nexport default {settings}", "docs/b.md": ""}


UNKNOWN_ROUTE = site("routeBasePath: process.env.ROUTE")
SIDEBARS = "sidebarPath: require.resolve('./sidebars.js')"
REDIRECTS = "plugins: [['client-redirects', {redirects: %s}]]"
TYPEDOC = "plugins: [['docusaurus-plugin-typedoc', {out: 'docs/ref'}]]"
LOCAL_PLUGIN = site(rest="plugins: ['./show']") | {"show/index.js": "actions.addRoute({path: `/showcase/${id}`})"}
IGNORED = site() | {".git/HEAD": "", ".gitignore": "/docs/changes.md\n/i18n/*"}
UNDER_BASE = site(rest="baseUrl: '/kiln/'")


CASES = {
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
    "a route in a constant": (site("routeBasePath: ROUTE"), "docs/a.md", "[x](/b)", "ok"),
    "which leaves no doubt": (site("routeBasePath: '/' as const"), "docs/a.md", "[x](/manual/c)", MISSING),
    "an unknown route": (UNKNOWN_ROUTE, "docs/a.md", "[x](/b)", GENERATED),
    "which cannot make a page": (UNKNOWN_ROUTE, "docs/a.md", "[x](/manual/c)", MISSING),
    "or move one page away from another": (UNKNOWN_ROUTE, "docs/sub/a.md", "[x](b)", MISSING),
    "an unknown folder": (site("path: folder()"), "manual/a.md", "[x](/docs/c)", GENERATED),
    "in which a source file is still missing": (site("path: folder()"), "manual/a.md", "[x](./c.md)", MISSING),
    "an unknown final slash": (site(rest="trailingSlash: isProd"), "docs/a.md", "[x](../b)", GENERATED),
    "unknown static folders": (site(rest="staticDirectories: folders"), "docs/a.md", "![x](/a.png)", GENERATED),
    "a redirect": (site(rest=REDIRECTS % "[{from: ['/old'], to: '/'}]"), "docs/a.md", "[x](/old)", "ok"),
    "unknown redirects": (site(rest=REDIRECTS % "load()"), "docs/a.md", "[x](/docs/old)", GENERATED),
    "which a strict build does not accept": (
        site(rest="onBrokenLinks: 'throw', " + REDIRECTS % "load()"),
        "docs/a.md",
        "[x](/docs/old)",
        MISSING,
    ),
    "an escape in an import": (site() | {"docs/_p.md": ""}, "docs/a.md", "import P from './\\_p.md';", "ok"),
    "unknown plugins": (site(rest="plugins: [...more]"), "docs/a.md", "[x](/api)", GENERATED),
    "a redirect from a suffix": (
        site(rest="plugins: [['client-redirects', {fromExtensions: ['html']}]]"),
        "docs/a.md",
        "[x](b.html)",
        "ok",
    ),
    "redirects by a function that cannot be followed": (
        site(rest="plugins: [['client-redirects', {createRedirects: (path) => old(path)}]]"),
        "docs/a.md",
        "[x](/docs/c)",
        GENERATED,
    ),
    "a plugin's folder": (site(rest=TYPEDOC), "docs/a.md", "[x](/docs/ref/classes/c)", GENERATED),
    "by its source": (site(rest=TYPEDOC), "docs/a.md", "[x](./ref/c.md)", GENERATED),
    "and no other": (site(rest=TYPEDOC), "docs/a.md", "[x](/docs/gone/c)", MISSING),
    "an ignored blog hides no doc": (IGNORED | {".gitignore": "/blog"}, "docs/a.md", "[x](/docs/c)", MISSING),
    "a local plugin's route": (LOCAL_PLUGIN, "docs/a.md", "[x](/showcase/one)", GENERATED),
    "and no other route": (LOCAL_PLUGIN, "docs/a.md", "[x](/team)", MISSING),
    "an unknown plugin": (site(rest="plugins: ['acme']"), "docs/a.md", "[x](/team)", GENERATED),
    "which makes no doc": (site(rest="plugins: ['acme']"), "docs/a.md", "[x](/docs/c)", MISSING),
    "a plugin that makes no page": (site(rest="plugins: ['plugin-sass']"), "docs/a.md", "[x](/team)", MISSING),
    "a page that git ignores": (IGNORED, "docs/a.md", "[x](/docs/changes)", GENERATED),
    "ignored translations hide nothing": (IGNORED, "docs/a.md", "[x](/docs/c)", MISSING),
    "a host's redirect makes no source file": (
        site() | {"static/_redirects": "/docs/* /manual/:splat"},
        "docs/a.md",
        "[x](./c.md)",
        MISSING,
    ),
    "a version that a script copies": (
        site() | {"versions.json": '["2"]', "package.json": '{"build": "cp -r docs versioned_docs/version-2"}'},
        "docs/a.md",
        "[x](/docs/b)",
        "ok",
    ),
    "a version that is not here": (site() | {"versions.json": '["2"]'}, "docs/a.md", "[x](/docs/c)", GENERATED),
    "a locale with no folder": (site(rest="i18n: {locales: ['en', 'fr']}"), "docs/a.md", "[x](/fr/docs/b)", "ok"),
    "Link adds the base": (UNDER_BASE, "docs/a.md", "<Link to='/docs/b'>x</Link>", "ok"),
    "so its miss is this site's": (UNDER_BASE, "docs/a.md", "<Link to='/docs/c'>x</Link>", MISSING),
    "a plain tag does not": (UNDER_BASE, "docs/a.md", "<a href='/docs/b'>x</a>", MISSING),
    "useBaseUrl": (UNDER_BASE | {"static/a.png": ""}, "docs/a.md", "<img src={useBaseUrl('a.png')} />", "ok"),
    "of a missing file": (UNDER_BASE, "docs/a.md", "<img src={useBaseUrl('/a.png')} />", MISSING),
    "a missing partial": (site(), "docs/a.md", "import P from '@site/docs/_p.mdx';", MISSING),
    "a required file": (site(), "docs/a.md", "<img src={require('@site/static/a.png').default} />", MISSING),
    "a module with no suffix": (site() | {"src/c/index.tsx": ""}, "docs/a.md", "import C from '@site/src/c';", "ok"),
    "a climb stops at the root": (site(), "docs/a.md", "[x](../../docs/b)", "ok"),
    "but may leave a base": (UNDER_BASE, "docs/a.md", "[x](../../docs/b)", GENERATED),
    "tabs under another name": (site(), "docs/a.md", "import T from '@theme/Tabs';\n\n<T />\n\n[x](#y)", NO_ANCHOR),
    "a call in a comment": (site(), "docs/a.md", "{/* useBaseUrl('/c') */}\n\n[x](b)", "ok"),
    "the next page": (site(), "docs/a.md", "---\npagination_next: c\n---\n", MISSING),
    "a category's slug": (site() | {"docs/c/_category_.yml": "link: {slug: /all}"}, "docs/a.md", "[x](all)", "ok"),
    "or a sidebar's": (
        site(SIDEBARS) | {"sidebars.js": "module.exports = {a: [{type: 'category', link: {slug: '/all'}}]}"},
        "docs/a.md",
        "[x](all)",
        "ok",
    ),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, javascript_sites.DOCUSAURUS) == javascript_sites.DOCUSAURUS.links


def test_the_verdict_names_the_unknown_setting(tree):
    assert "routeBasePath (docusaurus.config.ts:2)" in detail_on(tree, UNKNOWN_ROUTE, "docs/a.md", "[x](/b)")


def test_sidebars_name_docs_by_id(tree):
    sidebars = """import {more} from './more'
export default {main: [
  'b', 'guide/other', 'guide/named', 'draft',
  {type: 'doc', id: 'gone'},
  {type: 'category', label: 'x', link: {type: 'doc', id: 'lost'}, items: [{Short: ['b', 'away']}, ...more]},
  {type: 'link', label: 'x', href: '/docs/nowhere'}, {type: 'html', value: 'b'},
  {type: 'autogenerated', dirName: '01-guide'}, {type: 'autogenerated', dirName: 'guides'},
]}"""
    files = site(SIDEBARS) | {
        "sidebars.js": sidebars,
        "more.js": "export const more = ['b', 'far']",
        "docs/draft.md": "---\ndraft: true\n---\n",
        "docs/01-guide/named.md": "---\nid: other\n---\n",
        "docs/01-guide/one/c.md": "",
        "docs/01-guide/one/_category_.yml": "link: {type: doc, id: c}",
        "docs/01-guide/two/_category_.json": '{"link": {"type": "doc", "id": "c"}}',
        "docs/unused/_category_.yml": "link: {type: doc, id: c}",
        "versions.json": '["1"]',
        "versioned_docs/version-1/old.md": "",
        "versioned_sidebars/version-1-sidebars.json": '{"main": ["old", "version-1/old",\n"b"]}',
    }
    assert faults_in(tree, files) == dict.fromkeys(
        [
            *("sidebars.js:3 guide/named", "sidebars.js:4 gone", "sidebars.js:5 lost", "sidebars.js:5 away"),
            *("sidebars.js:6 /docs/nowhere", "sidebars.js:7 guides", "more.js:1 far"),
            *("docs/01-guide/two/_category_.json:1 c", "versioned_sidebars/version-1-sidebars.json:2 b"),
        ],
        "broken",
    )


def test_the_navbar_footer_redirects_and_react_pages(tree):
    rest = """baseUrl: '/kiln/', themeConfig: {
  navbar: {logo: {src: 'img/logo.svg'}, items: [{to: 'docs/b'}, {type: 'doc', docId: 'b'}, {type: 'search'},
    {type: 'docSidebar', sidebarId: 'main'}, {type: 'docSidebar', sidebarId: 'mian'},
    {type: 'dropdown', items: [{to: '/docs/c'}, {type: 'doc', docId: 'd'}]}]},
  footer: {links: [{items: [{to: '/docs/b#gone'}, {html: `<p>
    <a href="/kiln/e">x</a></p>`}]}]}},
  plugins: [['client-redirects', {redirects: [{from: '/f', to: '/docs/b'}, {from: '/g', to: '/docs/h'}]}]]"""
    files = site(SIDEBARS, rest) | {
        "sidebars.js": "module.exports = {main: ['b']}",
        "src/pages/index.js": "// <Link to='/old' />\nexport default () => <Link to='/docs/intro' />",
    }
    places = ["3 img/logo.svg", "4 mian", "5 /docs/c", "5 d", "6 /docs/b#gone", "7 /kiln/e", "8 /docs/h"]
    expected = [*(f"docusaurus.config.ts:{place}" for place in places), "src/pages/index.js:2 /docs/intro"]
    assert faults_in(tree, files) == dict.fromkeys(expected, "broken")


def test_a_static_page_gets_no_trailing_slash(tree):
    files = {"docusaurus.config.js": "module.exports = {trailingSlash: true}", "static/api/b.css": ""}
    assert verdict_on(tree, files, "static/api/a.html", '<link rel="stylesheet" href="b.css">') == "ok"


def test_a_version_that_no_list_names_still_has_ids(tree):
    files = {"docusaurus.config.js": "module.exports = {}", "versioned_docs/version-1/b.md": "---\nid: c\n---\n"}
    assert verdict_on(tree, files, "versioned_docs/version-1/a.md", "[x](./c)") == "ok"


EARLY_PLUGIN = "presets: [['classic', {docs: {beforeDefaultRemarkPlugins: [require('markers')]}}]]"
DOUBTS = {
    "an early plugin may drop a marker": (EARLY_PLUGIN, "## Slop [A]\n[x](#slop)", GENERATED),
    "but makes no other heading": (EARLY_PLUGIN, "## Slop [A]\n[x](#other)", NO_ANCHOR),
    "the router ignores letter case": ("", "[x](/docs/A)", GENERATED),
    "an example in a prop uses no component": ("", "[x](#c)\n\n<Code text={`\n\n<View />\n\n`} />", NO_ANCHOR),
}


@table(("settings", "text", "expected"), DOUBTS)
def test_doubts(tree, settings, text, expected):
    files = {"docusaurus.config.js": f"module.exports = {{{settings}}}"}
    assert verdict_on(tree, files, "docs/a.md", text) == expected


def test_a_translation_whose_original_is_gone_has_no_readers(tree):
    french = "i18n/fr/docusaurus-plugin-content-docs/current"
    files = {
        "docusaurus.config.js": "module.exports = {}",
        "docs/kept.mdx": "",
        f"{french}/kept.mdx": "import Part from './_part.mdx'\n\n[x](/docs/gone)",
        f"{french}/_part.mdx": "[x](/docs/gone)",
        f"{french}/left.mdx": "[x](/docs/gone)",
    }
    assert set(faults_in(tree, files)) == {f"{french}/kept.mdx:3 /docs/gone", f"{french}/_part.mdx:1 /docs/gone"}
