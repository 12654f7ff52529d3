"""What scoring returns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from notespan.model import Outcome
from notespan.overlap import refuse_overlap
from notespan.parsers.spreadsheet import writing_csv
from notespan.scoring.counts import Confusion, Counts, Ratios, confusion_tables
from notespan.scoring.relations import RelationDifference
from notespan.scoring.tally import TRIGGER, Difference, EventRowKind, RowKind, ScoreRow, Tally

if TYPE_CHECKING:
    from notespan.scoring.bootstrap import Array, Interval, PairedTest, RatioIntervals

Measure = Literal[
    "overall",
    "triggers",
    "arguments",
    "labeled",
    "spans",
    "attributes",
    "labeled_events",
    "whole_events",
    "roles",
    "event_arguments",
    "entities",
    "lenient_entities",
    "relations",
    "lenient_relations",
    "codes",
    "code_accuracy",
    "values",
    "value_accuracy",
]
MEASURES: dict[Measure, tuple[RowKind, ...]] = {
    "overall": ("trigger", "labeled", "span"),
    "triggers": ("trigger",),
    "arguments": ("labeled", "span"),
    "labeled": ("labeled",),
    "spans": ("span",),
    "attributes": ("attribute",),
    "labeled_events": ("labeled_event",),
    "whole_events": ("whole_event",),
    "roles": ("role", "event_argument"),
    "event_arguments": ("event_argument",),
    "entities": ("entity",),
    "lenient_entities": ("lenient_entity",),
    "relations": ("relation",),
    "lenient_relations": ("lenient_relation",),
    "codes": ("code",),
    "code_accuracy": ("matched_code",),
    "values": ("value",),
    "value_accuracy": ("matched_value",),
}
APART: dict[str, tuple[Measure, Measure]] = {
    "entity_types": ("entities", "lenient_entities"),
    "relation_types": ("relations", "lenient_relations"),
    "coded_types": ("codes", "code_accuracy"),
    "valued_types": ("values", "value_accuracy"),
}
"""The measures that are not of events, by the key under which the JSON gives them type by type."""
SAMPLES = 10_000

_CSV_KINDS = (*MEASURES["overall"], "attribute")
_CSV_HEADER = ("event", "argument", "subtype", "NT", "NP", "TP", "P", "R", "F1")


class Intervals(NamedTuple):
    """Of precision, recall and F1, laid out as a report's figures of the same names."""

    summary: "dict[Measure, RatioIntervals]"
    types: "dict[str, dict[Measure, RatioIntervals]]"
    by_argument: "dict[tuple[str, str], RatioIntervals]"
    macro: "dict[Measure, RatioIntervals]"


@dataclass
class Report:
    """One system's scores. Each is a micro average, but for `macro`."""

    tally: Tally
    missing: list[str]
    """Gold notes without a prediction. All their events count as missed."""
    not_ok: dict[str, Outcome]
    """Gold notes whose prediction is not `ok`. All their events count as missed."""
    unscored: list[str]
    """Notes that have no gold labels, and so count for nothing."""
    not_compared: Counter[str] = field(default_factory=Counter)
    """What the gold holds and no score covers, by kind: spans outside any event, say."""
    inputs: list[Path] = field(default_factory=list)
    """The files and folders that were scored."""

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={counts.f1:.3f}" for name, counts in self.summary.items())
        missed = f"missing={len(self.missing)}, not_ok={len(self.not_ok)}"
        return f"<Report notes={len(self.tally.notes)}, {missed}; F1: {scores}>"

    @property
    def complete(self) -> bool:
        """Every gold note has a prediction that is `ok`."""
        return not (self.missing or self.not_ok)

    @property
    def errors(self) -> list[Difference]:
        return self.tally.errors

    @property
    def relation_errors(self) -> list[RelationDifference]:
        return self.tally.relation_errors

    @property
    def fact_errors(self) -> list[Difference]:
        return self.tally.fact_errors

    @property
    def swapped(self) -> Counter[str]:
        """By type, the relations that were predicted from their target to their source."""
        return Counter(it.relation.type for it in self.relation_errors if it.kind == "swapped")

    @property
    def relations(self) -> Counts:
        """Strictly: the type is right, and so are the types and the exact offsets of both ends."""
        return self.total("relations")

    @property
    def overall(self) -> Counts:
        """Triggers and arguments together: the official OVERALL. Under `partial` it mixes in tokens."""
        return self.total("overall")

    @property
    def triggers(self) -> Counts:
        return self.total("triggers")

    @property
    def arguments(self) -> Counts:
        return self.total("arguments")

    @property
    def whole_events(self) -> Counts:
        """An event is right if its trigger is, and all its arguments, with none missing or added."""
        return self.total("whole_events")

    @cached_property
    def rows(self) -> dict[ScoreRow, Counts]:
        """Those of triggers, of arguments by their types and labels, and of whole events."""
        kinds = get_args(EventRowKind)
        return {row: it for row, it in self.all_rows.items() if row.kind in kinds}

    @cached_property
    def all_rows(self) -> dict[ScoreRow, Counts]:
        parts = defaultdict(list)
        for note in self.tally.notes.values():
            for row, numbers in note.items():
                parts[row].append(numbers)
        return {row: Counts.total(parts[row]) for row in sorted(parts)}

    def total(
        self, measure: Measure = "overall", *, events: Collection[str] = (), argument: str | None = None
    ) -> Counts:
        """One measure, over all rows or over those of some types, or of one argument type or role."""
        wanted = {events} if isinstance(events, str) else set(events)
        return Counts.total(
            counts
            for row, counts in self.all_rows.items()
            if row.kind in MEASURES[measure]
            and (not wanted or row.event in wanted)
            and argument in (None, row.argument)
        )

    @cached_property
    def summary(self) -> dict[Measure, Counts]:
        """The measures that apply. Under `partial`, none adds tokens to whole spans."""
        mixed = ("overall", "arguments") if self.tally.criteria.score_span == "partial" else ()
        totals = {name: self.total(name) for name in MEASURES if name not in mixed}
        return {name: counts for name, counts in totals.items() if any(counts) or "trigger" in MEASURES[name]}

    @cached_property
    def _by_type(self) -> dict[str, dict[Measure, Counts]]:
        return {
            event: {name: it for name in self.summary if any(it := self.total(name, events=[event]))}
            for event in dict.fromkeys(row.event for row in self.all_rows)
        }

    def types_with(self, measures: Collection[Measure]) -> dict[str, dict[Measure, Counts]]:
        """These measures of each type that has any of them."""
        return {
            name: some
            for name, own in self._by_type.items()
            if (some := {measure: it for measure, it in own.items() if measure in measures})
        }

    @cached_property
    def types(self) -> dict[str, dict[Measure, Counts]]:
        """The summary of each event type, less the measures that neither side has for it."""
        return self.types_with(set(MEASURES).difference(*APART.values()))

    @property
    def relation_types(self) -> dict[str, dict[Measure, Counts]]:
        return self.types_with(APART["relation_types"])

    @property
    def macro(self) -> dict[Measure, Ratios]:
        """The plain means over the types."""
        parts = {name: [own[name] for own in self._by_type.values() if name in own] for name in self.summary}
        return {name: Ratios.mean(own) for name, own in parts.items() if own}

    @property
    def by_argument(self) -> dict[tuple[str, str], Counts]:
        """By event type and argument type, over all labels."""
        parts = defaultdict(list)
        for row, counts in self.rows.items():
            if row.argument != TRIGGER:
                parts[row[:2]].append(counts)
        return {name: Counts.total(own) for name, own in parts.items()}

    @property
    def confusion(self) -> Confusion:
        return confusion_tables(self.tally.confusion)

    def per_note(self, measures: Iterable[Measure]) -> "Array":
        """The counts by note and measure, for the bootstrap."""
        return self._per_note([{row for row in self.all_rows if row.kind in MEASURES[it]} for it in measures])

    def _per_note(self, groups: list[set[ScoreRow]]) -> "Array":
        import numpy as np

        notes = self.tally.notes.values()
        place = {row: at for at, row in enumerate(self.all_rows)}
        rows = np.array([place[row] for note in notes for row in note], dtype=int)
        numbers = np.array([it for note in notes for it in note.values()], dtype=float).reshape(-1, 3)
        owners = np.repeat(np.arange(len(notes)), [len(note) for note in notes])
        counts = np.zeros((len(notes), len(groups), 3))
        for at, group in enumerate(groups):
            chosen = np.flatnonzero(np.array([row in group for row in place], dtype=bool)[rows])
            np.add.at(counts[:, at], owners[chosen], numbers[chosen])
        return counts

    def intervals(self, samples: int = SAMPLES) -> "dict[Measure, Interval]":
        """The 95% interval of each F1 in the summary, by resampling notes."""
        from notespan.scoring.bootstrap import Interval

        return {name: it.f1 or Interval(0, 0) for name, it in self.all_intervals(samples).summary.items()}

    def all_intervals(self, samples: int = SAMPLES) -> Intervals:
        """Those of precision and recall too, for each type and argument, and for the macro averages."""
        from notespan.scoring.bootstrap import ratio_intervals

        measured = {
            name: {row for row in self.all_rows if row.kind in MEASURES[name]} for name in self.summary
        }
        typed = [(event, name) for event, own in self._by_type.items() for name in own]
        groups = [
            *measured.values(),
            *({row for row in measured[name] if row.event == event} for event, name in typed),
            *({row for row in self.rows if row[:2] == name} for name in self.by_argument),
        ]
        means = [[at for at, key in enumerate(typed, len(measured)) if key[1] == name] for name in self.macro]
        found = iter(ratio_intervals(self._per_note(groups), samples, means))
        return Intervals(
            {name: next(found) for name in self.summary},
            {event: {name: next(found) for name in own} for event, own in self._by_type.items()},
            {name: next(found) for name in self.by_argument},
            {name: next(found) for name in self.macro},
        )

    def as_dict(self) -> dict[str, Any]:
        """For JSON. It holds no words of the notes."""
        criteria = self.tally.criteria
        return {
            "criteria": {
                "score_trig": criteria.score_trig,
                "score_span": criteria.score_span,
                "score_labeled": criteria.score_labeled,
                "labeled_args": sorted(criteria.labeled_args),
            },
            "notes": len(self.tally.notes),
            "missing": self.missing,
            "not_ok": self.not_ok,
            "unscored": self.unscored,
            "not_compared": dict(self.not_compared),
            **{name: counts.as_dict() for name, counts in self.summary.items()},
            "macro": {name: it._asdict() for name, it in self.macro.items()},
            "types": _as_dicts(self.types),
            **{key: _as_dicts(it) for key, measures in APART.items() if (it := self.types_with(measures))},
            **({"swapped": dict(self.swapped)} if self.relation_types else {}),
            "by_argument": {".".join(name): it.as_dict() for name, it in self.by_argument.items()},
            "confusion": self.confusion,
            "rows": [row._asdict() | counts.as_dict() for row, counts in self.rows.items()],
        }

    def write_csv(self, path: str | PathLike[str]) -> None:
        """The official scorer's CSV."""
        refuse_overlap(Path(path), self.inputs)
        with writing_csv(Path(path), _CSV_HEADER, line_end="\n") as add:
            if "overall" in self.summary:
                add(("OVERALL", "OVERALL", "OVERALL", *self.overall.as_dict().values()))
            for cells in _csv_rows(self.rows):
                add(cells)

    def write_detailed_csv(self, path: str | PathLike[str]) -> None:
        """The same rows for each note, behind its id."""
        refuse_overlap(Path(path), self.inputs)
        with writing_csv(Path(path), ("id", *_CSV_HEADER), line_end="\n") as add:
            for note_id, note in self.tally.notes.items():
                for cells in _csv_rows({row: Counts(*note[row]) for row in sorted(note)}):
                    add((note_id, *cells))


def _as_dicts(types: Mapping[str, Mapping[Measure, Counts]]) -> dict[str, Any]:
    return {name: {measure: it.as_dict() for measure, it in own.items()} for name, own in types.items()}


def _csv_rows(rows: Mapping[ScoreRow, Counts]) -> Iterator[tuple[object, ...]]:
    return ((*row[:3], *counts.as_dict().values()) for row, counts in rows.items() if row.kind in _CSV_KINDS)


@dataclass
class Comparison:
    """Two systems against one gold."""

    first: Report
    second: Report
    tests: "dict[Measure, PairedTest]"


@dataclass
class Agreement:
    """Two annotators, on the notes that both labelled."""

    report: Report
    """The second against the first. Its F1 scores are the agreement."""

    @property
    def kappa(self) -> dict[str, float]:
        """Cohen's kappa of each labelled argument, over the events where both gave it one label.

        It is undefined, and left out, where both always gave the same one.
        """
        by_type: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for (name, first, second), count in sorted(self.report.tally.label_pairs.items()):
            by_type[name][first, second] = count
        return {name: own for name, pairs in by_type.items() if (own := kappa(pairs)) is not None}


def kappa(pairs: Counter[tuple[str, str]]) -> float | None:
    """Cohen's, from how often each pair of labels was given."""
    firsts, seconds = (Counter(side) for side in zip(*pairs.elements(), strict=True))
    total = pairs.total()
    observed = sum(count for (first, second), count in pairs.items() if first == second) / total
    chance = sum(firsts[label] * seconds[label] for label in firsts) / total**2
    return (observed - chance) / (1 - chance) if chance < 1 else None
