"""A budgeted, resumable `Chat`, and the event loop that it lives on."""

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from notespan.errors import UsageError
from notespan.extractors.llm.chat import Chat, Reply, Request
from notespan.extractors.llm.pacing import seniority
from notespan.extractors.options import Options
from notespan.files import make_folder
from notespan.runs.chats import Metered, Remembering
from notespan.runs.stores import Replies

T = TypeVar("T")

REPLIES = "replies.db"
_THREAD = "notespan-requests"


class Session:
    """A `Chat` for code that is not async: `with open_chat(options) as chat: chat.run(work(chat))`."""

    def __init__(self, options: Options, replies: Replies | None, source: Chat | None = None) -> None:
        """`source` answers in place of the endpoint."""
        if "model" not in options:
            raise UsageError("this needs an LLM. Name one with --model.")
        self._tasks: set[asyncio.Task[Any]] = set()
        self._begun = count()
        self._loop = _background_loop()
        disconnect = None
        if source is None:
            from notespan.extractors.llm.client import OpenAIChat

            source = live = OpenAIChat(options)
            disconnect = live.close
        self.meter = Metered(source, options.get("token_budget"))
        self.memory = Remembering(self.meter, replies, options)
        self._wind_up = weakref.finalize(self, _wind_up, self._loop, self._tasks, disconnect, os.getpid())

    def close(self) -> None:
        """Cancel what is running, and disconnect."""
        self._wind_up()

    async def ask(self, request: Request) -> Reply:
        """Raises `Postponed` once the token budget is spent."""
        return await self.memory.ask(request)

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._tracked(work), self._loop)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        future = self.start(work)
        while not future.done():
            wait([future], timeout=0.5)  # on Windows, Ctrl-C cannot end a wait that has no timeout
        return future.result()

    async def _tracked(self, work: Awaitable[T]) -> T:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        seniority.set(next(self._begun))
        try:
            return await work
        finally:
            self._tasks.discard(task)


@contextmanager
def open_chat(options: Options, folder: Path | None = None) -> Iterator[Session]:
    """With a folder, replies are kept in it, so that the same work is never paid for twice."""
    if folder:
        make_folder(folder)
    with (
        closing(Replies(folder / REPLIES if folder else None)) as replies,
        closing(Session(options, replies)) as session,
    ):
        yield session


def _wind_up(
    loop: asyncio.AbstractEventLoop,
    tasks: set[asyncio.Task[Any]],
    disconnect: Callable[[], Awaitable[None]] | None,
    process: int,
) -> None:
    async def wind_up() -> None:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if disconnect:
            await disconnect()

    if process == os.getpid():  # a forked child has no loop thread, and the connections are its parent's
        done = asyncio.run_coroutine_threadsafe(wind_up(), loop)
        if threading.current_thread().name != _THREAD:  # the garbage collector may call from the loop itself
            with suppress(TimeoutError):
                done.result(timeout=5)


def _background_loop() -> asyncio.AbstractEventLoop:
    """A loop of our own, so that it makes no difference whether the caller has one, as a notebook does."""
    return _loop_of(os.getpid())


@cache
def _loop_of(_process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop
