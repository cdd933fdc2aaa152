"""Walks the menus that a generator's settings describe in JavaScript."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.settings.value import Position, Setting, Table
from unrot.sites.spec import NavigationLink

_LINK_IN_HTML = lazy.pattern(r"""<(?:a|img)\s[^<>]*?\b(?:href|src)=["']((?:/|https?:)[^"'<>&]*)["']""")


def nested(menu: Setting, *keys: str) -> Iterator[Setting]:
    """Each item of a menu, and of the menus under these keys. One that a constant repeats is entered once."""
    pending, entered = [menu], set()
    while pending:
        item = pending.pop().as_written()
        if not isinstance(item.value, list | Table):
            yield item
        elif id(item.value) not in entered:
            entered.add(id(item.value))
            if isinstance(item.value, list):
                pending += reversed(item.value)
            else:
                yield item
                pending += (item.as_written(key) for key in keys)


def links_in_html(site: Generator, html: Setting) -> Iterator[NavigationLink]:
    """For a setting whose text is HTML. Each link is placed where its address is next written in the file."""
    addresses = _LINK_IN_HTML.findall(html.text())
    if not (addresses and html.position):
        return
    file, first_line, _ = html.position
    lines = site.tree.text(file).split("\n")[first_line - 1 :]
    for address in addresses:
        written = re.compile(rf"""(?<=["']){re.escape(address)}\\?["']""")
        for number, line in enumerate(lines, first_line):
            if match := written.search(line):
                yield NavigationLink(Setting(address, Position(file, number, match.start() + 1)), Kind.HTML)
                break


def local_files_in_head(attributes: Setting) -> Iterator[NavigationLink]:
    """The icon, stylesheet or script of a tag for `<head>`. A remote address there is often no page, but an origin."""
    for key in ("href", "src"):
        address = attributes.as_written(key)
        if re.fullmatch(r"/(?![/_]).*\.(?:png|svg|ico|jpe?g|webp|css|woff2?)", address.text()):
            yield NavigationLink(address, Kind.HTML)
