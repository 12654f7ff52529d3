"""`notespan score` for records and rating sheets: what to print."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from notespan.cli.score_view import table
from notespan.errors import UsageError
from notespan.guidelines import RecordGuideline
from notespan.scoring.report import SAMPLES
from notespan.tasks.scoring import score_records

Json = dict[str, Any]

_MOST_COLUMNS = 8


def record_findings(
    gold: Path,
    predicted: Path,
    guideline: RecordGuideline,
    *,
    other: Path | None,
    intervals: bool,
    bertscore: str | None,
) -> tuple[Json, bool]:
    """With whether every gold item has a prediction that is ok."""
    from notespan.scoring import bootstrap

    report = score_records(gold, predicted, guideline, bertscore=bertscore)
    found, measures, complete = report.as_dict(), report.per_item, report.complete
    if intervals:
        ranges = bootstrap.intervals(_by_item(measures, measures), bootstrap.f1, SAMPLES)
        found["intervals"] = {name: it._asdict() for name, it in zip(measures, ranges, strict=True)}
    if other:
        second = score_records(gold, other, guideline, bertscore=bertscore)
        complete, others = complete and second.complete, second.per_item
        if not (shared := [name for name in measures if name in others]):
            raise UsageError(f"{predicted} and {other} have no measure in common. Compare the same stages.")
        tests = bootstrap.paired_tests(
            _by_item(measures, shared), _by_item(others, shared), bootstrap.f1, SAMPLES
        )
        found["comparison"] = {
            name: {
                "first": it.first,
                "second": it.second,
                "difference": it.difference,
                **it.interval._asdict(),
                "p_value": it.p_value,
            }
            for name, it in zip(shared, tests, strict=True)
        }
    return found, complete


def _by_item(measures: Mapping[str, Sequence[Any]], names: Iterable[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(measures[name] for name in names), strict=True))


def as_text(found: Json) -> str:
    """A table for each set of rows that have the same measures, and then the single figures."""
    tables: dict[tuple[str, tuple[str, ...]], list[list[str]]] = {}
    figures = []
    for name, value in found.items():
        if not isinstance(value, dict):
            figures += [] if value is None else [f"{_words(name)}: {_cell(value)}"]
        elif len(value) > _MOST_COLUMNS and not _is_nested(value):
            tables[_words(name), ("",)] = [[measure, _cell(score)] for measure, score in value.items()]
            continue
        for title, label, scores in _rows(name, value):
            tables.setdefault((title, tuple(scores)), []).append([label, *map(_cell, scores.values())])
    drawn = [table([title, *header], rows) for (title, header), rows in tables.items()]
    return "\n\n".join(filter(None, [*drawn, "\n".join(figures)]))


def _rows(name: str, value: Any) -> Iterator[tuple[str, str, Mapping[str, float]]]:
    if isinstance(value, dict) and value:
        if _is_nested(value):
            yield from ((_words(name), label, scores) for label, scores in value.items())
        else:
            yield "", name, value


def _is_nested(value: Json) -> bool:
    return isinstance(next(iter(value.values())), dict)


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _cell(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.3f}" if abs(value) <= 1 else f"{value:.2f}"
