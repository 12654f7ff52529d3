"""Precision, recall and F1, and their sums and means over the fields of a record."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from statistics import fmean
from typing import Any, NamedTuple

MEASURES = ("precision", "recall", "f1", "accuracy")


class Counts(NamedTuple):
    """How many things are in the gold, how many were predicted, and how many of those are right."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    @classmethod
    def total(cls, parts: Iterable[Iterable[int]]) -> "Counts":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if self.correct else 0.0

    def as_dict(self) -> dict[str, float]:
        return {**self._asdict(), "precision": self.precision, "recall": self.recall, "f1": self.f1}


def field_scores(counts: Mapping[tuple[str, str], Counts], unit: int = 1) -> dict[str, Any]:
    """By section and field. A field that is empty and right throughout is left out, having no ratios.

    The counts are in parts of `unit`.
    """
    used = {name: count for name, count in counts.items() if any(count)}
    by_section = defaultdict(list)
    for (section, _), count in used.items():
        by_section[section].append(count)
    sections = {section: _scores(Counts.total(own), unit) for section, own in by_section.items()}
    fields = {".".join(filter(None, name)): _scores(count, unit) for name, count in used.items()}
    return {
        "fields": fields,
        "sections": sections,
        "macro": _means(fields.values()),
        "macro_by_section": _means(sections.values()),
        "micro": _scores(Counts.total(used.values()), unit),
    }


def _scores(count: Counts, unit: int) -> dict[str, float]:
    """There are no true negatives, so accuracy is TP / (TP + FP + FN)."""
    sizes = {
        name: size // unit if size % unit == 0 else size / unit for name, size in count._asdict().items()
    }
    anywhere = count.gold + count.predicted - count.correct
    return count.as_dict() | sizes | {"accuracy": count.correct / anywhere if anywhere else 0.0}


def _means(scores: Collection[Mapping[str, float]]) -> dict[str, float]:
    return {name: fmean([each[name] for each in scores] or [0]) for name in MEASURES}
