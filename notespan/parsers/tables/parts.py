"""A table that is a folder of Parquet files, as Spark, Hive and Arrow write it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from notespan.errors import InputError
from notespan.files import walk
from notespan.parsers.tables.objects import parquet_table
from notespan.parsers.tables.source import opened, plain_name
from notespan.parsers.tables.table import Table, TableRow

_NULL = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {"Delta Lake": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}


def parquet_parts(folder: Path) -> list[Path]:
    """There are none if it is a folder of notes. What starts with `_` is the writer's own."""
    parts = []
    for path in walk(folder):
        if plain_name(path).suffix.lower() == ".txt" and folder.suffix.lower() != ".parquet":
            return []
        own = any(name.startswith("_") and "=" not in name for name in path.relative_to(folder).parts)
        if path.suffix.lower() == ".parquet" and not own:
            parts.append(path)
    return sorted(parts, key=Path.as_posix)


def parts_table(folder: Path) -> Table:
    for kind, log in _LOGS.items():
        if any(folder.glob(log)):
            raise InputError(
                f"{folder}: this is a table of {kind}, whose files also hold rows that were since changed or"
                " deleted. Export it as plain Parquet, or use notespan.spark."
            )
    if not (parts := parquet_parts(folder)):
        raise InputError(
            f"{folder}: this is a folder, and not a table's Parquet files. Name the table's file."
        )
    with opened(parts[0]) as file:
        columns = _part(folder, parts[0], parquet_table(str(parts[0]), file)).columns

    def rows() -> Iterator[TableRow]:
        for path in parts:
            with opened(path) as file:
                part = _part(folder, path, parquet_table(str(path), file))
                if set(part.columns) != set(columns):
                    raise InputError(
                        f"{path}: its columns are not those of {parts[0].name}. Move it out of the folder."
                    )
                yield from part

    return Table(str(folder), columns, rows())


def _part(folder: Path, path: Path, stored: Table) -> Table:
    """With the columns that are folders' names, as in year=2020."""
    pairs = (name.split("=", 1) for name in path.relative_to(folder).parent.parts if "=" in name)
    shared = {unquote(column): "" if value == _NULL else unquote(value) for column, value in pairs}
    rows = (replace(row, cells={**shared, **row.cells}) for row in stored)
    return Table(stored.name, list(dict.fromkeys([*stored.columns, *shared])), rows)
