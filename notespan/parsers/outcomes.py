"""The file beside an export that says what became of each note, so no failure looks like an empty note."""

import csv
import io
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, cast, get_args

from notespan.files import read_text
from notespan.model import BaseResult, Outcome
from notespan.parsers.spreadsheet import unguard, writing_csv

OUTCOMES_FILE = "outcomes.csv"


class NoteOutcome(NamedTuple):
    id: str
    outcome: Outcome = "ok"
    rejected: int = 0
    reason: str | None = None
    file: str = ""
    """In a folder, the note's file name less the suffix, where that is not its id."""

    @classmethod
    def of(cls, result: BaseResult) -> "NoteOutcome":
        return cls(result.id, result.outcome, len(result.rejected), result.reason)


def writing_outcomes(path: Path) -> AbstractContextManager[Callable[[Iterable[object]], object]]:
    return writing_csv(path, NoteOutcome._fields)


def read_outcomes(path: Path) -> list[NoteOutcome]:
    """The rows of an outcomes file. There are none if it is absent, or is somebody else's table."""
    if not path.is_file():
        return []
    rows = csv.reader(io.StringIO(read_text(path).removeprefix("\ufeff"), newline=""))
    if tuple(next(rows, ())) != NoteOutcome._fields:
        return []
    whole = (map(unguard, row) for row in rows if len(row) == len(NoteOutcome._fields))
    return [
        NoteOutcome(note_id, cast(Outcome, outcome), int(rejected), reason or None, file)
        for note_id, outcome, rejected, reason, file in whole
        if outcome in get_args(Outcome) and rejected.isdecimal()
    ]
