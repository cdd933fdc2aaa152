"""What a Hugo site may publish without a source file here: from an adapter, a module, a theme or a template."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.generators.hugo.content import content_of
from unrot.sites.generators.hugo.themes import in_site_and_themes, layout_files, themes, with_partials
from unrot.sites.generators.hugo.unrolling import computed_lines
from unrot.sites.settings.data import front_matter
from unrot.sites.settings.value import ABSENT
from unrot.sites.spec import per_site
from unrot.sites.templating.arguments import MEDIA
from unrot.urls import paths

_THEME_FOLDERS = lazy.pattern(r"/(?:(?:s?css|js|lib|(?:web)?fonts|favicons|icons|svg|images|img)/|[^/]*$)")


class _AbsentMount(NamedTuple):
    """A folder of the site whose files come from outside the checkout."""

    top: str  # content or static
    inner: str
    why: str


@per_site
def _makers(site: Generator) -> list[tuple[re.Pattern[str], str]]:
    """The paths from the top of the content that something could supply, each with the reason."""
    mounted = ((_at_or_below(mount.inner), mount.why) for mount in _absent_mounts(site))
    return [(re.compile(pattern, re.IGNORECASE), why) for pattern, why in (*_adapters(site), *mounted)]


@per_site
def _absent_mounts(site: Generator) -> list[_AbsentMount]:
    mounts = []
    for module in site.settings.get("module", "imports").items():
        targets = [mount.get("target").text().strip("/") for mount in module.get("mounts").items()]
        for top, _, inner in (target.partition("/") for target in targets):
            # To add one mount to a theme, a site must list all of its usual folders again. Those bring no pages.
            if top in ("content", "static") and (inner or "layouts" not in targets):
                mounts.append(_AbsentMount(top, inner, f"the module {module.get('path').text()} may supply it"))
    for mount in site.settings.get("module", "mounts").items():
        top, _, inner = mount.get("target").text().strip("/").partition("/")
        source = paths.join(site.root, mount.get("source").text())
        if top in ("content", "static") and inner and not (site.tree.entries(source) or site.tree.is_file(source)):
            why = f"it is mounted from {mount.get('source').text()}, which is not here"
            mounts.append(_AbsentMount(top, inner, why))
    return mounts


def _at_or_below(path: str) -> str:
    return re.escape(re.sub(r"(?:/_?index)?\.md$|^/$", "", f"/{path}")) + "(?:/.*)?"


def _adapters(site: Generator) -> Iterator[tuple[str, str]]:
    """An adapter makes pages below its folder, and files only if it calls `AddResource`."""
    for entry in content_of(site).entries:
        if re.fullmatch(r"_content(?:\.[\w-]+)?\.gotmpl", paths.name_of(entry.logical)):
            text = site.tree.text(entry.path)
            folder = re.escape(entry.logical.rpartition("/")[0])
            ending = "" if "AddResource" in text else r"(?<!\.png)(?<!\.jpg)(?<!\.jpeg)(?<!\.gif)(?<!\.svg)(?<!\.webp)"
            why = f"the content adapter {paths.inside(entry.path, site.root) or entry.path} may make it"
            yield f"{folder}/(?:{'|'.join(_path_patterns(text))}).*{ending}", why


def _path_patterns(adapter: str) -> list[str]:
    """For the start of each page's path, from the literal text in it. Empty where the path is all worked out."""
    starts = []
    for value in re.findall(r'"path"\s+(\S+(?:\s+"[^"]*")?)', adapter):
        if value.startswith("$") and (assigned := re.findall(rf"{re.escape(value.split()[0])}\s*:?=\s*(.*)", adapter)):
            value = assigned[0] if len(assigned) == 1 else ""
        literal = re.match(r'\(?(?:(?:printf?|path\.Join)\s+)?"/?([^"]*)', value)
        first, *others = re.split(r"%[\d.]*[a-z]", literal[1].replace(" ", "-")) if literal else [""]
        later = (f"(?>.*?{re.escape(text.rstrip('/'))})" for text in others)
        starts.append(re.escape(first.rstrip("/")) + "".join(later))
    return starts or [""]


def why_it_may_be_content(site: Generator, keys: list[str]) -> str | None:
    """`keys` are the paths from the top of the content that a link may mean."""
    return next((why for pattern, why in _makers(site) if any(map(pattern.fullmatch, keys))), None)


@per_site
def why_a_name_may_be_content(site: Generator) -> str | None:
    """Hugo finds a bare name in any folder, so also in one that is not here."""
    targets = (mount.inner for mount in _absent_mounts(site) if mount.top == "content")
    folder = next((target for target in targets if not target.endswith(".md")), None)
    return None if folder is None else f"it may be in a mounted folder that is not here, such as content/{folder}"


@per_site
def _patterned_sections(site: Generator) -> tuple[str, ...]:
    return tuple({url.partition(":")[0].rpartition("/")[0] + "/" for url in site.urls.values() if ":" in url})


def why_it_may_exist(site: Generator, url: str) -> str | None:
    content = content_of(site)
    first, _, rest = url[1:].partition("/")
    language, path = (first.lower(), f"/{rest}") if first.lower() in content.languages else ("", url)
    return _why_hugo_may_make(site, url, path) or _why_a_source_may_be_made(site, language, path)


def _why_a_source_may_be_made(site: Generator, language: str, path: str) -> str | None:
    content = content_of(site)
    for mount in content.mounts:
        inner = paths.inside(path, mount.target or "/")
        if inner is not None and mount.language in (language, content.default_language):
            source = paths.join(mount.folder, inner)
            sources = [source] if paths.suffix_of(source) else [source, f"{source}.md"]
            if why := next(filter(None, map(site.may_be_made, sources)), None):
                return why
    return None


def _why_hugo_may_make(site: Generator, url: str, path: str) -> str | None:
    """`path` is the URL without its language."""
    content = content_of(site)
    if _is_in_a_bundle(site, url) and MEDIA.search(url):
        return None
    if why := why_it_may_be_content(site, [path]):
        return why
    if name := _template_that_redirects(site, url):
        return f"the template {name} may redirect it"
    if re.search(r"/page/\d+$|/(?:_print|llms)|/index\.(?!png|jpg|svg)\w+$", url):
        return "Hugo makes this page"
    if content.is_term(path) and _terms_may_differ(site):
        return "Hugo may make this page for a taxonomy"
    if f"{path}/".startswith(_patterned_sections(site)):
        return "its section's permalink pattern is not fully known"
    if paths.suffix_of(url) in ("", "html", "md") or _is_in_a_bundle(site, url):
        return None
    if site.first_file(assets + url for assets in in_site_and_themes(site, "assets")):
        return "a template may publish it from the assets"
    folder = paths.parent(url)
    is_ours = folder != "/" and any(site.tree.is_folder(one + folder) for one in (*site.statics, *site.contents))
    if themes(site).absent and not is_ours and _THEME_FOLDERS.match(url):
        return f"{themes(site).absent} may supply it"
    return None


def _template_that_redirects(site: Generator, url: str) -> str | None:
    for start in paths.ancestors(url):
        for pattern, name in _redirects(site).get(start, ()):
            if re.fullmatch(pattern, url):
                return name
    return None


@per_site
def _redirects(site: Generator) -> dict[str, list[tuple[str, str]]]:
    """Many sites have a template write their host's `_redirects` file. Its patterns, by their fixed start."""
    rules: dict[str, list[tuple[str, str]]] = {}
    for file in layout_files(site):
        if "redirects" in paths.name_of(file):
            for source in _redirected(site, "\n".join(with_partials(site, [file]))):
                start, star, _ = source.partition("*")
                pattern = re.sub(r":\w+", "[^/]+", re.escape(start.rstrip("/"))) + (".*" if star else "")
                fixed = paths.join("/", re.sub(r"[^/]*[:*].*", "", source))
                rules.setdefault(fixed, []).append((pattern, paths.name_of(file)))
    return rules


def _redirected(site: Generator, template: str) -> Iterator[str]:
    """The paths that the template spells out, and those that it takes from a list in the pages' front matter."""
    lines = "\n".join([template, *computed_lines(template)])
    for source, rest in re.findall(r"(?m)^[ \t]*(/[^\s{*][^\s{]*)[ \t]+(.*)", lines):
        if not re.search(r"\s404\b", rest):
            yield source
    if re.search(r"(?m)^[ \t]*/\{\{[^{}]*\}\}/\*[ \t]+/:splat", template):  # It takes a language off the front.
        yield f"/{content_of(site).default_language}/*"
    keys = sorted(set(re.findall(r"\brange\b[^{}]*?(?<![Ss]ite)\.Params\.(\w+)", template)))
    for page, url in site.urls.items() if keys else ():
        front = front_matter(site.tree, page, *keys) if page.endswith(".md") else ABSENT
        for entry in (entry for key in keys for entry in front.get(key).items()):
            if source := entry.text() or entry.get("from").text():
                yield source if source.startswith("/") else paths.join(url, source)


def _is_in_a_bundle(site: Generator, url: str) -> bool:
    """Whether the URL is that of a file directly below a page that has a source."""
    holder = site.served(paths.parent(url)) if paths.suffix_of(url) and paths.parent(url) != "/" else None
    return holder is not None and paths.name_of(holder.path).startswith("index.")


@per_site
def _terms_may_differ(site: Generator) -> bool:
    """From those in the pages' own front matter."""
    permalinks = site.settings.get("permalinks")
    has_pattern = any(permalinks.get(key).is_set for key in ("term", "taxonomy", *content_of(site).taxonomies))
    sections = (entry.path for entry in content_of(site).entries if entry.logical.endswith("/_index"))
    cascades = site.settings.get("cascade").is_set or any("cascade" in site.tree.text(path) for path in sections)
    return has_pattern or cascades or bool(_makers(site)) or site.settings.get("removePathAccents").is_on()
