"""Includes: PyMdown's snippets, include-markdown, Jinja's include under macros, `{! file !}` and `{* file *}`."""

import re

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Kind
from unrot.sites.generator import Generator
from unrot.sites.generators.mkdocs.settings import extension, extensions, plugin, plugins
from unrot.sites.include_marks import at_part, drop_marks_within, in_code, mark_file, mark_part, with_includes
from unrot.sites.includes import names_found
from unrot.sites.site import ResolvedPath, unsettled
from unrot.sites.spec import Includes, per_site
from unrot.urls import paths

_MOST_MISTAKES = 20  # More missing snippets than this are missing on purpose.
_OPTIONAL = "check_paths is off, and this site leaves many snippets out on purpose"
_NAME = r"""(?:https?://[^"'\n]+|[^"':;\n][^"':\n]*)"""
_LISTED = r"[\w./-]+\.\w+"
_PART = r"(?::[\w:,-]*)?"
_SNIPPET = lazy.signed(
    rf"""^[ \t]*-+8<-+[ \t]+["']({_NAME}){_PART}["']$"""
    # In the block form, each line down to the closing scissors names a file.
    rf"""|^[ \t]*({_LISTED}){_PART}$(?=(?:\n[ \t]*+(?:{_LISTED}{_PART}|;.*)?){{0,50}}\n[ \t]*-+8<-+$)""",
    re.MULTILINE,
    signs=("8<",),
)
_JINJA = lazy.pattern(r"""\{%-?\s*include(?:-markdown\s+| +)["']([^"'\n]+)["'](?!\s*(?:ignore missing|[~+]))""")
# Under mdx_include, a range of lines may follow the name: `{! main.py[ln:1-7] !}`.
_EXCLAIMED = lazy.signed(r"(?<!\\)\{![>+-]? *([^\s!{}|\[]+)(?=[^{}\n]{0,200}!\})", signs=("{!",))
_STARRED = lazy.signed(r"^\{\* +(\S+)(?=.*\*\}$)", re.MULTILINE, signs=("{*",))
# MkDocs has no such syntax, but it is what a project's own hook usually looks for.
_COMMENTED = lazy.signed(r"^<!-- ?include:? +([\w./-]+\.md) *-->", re.MULTILINE, signs=("<!--include", "<!-- include"))
_MAY_INCLUDE = lazy.signed(
    r"8<|\{!|\{%-?\s*include|<!-- ?include", signs=("8<", "{!", "{%", "<!--include", "<!-- include")
)
_CODE_INCLUDES = lazy.pattern(r"<!--codeinclude-->.{0,5000}?<!--/codeinclude-->", re.DOTALL)
_DESTINATION = lazy.pattern(r"\]\(([^\s()]+)\)")
_SECTION = lazy.pattern(r":([a-zA-Z][\w-]*)")
_RAW = lazy.pattern(r"\{%-?\s*raw\b.*?(?:endraw|\Z)", re.DOTALL)


@per_site
def _bases(site: Generator) -> list[str]:
    """Each kind of include has its own base. Any will do here, since the build may also start in another folder."""
    root = site.root
    top = site.tree.repository_root(root) or root
    bases = extension(site, "pymdownx.snippets", "base_path").texts() + plugin(site, "macros", "include_dir").texts()
    for name in ("markdown_include.include", "mdx_include"):
        bases += extension(site, name, "base_path").texts()
    folders = [paths.join(start, base) for base in bases if not base.startswith("$") for start in (root, top)]
    return [paths.parent(folder) if site.tree.is_file(folder) else folder for folder in folders]


def _candidates(site: Generator, page: str, name: str) -> list[str]:
    root, beside = site.root, paths.parent(page)
    folders = [*_bases(site), root, site.contents[0], beside, site.tree.repository_root(root) or root]
    if not plugins(site).keys().isdisjoint(("include-markdown", "codeinclude")) and name.startswith(("./", "../")):
        folders.insert(0, beside)
    return [paths.join(folder, name) for folder in folders]


def _listed(site: Generator, masked: MaskedSource) -> list[tuple[int, str]]:
    """To search for each kind in turn takes 4 ms on knative's docs, and for all of them in one pattern 11 ms."""
    kinds = (_SNIPPET, _JINJA, _EXCLAIMED, _COMMENTED)
    return sorted(found for pattern in kinds for found in names_found(pattern, masked))


INCLUDES = Includes(_MAY_INCLUDE, _candidates, listed=_listed)


def find_include(site: Generator, page: str, name: str) -> ResolvedPath:
    resolved = site.usual_find_include(page, name)
    if site.tree.is_file(resolved.path):
        return resolved
    if re.search(r"[*\[]", name):
        return unsettled(resolved.path, "the include-markdown plugin expands this pattern")
    if _are_optional(site):
        return unsettled(resolved.path, _OPTIONAL)
    # The build makes an ignored file under whichever base it is meant for.
    whys = (site.may_be_made(file) for file in _candidates(site, page, name) if site.tree.is_folder(paths.parent(file)))
    why = next(filter(None, whys), None)
    return unsettled(resolved.path, why) if why else resolved


@per_site
def _are_optional(site: Generator) -> bool:
    """Unless `check_paths` is on, a snippet that is missing brings nothing. Generated pages use that as a hook."""
    if extension(site, "pymdownx.snippets", "check_paths").text().lower() == "true":
        return False
    names = ((page, match[1]) for page in site.urls for match in _SNIPPET.finditer(site.tree.text(page)) if match[1])
    missing = {name for page, name in names if not site.first_file(_candidates(site, page, name))}
    return len(missing) > _MOST_MISTAKES


@per_site
def appended_files(site: Generator) -> list[str]:
    """The snippets that end every page, with those that they include."""
    names = extension(site, "pymdownx.snippets", "auto_append").texts()
    home = f"{site.contents[0]}/index.md"
    return with_includes(site, [file for name in names if (file := site.first_file(_candidates(site, home, name)))])


def mark_includes(site: Generator, page: str, masked: MaskedSource) -> None:
    """Includes are replaced before Markdown is parsed, so they count in code too, but only if they are turned on."""
    has_snippets = "pymdownx.snippets" in extensions(site)
    has_jinja = not plugins(site).keys().isdisjoint(("macros", "include-markdown"))
    has_exclaimed = any("include" in name for name in extensions(site))
    for pattern, is_on in ((_SNIPPET, has_snippets), (_JINJA, has_jinja), (_EXCLAIMED, has_exclaimed)):
        if not is_on and pattern is not _SNIPPET:
            drop_marks_within(masked, pattern)
        is_escaped = pattern is _JINJA and ("endraw" in masked.text or "render_macros" in masked.front_matter)
        if is_on and not is_escaped:
            for match in in_code(pattern, masked):
                mark_file(masked, match)
    for match in _SNIPPET.finditer(masked.text) if has_snippets else ():
        name = match[1] or match[2]
        section = _SECTION.match(masked.text, match.end(match.lastindex or 0))
        if section and site.first_file(_candidates(site, page, name)):
            mark_part(masked, section.start(1), name, section[1])
    for match in _STARRED.finditer(masked.prose) if "markdown_include_variants" in extensions(site) else ():
        mark_file(masked, match)
    drop_marks_within(masked, _RAW)
    drop_marks_within(masked)


def mark_code_includes(masked: MaskedSource) -> None:
    """Between the comments of the codeinclude plugin, each link stands for its file's text."""
    for block in _CODE_INCLUDES.finditer(masked.prose):
        for link in _DESTINATION.finditer(masked.prose, *block.span()):
            masked.marks.append((link.start(1), link[1], Kind.INCLUDE, link[1]))
    masked.edit(_CODE_INCLUDES)


def find_section(site: Generator, page: str, name: str, section: str) -> ResolvedPath:
    file = site.usual_find_include(page, name).path
    start = re.search(rf"-8<-+[ \t]+\[[ \t]*(?i:start)[ \t]*:[ \t]*{re.escape(section)}[ \t]*\]", site.tree.text(file))
    if not start and _are_optional(site):
        return unsettled(file, _OPTIONAL)
    return at_part(file, is_there=bool(start), marker=f"--8<-- [start:{section}]")
