"""VitePress's settings name a section by the start of its URLs, to say where a sidebar shows and what it counts from.

Those are no links, so no check sees them. When the section's folder moves, its pages would lose their sidebar.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from unrot.local.reader import Reader
from unrot.model import Document
from unrot.sites.generator import Generator
from unrot.sites.navigation import Navigation
from unrot.urls import paths

# The value of `base` or `activeMatch`, or a key of the table of sidebars.
_PREFIX = re.compile(
    rb"""(?:(?<=\bbase)|(?<=\bactiveMatch))["']?\s*:\s*["'`]\^?(?P<value>/[\w./-]+)(?=["'`])"""
    rb"""|(?<=[{,])(?:\s|//.*\n)*["'](?P<key>/[\w./-]+)(?=["']\s*:)"""
)
_SAFE_IN_CODE = re.compile(r"[\w ./-]+")


def with_moved_sections(
    reader: Reader, documents: Iterable[Document], folder_after: Callable[[str], str | None]
) -> dict[str, bytes]:
    """The new text of each file that changes. `reader` sees the tree after the move."""
    texts = {}
    for document in documents:
        site = reader.site_of(document) if document.format == "navigation" else None
        if isinstance(site, Navigation) and site.name == "VitePress":
            before = reader.tree.read(document.path)
            new_prefix = cache(partial(_new_prefix, site.generator, folder_after))
            if (after := _PREFIX.sub(partial(_replaced, new_prefix), before)) != before:
                texts[document.path] = after
    return texts


def _replaced(new_prefix: Callable[[str], str | None], match: re.Match[bytes]) -> bytes:
    written = match["value"] or match["key"]
    old = written.rstrip(b"/")
    new = new_prefix(old.decode())
    return match[0].removesuffix(written) + new.encode() + written.removeprefix(old) if new else match[0]


def _new_prefix(site: Generator, folder_after: Callable[[str], str | None], old: str) -> str | None:
    if old == site.base or site.served(old) or any(url.startswith(f"{old}/") for url in site.urls.values()):
        return None
    top = site.contents[0]
    # A rewrite may drop the first folder, as it does for the main language.
    starts = [top, *(paths.join(top, name) for name, is_folder in site.tree.entries(top).items() if is_folder)]
    for folder in filter(None, (folder_after(start + old) for start in starts)):
        for page, url in site.urls.items():
            if inner := paths.inside(page, folder):
                new = url.rsplit("/", inner.count("/") + 1)[0]
                return new if _SAFE_IN_CODE.fullmatch(new) else None
    return None
