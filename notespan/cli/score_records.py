"""`notespan score` for records and rating sheets: what to print."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from notespan.cli.score_view import table
from notespan.guidelines import RecordGuideline
from notespan.scoring.records import score_records
from notespan.scoring.report import SAMPLES

Json = dict[str, Any]


def record_findings(
    gold: Path,
    predicted: Path,
    guideline: RecordGuideline,
    *,
    other: Path | None,
    intervals: bool,
    bertscore: str | None,
) -> Json:
    from notespan.scoring import bootstrap

    report = score_records(gold, predicted, guideline, bertscore=bertscore)
    found, ours = report.as_dict(), list(zip(*report.per_item.values(), strict=True))
    if intervals:
        ranges = bootstrap.intervals(ours, bootstrap.f1, SAMPLES)
        found["intervals"] = {name: it._asdict() for name, it in zip(report.per_item, ranges, strict=True)}
    if other:
        theirs = zip(
            *score_records(gold, other, guideline, bertscore=bertscore).per_item.values(), strict=True
        )
        tests = bootstrap.paired_tests(ours, list(theirs), bootstrap.f1, SAMPLES)
        found["comparison"] = {
            name: {
                "first": it.first,
                "second": it.second,
                "difference": it.difference,
                **it.interval._asdict(),
                "p_value": it.p_value,
            }
            for name, it in zip(report.per_item, tests, strict=True)
        }
    return found


def as_text(found: Json) -> str:
    """A table for each set of rows that have the same measures, and then the single figures."""
    tables: dict[tuple[str, tuple[str, ...]], list[list[str]]] = {}
    figures = []
    for name, value in found.items():
        if not isinstance(value, dict):
            figures += [] if value is None else [f"{_words(name)}: {_cell(value)}"]
        for title, label, scores in _rows(name, value):
            tables.setdefault((title, tuple(scores)), []).append([label, *map(_cell, scores.values())])
    return "\n\n".join(
        [*(table([title, *header], rows) for (title, header), rows in tables.items()), "\n".join(figures)]
    )


def _rows(name: str, value: Any) -> Iterator[tuple[str, str, Mapping[str, float]]]:
    if isinstance(value, dict) and value:
        if isinstance(next(iter(value.values())), dict):
            yield from ((_words(name), label, scores) for label, scores in value.items())
        else:
            yield "", name, value


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _cell(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.3f}" if abs(value) <= 1 else f"{value:.2f}"
