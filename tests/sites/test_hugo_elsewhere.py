from support.generators import MISSING, verdict_on

COPIED = {".git/HEAD": "", "docs/_index.md": "", "docs/img/a.png": ""}


def test_a_page_that_is_copied_into_a_hugo_site_is_a_folder_there(tree):
    assert verdict_on(tree, COPIED, "docs/a.md", "---\ntitle: A\n---\n![x](../img/a.png)") == "ok"
    assert verdict_on(tree, COPIED, "docs/a.md", "---\ntitle: A\n---\n![x](../img/gone.png)") == MISSING
    assert verdict_on(tree, COPIED, "docs/a.md", "![x](../img/a.png)") == MISSING


def test_settings_three_folders_deep(tree):
    mounts = "module: {mounts: [{source: ../../../docs, target: content}]}"
    files = {".git/HEAD": "", "hack/doc-site/hugo/hugo.yaml": mounts, "docs/b.md": ""}
    assert verdict_on(tree, files, "docs/a.md", "[x](/b/)") == "ok"
