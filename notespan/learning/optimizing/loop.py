"""Run, criticise, rewrite: one definition a round, starting where most goes wrong."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

from notespan.learning.optimizing import critic
from notespan.learning.optimizing.judging import Mistake
from notespan.learning.optimizing.search import Search, Trial, weight
from notespan.learning.optimizing.targets import Target, redefined

_MISTAKES_SHOWN = 4
_CLEAN_BATCHES = 5
_FEWEST_TO_JUDGE = 8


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


def _attempt(search: Search, target: Target, mistakes: Sequence[Mistake]) -> bool:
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
