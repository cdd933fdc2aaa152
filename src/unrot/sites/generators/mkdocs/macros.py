"""The variables and macros that the macros and markdownextradata plugins put into a page."""

import re
from collections.abc import Iterator

from unrot import lazy
from unrot.extract.masked_source import MaskedSource
from unrot.model import Doubt, Link
from unrot.sites.generator import Generator
from unrot.sites.generators.mkdocs.scripts import scripts
from unrot.sites.generators.mkdocs.settings import plugins
from unrot.sites.generators.mkdocs.slugs import ascii_slug

MACRO = lazy.pattern(r"\{\{[^{}\n]{0,300}\}\}|\{%[^{}]{0,500}%\}")
_ON_ITS_OWN_LINE = lazy.pattern(r"^[ \t]*\{\{-?\s*([\w.]+)[^{}]{0,1000}\}\}[ \t]*$", re.MULTILINE)
_VARIABLE = lazy.pattern(r"\{\{ *(?:config\.)?([\w.]+) *\}\}")


def has_macros(site: Generator) -> bool:
    return not plugins(site).keys().isdisjoint(("macros", "markdownextradata"))


def doubts(site: Generator, masked: MaskedSource) -> Iterator[Doubt]:
    if "{{" not in masked.prose or not (has_macros(site) or scripts(site)):
        return
    for heading in re.findall(r"(?m)^#+ *(.*\{\{.*)", masked.prose):
        parts = [re.escape(ascii_slug(part)) for part in MACRO.split(heading)]
        yield Doubt("a macro fills in a heading", f"{parts[0]}.*{parts[-1]}")
    if has_macros(site):
        for name in dict.fromkeys(_ON_ITS_OWN_LINE.findall(masked.prose)):
            if not any(name in script.calls and script.writes_only_plain_text for script in scripts(site)):
                yield Doubt(f"the macro {name} may make it", pastes_text=True)


def with_variables(site: Generator, page: str, link: Link) -> Link:
    """Fills in those that the settings give, unless the page or a script may give another value."""

    def value(variable: re.Match[str]) -> str:
        keys = variable[1].split(".")
        is_set_by_page = re.search(rf"(?m)^{keys[0]}:|\b(?:set|for) {keys[0]}\b", site.tree.text(page))
        if is_set_by_page or any(keys[0] in script.strings for script in scripts(site)):
            return variable[0]
        extra = site.settings.get("extra", *keys)
        setting = site.settings.get(*keys) if extra.is_absent else extra
        return setting.known_text() or variable[0]

    destination = _VARIABLE.sub(value, link.destination)
    # What is written is not the destination then, so an edit must not replace the one with the other.
    return link if destination == link.destination else link._replace(destination=destination, span=None)
