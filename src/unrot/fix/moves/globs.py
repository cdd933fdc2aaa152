"""A glob in a Sphinx toctree stands for many pages, and each of them must stay in the navigation when it moves."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unrot.errors import InputError
from unrot.extract.failures import as_input_error
from unrot.fix.moves.moves import Moves
from unrot.local.reader import Reader
from unrot.model import Document, Kind, Link
from unrot.sites.generator import Generator
from unrot.urls import paths

_WILDCARD = re.compile(r"[*?\[]")


class _Glob(NamedTuple):
    site: Generator  # after the move
    page: str
    written: str
    rewritten: str
    files: list[str]  # that it matched, by their new paths


def is_glob(link: Link) -> bool:
    return link.kind is Kind.DOCUMENT and bool(_WILDCARD.search(link.written))


def with_moved_globs(before: Reader, after: Reader, moves: Moves, documents: Iterable[Document]) -> dict[str, bytes]:
    """A glob follows its folder. A page that no glob matches any more gets an entry of its own, below the old glob."""
    globs = [glob for document in documents for glob in _globs_in(before, after, moves, document)]
    matches = [_matches(glob.site, glob.page, glob.rewritten) for glob in globs]
    listed = {file for files in matches for file in files}
    texts: dict[str, bytes] = {}
    for glob, files in zip(globs, matches, strict=True):
        dropped = [file for file in glob.files if file not in listed and file in glob.site.urls]
        # Sphinx warns of a glob that matches nothing.
        entries = [glob.rewritten] if files or not glob.files else []
        entries += (posixpath.relpath(file.rpartition(".")[0], paths.parent(glob.page)) for file in dropped)
        if entries != [glob.written]:
            texts[glob.page] = _with_entries(texts.get(glob.page) or after.tree.read(glob.page), glob.written, entries)
    return {page: text for page, text in texts.items() if text != after.tree.read(page)}


def _globs_in(before: Reader, after: Reader, moves: Moves, document: Document) -> Iterator[_Glob]:
    site = after.site_of(document)
    if not (isinstance(site, Generator) and site.name == "Sphinx" and "glob:" in after.tree.text(document.path)):
        return
    old_page = moves.origins.get(document.path, document.path)
    try:
        with as_input_error():
            reading = before.read(document._replace(path=old_page))
    except InputError:
        return
    if not isinstance(reading.site, Generator):
        return
    from unrot.sites.generators.sphinx import conf

    for written in dict.fromkeys(link.written for link, _ in reading.uses() if is_glob(link)):
        plain, slash, _ = _WILDCARD.split(written)[0].rpartition("/")
        is_rooted = written.startswith("/")
        old_start = conf.source_folder_of(reading.site, old_page) if is_rooted else paths.parent(old_page)
        new_start = conf.source_folder_of(site, document.path) if is_rooted else paths.parent(document.path)
        folder = moves.after(paths.join(old_start, plain))
        rewritten = written
        if folder != paths.join(new_start, plain):
            rewritten = posixpath.relpath(f"{folder}/{written.removeprefix(plain + slash)}", new_start)
            rewritten = f"/{rewritten}" if is_rooted else rewritten
        files = [moves.after(file) for file in _matches(reading.site, old_page, written)]
        yield _Glob(site, document.path, written, rewritten, files)


def _matches(site: Generator, page: str, glob: str) -> list[str]:
    from unrot.sites.generators.sphinx import conf

    names = conf.documents_matching(site, conf.document_name(site, page, glob))
    return [file for name in names if (file := conf.documents(site)[name]) != page]


def _with_entries(text: bytes, written: str, entries: list[str]) -> bytes:
    """An entry that the user has added already is not added again."""
    lines = {line.strip() for line in text.split(b"\n")}
    old = written.encode()
    new = [entry for entry in map(str.encode, entries) if entry == old or entry not in lines]

    def replaced(line: re.Match[bytes]) -> bytes:
        indent, end = line.groups()
        return b"".join(indent + entry + (end or b"\n") for entry in new)

    return re.sub(rb"(?m)^([ \t]*)" + re.escape(old) + rb"[ \t]*(\r?\n|\Z)", replaced, text, count=1)
