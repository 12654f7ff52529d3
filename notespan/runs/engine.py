"""Notes through an extractor, with only so many in memory. A note's trouble stays its own."""

import os
import sys
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, reduce
from pathlib import Path
from queue import Empty, Queue, SimpleQueue

from notespan.errors import EndpointError, NotespanError
from notespan.files import walk
from notespan.guidelines import Guideline
from notespan.llm.cache import ReplyStore
from notespan.llm.chat import Chat, Postponed, Reply, Request, Tokens
from notespan.llm.session import OUTDATED, POSTPONED, RecordingChat, Session, Usage
from notespan.llm.wire import REJECTED
from notespan.model import AnyResult, Note
from notespan.options import Options
from notespan.parsers.notes.content import is_blank
from notespan.parsers.notes.options import BLANK, OTHER_LANGUAGE, SIZE_LIMIT, TOO_LARGE
from notespan.runs.job import Summary
from notespan.tasks import AnyTask, task_for

_FAILURES_TO_STOP = 50
REJECTIONS_TO_STOP = 10
Arrivals = Iterable[Note | None]
"""None says that no note is ready just now, so results need not wait for the next one."""

_Batch = tuple[list[Note], Future[list[AnyResult]]]

MOMENT = 0.02
_MOST_BEHIND = 4096
_MOST_TEXT_BEHIND = 50_000_000


class Engine(ABC):
    batch_size: int
    """The most notes to hand in at once."""
    capacity: int
    """The most notes to have under way."""
    fingerprint: str | None = None
    """Of the weights, if the model is a local one."""

    @abstractmethod
    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]: ...

    def start(self, replies: ReplyStore | None, source: Chat | None = None) -> Session | None:
        """Call before handing in notes. An LLM's replies are kept in `replies`, and come from `source`."""
        return None

    @contextmanager
    def running(self, replies: ReplyStore | None, source: Chat | None = None) -> Iterator[Usage]:
        if session := self.start(replies, source):
            with closing(session):
                yield session.meter.usage
        else:
            yield Usage()


def make_engine(task: AnyTask, options: Options) -> Engine:
    task.linker  # noqa: B018  So that a missing vocabulary is refused before any work
    return LlmEngine(task, options) if options.model else OfflineEngine(task, options)


class OfflineEngine(Engine):
    batch_size = capacity = 16

    def __init__(self, task: AnyTask, options: Options) -> None:
        self._guideline = task.guideline
        self._completed = task.completed
        self._extractor = task.offline_extractor(options)
        self.fingerprint = self._extractor.fingerprint

    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]:
        problems = list(map(problem_with, notes))
        results = iter(self._extract([note for note, it in zip(notes, problems, strict=True) if not it]))
        return _ready(
            _failed(self._guideline, note, problem) if problem else next(results)
            for note, problem in zip(notes, problems, strict=True)
        )

    def _extract(self, notes: Sequence[Note]) -> Sequence[AnyResult]:
        try:
            return list(map(self._completed, self._extractor.extract(notes))) if notes else []
        except (NotespanError, OSError):
            raise
        except Exception as error:
            if len(notes) == 1:
                return [_failed(self._guideline, notes[0], describe_fault(error))]
        return [result for note in notes for result in self._extract([note])]


class IdleEngine(Engine):
    """Stands in for a model that is gone, so that the run which it began can be written out."""

    batch_size = capacity = 16

    def __init__(self, guideline: Guideline) -> None:
        self._guideline = guideline

    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]:
        return _ready(_failed(self._guideline, note, problem_with(note) or OUTDATED) for note in notes)


def _ready(results: Iterable[AnyResult]) -> Future[list[AnyResult]]:
    done: Future[list[AnyResult]] = Future()
    done.set_result(list(results))
    return done


class LlmEngine(Engine):
    batch_size = 1

    def __init__(self, task: AnyTask, options: Options) -> None:
        # Enough that a request is always ready when a slot frees, even while some notes wait to retry.
        self.capacity = 4 * options.concurrency
        self._guideline = task.guideline
        self._options = options
        self._completed = task.completed
        self._linker = task.linker
        self._extractor = task.llm_extractor(options)

    def start(self, replies: ReplyStore | None, source: Chat | None = None) -> Session:
        self._session = Session(self._options, replies, source)
        return self._session

    def submit(self, notes: Sequence[Note]) -> Future[list[AnyResult]]:
        return self._session.start(self._extract_each(notes))

    async def _extract_each(self, notes: Sequence[Note]) -> list[AnyResult]:
        return [await self._extract(note) for note in notes]

    async def _extract(self, note: Note) -> AnyResult:
        if problem := problem_with(note):
            return _failed(self._guideline, note, problem)
        chat = RecordingChat(self._session)
        try:
            result: AnyResult = self._completed(await self._extractor.extract(note, chat))
            if self._linker:
                result = await self._linker.chosen(result, chat)
        except Postponed as postponed:
            return _failed(self._guideline, note, str(postponed))
        except (NotespanError, OSError):
            raise
        except Exception as error:
            return _failed(self._guideline, note, describe_fault(error))
        if result.outcome in ("failed", "partial"):
            for request in _to_ask_again(chat.exchanges, result):
                self._session.memory.forget(request)
        spent = reduce(Tokens.plus, (reply.tokens for _, reply in chat.exchanges), Tokens())
        result.tokens = {name: count for name, count in spent._asdict().items() if count}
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
    if not note.parts and is_blank(note.text):
        return BLANK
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


class FailureLimit:
    """Stops a run in which every note fails, whatever the cause."""

    def __init__(self, *, resumed: bool = False) -> None:
        """A run that is given again is patient, since the user has seen why the server rejects its notes."""
        self._in_a_row = 0
        self._all_rejected = not resumed

    def watch(self, note: Note, result: AnyResult) -> None:
        if result.outcome != "failed":
            self._in_a_row, self._all_rejected = 0, False
        elif (
            result.reason not in POSTPONED
            and OTHER_LANGUAGE not in str(result.reason)
            and not problem_with(note)
        ):
            self._in_a_row += 1
            self._all_rejected &= str(result.reason).startswith(REJECTED)
            if self._in_a_row >= (REJECTIONS_TO_STOP if self._all_rejected else _FAILURES_TO_STOP):
                raise EndpointError(f"{self._in_a_row} notes in a row failed. The last: {result.reason}.")


def completed(notes: Arrivals, engine: Engine) -> Iterator[tuple[Note, AnyResult]]:
    """Each note with its result, as it finishes. A slow note holds up no other."""
    finished: SimpleQueue[_Batch] = SimpleQueue()
    under_way = 0

    def take() -> Iterator[tuple[Note, AnyResult]]:
        nonlocal under_way
        batch, future = _next(finished)
        under_way -= len(batch)
        return zip(batch, future.result(), strict=True)

    for batch in _batches(notes, engine.batch_size):
        if batch:
            under_way += len(batch)
            _submit(engine, batch, finished)
        while under_way >= engine.capacity or not finished.empty():
            yield from take()
    while under_way:
        yield from take()


def stream(notes: Arrivals, engine: Engine, stopped: threading.Event | None = None) -> Iterator[AnyResult]:
    """The results in the order of their notes. Work goes on for some thousands of notes past a slow one.

    Another thread can end it by setting `stopped`.
    """
    finished: SimpleQueue[_Batch] = SimpleQueue()
    line: deque[_Batch] = deque()
    under_way = text_held = 0
    fuse = FailureLimit()

    def take() -> Iterator[AnyResult]:
        nonlocal under_way, text_held
        batch, future = _next(finished, stopped)
        under_way -= len(batch)
        future.result()  # an error stops the run now, not when its note's turn comes
        while line and line[0][1].done():
            batch, future = line.popleft()
            text_held -= _size(batch)
            for note, result in zip(batch, future.result(), strict=True):
                yield result
                fuse.watch(note, result)

    try:
        for batch in _batches(notes, engine.batch_size):
            if stopped and stopped.is_set():
                return
            if batch:
                under_way += len(batch)
                text_held += _size(batch)
                line.append(_submit(engine, batch, finished))
            while (
                not finished.empty()
                or under_way >= engine.capacity
                or len(line) >= max(_MOST_BEHIND, engine.capacity)
                or text_held > _MOST_TEXT_BEHIND
            ):
                yield from take()
        while line:
            yield from take()
    finally:
        for _, future in line:
            future.cancel()


def _submit(engine: Engine, notes: list[Note], finished: SimpleQueue[_Batch]) -> _Batch:
    future = engine.submit(notes)
    future.add_done_callback(lambda done: finished.put((notes, done)))
    return notes, future


def _next(finished: SimpleQueue[_Batch], stopped: threading.Event | None = None) -> _Batch:
    while not (stopped and stopped.is_set()):
        try:
            return finished.get(timeout=0.5)  # on Windows, Ctrl-C cannot end a wait that has no timeout
        except Empty:
            continue
    raise CancelledError


def _size(notes: list[Note]) -> int:
    return sum(len(part.text) for note in notes for part in (note, *note.parts))


def _batches(notes: Arrivals, largest: int) -> Iterator[list[Note]]:
    """The first is one note, so that a result comes soon. A batch does not wait for a source that is slow."""
    batch: list[Note] = []
    size = 1
    began = time.monotonic()
    for note in notes:
        if note:
            batch.append(note)
        if not note or len(batch) == size or time.monotonic() - began > MOMENT:
            yield batch
            batch, size, began = [], min(2 * size, largest), time.monotonic()
    yield batch


def as_they_arrive(notes: Iterable[Note]) -> Arrivals:
    """Reads a source that may block, such as a pipe, in a thread of its own."""
    arrived: Queue[Note | BaseException] = Queue(maxsize=64)

    def read() -> None:
        # Held so that Python does not close it on exit: it aborts if this thread is still reading.
        _stdin = sys.stdin
        try:
            for note in notes:
                arrived.put(note)
            arrived.put(StopIteration())
        except BaseException as error:
            arrived.put(error)

    threading.Thread(target=read, name="notespan-reader", daemon=True).start()
    while True:
        try:
            item = arrived.get(timeout=MOMENT)
        except Empty:
            yield None
            continue
        if isinstance(item, StopIteration):
            return
        if isinstance(item, BaseException):
            raise item
        yield item


def with_fresh_engine(
    notes: Arrivals, engine: Engine, summary: Summary, stopped: threading.Event | None = None
) -> Generator[AnyResult]:
    """A run with no folder. Its replies are held in memory, and `summary` counts how it goes."""
    with closing(ReplyStore()) as replies, engine.running(replies) as summary.usage:
        yield from summary.tally.counting(stream(notes, engine, stopped))


def with_kept_engine(notes: Iterable[Note], task: AnyTask, options: Options) -> Iterator[AnyResult]:
    """So that a loop or a Spark worker loads its model and connects only once. No reply is kept."""
    paths = (*options.paths, *(path for it in task.guideline.vocabularies.values() for path in it.paths))
    files = tuple(_state(file) for path in paths for file in _files_of(path))
    # The endpoint, its key, its proxy and its certificates may all come from the environment.
    environment = hash(frozenset(os.environ.items())) if options.model else None
    try:
        yield from stream(notes, _engine(task.guideline, options, files, environment, os.getpid()))
    except EndpointError:
        _engine.cache_clear()  # the next call may have a better key, or a server that is up
        raise


def _files_of(path: Path) -> Iterable[Path]:
    """An .ann file is read with its text, and ArchEHR-QA's XML with its key."""
    if path.is_dir():
        return walk(path)
    if path.is_file() and path.suffix.lower() in (".ann", ".a1", ".a2", ".xml", ".json"):
        return (it for it in path.parent.iterdir() if it.stem == path.stem or it.suffix in (".xml", ".json"))
    return [path]


def _state(file: Path) -> object:
    with suppress(OSError):
        found = file.stat()
        return file.absolute(), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


@lru_cache(maxsize=8)
def _engine(guideline: Guideline, options: Options, *_identity: object) -> Engine:
    engine = make_engine(task_for(guideline), options)
    engine.start(None)
    return engine
