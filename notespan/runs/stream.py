"""Notes through an engine, with only so many in memory."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from queue import Empty, Queue, SimpleQueue

from notespan.model import AnyResult, Note
from notespan.runs.engine import Engine, Fuse

Arrivals = Iterable[Note | None]
"""None says that no note is ready just now, so results need not wait for the next one."""

_Batch = tuple[list[Note], Future[list[AnyResult]]]

MOMENT = 0.02
_MOST_BEHIND = 4096
_MOST_TEXT_BEHIND = 50_000_000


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
    fuse = Fuse()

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
