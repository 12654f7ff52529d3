"""Opening a table of any kind."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, cast

from notespan.errors import InputError, UsageError
from notespan.parsers.tables.delimited import delimited_table
from notespan.parsers.tables.objects import json_array, json_lines, json_table, parquet_table
from notespan.parsers.tables.table import Row, Table

STDIN = "-"
SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet")


def plain_name(path: Path) -> Path:
    """Without any `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def is_table(path: str | PathLike[str]) -> bool:
    return plain_name(Path(path)).suffix.lower() in SUFFIXES


def read_rows(path: str | PathLike[str], *, expect: Collection[str] = (), encoding: str = "utf-8") -> Table:
    """Open a table, gzipped or not; "-" is standard input. A fault of the whole file is raised at once.

    `expect` has names that the header may hold, by which it is told from any titles above it.
    """
    check_encoding(encoding)
    parts = _header_then_rows(Path(path), expect, encoding)
    return replace(cast(Table, next(parts)), rows=cast(Iterator[Row], parts))


def _header_then_rows(path: Path, expect: Collection[str], encoding: str) -> Iterator[Table | Row]:
    """One generator, so that the file is closed however few of its rows are taken."""
    name = source_name(path)
    suffix = plain_name(path).suffix.lower()
    with opened(path) as file:
        if suffix == ".parquet":
            table = parquet_table(name, file)
        else:
            table = _text_table(name, suffix, file, expect, encoding)
        yield table
        for row in table:
            sound = row.problem or all(map(is_text, row.cells.values()))
            yield row if sound else replace(row, problem=not_text(encoding))


def _text_table(name: str, suffix: str, file: IO[bytes], expect: Collection[str], encoding: str) -> Table:
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="")
    start = text.read(4096).removeprefix("\ufeff")
    if "\0" in start[:4] or start.startswith(("\udcff\udcfe", "\udcfe\udcff", "PK\3\4")):
        raise InputError(f"{name}: {not_text(encoding)}")
    first = start.lstrip()[:1]
    if suffix == ".json" or (first == "[" and suffix not in (".csv", ".tsv")):
        return json_table(name, json_array(name, chain([start], iter(lambda: text.read(2**16), ""))))
    lines = chain(io.StringIO(start + text.readline(), newline=""), text)
    if first == "{" or suffix in (".jsonl", ".ndjson"):
        return json_table(name, json_lines(name, lines))
    table = delimited_table(name, lines, expect)
    if not all(map(is_text, table.columns)):
        raise InputError(f"{name}: {not_text(encoding)}")
    return table


def source_name(path: Path) -> str:
    return "stdin" if str(path) == STDIN else str(path)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, unzipped. What goes wrong with reading them becomes an `InputError`."""
    try:
        with ExitStack() as stack:
            if str(path) == STDIN:
                file = cast(io.BufferedReader, sys.stdin.buffer)
            else:
                file = stack.enter_context(path.open("rb"))
            zipped = hasattr(file, "peek") and file.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], stack.enter_context(gzip.open(file))) if zipped else file
        return
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "this gzip file is damaged or cut short. Copy it again."
    except OSError as error:
        problem = f"{error.strerror or 'this file is damaged'}."
    except UnicodeError:
        problem = "this file is not in the encoding that was named. Correct --encoding."
    # Raised out here so that it does not carry a decoding error, which holds the file's content.
    raise InputError(f"{source_name(path)}: {problem}")


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise UsageError(f"--encoding: {encoding!r} is unknown. Try cp1252, latin-1 or utf-16.") from None


def is_text(decoded: str) -> bool:
    """False if it holds bytes that could not be decoded, or half of a surrogate pair."""
    try:
        return decoded.isascii() or bool(decoded.encode())
    except UnicodeEncodeError:
        return False


def not_text(encoding: str) -> str:
    return (
        f"this is not {encoding} text. Save it as UTF-8, or name its encoding:"
        " from Windows, that is mostly --encoding cp1252 or --encoding utf-16."
    )
