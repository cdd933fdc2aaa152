from support import template_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table

SETTINGS = "base_url = 'https://site-a.dev'\n"
SITE = {"config.toml": SETTINGS}
THEMED = {"config.toml": SETTINGS + "theme = 'x'"}
RUSSIAN = SITE | {"content/b.md": "## Kiln печь"}
PAGE = "content/a.md"
PASTE = SITE | {"templates/shortcodes/paste.html": "{{ load_data(path=file) | markdown | safe }}"}

CASES = {
    "an id that is kept from Tera": (
        {"config.toml": "base_url = '/'"},
        "content/a.md",
        "+++\n+++\n## A b {% raw %}{#y}{% endraw %}\n[x](#y)",
        "ok",
    ),
    "a fragment after an alias": (
        {"config.toml": "base_url = '/'"},
        "content/a.md",
        "+++\naliases = ['/old/']\n+++\n[x](/old/#y)",
        NO_ANCHOR,
    ),
    "the newer name of the settings": ({"zola.toml": SETTINGS, "content/b.md": ""}, PAGE, "[x](@/b.md)", "ok"),
    "a heading that Zola spells in ASCII": (RUSSIAN, PAGE, "[x](@/b.md#kiln-pech)", GENERATED),
    "explains no other anchor": (RUSSIAN, PAGE, "[x](@/b.md#glaze)", NO_ANCHOR),
    "a name that Zola spells in ASCII": (SITE | {"content/ru/печь.md": ""}, PAGE, "[x](/ru/pech/)", GENERATED),
    "its ASCII letters stay": (
        SITE | {"content/печьv2.md": "", "content/печь3.md": ""},
        PAGE,
        "[x](/pechv2/)",
        GENERATED,
    ),
    "so it explains no other name": (SITE | {"content/печьv2.md": ""}, PAGE, "[x](/pechv4/)", MISSING),
    "slugs that are left alone": (
        {"config.toml": SETTINGS + "[slugify]\npaths = 'safe'\nanchors = 'safe'", "content/B_c.md": "## A b"},
        PAGE,
        "[x](/B_c/#A_b)",
        "ok",
    ),
    "all below a draft section": (
        SITE | {"content/s/_index.md": "+++\ndraft = true\n+++\n", "content/s/b.md": ""},
        PAGE,
        "[x](@/s/b.md)",
        MISSING,
    ),
    "get_url of a page": (SITE, PAGE, '[x]({{ get_url(path="@/b.md") }})', MISSING),
    "get_url in a language": (
        {"config.toml": SETTINGS + "[languages.fr]", "content/b.fr.md": ""},
        PAGE,
        '[x]({{ get_url(path="@/b.md", lang="fr") }})',
        "ok",
    ),
    "a compiled stylesheet": (SITE | {"sass/main.scss": ""}, PAGE, "[x](/main.css)", GENERATED),
    "a page of a paginated section": (
        SITE | {"content/s/_index.md": "+++\npaginate_by = 5\n+++\n"},
        PAGE,
        "[x](/s/page/2/)",
        GENERATED,
    ),
    "of one that is not": (SITE | {"content/s/_index.md": ""}, PAGE, "[x](/s/page/2/)", MISSING),
    "an absent theme may have files": (THEMED, PAGE, "![x](/logo.png)", GENERATED),
    "but no colocated asset": (THEMED, "content/b/index.md", "![x](pic.png)", MISSING),
    "an image of its shortcode": (THEMED, "content/b/index.md", '{{ img(alt="x", src="pic.png") }}', MISSING),
    "a file that a shortcode loads": (PASTE, PAGE, '{{ paste(file="parts/gone.md") }}', MISSING),
    "a section's redirect": (SITE, "content/s/_index.md", "+++\nredirect_to = 'gone/'\n+++\n", MISSING),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_menus_and_templates_are_checked_at_their_own_lines(tree):
    files = {
        "config.toml": SETTINGS
        + "[extra]\nmenu = [\n{url = '$BASE_URL/a'},\n{url = '$BASE_URL/b'},\n]\nhome = '@/c.md'",
        "templates/base.html": "{{ get_url(path='@/a.md') }}\n{{ get_page(path='d.md') }}\n{# get_page(path='e.md') #}",
        PAGE: "",
    }
    assert faults_in(tree, files) == {
        "config.toml:5 $BASE_URL/b": "broken",
        "config.toml:7 @/c.md": "broken",
        "templates/base.html:2 d.md": "broken",
    }


def test_the_tiny_site(tree):
    assert verdicts_in(tree, template_sites.ZOLA) == template_sites.ZOLA.links
