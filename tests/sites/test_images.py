import pytest

from support.generators import GENERATED, MISSING, verdict_on

UNKNOWN = {"gatsby-config.js": "", ".git/HEAD": ""}


@pytest.mark.parametrize(
    ("files", "text", "expected"),
    [
        ({}, "![x](./img/kiln.png)", MISSING),
        ({}, '<img src="../kiln.png">', MISSING),
        ({"docs/kiln.jpg": "", "docs/kiln.md": ""}, "![x](kiln.png)", MISSING),
        ({"static/other/kiln.png": ""}, "![x](img/kiln.png)", MISSING),
        ({"assets/img/kiln.png": ""}, "![x](../../img/kiln.png)", GENERATED),
        ({"docs/kiln.puml": ""}, "![x](kiln.png)", GENERATED),
        ({".gitignore": "plots/"}, "![x](plots/kiln.png)", GENERATED),
        ({}, "![x](/kiln.png)", GENERATED),
        ({}, "![x](~/kiln.png)", GENERATED),
    ],
)
def test_a_relative_image_is_broken_unless_something_could_supply_it(tree, files, text, expected):
    assert verdict_on(tree, UNKNOWN | files, "docs/guide/a.md" if "../../" in text else "docs/a.md", text) == expected


def test_a_translation_may_get_its_images_from_the_english_pages(tree):
    assert verdict_on(tree, UNKNOWN | {"docs/en/kiln.svg": ""}, "docs/jp/a.md", "![x](kiln.png)") == MISSING
    assert verdict_on(tree, {"docs/en/img/kiln.png": ""}, "docs/jp/a.md", "![x](img/kiln.png)") == GENERATED


def test_a_theme_supplies_its_own_icon_among_the_images_of_the_site(tree):
    files = {"mkdocs.yml": "site_name: K\ntheme: material", "docs/assets/images/kiln.png": ""}
    assert verdict_on(tree, files, "docs/index.md", '<img src="assets/images/favicon.png">') == GENERATED
    assert verdict_on(tree, files, "docs/index.md", '<img src="assets/images/gone.png">') == MISSING
