"""VuePress, of which only the names of index pages and the ids of headings are known."""

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators import other
from unrot.sites.generators.vitepress import slug
from unrot.sites.site import ResolvedPath

_INDEX = lazy.pattern(r"(?:^|(?<=/))(?:README|index)\.md$")


def _find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    """Either name stands for the folder's own page."""
    readings = (other.find(site, page, _INDEX.sub(name, link), kind) for name in ("README.md", "index.md"))
    return next(filter(is_found, readings), None) or other.find(site, page, link, kind)


SPEC = other.SPEC._replace(
    name="VuePress", layout=lambda site: other.layout_with(site, "."), find=_find, slugs=lambda site: [slug]
)
