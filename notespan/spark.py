"""From a Spark DataFrame of notes to a DataFrame of results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

from notespan.errors import UsageError, choices
from notespan.guidelines import EventGuideline, EventType, Guideline, Schema
from notespan.model import Note
from notespan.options import Keywords, Options
from notespan.parsers.notes.content import as_plain_text
from notespan.parsers.results import result_line
from notespan.runs.engine import with_kept_engine
from notespan.tasks import task_for

if TYPE_CHECKING:
    from pyarrow import RecordBatch
    from pyspark.sql import DataFrame

_ADDED = ("outcome", "reason", "result")
_TEXT = "notespan_text"
_SPAN = "struct<start: int, end: int, text: string, match: string>"
_MENTION = f"{_SPAN.removesuffix('>')}, type: string, nth: int>"
_RELATIONS = (
    f"relations array<struct<type: string, source: {_MENTION}, target: {_MENTION}, confidence: double>>"
)


def extract(
    notes: DataFrame,
    schema: Schema,
    *,
    id_column: str = "id",
    text_column: str = "text",
    keep_columns: Sequence[str] = (),
    text: bool = False,
    **keywords: Unpack[Keywords],
) -> DataFrame:
    """One row for each note: its id and kept columns as they were, `outcome`, `reason` and `result`.

    `result` is the note's JSONL line, with its whole text only if `text` is set. An events guideline also
    gives `events`, an array of structs, and likewise `relations` if it has any.
    """
    from pyspark.sql import functions
    from pyspark.sql.types import StringType, StructField, StructType

    task = task_for(schema)
    if (options := task.options(keywords)).token_budget:
        raise UsageError("workers cannot share a token_budget. Try a part of the notes first, with limit().")
    kept = list(dict.fromkeys(_column_name(notes, name) for name in (id_column, *keep_columns)))
    guideline = task.guideline
    typed = ["events", *["relations"] * bool(getattr(guideline, "relations", None))]
    if clash := {name.lower() for name in kept} & {*_ADDED, *typed}:
        raise UsageError(f"the results have a column {min(clash)!r} of their own. Rename yours first.")
    given = notes.select(
        *(notes[_quoted(name)] for name in kept),
        notes[_quoted(_column_name(notes, text_column))].cast("string").alias(_TEXT),
    )
    columns = StructType([*given.schema.fields[:-1], *(StructField(name, StringType()) for name in _ADDED)])
    results = given.mapInArrow(partial(_extract_partition, guideline, options, text), columns)
    if not isinstance(guideline, EventGuideline):
        return results
    events = functions.from_json("result", _events_type(guideline.events.values()))["events"]
    results = results.withColumn("events", events)
    if guideline.relations:
        relations = functions.from_json("result", _RELATIONS)["relations"]
        results = results.withColumn("relations", functions.coalesce(relations, functions.array()))
    return results


def _column_name(notes: DataFrame, name: str) -> str:
    """In any letter case, as Spark itself takes it."""
    for column in notes.columns:
        if column.lower() == name.lower():
            return column
    raise UsageError(choices("column", name, notes.columns))


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _events_type(types: Iterable[EventType]) -> str:
    """One struct serves every event type. An argument that a type lacks is null."""
    kinds: dict[str, set[str]] = {}
    for event_type in types:
        for name, argument in event_type.arguments.items():
            spans = f"array<{_MENTION if argument.events else _SPAN}>"
            kind = f"struct<label: string, span: {_SPAN}>" if argument.labels else spans
            kinds.setdefault(name, set()).add(kind)
    # A name that is a label in one type and spans in another stays JSON.
    arguments = [f"{_quoted(name)}: {min(it) if len(it) == 1 else 'string'}" for name, it in kinds.items()]
    fields = ["type: string", f"trigger: {_SPAN}", "confidence: double", *arguments]
    return f"events array<struct<{', '.join(fields)}>>"


def _extract_partition(
    guideline: Guideline, options: Options, text: bool, batches: Iterable[RecordBatch]
) -> Iterator[RecordBatch]:
    import pyarrow

    for batch in batches:
        ids, texts = batch.column(0).to_pylist(), batch.column(_TEXT).to_pylist()
        notes = (
            as_plain_text(
                Note(str(note_id), content or "", problem="the text is null" if content is None else None)
            )
            for note_id, content in zip(ids, texts, strict=True)
        )
        rows = [
            (result.outcome, result.reason, result_line(result, text).rstrip())
            for result in with_kept_engine(notes, task_for(guideline), options)
        ]
        added = [
            pyarrow.array([row[index] for row in rows], pyarrow.string()) for index in range(len(_ADDED))
        ]
        yield pyarrow.RecordBatch.from_arrays(
            [*batch.columns[:-1], *added], [*batch.schema.names[:-1], *_ADDED]
        )
