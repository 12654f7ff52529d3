"""CSV and TSV: finding the header and the delimiter, and getting past a broken row."""

import csv
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from notespan.errors import InputError, where
from notespan.parsers.tables.table import Row, Table, column_key

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 20
_LONGEST_CELL = 2**27
"""Far past any note, and yet an end to what one unclosed quote can swallow."""
_BAD_QUOTE = (
    'a quotation mark in this row is not closed, or not doubled. Inside a quoted cell, write " as "".'
)


def delimited_table(name: str, lines: Iterator[str], expect: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))  # The module has no limit per reader.
    head = list(islice(lines, _LINES_BEFORE_HEADER))
    index, delimiter, columns = _header(name, head, {column_key(column) for column in expect})
    spaced = head[index].count(f"{delimiter} ") == head[index].count(delimiter) > 0
    records = _records(chain(head[index + 1 :], lines), delimiter, spaced, index + 2)
    return Table(name, columns, _rows(name, records, columns))


def _header(name: str, lines: list[str], expected: set[str]) -> tuple[int, str, list[str]]:
    """The first line with an expected name; or else the first with several cells, which a title is not."""
    candidates = []
    widest = 0
    for index, line in enumerate(lines):
        splits = {
            it: [cell.strip() for cell in next(csv.reader([line], delimiter=it, skipinitialspace=True))]
            for it in _DELIMITERS
        }
        delimiter = max(splits, key=lambda it: len(splits[it]))
        cells = splits[delimiter]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].lower().startswith(("sep=", "# ")):
            # A header is wider than its titles. Below a line as wide, the name is only a value.
            if sum(map(bool, cells)) > widest and not expected.isdisjoint(map(column_key, cells)):
                return index, delimiter, cells
            widest = max(widest, sum(map(bool, cells)) if len(cells) > 1 else 0)
            candidates.append((index, delimiter, cells))
    if not candidates:
        raise InputError(f"{name}: this table is empty. It needs a header row and a row for each item.")
    return next((it for it in candidates if sum(map(bool, it[2])) > 1), candidates[0])


def _records(
    lines: Iterator[str], delimiter: str, spaced: bool, number: int
) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line, its cells, and whether its quotes were sound."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True):
                yield number, cells, True
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # The stray quote may have swallowed good rows, so all but its own line are read again.
            # Databases write TSV with no quoting at all, so there a quote is only a character.
            yield (
                number,
                taken[0].rstrip("\r\n").split(delimiter),
                delimiter == "\t" and taken[0].count('"') > 1,
            )
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _rows(name: str, records: Iterable[tuple[int, list[str], bool]], columns: list[str]) -> Iterator[Row]:
    width = len(columns)
    for line, cells, sound in records:
        if not any(map(str.strip, cells)):
            continue
        if cells[1:] == columns[1:] and cells[0].lstrip("\ufeff").strip('"') == columns[0]:
            continue  # Files that were joined repeat their header.
        problem = None if sound else _BAD_QUOTE
        if sound and (len(cells) < width or any(map(str.strip, cells[width:]))):
            problem = (
                f"the header has {width} cells and this row has {len(cells)}."
                " Put quotation marks around a cell that holds the delimiter or a line break."
            )
        yield Row(where(name, line), dict(zip(columns, cells, strict=False)), problem)
