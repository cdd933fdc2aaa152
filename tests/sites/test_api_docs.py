from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on
from support.git import git
from support.tables import table

SKIPPED = "skipped placeholder"
CRATE = {"Cargo.toml": "", "src/lib.rs": '#![doc = include_str!("docs/a.md")] #![doc = include_str!("README.md")]'}
MIX = {
    "mix.exs": 'extras: ["guides/a.md", "guides/deep/b.md"], assets: %{"guides/pictures" => "assets"}',
    "guides/deep/b.md": "# Plug.Conn",
    "guides/pictures/kiln.png": "",
}

CASES = {
    "rustdoc: an item": (CRATE, "src/docs/a.md", "[x](tower_http::trace)", SKIPPED),
    "rustdoc: one in backticks": (CRATE, "src/docs/a.md", "[x](`Service`)", SKIPPED),
    "rustdoc: a page that it makes": (CRATE, "src/docs/a.md", "[x](middleware/index.html)", GENERATED),
    "rustdoc: a source file": (CRATE, "src/docs/a.md", "[x](gone.md)", MISSING),
    "rustdoc: a README is for GitHub": (CRATE, "src/README.md", "[x](gone)", MISSING),
    "rustdoc: a file that no code includes": (CRATE, "src/docs/b.md", "[x](gone)", MISSING),
    "ExDoc: a function": (MIX, "guides/a.md", "[x](`Ecto.Schema.has_many/3`)", SKIPPED),
    "ExDoc: an extra's page": (MIX, "guides/a.md", "[x](b.html#plug-conn)", "ok"),
    "ExDoc: an extra by its name": (MIX, "guides/a.md", "[x](b.md)", "ok"),
    "ExDoc: a lost heading": (MIX, "guides/a.md", "[x](b.html#gone)", NO_ANCHOR),
    "ExDoc: a lost extra": (MIX, "guides/a.md", "[x](gone.html)", MISSING),
    "ExDoc: an asset": (MIX, "guides/a.md", "![x](assets/kiln.png)", "ok"),
    "ExDoc: a module's page": (MIX, "guides/a.md", "[x](Plug.Conn.html)", GENERATED),
    "ExDoc: a file that is no extra": (MIX, "guides/c.md", "[x](b.md)", MISSING),
    "Doxygen: a path from the top": ({"doc/Doxyfile": "", "doc/b.md": ""}, "doc/a.md", "[x](doc/b.md)", "ok"),
    "no Doxygen": ({"doc/b.md": ""}, "doc/a.md", "[x](doc/b.md)", MISSING),
    "YARD: its anchor": ({".yardopts": "- a.md"}, "a.md", "[x](#Tag_List)\n# Tag List", "ok"),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    tree({"LICENSE": ""})
    git("init", "-q")
    assert verdict_on(tree, files, page, text) == expected


def test_a_label_in_a_crate_may_name_code(tree):
    files = CRATE | {"src/docs/a.md": "[the router][Router] [the guide][user guide]"}
    assert faults_in(tree, files) == {"src/docs/a.md:1 [the guide][user guide]": "broken"}


def test_so_may_one_in_a_page_of_dartdoc(tree):
    files = {"dartdoc_options.yaml": "markdown: topics/a.md", "topics/a.md": "[Kiln][]", "topics/b.md": "[Kiln][]"}
    assert faults_in(tree, files) == {"topics/b.md:1 [Kiln][]": "broken"}


def test_a_dotted_label_in_a_python_project_names_code(tree):
    text = "[a][kiln.Oven] [b][kiln-oven]\n\n[c][kiln-ovens]\n\n[kiln-ovens]: a.md"
    faults = faults_in(tree, {"pyproject.toml": "", "docs/a.md": text})
    assert list(faults) == ["docs/a.md:1 [b][kiln-oven]"]
