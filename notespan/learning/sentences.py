"""Gold that has labels and no spans: a table of sentences, each with the facts that it states."""

from collections.abc import Iterator
from pathlib import Path

from notespan.errors import InputError
from notespan.guidelines import EventGuideline
from notespan.guidelines.base import Mistake
from notespan.model import Event, Note, Result, Span
from notespan.parsers.tables import read_rows

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_LONGEST = 1000


def sentence_tables(path: Path) -> list[Path]:
    """The file, if it is such a table, or a folder's files, if it holds nothing else."""
    files = sorted(it for it in path.iterdir() if not it.name.startswith(".")) if path.is_dir() else [path]
    return files if all(file.suffix.lower() in _SUFFIXES for file in files) else []


def read_sentences(path: Path, guideline: EventGuideline) -> Iterator[Result]:
    """Each row, with the whole of its text as the trigger of each event."""
    table = read_rows(path, expect=("text", "facts"))
    text_column, facts_column = table.column("text"), table.column("facts")
    known: dict[str, Event] = {}
    for row in table:
        text = row.checked()[text_column].strip()
        if not 0 < len(text) <= _LONGEST:
            raise InputError(f"{row.place}: give a sentence or a few, of at most {_LONGEST} characters.")
        whole = Span(start=0, end=len(text), text=text)
        events = []
        for fact in filter(None, map(str.strip, row[facts_column].split(";"))):
            try:
                if fact not in known:
                    known[fact] = _event(fact, guideline)
            except Mistake as mistake:
                raise InputError(f"{row.place}: {mistake}") from None
            events.append(known[fact].model_copy(update={"trigger": whole}))
        yield guideline.result(Note(row.place, text), events)


def _event(fact: str, guideline: EventGuideline) -> Event:
    """From `Tobacco status=past`, which is how the markup tags a trigger."""
    events = guideline.read_markup(f"{{fact|{fact}}}", "fact").events
    if len(events) != 1:
        raise Mistake("write a fact as `Type argument=label`, with a semicolon before the next.")
    return events[0]
