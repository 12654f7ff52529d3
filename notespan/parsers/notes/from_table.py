"""Notes that are rows of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import time
from functools import lru_cache
from itertools import chain, islice, starmap
from pathlib import Path

from notespan.errors import InputError, UsageError, warn
from notespan.model import Note
from notespan.parsers.notes.content import as_plain_text
from notespan.parsers.notes.from_fhir import fhir_notes
from notespan.parsers.notes.ids import Placed
from notespan.parsers.notes.numbered_rows import joined, last_rows_of_scattered
from notespan.parsers.notes.options import DATE, PATIENT, SIZE_LIMIT, SOURCE_ID, TOO_LARGE, ReadOptions
from notespan.parsers.tables import AmbiguousDate, DateOrder, Table, TableRow, parse_date, read_rows
from notespan.parsers.tables.dates import NULLS, order_shown
from notespan.parsers.tables.source import is_stored, is_text, rows_ahead

ID_NAMES = ("note_id", "id", "row_id", "document_id", "doc_id", "report_id")
TEXT_NAMES = ("text", "note_text", "note", "report_text", "document_text", "note_body", "body", "content")
NO_TEXT = ("", "NULL", "\\N")
PATIENT_NAMES = ("patient_id", "person_id", "subject_id", "pat_id")
OTHER_PATIENT_NAMES = ("patient", "mrn", "pat_mrn_id")
"""Used only if the table has none of the above."""
TIME_NAMES = ("note_datetime", "charttime", "datetime")
DATE_NAMES = ("note_date", "chartdate", "contact_date", "date")

_LIKE_AN_ID = re.compile(r"(?=.*\d)[\w./:-]{1,64}")
_DIGITS = re.compile(r"\d+")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def table_notes(path: Path, reading: ReadOptions) -> Iterator[Placed]:
    table = _open(path, reading)
    if "resourceType" in table.columns and not reading.get("text_column"):
        return fhir_notes(table, reading)
    head = list(islice(table, rows_ahead(path)))
    layout = _NoteColumns(table, head, reading)
    rows: Iterable[TableRow] = chain(head, table)
    if not layout.line:
        return (_readable(row.place, layout.note(row, number)) for number, row in enumerate(rows, 1))
    if is_stored(path):
        first_pass: Iterable[TableRow] = _open(path, reading)
    else:
        rows = first_pass = list(rows)  # A pipe cannot be read twice.
    scattered = last_rows_of_scattered(layout.id_of(row, number) for number, row in enumerate(first_pass, 1))
    parts = ((row.place, layout.note(row, number), row[layout.line]) for number, row in enumerate(rows, 1))
    return starmap(_readable, joined(parts, scattered))


def _readable(place: str, note: Note) -> Placed:
    """A text that was lost must not pass for one with nothing in it, and CSV cannot tell the two apart."""
    if not note.problem and note.text in NO_TEXT:
        note = replace(note, text="", problem=f"{place}: this row's text is empty or null.")
    return place, as_plain_text(note, place)


def _open(path: Path, reading: ReadOptions) -> Table:
    expect = [text] if (text := reading.get("text_column")) else TEXT_NAMES
    return read_rows(path, expect=expect, encoding=reading.get("encoding") or "utf-8")


def patient_column(table: Table, given: str | None, option: str | None) -> str | None:
    if given:
        return table.column(given, option=option)
    return table.find(*PATIENT_NAMES, option=option) or table.find(*OTHER_PATIENT_NAMES, option=option)


@lru_cache(maxsize=4096)
def _iso_date(written: str, order: DateOrder | None) -> str:
    moment = parse_date(written, order)
    return (moment.date() if moment.time() == time() else moment).isoformat() if moment else ""


class _NoteColumns:
    """Which column holds what. The first rows are checked, so that a wrong choice shows before the run."""

    def __init__(self, table: Table, head: Sequence[TableRow], reading: ReadOptions) -> None:
        def find(given: str | None, usual: Sequence[str], option: str) -> str | None:
            return table.column(given, option=option) if given else table.find(*usual, option=option)

        text = reading.get("text_column")
        self.text = table.column(*([text] if text else TEXT_NAMES), option="--text-column")
        self.id = find(reading.get("id_column"), ID_NAMES, "--id-column")
        self.line = find(reading.get("line_column"), (), "--line-column")
        self.patient = patient_column(table, reading.get("patient_column"), "--patient-column")
        # OMOP and MIMIC-III have a time that may be missing, and a date that never is.
        date = reading.get("date_column")
        self.dates = [find(date, names, "--date-column") for names in (TIME_NAMES, DATE_NAMES)]
        self._date_columns = [column for column in dict.fromkeys(self.dates) if column]
        self.kept = self._kept_columns(table, reading.get("keep_columns") or ())
        sound = [row for row in head if not row.problem]
        self._order = reading.get("date_order") or order_shown(map(self._written_date, sound))
        self._before_text = table.columns[: table.columns.index(self.text)]
        self._table = table
        self._warned: set[str] = set()
        self._check(table, head, sound)

    def _kept_columns(self, table: Table, names: Sequence[str]) -> dict[str, str]:
        """By their key in a note's `meta`. One that has the name of a fixed key must not pass for it."""
        columns = [table.column(name.strip(), option="--keep-columns") for name in names]
        fixed = {PATIENT: self.patient, DATE: self.dates[-1], SOURCE_ID: None}
        return {f"kept_{it}" if it in fixed else it: it for it in columns if fixed.get(it) != it}

    def _check(self, table: Table, head: Sequence[TableRow], sound: Sequence[TableRow]) -> None:
        if not head:
            raise InputError(f"{table.name}: this table has a header, and no notes below it.")
        first = table.columns[0]
        if _DIGITS.search(first) and _DIGITS.sub("0", first) == _DIGITS.sub("0", head[0][first]):
            raise InputError(f"{table.name}: the first row looks like those below it. Add a header row.")
        if self.id == self.text:
            raise UsageError(f"{table.name}: {self.id} cannot be both the id and the text. {table.listing}")
        if self.line and not self.id:
            table.column(*ID_NAMES, option="--id-column")
        ids = {row[self.id] for row in sound}
        if self.id and not self.line and len(ids) < len(sound) and (line := table.find("line")):
            raise InputError(
                f"{table.name}: notes are spread over rows. Join them with --line-column {line}."
            )
        for row in sound:
            try:
                self._date(row)
            except AmbiguousDate as error:
                raise InputError(f"{row.place}: {error}") from None
        if sound and not any(row[self.text].strip() for row in sound):
            self._warn(table.name, f"{self.text} is empty in the first rows. Check --text-column.")

    def id_of(self, row: TableRow, number: int) -> str:
        return (self._name(row, self.id) or f"row-{number}") if self.id else str(number)

    def note(self, row: TableRow, number: int) -> Note:
        # Not on opening: a task may yet read the table in its own way, with ids of its own.
        if number == 1 and not self.id and len((table := self._table).columns) > 1:
            advice = f"Name a column with --id-column. {table.listing}"
            self._warn(table.name, f"no id column was found, so each note's id is its row's number. {advice}")
        text, problem = row[self.text], row.problem
        if not problem and self.text not in row.cells:
            problem = f"this row has no {self.text}."
        elif not problem and len(text) > SIZE_LIMIT // 4 and len(text.encode()) > SIZE_LIMIT:
            problem = TOO_LARGE
        meta = {PATIENT: self._name(row, self.patient)}
        try:
            meta[DATE] = self._date(row)
        except AmbiguousDate as error:
            problem = problem or str(error)
        meta = {key: value for key, value in meta.items() if value}
        meta |= {key: self._cell(row, column) for key, column in self.kept.items()}
        return Note(
            self.id_of(row, number), "" if problem else text, meta, problem and f"{row.place}: {problem}"
        )

    def _cell(self, row: TableRow, column: str | None) -> str:
        """In a broken row, cells may have shifted, or be pieces of a note. Those must not pass for ids."""
        cell = row[column]
        if not row.problem:
            return cell
        if row.aligned:
            return cell if is_text(cell) else ""
        return cell if column in self._before_text and _LIKE_AN_ID.fullmatch(cell) else ""

    def _name(self, row: TableRow, column: str | None) -> str:
        name = self._cell(row, column).strip()
        if "+" in name and _ROUNDED.fullmatch(name):
            self._warn(
                row.place, f"a spreadsheet has rounded {column}, as in 1.2E+15. Export it again as text."
            )
        return "" if name.lower() in NULLS else name

    def _written_date(self, row: TableRow) -> str:
        for column in self._date_columns:
            if written := self._name(row, column):
                return written
        return ""

    def _date(self, row: TableRow) -> str:
        written = self._written_date(row)
        try:
            return _iso_date(written, self._order)
        except AmbiguousDate:
            raise
        except ValueError as error:
            self._warn(row.place, f"{error} Until then, such notes count as undated.")
            return written

    def _warn(self, place: str, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(f"{place}: {message}")
