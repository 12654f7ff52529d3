"""The best guideline so far, how another takes its place, and the loop that criticises and rewrites."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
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
_NOTES_RETRIED = 4
_MOST_DEFINITIONS = 16
_CLEAN_BATCHES = 5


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


def _weight(mistakes: Iterable[ModelMistake]) -> float:
    return sum(mistake.weight for mistake in mistakes)


def most_blamed(found: Mapping[Target, Sequence[ModelMistake]], count: int) -> list[Target]:
    return sorted(found, key=lambda target: -_weight(found[target]))[:count]


def criticise_and_rewrite(search: Search, rounds: int, batch_size: int) -> None:
    """A round rewrites all that a batch blames: the effect of one definition is lost in the noise."""
    train = search.split.train
    starts = cycle(range(0, len(train), batch_size))
    clean = 0
    while rounds and clean < _CLEAN_BATCHES:
        _require_round(search, batch_size)
        start = next(starts)
        found = search.mistakes(train[start : start + batch_size])
        clean = 0 if found else clean + 1
        if found:
            rounds -= 1
            _attempt(search, found, [*train[start:], *train[:start]])


def _require_round(search: Search, more_notes: int) -> None:
    held_out = search.split.held_out
    baseline = search.runner.not_yet_run(search.best, held_out)
    search.require(more_notes + _NOTES_RETRIED + len(baseline) + len(held_out), critic.CALLS)


def _attempt(
    search: Search, found: Mapping[Target, Sequence[ModelMistake]], train: Sequence[LabelledNote]
) -> None:
    """A rewrite meets the cheapest check first, and goes no further than it must."""
    _require_round(search, 0)
    current = {target: target.definition(search.best) for target in most_blamed(found, _MOST_DEFINITIONS)}
    mistakes = list(dict.fromkeys(mistake for target in current for mistake in found[target]))
    search.on_step("Rewriting the definitions behind them.")
    rewrites = search.critic.rewrite(current, mistakes, train)
    for objection in dict.fromkeys(it.objection for it in rewrites.values() if it.objection):
        refused = (target.name for target, it in rewrites.items() if it.objection == objection)
        search.record(Trial(", ".join(refused), False, objection))
    if not (changes := {target: it.text for target, it in rewrites.items() if it.text}):
        return
    subject, candidate = ", ".join(it.name for it in changes), redefined(search.best, changes)
    worst = Counter(it.case for target in changes for it in found[target]).most_common(_NOTES_RETRIED)
    match = search.match(candidate, [case for case, _ in worst])
    if match.won or match.fewer_errors:
        search.on_step(f"Trying it on {len(search.split.held_out)} held-out notes.")
        search.challenge(subject, candidate)
    else:
        search.record(Trial(subject, False, match.on("of the notes that it was written for")))
