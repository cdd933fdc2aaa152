"""Files as GitHub shows them: links name files and folders, and `/x` starts at the repository's root."""

import re

from unrot.model import FOUND, Kind, Verdict
from unrot.reasons import Reason
from unrot.sites.site import Site, Spot
from unrot.urls import paths

# A file is shown at /OWNER/REPO/blob/BRANCH/PATH, so two steps above the root are the repository's other pages.
_REPOSITORY_PAGES = re.compile(
    r"(?:actions|activity|archive|blame|blob|branches|commits?|community|compare|contributors|deployments|discussions"
    r"|edit|find|forks?|generate|graphs|issues|labels|milestones?|network|new|packages|pkgs|projects|pulls?|pulse|raw"
    r"|releases|search|security|settings|stargazers|tags|tree|watchers|wikis?|workflows|-|merge_requests|pipelines)(?:/|$)|$"
)
_README = re.compile(r"readme(?:\.(?:md|markdown|mdown|mkdn|rst|adoc|asciidoc|txt))?", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"/(?:issue|pull_request|discussion)_template|/(?:issue|merge_request)_templates/", re.IGNORECASE
)
_HOSTED = Verdict.skipped(Reason.REPOSITORY_PAGE)


class GitHub(Site):
    def scope(self, page: str) -> str:
        return page

    def find(self, page: str, link: str, kind: Kind) -> Spot:
        folder = self.root if link.startswith("/") else paths.parent(page)
        spot = self._at(paths.join(folder, link), kind)
        if spot.verdict is FOUND:
            return spot
        if (real := paths.parent(self.tree.real(page))) != paths.parent(page) and not link.startswith("/"):
            # GitHub shows a symbolic link as a pointer, so the text is read where it really is.
            folder, spot = real, self._at(paths.join(real, link), kind)
        if spot.verdict is FOUND or _TEMPLATE.search(page):  # a template's links are read on an issue's page
            return spot if spot.verdict is FOUND else spot._replace(verdict=_HOSTED)
        return self._above_root(folder, link, spot, kind)

    def _at(self, path: str, kind: Kind) -> Spot:
        if self.tree.is_file(path):
            return self.at_file(path, kind)
        if not self.tree.is_folder(path):
            return self.missing(path)
        names = self.tree.entries(path)
        shown = sorted(
            (name for name in names if _README.fullmatch(name)), key=lambda name: paths.suffix_of(name) != "md"
        )
        index = self.first_file(paths.join(path, name) for name in (*shown, "index.md", "index.html"))
        return Spot(path, FOUND, self.at_file(index).page if index else "")

    def _above_root(self, folder: str, link: str, spot: Spot, kind: Kind) -> Spot:
        if (within := paths.inside(folder, self.root)) is None:
            return spot
        shown_at = paths.join("/\0owner/\0repository/\0blob/\0branch", f"{within}/{link}")
        levels, rest = shown_at.count("\0"), re.sub(r"^(/\0\w+)*/?", "", shown_at)
        if levels == 3 and (other := re.fullmatch(r"(?:main|master)(?:/(.*))?", rest)):
            return self._at(paths.join(self.root, other[1] or ""), kind)
        names_a_file = re.fullmatch(r"(?:[^/]+/)?[^/]+\.(?:md|html|png|jpg|svg|gif|txt)", rest)
        if (levels == 2 and _REPOSITORY_PAGES.match(rest)) or (levels < 2 and kind is Kind.LINK and not names_a_file):
            return spot._replace(verdict=_HOSTED)
        return spot
