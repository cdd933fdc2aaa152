"""The crawl's pure rules."""

from support.tables import table
from unrot.crawler.folding import fold
from unrot.crawler.page_notes import PageNote, is_marked_as_generated, marks_in
from unrot.crawler.pages import Pages
from unrot.crawler.sampling import Brought, Sampler
from unrot.crawler.scope import prefix_for
from unrot.crawler.traps import is_date
from unrot.crawler.url_forms import Sort, form_of
from unrot.model import Occurrence, Verdict
from unrot.reasons import Reason
from unrot.run.pipeline import Fault

SITE = "https://site-a.dev"
HASH = "3f2a9c1d" * 5

SCOPES = {
    "a home page that leads to a first page": ("/", "/docs/intro/", "/"),
    "a folder without its slash": ("/docs", "/docs/intro/", "/docs/"),
    "a page": ("/docs/a.html", "/docs/a.html", "/docs/"),
    "a page that leads deeper": ("/docs/index.html", "/docs/en/a.html", "/docs/"),
    "a language before the folder": ("/docs/", "/en/docs/intro/", "/en/docs/"),
    "a folder that has moved": ("/docs/latest/", "/docs/3.2/intro/", "/docs/3.2/"),
    "a folder that leads to the top": ("/docs/", "/", "/"),
    "a slash in the query": ("/?to=/a/", "/?to=/a/", "/"),
}


@table(("typed", "final", "scope"), SCOPES)
def test_the_scope_comes_from_what_was_typed(typed, final, scope):
    assert prefix_for(SITE + typed, SITE + final) == SITE + scope


def test_only_another_site_narrows_a_whole_host():
    assert prefix_for("http://site-a.dev/", "https://www.site-a.dev/en/a/") == "https://www.site-a.dev/"
    assert prefix_for(f"{SITE}/", "https://site-b.dev/tool/intro/") == "https://site-b.dev/tool/"


FORMS = {
    "a product": ("/product/7", Sort.CONTENT),
    "a post by its number": ("/?p=7", Sort.CONTENT),
    "a later page of a thread": ("/viewtopic.php?f=2&t=7&start=20", Sort.CONTENT),
    "an article about diffs": ("/docs/diff/usage", Sort.UNKNOWN),
    "a download with a revision": ("/a.pdf?rev=7", Sort.CONTENT),
    "a download under its hash": (f"/files/{HASH}/tool", Sort.CONTENT),
    "a company's history": ("/about/history", Sort.UNKNOWN),
    "a folder": ("/list?dir=photos", Sort.UNKNOWN),
    "an order by its number": ("/status?order=1234", Sort.UNKNOWN),
    "a letter of an index": ("/list?c=m", Sort.UNKNOWN),
    "a cursor": ("/list?next=abc", Sort.UNKNOWN),
    "a way out": ("/out?redirect=https://site-b.dev/", Sort.UNKNOWN),
    "a sort order": ("/list?sort=price&page=2", Sort.ARRANGED),
    "a folder listing's order": ("/pub/?C=N;O=D", Sort.ARRANGED),
    "a way back": ("/login?next=%2Fa", Sort.ARRANGED),
    "an old revision": ("/index.php?title=A&oldid=7", Sort.HISTORICAL),
    "a history": ("/wiki/A?action=history", Sort.HISTORICAL),
    "a file at a commit": (f"/tree/package.json?id={HASH}", Sort.HISTORICAL),
    "a commit": ("/tool/commit/3f2a9c1", Sort.HISTORICAL),
}


@table(("url", "sort"), FORMS)
def test_what_a_url_says(url, sort):
    assert form_of(SITE + url).sort is sort


MARKS = {
    "a meta element": ({"noindex", "follow"}, "", {"noindex"}),
    "a header": (set(), "NoIndex, nofollow", {"noindex", "nofollow"}),
    "none": ({"none"}, "", {"noindex", "nofollow"}),
    "none as a value": ({"max-image-preview", "none"}, "", set()),
    "a header for another robot": (set(), "googlebot: noindex\nunrot: nofollow", {"nofollow"}),
}


@table(("words", "header", "marks"), MARKS)
def test_marks(words, header, marks):
    assert marks_in(frozenset(words), header) == marks


MARKED = {
    "a view": ("/a?do=index", {"noindex"}, False, True),
    "a view with no mark": ("/a?do=index", set(), False, False),
    "an owner's hidden page": ("/2024/thanks", {"noindex", "nofollow"}, True, False),
    "a wiki's special page": ("/wiki/Spezial:Suche", {"noindex", "nofollow"}, True, True),
    "a wiki's user page": ("/wiki/User:Ann", {"noindex"}, True, False),
}


@table(("url", "marks", "names_content", "expected"), MARKED)
def test_a_mark_needs_the_url_to_agree(url, marks, names_content, expected):
    assert is_marked_as_generated(SITE + url, frozenset(marks), names_content=names_content) is expected


DATES = {
    "a month": ("/cal/2031/03", True),
    "a month in one number": ("/?m=203103", True),
    "an article of a month": ("/2031/03/48213", False),
    "a product whose number is a year's": ("/product/2031", False),
}


@table(("url", "expected"), DATES)
def test_dates(url, expected):
    assert is_date(SITE + url) is expected


# Each page has a title, a canonical and a digest.
COPIES = {
    "a view": ({"/a": ("A", "", 1), "/a?x=1": ("Reply", "/a", 2)}, {"/a?x=1": "/a"}),
    "a print version": ({"/a": ("A", "", 1), "/print/a": ("A, to print", "/a", 2)}, {"/print/a": "/a"}),
    "equal bytes": ({"/a/index.html": ("A", "", 1), "/a/": ("A", "", 1)}, {"/a/index.html": "/a/"}),
    "a fragment that is no route": ({"/a": ("A", "", 1), "/a#/b": ("A", "", 2)}, {"/a#/b": "/a"}),
    "a route of an app": ({"/#/b": ("Home", "", 2)}, {}),
    "a placeholder": ({f"/{name}": ("Soon", "", 1) for name in "abcde"}, {}),
    "every page names the home page": ({"/a": ("Home", "/", 1), "/?p=2": ("Home", "/", 2)}, {}),
    "posts name their list": ({"/blog/": ("Blog", "", 1), "/blog/a": ("A, Blog", "/blog/", 2)}, {}),
    "two pages name each other": ({"/a": ("A", "/b", 1), "/b": ("A", "/a", 2)}, {}),
    "the canonical was not read": ({"/a?x=1": ("A", "/a", 1)}, {}),
}


@table(("read", "originals"), COPIES)
def test_copies(read, originals):
    pages = Pages(set())
    pages.add(f"{SITE}/", PageNote("Home", digest=99))
    for url, (title, canonical, digest) in read.items():
        pages.add(SITE + url, PageNote(title, canonical and SITE + canonical, digest=digest))
    assert pages.originals({}) == {SITE + copy: SITE + original for copy, original in originals.items()}


FOLDS = {
    "shared with the original": (["copy /x", "post /x"], ["post /x"], []),
    "only on copies": (["copy /x", "copy2 /x"], ["copy /x"], []),
    "a place in the page itself": (["copy #x", "post #x", "diff #x"], ["post #x"], []),
    "on two real pages": (["other /x", "post /x"], ["other /x", "post /x"], []),
    "also on a generated page": (["diff /x", "post /x"], ["post /x"], []),
    "only on a generated page": (["diff /x", "post /y"], ["post /y"], ["diff /x"]),
}


@table(("places", "kept", "noted"), FOLDS)
def test_folding(places, kept, noted):
    faults = [
        Fault(
            page + link if link.startswith("#") else link,
            Verdict.broken(Reason.NOT_FOUND),
            Occurrence(page, 1, 1, link),
        )
        for page, link in map(str.split, places)
    ]
    folded = fold(faults, {"copy": "post", "copy2": "post"}, {"diff"})
    assert [[f"{one.at.source} {one.at.link}" for one in part] for part in folded] == [kept, noted]


SAMPLES = {
    "old revisions": ("/a{}?oldid=7", Brought.GENERATED_PAGE, 5),
    "old revisions that are files": ("/a{}?oldid=7", Brought.NO_PAGE, 5),
    "an option whose pages are marked": ("/w?id={}&do=index", Brought.GENERATED_PAGE, 10),
    "an option whose pages are real": ("/w?id={}&do=show", Brought.REAL_PAGE, 600),
    "an option whose links are dead": ("/w?id={}&do=show", Brought.NO_PAGE, 600),
    "a list that is only linked in one order": ("/list?sort=name&page={}", Brought.GENERATED_PAGE, 600),
    "ever new shapes": ("/w?oldid=1&do={:c}", Brought.GENERATED_PAGE, 500),
}


@table(("pattern", "brought", "requests"), SAMPLES)
def test_sampling(pattern, brought, requests):
    sampler, made = Sampler(500, set()), 0
    for number in range(0x4E00, 0x4E00 + 600):
        address = SITE + pattern.format(number)
        family = sampler.family_of(address)
        if family and not sampler.has_room(family):
            continue
        made += 1
        if family:
            sampler.take(address)
        if sampler.awaits(address):
            sampler.learn(address, brought)
    assert made == requests


def test_an_option_is_a_revision_if_its_hash_has_a_page_of_its_own():
    sampler = Sampler(500, {f"{SITE}/dir", f"{SITE}/doc"})
    paths = [
        f"/info/{HASH[:10]}",
        f"/dir?ci={HASH}",
        f"/doc?key={HASH[::-1]}",
        f"/doc?id={HASH[:12]}",
        f"/new?s={HASH}",
    ]
    assert [path for path in paths if sampler.is_view(SITE + path)] == [f"/dir?ci={HASH}"]


def test_filters_combine_only_if_each_works_alone():
    sampler = Sampler(500, set())
    queries = ["colour=red", "size=m", "book=3", "colour=red&size=m", "book=3&chapter=4", "colour=red&size=s"]
    queries.append("id=7&colour=red&size=m")
    assert [query for query in queries if sampler.is_view(f"{SITE}/?{query}")] == ["colour=red&size=m"]
