from support.generators import GENERATED, NO_ANCHOR, detail_on, faults_in, verdict_on
from support.tables import table

SITE = {".vitepress/config.ts": "export default {}"}


def template(markup, script=""):
    return f"<script setup>{script}</script>\n<template>{markup}</template>"


CASES = {
    "a badge makes no anchor": ({}, "<Badge text='a' />", NO_ANCHOR),
    "nor does a component within a line": ({}, "Since <Version of='b' />.", NO_ANCHOR),
    "but for what it is given": ({}, "See <Term name='A' />.", GENERATED),
    "an unknown component may make any": ({}, "<Glossary />", GENERATED),
    "but no older form of a heading": ({}, "<Glossary />\n\n## A list", NO_ANCHOR),
    "unless it is given that name": ({}, "<Glossary :of=\"['a']\" />\n\n## A list", GENERATED),
    "one that wraps Markdown": ({}, "<Note kind='b'>\n\nSome text.\n\n</Note>", NO_ANCHOR),
    "may make an id of its text": ({}, "<Title>\nA\n</Title>", GENERATED),
    "or of its data": ({}, "<Terms :of='all'>\nSome text.\n</Terms>", GENERATED),
    "a local one with no id": ({"Box.vue": template("<p />")}, "<Box />", NO_ANCHOR),
    "an id that it spells out": ({"Box.vue": template('<p id="a" />')}, "<Box />", "ok"),
    "in kebab case": ({"MyBox.vue": template('<p id="a" />')}, "<my-box />", "ok"),
    "an id with another start": ({"Box.vue": template('<p :id="`row-${n}`" />')}, "<Box />", NO_ANCHOR),
    "or another end": ({"Box.vue": template("<p :id=\"n + '-row'\" />")}, "<Box />", NO_ANCHOR),
    "an id that it works out": ({"Box.vue": template('<p :id="slug(n)" />')}, "<Box />", GENERATED),
    "an id that it is given": ({"Box.vue": template('<p :id="name" />')}, "<Box name='a' />", "ok"),
    "and no other": ({"Box.vue": template('<p :id="name" />')}, "<Box name='b' />", NO_ANCHOR),
    "is no older form of a heading": ({"Box.vue": template('<p :id="slug(n)" />')}, "<Box />\n\n## A list", NO_ANCHOR),
    "a control's id": ({"Box.vue": template('<input :id="uid()" />')}, "<Box />", NO_ANCHOR),
    "pasted HTML": ({"Box.vue": template('<div v-html="text" />')}, "<Box />", GENERATED),
    "a component that it uses": (
        {"Box.vue": template("<Row /><Box />", "\nimport Row from './x.vue'"), "x.vue": template('<p id="a" />')},
        "<Box />",
        "ok",
    ),
    "one registered under another name": (
        {"index.ts": "import Box from './x.vue'", "x.vue": template('<p id="a" />')},
        "<Box />",
        "ok",
    ),
    "a layout": ({"Wide.vue": template('<p id="a" />')}, "---\nlayout: wide\n---", "ok"),
    "the home layout": ({}, "---\nlayout: home\n---", NO_ANCHOR),
    "a loop on the page": ({}, '<p v-for="n in all" :id="n.id" />', GENERATED),
}


@table(("theme", "markup", "expected"), CASES)
def test_anchors(tree, theme, markup, expected):
    files = SITE | {f".vitepress/theme/{name}": text for name, text in theme.items()}
    assert verdict_on(tree, files, "a.md", f"{markup}\n\n[x](#a)") == expected


def test_the_verdict_names_the_component(tree):
    assert "<Glossary>" in detail_on(tree, SITE, "a.md", "<Glossary />\n\n[x](#a)")


def test_a_component_may_keep_its_state_in_the_fragment(tree):
    files = SITE | {".vitepress/theme/List.vue": template("<p />", "parse(location.hash)")}
    assert verdict_on(tree, files, "a.md", "<List />\n\n[x](#sort=name)") == GENERATED
    assert verdict_on(tree, files, "a.md", "<List />\n\n[x](#sort)") == NO_ANCHOR


def test_each_component_of_a_file_makes_its_own_ids(tree):
    code = "function Row() { return <p id='a' /> }\nexport const Box = () => <Row />\nexport const Hero = () => <p />"
    files = {"docusaurus.config.js": "module.exports = {}", "docs/all.jsx": code}
    page = "import {Box, Hero} from './all'\n\n<%s />\n\n[x](#a)"
    assert faults_in(tree, files | {"docs/a.mdx": page % "Box", "docs/b.mdx": page % "Hero"}) == {
        "docs/b.mdx:5 #a": "broken"
    }
