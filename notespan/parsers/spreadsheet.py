"""CSV files that are safe to open in a spreadsheet."""

import csv
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from notespan.files import replacing, writing

# What starts a formula, and the apostrophe itself so that the guard can be taken off again.
GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_NEGATIVE_ID = re.compile(r"-[0-9]+")
"""No formula, and a database must be able to load it as a number."""


def guard(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(GUARDED) and not _NEGATIVE_ID.fullmatch(cell)
    return f"'{cell}" if runs else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'")


@contextmanager
def writing_csv(
    path: Path, header: Iterable[str], line_end: str = "\r\n"
) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives a function that adds one row."""
    with writing(path) as file:
        yield csv_writer(file, header, line_end)


def mark_for_excel(path: Path) -> None:
    """Excel reads UTF-8 only behind a BOM, and some programs trip on one. Plain ASCII suits them all."""
    with path.open("rb") as file:
        if all(map(bytes.isascii, file)):
            return
    with replacing(path) as temporary, path.open("rb") as file, temporary.open("wb") as marked:
        marked.write("\ufeff".encode())
        shutil.copyfileobj(file, marked)


def csv_writer(file: TextIO, header: Iterable[str], line_end: str) -> Callable[[Iterable[object]], object]:
    writer = csv.writer(file, lineterminator=line_end)
    writer.writerow(map(guard, header))
    return lambda row: writer.writerow(map(guard, row))
