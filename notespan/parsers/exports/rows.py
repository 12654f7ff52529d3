"""Rows as CSV, Parquet or an Arrow table."""

import csv
import marshal
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from notespan.files import make_folder, replacing, writing
from notespan.parsers.spreadsheet import mark_for_excel, writing_csv

Columns = Mapping[str, type]
"""Each column's name, and the type of its values. Any value may be None."""
Rows = Iterable[Sequence[object]]

_ROWS_IN_A_GROUP = 20_000


@contextmanager
def spooled(items: Iterable[Any], output: Path) -> Iterator[Iterator[Any]]:
    """The items, once the last has come, for it may change the columns. They wait in a private file."""
    make_folder(output.parent)
    with tempfile.TemporaryFile(dir=output.parent) as spool:
        for data in map(marshal.dumps, items):
            spool.write(len(data).to_bytes(8) + data)
        spool.seek(0)
        yield (marshal.loads(spool.read(int.from_bytes(size))) for size in iter(lambda: spool.read(8), b""))


def write_rows(path: Path, columns: Columns, rows: Rows) -> None:
    """As Parquet if the name ends so, and otherwise as CSV."""
    if path.suffix.lower() == ".parquet":
        write_parquet_rows(path, columns, rows)
    else:
        write_csv_rows(path, columns, rows)


def write_csv_rows(path: Path, columns: Columns, rows: Rows) -> None:
    with writing_csv(path, columns) as add:
        for row in rows:
            add(row)
    mark_for_excel(path)


def write_database_csv(path: Path, columns: Columns, rows: Rows) -> None:
    """With no guard against formulas, since a database would keep the apostrophe."""
    with writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)


def write_parquet_rows(path: Path, columns: Columns, rows: Rows) -> None:
    import pyarrow.parquet as pq

    with replacing(path) as temporary, pq.ParquetWriter(temporary, _schema(columns)) as writer:
        for batch in _batches(columns, rows):
            writer.write_batch(batch)


def arrow_table(columns: Columns, rows: Rows) -> Any:
    import pyarrow as pa

    return pa.Table.from_batches(_batches(columns, rows), _schema(columns))


def _schema(columns: Columns) -> Any:
    import pyarrow as pa

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), date: pa.date32()}
    types[datetime] = pa.timestamp("us")
    return pa.schema([(name, types[kind]) for name, kind in columns.items()])


def _batches(columns: Columns, rows: Rows) -> Iterator[Any]:
    import pyarrow as pa

    rows, schema = iter(rows), _schema(columns)
    while group := list(islice(rows, _ROWS_IN_A_GROUP)):
        yield pa.record_batch([list(values) for values in zip(*group, strict=True)], schema=schema)
