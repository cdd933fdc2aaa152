"""The links and anchors within a paragraph. The patterns follow those in Asciidoctor's rx.rb."""

import re
from collections.abc import Sequence

from unrot import lazy
from unrot.extract.asciidoc.attributes import Attributes, items_in, parse_list
from unrot.extract.asciidoc.document import Document, Line, Macro
from unrot.extract.asciidoc.text import Text
from unrot.extract.bare import find_bare
from unrot.extract.content import all_links
from unrot.extract.entities import unescape

ID = r"(?:[^\W\d]|[:{])[\w:.{}-]*+"
# The brackets are only looked at, since they may hold another macro.
_BRACKETS = r"(?=\[(?P<list>(?:[^\]\\]|\\.){0,2000}+)\])"
_MAY_HOLD_A_MACRO = re.compile(r"[\[{@]|://|<[<a-z]").search
_MACRO = lazy.pattern(
    # After a letter, the name is the end of an extension's macro, such as `extlink:`.
    rf"(?<![\\a-zA-Z])(?:image:(?P<image>[^:\s\[][^\n\[]{{0,2000}}+)(?<!\s)"
    rf"|link:(?P<link>[^:\s\[][^\s\[]*+)|(?P<mailto>mailto:[^:\s\[][^\s\[]*+)"
    rf"|xref:(?P<xref>[\w#/.:{{\x97][^\[\n]{{0,2000}}+)|anchor:(?P<anchor>{ID})){_BRACKETS}"
    r"|(?<!\\)<<(?P<short_xref>[\w#/.:{\x97](?:(?!>>)[^,]){0,500}+)(?=.{0,2000}?>>)"
    r"|(?<![^\s<>()\[\];\"'*_`#^~|\x97])(?P<url>(?:https?|file|ftp|irc)://(?:[^\s\[\]`<]|<(?!<))++)"
    rf"(?:{_BRACKETS.replace('list', 'url_list')})?",
    re.DOTALL,
)
_ANCHOR = lazy.pattern(rf"(?<!\\)\[\[({ID})(?:, *([^\n]{{1,300}}?))?\]\]")
_FORMATTED = lazy.pattern(r"\[([^\[\]\n]{0,200}?#[\w:{][^\[\]\n]{0,200}+)\](?:[#*_`^~\x97](?=[^\s).,])|[\"']`)")
_MAIL = lazy.pattern(r"(?<![\w\\>:/.%+&`*-])\w[\w.%+&-]{0,63}+@[^\W_][\w.-]{0,200}\.[a-zA-Z]{2,5}\b")
_TYPOGRAPHY = lazy.pattern(r"\\?\.\.\.|(?<=\w)\\?--(?=\w)|\\(?=[_*#^~{])")
_SIGNS = {"...": "…\u200b", "--": "—\u200b"}
_SOURCE_SUFFIXES = (".adoc", ".asciidoc", ".asc", ".ad", ".txt")


class InlineReader:
    def __init__(self, document: Document, attributes: Attributes) -> None:
        self._document, self._attributes = document, attributes

    def read(self, lines: Sequence[Line], has_attributes: bool = True) -> None:
        if not any(_MAY_HOLD_A_MACRO(line.text) for line in lines):
            return
        text = Text(lines, self._attributes if has_attributes else Attributes({}))
        position = 0
        for match in _MACRO.finditer(text.masked):
            if match["url"] and match.start() < position:
                continue  # It is the text of another link.
            self._read_addresses(text, position, match.start())
            self._read_macro(text, match)
            position = max(position, match.end(), match.end("list"), match.end("url_list"))
        self._read_addresses(text, position, len(text.masked))
        for anchor in _ANCHOR.finditer(text.masked):
            self.add_id(anchor[1], anchor[2])
        for formatted in _FORMATTED.finditer(text.masked):
            self.add_id(parse_list(formatted[1]).get("id"))
        for start, end in text.raw:
            self.read_html(text.source_lines(start, end))

    def add_id(self, name: str | None, reftext: str | None = None) -> None:
        if name:
            self._document.ids.add(name)
            if reftext:
                self._document.reftexts.add(reftext)

    def read_block_macro(self, line: Line) -> None:
        """For `image::`, `video::` and `audio::`."""
        text = Text([line], self._attributes, has_passthroughs=False)
        start, end = text.masked.index("::") + 2, text.masked.find("[")
        options = parse_list(text.shown(end + 1, -1))
        is_image = line.text.startswith("image")
        if options.get("poster", options.get("1")) in ("youtube", "vimeo", "wistia") and not is_image:
            self.add_id(options.get("id"))  # The target is an id at that service.
            return
        self._add(text, Macro.IMAGE if is_image else Macro.MEDIA, 0, start, end)
        self.read_image_list(text, end + 1, len(text.masked) - 1)

    def read_image_list(self, text: Text, start: int, end: int) -> None:
        for item in items_in(text.masked[start:end]):
            first, last = start + item.start, start + item.end
            if item.name == "id":
                self.add_id(item.value)
            elif item.name == "link" and item.value != "self":
                self._add(text, Macro.LINK, first, first, last)
            elif item.name == "xref":
                self._add(text, Macro.XREF, first, first, last, self._xref(item.value, is_macro=True))
            elif item.name == "poster":
                self._add(text, Macro.MEDIA, first, first, last)

    def read_html(self, lines: Sequence[Line]) -> None:
        if not any("<" in line.text for line in lines):
            return
        from unrot.extract.html import read_html

        text = Text(lines, Attributes({}), has_passthroughs=False)
        content = read_html(text.plain.encode(errors="replace"), "utf-8")
        self._document.ids |= content.ids
        line_starts = [0, *(line_break.end() for line_break in re.finditer("\n", text.plain))]
        for link in all_links(content):
            at = line_starts[min(link.line, len(line_starts)) - 1] + link.column - 1
            start = max(text.plain.find(link.written, at), at)
            self._add(text, Macro.HTML, at, start, start + len(link.written), link.destination)

    def read_code(self, lines: Sequence[Line]) -> None:
        """For users who ask for the URLs in code too."""
        text = Text(lines, self._attributes, has_passthroughs=False)
        for start, url, _, written in find_bare(text.plain):
            self._add(text, Macro.URL, start, start, start + len(written), url)

    def _read_macro(self, text: Text, match: re.Match[str]) -> None:
        at = match.start()
        if match["url"]:
            self._read_url(text, match)
        elif match["image"]:
            self._add(text, Macro.IMAGE, at, *match.span("image"))
            self.read_image_list(text, *match.span("list"))
        elif match["anchor"]:
            self.add_id(match["anchor"], match["list"])
        elif match["xref"] or match["short_xref"]:
            start, end = match.span("xref" if match["xref"] else "short_xref")
            self._add(text, Macro.XREF, at, start, end, self._xref(_typeset(text, start, end), bool(match["xref"])))
        else:
            self._add_link(text, Macro.LINK, at, *match.span("link" if match["link"] else "mailto"))
        if "id=" in (attribute_list := match["list"] or match["url_list"] or ""):
            self.add_id(parse_list(attribute_list).get("id"))

    def _read_url(self, text: Text, match: re.Match[str]) -> None:
        start, end = match.span()
        if match["url_list"] is not None:
            self._add_link(text, Macro.LINK, start, start, end)
            return
        url = _without_punctuation(match["url"], text.masked[max(start - 500, 0) : start])
        if url.startswith("http"):  # In running text, file:///tmp/a is an example of what the reader might type.
            self._add_link(text, Macro.URL, start, start, start + len(url))

    def _read_addresses(self, text: Text, start: int, end: int) -> None:
        if text.masked.find("@", start, end) >= 0:
            for address in _MAIL.finditer(text.masked, start, end):
                if next(find_bare(address[0]), None):  # This rules out names such as logo@2x.png.
                    self._add(text, Macro.URL, address.start(), *address.span(), f"mailto:{address[0]}")

    def _xref(self, target: str, is_macro: bool) -> str:
        """Spells out what Asciidoctor infers: that a lone word is an id, and that a name before `#` is a document."""
        target = target.replace("\n", " ")
        file, hash_sign, name = target.partition("#")
        has_suffix = "." in file.rpartition("/")[2]
        if not hash_sign:
            # Asciidoctor.js, and so Antora, takes `<<a.adoc>>` for a document too.
            is_file = (is_macro and (has_suffix or "{" in file)) or file.endswith(".adoc")
            return target if is_file else f"#{target}"
        if file and not (has_suffix if is_macro else file.endswith(_SOURCE_SUFFIXES)):
            file += ".adoc"
        return f"{file}#{name}" if name or not file else file

    def _add_link(self, text: Text, macro: Macro, at: int, start: int, end: int) -> None:
        self._add(text, macro, at, start, end, _typeset(text, start, end))

    def _add(self, text: Text, macro: Macro, at: int, start: int, end: int, target: str | None = None) -> None:
        if target is None:
            target = unescape(text.shown(start, end))
        values = self._attributes.values
        prefix = ""
        if macro is Macro.XREF and not target.startswith("#"):
            prefix = values.get("relfileprefix", "")
        elif macro in (Macro.IMAGE, Macro.MEDIA) and values.get("imagesdir"):
            prefix = values["imagesdir"].removesuffix("/") + "/"
        file, reference = text.reference(macro, target, at, start, end)
        self._document.add(file, reference._replace(prefix=prefix))


def _typeset(text: Text, start: int, end: int) -> str:
    """Asciidoctor sets dashes and ellipses before it looks for links, so they spoil a target unless escaped."""
    pieces: list[str] = []
    position = start
    for match in _TYPOGRAPHY.finditer(text.masked, start, end):
        is_escaped = match[0].startswith("\\")
        pieces += (text.shown(position, match.start()), match[0][1:] if is_escaped else _SIGNS[match[0]])
        position = match.end()
    return unescape("".join(pieces) + text.shown(position, end))


def _without_punctuation(url: str, before: str) -> str:
    """A URL in running text, less what belongs to the sentence or ends a change of font. Empty if it is no link."""
    if before.endswith(("'", '"')):
        return ""
    if before.endswith("<"):
        url = url.partition(">")[0]
    for mark in "*_#":
        # A mark that an earlier word opened ends the URL, if no letter follows it.
        if mark in url and re.search(rf"(?<![\w{mark}])[{mark}](?:[{mark}]?[^\s{mark}][^{mark}]*|[{mark}]?)\Z", before):
            url = re.split(rf"[{mark}]++(?!\w)", url)[0]
    unopened = url.count(")") - url.count("(")
    while url[-1] in ".,;:?!" or (url[-1] == ")" and unopened > 0):
        if url[-1] == ")":
            unopened -= 1
        url = url[:-1]
    return "" if url.endswith("://") else url
