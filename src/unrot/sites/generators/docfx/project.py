"""What a DocFX build takes in, and what it generates."""

import re
from functools import cached_property

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.generators.docfx.api import Api
from unrot.sites.generators.docfx.files import file_sets, path_in
from unrot.sites.settings.data import front_matter, read_data_or_nothing
from unrot.sites.settings.value import ABSENT, Setting
from unrot.sites.site import MARKDOWN
from unrot.sites.spec import per_site
from unrot.sites.tree import files_under
from unrot.urls import paths

_PAGE_SUFFIXES = (*MARKDOWN, "yml", "yaml", "json")
_UID = lazy.pattern(r"""^[ \t-]*+"?uid"?:[ \t]*+["']?([^"'\n]+?)["']?,?[ \t\r]*$""", re.MULTILINE)
_LEARN = ".openpublishing.publish.config.json"


class Project:
    def __init__(self, site: Generator) -> None:
        self._site, self._tree = site, site.tree
        self.top = site.tree.repository_root(site.root) or paths.parent(site.root)
        self.build = site.settings.get("build")
        self.content = file_sets(self.build.get("content"), site.root)
        self._resources = file_sets(self.build.get("resource"), site.root)
        self.api_folders = [
            paths.join(site.root, path_in(one.get("output").text(one.get("dest").text("api"))))
            for one in site.settings.get("metadata").items()
        ]

    def url_of(self, file: str) -> str | None:
        """Where the build puts the file, if it takes it."""
        if paths.suffix_of(file) in _PAGE_SUFFIXES:
            for file_set in self.content:
                if url := file_set.url_of(file):
                    return url.rpartition(".")[0] + ".html"
        return next((url for file_set in (*self._resources, *self.content) if (url := file_set.url_of(file))), None)

    def file_at(self, url: str) -> str | None:
        """The file that is copied to the URL as it is."""
        for file_set in self._resources:
            inner = paths.inside(url, paths.join("/", file_set.destination))
            for name in (inner, f"{inner}/index.html") if inner is not None else ():
                file = paths.join(file_set.folder, name)
                if self._tree.is_file(file) and file_set.url_of(file):
                    return file
        return None

    def api_file_at(self, url: str) -> str | None:
        """The generated file whose page would have the URL."""
        for file_set in self.content:
            if (inner := paths.inside(url, paths.join("/", file_set.destination))) is not None:
                file = paths.join(file_set.folder, inner)
                if self.is_generated(file):
                    return file
        return None

    def is_generated(self, file: str) -> bool:
        """The metadata step writes its files straight into its folder."""
        is_named_so = not file.endswith("/index.md") and paths.suffix_of(file) in ("yml", "html", "md")
        return file in self.api_folders or (paths.parent(file) in self.api_folders and is_named_so)

    @cached_property
    def pages(self) -> dict[str, str]:
        """The URL of each page, tables of contents among them."""
        folders = dict.fromkeys(file_set.folder for file_set in self.content)
        inner = (folder for folder in folders if paths.inside(folder, self.top) is not None)
        files = (file for folder in inner for file in files_under(self._tree, folder))
        candidates = (file for file in files if paths.suffix_of(file) in _PAGE_SUFFIXES)
        return {file: url for file in candidates if (url := self.url_of(file)) and url.endswith(".html")}

    @cached_property
    def uids(self) -> dict[str, str]:
        """The file that gives each uid: a page, or a cross-reference map."""
        uids = {}
        for file in (*self._local_maps, *self.pages):
            if paths.suffix_of(file) in MARKDOWN:
                if uid := front_matter(self._tree, file, "uid").get("uid").text():
                    uids[uid] = file
            elif not is_toc(file):
                uids.update(dict.fromkeys(_UID.findall(self._tree.text(file)), file))
        return uids

    @cached_property
    def uid_starts(self) -> set[str]:
        return set(map(start_of, self.uids))

    @cached_property
    def lacks_api_source(self) -> bool:
        """Whether the code that the metadata step reads lies in another checkout, or in a submodule that is empty."""
        entries = (entry for one in self._site.settings.get("metadata").items() for entry in one.get("src").items())
        folders: list[str] = []
        for entry in entries:
            start = paths.join(self._site.root, path_in(entry.get("src").text(entry.get("cwd").text("."))))
            patterns = entry.get("files").texts() or entry.texts()
            folders += (paths.join(start, re.sub(r"[^/]*(?:[*{].*)?$", "", path_in(one), count=1)) for one in patterns)
        return bool(folders) and not any(map(self._tree.entries, folders))

    @cached_property
    def _local_maps(self) -> list[str]:
        files = (paths.join(self._site.root, path_in(name)) for name in self.build.get("xref").texts())
        return [file for file in files if _UID.search(self._tree.text(file))]

    @cached_property
    def unread_maps(self) -> list[str]:
        """The cross-reference maps and services that only the build can ask."""
        names = self.build.get("xref").texts() + self.build.get("xrefService").texts()
        return [name for name in names if paths.join(self._site.root, path_in(name)) not in self._local_maps]

    @cached_property
    def api(self) -> Api:
        return Api(self._tree, self.top)

    @cached_property
    def learn(self) -> Setting:
        """The settings of a site that Microsoft Learn builds, as one part of many."""
        file = f"{self.top}/{_LEARN}"
        return read_data_or_nothing(self._tree, file) if self._tree.is_file(file) else ABSENT


def start_of(uid: str) -> str:
    return re.split("[./]", uid)[0]


def is_toc(file: str) -> bool:
    return paths.name_of(file).lower() in ("toc.yml", "toc.md")


@per_site
def project_of(site: Generator) -> Project:
    return Project(site)
