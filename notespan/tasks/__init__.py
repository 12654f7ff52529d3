"""What is particular to one published task."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Unpack

from notespan.guidelines import RecordGuideline, Schema, load_guideline
from notespan.model import Note
from notespan.parsers import mediqa
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.tables import is_table, read_rows
from notespan.parsers.tables.source import is_stored


def read_inputs(
    source: str | PathLike[str], schema: Schema, **reading: Unpack[ReadOptions]
) -> Iterator[Note]:
    """What the guideline extracts from, one for each result: notes, stays, dialogues or questions."""
    guideline, path = load_guideline(schema), Path(source)
    if not isinstance(guideline, RecordGuideline):
        return read_notes(source, **reading)
    if guideline.answers_questions:
        from notespan.tasks.answers.inputs import read_questions

        return read_questions(path, reading)
    if guideline.input == "stay":
        from notespan.tasks.stays import read_stays

        return read_stays(path, guideline, reading)
    if is_table(path) and is_stored(path):
        reading = _with_columns(path, guideline, reading)
    return read_notes(source, **reading)


def _with_columns(path: Path, guideline: RecordGuideline, reading: ReadOptions) -> ReadOptions:
    """Those that fill fields. And a dialogue's: beside it may stand a `note`, which is the answer."""
    filling = [name for field in guideline.slots.values() for name in field.column]
    text = reading.get("text_column") or mediqa.DIALOGUE
    table = read_rows(path, expect=[text, *filling], encoding=reading.get("encoding") or "utf-8")
    found: ReadOptions = {}
    if guideline.input == "dialogue" and (dialogue := table.find(mediqa.DIALOGUE)):
        found["text_column"] = dialogue
        if name := next(filter(None, map(table.find, mediqa.ID_NAMES)), None):
            found["id_column"] = name
    kept = [*reading.get("keep_columns", ()), *filter(None, map(table.find, filling))]
    return {**found, **reading, "keep_columns": kept}
