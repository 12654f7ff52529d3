"""Scoring records against reference records, field by field, without a clinician."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from os import PathLike
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from notespan.anchoring.folded_text import fold
from notespan.anchoring.words import content, numbers, sides
from notespan.errors import InputError, warn
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import Fields, Names, RecordField, entries, slots
from notespan.model import Leaf, Node, RecordResult, leaves
from notespan.parsers.record_gold import read_record_gold
from notespan.scoring.counts import (
    Confusion,
    Counts,
    Field,
    confusion_tables,
    field_scores,
    known_label,
    paired_labels,
)
from notespan.scoring.report import SAMPLES
from notespan.scoring.text import ROUGES, rouge
from notespan.values.support import EvidenceReader, other_polarity

if TYPE_CHECKING:
    from notespan.scoring.bootstrap import RatioIntervals

Records = str | PathLike[str] | Iterable[RecordResult]
"""A file or folder of records, or results."""

_ENOUGH_OVERLAP = 0.5
_content = lru_cache(maxsize=4096)(content)
_TOKEN = re.compile(
    r"""(?P<quantity>(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?=\s?(?:[^\W\d]|%)))
    | \.?\d+(?:[.,:]\d+)* | [^\W\d_]+
    | (?<![^\W\d])- | -(?!\w)  # a minus or a range, and not the hyphen after a word
    | [^\s.,;:!'"“”()\[\]_。、-]""",
    re.VERBOSE,
)

Likeness = Callable[[str, str], float]
"""How alike two texts are, from 0 for texts that are not the same fact."""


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
            "narratives": {
                ".".join(path): {name: round(100 * fmean(it[name] for it in scores), 2) for name in ROUGES}
                for path, scores in self.narratives.items()
            },
            "support": dict(self.support),
            "verbatim_share": self.verbatim / stated if stated else None,
            "records": len(self.counts),
            "confusion": self.confusion,
        }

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


def score_fields(gold: Records, predicted: Records, guideline: RecordGuideline) -> RecordReport:
    references = (result for result in _read(gold, guideline) if result.outcome == "ok")
    counts, loose, narratives, support, verbatim = [], [], defaultdict(list), Counter[str](), 0
    results = list(_read(predicted, guideline))
    warn_of_failures([result.id for result in results if result.outcome != "ok"])
    pairs = paired(references, results)
    confused = Counter[tuple[str, str, str]]()
    for reference, result in pairs:
        record = result.record if result else {}
        counts.append(compare_records(reference.record, record, guideline.fields))
        loose.append(compare_records(reference.record, record, guideline.fields, shared_words))
        confused.update(_labels(reference.record, record, guideline.fields))
        for path, field in guideline.slots.items():
            if field.type == "narrative" and (told := _told(reference.record, path)):
                narratives[path].append(rouge(told, _told(record, path)))
        if result:
            stated = [leaf for _, leaf in leaves(record) if leaf.support != "input"]
            support.update(leaf.support for leaf in stated)
            verbatim += _verbatim(stated, result)
    answered = [result is not None and result.outcome == "ok" for _, result in pairs]
    return RecordReport(counts, loose, answered, narratives, support, verbatim, confusion_tables(confused))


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


def same_words(one: str, other: str) -> float:
    """1 if only case, accents, spacing or punctuation differ. Order, signs and every digit count."""
    return float(_normalised(one) == _normalised(other))


@lru_cache(maxsize=4096)
def _normalised(text: str) -> tuple[str, ...]:
    """A number before a unit is its value. Any other may be a code, in which 250.0 is not 250.00."""
    return tuple(
        f"{Decimal(token[0].replace(',', '')).normalize():f}" if token["quantity"] else token[0]
        for token in _TOKEN.finditer(fold(text))
    ) or (text.strip(),)


def shared_words(one: str, other: str) -> float:
    """The F1 of their content words, if that is enough and they do not plainly disagree."""
    if same_words(one, other):
        return 1
    ours, theirs = _content(one), _content(other)
    overlap = Counts(len(ours), len(theirs), len(ours & theirs)).f1
    return overlap if overlap >= _ENOUGH_OVERLAP and not _contradict(one, other) else 0


def compare_records(
    gold: Node, predicted: Node, fields: Fields, texts: Likeness = same_words
) -> dict[Names, Counts]:
    """For each field, the values on either side and how many of them match, one to one."""
    parts = defaultdict(list)
    for it in _compared(gold, predicted, fields, texts):
        parts[it.path].append(Counts(len(it.gold), len(it.predicted), it.matched))
    return {path: Counts.total(own) for path, own in parts.items()}


class _Values(NamedTuple):
    path: Names
    field: RecordField
    gold: Sequence[Node]
    predicted: Sequence[Node]
    matched: int


def _labels(gold: Node, predicted: Node, fields: Fields) -> Iterator[tuple[str, str, str]]:
    for it in _compared(gold, predicted, fields, same_words):
        if known := ("yes", "no") if it.field.type == "boolean" else it.field.labels:
            sides = (
                [known_label(leaf.text, known) for _, leaf in leaves(list(side))]
                for side in (it.gold, it.predicted)
            )
            yield from ((".".join(it.path), *pair) for pair in paired_labels(*sides))


def _compared(gold: Node, predicted: Node, fields: Fields, texts: Likeness) -> Iterator[_Values]:
    for path, field in slots(fields).items():
        if field.column:
            continue
        ours, theirs = entries(gold, path), entries(predicted, path)
        matched = _matched(ours, theirs, partial(_likeness, field, texts))
        if not field.fields:
            yield _Values(path, field, ours, theirs, len(matched))
            continue
        pairs = [(item, theirs[matched[n]] if n in matched else None) for n, item in enumerate(ours)]
        for pair in [*pairs, *((None, item) for n, item in enumerate(theirs) if n not in matched.values())]:
            yield from (it._replace(path=(*path, *it.path)) for it in _compared(*pair, field.fields, texts))


def _matched(
    ours: Sequence[Node], theirs: Sequence[Node], likeness: Callable[[Node, Node], float]
) -> dict[int, int]:
    """The most alike are paired first."""
    ranked = sorted(
        (-likeness(one, other), a, b) for a, one in enumerate(ours) for b, other in enumerate(theirs)
    )
    matched: dict[int, int] = {}
    for unlike, first, second in ranked:
        if unlike and first not in matched and second not in matched.values():
            matched[first] = second
    return matched


def _likeness(field: RecordField, texts: Likeness, one: Node, other: Node) -> float:
    """0 for entries that are not the same fact."""

    def f1(fields: Fields) -> float:
        return Counts.total(compare_records(one, other, fields, texts).values()).f1

    if not isinstance(one, Leaf) or not isinstance(other, Leaf):
        # Among items with one key, such as two courses of a drug, the other fields decide.
        return f1(field.fields) if not field.key or f1({field.key: field.fields[field.key]}) else 0
    if field.labels or not isinstance(one.value, str):
        return float(one.value == other.value or one.text.casefold() == other.text.casefold())
    return texts(one.text, other.text)


def _contradict(one: str, other: str) -> bool:
    for marks in (numbers, sides):
        ours, theirs = set(marks(one)), set(marks(other))
        if ours - theirs and theirs - ours:
            return True
    return other_polarity(other, [EvidenceReader(one).cite(0, len(one))]) is not None
