"""Which branch a run is of, and where its files can be read: from the CI system if there is one, else from git."""

import json
import os
import re
from typing import NamedTuple

from unrot.urls import web
from unrot.workspace import git

_USUAL_MAINS = ("main", "master", "trunk")
_WEB_REMOTE = r"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[^/@]+)/(?P<path>.+?)(?:\.git)?/?"
# The port of SSH is not the one that serves the host's web pages.
_OTHER_REMOTE = (
    r"(?:(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|[\w.-]+@(?P<short_host>[\w.-]+):/?)"
    r"(?P<path>.+?)(?:\.git)?/?"
)


class Checkout(NamedTuple):
    side_branch: str | None  # None for the main line
    source_url: str | None


def describe(root: str, named_branch: str | None) -> Checkout:
    """`root` is empty for a site, which has no branch unless a CI system or the user gives it one."""

    def ask(*words: str) -> str:
        return git.answer(root, *words) if root else ""

    variable = os.environ.get
    proposed = variable("GITHUB_HEAD_REF") or variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
    if not proposed and variable("GITHUB_REF", "").startswith("refs/pull/"):
        proposed = variable("GITHUB_REF")
    branch = named_branch or proposed or variable("GITHUB_REF_NAME") or variable("CI_COMMIT_REF_NAME")
    branch = branch or ask("symbolic-ref", "--quiet", "--short", "HEAD")
    main = variable("CI_DEFAULT_BRANCH") or _github_default()
    main = main or ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD").partition("/")[2]
    commit = ask("rev-parse", "--verify", "--quiet", "HEAD")
    if commit and not branch:
        return Checkout(_side_branch_of_detached(root, commit, main), _source_url(root, commit))
    if main:
        is_main = branch == main
    else:  # a repository with no usual main branch has no side branches either, as far as can be told
        is_told = named_branch or variable("GITHUB_REF_NAME")
        is_main = branch in _USUAL_MAINS or not (is_told or ask("branch", "--list", *_USUAL_MAINS))
    # A fork's pull request may come from a branch that is called main.
    is_side = branch and (not is_main or (proposed and not named_branch))
    return Checkout(branch if is_side else None, _source_url(root, commit) if commit else None)


def _side_branch_of_detached(root: str, commit: str, main: str) -> str | None:
    """A commit is of the main line if the main branch holds it, or if there is no main branch to compare with."""

    def branches(*condition: str) -> list[str]:
        refs = git.answer(root, "for-each-ref", "--format=%(refname)", *condition, "refs/heads", "refs/remotes")
        names = (re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs.splitlines())
        return [name for name in names if name != "HEAD"]

    mains = {main} if main else set(_USUAL_MAINS)
    holding = branches("--contains", commit)
    if mains.intersection(holding):
        return None
    # A CI system may have fetched one branch alone. Then the main branch has to be known by name.
    if not mains.intersection(branches()) and not (main and holding):
        return None
    return next(iter(branches("--points-at", commit) or holding), commit[:12])


def _source_url(root: str, commit: str) -> str | None:
    address = git.answer(root, "config", "remote.origin.url")
    if remote := re.fullmatch(_WEB_REMOTE, address):
        repository = f"{remote['scheme']}://{remote['host']}/{remote['path']}"
    elif remote := re.fullmatch(_OTHER_REMOTE, address):
        repository = f"https://{remote['host'] or remote['short_host']}/{remote['path']}"
    else:
        return None
    url = web.parse(f"{repository}/blob/{commit}/")
    return url.href if url else None


def _github_default() -> str:
    try:
        with open(os.environ["GITHUB_EVENT_PATH"], "rb") as file:
            return str(json.load(file)["repository"]["default_branch"])
    except (OSError, ValueError, LookupError, TypeError):
        # A scheduled run is always of the default branch.
        return os.environ.get("GITHUB_REF_NAME", "") if os.environ.get("GITHUB_EVENT_NAME") == "schedule" else ""
