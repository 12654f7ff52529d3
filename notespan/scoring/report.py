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
    from notespan.scoring.bootstrap import Interval, PairedTest, RatioIntervals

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
}
OF_RELATIONS: tuple[Measure, ...] = ("relations", "lenient_relations")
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
        return {row: it for row, it in self._all_rows.items() if row.kind in get_args(EventRowKind)}

    @cached_property
    def _all_rows(self) -> dict[ScoreRow, Counts]:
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
            for row, counts in self._all_rows.items()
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
            for event in dict.fromkeys(row.event for row in self._all_rows)
        }

    def _types_with(self, measures: Collection[Measure]) -> dict[str, dict[Measure, Counts]]:
        """A relation may have the name of an event type."""
        return {
            name: some
            for name, own in self._by_type.items()
            if (some := {measure: it for measure, it in own.items() if measure in measures})
        }

    @cached_property
    def types(self) -> dict[str, dict[Measure, Counts]]:
        """The summary of each event type, less the measures that neither side has for it."""
        return self._types_with(MEASURES.keys() - OF_RELATIONS)

    @property
    def relation_types(self) -> dict[str, dict[Measure, Counts]]:
        return self._types_with(OF_RELATIONS)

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

    def per_note(self, measures: Iterable[Measure]) -> list[list[Counts]]:
        """By note and measure, for the bootstrap."""
        kinds = [MEASURES[name] for name in measures]
        return [
            [Counts.total(numbers for row, numbers in note.items() if row.kind in some) for some in kinds]
            for note in self.tally.notes.values()
        ]

    def intervals(self, samples: int = SAMPLES) -> "dict[Measure, Interval]":
        """The 95% interval of each F1 in the summary, by resampling notes."""
        from notespan.scoring.bootstrap import Interval

        return {name: it.f1 or Interval(0, 0) for name, it in self.all_intervals(samples).summary.items()}

    def all_intervals(self, samples: int = SAMPLES) -> Intervals:
        """Those of precision and recall too, for each type and argument, and for the macro averages."""
        import numpy as np

        from notespan.scoring.bootstrap import ratio_intervals

        typed = [(event, name) for event, own in self._by_type.items() for name in own]
        keys = [*(("", name) for name in self.summary), *typed, *((*it, "") for it in self.by_argument)]
        place = {key: at for at, key in enumerate(keys)}
        targets = {}
        for row in self._all_rows:
            names = [name for name in self.summary if row.kind in MEASURES[name]]
            own = [*((event, name) for event in ("", row.event) for name in names)]
            own += [(*row[:2], "")] if row in self.rows else []
            targets[row] = [place[key] for key in own if key in place]
        per_note = np.zeros((len(self.tally.notes), len(keys), 3))
        for counts, note in zip(per_note, self.tally.notes.values(), strict=True):
            for row, numbers in note.items():
                counts[targets[row]] += numbers
        means = [[place[key] for key in typed if key[1] == name] for name in self.macro]
        found = iter(ratio_intervals(per_note, samples, means))
        return Intervals(
            {name: next(found) for name in self.summary},
            {event: {name: next(found) for name in own} for event, own in self._by_type.items()},
            {name: next(found) for name in self.by_argument},
            {name: next(found) for name in self.macro},
        )

    def as_dict(self) -> dict[str, Any]:
        """For JSON. It holds no words of the notes."""
        criteria = self.tally.criteria
        relation_types = _as_dicts(self.relation_types)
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
            **({"relation_types": relation_types, "swapped": dict(self.swapped)} if relation_types else {}),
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
