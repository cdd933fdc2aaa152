"""The settings of MkDocs and Zensical, with their plugins and Markdown extensions."""

import re
from functools import reduce

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.settings.data import read_data
from unrot.sites.settings.value import ABSENT, Setting, Table, merged, unknown
from unrot.sites.spec import per_site
from unrot.sites.tree import Tree
from unrot.urls import paths

_SETTINGS_FILES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml")
_VARIANT = lazy.pattern(r"(?:mkdocs[-_.].+|zensical)\.ya?ml")
_REQUIREMENTS = lazy.pattern(r"pyproject\.toml|zensical\.\w+|.*requirements.*\.txt")
_DEEPEST_INHERITANCE = 8
# These make no page that a link could name, and do not change where a link leads, beyond what this package follows.
_UNDERSTOOD_PLUGINS = lazy.pattern(
    r"search|tags|blog|social|meta|meta-descriptions|offline|privacy|optimize|typeset|group|info|minify(?:[-_]html)?"
    r"|redirects|autorefs|mkdocstrings|macros|markdownextradata|include-markdown|gen-files|i18n|mike|glightbox|rss"
    r"|awesome-(?:pages|nav)|literate-nav|section-index|git-[\w-]+|llmstxt|exclude(?:-search)?|mermaid2|markdown-exec"
    r"|htmlproofer|open-in-new-tab|table-reader|mkdocs-jupyter|mkdocs-video|spellcheck|techdocs-core|autolinks"
    r"|codeinclude"
)
_UNDERSTOOD_EXTENSIONS = lazy.pattern(
    r"pymdownx(?!\.pathconverter|\.b64).*|zensical.*|abbr|admonition|attr_list|codehilite|def_list|extra|fenced_code"
    r"|footnotes|md_in_html|meta|nl2br|sane_lists|smarty|tables|toc|wikilinks|callouts|mdx_truly_sane_lists"
    r"|mkdocs-click|mdx_include|markdown_include.*|mdx_math|mdx_gh_links"
)


def read_settings(tree: Tree, root: str) -> Setting:
    for name in _SETTINGS_FILES:
        if tree.is_file(f"{root}/{name}"):
            return _with_inherited(tree, f"{root}/{name}")
    if tree.is_file(f"{root}/zensical.toml"):
        settings = read_data(tree, f"{root}/zensical.toml")
        return settings.get("project") if settings.get("project").is_set else settings
    # Some projects keep their settings in parts or variants, and name one of them on the command line.
    variants = [
        _with_inherited(tree, f"{root}/{name}") for name in sorted(tree.entries(root)) if _VARIANT.fullmatch(name)
    ]
    return reduce(merged, variants) if variants else Setting(Table(docs_dir=Setting(".")))


def _with_inherited(tree: Tree, file: str, depth: int = 0) -> Setting:
    settings = read_data(tree, file)
    parent = settings.get("INHERIT")
    if not parent.is_set or depth >= _DEEPEST_INHERITANCE:
        return settings
    parent_file = paths.join(paths.parent(file), parent.text())
    if parent.is_known and tree.is_file(parent_file):
        return merged(_with_inherited(tree, parent_file, depth + 1), settings)
    unread = Table()
    unread.rest = unknown(parent.position)
    return merged(Setting(unread), settings)


def _by_name(listed: Setting) -> dict[str, Setting]:
    """Plugins and extensions are listed by name, alone or with their options."""
    named: dict[str, Setting] = {}
    for item in listed.items():
        named |= {item.value: ABSENT} if isinstance(item.value, str) else item.table()
    # In TOML, the dot in `pymdownx.tabbed` makes a table.
    named |= {f"pymdownx.{name}": options for name, options in named.get("pymdownx", ABSENT).table().items()}
    return {re.sub(r"^(?:material/|markdown\.extensions\.)", "", name): options for name, options in named.items()}


@per_site
def plugins(site: Generator) -> dict[str, Setting]:
    named = _by_name(site.settings.get("plugins"))
    return named | _by_name(named.get("group", ABSENT).get("plugins"))


@per_site
def extensions(site: Generator) -> dict[str, Setting]:
    named = _by_name(site.settings.get("markdown_extensions"))
    is_zensicals_default = is_zensical(site) and not named
    if is_zensicals_default or "techdocs-core" in plugins(site):  # Each turns the usual extensions on.
        return dict.fromkeys(("attr_list", "pymdownx.arithmatex"), ABSENT) | named
    return named


def plugin(site: Generator, name: str, option: str) -> Setting:
    return plugins(site).get(name, ABSENT).get(option)


def extension(site: Generator, name: str, option: str) -> Setting:
    return extensions(site).get(name, ABSENT).get(option)


@per_site
def texts_in_settings(site: Generator) -> set[str]:
    return site.settings.all_texts()


def has_attr_list(site: Generator) -> bool:
    return not extensions(site).keys().isdisjoint(("attr_list", "extra", "pymdownx.extra"))


def has_autorefs(site: Generator) -> bool:
    return not plugins(site).keys().isdisjoint(("autorefs", "mkdocstrings"))


def other_plugins(site: Generator) -> list[str]:
    """Those whose doings are not known."""
    return [name for name in plugins(site) if not _UNDERSTOOD_PLUGINS.fullmatch(name)]


def other_extensions(site: Generator) -> list[str]:
    return [name for name in extensions(site) if not _UNDERSTOOD_EXTENSIONS.fullmatch(name)]


@per_site
def languages(site: Generator) -> list[str]:
    """Those of the i18n plugin, which before its version 1 took them as a table."""
    listed = plugin(site, "i18n", "languages")
    return list(listed.table()) or [language.get("locale").text() for language in listed.items()]


@per_site
def blogs(site: Generator) -> dict[str, Setting]:
    """The options of each blog, by its folder. Material's plugin may be listed more than once."""
    listed = (_by_name(item).get("blog") for item in site.settings.get("plugins").items())
    return {
        paths.join(site.contents[0], options.get("blog_dir").text("blog")): options for options in listed if options
    }


def is_zensical(site: Generator) -> bool:
    return not any(site.tree.is_file(f"{site.root}/{name}") for name in _SETTINGS_FILES) and site.tree.is_file(
        f"{site.root}/zensical.toml"
    )


@per_site
def may_be_zensical(site: Generator) -> bool:
    """Zensical reads mkdocs.yml too, so only the project's requirements tell which of the two builds it."""
    tree = site.tree
    folders = {site.root, site.contents[0], tree.repository_root(site.root) or site.root}
    files = [f"{folder}/{name}" for folder in folders for name in tree.entries(folder) if _REQUIREMENTS.fullmatch(name)]
    return any("zensical" in file or "zensical" in tree.text(file) for file in files)
