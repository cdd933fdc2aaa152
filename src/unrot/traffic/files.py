"""Opens a log, a table or a workbook, packed or not. A file's content decides how it is read, not its name."""

import gzip
import io
import re
import warnings
import zipfile
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, Protocol

import webencodings

from unrot.errors import InputError
from unrot.extract.encoding import UNFIT, find_misfit
from unrot.traffic import logs, table

LARGEST_TABLE = 256 * 2**20
_LONGEST_LINE = 2**16
# The first bytes of each kind of file.
_ZIP = b"PK\3\4"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"
_PAGES_FILE = re.compile(r"(?:^|/)(?:imported_)?pages(?:_[\d_]+)?\.csv$", re.IGNORECASE)


class Reader(Protocol):
    """Takes what a file holds. Each method raises `InputError` for what it cannot use."""

    reads_every_sheet: bool  # or only the first that lists pages

    @property
    def has_pages(self) -> bool: ...

    def read_log(self, lines: Iterable[str]) -> None: ...

    def read_data(self, data: bytes) -> None:
        """For a file that is neither a log nor a workbook."""

    def read_sheet(self, rows: Iterable[table.Row]) -> None: ...


def read_path(path: str, reader: Reader) -> None:
    try:
        with open(path, "rb") as file:
            _read_file(file, file.peek(4)[:4], reader)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})") from None


def read_bytes(data: bytes, reader: Reader) -> None:
    _read_file(io.BytesIO(data), data[:4], reader)


def _read_file(file: IO[bytes], magic: bytes, reader: Reader) -> None:
    try:
        if magic == _ZIP:
            _read_archive(file, reader)
        elif magic == _OLD_EXCEL:
            raise InputError("an old or encrypted Excel file", "Save it as .xlsx or CSV.")
        else:
            _read_stream(gzip.GzipFile(fileobj=file) if magic.startswith(_GZIP) else file, reader)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        raise InputError("the archive is damaged, cut short or encrypted") from None


def _read_stream(stream: IO[bytes] | gzip.GzipFile, reader: Reader) -> None:
    start = stream.read(2**16) + stream.readline(_LONGEST_LINE)
    is_utf16 = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    is_log = logs.is_log(start.decode("utf-16" if is_utf16 else "utf-8-sig", "replace"))
    if is_log and not is_utf16:
        reader.read_log(_lines(start, stream))
        return
    data = start + stream.read(LARGEST_TABLE)
    _refuse_past_limit(len(data))
    if is_log:
        text, _ = decode(data)
        reader.read_log(io.StringIO(text, newline=None))
    else:
        reader.read_data(data)


def _lines(start: bytes, stream: IO[bytes] | gzip.GzipFile) -> Iterator[str]:
    """A byte that is not UTF-8 is written as the servers write it, so it keeps its value in the path."""
    yield from io.StringIO(start.decode("utf-8-sig", "backslashreplace"), newline=None)
    for line in iter(partial(stream.readline, _LONGEST_LINE), b""):
        yield line.decode(errors="backslashreplace")


def decode(data: bytes) -> tuple[str, bool]:
    """The text, by its byte order mark or else as UTF-8, and whether some bytes did not fit."""
    text, encoding = webencodings.decode(data, "utf-8")
    if "\0" in text[:1024]:
        message = "holds NUL bytes, like the encodings UTF-16 without a byte order mark and UTF-32"
        raise InputError(message, table.SAVE_AS_UTF8)
    has_unfit_bytes = UNFIT in text and find_misfit("csv", data) is not None
    if has_unfit_bytes and encoding.name != "utf-8":
        raise InputError("its UTF-16 text is damaged or cut short")
    return text, has_unfit_bytes


def _refuse_past_limit(size: int) -> None:
    if size > LARGEST_TABLE:
        raise InputError(f"past the limit of {LARGEST_TABLE >> 20} MB for a table")


def _read_archive(file: IO[bytes], reader: Reader) -> None:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        if "xl/workbook.xml" in names:
            _refuse_past_limit(sum(entry.file_size for entry in archive.infolist()))
            _read_workbook(file, reader)
            return
        tables = [name for name in names if name.lower().endswith((".csv", ".tsv"))]
        errors = []
        for name in list(filter(_PAGES_FILE.search, tables)) or tables:
            _refuse_past_limit(archive.getinfo(name).file_size)
            try:
                with archive.open(name) as member:
                    _read_stream(member, reader)
            except InputError as error:
                if reader.has_pages:
                    raise
                errors.append(error)
            if reader.has_pages:
                return
    raise errors[0] if errors else InputError("the archive holds no table of pages", "Give a CSV or .xlsx file.")


def _read_workbook(file: IO[bytes], reader: Reader) -> None:
    import openpyxl

    errors = []
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs write wrong dimensions.
                try:
                    reader.read_sheet([*map(_cell, row)] for row in sheet.iter_rows(values_only=True))
                    if not reader.reads_every_sheet:
                        return
                except InputError as error:
                    if reader.has_pages or reader.reads_every_sheet:
                        raise
                    errors.append(error)
    except (LookupError, ValueError, TypeError, SyntaxError):
        raise InputError("the workbook is damaged") from None
    if not reader.reads_every_sheet:
        raise errors[0] if errors else InputError("the workbook has no sheet")


def _cell(value: object) -> str:
    if isinstance(value, float):  # As text, 1.234 would read as thousands.
        return str(int(value)) if value.is_integer() else f"{value:.4f}"
    return "" if value is None else str(value)
