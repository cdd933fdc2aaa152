"""How a generator is described. `Generator` applies a spec to one site, and says what happens without each hook."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar

from unrot.extract.content import Content, Syntax
from unrot.extract.masked_source import MaskedSource
from unrot.model import Anchors, Doubt, Kind, Link
from unrot.sites.redirect import OwnRedirects, Redirect
from unrot.sites.settings.value import Setting
from unrot.sites.site import ResolvedPath
from unrot.sites.tree import Tree

if TYPE_CHECKING:
    from unrot.sites.generator import Generator

Slug: TypeAlias = Callable[[str], str]
Edit: TypeAlias = Callable[[bytes], bytes]
_Key = ParamSpec("_Key")
_Result = TypeVar("_Result")


class Decides(Enum):
    """What a setting decides, and so which misses are unsure while it is unknown."""

    PREFIX = auto()  # how some URLs start: a URL whose end names one of those pages
    URLS = auto()  # any URL
    STATICS = auto()  # the folders that are copied: a URL of a file
    CONTENTS = auto()  # the folder of pages: any URL, and the links of files that might lie in that folder


class Dependence(NamedTuple):
    setting: Setting
    decides: Decides
    prefix: str = ""  # under `Decides.PREFIX`, the one that the pages were given for want of the real one


class Layout(NamedTuple):
    """What a site's settings say about it as a whole. Folders are absolute."""

    contents: Sequence[str]  # folders of pages, the main one first
    statics: Sequence[str] = ()  # folders that are copied to the site's root
    templates: Sequence[str] = ()
    address: str = ""  # where it is published: a URL, or only a path
    has_own_routes: bool = False  # whether `doubt`, and not a URL's path, says which folder could supply it
    doubts: Sequence[Doubt] = ()  # what may add anchors to any page
    depends_on: Sequence[Dependence] = ()  # list them all: the known ones are passed over


class Includes(NamedTuple):
    pattern: re.Pattern[str]  # with one group that matches: the included file's name
    candidates: Callable[["Generator", str, str], list[str]] | None = None  # for a page and a name; else beside it
    are_fences: bool = False  # An include that is itself a fence is looked for in code too.
    # Each include's offset and name, where the pattern alone cannot tell. It then only spares pages that have none.
    listed: Callable[["Generator", MaskedSource], Iterable[tuple[int, str]]] | None = None


class Globs(NamedTuple):
    """Entries of a page's table of contents that stand for many pages. Each is on a line of its own."""

    sign: str  # a text that every page with a glob holds
    root: Callable[["Generator", str], str]  # for a page, the folder that a glob with a leading slash counts from
    matches: Callable[["Generator", str, str], list[str]]  # for a page and a glob, the files


class NavigationLink(NamedTuple):
    """A setting that points at something: an entry of a sidebar, a logo, the target of a redirect."""

    setting: Setting  # It is passed over unless it is known text with a position.
    kind: Kind = Kind.LINK  # A full URL is taken as one, whatever this says.
    destination: str = ""  # if it differs from the setting's text, as under a sidebar's `base`


class GeneratorSpec(NamedTuple):
    """A hook takes the site first. `page` and `path` are files, and a URL is a decoded path from the site's root."""

    name: str
    read_settings: Callable[[Tree, str], Setting]  # given the folder with the marker; may raise `Unreadable`
    layout: Callable[["Generator"], Layout]
    # Each URL with its source file, which is empty if it has none. A file's first URL is its own.
    # The site's own redirects come this way too. Of two entries for one URL, the first counts.
    publish: Callable[["Generator"], Iterable[tuple[str, str] | Redirect]]
    has_one_url_a_page: bool = False  # whether a page's further URLs are only those that another build would give it
    is_routed_by_script: bool = False  # whether its addresses are fragments, which no host sees
    links_name_files: bool = False  # whether `find` also finds a folder, or a file that is no page
    yields_to_outer_site: bool = False  # whether another generator publishes a copy of it that lies among its pages
    # Whether the folder is such a site, where a marker is not proof enough.
    is_here: Callable[[Tree, str], bool] | None = None
    is_a_guess: bool = False
    has_unreadable_settings: bool = False  # whether it stands in for a generator whose settings cannot be parsed
    is_often_left_over: bool = False  # whether projects keep its settings after they have moved to another generator
    # Pages whose suffix is not read in other folders.
    extra_pages: Callable[["Generator"], Iterable[str]] | None = None

    # Finding a link's target.
    find: Callable[["Generator", str, str, Kind], ResolvedPath] | None = None  # see `Site.find`
    find_label: Callable[["Generator", str, str, str, Kind], ResolvedPath | None] | None = None  # see `Site`
    # The labels that a link may name, each with the file that holds it. An editor offers them as completions.
    labels: Callable[["Generator"], Mapping[str, str]] | None = None
    # The file that an include names in a page. Without it, the first of `Includes.candidates` that exists.
    find_include: Callable[["Generator", str, str], ResolvedPath] | None = None
    mounted_file: Callable[["Generator", str], str | None] | None = None  # at a URL, ahead of pages and statics
    doubt: Callable[["Generator", str], str | None] | None = None  # why a URL with no source may be there
    may_be_made: Callable[["Generator", str], str | None] | None = None  # why the build may make a missing path
    adds_base: bool = False  # to a Markdown link that starts with a slash
    uncopied: Sequence[str] = ()  # suffixes that a static folder does not publish as they are
    partials_among_templates: bool = False  # whether Markdown in a folder of templates is included in pages

    # Links in files that are no pages, such as settings and sidebars. Each of those files becomes a document.
    navigation: Callable[["Generator"], Iterable[NavigationLink]] | None = None
    # As `find`, but given the navigation file. Without it, the link counts as one on the home page.
    find_in_navigation: Callable[["Generator", str, str, Kind], ResolvedPath] | None = None

    # What the site uses although no link names it. `unrot unused` lists neither kind.
    # Whether it may show or list this page by itself, as an automatic sidebar does. Without the hook, it may.
    lists_page: Callable[["Generator", str], bool] | None = None
    # Whether it may use this image or download. Without the hook, it uses those in its folders of templates.
    uses_file: Callable[["Generator", str], bool] | None = None

    # Reading a page.
    read: Callable[["Generator", str, str, bytes, Syntax], Content] | None = None  # see `Site.read`
    prepare: Callable[["Generator", str, MaskedSource], None] | None = None  # masks the dialect's own syntax
    rewrite: Callable[["Generator", str, Link], Link | None] | None = None  # None drops the link
    includes: Includes | None = None
    is_rst: Callable[["Generator", str], bool] | None = None  # whether it reads this `.txt` file as reST
    mdx_suffixes: Sequence[str] = ("mdx",)
    # What the hooks take from this page's text for other pages, besides front matter and includes.
    shared_facts: Callable[["Generator", str, str], Hashable] | None = None

    # A page's anchors.
    slugs: Callable[["Generator"], Sequence[Slug]] | None = None  # several, where a version leaves the rule in doubt
    heading_ids: Callable[["Generator", Content], Iterable[str]] | None = None
    adjust_anchors: Callable[["Generator", Anchors], Anchors] | None = None  # of a page that is not HTML
    repeat_separator: str = "-"
    footnote_ids: Sequence[str] = ()  # with {} for the footnote's label or number

    # Editing links and moving files.
    own_redirects: Callable[["Generator"], OwnRedirects | None] | None = None
    has_literal_image_paths: bool = False  # whether it takes an image's path as written, with no percent-decoding
    globs: Globs | None = None
    # Given the old and the new path of a file or a folder, the two paths that each translation of it would have.
    translations: Callable[["Generator", str, str], Iterable[tuple[str, str]]] | None = None
    # Given the site after a move, a navigation file's text and each folder's new path: the text that follows the move.
    follow_folders: Callable[["Generator", bytes, Callable[[str], str | None]], bytes] | None = None
    # Given the site before a move and each file's new path: the program files that may link to pages, with their edit.
    follow_in_code: Callable[["Generator", Callable[[str], str]], Iterable[tuple[str, Edit]]] | None = None


def per_site(
    compute: Callable[Concatenate["Generator", _Key], _Result],
) -> Callable[Concatenate["Generator", _Key], _Result]:
    """Works a value out once for each site and any further arguments. This is where a generator keeps its tables."""

    @wraps(compute)
    def remembered(site: "Generator", /, *arguments: _Key.args, **named: _Key.kwargs) -> _Result:
        # Most calls have no argument, and to build a key would make them take 0.29 µs in place of 0.12.
        key = (compute, *arguments, *named.items()) if arguments or named else compute
        if key not in site.remembered:
            site.remembered[key] = compute(site, *arguments, **named)
        result: _Result = site.remembered[key]
        return result

    return remembered
