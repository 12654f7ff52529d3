"""Hospital stays: the notes of a folder, or the rows that share an admission id, in time order."""

from collections.abc import Iterator
from pathlib import Path

from notespan.guidelines import RecordGuideline
from notespan.model import Note
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.tables import STDIN, is_table
from notespan.tasks.stays.inputs import folder_stays, table_stays


def read_stays(path: Path, guideline: RecordGuideline, reading: ReadOptions) -> Iterator[Note]:
    """A fault that could mix up patients or the order of events is raised before any stay is given."""
    if path.is_dir() and (files := _tables_in(path)):
        return table_stays(files, guideline, reading)
    if is_table(path) or str(path) == STDIN:
        return table_stays([path], guideline, reading)
    return folder_stays(path, guideline, reading) if path.is_dir() else read_notes(path, **reading)


def _tables_in(folder: Path) -> list[Path]:
    """None beside text files. A workbook here is most often a copy of another table, or a rating sheet."""
    if any(it.suffix.lower() == ".txt" for it in folder.rglob("*")):
        return []
    files = (it for it in folder.iterdir() if it.is_file() and not it.name.startswith("."))
    return sorted(it for it in files if is_table(it) and it.suffix.lower() != ".xlsx")
