"""How many requests a server gets at once, and how long each is waited for."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from itertools import count

_STAGGER = 0.003
_LONGEST_STAGGER = 0.2


class Pace:
    """The limit halves when the server throttles, and grows back by one with each round of replies."""

    def __init__(self, most: int, timeout: float) -> None:
        self.limit = float(most)
        self._most = most
        self._timeout = timeout
        self._sending = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._paused_until = self._last_halved = -math.inf
        self._replies = 0
        self._started = count()

    @asynccontextmanager
    async def turn(self, *, urgent: bool) -> AsyncIterator[None]:
        """Wait for leave to send. A retry is urgent, so that old notes finish before new ones start."""
        leave = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if urgent else self._waiting.append)(leave)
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
                # Soon, not now: the caller may first have a throttle or a fatal error to report.
                asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        while self._waiting and self._sending < int(self.limit) and time.monotonic() >= self._paused_until:
            if not (leave := self._waiting.popleft()).cancelled():
                self._sending += 1
                leave.set_result(None)

    def replied(self) -> None:
        self._replies += 1
        self.limit = min(self._most, self.limit + 1 / self.limit)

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
