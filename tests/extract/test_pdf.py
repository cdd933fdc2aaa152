import io

import pypdf
from pypdf.annotations import Link
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from support.readers import places
from support.runs import cli_json
from support.tables import table


def test_pdf(tree):
    writer = pypdf.PdfWriter()
    for _ in range(2):
        writer.add_blank_page(99, 99)
    writer.add_annotation(1, Link(rect=(0, 0, 9, 9), url="https://site-a.dev/x"))
    writer.write("a.pdf")
    [link] = cli_json("links", "a.pdf")["links"]
    assert (link["url"], link["occurrences"][0]["page"]) == ("https://site-a.dev/x", 2)


def pdf_of(*pages):
    writer = pypdf.PdfWriter()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    for text in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        stream = StreamObject()
        lines = " T* ".join(f"({line}) Tj" for line in text.split("\n"))
        stream.set_data(f"BT /F 10 Tf 14 TL 50 750 Td {lines} ET".encode())
        page.replace_contents(stream)
    writer.write(data := io.BytesIO())
    return data.getvalue()


WRAPPED = {
    "after a hyphen": (["see https://a.dev/slow-\ncooling for the plan that we used"], []),
    "inside a word": (["The kiln was fired as at\nhttps://a.dev/slow/cool\ning and left for two days"], []),
    "over the page": (["The kiln was fired as at\nhttps://a.dev/slow/cool", "ing"], []),
    "a short last line": (
        ["The kiln was fired on the plan that is at\nhttps://a.dev/b\nand so on"],
        ["https://a.dev/b"],
    ),
    "a list": (["https://a.dev/b\nhttps://a.dev/c\nPhone: 1"], ["https://a.dev/b", "https://a.dev/c"]),
}


@table(("pages", "expected"), WRAPPED)
def test_half_of_a_url_is_no_link(pages, expected):
    assert [url for _, _, url in places("pdf", pdf_of(*pages))] == expected
