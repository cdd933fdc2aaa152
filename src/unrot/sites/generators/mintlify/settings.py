"""Mintlify's docs.json, or the older mint.json, and the links in it."""

from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.route_rules import has_parameters
from unrot.sites.settings.data import read_data, read_data_or_nothing
from unrot.sites.settings.value import ABSENT, Budget, Setting, Table, Unreadable, merged
from unrot.sites.spec import NavigationLink
from unrot.sites.tree import Tree
from unrot.urls import paths, web

_FILES = ("docs.json", "mint.json")
_IMAGE_KEYS = ("logo", "favicon", "backgroundImage", "background", "icon", "thumbnails")
_IMAGE = lazy.pattern(r"[^\s#]+\.(?:png|jpe?g|svg|webp|gif|ico|avif)")


def _file_in(tree: Tree, folder: str) -> str | None:
    """Many tools write a docs.json, and it may be large. Only Mintlify's has a navigation."""
    for name in _FILES:
        text = tree.text(f"{folder}/{name}")
        if '"navigation"' in text or "mintlify.com/" in text:
            try:
                settings = read_data(tree, f"{folder}/{name}")
            except Unreadable:
                return f"{folder}/{name}"
            if isinstance(settings.get("navigation").value, list | Table) or settings.get("$ref").is_set:
                return f"{folder}/{name}"
    return None


def is_here(tree: Tree, folder: str) -> bool:
    return _file_in(tree, folder) is not None


def read(tree: Tree, root: str) -> Setting:
    """Each `$ref` is replaced by the file that it names. They are all listed under the key "$refs"."""
    budget = Budget()
    references: list[Setting] = []

    def expanded(setting: Setting, chain: tuple[str, ...]) -> Setting:
        budget.spend_on(setting)
        if isinstance(setting.value, list):
            return Setting([expanded(item, chain) for item in setting.value])
        if not isinstance(setting.value, Table):
            return setting
        table = Table({key: expanded(item, chain) for key, item in setting.value.items()})
        reference = table.pop("$ref", ABSENT)
        if not reference.text() or reference.text().startswith("#"):
            return Setting(table)
        references.append(reference)
        file = paths.join(paths.parent(chain[-1]), reference.text())
        other = ABSENT if file in chain else expanded(read_data_or_nothing(tree, file), (*chain, file))
        return merged(other, Setting(table)) if isinstance(other.value, Table) else other

    file = _file_in(tree, root)
    if file is None:
        return ABSENT
    try:
        settings = expanded(read_data(tree, file), (file,))
    except RecursionError as error:
        raise Unreadable from error
    return merged(settings, Setting(Table({"$refs": Setting(references)})))


def api_sources(holder: Setting, key: str) -> Iterator[tuple[Setting, str]]:
    """Each description of an API under the key, with the folder that its pages go to."""
    for item in holder.get(key).items():
        source = item.get("source") if isinstance(item.value, Table) else item
        yield source, item.get("directory").text("api-reference")


def navigation(site: Generator) -> Iterator[NavigationLink]:
    settings = site.settings
    yield from (NavigationLink(reference, Kind.INCLUDE) for reference in settings.get("$refs").items())
    for holder in settings.walk():
        if isinstance(holder.value, Table):
            yield from _links_of(holder)
    for rule in settings.get("redirects").items():
        if not has_parameters(rule.get("destination").text()):
            yield NavigationLink(rule.get("destination"))
    # In mint.json, the `url` of a tab or an anchor is only the folder that its pages are in.
    for key in ("tabs", "anchors", "topbarLinks", "topbarCtaButton"):
        for url in (item.get("url") for item in settings.get(key).items()):
            if url.text().startswith(web.WEB) or key.startswith("topbar"):
                yield NavigationLink(url)


def _links_of(holder: Setting) -> Iterator[NavigationLink]:
    for page in (*holder.child("pages").items(), holder.child("root")):
        yield NavigationLink(page, Kind.DOCUMENT)
    yield NavigationLink(holder.child("href"))
    for key in ("openapi", "asyncapi"):
        yield from (NavigationLink(source) for source, _ in api_sources(holder, key))
    for key in _IMAGE_KEYS:
        images = (one for one in holder.child(key).walk() if _IMAGE.fullmatch(one.text()))
        yield from (NavigationLink(image, Kind.IMAGE) for image in images)
