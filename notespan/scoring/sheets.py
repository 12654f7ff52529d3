"""Scores with all that was asked for beside them, as tables to read and as JSON."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from notespan.errors import UsageError
from notespan.guidelines import Schema, load_event_guideline
from notespan.model import Json, Result
from notespan.overlap import check_output
from notespan.parsers.gold import read_labelled
from notespan.parsers.tools import Choice, annotators_of
from notespan.scoring import Comparison, Counts, Report, events
from notespan.scoring.counts import ABSENT, Confusion, Ratios
from notespan.scoring.events import ScoreOptions
from notespan.scoring.report import APART, SAMPLES, Intervals, Measure
from notespan.scoring.tally import write_differences

if TYPE_CHECKING:
    from notespan.scoring.bootstrap import Interval, RatioIntervals
    from notespan.scoring.records import RecordScores

_TITLES: dict[Measure, str] = {
    "overall": "Overall",
    "triggers": "Triggers",
    "arguments": "Arguments",
    "labeled": "Labelled arguments",
    "spans": "Span arguments",
    "attributes": "Labels on triggers",
    "labeled_events": "Events, all labels right",
    "whole_events": "Events, all arguments right",
    "roles": "Arguments, with their roles",
    "event_arguments": "Events as arguments",
    "entities": "Entities, strict",
    "lenient_entities": "Entities, lenient",
    "relations": "Relations, strict",
    "lenient_relations": "Relations, lenient",
    "codes": "Codes, end to end",
    "code_accuracy": "Codes, accuracy where found",
    "values": "Values, end to end",
    "value_accuracy": "Values, accuracy where found",
}
_COLUMNS = ("gold", "predicted", "correct", "P", "R", "F1")
_SPREAD = ("P, 95%", "R, 95%", "F1, 95%")
_OF_A_TYPE: dict[Measure, str] = {
    "overall": "(overall)",
    "roles": "(with roles)",
    "whole_events": "(whole event)",
}
_APART = {
    "entity_types": ("Entity", "strict", "lenient"),
    "relation_types": ("Relation", "strict", "lenient"),
    "coded_types": ("Codes of", "end to end", "accuracy"),
    "valued_types": ("Values of", "end to end", "accuracy"),
}
_WITH_MACRO = ("overall", "triggers", "whole_events", *APART["entity_types"], *APART["relation_types"])
_IDS_SHOWN = 5
_Row = tuple[Sequence[str], Counts | Ratios, "RatioIntervals | None"]

_MOST_COLUMNS = 8
_DRAWN_APART = ("confusion", "kappa")


class Sheet(Protocol):
    @property
    def complete(self) -> bool:
        """Every gold item has a prediction that is `ok`, from each system."""

    def as_dict(self) -> Json: ...

    def as_text(self) -> str: ...


def refuse_other(asked: Collection[str], known: Collection[str], what: str) -> None:
    flags = {"output": "OUT.csv", "require_ok": "--require-ok"}
    if name := next((it for it in asked if it not in known), None):
        raise UsageError(f"{flags.get(name, f'--{name}')} is not for {what}. Leave it out.")


def _two_annotators(path: Path, schema: Schema | None) -> list[list[Result]]:
    if len(names := annotators_of(path)) != 2:
        raise UsageError(
            f"{path} names {len(names)} annotators ({', '.join(names)}), and --agreement is between two. Give"
            " two files. `notespan convert --annotator NAME` writes one annotator's work."
        )
    guideline = load_event_guideline(schema) if schema else None
    return [list(read_labelled(path, guideline, Choice([name]))) for name in names]


def event_sheet(
    gold: Path,
    predicted: Path | None,
    *,
    output: Path | None = None,
    include_detailed: bool = False,
    errors: Path | None = None,
    overwrite: bool = False,
    compare: Path | None = None,
    agreement: bool = False,
    intervals: bool = False,
    confusion: bool = False,
    bertscore: str | None = None,
    **options: Unpack[ScoreOptions],
) -> "EventSheet":
    """Takes the options of `notespan score`, and writes the files that they name."""
    if bertscore:
        raise UsageError(
            "--bertscore is for text. Name note-section, visit-note or patient-answer with --schema."
        )
    if include_detailed and not output:
        raise UsageError("--include_detailed writes beside OUT.csv. Name that file after GOLD and PREDICTED.")
    if agreement and compare:
        raise UsageError(
            "--agreement is between two annotators, and --compare between two systems. Choose one."
        )
    detailed = output.with_stem(f"{output.stem}_detailed") if output and include_detailed else None
    outputs = [path for path in (output, detailed, errors) if path]
    for number, path in enumerate(outputs):
        if path.is_dir() or path.resolve() in map(Path.resolve, outputs[:number]):
            raise UsageError(f"{path} is a folder or another output. Name a new CSV file.")
        check_output(path, [gold, predicted, compare], overwrite)

    if predicted is None:
        first, second = _two_annotators(gold, options.get("schema"))
        agreed = events.agreement(first, second, **options)
        sheet = EventSheet(agreed.report, kappa=agreed.kappa)
    elif compare:
        comparison = events.compare(gold, predicted, compare, **options)
        sheet = EventSheet(comparison.first, comparison=comparison)
    elif agreement:
        agreed = events.agreement(gold, predicted, **options)
        sheet = EventSheet(agreed.report, kappa=agreed.kappa)
    else:
        sheet = EventSheet(events.score(gold, predicted, **options))
    if intervals:
        sheet.intervals = sheet.report.all_intervals()
    sheet.confusion = confusion
    if output:
        sheet.report.write_csv(output)
    if detailed:
        sheet.report.write_detailed_csv(detailed)
    if errors:
        write_differences(sheet.report.tally, errors)
    return sheet


@dataclass
class EventSheet:
    """A report, and whatever else was asked for."""

    report: Report
    comparison: Comparison | None = None
    kappa: dict[str, float] | None = None
    intervals: Intervals | None = None
    confusion: bool = False

    @property
    def complete(self) -> bool:
        return self.report.complete and (not self.comparison or self.comparison.second.complete)

    def as_dict(self) -> Json:
        found = self.report.as_dict()
        if spread := self.intervals:
            parts: list[tuple[Json, Mapping[Any, RatioIntervals]]] = [
                (found, spread.summary),
                (found["macro"], spread.macro),
                (found["by_argument"], {".".join(name): it for name, it in spread.by_argument.items()}),
                *(
                    (scores, {measure: spread.types[name][measure] for measure in scores})
                    for part in ("types", *APART)
                    for name, scores in found.get(part, {}).items()
                ),
            ]
            for scores, own in parts:
                for name, it in own.items():
                    scores[name] |= it.as_dict()
        if self.comparison:
            found["comparison"] = {name: test._asdict() for name, test in self.comparison.tests.items()}
            found["other"] = self.comparison.second.as_dict()
        if self.kappa is not None:
            found["kappa"] = self.kappa
        return found

    def as_text(self) -> str:
        blocks = list(self._tables())
        if self.kappa:
            blocks.append(table(("Label", "kappa"), [(name, f"{k:.3f}") for name, k in self.kappa.items()]))
        if self.comparison:
            rows = [
                (
                    _TITLES[name],
                    f"{t.first:.3f}",
                    f"{t.second:.3f}",
                    f"{t.difference:+.3f}",
                    _range(t.interval),
                    f"{t.p_value:.4f}",
                )
                for name, t in self.comparison.tests.items()
            ]
            blocks.append(table(("", "F1", "other", "difference", "95% interval", "p"), rows))
        return "\n\n".join([*blocks, "\n".join(self._remarks())])

    def _tables(self) -> Iterator[str]:
        report, found = self.report, self.intervals
        details: list[_Row] = []
        for event, own in report.types.items():
            spread = found.types[event] if found else {}
            details.append(((event, "Trigger"), own["triggers"], spread.get("triggers")))
            arguments = {name: it for name, it in report.by_argument.items() if name[0] == event}
            details += [
                (("", name[1]), it, found.by_argument[name] if found else None)
                for name, it in arguments.items()
            ]
            details += [
                (("", title), own[name], spread.get(name))
                for name, title in _OF_A_TYPE.items()
                if arguments and name in own
            ]
        # With only entities and relations, the scores of events would repeat those of entities.
        has_events = bool(
            report.by_argument
            or report.tally.criteria.score_trig != "overlap"
            or not report.relation_types
            or report.types.keys() - report.types_with(APART["entity_types"])
        )
        repeats = () if has_events else ("triggers", "labeled_events", "whole_events")
        if has_events:
            yield _scores_table(("Event", "Argument"), details)
        for key, (title, *ways) in _APART.items():
            rows: list[_Row] = [
                ((shown, way), own[measure], found.types[name][measure] if found else None)
                for name, own in report.types_with(APART[key]).items()
                for shown, way, measure in zip((name, ""), ways, APART[key], strict=True)
                if measure in own
            ]
            if rows:
                yield _scores_table((title, ""), rows)
        summary: list[_Row] = [
            ((_TITLES[name],), it, found.summary[name] if found else None)
            for name, it in report.summary.items()
            if name not in repeats
        ]
        summary += [
            ((f"{_TITLES[name]}, macro",), it, found.macro[name] if found else None)
            for name, it in report.macro.items()
            if name in _WITH_MACRO and name not in repeats and len(report.types_with([name])) > 1
        ]
        yield _scores_table(("",), summary)
        yield from _matrices(report.confusion if self.confusion else {})

    def _remarks(self) -> Iterator[str]:
        criteria = self.report.tally.criteria
        spans = "partial (counted in tokens)" if criteria.score_span == "partial" else criteria.score_span
        yield (
            f"Notes: {len(self.report.tally.notes)}. Triggers: {criteria.score_trig}. Spans: {spans}."
            f" Labelled ({', '.join(sorted(criteria.labeled_args)) or 'none'}): {criteria.score_labeled}."
        )
        systems = {"": self.report}
        if self.comparison:
            systems[" by the other system"] = self.comparison.second
        for whose, report in systems.items():
            yield from _listed(f"Counted as missed, with no prediction{whose}", report.missing)
            failed = [f"{note_id} ({outcome})" for note_id, outcome in report.not_ok.items()]
            yield from _listed(f"Counted as missed, with a prediction{whose} that is not ok", failed)
            if swapped := [f"{name} ({count})" for name, count in report.swapped.items()]:
                yield f"Wrong, since their ends were swapped{whose}: {', '.join(swapped)}."
        cause = "only one annotator labelled them" if self.kappa is not None else "they have no gold labels"
        yield from _listed(f"Not scored, since {cause}", self.report.unscored)
        if ignored := [f"{kind} ({count})" for kind, count in self.report.not_compared.items()]:
            yield f"In the gold, and not compared: {', '.join(ignored)}."


def _listed(title: str, ids: Sequence[str]) -> Iterator[str]:
    if ids:
        yield f"{title}: {len(ids)} ({', '.join(ids[:_IDS_SHOWN])}{', ...' if len(ids) > _IDS_SHOWN else ''})"


def _scores_table(names: Sequence[str], rows: Sequence[_Row]) -> str:
    lines = [
        (
            *labels,
            *(map(_cell, scores) if isinstance(scores, Counts) else [""] * 3),
            *(f"{ratio:.3f}" for ratio in (scores.precision, scores.recall, scores.f1)),
            *map(_range, spread or ()),
        )
        for labels, scores, spread in rows
    ]
    return table((*names, *_COLUMNS, *(_SPREAD if rows and rows[0][2] else ())), lines, len(names))


def _matrices(confusion: Confusion) -> Iterator[str]:
    for name, rows in confusion.items():
        labels = sorted(
            {*rows, *(it for row in rows.values() for it in row)}, key=lambda it: (it == ABSENT, it)
        )
        lines = [[gold, *(str(rows.get(gold, {}).get(it, 0)) for it in labels)] for gold in labels]
        yield table([f"{name} (gold ↓, predicted →)", *labels], lines)


def _range(interval: "Interval | None") -> str:
    return f"{interval.low:.3f} to {interval.high:.3f}" if interval else "–"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> str:
    """Plain columns that are never cut or wrapped. The first `names` align left."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at < names else cell.rjust(widths[at]) for at, cell in enumerate(line)
        ).rstrip()
        for line in lines
    )


@dataclass
class RecordSheet:
    scores: Json
    complete: bool = True
    spread: "Mapping[str, Mapping[str, RatioIntervals]] | None" = None
    confusion: bool = False

    def as_dict(self) -> Json:
        found = deepcopy(self.scores)
        for part, rows in (self.spread or {}).items():
            for name, it in rows.items():
                (found[part][name] if name else found[part]).update(it.as_dict())
        return found

    def as_text(self) -> str:
        blocks = [_as_tables({name: it for name, it in self.scores.items() if name not in _DRAWN_APART})]
        if kappa := self.scores.get("kappa"):
            blocks.append(table(("Field", "kappa"), [(name, f"{it:.3f}") for name, it in kappa.items()]))
        if self.spread:
            rows = [
                (name or part, *map(_range, it))
                for part, own in self.spread.items()
                for name, it in own.items()
                if part != "sections" or name not in self.spread["fields"]
            ]
            blocks.append(table(("", *_SPREAD), rows))
        return "\n\n".join([*blocks, *_matrices(self.scores["confusion"] if self.confusion else {})])


def record_sheet(
    score: Callable[[Path], "RecordScores"],
    predicted: Path,
    other: Path | None,
    intervals: bool,
    confusion: bool,
    errors: Path | None = None,
) -> RecordSheet:
    from notespan.scoring import bootstrap
    from notespan.scoring.records import RecordReport, write_errors

    report = score(predicted)
    found, measures, complete = report.as_dict(), report.per_item, report.complete
    if confusion and "confusion" not in found:
        raise UsageError("--confusion is for labels, and these scores are of text. Leave it out.")
    spread = report.all_intervals() if intervals and isinstance(report, RecordReport) else None
    if intervals:
        ranges = bootstrap.intervals(_by_item(measures, measures), bootstrap.f1, SAMPLES)
        found["intervals"] = {name: it._asdict() for name, it in zip(measures, ranges, strict=True)}
        if spread and (micro := spread["micro"][""].f1):
            found["intervals"]["micro_f1"] = micro._asdict()
    if other:
        second = score(other)
        complete, others = complete and second.complete, second.per_item
        if not (shared := [name for name in measures if name in others]):
            raise UsageError(f"{predicted} and {other} have no measure in common. Compare the same stages.")
        tests = bootstrap.paired_tests(
            _by_item(measures, shared), _by_item(others, shared), bootstrap.f1, SAMPLES
        )
        found["comparison"] = {
            name: {"first": it.first, "second": it.second, **it.as_figures()}
            for name, it in zip(shared, tests, strict=True)
        }
    if errors:
        if not isinstance(report, RecordReport):
            raise UsageError("--errors is for fields, and these are a published task's scores. Leave it out.")
        write_errors(report.errors, errors)
    return RecordSheet(found, complete, spread, confusion)


def _by_item(measures: Mapping[str, Sequence[Any]], names: Iterable[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(measures[name] for name in names), strict=True))


def _as_tables(found: Json) -> str:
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
