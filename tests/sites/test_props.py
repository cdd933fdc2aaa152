import pytest

from support.generators import GENERATED, MISSING, verdict_on

FILES = {
    "mkdocs.yml": "site_name: Kiln",
    "docs/index.md": "# Kiln",
    "docs/assets/shelf.png": "",
    "docs/log/index.md": "# Log",
    "docs/log/cover.png": "",
    "docs/guide/cone.png": "",
    "examples/fire.py": "",
    "examples/kiln.tsx": "",
}
PROPS = {
    "beside the page": ('<Shot src="cone.png" />', "ok"),
    "a page": ('<Tile to="/log/" />', "ok"),
    "from a folder that the component knows": ('<Code src="fire.py" />', "ok"),
    "from a folder that the theme knows": ("---\nimage: shelf.png\n---", "ok"),
    "a page from a folder above": ("---\nlinks: [log/index.md#log]\n---", "ok"),
    "for a page higher up": ("---\nimage: ../../../assets/shelf.png\n---", GENERATED),
    "code from the project's folder": ('<Source src="./examples/kiln.tsx" />', "ok"),
    "behind an alias": ("---\nimage: ~/assets/shelf.png\n---", "ok"),
    "missing beside the page": ('<Shot src="./shelf.png" />', MISSING),
    "missing among its like": ("---\nimage: /assets/gone.png\n---", MISSING),
    "only another page has it": ("---\ncover: cover.png\n---", MISSING),
    "a missing page": ('<Tile href="/gone/" />', MISSING),
    "from a folder that is nowhere here": ('<Shot src="/cdn/a.png" />', GENERATED),
    "a link in a lead": ("---\nlead: >\n  See the\n  [log](/gone/).\n---", MISSING),
    "an image in a banner": ('---\nhero: {html: <img src="/assets/gone.png">}\n---', MISSING),
    "no code or relative path in a lead": ("---\nlead: Use `[a](/gone/)`, [b](gone.md), [c](/log/)\n---", "ok"),
    "a name": ('<Api href="useState" />', GENERATED),
}


@pytest.mark.parametrize(("text", "expected"), PROPS.values(), ids=PROPS)
def test_props(tree, text, expected):
    assert verdict_on(tree, FILES | {".git/HEAD": ""}, "docs/guide/a.md", text) == expected


MODULES = {
    "./a.tsx": "ok",
    "./a": "ok",
    "./a.js": "ok",
    "./b": "ok",
    "./c.config": "ok",
    "./gone": MISSING,
    "./a.css": MISSING,
    "./no-index": MISSING,
    "./made": GENERATED,
    "./node_modules/a/b.css": GENERATED,
}


@pytest.mark.parametrize(("name", "expected"), MODULES.items())
def test_modules(tree, name, expected):
    files = dict.fromkeys(["a.tsx", "b/index.js", "c.config.mjs", "no-index/a.js", ".git/HEAD"], "")
    assert verdict_on(tree, files | {".gitignore": "made.js"}, "page.mdx", f"import a from '{name}'") == expected
