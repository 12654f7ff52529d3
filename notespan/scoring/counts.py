"""Precision, recall and F1."""

from collections.abc import Iterable
from typing import NamedTuple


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
