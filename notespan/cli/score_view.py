"""The scores of events, as tables to read and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from notespan.scoring import Comparison, Counts, Report
from notespan.scoring.report import Measure

if TYPE_CHECKING:
    from notespan.scoring.bootstrap import Interval

_TITLES: dict[Measure, str] = {
    "overall": "Overall",
    "triggers": "Triggers",
    "arguments": "Arguments",
    "labeled": "Labelled arguments",
    "spans": "Span arguments",
    "attributes": "Labels on triggers",
    "labeled_events": "Events, all labels right",
    "whole_events": "Events, all arguments right",
}
_COLUMNS = ("gold", "predicted", "correct", "P", "R", "F1")
_IDS_SHOWN = 5


@dataclass
class Findings:
    """A report, and whatever else was asked for."""

    report: Report
    comparison: Comparison | None = None
    kappa: dict[str, float] | None = None
    intervals: "dict[Measure, Interval]" = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        found = self.report.as_dict()
        for name, interval in self.intervals.items():
            found[name]["f1_interval"] = interval
        if self.comparison:
            found["comparison"] = {name: test._asdict() for name, test in self.comparison.tests.items()}
            found["other"] = self.comparison.second.as_dict()
        if self.kappa is not None:
            found["kappa"] = self.kappa
        return found

    def as_text(self) -> str:
        blocks = [table(("Event", "Argument", *_COLUMNS), self._argument_rows(), names=2), self._summary()]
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

    def _argument_rows(self) -> Iterator[Sequence[str]]:
        report = self.report
        for event in dict.fromkeys(row.event for row in report.rows):
            yield event, "Trigger", *_cells(report.total("triggers", events=[event]))
            rows = {row: counts for row, counts in report.rows.items() if row.event == event}
            for name in dict.fromkeys(row.argument for row in rows if row.argument != "Trigger"):
                yield "", name, *_cells(Counts.total(n for row, n in rows.items() if row.argument == name))
            if any(row.argument != "Trigger" for row in rows):
                yield "", "(whole event)", *_cells(report.total("whole_events", events=[event]))

    def _summary(self) -> str:
        rows = [
            (_TITLES[name], *_cells(counts), _range(self.intervals[name]) if self.intervals else "")
            for name, counts in self.report.summary.items()
        ]
        return table(("", *_COLUMNS, "95% interval" if self.intervals else ""), rows)

    def _remarks(self) -> Iterator[str]:
        criteria = self.report.tally.criteria
        spans = "partial (counted in tokens)" if criteria.score_span == "partial" else criteria.score_span
        yield (
            f"Notes: {len(self.report.tally.notes)}. Triggers: {criteria.score_trig}. Spans: {spans}."
            f" Labelled ({', '.join(sorted(criteria.labeled_args)) or 'none'}): {criteria.score_labeled}."
        )
        systems = {"": self.report} | (
            {" by the other system": self.comparison.second} if self.comparison else {}
        )
        for whose, report in systems.items():
            yield from _listed(f"Counted as missed, with no prediction{whose}", report.missing)
            failed = [f"{note_id} ({outcome})" for note_id, outcome in report.not_ok.items()]
            yield from _listed(f"Counted as missed, with a prediction{whose} that is not ok", failed)
        cause = "only one annotator labelled them" if self.kappa is not None else "they have no gold labels"
        yield from _listed(f"Not scored, since {cause}", self.report.unscored)


def _listed(title: str, ids: Sequence[str]) -> Iterator[str]:
    if ids:
        yield f"{title}: {len(ids)} ({', '.join(ids[:_IDS_SHOWN])}{', ...' if len(ids) > _IDS_SHOWN else ''})"


def _cells(counts: Counts) -> list[str]:
    return [*map(str, counts), *(f"{ratio:.3f}" for ratio in (counts.precision, counts.recall, counts.f1))]


def _range(interval: "Interval") -> str:
    return f"{interval.low:.3f} to {interval.high:.3f}"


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
