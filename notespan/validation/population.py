"""Every patient whom a validation speaks for, with our answers, and the run that those came from."""

import datetime as dt
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import Field

from notespan.errors import InputError, UsageError
from notespan.files import content_digest, run_folder
from notespan.guidelines import Schema
from notespan.model import BaseResult, Data
from notespan.parsers.exports.table import each_result
from notespan.parsers.notes.options import DATE, PATIENT, REFERENCE, REPLACES, SOURCE_ID
from notespan.parsers.tables import DateOrder, parse_date
from notespan.patients.cohort import Results, RollupOptions, each_patient
from notespan.patients.row import RowPlan
from notespan.runs.manifest import Manifest
from notespan.validation.questions import Question, chosen, questions_of

_NOT_KEPT = (PATIENT, DATE, SOURCE_ID, REFERENCE, REPLACES)


class Population(Data):
    """Each list has an item for each patient."""

    questions: dict[str, Question]
    patients: list[str] = Field(repr=False)
    answers: dict[str, list[str]] = Field(repr=False)
    """By question."""
    kept: dict[str, list[str]] = Field(repr=False)
    """By kept column, its value in the patient's latest note that has one."""
    without_notes: int = 0
    """How many more patients have no note in the window, and so no chart to review."""
    run: dict[str, str] = Field(default_factory=dict)
    """How the answers were made. It names no note, patient or path."""


def read_population(
    results: Results, schema: Schema | None, options: RollupOptions, wanted: Sequence[str] | None
) -> tuple[Population, dict[str, dt.date | None]]:
    """With each patient's index date. `wanted` is empty for the guideline's variables, and None for all."""
    latest: dict[str, dict[str, tuple[dt.datetime, str]]] = defaultdict(dict)

    def noting_columns() -> Iterator[BaseResult]:
        for result in each_result(results):
            for column, value in result.meta.items():
                if column not in _NOT_KEPT and value.strip():
                    dated = time_of(result, options.get("date_order")) or dt.datetime.min, value.strip()
                    patient = result.meta.get(PATIENT, "")
                    latest[column][patient] = max(dated, latest[column].get(patient, dated))
            yield result

    plan, rows = each_patient(noting_columns(), schema, options, io.BytesIO())
    if not isinstance(plan, RowPlan):
        raise UsageError(
            "a chart review is for events. To measure records, correct a wide table and score it."
        )
    questions = questions_of(plan)
    if wanted is not None:
        questions = chosen(questions, wanted or list(plan.variables or questions))
    days: dict[str, dt.date | None] = {}
    answers: dict[str, list[str]] = {name: [] for name in questions}
    without_notes = 0
    for row in rows:
        if row.id in days:
            raise UsageError(f"the patient {row.id!r} has several index dates. Validate with one for each.")
        if not row.notes:
            without_notes += 1
            continue
        days[row.id] = row.index_date
        for name, column in answers.items():
            column.append((row.variables.get(name) or row.statuses[name.removesuffix("_status")]).status)
    if not days:
        raise InputError("no patient has a note in the window. Check --index-date and --window.")
    kept = {column: [own[it][1] if it in own else "" for it in days] for column, own in latest.items()}
    dates = set(days.values())
    period = {
        "Index date": "each patient's own"
        if len(dates) > 1
        else str(dates.pop() or "none, so all notes count"),
        "Window": "no limit" if (window := options.get("window")) is None else f"{window} days",
    }
    run = {"Guideline": plan.guideline.name, **period, "Rollup by": f"notespan {version('notespan')}"}
    population = Population(
        questions=questions,
        patients=list(days),
        answers=answers,
        kept=kept,
        without_notes=without_notes,
        run=run | _manifest_of(results),
    )
    return population, days


def time_of(result: BaseResult, order: DateOrder | None) -> dt.datetime | None:
    try:
        return parse_date(result.meta.get(DATE, ""), order)
    except ValueError:
        return None


def _manifest_of(results: Results) -> dict[str, str]:
    """Its paths and its reasons for failures are left out, since either may name a patient."""
    if not isinstance(results, str | PathLike) or not (path := Path(results)).is_file():
        return {"Manifest": "none, since the results were not read from a file"}
    digest = {"Results, SHA-256": content_digest(path)}
    manifest = Manifest.load(run_folder(path))
    if not manifest or not manifest.output:
        return digest | {"Manifest": "none was beside the results"}
    if manifest.output.sha256 not in digest.values():
        return digest | {"Manifest": "left out, since the results were changed after their run"}
    identity: dict[str, Any] = dict(manifest.identity)
    tally = manifest.output.tally
    facts = {
        "Extracted by": "notespan " + ", ".join([*manifest.earlier_versions, identity.pop("notespan")]),
        "Run": f"{manifest.status}, {manifest.started} to {manifest.updated}",
        "Notes": ", ".join(f"{count:,} {outcome}" for outcome, count in tally.outcomes.most_common()),
        "Rejected quotes": f"{tally.rejected:,}",
        "Models that replied": ", ".join(manifest.usage.models),
        "Guideline's fingerprint": identity.pop("guideline"),
        "Local model, SHA-256": identity.pop("weights", ""),
        "Settings": "; ".join(f"{name}={value}" for name, value in identity.items()),
        "Notes, SHA-256": manifest.output.notes_sha256,
    }
    return {name: fact for name, fact in facts.items() if fact} | digest
