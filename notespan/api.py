"""The public functions."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import AsyncIterable, AsyncIterator, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, overload

from notespan.errors import InputError, UsageError
from notespan.guidelines import EventGuideline, RecordGuideline, Schema, guideline_file
from notespan.model import AnyResult, BaseResult, Note, RecordResult, Result
from notespan.options import Keywords, Options, StrPath
from notespan.overlap import reading_from
from notespan.parsers import notes as note_files
from notespan.parsers.notes import ReadOptions
from notespan.parsers.notes.content import as_plain_text
from notespan.runs.engine import MOMENT, Arrivals, make_engine, with_fresh_engine, with_kept_engine
from notespan.runs.job import Summary
from notespan.tasks import AnyTask, task_for, task_to_score

if TYPE_CHECKING:
    from pydantic import BaseModel

    from notespan.model.parsed import ParsedResult
    from notespan.schemas import (
        note_section,
        patient_answer,
        rcp_discharge,
        sdoh,
        sdoh_n2c2,
        sdoh_pedshac,
        visit_note,
    )
    from notespan.scoring import Report
    from notespan.scoring.events import ScoreOptions
    from notespan.scoring.records import RecordScores
    from notespan.tasks.answers.case import Answer
    from notespan.validation.truth import Truth

ModelT = TypeVar("ModelT", bound="BaseModel")

Text = str | Note
Notes = Iterable[Text]
AsyncNotes = Notes | AsyncIterable[Text]
Scored = StrPath | Iterable[BaseResult]


@overload
def extract(text: Text, schema: Literal["sdoh"], **options: Unpack[Keywords]) -> sdoh.Result: ...
@overload
def extract(text: Text, schema: Literal["sdoh-n2c2"], **options: Unpack[Keywords]) -> sdoh_n2c2.Result: ...
@overload
def extract(
    text: Text, schema: Literal["sdoh-pedshac"], **options: Unpack[Keywords]
) -> sdoh_pedshac.Result: ...
@overload
def extract(
    text: Text, schema: Literal["rcp-discharge"], **options: Unpack[Keywords]
) -> rcp_discharge.Result: ...
@overload
def extract(text: Text, schema: Literal["visit-note"], **options: Unpack[Keywords]) -> visit_note.Result: ...
@overload
def extract(
    text: Text, schema: Literal["note-section"], **options: Unpack[Keywords]
) -> note_section.Result: ...
@overload
def extract(
    text: Text, schema: Literal["patient-answer"], **options: Unpack[Keywords]
) -> patient_answer.Result: ...
@overload
def extract(text: Text, schema: EventGuideline, **options: Unpack[Keywords]) -> Result[Any]: ...
@overload
def extract(text: Text, schema: RecordGuideline, **options: Unpack[Keywords]) -> RecordResult: ...
@overload
def extract(text: Text, schema: type[ModelT], **options: Unpack[Keywords]) -> ParsedResult[ModelT]: ...
@overload
def extract(text: Text, schema: Schema, **options: Unpack[Keywords]) -> Any: ...
def extract(text: Text, schema: Schema, **options: Unpack[Keywords]) -> Any:
    """One note's result. Look at its `outcome`: a note that failed has no findings either.

    `schema` is a built-in guideline's name, the path of a guideline file, a dict or a Pydantic class.
    """
    task, note = task_for(schema), _as_note(text, "note")
    if (checked := task.options(options)).token_budget:  # which is this call's alone
        (result,) = _results([note], task, checked)
        return result
    (result,) = with_kept_engine([note], task, checked)
    return task.typed(result)


@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh"], **options: Unpack[Keywords]
) -> Iterator[sdoh.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh-n2c2"], **options: Unpack[Keywords]
) -> Iterator[sdoh_n2c2.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["sdoh-pedshac"], **options: Unpack[Keywords]
) -> Iterator[sdoh_pedshac.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["rcp-discharge"], **options: Unpack[Keywords]
) -> Iterator[rcp_discharge.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["visit-note"], **options: Unpack[Keywords]
) -> Iterator[visit_note.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["note-section"], **options: Unpack[Keywords]
) -> Iterator[note_section.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: Literal["patient-answer"], **options: Unpack[Keywords]
) -> Iterator[patient_answer.Result]: ...
@overload
def extract_many(
    notes: Notes, schema: EventGuideline, **options: Unpack[Keywords]
) -> Iterator[Result[Any]]: ...
@overload
def extract_many(
    notes: Notes, schema: RecordGuideline, **options: Unpack[Keywords]
) -> Iterator[RecordResult]: ...
@overload
def extract_many(
    notes: Notes, schema: type[ModelT], **options: Unpack[Keywords]
) -> Iterator[ParsedResult[ModelT]]: ...
@overload
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Keywords]) -> Iterator[Any]: ...
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Keywords]) -> Iterator[Any]:
    """Each note's result, in order, as it becomes ready. A bare text gets its position as its id."""
    _check_several(notes)
    task = task_for(schema)
    return _results(_inputs(notes, task), task, task.options(options))


@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh"], **options: Unpack[Keywords]
) -> AsyncIterator[sdoh.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh-n2c2"], **options: Unpack[Keywords]
) -> AsyncIterator[sdoh_n2c2.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["sdoh-pedshac"], **options: Unpack[Keywords]
) -> AsyncIterator[sdoh_pedshac.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["rcp-discharge"], **options: Unpack[Keywords]
) -> AsyncIterator[rcp_discharge.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["visit-note"], **options: Unpack[Keywords]
) -> AsyncIterator[visit_note.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["note-section"], **options: Unpack[Keywords]
) -> AsyncIterator[note_section.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Literal["patient-answer"], **options: Unpack[Keywords]
) -> AsyncIterator[patient_answer.Result]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: EventGuideline, **options: Unpack[Keywords]
) -> AsyncIterator[Result[Any]]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: RecordGuideline, **options: Unpack[Keywords]
) -> AsyncIterator[RecordResult]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: type[ModelT], **options: Unpack[Keywords]
) -> AsyncIterator[ParsedResult[ModelT]]: ...
@overload
def extract_many_async(
    notes: AsyncNotes, schema: Schema, **options: Unpack[Keywords]
) -> AsyncIterator[Any]: ...
async def extract_many_async(
    notes: AsyncNotes, schema: Schema, **options: Unpack[Keywords]
) -> AsyncIterator[Any]:
    """`extract_many` for `async for`, from an iterable or an async one. The event loop is never held up."""
    _check_several(notes)
    loop = asyncio.get_running_loop()
    stopped = threading.Event()

    def start() -> Generator[AnyResult]:
        task = task_for(schema)
        if isinstance(notes, AsyncIterable):
            return _results(task.gather(_awaited(aiter(notes), loop)), task, task.options(options), stopped)
        return _results(_inputs(notes, task), task, task.options(options), stopped)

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


def _inputs(texts: Notes, task: AnyTask) -> Arrivals:
    """What the command would make of the same notes."""
    if isinstance(texts, _NotesOfPath) and texts.can_be_read_again:
        return reading_from([texts.path], task.read(texts.path, texts.reading))
    return task.gather(_as_note(text, str(position)) for position, text in enumerate(texts))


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
    notes: Arrivals, task: AnyTask, options: Options, stopped: threading.Event | None = None
) -> Generator[AnyResult]:
    engine = make_engine(task, options)  # now, so that a mistake shows at the call

    def typed() -> Generator[AnyResult]:
        with closing(with_fresh_engine(notes, engine, Summary(), stopped)) as results:
            yield from map(task.typed, results)

    return reading_from(options.paths, typed())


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
    **options: Unpack[Keywords],
) -> Answer:
    """Answer a patient's question from one note. Look at the result's `outcome`, and then at `unanswered`.

    A `clinician_question` is used in place of the model's rewording, and an `answer` is linked to the note.
    """
    from notespan.tasks.answers import answers_task
    from notespan.tasks.answers.case import Answer, case_meta, numbered, sentences_of
    from notespan.tasks.answers.inputs import with_meta

    guideline = answers_task(schema).guideline
    if not options.get("model"):
        raise UsageError("this needs an LLM. Name one with model=.")
    if not (isinstance(question, str) and isinstance(note, str | Note)):
        raise UsageError("ask takes a question and one note's text. For many notes, use extract_many.")
    meta = case_meta(question, clinician_question, numbered(sentences_of(answer)))
    asked = with_meta(Note("note", note) if isinstance(note, str) else note, meta)
    return Answer.of(extract(asked, guideline, **options))


class _NotesOfPath(Iterator[Note]):
    """Notes that remember their path, so that a task can read it as stays, dialogues or questions."""

    def __init__(self, path: Path, reading: ReadOptions) -> None:
        self.path = path
        self.reading = reading
        self.can_be_read_again = path.is_dir() or path.is_file()
        try:
            self._notes = reading_from([path], note_files.read_notes(path, **reading))
        except InputError as error:
            if "--text-column" not in str(error):
                raise
            raise InputError(f"{error} If it holds dialogues, pass schema= to read_notes.") from None

    def __next__(self) -> Note:
        self.can_be_read_again = False
        return replace(next(self._notes), source=self.path)


def read_notes(
    source: StrPath, schema: Schema | None = None, **reading: Unpack[ReadOptions]
) -> Iterator[Note]:
    """The notes of a folder, a file, a table, a FHIR export, or "-" for stdin, one at a time.

    A note that cannot be read has its `problem` set. A fault of the source as a whole is raised by this call.
    With a `schema`, they are what that guideline extracts from, such as whole stays.
    """
    path = Path(source)
    if schema is None:
        return _NotesOfPath(path, reading)
    return reading_from([path], task_for(schema).read(path, reading))


@overload
def read_gold(
    path: StrPath,
    guideline: EventGuideline | None = None,
    *,
    annotator: str | Sequence[str] = (),
    unfinished: bool = False,
) -> Iterator[Result]: ...
@overload
def read_gold(
    path: StrPath, guideline: Schema, *, annotator: str | Sequence[str] = (), unfinished: bool = False
) -> Iterator[Any]: ...
def read_gold(
    path: StrPath,
    guideline: Schema | None = None,
    *,
    annotator: str | Sequence[str] = (),
    unfinished: bool = False,
) -> Iterator[Any]:
    """Labelled notes, as results. Records and markup need their guideline.

    `annotator` and `unfinished` are for an annotation tool's export, as in `notespan convert`.
    """
    from notespan.guidelines import load_event_guideline
    from notespan.parsers import brat, gold, tools

    choice = tools.Choice.of(annotator, unfinished)
    if guideline is None or choice:
        events = None if guideline is None else load_event_guideline(guideline)
        results = gold.read_gold(path, events, brat.ResultMaker(events), choice)
    else:
        results = task_for(guideline).read_gold(Path(path))
    return reading_from([path, guideline_file(guideline)], results)


@overload
def score(gold: Scored, predicted: Iterable[Result[Any]], **options: Unpack[ScoreOptions]) -> Report: ...
@overload
def score(
    gold: Scored,
    predicted: Iterable[RecordResult[Any]],
    *,
    schema: Schema | None = None,
    bertscore: str | None = None,
    agreement: bool = False,
) -> RecordScores: ...
@overload
def score(gold: Scored | Truth, predicted: Scored | None = None, **options: Any) -> Any: ...
def score(gold: Scored | Truth, predicted: Scored | None = None, **options: Any) -> Any:
    """Events, records or patients against their gold, as `notespan score` does.

    A filled rating sheet goes alone.
    """
    from notespan import scoring
    from notespan.validation import is_validation

    sides: list[Any] = [Path(it) if isinstance(it, str | os.PathLike) else it for it in (gold, predicted)]
    if hasattr(gold, "columns"):
        sides[0] = sides[0].to_dict("records")
    sides = [side if side is None or isinstance(side, Path) else list(side) for side in sides]
    if is_validation(sides[0], sides[1], options.get("schema")):
        from notespan.validation.study import score_any

        return score_any(*sides, **options)
    if predicted is None:
        from notespan.tasks.ratings import score_ratings

        if options or not isinstance(sides[0], Path):
            raise UsageError("give both the gold and the predictions. Only a rating sheet is scored alone.")
        return score_ratings(sides[0])
    if not all(isinstance(it, BaseResult) for side in sides if isinstance(side, list) for it in side):
        raise UsageError("give a path, or an iterable of results. One result goes in a list.")
    task = task_to_score(sides[0], sides[1], options.pop("schema", None))
    return (task.score if task else scoring.score)(*sides, **options)
