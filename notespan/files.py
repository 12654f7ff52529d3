"""Reading users' text files, and creating ours: private, and whole or not at all."""

import glob
import hashlib
import os
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from notespan.errors import InputError, UsageError, where

_CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")
"""What Finder and Explorer leave in a folder that somebody has looked at."""
_WAITS_FOR_A_FILE = (0.02, 0.1, 0.5, 0)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """The file exactly as stored: a BOM and each CR stay, since offsets count them."""
    try:
        return path.read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"{where(path, line)}: not {encoding} text. Save the file as UTF-8."
    except OSError as error:
        problem = f"{path}: {error.strerror}."
    # Raised out here so that it does not carry the decoding error, which holds the file's content.
    raise InputError(problem)


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The files in and below a folder, but for hidden ones. Links are followed, unless they lead back up."""
    if (real := folder.resolve()) in above:
        return
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.startswith((".", "~$")):  # The second is the lock of an open workbook.
                    path = folder / entry.name
                    yield from walk(path, above | {real}) if entry.is_dir() else [path]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None


def make_folder(path: Path) -> None:
    """Create a folder and any missing parents, for their owner only."""
    for folder in reversed([path, *path.parents]):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private temporary file that takes the place of `path` if the block succeeds."""
    make_folder(path.parent)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=_part_prefix(path), suffix=".part")
    os.close(descriptor)
    temporary = Path(name)
    try:
        yield temporary
        _replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _replace(temporary: Path, path: Path) -> None:
    """Windows replaces no file that is open, as a virus scanner has it for a moment and Excel for good."""
    for wait in _WAITS_FOR_A_FILE:
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(wait)
    raise PermissionError(0, "It cannot be replaced. Close it, if another program has it open", str(path))


def _part_prefix(path: Path) -> str:
    return f"{path.name[:50]}.{zlib.crc32(os.fsencode(path.name)):08x}."


def remove_leftovers(path: Path) -> None:
    """Delete what a kill left of `replacing` this file, or any file in this folder."""
    if path.is_dir():
        leftovers = path.rglob(f"*.{'[0-9a-f]' * 8}.*.part")
    else:
        leftovers = path.parent.glob(f"{glob.escape(_part_prefix(path))}*.part")
    for leftover in leftovers:
        leftover.unlink()


def content_digest(path: Path) -> str:
    """The hash of a file, or of the names and contents of a folder's files other than hidden ones."""
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256()
    for child in sorted(path.iterdir()):
        if not child.name.startswith((".", *_CLUTTER)):
            digest.update(os.fsencode(child.name) + content_digest(child).encode())
    return digest.hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 text to `path` by way of `replacing`, with line ends left as they are."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


def occupied(path: Path) -> bool:
    """An empty folder is nothing to lose."""
    return path.exists() and (not path.is_dir() or any(it.name not in _CLUTTER for it in path.iterdir()))


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Stop before an output would replace something."""
    if not overwrite and occupied(path):
        raise UsageError(
            f"{path} already exists. Choose another output, or pass --overwrite (overwrite=True)."
        )


def run_folder(output: Path) -> Path:
    """Where the work towards an output is kept."""
    named = output if output.name not in ("", "..") else output.resolve()
    return named.with_name(f"{named.name}.run")
