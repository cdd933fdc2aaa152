"""Docusaurus finds a page's translation by its path, and drops one with no original. So the two move together."""

from collections.abc import Iterator

from unrot.local.reader import Reader
from unrot.urls import paths


def translations_of(reader: Reader, old: str, new: str) -> Iterator[tuple[str, str]]:
    """The old and the new path of the file or folder in each language that has it."""
    tree = reader.tree
    for site in reader.sites.nearby(paths.parent(old), paths.parent(old)):
        if site.name != "Docusaurus":
            continue
        from unrot.sites.generators.docusaurus.pages import place_of

        place = place_of(site, old)
        if place.locale or place.section is None or place_of(site, new).section is not place.section:
            continue
        for locale in sorted(tree.entries(f"{site.root}/i18n")):
            top = f"{site.root}/i18n/{locale}/{place.section.translated_as}"
            before, after = (top + path.removeprefix(place.section.folder) for path in (old, new))
            is_there = tree.is_file(before) or tree.is_folder(before)
            if is_there and not any(step in tree.links for step in paths.ancestors(paths.parent(before))):
                yield before, after
