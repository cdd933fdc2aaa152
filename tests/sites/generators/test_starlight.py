from support import javascript_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, detail_on, faults_in, verdict_on, verdicts_in
from support.tables import table

DOCS = "src/content/docs"
PAGE, MDX, MARKDOC = f"{DOCS}/guide/a.md", f"{DOCS}/guide/a.mdx", f"{DOCS}/guide/a.mdoc"
IMPORTS = (
    "import starlight from '@astrojs/starlight'; import blog from 'starlight-blog'; import acme from 'acme'; "
    "import openAPI from 'starlight-openapi'; import links from 'astro-rehype-relative-markdown-links'; "
    "import ids from 'remark-custom-heading-id';\n"
)


def site(starlight="", astro=""):
    settings = f"export default defineConfig({{integrations: [starlight({{{starlight}}})], {astro}}})"
    return {"astro.config.mjs": IMPORTS + settings, f"{DOCS}/guide/b.md": "## One", "src/assets/a.png": ""}


def own_plugin(code):
    files = site("plugins: [own()]") | {"own.js": f"{code}\nexport default () => ({{name: 'own'}})"}
    return files | {"astro.config.mjs": "import own from './own.js'\n" + files["astro.config.mjs"]}


def with_ids(function):
    loader = f"defineCollection({{loader: docsLoader({{generateId: {function}}})}})"
    return site() | {"src/content.config.ts": f"export const collections = {{docs: {loader}}}", f"{DOCS}/V1.2.md": ""}


ALIASED = site() | {"tsconfig.json": '{"compilerOptions": {"paths": {"@assets/*": ["./src/assets/*"]}}}'}
REWRITING = site(astro="markdown: {rehypePlugins: [[links, {}]]}")
OPENAPI = site("plugins: [openAPI([{base: 'api', schema: 'a.yml'}])]")
CHANGELOGS = site("plugins: [require('starlight-changelogs')()]") | {
    "src/content.config.ts": "export const collections = {changelogs: {loader: load([{base: 'guide/changes'}])}}"
}
CATCH_ALL = site() | {"src/pages/[...slug].astro": ""}
ACME = site("plugins: [acme()]")
FLAT = ACME | {f"{DOCS}/{name}.md": "" for name in ("one", "two", "three")}
IDS_FOR_CODE = own_plugin("visit('inlineCode'); attributes.push({name: 'id', value})")
INCLUDING = own_plugin("if (node.name === 'paste') readFileSync(file)")
NEWS = site() | {
    "src/pages/news/[...slug].astro": "(await getCollection('news')).map((post) => ({params: {slug: post.id}}))",
    "src/content/news/First Post.md": "## One",
}
OVER_GUIDE = site() | {"src/pages/guide/[name].astro": ""}
CASES = {
    "a relative image": (site(), PAGE, "![x](../../../assets/a.png)", "ok"),
    "a missing one": (site(), PAGE, "![x](./a.png)", MISSING),
    "an alias of tsconfig.json": (ALIASED, PAGE, "![x](@assets/a.png)", "ok"),
    "with nothing behind it": (ALIASED, MDX, "import a from '@assets/b.png';", MISSING),
    "the usual alias": (site(), PAGE, "![x](~/assets/b.png)", MISSING),
    "an unknown alias": (site(), PAGE, "![x](@pictures/b.png)", GENERATED),
    "a hero's image": (site(), PAGE, "---\nhero:\n  image:\n    file: ../b.png\n---\n", MISSING),
    "a hero's link": (site(), PAGE, "---\nhero:\n  actions:\n  - link: /guide/c/\n---\n", MISSING),
    "the next page": (site(), PAGE, "---\nnext:\n  link: ../b/\n---\n", "ok"),
    "a banner": (site(), PAGE, "---\nbanner:\n  content: <a href='/gone/'>x</a>\n---\n", MISSING),
    "a card gets no base": (site(astro="base: '/k'"), MDX, "<LinkCard href='/guide/b/' />", MISSING),
    "the site's own component may add it": (site(astro="base: '/k'"), MDX, "<Tile href='/guide/b/' />", "ok"),
    "no final slash": (site(astro="trailingSlash: 'never'"), PAGE, "[x](./b)", "ok"),
    "another source folder": (
        site(astro="srcDir: '.'") | {"content/docs/c.md": ""},
        "content/docs/a.md",
        "[x](/c/)",
        "ok",
    ),
    "a plugin that rewrites links": (REWRITING, PAGE, "[x](./b.md#one)", "ok"),
    "needs the file": (REWRITING, PAGE, "[x](./c.md)", MISSING),
    "a plugin for ids": (site(astro="markdown: {remarkPlugins: [ids]}"), PAGE, "## A {#b}\n[x](#b)", "ok"),
    "makes no other": (site(astro="markdown: {remarkPlugins: [ids]}"), PAGE, "## A {#b}\n[x](#c)", NO_ANCHOR),
    "a page that git ignores": (
        site() | {".git/HEAD": "", ".gitignore": f"/{DOCS}/api"},
        PAGE,
        "[x](/api/a/)",
        GENERATED,
    ),
    "a blog": (site("plugins: [blog()]"), PAGE, "[x](/blog/)", "ok"),
    "its tags": (site("plugins: [blog()]"), PAGE, "[x](/blog/tags/news/)", GENERATED),
    "its posts have sources": (site("plugins: [blog()]"), PAGE, "[x](/blog/hello/)", MISSING),
    "a plugin's path": (OPENAPI, PAGE, "[x](/api/operations/get/)", GENERATED),
    "and no other": (OPENAPI, PAGE, "[x](/team/)", MISSING),
    "a path that the collections name": (CHANGELOGS, PAGE, "[x](/guide/changes/1/)", GENERATED),
    "an unknown plugin": (site("plugins: [acme()]"), PAGE, "[x](/team/)", GENERATED),
    "makes no guide": (site("plugins: [acme()]"), PAGE, "[x](/guide/c/)", MISSING),
    "nor a near miss of a page": (ACME | {f"{DOCS}/install.md": ""}, PAGE, "[x](/instal/)", MISSING),
    "or its older name": (ACME | {f"{DOCS}/setup-guide.md": ""}, PAGE, "[x](/setup/)", MISSING),
    "another number is no near miss": (ACME | {f"{DOCS}/release-1.md": ""}, PAGE, "[x](/release-2/)", GENERATED),
    "nor a page among those of a flat site": (FLAT, PAGE, "[x](/install/)", MISSING),
    "but for one that plugins often make": (FLAT, PAGE, "[x](/changelog/)", GENERATED),
    "or that has its name": (FLAT, PAGE, "[x](/acme/)", GENERATED),
    "a plugin of the project that wraps a rewriter": (
        own_plugin("import strip from './strip.js'") | {"strip.js": "node.url = bare"},
        PAGE,
        "[x](./b.md)",
        "ok",
    ),
    "or a package for llms.txt": (own_plugin("import a from 'starlight-llms-txt'"), PAGE, "[x](/llms.txt)", GENERATED),
    "one that gives ids to code": (IDS_FOR_CODE, PAGE, "[x](#max_age)\n\n`MAX_AGE`", GENERATED),
    "and to no other": (IDS_FOR_CODE, PAGE, "[x](#min_age)\n\n`MAX_AGE`", NO_ANCHOR),
    "one that includes files": (INCLUDING, PAGE, "[x](#part)\n\n::paste{file=a}", GENERATED),
    "only where it is used": (INCLUDING, PAGE, "[x](#part)", NO_ANCHOR),
    "a route that shows a collection": (NEWS, PAGE, "[x](/news/first-post/#one)", "ok"),
    "with its headings": (NEWS, PAGE, "[x](/news/first-post/#two)", NO_ANCHOR),
    "and no near miss": (NEWS, PAGE, "[x](/news/frist-post/)", MISSING),
    "a route in place of an empty page": (OVER_GUIDE | {f"{DOCS}/guide/c.md": ""}, PAGE, "[x](../c/#a)", GENERATED),
    "but not of a written one": (OVER_GUIDE, PAGE, "[x](../b/#a)", NO_ANCHOR),
    "a link in Markdoc": (site(), MARKDOC, "{% aside %}\n[x](/guide/c/)\n{% /aside %}", MISSING),
    "its card": (site(), MARKDOC, '{% linkcard title="B" href="/guide/b/#two" /%}', NO_ANCHOR),
    "its id": (site(), MARKDOC, "## A {% #own %}\n[x](#own)", "ok"),
    "its partial": (
        site() | {f"{DOCS}/guide/_p.mdoc": "## P"},
        MARKDOC,
        '[x](#p)\n{% partial file="_p.mdoc" /%}',
        "ok",
    ),
    "a missing partial": (site(), MARKDOC, '{% partial file="./_p.mdoc" /%}', MISSING),
    "a tag of the site's own": (site(), MARKDOC, "[x](#p)\n{% options /%}", GENERATED),
    "a page of the host's application": (site(), PAGE, "[x](/pricing)", GENERATED),
    "unless the docs have that section": (site() | {f"{DOCS}/app/a.md": ""}, PAGE, "[x](/app/b/)", MISSING),
    "a dynamic route": (site() | {"src/pages/tags/[tag].astro": ""}, PAGE, "[x](/tags/a/)", GENERATED),
    "of one step": (site() | {"src/pages/tags/[tag].astro": ""}, PAGE, "[x](/tags/a/b/)", MISSING),
    "a route for anything makes no guide": (CATCH_ALL, PAGE, "[x](/guide/c/)", MISSING),
    "Astro's own locales": (
        site(astro="i18n: {defaultLocale: 'en', locales: ['en', 'fr']}"),
        PAGE,
        "[x](/fr/guide/b/)",
        "ok",
    ),
    "unknown locales": (site("locales: load()"), PAGE, "[x](/fr/guide/b/)", GENERATED),
    "which make no page": (site("locales: load()"), PAGE, "[x](/fr/guide/c/)", MISSING),
    "ids by a function": (with_ids("({entry}) => entry.replace(/\\.mdx?$/, '')"), PAGE, "[x](/V1.2/)", "ok"),
    "by one that cannot be followed": (with_ids("makeId"), PAGE, "[x](/V1.2/)", GENERATED),
    "which makes no page": (with_ids("makeId"), PAGE, "[x](/gone/)", MISSING),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, javascript_sites.STARLIGHT) == javascript_sites.STARLIGHT.links


def test_the_verdict_names_the_plugin(tree):
    assert "starlight-openapi" in detail_on(tree, OPENAPI, PAGE, "[x](/api/a/)")


def test_the_sidebar_and_redirects(tree):
    starlight = """logo: {src: './src/assets/b.png'}, customCss: ['a-package/a.css'],
  defaultLocale: 'en', locales: {en: {}, fr: {}}, sidebar: ['c', 'index', {slug: 'guide/b'},
  {items: [{slug: 'c/'}, {link: '/c/'}, {link: 'd'}, {link: 'https://site-a.dev/'}]},
  {autogenerate: {directory: 'sub'}}, {autogenerate: {directory: 'bus'}}]"""
    astro = "\nredirects: {'/e': '/en/c/', '/f': {status: 302, destination: '/en/g/'}, '/h/[x]': '/en/[x]'}"
    files = site(starlight, astro) | {f"{DOCS}/en/{name}.md": "" for name in ("index", "c", "sub/a")}
    places = ["2 ./src/assets/b.png", "3 guide/b", "4 c/", "4 d", "5 bus", "6 /en/g/"]
    assert faults_in(tree, files) == {f"astro.config.mjs:{place}": "broken" for place in places}
