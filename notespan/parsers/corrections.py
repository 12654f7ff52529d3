"""The corrections that the review page saves, read as gold."""

import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import Field, ValidationError

from notespan.errors import InputError, NotespanWarning, where
from notespan.files import read_text
from notespan.model import Data, Event, EventSpelling, Result
from notespan.parsers.results import parse_result, result_line

FORMAT = "notespan-corrections"
VERSION = 1

_SIGNATURE = re.compile(rf'"format"\s*:\s*"{FORMAT}"'.encode())
_EXPECTED = "Give the file as the review page saved it."


class Decision(Data):
    verdict: Literal["accepted", "rejected", "changed", "added"] | None
    event: Event


class CorrectedNote(Data):
    id: str
    finished: bool
    """The reviewer has seen every event, and says that none is missing."""
    guideline: str | None = None
    meta: dict[str, str] = Field(default_factory=dict)
    text: str | None = Field(default=None, repr=False)
    types: list[str] | None = None
    decisions: list[Decision]


class Corrections(Data):
    brat: dict[str, EventSpelling]
    notes: list[CorrectedNote]


def is_corrections(path: Path) -> bool:
    """By its content, since downloads get renamed. `format` comes first unless an editor sorted the keys."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_SIGNATURE.search(file.read(-1 if path.suffix.lower() == ".json" else 100)))


def read_corrections(path: Path) -> Iterator[Result]:
    """The finished notes. Any other could lack an event that nobody has looked for, so it is no gold."""
    corrections = _parse(path)
    finished = [note for note in corrections.notes if note.finished]
    advice = "Open the file in the review page, choose Finish note on each, and save again."
    if not finished:
        raise InputError(f"{path}: no note here is finished, so there is no gold yet. {advice}")
    if unfinished := len(corrections.notes) - len(finished):
        message = f"{path}: notes that were started and not finished are left out ({unfinished}). {advice}"
        warnings.warn(message, NotespanWarning, stacklevel=2)
    for note in finished:
        place = f"{path}, note {note.id!r}"
        if any(decision.verdict is None for decision in note.decisions):
            raise InputError(f"{place}: it is marked as finished, yet an event has no verdict. {_EXPECTED}")
        # By way of its line, so that its spans are checked like those of any result.
        yield cast(Result, parse_result(result_line(_gold(note, corrections.brat)), place))


def _parse(path: Path) -> Corrections:
    try:
        content: dict[str, Any] = json.loads(read_text(path).removeprefix("\ufeff"))
        if content.get("version") == VERSION:
            return Corrections.model_validate(content)
        problem = f"{path}: this notespan reads version {VERSION} of corrections only. Upgrade notespan."
    except json.JSONDecodeError as error:
        problem = f"{where(path, error.lineno)}: not whole JSON. Was the file cut short? {_EXPECTED}"
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}. {_EXPECTED}"
    # Raised out here so that it does not carry the first error, which holds the notes.
    raise InputError(problem)


def _gold(note: CorrectedNote, spellings: dict[str, EventSpelling]) -> Result:
    kept = [decision.event for decision in note.decisions if decision.verdict != "rejected"]
    kept.sort(key=lambda event: (event.trigger.start, event.trigger.end, event.type))
    return Result(
        id=note.id,
        guideline=note.guideline,
        meta=note.meta,
        text=note.text,
        types=note.types,
        events=[event.model_copy(update={"confidence": None}) for event in kept],
        brat={event.type: spellings[event.type] for event in kept if event.type in spellings},
    )
