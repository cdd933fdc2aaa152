"""Markdoc's tags, such as `{% linkcard href="/a/" /%}`, and its annotations, such as `{% #id %}` after a heading."""

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Doubt, Kind
from unrot.sites.near_misses import any_name_but_near_misses

PARTIAL = r"""\{%\s*partial\s+file="([^"\n]+)["]"""
_TAG = lazy.pattern(r"""\{%\s*+(?P<name>[\w-]*+)(?:"[^"\n]*+"|[^%"]|%(?!\})){0,2000}+%\}""")
_ID = lazy.pattern(r"""\s(?:#|id=")([\w-]+)""")
_ADDRESS = lazy.pattern(r'\s(?:href|src)="([^"\n]+)"')
_BUILT_IN = lazy.pattern(r"|if|else|partial|table|aside|badge|card|cardgrid|code|filetree|icon|steps|tabs|tabitem")
_LINKS = ("linkcard", "linkbutton")


def prepare(masked: MaskedSource) -> None:
    own_empty_tag = ""
    for tag in _TAG.finditer(masked.prose):
        kind = Kind.HTML if tag["name"] in _LINKS else Kind.PROP
        for address in _ADDRESS.finditer(masked.text, tag.start(), tag.end()):
            masked.marks.append((address.start(1), address[1], kind, address[1]))
        masked.ids.update(_ID.findall(tag[0]))
        if tag[0].endswith("/%}") and tag["name"] not in _LINKS and not _BUILT_IN.fullmatch(tag["name"]):
            own_empty_tag = tag["name"]
    if own_empty_tag:
        masked.doubts.append(Doubt(f"the tag {own_empty_tag} may make it", any_name_but_near_misses(masked)))
    masked.edit(_TAG)
