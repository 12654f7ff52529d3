"""From a path to bytes, and what to say when those are not text."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from notespan.errors import InputError, UsageError

STDIN = "-"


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
