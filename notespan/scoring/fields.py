"""Counts for each field of a record, and their sums and means by section and overall."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean
from typing import Any

from notespan.scoring.counts import Counts

MEASURES = ("precision", "recall", "f1", "accuracy")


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
