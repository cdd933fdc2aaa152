"""The addresses in JSON-LD, the structured data that search engines read.

Most URLs in it are names, which need not answer: `@context`, `@id` and schema.org's own terms. So only the properties
that schema.org defines as the address of something are read.
"""

import json
import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.content import Mark
from unrot.model import Kind

_PROPERTIES = {
    *("url", "logo", "image", "photo", "screenshot", "thumbnailUrl", "contentUrl", "embedUrl", "downloadUrl"),
    *("installUrl", "sameAs", "item", "mainEntityOfPage", "license", "acquireLicensePage", "hasMap", "hasMenu", "menu"),
}
# A parser would give no places. A string that is followed by a colon is a key, and a list's values share their key.
_STRING = lazy.pattern(r'"((?:[^"\\]++|\\.)*+)(?:"(\s*+:)?|\Z)', re.DOTALL)
_ADDRESS = lazy.pattern(r"(?:https?://|/)[^\s{}]*")


def find_addresses(text: str) -> Iterator[Mark]:
    key = ""
    for string in _STRING.finditer(text):
        if string[2]:
            key = string[1]
        elif key in _PROPERTIES:
            # A fragment here names a node of the data, and no place on the page.
            written = string[1].partition("#")[0]
            try:
                address = json.loads(f'"{written}"')
            except ValueError:
                continue
            if _ADDRESS.fullmatch(address):
                yield string.start(1), address, Kind.HTML, written
