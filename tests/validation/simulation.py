"""Hospitals whose true accuracy is known, sampled and scored by the real code. benchmarks/ uses this too."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from notespan.validation.design import Aim, draw
from notespan.validation.population import Population
from notespan.validation.questions import A_NUMBER, Question
from notespan.validation.study import validate
from notespan.validation.truth import Reading

SILENT = "not documented"
LABEL = Question(definition="", labels={"yes": ""}, findings=["yes"])
NUMBER = Question(definition="", findings=[A_NUMBER])
# Most numbers are exact, and a few are far out.
ERRORS, CHANCES = np.array([0, 2, -5, 30]), np.array([0.85, 0.07, 0.05, 0.03])


class Hospital(NamedTuple):
    """A need, and a commoner finding beside it, which splits the strata and so makes the weights unequal."""

    prevalence: float
    sensitivity: float
    ppv: float
    patients: int = 10_000
    aim: Aim = Aim()
    reviewed: float = 1
    """The share of the sample that gets reviewed."""
    by_site: bool = False
    """The figures are those of a site that has a quarter of the patients."""
    from_table: bool = False
    """300 patients are taken at random, with no sample."""

    @property
    def cells(self):
        found = self.prevalence * self.sensitivity
        false = found * (1 - self.ppv) / self.ppv
        return found, false, self.prevalence - found, 1 - self.prevalence - false

    @property
    def truth(self):
        _, false, missed, cleared = self.cells
        return {
            "sensitivity": self.sensitivity,
            "specificity": cleared / (cleared + false),
            "ppv": self.ppv,
            "npv": cleared / (cleared + missed),
            "prevalence": self.prevalence,
            "mean_error": ERRORS @ CHANCES,
            "mean_absolute_error": abs(ERRORS) @ CHANCES,
        }

    def review(self, seed):
        """One new population, and the estimates from one review of it."""
        random = np.random.default_rng(seed)
        cell = random.choice(4, self.patients, p=self.cells)
        # What we miss hides in the stratum that is sampled most thinly.
        common = random.random(self.patients) < np.array([0.4, 0.4, 0.02, 0.15])[cell]
        amounts = random.gamma(2, 15, self.patients).round()
        numbers = amounts + random.choice(ERRORS, self.patients, p=CHANCES)
        population = Population(
            questions={"need": LABEL, "amount": NUMBER},
            patients=list(map(str, range(self.patients))),
            answers={
                "need": np.where(cell < 2, "yes", SILENT).tolist(),
                "amount": np.where(common, numbers.astype(str), SILENT).tolist(),
            },
            kept={"site": np.where(random.random(self.patients) < 0.25, "north", "south").tolist()},
        )
        sample = None if self.from_table else draw(population, self.aim.model_copy(update={"seed": seed}))
        chosen = (
            sample.drawn[: round(self.reviewed * len(sample.drawn))] if sample else population.patients[:300]
        )
        readings = [
            Reading(
                it,
                frozenset(),
                {
                    "need": [SILENT if cell[int(it)] % 2 else "yes"],
                    "amount": [str(amounts[int(it)]) if common[int(it)] else SILENT],
                },
            )
            for it in chosen
        ]
        scores = validate(population, readings, sample, ["site"] if self.by_site else [])
        scores = scores.groups["site"]["north"] if self.by_site else scores
        errors = scores.numbers.get("amount")
        return len(chosen), scores.answers["need"]["yes"]._asdict() | (errors._asdict() if errors else {})


def coverage(hospital, repeats):
    """By measure, the share of the intervals given that hold the truth, and their mean width."""
    covered, widths, charts = defaultdict(list), defaultdict(list), []
    for seed in range(repeats):
        size, estimates = hospital.review(seed)
        charts.append(size)
        for name, true in hospital.truth.items():
            if (it := estimates.get(name)) and it.low is not None:
                covered[name].append(it.low - 1e-12 <= true <= it.high + 1e-12)
                widths[name].append(it.high - it.low)
    return np.mean(charts), {name: (np.mean(own), np.mean(widths[name])) for name, own in covered.items()}
