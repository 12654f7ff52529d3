"""CSV and TSV: finding the header and the delimiter, and getting past a broken row."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, islice

from notespan.errors import InputError
from notespan.parsers.tables.table import LINES_BEFORE_HEADER, Line, Table, find_header, rows_below

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**27
"""Far past any note, and yet an end to what one unclosed quote can swallow."""
_BAD_QUOTE = (
    'a quotation mark in this row is not closed, or not doubled. Inside a quoted cell, write " as "".'
)


def delimited_table(name: str, lines: Iterator[str], expect: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))  # The module has no limit per reader.
    head = list(islice(lines, LINES_BEFORE_HEADER))
    splits = list(map(_best_split, head))
    if not (header := find_header([cells for cells, _ in splits], expect)):
        raise InputError(f"{name}: this table is empty. It needs a header row and a row for each item.")
    index, columns = header
    delimiter = splits[index][1]
    spaced = head[index].count(f"{delimiter} ") == head[index].count(delimiter) > 0
    records = _records(chain(head[index + 1 :], lines), delimiter, spaced, index + 2, len(columns))
    return Table(name, columns, rows_below(name, records, columns))


def _best_split(line: str) -> tuple[list[str], str]:
    """The line's cells, by the delimiter that gives the most."""
    splits = [(next(csv.reader([line], delimiter=it, skipinitialspace=True)), it) for it in _DELIMITERS]
    return max(splits, key=lambda split: len(split[0]))


def _records(lines: Iterator[str], delimiter: str, spaced: bool, number: int, width: int) -> Iterator[Line]:
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True):
                yield number, cells, _misfit(cells, width)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # The stray quote may have swallowed good rows, so all but its own line are read again.
            # Databases write TSV with no quoting at all, so there a quote is only a character.
            cells = taken[0].rstrip("\r\n").split(delimiter)
            unquoted = delimiter == "\t" and taken[0].count('"') > 1
            yield number, cells, _misfit(cells, width) if unquoted else _BAD_QUOTE
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _misfit(cells: list[str], width: int) -> str | None:
    if len(cells) < width or any(map(str.strip, cells[width:])):
        return (
            f"the header has {width} cells and this row has {len(cells)}."
            " Put quotation marks around a cell that holds the delimiter or a line break."
        )
    return None
