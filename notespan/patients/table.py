"""The table of patients."""

from collections.abc import Iterator
from datetime import date
from itertools import chain
from operator import attrgetter

from notespan.parsers.exports.rows import Columns, Rows
from notespan.patients.rolling import Patient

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
_of_patient = attrgetter("id", *list(_PATIENT)[1:])
_of_status = attrgetter(*_STATUS)


def patient_table(patients: Iterator[Patient], long: bool) -> tuple[Columns, Rows]:
    """A row for each patient; or if `long`, for each patient and event type."""
    if long:
        return {**_PATIENT, "type": str, **_STATUS}, (
            (*_of_patient(patient), name, *_of_status(status))
            for patient in patients
            for name, status in patient.statuses.items()
        )
    first = next(patients)
    columns = {f"{name}_{part}": kind for name in first.statuses for part, kind in _STATUS.items()}
    return {**_PATIENT, **columns}, (
        (*_of_patient(patient), *(cell for it in patient.statuses.values() for cell in _of_status(it)))
        for patient in chain([first], patients)
    )
