"""The one way to run git. It never prompts, runs no hook, and works on the folder's own repository.

`read` is for questions. It also answers in a checkout that another user owns, as in a container. Git refuses those
because their settings can name programs, so `read` turns off every setting that would start one. `run` is for
commands that need the user's remotes and credentials, and leaves git's own check of the owner in force.
"""

import io
import os
import subprocess
from collections.abc import Mapping, Sequence

from unrot.errors import UnrotError
from unrot.urls.secrets import redact

# Git exports these to its hooks. They would point every command at the hook's repository, branch and index.
_MISLEADING_VARIABLES = (
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_CONFIG",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    "log.showSignature=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
# A partial clone would otherwise fetch what it lacks, through a program that its settings choose.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}


class GitError(UnrotError):
    """A git command failed. The message holds what git said."""


class GitMissingError(GitError):
    """Git is not installed."""


class GitTimeoutError(GitError):
    """Git took longer than it was given."""


def read(
    folder: str,
    *words: str,
    variables: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
) -> bytes:
    """Asks about the repository that holds `folder`, without the network.

    A command that compares the files on the disk must be given `without_filters(folder)` as its variables.
    """
    root = _repository_root(folder)
    if root is None:
        raise GitError(f"{folder} is not in a git repository")
    git_folder = os.path.join(root, ".git")
    # Git checks the owner only of a repository that it has to look for.
    location = {"GIT_DIR": git_folder, "GIT_WORK_TREE": root}
    # During `git commit --all`, the index that is about to be committed is a temporary file beside the usual one.
    index = os.path.realpath(os.environ.get("GIT_INDEX_FILE") or os.devnull)
    if os.path.dirname(index) == os.path.realpath(git_folder):
        location["GIT_INDEX_FILE"] = index
    return _start(folder, words, {**_OFFLINE, **location, **(variables or {})}, stdin, timeout)


def run(folder: str, *words: str, variables: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    """Runs a command that may write, or reach a remote."""
    return _start(folder, words, variables or {}, stdin, None)


def answer(folder: str, *words: str) -> str:
    """The text that `read` gives, or nothing if git is absent or fails."""
    try:
        return os.fsdecode(read(folder, *words)).removesuffix("\n")
    except GitError:
        return ""


def tracked_files(root: str) -> list[str]:
    """The paths in git's index, counted from `root`. Empty if git is absent or fails."""
    # A file with a merge conflict is listed once for each side.
    return list(dict.fromkeys(answer(root, "ls-files", "-z").split("\0")[:-1]))


def split_blobs(output: bytes, count: int) -> list[bytes | None]:
    """The answers of `cat-file --batch`, with None for each that git does not have."""
    stream = io.BytesIO(output)
    found: list[bytes | None] = []
    for _ in range(count):
        size = stream.readline().rpartition(b" ")[2].strip()  # `NAME blob SIZE`, or `NAME missing`
        found.append(stream.read(int(size) + 1)[:-1] if size.isdigit() else None)
    return found


def without_filters(folder: str) -> dict[str, str]:
    """Variables that turn off the programs through which git passes a file's contents."""
    names = answer(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")[:-1]
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0) if names else 0
    variables = {}
    for name in names:
        variables[f"GIT_CONFIG_KEY_{count}"] = name
        variables[f"GIT_CONFIG_VALUE_{count}"] = ""
        count += 1
        variables["GIT_CONFIG_COUNT"] = str(count)
    return variables


def _repository_root(folder: str) -> str | None:
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def _start(
    folder: str, words: Sequence[str], variables: Mapping[str, str], stdin: bytes, timeout: float | None
) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _MISLEADING_VARIABLES}
    command = ["git", "-C", folder, "--no-pager", "--literal-pathspecs"]
    for setting in _SETTINGS:
        command += ("-c", setting)
    try:
        # In a session of its own, ssh has no terminal on which to ask for a passphrase.
        done = subprocess.run(
            [*command, *words],
            input=stdin,
            capture_output=True,
            env={**inherited, **_NO_PROMPTS, **variables},
            timeout=timeout,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise GitMissingError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitTimeoutError(f"git {words[0]} took too long") from None
    except (OSError, ValueError) as error:
        raise GitError(f"git {words[0]} could not start: {error}") from None
    if done.returncode:
        said = " ".join(os.fsdecode(done.stderr).split())
        raise GitError(f"git {words[0]} failed: {redact(said)}")
    return done.stdout
