"""Sphinx pastes docstrings into its pages, so a `:doc:` in Python code is a link too, though no check reads it."""

import re
from collections import Counter
from functools import partial

from unrot.errors import InputError
from unrot.fix.moves.moves import Moves
from unrot.local.reader import Reader
from unrot.sites.generator import Generator
from unrot.urls import paths

_ROLE = re.compile(rb"(:doc:`(?:[^`<]*<)?)([\w./-]+)(?=>?`)")
_SAFE_IN_CODE = re.compile(r"[\w./-]+", re.ASCII)


def with_moved_documents(before: Reader, after: Reader, moves: Moves, home: str) -> dict[str, bytes]:
    """The new text of each Python file that names a moved document, by its path after the move."""
    folders = sorted({paths.parent(path) for path in moves.files})
    sites = dict.fromkeys(site for one in folders for site in before.sites.nearby(one, home) if site.name == "Sphinx")
    texts: dict[str, bytes] = {}
    for site in sites:
        from unrot.sites.generators.sphinx import docstrings

        names = _new_names(site, moves) if docstrings.are_read(site) else {}
        for path in map(moves.after, docstrings.python_files(site) if names else ()):
            if path in after.tree.links or after.tree.is_ignored(path):
                continue
            try:
                old = texts.get(path) or after.tree.read(path)
            except InputError:
                continue
            if (new := _ROLE.sub(partial(_replaced, names), old)) != old:
                texts[path] = new
    return texts


def _new_names(site: Generator, moves: Moves) -> dict[bytes, bytes]:
    from unrot.sites.generators.sphinx import conf

    documents = conf.documents(site)
    namesakes = Counter(map(paths.name_of, documents))
    names = {}
    for old, file in documents.items():
        new = (paths.inside(moves.after(file), moves.after(site.root)) or "").rpartition(".")[0]
        if file in moves.files and new != old and _SAFE_IN_CODE.fullmatch(new):
            names[f"/{old}".encode()] = f"/{new}".encode()
            # Without a slash, a name counts from whichever page shows the docstring. A unique one is clear anyway.
            if namesakes[paths.name_of(old)] == 1:
                names[old.encode()] = f"/{new}".encode()
    return names


def _replaced(names: dict[bytes, bytes], role: re.Match[bytes]) -> bytes:
    return role[1] + names.get(role[2], role[2])
