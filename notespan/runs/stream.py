"""Results in the order of their notes, with only so many notes in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import islice

from notespan.model import Note, Result
from notespan.runs.engine import Engine


def stream(notes: Iterable[Note], engine: Engine) -> Iterator[Result]:
    notes = iter(notes)
    pending: deque[Future[list[Result]]] = deque()
    try:
        while batch := list(islice(notes, engine.batch_size)):
            pending.append(engine.submit(batch))
            while pending and (len(pending) >= engine.batches_ahead or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
