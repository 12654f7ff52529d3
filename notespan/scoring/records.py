"""Scoring records against reference records, field by field, without a clinician."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from notespan.anchoring.folded_text import fold
from notespan.errors import InputError, warn
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import Names, entries
from notespan.model import Leaf, Node, RecordResult, leaves
from notespan.parsers.exports.rows import write_csv_rows
from notespan.parsers.record_gold import read_record_gold
from notespan.scoring.counts import (
    ABSENT,
    Confusion,
    Counts,
    Field,
    confusion_tables,
    field_scores,
    known_label,
)
from notespan.scoring.events import by_one_reviewer, uncollected
from notespan.scoring.fields import Pair, category, compare_records, compared, counted, shared_words
from notespan.scoring.report import SAMPLES, kappa
from notespan.scoring.text import ROUGES, rouge

if TYPE_CHECKING:
    from notespan.scoring.bootstrap import RatioIntervals

Records = str | PathLike[str] | Iterable[RecordResult]
"""A file or folder of records, or results."""


class _Named(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Named)


def paired(gold: Iterable[T], predicted: Iterable[T]) -> list[tuple[T, T | None]]:
    """Gold without a prediction is paired with None, and so scores as missed."""
    ours, theirs = _by_id(gold, "gold"), _by_id(predicted, "predictions")
    if not ours.keys() & theirs.keys():
        examples = [next(map(repr, side), "none") for side in (ours, theirs)]
        raise InputError(
            f"no id is in both the gold (such as {examples[0]}) and the predictions (such as {examples[1]})."
            " Check that they are of the same input."
        )
    for unmatched, what in (
        (ours.keys() - theirs.keys(), "gold items have no prediction, and score as missed"),
        (theirs.keys() - ours.keys(), "predictions have no gold, and are not scored"),
    ):
        if unmatched:
            warn(f"some {what} ({len(unmatched)}, such as {min(unmatched)!r}).")
    return [(item, theirs.get(name)) for name, item in ours.items()]


def warn_of_failures(ids: Sequence[str]) -> None:
    """So that a failure does not pass for a poor record."""
    if ids:
        warn(
            "some predictions are not ok, and what they lack scores as missed"
            f" ({len(ids)}, such as {ids[0]!r})."
        )


def _by_id(items: Iterable[T], side: str) -> dict[str, T]:
    found: dict[str, T] = {}
    for item in items:
        if found.setdefault(item.id, item) is not item:
            raise InputError(f"the id {item.id!r} stands twice in the {side}. Keep one.")
    return found


class RecordScores(Protocol):
    """What scoring any record guideline returns."""

    @property
    def complete(self) -> bool:
        """Every gold item has a prediction that is `ok`."""

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """By measure, for the bootstrap."""

    def as_dict(self) -> dict[str, Any]: ...


class FieldError(NamedTuple):
    note: str
    kind: str
    """`missed`, `spurious` or `wrong`; or `not_processed`, where the prediction is missing or not `ok`."""
    field: str
    gold: Leaf | None
    predicted: Leaf | None


def write_errors(errors: Iterable[FieldError], path: Path) -> None:
    """A CSV file. It holds words of the notes."""

    def side(leaf: Leaf | None) -> list[str | None]:
        quote = " | ".join(it.text for it in leaf.evidence) if leaf else None
        return [leaf.text if leaf else None, leaf.concept.code if leaf and leaf.concept else None, quote]

    sides = [f"{name}{part}" for name in ("gold", "predicted") for part in ("", "_code", "_quote")]
    rows = (
        [*start, *side(gold), *side(given), given and given.support, given and given.doubt]
        for *start, gold, given in errors
    )
    write_csv_rows(path, dict.fromkeys(["id", "kind", "field", *sides, "support", "doubt"], str), rows)


@dataclass(frozen=True)
class RecordReport:
    counts: list[dict[Names, Counts]]
    """For each reference record, by field."""
    loose: list[dict[Names, Counts]]
    """The same, with texts paired by `shared_words`."""
    answered: list[bool]
    """For each reference record, whether it has a prediction that is `ok`."""
    narratives: dict[Names, list[dict[str, float]]]
    """ROUGE for each reference that has the narrative."""
    support: Counter[str]
    verbatim: int
    """How many predicted values stand word for word in the notes."""
    confusion: Confusion
    """For each field that has labels, or is yes or no."""
    errors: list[FieldError] = field(repr=False)
    kappa: dict[str, float] | None
    """Cohen's, for each field, if the sides are annotators. Both leaving a field empty is an agreement."""

    @property
    def complete(self) -> bool:
        return all(self.answered)

    def as_dict(self) -> dict[str, Any]:
        exact, loose = _by_field(self.counts), _by_field(self.loose)

        def more(fields: list[Field]) -> dict[str, float]:
            # A prediction that failed did not find that a field is empty.
            right = [
                gold == predicted == correct and bool(ok or gold)
                for field in fields
                for (gold, predicted, correct), ok in zip(exact[field], self.answered, strict=True)
            ]
            alike = Counts.total(count for field in fields for count in loose[field])
            return {"accuracy": fmean(right or [0]), "loose_f1": alike.f1}

        stated = self.support.total()
        return field_scores({name: Counts.total(own) for name, own in exact.items()}, more) | {
            "labels": {name: it.as_dict() for name, it in self._by_label()},
            "narratives": {
                ".".join(path): {name: round(100 * fmean(it[name] for it in scores), 2) for name in ROUGES}
                for path, scores in self.narratives.items()
            },
            "support": dict(self.support),
            "verbatim_share": self.verbatim / stated if stated else None,
            "records": len(self.counts),
            "confusion": self.confusion,
            **({} if self.kappa is None else {"kappa": self.kappa}),
        }

    def _by_label(self) -> Iterator[tuple[str, Counts]]:
        for name, rows in self.confusion.items():
            for label in sorted({*rows, *(it for row in rows.values() for it in row)} - {ABSENT}):
                gold, given = rows.get(label, {}), sum(row.get(label, 0) for row in rows.values())
                yield f"{name}={label}", Counts(sum(gold.values()), given, gold.get(label, 0))

    def all_intervals(self, samples: int = SAMPLES) -> "dict[str, dict[str, RatioIntervals]]":
        """Of precision, recall and F1, by the names in `as_dict`. A part with one row calls it ""."""
        from notespan.scoring.bootstrap import ratio_intervals

        used = {name: own for name, own in _by_field(self.counts).items() if any(map(any, own))}
        if not used:
            return {}
        parts = {
            "fields": {".".join(filter(None, name)): [name] for name in used},
            "sections": {section: [it for it in used if it[0] == section] for section, _ in used},
            "micro": {"": list(used)},
        }
        rows = [names for own in parts.values() for names in own.values()]
        per_record = [
            [Counts.total(used[name][at] for name in names) for names in rows]
            for at in range(len(self.counts))
        ]
        means = [list(range(len(used))), list(range(len(used), len(rows) - 1))]
        found = iter(ratio_intervals(per_record, samples, means))
        parts |= {"macro": {"": []}, "macro_by_section": {"": []}}
        return {part: {name: next(found) for name in own} for part, own in parts.items()}

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """For the bootstrap."""
        return {
            name: [Counts.total(record.values()) for record in records]
            for name, records in (("micro_f1", self.counts), ("loose_f1", self.loose))
        }


def _by_field(records: list[dict[Names, Counts]]) -> dict[Field, list[Counts]]:
    paths = dict.fromkeys(path for record in records for path in record)
    return {(path[0], ".".join(path[1:])): [it.get(path, Counts()) for it in records] for path in paths}


@uncollected()
def score_fields(
    gold: Records, predicted: Records, guideline: RecordGuideline, agreement: bool = False
) -> RecordReport:
    """With `agreement`, the sides are annotators, and only the records that both labelled count."""
    pairs = _records(list(_read(gold, guideline)), list(_read(predicted, guideline)), agreement)
    if agreement:
        same = by_one_reviewer(gold, predicted, {it.id for it, _ in pairs})
        pairs = [pair for pair in pairs if pair[0].id not in same]
    answered = [result is not None and result.outcome == "ok" for _, result in pairs]
    counts, loose, narratives, support, verbatim = [], [], defaultdict(list), Counter[str](), 0
    confused, errors = Counter[tuple[str, str, str]](), list[FieldError]()
    answers = defaultdict[str, Counter[Any]](Counter)
    for (reference, result), ok in zip(pairs, answered, strict=True):
        record = result.record if result else {}
        values = list(compared(reference.record, record, guideline.fields))
        wrong = [it for it in values if it.is_error]
        counts.append(exact := counted(values))
        worded = (
            it.path[0] for it in wrong if it.field.type in ("text", "narrative") and not it.field.labels
        )
        may_differ = {name: guideline.fields[name] for name in worded}
        loose.append(exact | compare_records(reference.record, record, may_differ, shared_words))
        confused.update(_labels(values))
        errors += (_error(reference.id, it, ok) for it in wrong)
        for name, answer in _answers(values, guideline) if agreement else ():
            answers[name][answer] += 1
        for path, own in guideline.slots.items():
            if own.type == "narrative" and (told := _told(reference.record, path)):
                narratives[path].append(rouge(told, _told(record, path)))
        if result:
            stated = [leaf for _, leaf in leaves(record) if leaf.support != "input"]
            support.update(leaf.support for leaf in stated)
            verbatim += _verbatim(stated, result)
    kappas = {name: it for name, own in answers.items() if (it := kappa(own)) is not None}
    tables = confusion_tables(confused)
    return RecordReport(
        counts, loose, answered, narratives, support, verbatim, tables, errors, kappas if agreement else None
    )


def _records(
    gold: list[RecordResult], predicted: list[RecordResult], agreement: bool
) -> list[tuple[RecordResult, RecordResult | None]]:
    labelled = [it for it in gold if it.outcome == "ok"]
    if not agreement:
        warn_of_failures([it.id for it in predicted if it.outcome != "ok"])
        if unlabelled := [it.id for it in gold if it.outcome != "ok"]:
            warn(
                f"gold records whose outcome is not ok are not scored ({len(unlabelled)}, such as"
                f" {unlabelled[0]!r}). Set it to ok once a record is complete."
            )
        return paired(labelled, predicted)
    sides = labelled, [it for it in predicted if it.outcome == "ok"]
    shared = {it.id for it in sides[0]} & {it.id for it in sides[1]}
    if not shared:
        raise InputError("no record was labelled by both annotators. Check that their ids are the same.")
    if alone := {it.id for it in (*gold, *predicted)} - shared:
        warn(
            f"records that not both annotators labelled are left out ({len(alone)}, such as {min(alone)!r})."
        )
    return paired(*([it for it in side if it.id in shared] for side in sides))


def _error(note: str, pair: Pair, answered: bool) -> FieldError:
    missing = "missed" if answered else "not_processed"
    kind = missing if not pair.predicted else "wrong" if pair.gold else "spurious"
    return FieldError(note, kind, ".".join(pair.path), pair.gold, pair.predicted)


def _labels(pairs: Iterable[Pair]) -> Iterator[tuple[str, str, str]]:
    for it in pairs:
        known = ("yes", "no") if it.field.type == "boolean" else it.field.labels
        if known and (it.gold or it.predicted):
            gold, given = (known_label(leaf.text if leaf else "", known) for leaf in (it.gold, it.predicted))
            yield ".".join(it.path), gold, given


def _answers(pairs: Iterable[Pair], guideline: RecordGuideline) -> Iterator[tuple[str, Hashable]]:
    """Inside a list, an empty field is no agreement, since the other may lack the whole item."""
    for it in pairs:
        if it.field.type != "narrative" and (it.gold or it.predicted or it.path in guideline.slots):
            yield ".".join(it.path), (category(it.gold), category(it.gold if it.same else it.predicted))


def _read(source: Records, guideline: RecordGuideline) -> Iterable[RecordResult]:
    return read_record_gold(source, guideline) if isinstance(source, str | PathLike) else source


def _told(record: Node, path: Names) -> str:
    return "\n".join(leaf.text for _, leaf in leaves(entries(record, path)))


def _verbatim(stated: list[Leaf], result: RecordResult) -> int:
    """Without the notes' text, only the evidence can be searched."""

    def spaced(text: str) -> str:
        return " ".join(fold(text).split()).rstrip(".")

    quotes = [span.text for leaf in stated for span in leaf.evidence]
    notes = "\n".join(
        map(spaced, [source.text for source in result.sources.values() if source.text] or quotes)
    )
    return sum(spaced(leaf.text) in notes for leaf in stated)
