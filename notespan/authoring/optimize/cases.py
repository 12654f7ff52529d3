"""The labelled notes, shared out so that none serves two purposes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from notespan.errors import InputError, warn
from notespan.guidelines import Guideline
from notespan.guidelines.records import QUESTION
from notespan.tasks import task_for
from notespan.tasks.mistakes import LabelledNote

_HELD_OUT = 30
_TEST = 50
_FEWEST = 3


class Split(NamedTuple):
    train: list[LabelledNote]
    """The critic sees mistakes in these."""
    held_out: list[LabelledNote]
    """These decide whether a rewrite is kept."""
    test: list[LabelledNote]
    """These are run only after the search."""

    def open_to_show(self, cases: Iterable[LabelledNote]) -> list[LabelledNote]:
        return _apart(cases, [*self.held_out, *self.test])


def _apart(cases: Iterable[LabelledNote], taken: Iterable[LabelledNote]) -> list[LabelledNote]:
    """Those that share neither a text nor a patient with any that is taken: notes copy one another."""
    closed = {key for case in taken for key in (case.identity, case.patient)}
    return [case for case in cases if closed.isdisjoint((case.identity, case.patient))]


def read_cases(path: Path, guideline: Guideline) -> list[LabelledNote]:
    """Each text once, shuffled by its content, so that no file's order or name changes the split."""
    given = list(map(LabelledNote, task_for(guideline).read_gold(path)))
    usable = {
        (case.identity, case.gold.meta.get(QUESTION, "")): case
        for case in reversed(given)
        if case.gold.outcome == "ok" and case.text
    }
    if not usable:
        raise InputError(f"{path}: there are no labelled notes here, with their text.")
    if left_out := len(given) - len(usable):
        warn(f"{path}: notes that are not ok, have no text or repeat another are left out ({left_out}).")
    return [usable[key] for key in sorted(usable, key=lambda key: (usable[key].patient, key))]


def share_out(
    gold: Sequence[LabelledNote],
    unseen: Sequence[LabelledNote] | None,
    guideline: Guideline,
    *,
    held_out: int | None,
    test: int | None,
) -> Split:
    """The test notes come from `unseen` if there are any. The guideline's own examples can only train."""
    shown = {LabelledNote(result).identity for result in guideline.worked_examples}
    shown |= {case.identity for case in (*gold, *(unseen or ())) if case.gold.id in guideline.example_ids}
    free = [case for case in gold if case.identity not in shown]
    if unseen is None:
        tested = free[: test or min(_TEST, len(free) // 3)]
    else:
        tested = [case for case in unseen if case.identity not in shown][:test]
    free = _apart(free, tested)
    deciding = free[: held_out or min(_HELD_OUT, len(free) // 2)]
    split = Split(_apart(gold, [*tested, *deciding]), deciding, tested)
    if min(map(len, split)) < _FEWEST:
        raise InputError(
            f"too few labelled notes: {len(split.train)} to learn from, {len(split.held_out)} to hold out and"
            f" {len(split.test)} to test on, and each needs {_FEWEST}, of patients of its own. Label more,"
            " or change --held-out, --test-size or --test."
        )
    return split
