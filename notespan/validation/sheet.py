"""What a validation returns, and its figures as tables to read and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from notespan.model import Json
from notespan.scoring.sheets import table
from notespan.validation.design import Aim, Sample
from notespan.validation.estimates import Estimate, half_width
from notespan.validation.measures import AnswerScores, ReviewerAgreement, Scores

MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
COUNTS = ("Flagged", "Reviewed", "False", "Missed")
NUMBERS = ("Number", "Reviewed", "Equal, %", "Mean error", "Mean absolute error", "Largest error")
AGREEMENT = ("Variable", "Patients", "Agreed, %", "Kappa")
STRATA = ("Stratum", "Patients", "Drawn", "Reviewed", "Weight")
UNKNOWN = "–"
TOO_WIDE = 0.25
"""A margin beyond which an estimate misleads more than it tells."""

Rows = list[list[str]]


@dataclass
class Validation(Scores):
    """It holds no patient's id and no words of a note."""

    groups: dict[str, dict[str, Scores]] = field(default_factory=dict)
    """By kept column, and by its value."""
    findings: dict[str, list[str]] = field(default_factory=dict)
    """By question."""
    aim: Aim | None = None
    """That of the sample, if the patients were drawn by `sample`."""
    strata: list[tuple[str, int, int, int]] = field(default_factory=list)
    """Each one's name, and how many patients it has, how many were drawn, and how many reviewed."""
    reviewers: int = 0
    cautions: list[str] = field(default_factory=list)
    run: dict[str, str] = field(default_factory=dict)
    complete: bool = True
    """Every patient who was drawn has been reviewed."""

    def __repr__(self) -> str:
        return f"<Validation of {', '.join(self.answers)}: {self.reviewed} of {self.patients} patients>"

    @property
    def doubt(self) -> str:
        """One missed chart more or less can move the sensitivity of a rare finding from 100% to 30%."""
        unsure = [
            f"{name}: {answer}"
            for name, findings in self.findings.items()
            for answer in findings
            if half_width(self.answers[name][answer].sensitivity) > TOO_WIDE
        ]
        if not unsure:
            return ""
        return (
            "Too few charts were reviewed to tell how many patients are missed, for these findings:"
            f" {'; '.join(unsure)}. Go by the interval of their sensitivity."
        )

    def as_dict(self) -> Json:
        strata = [dict(zip(("name", "patients", "drawn", "reviewed"), it, strict=True)) for it in self.strata]
        return {**_plain(self), "strata": strata}

    def as_text(self) -> str:
        blocks = list(_tables(self, None))
        for column, groups in self.groups.items():
            for value, scores in groups.items():
                blocks.append(f"{column} = {value}: {scores.reviewed:,} of {scores.patients:,} patients")
                blocks += _tables(scores, self.findings)
        last = (
            f"Reviewed: {self.reviewed:,} of {self.patients:,} patients. Measures are percentages with 95%"
            " intervals, weighted back to all of them."
        )
        return "\n\n".join(filter(None, [*blocks, last, self.doubt]))


@dataclass
class ReviewAgreement:
    """Reviewers of charts against each other, by question."""

    agreement: dict[str, ReviewerAgreement]
    complete: bool = True

    def as_dict(self) -> Json:
        return {"agreement": _plain(self.agreement)}

    def as_text(self) -> str:
        return table(AGREEMENT, agreement_rows(self.agreement))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {it.name: getattr(value, it.name) for it in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, Aim):
        value = value.model_dump()
    return {name: _plain(it) for name, it in value.items()} if isinstance(value, dict) else value


def _tables(scores: Scores, only: Mapping[str, Sequence[str]] | None) -> Iterator[str]:
    rows = [
        [name, answer, *count_cells(it), *(percent(getattr(it, measure)) for measure in MEASURES)]
        for name, answers in scores.answers.items()
        for answer, it in answers.items()
        if only is None or answer in only[name]
    ]
    yield table(("Variable", "Answer", *COUNTS, *MEASURES.values()), rows, names=2)
    if scores.numbers:
        yield table(NUMBERS, number_rows(scores))
    if scores.agreement:
        yield table(AGREEMENT, agreement_rows(scores.agreement))


def count_cells(scores: AnswerScores) -> list[str]:
    return [f"{scores.patients:,}", f"{scores.reviewed:,}", *(_figure(it) for it in scores[2:4])]


def number_rows(scores: Scores) -> Rows:
    return [
        [
            name,
            f"{it.reviewed:,}",
            percent(it.equal),
            _amount(it.mean_error),
            _amount(it.mean_absolute_error),
            _figure(it.largest_error),
        ]
        for name, it in scores.numbers.items()
    ]


def agreement_rows(agreement: Mapping[str, ReviewerAgreement]) -> Rows:
    return [
        [name, f"{it.patients:,}", percent(it.agreed), UNKNOWN if it.kappa is None else f"{it.kappa:.2f}"]
        for name, it in agreement.items()
    ]


def percent(estimate: Estimate | None) -> str:
    if not estimate:
        return UNKNOWN
    places = int(half_width(estimate) < 0.025)
    value, low, high = (f"{100 * (it or 0):.{places}f}".replace("100.0", "100") for it in estimate)
    if float(value) in (0, 100) and 1e-9 < estimate.value < 1 - 1e-9:
        value = f"{min(99.9, max(0.1, 100 * estimate.value)):.1f}"  # It is not all, or none.
    return f"{value} ({'99.9' if low == '100' else low} to {high})"


def _amount(estimate: Estimate) -> str:
    value, low, high = estimate
    bounds = "" if low is None or high is None else f" ({_figure(low)} to {_figure(high)})"
    return _figure(value) + bounds


def _figure(number: Any) -> str:
    return f"{round(number, 2) + 0:g}"


def plan_text(sample: Sample) -> str:
    """What was drawn, and how wide the intervals will be."""
    strata = [(it.name, f"{it.patients:,}", f"{it.drawn:,}") for it in sample.strata]
    forecast = [
        (name, f"{patients:,}", *(percent(getattr(it, measure)) for measure in MEASURES))
        for name, (patients, it) in sample.forecast().items()
    ]
    return "\n\n".join(
        [
            table(STRATA[:3], strata),
            f"If PPV and sensitivity are {sample.aim.expect:.0%}, the review will show about this:",
            table(("Finding", "Flagged", *MEASURES.values()), forecast),
        ]
    )
