"""What a recipient has not been told yet."""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple, TypedDict

from unrot.output.terminal import counted, safe
from unrot.results.digest import Digest, Entry


class Told(TypedDict, total=False):
    """What a recipient knows. It is stored as JSON under these names."""

    urls: list[str]  # the links that were reported
    gone: list[str]  # the site's own pages that were gone
    down: bool  # whether the site could not be checked
    issue: int  # the number of the GitHub issue


class News(NamedTuple):
    subject: str
    digest: Digest  # in which a link is new if it is new to this recipient
    told: Told  # what the recipient will know afterwards


def news_for(digest: Digest, before: Told | None) -> News | None:
    """None if nothing has changed for this recipient."""
    before = before or Told()
    old = set(before.get("urls", ()))
    now = digest.reported.keys()
    old_gone = set(before.get("gone", ()))
    gone = {row.url for row in digest.gone}
    is_same = old == now and old_gone == gone
    is_down = not digest.runs[-1].counts
    if is_down == before.get("down", False) and (is_down or is_same):
        return None
    if is_down:
        subject = "could not be checked"
    elif is_same:
        subject = "can be checked again"
    else:
        subject = _changes(digest, old, old_gone)

    def marked(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
        return tuple(entry._replace(is_new=entry.url not in old) for entry in entries)

    pages = tuple(row._replace(links=marked(row.links)) for row in digest.pages)
    rows = tuple(row._replace(is_new=row.url not in old_gone) for row in digest.gone)
    told = before | Told(urls=sorted(old if is_down else now), gone=sorted(old_gone if is_down else gone), down=is_down)
    marked_digest = replace(digest, site_wide=marked(digest.site_wide), pages=pages, gone=rows)
    return News(safe(f"{digest.name}: {subject}"), marked_digest, told)


def _changes(digest: Digest, old_links: Set[str], old_pages: Set[str]) -> str:
    pages, links = {row.url for row in digest.gone}, digest.reported.keys()
    parts = []
    if pages or old_pages:
        parts.append(_tally("dead page", pages, old_pages, "fewer"))
    if links or old_links:
        parts.append(_tally("broken link", links, old_links, "gone"))
    if digest.pending and not links:
        parts.append(counted(len(digest.pending), "failing link"))
    return ", ".join(parts)


def _tally(noun: str, now: Set[str], old: Set[str], word_for_ended: str) -> str:
    changes = [f"{len(urls):,} {word}" for word, urls in (("new", now - old), (word_for_ended, old - now)) if urls]
    return counted(len(now), noun) + (f" ({', '.join(changes)})" if changes else "")
