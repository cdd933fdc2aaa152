"""What speaks for and against a live page being the one that a dead address named, and how much each fact weighs.

The weights are those of a conditional logit model: the sum for a page is the log of the odds between it and "the page
was deleted". `tools/fit_matcher.py` fits them to the moves and deletions in the histories of real sites.
"""

from collections.abc import Sequence
from math import log1p
from typing import TypeAlias

from unrot.suggest.candidates import Candidates, LivePage
from unrot.suggest.names import is_misspelling, numbers_in
from unrot.suggest.page_words import COMMON_NAMES, Address, Words, is_swapped, stems_of, subject_of
from unrot.suggest.patterns import Support
from unrot.suggest.weights import FOR_ANOTHER_NAME, FOR_THE_SAME_NAME

Evidence: TypeAlias = dict[str, float]

_ARCHIVES = stems_of("archive")
_POSTS = stems_of("blog news posts changelog")


def keeps_name(dead: Address, live: Address) -> bool:
    return dead.name == live.name or dead.name_words == live.name_words or is_swapped(dead, live)


def score(evidence: Evidence, *, same_name: bool) -> float:
    """A fact weighs differently for a page of the same name, where the only question is whether it is a namesake."""
    weights = FOR_THE_SAME_NAME if same_name else FOR_ANOTHER_NAME
    return sum(weights.get(fact, 0.0) * amount for fact, amount in evidence.items() if amount)


def likeness(dead: Address, texts: Sequence[Words], page: LivePage, site: Candidates) -> Evidence:
    """What the two addresses and their titles say by themselves."""
    old_words = (dead.name_words | dead.folder_words).union(*texts)
    new_words = page.address.name_words | page.address.folder_words | page.title
    return {
        "any page": 1.0,
        **_of_names(dead, page, old_words, new_words, site),
        **_of_folders(dead, page.address, old_words, new_words, site),
        **_of_texts(dead, texts, page, new_words, site),
    }


def of_patterns(support: Support) -> Evidence:
    return {
        "any other was rewritten alike": min(1.0, support.rewrite),
        "many others were rewritten alike": min(4.0, max(0.0, support.rewrite - 2)) / 4,
        "most others were rewritten alike": support.rewrite_share,
        "its neighbours went there": min(1.0, support.folder),
        "its neighbours went elsewhere": support.elsewhere / (1 + support.elsewhere + support.folder),
        "its neighbours have no match": support.unmatched
        / (1 + support.unmatched + support.elsewhere + support.folder),
        "others went to that folder": min(1.0, support.arrivals),
        "that folder is no new one": min(1.0, support.was_there),
        "others were renamed alike": min(2.0, support.rename),
        "its children went there": min(2.0, support.children),
        "another went to that page": min(1.0, support.taken),
    }


def _of_names(dead: Address, page: LivePage, old_words: Words, new_words: Words, site: Candidates) -> Evidence:
    live = page.address
    old, new = dead.name_words, live.name_words
    evidence: Evidence = {}
    if keeps_name(dead, live):
        evidence["the very same name"] = dead.name == live.name or is_swapped(dead, live)
        evidence["a name of several words"] = len(old) > 1
        evidence["a short name"] = len(dead.name) < 5
        evidence["the only page of that name"] = site.namesakes(dead) <= 1
        evidence["length of the same name"] = min(3.0, site.weight_of(old))
        evidence["namesakes"] = log1p(max(0, site.namesakes(dead) - 1))
        evidence["a common name"] = dead.name in COMMON_NAMES
        evidence["same name and parent"] = bool(dead.parent_words) and dead.parent_words in (live.parent_words, new)
    elif is_misspelling(dead.name, live.name) and (dead.core[:-1] == live.core[:-1] or not site.namesakes(dead)):
        evidence["misspelt name"] = 1.0
    else:
        evidence["old name in the new name"] = _share(old, new, site)
        evidence["new name in the old name"] = _share(new, old, site)
        evidence["old name anywhere"] = _share(old, new_words, site)
        evidence["new name anywhere"] = _share(new, old_words, site)
        evidence["all of the old name"] = old <= new_words
        evidence["words that the names share"] = min(3.0, site.weight_of(old & new))
        evidence["a word for another"] = bool(old - new_words and new - old_words)
        evidence["other numbers"] = numbers_in(dead.name) != numbers_in(live.name)
        evidence["old name is the title"] = old == page.title
        evidence["the same but for a name such as overview"] = subject_of(dead) == subject_of(live)
        evidence["some page has the old name"] = site.namesakes(dead) > 0
        evidence["same words in the path"] = old | dead.parent_words == new | live.parent_words
    evidence["old name in the title"] = _share(old, page.title, site) - 0.5 if page.title else 0.0
    return evidence


def _of_folders(dead: Address, live: Address, old_words: Words, new_words: Words, site: Candidates) -> Evidence:
    lost = dead.folder_words - new_words
    gained = live.folder_words - old_words
    lost_parent = dead.parent_words - new_words
    is_same_folder = dead.core[:-1] == live.core[:-1]
    home = dead.steps[:-1]
    while home and home not in site.folders:
        home = home[:-1]
    return {
        "same folder": is_same_folder,
        "folder words kept": min(2.0, site.weight_of(dead.folder_words & new_words)),
        "folder words lost": min(3.0, site.weight_of(lost)),
        "lost words that the site still uses": min(2.0, site.weight_of(filter(site.has_word, lost))),
        "folder words gained": min(3.0, site.weight_of(gained)),
        "parent lost": _share(dead.parent_words, lost_parent, site),
        "parent gained": _share(live.parent_words, gained, site),
        "one parent for another": bool(lost_parent and live.parent_words & gained),
        "left a folder that lives": not is_same_folder and dead.steps[:-1] in site.folders,
        "only steps added": not is_same_folder and set(dead.core) <= set(live.core),
        "only steps dropped": not is_same_folder and set(live.core) <= set(dead.core),
        "its own section": dead.core[: len(live.core)] == live.core and dead.core != live.core,
        "a page below it": live.core[: len(dead.core)] == dead.core and dead.core != live.core,
        "a section": live.steps in site.folders,
        "no word lost": not lost,
        "no word gained": not gained,
        "size of the new folder": 0.0 if is_same_folder else log1p(site.children[live.steps[:-1]]),
        "left a section that lives": home != live.steps[: len(home)],
        "left a top section that lives": bool(home) and home[0] != live.steps[0],
        "steps that are gone": min(3, len(dead.steps[:-1]) - len(home)),
        "left a named section for another": len(home) > 1 and home != live.steps[: len(home)] and bool(lost and gained),
        "it left an archive": bool(lost & _ARCHIVES),
        "a post about it": bool(gained & _POSTS) and not dead.is_dated,
        "same end": len(dead.core) > 1 and live.core[-len(dead.core) :] == dead.core,
    }


def _of_texts(dead: Address, texts: Sequence[Words], page: LivePage, new_words: Words, site: Candidates) -> Evidence:
    if not texts:
        return {}
    # A text that only repeats the name is no second witness.
    news = [text - dead.name_words for text in texts]
    evidence = {"text anywhere": max((_share(new, new_words, site) - 0.5 for new in news if new), default=0.0)}
    if page.title:
        overlap = max(_share(text | page.title, text & page.title, site) for text in texts)
        evidence["text like the title"] = overlap
        evidence["text unlike the title"] = not overlap
        if page.title in texts:
            evidence["text is the title"] = 1.0
            evidence["text is a long title of its own"] = len(page.title) > 1 and site.has_one_titled(page.title)
            evidence["text is the title, beyond the name"] = min(
                2.0, site.weight_of(page.title - (dead.name_words & page.address.name_words))
            )
    return evidence


def _share(words: Words, others: Words, site: Candidates) -> float:
    """How much of `words` is among `others`, by weight."""
    shared = words & others
    return site.weight_of(shared) / site.weight_of(words) if shared else 0.0
