from support.tables import table
from unrot.suggest.matcher import Matcher

LIVE = {
    "/": "Home",
    "/pricing/": "Pricing",
    "/blog/": "Blog",
    "/blog/firing-a-kiln-in-winter/": "Firing a kiln in winter | Potters",
    "/manual/install/": "Install",
    "/manual/02-loading-the-kiln/": "Loading the kiln",
    "/manual/cones/": "Measuring heat work | Potters",
    "/manual/vents/overview/": "Vents",
    "/releases/2_1/": "Release 2.1",
    "/releases/2.3/": "Release 2.3",
    "/languages/go/": "Go",
    "/languages/go/quickstart/": "Quick start",
    "/languages/go/examples/": "Examples",
    "/languages/js/quickstart/": "Quick start",
    "/languages/js/examples/": "Examples",
    "/de/manual/glazing-stoneware/": "Glasieren",
    "/v1/wheel-maintenance/": "Wheel maintenance",
    "/v1/clay-storage/": "Clay storage",
    "/v2/clay-storage/": "Clay storage",
    "/files/price-list.pdf": "",
}
CASES = {
    "another spelling": ("/Manual/Install.html", "", "/manual/install/"),
    "a slip": ("/manual/instal/", "", "/manual/install/"),
    "a slip at the top": ("/pricng", "", "/pricing/"),
    "a post that lost its date": ("/2019/05/firing-a-kiln-in-winter/", "", "/blog/firing-a-kiln-in-winter/"),
    "a renamed folder": ("/guide/install", "", "/manual/install/"),
    "a renumbered chapter": ("/manual/01-loading-the-kiln/", "", "/manual/02-loading-the-kiln/"),
    "only the text is left": ("/manual/pyrometry/", "Measuring heat work", "/manual/cones/"),
    "and without the text": ("/manual/pyrometry/", "click here", None),
    "a front page with a name": ("/manual/vents/", "", "/manual/vents/overview/"),
    "other separators in a number": ("/news/releases/2.1/", "", "/releases/2_1/"),
    "another number": ("/releases/2.2/", "", None),
    "swapped steps": ("/quickstart/go/", "", "/languages/go/quickstart/"),
    "its own section's": ("/sdk/js/examples/", "", "/languages/js/examples/"),
    "only other sections'": ("/languages/ruby/examples/", "Examples", None),
    "only a translation": ("/manual/glazing-stoneware/", "", None),
    "only an older manual": ("/v2/wheel-maintenance/", "", None),
    "the newest of its versions": ("/clay-storage/", "", "/v2/clay-storage/"),
    "a deleted page": ("/manual/raku/", "Raku", None),
    "a folder in the name": ("/Manual.Install", "", "/manual/install/"),
    "a file": ("/downloads/price-list.pdf", "", "/files/price-list.pdf"),
    "a picture is no page": ("/img/install.png", "Install", None),
    "a query may name the page": ("/install?id=3", "", None),
    "no address at all": ("http://[", "", None),
}


@table("dead, text, expected", CASES)
def test_one_dead_address(dead, text, expected):
    assert Matcher(LIVE).match_all({dead: [text]}).get(dead) == expected


SECTIONS = {
    f"/{section}/{name}/": ""
    for section in ("pottery", "glass", "metal")
    for name in ("examples", "setup", f"{section}-tools", f"{section}-safety", f"{section}-suppliers")
}


def test_redirects_say_which_namesake_is_meant():
    moves = [(f"/clay/{name}/", f"/pottery/{name}/") for name in ("setup", "pottery-tools", "pottery-safety")]
    dead = {"/clay/examples/": []}
    assert Matcher(SECTIONS).match_all(dead) == {}
    assert Matcher(SECTIONS, moves).match_all(dead) == {"/clay/examples/": "/pottery/examples/"}


def test_other_matches_say_so_too():
    dead = {f"/clay/{name}/": [] for name in ("examples", "pottery-tools", "pottery-safety", "pottery-suppliers")}
    assert Matcher(SECTIONS).match_all(dead)["/clay/examples/"] == "/pottery/examples/"


def test_a_page_that_became_a_folder_for_its_variants():
    live = dict.fromkeys([*(f"/rules/{name}/js/" for name in "abcde"), "/news/launch/"], "")
    assert Matcher(live).match_all({"/rules/a/": [], "/news/": []}) == {"/rules/a/": "/rules/a/js/"}


def test_deleted_neighbours_do_not_hide_a_page_of_a_rare_name():
    dead = {f"/old/{name}/": [] for name in ("barometer", "anemometer", "hygrometer")}
    assert Matcher({"/": "", "/new/barometer/": ""}).match_all(dead) == {"/old/barometer/": "/new/barometer/"}
