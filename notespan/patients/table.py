"""The table of patients."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter

from notespan.parsers.exports.rows import Columns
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


def patient_table(patients: Sequence[Patient], long: bool) -> tuple[Columns, list[Sequence[object]]]:
    """A row for each patient; or if `long`, for each patient and event type."""
    if long:
        return {**_PATIENT, "type": str, **_STATUS}, [
            (*_of_patient(patient), name, *_of_status(status))
            for patient in patients
            for name, status in patient.statuses.items()
        ]
    columns = {f"{name}_{part}": kind for name in patients[0].statuses for part, kind in _STATUS.items()}
    return {**_PATIENT, **columns}, [
        (*_of_patient(patient), *(cell for it in patient.statuses.values() for cell in _of_status(it)))
        for patient in patients
    ]
