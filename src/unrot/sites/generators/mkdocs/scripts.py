"""What a site's hooks, gen-files scripts and macros could do, from their source and without running them."""

import ast
import re
import sys
from typing import NamedTuple

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.generators.mkdocs.python_source import parse_python
from unrot.sites.generators.mkdocs.settings import plugin, plugins
from unrot.sites.spec import per_site
from unrot.urls import paths

_BEFORE_PAGES_ARE_READ = {"on_startup", "on_config", "on_pre_build", "on_files", "define_env"}
_ON_A_PAGE = {"on_page_markdown", "on_page_content", "on_page_read_source", "on_post_page", "on_pre_page"}
_WRITES = lazy.pattern(r"write\w*|copy\w*|File|generated|symlink\w*|rename|move|run|system|check_call|extractall|dump")
_READS = {"read_text", "read", "readlines", "render", "check_output", "get_template", "urlopen"}
_HEADING = lazy.pattern(r"(?m)^ *#{1,6} |<h[1-6]")


class Script(NamedTuple):
    label: str  # for a verdict: "the hook docs/hooks.py"
    events: frozenset[str]
    strings: frozenset[str]
    calls: frozenset[str]
    replaced: frozenset[str]  # the texts that it gives to `str.replace`
    uses_libraries: bool  # besides Python's own

    @property
    def writes_files(self) -> bool:
        return any(map(_WRITES.fullmatch, self.calls))

    @property
    def makes_sources(self) -> bool:
        """A script with no events does its work as it is loaded."""
        return self.writes_files and (not self.events or not self.events.isdisjoint(_BEFORE_PAGES_ARE_READ))

    @property
    def changes_pages(self) -> bool:
        return not self.events.isdisjoint(_ON_A_PAGE)

    @property
    def may_write_headings(self) -> bool:
        return not self.calls.isdisjoint(_READS) or any(map(_HEADING.search, self.strings))

    @property
    def writes_only_plain_text(self) -> bool:
        """Whether all that it can write is in its source, and holds no heading, id or definition."""
        has_markup = any(re.search(r"#|\b(?:id|name)=|\]:", text) for text in self.strings)
        return not (has_markup or self.uses_libraries or self.may_write_headings)

    def mentions(self, name: str) -> bool:
        """Whether the name of a file or a folder is a step of a path that it holds."""
        return any(name in text.split("/") for text in self.strings if name in text)


@per_site
def scripts(site: Generator) -> list[Script]:
    named = [(f"the hook {name}", name) for name in site.settings.get("hooks").texts()]
    named += ((f"the gen-files script {name}", name) for name in plugin(site, "gen-files", "scripts").texts())
    if "macros" in plugins(site):
        module = plugin(site, "macros", "module_name").text("main")
        named += ((f"the macros in {module}", name) for name in (f"{module}.py", f"{module}/__init__.py"))
    files = ((label, paths.join(site.root, name)) for label, name in named)
    return [_read_script(site, label, file) for label, file in files if site.tree.is_file(file)]


def _read_script(site: Generator, label: str, file: str) -> Script:
    text = site.tree.text(file)
    # A hook often leaves the work to modules beside it.
    imported = re.findall(r"(?m)^\s*(?:from|import) +\.?([\w.]+)", text)
    helpers = [site.tree.text(f"{paths.parent(file)}/{name.replace('.', '/')}.py") for name in imported]
    whole = "\n".join([text, *helpers])
    module = parse_python(whole)
    if module:
        docstrings = {id(node.value) for node in ast.walk(module) if isinstance(node, ast.Expr)}
        constants = (node for node in ast.walk(module) if isinstance(node, ast.Constant) and id(node) not in docstrings)
        strings = [node.value for node in constants if isinstance(node.value, str)]
    else:  # It is written for a later Python.
        strings = re.findall(r"""["']([^"'\n]+)["']""", whole)
    return Script(
        label,
        events=frozenset(re.findall(r"(?m)^(?:def )?(on_\w+|define_env)\b", text)),
        strings=frozenset(strings),
        calls=frozenset(re.findall(r"\b(\w+)\(", whole)) | ({"write"} if "mkdocs_gen_files" in whole else set()),
        replaced=frozenset(re.findall(r"""\.replace\(\s*["']([^"'\n]{5,})["']""", whole)),
        uses_libraries=any(name.partition(".")[0] not in sys.stdlib_module_names for name in imported),
    )
