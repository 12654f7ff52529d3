"""CSV files that are safe to open in a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from notespan.files import writing

# What starts a formula, and the apostrophe itself so that the guard can be taken off again.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "\n", "'")


def guard(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_GUARDED) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'")


@contextmanager
def writing_csv(
    path: Path, header: Iterable[str], line_end: str = "\r\n"
) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives a function that adds one row."""
    with writing(path) as file:
        writer = csv.writer(file, lineterminator=line_end)
        writer.writerow(header)
        yield lambda row: writer.writerow(map(guard, row))
