"""Wikis that a forge shows straight from a git repository, and how a folder shows itself to be one."""

from typing import NamedTuple

from unrot import lazy
from unrot.sites.site import Serving, Site
from unrot.sites.tree import Tree
from unrot.urls import paths

_GITHUB_MARKERS = ("_Sidebar.md", "_Footer.md", "_Sidebar.markdown", "_Sidebar.rst", "_Sidebar.asciidoc")
_GITHUB_REMOTE = lazy.pattern(r"(?m)^\s*url\s*=\s*\S*?github\.com[:/]([\w-]+/[\w.-]+?)\.wiki(?:\.git)?/?\s*$")
_AZURE_REMOTE = lazy.pattern(r"(?m)^\s*url\s*=\s*\S*(?:dev\.azure\.com|visualstudio\.com)\S*\.wiki/?\s*$")


class Wiki(NamedTuple):
    root: str
    is_azure: bool
    repository: str = ""  # as owner/name, for a clone of a GitHub wiki

    def site(self, tree: Tree, top: str, serving: Serving) -> Site:
        """`top` is the root of the repository that holds the wiki."""
        if self.is_azure:
            from unrot.sites.wikis.azure import AzureWiki

            return AzureWiki(tree, top, serving, self.root)
        from unrot.sites.wikis.github import GitHubWiki

        return GitHubWiki(tree, top, serving, self.root, self.repository)


def wiki_at(tree: Tree, folder: str) -> Wiki | None:
    """The wiki that starts at this folder, unless one starts further up."""
    names = tree.entries(folder)
    if ".obsidian" in names and ".order" not in names:
        return None
    config = tree.text(f"{folder}/.git/config") if ".git" in names else ""
    if ".wiki" in config and (remote := _GITHUB_REMOTE.search(config)):
        return Wiki(folder, is_azure=False, repository=remote[1])
    if _lists_a_page(tree, folder) or names.get(".attachments") or (".wiki" in config and _AZURE_REMOTE.search(config)):
        return Wiki(folder, is_azure=True)
    name = paths.name_of(folder).lower()
    is_home_alone = ".git" in names and "Home.md" in names and not any(one.lower() == "readme.md" for one in names)
    is_named_wiki = "Home.md" in names and name.endswith("wiki")
    if is_home_alone or is_named_wiki or any(marker in names for marker in _GITHUB_MARKERS):
        return Wiki(folder, is_azure=False)
    return None


def _lists_a_page(tree: Tree, folder: str) -> bool:
    """Other programs keep files named .order too."""
    names = tree.entries(folder)
    return ".order" in names and any(
        f"{line.strip()}.md" in names for line in tree.text(f"{folder}/.order").split("\n")
    )
