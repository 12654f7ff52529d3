"""The labelled notes, shared out so that none serves two purposes."""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notespan.errors import InputError, NotespanWarning
from notespan.extractors.passes.examples import text_identity
from notespan.guidelines import EventGuideline, Guideline
from notespan.guidelines.records import QUESTION
from notespan.model import AnyResult, Note, RecordResult, leaves, note_of
from notespan.parsers.gold import read_gold
from notespan.parsers.notes import PATIENT
from notespan.tasks.scoring import labelled_records
from notespan.text import CleanText

_HELD_OUT = 30
_TEST = 50
_FEWEST = 3


@dataclass(frozen=True, eq=False)
class LabelledNote:
    gold: AnyResult = field(repr=False)

    @cached_property
    def note(self) -> Note:
        return note_of(self.gold)

    @cached_property
    def text(self) -> str:
        return CleanText("\n".join(part.text for part in self.note.parts or [self.note])).text.strip()

    @cached_property
    def identity(self) -> bytes:
        return hashlib.sha256(text_identity(self.text).encode()).digest()

    @cached_property
    def patient(self) -> bytes:
        """A note that names no patient is a patient of its own."""
        named = self.gold.meta.get(PATIENT)
        return hashlib.sha256(named.encode()).digest() if named else self.identity

    @property
    def patient_texts(self) -> list[str]:
        """All that it says about the patient: the note, its columns and its labelled values."""
        record = self.gold.record if isinstance(self.gold, RecordResult) else None
        return [self.text, *self.gold.meta.values(), *(leaf.text for _, leaf in leaves(record))]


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
    read: Iterable[AnyResult]
    read = (
        read_gold(path, guideline)
        if isinstance(guideline, EventGuideline)
        else labelled_records(path, guideline)
    )
    given = list(map(LabelledNote, read))
    usable = {
        (case.identity, case.gold.meta.get(QUESTION, "")): case
        for case in reversed(given)
        if case.gold.outcome == "ok" and case.text
    }
    if not usable:
        raise InputError(f"{path}: there are no labelled notes here, with their text.")
    if left_out := len(given) - len(usable):
        message = f"{path}: notes that are not ok, have no text or repeat another are left out ({left_out})."
        warnings.warn(message, NotespanWarning, stacklevel=2)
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
