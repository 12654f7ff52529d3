"""Notes, from wherever users keep them."""

from __future__ import annotations

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from notespan.errors import InputError, UsageError
from notespan.parsers.notes.options import DATE, PATIENT, SIZE_LIMIT, SOURCE_ID, ReadOptions
from notespan.parsers.tables import is_table

if TYPE_CHECKING:
    from notespan.model import Note

__all__ = ["DATE", "PATIENT", "SIZE_LIMIT", "SOURCE_ID", "ReadOptions", "read_notes"]

_NOT_TEXT = (".xls", ".xlsm", ".xlsb", ".ods", ".docx", ".doc", ".pdf", ".zip", ".tar", ".tgz")


def read_notes(source: str | PathLike[str], **reading: Unpack[ReadOptions]) -> Iterator[Note]:
    """The notes of a folder of text, RTF or HTML files, one file, a table, a FHIR export, or "-" for stdin.

    They come one at a time, each with an id of its own. A note that cannot be read has its `problem` set.
    A fault of the source as a whole is raised by this call.
    """
    # Imported here so that the commands can use `ReadOptions` without waiting for Pydantic.
    from notespan.parsers.notes.from_files import file_note, folder_notes
    from notespan.parsers.notes.from_table import table_notes
    from notespan.parsers.notes.ids import with_unique_ids

    path = Path(source)
    encoding = reading.get("encoding") or "utf-8"
    table_options = [name for name, value in reading.items() if value and name != "encoding"]
    if unknown := reading.keys() - ReadOptions.__annotations__.keys():
        raise UsageError(
            f"read_notes has no option {min(unknown)}. It has {', '.join(ReadOptions.__annotations__)}."
        )
    if isinstance(reading.get("keep_columns"), str):
        raise UsageError("keep_columns is a list of names, such as ['ward'].")
    if path.is_dir() and not is_table(path):
        if table_options:
            option = table_options[0].replace("_", "-")
            raise UsageError(f"--{option} is for a table, and {path} is a folder. Leave it out.")
        return with_unique_ids(folder_notes(path, encoding))
    if path.suffix.lower() in _NOT_TEXT:
        raise InputError(
            f"{path}: {path.suffix} files are not read. Give text, RTF or HTML, or a table as .xlsx or CSV."
        )
    if is_table(path) or table_options:
        return with_unique_ids(table_notes(path, reading))
    return iter([file_note(path, encoding)])
