"""Word, Excel, PowerPoint and OpenDocument files. A link's line is its paragraph, row or slide."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator

from unrot import lazy
from unrot.errors import InputError
from unrot.extract.bare import find_bare
from unrot.extract.content import PLAIN, Content, Syntax, decode, from_links
from unrot.extract.entities import unescape
from unrot.extract.formats import LARGEST_DOCUMENT
from unrot.model import Kind, Link

_PARTS = lazy.pattern(
    r"word/(?:document|footnotes|endnotes|comments|header|footer)\d*\.xml|xl/worksheets/[^/]+\.xml|xl/sharedStrings\.xml"
    r"|ppt/(?:slides/slide|notesSlides/notesSlide)(\d+)\.xml|content\.xml"
)
_BLOCK_END = lazy.pattern(r"</(?:w:p|a:p|text:p|text:h)>|<(?:w:p|text:p)(?: [^<>]*)?/>")
# Deleted text, the copy of a text box that is kept for old programs, a reading aid, and a drawing's numbers.
_UNSEEN = lazy.pattern(
    r"<(/?)(w:del|w:moveFrom|text:tracked-changes|mc:Fallback|rPh|w:fldData|wp:posOffset|wp:align|wp14:pct\w+)"
    r"(?: [^<>]*+)?(?<!/)>"
)
_BREAK = lazy.pattern(
    r"<(?:w:br|w:cr|w:tab|a:br|text:s|text:tab|text:line-break|text:note|text:p|w:p|office:annotation|dc:date)[ />]"
)
_RAISED = lazy.pattern(r'baseline="[1-9]|w:val="superscript"')  # A footnote's number is no part of the URL before it.
_TAG = lazy.pattern(r"<[^<>]*>")
_TAG_AND_TEXT = lazy.pattern(r"(<[^<>]*>)([^<]*)")
_FIELD_LINK = lazy.pattern(r'\s*(?:HYPERLINK|INCLUDEPICTURE)\s+(?:\\[a-z]\s+)*?"?(?P<url>\w\w+:[^"\s]+)', re.IGNORECASE)
_FIELD_ANCHOR = lazy.pattern(r'\\l\s+"([^"]+)"')
# Only a whole argument is an address. One that is joined to a cell is the start of one.
_FORMULA_LINK = lazy.pattern(r'(?:HYPERLINK|IMAGE|WEBSERVICE)\(\s*"(\w\w+:[^"]+)"\s*[,;)]', re.IGNORECASE)
_CELL = lazy.pattern(r"<c\b([^<>]*+)(?<!/)>((?:[^<]++|<(?!/?c\b))*+)</c>")
_CELL_PART = lazy.pattern(r"<(f|v|t)(?: [^<>]*+)?(?<!/)>([^<]*)")
_ODF_ROW_OR_SLIDE = lazy.pattern(r"(?=<(?:table:table-row|draw:page|table:table)[ >])")


def read_office(data: bytes, charset: str | None = None, syntax: Syntax = PLAIN) -> Content:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            wanted = [
                part
                for part in archive.infolist()
                if _PARTS.fullmatch(part.filename) or part.filename.endswith((".rels", "ppt/presentation.xml"))
            ]
            if sum(part.file_size for part in wanted) > LARGEST_DOCUMENT:
                raise InputError(f"unpacks past the limit of {LARGEST_DOCUMENT >> 20} MB for a document")
            parts = {part.filename: decode(archive.read(part)) for part in wanted}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise InputError("not a readable Office file: it is damaged, or needs a password") from None
    links: list[Link] = []
    shared_strings = [_text_of(item) for item in _seen(parts.pop("xl/sharedStrings.xml", "")).split("<si>")[1:]]
    slides = _slide_numbers(parts)
    for name, xml in parts.items():
        if part := _PARTS.fullmatch(name):
            targets = _targets(parts, name, outside=True)
            if name.startswith("xl/"):
                urls = _urls_in_sheet(_seen(xml), targets, shared_strings)
            else:
                urls = ((line, url) for line, block in _blocks(_seen(xml)) for url in _urls_in(block, targets))
            links += (Link(url, Kind.BARE, url, slides.get(name) or int(part[1] or line), 1) for line, url in urls)
    return from_links(links)


def _attributes(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, _, value in re.findall(r"""([\w:]{1,40})=(["'])(.*?)\2""", tag)}


def _targets(parts: dict[str, str], name: str, *, outside: bool) -> dict[str, str]:
    """What a part's relationships lead to, by their ids: addresses outside the file, or its other parts."""
    folder, _, file = name.rpartition("/")
    entries = map(_attributes, _TAG.findall(parts.get(f"{folder}/_rels/{file}.rels", "")))
    wanted = (entry for entry in entries if (entry.get("TargetMode") == "External") == outside)
    return {entry.get("Id", ""): entry.get("Target", "") for entry in wanted}


def _slide_numbers(parts: dict[str, str]) -> dict[str, int]:
    """For each slide and its notes. The number in a part's name need not follow the order of the slides."""
    targets = _targets(parts, "ppt/presentation.xml", outside=False)
    numbers = {}
    for number, tag in enumerate(re.findall(r"<p:sldId [^<>]*>", parts.get("ppt/presentation.xml", "")), 1):
        file = targets.get(_attributes(tag).get("r:id", ""), "").rpartition("/")[2]
        numbers[f"ppt/slides/{file}"] = number
        for target in _targets(parts, f"ppt/slides/{file}", outside=False).values():
            if "notesSlides/" in target:
                numbers[f"ppt/notesSlides/{target.rpartition('/')[2]}"] = number
    return numbers


def _seen(xml: str) -> str:
    pieces = []
    depth = position = 0
    for tag in _UNSEEN.finditer(xml):
        if not depth:
            pieces.append(xml[position : tag.start()])
        depth = max(0, depth + (-1 if tag[1] else 1))
        position = tag.end()
    return "".join(pieces) + xml[position:]


def _blocks(xml: str) -> Iterator[tuple[int, str]]:
    """Each paragraph with its number, or each row or slide of an OpenDocument spreadsheet or presentation."""
    if "<office:spreadsheet" not in xml and "<office:presentation" not in xml:
        yield from enumerate(_BLOCK_END.split(xml), 1)
        return
    is_sheet = "<office:spreadsheet" in xml
    passed = 0
    for block in _ODF_ROW_OR_SLIDE.split(xml):
        line = max(passed, 1)
        if block.startswith("<table:table-row" if is_sheet else "<draw:page"):
            repeats = re.match(r'<[^<>]*number-rows-repeated="(\d{1,9})"', block)
            line = passed + 1
            passed += int(repeats[1]) if repeats else 1
        elif is_sheet:
            passed = 0
        yield line, block


def _urls_in(block: str, targets: dict[str, str]) -> Iterator[str]:
    """A field's instruction is not shown, and only that of a link or a picture holds an address."""
    linked: list[str] = []
    shown: list[str] = []
    fields: list[list[str]] = [[]]
    for tag, text in _TAG_AND_TEXT.findall(block):
        if tag.startswith("<w:instrText"):
            fields[-1].append(text)
            continue
        if tag.startswith("<w:fldChar"):
            fields.append([])
            shown.append(" ")
        elif tag.startswith("<w:noBreakHyphen"):
            shown.append("-")
        elif _BREAK.match(tag) or _RAISED.search(tag):
            shown.append(" ")
        elif url := _url_of(tag, targets):
            linked.append(url)
        shown.append(text)
    linked += filter(None, (_field_url(unescape("".join(field))) for field in fields))
    yield from linked
    yield from _others(unescape("".join(shown)), linked)


def _others(text: str, linked: Collection[str]) -> Iterator[str]:
    """A link's text is often its address, or the start of it."""
    return (url for _, url, _, _ in find_bare(text) if not any(address.startswith(url) for address in linked))


def _url_of(tag: str, targets: dict[str, str]) -> str | None:
    if not any(sign in tag for sign in (":id=", ":link=", "xlink:href=", "w:instr=", "table:formula=")):
        return None
    attributes = _attributes(tag)
    if "w:instr" in attributes:
        return _field_url(attributes["w:instr"])
    if formula := _FORMULA_LINK.search(attributes.get("table:formula", "")):
        return formula[1]
    url = targets.get(attributes.get("r:id") or attributes.get("r:link", ""), attributes.get("xlink:href", ""))
    if not re.match(r"\w\w+:", url):  # A relative one counts from wherever the file is opened.
        return None
    anchor = attributes.get("w:anchor") or attributes.get("location")
    return f"{url}#{anchor}" if anchor else url


def _field_url(instruction: str) -> str | None:
    link, anchor = _FIELD_LINK.match(instruction), _FIELD_ANCHOR.search(instruction)
    if not link:
        return None
    return f"{link['url']}#{anchor[1]}" if anchor else link["url"]


def _urls_in_sheet(xml: str, targets: dict[str, str], shared_strings: list[str]) -> Iterator[tuple[int, str]]:
    linked: defaultdict[int, list[str]] = defaultdict(list)  # by row
    for tag in re.findall(r"<hyperlink [^<>]*>", xml):
        if url := _url_of(tag, targets):
            linked[_row(_attributes(tag).get("ref", "")) or 1].append(url)
    texts = []
    for position, row_xml in enumerate(xml.split("</row>"), 1):
        numbered = re.search(r'<row [^<>]*?\br="(\d{1,9})"', row_xml)
        row = int(numbered[1]) if numbered else position
        for attributes, inner in _CELL.findall(row_xml):
            parts = dict(_CELL_PART.findall(inner))
            value = parts.get("v", "")
            if "f" in parts:
                linked[row] += _FORMULA_LINK.findall(unescape(parts["f"]))
            if 't="s"' in attributes and re.fullmatch("[0-9]{1,9}", value) and int(value) < len(shared_strings):
                texts.append((row, shared_strings[int(value)]))
            else:
                texts.append((row, _text_of(inner) or unescape(value)))
    yield from ((row, url) for row, urls in linked.items() for url in urls)
    yield from ((row, url) for row, text in texts for url in _others(text, linked.get(row, ())))


def _row(cell_name: str) -> int | None:
    digits = re.search(r"\d{1,9}", cell_name)
    return int(digits[0]) if digits else None


def _text_of(xml: str) -> str:
    """Excel writes a carriage return as `_x000D_`."""
    text = "".join(text for name, text in _CELL_PART.findall(xml) if name == "t")
    return unescape(text).replace("_x000D_", " ")
