import pytest

from support.generators import GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on
from support.tables import table

SETTINGS = """\ufeff{
  // DocFX allows comments.
  "metadata": [{"src": [{"src": "../src", "files": ["**.csproj"]}], "dest": "api"}],
  "build": {
    "content": [{"files": ["api/**.yml", "guide/**.{md,yml}", "*.md", "toc.yml"], "exclude": ["**/parts/**"]}],
    "resource": ["images/**", {"src": "../logo", "files": "*.svg", "dest": "brand"},],
  }
}"""
SITE = {
    ".git/HEAD": "",
    "docs/docfx.json": SETTINGS,
    "docs/index.md": "",
    "docs/guide/b.md": "---\nuid: guide.b\n---\n# What's new?\n\n# [Linux](#tab/linux)\n\n[!INCLUDE [x](parts/p.md)]",
    "docs/guide/parts/p.md": "## From a part\n\n![x](../../images/a.png) [x](~/index.md)",
    "docs/images/a.png": "",
    "docs/other/a.png": "",
    "logo/a.svg": "",
    "src/Glaze.vb": "Namespace Glazes",
    "src/Fire.cs": "namespace Pots { public class Fire {} }",
    "src/Kiln.cs": "namespace Pots.Fire;\n\npublic class Kiln<T>\n{\n#region Heating\npublic void Heat() {}\n}",
}
LINKS = {
    "a page": ("[x](b.md#whats-new)", "ok"),
    "its URL": ("[x](b.html)", "ok"),
    "a tag": ('<a href="b.md">x</a>', "ok"),
    "from the top": ("[x](~/guide/b.md)", "ok"),
    "a missing page": ("[x](~/b.md)", MISSING),
    "a heading from an include": ("[x](b.md#from-a-part)", "ok"),
    "a missing heading beside tabs": ("[x](b.md#gone)", NO_ANCHOR),
    "an image": ("![x](../images/a.png)", "ok"),
    "one that is not listed": ("![x](../other/a.png)", MISSING),
    "a page that is excluded": ("[x](parts/p.md)", MISSING),
    "a resource from elsewhere": ("![x](/brand/a.svg)", "ok"),
    "an image directive": (':::image type="content" source="gone.png" alt-text="x":::', MISSING),
    "a missing include": ("[!include[x](parts/gone.md)]", MISSING),
    "a snippet": ("[!code-csharp[x](../../src/Kiln.cs#L1-L2)]", "ok"),
    "a missing one": ('[!code-csharp[](~/../src/Gone.cs?highlight=1 "x")]', MISSING),
    "a uid": ("[x](xref:guide.b#whats-new)", "ok"),
    "its shorthand": ("See @guide.b.", "ok"),
    "its heading": ("<xref:guide.b?displayProperty=name#gone>", NO_ANCHOR),
    "a mistyped uid": ("<xref:guide.c>", MISSING),
    "an API": ("<xref:Pots.Fire.Kiln`1.Heat*>", "ok"),
    "a constructor": ("<xref:Pots.Fire.Kiln`1.#ctor(System.String)>", "ok"),
    "a member that is gone": ("<xref:Pots.Fire.Kiln`1.Cool>", MISSING),
    "a type that is gone": ("<xref:Pots.Fire.Oven>", MISSING),
    "another library's type": ("<xref:System.String>", GENERATED),
    "a namespace in another language": ("<xref:Glazes>", GENERATED),
    "an API's page": ("[x](../api/Pots.Fire.Kiln-1.yml)", "ok"),
    "one that will not be made": ("[x](/api/Pots.Fire.Oven.html)", MISSING),
    "a redirect": ("---\nredirect_url: gone.html\n---\n", MISSING),
}


@table(("text", "expected"), LINKS)
def test_links(tree, text, expected):
    assert verdict_on(tree, SITE, "docs/guide/a.md", text) == expected


def test_tables_of_contents(tree):
    top = "- href: guide/\n  homepage: guide/b.md\n- href: api/\n- href: gone/\n- uid: guide.b\n- topicUid: guide.c"
    files = {
        "docs/toc.yml": top + "\n- items:\n  - topicHref: gone.md\n  - href: other/toc.yml",
        "docs/other/toc.yml": "items:\n- href: lost.md",
        "docs/guide/toc.md": "# [B](b.md)\n## [B](@guide.b)\n## [C](c.md)",
    }
    assert faults_in(tree, SITE | files) == {
        "docs/toc.yml:4 gone/": "broken",
        "docs/toc.yml:6 guide.c": "broken",
        "docs/toc.yml:8 gone.md": "broken",
        "docs/other/toc.yml:2 lost.md": "broken",
        "docs/guide/toc.md:3 c.md": "broken",
    }


def test_snippet_tags_and_what_is_no_link(tree):
    text = "[!code-cs[](../src/Kiln.cs#heating)]\n\n[!code-cs[](../src/Kiln.cs?name=Cooling)]\n\n> [!NOTE]\n> Ask @jo."
    assert faults_in(tree, SITE | {"docs/index.md": text}) == {"docs/index.md:3 Cooling": "broken"}


def test_a_part_of_microsoft_learn(tree):
    files = {
        ".openpublishing.publish.config.json": '{"dependent_repositories": [{"path_to_root": "samples"}]}',
        "docs/index.md": "[x](/dotnet/core)\n[x](gone.md)\n<xref:elsewhere>\n\n[!code-cs[](~/../samples/a.cs)]",
    }
    assert faults_in(tree, SITE | files) == {
        "docs/index.md:2 gone.md": "broken",
        "docs/index.md:3 elsewhere": "unsure",
        "docs/index.md:5 ~/../samples/a.cs": "unsure",
    }


@pytest.mark.parametrize(
    ("uid", "expected"),
    [("System.String", "skipped placeholder"), ("Glaze.Recipe", "skipped placeholder"), ("Clay.Body", GENERATED)],
)
def test_a_uid_of_a_library_that_a_map_names_is_skipped(tree, uid, expected):
    maps = '["https://learn.microsoft.com/en-us/dotnet/.xrefmap.json", "https://site-a.dev/Glaze/xrefmap.yml"]'
    settings = f'{{"build": {{"content": [{{"files": ["*.md"]}}], "xref": {maps}}}}}'
    assert verdict_on(tree, {"docfx.json": settings}, "a.md", f"<xref:{uid}>") == expected


@pytest.mark.parametrize(("uid", "expected"), [("Pots.Fire.Kiln", "skipped placeholder"), ("guide.gone", MISSING)])
def test_the_source_of_the_api_may_be_elsewhere(tree, uid, expected):
    files = {name: text for name, text in SITE.items() if not name.startswith("src/")}
    assert verdict_on(tree, files, "docs/a.md", f"<xref:{uid}>") == expected


def test_a_translation_may_take_english_files(tree):
    files = {"jp/docfx.json": '{"build": {"content": ["*.md"]}}', "jp/a.md": "[x](b.md) [x](c.md)", "en/b.md": ""}
    assert faults_in(tree, files) == {"jp/a.md:1 b.md": "unsure", "jp/a.md:1 c.md": "broken"}
