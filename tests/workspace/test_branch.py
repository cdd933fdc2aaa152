import pytest

from support.git import commit, git
from support.tables import table
from unrot.workspace.branch import describe


@pytest.fixture
def root(tree, monkeypatch):
    """Two commits on main, and two more on a branch `draft`."""
    for name in ("GITHUB_HEAD_REF", "GITHUB_REF", "GITHUB_REF_NAME", "GITHUB_EVENT_PATH", "GITHUB_EVENT_NAME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME", "CI_DEFAULT_BRANCH"):
        monkeypatch.delenv(name, raising=False)
    for number in range(4):
        if number == 2:
            git("switch", "-qc", "draft")
        folder = tree({"a.md": str(number)})
        commit()
    return str(folder)


DETACHED = {
    "at main": ("main", None),
    "at an earlier commit of main": ("main~1", None),
    "at a side branch": ("draft", "draft"),
    "within a side branch": ("draft~1", "draft"),
}


@table("revision, side_branch", DETACHED)
def test_a_detached_checkout_belongs_to_the_branch_that_holds_it(root, revision, side_branch):
    git("switch", "-q", "--detach", revision)
    assert describe(root, None).side_branch == side_branch


def test_a_commit_on_no_branch_is_not_of_the_main_line_unless_there_is_none(root):
    git("switch", "-q", "--detach")
    git("branch", "-qD", "draft")
    assert describe(root, None).side_branch
    assert describe(root, "main").side_branch is None
    git("branch", "-qD", "main")
    assert describe(root, None).side_branch is None


REMOTES = {
    "http with a port": ("http://git.acme.dev:3000/a/b.git", "http://git.acme.dev:3000/a/b"),
    "https with a login": ("https://me:secret@git.acme.dev:8443/a/b/", "https://git.acme.dev:8443/a/b"),
    "the port of SSH": ("ssh://git@git.acme.dev:2222/a/b.git", "https://git.acme.dev/a/b"),
    "the short form of SSH": ("git@git.acme.dev:group/a/b.git", "https://git.acme.dev/group/a/b"),
    "a folder": ("/srv/git/b.git", None),
}


@table("remote, expected", REMOTES)
def test_links_to_the_source_follow_the_remote(root, remote, expected):
    git("remote", "add", "origin", remote)
    source_url = describe(root, None).source_url
    assert (source_url and source_url.partition("/blob/")[0]) == expected
