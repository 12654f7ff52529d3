"""The page for chart review. It gets each patient's notes, and nothing that was made from them."""

import datetime as dt
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence

from notespan.errors import InputError
from notespan.model import BaseResult, Json
from notespan.parsers.exports.table import each_result
from notespan.parsers.notes.options import PATIENT
from notespan.patients import NOT_DOCUMENTED
from notespan.patients.cohort import Results, RollupOptions
from notespan.patients.history import Period
from notespan.review.document import Index, document
from notespan.validation.population import time_of
from notespan.validation.questions import Question


def read_charts(results: Results, days: Mapping[str, dt.date | None], options: RollupOptions) -> list[Json]:
    """For these patients, in their order, the notes up to each one's index date."""
    notes: dict[str, list[tuple[dt.datetime | None, BaseResult]]] = {patient: [] for patient in days}
    for result in each_result(results):
        if (patient := result.meta.get(PATIENT, "")) in notes:
            if result.text is None and result.outcome == "ok":
                raise InputError(
                    f"the note {result.id!r} has no text in these results, and reviewers must read it."
                    " Extract without --no-text."
                )
            notes[patient].append((time_of(result, options.get("date_order")), result))
    return [_chart(patient, own, days[patient], options.get("window")) for patient, own in notes.items()]


def _chart(
    patient: str, notes: list[tuple[dt.datetime | None, BaseResult]], day: dt.date | None, days: int | None
) -> Json:
    window = Period.before(day, days)
    shown = []
    for time, result in sorted(notes, key=lambda it: (it[0] or dt.datetime.min, len(it[1].id), it[1].id)):
        if not time or time.date() <= window.last:
            meta = {"date": time.isoformat(" ", "minutes").removesuffix(" 00:00") if time else "unknown"}
            earlier = bool(time and time.date() < window.first)
            shown.append({"id": result.id, "text": result.text or "", "meta": meta, "earlier": earlier})
    period = {"from": window.first if days is not None else None, "as of": day}
    chart = {"id": patient, "meta": {name: str(it) for name, it in period.items() if it}, "notes": shown}
    return chart | {"chart": hashlib.sha256(json.dumps(chart).encode()).hexdigest()[:16]}


def chart_page(charts: Sequence[Json], questions: Mapping[str, Question], name: str) -> Iterator[str]:
    index = Index()
    for chart in charts:
        index.add(BaseResult(id=chart["id"]), ())
    asked = {
        name: it.model_dump(include={"definition"}) | {"labels": list(it.labels.items())}
        for name, it in questions.items()
    }
    settings = {"types": {}, "title": name, "stem": name, "questions": asked, "silent": NOT_DOCUMENTED}
    return document("charts", charts, index.as_json() | settings)
