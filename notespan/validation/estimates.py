"""Estimates for a population from a weighted sample of it, with 95% intervals.

A sample that shows no error in a thinly sampled stratum does not show that the stratum has none. So a lower
bound is worked out as if one more chart, of the greatest weight, had been wrong, and an upper bound as if it
had been right. With equal weights, that is the exact interval of Clopper and Pearson.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from notespan.scoring.bootstrap import Array

DRAWS = 20_000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None


def half_width(estimate: Estimate | None) -> float:
    """Of the interval of a share. One that is not known could be anything."""
    if not estimate or estimate.low is None or estimate.high is None:
        return 0.5
    return (estimate.high - estimate.low) / 2


class Mass(NamedTuple):
    """The weights of some charts."""

    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, charts: Iterable[tuple[float, float]]) -> "Mass":
        """Each is a weight, and how many charts have it."""
        return cls(*map(sum, zip(*((n * weight, n * weight**2) for weight, n in charts), strict=True)))

    def draws(self, random: np.random.Generator) -> Array:
        """The gamma distribution with the mean and variance of a weighted count."""
        if not self.total:
            return np.zeros(DRAWS)
        return random.gamma(self.total**2 / self.squares, self.squares / self.total, DRAWS)


class Side(NamedTuple):
    """Patients who got the same verdict from us, and how it fared in those of them who were reviewed."""

    patients: int
    right: Mass
    wrong: Mass
    heaviest: float
    """The most patients that one more chart could stand for."""

    @property
    def share(self) -> float | None:
        reviewed = self.right.total + self.wrong.total
        return self.right.total / reviewed if reviewed else None

    def bounds(self, random: np.random.Generator) -> Array:
        """Draws of the share that is right: with the further chart against us, and with it for us."""
        right, wrong = self.right.draws(random), self.wrong.draws(random)
        further = random.exponential(max(self.heaviest, 1), DRAWS)
        shares: Array = np.stack([right, right + further]) / (right + wrong + further)
        return shares


class Accuracy(NamedTuple):
    """Of one answer. A measure is None if no reviewed chart bears on it."""

    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    prevalence: Estimate | None


def proportion(side: Side) -> Estimate | None:
    return _estimate(side.share, side.bounds(np.random.default_rng(0)))


def accuracy(flagged: Side, others: Side) -> Accuracy:
    """The sample gives the PPV and the NPV. The rest follows, since the size of each side is known."""
    random = np.random.default_rng(0)
    ppv, npv = flagged.bounds(random), others.bounds(random)
    # The population is itself a sample, of the patients to come.
    ours, rest = (random.gamma(side.patients + 1, 1, DRAWS) for side in (flagged, others))
    found, cleared, missed, false = ours * ppv, rest * npv, rest * (1 - npv), ours * (1 - ppv)
    values: list[float | None] = [None] * 3
    if all(side.share is not None or not side.patients for side in (flagged, others)):
        tp, tn = (side.patients * (side.share or 0) for side in (flagged, others))
        fp, fn = flagged.patients - tp, others.patients - tn
        values = [_ratio(tp, fn), _ratio(tn, fp), _ratio(tp + fn, tn + fp)]
    return Accuracy(
        _estimate(values[0], found / np.maximum(found + missed, 1e-300)),
        _estimate(values[1], cleared / np.maximum(cleared + false, 1e-300)),
        _estimate(flagged.share, ppv),
        _estimate(others.share, npv),
        _estimate(values[2], (found + missed[::-1]) / (ours + rest)),
    )


def mean(values: Sequence[float], weights: Sequence[float], least: float, most: float) -> Estimate:
    """The further chart has the value `least` for the lower bound, and `most` for the upper."""
    value = float(np.average(values, weights=weights))
    if least == most:
        return Estimate(value)  # Nothing shows how large an error could be.
    random = np.random.default_rng(0)
    further = random.exponential(max(weights), DRAWS)
    sums, totals = np.zeros(DRAWS), further.copy()
    for own in sorted(set(values)):
        mass = Mass.of((weight, 1) for it, weight in zip(values, weights, strict=True) if it == own)
        drawn = mass.draws(random)
        sums += own * drawn
        totals += drawn
    return _between(value, np.stack([sums + least * further, sums + most * further]) / totals)


def _ratio(part: float, rest: float) -> float | None:
    return part / (part + rest) if part + rest else None


def _estimate(value: float | None, bounds: Array) -> Estimate | None:
    return None if value is None else _between(value, bounds)


def _between(value: float, bounds: Array) -> Estimate:
    low, high = float(np.quantile(bounds[0], 0.025)), float(np.quantile(bounds[1], 0.975))
    return Estimate(value, min(low, value), max(high, value))
