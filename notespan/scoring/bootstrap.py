"""The bootstrap over notes, for any score that is a function of sums of per-note numbers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Statistic = Callable[[Array], Array]
"""From sums over notes to scores. It works along the last axis, and keeps the others."""

_DRAWS_AT_ONCE = 1_000_000


class Interval(NamedTuple):
    low: float
    high: float


class RatioIntervals(NamedTuple):
    """None where there is nothing to divide by."""

    precision: Interval | None
    recall: Interval | None
    f1: Interval | None

    def as_dict(self) -> dict[str, Interval | None]:
        return {f"{name}_interval": it for name, it in self._asdict().items()}


class PairedTest(NamedTuple):
    first: float
    second: float
    difference: float
    """The first system's score less the second's."""
    interval: Interval
    p_value: float

    def as_figures(self) -> dict[str, float]:
        """How the two differ, without their own scores."""
        return {"difference": self.difference, **self.interval._asdict(), "p_value": self.p_value}


def f1(sums: Array) -> Array:
    """The statistic for numbers laid out as `Counts`."""
    scores: Array = 2 * sums[..., 2] / np.maximum(sums[..., 0] + sums[..., 1], 1)
    return scores


def intervals(per_note: ArrayLike, statistic: Statistic, samples: int) -> list[Interval]:
    """The 95% percentile interval of each score. `per_note` is indexed by note, score and number."""
    return _middle(statistic(_resampled_sums(np.asarray(per_note, dtype=float), samples)))


def ratio_intervals(
    per_note: ArrayLike, samples: int, means: Sequence[Sequence[int]] = ()
) -> list[RatioIntervals]:
    """For each row of `Counts`, and then for the macro average of each set of rows in `means`.

    A resampling says nothing of a row that it lacks. Notes without any error all resample alike, so there
    the bound is the exact one for that many notes, and likewise for notes with nothing right.
    """
    counts = np.asarray(per_note, dtype=float)
    observed, drawn = _ratios(counts.sum(axis=0)), _ratios(_resampled_sums(counts, samples))
    notes = np.count_nonzero(~np.isnan(_ratios(counts)), axis=0)
    exact = 0.025 ** (1 / np.maximum(notes, 1))

    def middle(scores: Array) -> Interval | None:
        return _middle(known[:, None])[0] if len(known := scores[~np.isnan(scores)]) else None

    def of_row(row: int, ratio: int) -> Interval | None:
        bound = float(exact[row, ratio])
        extremes = {1.0: Interval(bound, 1.0), 0.0: Interval(0.0, 1 - bound)}
        return extremes.get(observed[row, ratio]) or middle(drawn[:, row, ratio])

    def of_mean(rows: Sequence[int], ratio: int) -> Interval | None:
        if {*np.nan_to_num(observed[rows, ratio]).tolist()} in ({0}, {1}):
            bounds = [of_row(row, ratio) or (0, 0) for row in rows]
            return Interval(*np.mean(bounds, axis=0).tolist())
        # As in the average itself, a row that has no precision or no recall counts as 0 for it.
        present = np.count_nonzero(~np.isnan(drawn[:, rows, 2]), axis=1)
        return middle(np.nansum(drawn[:, rows, ratio], axis=1) / np.where(present, present, np.nan))

    return [
        *(RatioIntervals(*(of_row(row, ratio) for ratio in range(3))) for row in range(len(observed))),
        *(RatioIntervals(*(of_mean(rows, ratio) for ratio in range(3))) for rows in means),
    ]


def _ratios(sums: Array) -> Array:
    """Precision, recall and F1 in the place of `Counts`, and NaN where there is nothing to divide by."""
    wholes = np.stack([sums[..., 1], sums[..., 0], (sums[..., 0] + sums[..., 1]) / 2], axis=-1)
    ratios: Array = sums[..., 2:] / np.where(wholes, wholes, np.nan)
    return ratios


def paired_tests(first: ArrayLike, second: ArrayLike, statistic: Statistic, samples: int) -> list[PairedTest]:
    """Two systems on the same notes, both resampled with the same draws.

    The p-value is two-sided: the share of samples whose difference is at least as far from the observed one
    as that is from zero.
    """
    both = np.stack([np.asarray(first, dtype=float), np.asarray(second, dtype=float)], axis=1)
    ours, theirs = statistic(both.sum(axis=0))
    observed = ours - theirs
    scores = statistic(_resampled_sums(both, samples))
    differences = scores[:, 0] - scores[:, 1]
    as_extreme = (np.abs(differences - observed) >= np.abs(observed) - 1e-12).sum(axis=0)
    p_values = (as_extreme + 1) / (samples + 1)
    if len(both) < 2:
        p_values[:] = 1  # every sample of one note is the same, which is no evidence
    columns = (ours.tolist(), theirs.tolist(), observed.tolist(), _middle(differences), p_values.tolist())
    return [PairedTest(*row) for row in zip(*columns, strict=True)]


def _resampled_sums(per_note: Array, samples: int) -> Array:
    """Many columns are the same, such as the gold count of each measure of a type, and are summed once."""
    notes = len(per_note)
    columns = per_note.reshape(notes, -1).T
    first: dict[bytes, int] = {}
    twins = [first.setdefault(column.tobytes(), at) for at, column in enumerate(columns)]
    kept, places = np.unique(np.array(twins, dtype=int), return_inverse=True)
    distinct = columns[kept].T
    # Single precision is twice as fast, and exact for whole numbers up to 2**24.
    if notes * np.abs(distinct).max(initial=0) < 2**24 and np.array_equal(distinct, distinct.round()):
        distinct = distinct.astype(np.float32)
    generator = np.random.default_rng(0)
    step = max(1, _DRAWS_AT_ONCE // notes)
    sums = []
    for done in range(0, samples, step):
        draws = generator.integers(notes, size=(min(step, samples - done), notes))
        weights = np.array([np.bincount(draw, minlength=notes) for draw in draws], dtype=distinct.dtype)
        sums.append(weights @ distinct)
    return np.concatenate(sums, dtype=float)[:, places].reshape(samples, *per_note.shape[1:])


def _middle(scores: Array) -> list[Interval]:
    return [Interval(*bounds) for bounds in np.quantile(scores, [0.025, 0.975], axis=0).T.tolist()]
