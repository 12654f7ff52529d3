"""A table's rows, and finding its header and its columns."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from notespan.errors import InputError, where
from notespan.parsers.tables.dates import DateOrder, parse_date

LINES_BEFORE_HEADER = 20

Line = tuple[int, list[str], str | None]
"""Its number, its cells, and what is wrong with it."""

_SEPARATORS = re.compile(r"[\s_-]+")
_NAME = re.compile(r"(?![\d\W]+$)(?=.{,64}$)(?:[^\s,;]+ ){,2}[^\s,;]*(?<![.!?])")
_USUAL_NAME = re.compile(
    r"(?i:(?:.*[\s_.-])?(?:id|text|notes?|date|time|name|type|mrn|patient))|.*[a-z]I[dD]"
)
_VALUE = re.compile(r"\d{3}|\d[-/.:]\d|^\d")


def column_key(name: str) -> str:
    """The same for NOTE_ID, NoteId and "Note ID", and however an accent is encoded."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name)).casefold()


@dataclass(frozen=True, slots=True)
class TableRow:
    place: str
    """For messages: "notes.csv:17". In Parquet the number is the row's."""
    cells: Mapping[str, str] = field(repr=False)
    problem: str | None = None
    """Why the row could not be read. Its cells are then missing, or not to be trusted."""
    aligned: bool = False
    """In spite of the problem, each cell is under its own column."""

    def __getitem__(self, column: str | None) -> str:
        """A cell as stored. It is "" if it is null, or if the column is None."""
        return self.cells.get(column, "") if column else ""

    def checked(self) -> "TableRow":
        """For tables in which one bad row spoils the whole."""
        if self.problem:
            raise InputError(f"{self.place}: {self.problem}")
        return self

    def date(self, column: str | None, order: DateOrder | None = None) -> datetime | None:
        try:
            return parse_date(self[column], order)
        except ValueError as error:
            raise InputError(f"{self.place}: {column}: {error}") from None


@dataclass
class Table:
    """Can be gone through once."""

    name: str
    columns: Sequence[str]
    rows: Iterator[TableRow]
    guessed_header: bool = False
    """The columns are only the first row, which in a file without a header is a note."""

    def __iter__(self) -> Iterator[TableRow]:
        return self.rows

    def find(self, *names: str, option: str | None = None) -> str | None:
        """The one column that has any of these names, in any letter case. Several are an error."""
        keys = {column_key(name) for name in names}
        found = [column for column in self.columns if column_key(column) in keys]
        if len(names) == 1 and found.count(names[0]) == 1:
            return names[0]
        if len(found) > 1:
            fix = f"Choose one with {option}." if option and len(set(found)) > 1 else "Rename all but one."
            raise InputError(f"{self.name}: {' and '.join(found)} could each be meant. {fix} {self.listing}")
        return found[0] if found else None

    def column(self, *names: str, option: str | None = None) -> str:
        """`find`, for a column that must be there."""
        if found := self.find(*names, option=option):
            return found
        fix = f" Name the right one with {option}." if option else ""
        raise InputError(f"{self.name}: no column is called {' or '.join(names)}.{fix} {self.listing}")

    @property
    def listing(self) -> str:
        """The columns, for a message. In a file without a header they are a note, and must not be shown."""
        names = list(filter(None, self.columns))
        shown = all(map(_NAME.fullmatch, names))
        if self.guessed_header:
            usual = [name for name in names if _USUAL_NAME.fullmatch(name)]
            # A phrase may be "Mr Smith's note", so one is shown only beside a name that is surely a column's.
            sure = any(" " not in name or name.lower().endswith(" id") for name in usual)
            shown = shown and sure and not any(map(_VALUE.search, names)) and not names[0][-1].isdigit()
        if shown:
            return f"The columns are: {', '.join(names)}."
        return "The first row is not shown, as it may be a note. If the file has no header row, add one."


def find_header(lines: Sequence[list[str]], expect: Collection[str]) -> tuple[int, list[str]] | None:
    """The first line with an expected name; or else the first with several cells, which a title is not."""
    expected = set(map(column_key, expect))
    candidates = []
    widest = 0
    for index, line in enumerate(lines):
        cells = [cell.strip() for cell in line]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].lower().startswith(("sep=", "# ")):
            # A header is wider than its titles. Below a line as wide, the name is only a value.
            if sum(map(bool, cells)) > widest and not expected.isdisjoint(map(column_key, cells)):
                return index, cells
            widest = max(widest, sum(map(bool, cells)) if len(cells) > 1 else 0)
            candidates.append((index, cells))
    return next((it for it in candidates if sum(map(bool, it[1])) > 1), next(iter(candidates), None))


def rows_below(name: str, lines: Iterable[Line], columns: list[str]) -> Iterator[TableRow]:
    for number, cells, problem in lines:
        if not problem and not any(map(str.strip, cells)):
            continue
        if cells and cells[1:] == columns[1:] and cells[0].lstrip("\ufeff").strip('"') == columns[0]:
            continue  # Files that were joined repeat their header.
        yield TableRow(where(name, number), dict(zip(columns, cells, strict=False)), problem)
