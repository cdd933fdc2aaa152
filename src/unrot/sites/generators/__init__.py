"""One module per generator. Each names its class as `SITE`, and has `is_here` if its marker is not proof enough."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from unrot.sites.tree import Tree

if TYPE_CHECKING:
    from unrot.sites.generator import Generator

# The names in a folder that make it worth importing the module.
MARKERS = {
    "mkdocs": r"mkdocs\.ya?ml|zensical\.toml",
    "mdbook": r"book\.toml",
    "docusaurus": r"docusaurus\.config\.[cm]?[jt]s",
    "vitepress": r"\.vitepress",
    "hugo": r"(?:hugo|config)\.(?:toml|ya?ml|json)|config",
    "jekyll": r"_config\.ya?ml",
    "sphinx": r"conf\.py",
    "quarto": r"_quarto\.ya?ml",
    "other": (
        r"(?:astro|next|nuxt|svelte|rspress|eleventy|vocs|theme)\.config\.\w+|gatsby-config\.\w+|\.eleventy\.js|\.vuepress"
        r"|_sidebar\.md|docfx\.json|antora\.yml|mint\.json|docs\.json|\.gitbook\.yaml|myst\.yml|_toc\.yml|siteConfig\.js"
        r"|retype\.yml|_pkgdown\.yml|pelicanconf\.py|make\.jl"
    ),
}
_ANY = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in MARKERS.items()))


def kinds_in(names: Mapping[str, bool]) -> list[str]:
    found = {match.lastgroup for match in map(_ANY.fullmatch, names) if match}
    return [kind for kind in MARKERS if kind in found]


def load(kind: str, tree: Tree, folder: str, forced: bool = False) -> Iterator["Generator"]:
    from unrot.sites.settings import Unreadable

    module = import_module(f"{__name__}.{kind}")
    if forced or not hasattr(module, "is_here") or module.is_here(tree, folder):
        try:
            yield module.SITE(tree, folder)
        except Unreadable:
            from unrot.sites.generators.other import Other

            yield Other(tree, folder, f"{module.SITE.name} (its settings cannot be parsed)")
