"""A renamed page is mended wherever something points at it, in the manner of that place."""

from pathlib import Path

import pytest

import unrot
from support.git import commit, git
from support.runs import cli

PAGE = "# Load\n\nStack the shelves from the bottom up.\n"
VITEPRESS = "docs/.vitepress/config.ts"
# The site's other files, the file that points at docs/guide/load.md, its text, and the link before and after.
CASES = {
    "a document's id": (
        {"docusaurus.config.js": "export default {presets: [['classic', {docs: {sidebarPath: './sidebars.js'}}]]}"},
        "sidebars.js",
        "export default {main: ['LINK']}",
        ("guide/load", "guide/stack"),
    ),
    "a URL": ({}, VITEPRESS, "export default {themeConfig: {nav: [{link: 'LINK'}]}}", ("/guide/load", "/guide/stack")),
    "under a base": (
        {},
        VITEPRESS,
        "export default {themeConfig: {sidebar: [{base: '/guide/', items: [{link: 'LINK'}]}]}}",
        ("load", "stack"),
    ),
    "an import": ({}, "docs/a.mdx", "import Load from 'LINK'", ("./guide/load.md", "./guide/stack.md")),
    "a prop": ({}, "docs/a.mdx", '<Card href="LINK" />', ("./guide/load.md", "./guide/stack.md")),
    "an include by an alias": (
        {VITEPRESS: "export default {}"},
        "docs/deep/a.md",
        "<!--@include: LINK-->",
        ("@/guide/load.md", "@/guide/stack.md"),
    ),
}


def rename(tree, files, new_name):
    tree(files | {"docs/guide/load.md": PAGE})
    commit()
    git("mv", "docs/guide/load.md", f"docs/guide/{new_name}")


@pytest.mark.parametrize(("files", "file", "text", "links"), CASES.values(), ids=CASES)
def test_fix_follows_a_rename(tree, files, file, text, links):
    old, new = links
    rename(tree, files | {file: text.replace("LINK", old)}, "stack.md")
    assert cli("fix", "--offline", "--write").returncode == 0
    assert Path(file).read_text() == text.replace("LINK", new)


def test_a_files_name_never_becomes_code(tree):
    text = "export default {themeConfig: {nav: [{link: '/guide/load'}]}}"
    rename(tree, {VITEPRESS: text}, "a'+''+'b.md")
    assert cli("fix", "--offline", "--write").returncode == 0
    assert Path(VITEPRESS).read_text() == text.replace("load", "a%27+%27%27+%27b")


def test_a_menus_fragment_gets_a_suggestion(tree):
    tree({VITEPRESS: "export default {themeConfig: {nav: [{link: '/load#loading'}]}}", "docs/load.md": "# Loading"})
    commit()
    tree({"docs/load.md": "# Stacking"})
    (finding,) = unrot.check(".", unrot.Settings(offline=True, suggest=True)).broken
    assert finding.occurrences[0].suggestion.link == "/load#stacking"
