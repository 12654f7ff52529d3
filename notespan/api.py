"""The public functions."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast, overload

from notespan.errors import UsageError
from notespan.extractors.options import Options, StrPath
from notespan.guidelines import EventGuideline, load_guideline
from notespan.model import Note, Result
from notespan.runs.engine import Engine, make_engine
from notespan.runs.stream import stream
from notespan.schemas.typed import typed_result

if TYPE_CHECKING:
    from notespan.schemas import sdoh, sdoh_n2c2, sdoh_pedshac

Schema = StrPath | EventGuideline
Notes = Iterable[str | Note]


@overload
def extract(text: str, schema: Literal["sdoh"], **options: Unpack[Options]) -> sdoh.Result: ...
@overload
def extract(text: str, schema: Literal["sdoh-n2c2"], **options: Unpack[Options]) -> sdoh_n2c2.Result: ...
@overload
def extract(
    text: str, schema: Literal["sdoh-pedshac"], **options: Unpack[Options]
) -> sdoh_pedshac.Result: ...
@overload
def extract(text: str, schema: Schema, **options: Unpack[Options]) -> Result[Any]: ...
def extract(text: str, schema: Schema, **options: Unpack[Options]) -> Result[Any]:
    """One note's result. Look at its `outcome`: a note that failed has no events either.

    `schema` is a built-in guideline's name, or the path of a YAML file or a BRAT `annotation.conf`.
    """
    guideline = load_guideline(schema)
    settings = tuple(
        (name, tuple(it) if isinstance(it, list) else it) for name, it in sorted(options.items())
    )
    (result,) = stream([Note("note", text)], _kept_engine(guideline, settings))
    return typed_result(result, guideline)


@lru_cache(maxsize=8)
def _kept_engine(guideline: EventGuideline, settings: tuple[tuple[str, Any], ...]) -> Engine:
    return make_engine(guideline, cast(Options, dict(settings)))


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
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Options]) -> Iterator[Result[Any]]: ...
def extract_many(notes: Notes, schema: Schema, **options: Unpack[Options]) -> Iterator[Result[Any]]:
    """Each note's result, in order, as it becomes ready. A bare text gets its position as its id."""
    if isinstance(notes, str):
        raise UsageError("extract_many takes several notes. Use extract for one, or read_notes for a path.")
    guideline = load_guideline(schema)
    numbered = (Note(str(index), it) if isinstance(it, str) else it for index, it in enumerate(notes))
    return (typed_result(result, guideline) for result in stream(numbered, make_engine(guideline, options)))


async def extract_many_async(
    notes: Notes, schema: Schema, **options: Unpack[Options]
) -> AsyncIterator[Result[Any]]:
    """`extract_many` for `async for`. It does not hold up the event loop."""
    results = await asyncio.to_thread(lambda: extract_many(notes, schema, **options))
    while result := await asyncio.to_thread(next, results, None):
        yield result
