"""CSV files that are safe to open in a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from notespan.files import writing

# What starts a formula, and the apostrophe itself so that the guard can be taken off again.
GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def guard(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(GUARDED) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'")


@contextmanager
def writing_csv(
    path: Path, header: Iterable[str], line_end: str = "\r\n", *, bom: bool = False
) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives a function that adds one row."""
    with writing(path) as file:
        file.write("\ufeff" * bom)
        yield csv_writer(file, header, line_end)


def csv_writer(file: TextIO, header: Iterable[str], line_end: str) -> Callable[[Iterable[object]], object]:
    writer = csv.writer(file, lineterminator=line_end)
    writer.writerow(map(guard, header))
    return lambda row: writer.writerow(map(guard, row))
