from support.tables import table
from unrot.model import Anchors
from unrot.suggest.nearest import Nearest, related_namesakes

HEADINGS = {
    "other separators": ("merge-mustmerge", ["mergemustmerge"], "mergemustmerge"),
    "accents": ("dependances", ["dépendances"], "dépendances"),
    "a slip": ("requirments", ["requirements", "retirements"], "requirements"),
    "other forms of its words": ("configuring-kilns", ["configure-a-kiln"], "configure-a-kiln"),
    "a word more": ("glazing", ["glazing-pots", "firing"], "glazing-pots"),
    "a word less": ("link-checking-optional", ["link-checking"], "link-checking"),
    "only its general word": ("mapping-types", ["types"], None),
    "the opposite": ("enable-metrics", ["disable-metrics"], None),
    "a negation": ("supported-kilns", ["not-supported-kilns"], None),
    "one word for another": ("install-on-linux", ["install-on-macos"], None),
    "a short word for another": ("get-user", ["set-user"], None),
    "another number": ("step-3", ["step-2"], None),
    "two as close as each other": ("install-on", ["install-on-linux", "install-on-macos"], None),
    "only the same start": ("control-plane", ["controllers"], None),
}


@table("fragment, names, expected", HEADINGS)
def test_the_nearest_heading(fragment, names, expected):
    match = Nearest().anchor(fragment, Anchors(frozenset(names)))
    assert (match and match.name) == expected


FILES = {
    "a slip": ("instal.md", ["install.md"], "install.md"),
    "a slip in the suffix": ("kiln.pgn", ["kiln.png"], "kiln.png"),
    "another format": ("kiln.gif", ["kiln.jpg"], "kiln.jpg"),
    "the page, not its folder": ("services.md", ["service", "service.md"], "service.md"),
    "another picture of a series": ("diagram-a.png", ["diagram-b.png"], None),
    "another theme": ("dashboard-view.png", ["dashboard-view-dark.png"], None),
    "another subject": ("kiln-settings-create.png", ["kiln-settings-delete.png"], None),
    "a page for a picture": ("kiln-settings.png", ["kiln-settings.md"], None),
}


@table("name, choices, expected", FILES)
def test_the_nearest_file(name, choices, expected):
    assert Nearest().among(name, choices) == expected


NAMESAKES = {
    "a telling name": ("/d/a/kiln-door.png", ["/d/b/kiln-door.png"], ["/d/b/kiln-door.png"]),
    "another page's screenshot": ("/d/a/img/screenshot-1.png", ["/d/b/img/screenshot-1.png"], []),
    "a screenshot one level up": ("/d/a/img/1.png", ["/d/img/1.png"], ["/d/img/1.png"]),
    "a name that other sections use": ("/d/shop/registry", ["/d/kilns/registry.md", "/d/pots/registry.md"], []),
    "the one whose folder agrees": (
        "/d/shop/registry",
        ["/d/kilns/registry.md", "/d/en/shop/registry/_index.md"],
        ["/d/en/shop/registry/_index.md"],
    ),
}


@table("path, namesakes, expected", NAMESAKES)
def test_which_namesakes_are_related(path, namesakes, expected):
    assert related_namesakes(path, namesakes) == expected
