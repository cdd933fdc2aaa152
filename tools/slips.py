"""Makes ordinary slips in a real repository, one at a time, and counts those that `unrot check --offline` catches.

    python tools/slips.py CHECKOUT [FOLDER] [--each N] [--uncommitted]

The slips are made in a scratch clone. Links are picked by plain patterns, so one that unrot cannot read is picked too.
A slip is caught if a new broken link is reported on the link's line. Each slip is committed, so that git's history
proves nothing, unless --uncommitted is given. A pattern can pick text that is no link, so read each missed slip.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

PAGES = (".md", ".mdx", ".rst", ".adoc", ".qmd", ".Rmd")
IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
NAVIGATION = re.compile(
    r"mkdocs\.ya?ml|SUMMARY\.md|sidebars?\..*|_sidebar\.md|_quarto\.yml|docs\.json|mint\.json|_?meta\.(?:json|[jt]sx?)|toc\.yml"
    r"|nav\.adoc|astro\.config\..*|config\.m?[jt]s|(?:nav|menu).*\.(?:ya?ml|toml)"
)
LINK = re.compile(
    r"""(?:\]\(|\b(?:href|to|src)="|\b(?:xref:|include::|image::? ?|figure:: )|:(?:doc|ref):`(?:[^`<]*<)?|ref ")"""
    r"""(?P<path>[\w@./:$-]*)(?:(?:#|\?id=)(?P<fragment>[\w-]+))?(?=[)"`>\[\s])"""
)
ENTRY = re.compile(r"""(?<![\w./-])(?P<path>[a-z./][\w./-]*)(?=["')\[]|$)(?!["']?\s*:)""", re.MULTILINE)
NOT_SHOWN = re.compile(
    r"^[ \t>]*(```+|~~~+|----).*?^[ \t>]*\1|<!--.*?-->|\{/\*.*?\*/\}|^[ \t]*(?://|#(?! ?\w))[^\n]*", re.M | re.S
)
HEADING = re.compile(r"^(?:#+|=+) ([\w ]+)$", re.MULTILINE)


class Mention(NamedTuple):
    file: Path
    lines: range  # from the start of the link's text to its destination
    match: re.Match[str]

    @property
    def name(self) -> str:
        return re.split("[/:$]", self.match["path"].rstrip("/"))[-1]


class Slip(NamedTuple):
    kind: str
    mention: Mention
    make: Callable[[], object]


def mentions_in(file: Path, pattern: re.Pattern[str]) -> Iterator[Mention]:
    text = NOT_SHOWN.sub(lambda hidden: re.sub(r"[^\n]", " ", hidden[0]), file.read_text(errors="replace"))
    for match in pattern.finditer(text):
        is_in_code_span = text.count("`", text.rfind("\n", 0, match.start()) + 1, match.start()) % 2
        if not (is_in_code_span or re.search("//|^mailto:|^tel:", match["path"])):
            opener = {"]": "[", "h": "<", "t": "<", "s": "<"}.get(match[0][0]) if pattern is LINK else None
            start = max(text.rfind(opener, 0, match.start()), 0) if opener else match.start()
            yield Mention(file, range(text.count("\n", 0, start) + 1, text.count("\n", 0, match.end()) + 2), match)


def insert(file: Path, offset: int, letters: str) -> None:
    text = file.read_text(errors="replace")
    file.write_text(text[:offset] + letters + text[offset:])


def mistype(mention: Mention) -> None:
    start = mention.match.start("path") + mention.match["path"].rindex(mention.name)
    insert(mention.file, start + 2, "zq")


def slips_in(root: Path, folder: Path) -> Iterator[Slip]:
    files = sorted(
        path for path in root.rglob("*") if path.is_file() and not path.is_symlink() and ".git" not in path.parts
    )
    pages = [file for file in files if file.suffix in PAGES and file.is_relative_to(folder)]
    by_name = defaultdict(list)
    for file in (*pages, *(file for file in files if file.suffix in IMAGES)):
        by_name[file.name].append(file)
        if file.suffix in PAGES:
            by_name[file.stem].append(file)
    for file in files:
        if NAVIGATION.fullmatch(file.name) and (file.is_relative_to(folder) or file.parent in folder.parents):
            for mention in mentions_in(file, ENTRY):
                if len(mention.name) > 3 and mention.name in by_name:
                    yield Slip("mistype in the navigation", mention, partial(mistype, mention))
    for page in pages:
        for mention in mentions_in(page, LINK):
            named = by_name.get(mention.name.removesuffix(".html"), []) if mention.match["path"] else [page]
            yield from slips_of(mention, named[0] if len(named) == 1 else None)


def slips_of(mention: Mention, target: Path | None) -> Iterator[Slip]:
    """`target` is the one file with the link's name, if there is one."""
    if len(mention.name) > 3:
        yield Slip("mistype a target", mention, partial(mistype, mention))
    if target and target.suffix in IMAGES:
        yield Slip("delete an image", mention, target.unlink)
    elif target and mention.match["path"] and ":ref:" not in mention.match[0]:
        yield Slip("rename a page", mention, partial(target.rename, target.with_stem(f"{target.stem}-zq")))
    if target and target.suffix in PAGES and mention.match["fragment"]:
        headings = HEADING.finditer(target.read_text(errors="replace"))
        same = [one for one in headings if one[1].lower().replace(" ", "-") == mention.match["fragment"]]
        if len(same) == 1:
            yield Slip("rename a heading", mention, partial(insert, target, same[0].end(), " zq"))


def git(root: Path, *words: str) -> None:
    subprocess.run(["git", "-c", "user.name=slips", "-c", "user.email=slips@example.com", *words], cwd=root, check=True)


def check(root: Path) -> set[tuple[Path, int, str]]:
    command = [sys.executable, "-m", "unrot", "check", "--offline", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)
    broken = (at for link in report["links"] if link["verdict"] == "broken" for at in link["occurrences"])
    return {(root / at["source"], at["line"], at["link"]) for at in broken}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", nargs="?", default=".", help="where the site's pages are")
    parser.add_argument("--each", type=int, default=2, help="how many slips of each kind")
    parser.add_argument("--uncommitted", action="store_true")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        git(root, "clone", "-q", "--shared", str(options.checkout.resolve()), ".")
        before = check(root)
        broken_lines = {(file, line) for file, line, _ in before}
        by_kind = defaultdict(list)
        for slip in slips_in(root, root / options.folder):
            if broken_lines.isdisjoint((slip.mention.file, line) for line in slip.mention.lines):
                by_kind[slip.kind].append(slip)
        git(root, "tag", "-f", "before-slips")
        for kind, slips in sorted(by_kind.items()):
            for _, mention, make in random.Random(1).sample(slips, min(options.each, len(slips))):
                make()
                git(root, "add", "--all", "--force")
                if not options.uncommitted:
                    git(root, "commit", "-qm", kind)
                is_caught = any(
                    file == mention.file and line in mention.lines for file, line, _ in check(root) - before
                )
                counts["caught" if is_caught else "missed"] += 1
                if not is_caught:
                    print(f"missed: {kind}: {mention.file.relative_to(root)}:{mention.lines[-1]}: {mention.match[0]}")
                git(root, "reset", "-q", "--hard", "before-slips")
    print(f"caught {counts['caught']} of {counts.total()}")


if __name__ == "__main__":
    main()
