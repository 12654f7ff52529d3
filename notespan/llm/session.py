"""A budgeted, resumable `Chat`, and the event loop that it lives on."""

import asyncio
import hashlib
import os
import threading
import weakref
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import to_json

from notespan.errors import UsageError
from notespan.files import make_folder
from notespan.llm.cache import ReplyStore
from notespan.llm.chat import Chat, Postponed, Reply, Request, Tokens, Work, current_work
from notespan.options import Options

OVER_BUDGET = "not sent: the token budget was spent"
NO_REPLY_YET = "waiting for a batch reply"
OUTDATED = "not extracted: the guideline or the local model has changed since this run began"
POSTPONED = (OVER_BUDGET, NO_REPLY_YET, OUTDATED)
T = TypeVar("T")

REPLIES = "replies.db"
_THREAD = "notespan-requests"


@dataclass
class Usage:
    requests: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    models: Counter[str] = field(default_factory=Counter)
    """Replies by the model that the server says gave them."""

    def add(self, reply: Reply) -> None:
        self.requests += 1
        self.tokens = self.tokens.plus(reply.tokens)
        if reply.model:
            self.models[reply.model] += 1

    def plus(self, other: "Usage") -> "Usage":
        models = self.models + other.models.copy()  # copied, as another thread may be counting
        return Usage(self.requests + other.requests, self.tokens.plus(other.tokens), models)


class BudgetedChat:
    """Counts what is spent, and postpones every request from the first that the budget cannot cover."""

    def __init__(self, chat: Chat, budget: int | None) -> None:
        self.usage = Usage()
        self._chat = chat
        self._budget = budget
        self._exhausted = False
        self._spent = self._reserved = self._estimated = 0
        self._settled = asyncio.Event()

    async def ask(self, request: Request) -> Reply:
        if not self._budget:
            reply = await self._chat.ask(request)
        else:
            reply = await self._within_budget(request, self._budget)
        self.usage.add(reply)
        return reply

    async def _within_budget(self, request: Request, budget: int) -> Reply:
        estimate = max(1, request.estimated_tokens)
        cost = await self._reserve(estimate, request.max_tokens, budget)
        try:
            reply = await self._chat.ask(request)
            if reply.text or reply.tokens.input:
                self._spent += reply.tokens.input + reply.tokens.output or estimate + len(reply.text) // 4
                self._estimated += estimate
            return reply
        finally:
            self._reserved -= cost
            self._settled.set()

    async def _reserve(self, estimate: int, room: int, budget: int) -> int:
        """Nothing is postponed while a request is out: that would cancel a reply that is being paid for."""
        while not self._exhausted:
            # Replies tell what a request costs for its size. Until one has, suppose the worst.
            cost = ceil(estimate * self._spent / self._estimated) if self._estimated else 2 * estimate + room
            the_first = not (self._reserved or self._spent) and estimate <= budget
            if the_first or self._spent + self._reserved + cost <= budget:
                self._reserved += cost
                return cost
            if self._reserved:
                self._settled.clear()
                await self._settled.wait()
            else:
                self._exhausted = True
        raise Postponed(OVER_BUDGET)


def request_key(request: Request, options: Options) -> bytes:
    """Equal for requests that one complete reply serves."""
    model = [options.model, options.reasoning_effort, options.instructor]
    temperature = (options.temperature or 0) if request.temperature is None else request.temperature
    asked = [request.schema, request.messages, request.max_tokens, request.sample]
    if options.seed is not None:
        asked.append(options.seed)
    return hashlib.sha256(to_json([*model, float(temperature), *asked])).digest()[:16]


class CachedChat:
    """Asks each request once: not again after a restart, and not for each of two identical notes."""

    def __init__(self, chat: Chat, replies: ReplyStore | None, options: Options) -> None:
        self._chat = chat
        self._replies = replies
        self._options = options
        self._out: dict[bytes, asyncio.Future[Reply | None]] = {}

    async def ask(self, request: Request) -> Reply:
        key = request_key(request, self._options)
        while key in self._out:
            if shared := await asyncio.shield(self._out[key]):
                return shared
        reply = self._replies.get(key) if self._replies else None
        if reply:
            return reply
        self._out[key] = asyncio.get_running_loop().create_future()
        try:
            reply = await self._chat.ask(request)
            if self._replies and reply.status != "failed":
                self._replies.put(key, reply)
            return reply
        finally:
            self._out.pop(key).set_result(reply)

    def forget(self, request: Request) -> None:
        if self._replies:
            self._replies.forget(request_key(request, self._options))


class RecordingChat:
    """Keeps one note's exchanges."""

    def __init__(self, chat: Chat) -> None:
        self.exchanges: list[tuple[Request, Reply]] = []
        self._chat = chat

    async def ask(self, request: Request) -> Reply:
        reply = await self._chat.ask(request)
        self.exchanges.append((request, reply))
        return reply


class DeferredChat:
    """Sends nothing. `answer` gives a reply that came some other way, or else takes note of the request."""

    def __init__(self, answer: Callable[[Request], Reply | None], reason: str = NO_REPLY_YET) -> None:
        self._answer = answer
        self._reason = reason

    async def ask(self, request: Request) -> Reply:
        if reply := self._answer(request):
            return reply
        raise Postponed(self._reason)


class Session:
    """A `Chat` for code that is not async: `with open_chat(options) as chat: chat.run(work(chat))`."""

    def __init__(self, options: Options, replies: ReplyStore | None, source: Chat | None = None) -> None:
        """`source` answers in place of the endpoint."""
        if not options.model:
            raise UsageError("this needs an LLM. Name one with --model.")
        self._tasks: set[asyncio.Task[Any]] = set()
        self._begun = count()
        self._loop = background_loop()
        disconnect = None
        if source is None:
            from notespan.llm.client import OpenAIChat

            source = live = OpenAIChat(options)
            disconnect = live.close
        self.meter = BudgetedChat(source, options.token_budget)
        self.memory = CachedChat(self.meter, replies, options)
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
        current_work.set(Work(next(self._begun), task))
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
        closing(ReplyStore(folder / REPLIES if folder else None)) as replies,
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


def background_loop() -> asyncio.AbstractEventLoop:
    """A loop of our own, so that it makes no difference whether the caller has one, as a notebook does."""
    return _loop_of(os.getpid())


@cache
def _loop_of(_process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop
