"""Notes, from wherever users keep them."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from notespan.errors import InputError
from notespan.files import read_text
from notespan.model import Note
from notespan.parsers.brat.reader import files_below


class Reading(TypedDict, total=False):
    """How to read notes. The command's options have the same names."""

    id_column: str
    text_column: str
    line_column: str
    keep_columns: Sequence[str]
    encoding: str


def read_notes(source: str | PathLike[str], **reading: Unpack[Reading]) -> Iterator[Note]:
    """The notes of a text file, or of all the `.txt` files below a folder."""
    path = Path(source)
    if not path.is_dir():
        return iter([Note(path.stem, read_text(path))])
    files = {stem: found[".txt"] for stem, found in files_below(path).items() if ".txt" in found}
    if not files:
        raise InputError(f"{path}: there are no .txt files in this folder.")
    return (Note(stem, read_text(file)) for stem, file in files.items())
