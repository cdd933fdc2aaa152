from support import template_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table


def site(body="", imports=""):
    return {".eleventy.js": f"{imports}\nmodule.exports = function (config) {{ {body} }};", "b.md": "## Soft & Hard"}


ANCHORS = "const anchor = require('markdown-it-anchor');"
OWN_SLUGS = site("md.use(anchor, {slugify: mine});", ANCHORS)
TAGS = site() | {"tags.njk": "---\npagination: {data: collections, size: 1, alias: t}\npermalink: /tags/{{ t }}/\n---"}
REDIRECTS = "---js\n{pagination: {data: 'collections.all', before: list('redirect_from')}, permalink: '{{ r }}/'}\n---"
MOVED = site() | {"docs/docs.11tydata.js": "module.exports = {permalink: data => move(data)}", "docs/c.md": ""}

SHOWN_ELSEWHERE = {"tab.md": "---\ntitle: Slow cooling\npermalink: false\n---"}
GENERATED_DOCS = site() | {".git/HEAD": "", ".gitignore": "docs/latest\n", "docs/v2/a.md": ""}
PARTS_BESIDE = site("return {dir: {input: 'src', includes: '../parts'}};") | {"src/c.md": ""}
LOADER = site("new FileSystemLoader(['lib']);") | {"lib/kiln/macro.njk": ""}
RENDERED = site("config.addPairedShortcode('api', api);", "const api = (text, name) => engine.renderFile('api', name);")
SIGNATURE = "{% api 'kiln.fire-up($heat)', 'returns:pot' %}\nText\n{% endapi %}\n\n"
INDENTED = "{% api %}\n    See [the page][b].\n\n    [b]: URL\n{% endapi %}"
CASES = {
    "a name in a shortcode's argument": (RENDERED, "a.md", SIGNATURE + "[x](#fire-up)", GENERATED),
    "a name in captured text that it is given": (
        RENDERED,
        "a.md",
        "{% capture call %}kiln.cool(){% endcapture %}\n{% api call %}{% endapi %}\n\n[x](#cool)",
        GENERATED,
    ),
    "a name in none of its arguments": (RENDERED, "a.md", SIGNATURE + "[x](#cool)", NO_ANCHOR),
    "a definition indented in a shortcode": (RENDERED, "a.md", INDENTED.replace("URL", "/b/"), "ok"),
    "such a definition that leads nowhere": (RENDERED, "a.md", INDENTED.replace("URL", "/c/"), MISSING),
    "a part outside the input folder": (PARTS_BESIDE, "parts/a.md", "[x](/c/)", "ok"),
    "an include in a folder that the settings add": (LOADER, "a.md", '{% include "kiln/macro.njk" %}', "ok"),
    "a package's macros bring no heading": (LOADER, "a.md", '{% from "p/m.njk" import m %}\n\n[x](#y)', NO_ANCHOR),
    "HTML that is copied": (
        site("config.addPassthroughCopy('demo');") | {"demo/b.html": ""},
        "demo/a.html",
        '<a href="b.html">',
        "ok",
    ),
    "a heading in a layout": (
        OWN_SLUGS | {"_includes/a.njk": "<h2>Slow cooling</h2>"},
        "a.md",
        "[x](#slow-cooling)",
        "ok",
    ),
    "a transform that gives headings ids": (
        site("config.addTransform('a', anchorHeadings);"),
        "a.md",
        "## Slow cooling\n[x](#slow-cooling)",
        "ok",
    ),
    "a Nunjucks page": (site(), "a.njk", '<a href="{{ post.url }}"></a><a href="#x"></a><a href="/gone/">', MISSING),
    "a folder that a script fills": (GENERATED_DOCS, "a.md", "[x](/docs/a/)", GENERATED),
    "makes no page in a folder of sources": (GENERATED_DOCS, "a.md", "[x](/docs/v2/gone/)", MISSING),
    "makes no page elsewhere": (GENERATED_DOCS, "a.md", "[x](/blog/gone/)", MISSING),
    "an image that the settings embed": (
        site("embed('/_svg/');") | {"_svg/a.svg": ""},
        "a.md",
        "![x](/_svg/a.svg)",
        GENERATED,
    ),
    "a style's source": (
        site("return {dir: {input: 'src'}};") | {"src/img/a.png": ""},
        "src/css/a.css",
        "a {background: url(/img/a.png)}",
        "ok",
    ),
    "a page": (site(), "a.md", "[x](/b/)", "ok"),
    "its source file is no URL": (site(), "a.md", "[x](b.md)", MISSING),
    "but the README is read on GitHub": (site(), "README.md", "[x](b.md)", "ok"),
    "settings that are an object": (
        {".eleventy.js": "module.exports = {dir: {input: 'src'}}", "src/b.md": ""},
        "src/a.md",
        "[x](/b/)",
        "ok",
    ),
    "an input folder on the command line": (
        site() | {"package.json": '{"scripts": {"build": "eleventy --input=src"}}', "src/c.md": ""},
        "src/a.md",
        "[x](/c/)",
        "ok",
    ),
    "the url filter adds the prefix": (site("return {pathPrefix: 'kiln'};"), "a.md", "[x]({{ '/c/' | url }})", MISSING),
    "which a link may spell out": (site("return {pathPrefix: 'kiln'};"), "a.md", "[x](/kiln/b/)", "ok"),
    "an unknown prefix leaves room for another site": (
        site("return {pathPrefix: at()};"),
        "a.md",
        "[x](/c/)",
        GENERATED,
    ),
    "as one does that is reassigned": (
        site("let pathPrefix = '/docs/'; if (process.env.X) { pathPrefix = '/'; } return {pathPrefix};"),
        "a.md",
        "[x](/c/)",
        GENERATED,
    ),
    "but not in its own folders": (site("return {pathPrefix: at()};"), "a.md", "[x](/b/c/)", MISSING),
    "a heading has no id by itself": (site(), "a.md", "[x](/b/#soft-and-hard)", NO_ANCHOR),
    "markdown-it-anchor gives it one": (site("", ANCHORS), "a.md", "[x](/b/#soft-%26-hard)", "ok"),
    "a slug function may spell it otherwise": (OWN_SLUGS, "a.md", "[x](/b/#Soft_Hard)", GENERATED),
    "but makes up no heading": (OWN_SLUGS, "a.md", "[x](/b/#glaze)", NO_ANCHOR),
    "an image that is not copied": (site() | {"img/a.png": ""}, "a.md", "![x](/img/a.png)", MISSING),
    "one that a plugin of the site's own copies": (
        site("config.addPlugin(require('./art.js'));")
        | {"art.js": "module.exports = c => { c.addPassthroughCopy('img') }", "img/a.png": ""},
        "a.md",
        "![x](/img/a.png)",
        "ok",
    ),
    "one that gulp copies": (
        site() | {"gulpfile.js": "src('img/**')", "img/a.png": ""},
        "a.md",
        "![x](/img/a.png)",
        "ok",
    ),
    "one that the image transform finds": (
        site("config.addPlugin(eleventyImageTransformPlugin);") | {"a.png": ""},
        "a.md",
        "![x](./a.png)",
        "ok",
    ),
    "a copy from a package": (
        site("config.addPassthroughCopy({'node_modules/x/dist': 'lib'});"),
        "a.md",
        "![x](/lib/a.png)",
        GENERATED,
    ),
    "pagination makes pages under its permalink": (TAGS, "a.md", "[x](/tags/raku/)", GENERATED),
    "and nowhere else": (TAGS, "a.md", "[x](/raku/)", MISSING),
    "a function may move a page": (MOVED, "a.md", "[x](/manual/c/)", GENERATED),
    "but makes none up": (MOVED, "a.md", "[x](/docs/gone/)", MISSING),
    "a missing include": (site(), "a.md", '{% include "gone.md" %}', MISSING),
    "an image of a shortcode": (site(), "a.md", '{% image "./gone.png", "Alt" %}', MISSING),
    "a shortcode that most often names pages": (
        site() | {"c.md": '[x]({% page "b/" %}) [y]({% page "/c/" %})'},
        "a.md",
        '[x]({% page "/gone/" %})',
        MISSING,
    ),
    "one that never does": (site(), "a.md", '[x]({% issue "kiln/7" %})', GENERATED),
    "an apostrophe before version 3": (
        site("md.use(anchor, {slugify: config.getFilter('slugify')});", ANCHORS)
        | {"package.json": '{"dependencies": {"@11ty/eleventy": "^2.0.1"}}'},
        "a.md",
        "## It's hot\n[x](#it-s-hot)",
        "ok",
    ),
    "redirects from front matter": (
        site() | {"c.md": "---\nredirect_from: [/old]\n---", "r.njk": REDIRECTS},
        "a.md",
        "[x](/old/)",
        "ok",
    ),
    "a page with no URL links to the site": (site(), "a.md", "---\npermalink: false\n---\n[x](/b/)", "ok"),
    "and may name a place in the page that shows it": (
        site(),
        "a.md",
        "---\npermalink: false\n---\n[x](#y)",
        GENERATED,
    ),
    "that page may have an id from its title": (site() | SHOWN_ELSEWHERE, "a.md", "[x](#slow-cooling-tab)", GENERATED),
    "but no other": (site() | SHOWN_ELSEWHERE, "a.md", "[x](#glazing-tab)", NO_ANCHOR),
    "a missing input path": (site(), "a.md", "[x]({{ 'gone.md' | inputPathToUrl }})", MISSING),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_navigation_data(tree):
    files = site() | {"_data/nav.json": '[{"url": "/b/"},\n{"url": "/c/"}]'}
    assert faults_in(tree, files) == {"_data/nav.json:2 /c/": "broken"}


def test_a_menu_in_a_template(tree):
    menu = """<a href="/b/"><a class=x href="{{ '/c/' | url }}">\n<a href="/gone/"><!-- <a href="/old/"> -->"""
    unused = '<a href="/b/"><a href="/gone/">'
    files = site() | {"c.md": "", "_includes/sidebar.njk": menu, "_includes/old-nav.njk": unused}
    assert faults_in(tree, files) == {"_includes/sidebar.njk:2 /gone/": "broken"}


def test_the_tiny_site(tree):
    assert verdicts_in(tree, template_sites.ELEVENTY) == template_sites.ELEVENTY.links
