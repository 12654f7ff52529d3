"""Opening a table of any kind."""

import io
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import cast

from notespan.errors import InputError
from notespan.parsers.tables.delimited import delimited_table
from notespan.parsers.tables.objects import json_array, json_lines, json_table, parquet_table
from notespan.parsers.tables.parts import parquet_parts, parts_table
from notespan.parsers.tables.source import (
    NO_LIMIT,
    check_encoding,
    is_text,
    longest_row,
    not_text,
    opened,
    plain_name,
    rows_ahead,
    source_name,
    too_long,
)
from notespan.parsers.tables.table import Table, TableRow
from notespan.parsers.tables.workbook import workbook_table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".json", ".parquet")
_MOST_BLANKS = 100_000


def is_table(path: str | PathLike[str]) -> bool:
    path = Path(path)
    if not path.is_dir():
        return plain_name(path).suffix.lower() in SUFFIXES
    try:
        return bool(parquet_parts(path))
    except InputError:
        return False  # Among notes, a subfolder that cannot be read fails alone.


def read_rows(path: str | PathLike[str], *, expect: Collection[str] = (), encoding: str = "utf-8") -> Table:
    """Open a table, gzipped or not; "-" is standard input. A fault of the whole file is raised at once.

    `expect` has names that the header may hold, by which it is told from any titles above it.
    """
    check_encoding(encoding)
    parts = _header_then_rows(Path(path), expect, encoding)
    return replace(cast(Table, next(parts)), rows=cast(Iterator[TableRow], parts))


def _header_then_rows(path: Path, expect: Collection[str], encoding: str) -> Iterator[Table | TableRow]:
    """One generator, so that the file is closed however few of its rows are taken."""
    name = source_name(path)
    suffix = plain_name(path).suffix.lower()
    with ExitStack() as stack:
        file = None if path.is_dir() else stack.enter_context(opened(path))
        if file is None:
            table = parts_table(path)
        elif suffix == ".parquet":
            table = parquet_table(name, file)
        elif suffix == ".xlsx":
            table = workbook_table(name, file, expect)
        else:
            text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
            stack.callback(text.detach)  # Or it would close standard input.
            table = _text_table(name, suffix, text, expect, rows_ahead(path), longest_row(path, file))
        yield table
        for row in table:
            sound = row.problem or all(map(is_text, row.cells.values()))
            yield row if sound else replace(row, problem=not_text(encoding), aligned=True)


def _text_table(
    name: str, suffix: str, text: io.TextIOWrapper, expect: Collection[str], ahead: int, limit: int
) -> Table:
    start = text.readline(4096).removeprefix("\ufeff")
    line = start
    while not line.strip() and (line := text.readline(4096)):
        if len(start := start + line) > _MOST_BLANKS:
            raise _only_blanks(name)
    if "\0" in start[:4] or start.startswith(("\udcff\udcfe", "\udcfe\udcff", "PK\3\4")):
        raise InputError(f"{name}: {not_text(text.encoding)}")
    first = start.lstrip()[:1]
    if suffix == ".json" or (first == "[" and suffix not in (".csv", ".tsv")):
        pieces = chain([start], iter(lambda: text.read(2**16), ""))
        return json_table(name, json_array(name, pieces, limit), ahead)
    rest = text if limit == NO_LIMIT else _limited_lines(name, text, limit)
    lines = chain(io.StringIO(start if start.endswith("\n") else start + next(rest, ""), newline=""), rest)
    if first == "{" or suffix in (".jsonl", ".ndjson"):
        return json_table(name, json_lines(name, lines), ahead)
    table = delimited_table(name, lines, expect, limit)
    if not all(map(is_text, table.columns)):
        raise InputError(f"{name}: {not_text(text.encoding)}")
    return table


def _limited_lines(name: str, text: io.TextIOWrapper, limit: int) -> Iterator[str]:
    blank = 0
    while line := text.readline(limit + 1):
        if len(line) > limit:
            raise too_long(name, limit)
        if (blank := blank + 1 if line.isspace() else 0) > _MOST_BLANKS:
            raise _only_blanks(name)
        yield line


def _only_blanks(name: str) -> InputError:
    return InputError(
        f"{name}: this table is over the limit of {_MOST_BLANKS:,} blanks in a row. Remove them."
    )
