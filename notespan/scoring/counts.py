"""Precision, recall and F1, and their sums and means over the fields of a record."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import zip_longest
from statistics import fmean
from typing import Any, NamedTuple

Field = tuple[str, str]
"""A section, and a field of it."""
Confusion = dict[str, dict[str, dict[str, int]]]
"""By what is labelled, then by the gold's label, and then by the predicted one."""
ABSENT = "(absent)"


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


class Ratios(NamedTuple):
    precision: float
    recall: float
    f1: float

    @classmethod
    def mean(cls, parts: Collection[Counts]) -> "Ratios":
        """The macro average."""
        return cls(*(fmean([getattr(it, name) for it in parts] or [0]) for name in cls._fields))


def paired_labels(gold: Iterable[str], predicted: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Equal labels pair first. One that is left over is paired with `ABSENT`."""
    ours, theirs = [], list(predicted)
    for label in gold:
        if label in theirs:
            theirs.remove(label)
            yield label, label
        else:
            ours.append(label)
    yield from zip_longest(ours, theirs, fillvalue=ABSENT)


def known_label(text: str, labels: Iterable[str]) -> str:
    """A file may hold any text where a label belongs, and scores must hold no words of a note."""
    return next((it for it in labels if it.casefold() == text.casefold()), "(other)" if text else ABSENT)


def confusion_tables(pairs: Mapping[tuple[str, str, str], int]) -> Confusion:
    tables: Confusion = {}
    for (name, gold, predicted), count in sorted(pairs.items()):
        tables.setdefault(name, {}).setdefault(gold, {})[predicted] = count
    return tables


def field_scores(
    counts: Mapping[Field, Counts], more: Callable[[list[Field]], dict[str, float]], unit: int = 1
) -> dict[str, Any]:
    """By section and field. A field that is empty and right throughout is left out, having no ratios.

    `more` gives further measures of some fields together. The counts are in parts of `unit`.
    """

    def scores(names: list[Field]) -> dict[str, float]:
        total = Counts.total(counts[name] for name in names)
        sizes = {name: n // unit if n % unit == 0 else n / unit for name, n in total._asdict().items()}
        return total.as_dict() | sizes | more(names)

    def means(rows: Collection[Mapping[str, float]]) -> dict[str, float]:
        measures = (name for name in micro if name not in Counts._fields)
        return {name: fmean([row[name] for row in rows] or [0]) for name in measures}

    used = [name for name, count in counts.items() if any(count)]
    by_section = defaultdict(list)
    for name in used:
        by_section[name[0]].append(name)
    sections = {section: scores(names) for section, names in by_section.items()}
    fields = {".".join(filter(None, name)): scores([name]) for name in used}
    micro = scores(used)
    return {
        "fields": fields,
        "sections": sections,
        "macro": means(fields.values()),
        "macro_by_section": means(sections.values()),
        "micro": micro,
    }
