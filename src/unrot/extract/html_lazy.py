"""The attributes from which scripts load an image once it is scrolled into view.

They follow no standard, and other scripts keep ids and colours under the same names. So a value counts only if it has
the look of an address.
"""

from unrot import lazy
from unrot.extract.css import find_urls
from unrot.extract.html_values import candidates_in

_MEDIA = ("img", "source", "iframe", "video", "audio")
_ON_MEDIA = (
    *("data-src", "data-srcset", "data-lazy", "data-lazy-src", "data-lazy-srcset", "data-lazyload", "data-original"),
    *("data-poster", "data-flickity-lazyload", "data-splide-lazy"),
)
_ON_ANY = ("data-bg", "data-bgset", "data-bg-image", "data-background", "data-background-image")
ATTRIBUTES = _ON_MEDIA + _ON_ANY
SELECTOR = ", ".join(f"[{name}]" for name in ATTRIBUTES)
# The selector takes a tenth of the time of parsing a page, and this search a thirtieth.
MENTION = r"data-(?:src|lazy|original|poster|flickity|splide|bg|background)"
_ADDRESS = lazy.pattern(r"(?:https?:)?//\S+|/\S+|[^\s:#?]*[^\s:#?./]\.[a-zA-Z][a-zA-Z0-9]{1,4}(?:\?\S*)?")


def destinations_in(tag: str, attribute: str, value: str) -> list[str]:
    if attribute in _ON_MEDIA and tag not in _MEDIA:
        return []
    if "url(" in value:
        return [url for _, url, _, _ in find_urls(value)]
    found = [url for _, _, url in candidates_in(value)] if attribute.endswith("set") else [value.strip()]
    # A script fills in the braces of `shoe_{width}x.jpg`.
    return [url for url in found if _ADDRESS.fullmatch(url) and "{" not in url]
