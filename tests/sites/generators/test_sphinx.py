from support import tiny_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, detail_on, faults_in, verdict_on, verdicts_in
from support.tables import table


def site(code):
    return {"conf.py": f"project = 'T'\n{code}", "drafts/b.rst": ".. _there:\n\nB\n=\n"}


CASES = {
    "another project may hold the label": (
        {"conf.py": "extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {'py': ('https://a.dev/', None)}"},
        "a.rst",
        ":ref:`x`",
        GENERATED,
    ),
    "a conf.py that is not Sphinx's": ({"conf.py": "DEBUG = 1", "b.md": ""}, "a.md", "[x](b)", MISSING),
    "an empty one beside index.rst is": ({"conf.py": "", "index.rst": ""}, "a.rst", ".. toctree::\n\n   gone", MISSING),
    "a label in another document": (site(""), "a.rst", ":ref:`there`", "ok"),
    "unless that is excluded": (site("exclude_patterns = ['drafts']"), "a.rst", ":ref:`there`", NO_ANCHOR),
    "by a list that grows": (
        site("exclude_patterns = []\nexclude_patterns += ['drafts']"),
        "a.rst",
        ":ref:`there`",
        NO_ANCHOR,
    ),
    "but not under a condition": (
        site("exclude_patterns = []\nif x: exclude_patterns.append('drafts')"),
        "a.rst",
        ":ref:`there`",
        "ok",
    ),
    "unknown extensions": (site("extensions = load()"), "a.rst", ":ref:`gone`", GENERATED),
    "unknown extra files": (
        site("html_extra_path = load()"),
        "a.rst",
        ".. raw:: html\n\n   <a href='c.pdf'>x</a>",
        GENERATED,
    ),
    "settings in Python 2": (site("print 'x'"), "a.rst", ":doc:`drafts/b`", "ok"),
    "an image in any format": (site("") | {"pic.v2.svg": ""}, "a.rst", ".. image:: pic.v2.*", "ok"),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, tiny_sites.SPHINX) == tiny_sites.SPHINX.links


MYST = "extensions = ['myst_parser', 'sphinx_design']\n"
INTERSPHINX = "extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {'clay': ('https://a.dev/', None)}\n"
AUTODOC = "extensions = ['sphinx.ext.autodoc']\n"
UNDEFINED = "broken undefined-reference"
GLOSSARY = {"g.rst": ".. glossary::\n\n   Bisque\n   *Biscuit* : key\n      Fired once.\n"}


def toctree(entry, option=""):
    return f".. toctree::\n   {option}\n\n   {entry}\n"


def labels(*names):
    return {"l.rst": "".join(f".. _{name}:\n\nT\n=\n\n" for name in names)}


GALLERY = site(
    "extensions = ['sphinx_gallery.gen']\nsphinx_gallery_conf = {'examples_dirs': 'ex', 'gallery_dirs': 'auto'}"
) | {"ex/fire/plot_kiln.py": "", ".gitignore": "auto/"}
STATIC = site("html_static_path = ['own']\nhtml_logo = 'x/logo.png'") | {"own/a.png": ""}
IN_RST = {
    "a file that conf.py writes": (site("open('a.svg', 'w').write('')"), ".. image:: a.svg", GENERATED),
    "but not one that it only uses": (site("html_logo = 'a.svg'\nout.write('')"), ".. image:: a.svg", MISSING),
    "a static file": (STATIC, "`x <_static/a.png>`_", "ok"),
    "a static image that is gone": (STATIC, "`x <_static/b.png>`_", MISSING),
    "a logo is copied there": (STATIC, "`x <_static/logo.png>`_", GENERATED),
    "and so are a theme's styles": (STATIC, "`x <_static/b.css>`_", GENERATED),
    "and its folders": (STATIC, "`x <_static/icons/b.png>`_", GENERATED),
    "a gallery's page": (GALLERY, ":doc:`auto/fire/plot_kiln`", "ok"),
    "a gallery's folder": (GALLERY, toctree("auto/fire/index"), "ok"),
    "a gallery's URL": (GALLERY, "`x <auto/fire/plot_kiln.html>`_", "ok"),
    "a gallery's label": (GALLERY, ":ref:`sphx_glr_auto_fire_plot_kiln.py`", "ok"),
    "a page with no script": (GALLERY, ":doc:`auto/fire/plot_oven`", MISSING),
    "a label with no script": (GALLERY, ":ref:`sphx_glr_auto_fire_plot_oven.py`", NO_ANCHOR),
    "a script's first picture": (GALLERY, ".. image:: auto/fire/images/sphx_glr_plot_kiln_001.png", "ok"),
    "a later one": (GALLERY, ".. image:: auto/fire/images/sphx_glr_plot_kiln_002.png", GENERATED),
    "a picture with no script": (GALLERY, ".. image:: auto/fire/images/sphx_glr_plot_oven_002.png", MISSING),
    "a misspelt word": (site(INTERSPHINX) | labels("fire"), ":ref:`fireup` :ref:`fire`", NO_ANCHOR),
    "unless the project writes it": (site(INTERSPHINX) | labels("fire"), ":ref:`fireup` :ref:`fire` fireup", GENERATED),
    "a word too many": (site(INTERSPHINX) | labels("slow-fire"), ":ref:`slow-fire-old` :ref:`slow-fire`", NO_ANCHOR),
    "a term of Python's": (site(INTERSPHINX.replace("clay", "python")), ":term:`iterable`", "skipped offline"),
    "unless Python is not mapped": (site(INTERSPHINX), ":term:`iterable`", GENERATED),
    "an extra file": (site("html_extra_path = ['x/key.html']") | {"x/key.html": ""}, "`x <key.html>`_", "ok"),
    "a file for language models": (site("extensions = ['sphinx_llm.txt']"), "`x <llms.txt>`_", GENERATED),
    "an include that conf.py tests for": (
        site("extensions = ['sphinx_selective_exclude.eager_only']\nexists('NEWS.rst')"),
        ".. only:: news\n\n   .. include:: NEWS.rst",
        GENERATED,
    ),
    "an entry": (site(""), toctree("drafts/b"), "ok"),
    "with a title and a suffix": (site(""), toctree("B </drafts/b.rst>"), "ok"),
    "a mistyped entry": (site(""), toctree("drafts/c"), MISSING),
    "in a mistyped folder": (site("def setup(app): pass"), toctree("drats/b"), MISSING),
    "an excluded entry": (site("exclude_patterns = ['drafts/*']"), toctree("drafts/b"), MISSING),
    "a star stays in its folder": (site("exclude_patterns = ['*b.rst']"), toctree("drafts/b"), "ok"),
    "a glob": (site(""), toctree("drafts/?", ":glob:"), "ok"),
    "a glob that matches nothing": (site(""), toctree("draft/*", ":glob:"), MISSING),
    "a glob that is not switched on": (site(""), toctree("drafts/*"), MISSING),
    "an entry that an extension writes": (site("extensions = ['autoapi.extension']"), toctree("autoapi/x"), GENERATED),
    "or the Makefile": (site("") | {"Makefile": "gen -o cli/"}, toctree("cli/run"), GENERATED),
    "a role takes no suffix": (site(""), ":doc:`drafts/b.rst`", MISSING),
    "a label with no space": (site(""), ":ref:`text<there>`", "ok"),
    "a numbered figure": (site("") | {"f.rst": ".. table:: T\n   :name: tab\n"}, ":numref:`No. %s <tab>`", "ok"),
    "a target with an address is no label": (site("") | {"f.rst": ".. _x: https://a.dev"}, ":ref:`x`", NO_ANCHOR),
    "nor is an example": (site("") | {"f.rst": "So::\n\n   .. _x:\n"}, ":ref:`x`", NO_ANCHOR),
    "a term": (site("") | GLOSSARY, ":term:`biscuit`", "ok"),
    "a label is no term": (site("") | GLOSSARY, ":term:`there`", NO_ANCHOR),
    "a title": (site("extensions = ['sphinx.ext.autosectionlabel']"), ":ref:`B`", "ok"),
    "a title that needs its document": (
        site("extensions = ['sphinx.ext.autosectionlabel']\nautosectionlabel_prefix_document = True"),
        ":ref:`B`",
        NO_ANCHOR,
    ),
    "a label in a docstring": (site(AUTODOC) | {"m.py": '"""\n.. _kiln:\n"""'}, ":ref:`kiln`", "ok"),
    "which only autodoc reads": (site("") | {"m.py": '"""\n.. _kiln:\n"""'}, ":ref:`kiln`", NO_ANCHOR),
    "autodoc alone casts no doubt": (site(AUTODOC), ":ref:`kiln`", NO_ANCHOR),
    "unless the module is elsewhere": (site(AUTODOC) | {"f.rst": ".. automodule:: far"}, ":ref:`kiln`", GENERATED),
    "a gallery makes only its own labels": (site("extensions = ['sphinx_gallery.gen']"), ":ref:`kiln`", NO_ANCHOR),
    "and has those of its headers": (
        site("extensions = ['sphinx_gallery.gen']") | {"examples/README.txt": ".. _kiln:"},
        ":ref:`kiln`",
        "ok",
    ),
    "or a label that it names so": (site("extensions = ['sphinx_gallery.gen']"), ":ref:`sphx_glr_a.py`", GENERATED),
    "another project may join the words with dots": (
        site(INTERSPHINX) | labels("io-clay"),
        ":ref:`io.clay`",
        GENERATED,
    ),
    "with no other project, dots are a typo": (site("") | labels("io-clay"), ":ref:`io.clay`", NO_ANCHOR),
    "a typo is not another project's": (site(INTERSPHINX) | labels("firing"), ":ref:`fring`", NO_ANCHOR),
    "but a short word may be": (site(INTERSPHINX) | labels("patch"), ":ref:`match`", GENERATED),
    "and so may another version": (site(INTERSPHINX) | labels("v-3.1"), ":ref:`v-3.2`", GENERATED),
    "a renamed label": (site(INTERSPHINX) | labels("kiln-guide"), ":ref:`kiln`", NO_ANCHOR),
    "unless many labels come from elsewhere": (
        site(INTERSPHINX) | labels("kiln-guide") | {"u.rst": " ".join(f":ref:`x{number}`" for number in range(60))},
        ":ref:`kiln`",
        GENERATED,
    ),
    "unless that one is in use": (site(INTERSPHINX) | labels("kiln-guide"), ":ref:`kiln` :ref:`kiln-guide`", GENERATED),
    "the project's own prefix": (
        site(INTERSPHINX) | labels(*(f"pot-{x * 3}" for x in "abcde")),
        ":ref:`pot-z`",
        NO_ANCHOR,
    ),
    "a term that narrows another project's": (
        site(INTERSPHINX) | {"g.rst": ".. glossary::\n\n   slow cooling kiln\n      x"},
        ":term:`cooling kiln`",
        GENERATED,
    ),
    "another project by name": (site(INTERSPHINX), ":doc:`clay:index`", "skipped offline"),
    "a project that is not mapped": (site(INTERSPHINX), ":doc:`caly:index`", MISSING),
    "a lost include": (site(""), ".. include:: gone.inc", MISSING),
    "a lost listing": (site(""), ".. literalinclude:: /gone.py", MISSING),
    "a lost table": (site(""), ".. csv-table::\n   :file: gone.csv", MISSING),
    "a card's label": (site(""), ".. card:: T\n   :link: gone\n   :link-type: ref", NO_ANCHOR),
    "a card's document": (site(""), ".. card:: T\n   :link: drafts/b\n   :link-type: doc", "ok"),
    "a name that the epilog lacks": (site("rst_epilog = '.. _a: https://a.dev'"), "a_ b_", UNDEFINED),
    "an epilog that only a build knows": (site("rst_epilog = load()"), "b_", "unsure undefined-reference"),
}


@table(("files", "text", "expected"), IN_RST)
def test_restructuredtext(tree, files, text, expected):
    assert verdict_on(tree, files, "a.rst", text) == expected


IN_MYST = {
    "an entry": ("```{toctree}\n:hidden:\nB <drafts/b>\n```", "ok"),
    "a mistyped entry after YAML": (":::{toctree}\n---\nmaxdepth: 1\n---\ndrafts/c\n:::", MISSING),
    "in a list": ("- ```{figure} gone.png\n  ```", MISSING),
    "a role in a title": ("```{admonition} See {doc}`gone`\n```", MISSING),
    "a card in a grid": ("::::{grid}\n:::{grid-item-card}\n:link: gone\n:link-type: doc\n:::\n::::", MISSING),
    "an unknown directive that holds others": ("````{tab-set-code}\n```{literalinclude} gone.py\n```\n````", MISSING),
    "an include": ("```{include} gone.md\n```", MISSING),
    "reStructuredText": ("```{eval-rst}\n.. note:: :ref:`gone`\n```", NO_ANCHOR),
    "an example is not read": ("````md\n```{include} gone.md\n```\n````\n[x](drafts/b)", "ok"),
    "nor is a comment": ("<!--\n```{toctree}\ngone\n```\n-->\n% {doc}`gone`\n\n[x](drafts/b)", "ok"),
    "code in a nested list hides nothing": ("* - ````md\n    ```\n    ````\n\n[x](gone.md)", MISSING),
    "a link that is left as written": ("[x](drafts/b.html){.external}", "ok"),
    "a document's name climbs no higher than the sources": ("[x](../drafts/b)", "ok"),
    "a known directive makes no anchor": ("```{glossary}\n```\n\n[x](#gone)", NO_ANCHOR),
}


@table(("text", "expected"), IN_MYST)
def test_myst(tree, text, expected):
    assert verdict_on(tree, site(MYST), "a.md", text) == expected


def test_a_markdown_link_may_name_a_class(tree):
    files = site("extensions = ['myst_parser', 'sphinx.ext.autodoc']") | {
        "m.py": "class Kiln:\n    fire = 1",
        "a.md": "[](#Kiln) [](#m.Kiln.fire) [](#fire) [](#Oven)",
    }
    assert faults_in(tree, files) == {"a.md:1 #fire": "broken", "a.md:1 #Oven": "broken"}


def test_a_slug_is_not_looked_for_in_other_projects(tree):
    files = site(INTERSPHINX + "extensions += ['myst_parser']\nmyst_heading_anchors = 2") | {
        "a.md": "# Top\n[x](#gone-heading) [](#glaze.Wheel) [](#clay.Wheel)"
    }
    assert faults_in(tree, files) == {"a.md:2 #gone-heading": "broken", "a.md:2 #glaze.Wheel": "unsure"}


def test_a_slug_function_may_respell_a_heading(tree):
    files = site(MYST + "myst_heading_slug_func = own") | {
        "a.md": "[x](b.md#Slow_Fire) [x](b.md#Fast_Fire)",
        "b.md": "# Slow fire",
    }
    assert faults_in(tree, files) == {"a.md:1 b.md#Slow_Fire": "unsure", "a.md:1 b.md#Fast_Fire": "broken"}


def test_text_among_the_examples_is_read_as_part_of_the_gallery(tree):
    files = {
        ".git/HEAD": "",
        "doc/conf.py": "project = 'T'\nsphinx_gallery_conf = {'gallery_dirs': 'auto'}",
        "doc/index.rst": "",
        "examples/plot_a.py": "",
        "examples/a.rst": ".. image:: /auto/images/sphx_glr_plot_a_001.png\n\n:doc:`/auto/plot_a` :doc:`/gone`",
    }
    assert faults_in(tree, files) == {"examples/a.rst:3 /gone": "broken"}


def test_a_label_with_a_colon_is_no_url(tree):
    files = site(MYST + "myst_url_schemes = {'wiki': 'https://a.dev/{{path}}'}") | {
        "a.md": "(howto:fire)=\n# T\n[x](howto:fire) [x](howto:glaze) [x](wiki:Kiln) [x](tel:123)"
    }
    assert faults_in(tree, files) == {"a.md:3 howto:glaze": "broken"}


def test_the_doubt_names_the_inventory(tree):
    assert detail_on(tree, site(INTERSPHINX), "a.rst", ":ref:`x`") == "the intersphinx inventory of clay may hold it"


def test_includes_share_names_and_may_lack_their_part(tree):
    files = site("rst_epilog = '.. include:: /links.inc'") | {
        "links.inc": ".. _one: https://a.dev/1",
        "more.inc": ".. _two: https://a.dev/2",
        "m.py": "# start\ndef fire(): ...",
        "a.rst": "one_ two_ three_\n\n.. include:: more.inc\n"
        ".. literalinclude:: m.py\n   :start-after: # start\n   :end-before: # end\n   :pyobject: fire",
    }
    assert faults_in(tree, files) == {"a.rst:1 three_": "broken", "a.rst:6 # end": "broken"}


def test_the_links_in_the_settings(tree):
    code = (
        "extensions = ['sphinx_reredirects']\nroot_doc = 'home'\nhtml_logo = 'logo.png'\nhtml_favicon = 'gone.ico'\n"
        "redirects = {'old/a': '../home.html', 'old/b': 'home.html'}\nrediraffe_redirects = 'moved.txt'"
    )
    files = site(code) | {
        "home.rst": "`x <old/a.html>`_ `y <x.html>`_",
        "logo.png": "",
        "moved.txt": '# old new\nx.rst y.rst\ny.rst "home.rst"\nz.rst lost.rst',
    }
    assert faults_in(tree, files) == dict.fromkeys(
        ["conf.py:5 gone.ico", "conf.py:6 home.html", "moved.txt:4 lost.rst"], "broken"
    )


def test_a_static_stylesheet_lies_beside_those_of_the_theme(tree):
    assert faults_in(tree, site("html_static_path = ['own']") | {"own/a.css": '@import url("theme.css");'}) == {}


def test_sources_may_lie_below_the_settings(tree):
    files = {"conf.py": "project = 'T'", "user/index.rst": ":doc:`/a` :doc:`/b`", "user/a.rst": "", "dev/index.rst": ""}
    assert faults_in(tree, files) == {"user/index.rst:1 /b": "broken"}
