from support import tiny_sites
from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on, verdicts_in
from support.tables import table


def book(summary):
    return {"book.toml": "[book]", "src/SUMMARY.md": f"- [A](a.md)\n{summary}", "src/b.md": ""}


def preprocessor(name):
    return book("- [B](b.md)") | {"book.toml": f"[preprocessor.{name}]"}


PRINTED = book("") | {"book.toml": "[output.pandoc.profile.pdf]\noutput-file = 'kiln.pdf'"}
OF_RUST = book("") | {"book.toml": "[output.html]\ngit-repository-url = 'https://github.com/rust-lang/nomicon'"}
CASES = {
    "one of Rust's books leads to its library": (OF_RUST, "src/a.md", "[x](../std/index.html)", "skipped offline"),
    "but not from inside the book": (OF_RUST, "src/s/a.md", "[x](../std/index.html)", MISSING),
    "another book's neighbours are not known": (book(""), "src/a.md", "[x](../std/index.html)", GENERATED),
    "a preprocessor leaves a plain page sure": (preprocessor("cmdrun"), "src/a.md", "[x](#y)", NO_ANCHOR),
    "and its folders": (preprocessor("cmdrun"), "src/a.md", "[x](gide/b.md)", MISSING),
    "but not one that calls it": (preprocessor("cmdrun"), "src/a.md", "[x](#y)\n\n<!-- cmdrun ls -->", GENERATED),
    "an id in a preprocessor's name": (preprocessor("trpl-listing"), "src/a.md", "[x](#listing-1)", GENERATED),
    "a page that git would ignore": (book("") | {".gitignore": "*.html"}, "src/a.md", "[x](c.html)", MISSING),
    "an address that a preprocessor fills in": (
        preprocessor("version"),
        "src/a.md",
        "[x]({{#API_URL}}/kiln/index.html)",
        "skipped placeholder",
    ),
    "a file that another renderer makes": (PRINTED, "src/a.md", "[x](kiln.pdf)", GENERATED),
    "but no other file": (PRINTED, "src/a.md", "[x](klin.pdf)", MISSING),
    "another version": (book(""), "src/a.md", "[x](/master/)", GENERATED),
    "a term": (book(""), "src/a.md", "[x](#smart-pointer)\n\nsmart pointer\n  : It points.", "ok"),
    "an admonition": (preprocessor("admonish"), "src/a.md", "[x](#admonition-note)", GENERATED),
    "a rule of mdbook-spec": (preprocessor("spec") | {"src/b.md": "r[items.fn]"}, "src/a.md", "[x](items.fn)", "ok"),
    "a chapter with a title": (book('- [B](b.md "Title")'), "src/a.md", "[x](b.md)", "ok"),
    "a chapter by reference": (book("- [B][b]\n\n[b]: b.md"), "src/a.md", "[x](b.md)", "ok"),
    "a chapter in a comment": (book("\n<!--\n- [B](b.md)\n-->"), "src/a.md", "[x](b.md)", MISSING),
    "a fragment that is redirected": (
        book("") | {"book.toml": "[output.html.redirect]\n'/a.html#old' = 'b.html'"},
        "src/a.md",
        "[x](#old)",
        "ok",
    ),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_the_tiny_site(tree):
    assert verdicts_in(tree, tiny_sites.MDBOOK) == tiny_sites.MDBOOK.links


def test_includes_and_their_anchors_are_links(tree):
    helpers = [
        "include c.rs:one",
        "include c.rs:2:",
        "rustdoc_include c.rs:two",
        "playground d.rs editable",
        "include e.rs:one",
    ]
    text = "```rust\n" + "".join(f"{{{{#{helper}}}}}\n" for helper in helpers) + "\\{{#include f.rs}}\n```\n"
    files = book("") | {
        "src/a.md": f"{text}<!-- {{{{#include g.rs}}}} -->",
        "src/c.rs": "// ANCHOR: one",
        "src/b.md": text,
    }
    assert faults_in(tree, files) == dict.fromkeys(["src/a.md:4 two", "src/a.md:5 d.rs", "src/a.md:6 e.rs"], "broken")


def test_redirect_targets_and_extra_files_are_links(tree):
    redirects = '"/s/x.html" = "../a.html"\n"/s/y.html" = "a.html"\n"/z.html" = "a.html#gone"'
    files = book("") | {"book.toml": f'[output.html]\nadditional-css = ["a.css"]\n[output.html.redirect]\n{redirects}'}
    expected = ["book.toml:2 a.css", "book.toml:5 a.html", "book.toml:6 a.html#gone"]
    assert faults_in(tree, files | {"src/a.md": ""}) == dict.fromkeys(expected, "broken")


def test_a_redirect_may_lead_to_another_of_rusts_books(tree):
    settings = OF_RUST["book.toml"] + "\nredirect = {'/s/x.html' = '../../book/a.html'}"
    assert faults_in(tree, OF_RUST | {"book.toml": settings, "src/a.md": ""}) == {}


def test_a_redirect_to_a_fragment_stays_on_its_page(tree):
    redirects = "[output.html.redirect]\n'/b.html#old' = '#new'\n'/b.html#older' = '#gone'"
    files = book("- [B](b.md)") | {"book.toml": redirects, "src/a.md": "", "src/b.md": "# New"}
    assert faults_in(tree, files) == {"book.toml:3 #gone": "broken"}
