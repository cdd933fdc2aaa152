import os
from pathlib import Path

import pytest

import unrot
from support.git import commit, git
from support.runs import cli
from support.tables import table

MKDOCS = {"mkdocs.yml": "site_name: A"}


def suggested(*inputs, **settings):
    report = unrot.check(inputs, unrot.Settings(offline=True, **settings))
    places = (at for finding in report.findings for at in finding.occurrences)
    return [at.suggestion and (at.suggestion.link, at.suggestion.kind, at.suggestion.sure) for at in places]


def move(old, new):
    os.makedirs(os.path.dirname(new) or ".", exist_ok=True)
    git("mv", old, new)


MOVES = {
    "a file": ({"a.md": "[x](b.md#top-b)"}, [("b.md", "d/c.md")], "d/c.md#top-b"),
    "twice": ({"a.md": "[x](./b.md)"}, [("b.md", "c.md"), ("c.md", "e/d.md")], "./e/d.md"),
    "a folder": ({"a.md": "[x](d/)", "d/e.md": "E"}, [("d", "f/g")], "f/g/"),
    "from the root": ({"d/a.md": "[x](/b.md)"}, [("b.md", "d/c.md")], "/d/c.md"),
    "the linking file": ({"a.md": "[x](b.md)"}, [("a.md", "d/a.md")], "../b.md"),
    "both": ({"a.md": "[x](b.md)"}, [("a.md", "d/a.md"), ("b.md", "e/b.md")], "../e/b.md"),
    "a name that needs escapes": ({"a.md": "[x](b.md)"}, [("b.md", "é #1.md")], "é%20%231.md"),
    "a page by its URL": (
        {**MKDOCS, "docs/a.md": "[x](../c/)", "docs/c.md": "C"},
        [("docs/c.md", "docs/d/e.md")],
        "../d/e/",
    ),
    "built pages": ({"a.html": '<a href="d/">x</a>', "d/index.html": "D"}, [("d", "e")], "e/"),
    "Sphinx": (
        {"conf.py": "extensions = []\nproject = 'A'", "index.rst": ":doc:`c`", "c.rst": "C"},
        [("c.rst", "d/e.rst")],
        "d/e",
    ),
    "Jekyll": (
        {
            "_config.yml": "theme: minima\nbaseurl: /b",
            "a.md": "---\n---\n[x]({{ site.baseurl }}/c.html)",
            "c.md": "---\n---\nC",
        },
        [("c.md", "d/e.md")],
        "{{ site.baseurl }}/d/e.html",
    ),
    "Hugo": (
        {"hugo.toml": "title = 'A'", "content/a.md": '[x]({{< ref "/c.md" >}})', "content/c.md": "C"},
        [("content/c.md", "content/d/e.md")],
        '{{< ref "/d/e.md" >}}',
    ),
}


@table("files, moves, expected", MOVES)
@pytest.mark.parametrize("committed", [True, False])
def test_a_move_that_git_recorded_is_sure(tree, files, moves, expected, committed):
    tree({"b.md": "# Top B\n", **files})
    commit()
    for old, new in moves:
        move(old, new)
        if committed:
            commit()
    tree({"z.md": "[x](so-that-the-run-is-not-clean.md)"})
    assert [one for one in suggested() if one] == [(expected, "renamed", True)]
    os.remove("z.md")
    assert (cli("fix", "--write", "--offline").returncode, suggested()) == (0, [])


def test_a_chapter_is_fixed_in_the_same_run_as_the_summary(tree):
    tree(
        {"book.toml": "[book]", "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)", "src/a.md": "[x](b.md)", "src/b.md": "B"}
    )
    commit()
    move("src/b.md", "src/d/c.md")
    assert (cli("fix", "--write").returncode, Path("src/a.md").read_text(), cli("fix").out) == (0, "[x](d/c.md)", "")


def test_a_partial_clone_knows_plain_moves_and_fetches_nothing(tree, tmp_path, monkeypatch):
    origin = tree({"a.md": "[x](b.md)", "b.md": "B", "old.md": "Words.\n" * 9})
    commit()
    move("b.md", "c.md")
    os.remove("old.md")
    tree({"new.md": "Words.\n" * 10})
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", origin.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    objects = git("count-objects", "-v")
    assert (suggested(), git("count-objects", "-v")) == ([("c.md", "renamed", True)], objects)


def test_a_name_that_was_used_again_means_the_later_file(tree):
    tree({"a.md": "[x](b.md)", "b.md": "The first"})
    commit()
    move("b.md", "first.md")
    commit()
    tree({"b.md": "Another"})
    commit()
    os.remove("b.md")
    commit()
    assert suggested() == [None]


def test_a_link_written_after_its_file_moved_is_only_guessed_at(tree):
    tree({"a.md": "Words that stay.\n" * 9, "b.md": "B"})
    commit()
    move("a.md", "d/a.md")
    commit()
    Path("d/a.md").write_text("[x](b.md)")
    assert suggested() == [("../b.md", "similar", False)]


def test_a_renamed_heading_is_followed_through_history(tree):
    for heading in ("Setup", "First steps", "Before you fire"):
        tree({"a.md": "[x](b.md#setup)", "b.md": f"# Kiln\n## {heading}\n## Setups of others\n"})
        commit()
    assert suggested(suggest=True) == [("b.md#before-you-fire", "similar", False)]
    assert suggested() == [None]  # A plain check spares the time.


GUESSES = {
    "letter case": ({"a.md": "[x](D/b.MD)", "d/b.md": ""}, ("d/b.md", "case", True)),
    "two spellings": ({"a.md": "[x](b.MD)", "b.md": "", "B.md": ""}, ("b.md", "similar", False)),
    "an id's letter case": ({"a.html": '<a href="#part">x</a><p id=Part>'}, ("#Part", "case", True)),
    "a namesake": ({"a.md": "[x](d/b.md)", "e/d/b.md": "", "f/g/b.md": ""}, ("e/d/b.md", "similar", False)),
    "no namesake in an ignored folder, even one that a link leads into": (
        {".git/HEAD": "", ".gitignore": "out/", "a.md": "[x](d/b.md) [y](out/c.md)", "out/b.md": "", "out/c.md": ""},
        None,
    ),
    "a misspelt name": ({"a.md": "[x](instal.md)", "install.md": ""}, ("install.md", "similar", False)),
    "a misspelt heading": ({"a.md": "[x](#instal)\n# Install"}, ("#install", "similar", False)),
    "another index is no namesake": ({"a.md": "[x](d/index.md)", "e/index.md": ""}, None),
    "another number is no misspelling": ({"a.md": "[x](chapter-2.md)", "chapter-3.md": ""}, None),
}


@table("files, expected", GUESSES)
def test_without_history(tree, files, expected):
    tree(files)
    assert suggested() == [expected]


@pytest.mark.parametrize("format", ["text", "json", "markdown", "sarif", "junit", "gitlab", "csv", "github"])
def test_every_format_of_check_shows_it(tree, format):
    tree({"a.md": "[x](instal.md)", "install.md": ""})
    assert "install.md" in cli("check", "-f", format).out


@pytest.mark.parametrize("format", ["text", "json", "markdown", "csv", "html"])
def test_every_format_of_report_shows_it(tree, format):
    tree({"a.md": "[x](instal.md)", "install.md": ""})
    cli("monitor", ".", "--confirm-runs", "1")
    assert "install.md" in cli("report", ".", "-f", format).out


def test_no_guess_names_what_lies_outside_the_checkout(tree):
    root = tree({"a.md": "[x](../privat.md) [x](../Private.md) [x](../private.md#plan) [x](out/privat.md)"})
    (root.parent / "private.md").write_text("# Plans")
    os.symlink(root.parent, "out")
    assert not any(suggested("a.md"))
