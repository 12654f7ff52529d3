"""Telling a row of CSV from a line of a note that has slipped out of its cell.

Such a line must not become a note, whose id would be a patient's words, and the row that it belongs to must
not pass for whole. What gives it away is its count of cells, or prose where the other rows have an id.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from notespan.parsers.tables.dates import NULLS
from notespan.parsers.tables.table import Line, column_key

Piece = tuple[int, list[str], str | None, list[str]]
"""What the CSV parser took for a row: a `Line`, and its lines as they stand in the file."""

_DIGIT = re.compile(r"\d")
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")
_PROSE = re.compile(r"[^\W\d]{2}\s+[^\W\d]{2}|^\D+:$")
_ID_NAME = re.compile(r"(?:id|key|number|mrn)$")
_FOOTER = re.compile(r"\(\d+ rows?(?:\(s\))?(?: affected)?\)\s*|Completion time: \d\S+\s*|```\s*")
"""What psql and SQL Server print below a table, and the end of one that was pasted from Markdown."""

_SPREAD = "this row seems to run on to line {}. Put quotation marks around a cell that holds a line break."
_STRAY = "this is no row of the table. Remove it, or put it inside the quotation marks of its cell."


def same_shape(cell: str, model: str) -> bool:
    """Whether two cells could be ids of one kind."""

    def shape(text: str) -> tuple[str, bool, bool]:
        return _LETTERS_AND_DIGITS.sub("x", text), text.isdigit(), bool(_DIGIT.search(text))

    return shape(cell) == shape(model) and (shape(cell)[2] or abs(len(cell) - len(model)) < 3)


class RowJoiner:
    """Makes one failed row of the pieces of a broken one. So each row waits for the start of the next."""

    def __init__(self, columns: Sequence[str], expect: Collection[str], delimiter: str) -> None:
        self._width = len(columns)
        self._opening_quote = f'{delimiter}"'
        first = column_key(columns[0])
        expected = first in map(column_key, expect)
        self._text_first = len(columns) > 1 and expected and not _ID_NAME.search(first)
        self._key = int(self._text_first)
        self._named_as_id = bool(_ID_NAME.search(column_key(columns[self._key])))
        self._model = ""
        """What the last row had in the key column."""

    def rows(self, pieces: Iterable[Piece]) -> Iterator[Line]:
        pieces = (
            it
            for it in pieces
            if any(map(str.strip, it[1]))
            and not (len(it[1]) == 1 < self._width and _FOOTER.fullmatch(it[1][0]))
        )
        return self._ending_in_keys(pieces) if self._text_first else self._starting_with_keys(pieces)

    def _starting_with_keys(self, pieces: Iterator[Piece]) -> Iterator[Line]:
        if not (row := next(pieces, None)):
            return
        self._model, rest = row[1][0], list[Piece]()
        for piece in pieces:
            key = piece[1][0]
            plainly_a_row = key.isdigit() and not (piece[2] or row[2])
            if not plainly_a_row and self._runs_on(row, rest, piece):
                rest.append(piece)
                continue
            if rest:
                yield from _joined(row, rest)
                rest = []
            else:
                yield row[:3]
            row, self._model = piece, key or self._model
        yield from _joined(row, rest) if rest else [row[:3]]

    def _ending_in_keys(self, pieces: Iterator[Piece]) -> Iterator[Line]:
        """Where the text comes first, a loose line belongs to the row below it."""
        first = None
        for piece in pieces:
            if len(piece[1]) < self._width or self._is_prose(piece):
                first = first or piece
                continue
            yield (first[0], [], first[2] or _SPREAD.format(_last_line(piece))) if first else piece[:3]
            first, self._model = None, piece[1][1] or self._model
        if first:
            yield first[0], [], first[2] or _STRAY

    def _runs_on(self, row: Piece, rest: list[Piece], piece: Piece) -> bool:
        _, cells, problem, _ = piece
        key, model = cells[0].strip('" '), self._model.strip('" ')
        numbered = bool(_DIGIT.search(model))
        if self._width == 1:
            return False
        if len(cells) == 1:
            return True
        if row[2] and numbered and _is_open(row, rest) and not self._has_quoted_cell(piece):
            return not same_shape(key, model) or cells[1].startswith(" ")
        if not problem:
            return self._is_prose(piece)
        if numbered or self._named_as_id:
            return bool(key) and (not same_shape(key, model) or (not numbered and cells[1].startswith(" ")))
        return len(cells) < self._width and not self._has_quoted_cell(piece)

    def _is_prose(self, piece: Piece) -> bool:
        """Of a piece that has enough cells. A space after the delimiter is how people write, not programs."""
        cells, model = piece[1], self._model
        key, numbered = cells[self._key].strip(), bool(_DIGIT.search(model))
        if key.lower() in NULLS or not (numbered or self._named_as_id) or self._has_quoted_cell(piece):
            return False
        odd = (" " in key and " " not in model) or (numbered and not _DIGIT.search(key))
        if cells[1].startswith(" "):
            return odd or (self._text_first and not _DIGIT.search(key))
        return odd and numbered and bool(_PROSE.search(key)) and (self._width == 2 or model.isdigit())

    def _has_quoted_cell(self, piece: Piece) -> bool:
        return self._opening_quote in piece[3][0] or (piece[3][0].startswith('"') and not piece[2])


def _is_open(row: Piece, rest: list[Piece]) -> bool:
    """Whether a broken row opens a quoted cell that no line since has ended."""
    return '"' in row[3][0] and not (rest[-1] if rest else row)[3][-1].rstrip().endswith('"')


def _joined(row: Piece, rest: list[Piece]) -> Iterator[Line]:
    number, cells, problem, lines = row
    closed = lines[-1].rstrip().endswith('"') and not cells[-1].endswith('"')
    if closed and not problem and not any('"' in line for piece in rest for line in piece[3]):
        yield number, cells, None
        yield rest[0][0], [], _STRAY
    else:
        end = _last_line(rest[-1])
        yield number, cells, f"{problem} It runs on to line {end}." if problem else _SPREAD.format(end)


def _last_line(piece: Piece) -> int:
    return piece[0] + len(piece[3]) - 1
