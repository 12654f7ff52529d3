"""From a path to bytes, and what to say when those are not text."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from notespan.errors import InputError, UsageError

STDIN = "-"
NO_LIMIT = sys.maxsize

_LONGEST_ROW = 20_000_000
_ROW_GROWTH = 10
_MOST_GROWTH = 400
"""Notes shrink to about a third, one note repeated to a 200th, and one character to a 1000th."""
_PROBE = 75_000


def plain_name(path: Path) -> Path:
    """Without any `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def is_stored(path: Path) -> bool:
    """False for a pipe, which can be read only once."""
    return path.is_file() or path.is_dir()


def rows_ahead(path: Path) -> int:
    """How many rows to look at before giving the first. A pipe's next row may be long in coming."""
    return 200 if is_stored(path) else 1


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
            if zipped and path.is_file():
                _check_growth(path, file)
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


def _check_growth(path: Path, file: IO[bytes]) -> None:
    """By the start of the file, so that it takes no time."""
    with gzip.open(io.BytesIO(file.read(_PROBE))) as start, suppress(EOFError):
        if start.seek(_PROBE * _MOST_GROWTH) == _PROBE * _MOST_GROWTH:
            raise InputError(
                f"{path}: this file unpacks to over the limit of {_MOST_GROWTH} times its size, as no notes"
                " do. If it is sound, unpack it first."
            )
    file.seek(0)


def longest_row(path: Path, file: IO[bytes]) -> int:
    """The limit on a row's characters. Only compression lets a small file hold a huge one."""
    if not isinstance(file, gzip.GzipFile) and path.suffix.lower() != ".parquet":
        return NO_LIMIT
    return max(_LONGEST_ROW, _ROW_GROWTH * path.stat().st_size if path.is_file() else 0)


def too_long(place: str, limit: int) -> InputError:
    return InputError(
        f"{place}: a row here unpacks to over the limit of {limit // 10**6} MB. Look for a quotation mark"
        " that is not closed. If the file is sound, save it without compression."
    )


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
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
