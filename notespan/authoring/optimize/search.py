"""The best guideline so far, how another takes its place, and the loop that rewrites one part a round."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import NamedTuple

from notespan.authoring.optimize import critic
from notespan.authoring.optimize.cases import Split
from notespan.authoring.optimize.critic import Critic
from notespan.authoring.optimize.runner import OutOfCalls, Run, Runner, comparable, errors, f1
from notespan.authoring.optimize.targets import Target, redefined
from notespan.errors import NotespanError
from notespan.guidelines import Guideline
from notespan.tasks.mistakes import LabelledNote, ModelMistake

_NOISE = 1e-9
_MISTAKES_SHOWN = 4
_CLEAN_BATCHES = 5
_FEWEST_TO_JUDGE = 8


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

    def run(self, guideline: Guideline, cases: Sequence[LabelledNote]) -> list[Run]:
        if new := self.runner.not_yet_run(guideline, cases):
            self.require(len(new))
        return self.runner.run(guideline, cases)

    def mistakes(self, cases: Sequence[LabelledNote]) -> dict[Target, list[ModelMistake]]:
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

    def match(self, candidate: Guideline, cases: Sequence[LabelledNote]) -> Match:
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


def weight(mistakes: Iterable[ModelMistake]) -> float:
    return sum(mistake.weight for mistake in mistakes)


def criticise_and_rewrite(search: Search, rounds: int, batch_size: int) -> None:
    """A batch serves until a rewrite is kept, or each definition that it blames has had its turn."""
    train = search.split.train
    batches = cycle(train[start : start + batch_size] for start in range(0, len(train), batch_size))
    tries: Counter[Target] = Counter()
    clean = 0
    while tries.total() < rounds and clean < _CLEAN_BATCHES:
        _require_round(search, batch_size)
        found = search.mistakes(next(batches))
        clean = 0 if found else clean + 1
        ranked = sorted(found, key=lambda target: -weight(found[target]) / (1 + tries[target]))
        for target in ranked[: rounds - tries.total()]:
            tries[target] += 1
            if _attempt(search, target, found[target]):
                break


def _require_round(search: Search, more_notes: int) -> None:
    held_out = search.split.held_out
    baseline = search.runner.not_yet_run(search.best, held_out)
    search.require(more_notes + _MISTAKES_SHOWN + len(baseline) + len(held_out), critic.CALLS)


def _attempt(search: Search, target: Target, mistakes: Sequence[ModelMistake]) -> bool:
    """Whether a rewrite was kept. It meets the cheapest check first, and goes no further than it must."""
    _require_round(search, 0)
    shown = sorted(mistakes, key=lambda mistake: -mistake.weight)[:_MISTAKES_SHOWN]
    search.on_step(f"Rewriting {target.name}.")
    rewrite = search.critic.rewrite(target, target.definition(search.best), shown)
    if rewrite.objection:
        search.record(Trial(target.name, False, rewrite.objection))
        return False
    candidate = redefined(search.best, {target: rewrite.text})
    match = search.match(candidate, list(dict.fromkeys(mistake.case for mistake in shown)))
    if not (match.won or (match.candidate == match.best and match.fewer_errors)):
        search.record(Trial(target.name, False, match.on("of the notes that it was written for")))
        return False
    held_out = search.split.held_out
    search.on_step(f"Trying it on {len(held_out)} held-out notes.")
    if len(half := held_out[: len(held_out) // 2]) >= _FEWEST_TO_JUDGE:
        match = search.match(candidate, half)
        if match.candidate < match.best:
            search.record(Trial(target.name, False, match.on("of the held-out notes")))
            return False
    return search.challenge(target.name, candidate).won
