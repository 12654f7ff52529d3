"""One face for both engines: hand in notes, and get their results later. A note's trouble stays its own."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from notespan.errors import EndpointError, NotespanError
from notespan.extractors.llm.chat import Chat, Reply, Request
from notespan.extractors.options import CONCURRENCY, Options
from notespan.guidelines import Guideline
from notespan.model import AnyResult, Note
from notespan.parsers.notes.options import SIZE_LIMIT, TOO_LARGE
from notespan.runs.chats import POSTPONED, Noting, Postponed, Usage
from notespan.runs.choosing import llm_extractor, offline_extractor
from notespan.runs.session import Session
from notespan.runs.stores import Replies

_FAILURES_TO_STOP = 50


class Engine(ABC):
    batch_size: int
    """The most notes to hand in at once."""
    capacity: int
    """The most notes to have under way."""
    fingerprint: str | None = None
    """Of the weights, if the model is a local one."""

    @abstractmethod
    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]: ...

    def start(self, replies: Replies | None, source: Chat | None = None) -> Session | None:
        """Call before handing in notes. An LLM's replies are kept in `replies`, and come from `source`."""
        return None

    @contextmanager
    def running(self, replies: Replies | None, source: Chat | None = None) -> Iterator[Usage]:
        if session := self.start(replies, source):
            with closing(session):
                yield session.meter.usage
        else:
            yield Usage()


def make_engine(guideline: Guideline, options: Options) -> Engine:
    return LlmEngine(guideline, options) if "model" in options else OfflineEngine(guideline, options)


class OfflineEngine(Engine):
    batch_size = capacity = 16

    def __init__(self, guideline: Guideline, options: Options) -> None:
        self._guideline = guideline
        self._extractor = offline_extractor(guideline, options)
        self.fingerprint = self._extractor.fingerprint

    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]:
        problems = list(map(problem_with, notes))
        results = iter(self._extract([note for note, it in zip(notes, problems, strict=True) if not it]))
        done: Future[list[AnyResult]] = Future()
        done.set_result(
            [
                _failed(self._guideline, note, problem) if problem else next(results)
                for note, problem in zip(notes, problems, strict=True)
            ]
        )
        return done

    def _extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]:
        try:
            return self._extractor.extract(notes) if notes else []
        except (NotespanError, OSError):
            raise
        except Exception as error:
            if len(notes) == 1:
                return [_failed(self._guideline, notes[0], describe_fault(error))]
        return [result for note in notes for result in self._extract([note])]


class LlmEngine(Engine):
    batch_size = 1

    def __init__(self, guideline: Guideline, options: Options) -> None:
        # Enough that a request is always ready when a slot frees, even while some notes wait to retry.
        self.capacity = 4 * options.get("concurrency", CONCURRENCY)
        self._guideline = guideline
        self._options = options
        self._extractor = llm_extractor(guideline, options)

    def start(self, replies: Replies | None, source: Chat | None = None) -> Session:
        self._session = Session(self._options, replies, source)
        return self._session

    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]:
        return self._session.start(self._extract_each(notes))

    async def _extract_each(self, notes: Sequence[Note]) -> list[AnyResult]:
        return [await self._extract(note) for note in notes]

    async def _extract(self, note: Note) -> AnyResult:
        if problem := problem_with(note):
            return _failed(self._guideline, note, problem)
        chat = Noting(self._session)
        try:
            result = await self._extractor.extract(note, chat)
        except Postponed as postponed:
            return _failed(self._guideline, note, str(postponed))
        except (NotespanError, OSError):
            raise
        except Exception as error:
            return _failed(self._guideline, note, describe_fault(error))
        if result.outcome in ("failed", "partial"):
            for request in _to_ask_again(chat.exchanges, result):
                self._session.memory.forget(request)
        return result


def _to_ask_again(exchanges: Sequence[tuple[Request, Reply]], result: AnyResult) -> list[Request]:
    """What let the note down, which the next try would only replay. If no reply shows a fault, any may."""
    suspects = [it for it in exchanges if it[1].status != "ok" or it[0].second_chance]
    blamed = suspects if suspects and result.outcome == "partial" else exchanges
    return [request for request, reply in blamed if reply.status in ("ok", "cut_off", "too_long")]


def problem_with(note: Note) -> str | None:
    """Why no extractor may see the note."""
    if note.problem:
        return note.problem
    try:
        size = max(len(part.text.encode()) for part in (note, *note.parts))
    except UnicodeEncodeError:
        return "the note is not valid Unicode: it holds half of a surrogate pair"
    return TOO_LARGE if size > SIZE_LIMIT else None


def _failed(guideline: Guideline, note: Note, reason: str) -> AnyResult:
    if problem_with(note):
        note = replace(note, text="", parts=())
    return guideline.result(note, outcome="failed", reason=reason)


def describe_fault(error: Exception) -> str:
    """An error's message may quote the note. Its type and place are enough for a bug report."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"a fault in notespan: {type(error).__name__} at {Path(place.filename).name}:{place.lineno}"


class Fuse:
    """Stops a run in which every note fails, whatever the cause."""

    def __init__(self) -> None:
        self._in_a_row = 0

    def watch(self, note: Note, result: AnyResult) -> None:
        if result.outcome != "failed":
            self._in_a_row = 0
        elif result.reason not in POSTPONED and not problem_with(note):
            self._in_a_row += 1
            if self._in_a_row == _FAILURES_TO_STOP:
                raise EndpointError(f"{self._in_a_row} notes in a row failed. The last: {result.reason}.")
