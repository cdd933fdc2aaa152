"""The other projects whose labels a project may use, and their inventories."""

import re
import sys
import zlib
from typing import NamedTuple

from unrot import lazy
from unrot.extract.rst import TERM, normal_name
from unrot.sites.generator import Generator
from unrot.sites.generators.sphinx import conf
from unrot.sites.generators.sphinx.markup import OTHER_DOCUMENT
from unrot.sites.spec import per_site

ANY = "*"  # stands for the inventory's name in a role that asks for any other project
_LARGEST = 64 * 2**20
_ENTRY = lazy.pattern(r"^(.+?) +(\S+:\S+) +-?\d+ ", re.MULTILINE)
_PREFIXES = {"std:term": TERM, "std:doc": OTHER_DOCUMENT}
# The terms of Python's glossary that other projects often use.
_PYTHON_TERMS = lazy.pattern(
    r"(?:asynchronous )?(?:context manager|generator(?: iterator)?|iterable|iterator)|abstract base class|annotation"
    r"|(?:keyword |positional )?argument|attribute|awaitable|(?:binary|text) file|bytecode|call(?:able|back)|class"
    r"|(?:bytes|file|path)-like object|coroutine(?: function)?|decorator|descriptor|dictionary|docstring|duck-typing"
    r"|file object|finder|function|garbage collection|gil|global interpreter lock|hashable|(?:im)?mutable|lambda|list"
    r"|loader|mapping|metaclass|method|module|named tuple|namespace(?: package)?|object|package|parameter|sequence"
    r"|qualified name|slice|type(?: alias| hint)?|universal newlines|virtual environment|__slots__"
)


class Inventory(NamedTuple):
    name: str
    urls: tuple[str, ...]  # to be tried in turn; none if only a build can find it


class Lookup(NamedTuple):
    """Where a label that the project lacks may be found."""

    name: str
    inventories: list[Inventory]
    is_explicit: bool  # whether the link itself shows that it leads to another project


@per_site
def inventories(site: Generator) -> list[Inventory]:
    mapping = site.settings.child("intersphinx_mapping")
    if not mapping.is_set or (not mapping.value and "intersphinx" not in conf.code(site)):
        # An extension may fill the mapping in, and conf.py then has some other setting for it.
        is_filled_in = re.search(r"\w_intersphinx|intersphinx_(?!mapping)|sphinx_astropy", conf.code(site))
        return [Inventory(ANY, ())] if is_filled_in else []
    found = []
    for name, entry in mapping.table().items():
        base, *rest = entry.items() or [entry]
        if not name:  # It is worked out by code.
            found.append(Inventory(ANY, ()))
            continue
        if "://" in name:  # the form before Sphinx 1.0
            found.append(Inventory(name, (f"{name.rstrip('/')}/objects.inv",)))
            continue
        places = [place for one in rest for place in (one.value if isinstance(one.value, list) else [one])]
        usual = f"{base.text().rstrip('/')}/objects.inv"
        urls = [usual if place.is_absent else place.text() for place in places] or [usual]
        found.append(Inventory(name.lower(), tuple(url for url in urls if url.startswith(("http://", "https://")))))
    if not mapping.value or getattr(mapping.value, "rest", None):
        found.append(Inventory(ANY, ()))
    return found


def lookup(site: Generator, name: str, *, is_a_role: bool) -> Lookup | None:
    """None if no inventory could hold the name."""
    known = inventories(site)
    prefix = next((one for one in (TERM, OTHER_DOCUMENT) if name.startswith(one)), "")
    project, colon, rest = name.removeprefix(prefix).partition(":")
    if colon and (named := [one for one in known if project in (one.name, ANY)]):
        return Lookup(prefix + rest, named, True)
    is_prefixed = colon and " " not in project and "autosectionlabel" not in conf.code(site)
    if (is_prefixed or (colon and prefix)) and (unknown := [one for one in known if one.name == ANY]):
        return Lookup(name, unknown, True)
    role = {TERM: "term", OTHER_DOCUMENT: "doc"}.get(prefix, "ref")
    disabled = site.settings.child("intersphinx_disabled_reftypes").known_texts()
    switches = {"*", "std:*", "std:label" if role == "ref" else f"std:{role}"} if is_a_role else {"*"}
    if role == "doc" and (colon or not conf.looks_elsewhere_for_documents(site)):
        return None
    if not known or switches.intersection(disabled):
        return None
    return Lookup(name, known, _plainly_belongs_to(known, name, is_a_role=is_a_role))


def _plainly_belongs_to(known: list[Inventory], name: str, *, is_a_role: bool) -> bool:
    """Whether it is a term of Python's glossary, or a Markdown link to an object in one of these projects."""
    has_python = any(one.name in ("python", "python3", "py") or "docs.python.org" in "".join(one.urls) for one in known)
    if name.startswith(TERM):
        return has_python and bool(_PYTHON_TERMS.fullmatch(name.removeprefix(TERM)))
    package, dot, _ = name.partition(".")
    is_mapped = any(one.name == package for one in known) or (has_python and package in sys.stdlib_module_names)
    return bool(dot) and is_mapped and not is_a_role


def names_in(inventory: bytes) -> frozenset[str] | None:
    """Spelled as the project's own labels are. None if this is no whole inventory of version 2."""
    *header, packed = inventory.split(b"\n", 4)
    if len(header) < 4 or header[0].rstrip() != b"# Sphinx inventory version 2":
        return None
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(packed, _LARGEST).decode(errors="replace")
    except zlib.error:
        return None
    if not unpacker.eof:
        return None
    return frozenset(_PREFIXES.get(kind, "") + normal_name(name) for name, kind in _ENTRY.findall(text))
