"""Excel workbooks."""

import os
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from notespan.errors import InputError
from notespan.parsers.tables.objects import as_text
from notespan.parsers.tables.table import (
    LINES_BEFORE_HEADER,
    Line,
    Table,
    TableRow,
    column_key,
    find_header,
    rows_below,
)

_ALWAYS_READ = 30_000_000
_MOST_GROWTH = 100
_MOST_ROWS = 2**20
_LONGEST_CELL = 32_767
_CUT = f"a cell has {_LONGEST_CELL:,} characters, at which Excel cuts text off. Export the table as CSV."


def workbook_table(name: str, file: IO[bytes], expect: Collection[str]) -> Table:
    sheets = worksheets(name, file, expect)
    if not sheets:
        raise InputError(f"{name}: this workbook is empty. It needs a header row and a row for each item.")
    if len(sheets) > 1:
        raise InputError(
            f"{name}: the sheets {' and '.join(sheets)} could each be meant. Hide all but one, or save each"
            " as a file of its own."
        )
    return sheets.popitem()[1]


def worksheets(name: str, file: IO[bytes], expect: Collection[str]) -> dict[str, Table]:
    """By title, the visible sheets that have an expected column; or if none has, all that hold anything."""
    from openpyxl import load_workbook

    with _as_input_error(name), warnings.catch_warnings(action="ignore"):  # They are about formatting.
        _check_size(name, file)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    tables = {}
    for sheet in book.worksheets:
        lines = _lines(name, sheet)
        head = list(islice(lines, LINES_BEFORE_HEADER)) if sheet.sheet_state == "visible" else []
        if header := find_header([cells for _, cells, _ in head], expect):
            index, columns = header
            rows = _rows(name, chain(head[index + 1 :], lines), columns)
            tables[sheet.title] = Table(name, columns, rows, guessed_header=True)
    expected = set(map(column_key, expect))
    return {
        title: it for title, it in tables.items() if expected & set(map(column_key, it.columns))
    } or tables


def _check_size(name: str, file: IO[bytes]) -> None:
    """zipfile reads no more of a member than its stated size."""
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > max(_ALWAYS_READ, _MOST_GROWTH * file.seek(0, os.SEEK_END)):
        raise InputError(
            f"{name}: this workbook unpacks to {size // 10**6:,} MB, which is over the limit of"
            f" {_MOST_GROWTH} times its size. Save the table as CSV."
        )


def _rows(name: str, lines: Iterator[Line], columns: list[str]) -> Iterator[TableRow]:
    """A sheet stores no empty cells, and none can slip into another column."""
    for row in rows_below(name, lines, columns):
        yield replace(row, cells={column: row[column] for column in columns}, aligned=True)


def _lines(name: str, sheet: Any) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        if isinstance(cell.value, str):
            return unescape(cell.value)  # A CR is stored as _x000D_.
        if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
            return str(cell.value).zfill(len(cell.number_format))  # An id that is shown as 007.
        return as_text(cell.value)

    sheet.reset_dimensions()  # Some programs record them wrongly, and the rows beyond would be lost.
    with _as_input_error(name):
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > _MOST_ROWS:
                raise InputError(f"{name}: this sheet is over Excel's limit of {_MOST_ROWS:,} rows.")
            if cells := list(map(text, row)):
                yield number, cells, _CUT if _LONGEST_CELL in map(len, cells) else None


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError, SyntaxError):
        raise InputError(
            f"{name}: this is not a whole .xlsx file. Save it again as an Excel workbook, without a password."
        ) from None
