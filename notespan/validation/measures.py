"""Our answers against the true ones, weighted back to the population, and agreement between reviewers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from notespan.scoring.report import kappa
from notespan.validation.estimates import Estimate, Mass, Side, accuracy, mean, proportion
from notespan.validation.questions import A_NUMBER, Question
from notespan.validation.truth import Reading


class AnswerScores(NamedTuple):
    patients: int
    """How many got this answer from us."""
    reviewed: int
    """How many of those were reviewed."""
    false: float
    """Among the reviewed charts, and so not weighted. An open disagreement counts in part."""
    missed: float
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    prevalence: Estimate | None


class NumberErrors(NamedTuple):
    """Where we and the reviewer both have a number. An error is ours less theirs."""

    reviewed: int
    equal: Estimate | None
    mean_error: Estimate
    mean_absolute_error: Estimate
    largest_error: float


class ReviewerAgreement(NamedTuple):
    patients: int
    agreed: Estimate | None
    kappa: float | None
    """None for a number, and where both always gave the same answer."""


@dataclass
class Scores:
    """Of the whole population, or of a group in it. Each dict is by question."""

    patients: int
    reviewed: int
    answers: dict[str, dict[str, AnswerScores]]
    numbers: dict[str, NumberErrors]
    agreement: dict[str, ReviewerAgreement]


class _Chart(NamedTuple):
    ours: str
    true: str
    weight: float
    part: float
    """1, unless reviewers still disagree. To leave such a patient out would leave out the hardest."""


class Column:
    """One question's answers, ours for all and the true ones for some, by position in the population."""

    def __init__(
        self,
        question: Question,
        ours: Sequence[str],
        true: Mapping[int, Counter[str]],
        strata: Sequence[Hashable] | None,
    ) -> None:
        """Without `strata`, the reviewed patients stand for those who got the same answer from us."""
        self._question, self._ours, self._true = question, ours, true
        self._kinds = list(map(question.kind_of, ours))
        self._strata: Sequence[Hashable] = strata or self._kinds
        sizes, reviewed = Counter(self._strata), Counter(self._strata[at] for at in true)
        self._weights = {stratum: sizes[stratum] / count for stratum, count in reviewed.items()}
        self.unrepresented = sum(count for stratum, count in sizes.items() if stratum not in reviewed)

    def _charts(self, members: Collection[int]) -> list[_Chart]:
        return [
            _Chart(self._ours[at], answer, self._weights[self._strata[at]], count / answers.total())
            for at, answers in self._true.items()
            if at in members
            for answer, count in answers.items()
        ]

    def answers(self, members: Collection[int]) -> dict[str, AnswerScores]:
        """For each answer that either side gave, and for each finding."""
        kind_of = self._question.kind_of
        charts = [it._replace(ours=kind_of(it.ours), true=kind_of(it.true)) for it in self._charts(members)]
        cells = Counter((self._kinds[at], self._strata[at]) for at in members)
        given = {*(kind for kind, _ in cells), *(it.true for it in charts), *self._question.findings}
        answers = self._question.answers if self._question.labels else [A_NUMBER]
        return {answer: self._scores(answer, charts, cells) for answer in answers if answer in given}

    def _scores(
        self, answer: str, charts: list[_Chart], cells: Counter[tuple[str, Hashable]]
    ) -> AnswerScores:
        sides, reviewed, wrong = [], [], []
        for flagged in (True, False):
            own = [it for it in charts if (it.ours == answer) == flagged]
            strata = Counter[Hashable]()
            for (kind, stratum), count in cells.items():
                strata[stratum] += count if (kind == answer) == flagged else 0
            unseen = sum(count for stratum, count in strata.items() if stratum not in self._weights)
            possible = (min(count, self._weights.get(stratum, 0)) for stratum, count in strata.items())
            heaviest = max([unseen, *possible, *(it.weight for it in own)])
            errors = [it for it in own if (it.true == answer) != flagged]
            right = _mass(it for it in own if (it.true == answer) == flagged)
            sides.append(Side(strata.total(), right, _mass(errors), heaviest))
            reviewed.append(round(sum(it.part for it in own)))
            wrong.append(sum(it.part for it in errors))
        return AnswerScores(sides[0].patients, reviewed[0], wrong[0], wrong[1], *accuracy(*sides))

    def errors(self, members: Collection[int]) -> NumberErrors | None:
        kind_of = self._question.kind_of
        charts = [it for it in self._charts(members) if kind_of(it.ours) == kind_of(it.true) == A_NUMBER]
        if not charts:
            return None
        errors = [float(Decimal(it.ours) - Decimal(it.true)) for it in charts]
        weights, largest = [it.weight * it.part for it in charts], max(map(abs, errors))
        equal, unequal = (_mass(it for it in charts if _rounds_to(it) == side) for side in (True, False))
        # Large errors are rare, so a sample often has none. But a number may be any other patient's.
        numbers = [float(number) for it in charts for number in (it.ours, it.true)]
        possible = max(numbers) - min(numbers)
        return NumberErrors(
            round(sum(it.part for it in charts)),
            proportion(Side(0, equal, unequal, max(it.weight for it in charts))),
            mean(errors, weights, -possible, possible),
            mean(list(map(abs, errors)), weights, 0, possible),
            largest,
        )


def _mass(charts: Iterable[_Chart]) -> Mass:
    return Mass.of((it.weight, it.part) for it in charts)


def _rounds_to(chart: _Chart) -> bool:
    """A reviewer who writes 12 or 13 agrees with our 12.5."""
    true = Decimal(chart.true)
    places = min(0, int(true.normalize().as_tuple().exponent))
    return abs(Decimal(chart.ours) - true) <= Decimal("0.5").scaleb(places)


def agreement(
    patients: Iterable[Sequence[Reading]], numbers: Collection[str]
) -> dict[str, ReviewerAgreement]:
    """Over each pair of a patient's reviewers. It describes the review, so it is not weighted."""
    pairs: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    agreed: dict[str, list[float]] = defaultdict(list)
    for readings in patients:
        for name in dict.fromkeys(name for it in readings for name in it.answers):
            answers = [it.answers[name][0] for it in readings if len(it.answers.get(name, ())) == 1]
            if own := list(combinations(answers, 2)):
                pairs[name].update(own)
                agreed[name].append(sum(first == second for first, second in own) / len(own))
    found = {}
    for name, shares in agreed.items():
        right, wrong = Mass.of((1, it) for it in shares), Mass.of((1, 1 - it) for it in shares)
        beyond_chance = None if name in numbers else kappa(pairs[name])
        found[name] = ReviewerAgreement(len(shares), proportion(Side(0, right, wrong, 1)), beyond_chance)
    return found
