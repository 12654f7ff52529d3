"""What is true of each patient, according to reviewers' saved files or to a table."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from notespan.errors import InputError, UsageError, warn
from notespan.model import Data
from notespan.parsers.corrections import Dispute, SavedNote, people, read_saved
from notespan.parsers.notes.from_table import OTHER_PATIENT_NAMES, PATIENT_NAMES, patient_column
from notespan.parsers.spreadsheet import unguard
from notespan.parsers.tables import Table, TableRow, read_rows
from notespan.parsers.tables.dates import NULLS
from notespan.parsers.tables.table import column_key
from notespan.patients import NOT_DOCUMENTED
from notespan.validation import saved_charts
from notespan.validation.questions import Question

Truth = str | PathLike[str] | Iterable[str | PathLike[str]] | Iterable[Mapping[str, object]]
"""Saved files, a folder of them, a table's path, or its rows."""

_PATIENT_NAMES = (*PATIENT_NAMES, *OTHER_PATIENT_NAMES)
_YES_OR_NO = dict.fromkeys(("1", "1.0", "true", "y"), "yes") | dict.fromkeys(("0", "0.0", "false", "n"), "no")
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d\d?)$")


class Opinion(Data):
    answer: str | None = None


class ChartDispute(Dispute):
    key: str
    sides: list[Opinion]


class SavedChart(SavedNote):
    chart: str
    answers: dict[str, str | None]
    disputes: Sequence[ChartDispute] = Field(default_factory=list)  # type: ignore[assignment]


class Reading(NamedTuple):
    """What one file, or one row, says of one patient."""

    patient: str
    reviewers: frozenset[str]
    answers: dict[str, list[str]]
    """A question has several while a disagreement is open."""
    finished: bool = True
    changed: str = ""
    chart: str | None = None


def read_truth(sources: Sequence[Any], questions: Mapping[str, Question], encoding: str) -> list[Reading]:
    """The sources are all paths, or all rows."""
    if not all(isinstance(it, Path) for it in sources):
        return list(_table_readings(_as_table(sources), questions))
    readings: list[Reading] = []
    for path in sources:
        if files := saved_charts(path):
            readings += [reading for file in files for reading in saved_readings(file)]
        elif path.is_dir():
            raise InputError(f"{path}: no file here was saved from a page of charts.")
        else:
            readings += _table_readings(read_rows(path, expect=_PATIENT_NAMES, encoding=encoding), questions)
    return readings


def saved_readings(path: Path) -> Iterator[Reading]:
    for note in read_saved(path, SavedChart, "charts").notes:
        answers = {name: [answer] for name, answer in note.answers.items() if answer}
        for dispute in note.disputes:
            if not dispute.settled:
                answers[dispute.key] = [side.answer for side in dispute.sides if side.answer]
        yield Reading(note.id, people(note.reviewers), answers, note.finished, note.changed or "", note.chart)


def _as_table(rows: Sequence[Any]) -> Table:
    if not all(isinstance(row, Mapping) for row in rows):
        raise UsageError("give the true values as paths, or as a dict for each patient.")
    cells = [{str(name): "" if it is None else str(it) for name, it in row.items()} for row in rows]
    columns = list(dict.fromkeys(name for row in cells for name in row))
    return Table("the true values", columns, (TableRow(f"row {n}", it) for n, it in enumerate(cells, 1)))


def _table_readings(table: Table, questions: Mapping[str, Question]) -> Iterator[Reading]:
    patient = patient_column(table, None, None) or table.column("patient")
    reviewer = table.find("reviewer", "reviewers")
    columns = {name: column for name in questions if (column := table.find(name))}
    if not columns:
        raise InputError(
            f"{table.name}: no column is named after a variable, such as {next(iter(questions))}."
            f" {table.listing}"
        )
    rows = [row.checked() for row in table]
    unfilled = [name for name, column in columns.items() if not any(row[column].strip() for row in rows)]
    if len(unfilled) == len(columns):
        raise InputError(f"{table.name}: this table has a header, and no values below it.")
    if unfilled:
        warn(f"{table.name}: columns with no value at all are not scored ({', '.join(unfilled)}).")
    columns = {name: column for name, column in columns.items() if name not in unfilled}
    cells = [{name: _cell(row, column, questions[name]) for name, column in columns.items()} for row in rows]
    # Where a table spells "not documented" out, an empty label is one that nobody has filled in yet.
    spelled_out = any(NOT_DOCUMENTED in row.values() for row in cells)
    empty = sum(not answer and bool(questions[name].labels) for row in cells for name, answer in row.items())
    if empty:
        meaning = "are left out as not reviewed" if spelled_out else f"count as `{NOT_DOCUMENTED}`"
        warn(f"{table.name}: empty labels {meaning} ({empty}).")
    for row, answers in zip(rows, cells, strict=True):
        if not (name := unguard(row[patient].strip())):
            raise InputError(f"{row.place}: {patient} is empty. Fill it in, or remove the row.")
        if spelled_out and not any(answers.values()):
            continue
        given = {
            column: [answer or NOT_DOCUMENTED]
            for column, answer in answers.items()
            if answer or not (spelled_out and questions[column].labels)
        }
        yield Reading(name, people(row[reviewer].split(";")), given)


def _cell(row: TableRow, column: str, question: Question) -> str:
    """An answer as the page would spell it, or "". A message leaves the cell out, as it may quote a note."""
    cell = unguard(row[column].strip())
    known = {column_key(it): it for it in (*question.labels, NOT_DOCUMENTED)}
    if answer := known.get(column_key(cell)) or known.get(_YES_OR_NO.get(cell.lower(), "")):
        return answer
    if cell.lower() in NULLS:
        return ""
    if question.labels:
        raise InputError(f"{row.place}: {column} must be one of: {', '.join(known.values())}.")
    if not is_number(number := _DECIMAL_COMMA.sub(r"\1.\2", cell)):
        raise InputError(f"{row.place}: {column} must be a plain number such as 12.5, or empty.")
    return f"{float(number):.10g}"


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _standing(readings: Iterable[Reading]) -> dict[str, list[Reading]]:
    """By patient. A later save replaces an earlier one, and a merged file the files that went into it."""
    standing: dict[str, list[Reading]] = defaultdict(list)
    for it in sorted(readings, key=lambda it: (it.changed, len(it.reviewers)), reverse=True):
        later = next((other for other in standing[it.patient] if it.reviewers <= other.reviewers), None)
        if not later:
            standing[it.patient].append(it)
        elif (later.changed, later.reviewers) == ("", it.reviewers) and later.answers != it.answers:
            raise InputError(
                f"the patient {it.patient!r} has two rows that differ. Keep one, or say in a column called"
                " reviewer whose each is."
            )
    return standing


def true_answers(readings: Iterable[Reading]) -> dict[str, dict[str, Counter[str]]]:
    """By patient and question, each answer that stands, and how many reviewers gave it."""
    truth: dict[str, dict[str, Counter[str]]] = {}
    standing = _standing(readings)
    for patient, own in standing.items():
        for reading in (it for it in own if it.finished):
            for name, answers in reading.answers.items():
                truth.setdefault(patient, {}).setdefault(name, Counter()).update(answers)
    if started := len(standing) - len(truth):
        warn(f"patients who were started and not finished are left out ({started}).")
    return truth


def independent_readings(readings: Iterable[Reading]) -> dict[str, list[Reading]]:
    """By patient, what each reviewer last said alone."""
    alone = _standing(it for it in readings if len(it.reviewers) == 1 and it.finished)
    return {patient: sorted(own, key=lambda it: min(it.reviewers)) for patient, own in alone.items()}
