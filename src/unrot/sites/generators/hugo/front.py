"""What the front matter of a Hugo page says about where it is published."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from unrot.sites.settings.data import front_matter
from unrot.sites.settings.value import Setting
from unrot.sites.tree import Tree


class Front(NamedTuple):
    url: str = ""
    slug: str = ""
    title: str = ""
    date: str = ""
    is_draft: bool = False
    render: str = ""  # `build.render`, which is empty if the page leaves it to a cascade
    aliases: Sequence[str] = ()
    terms: Sequence[str] = ()  # each as /taxonomy/term
    cascades: Sequence[Setting] = ()  # those that set `build.render`


_SAYS_NOTHING = Front()


def read_front(tree: Tree, file: str, taxonomies: list[str], *, has_patterns: bool) -> Front:
    """The title and the date count only under permalink patterns."""
    keys = ["slug", "url", "aliases", "draft", "headless", "_?build", r"cascade\._?build", *map(re.escape, taxonomies)]
    front = front_matter(tree, file, *keys, *(("title", "date") if has_patterns else ()))
    if not front.is_set:
        return _SAYS_NOTHING
    return Front(
        url=front.get("url").text(),
        slug=front.get("slug").text(),
        title=front.get("title").text(),
        date=front.get("date").text(),
        is_draft=front.get("draft").is_on(),
        render="never" if front.get("headless").is_on() else render_option(front),
        aliases=front.get("aliases").texts(),
        terms=[
            f"/{taxonomy}/{term}"
            for taxonomy in taxonomies
            for term in front.get(taxonomy).texts() + front.get("params", taxonomy).texts()
        ],
        cascades=[cascade for cascade in front.get("cascade").items() if render_option(cascade)],
    )


def render_option(settings: Setting) -> str:
    """Build options that do not mention it still replace those of a cascade."""
    options = settings.get("build") if settings.get("build").is_set else settings.get("_build")
    return options.get("render").text("always") if options.is_set else ""
