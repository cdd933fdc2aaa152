import pytest

import unrot
from support.git import git


def read(tree, files, *inputs, **settings):
    tree({"README.md": "", **dict.fromkeys(files, "[x](gone.md)")})
    git("init", "-q")
    report = unrot.check(inputs or ".", unrot.Settings(offline=True, **settings))
    return {at.source for finding in report.broken for at in finding.occurrences}, report.notes


@pytest.mark.parametrize(
    "folder",
    [
        *("fixtures", "tests/fixtures", "pkg/testdata", "src/__snapshots__", "test/golden", "tests/snapshots"),
        *("e2e/test-fixtures", "src/test/resources", "Kiln.Tests/Assets", "tests/docs/expected", "docs/__fixtures__"),
        "setup/tests/indexes",
    ],
)
def test_test_data_is_passed_over_with_a_note(tree, folder):
    note = f"test data or vendored code is read only when it is named: {folder}/"
    assert read(tree, [f"{folder}/deep/a.md"]) == (set(), (note,))


@pytest.mark.parametrize(
    "files",
    [
        ["tests/README.md"],
        ["tests/integration/README.md"],
        ["examples/data/a.md"],
        ["snapshots/restore.md"],
        ["docs/how-to/fixtures/a.md"],
        ["docs/tests/examples/a.md"],
        ["latest/data/a.md"],
    ],
)
def test_documentation_with_such_a_name_is_read(tree, files):
    assert read(tree, files) == (set(files), ())


def test_so_is_a_chapter_of_a_site_and_a_folder_of_a_built_one(tree):
    tree({"mkdocs.yml": "docs_dir: text", "out/index.html": ""})
    assert read(tree, ["text/fixtures/a.md"]) == ({"text/fixtures/a.md"}, ())
    assert read(tree, ["out/fixtures/a.md"], "out") == ({"out/fixtures/a.md"}, ())


def test_inputs_beside_their_expected_outputs_are_test_data(tree):
    assert read(tree, ["tests/tables/wide.md", "tests/tables/wide.html"])[0] == set()
    assert read(tree, ["tests/lists/long.md", "tests/lists/__snapshots__/format.snap"])[0] == set()


def test_snapshots_beside_code_and_a_site_under_tests_are_test_data(tree):
    tree({"src/lib.rs": "", "tests/minimal/mkdocs.yml": ""})
    assert read(tree, ["src/snapshots/a.md", "tests/minimal/docs/a.md"])[0] == set()


@pytest.mark.parametrize(
    ("inputs", "settings"),
    [
        (["tests/fixtures"], {}),
        ([".", "tests/fixtures"], {}),
        (["tests/fixtures/golden/a.md"], {}),
        (["**/fixtures/golden/*.md"], {}),
        (["."], {"ignore": False}),
    ],
)
def test_named_test_data_is_read(tree, inputs, settings):
    assert read(tree, ["tests/fixtures/golden/a.md"], *inputs, **settings) == ({"tests/fixtures/golden/a.md"}, ())


def test_test_data_with_no_document_needs_no_note(tree):
    assert read(tree, ["tests/fixtures/a.png"]) == (set(), ())


VENDORED = {
    "Go's": ("vendor/modules.txt", "vendor/site-a.dev/kiln/README.md", False),
    "a project with its own licence": ("third_party/kiln/LICENSE.txt", "third_party/kiln/README.md", False),
    "the project's own notes on it": ("third_party/kiln/LICENSE.txt", "third_party/README.md", True),
    "a chapter with such a name": ("docs/vendor/logo.png", "docs/vendor/a.md", True),
}


@pytest.mark.parametrize(("sign", "page", "is_read"), VENDORED.values(), ids=VENDORED)
def test_vendored_code_is_passed_over(tree, sign, page, is_read):
    tree({sign: ""})
    assert read(tree, [page])[0] == ({page} if is_read else set())
