"""A generator's settings and sidebars as documents, so that their links are checked like any others."""

from unrot import lazy
from unrot.extract import formats
from unrot.extract.content import Content, Syntax, all_links, decode, from_links
from unrot.model import Kind, Link, Span, Verdict
from unrot.reasons import Reason
from unrot.sites.generator import Generator
from unrot.sites.partials import anchors_of_page
from unrot.sites.site import ResolvedPath, Site, only_remote
from unrot.sites.spec import NavigationLink, per_site

_FULL_URL = lazy.pattern(r"(?i)[a-z][a-z0-9+.-]*://|//|mailto:|tel:|javascript:")


class Navigation(Site):
    def __init__(self, generator: Generator) -> None:
        super().__init__(generator.tree, generator.root)
        self.generator = generator
        self.name = generator.name

    def find(self, page: str, link: str, kind: Kind) -> ResolvedPath:
        return self.generator.find_in_navigation(page, link, kind)

    def find_label(self, page: str, link: str, fragment: str, kind: Kind) -> ResolvedPath | None:
        """A redirect with a stale anchor still brings the reader to the right page, and no build objects to it."""
        if not (link and fragment) or (page, f"{link}#{fragment}") not in _redirect_targets(self.generator):
            return None
        target = self.find(page, link, kind).page
        if target is None or target.on_github or fragment in anchors_of_page(self.generator, target.path).names:
            return None
        return ResolvedPath(target.path, Verdict.unsure(Reason.MISSING_FRAGMENT, "the redirect still reaches the page"))

    def prefix_of(self, page: str, written: str) -> str:
        """What the settings put in front of this entry, such as a sidebar's `base`."""
        entries = (entry for entry in self.generator.navigation[page] if entry.setting.text() == written)
        return next((one.destination.removesuffix(written) for one in entries if one.destination.endswith(written)), "")

    def read(self, page: str, format: str, data: bytes, syntax: Syntax) -> Content:
        lines = decode(data).split("\n")
        placed = (_placed(entry, lines, with_span=syntax.spans) for entry in self.generator.navigation[page])
        # A link to "#" is how a menu's heading is written.
        links = [link for link in dict.fromkeys(placed) if link.destination.strip()[:1] not in ("", "#")]
        if format != "navigation":  # The file is an input in its own right, so its other URLs count too.
            taken = {(link.line, link.destination) for link in links}
            content = formats.read(format, data, None, syntax)
            others = all_links(only_remote(content) if self.generator.is_template(page) else content)
            links += (link for link in others if (link.line, link.destination) not in taken)
        return from_links(links)


@per_site
def _redirect_targets(site: Generator) -> set[tuple[str, str]]:
    """Each as it is written, with the file that holds it."""
    targets = (redirect.written for redirect in site.redirects)
    return {(target.position.file, target.text()) for target in targets if target.position}


def _placed(entry: NavigationLink, lines: list[str], *, with_span: bool) -> Link:
    """The link has no span if its text is not written out where it starts, as in a sum of two strings."""
    assert entry.setting.position
    _, line, column = entry.setting.position
    written = entry.setting.text()
    destination = entry.destination or written
    kind = Kind.HTML if _FULL_URL.match(destination) else entry.kind
    text = lines[line - 1] if line <= len(lines) else ""
    start = column if text.startswith(("'", '"', "`"), column - 1) else column - 1
    if not text.startswith(written, start):
        return Link(destination, kind, written, line, column)
    span = Span(line, start + 1, line, start + 1 + len(written)) if with_span else None
    return Link(destination, kind, written, line, start + 1, span=span)
