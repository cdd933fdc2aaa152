"""A start page that has text of its own, and leaves its menu to a script.

It is no empty shell, and yet the rest of the site may be reached only through that menu. One rendering of the start
page is enough, since the other pages have the same menu.
"""

from typing import TYPE_CHECKING

from unrot import lazy
from unrot.exchange import Observation
from unrot.probe.render import has_scripts
from unrot.urls import web

if TYPE_CHECKING:
    from turbohtml import Document, Element, Node

_MENU_NAME = lazy.pattern(r"(?i)nav|menu|sidebar|header")
_MENU_TAGS = ("nav", "header", "aside")
# A script finds its place by an id or a tag. A class names icons and spacers as often as menus.
_CANDIDATES = "nav, header, aside, div[id], ul[id]"
_EMPTY_ELEMENT = lazy.pattern(
    rb"(?i)(?:nav|menu|side|header)[^<>]{0,200}>\s*(?:<!--[^<>]*-->\s*)?</(?:nav|hea|asi|div|ul)"
)


def lacks_its_menu(page: Observation) -> bool:
    """Whether it has an empty place for a menu, and no menu that leads to another page of the site."""
    if page.is_rendered or not has_scripts(page) or not _EMPTY_ELEMENT.search(page.body):
        return False
    tree = _tree_of(page)
    if not any(_is_menu(element) and _is_empty(element) for element in tree.select(_CANDIDATES)):
        return False
    menus = filter(_is_menu, tree.select(f"{_CANDIDATES}, div[class], ul[class]"))
    return not any(_leads_on(menu, page.url) for menu in menus)


def is_dead_end(page: Observation) -> bool:
    """Whether it links to no other page of its site."""
    return not _leads_on(_tree_of(page), page.url)


def _tree_of(page: Observation) -> "Document":
    import turbohtml

    return turbohtml.parse(page.body)


def _is_menu(element: "Element") -> bool:
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    return element.tag in _MENU_TAGS or bool(_MENU_NAME.search(names))


def _is_empty(element: "Element") -> bool:
    return not element.text.strip() and not element.select_one("*")


def _leads_on(part: "Node", page_url: str) -> bool:
    page = web.parsed(page_url)
    targets = (web.parse(link.attr("href") or "", page_url) for link in part.select("a[href]"))
    return any(target and target.origin == page.origin and target.pathname != page.pathname for target in targets)
