"""Gathering results by patient."""

import io
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from os import PathLike
from typing import IO, TypedDict, Unpack

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.guidelines import EventGuideline, Guideline, Schema, load_guideline
from notespan.guidelines.base import choices
from notespan.model import BaseResult
from notespan.parsers.exports.facts import with_guideline
from notespan.parsers.exports.table import each_result
from notespan.parsers.notes import DATE, PATIENT
from notespan.parsers.tables import AmbiguousDate, DateOrder, parse_date
from notespan.patients.history import Histories, History, Visit, mentions_in
from notespan.patients.index_dates import Index, read_index
from notespan.patients.status import NO_NOTES, Status, Window, latest_status

_NO_PATIENT = "notes that have no patient are left out ({})."
_UNDATED = "some notes have no date ({}). They give a status only where no dated note does."
_UNPLACED = "notes that have no date cannot be set against the index date, and count as not processed ({})."
_NO_TEXT = "some results have no text ({}), so what was copied forward into them passes for new."
_NO_MARKS = "the guideline has no `marks:`, so a denial or an event about a relative passes for a finding."
_NOT_IN_COHORT = (
    "patients who have notes but no index date are left out ({}). Ids must match exactly, as text."
)


@dataclass(frozen=True, slots=True)
class Patient:
    id: str
    index_date: date | None
    notes: int
    """How many of the patient's notes lie in the window, or have no date."""
    notes_not_processed: int
    """How many of those were not fully taken into account. Any of them might change a status."""
    statuses: dict[str, Status]
    """By event type."""


Results = str | PathLike[str] | Iterable[BaseResult]


class Options(TypedDict, total=False):
    index_date: Index | None
    """Only notes up to this day count."""
    window: int | None
    """And only those from this many days before it."""
    events: Sequence[str]
    trace_copies: bool
    """Unless this is False, a sentence that stands in several of a patient's notes dates from the first."""
    date_order: DateOrder | None
    encoding: str
    """Of the table of index dates."""


def rollup(results: Results, schema: Schema | None = None, **options: Unpack[Options]) -> list[Patient]:
    """Each patient's latest status for each event type, from results that have a patient and a date."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise UsageError(choices("option", min(unknown), Options.__annotations__))
    return list(each_patient(results, schema, options, io.BytesIO()))


def each_patient(
    results: Results, schema: Schema | None, options: Options, scratch: IO[bytes]
) -> Iterator[Patient]:
    """The results are read by this call, and their quotes wait in `scratch`."""
    index_date, window, order = options.get("index_date"), options.get("window"), options.get("date_order")
    if window is not None and (index_date is None or window < 0):
        raise UsageError("--window is a number of days before an index date. Give it with --index-date.")
    index = None if index_date is None else read_index(index_date, order, options.get("encoding", "utf-8"))
    histories = Histories(scratch)
    given = load_guideline(schema) if schema else None
    gathering = _Gathering(histories, given, order, options.get("trace_copies", True))
    for result in each_result(results):
        gathering.add(result)
    patients, doubts = histories.latest.keys(), gathering.doubts
    if not patients or not gathering.guideline:
        raise InputError(
            "none of these results has a patient. Extract from a table of notes, and name its columns with"
            " --patient-column and --date-column."
        )
    types = _patient_types(gathering.guideline, options.get("events", ()))
    if isinstance(index, list):
        doubts[_NOT_IN_COHORT] = len(patients - {patient for patient, _ in index})
    cohort = index if isinstance(index, list) else ((patient, index) for patient in sorted(patients))
    doubts[_NO_MARKS] = not gathering.guideline.has_marks
    doubts[_UNPLACED] = doubts.pop(_UNDATED, 0) if index else 0
    for message, number in (+doubts).items():
        warnings.warn(message.format(number), NotespanWarning, stacklevel=2)
    return (_patient(patient, histories.of(patient), types, day, window) for patient, day in cohort)


class _Gathering:
    def __init__(
        self, histories: Histories, given: Guideline | None, order: DateOrder | None, trace_copies: bool
    ) -> None:
        self._histories = histories
        self._given = given
        self._order = order
        self._trace_copies = trace_copies
        self.guideline: EventGuideline | None = None
        self.doubts: Counter[str] = Counter()

    def add(self, given: BaseResult) -> None:
        result, guideline = with_guideline(given, self._given, "rollup")
        self.guideline = self.guideline or guideline
        if result.guideline not in (None, self.guideline.name):
            raise UsageError(
                f"the note {result.id!r} was extracted with {result.guideline}, not {self.guideline.name}."
                " Bring the results into one guideline first, with `notespan convert --schema`."
            )
        if not (patient := result.meta.get(PATIENT)):
            self.doubts[_NO_PATIENT] += 1
            return
        visit = Visit(self._time(result), result.id, result.outcome == "ok", result.types)
        self.doubts[_UNDATED] += visit.time is None
        self.doubts[_NO_TEXT] += bool(self._trace_copies and result.events and result.text is None)
        traced = self._trace_copies and result.text is not None and visit.time is not None
        self._histories.add(patient, visit, list(mentions_in(result, guideline, traced)))

    def _time(self, result: BaseResult) -> datetime | None:
        try:
            return parse_date(result.meta.get(DATE, ""), self._order)
        except AmbiguousDate as error:
            raise InputError(f"the date of the note {result.id!r}: {error}") from None
        except ValueError:
            return None


def _patient_types(guideline: EventGuideline, wanted: Sequence[str]) -> list[str]:
    guideline.check_types(wanted)
    others = [name for name, it in guideline.events.items() if "other_person" in it.marks]
    if named := [name for name in wanted if name in others]:
        raise UsageError(
            f"--events: in {guideline.name}, {named[0]} is never about the patient. Leave it out."
        )
    return [name for name in wanted or guideline.events if name not in others]


def _patient(patient: str, history: History, types: list[str], day: date | None, days: int | None) -> Patient:
    first = date.fromordinal(max(1, day.toordinal() - days)) if day and days is not None else date.min
    window = Window(first, day or date.max)
    visits = [visit for visit in history.visits if window.may_hold(visit)]
    statuses = {
        name: latest_status(name, history.statements.get(name, {}).values(), visits, window)
        if history.visits
        else Status(NO_NOTES)
        for name in types
    }
    return Patient(patient, day, len(visits), sum(not window.processed(it) for it in visits), statuses)
