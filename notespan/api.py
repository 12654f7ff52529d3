"""The public functions."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterable, AsyncIterator, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from notespan.errors import UsageError
from notespan.guidelines import EventGuideline, Guideline, RecordGuideline, Schema, load_guideline
from notespan.llm.cache import ReplyStore
from notespan.model import AnyResult, Note, RecordResult, Result
from notespan.options import Options
from notespan.parsers.notes.content import as_plain_text
from notespan.runs.engine import MOMENT, Arrivals, Engine, make_engine, stream, with_kept_engine
from notespan.runs.job import checked_options
from notespan.schemas.result_types import typed_result
from notespan.tasks.answers.case import Answer, case_meta, load_question_guideline, numbered, sentences_of
from notespan.tasks.answers.inputs import with_meta

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.schemas import (
        note_section,
        patient_answer,
        rcp_discharge,
        sdoh,
        sdoh_n2c2,
        sdoh_pedshac,
        visit_note,
    )

    Records = RecordGuideline | type[BaseModel]

Text = str | Note
Notes = Iterable[Text]
AsyncNotes = Notes | AsyncIterable[Text]


@overload
def extract(text: Text, schema: Literal["sdoh"], **options: Unpack[Options]) -> sdoh.Result: ...
@overload
def extract(text: Text, schema: Literal["sdoh-n2c2"], **options: Unpack[Options]) -> sdoh_n2c2.Result: ...
@overload
def extract(
    text: Text, schema: Literal["sdoh-pedshac"], **options: Unpack[Options]
) -> sdoh_pedshac.Result: ...
@overload
def extract(
    text: Text, schema: Literal["rcp-discharge"], **options: Unpack[Options]
) -> rcp_discharge.Result: ...
@overload
def extract(text: Text, schema: Literal["visit-note"], **options: Unpack[Options]) -> visit_note.Result: ...
@overload
def extract(
    text: Text, schema: Literal["note-section"], **options: Unpack[Options]
) -> note_section.Result: ...
@overload
def extract(
    text: Text, schema: Literal["patient-answer"], **options: Unpack[Options]
) -> patient_answer.Result: ...
@overload
def extract(text: Text, schema: EventGuideline, **options: Unpack[Options]) -> Result[Any]: ...
@overload
def extract(text: Text, schema: Records, **options: Unpack[Options]) -> RecordResult: ...
@overload
def extract(text: Text, schema: Schema, **options: Unpack[Options]) -> Any: ...
def extract(text: Text, schema: Schema, **options: Unpack[Options]) -> Any:
    """One note's result. Look at its `outcome`: a note that failed has no findings either.

    `schema` is a built-in guideline's name, the path of a guideline file, or a Pydantic model.
    """
    guideline, options = load_guideline(schema), checked_options(options)
    note = _as_note(text, "note")
    if "token_budget" in options:  # which is this call's alone
        (result,) = extract_many([note], guideline, **options)
        return result
    (result,) = with_kept_engine([note], guideline, options)
    return typed_result(result, guideline)


@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh"], **options: Unpack[Options]
) -> Iterator[sdoh.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh-n2c2"], **options: Unpack[Options]
) -> Iterator[sdoh_n2c2.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh-pedshac"], **options: Unpack[Options]
) -> Iterator[sdoh_pedshac.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["rcp-discharge"], **options: Unpack[Options]
) -> Iterator[rcp_discharge.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["visit-note"], **options: Unpack[Options]
) -> Iterator[visit_note.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["note-section"], **options: Unpack[Options]
) -> Iterator[note_section.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["patient-answer"], **options: Unpack[Options]
) -> Iterator[patient_answer.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: EventGuideline, **options: Unpack[Options]
) -> Iterator[Result[Any]]: ...
@overload
def extract_many(notes: Notes, schema: Records, **options: Unpack[Options]) -> Iterator[RecordResult]: ...
@overload
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Options]) -> Iterator[Any]: ...
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Options]) -> Iterator[Any]:
    """Each note's result, in order, as it becomes ready. A bare text gets its position as its id."""
    _check_several(notes)
    guideline = load_guideline(schema)
    engine = make_engine(guideline, checked_options(options))
    return _results(_numbered(notes), guideline, engine)


@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh"], **options: Unpack[Options]
) -> AsyncIterator[sdoh.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh-n2c2"], **options: Unpack[Options]
) -> AsyncIterator[sdoh_n2c2.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh-pedshac"], **options: Unpack[Options]
) -> AsyncIterator[sdoh_pedshac.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["rcp-discharge"], **options: Unpack[Options]
) -> AsyncIterator[rcp_discharge.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["visit-note"], **options: Unpack[Options]
) -> AsyncIterator[visit_note.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["note-section"], **options: Unpack[Options]
) -> AsyncIterator[note_section.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["patient-answer"], **options: Unpack[Options]
) -> AsyncIterator[patient_answer.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: EventGuideline, **options: Unpack[Options]
) -> AsyncIterator[Result[Any]]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Records, **options: Unpack[Options]
) -> AsyncIterator[RecordResult]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Schema, **options: Unpack[Options]
) -> AsyncIterator[Any]: ...
async def extract_many_async(
    notes: AsyncNotes, schema: Schema, **options: Unpack[Options]
) -> AsyncIterator[Any]:
    """`extract_many` for `async for`, from an iterable or an async one. The event loop is never held up."""
    _check_several(notes)
    loop = asyncio.get_running_loop()
    stopped = threading.Event()

    def start() -> Generator[AnyResult]:
        guideline = load_guideline(schema)
        engine = make_engine(guideline, checked_options(options))
        arrivals = _awaited(aiter(notes), loop) if isinstance(notes, AsyncIterable) else _numbered(notes)
        return _results(arrivals, guideline, engine, stopped)

    # One thread for the whole run, so that closing it comes after any step that is still going on.
    worker = ThreadPoolExecutor(1, "notespan")
    results = await loop.run_in_executor(worker, start)
    try:
        while result := await loop.run_in_executor(worker, next, results, None):
            yield result
    finally:
        stopped.set()
        worker.submit(results.close)
        worker.shutdown(wait=False)


def _numbered(texts: Notes) -> Iterator[Note]:
    return (_as_note(text, str(position)) for position, text in enumerate(texts))


def _awaited(texts: AsyncIterator[Text], loop: asyncio.AbstractEventLoop) -> Arrivals:
    """The notes of an async iterator on the caller's loop, for another thread."""

    async def take(note_id: str) -> Note | None:
        async for text in texts:
            return _as_note(text, note_id)
        return None

    for position in count():
        coming = asyncio.run_coroutine_threadsafe(take(str(position)), loop)
        try:
            while not wait([coming], MOMENT).done:
                yield None
        finally:
            coming.cancel()
        if not (note := coming.result()):
            return
        yield note


def _results(
    notes: Arrivals, guideline: Guideline, engine: Engine, stopped: threading.Event | None = None
) -> Generator[AnyResult]:
    with closing(ReplyStore()) as replies, engine.running(replies):
        for result in stream(notes, engine, stopped):
            yield typed_result(result, guideline)


def _check_several(notes: object) -> None:
    if isinstance(notes, str | bytes | Note | os.PathLike):
        raise UsageError("extract_many takes several notes. Use extract for one, or read_notes for a path.")
    if isinstance(notes, Mapping) or hasattr(notes, "columns"):
        raise UsageError(
            "a dict or a table would give its keys as notes. Pass its texts, or Note(id, text)s."
        )


def _as_note(text: object, note_id: str) -> Note:
    """A missing value in a column of texts fails alone."""
    if isinstance(text, str):
        return as_plain_text(Note(note_id, text))
    if isinstance(text, Note) and isinstance(text.text, str):
        return as_plain_text(text if isinstance(text.id, str) else replace(text, id=str(text.id)))
    if isinstance(text, Note):
        return Note(str(text.id), "", text.meta, f"its text is a {type(text.text).__name__}, not a str")
    return Note(note_id, "", problem=f"a note is a str or a Note, and this is a {type(text).__name__}")


def ask(
    question: str,
    note: str | Note,
    schema: Schema = "patient-answer",
    *,
    clinician_question: str = "",
    answer: str = "",
    **options: Unpack[Options],
) -> Answer:
    """Answer a patient's question from one note. Look at the result's `outcome`, and then at `unanswered`.

    A `clinician_question` is used in place of the model's rewording, and an `answer` is linked to the note.
    """
    guideline = load_question_guideline(schema)
    if not options.get("model"):
        raise UsageError("this needs an LLM. Name one with model=.")
    if not (isinstance(question, str) and isinstance(note, str | Note)):
        raise UsageError("ask takes a question and one note's text. For many notes, use extract_many.")
    meta = case_meta(question, clinician_question, numbered(sentences_of(answer)))
    asked = with_meta(Note("note", note) if isinstance(note, str) else note, meta)
    return Answer.of(extract(asked, guideline, **options))
