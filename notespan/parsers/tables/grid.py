"""Lines of cells, from CSV or a worksheet: which is the header, and which are rows."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from notespan.errors import where
from notespan.parsers.tables.table import Row, column_key

LINES_BEFORE_HEADER = 20

Line = tuple[int, list[str], str | None]
"""Its number, its cells, and what is wrong with it."""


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


def rows_below(name: str, lines: Iterable[Line], columns: list[str]) -> Iterator[Row]:
    for number, cells, problem in lines:
        if not any(map(str.strip, cells)):
            continue
        if cells[1:] == columns[1:] and cells[0].lstrip("\ufeff").strip('"') == columns[0]:
            continue  # Files that were joined repeat their header.
        yield Row(where(name, number), dict(zip(columns, cells, strict=False)), problem)
