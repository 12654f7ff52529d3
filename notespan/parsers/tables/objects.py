"""JSONL, JSON arrays and Parquet: rows whose values have types."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from gzip import GzipFile
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from notespan.errors import InputError, where
from notespan.parsers.tables.source import NO_LIMIT, longest_row, too_long
from notespan.parsers.tables.table import Table, TableRow

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_DECODER = json.JSONDecoder(strict=False)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():  # What pandas makes of ids when one is missing.
        return str(int(value))
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.isoformat() if isinstance(value, date) else str(value)


def object_row(place: str, value: object) -> TableRow:
    if not isinstance(value, dict):
        return TableRow(
            place, {}, "this is not one whole JSON object. Was it cut short, or spread over lines?"
        )
    return TableRow(place, {key: as_text(it) for key, it in value.items()})


def json_table(name: str, rows: Iterator[TableRow], ahead: int) -> Table:
    head = list(islice(rows, ahead))
    if not head:
        raise InputError(f"{name}: this table is empty. It needs a JSON object for each item.")
    if all(row.problem for row in head):
        head[0].checked()
    return Table(name, list({key: None for row in head for key in row.cells}), chain(head, rows))


def json_lines(name: str, lines: Iterable[str]) -> Iterator[TableRow]:
    for number, line in enumerate(lines, 1):
        if line := line.lstrip("\ufeff").strip():
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError):
                value = None
            yield object_row(where(name, number), value)


def json_array(name: str, pieces: Iterator[str], limit: int = NO_LIMIT) -> Iterator[TableRow]:
    return (object_row(place, value) for place, value in json_values(name, pieces, limit))


def json_values(name: str, pieces: Iterator[str], limit: int) -> Iterator[tuple[str, object]]:
    """The objects of an array, or of a file that has one after another, without holding them all."""
    text, start, line, open_arrays = "", 0, 1, 0
    while True:
        gap = _BETWEEN_OBJECTS.match(text, start)[0]  # type: ignore[index]  # It matches anywhere.
        start += len(gap)
        line += gap.count("\n")
        open_arrays += gap.count("[") - gap.count("]")
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            text, start = text[start:], 0
            if len(text) > limit:
                raise too_long(where(name, line), limit) from None
            # Doubling keeps a long object linear.
            if not (more := _take(pieces, min(len(text), limit - len(text)))):
                break
            text += more
        else:
            yield where(name, line), value
            line += text.count("\n", start, end)
            start = end
    if text or open_arrays:
        raise InputError(f"{where(name, line)}: the JSON that starts here is broken or cut short.")


def _take(pieces: Iterator[str], length: int) -> str:
    taken = []
    while length >= 0 and (piece := next(pieces, "")):
        taken.append(piece)
        length -= len(piece)
    return "".join(taken)


def parquet_table(name: str, file: IO[bytes]) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = f"{name}: this is not a whole Parquet file. Copy or export it again."
    try:
        # A buffer keeps a huge row group out of memory, but it jumps about, which gzip cannot do cheaply.
        parquet = pq.ParquetFile(
            file, buffer_size=0 if isinstance(file, GzipFile) else 2**20, pre_buffer=False
        )
    except pa.ArrowException:
        raise InputError(damaged) from None

    groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    if widest > (limit := longest_row(Path(name), file)):
        raise too_long(name, limit)

    def as_python(column: Any) -> list[object]:
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = column.cast(pa.large_binary())  # So that bad bytes spoil one row, not its batch.
        elif pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False)  # Nanoseconds need pandas.
        return list(column.to_pylist())

    def rows() -> Iterator[TableRow]:
        batches = parquet.iter_batches(batch_size=128, use_threads=False)
        records = (it for batch in batches for it in zip(*map(as_python, batch.columns), strict=True))
        try:
            for number, values in enumerate(records, 1):
                yield TableRow(where(name, number), dict(zip(columns, map(as_text, values), strict=True)))
        except pa.ArrowException:
            raise InputError(damaged) from None

    columns = parquet.schema_arrow.names
    return Table(name, columns, rows())
