"""One face for both engines: hand in notes, and get their results later."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cache
from typing import Protocol

from notespan.extractors.choosing import llm_extractor, offline_extractor
from notespan.extractors.options import Options
from notespan.guidelines import EventGuideline
from notespan.model import Note, Result


class Engine(Protocol):
    batch_size: int
    """How many notes to hand in at once."""
    batches_ahead: int
    """How many batches to hand in before waiting for the first."""

    def submit(self, notes: Sequence[Note]) -> Future[list[Result]]: ...


def make_engine(guideline: EventGuideline, options: Options) -> Engine:
    return LlmEngine(guideline, options) if "model" in options else LocalEngine(guideline, options)


class LocalEngine:
    batch_size = 16
    batches_ahead = 1

    def __init__(self, guideline: EventGuideline, options: Options) -> None:
        self._extractor = offline_extractor(guideline, options)

    def submit(self, notes: Sequence[Note]) -> Future[list[Result]]:
        done: Future[list[Result]] = Future()
        done.set_result(list(self._extractor.extract(notes)))
        return done


class LlmEngine:
    batch_size = 1

    def __init__(self, guideline: EventGuideline, options: Options) -> None:
        from notespan.extractors.llm.client import OpenAIChat

        self.batches_ahead = 16 * options.get("concurrency", 8)
        self._extractor = llm_extractor(guideline, options)
        self._chat = OpenAIChat(options)

    def submit(self, notes: Sequence[Note]) -> Future[list[Result]]:
        return asyncio.run_coroutine_threadsafe(self._extract(notes), _background_loop())

    async def _extract(self, notes: Sequence[Note]) -> list[Result]:
        return [await self._extractor.extract(note, self._chat) for note in notes]


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """A loop of our own, so that it makes no difference whether the caller has one, as a notebook does."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="notespan", daemon=True).start()
    return loop
