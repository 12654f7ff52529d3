"""The sheet on which clinicians count a record's errors (Ellershaw et al. 2024): a row for each value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from notespan.errors import InputError
from notespan.files import replacing
from notespan.guidelines.records import RecordField, RecordGuideline
from notespan.model import Leaf, Node, RecordResult
from notespan.parsers.format import Output
from notespan.parsers.letter import mark
from notespan.parsers.spreadsheet import unguard
from notespan.parsers.tables import Table, TableRow, read_rows
from notespan.parsers.tables.source import opened
from notespan.parsers.tables.workbook import worksheets
from notespan.text import sentences

COUNTS = ("Missed- Severe", "Missed- Minor", "Added- Hallucination", "Added- Not relevant")
COLUMNS = ("Section", "Field", "Value", *COUNTS, "Explanation of Error", "Comments", "Support", "Id")
SUFFIXES = (".xlsx", ".csv", ".tsv")

_WIDTHS = (24, 28, 70, 10, 10, 14, 10, 30, 30, 24, 16)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_COUNT = re.compile(r"(\d+)(?:[.,]0+)?")


class SheetRow(NamedTuple):
    section: str
    field: str
    value: str
    leaf: Leaf | None


class Rating(NamedTuple):
    """One filled row."""

    record: str
    section: str
    field: str
    has_value: bool
    counts: tuple[int, ...]


def sheet_rows(result: RecordResult, guideline: RecordGuideline | None = None) -> Iterator[SheetRow]:
    """A row for each item or sentence, and one for an empty field, on which to count what was missed.

    Without a guideline, a built-in one that the result names is used.
    """
    guideline = Output(Path(), guideline, True).record_guideline(result.guideline)
    for name, node in result.record.items():
        field = guideline.fields.get(name) if guideline else None
        for path, values in _by_field([node], field, (name,), False):
            section, own = (_heading(it) for it in (name, " ".join(path[1:]) or name))
            yield from [SheetRow(section, own, *value) for value in values] or [
                SheetRow(section, own, "", None)
            ]


def _by_field(
    nodes: Sequence[Node], field: RecordField | None, path: tuple[str, ...], listed: bool
) -> Iterator[tuple[tuple[str, ...], list[tuple[str, Leaf]]]]:
    listed = listed or any(isinstance(node, list) for node in nodes)
    nodes = [item for node in nodes for item in (node if isinstance(node, list) else [node])]
    groups = [node for node in nodes if isinstance(node, dict)]
    known = field.fields if field else {}
    if names := dict.fromkeys([*known, *(name for group in groups for name in group)]):
        for name in names:
            yield from _by_field(
                [group.get(name) for group in groups], known.get(name), (*path, name), listed
            )
        return
    found = [node for node in nodes if isinstance(node, Leaf)]
    if not (field and field.column) and not any(leaf.support == "input" for leaf in found):
        yield (
            path,
            [(text, leaf) for leaf in found for text in ([leaf.text] if listed else _sentences(leaf.text))],
        )


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _heading(name: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in name.replace("_", " ").split())


def write_sheet(results: Iterable[RecordResult], output: Output) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Ratings", "A2"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    rows = (row for result in results for row in _cells(result, output.record_guideline(result.guideline)))
    for number, row in enumerate([COLUMNS, *rows], 1):
        for column, text in enumerate(row, 1):
            if text:
                cell = sheet.cell(number, column, _NOT_IN_XML.sub(" ", text))
                cell.data_type, cell.alignment = "s", wrapped  # Text, even if it starts like a formula.
    for column, width in enumerate(_WIDTHS, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column).font = bold
    with replacing(output.path) as temporary:
        book.save(temporary)


def _cells(result: RecordResult, guideline: RecordGuideline | None) -> Iterator[Sequence[str]]:
    """A section, a field and an id stand only on their first row."""
    last = SheetRow("", "", "", None)
    for row in sheet_rows(result, guideline):
        section = row.section * (row.section != last.section)
        field = row.field * (row[:2] != last[:2])
        conflicts = [f"conflicts with: {it.text}" for it in row.leaf.conflicts] if row.leaf else []
        support = "; ".join([mark(row.leaf), *conflicts]) if row.leaf else ""
        yield [section, field, row.value, *[""] * 6, support, "" if last.section else result.id]
        last = row


def read_ratings(path: Path) -> Iterator[Rating]:
    """Without an Id column, a sheet is of one record, which is known by the file's name."""
    if path.suffix.lower() != ".xlsx":
        yield from _ratings(read_rows(path, expect=COUNTS), path.stem)
        return
    with opened(path) as file:
        tables = worksheets(str(path), file, COUNTS)
        if not any(table.find(COUNTS[0]) for table in tables.values()):
            raise InputError(f"{path}: not a rating sheet. No row has the headings {', '.join(COLUMNS[:7])}.")
        for name, table in tables.items():
            yield from _ratings(table, path.stem if len(tables) == 1 else name)


def _ratings(table: Table, record: str) -> Iterator[Rating]:
    section_column, field_column, value_column, *count_columns = map(table.column, COLUMNS[:7])
    id_column = table.find("Id")
    section = field = ""
    for row in table:
        # A new section starts with no field, so that a row of totals is not counted under the last one.
        if (named := row.checked()[section_column].strip()) not in ("", section):
            section, field = named, ""
        field = row[field_column].strip() or field
        record = unguard(row[id_column]).strip() or record
        if not any(row[column].strip() for column in (field_column, value_column, *count_columns)):
            continue
        if not (section and field):
            raise InputError(f"{row.place}: this row has no Section or no Field. Give both, or remove it.")
        counts = tuple(_count(row, column) for column in count_columns)
        yield Rating(record, section, field, bool(row[value_column].strip()), counts)


def _count(row: TableRow, column: str) -> int:
    if found := _COUNT.fullmatch(row[column].strip() or "0"):
        return int(found[1])
    raise InputError(f"{row.place}: {column}: this is not a count. Write a whole number, or leave it blank.")
