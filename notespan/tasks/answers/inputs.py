"""Questions and their notes, from the task's XML, from a table, or from notes and one question for all."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.extractors.options import flag
from notespan.guidelines.records import CLINICIAN_QUESTION, QUESTION
from notespan.model import Note
from notespan.parsers.notes import ReadOptions, read_notes
from notespan.parsers.notes.from_table import TEXT_NAMES
from notespan.parsers.tables import is_table, read_rows
from notespan.parsers.tables.source import is_stored
from notespan.tasks.answers.case import case_meta, numbered, sentences_of
from notespan.tasks.answers.entries import read_key
from notespan.tasks.answers.xml_cases import is_xml, only_file, read_cases

_COLUMNS = {
    QUESTION: (QUESTION, "patient_question", "patient_narrative"),
    CLINICIAN_QUESTION: (CLINICIAN_QUESTION,),
    "answer": ("answer",),
}


def read_questions(
    path: Path, reading: ReadOptions, question: str | None = None, answers: Path | None = None
) -> Iterator[Note]:
    """`answers` is a key, whose answers are to be linked."""
    if question is None:
        notes = _with_own_questions(path, reading)
    elif is_xml(path):
        raise UsageError(f"{path} holds questions of its own. Leave yours out.")
    else:
        notes = (with_meta(note, case_meta(question, "", {})) for note in read_notes(path, **reading))
    return _with_answers(notes, answers) if answers else notes


def with_meta(note: Note, meta: Mapping[str, str]) -> Note:
    return replace(note, meta={**note.meta, **meta})


def _with_own_questions(path: Path, reading: ReadOptions) -> Iterator[Note]:
    if not path.exists() and path.suffix:
        raise InputError(f"{path}: no such file.")
    if is_xml(cases := (path.is_dir() and only_file(path, ".xml")) or path):
        if reading:
            raise UsageError(f"{flag(min(reading))} is not for XML. Leave it out.")
        return iter(read_cases(cases))
    if is_table(path) and is_stored(path):
        return table_questions(path, reading)
    raise UsageError(
        f'{path} holds no questions. Put one first, as in: notespan ask "Why was I given heparin?" {path}'
    )


def table_questions(path: Path, reading: ReadOptions, more: Sequence[str] = ()) -> Iterator[Note]:
    """The `more` columns that the table has are in each note's `meta`, under those names."""
    texts = [text] if (text := reading.get("text_column")) else TEXT_NAMES
    table = read_rows(path, expect=[*texts, *_COLUMNS[QUESTION]], encoding=reading.get("encoding") or "utf-8")
    wanted = _COLUMNS | {name: (name,) for name in more}
    columns = {name: column for name, names in wanted.items() if (column := table.find(*names))}
    if not columns.keys() & {QUESTION, CLINICIAN_QUESTION}:
        raise InputError(
            f"{path}: no column is called {QUESTION}. Add one, or give `notespan ask` one for all rows."
            f" {table.listing}"
        )

    def asked(note: Note) -> Note:
        cells = {name: note.meta.get(column, "") for name, column in columns.items()}
        answer = numbered(sentences_of(cells.pop("answer", "").replace("\r\n", "\n")))
        ours = case_meta(cells.pop(QUESTION, ""), cells.pop(CLINICIAN_QUESTION, ""), answer)
        others = {name: cell for name, cell in note.meta.items() if name not in columns.values()}
        return replace(note, meta=others | cells | ours)

    kept: ReadOptions = {**reading, "keep_columns": [*reading.get("keep_columns", ()), *columns.values()]}
    return map(asked, read_notes(path, **kept))


def _with_answers(notes: Iterator[Note], path: Path) -> Iterator[Note]:
    answers = {entry.id: entry.statements for entry in read_key(path) if entry.answer}
    if not answers:
        raise InputError(f"{path}: no case has `clinician_answer_sentences`. Leave out --answers.")

    def with_answer(note: Note) -> Note:
        if note.id not in answers:
            message = f"{path}: some cases have no answer here, so none is linked. Check that the ids match."
            warnings.warn(message, NotespanWarning, stacklevel=2)
        return with_meta(note, case_meta("", "", answers.get(note.id, {})))

    return map(with_answer, notes)
