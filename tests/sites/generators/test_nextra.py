from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.next_sites import NEXTRA
from support.tables import table


def case(text, expected, files=None, config="", page="pages/a.mdx"):
    settings = f"const withNextra = require('nextra')({{}})\nmodule.exports = withNextra({{ {config} }})"
    return {"next.config.js": settings, "pages/b.mdx": "## Here"} | (files or {}), page, text, expected


I18N = "i18n: { locales: ['en', 'fr'], defaultLocale: 'en' }"
OLD = "redirects: async () => [{ source: '/old/:rest*', destination: '/:rest*', permanent: true }]"
TABLE = "[x](#row)\n\nimport Rows from '../table'\n\n<Rows />"
ALIAS = {"tsconfig.json": '{"compilerOptions": {"paths": {"@ui/*": ["./parts/*"]}}} // A comment.'}
NESTED = {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"], "@/ui/*": ["./old/*", "./parts/*"]}}}'}
CASES = {
    "a base path left out": case("[x](/b)", "ok", config="basePath: '/kiln'"),
    "a miss under a base path": case("[x](/c)", MISSING, config="basePath: '/kiln'"),
    "a final slash": case("[x](../b)", "ok", config="trailingSlash: true"),
    "a redirect": case("[x](/old/b#here)", "ok", config=OLD),
    "a redirect to nothing": case("[x](/old/c)", MISSING, config=OLD),
    "a path in middleware": case("[x](/old)", GENERATED, {"middleware.ts": "if (path === '/old') go()"}),
    "a dynamic route": case("[x](/users/ann)", GENERATED, {"pages/users/[name].tsx": ""}),
    "beside a dynamic route": case("[x](/users/ann/c)", MISSING, {"pages/users/[name].tsx": ""}),
    "a locale in the name": case("[x](/c#ici)", "ok", {"pages/c.fr.mdx": "## Ici"}, I18N, "pages/a.fr.mdx"),
    "a locale as a folder": case("[x](/c#ici)", "ok", {"pages/fr/c.mdx": "## Ici"}, I18N, "pages/fr/a.mdx"),
    "another locale": case("[x](/en/c)", MISSING, {"pages/fr/c.mdx": ""}, I18N, "pages/fr/a.mdx"),
    "a partial by an alias": case("[x](#part)\n\nimport A from '@ui/a.mdx'", "ok", ALIAS | {"parts/a.mdx": "## Part"}),
    "a missing partial by an alias": case("import A from '@ui/a.mdx'", MISSING, ALIAS),
    "the longest alias counts": case("import A from '@/ui/a'", "ok", NESTED | {"parts/a.tsx": ""}),
    "a partial from a package": case("import A from 'kiln/README.md'", GENERATED),
    "a link in a partial": case("[x](/b)", "ok", page="components/a.mdx"),
    "Nextra behind a wrapper": case(
        "[x](/c)",
        MISSING,
        {"next.config.js": "module.exports = own()", "package.json": '{"dependencies": {"nextra": "3"}}'},
    ),
    "an imported image": case("![x](./a.png)", "ok", {"pages/a.png": ""}),
    "a component that makes ids": case(TABLE, GENERATED, {"table.tsx": "<tr id={name} />"}),
    "but no older form of a heading": case(f"{TABLE}\n\n## Rows", NO_ANCHOR, {"table.tsx": "<tr id={name} />"}),
    "a component with a fixed id": case(TABLE, "ok", {"table.tsx": '<tr id="row" />'}),
    "a component that makes none": case(TABLE, NO_ANCHOR, {"table.tsx": "<tr />"}),
    "an unknown component's prop": case('[x](#my-row)\n\n<Row name="My row">a</Row>', GENERATED),
    "none of its props": case('[x](#other)\n\n<Row name="My row">a</Row>', NO_ANCHOR),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, NEXTRA) == NEXTRA.links


def test_meta_files(tree):
    files = {
        "next.config.mjs": "import nextra from 'nextra'\nexport default nextra({})({\n"
        "redirects: () => [{ source: '/a', destination: '/lost', permanent: true }] })",
        "content/_meta.js": "export default {\nindex: 'Home', guide: 'Guide', '*': {},\ngone: { title: 'Gone' },\n"
        "'--': { type: 'separator' },\nout: { href: '/nowhere' } }",
        "app/_meta.global.js": "export default { guide: { items: {\nb: '',\n'c-d': '' } } }",
        "content/index.mdx": "",
        "content/guide/b.mdx": "",
    }
    expected = ["next.config.mjs:3 /lost", "content/_meta.js:3 gone", "content/_meta.js:5 /nowhere"]
    assert faults_in(tree, files) == dict.fromkeys([*expected, "app/_meta.global.js:3 c-d"], "broken")


def test_the_older_router_counts_a_link_from_the_route_without_its_final_slash(tree):
    files = {"next.config.js": "module.exports = require('nextra')({})({trailingSlash: true})", "pages/b.mdx": ""}
    assert verdict_on(tree, files, "pages/a.mdx", "[x](./b.mdx)") == "ok"
    assert verdict_on(tree, files, "pages/a.mdx", '<a href="./b">x</a>') == MISSING
