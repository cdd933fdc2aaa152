"""The shortcuts in front of regular expressions change no match."""

import importlib
import pkgutil
import random
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import unrot.extract
import unrot.sites
from unrot import lazy
from unrot.extract import masked_source
from unrot.extract.content import blank
from unrot.extract.markdown import read_markdown
from unrot.sites import components
from unrot.sites.generators.hugo import shortcodes
from unrot.sites.generators.mkdocs import reading
from unrot.sites.templating import template


def signed_patterns():
    for package in (unrot.extract, unrot.sites):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, value in vars(importlib.import_module(found.name)).items():
                if isinstance(value, lazy.SignedPattern):
                    yield pytest.param(value, id=f"{found.name.removeprefix('unrot.')}.{name}")


@pytest.mark.parametrize("signed", list(signed_patterns()))
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_every_match_holds_a_sign(signed, data):
    # Hypothesis knows no possessive repeats.
    source = re.sub(r"\+\+|\*\+", lambda repeat: repeat[0][0], signed.pattern)
    text = data.draw(st.from_regex(re.compile(source, signed.plain.flags), alphabet=st.characters(codec="ascii")))
    assert [match.span() for match in signed.finditer(text)] == [match.span() for match in signed.plain.finditer(text)]


def texts(pieces):
    chance = random.Random(1)
    return ("".join(chance.choices(pieces, k=chance.randrange(25))) for _ in range(4000))


PLAIN_FORMS = {
    "code span": (
        masked_source._CODE_SPAN,
        r"(?<![`\\])(`{1,3})(?!`)(?:[^\n]|\n(?![ \t]*\n)){1,600}?(?<!`)\1(?!`)",
        ["`", "`", "``", "a", " ", "\n", "\\", "b" * 300],
    ),
    "block marker": (
        reading._BLOCK_MARKER,
        r"(?<![^\n \t])(?<!\S )(?:(?:!!!|\?\?\?\+?|===[!+]?) +(?=\S)|(?:!!!|\?\?\?\+?)[a-z]|:   )",
        ["!!!", "???", "===", "!", "+", ":", " ", "   ", "\n", "\t", "a", "N"],
    ),
    "Hugo's verbatim shortcodes": (
        shortcodes._VERBATIM,
        r"(?s)\{\{[<%]\s*(code|math)\b[^{}]*?(?<!/)[>%]\}\}(?:(?!\{\{[<%]\s*\1\b).)*?\{\{[<%]\s*/\s*\1\s*[>%]\}\}",
        ["{{< code >}}", "{{< /code >}}", "{{% math %}}", "{{% /math %}}", "{{< code />}}", "{", "a", "\n"],
    ),
    "renders Markdown": (
        template._RENDERS,
        r"markdownify|RenderS|\bmarkdown\b",
        ["markdown", "ify", "RenderS", " ", "_", "a", "|"],
    ),
}


@pytest.mark.parametrize(("fast", "plain", "pieces"), PLAIN_FORMS.values(), ids=PLAIN_FORMS)
def test_a_tuned_pattern_equals_its_plain_form(fast, plain, pieces):
    for text in texts(pieces):
        assert [match.span() for match in fast.finditer(text)] == [match.span() for match in re.finditer(plain, text)]


def test_blanking_ascii_equals_blanking_any_text():
    for text in texts(["a", " ", "\n", "\t", "\0", "é"]):
        assert blank(text) == re.sub("[^\n]", " ", text)


def test_a_heading_with_no_markup_reads_as_the_parser_reads_it():
    for line in texts([*"ab 1.:!?()>]-+=|'\"é{}/@^", "www.", "://"]):
        if line := line.strip():
            (parsed,) = read_markdown(f"# {line}").headings
            assert masked_source.MaskedSource(f"# {line}").loose_headings() == [parsed[1]]


def test_a_component_has_the_same_ids_without_the_outlines_of_its_drawings():
    pieces = ["<path", ' d="M1 2.5L-3,4z"', ' d="M{x}"', ' id="Mark"', ' id="logo"', " id={name}", "/>", "\n"]
    for code in texts(pieces):
        assert components._ids_in(components._OUTLINE_OF_A_DRAWING.sub("", code)) == components._ids_in(code)
