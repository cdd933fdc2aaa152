import pytest

from unrot.extract import formats
from unrot.extract.csv import read_csv

A = "https://a.example"
CASES = {
    "unquoted cells": (f"{A}/about/,200,About\n", [f"{A}/about/"]),
    "two links in a row": (f"old,new\r\n{A}/a,{A}/b\r\n", [f"{A}/a", f"{A}/b"]),
    "a quoted comma": (f'"{A}/a,b",200\n{A}/c,404\n', [f"{A}/a,b", f"{A}/c"]),
    "semicolons": (f"url;share\n{A}/a,b;1,5\n", [f"{A}/a,b"]),
    "tabs": (f"{A}/a,b;c\t200\n", [f"{A}/a,b;c"]),
    "a semicolon in the URL": (f"{A}/a;v=1,200\n", [f"{A}/a;v=1"]),
    "a declared separator": (f"sep=|\n{A}/a,b|x\n", [f"{A}/a,b"]),
    "one column": (f"url\n{A}/a,b\n{A}/c\n", [f"{A}/a,b", f"{A}/c"]),
    "rows of uneven length": (f"{A}/a\n{A}/b\n{A}/c,new\n", [f"{A}/a", f"{A}/b", f"{A}/c"]),
    "prose over two lines": (f'1,"Say ""hi"",\nat {A}/a.",x\n', [f"{A}/a"]),
    "a stray quote": (f'5" disk,{A}/a,1\n"open,{A}/b,2\n', [f"{A}/a", f"{A}/b"]),
    "a cell is the whole URL": (f"{A}/Apple_Inc.,{A}/My File.pdf\n", [f"{A}/Apple_Inc.", f"{A}/My File.pdf"]),
    "a list in a cell": (f'"{A}/a.png,{A}/b.png",1\n', [f"{A}/a.png", f"{A}/b.png"]),
    "mail": ("Sam,sam@a.example,1\n", ["mailto:sam@a.example"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_a_link_ends_with_its_cell(text, expected):
    content = formats.read(formats.Formats().of_suffix("csv"), text.encode())
    assert [link.destination for link in content.locate(content.refs)] == expected


def test_places_hold_across_chunks():
    content = read_csv([b"name;url\nx;https://a.exa", b"mple/a,b;1\n"])
    (link,) = content.locate(content.refs)
    assert (link.written, link.line, link.column) == (f"{A}/a,b", 2, 3)
