"""Scoring records against reference records, field by field, without a clinician."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from os import PathLike
from statistics import fmean
from typing import Any

from notespan.anchoring.folding import fold
from notespan.anchoring.meaning import numbers, sides
from notespan.anchoring.statements import content
from notespan.anchoring.support import Reader, other_polarity
from notespan.guidelines import RecordGuideline
from notespan.guidelines.records import Fields, Names, RecordField, entries, slots
from notespan.model import Leaf, Node, RecordResult, leaves
from notespan.parsers.record_gold import read_record_gold
from notespan.scoring.counts import Counts
from notespan.scoring.fields import field_scores
from notespan.scoring.pairing import paired, warn_of_failures
from notespan.scoring.text import ROUGES, rouge

Records = str | PathLike[str] | Iterable[RecordResult]
"""A file or folder of records, or results."""

_ENOUGH_OVERLAP = 0.5
_content = lru_cache(maxsize=4096)(content)


@dataclass(frozen=True)
class RecordReport:
    counts: list[dict[Names, Counts]]
    """For each reference record, by field."""
    narratives: dict[Names, list[dict[str, float]]]
    """ROUGE for each reference that has the narrative."""
    support: Counter[str]
    verbatim: int
    """How many predicted values stand word for word in the notes."""
    complete: bool

    def as_dict(self) -> dict[str, Any]:
        by_field = defaultdict(list)
        for record in self.counts:
            for path, count in record.items():
                by_field[path[0], ".".join(path[1:])].append(count)
        stated = self.support.total()
        return field_scores({name: Counts.total(own) for name, own in by_field.items()}) | {
            "narratives": {
                ".".join(path): {name: round(100 * fmean(it[name] for it in scores), 2) for name in ROUGES}
                for path, scores in self.narratives.items()
            },
            "support": dict(self.support),
            "verbatim_share": self.verbatim / stated if stated else None,
            "records": len(self.counts),
        }

    @property
    def per_item(self) -> dict[str, list[tuple[float, float, float]]]:
        """For the bootstrap."""
        return {"micro_f1": [Counts.total(record.values()) for record in self.counts]}


def score_fields(gold: Records, predicted: Records, guideline: RecordGuideline) -> RecordReport:
    references = (result for result in _read(gold, guideline) if result.outcome == "ok")
    counts, narratives, support, verbatim = [], defaultdict(list), Counter[str](), 0
    results = list(_read(predicted, guideline))
    warn_of_failures([result.id for result in results if result.outcome != "ok"])
    pairs = paired(references, results)
    for reference, result in pairs:
        record = result.record if result else {}
        counts.append(compare_records(reference.record, record, guideline.fields))
        for path, field in guideline.slots.items():
            if field.type == "narrative" and (told := _told(reference.record, path)):
                narratives[path].append(rouge(told, _told(record, path)))
        if result:
            stated = [leaf for _, leaf in leaves(record) if leaf.support != "input"]
            support.update(leaf.support for leaf in stated)
            verbatim += _verbatim(stated, result)
    complete = all(result and result.outcome == "ok" for _, result in pairs)
    return RecordReport(counts, narratives, support, verbatim, complete)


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


def compare_records(gold: Node, predicted: Node, fields: Fields) -> dict[Names, Counts]:
    """For each field, the values on either side and how many of them match, one to one."""
    parts = defaultdict(list)
    for path, count in _compared(gold, predicted, fields):
        parts[path].append(count)
    return {path: Counts.total(own) for path, own in parts.items()}


def _compared(gold: Node, predicted: Node, fields: Fields) -> Iterator[tuple[Names, Counts]]:
    for path, field in slots(fields).items():
        if field.column:
            continue
        ours, theirs = entries(gold, path), entries(predicted, path)
        matched = _matched(ours, theirs, partial(_likeness, field))
        if not field.fields:
            yield path, Counts(len(ours), len(theirs), len(matched))
            continue
        pairs = [(item, theirs[matched[n]] if n in matched else None) for n, item in enumerate(ours)]
        for pair in [*pairs, *((None, item) for n, item in enumerate(theirs) if n not in matched.values())]:
            yield from (((*path, *inner), count) for inner, count in _compared(*pair, field.fields))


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


def _likeness(field: RecordField, one: Node, other: Node) -> float:
    """0 for entries that are not the same fact."""
    if not isinstance(one, Leaf) or not isinstance(other, Leaf):
        deciding = {field.key: field.fields[field.key]} if field.key else field.fields
        return Counts.total(compare_records(one, other, deciding).values()).f1
    if field.labels or not isinstance(one.value, str) or one.text.casefold() == other.text.casefold():
        return float(one.value == other.value or one.text.casefold() == other.text.casefold())
    ours, theirs = _content(one.text), _content(other.text)
    overlap = Counts(len(ours), len(theirs), len(ours & theirs)).f1
    return overlap if overlap >= _ENOUGH_OVERLAP and not _contradict(one.text, other.text) else 0


def _contradict(one: str, other: str) -> bool:
    for marks in (numbers, sides):
        ours, theirs = set(marks(one)), set(marks(other))
        if ours - theirs and theirs - ours:
            return True
    return other_polarity(other, [Reader(one).cite(0, len(one))])
