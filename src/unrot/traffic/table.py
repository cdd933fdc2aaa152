"""Finds the pages and the views in a table, whatever stands above or around it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from unrot.errors import InputError
from unrot.extract.encoding import UNFIT
from unrot.traffic.tally import Tally, count_of, split_page, whole_number

Row: TypeAlias = Sequence[str]
SAVE_AS_UTF8 = "Save it with the encoding UTF-8 ('CSV UTF-8' in Excel), or as .xlsx."
_ROWS_ABOVE = 5000  # A GA4 snapshot has other tables first.
# Each list runs from the best name to the worst. Names are compared as lower-case letters alone.
_PAGE = (
    r"metadat\w*url|\w*donnéesurl",
    r"(?:full)?(?:page)?(?:path|url|uri|location)\w*|seitenpfad\w*|chemin\w*|ruta\w*|percorso\w*|caminho\w*|pfad",
    r"(?:top)?pages?|(?:die)?(?:häufigsten?)?seiten?|p[aá]ginas?(?:principales)?|pagine|address|adresse|link|file",
    r"name|label|bezeichnung|landingpage\w*",
)
_VIEWS = (
    r"(?:total|screen)?(?:page)?views|nbhits|(?:seiten)?(?:aufrufe|ansichten)|(?:pages)?vues|(?:páginas)?vistas"
    r"|visualizzazioni|visualizaç[õo]es|visualizaciones|(?:pagina)?weergaven|wyświetlenia|просмотры|表示回数|浏览次数",
    r"(?:page)?views(?:last|in|this)?(?:\d\w*|month|week|year)|(?:monthly|weekly)(?:page)?views|hits|count",
    r"(?:url)?(?:clicks|klicks|clics|clic|cliques|klikken)",
    r"visits|besuche|visitors|besucher|sessions",
)
_HOST = (r"host|hostname|domain",)
OTHER_MEASURES = re.compile(r"rate|time|revenue|position|impressions|conversions|events|users|bytes|size|rank|^id$")


class Columns(NamedTuple):
    page: int
    views: int
    host: int | None
    label: int | None  # Only Matomo has this column.
    width: int


class NumberedRow(NamedTuple):
    number: int
    cells: list[str]


def read_csv(text: str, tally: Tally, *, has_unfit_bytes: bool = False) -> None:
    """Bytes that are not UTF-8 do no harm in a title or in a column that is not used, and are refused elsewhere."""

    def rows(delimiter: str) -> Iterator[Row]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")

    def rows_with_page_and_count(delimiter: str) -> int:
        sample = (row for row in islice(rows(delimiter), 200) if len(row) > 1)
        try:
            return sum(
                any(map(_is_path, row)) and any(whole_number(cell) is not None for cell in row) for row in sample
            )
        except csv.Error:
            return 0

    def has_header(delimiter: str) -> bool:
        try:
            return any(map(named_columns, islice(rows(delimiter), _ROWS_ABOVE)))
        except csv.Error:
            return False

    delimiter = max("\t;,|", key=lambda one: (has_header(one), rows_with_page_and_count(one), one in text[:9999]))
    try:
        read_rows(rows(delimiter), tally, has_unfit_bytes=has_unfit_bytes)
    except csv.Error as error:
        raise InputError(f"not a table ({error})") from None


def read_rows(rows: Iterable[Row], tally: Tally, *, has_unfit_bytes: bool = False) -> None:
    numbered = (NumberedRow(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1))
    filled = (row for row in numbered if any(row.cells))
    head = list(islice(filled, _ROWS_ABOVE))
    try:
        start, columns = _find_table([row.cells for row in head])
    except InputError as error:
        if not has_unfit_bytes:
            raise
        raise InputError(f"holds bytes that are not UTF-8, and {error}", SAVE_AS_UTF8) from None
    if has_unfit_bytes and start:
        _vet_header(head[start - 1], columns)
    for number, row in chain(head[start:], filled):
        if row[0].startswith("#") and tally.views:
            # GA4's next table begins here. It may hold the same pages in another period.
            break
        row += [""] * (columns.width - len(row))
        page = row[columns.page]
        if has_unfit_bytes:
            _vet_cells(number, [row[at] for at in (columns.page, columns.views, columns.host) if at is not None])
        if columns.label is not None and not page.startswith(("/", "http")) and _is_folder(row[columns.label]):
            raise InputError("these rows are folders, not pages", "In Matomo's export, tick 'Flatten report'.")
        if not split_page(page) or named_columns(row):
            continue
        host = "" if columns.host is None else row[columns.host]
        if row[columns.views] in ("", "-"):
            tally.add_uncounted(page, host)
            continue
        if any(row[columns.width :]):
            hint = "Put quotes around a value with a separator in it, such as 1,200."
            raise InputError(f"row {number} has more cells than the header", hint)
        views = count_of(row[columns.views], f"row {number}")
        tally.add(page, views, host)


def _vet_cells(number: int, cells: Row) -> None:
    for cell in cells:
        if UNFIT in cell:
            raise InputError(f"row {number}: {cell[:60]!r} holds bytes that are not UTF-8", SAVE_AS_UTF8)


def _vet_header(header: NumberedRow, columns: Columns) -> None:
    """A name that cannot be read may be that of a better column than the one that was chosen by its name."""
    if named_columns(header.cells) and not re.fullmatch(_VIEWS[0], plain_name(header.cells[columns.views])):
        _vet_cells(header.number, header.cells)


def _cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def plain_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell[:100].lower())


def _is_folder(label: str) -> bool:
    return bool(re.fullmatch(r"[^/\s]+", label)) and label.lower() not in ("others", "andere")


def _is_path(cell: str) -> bool:
    return cell.lstrip().startswith(("/", "http://", "https://"))


def _find_table(rows: list[list[str]]) -> tuple[int, Columns]:
    """The first row of data, and the columns."""
    for index, row in enumerate(rows):
        columns = named_columns(row)
        if columns and any(split_page(_cell_at(one, columns.page)) for one in rows[index + 1 : index + 50]):
            return index + 1, columns
    start = next((index for index, row in enumerate(rows) if any(map(_is_path, row))), None)
    if start is None:
        if any(re.search("page title|seitentitel", cell, re.IGNORECASE) for row in rows for cell in row[:2]):
            raise InputError("it lists page titles, not paths", "Export the report by 'Page path and screen class'.")
        raise InputError("no row names a page", "Give a column of paths such as /pricing, and one of views.")
    # The header is missing, or in a language that is not listed. One column of counts leaves no doubt.
    first = rows[start]
    header = rows[start - 1] if start and len(rows[start - 1]) > 1 else []
    counts = [index for index, cell in enumerate(first) if whole_number(cell) is not None]
    if len(counts) != 1 or OTHER_MEASURES.search(_cell_at(header, counts[0]).lower()):
        names = [cell[:40] for cell in (header or first)[:12]]
        raise InputError(f"no column of page views among {names!r}", "Rename the column of counts to 'views'.")
    page = next(index for index, cell in enumerate(first) if _is_path(cell))
    return start, Columns(page, views=counts[0], host=None, label=None, width=max(len(first), len(header)))


def named_columns(row: Row) -> Columns | None:
    if len(row) < 2 or any(map(_is_path, row)) or row[0].startswith("# "):
        return None
    names = [plain_name(cell) for cell in row]

    def best(patterns: Sequence[str]) -> int | None:
        return next((at for one in patterns for at, name in enumerate(names) if re.fullmatch(one, name)), None)

    views = best(_VIEWS)
    if views is None:
        return None
    page = best(_PAGE)
    if page is None:
        return None
    return Columns(page, views, host=best(_HOST), label=best(["label|bezeichnung"]), width=len(row))
