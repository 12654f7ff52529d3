"""Hospital stays: the notes of a folder, or the rows that share an admission id, in time order."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from typing import TypeVar

from notespan.errors import InputError, UsageError, warn
from notespan.guidelines import RecordGuideline
from notespan.model import Note
from notespan.parsers.notes import PATIENT, ReadOptions, read_notes
from notespan.parsers.notes.content import as_plain_text
from notespan.parsers.notes.from_table import (
    DATE_NAMES,
    ID_NAMES,
    NO_TEXT,
    TEXT_NAMES,
    TIME_NAMES,
    patient_column,
)
from notespan.parsers.tables import STDIN, DateOrder, Table, TableRow, is_table, parse_date, read_rows
from notespan.parsers.tables.dates import NULLS, order_shown
from notespan.parsers.tables.source import is_stored
from notespan.tasks.records import RecordsTask

T = TypeVar("T")
Timed = tuple[datetime | None, Note]
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(\d{4}[-._]\d\d?[-._]\d\d?|\d\d?[-._]\d\d?[-._]\d{4}|(?:19|2\d)\d\d[01]\d[0-3]\d)"
    r"(?:[-_T ]([01]\d|2[0-3])[-.:h]?([0-5]\d)(?:[-.:]?[0-5]\d)?)?(?!\d)"
)
_STAY_NAMES = ("hadm_id", "admission_id", "stay_id", "encounter_id", "visit_occurrence_id", "visit_id")
_TYPE_NAMES = ("title", "note_title", "note_type", "type", "category", "description")
_ZERO_FRACTION = re.compile(r"(?<=\d)\.0+$")  # pandas, in a column of whole numbers that has blanks


class StaysTask(RecordsTask):
    def read(self, path: Path, reading: ReadOptions) -> Iterator[Note]:
        """A fault that could mix up patients or the order of events is raised before any stay is given."""
        if path.is_dir() and (files := _tables_in(path)):
            return table_stays(files, self.guideline, reading)
        if is_table(path) or str(path) == STDIN:
            return table_stays([path], self.guideline, reading)
        if not path.is_dir():
            return read_notes(path, **reading)
        reading = reading.copy()
        order = reading.pop("date_order", None)
        return folder_stays(path, lambda: read_notes(path, **reading), order, self.guideline)

    def gather(self, notes: Iterable[Note | None]) -> Iterator[Note | None]:
        """Only the last note shows that a folder's stays are whole, so those come last."""
        by_folder = defaultdict(list)
        for note in notes:
            if not note or not note.source:
                yield note
            elif is_table(note.source) or str(note.source) == STDIN:
                raise UsageError(
                    f"{note.source}: these notes have lost their admission ids, so they cannot be grouped"
                    f" as stays. Read them with read_notes(path, schema={self.guideline.name!r})."
                )
            elif note.source.is_dir():
                by_folder[note.source].append(note)
            else:
                yield note
        for folder, own in by_folder.items():
            yield from folder_stays(folder, own.copy, None, self.guideline)


def stay_note(stay_id: str, notes: list[Timed], meta: dict[str, str], guideline: RecordGuideline) -> Note:
    if problem := next((note.problem for _, note in notes if note.problem), None):
        return Note(stay_id, "", meta, problem)
    ordered = [note for _, note in sorted(notes, key=lambda it: it[0] or datetime.min)]
    if not (parts := tuple(it for it in ordered if it.text.strip() and not is_left_out(it, guideline))):
        return Note(
            stay_id, "", meta, "this stay has no notes that can be read, once summaries are left out."
        )
    return Note(stay_id, "", meta, parts=parts)


def is_left_out(note: Note, guideline: RecordGuideline) -> bool:
    def spaced(text: str) -> str:
        return " ".join(["", *re.findall(r"[^\W\d_]+", text.casefold()), ""])

    return any(spaced(phrase) in spaced(note.meta.get("type", "")) for phrase in guideline.leave_out)


def timed_note(note: Note, kind: str, moment: datetime | None) -> Timed:
    written = moment and (f"{moment:%Y-%m-%d}" if moment.time() == time() else f"{moment:%Y-%m-%d %H:%M}")
    return moment, replace(note, meta={name: it for name, it in (("type", kind), ("time", written)) if it})


def completed(items: Iterable[tuple[str, T]], sizes: Counter[str]) -> Iterator[tuple[str, list[T]]]:
    """Each group as soon as it and those before it are whole, so a sorted input is never all in memory."""
    held = defaultdict(list)
    waiting = deque(sizes)
    for name, item in items:
        held[name].append(item)
        while waiting and len(held[waiting[0]]) == sizes[waiting[0]]:
            yield waiting[0], held.pop(waiting.popleft())


def folder_stays(
    folder: Path, read: Callable[[], Iterable[Note]], order: DateOrder | None, guideline: RecordGuideline
) -> Iterator[Note]:
    """The files' names give the order of their notes."""
    names = [note.id for note in read()]
    if len({"/" in name for name in names}) > 1:
        raise InputError(f"{folder}: some notes are in folders and some are not. Put each stay in its own.")
    dated = {name: found for name in names if (found := _DATE_IN_NAME.search(name.rpartition("/")[2]))}
    order = order or order_shown(found[1].replace("_", "-") for found in dated.values())
    moments = {}
    for name, found in dated.items():
        try:
            day = parse_date(found[1].replace("_", "-"), order)
        except ValueError as error:
            raise InputError(f"{folder / name}: in this file's name, {error}") from None
        moments[name] = day and day.replace(hour=int(found[2] or 0), minute=int(found[3] or 0))

    def stay_of(name: str) -> str:
        return name.rpartition("/")[0] or folder.resolve().name

    dated_stays = set(map(stay_of, dated))
    for name in names:
        if (
            name not in dated
            and stay_of(name) in dated_stays
            and not is_left_out(Note(name, "", {"type": name}), guideline)
        ):
            raise InputError(
                f"{folder / name}: the other notes of this stay have a date in their names, so this one"
                " cannot be put in order. Start its name with one, as in 2024-01-31_0930."
            )

    def timed(note: Note) -> Timed:
        kind = _DATE_IN_NAME.sub("", note.id.rpartition("/")[2])
        return timed_note(note, " ".join(re.sub(r"^[\d\W]+|[-_]", " ", kind).split()), moments.get(note.id))

    # The notes of a folder come together, but a folder inside it may part them.
    sizes = Counter(map(stay_of, names))
    grouped = completed(((stay_of(note.id), note) for note in read()), sizes)
    return (
        stay_note(name, list(map(timed, sorted(notes, key=_natural))), {}, guideline)
        for name, notes in grouped
    )


def _natural(note: Note) -> list[str]:
    """Sorts day-2 before day-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", note.id.casefold())]


class _Columns:
    def __init__(self, table: Table, guideline: RecordGuideline, reading: ReadOptions) -> None:
        def present(names: Iterable[str]) -> list[str]:
            return [column for name in names if (column := table.find(name))]

        given_id, given_text, given_time = map(reading.get, ("id_column", "text_column", "date_column"))
        stay_names = [str(given_id)] if given_id else present(_STAY_NAMES)[:1] or _STAY_NAMES
        self.stay = table.column(*stay_names, option="--id-column")
        self.text = table.column(*([str(given_text)] if given_text else TEXT_NAMES), option="--text-column")
        self.note = next((it for it in present(ID_NAMES) if it != self.stay), None)
        self.patient = patient_column(table, reading.get("patient_column"), "--patient-column")
        usual_times = present(("timestamp", *TIME_NAMES, *DATE_NAMES, "time"))
        self.times = [table.column(str(given_time), option="--date-column")] if given_time else usual_times
        self.types = present(_TYPE_NAMES)
        self.error = table.find("iserror")
        self.kept = [
            *present(name for field in guideline.slots.values() for name in field.column),
            *(table.column(name, option="--keep-columns") for name in reading.get("keep_columns", ())),
        ]

    def time(self, row: TableRow) -> str | None:
        """The first of the time columns that the row fills."""
        return next((column for column in self.times if _cell(row, column)), None)


def _cell(row: TableRow, column: str | None) -> str:
    cell = row[column].strip()
    return "" if cell.lower() in NULLS else cell


def _name(row: TableRow, column: str | None) -> str:
    return _ZERO_FRACTION.sub("", _cell(row, column))


def table_stays(paths: list[Path], guideline: RecordGuideline, reading: ReadOptions) -> Iterator[Note]:
    def rows() -> Iterator[tuple[TableRow, _Columns]]:
        expect = [text] if (text := reading.get("text_column")) else TEXT_NAMES
        for path in paths:
            table = read_rows(path, expect=expect, encoding=reading.get("encoding") or "utf-8")
            columns = _Columns(table, guideline, reading)
            yield from (
                (row, columns)
                for row in table
                if _name(row.checked(), columns.error) in ("", "0", "False", "false")
            )

    if reading.get("line_column"):
        raise UsageError("--line-column is not for stays, whose rows are joined by their admission id.")
    once = None if all(map(is_stored, paths)) else list(rows())
    sizes, order = _survey(once or rows(), paths[0], reading.get("date_order"))
    named = ((name, (row, columns)) for row, columns in once or rows() if (name := _name(row, columns.stay)))
    return (_row_stay(name, own, order, guideline) for name, own in completed(named, sizes))


def _survey(
    rows: Iterable[tuple[TableRow, _Columns]], path: Path, order: DateOrder | None
) -> tuple[Counter[str], DateOrder | None]:
    """How many rows each stay has, and which way round the dates are written."""
    sizes: Counter[str] = Counter()
    firsts: dict[str, tuple[str, bool]] = {}
    patients: dict[str, tuple[str, str]] = {}
    unclear: dict[str, str] = {}
    blank: list[str] = []
    for row, columns in rows:
        sizes[stay := _name(row, columns.stay)] += 1
        if not stay:
            continue
        if row[columns.text] in NO_TEXT:
            blank.append(row.place)
        if patient := _name(row, columns.patient):
            known, place = patients.setdefault(stay, (patient, row.place))
            if known != patient:
                raise InputError(
                    f"{row.place}: this stay has two patient ids: {columns.patient} differs from that at"
                    f" {place}. Correct the rows, so that no summary mixes two patients."
                )
        written = _cell(row, columns.time(row))
        place, has_time = firsts.setdefault(stay, (row.place, bool(written)))
        if has_time != bool(written):
            raise InputError(
                f"{row.place if has_time else place}: this note has no time, so it cannot be put in order"
                " among the others of its stay. Give it one."
            )
        if written and not _is_iso(written):
            unclear.setdefault(written, row.place)
    order = order or order_shown(unclear)
    for written, place in unclear.items():
        try:
            parse_date(written, order)
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
    if skipped := sizes.pop("", 0):
        warn(f"{path}: rows without an admission id are left out ({skipped}).")
    if blank:
        warn(f"{blank[0]}: stays are read without their rows whose text is empty or null ({len(blank)}).")
    if not sizes:
        raise InputError(f"{path}: there are no notes with an admission id here.")
    if not all(has_time for _, has_time in firsts.values()):
        warn(f"{path}: notes without a time are read in the file's order. Name one with --date-column.")
    return sizes, order


def _is_iso(written: str) -> bool:
    try:
        datetime.fromisoformat(written)
    except ValueError:
        return False
    return True


def _row_stay(
    stay_id: str, rows: list[tuple[TableRow, _Columns]], order: DateOrder | None, guideline: RecordGuideline
) -> Note:
    ids = [_name(row, columns.note) for row, columns in rows]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [f"{stay_id}/{number}" for number in range(1, len(rows) + 1)]
    notes, meta = [], dict[str, str]()
    for note_id, (row, columns) in zip(ids, rows, strict=True):
        kind = ": ".join(dict.fromkeys(filter(None, (_cell(row, column) for column in columns.types))))
        text = "" if row[columns.text] in NO_TEXT else row[columns.text]
        note = as_plain_text(Note(note_id, text), row.place)
        notes.append(timed_note(note, kind, row.date(columns.time(row), order)))
        given = {PATIENT: _name(row, columns.patient)} | {name: _cell(row, name) for name in columns.kept}
        for name, cell in given.items():
            if cell and meta.setdefault(name, cell) != cell:
                return Note(
                    stay_id, "", problem=f"{row.place}: {name} differs between the rows of this stay."
                )
    return stay_note(stay_id, notes, meta, guideline)


def _tables_in(folder: Path) -> list[Path]:
    """None beside text files. A workbook here is most often a copy of another table, or a rating sheet."""
    if any(it.suffix.lower() == ".txt" for it in folder.rglob("*")):
        return []
    files = (it for it in folder.iterdir() if it.is_file() and not it.name.startswith("."))
    return sorted(it for it in files if is_table(it) and it.suffix.lower() != ".xlsx")
