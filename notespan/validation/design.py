"""Which patients to review: the strata, how many from each, and the intervals that this will give."""

import hashlib
import heapq
import json
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field, ValidationError

from notespan.errors import InputError, UsageError
from notespan.files import read_text
from notespan.model import Data
from notespan.validation.estimates import Accuracy, Estimate, Mass, Side, accuracy, half_width, proportion
from notespan.validation.population import Population

REST = "all others"


class Aim(Data):
    seed: int = 0
    margin: float | None = 0.1
    """Half the width of the interval wanted for each finding's PPV and NPV."""
    sensitivity_margin: float | None = None
    size: int | None = None
    """In place of a margin, how many charts there is time for."""
    expect: float = 0.9
    """The PPV and sensitivity that the size is planned for."""


class Stratum(Data):
    name: str
    patients: int
    drawn: int


class Sample(Data):
    """The key to a chart review. It holds our answers, so reviewers must not see it."""

    format: Literal["notespan-sample"] = "notespan-sample"
    version: Literal[1] = 1
    aim: Aim
    strata: list[Stratum]
    drawn: list[str] = Field(repr=False)
    """In the order of the page."""
    charts: dict[str, str] = Field(default_factory=dict, repr=False)
    """By patient, a hash of what the page shows of them."""
    stratum_of: list[int] = Field(repr=False)
    """For each patient of the population."""
    population: Population

    @classmethod
    def load(cls, path: Path) -> "Sample":
        try:
            return cls.model_validate_json(read_text(path).removeprefix("\ufeff"))
        except ValidationError:
            problem = f"{path} is damaged, or from a later version of notespan. Draw the same sample again."
        raise InputError(problem)

    def forecast(self) -> dict[str, tuple[int, Accuracy]]:
        """By finding, how many patients have it, and the figures if it is as accurate as expected."""
        weights = [it.patients / it.drawn for it in self.strata]
        found = {}
        for name, flags in _findings(self.population):
            counts = Counter(zip(flags, self.stratum_of, strict=True))
            ours, rest = (
                [(weights[stratum], n) for (own, stratum), n in counts.items() if own == flag]
                for flag in (True, False)
            )
            found[name] = sum(flags), _expected(ours, rest, self.aim.expect)
        return found


class _Group(NamedTuple):
    """Patients of whom at least a certain share must be drawn."""

    name: str
    flags: list[bool]
    rate: float


def draw(population: Population, aim: Aim) -> Sample:
    """A patient's stratum is, of all their groups, the one that must be sampled most densely.

    Each group is then sampled at least as densely as a random sample of it alone would have to be.
    """
    groups = sorted(_groups(population, aim), key=lambda it: (-min(it.rate, 1), it.name == REST, -it.rate))
    members: dict[int, list[int]] = defaultdict(list)
    for at in range(len(population.patients)):
        members[next(n for n, group in enumerate(groups) if group.flags[at])].append(at)
    used = sorted(members)
    shares = [len(members[n]) * groups[n].rate for n in used]
    sizes = _sizes([len(members[n]) for n in used], shares, aim.size)
    stratum_of, drawn, strata = [0] * len(population.patients), list[str](), []
    for stratum, (n, size) in enumerate(zip(used, sizes, strict=True)):
        for at in members[n]:
            stratum_of[at] = stratum
        ids = (population.patients[at] for at in members[n])
        drawn += heapq.nsmallest(size, ids, key=_lot("draw", aim.seed))
        strata.append(Stratum(name=groups[n].name, patients=len(members[n]), drawn=size))
    # By other lots than the draw's, which are lowest where a stratum is largest.
    drawn.sort(key=_lot("order", aim.seed))
    return Sample(aim=aim, strata=strata, drawn=drawn, stratum_of=stratum_of, population=population)


def _lot(purpose: str, seed: int) -> Callable[[str], bytes]:
    """The same on any machine and in any order of input, so a larger sample holds the smaller one."""
    return lambda patient: hashlib.sha256(json.dumps([purpose, seed, patient]).encode()).digest()


def _findings(population: Population) -> Iterator[tuple[str, list[bool]]]:
    for name, question in population.questions.items():
        kinds = list(map(question.kind_of, population.answers[name]))
        for finding in question.findings:
            yield f"{name}: {finding}", [kind == finding for kind in kinds]


def _groups(population: Population, aim: Aim) -> Iterator[_Group]:
    everyone = len(population.patients)
    charts = _least(100_000, aim.margin or 0.1, lambda n: proportion(_expected_side([(1, n)], aim.expect)))
    findings = list(_findings(population))
    # What we miss lies among the unflagged, so they get as many charts as all the findings together.
    unflagged = max(charts, sum(min(charts, sum(flags)) for _, flags in findings))
    least_rate = charts / everyone
    for name, flags in findings:
        ours = sum(flags)
        rest = everyone - ours
        rate = max(unflagged, _for_sensitivity(ours, min(ours, charts), rest, aim)) / max(rest, 1)
        if ours:
            yield _Group(name, flags, charts / ours)
        if rest >= ours:
            least_rate = max(least_rate, rate)
        elif rest:
            yield _Group(name.replace(": ", ": not ", 1), [not it for it in flags], rate)
    yield _Group(REST, [True] * everyone, least_rate)


def _for_sensitivity(ours: int, drawn: int, rest: int, aim: Aim) -> int:
    """How many of the rest must be reviewed, since what we missed is among them."""
    if not (aim.sensitivity_margin and ours):
        return 0
    flagged = [(ours / drawn, ours)]
    return _least(
        rest, aim.sensitivity_margin, lambda n: _expected(flagged, [(rest / n, rest)], aim.expect).sensitivity
    )


def _least(most: int, margin: float, estimate_from: Callable[[int], Estimate | None]) -> int:
    """The fewest charts that give this margin, or else `most`."""
    return 1 + bisect_left(range(1, most), True, key=lambda n: half_width(estimate_from(n)) <= margin)


def _expected(ours: list[tuple[float, int]], rest: list[tuple[float, int]], expect: float) -> Accuracy:
    """Each side is weights, and how many patients have each. We miss as many as we wrongly flag."""
    missed = (1 - expect) * sum(n for _, n in ours) / max(1, sum(n for _, n in rest))
    return accuracy(_expected_side(ours, expect), _expected_side(rest, 1 - min(missed, 0.5)))


def _expected_side(strata: list[tuple[float, int]], right: float) -> Side:
    masses = (Mass.of((weight, part * n / weight) for weight, n in strata) for part in (right, 1 - right))
    heaviest = max((min(weight, n) for weight, n in strata), default=1)
    return Side(sum(n for _, n in strata), next(masses), next(masses), heaviest)


def _sizes(patients: list[int], shares: list[float], size: int | None) -> list[int]:
    """A fixed size is shared out in the proportions that a margin would have."""
    if size is None:
        return [min(n, math.ceil(share - 1e-9)) for n, share in zip(patients, shares, strict=True)]
    if size < len(patients):
        raise UsageError(
            f"--size: these findings make {len(patients)} strata, and each needs a chart. Draw more, or name"
            " fewer --variables."
        )
    sizes = [1] * len(patients)
    for _ in range(min(size, sum(patients)) - len(patients)):
        open_strata = (at for at, n in enumerate(patients) if sizes[at] < n)
        sizes[min(open_strata, key=lambda at: sizes[at] / shares[at])] += 1
    return sizes
