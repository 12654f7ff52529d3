"""Counting what is right in one note, and listing each way in which it differs from the gold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

from notespan.errors import UsageError, choices
from notespan.parsers.spreadsheet import writing_csv
from notespan.scoring.alignment import align, others, overlap, shared_tokens, tokens
from notespan.scoring.corpus import ScoredEvent, ScoredMention, ScoredRelation
from notespan.scoring.counts import paired_labels
from notespan.scoring.relations import (
    Ends,
    RelationDifference,
    explain_relations,
    pair_exactly,
    pair_leniently,
    place,
    touches,
)

Kind = Literal[
    "missed", "spurious", "wrong_label", "wrong_span", "wrong_role", "swapped", "wrong_code", "wrong_value"
]
TriggerCriterion = Literal["exact", "overlap", "min_dist"]
SpanCriterion = Literal["exact", "overlap", "partial"]
LabelCriterion = Literal["exact", "overlap", "label"]
EventRowKind = Literal["trigger", "labeled", "span", "attribute", "labeled_event", "whole_event"]
RowKind = (
    EventRowKind
    | Literal["role", "event_argument", "entity", "lenient_entity", "relation", "lenient_relation"]
    | Literal["code", "matched_code", "value", "matched_value"]
)

TRIGGER = "Trigger"
RELATION = "Relation"
NO_LABEL = "N/A"
_SHOWN_AS_LABEL = {"wrong_role": "role", "wrong_code": "code", "wrong_value": "value"}

T = TypeVar("T")
Mentions = list[ScoredMention]


class Difference(NamedTuple):
    """One error. A missed or spurious trigger stands for its whole event."""

    note: str
    kind: Kind
    event: str
    argument: str
    """The argument's type as BRAT spells it, or `Trigger`."""
    trigger: ScoredMention
    """The gold event's trigger, or a spurious event's own."""
    gold: ScoredMention | None
    predicted: ScoredMention | None


def explain(
    gold: Sequence[ScoredMention], predicted: Sequence[ScoredMention]
) -> Iterator[tuple[Kind, ScoredMention | None, ScoredMention | None]]:
    """Pair off one event's unmatched arguments of one type, so that a wrong label is one error, not two."""
    left = list(predicted)
    for ours in gold:
        rivals = [theirs for theirs in left if overlap(ours, theirs)] or [
            t for t in left if t.label and ours.label
        ]
        if not rivals:
            yield "missed", ours, None
            continue
        left.remove(rivals[0])
        yield "wrong_span" if ours.label == rivals[0].label else "wrong_label", ours, rivals[0]
    for theirs in left:
        yield "spurious", None, theirs


def write_differences(tally: "Tally", path: Path) -> None:
    """A CSV file. It holds words of the notes."""
    parts = ("label", "start", "end", "text")
    header = [f"{side}_{part}" for side in ("gold", "predicted") for part in parts]
    order = {note_id: at for at, note_id in enumerate(tally.notes)}
    errors = [*tally.errors, *tally.fact_errors, *map(_as_difference, tally.relation_errors)]
    with writing_csv(
        path, ["id", "kind", "event", "argument", "trigger_start", "trigger_text", *header]
    ) as add:
        for error in sorted(errors, key=lambda error: order[error.note]):
            shown = (_SHOWN_AS_LABEL.get(error.kind, "label"), *parts[1:])
            cells = [getattr(side, part, None) for side in (error.gold, error.predicted) for part in shown]
            add([*error[:4], error.trigger.start, error.trigger.text, *cells])


def _as_difference(error: RelationDifference) -> Difference:
    """Each side runs from its earlier end to its later one, and its text names both."""
    sides = [
        ScoredMention(it.type, None, *it.bounds, str(it)) if it else None
        for it in (error.gold, error.predicted)
    ]
    return Difference(error.note, error.kind, error.relation.type, RELATION, error.relation.source, *sides)


@dataclass(frozen=True)
class Criteria:
    score_trig: TriggerCriterion
    score_span: SpanCriterion
    score_labeled: LabelCriterion
    labeled_args: Collection[str]
    any_label: bool
    """Whether an argument with a label counts as labelled, whatever its type."""
    roles: Collection[tuple[str, str]] = ()
    """Each event type with each role that the gold gives it. Empty if roles say no more than types do."""
    held: Collection[str] = ()
    """The types of event that are arguments of other events."""
    entities: Collection[str] = ()
    symmetric: Collection[str] = ()
    answered: Collection[tuple[str, str]] = ()
    """The types of span to which the gold gives a "code" or a "value", each behind that word."""

    def __post_init__(self) -> None:
        known = {"score_trig": TriggerCriterion, "score_span": SpanCriterion, "score_labeled": LabelCriterion}
        for name, allowed in known.items():
            if getattr(self, name) not in get_args(allowed):
                raise UsageError(f"{name}: {choices('criterion', getattr(self, name), get_args(allowed))}")


class ScoreRow(NamedTuple):
    """What a count is of. The first three are the columns of the official CSV."""

    event: str
    argument: str
    subtype: str
    kind: RowKind


@dataclass
class Tally:
    """The counts of one system, note by note."""

    criteria: Criteria
    notes: dict[str, dict[ScoreRow, list[int]]] = field(default_factory=dict)
    errors: list[Difference] = field(default_factory=list, repr=False)
    relation_errors: list[RelationDifference] = field(default_factory=list, repr=False)
    fact_errors: list[Difference] = field(default_factory=list, repr=False)
    """Wrong codes and values of spans that were found."""
    label_pairs: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """Over aligned events: an argument's type, its gold label and its predicted label."""
    confusion: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    """The same over all events, and by "Type.Argument"."""

    def add_note(self, note_id: str, gold: Iterable[ScoredEvent], predicted: Iterable[ScoredEvent]) -> None:
        self.notes[note_id] = {}
        for ours, theirs in grouped(gold, predicted, lambda event: event.trigger.type):
            triggers = [event.trigger for event in ours], [event.trigger for event in theirs]
            pairs = align(*triggers, self.criteria.score_trig)
            for index, event in enumerate(ours):
                self._add_event(note_id, event, theirs[pairs[index]] if index in pairs else None)
            for event in others(theirs, pairs.values()):
                self._add_event(note_id, None, event)

    def add_spans(self, note_id: str, gold: Mentions, predicted: Mentions) -> None:
        """Entities, codes and values. A span counts once, however many events it is in."""
        for sides in grouped(gold, predicted, lambda mention: mention.type):
            name = (sides[0] or sides[1])[0].type
            if name in self.criteria.entities:
                self._add_both_ways(note_id, name, TRIGGER, _distinct(sides[0]), _distinct(sides[1]))
            for what in _ANSWER_KINDS:
                if (what, name) in self.criteria.answered:
                    self._add_answers(note_id, name, what, *(_distinct(side, what) for side in sides))

    def _add_answers(
        self, note_id: str, name: str, what: str, gold: list[Ends], predicted: list[Ends]
    ) -> None:
        """`what` is "code" or "value". A span that was found and has none is a miss, not a false one."""
        answer = attrgetter(what)

        def found(ours: ScoredMention, theirs: ScoredMention) -> bool:
            return ours[2:4] == theirs[2:4] if self.criteria.score_trig == "exact" else touches(ours, theirs)

        def allowed(mention: ScoredMention) -> set[str]:
            """BRAT takes the HP of HP:0001250 for the name of a database."""
            return {it.rpartition(":")[2] for it in (answer(mention) or "").split("|")}

        def right(ours: ScoredMention, theirs: ScoredMention) -> bool:
            return found(ours, theirs) and allowed(theirs) <= allowed(ours)

        gold = [it for it in gold if answer(it[0])]
        matched, correct = (pair_leniently(gold, predicted, fits=fits) for fits in (found, right))
        given = sum(bool(answer(it[0])) for it in predicted)
        whole, accuracy, wrong = _ANSWER_KINDS[what]
        counts = self.notes[note_id]
        counts[ScoreRow(name, TRIGGER, NO_LABEL, whole)] = [len(gold), given, len(correct)]
        counts[ScoreRow(name, TRIGGER, NO_LABEL, accuracy)] = [len(matched), len(matched), len(correct)]
        gold, predicted = others(gold, correct.keys()), others(predicted, correct.values())
        for index, at in pair_leniently(gold, predicted, fits=found).items():
            (ours,), (theirs,) = gold[index], predicted[at]
            self.fact_errors.append(Difference(note_id, wrong, name, TRIGGER, ours, ours, theirs))

    def add_relations(
        self, note_id: str, gold: list[ScoredRelation], predicted: list[ScoredRelation]
    ) -> None:
        for stated in grouped(sorted(gold), sorted(predicted), lambda relation: relation.type):
            name = (stated[0] or stated[1])[0].type
            symmetric = name in self.criteria.symmetric
            ours, theirs = ([*{place(it.ends, symmetric): it for it in side}.values()] for side in stated)
            ends = [it.ends for it in ours], [it.ends for it in theirs]
            if not self._add_both_ways(note_id, name, RELATION, *ends, symmetric):
                errors = explain_relations(ours, theirs, symmetric)
                self.relation_errors += [RelationDifference(note_id, *error) for error in errors]

    def _add_both_ways(
        self,
        note_id: str,
        name: str,
        what: str,
        gold: Sequence[Ends],
        predicted: Sequence[Ends],
        symmetric: bool = False,
    ) -> bool:
        """Count strictly and leniently. Tells whether all is right."""
        strict = lenient = len(pair_exactly(gold, predicted, symmetric))
        if strict < min(len(gold), len(predicted)):
            lenient = len(pair_leniently(gold, predicted, symmetric))
        for kind, correct in zip(_BOTH_WAYS[what], (strict, lenient), strict=True):
            self.notes[note_id][ScoreRow(name, what, NO_LABEL, kind)] = [len(gold), len(predicted), correct]
        return len(gold) == len(predicted) == strict

    def _add_event(self, note_id: str, gold: ScoredEvent | None, predicted: ScoredEvent | None) -> None:
        ours, theirs = gold or _ABSENT, predicted or _ABSENT
        trigger = ours.trigger if gold else theirs.trigger
        counts = self.notes[note_id]
        aligned = whole = labels_right = bool(gold and predicted)
        for own, sides in (
            (False, (ours.arguments, theirs.arguments)),
            (True, (ours.attributes, theirs.attributes)),
        ):
            for expected, found in grouped(*sides, lambda mention: mention.type):
                argument, missed, extra = (expected or found)[0].type, [], []
                for same, rivals in grouped(expected, found, lambda mention: mention.label):
                    first = (same or rivals)[0]
                    kind = "attribute" if own else self._kind(first)
                    numbers, left = self._compare(same, rivals, kind)
                    _add(counts, ScoreRow(trigger.type, argument, first.label or NO_LABEL, kind), numbers)
                    if left:
                        whole, labels_right = False, labels_right and kind == "span"
                        missed += left[0]
                        extra += left[1]
                labels = [[it.label for it in side if it.label] for side in (expected, found)]
                if any(labels):
                    name = f"{trigger.type}.{argument}"
                    self.confusion.update((name, *pair) for pair in paired_labels(*labels))
                if aligned:
                    self._explain(note_id, trigger, argument, missed, extra)
                    if len(expected) == len(found) == 1 and all(labels):
                        self.label_pairs[argument, labels[0][0], labels[1][0]] += 1
        if self.criteria.roles:
            whole &= self._add_roles(note_id, trigger, ours.arguments, theirs.arguments)
        for event_kind, right in zip(_EVENT_KINDS, (aligned, labels_right, whole), strict=True):
            row = ScoreRow(trigger.type, TRIGGER, NO_LABEL, event_kind)
            _add(counts, row, (bool(gold), bool(predicted), right))
        if not aligned:
            self._explain(note_id, trigger, TRIGGER, [trigger] if gold else [], [] if gold else [trigger])

    def _add_roles(self, note_id: str, trigger: ScoredMention, gold: Mentions, predicted: Mentions) -> bool:
        """Count the arguments again, role by role. Tells whether none has another of the gold's roles."""
        right = True
        for expected, found in grouped(gold, predicted, lambda mention: mention[:2]):
            first, missed, extra = (expected or found)[0], [], []
            criterion = self._criterion(self._kind(first)).replace("partial", "overlap")
            kind: RowKind = "event_argument" if first.type in self.criteria.held else "role"
            for ours, theirs in grouped(expected, found, lambda mention: mention.role):
                pairs = align(ours, theirs, criterion)
                row = ScoreRow(trigger.type, (ours or theirs)[0].role, NO_LABEL, kind)
                _add(self.notes[note_id], row, (len(ours), len(theirs), len(pairs)))
                missed += others(ours, pairs.keys())
                extra += others(theirs, pairs.values())
            for index, at in align(missed, extra, criterion).items():
                sides = missed[index], extra[at]
                self.errors.append(
                    Difference(note_id, "wrong_role", trigger.type, first.type, trigger, *sides)
                )
                # A role that the gold never has may be no more than another spelling.
                right &= (trigger.type, extra[at].role) not in self.criteria.roles
        return right

    def _explain(
        self, note_id: str, trigger: ScoredMention, argument: str, missed: Mentions, extra: Mentions
    ) -> None:
        for kind, gold, predicted in explain(missed, extra):
            self.errors.append(Difference(note_id, kind, trigger.type, argument, trigger, gold, predicted))

    def _kind(self, argument: ScoredMention) -> RowKind:
        labelled = argument.type in self.criteria.labeled_args or (self.criteria.any_label and argument.label)
        return "labeled" if labelled else "span"

    def _criterion(self, kind: RowKind) -> str:
        return {"span": self.criteria.score_span, "labeled": self.criteria.score_labeled}.get(kind, "label")

    def _compare(
        self, gold: Mentions, predicted: Mentions, kind: RowKind
    ) -> tuple[tuple[int, int, int], tuple[Mentions, Mentions] | None]:
        """The counts for arguments of one type and label, and if any is wrong, what each side has over."""
        criterion = self._criterion(kind)
        if criterion == "partial":
            sizes = [sum(len(tokens(mention.text)) for mention in side) for side in (gold, predicted)]
            numbers = (sizes[0], sizes[1], shared_tokens(gold, predicted))
            pairs = align(gold, predicted, "exact")
        else:
            pairs = align(gold, predicted, criterion)
            numbers = (len(gold), len(predicted), len(pairs))
        if numbers[0] == numbers[1] == numbers[2]:
            return numbers, None
        return numbers, (others(gold, pairs.keys()), others(predicted, pairs.values()))


_ABSENT = ScoredEvent(ScoredMention("", None, 0, 0, ""), [], [], entity=False)
_BOTH_WAYS: dict[str, tuple[RowKind, RowKind]] = {
    TRIGGER: ("entity", "lenient_entity"),
    RELATION: ("relation", "lenient_relation"),
}
_ANSWER_KINDS: dict[str, tuple[RowKind, RowKind, Kind]] = {
    "code": ("code", "matched_code", "wrong_code"),
    "value": ("value", "matched_value", "wrong_value"),
}
_EVENT_KINDS: tuple[RowKind, ...] = ("trigger", "labeled_event", "whole_event")


def grouped(
    gold: Iterable[T], predicted: Iterable[T], key: Callable[[T], object]
) -> Iterable[tuple[list[T], list[T]]]:
    groups: dict[object, tuple[list[T], list[T]]] = defaultdict(lambda: ([], []))
    for item in gold:
        groups[key(item)][0].append(item)
    for item in predicted:
        groups[key(item)][1].append(item)
    return groups.values()


def _distinct(mentions: Mentions, what: str = "type") -> list[Ends]:
    """One of those that have the same place and the same `what`, in the order of the text."""
    found = {(it.start, it.end, getattr(it, what) or ""): it for it in mentions}
    return [(found[key],) for key in sorted(found)]


def _add(counts: dict[ScoreRow, list[int]], row: ScoreRow, numbers: tuple[int, int, int]) -> None:
    total = counts.setdefault(row, [0, 0, 0])
    total[0] += numbers[0]
    total[1] += numbers[1]
    total[2] += numbers[2]
