"""The file beside an export that says what became of each note, so no failure looks like an empty note."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast, get_args

from notespan.errors import InputError
from notespan.model import BaseResult, Outcome, Result
from notespan.parsers.spreadsheet import unguard, writing_csv
from notespan.parsers.tables import read_rows

OUTCOMES_FILE = "outcomes.csv"
_NO_TYPES = "(none)"


class NoteOutcome(NamedTuple):
    id: str
    outcome: Outcome = "ok"
    rejected: int = 0
    reason: str | None = None
    file: str = ""
    """In a folder, the note's file name less the suffix, where that is not its id."""
    types: list[str] | None = None
    """The only event types that were looked for, if not all were."""

    @classmethod
    def of(cls, result: BaseResult) -> "NoteOutcome":
        types = result.types if isinstance(result, Result) else None
        return cls(result.id, result.outcome, len(result.rejected), result.reason, types=types)


@contextmanager
def writing_outcomes(path: Path) -> Iterator[Callable[[NoteOutcome], object]]:
    with writing_csv(path, NoteOutcome._fields) as add:
        yield lambda note: add([*note[:-1], "" if note.types is None else " ".join(note.types) or _NO_TYPES])


def read_outcomes(path: Path) -> Iterator[NoteOutcome]:
    """The rows of an outcomes file, also once a spreadsheet has saved it. Somebody else's table has none."""
    try:
        table = read_rows(path, expect=["outcome"])
        columns = [table.find(name) for name in NoteOutcome._fields]
    except InputError:
        return
    for row in table if all(columns[:-1]) else ():  # Those of version 0.1 have no `types`.
        note_id, outcome, rejected, reason, file, types = (unguard(row.checked()[it]) for it in columns)
        outcome, names = outcome.strip().lower(), types.replace(",", " ").split()
        if outcome not in get_args(Outcome):
            raise InputError(f"{row.place}: the outcome must be one of {', '.join(get_args(Outcome))}.")
        yield NoteOutcome(
            note_id,
            cast(Outcome, outcome),
            int(rejected) if rejected.isdecimal() else 0,
            reason or None,
            file,
            [name for name in names if name != _NO_TYPES] if names else None,
        )


def outcomes_beside(file: Path) -> Path:
    return file.with_name(f"{file.name}.{OUTCOMES_FILE}")
