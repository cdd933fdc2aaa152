"""The generators' shortcuts give the same answers as the plain ways that they stand in for."""

import random
import re
import unicodedata

import pytest

from unrot.extract import mdx
from unrot.sites import components
from unrot.sites.generators import gitbook
from unrot.sites.generators.docfx import markdown as docfx
from unrot.sites.generators.jekyll import reading as jekyll
from unrot.sites.generators.mintlify import anchors as mintlify
from unrot.sites.generators.mkdocs import references
from unrot.sites.generators.mkdocs.slugs import ascii_slug
from unrot.sites.generators.spelling import without_accents
from unrot.sites.settings.data import front_matter_in
from unrot.sites.templating.calls import Call, starts_a_destination


def texts(pieces):
    chance = random.Random(1)
    return ("".join(chance.choices(pieces, k=chance.randrange(25))) for _ in range(3000))


# Each row has the tuned pattern, its plain form, and the pieces that texts are made of.
PLAIN_FORMS = {
    "import": (
        components._IMPORT,
        r"""(?m)^[ \t]*(?:import|export)\s+([\w\s{},*$]{1,2000}?)\s*from\s*["']([^"'\n]+)["']""",
        ["import A", "export {B}", " from 'a'", ' from"b"', "\n", "\n", " ", "\t", "x"],
    ),
    "contraction": (mintlify._CONTRACTION, r"(?<=[a-zA-Z\d])-([ts])(?=-|$)", [*"--ts1a%"]),
    "heading with code": (
        mintlify._HEADING_WITH_CODE,
        r"(?m)^[ \t]*+(#{1,4} (?=.*`)(?=.*(?:['\"]|--|\.\.\.)).*)",
        ["#", "## ", "`", "'", "--", "a", " ", "\n", "\n"],
    ),
    "GitBook's tag": (
        gitbook._TAG,
        r"""(?<!\\)\{%-?\s*+(?P<name>[@\w/-]++)(?:"[^"\n]*+"|[^%"{]|%(?!\}))*+%\}""",
        ["{%", "%}", "\\", " ", "tab", '"', "-"],
    ),
    "GitBook's include": (
        gitbook._INCLUDE,
        r"""(?<!\\)\{%\s*include\s+["'](?!https?://)([^"'\n]+)["']\s*%\}""",
        ["{% include ", "'a' %}", "'https://a' %}", "\\", " "],
    ),
    "short cross-reference": (
        docfx._SHORT_XREF,
        r"""(?<![\w\\/(.-])@(?:"([^"\n]{1,300})"|'([^'\n]{1,300})'|([a-zA-Z][^\s"'<>\[\]|]{0,300}))""",
        [*"@@a \"'\\/(.-\n"],
    ),
}


@pytest.mark.parametrize(("fast", "plain", "pieces"), PLAIN_FORMS.values(), ids=PLAIN_FORMS)
def test_a_tuned_pattern_equals_its_plain_form(fast, plain, pieces):
    results = [(fast.findall(f"\n{text}"), re.findall(plain, text)) for text in texts(pieces)]
    assert any(expected for _, expected in results)
    assert all(found == expected for found, expected in results)


def test_the_pattern_for_an_id_equals_its_plain_form():
    plain = re.compile(
        r"""(?<=\s)(?:id=(?P<quote>["'])(?P<text>[^"'\n]*)(?P=quote)|(?:v-bind)?:id="(?P<vue>[^"]{1,300})\""""
        r"|id=\{(?P<jsx>(?:[^{}]|\{[^{}]{0,200}\}){1,300})\}|\{(?P<short>id)\})"
    )

    def found_by(pattern, text):
        return [(one.end(), one.lastgroup, one["text"], one["vue"], one["jsx"]) for one in pattern.finditer(text)]

    for text in texts([" ", " ", "id", "id=", ":", "v-bind:", '"', "'", "{", "}", "a", "\n"]):
        assert found_by(components._ID, text) == found_by(plain, text)


def test_a_plain_layout_is_the_one_that_the_parser_reads():
    lines = [
        "layout: post\n",
        "layout: 'a b'\n",
        "layout: a # b\n",
        "title: A\n",
        "  more\n",
        "\n",
        "x:\n  layout: c\n",
    ]
    chance = random.Random(1)
    for _ in range(500):
        front = f"---\nid: a\n{''.join(chance.choices(lines, k=3))}---\n"
        assert jekyll._layout_in(front) == front_matter_in(front, "", "layout").get("layout").text()


def test_the_declared_names_are_those_after_a_whole_keyword():
    for text in texts(["const", "let", "function", "class", " ", " ", "\n", "A", "B", "x", "."]):
        assert components._declared_in(text) == set(re.findall(r"\b(?:const|let|function|class)\s+(?=(\w+))", text))


def test_the_identifiers_of_a_page_are_those_of_the_plain_patterns():
    for text in texts(["#", "# ", ":::", "::: ", "{", "{: ", "{#", "a", "b.c", " ", "\n", "\n"]):
        headings = map(ascii_slug, re.findall(r"(?m)^#+ +([^{\n]+)$", text))
        names = re.findall(r"(?m)(?:^[ \t#]*::: ?|\{:? *#)([\w.-]+)", text)
        assert references.identifiers_in(text) == {*headings, *names}


def test_the_further_ids_of_an_object_are_those_below_an_incomplete_member():
    pattern = re.compile(references._further_ids("a.b", [".c", ".d.e", ".f+g"]))
    names = ["a.b.c", "a.b.d.e.x", "a.b.f+g", "a.b.x(y)", "a.b", "a.b.cx", "a.b.d", "a.b.dxe", "a.b.ffg"]
    assert [name for name in names if pattern.fullmatch(name)] == names[:4]


def test_a_call_starts_a_destination_right_after_its_bracket_or_further_on():
    starts = {"[a](": True, "[a]( <": True, "[a](/b/": True, "[a](/b) ": False, "a (": False}
    assert {text: starts_a_destination(Call("ref", [], len(text), len(text)), text) for text in starts} == starts


def test_ascii_has_no_accents_to_lose():
    text = "".join(map(chr, range(128)))
    assert unicodedata.normalize("NFKD", text) == without_accents(text) == without_accents(f"{text}é")[:-1]


def test_passing_over_a_short_code_span_changes_nothing_in_mdx(monkeypatch):
    pages = list(texts(["`", "`", "``", "```", "a", "<B />", "{c}", "\n", "\n", "\\", "- ", " "]))
    fast = [mdx.split_mdx(page) for page in pages]
    plain_sign = mdx._SIGN.pattern.replace(r"`(?P<span>[^`\n]++`(?!`))|", "")
    assert plain_sign != mdx._SIGN.pattern
    monkeypatch.setattr(mdx, "_SIGN", re.compile(plain_sign))
    assert fast == [mdx.split_mdx(page) for page in pages]


def test_a_title_of_plain_words_gets_the_slug_of_the_full_rule():
    for title in texts(["a", "B", "t", "s", "1", "ab", " ", " "]):
        assert mintlify._title_slugs(title) == mintlify._slugs_with_signs(title)
