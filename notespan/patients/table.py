"""The table of patients."""

from collections.abc import Iterable, Iterator
from datetime import date
from operator import attrgetter

from notespan.guidelines.records import Fields
from notespan.guidelines.variables import SUGGESTED_CODES
from notespan.parsers.exports.rows import Columns, Rows
from notespan.parsers.exports.wide import NOT_DOCUMENTED, NOT_PROCESSED, FieldColumns
from notespan.patients.reports import RecordPlan
from notespan.patients.row import Patient, RowPlan
from notespan.patients.status import Status

_PATIENT: Columns = {"patient": str, "index_date": date, "notes": int, "notes_not_processed": int}
_STATUS: Columns = {
    "status": str,
    "details": str,
    "date": date,
    "last_seen": date,
    "note": str,
    "start": int,
    "quote": str,
    "conflict": bool,
    "conflict_reason": str,
}
_SOURCE: Columns = {"quote": str, "note": str, "date": date, "details": str}
_NUMBERS: Columns = {"total": float, "number": float, "start_year": int, "end_year": int}
_of_patient = attrgetter("id", *list(_PATIENT)[1:])
_of_status = attrgetter(*_STATUS)
_of_source = attrgetter(*_SOURCE)


def wide_table(layout: RowPlan | RecordPlan, patients: Iterable[Patient]) -> tuple[Columns, Rows]:
    """A row for each patient."""
    if isinstance(layout, RecordPlan):
        return _record_table(layout.guideline.fields, patients)
    columns = dict(_PATIENT)
    for name, variable in layout.variables.items():
        columns[name] = _NUMBERS.get(variable.gives, str)
        columns |= {f"{name}_{part}": kind for part, kind in _SOURCE.items()}
    if layout.suggests:
        columns |= {SUGGESTED_CODES: str, f"{SUGGESTED_CODES}_quote": str}
    columns |= {f"{name}_{part}": kind for name in layout.types for part, kind in _STATUS.items()}
    return columns, (_wide_row(layout, patient) for patient in patients)


def _record_table(fields: Fields, patients: Iterable[Patient]) -> tuple[Columns, Rows]:
    """The rows wait for the last, since the longest list decides the columns."""
    columns = FieldColumns(("note", "note_date", "others"))
    rows = []
    for patient in patients:
        more = {
            name: {"note": it.note, "note_date": it.date, "others": it.conflict_reason}
            for name, it in patient.variables.items()
        }
        empty = (it.status for it in patient.variables.values() if it.note is None)
        silence = next(empty, NOT_PROCESSED if patient.notes_not_processed else NOT_DOCUMENTED)
        rows.append((_of_patient(patient), silence, columns.cells(patient.record, fields, more)))
    return columns.table(_PATIENT.items(), rows)


def _wide_row(layout: RowPlan, patient: Patient) -> list[object]:
    row = list(_of_patient(patient))
    for name, it in patient.variables.items():
        row += (it.status if layout.variables[name].gives == "label" else it.number, *_of_source(it))
    if layout.suggests:
        row.append("; ".join(it.code for it in patient.codes) or None)
        row.append(" | ".join(f"{it.code} in note {it.note}: {it.quote}" for it in patient.codes) or None)
    for it in patient.statuses.values():
        row += _of_status(it)
    return row


def long_table(patients: Iterable[Patient]) -> tuple[Columns, Rows]:
    """A row for each of a patient's variables, suggested codes and event types."""
    return {**_PATIENT, "type": str, **_STATUS, "number": float}, (
        (*_of_patient(patient), name, *_of_status(it), it.number)
        for patient in patients
        for name, it in _answers(patient)
    )


def _answers(patient: Patient) -> Iterator[tuple[str, Status]]:
    yield from patient.variables.items()
    for it in patient.codes:
        yield SUGGESTED_CODES, Status(it.code, it.name or None, it.quote, it.note, it.start, it.date)
    yield from patient.statuses.items()
