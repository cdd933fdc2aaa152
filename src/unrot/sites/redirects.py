"""Redirects that a site's host applies: Netlify's, Cloudflare's and Vercel's."""

import re
from collections.abc import Iterable

from unrot.sites.tree import Tree

# A rule for every path is a fallback page, which makes no link right.
_CATCH_ALL = re.compile(r"/(?:\*|:\w+[*+]|(?::\w+)?\(.*\))")


def redirected_paths(tree: Tree, folders: Iterable[str]) -> list[re.Pattern[str]]:
    sources = []
    for folder in dict.fromkeys(folders):
        sources += re.findall(r"(?m)^[ \t]*(/\S+)[ \t]+\S++[ \t]*+(?!404)", tree.text(f"{folder}/_redirects"))
        sources += re.findall(r'"source":\s*"(/[^"]+)",\s*"destination"', tree.text(f"{folder}/vercel.json"))
        for rule in tree.text(f"{folder}/netlify.toml").split("[[redirects]]")[1:]:
            if not re.search(r"status\s*=\s*404", rule):
                sources += re.findall(r"""(?m)^\s*from\s*=\s*["'](/[^"']+)""", rule)
    return [
        _pattern(source.rstrip("/"))
        for source in sources
        if not _CATCH_ALL.fullmatch(source.rstrip("/")) and source.count("*") < 4
    ]


def _pattern(source: str) -> re.Pattern[str]:
    """`*`, `:name*` and `(.*)` stand for anything, and `:name` for one step."""
    parts = re.split(r"(/?(?:\*|:\w+[*+]|(?::\w+)?\(.*\))|:\w+)", source)
    wild = ["[^/]+" if re.fullmatch(r":\w+", part) else ".*" for part in parts[1::2]]
    return re.compile("".join(re.escape(text) + blank for text, blank in zip(parts[::2], [*wild, ""], strict=True)))
