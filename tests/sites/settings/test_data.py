import pytest

from support.settings import shown
from support.tables import table
from unrot.sites.settings.data import front_matter_in, parse
from unrot.sites.settings.value import Position, Unreadable, merged

YAML = {
    "a scalar stays text": ("a: 1.10", "1.10"),
    "the environment": ("a: !ENV NAME", "?"),
    "with a default": ("a: !ENV [NAME, x]", "x?"),
    "a Python object": ("a: !!python/name:os.getcwd ''", "?"),
    "a merge": ("b: &b {a: x}\n<<: *b", "x"),
}
POSITIONS = {
    "yaml": ("yaml", "b: x\na:  x", (2, 5)),
    "json": ("json", '{"x": "x",\n "a": "x"}', (2, 7)),
    "toml": ("toml", "b = 'x' # 'x'\na = 'x'", (2, 5)),
}


@table(("text", "expected"), YAML)
def test_yaml(text, expected):
    assert shown(parse(text, "yaml").get("a")) == expected


@table(("suffix", "text", "expected"), POSITIONS)
def test_positions(suffix, text, expected):
    assert parse(text, suffix, "file").get("a").position == Position("file", *expected)


def test_front_matter_counts_its_lines_in_the_page():
    assert front_matter_in("---\ntitle: T\nslug: x\n---\n", "a.md", "slug").get("slug").position.line == 3


def test_nested_aliases_are_not_written_out():
    text = "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{p: *a{n}, q: *a{n}}}\n" for n in range(60))
    assert merged(parse(text, "yaml"), parse(text, "yaml")).all_texts() == {"y"}


@pytest.mark.parametrize("opening", ["- ", "{a: ", "? "])
def test_deeply_nested_yaml_is_unreadable(opening):
    with pytest.raises(Unreadable):
        parse(opening * 100_000, "yaml")
