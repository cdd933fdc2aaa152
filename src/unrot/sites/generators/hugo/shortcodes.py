"""Hugo's shortcodes: the links in their arguments, the files that they include, and the anchors that they make."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Doubt, Kind
from unrot.sites.generator import Generator
from unrot.sites.generators.hugo.content import Entry, content_of
from unrot.sites.generators.hugo.destinations import ANY_SHORTCODE, IN_DESTINATION
from unrot.sites.generators.hugo.themes import files_by_name, in_site_and_themes, themes, with_partials
from unrot.sites.spec import per_site
from unrot.sites.templating import arguments
from unrot.sites.templating.calls import Argument, Call, calls_in, stands_alone, starts_a_destination
from unrot.sites.templating.template import COMMENT, GO, Role, Template, read_template, slugs_around
from unrot.urls import paths

SHORTCODE = lazy.pattern(
    r"""\{\{[<%]\s*+(?P<name>\w[\w./-]*+)"""
    r"""(?P<arguments>(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|(?!/?[>%]\}\})[^"`{]){0,2000}+)/?[>%]\}\}"""
)
_CLOSING = lazy.pattern(r"\{\{[<%]\s*/\s*(\w[\w./-]*)")
# It takes the text between braces in whole runs, which saves 10 ms on Dapr's docs.
_VERBATIM = lazy.pattern(
    r"\{\{[<%]\s*(highlight|code[\w-]*|mermaid|katex|math|comment|text|tab(?=[^{}]*\b(?:code)?lang=))\b[^{}]*?(?<!/)"
    r"[>%]\}\}(?:[^{]++|(?!\{\{[<%]\s*\1\b)\{)*?\{\{[<%]\s*/\s*\1\s*[>%]\}\}"
)
_ESCAPED = lazy.pattern(r"\{\{[<%]/\*(?:(?!\{\{).){0,2000}?\*/[>%]\}\}", re.DOTALL)
_HEADING_WITH_SHORTCODE = lazy.pattern(r"\n#{1,6} (.*\{\{[<%].*)")
_BUILT_IN = {"ref", "relref", "highlight", "youtube", "vimeo", "instagram", "x", "tweet", "gist", "qr", "param"}
_DECORATIONS = {"button", "badge", "icon", "figure", "img", "image", "video", "toc", "children", "section", "br"}
_INCLUDES = lazy.pattern(r"(?i)(?:.*/)?(?:include(?:[_-]?(?:file|md|page|code))?|read[_-]?file)")
_FIXED_FILE = lazy.pattern(r'\{\{-?\s*(?:os\.R|r)eadFile\s+"([^"]+\.md)"[\s|\w.$]*-?\}\}')
_MARKDOWN_NAME = lazy.pattern(r'(?<!partial )(?<!partialCached )"((?!_?index\.)[\w./-]+\.md)"')
_FILE_ARGUMENTS = ("0", "file", "path", "page", "src", "filename")
# These write a `link` out as it is. Hextra's are listed because most sites import it as a module.
_PLAIN_LINK = read_template('<a href="{{ .Get "link" }}">', GO)
_HEXTRA_LINKS = {"card", "badge", "hextra/feature-card", "hextra/hero-button", "hextra/hero-badge"}
_FIGURE = read_template('<a href="{{ .Get "link" }}"><img src="{{ .Get "src" }}"><a href="{{ .Get "attrlink" }}">', GO)


@per_site
def _template(site: Generator, name: str) -> Template | None:
    """A partial's parameters are not the shortcode's, so only its anchors count."""
    file = files_by_name(site).get(f"shortcodes/{name}")
    if file is None:
        return None
    own, *partials = with_partials(site, [file])
    own = _FIXED_FILE.sub("", own)
    template, called = read_template(own, GO), read_template("\n".join(partials), GO)
    rules = [rule._replace(parameters=frozenset()) for rule in called.id_rules]
    return template._replace(ids=template.ids | called.ids, id_rules=template.id_rules + rules)


@per_site
def _may_include(site: Generator, name: str) -> bool:
    """Most shortcodes never do, and then their arguments need not be read for it."""
    template = _template(site, name)
    roles = {use.role for uses in template.uses.values() for use in uses} if template else set()
    pastes_text = template is not None and template.pastes_text
    return bool(Role.FILE in roles or pastes_text or _INCLUDES.fullmatch(name) or _fixed_files(site, name))


def _included(site: Generator, call: Call) -> list[Argument]:
    if not _may_include(site, call.name):
        return []
    template = _template(site, call.name)
    named = [argument for argument in call.arguments if re.fullmatch(r"[^:*{\n]+", argument.value)]
    if template is None:
        is_include = _INCLUDES.fullmatch(call.name)
        return [argument for argument in named if is_include and argument.name in _FILE_ARGUMENTS][:1]
    included = []
    for argument in named:
        roles = {use.role for use in template.uses.get(argument.name, ())}
        is_read = Role.FILE in roles or (Role.PAGE in roles and template.pastes_text)
        # A template that works out which argument to take, as in `.Get (cond …)`, shows no use of any.
        may_be_read = Role.HANDED_ON in roles or template.pastes_text or not template.uses
        is_handed_on = may_be_read and _INCLUDES.fullmatch(call.name)
        # Several arguments may go into one path, and then a bare word is no file's name.
        names_a_file = argument.name in _FILE_ARGUMENTS or re.search(r"\.[a-z]\w*$", argument.value)
        if (is_read or is_handed_on or (template.pastes_text and argument.value.endswith(".md"))) and names_a_file:
            included.append(argument)
    return included[:1]


def includes(site: Generator, masked: MaskedSource) -> Iterator[tuple[int, str]]:
    """Hugo runs the shortcodes in code blocks too."""
    for call in calls_in(masked.text, SHORTCODE, lambda name: _may_include(site, name)):
        yield from ((argument.offset, argument.value.partition("#")[0]) for argument in _included(site, call))
        yield from ((call.start, name) for name in _fixed_files(site, call.name))


@per_site
def _fixed_files(site: Generator, name: str) -> list[str]:
    """The Markdown files that a shortcode always includes, by `readFile` or by handing their names to a partial."""
    file = files_by_name(site).get(f"shortcodes/{name}")
    if file is None:
        return []
    own, *partials = (COMMENT.sub("", text) for text in with_partials(site, [file]))
    handed_on = _MARKDOWN_NAME.findall("\n".join([own, *partials])) if any(map(GO.pastes.search, partials)) else []
    return _FIXED_FILE.findall(own) or [one for one in handed_on if _in_named_folders(site, one)]


def candidates(site: Generator, page: str, name: str) -> list[str]:
    """`readFile` starts at the project or the content, and `GetPage` at the page. A template may add a folder."""
    content = content_of(site)
    entry = content.entry_of(page)
    folders = _include_folders(site).copy()
    folders.insert(1 if name.startswith("/") else 0, paths.parent(page))
    # No page includes itself, though it may have the same name as its part.
    files = [file for folder in folders if (file := paths.join(folder, name)) != page]
    if not site.first_file(files):
        keys = _keys_in_named_folders(site, entry, name)
        keys = keys if name == paths.name_of(page) else content.keys_for(entry, name)[:-1] + keys
        languages = (entry.language, content.default_language, "")
        as_page = content.look_up(keys, *languages) or content.look_up(content.keys_for(entry, name), *languages)
        files += [as_page] if as_page else _in_named_folders(site, name)[:1]
    return files


@per_site
def _include_folders(site: Generator) -> list[str]:
    return [site.root, *site.contents, *in_site_and_themes(site, "assets"), *site.statics]


@per_site
def _in_named_folders(site: Generator, name: str) -> list[str]:
    """The files of this name in a folder that a template mentions, such as `_includes`."""
    return [file for file in arguments.files_ending_in(site, name) if arguments.named_by_templates(site, [file], name)]


def _keys_in_named_folders(site: Generator, page: Entry, name: str) -> list[str]:
    """Each language and each section may have such a folder. The nearest one above the page comes first."""
    ending = paths.join("/", name)
    holders = dict.fromkeys(paths.name_of(file.rpartition(ending)[0]) for file in _in_named_folders(site, name))
    sections = paths.ancestors(paths.parent(page.logical))
    links = (paths.join(section, holder + ending) for section in sections for holder in holders)
    return [content_of(site).keys_for(page, link)[0] for link in links]


def prepare(site: Generator, masked: MaskedSource) -> None:
    if "{{" not in masked.text:
        return
    masked.hide(_VERBATIM)
    masked.hide(_ESCAPED)
    paired = set(_CLOSING.findall(masked.text))
    marked = []
    for call in calls_in(masked.text, SHORTCODE):
        if masked.prose[call.start] == "{":
            _add_anchors(site, masked, call, is_paired=call.name in paired)
            marked += _mark_links(site, masked, call)
    for heading in _HEADING_WITH_SHORTCODE.findall(f"\n{masked.prose}"):
        parts = re.split(ANY_SHORTCODE, re.sub(r"\]\(.*?\)", "", heading))
        masked.ids.update(slug("".join(parts)) for slug in site.slugs)
        if re.search(r"\w", "".join(parts)):
            masked.doubts.append(Doubt("a shortcode in a heading may make it", slugs_around(parts)))
        else:
            masked.doubts.append(Doubt("a heading that is a shortcode may make it"))
    arguments.hide(masked, marked)
    masked.shield(IN_DESTINATION)


def _mark_links(site: Generator, masked: MaskedSource, call: Call) -> list[Argument]:
    if call.name.lower() in ("ref", "relref"):
        if starts_a_destination(call, masked.text) or len(call.arguments) != 1:
            return []
        (name,) = call.arguments
        masked.marks.append((name.offset, name.value, Kind.DOCUMENT, name.value))
        return [name]
    included = _included(site, call)
    call = call._replace(arguments=[argument for argument in call.arguments if argument not in included])
    return arguments.mark_links(masked, call, _known_template(site, call) or _template(site, call.name))


def _known_template(site: Generator, call: Call) -> Template | None:
    """Where nothing in the site replaces it."""
    if call.name not in (*_HEXTRA_LINKS, "figure"):
        return None
    file = files_by_name(site).get(f"shortcodes/{call.name}", "")
    is_hextra = any("hextra" in name for name in themes(site).names)
    if is_hextra and call.name in _HEXTRA_LINKS and not file.startswith(f"{site.root}/layouts/"):
        return _PLAIN_LINK
    if call.name == "figure" and not file and (is_hextra or not themes(site).absent):
        # The built-in figure looks among the assets first.
        in_assets = (paths.join(folder, call.value_of("src")) for folder in in_site_and_themes(site, "assets"))
        return None if site.first_file(in_assets) else _FIGURE
    return None


def _add_anchors(site: Generator, masked: MaskedSource, call: Call, *, is_paired: bool) -> None:
    template, maker = _template(site, call.name), f"the shortcode {call.name}"
    if _included(site, call):
        return
    if template:
        arguments.add_anchors(site, masked, call, template, maker)
        if template.pastes_text:
            masked.doubts.append(Doubt(f"{maker} pastes in other text", pastes_text=True))
    elif call.name.endswith(".inline"):
        masked.doubts.append(Doubt(f"{maker} may make it"))
    elif call.name.lower() not in _BUILT_IN:
        masked.doubts += arguments.doubt_about_titles(call, maker)
        if "tab" in call.name:
            masked.doubts.append(Doubt(f"{maker} may make it", r"tabs?\b.*|tabset.*"))
        # One that wraps text or shows a link adds no heading of its own.
        shows_a_link = any(argument.name in ("link", "href", "title", "image") for argument in call.arguments)
        is_small = call.name in _DECORATIONS or shows_a_link or arguments.MEDIA.search(call.value_of("src"))
        if stands_alone(call, masked.prose) and not is_paired and not is_small:
            masked.doubts.append(Doubt(f"{maker}, whose template is not here, may make it", pastes_text=True))
