"""Hospital stays: the notes of a folder, or the rows that share an admission id, in time order."""

from collections.abc import Iterator
from pathlib import Path

from notespan.guidelines import RecordGuideline
from notespan.model import Note
from notespan.parsers.notes import Reading, read_notes
from notespan.parsers.tables import STDIN, is_table
from notespan.tasks.stays.from_folders import folder_stays
from notespan.tasks.stays.from_tables import table_stays


def read_stays(path: Path, guideline: RecordGuideline, reading: Reading) -> Iterator[Note]:
    """A fault that could mix up patients or the order of events is raised before any stay is given."""
    if path.is_dir():
        files = sorted(it for it in path.iterdir() if is_table(it) and not it.name.startswith("."))
        if files and not any(it.suffix.lower() == ".txt" for it in path.rglob("*")):
            return table_stays(files, guideline, reading)
        return folder_stays(path, guideline, reading)
    if is_table(path) or str(path) == STDIN:
        return table_stays([path], guideline, reading)
    return read_notes(path, **reading)
