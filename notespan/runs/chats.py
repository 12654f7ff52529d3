"""Wrappers around a `Chat`. Extractors are deterministic, so these are all that resuming and budgets take."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil

from pydantic_core import to_json

from notespan.errors import NotespanError
from notespan.extractors.llm.chat import Chat, Reply, Request, Tokens
from notespan.extractors.options import Options
from notespan.runs.stores import Replies

OVER_BUDGET = "not sent: the token budget was spent"
NO_REPLY_YET = "waiting for a batch reply"
POSTPONED = (OVER_BUDGET, NO_REPLY_YET)
_TURNS_FOR_SIBLINGS = 20


class Postponed(NotespanError):
    """A request was not sent, so its note must wait for a later run. The message is the reason."""


def request_key(request: Request, options: Options) -> bytes:
    """Equal for requests that one complete reply serves."""
    model = [options.get(name) for name in ("model", "reasoning_effort", "instructor")]
    temperature = options.get("temperature", 0) if request.temperature is None else request.temperature
    asked = [request.schema, request.messages, request.max_tokens, request.sample]
    return hashlib.sha256(to_json([*model, float(temperature), *asked])).digest()[:16]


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


class Metered:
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


class Remembering:
    """Asks each request once: not again after a restart, and not for each of two identical notes."""

    def __init__(self, chat: Chat, replies: Replies | None, options: Options) -> None:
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


class Noting:
    """Keeps one note's exchanges."""

    def __init__(self, chat: Chat) -> None:
        self.exchanges: list[tuple[Request, Reply]] = []
        self._chat = chat

    async def ask(self, request: Request) -> Reply:
        reply = await self._chat.ask(request)
        self.exchanges.append((request, reply))
        return reply


class Deferring:
    """Sends nothing. `answer` gives a reply that came some other way, or else takes note of the request."""

    def __init__(self, answer: Callable[[Request], Reply | None]) -> None:
        self._answer = answer

    async def ask(self, request: Request) -> Reply:
        if reply := self._answer(request):
            return reply
        # Postponing cancels the note's other requests. Let them get here first, to share this round.
        for _ in range(_TURNS_FOR_SIBLINGS):
            await asyncio.sleep(0)
        raise Postponed(NO_REPLY_YET)
