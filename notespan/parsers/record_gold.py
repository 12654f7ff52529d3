"""Labelled records: a results file, corrections, a table, or plain JSON in the guideline's own shape."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, get_args

from notespan.errors import InputError, warn, where
from notespan.files import read_text
from notespan.guidelines import RecordGuideline
from notespan.guidelines.base import Mistake
from notespan.guidelines.records import Fields, RecordField
from notespan.model import REVIEWED, AnyResult, FieldPath, Leaf, Node, Note, Outcome, RecordResult
from notespan.parsers.brat.folder import files_below
from notespan.parsers.corrections import is_corrections, read_corrected_records
from notespan.parsers.exports.wide import LINK, OF_AMOUNT, OF_CODE, PARTS, column_name, free_name, places
from notespan.parsers.notes.from_table import DATE_NAMES, ID_NAMES, TEXT_NAMES, TIME_NAMES, patient_column
from notespan.parsers.notes.options import DATE, PATIENT
from notespan.parsers.results import read_results
from notespan.parsers.spreadsheet import guard, unguard
from notespan.parsers.tables import AmbiguousDate, DateOrder, Table, TableRow, parse_date, read_rows
from notespan.parsers.tables.dates import NULLS, order_shown
from notespan.parsers.tables.source import plain_name
from notespan.parsers.tables.table import column_key

_FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_EXPONENT = re.compile(r"-?[0-9]+(?:\.[0-9]+)?[eE][-+]?[0-9]{1,2}")
_DECIMAL_COMMA = re.compile(r"^(-?[0-9]+),([0-9]+)$")
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
# What a spreadsheet makes of a code such as 8500/3.
_MONTH = re.compile(
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[- ]\d\d|\d{4}-\d\d-01\b.*|0?\d([/.])0?\d\1\d{4}"
)


def is_jsonl(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson")


def is_sheet(path: Path) -> bool:
    """A table that cannot be a results file."""
    return plain_name(path).suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet")


def read_records(path: Path, guideline: RecordGuideline) -> Iterator[RecordResult]:
    """Results, or a person's corrections of them: a review page's file, or a table."""
    if is_corrections(path):
        return checked_records(read_corrected_records(path), path, guideline)
    if is_sheet(path):
        return _from_table(path, guideline, reviewed=True)
    return checked_records(read_results(path), path, guideline)


def read_record_gold(path: str | PathLike[str], guideline: RecordGuideline) -> Iterator[RecordResult]:
    """In a folder, `ID.json` is a record, and `ID.txt` beside it is its note."""
    path = Path(path)
    if is_corrections(path) or is_jsonl(path):
        return read_records(path, guideline)
    if path.is_dir():
        files = {name: found for name, found in files_below(path).items() if ".json" in found}
        if not files:
            raise InputError(
                f"{path}: there are no .json records in this folder. Name a table (CSV), a results file"
                " (JSONL), or a folder with an ID.json for each record."
            )
        return (
            _from_json(name, found[".json"], found.get(".txt"), guideline) for name, found in files.items()
        )
    if path.suffix.lower() == ".json":
        return iter([_from_json(path.stem, path, None, guideline)])
    return _from_table(path, guideline)


def _from_json(name: str, path: Path, note: Path | None, guideline: RecordGuideline) -> RecordResult:
    return labelled_record(Note(name, read_text(note) if note else ""), read_json(path), str(path), guideline)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path).removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        problem = f"{where(path, error.lineno)}: not valid JSON ({error.msg})."
    # Raised out here so that it does not carry the decoding error, which holds the file's content.
    raise InputError(problem)


def checked_records(
    results: Iterable[AnyResult], path: Path | str, guideline: RecordGuideline
) -> Iterator[RecordResult]:
    for result in results:
        if not isinstance(result, RecordResult) or not _fits(result.record, guideline.fields):
            raise InputError(
                f"{path}: {result.id!r} is not a record of {guideline.name}."
                " Name its own guideline with --schema."
            )
        yield result


def _fits(node: Node, fields: Fields) -> bool:
    if isinstance(node, dict):
        return all(name in fields and _fits(child, fields[name].fields) for name, child in node.items())
    return all(_fits(item, fields) for item in node) if isinstance(node, list) else not (node and fields)


class _Cell(NamedTuple):
    """The columns that give one value."""

    field: RecordField
    value: str | None
    beside: dict[str, str]
    """Its code, unit, and the ends of a range."""


_Layout = dict[str, list["_Cell | _Layout"]]
"""For each field of a group, where its items are."""


def _from_table(path: Path, guideline: RecordGuideline, reviewed: bool = False) -> Iterator[RecordResult]:
    """A column for each field, as in a wide table. A list may also have its items on the lines of a cell.

    `reviewed` makes them results to pass on: a person vouches for the values, and other columns are kept.
    """
    names = [column_name(at) for at, *_ in places(None, guideline.fields)]
    table = read_rows(path, expect=[*names, *(at[-1] for at in guideline.slots)])
    reader = _TableReader(table, set(map(column_key, names)))
    if not (layout := reader.layout(guideline.fields, ())):
        raise InputError(f"{path}: no column is named after a field of {guideline.name}. {table.listing}")
    absent = [name for name, it in guideline.fields.items() if name not in layout and not it.column]
    if absent:
        warn(f"{path}: some fields have no column, and count as empty throughout: {', '.join(absent)}.")
    name = reader.own("note_id") or table.find(*ID_NAMES)
    text = table.find(*(it for it in (*TEXT_NAMES, "dialogue") if it not in guideline.fields))
    outcome, reason = reader.own("outcome"), reader.own("reason")
    kept = reader.others(name, text, outcome, reason) if reviewed else {}
    for number, row in enumerate(reader.rows, 1):
        values = reader.values(layout, row)
        meta = {key: _unguarded(row[column]) for key, column in kept.items() if row[column]}
        note = Note(_unguarded(row[name]) or str(number), row[text], meta)
        result = labelled_record(note, values, row.place, guideline)
        if reviewed:
            linked = REVIEWED if reader.has_codes else None
            changes = {"record": _reviewed(result.record), "text": note.text or None, "linked_with": linked}
            result = result.model_copy(update=changes)
        ended = row[outcome].strip().lower()
        # A report that failed had no values, so any that it has now are a person's.
        if ended == "partial" or (ended in get_args(Outcome) and not values):
            result = result.model_copy(update={"outcome": ended, "reason": _unguarded(row[reason]) or None})
        yield result
    if reader.stale:
        warn(
            f"{path}: codes whose words were changed are left out ({len(reader.stale)}, such as at"
            f" {reader.stale[0]}). Type the right code, or clear its `_linked` cell to keep this one."
        )


def _reviewed(node: Node) -> Node:
    if isinstance(node, Leaf):
        return node.model_copy(update={"support": "reviewed"}) if node.support == "none" else node
    if isinstance(node, dict):
        return {name: _reviewed(child) for name, child in node.items()}
    return node and list(map(_reviewed, node))


class _TableReader:
    def __init__(self, table: Table, fields: set[str]) -> None:
        self._table, self._fields = table, fields
        self.rows = [row.checked() for row in table]
        self._orders: dict[str, DateOrder | None] = {}
        self._of_fields: set[str | None] = set()
        self.has_codes = False
        self.stale: list[str] = []
        """Where a code was left beside words that it was not linked from."""

    def own(self, name: str) -> str | None:
        """A column that is no field's."""
        return self._table.find(free_name(name, self._fields))

    def others(self, *taken: str | None) -> dict[str, str]:
        """The columns that came with the notes, by their keys in `meta`. Call it after `layout`."""
        free = [it for it in self._table.columns if it and it not in self._of_fields and it not in taken]
        rest = replace(self._table, columns=free)
        patient = self.own(PATIENT) or patient_column(rest, None, None)
        date = self.own(DATE) or rest.find(*TIME_NAMES) or rest.find(*DATE_NAMES)
        keys = {patient: PATIENT, date: DATE}
        return {keys.get(column, column): column for column in free}

    def layout(self, fields: Fields, within: FieldPath) -> _Layout:
        found: _Layout = {}
        for name, field in fields.items():
            path = (*within, name)
            numbered = re.compile(re.escape(column_key(column_name(path))) + r"\.([1-9][0-9]*)")
            starts = map(numbered.match, map(column_key, self._table.columns)) if field.is_list else ()
            paths = [(*path, n - 1) for n in sorted({int(it[1]) for it in starts if it})]
            items = (
                self.layout(field.fields, at) if field.fields else self._cell(field, at)
                for at in ([] if field.many and field.fields else [path]) + paths
            )
            if present := [item for item in items if item]:
                found[name] = present
        return found

    def _cell(self, field: RecordField, path: FieldPath) -> _Cell | None:
        name, last = column_name(path), str(path[-1])
        value = self._table.find(name)
        if not value and all(isinstance(step, str) for step in path) and column_key(last) not in self._fields:
            value = self._table.find(last)
        columns = {part: column for part in PARTS if part and (column := self.own(f"{name}_{part}"))}
        self._of_fields |= {value, *columns.values()}
        parts = OF_CODE if field.vocabulary else OF_AMOUNT if field.is_computed else ()
        beside = {part: columns[part] for part in parts if part in columns}
        self.has_codes |= "code" in beside
        if value and field.type == "date":
            self._orders[value] = order_shown(row[value] for row in self.rows)
        return _Cell(field, value, beside) if value or beside else None

    def values(self, layout: _Layout, row: TableRow) -> dict[str, Any]:
        """Only those that are there, so that an empty item is none."""
        values: dict[str, Any] = {}
        for name, items in layout.items():
            found: list[Any] = []
            for item in items:
                found += self._read(item, row) if isinstance(item, _Cell) else [self.values(item, row)]
            if found := list(filter(None, found)):
                values[name] = found if len(found) > 1 else found[0]
        return values

    def _read(self, cell: _Cell, row: TableRow) -> list[Any]:
        field, text = cell.field, _unguarded(row[cell.value])
        beside = {part: _unguarded(it) for part, column in cell.beside.items() if (it := row[column])}
        if not (text or beside):
            return []
        if any(map(_FORMULA_ERROR.fullmatch, (text, *beside.values()))):
            raise InputError(f"{row.place}: {cell.value}: a formula has failed here. Type the value.")
        if beside.get("code") and (coded := self._coded(text, beside, f"{row.place}: {cell.beside['code']}")):
            return [coded]
        lines = text.splitlines() if field.many else [text]
        if field.type in ("text", "narrative"):
            return list(lines)
        lines = [self._typed(it, cell, row) for it in lines if it.lower() not in NULLS]
        low, high = (self._typed(beside.get(end, ""), cell, row) for end in ("low", "high"))
        if not lines and (low or high):
            inside = "" if beside.get("comparator") in ("<", ">") else "="
            lines = [f"{low} to {high}" if low and high else f">{inside}{low}" if low else f"<{inside}{high}"]
        unit = beside.get("unit")
        return [f"{it} {unit}" if unit and it[-1].isdigit() else it for it in lines]

    def _coded(self, text: str, beside: dict[str, str], place: str) -> dict[str, str | None] | None:
        """Nothing, if the code is only left over from other words."""
        code, (words, _, linked) = beside["code"], beside.get("linked", "").rpartition(LINK)
        if code != linked and _MONTH.fullmatch(code):
            raise InputError(f"{place}: a spreadsheet has made a date of this. Import the column as text.")
        if code != linked and not _same_number(code, linked):
            return {"value": text or code, "code": code}
        if words.casefold().split() != text.casefold().split():
            self.stale.append(place)
            return None
        return {"value": text, "code": linked, "term": beside.get("term")}

    def _typed(self, text: str, cell: _Cell, row: TableRow) -> str:
        """A spreadsheet saves numbers and dates in its own country's way."""
        place = f"{row.place}: {cell.value}"
        if cell.field.type != "date":
            if _THOUSANDS_OR_DECIMALS.fullmatch(text):
                raise InputError(f"{place}: this comma may mark thousands or decimals. Write 1250 or 1.25.")
            text = "" if text.lower() in NULLS else _DECIMAL_COMMA.sub(r"\1.\2", text)
            return f"{Decimal(text):f}" if _EXPONENT.fullmatch(text) else text
        try:
            moment = parse_date(text, self._orders.get(cell.value or ""))
        except AmbiguousDate:
            raise InputError(
                f"{place}: the day and the month could be either way round. Write dates as 2024-01-31."
            ) from None
        except ValueError:  # A year or a month alone is for the field to read.
            return text
        return moment.date().isoformat() if moment else ""


def _same_number(saved: str, code: str) -> bool:
    """A spreadsheet drops the zeros of 042 and 250.00."""
    numbers = [Decimal(it.replace(",", ".")) for it in (saved, code) if _NUMBER.fullmatch(it)]
    return len(numbers) == 2 and numbers[0] == numbers[1] and len(saved) <= len(code)


def _unguarded(cell: str) -> str:
    """Somebody's own table may have an apostrophe that guards nothing."""
    return (unguard(cell) if "'" in cell and guard(unguard(cell)) == cell else cell).strip()


def labelled_record(note: Note, values: Any, place: str, guideline: RecordGuideline) -> RecordResult:
    try:
        return guideline.read_values(note, values)
    except Mistake as mistake:
        field = ".".join(map(str, mistake.path))
        raise InputError(": ".join(filter(None, [place, field, str(mistake)]))) from None
