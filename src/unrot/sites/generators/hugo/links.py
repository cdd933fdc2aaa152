"""Where a link in a Hugo page leads: as a URL, through a render hook, or as a `ref`."""

from unrot import lazy
from unrot.model import Kind, Outcome, Verdict
from unrot.reasons import Reason
from unrot.sites.generator import Generator, is_found
from unrot.sites.generators.hugo.content import content_of, goldmark
from unrot.sites.generators.hugo.themes import in_site_and_themes, layout_files, themes, with_partials
from unrot.sites.generators.hugo.unpublished import why_a_name_may_be_content, why_it_may_be_content
from unrot.sites.site import ResolvedPath, unsettled
from unrot.sites.spec import per_site
from unrot.sites.templating import arguments
from unrot.urls import paths

_HOOK = lazy.pattern(r"/render-(?:link|image)\.")


@per_site
def _link_hook(site: Generator) -> str | None:
    """The text of any link hook at hand. None if links cannot be going through one."""
    text = "".join(with_partials(site, [path for path in layout_files(site) if _HOOK.search(path)]))
    is_embedded = len(content_of(site).languages) > 1 or goldmark(site).get("renderHooks").is_set
    return text if text or is_embedded or themes(site).absent else None


def find(site: Generator, page: str, link: str, kind: Kind) -> ResolvedPath:
    if kind is Kind.DOCUMENT:
        return find_ref(site, page, link)
    if kind is Kind.UNROOTED:
        return find_argument(site, page, link)
    hook = None if kind is Kind.HTML else _link_hook(site)
    if hook is None:
        return _find_url(site, page, link, kind, gets_base=content_of(site).canonifies_urls)
    return _find_through_hook(site, page, link, kind, hook)


def _find_url(site: Generator, page: str, link: str, kind: Kind, *, gets_base: bool) -> ResolvedPath:
    """`gets_base` says whether Hugo puts the site's base in front of a link from the root."""
    if gets_base and site.base and _is_in_own_folder(site, link):
        resolved = arguments.find_from_root(site, page, link)
    else:
        resolved = site.at_url(page, link, kind, content_of(site).url_of_draft(page))
    if link.startswith("../") and site.address and not site.base and not is_found(resolved):
        # At the root of its host, a browser stops climbing.
        resolved = site.served(paths.join("/", f"{site.url_of(page).rpartition('/')[0]}/{link}"), kind) or resolved
    if not is_found(resolved) and link.startswith("/") and _is_on_netlify(site):
        # Netlify ignores a final slash, and the case of letters.
        resolved = site.served(link.rstrip("/").lower(), kind) or resolved
    return resolved


def _find_through_hook(site: Generator, page: str, link: str, kind: Kind, hook: str) -> ResolvedPath:
    """A hook looks a link up as a page or a resource, and leaves it as a URL if that fails."""
    content, is_rooted = content_of(site), link.startswith("/")
    resolved = None if is_rooted else _find_url(site, page, link, kind, gets_base=True)
    if resolved and is_found(resolved):
        return resolved
    entry = content.entry_of(page)
    keys = content.keys_for(entry, link)
    if in_own_language := content.look_up(keys, entry.language):
        return site.at_file(in_own_language)
    resolved = resolved or _find_url(site, page, link, kind, gets_base=True)
    if is_found(resolved):
        return resolved
    folders = (paths.parent(page), *in_site_and_themes(site, "assets"), *site.statics)
    in_any_language = content.look_up(keys, content.default_language, "")
    if file := in_any_language or site.first_file(paths.join(folder, link) for folder in folders):
        return site.at_file(file)
    if is_rooted and (translated := site.served(content.prefix(entry.language) + link, kind)):
        return translated
    source = site.file_named(page, link)
    if f'"{link}"' in hook:
        return ResolvedPath(source, Verdict.skipped(Reason.PLACEHOLDER, "the link hook gives this word a meaning"))
    names_a_source = link.endswith(".md") and not is_rooted and site.within_contents(source)
    if not names_a_source:
        why = None if paths.suffix_of(link) else site.may_be_made(f"{source}.md")
        return unsettled(source, why) if why else resolved
    why = why_it_may_be_content(site, keys)
    return unsettled(source, why) if why else site.missing(source)


@per_site
def _is_on_netlify(site: Generator) -> bool:
    return any("netlify.toml" in site.tree.entries(folder) for folder in (site.root, site.github.root))


def _is_in_own_folder(site: Generator, link: str) -> bool:
    """A link from the root to any other folder may mean another site on the same host."""
    folder = paths.parent(link.rstrip("/"))
    tops = (*site.statics, *site.contents)
    return link.startswith("/") and folder != "/" and any(site.tree.is_folder(top + folder) for top in tops)


def find_argument(site: Generator, page: str, link: str) -> ResolvedPath:
    return arguments.find_argument(
        site,
        page,
        link,
        in_site_and_themes(site, "assets"),
        absent=themes(site).absent,
        look_up=lambda: find_ref(site, page, link),
    )


def find_ref(site: Generator, page: str, link: str) -> ResolvedPath:
    content = content_of(site)
    entry = content.entry_of(page)
    keys = content.keys_for(entry, link)
    if file := content.look_up(keys, entry.language, content.default_language, ""):
        return site.at_file(file)
    prefixes = dict.fromkeys(map(content.prefix, (entry.language, content.default_language, *content.languages)))
    for key in keys:  # The home page, top sections and taxonomies are pages even if they have no source file.
        if key.count("/") == 1 or content.is_term(key):
            listings = (site.served(prefix + key) for prefix in prefixes)
            if listing := next(filter(None, listings), None):
                return listing
    source = site.file_named(page, link)
    if not paths.suffix_of(source) and not site.tree.is_folder(source):
        source += ".md"
    why = why_it_may_be_content(site, keys)
    if not why and "/" not in link:
        why = why_a_name_may_be_content(site)
    return unsettled(source, why) if why else site.missing(source)


def find_include(site: Generator, page: str, name: str) -> ResolvedPath:
    resolved = site.usual_find_include(page, name)
    if resolved.verdict.outcome is not Outcome.BROKEN:
        return resolved
    content = content_of(site)
    why = why_it_may_be_content(site, content.keys_for(content.entry_of(page), name))
    if not why and themes(site).absent and arguments.files_ending_in(site, name):
        why = f"a shortcode of {themes(site).absent} may look for it in another folder"
    return unsettled(resolved.path, why) if why else resolved


@per_site
def _static_mounts(site: Generator) -> list[tuple[str, str]]:
    """The source and the target of each."""
    mounts = site.settings.get("module", "mounts").items()
    pairs = [(mount.get("source").text(), mount.get("target").text().rstrip("/")) for mount in mounts]
    return [(source, target) for source, target in pairs if target.startswith("static")]


def mounted_file(site: Generator, url: str) -> str | None:
    path = f"static{url}"
    for source, target in _static_mounts(site):
        inner = paths.inside(path, target) if path.startswith(target) else None
        if inner is not None and site.tree.is_file(file := paths.join(site.root, f"{source}/{inner}")):
            return file
    return None
