"""Notes that are text files."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from notespan.errors import InputError, where
from notespan.model import Note
from notespan.parsers.notes.ids import Placed
from notespan.parsers.notes.options import SIZE_LIMIT, TOO_LARGE
from notespan.parsers.tables.source import check_encoding, not_text, opened, plain_name, source_name

_SUFFIXES = (".txt", ".txt.gz")


def file_note(path: Path, encoding: str) -> Note:
    check_encoding(encoding)
    return _read(_printable(plain_name(Path(source_name(path))).stem), path, encoding)


def folder_notes(folder: Path, encoding: str) -> Iterator[Placed]:
    """In the order of their ids. Hidden files and folders are passed over."""
    check_encoding(encoding)
    notes = _walk(folder, "", encoding, frozenset())
    if (first := next(notes, None)) is None:
        raise InputError(
            f"{folder}: there are no .txt files in this folder. If the notes are in a table, give that file."
        )
    return chain([first], notes)


def decoded_note(note_id: str, data: bytes, encoding: str, name: str, if_not_text: str) -> Note:
    """The text is as stored: a BOM and each CR stay, since offsets count them."""
    if len(data) > SIZE_LIMIT:
        return Note(note_id, "", problem=f"{name}: {TOO_LARGE}")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        return Note(note_id, "", problem=f"{where(name, line)}: {if_not_text}")
    if text.rstrip("\0").count("\0") > len(text) // 4:  # UTF-16 passes for UTF-8, and nothing would be found.
        return Note(note_id, "", problem=f"{name}: {if_not_text}")
    return Note(note_id, text)


def _read(note_id: str, path: Path, encoding: str) -> Note:
    with opened(path) as file:
        data = b""
        # Asking for the whole limit at once would set that much memory aside for every small note.
        while len(data) <= SIZE_LIMIT and (more := file.read(max(2**16, len(data)))):
            data += more
    return decoded_note(note_id, data, encoding, _printable(source_name(path)), not_text(encoding))


def _walk(folder: Path, prefix: str, encoding: str, above: frozenset[Path]) -> Iterator[Placed]:
    if (real := folder.resolve()) in above:  # A link back up.
        return
    try:
        with os.scandir(folder) as entries:
            names = sorted(filter(None, map(_listed_name, entries)), key=lambda name: (_stem(name), name))
    except OSError as error:
        problem = _printable(f"{folder}: {error.strerror}.")
        if not prefix:
            raise InputError(problem) from None
        yield str(folder), Note(prefix, "", problem=problem)
        return
    for name in names:
        path, note_id = folder / name, prefix + _printable(_stem(name))
        if name.endswith("/"):
            yield from _walk(path, note_id, encoding, above | {real})
            continue
        try:
            note = _read(note_id, path, encoding)
        except InputError as error:
            note = Note(note_id, "", problem=_printable(str(error)))
        yield str(path), note


def _listed_name(entry: os.DirEntry[str]) -> str | None:
    if entry.name.startswith("."):
        return None
    if entry.is_dir():
        return f"{entry.name}/"
    return entry.name if entry.name.lower().endswith(_SUFFIXES) else None


def _stem(name: str) -> str:
    return next((name[: -len(suffix)] for suffix in _SUFFIXES if name.lower().endswith(suffix)), name)


def _printable(name: str) -> str:
    """A file's name may hold bytes that are no characters, and these cannot go into JSON."""
    return name.encode(errors="backslashreplace").decode()
