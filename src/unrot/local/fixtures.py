"""Folders of test data, whose links are often broken on purpose, and copies of other projects, which lack files.

A manual may well have a chapter called `fixtures` or `snapshots`, and passing over that would be a false all-clear. So
an everyday word counts only where nothing says that the folder is documentation.
"""

from unrot import lazy
from unrot.sites import generators
from unrot.sites.detect import Sites
from unrot.sites.templates import DOCS_FOLDER
from unrot.sites.tree import Tree
from unrot.urls import paths

_ALWAYS = lazy.pattern(
    r"__\w*(?:fixture|snapshot|golden|mock)e?s?__|testdata|_tests|_benchmarks?|__tests__|.+\.[jt]sx?-snapshots"
)
_OUTSIDE_DOCS = lazy.pattern(
    r"(?:.+[-_.])?fixtures?|goldens?(?:[-_]?(?:files|data|tests))?"
    r"|tests?[-_]?(?:data|fixtures?|files|cases|assets|resources|snapshots|inputs?|outputs?|sites?(?:_\w+)?)"
)
_BESIDE_CODE = lazy.pattern(r"snapshots?|snaps")
_UNDER_TESTS = lazy.pattern(
    r"(?:.+[-_])?(?:data|resources|assets|cases|samples?|examples?|inputs?|outputs?|expected|actual|files|roots|corpus|indexes"
    r"|baselines?|snapshots?|snaps|stubs|mocks|static|html|templates|source|pages|content|sites?|projects|books?)"
)
_TESTS = lazy.pattern(r"_*(?:tests?|testsuite|e2e|(?:unit|integration|e2e)[-_]tests?)_*|.+\.tests?")
_VENDOR = lazy.pattern(r"_?vendor(?:ed)?|(?:third|3rd)[-_]?party|externals?|deps")
_VENDOR_MANIFESTS = ("modules.txt", "vendor.json", "autoload.php")  # of Go and Composer
_LICENSE = lazy.pattern(r"(?i)licen[cs]e|copying")
_CODE_SUFFIXES = {"rs", "go", "py", "js", "jsx", "ts", "tsx", "rb", "java", "kt", "cs", "php", "swift", "c", "cpp"}


def holds_fixtures(tree: Tree, sites: Sites, folder: str, named: str) -> bool:
    """`named` is the input that the folder was found in. All that lies in a named folder of fixtures is wanted."""
    return _is_test_data(tree, sites, folder, named) and not any(
        _is_test_data(tree, sites, above, named) for above in _within_project(tree, named)
    )


def _within_project(tree: Tree, folder: str) -> list[str]:
    """The folder and those above it, below the project's own, whose name may be anything."""
    top = tree.repository_root(folder) or paths.absolute(".")
    return [one for one in paths.ancestors(folder) if paths.inside(one, top)]


def _is_test_data(tree: Tree, sites: Sites, folder: str, named: str) -> bool:
    name = paths.name_of(folder).lower()
    if _ALWAYS.fullmatch(name) or _is_vendored(tree, folder):
        return not _is_published(tree, sites, folder, named)
    parent = paths.parent(folder)
    is_under_tests = "test" in parent.lower() or "e2e" in parent
    if not (is_under_tests or _OUTSIDE_DOCS.fullmatch(name) or _BESIDE_CODE.fullmatch(name)):
        return False
    names_above = [paths.name_of(one).lower() for one in _within_project(tree, parent)]
    if any(map(_TESTS.fullmatch, names_above)) and (_UNDER_TESTS.fullmatch(name) or _holds_cases(tree, folder)):
        is_named_so = True
    elif _BESIDE_CODE.fullmatch(name):
        is_named_so = any(paths.suffix_of(sibling) in _CODE_SUFFIXES for sibling in tree.entries(parent))
    else:
        is_named_so = bool(_OUTSIDE_DOCS.fullmatch(name))
    return is_named_so and not _is_among_docs(names_above) and not _is_published(tree, sites, folder, named)


def _is_vendored(tree: Tree, folder: str) -> bool:
    """A package manager's folder, or a project with a licence of its own in a folder such as `third_party`."""
    if _VENDOR.fullmatch(paths.name_of(folder)):
        return any(name in tree.entries(folder) for name in _VENDOR_MANIFESTS)
    parent = paths.parent(folder)
    is_among_copies = _VENDOR.fullmatch(paths.name_of(parent)) and bool(_within_project(tree, parent))
    return bool(is_among_copies) and any(map(_LICENSE.match, tree.entries(folder)))


def _is_among_docs(names_above: list[str]) -> bool:
    """Whether the outermost folder with a telling name is one of documentation, as in `docs/testing/tests/`."""
    telling = [name for name in names_above if DOCS_FOLDER.fullmatch(name) or _TESTS.fullmatch(name)]
    return bool(telling) and not _TESTS.fullmatch(telling[-1])


def _holds_cases(tree: Tree, folder: str) -> bool:
    """A generator's tests build many small sites, and a converter's keep their inputs beside the expected output."""
    names = tree.entries(folder)
    inputs = (
        name.rpartition(".")[0] for name in names if name.endswith((".md", ".txt", ".rst")) and name != "README.md"
    )
    has_pairs = any(f"{stem}.{suffix}" in names for stem in inputs for suffix in ("html", "xml", "out", "expected"))
    return has_pairs or "__snapshots__" in names or bool(generators.kinds_in(names))


def _is_published(tree: Tree, sites: Sites, folder: str, named: str) -> bool:
    """Whether it is part of a built site, or among the pages of a generator."""
    if "index.html" in tree.entries(named) and "package.json" not in tree.entries(named):
        return True
    around = (site for site in sites.nearby(paths.parent(folder), named) if site.within_contents(folder) is not None)
    # A site that takes in the whole repository, as Jekyll's does, takes in its tests too.
    return any(tree.repository_root(folder) not in site.contents for site in around)
