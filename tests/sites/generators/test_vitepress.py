from support import javascript_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table


def site(settings):
    code = f"import {{ SOURCE }} from './shared'\nexport default defineConfig({{{settings}}})"
    return {".vitepress/config.ts": code, ".vitepress/shared.ts": "export const SOURCE = 'src'", "src/b.md": ""}


OWN_SLUGS = "markdown: {anchor: {slugify: (text) => text.trim().replace(/\\s+/g, '_')}}"
OWN_DELIMITERS = "markdown: {attrs: {leftDelimiter: '%{', rightDelimiter: '}%'}}"
BY_CHANNEL = "rewrites: {[`${process.env.OLD ? 'old' : 'src'}/:path*`]: ':path*'}"
INCLUDER = {"c.md": "## Top part\n\n<!--@include: ./a.md-->"}
STORYBOOK = {"package.json": '{"scripts": {"build": "storybook build -o .vitepress/dist/stories"}}'}
CASES = {
    "VitePress 2 tidies a fragment": ({".vitepress/config.ts": ""}, "a.md", "# 1. Go\n[x](#1-Go)", "ok"),
    "a folder from a neighbouring file": (site("srcDir: SOURCE"), "src/a.md", "[x](/b)", "ok"),
    "an unknown folder": (site("srcDir: process.env.SOURCE"), "src/a.md", "[x](/b)", GENERATED),
    "an unknown base": (site("srcDir: SOURCE, base: process.env.BASE"), "src/a.md", "[x](/one/two/b.md)", GENERATED),
    "which cannot make a page": (site("srcDir: SOURCE, base: process.env.BASE"), "src/a.md", "[x](/one/c)", MISSING),
    "rewrites by a function": (site("rewrites: (id) => id.slice(4)"), "src/a.md", "[x](/b)", "ok"),
    "by one that cannot be followed": (site("rewrites: (id) => move(id)"), "src/a.md", "[x](/b)", GENERATED),
    "by a rule with a guessed folder": (site(BY_CHANNEL), "src/a.md", "[x](/b)", "ok"),
    "which may be another": (site(BY_CHANNEL) | {"old/c.md": ""}, "src/a.md", "[x](/c)", GENERATED),
    "but renames no page": (site(BY_CHANNEL), "src/a.md", "[x](/c)", MISSING),
    "an entity in a heading": (site(""), "a.md", "## A &rarr; `b`\n[x](#a-rarr-b)", "ok"),
    "a slug function": (site("markdown: {anchor: {slugify}}"), "a.md", "## A, b\n[x](#ab)", GENERATED),
    "which makes no heading": (site("markdown: {anchor: {slugify}}"), "a.md", "## A, b\n[x](#c)", NO_ANCHOR),
    "one that can be followed": (site(OWN_SLUGS), "a.md", "## A b\n[x](#A_b)", "ok"),
    "and leaves no doubt": (site(OWN_SLUGS), "a.md", "## A b\n[x](#a-b)", NO_ANCHOR),
    "an id between other delimiters": (site(OWN_DELIMITERS), "a.md", "## A %{#b}%\n[x](#b)", "ok"),
    "replaces the slug": (site(OWN_DELIMITERS), "a.md", "## A %{#b}%\n[x](#a-b)", NO_ANCHOR),
    "a folder needs its slash": (site("") | {"sub/index.md": ""}, "a.md", "[x](sub)", MISSING),
    "a tag gets no base": (site("base: '/kiln/'"), "a.md", "<a href='/src/b'>x</a>", MISSING),
    "a snippet": (site(""), "a.md", "<<< @/.vitepress/shared.ts{1,2 ts} [Title]", "ok"),
    "a missing snippet": (site(""), "a.md", "<<< ./gone.js{2}", MISSING),
    "a climb stops at the root": (site(""), "a.md", "[x](../../src/c)", MISSING),
    "a heading of the including page": (site("") | INCLUDER, "a.md", "[x](#top-part)", GENERATED),
    "one that it lacks too": (site("") | INCLUDER, "a.md", "[x](#other)", NO_ANCHOR),
    "a missing include": (site(""), "a.md", "<!--@include: ./gone.md{3,}-->", MISSING),
    "a hero's link": (site("base: '/k/'"), "a.md", "---\nhero:\n  actions:\n  - link: /src/c\n---\n", MISSING),
    "a feature's, from the root": (site(""), "zh/a.md", "---\nfeatures:\n- link: src/b\n---\n", "ok"),
    "a hero's image": (site(""), "a.md", "---\nhero:\n  image:\n    src: /logo.png\n---\n", MISSING),
    "a folder that a script adds": (site("") | STORYBOOK, "a.md", "[x](/stories/)", GENERATED),
    "and no other": (site("") | STORYBOOK, "a.md", "[x](/tales/)", MISSING),
    "a dynamic route": (site("") | {"pkg/[name].md": ""}, "a.md", "[x](/pkg/one)", GENERATED),
    "other Markdown settings": (site("markdown: {config(md) {}}"), "src/a.md", "[x](b.md#c)", NO_ANCHOR),
    "version 1 leaves a fragment alone": (
        site("") | {"package.json": '{"devDependencies": {"vitepress": "^1.6"}}'},
        "a.md",
        "# 1. Go\n[x](#1-Go)",
        NO_ANCHOR,
    ),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, javascript_sites.VITEPRESS) == javascript_sites.VITEPRESS.links


def test_nav_and_sidebars(tree):
    files = {
        ".vitepress/config.ts": """import {zh} from './zh'
export default withPwa(defineConfig({srcDir: '.', locales: {zh: {link: '/zh/', ...zh}}}))""",
        ".vitepress/zh.ts": """export const zh = {themeConfig: {
  logo: '/logo.svg',
  nav: [{link: '/zh/a'}, {items: [{link: 'zh/a.md'}, {link: '/zh/b'}]}, {link: 'https://site-a.dev/'}],
  sidebar: {'/zh/': {base: '/zh/', items: [{link: 'a'}, {link: 'c'},
    {base: '/zh/x-', items: [{link: 'y'}, {link: 'a'}]}, ...(isDev ? [{link: 'a#gone'}] : [])]}},
}}""",
        "zh/config.ts": "export default defineAdditionalConfig({themeConfig: {nav: [{link: '/zh/d'}]}})",
        **dict.fromkeys(["zh/index.md", "zh/a.md", "zh/x-y.md"], ""),
    }
    places = ["2 /logo.svg", "3 /zh/b", "4 c", "5 a", "5 a#gone"]
    expected = [*(f".vitepress/zh.ts:{place}" for place in places), "zh/config.ts:1 /zh/d"]
    assert faults_in(tree, files) == dict.fromkeys(expected, "broken")


def test_regions(tree):
    page = "<<< ./b.js#one{2}\n\n<<< ./b.js#on\n\n<!--@include: ./c.md#a-heading-->\n\n<!--@include: ./c.md#two-->"
    files = site("") | {"a.md": page, "b.js": "// #region one\n// #endregion one", "c.md": "## A heading"}
    assert faults_in(tree, files) == {"a.md:3 #on": "broken", "a.md:7 #two": "broken"}


def test_a_plugin_of_vite_may_add_the_headings_that_it_spells_out(tree):
    files = {
        ".vitepress/config.ts": "import add from './add'\nexport default {vite: {plugins: [add()]}}",
        ".vitepress/add.ts": "export default () => ({name: 'add', transform: (code) => `${code}\\n## Source Code`})",
    }
    assert verdict_on(tree, files, "a.md", "[x](#source-code)") == GENERATED
    assert verdict_on(tree, files, "a.md", "[x](#add)") == NO_ANCHOR
