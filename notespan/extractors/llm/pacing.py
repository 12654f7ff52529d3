"""How many requests a server gets at once, and how long each is waited for."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from heapq import heappop, heappush
from itertools import count

_STAGGER = 0.003
_LONGEST_STAGGER = 0.2
_FEW_SLOTS = 4
_TURNS_FOR_A_FOLLOW_UP = 30

seniority = ContextVar("seniority", default=0)
"""When the work that is asking began. The earliest goes first, while the server still has its prompt."""


class Pace:
    """The limit halves when the server throttles, and grows back by one with each round of replies."""

    def __init__(self, most: int, timeout: float) -> None:
        self.limit = float(most)
        self._most = self._ceiling = most
        self._timeout = timeout
        self._sending = 0
        self._waiting: list[tuple[int, int, asyncio.Future[None]]] = []
        self._paused_until = self._last_halved = -math.inf
        self._replies = 0
        self._arrived, self._started = count(), count()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for leave to send."""
        leave = asyncio.get_running_loop().create_future()
        heappush(self._waiting, (seniority.get(), next(self._arrived), leave))
        self._admit()
        try:
            await leave
            if not self._replies:
                # Requests that start together come back together, and then queue for our own CPU each round.
                await asyncio.sleep(_STAGGER * next(self._started) % _LONGEST_STAGGER)
            yield
        finally:
            if not leave.cancel() and not leave.cancelled():
                self._sending -= 1
                # Soon, not now: the caller may first have a throttle or a fatal error to report. With few
                # slots, its note's next request gets time to come. With many, that would cost throughput.
                self._admit_after(_TURNS_FOR_A_FOLLOW_UP if self._ceiling <= _FEW_SLOTS else 1)

    def _admit_after(self, turns: int) -> None:
        if turns:
            asyncio.get_running_loop().call_soon(self._admit_after, turns - 1)
        else:
            self._admit()

    def _admit(self) -> None:
        while self._waiting and self._sending < int(self.limit) and time.monotonic() >= self._paused_until:
            if not (leave := heappop(self._waiting)[-1]).cancelled():
                self._sending += 1
                leave.set_result(None)

    def replied(self) -> None:
        self._replies += 1
        self.limit = min(self._ceiling, self.limit + 1 / self.limit)

    def keep_to(self, slots: int) -> None:
        """More would only wait in the server's queue, where a note's next request cannot pass them."""
        self._ceiling = min(self._most, slots)
        self.limit = min(self.limit, self._ceiling)

    def throttled(self, sent_at: float, pause: float) -> None:
        now = time.monotonic()
        if sent_at > self._last_halved:  # requests that were out together count once
            self.limit = max(1, self.limit / 2)
            self._last_halved = now
        self._paused_until = max(self._paused_until, now + pause)
        # A timer may fire a tick of the clock early, which on Windows is 16 ms.
        asyncio.get_running_loop().call_later(pause + 0.02, self._admit)

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        """Raises TimeoutError, but not for time spent in the queue of a server that has a single slot."""
        loop = asyncio.get_running_loop()
        at_start = self._replies
        timer: asyncio.TimerHandle

        def check(at_last_check: int) -> None:
            nonlocal timer
            if at_last_check < self._replies < at_start + 2 * self._most:
                timer = loop.call_later(self._timeout, check, self._replies)
            else:
                limit.reschedule(loop.time())

        async with asyncio.timeout(None) as limit:
            timer = loop.call_later(self._timeout, check, at_start)
            try:
                yield
            finally:
                timer.cancel()


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
