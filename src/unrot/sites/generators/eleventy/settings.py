"""Eleventy's settings: what its configuration function returns, and what it does to the object that it is given."""

import re

from unrot.sites.settings.data import read_data_or_nothing
from unrot.sites.settings.javascript import read_javascript
from unrot.sites.settings.value import ABSENT, Setting, Table, merged
from unrot.sites.tree import Confined, Tree
from unrot.urls import paths

_FILES = (".eleventy.js", "eleventy.config.js", "eleventy.config.mjs", "eleventy.config.cjs", "eleventy.config.ts")
# This is followed in place of Eleventy. It hands the site's function an object that notes each call.
_CALLER = """
import * as module from "./FILE";
const noted = {copies: [], ignores: [], formats: [], moreFormats: [], data: [], dir: {}};
const note = (list, value) => { list.push(value); return eleventyConfig; };
const eleventyConfig = {
  addPassthroughCopy: (files, options) => note(noted.copies, {files, options}),
  addGlobalData: (name, value) => note(noted.data, {name, value}),
  addPlugin: (plugin, options) => { plugin(eleventyConfig, options); return eleventyConfig; },
  setTemplateFormats: (formats) => note(noted.formats, formats),
  addTemplateFormats: (formats) => note(noted.moreFormats, formats),
  setInputDirectory: (folder) => { noted.dir.input = folder; },
  setOutputDirectory: (folder) => { noted.dir.output = folder; },
  setIncludesDirectory: (folder) => { noted.dir.includes = folder; },
  setLayoutsDirectory: (folder) => { noted.dir.layouts = folder; },
  setDataDirectory: (folder) => { noted.dir.data = folder; },
  ignores: {add: (pattern) => note(noted.ignores, pattern)},
};
const configure = module.default;
export default {returned: configure(eleventyConfig), exported: module.config, configure, noted};
"""


class _WithCaller(Confined):
    """The tree with one more file. It keeps the code that is read through it."""

    def __init__(self, tree: Tree, root: str, file: str) -> None:
        super().__init__(tree, root)
        self.caller = f"{root}/.unrot-caller.js"
        self._caller_text = _CALLER.replace("FILE", file)
        self.code: dict[str, str] = {}

    def text(self, path: str) -> str:
        if path == self.caller:
            return self._caller_text
        text = self._tree.text(path)
        if not path.endswith(".json"):
            self.code[path] = text
        return text


def read_settings(tree: Tree, root: str) -> Setting:
    """Besides Eleventy's own keys: `noted` holds the calls, and `code` the text of all that the settings import."""
    file = next((name for name in (*_FILES, ".eleventy.cjs") if name in tree.entries(root)), _FILES[0])
    with_caller = _WithCaller(tree, root, file)
    result = read_javascript(with_caller, with_caller.caller, root)
    configure, noted = result.child("configure"), result.child("noted")
    returned = configure if isinstance(configure.value, Table) else result.child("returned")
    exported = result.child("exported") if isinstance(result.child("exported").value, Table) else ABSENT
    if returned.value is None and not tree.text(f"{root}/{file}").strip():
        returned = ABSENT
    settings = Setting(Table(dir=noted.child("dir")))
    for layer in (exported, configure.child("config") if configure.value else ABSENT, returned, _flags(tree, root)):
        settings = merged(settings, layer) if isinstance(layer.value, Table) else settings
    code = re.sub(r"(?m)^\s*//.*|^\s*/\*(?s:.*?)(?:\*/|\Z)", "", "\n".join(with_caller.code.values()))
    own = Table(noted=noted, code=Setting(code))
    if not returned.is_known and settings.get("dir", "input").is_absent:
        own["dir"] = Setting(Table(input=Setting(_likely_input(tree, root), returned.position, is_known=False)))
    return merged(settings, Setting(own))


def _flags(tree: Tree, root: str) -> Setting:
    """What the scripts in package.json pass on the command line."""
    scripts = read_data_or_nothing(tree, f"{root}/package.json").get("scripts").table().values()
    commands = " ".join(script.text() for script in scripts if re.search(r"eleventy|11ty", script.text()))
    flags = dict(re.findall(r"""--(input|output|formats)[= ]\\?["']?([\w./,-]+)""", commands))
    settings = Table(dir=Setting(Table({name: Setting(flags[name]) for name in ("input", "output") if name in flags})))
    if "formats" in flags:
        settings["templateFormats"] = Setting(flags["formats"])
    if prefix := re.search(r"""--pathprefix[= ]\\?["']?([\w./-]+)""", commands):
        settings["optionalPrefix"] = Setting(prefix[1])
    return Setting(settings)


def _likely_input(tree: Tree, root: str) -> str:
    return next((name for name in ("src", "content", "docs", "app") if tree.is_folder(paths.join(root, name))), ".")
