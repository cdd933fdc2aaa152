"""Fits the weights of the matcher for moved pages, and writes them to src/unrot/suggest/weights.py.

    python tools/fit_matcher.py CLONES [SITES.csv]

It needs numpy and scipy. Each row of the table names a documentation site at two commits, and CLONES holds its
repository as OWNER+NAME. Git's renames, a site's aliases and unchanged titles say where each lost page went. Run it
after any change to `suggest/evidence.py`.
"""

import csv
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from unrot.suggest.candidates import Candidates
from unrot.suggest.evidence import keeps_name
from unrot.suggest.matcher import Case, Matcher, words_of_texts
from unrot.suggest.page_words import parse_address
from unrot.suggest.patterns import Patterns
from unrot.suggest.weights import FOR_ANOTHER_NAME, FOR_THE_SAME_NAME

OUTPUT = Path(__file__).parent.parent / "src/unrot/suggest/weights.py"
TABLES = {"FOR_THE_SAME_NAME": FOR_THE_SAME_NAME, "FOR_ANOTHER_NAME": FOR_ANOTHER_NAME}
LINKS_A_SITE = 60
PENALTY = 1.5  # on the square of each weight, which keeps a rare fact from getting a large one

# These facts can only speak against a match, and the others only for it. Without that rule, facts that go together get
# large weights of opposite signs, which fail on other sites.
AGAINST = re.compile(
    r"elsewhere|no match|no new one|another went|namesakes|common name|short name|for another|^left a|an archive|a post"
    r"|(?:words|parent) (?:lost|gained)|lost words|unlike|other numbers|size of|some page has|own section|are gone"
)
EITHER_WAY = re.compile(r"any page|same folder|^a section|only steps|page below|in the (?:old|new) name")


class Page(NamedTuple):
    file: str
    title: str
    aliases: list[str]


class Lost(NamedTuple):
    path: str
    title: str
    answers: set[str]  # empty if the page was deleted
    unknown: set[str]  # pages written since its deletion, of which one may be the same page, rewritten


class Site(NamedTuple):
    live: dict[str, str]
    lost: list[Lost]


class Choice(NamedTuple):
    """The evidence for each candidate of one dead address, and whether that candidate is right."""

    evidence: list[dict[tuple[str, str], float]]  # by table and fact
    is_right: list[bool]


def git(clone: Path, *arguments: str, given: bytes | None = None) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], input=given, capture_output=True, check=True).stdout


def pages_at(clone: Path, commit: str, folder: str) -> dict[str, Page]:
    names = git(clone, "ls-tree", "-rz", "--name-only", commit, folder).decode().split("\0")
    files = [name for name in names if name.endswith((".md", ".mdx"))]
    output = git(clone, "cat-file", "--batch=<<%(objectname)>>", given=_lines(commit, files))
    texts = re.split(r"(?m)^(?:<<[0-9a-f]{40}>>|[0-9a-f]{40}:.* missing)$", output.decode(errors="replace"))[1:]
    pages = {}
    for file, text in zip(files, texts, strict=True):
        path = re.sub(r"(?:/_?index|/README)?\.mdx?$", "/", file.removeprefix(folder)).lower()
        title = re.search(r"(?m)^title: *(\S.*)", text) or re.search(r"(?m)^# +(\S.*)", text)
        aliases = re.search(r"(?m)^(?:aliases|redirect_from):.*(?:\n[ -].*)*", text)
        if title and "/_" not in path:
            old_paths = re.findall(r"/[\w./-]+", aliases[0].lower()) if aliases else []
            pages[path] = Page(file, title[1].strip("\"'\r "), [f"{one.rstrip('/')}/" for one in old_paths])
    return pages


def _lines(commit: str, files: list[str]) -> bytes:
    return "".join(f"{commit}:{file}\n" for file in files).encode()


def read_site(clone: Path, folder: str, old_commit: str, new_commit: str) -> Site:
    old, new = pages_at(clone, old_commit, folder), pages_at(clone, new_commit, folder)
    first_path = {page.file: path for path, page in old.items()}
    options = ("--reverse", "--first-parent", "-m", "-M", "--diff-filter=R", "--name-status", "--format=")
    for line in git(clone, "log", *options, f"{old_commit}..{new_commit}", "--", folder).decode().splitlines():
        if line and line.split("\t")[1] in first_path:
            _, before, after = line.split("\t")
            first_path[after] = first_path.pop(before)
    moved = {first_path[page.file]: path for path, page in new.items() if page.file in first_path}
    written_since = new.keys() - old.keys() - set(moved.values())
    gone = sorted(old.keys() - new.keys() - {"/"})
    lost = []
    for path in random.Random(0).sample(gone, min(LINKS_A_SITE, len(gone))):
        title = old[path].title
        answers = {moved[path]} if path in moved else {to for to, page in new.items() if page.title == title}
        answers |= {to for to, page in new.items() if any(alias.endswith(path) for alias in page.aliases)}
        # Many pages are called "Overview", so a title that several have says nothing.
        is_clear = path in moved or len(answers) <= 2
        # Git pairs the translations and versions of a page at random, since they are so alike.
        if is_clear and not any(map(_is_in_an_edition, (path, *answers))):
            lost.append(Lost(path, title, answers, set() if path in moved else written_since - answers))
    return Site({path: page.title for path, page in new.items()}, lost)


def _is_in_an_edition(path: str) -> bool:
    address = parse_address(path)
    return bool(address and (address.version or address.language not in ("", "en")))


def slips(site: Site, chance: random.Random) -> Iterator[Lost]:
    """Links that never worked, which no history shows: a typing error, and a relative link from the wrong folder."""
    paths = [path for path in site.live if path.count("/") > 2]
    for path in chance.sample(paths, min(3, len(paths))):
        *folders, name = path.strip("/").split("/")
        place = chance.randrange(len(name))
        mistyped = [*folders, name[:place] + name[place + 1 :]]
        for steps in (mistyped, chance.choice([[*folders[:-1], name], [*folders, folders[-1], name], [name]])):
            if (wrong := f"/{'/'.join(steps)}/") not in site.live:
                yield Lost(wrong, site.live[path], {path}, set())


def choices_in(site: Site) -> Iterator[Choice]:
    """Each lost page is asked about among the others and alone, and with the live pages' titles and without."""
    chance = random.Random(0)
    words = " ".join(site.live.values()).split()
    for live in (site.live, dict.fromkeys(site.live, "")):

        def texts_of(lost: Lost) -> list[str]:
            """A link may be bare, may have its page's title, or may have some other words."""
            return chance.choices([[], [lost.title], [" ".join(chance.choices(words, k=2))]], [5, 4, 1])[0]

        cases, patterns = Matcher(live).study({lost.path: texts_of(lost) for lost in site.lost})
        yield from (_choice(lost, cases[lost.path], patterns) for lost in site.lost if lost.path in cases)
        alone = [
            (lost, address, words_of_texts(texts_of(lost)))
            for lost in (*site.lost[:15], *slips(site, chance))
            if (address := parse_address(lost.path)) and address.steps
        ]
        candidates = Candidates(live, [(address, texts) for _, address, texts in alone])
        yield from (_choice(lost, Case(address, texts, candidates), Patterns([])) for lost, address, texts in alone)


def _choice(lost: Lost, case: Case, patterns: Patterns) -> Choice:
    if case.obvious:
        return Choice([], [])
    pages = [page for page in case.candidates(patterns) if page.url not in lost.unknown]
    evidence = []
    for page in pages:
        table = "FOR_THE_SAME_NAME" if keeps_name(case.address, page.address) else "FOR_ANOTHER_NAME"
        facts = case.likeness(page) | case.pattern_evidence(page, patterns)
        evidence.append({(table, fact): amount for fact, amount in facts.items() if amount})
    return Choice(evidence, [page.url in lost.answers for page in pages])


def fit(choices: list[Choice]) -> dict[tuple[str, str], float]:
    """Maximum likelihood. Each choice also has "the page was deleted", whose score is zero."""
    choices = [choice for choice in choices if choice.evidence]
    rows = [evidence for choice in choices for evidence in choice.evidence]
    facts = sorted({fact for evidence in rows for fact in evidence})
    amounts = np.array([[evidence.get(fact, 0) for fact in facts] for evidence in rows], dtype=float)
    owner = np.repeat(np.arange(len(choices)), [len(choice.evidence) for choice in choices])
    is_right = np.array([right for choice in choices for right in choice.is_right])
    has_no_answer = np.bincount(owner, is_right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(amounts @ weights, -60, 60))
        total = np.bincount(owner, odds) + 1
        right = np.bincount(owner, odds * is_right) + has_no_answer
        slope = amounts.T @ (odds / total[owner] - odds * is_right / right[owner])
        return np.log(total / right).sum() + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    bounds = [_bounds_of(fact) for _, fact in facts]
    best = minimize(loss, np.zeros(len(facts)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {fact: round(float(weight), 2) for fact, weight in zip(facts, best, strict=True)}


def _bounds_of(fact: str) -> tuple[int | None, int | None]:
    if EITHER_WAY.search(fact):
        return None, None
    return (None, 0) if AGAINST.search(fact) else (0, None)


def refit(sites: list[Site], rounds: int) -> None:
    """The patterns that are learnt depend on the weights, so each round starts from those of the last."""
    for _ in range(rounds):
        weights = fit([choice for site in sites for choice in choices_in(site)])
        for table in TABLES.values():
            table.clear()
        for (name, fact), weight in sorted(weights.items(), key=lambda row: -row[1]):
            TABLES[name][fact] = weight
    text = OUTPUT.read_text().partition("\n")[0] + "\n"
    for name, table in TABLES.items():
        rows = "".join(f'    "{fact}": {weight},\n' for fact, weight in table.items() if weight)
        text += f"\n{name} = {{\n{rows}}}\n"
    OUTPUT.write_text(text)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    table = Path(sys.argv[2]) if len(sys.argv) == 3 else Path(__file__).with_name("moved_sites.csv")
    sites = [
        read_site(Path(sys.argv[1], row["repository"].replace("/", "+")), row["folder"], row["old"], row["new"])
        for row in csv.DictReader(table.read_text().splitlines())
    ]
    refit(sites, rounds=2)


if __name__ == "__main__":
    main()
