"""CSV and TSV: finding the header and the delimiter, and getting past a broken quote."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from notespan.errors import InputError, where
from notespan.parsers.tables.fragments import Piece, RowJoiner, same_shape
from notespan.parsers.tables.source import NO_LIMIT, too_long
from notespan.parsers.tables.table import LINES_BEFORE_HEADER, Table, find_header, rows_below

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**27
"""Far past any note, and yet an end to what one unclosed quote can swallow."""
_LONGEST_HEADER = 100_000
_LINES_IN_A_NOTE = 10_000
_BAD_QUOTE = (
    'a quotation mark in this row is not closed, or not doubled. Inside a quoted cell, write " as "".'
)
_BACKSLASH = 'this row has \\" inside a quoted cell, where CSV has "". From Spark, write with escape=\'"\'.'


def delimited_table(name: str, lines: Iterator[str], expect: Collection[str], limit: int = NO_LIMIT) -> Table:
    """`limit` is the most characters that a row may have."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))  # The module has no limit per reader.
    head = list(islice(lines, LINES_BEFORE_HEADER))
    splits = [_best_split(line[:_LONGEST_HEADER]) for line in head]
    if not (header := find_header([cells for cells, _ in splits], expect)):
        raise InputError(f"{name}: this table is empty. It needs a header row and a row for each item.")
    index, columns = header
    delimiter = splits[index][1]
    spaced = head[index].count(f"{delimiter} ") == head[index].count(delimiter) > 0
    parser = _Parser(name, chain(head[index + 1 :], lines), delimiter, spaced, len(columns), limit)
    rows = RowJoiner(columns, expect, delimiter).rows(parser.pieces(index + 2, quoted='"' in head[index]))
    return Table(name, columns, rows_below(name, rows, columns), guessed_header=True)


def _best_split(line: str) -> tuple[list[str], str]:
    """The line's cells, by the delimiter that gives the most."""
    splits = [(next(csv.reader([line], delimiter=it, skipinitialspace=True)), it) for it in _DELIMITERS]
    return max(splits, key=lambda split: len(split[0]))


class _Parser:
    def __init__(
        self, name: str, lines: Iterator[str], delimiter: str, spaced: bool, width: int, limit: int
    ) -> None:
        self._name = name
        self._lines = lines
        self._delimiter = delimiter
        self._spaced = spaced
        self._width = width
        self._limit = limit
        self._number = 0
        self._taken: list[str] = []
        """The lines of the row under way."""
        self._again: deque[str] = deque()

    def pieces(self, number: int, quoted: bool) -> Iterator[Piece]:
        """`quoted` says that the file's writer is known to quote cells. Databases write TSV without."""
        self._number, taken, width = number, self._taken, self._width
        literal = None if self._delimiter == "\t" else _BAD_QUOTE
        while True:
            try:
                for cells in self._reader():
                    problem = None if len(cells) == width else self._misfit(cells)
                    if "\\" in taken[-1] and (piece := self._with_backslashes(0 if problem else len(taken))):
                        yield piece
                        break
                    if len(taken) > 1:
                        if len(cells) == 1 < width:  # A loose line of a note, which starts with a quote.
                            yield self._first_line(problem)
                            break
                        if not quoted and self._are_rows(taken):
                            yield self._first_line(literal)
                            break
                        quoted = True
                    elif problem and not (quoted or literal) and self._are_rows(taken):
                        yield self._first_line(None)
                        break
                    yield self._number, cells, problem, taken[:]
                    self._number += len(taken)
                    taken.clear()
                else:
                    return
            except csv.Error:
                whole = not quoted and len(self._split(taken[0])) == width
                yield self._with_backslashes(0) or self._first_line(literal if whole else _BAD_QUOTE)

    def _reader(self, escape: str | None = None) -> Iterator[list[str]]:
        return csv.reader(
            self._feed(),
            delimiter=self._delimiter,
            skipinitialspace=self._spaced,
            escapechar=escape,
            strict=True,
        )

    def _feed(self) -> Iterator[str]:
        taken, again, lines, size = self._taken, self._again, self._lines, 0
        limited = self._limit != NO_LIMIT
        while line := again.popleft() if again else next(lines, ""):
            if limited and (size := len(line) + size * bool(taken)) > self._limit:
                raise too_long(where(self._name, self._number), self._limit)
            taken.append(line)
            yield line

    def _give_back(self, keep: int) -> None:
        self._again.extendleft(reversed(self._taken[keep:]))
        del self._taken[keep:]

    def _piece(self, cells: list[str], problem: str | None) -> Piece:
        piece = self._number, cells, problem, self._taken[:]
        self._number += len(self._taken)
        self._taken.clear()
        return piece

    def _first_line(self, problem: str | None) -> Piece:
        """With its quotes as mere characters. They may have swallowed good rows, which are read again."""
        self._give_back(1)
        return self._piece(self._split(self._taken[0]), problem)

    def _with_backslashes(self, sound_lines: int) -> Piece | None:
        """The row under way, if it reads well with \\" for a quote and is longer so than `sound_lines`."""
        before = self._taken[:]
        if not any('\\"' in line for line in before):
            return None
        self._give_back(0)
        with suppress(csv.Error):
            cells = next(self._reader("\\"))
            if len(cells) == self._width and sound_lines < len(self._taken) < _LINES_IN_A_NOTE:
                return self._piece(cells, _BACKSLASH)
        self._give_back(0)
        self._taken.extend(self._again.popleft() for _ in before)
        return None

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether each line is a whole row, if a quote is only a character."""
        first, *others = (self._split(line) for line in lines if line.strip() or line is lines[0])
        key = next((at for at, cell in enumerate(first) if not cell.startswith('"')), 0)
        if any(
            len(cells) != self._width or not same_shape(cells[key], first[key]) for cells in (first, *others)
        ):
            return False
        if self._delimiter == "\t":
            return True
        # Commas are common in notes, as in "1,800 kcal" and "2019, quit", so it takes more to be sure.
        numbered = any(map(str.isdigit, first[key])) and (len(others) > 1 or not first[key].isdigit())
        return numbered and not any(cells[-1].startswith(" ") for cells in others)

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._delimiter)

    def _misfit(self, cells: list[str]) -> str | None:
        if len(cells) < self._width or any(map(str.strip, cells[self._width :])):
            return (
                f"the header has {self._width} cells and this row has {len(cells)}."
                " Put quotation marks around a cell that holds the delimiter or a line break."
            )
        return None
