"""For each form of redirect: whether a site can use it, how it names addresses, and how its file is edited."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from unrot.redirects.writers import lines, pages, spelling, tables, yaml_text
from unrot.redirects.writers import text as edits
from unrot.redirects.writers.spelling import Move
from unrot.redirects.writers.text import File, Splice, Unwritable
from unrot.sites.addresses import Addresses, Ending
from unrot.sites.generator import Generator
from unrot.sites.redirect import APPLIED_BY_A_HOST, Form, Redirect
from unrot.urls import paths

Pairs: TypeAlias = Sequence[tuple[str, str]]


def _without_line(site: Addresses, file: File, rule: Redirect) -> Splice:
    return edits.without_line(file.text, tables.offset_of(file, rule))


class Writer(NamedTuple):
    spell: Callable[[Addresses, Move], tuple[str, str]]
    add: Callable[[Addresses, File, Pairs], list[Splice]]
    example: str  # one rule, to be filled with the old and the new address in quotes
    remove: Callable[[Addresses, File, Redirect], Splice] = _without_line
    key: str = ""  # for a form that lives in the new page: its name there


def _in_text(add: Callable[[str, Pairs], list[Splice]]) -> Callable[[Addresses, File, Pairs], list[Splice]]:
    return lambda site, file, pairs: add(file.text, pairs)


def _in_front_matter(key: str, spell: Callable[[Addresses, Move], tuple[str, str]] = spelling.as_alias) -> Writer:
    return Writer(
        spell,
        lambda site, file, pairs: pages.add_to_front_matter(file, key, [old for old, _ in pairs]),
        f"{key}: [{{old}}]",
        lambda site, file, rule: pages.remove_from_front_matter(file, key, rule.written.text()),
        key,
    )


def _in_brackets(form: Form, spell: Callable[[Addresses, Move], tuple[str, str]], example: str) -> Writer:
    return Writer(spell, partial(tables.add, form), example, tables.remove)


def _add_to_rediraffe(site: Addresses, file: File, pairs: Pairs) -> list[Splice]:
    if file.path.endswith(".py"):
        return tables.add(Form.REDIRAFFE, site, file, pairs)
    # The settings come from the checkout, and could name any file in it.
    if paths.suffix_of(file.path) != "txt" and "redirect" not in paths.name_of(file.path):
        raise Unwritable("it does not look like a list of redirects")
    return lines.add_to_rediraffe_file(file.text, pairs)


def _remove_from_rediraffe(site: Addresses, file: File, rule: Redirect) -> Splice:
    return (tables.remove if file.path.endswith(".py") else _without_line)(site, file, rule)


_PERMANENT = '{{ "source": {old}, "destination": {new}, "permanent": true }},'
WRITERS = {
    Form.HUGO_ALIASES: _in_front_matter("aliases", spelling.for_hugo),
    Form.ZOLA_ALIASES: _in_front_matter("aliases")._replace(example="aliases = [{old}]"),
    Form.QUARTO_ALIASES: _in_front_matter("aliases"),
    Form.REDIRECT_FROM: _in_front_matter("redirect_from"),
    Form.PAGE_ALIASES: Writer(
        spelling.for_antora,
        lambda site, file, pairs: pages.add_page_aliases(file, [old for old, _ in pairs]),
        ":page-aliases: {plain_old}",
        lambda site, file, rule: pages.remove_page_alias(
            file, file.path.rpartition("/pages/")[2].removesuffix(".adoc")
        ),
        "page-aliases",
    ),
    Form.REDIRECT_MAPS: Writer(
        spelling.for_mkdocs,
        lambda site, file, pairs: yaml_text.add_to_plugin(file.text, "redirects", "redirect_maps", pairs),
        "{old}: {new}",
    ),
    Form.GITBOOK: Writer(
        spelling.for_gitbook,
        lambda site, file, pairs: yaml_text.add_pairs(file.text, yaml_text.composed(file.text), "redirects", pairs),
        "{old}: {new}",
    ),
    Form.BOOK_TOML: Writer(spelling.for_mdbook, _in_text(lines.add_to_book_toml), "{old} = {new}"),
    Form.DOCUSAURUS: _in_brackets(Form.DOCUSAURUS, spelling.for_docusaurus, "{{ from: {old}, to: {new} }},"),
    Form.REREDIRECTS: _in_brackets(Form.REREDIRECTS, spelling.for_reredirects, "{old}: {new},"),
    Form.REDIRAFFE: Writer(spelling.for_rediraffe, _add_to_rediraffe, "{old}: {new},", _remove_from_rediraffe),
    Form.ASTRO: _in_brackets(Form.ASTRO, spelling.for_astro, "{old}: {new},"),
    Form.NEXT: _in_brackets(Form.NEXT, spelling.as_routes, _PERMANENT),
    Form.MINTLIFY: _in_brackets(Form.MINTLIFY, spelling.for_mintlify, '{{ "source": {old}, "destination": {new} }},'),
    Form.VERCEL: _in_brackets(Form.VERCEL, spelling.on_vercel, _PERMANENT),
    Form.FIREBASE: _in_brackets(
        Form.FIREBASE, spelling.on_host, '{{ "source": {old}, "destination": {new}, "type": 301 }},'
    ),
    Form.AZURE: _in_brackets(
        Form.AZURE, spelling.on_host, '{{ "route": {old}, "redirect": {new}, "statusCode": 301 }},'
    ),
    Form.REDIRECTS_FILE: Writer(spelling.on_host, _in_text(lines.add_to_redirects_file), "{plain_old} {plain_new} 301"),
    Form.NETLIFY_TOML: Writer(
        spelling.on_host,
        _in_text(lines.add_to_netlify_toml),
        "[[redirects]]\nfrom = {old}\nto = {new}",
        lambda site, file, rule: lines.remove_from_netlify_toml(file.text, tables.offset_of(file, rule)),
    ),
    Form.APACHE: Writer(spelling.on_apache, _in_text(lines.add_to_htaccess), "Redirect 301 {old} {new}"),
}


class Place(NamedTuple):
    """Where new rules go."""

    form: Form
    file: str = ""  # empty for a form that lives in the new page
    lacks: str = ""  # what the user has to set up before rules there have any effect


_BUILT_IN = {"Zola": Form.ZOLA_ALIASES, "Quarto": Form.QUARTO_ALIASES, "Antora": Form.PAGE_ALIASES}
_HOST_FILES = {
    "_redirects": Form.REDIRECTS_FILE,
    "netlify.toml": Form.NETLIFY_TOML,
    "vercel.json": Form.VERCEL,
    "firebase.json": Form.FIREBASE,
}


def place_for(site: Addresses) -> Place:
    """Where the site has most of its working rules. Failing that, the generator's own way, and then a host's file."""
    if site.is_routed_by_script:
        return Place(Form.REDIRECTS_FILE, "", "them under alias in its settings")
    used = Counter(
        Place(rule.form, "" if WRITERS[rule.form].key else rule.written.position.file if rule.written.position else "")
        for rule in site.rules
        if rule.form in WRITERS and (rule.form not in APPLIED_BY_A_HOST or _is_for_this_site(site, rule))
    )
    own = _own_place(site.generator) if site.generator else None
    for place, _ in used.most_common():
        if own and own.form is place.form and (own.lacks or not place.file):
            return own._replace(lacks="") if WRITERS[own.form].key else own
        if place.file or WRITERS[place.form].key:
            return place
    if own and not own.lacks:
        return own
    return next(_host_places(site), own or Place(Form.REDIRECTS_FILE, "", "a host that reads a file _redirects"))


def _is_for_this_site(site: Addresses, rule: Redirect) -> bool:
    """A host's file at the top of a repository may belong to another site in it."""
    position = rule.written.position
    if position and paths.inside(position.file, site.site.root):
        return True
    return site.follow(rule.old, rule).ending in (Ending.PAGE, Ending.NOTHING) and site.has_first_step(rule.new)


def _host_places(site: Addresses) -> Iterator[Place]:
    tree, generator = site.site.tree, site.generator
    with_rules = {rule.written.position.file for rule in site.rules if rule.written.position}
    for folder in site.host.folders:
        for name, form in _HOST_FILES.items():
            # A host reads `_redirects` from the built site, so it must lie where the build copies it from.
            is_read = name != "_redirects" or folder in (generator.statics if generator else [site.site.root])
            if is_read and tree.is_file(file := f"{folder}/{name}") and file not in with_rules:
                yield Place(form, file)


def _own_place(site: Generator) -> Place | None:
    def settings_file(*names: str) -> str:
        files = [f"{site.root}/{name}" for name in names]
        return site.first_file(files) or files[0]

    if site.name in _BUILT_IN:
        return Place(_BUILT_IN[site.name])
    match site.name:
        case "Hugo":
            is_off = site.settings.get("disableAliases").is_on()
            return Place(Form.HUGO_ALIASES, "", "disableAliases turned off" if is_off else "")
        case "Jekyll":
            listed = [*site.settings.get("plugins").texts(), *site.settings.get("gems").texts()]
            in_gemfile = re.search(r"(?m)^[^#\n]*jekyll-redirect-from", site.tree.text(f"{site.root}/Gemfile"))
            is_on = "jekyll-redirect-from" in listed or in_gemfile
            return Place(Form.REDIRECT_FROM, "", "" if is_on else "the plugin jekyll-redirect-from")
        case "Eleventy":
            from unrot.sites.generators.eleventy.pages import pages_of

            return Place(Form.REDIRECT_FROM) if pages_of(site).redirect_templates else None
        case "MkDocs":
            from unrot.sites.generators.mkdocs.settings import plugins

            options = plugins(site).get("redirects")
            file = options.position.file if options and options.position else settings_file("mkdocs.yml", "mkdocs.yaml")
            return Place(Form.REDIRECT_MAPS, file, "" if options else "the plugin mkdocs-redirects, as redirect_maps")
        case "mdBook":
            return Place(Form.BOOK_TOML, settings_file("book.toml"))
        case "GitBook":
            return Place(Form.GITBOOK, settings_file(".gitbook.yaml", ".gitbook.yml"))
        case "Mintlify":
            return Place(Form.MINTLIFY, settings_file("docs.json", "mint.json"))
        case "Sphinx":
            return _place_in_sphinx(site)
        case "Docusaurus":
            from unrot.sites.generators.docusaurus.settings import redirect_options

            lacks = "" if redirect_options(site) else "the plugin @docusaurus/plugin-client-redirects"
            return Place(Form.DOCUSAURUS, tables.file_of(Form.DOCUSAURUS, site), lacks)
        case "Astro Starlight":
            return Place(Form.ASTRO, tables.file_of(Form.ASTRO, site))
        case "Nextra" | "Fumadocs":
            is_static = site.settings.get("output").text() == "export"
            return None if is_static else Place(Form.NEXT, tables.file_of(Form.NEXT, site))
    return None


def _place_in_sphinx(site: Generator) -> Place:
    conf = f"{site.root}/conf.py"
    code = re.sub(r"(?m)#.*", "", site.tree.text(conf))
    if "sphinxext.rediraffe" in code:
        name = site.settings.child("rediraffe_redirects").known_text()
        return Place(Form.REDIRAFFE, paths.join(site.root, name) if name else conf)
    lacks = "" if "sphinx_reredirects" in code else "the extension sphinx-reredirects, as redirects"
    return Place(Form.REREDIRECTS, conf, lacks)
