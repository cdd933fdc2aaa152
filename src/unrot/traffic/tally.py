"""Sums views by path, for one site."""

import re
from collections import Counter
from collections.abc import Set
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from unrot.errors import InputError
from unrot.urls import web
from unrot.urls.page_paths import clean_path, site_name

_WHOLE = re.compile(r"(\d{1,15}|\d{1,3}(?:([.,' ’])\d{3})(?:\2\d{3}){0,3}|\d{1,2}(?:,\d\d){1,4},\d{3})(?:[.,]0{1,2})?")
_FILE_NAME = re.compile(r"\.(?:html?|php|aspx?|mdx?|rst|adoc|txt|ipynb)$", re.IGNORECASE)
_TOTALS = {"total", "totals", "sum", "summe", "gesamt", "totaal", "totale", "other", "others", "all"}


class Page(NamedTuple):
    host: str  # This is empty if only a path was given.
    path: str  # with any query


class Tally:
    """Keeps the site's views by cleaned path, and all other views by host. No view is counted in both."""

    def __init__(self, site: str, parameters: Set[str] = frozenset()) -> None:
        """With no `site`, every host counts. A path keeps those `parameters` of its query that tell pages apart."""
        self.parameters = parameters
        self.site = site_name(site) if site else ""
        self.views: Counter[str] = Counter()
        self.other_hosts: Counter[str] = Counter()

    def add(self, page: str, views: int, host: str = "") -> None:
        """`page` is a path or a URL. Totals and rolled-up rows are neither, and are left out."""
        parts = split_page(page)
        if not parts:
            return
        host = parts.host or host
        if host and self.site and site_name(host) != self.site:
            self.other_hosts[site_name(host)] += views
        else:
            self.views[clean_path(parts.path) + kept_query(parts.path, self.parameters)] += views

    def add_uncounted(self, page: str, host: str) -> None:
        """A row with no count adds no views. A subclass may still want its page."""


def kept_query(address: str, parameters: Set[str]) -> str:
    """The query with only these parameters, in one order and one spelling. It has its `?`, or is empty."""
    if not parameters or "?" not in address:
        return ""
    query = address.partition("#")[0].partition("?")[2]
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    kept = sorted(pair for pair in pairs if pair[0] in parameters)
    return "?" + urlencode(kept, safe="/:,", errors="surrogateescape", quote_via=quote) if kept else ""


def split_page(text: str) -> Page | None:
    """None for a cell that names no page, such as a total or a title."""
    text = text.strip()
    if text.startswith("/"):
        return None if text.endswith(" - Others") else Page("", text)
    if not text or text.startswith(("(", "#")) or text.lower() in _TOTALS:
        return None
    if "://" not in text:
        if re.search(r"\s", text):
            return None
        first, _, _ = text.partition("/")
        starts_with_host = "." in first and not _FILE_NAME.search(first)
        if not starts_with_host:
            return Page("", f"/{text}") if "/" in text or "." in text or text.islower() else None
        text = f"http://{text}"
    url = web.parse(text)
    return Page(url.host, url.pathname + url.search) if url and url.href.startswith(web.WEB) else None


def whole_number(cell: object) -> int | None:
    """Views are whole, so in `4.100` and `4,100` alike the mark groups thousands."""
    text = re.sub(r"\s", " ", str(cell).strip())
    if re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+?(?:0?\d|1[0-4])", text):  # Excel saves a narrow column in this form.
        return round(float(text.replace(",", ".")))
    match = _WHOLE.fullmatch(text)
    return int(re.sub(r"\D", "", match[1])) if match else None


def count_of(cell: object, where: str) -> int:
    if (number := whole_number(cell)) is None:
        raise InputError(f"{where}: {str(cell)[:40]!r} is not a whole number of views")
    return number
