"""Hexo, of which only the folder of pages and the ids of headings are known."""

import re
import unicodedata

from unrot.sites.generators import other


def _slug(heading: str) -> str:
    """It keeps capitals and drops accents. Each run of ASCII punctuation and spaces becomes one hyphen."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", heading))
    return re.sub(r"[\s!-/:-@\[-`{-~]+", "-", unicodedata.normalize("NFC", plain)).strip("-")


SPEC = other.SPEC._replace(
    name="Hexo",
    layout=lambda site: other.layout_with(site, "source")._replace(templates=[f"{site.root}/themes"]),
    slugs=lambda site: [_slug],
)
