"""What is particular to one published task."""

from collections.abc import Iterator
from os import PathLike
from typing import Unpack

from notespan.guidelines import Guideline
from notespan.model import Note
from notespan.parsers.notes import Reading, read_notes


def read_inputs(
    source: str | PathLike[str], guideline: Guideline, **reading: Unpack[Reading]
) -> Iterator[Note]:
    """What the guideline extracts from, one for each result."""
    return read_notes(source, **reading)
