"""A study's patients, and the index date of each."""

from collections.abc import Mapping
from datetime import date, datetime
from os import PathLike

from notespan.errors import InputError, UsageError
from notespan.parsers.notes.from_table import OTHER_PATIENT_NAMES, PATIENT_NAMES, patient_column
from notespan.parsers.tables import DateOrder, is_table, parse_date, read_rows
from notespan.parsers.tables.dates import order_shown

Index = date | str | PathLike[str] | Mapping[str, date | str]
"""One date for everybody, each patient's date, or the path of a table of those."""


def read_index(index: Index, order: DateOrder | None, encoding: str) -> date | list[tuple[str, date]]:
    if isinstance(index, Mapping):
        return [(str(patient), _day(day, order)) for patient, day in index.items()]
    if isinstance(index, date) or (isinstance(index, str) and not is_table(index)):
        return _day(index, order)
    table = read_rows(index, expect=(*PATIENT_NAMES, *OTHER_PATIENT_NAMES), encoding=encoding)
    patient = patient_column(table, None, None) or table.column("patient_id")
    day = table.find("index_date", "cohort_start_date") or table.find("date") or table.column("index_date")
    rows = [row.checked() for row in table]
    order = order or order_shown(row[day] for row in rows)
    cohort: dict[tuple[str, date], None] = {}
    for row in rows:
        if not (moment := row.date(day, order)) or not row[patient].strip():
            raise InputError(f"{row.place}: {patient} or {day} is empty. Fill it in, or remove the row.")
        cohort[row[patient].strip(), moment.date()] = None
    if not cohort:
        raise InputError(f"{table.name}: this table has a header, and no patients below it.")
    return list(cohort)


def _day(given: date | str, order: DateOrder | None) -> date:
    try:
        moment = parse_date(given, order) if isinstance(given, str) else given
    except ValueError as error:
        raise UsageError(f"--index-date: {error} Or give a table of patients and their dates.") from None
    if not isinstance(moment, date) or moment != moment:
        raise UsageError("an index date is empty. Write it as 2024-01-31.")
    return moment.date() if isinstance(moment, datetime) else moment
