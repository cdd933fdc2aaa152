"""What the project's Python code gives to its documents. The code is searched as text, and never imported."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.rst import TERM, normal_name
from unrot.sites.generator import Generator
from unrot.sites.generators.sphinx import conf, outline
from unrot.sites.spec import per_site
from unrot.urls import paths

_READS_CODE = lazy.pattern(r"autodoc|autosummary|autoapi|automodapi|apidoc|numpydoc|napoleon|gallery|import \*")
_DOCS_FOLDER = lazy.pattern(r"docs?|documentation|source|src|sphinx|en", re.IGNORECASE)
_GALLERY_HEADERS = ("README.txt", "README.rst", "GALLERY_HEADER.rst")
_TARGET = lazy.pattern(r"\.\. +(?:_`?([^`:\n]+)`?:|\[([\w.-]+)\])")
_DEFINITION = lazy.pattern(r"^[ \t]*+(?:(?:async +)?def +(\w+)|class +(\w+)|(?:self\.)?(\w++) *[:=])", re.MULTILINE)


def are_read(site: Generator) -> bool:
    return bool(_READS_CODE.search(conf.code(site)))


@per_site
def top(site: Generator) -> str:
    """The folder of the whole project, of which the documentation is a part."""
    folders = (folder for folder in paths.ancestors(site.root) if not _DOCS_FOLDER.fullmatch(paths.name_of(folder)))
    return site.tree.repository_root(site.root) or next(folders, site.root)


@per_site
def python_files(site: Generator) -> list[str]:
    """With the headers of sphinx-gallery's folders, which it turns into pages as it does the scripts beside them."""
    tree, files = site.tree, []
    endings = (".py", ".pyi", ".pyx", *(_GALLERY_HEADERS if "gallery" in conf.code(site) else ()))
    pending = [top(site)]
    while pending:
        folder = pending.pop()
        entries = tree.entries(folder)
        if "pyvenv.cfg" in entries or "conda-meta" in entries:
            continue
        for name, is_folder in entries.items():
            path = paths.join(folder, name)
            if not is_folder and name.endswith(endings):
                files.append(path)
            elif is_folder and name[0] != "." and name != "node_modules" and tree.real(path) == path:
                pending.append(path)
    return sorted(files)


def _texts(site: Generator) -> Iterator[tuple[str, str]]:
    return ((file, site.tree.text(file)) for file in (python_files(site) if are_read(site) else ()))


@per_site
def labels(site: Generator) -> dict[str, str]:
    """The file of each label, and of each title where titles are labels."""
    wants_titles = "autosectionlabel" in conf.code(site)
    found: dict[str, str] = {}
    for file, text in _texts(site):
        if ".. _" in text or ")=" in text or ":name:" in text or ":label:" in text:
            found |= dict.fromkeys(outline.embedded_labels(text), file)
        if wants_titles:
            found |= dict.fromkeys(outline.embedded_titles(text), file)
        if ".. glossary::" in text:
            lines = text.partition(".. glossary::")[2].split("\n")
            found |= dict.fromkeys((TERM + normal_name(line) for line in lines), file)
    return found


def uses(site: Generator) -> set[str]:
    """What may be the labels that the docstrings refer to."""
    return {name for _, text in _texts(site) if ":ref:" in text or ":term:" in text for name in outline.uses_in(text)}


@per_site
def target_names(site: Generator) -> frozenset[str]:
    return frozenset(normal_name("".join(groups)) for _, text in _texts(site) for groups in _TARGET.findall(text))


@per_site
def module_names(site: Generator) -> frozenset[str]:
    """Each step of the path of each Python file."""
    relative = (paths.inside(file, top(site)) or "" for file in python_files(site))
    return frozenset(step for path in relative for step in path.rpartition(".")[0].split("/"))


@per_site
def object_names(site: Generator) -> frozenset[str]:
    names = {"".join(groups) for _, text in _texts(site) for groups in _DEFINITION.findall(text)}
    return frozenset(name.lower() for name in (names | module_names(site) if names else ()))
