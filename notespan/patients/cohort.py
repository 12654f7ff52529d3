"""Gathering results by patient."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import IO, TypedDict, Unpack, cast

from notespan.errors import InputError, UsageError, choices, warn
from notespan.guidelines import Guideline, RecordGuideline, Schema, load_guideline
from notespan.guidelines.loader import built_in
from notespan.model import AnyResult, BaseResult, Result
from notespan.parsers.exports.facts import with_guideline
from notespan.parsers.exports.table import each_result
from notespan.parsers.notes.options import DATE, PATIENT, REFERENCE, REPLACES, SOURCE_ID
from notespan.parsers.record_gold import checked_records, is_sheet, read_records
from notespan.parsers.tables import AmbiguousDate, DateOrder, parse_date
from notespan.patients.history import Histories, Visit, current_versions, sketch_of
from notespan.patients.index_dates import Index, read_index
from notespan.patients.reports import RecordPlan
from notespan.patients.row import Patient, RowPlan

_NO_PATIENT = "notes that have no patient are left out ({})."
_UNDATED = "some notes have no date ({}). They give a status only where no dated note does."
_UNPLACED = "notes that have no date cannot be set against the index date, and count as not processed ({})."
_NO_TEXT = (
    "some results have no text ({}), so numbers are read from their spans alone, and what was copied forward"
    " into them passes for new."
)
_AMENDED = "notes that a later version amends or replaces are left out ({}). Only the last version counts."
_NO_MARKS = "the guideline has no `marks:`, so a denial or an event about a relative passes for a finding."
_EARLIER_EDITION = (
    "some results, or the model that gave them, are of an earlier edition of the guideline ({})."
    " The types that were added since are `not processed` in them."
)
_NOT_IN_COHORT = (
    "patients who have notes but no index date are left out ({}). Ids must match exactly, as text."
)


Results = str | PathLike[str] | Iterable[BaseResult]


class RollupOptions(TypedDict, total=False):
    index_date: Index | None
    """Only notes up to this day count."""
    window: int | None
    """And only those from this many days before it."""
    events: Sequence[str]
    trace_copies: bool
    """Unless this is False, a long run of words that several notes share dates from the first."""
    date_order: DateOrder | None
    encoding: str
    """Of the table of index dates."""


def rollup(results: Results, schema: Schema | None = None, **options: Unpack[RollupOptions]) -> list[Patient]:
    """Each patient's statuses, variables and suggested codes, from results that have a patient and a date."""
    check_options(options)
    return list(each_patient(results, schema, options, io.BytesIO())[1])


def check_options(options: RollupOptions) -> None:
    if unknown := options.keys() - RollupOptions.__optional_keys__:
        raise UsageError(choices("option", min(unknown), RollupOptions.__annotations__))


def each_patient(
    results: Results, schema: Schema | None, options: RollupOptions, scratch: IO[bytes]
) -> tuple[RowPlan | RecordPlan, Iterator[Patient]]:
    """The results are read by this call, and their quotes wait in `scratch`."""
    index_date, window, order = options.get("index_date"), options.get("window"), options.get("date_order")
    if window is not None and (index_date is None or window < 0):
        raise UsageError("--window is a number of days before an index date. Give it with --index-date.")
    index = None if index_date is None else read_index(index_date, order, options.get("encoding", "utf-8"))
    histories = Histories(scratch)
    given = load_guideline(schema) if schema else None
    gathering = _Gathering(histories, given, options)
    if isinstance(results, str | PathLike):
        if isinstance(given, RecordGuideline):
            results = read_records(Path(results), given)
        elif is_sheet(Path(results)):
            raise UsageError(f"{results} is a table. Give results (JSONL), or for records their --schema.")
    for result in each_result(results):
        gathering.add(result)
    patients, doubts = histories.latest.keys(), gathering.doubts
    if not patients or not (layout := gathering.layout):
        raise InputError(
            "none of these results has a patient. Extract from a table of notes, and name its columns with"
            " --patient-column and --date-column."
        )
    if isinstance(index, list):
        doubts[_NOT_IN_COHORT] = len(patients - {patient for patient, _ in index})
    cohort = index if isinstance(index, list) else ((patient, index) for patient in sorted(patients))
    doubts[_NO_MARKS] = isinstance(layout, RowPlan) and not layout.guideline.has_marks
    doubts[_UNPLACED] = doubts.pop(_UNDATED, 0) if index else 0
    for message, number in (+doubts).items():
        warn(message.format(number))

    def rows() -> Iterator[Patient]:
        amended = 0
        for patient, day in cohort:
            history = histories.of(patient)
            amended += len(history) - len(current_versions(history))
            yield layout.patient(patient, history, day, window)
        if amended:
            warn(_AMENDED.format(amended))

    return layout, rows()


class _Gathering:
    def __init__(self, histories: Histories, given: Guideline | None, options: RollupOptions) -> None:
        self._histories = histories
        self._given = given
        self._options = options
        self.layout: RowPlan | RecordPlan | None = None
        self.doubts: Counter[str] = Counter()

    def add(self, result: BaseResult) -> None:
        layout = self.layout = self.layout or self._plan(result)
        if result.guideline not in (None, name := layout.guideline.name):
            raise UsageError(
                f"the note {result.id!r} was extracted with {result.guideline}, not {name}."
                " Bring the results into one guideline first, with `notespan convert --schema`."
            )
        meta = result.meta
        if not (patient := meta.get(PATIENT)):
            self.doubts[_NO_PATIENT] += 1
            return
        time = self._time(result)
        self.doubts[_UNDATED] += time is None
        # Where the patient's id served as the note's, its repeats are no amendments.
        identity = source if (source := meta.get(SOURCE_ID, result.id)) != patient else f"{result.id} {time}"
        identity = meta.get(REFERENCE, identity)  # FHIR's ids are unique only within a kind of resource.
        versions = identity, sketch_of(result.text), meta.get(REFERENCE), meta.get(REPLACES, "").split()
        ok = result.outcome == "ok"
        if isinstance(layout, RecordPlan):
            (checked,) = checked_records([cast(AnyResult, result)], "rollup", layout.guideline)
            visit = Visit(time, result.id, ok, None, *versions, None, {}, {}, checked.record)
            self._histories.add(patient, visit)
            return
        if not isinstance(result, Result):
            raise UsageError(f"the note {result.id!r} has a record, and {name} is a guideline of events.")
        _, guideline = with_guideline(result, self._given, "rollup")
        self.doubts[_EARLIER_EDITION] += result.outcome == "ok" and result.edition < guideline.edition
        self.doubts[_NO_TEXT] += bool(result.events and result.text is None)
        traced = self._options.get("trace_copies", True) and time is not None
        content = layout.read(result, time.date() if time else None, traced)
        self._histories.add(
            patient, Visit(time, result.id, ok, guideline.looked_for(result), *versions, *content)
        )

    def _plan(self, first: BaseResult) -> RowPlan | RecordPlan:
        wanted = self._options.get("events", ())
        if isinstance(first, Result):
            return RowPlan(with_guideline(first, self._given, "rollup")[1], wanted)
        if not isinstance(guideline := self._given or built_in(first.guideline), RecordGuideline):
            raise UsageError(
                "these results are records. Give the guideline that they were made with as --schema."
            )
        if wanted:
            raise UsageError("--events is for events, and these results are records. Leave it out.")
        return RecordPlan(guideline)

    def _time(self, result: BaseResult) -> datetime | None:
        try:
            return parse_date(result.meta.get(DATE, ""), self._options.get("date_order"))
        except AmbiguousDate as error:
            raise InputError(f"the date of the note {result.id!r}: {error}") from None
        except ValueError:
            return None
