"""Which folders make up a Hugo site's content, and in which languages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from unrot.sites.settings.value import ABSENT, Setting
from unrot.urls import paths

_GLOB_SIGNS = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|"}
_MOST_WILDCARDS = 5  # Each further one would multiply the time that a long path takes to match.


class Mount(NamedTuple):
    folder: str  # or a single file
    target: str  # from the top of the content: empty, or with a slash in front
    language: str  # after the folders of its role and version, if their URLs have any: `v1.0/fr`
    files: tuple[str, ...] = ()  # globs from the folder, as `admits` reads them


def content_mounts(root: str, settings: Setting, default_language: str) -> list[Mount]:
    """The default language's come first. Within a language, an earlier mount hides the files of a later one."""
    languages = {name.lower(): options for name, options in settings.get("languages").table().items()}
    mounts = list(_declared(root, settings, list(languages), default_language))
    folders = {language: options.get("contentDir").text() for language, options in languages.items()}
    if not mounts and not folders.get(default_language):
        folders[default_language] = settings.get("contentDir").text("content")
    start = "".join(_url_folders(settings, dimension, ABSENT)[0] for dimension in ("Role", "Version"))
    mounts += (Mount(paths.join(root, name), "", start + language) for language, name in folders.items() if name)
    return sorted(mounts, key=lambda mount: mount.language != start + default_language)


def _declared(root: str, settings: Setting, languages: list[str], default_language: str) -> Iterator[Mount]:
    for mount in settings.get("module", "mounts").items():
        top, slash, target = mount.get("target").text().strip("/").partition("/")
        if top != "content":
            continue
        folder = paths.join(root, mount.get("source").text())
        excluded = [f"! {glob}" for glob in mount.get("excludeFiles").texts()]
        files = (*excluded, *mount.get("includeFiles").texts(), *mount.get("files").texts())
        matrix = mount.get("sites", "matrix")
        wanted = mount.get("lang").texts() or matrix.get("languages").texts()
        roles, versions = (_url_folders(settings, dimension, matrix) for dimension in ("Role", "Version"))
        for role, version, language in product(roles, versions, _chosen(wanted, languages) or [default_language]):
            yield Mount(folder, slash + target, role + version + language, files)


def _url_folders(settings: Setting, dimension: str, matrix: Setting) -> list[str]:
    """What the URLs of a mount's roles or versions start with. The default one has no folder unless it is told to."""
    options = {name.lower(): one for name, one in settings.get(f"{dimension}s").table().items()}
    by_name = sorted(options, reverse=dimension == "Version")
    first = min(by_name, key=lambda name: options[name].get("weight").text("999999999").zfill(9), default="")
    default = settings.get(f"defaultContent{dimension}").text(first).lower()
    is_in_folder = bool(default) and settings.get(f"defaultContent{dimension}InSubdir").is_on()
    names = _chosen(matrix.get(f"{dimension}s").texts(), list(options)) or [default]
    return ["" if name == default and not is_in_folder else f"{name}/" for name in names]


def _chosen(globs: list[str], names: list[str]) -> list[str]:
    return [name for name in names if globs and admits(tuple(globs), name)]


def admits(globs: tuple[str, ...], name: str) -> bool:
    """The first glob to match the name or its folder decides, and `! ` excludes. If all exclude, the rest is in."""
    for glob in globs:
        if matches("/" + glob.removeprefix("! ").strip("/") + "{,/**}", f"/{name}"):
            return not glob.startswith("! ")
    return all(glob.startswith("! ") for glob in globs)


def matches(glob: str, path: str) -> bool:
    pattern = _pattern_of(glob)
    return bool(pattern and pattern.fullmatch(path))


@lru_cache(maxsize=256)
def _pattern_of(glob: str) -> re.Pattern[str] | None:
    signs = re.findall(r"\*\*|.", glob)
    if sum("*" in sign for sign in signs) > _MOST_WILDCARDS:
        return None
    try:
        return re.compile("".join(_GLOB_SIGNS.get(sign) or re.escape(sign) for sign in signs), re.IGNORECASE)
    except re.error:  # Its braces do not pair up.
        return None


def ignored_files(settings: Setting) -> list[re.Pattern[str]]:
    """The regular expressions of `ignoreFiles`, but for any that could take Python far longer to match than Go."""
    patterns = []
    for text in settings.get("ignoreFiles").texts():
        if len(re.findall(r"[*+{]", text)) <= _MOST_WILDCARDS and not re.search(r"\)[*+{]", text):
            with suppress(re.error):
                patterns.append(re.compile(text))
    return patterns
