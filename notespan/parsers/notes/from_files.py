"""Notes that are files: text, RTF or HTML."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from notespan.errors import InputError, warn, where
from notespan.model import Note
from notespan.parsers.notes.content import as_plain_text
from notespan.parsers.notes.ids import Placed
from notespan.parsers.notes.options import SIZE_LIMIT, TOO_LARGE
from notespan.parsers.tables.source import check_encoding, not_text, opened, plain_name, source_name

_HTML = (".html", ".htm", ".html.gz", ".htm.gz")
_SUFFIXES = (".txt", ".txt.gz", ".rtf", ".rtf.gz", *_HTML)
_NEVER_NOTES = (".ann", ".a1", ".a2", ".conf", "outcomes.csv", "thumbs.db", "desktop.ini")
"""What brat, we and Explorer keep beside notes."""
_SUFFIX_LENGTH = 8
_SUFFIXES_SHOWN = 10


def file_note(path: Path, encoding: str) -> Note:
    check_encoding(encoding)
    return _read(_printable(plain_name(Path(source_name(path))).stem), path, encoding)


def folder_notes(folder: Path, encoding: str) -> Iterator[Placed]:
    """In the order of their ids. Hidden files and folders are passed over."""
    check_encoding(encoding)
    others: Counter[str] = Counter()
    notes = _walk(folder, "", encoding, frozenset(), others)
    if (first := next(notes, None)) is None:
        held = f" It holds {_counted(others)}." if others else ""
        raise InputError(
            f"{folder}: there are no .txt, .rtf or .html files in this folder.{held}"
            " If the notes are in a table, give that file."
        )

    def then_a_count() -> Iterator[Placed]:
        yield first
        yield from notes
        if others:
            warn(f"{folder}: only .txt, .rtf and .html files are read. Passed over: {_counted(others)}.")

    return then_a_count()


def _counted(suffixes: Counter[str]) -> str:
    shown = sorted(suffixes.items(), key=lambda it: (-it[1], it[0]))[:_SUFFIXES_SHOWN]
    rest = suffixes.total() - sum(count for _, count in shown)
    return ", ".join([f"{count} {suffix}" for suffix, count in shown] + [f"{rest} more"] * bool(rest))


def decoded_note(note_id: str, data: bytes, encoding: str, name: str, if_not_text: str, html: bool) -> Note:
    """Plain text is as stored: a BOM and each CR stay, since offsets count them."""
    if len(data) > SIZE_LIMIT:
        return Note(note_id, "", problem=f"{name}: {TOO_LARGE}")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        return Note(note_id, "", problem=f"{where(name, line)}: {if_not_text}")
    if text.rstrip("\0").count("\0") > len(text) // 4:  # UTF-16 passes for UTF-8, and nothing would be found.
        return Note(note_id, "", problem=f"{name}: {if_not_text}")
    return as_plain_text(Note(note_id, text), name, html=html)


def _read(note_id: str, path: Path, encoding: str) -> Note:
    with opened(path) as file:
        data = b""
        # Asking for the whole limit at once would set that much memory aside for every small note.
        while len(data) <= SIZE_LIMIT and (more := file.read(max(2**16, len(data)))):
            data += more
    name = _printable(source_name(path))
    return decoded_note(note_id, data, encoding, name, not_text(encoding), name.lower().endswith(_HTML))


def _walk(
    folder: Path, prefix: str, encoding: str, above: frozenset[Path], others: Counter[str]
) -> Iterator[Placed]:
    if (real := folder.resolve()) in above:  # A link back up.
        return
    try:
        with os.scandir(folder) as entries:
            names = sorted(filter(None, (_listed_name(entry, others) for entry in entries)), key=_rank)
    except OSError as error:
        problem = _printable(f"{folder}: {error.strerror}.")
        if not prefix:
            raise InputError(problem) from None
        yield str(folder), Note(prefix, "", problem=problem)
        return
    for name in names:
        path, note_id = folder / name, prefix + _printable(_stem(name))
        if name.endswith("/"):
            yield from _walk(path, note_id, encoding, above | {real}, others)
            continue
        try:
            note = _read(note_id, path, encoding)
        except InputError as error:
            note = Note(note_id, "", problem=_printable(str(error)))
        yield str(path), note


def _listed_name(entry: os.DirEntry[str], others: Counter[str]) -> str | None:
    """None for what is no note. `others` counts by suffix those that might have been."""
    name = entry.name.lower()
    if name.startswith((".", "~$")):  # The second is the lock of an open document.
        return None
    if entry.is_dir():
        return f"{entry.name}/"
    if name.endswith(_SUFFIXES):
        return entry.name
    if not name.endswith(_NEVER_NOTES):
        suffix = plain_name(Path(name)).suffix
        real = suffix[1:2].isalpha() and suffix[1:].isalnum() and len(suffix) <= _SUFFIX_LENGTH
        others[suffix if real else "with no suffix"] += 1
    return None


def _rank(name: str) -> tuple[str, bool, str]:
    """Of a.txt and a.rtf, the first keeps its id."""
    return _stem(name), not name.lower().endswith(".txt"), name


def _stem(name: str) -> str:
    return next((name[: -len(suffix)] for suffix in _SUFFIXES if name.lower().endswith(suffix)), name)


def _printable(name: str) -> str:
    """A file's name may hold bytes that are no characters, and these cannot go into JSON."""
    return name.encode(errors="backslashreplace").decode()
