"""Scores from clinicians' filled rating sheets, by the equations of Ellershaw et al. (2024, appendix 3)."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from notespan.errors import InputError, NotespanWarning
from notespan.files import walk
from notespan.parsers.outcomes import OUTCOMES_FILE
from notespan.parsers.rating_sheet import COUNTS, SUFFIXES, read_ratings
from notespan.parsers.tables.table import column_key
from notespan.scoring.counts import Counts, Field, field_scores

Rated = dict[Field, Counter[str]]
"""One rater's sums for one record: its `values`, and each kind of error."""


def score_ratings(*sheets: str | PathLike[str]) -> dict[str, Any]:
    """Each is a sheet or a folder of them. A record in several files had several raters, and counts once."""
    by_record = _read(list(dict.fromkeys(file for path in sheets for file in _files(Path(path)))))
    if not by_record:
        raise InputError(
            f"{sheets[0]}: there are no rated values here."
            " Give a filled rating sheet, or both GOLD and PREDICTED."
        )
    # In whole parts of a count, so that a mean over raters is exact.
    unit = math.lcm(*map(len, by_record.values()))
    totals: Rated = defaultdict(Counter)
    for raters in by_record.values():
        for rated in raters:
            for field, sums in rated.items():
                totals[field].update({name: size * unit // len(raters) for name, size in sums.items()})
    if not any(sums[name] for sums in totals.values() for name in COUNTS):
        message = "no error is counted on any row, so every score is perfect. Were the sheets filled in?"
        warnings.warn(message, NotespanWarning, stacklevel=2)
    compared = [
        _errors(first[field]) == _errors(second[field])
        for raters in by_record.values()
        for first, second in combinations(raters, 2)
        for field in first.keys() & second.keys()
    ]
    counts = {field: _counts(sums) for field, sums in totals.items()}

    def papers_accuracy(fields: list[Field]) -> dict[str, float]:
        """TP / (TP + FP + FN), which the paper calls accuracy."""
        gold, predicted, correct = Counts.total(counts[field] for field in fields)
        return {"rcp_accuracy": correct / (gold + predicted - correct) if correct else 0.0}

    return field_scores(counts, papers_accuracy, unit) | {
        "errors": {name: sum(sums[name] for sums in totals.values()) / unit for name in COUNTS},
        "agreement": sum(compared) / len(compared) if compared else None,
        "records": len(by_record),
        "records_rated_twice": sum(len(raters) > 1 for raters in by_record.values()),
    }


def _files(path: Path) -> Iterator[Path]:
    for file in sorted(walk(path)) if path.is_dir() else [path]:
        # A sheet has its outcomes beside it.
        if file == path or (file.suffix.lower() in SUFFIXES and not file.name.endswith(OUTCOMES_FILE)):
            yield file


def _read(files: list[Path]) -> dict[str, list[Rated]]:
    by_record = defaultdict(list)
    spellings: dict[str, str] = {}
    for file in files:
        own: dict[str, Rated] = defaultdict(lambda: defaultdict(Counter))
        for rating in read_ratings(file):
            section, field = (
                spellings.setdefault(column_key(it), it) for it in (rating.section, rating.field)
            )
            own[rating.record][section, field].update(dict(zip(COUNTS, rating.counts, strict=True)))
            own[rating.record][section, field]["values"] += rating.has_value
        for record, rated in own.items():
            by_record[record].append(rated)
    return by_record


def _errors(sums: Counter[str]) -> tuple[int, int]:
    """What was missed, and what was added."""
    severe, minor, hallucinated, irrelevant = (sums[name] for name in COUNTS)
    return severe + minor, hallucinated + irrelevant


def _counts(sums: Counter[str]) -> Counts:
    missed, added = _errors(sums)
    correct = max(sums["values"] - added, 0)  # One sentence can hold two errors.
    return Counts(correct + missed, correct + added, correct)
