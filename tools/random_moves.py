"""Makes random moves in a scratch clone of a real repository, and looks for links that they have broken.

    python tools/random_moves.py CHECKOUT FOLDER [--moves N] [--seed N] [--by mv|fix|commit-and-fix]
                                 [--build COMMAND] [--keep FOLDER]

Pages, images and folders under FOLDER are moved by `unrot mv`, or by `git mv` and then `unrot fix --write`. The files
that most links lead to are the likeliest to be picked. Afterwards no document may have more faults than it had.

With --build, the site is built before and after, by a shell command that runs in the clone and writes to $OUT. The
second build may have no more dead links than the first, and must still have a page at each old address.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from html import unescape
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

PAGES = (".md", ".mdx", ".rst")
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
# These names mean something to a generator, so a file that has one moves only with its folder.
FIXED = re.compile(r"(?i)_?index|readme|summary|404|contents")
ADDRESS = re.compile(r"""<(?:a|img)\b[^>]*?\s(?:href|src)=(?:"([^"]*)"|([^\s"'>]+))""")
UNROT = [sys.executable, "-m", "unrot"]
GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, words)), capture_output=True, text=True)


def commit() -> None:
    run(*GIT, "add", "-A")
    run(*GIT, "commit", "-qm", "Move")


def links() -> list[dict]:
    return json.loads(run(*UNROT, "check", "--offline", "--all", "-f", "json").stdout)["links"]


def tally(found: list[dict], verdict: str) -> Counter[tuple[str, int]]:
    """By file and line, so that a link which is rewritten and stays faulty is not new."""
    return Counter(
        (at["source"], at["line"]) for link in found if link["verdict"] == verdict for at in link["occurrences"]
    )


def pick(folder: Path, popularity: Counter[Path], number: int, dice: random.Random) -> tuple[Path, Path]:
    files = [Path(name) for name in run("git", "ls-files", "-z", folder).stdout.split("\0")[:-1]]
    files = [file for file in files if not any(step[0] in "._" for step in file.parent.relative_to(folder).parts)]
    pages = [file for file in files if file.suffix in PAGES and not FIXED.fullmatch(file.stem)]
    images = [file for file in files if file.suffix in IMAGES and popularity[file]]
    folders = sorted({file.parent for file in pages} - {folder})
    kind = dice.choice(["rename", "sideways", "sideways", "deeper", "image", "folder"])
    if kind == "folder" and folders:
        old = dice.choice(folders)
        return old, old.parent / dice.choice([f"{old.name}-{number}", f"part{number}/{old.name}"])
    among = images if kind == "image" and images else pages
    (old,) = dice.choices(among, [1 + min(popularity[file], 20) for file in among])
    name = f"{old.stem}-{number}{old.suffix}"
    if kind == "sideways":
        return old, dice.choice([folder, *folders]) / name
    return old, old.parent / (name if kind == "rename" else f"part{number}/{old.name}")


def move(old: Path, new: Path, by: str) -> subprocess.CompletedProcess[str]:
    if by == "mv":
        return run(*UNROT, "mv", old, new)
    new.parent.mkdir(parents=True, exist_ok=True)
    run("git", "mv", old, new)
    if by == "commit-and-fix":
        commit()
    return run(*UNROT, "fix", "--offline", "--write")


def build(command: str, out: Path) -> tuple[set[str], Counter[str]]:
    """The addresses of the built pages, and the dead links on them."""
    done = subprocess.run(command, shell=True, env=os.environ | {"OUT": str(out)}, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"the build failed: {(done.stdout + done.stderr)[-2000:]}")
    files = {f"/{path.relative_to(out)}" for path in out.rglob("*") if path.is_file()}
    pages = {name for name in files if name.endswith(".html")}
    dead = Counter[str]()
    for page in pages:
        for quoted, bare in set(ADDRESS.findall((out / page[1:]).read_text(errors="replace"))):
            url = urlsplit(urljoin(quote(page), unescape(quoted or bare)))
            path = unquote(url.path)
            if not (url.scheme or url.netloc or {path, f"{path}.html", f"{path.rstrip('/')}/index.html"} & files):
                dead[path] += 1
    return pages, dead


def try_moves(arguments: argparse.Namespace, scratch: Path) -> bool:
    dice = random.Random(arguments.seed)
    if arguments.by != "mv":  # What was there to fix already is no part of the trial.
        run(*UNROT, "fix", "--offline", "--write")
        commit()
    first = links()
    built = build(arguments.build, scratch / "before") if arguments.build else None
    here = f"{Path.cwd().as_uri()}/"
    popularity = Counter[Path]()
    for link in first:
        popularity[Path(unquote((link["url"] or "").partition("#")[0].removeprefix(here)))] += len(link["occurrences"])
    origins: dict[str, str] = {}
    refused = 0
    for number in range(arguments.moves):
        old, new = pick(arguments.folder, popularity, number, dice)
        start = run("git", "rev-parse", "HEAD").stdout.strip()
        done = move(old, new, arguments.by)
        print(f"{old} -> {new}: exit {done.returncode}: {done.stderr.strip().splitlines()[-1]}", flush=True)
        if done.returncode > 1:
            refused += 1
            print(done.stderr[:600])
        # Git's index holds the renames without the edits, so it pairs them exactly. Translations may have moved too.
        renames = run("git", "diff", "--cached", "-z", "--name-status", "-M100%", "--diff-filter=R", start).stdout
        for before, after in re.findall(r"R100\0([^\0]+)\0([^\0]+)\0", renames):
            origins[after] = origins.pop(before, before)
            popularity[Path(after)] = popularity[Path(before)]
        commit()
    last = links()
    new_faults = 0
    for verdict in ("broken", "unsure"):
        earlier = Counter(source for source, _ in tally(first, verdict).elements())
        now = tally(last, verdict)
        for source, count in Counter(source for source, _ in now.elements()).items():
            if (more := count - earlier[origins.get(source, source)]) > 0:
                new_faults += more
                print(f"{more} more {verdict} in {source}, among lines", *(n for one, n in now if one == source))
    working = [tally(found, "ok").total() for found in (first, last)]
    print(f"{refused} moves refused, {new_faults} new faults, working links {working[0]} before and {working[1]} after")
    passed = not (refused or new_faults)
    if built:
        old_pages, old_dead = built
        pages, dead = build(arguments.build, scratch / "after")
        # The numbered pages of a list have no source file, and so no redirect.
        lost = sorted(page for page in old_pages - pages if not re.search(r"/page/\d+/", page))
        print(f"built: {len(old_pages)} pages, {len(lost)} addresses lost", *lost[:10])
        print(f"built: {len(old_dead)} dead targets before and {len(dead)} after", *sorted(dead.keys() - old_dead)[:10])
        passed = passed and not lost and len(dead) <= len(old_dead)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--moves", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--by", choices=["mv", "fix", "commit-and-fix"], default="mv")
    parser.add_argument("--build")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.keep or Path(temporary)).resolve()
        clone = scratch / "clone"
        subprocess.run(["git", "clone", "-q", "--shared", arguments.checkout, clone], check=True)
        # Links to the repository's own files are known by its remote.
        if origin := run("git", "-C", arguments.checkout, "remote", "get-url", "origin").stdout.strip():
            run("git", "-C", clone, "remote", "set-url", "origin", origin)
        os.chdir(clone)
        return 0 if try_moves(arguments, scratch) else 1


if __name__ == "__main__":
    sys.exit(main())
