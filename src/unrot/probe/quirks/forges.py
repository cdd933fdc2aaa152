"""GitHub and GitLab: pages that scripts build, and private repositories that look like missing ones."""

import re

from unrot.exchange import Depth, Request
from unrot.model import Outcome, Verdict
from unrot.probe.policy import Landing
from unrot.probe.visit import Case, overrule
from unrot.reasons import Reason
from unrot.urls import web

GITHUB_API = "https://api.github.com"
VIEWER_FRAGMENTS = re.compile(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|readme|[\w.-]+-ov-file|diff-\w+(?:-\w+)?")
# Only a repository's front page and its wiki come with their headings in the HTML.
GITHUB_SCRIPTED = re.compile(r"github\.com/[^/#]+/[^/#?]+/(?!wiki\b)[^#?]")
GITLAB_SCRIPTED = re.compile(r"/-/|#note_\d+|^https://gitlab\.com/")
_MARKDOWN = r".+\.(?:md|markdown|mdown|mkd)"
_REPOSITORY = re.compile(r"/([\w-]+)/([\w.-]+?)(?:\.git)?(?:/(.*?))?/?")
_SITE_SECTIONS = {"about", "apps", "collections", "enterprise", "features", "marketplace", "orgs", "settings"}
_SITE_SECTIONS |= {"sponsors", "topics", "user-attachments", "users", "advisories", "security", "login", "trending"}


def github(case: Case) -> Request | Landing | None:
    match = _REPOSITORY.fullmatch(web.parsed(case.first.url).pathname)
    if not match or match[1] in _SITE_SECTIONS:
        return None
    owner, repository, rest = match[1], f"{match[1]}/{match[2]}", match[3] or ""
    wants_headings = case.first.depth is Depth.ANCHORS and re.fullmatch(f"blob/{_MARKDOWN}", rest, re.IGNORECASE)
    endpoint = _endpoint(rest) if case.policy.github_token else None
    shortcut = None
    if endpoint is not None and (wants_headings or case.first.depth is Depth.EXISTS):
        shortcut = _ask_api(case, "markdown" if wants_headings else "api", f"/repos/{repository}{endpoint}")
    elif wants_headings:
        shortcut = case.ask("markdown", f"https://raw.githubusercontent.com/{repository}/{rest[5:]}", Depth.ANCHORS)
    if shortcut and (answer := _if_found(shortcut)):
        return answer

    page = case.visit(case.first)
    if isinstance(page, Request):
        return page
    if page.verdict.status != 404 or page.verdict.outcome is not Outcome.BROKEN:
        return None
    if case.policy.github_token:
        known = _ask_api(case, "repository", f"/repos/{repository}")
        if isinstance(known, Request):
            return known
        if known.page.succeeded and re.search(rb'"private":\s*true', known.page.body):
            return _in_private_repository(page, known, rest, shortcut)
        if known.page.succeeded:
            return page
    if owner.lower() != case.policy.github_owner:
        return page
    if rest:
        front = case.ask("front page", f"https://github.com/{repository}")
        if isinstance(front, Request):
            return front
        if front.verdict.outcome is Outcome.OK:
            return page  # the repository is public, so its 404 means what it says
    return overrule(page, Verdict.unsure(Reason.PRIVATE_REPOSITORY), "")


def _in_private_repository(page: Landing, known: Landing, rest: str, shortcut: Request | Landing | None) -> Landing:
    if not rest:
        return _if_found(known) or page  # type: ignore[return-value]
    # The API does not say where a branch name with slashes ends, so only the usual ones are certain.
    certain = re.match(r"(?:blob|tree|raw)/(?:main|master|develop|HEAD|v?\d[\w.]*|[0-9a-f]{7,40})/|issues/|pull/", rest)
    if certain and isinstance(shortcut, Landing) and shortcut.page.status in (404, 410):
        return page
    return overrule(page, Verdict.unsure(Reason.LOGIN_REQUIRED, "a page of a private repository"), "")


def _endpoint(rest: str) -> str | None:
    if file := re.fullmatch(r"(?:blob|tree|raw)/([^/]+)(/.+)?", rest):
        return f"/contents{file[2] or ''}?ref={file[1]}"
    if issue := re.fullmatch(r"(?:issues|pull)/(\d+)", rest):
        return f"/issues/{issue[1]}"
    return None if rest else ""


def _ask_api(case: Case, errand: str, path: str) -> Request | Landing:
    accept = "application/vnd.github.raw+json" if errand == "markdown" else "application/vnd.github+json"
    depth = Depth.ANCHORS if errand == "markdown" else Depth.EXISTS
    return case.visit(Request(GITHUB_API + path, depth, False, (("accept", accept),), errand, token=True))


def _if_found(answer: Request | Landing) -> Request | Landing | None:
    """A side door can show that the page exists. Its failure shows nothing."""
    if isinstance(answer, Request):
        return answer
    found = answer.verdict.outcome is Outcome.OK and answer.page.succeeded
    return answer._replace(verdict=answer.verdict._replace(final_url=None)) if found else None


def gitlab(case: Case) -> Request | Landing | None:
    url = case.first.url.partition("?")[0]
    if case.first.depth is not Depth.ANCHORS or not re.search(f"/-/blob/{_MARKDOWN}$", url, re.IGNORECASE):
        return None
    raw = case.ask("markdown", url.replace("/-/blob/", "/-/raw/", 1), Depth.ANCHORS)
    if isinstance(raw, Landing) and "html" in raw.page.media_type:
        return None  # the login page
    return _if_found(raw)
