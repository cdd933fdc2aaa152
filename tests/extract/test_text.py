from hypothesis import given
from hypothesis import strategies as st

from support.tables import table
from unrot.extract.text import read_text


def links(*chunks):
    content = read_text(chunks)
    return [(link.written, link.line, link.column) for link in content.locate(content.refs)]


ENDS = {
    "sentence punctuation": ("See https://a.dev/x?!", "https://a.dev/x"),
    "a bracket that it did not open": ("(https://a.dev/x_(y)),z", "https://a.dev/x_(y)"),
    "quotes": ("'https://a.dev/x','y'", "https://a.dev/x"),
    "full-width punctuation": ("看https://a.dev/陶器，好", "https://a.dev/陶器"),
    "an escape in source code": (r"https://a.dev/x\n", "https://a.dev/x"),
    "a column's bar": ("|https://a.dev/x|y", "https://a.dev/x"),
    "but not a query's bar": ("https://a.dev/?f=A|B", "https://a.dev/?f=A|B"),
    "nor an underscore": ("https://a.dev/x_", "https://a.dev/x_"),
    "an IPv6 host": ("[http://[::1]:80/x]", "http://[::1]:80/x"),
    "a URL inside a URL": ("https://a.dev/2020/https://b.dev/@me", "https://a.dev/2020/https://b.dev/@me"),
}


@table(("text", "url"), ENDS)
def test_where_a_url_ends(text, url):
    assert [written for written, _, _ in links(text.encode())] == [url]


def test_a_url_after_megabytes_with_no_space_stays_whole():
    chunks = [b"x" * 2**20, b"x" * 2**20 + b",htt", b"ps://a.dev/" + b"y" * 9, b"z\nhttp://b.dev"]
    assert links(*chunks) == [("https://a.dev/" + "y" * 9 + "z", 1, 2**21 + 2), ("http://b.dev", 2, 1)]


@given(
    st.lists(st.sampled_from(["https://a.dev/é", " ", "\r\n", "\r", "me@a.dev", "(", ".", "x"])).map("".join),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.integers(1, 9),
)
def test_neither_chunks_nor_encoding_matter(text, encoding, size):
    data = text.encode(encoding)
    assert links(*(data[start : start + size] for start in range(0, len(data), size))) == links(text.encode())
