"""Stays that are folders of text files. The files' names give their order."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from notespan.errors import InputError
from notespan.guidelines import RecordGuideline
from notespan.model import Note
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.tables import parse_date
from notespan.parsers.tables.dates import order_shown
from notespan.tasks.stays.assembling import Timed, completed, is_left_out, stay_note, timed_note

_DATE_IN_NAME = re.compile(
    r"(?<!\d)(\d{4}[-._]\d\d?[-._]\d\d?|\d\d?[-._]\d\d?[-._]\d{4}|(?:19|2\d)\d\d[01]\d[0-3]\d)"
    r"(?:[-_T ]([01]\d|2[0-3])[-.:h]?([0-5]\d)(?:[-.:]?[0-5]\d)?)?(?!\d)"
)


def folder_stays(folder: Path, guideline: RecordGuideline, reading: ReadOptions) -> Iterator[Note]:
    order = reading.get("date_order")
    reading = reading.copy()
    reading.pop("date_order", None)
    names = [note.id for note in read_notes(folder, **reading)]
    if len({"/" in name for name in names}) > 1:
        raise InputError(f"{folder}: some notes are in folders and some are not. Put each stay in its own.")
    dated = {name: found for name in names if (found := _DATE_IN_NAME.search(name.rpartition("/")[2]))}
    order = order or order_shown(found[1].replace("_", "-") for found in dated.values())
    moments = {}
    for name, found in dated.items():
        try:
            day = parse_date(found[1].replace("_", "-"), order)
        except ValueError as error:
            raise InputError(f"{folder / name}: in this file's name, {error}") from None
        moments[name] = day and day.replace(hour=int(found[2] or 0), minute=int(found[3] or 0))

    def stay_of(name: str) -> str:
        return name.rpartition("/")[0] or folder.resolve().name

    dated_stays = set(map(stay_of, dated))
    for name in names:
        if (
            name not in dated
            and stay_of(name) in dated_stays
            and not is_left_out(Note(name, "", {"type": name}), guideline)
        ):
            raise InputError(
                f"{folder / name}: the other notes of this stay have a date in their names, so this one"
                " cannot be put in order. Start its name with one, as in 2024-01-31_0930."
            )

    def timed(note: Note) -> Timed:
        kind = _DATE_IN_NAME.sub("", note.id.rpartition("/")[2])
        return timed_note(note, " ".join(re.sub(r"^[\d\W]+|[-_]", " ", kind).split()), moments.get(note.id))

    # The notes of a folder come together, but a folder inside it may part them.
    sizes = Counter(map(stay_of, names))
    grouped = completed(((stay_of(note.id), note) for note in read_notes(folder, **reading)), sizes)
    return (
        stay_note(name, list(map(timed, sorted(notes, key=_natural))), {}, guideline)
        for name, notes in grouped
    )


def _natural(note: Note) -> list[str]:
    """Sorts day-2 before day-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", note.id.casefold())]
