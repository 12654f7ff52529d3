"""What both methods share: the best guideline so far, and the only way for another to take its place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from notespan.errors import NotespanError
from notespan.guidelines import Guideline
from notespan.learning.optimizing.cases import Case, Split
from notespan.learning.optimizing.critic import Critic
from notespan.learning.optimizing.judging import Mistake
from notespan.learning.optimizing.running import OutOfCalls, Run, Runner, comparable, errors, f1
from notespan.learning.optimizing.targets import Target

_NOISE = 1e-9


class Trial(NamedTuple):
    subject: str
    kept: bool
    reason: str

    def __str__(self) -> str:
        return f"{self.subject}: {'kept' if self.kept else 'dropped'}, as {self.reason}."


class Match(NamedTuple):
    """The F1 of the best guideline and of a candidate, on the same notes."""

    best: float
    candidate: float
    notes: int
    fewer_errors: bool
    """This shows progress where F1 cannot: on notes that have nothing to find."""

    @property
    def won(self) -> bool:
        return self.candidate > self.best + _NOISE

    def on(self, which: str) -> str:
        return f"F1 went from {self.best:.3f} to {self.candidate:.3f} on {self.notes} {which}"


@dataclass
class Search:
    best: Guideline
    targets: list[Target]
    split: Split = field(repr=False)
    runner: Runner
    critic: Critic
    on_step: Callable[[str], None]
    trials: list[Trial] = field(default_factory=list)

    def require(self, notes: int, calls: int = 0) -> None:
        """Stop before a step that could not be finished, or that would eat the calls of the final test."""
        budget = self.runner.budget
        if budget.spent + calls + self.runner.calls_for(notes + 2 * len(self.split.test)) > budget.limit:
            raise OutOfCalls

    def run(self, guideline: Guideline, cases: Sequence[Case]) -> list[Run]:
        if new := self.runner.not_yet_run(guideline, cases):
            self.require(len(new))
        return self.runner.run(guideline, cases)

    def mistakes(self, cases: Sequence[Case]) -> dict[Target, list[Mistake]]:
        """The best guideline's, by the definitions that might prevent them."""
        self.on_step(f"Looking for mistakes in {len(cases)} training notes.")
        runs = self.run(self.best, cases)
        if troubles := [run.trouble for run in runs if run.trouble]:
            if len(troubles) == len(runs) > 2 and not self.trials:
                raise NotespanError(
                    f"no note came out ok, so there is nothing to learn from: {troubles[-1]}."
                )
            self.on_step(f"{len(troubles)} not ok. The last: {troubles[-1]}.")
        made = [mistake for run in runs for mistake in run.mistakes]
        found = {it: [one for one in made if set(it.places) & set(one.blamed)] for it in self.targets}
        return {target: own for target, own in found.items() if own}

    def match(self, candidate: Guideline, cases: Sequence[Case]) -> Match:
        after = self.run(candidate, cases)
        before, after = comparable(self.run(self.best, cases), after)
        return Match(f1(before), f1(after), len(before), errors(after) < errors(before))

    def challenge(self, subject: str, candidate: Guideline) -> Match:
        """The candidate becomes the best if it wins on the held-out notes."""
        match = self.match(candidate, self.split.held_out)
        if match.won:
            self.best = candidate
        self.record(Trial(subject, match.won, match.on("held-out notes")))
        return match

    def record(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.on_step(str(trial))


def weight(mistakes: Iterable[Mistake]) -> float:
    return sum(mistake.weight for mistake in mistakes)
