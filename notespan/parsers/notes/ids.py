"""Telling a repeated id from a new one, in memory that does not grow."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from hashlib import blake2b

from notespan.errors import InputError, warn
from notespan.model import Note
from notespan.parsers.notes.options import SOURCE_ID

Placed = tuple[str, Note]
"""A note, after the file and line that it came from."""


@contextmanager
def counting_ids() -> Iterator[Callable[[str], int]]:
    """Gives a function that says how often it has been given an id, this time included."""

    def count(note_id: str) -> int:
        digest = blake2b(note_id.encode(errors="surrogatepass"), digest_size=8).digest()
        key = (int.from_bytes(digest, signed=True),)
        try:
            if database.execute("insert or ignore into seen values (?, 1)", key).rowcount:
                return 1
            database.execute("update seen set times = times + 1 where id = ?", key)
            return int(database.execute("select times from seen where id = ?", key).fetchone()[0])
        except sqlite3.OperationalError as error:
            raise InputError(
                f"cannot keep track of ids: {error}. Free space in the temporary folder."
            ) from None

    # A nameless database spills to a temporary file, which holds only hashes and goes when it is closed.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("create table seen (id integer primary key, times integer)")
        yield count


def with_unique_ids(notes: Iterable[Placed]) -> Iterator[Note]:
    """The second note with the id 17 becomes 17~2."""
    warned = False
    with counting_ids() as count:
        for place, note in notes:
            note_id = note.id
            while (times := count(note_id)) > 1:
                note_id = f"{note_id}~{times}"
            if note_id != note.id and not warned:
                warned = True
                warn(
                    f"{place}: an earlier note has the same id. Every note is kept, and a repeated id ends in"
                    " ~2, ~3 and so on. If such rows are parts of one note, pass --line-column."
                )
            if note_id == note.id:
                yield note
            else:
                yield replace(note, id=note_id, meta={**note.meta, SOURCE_ID: note.id})
