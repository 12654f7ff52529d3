"""Chat over any OpenAI-compatible endpoint, live: how many requests go at once, and what is tried again."""

import asyncio
import math
import random
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from heapq import heappop, heappush
from itertools import count
from typing import Any

import aiohttp
import openai
from pydantic_core import from_json, to_json

from notespan.errors import EndpointError
from notespan.llm.chat import Reply, Request, Tokens, Work, current_work
from notespan.llm.dialect import Dialect, request_body
from notespan.llm.endpoint import Endpoint
from notespan.llm.wire import Response, in_light_of, read_response
from notespan.options import Options

_STAGGER = 0.003
_LONGEST_STAGGER = 0.2
_FEW_SLOTS = 4
_SECONDS_FOR_A_FOLLOW_UP = 0.1

FIRST_BACKOFF = 0.25
_LONGEST_BACKOFF = 30
_TRIES = 6
_THROTTLED_TRIES = 50
_LONGEST_THROTTLE = 600
_SECONDS_FOR_SLOTS = 5
# In place of an HTTP status.
_UNREACHABLE, _DROPPED, _TIMED_OUT = -1, -2, -3
_SETBACK = {_TIMED_OUT: _TRIES / 2, 429: _TRIES / _THROTTLED_TRIES}
"""How many of a request's tries a failure uses up, where that is not one."""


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
        self._held: tuple[int, asyncio.TimerHandle] | None = None
        self._arrived, self._started = count(), count()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for leave to send."""
        leave = asyncio.get_running_loop().create_future()
        work = current_work.get(Work(0))
        heappush(self._waiting, (work.number, next(self._arrived), leave))
        if not self._held or work.number <= self._held[0]:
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
                self._release(work)

    def _release(self, work: Work) -> None:
        """With few slots, one is held until its work asks again or ends. With many, that costs throughput."""
        loop = asyncio.get_running_loop()
        overtakes = self._waiting and self._waiting[0][0] > work.number
        if work.task and overtakes and self._ceiling <= _FEW_SLOTS and not self._held:
            self._held = work.number, loop.call_later(_SECONDS_FOR_A_FOLLOW_UP, self._admit)
            work.task.add_done_callback(lambda _: self._admit())
        else:
            loop.call_soon(self._admit)  # not now: the caller may first have a throttle or an error to report

    def _admit(self) -> None:
        if self._held:
            self._held[1].cancel()
            self._held = None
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


class OpenAIChat:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._endpoint = Endpoint.of(options)
        self._client = self._endpoint.connect(options)
        self._credential = self._endpoint.credential(options)
        self._url = self._endpoint.chat_url(options.model)
        self._dialect = Dialect.guess(options, self._endpoint)
        self._pace = Pace(options.concurrency, options.timeout)
        self._reached = self._served = False
        self._slots_known = "concurrency" in options.given
        # These two never cut a prompt silently.
        self._window_over = math.inf if self._endpoint.openai or self._endpoint.azure else 0
        self._timeouts_in_a_row = 0
        self._throttled_since: float | None = None
        self._fatal: str | None = None

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request) -> Reply:
        try:
            return await self._ask(request)
        except EndpointError as error:
            self._fatal = str(error)
            raise

    async def _ask(self, request: Request) -> Reply:
        tokens = Tokens()
        setbacks = 0.0
        for attempt in count():
            async with self._pace.turn():
                if self._fatal:
                    raise EndpointError(self._fatal)
                dialect, sent_at = self._dialect, time.monotonic()
                limit = dialect.limit(request, self._options)
                response, wait = await self._post(to_json(request_body(request, self._options, dialect)))
                if response.from_llama_cpp and not self._slots_known:
                    await self._learn_slots()
            tokens = tokens.plus(response.reply.tokens)
            if response.reply.status == "cut_off" and len(response.reply.text) < (limit or 0):
                response = replace(response, reasoned=True)  # something unseen used up the limit
            self._dialect = self._dialect.mended(response, self._options).informed(response)
            setbacks += _SETBACK.get(response.status, 1)
            if dialect.mended(response, self._options) != dialect and setbacks < _TRIES:
                continue
            self._check_server(response, wait, last_try=setbacks >= _TRIES)
            if not response.passing or setbacks >= _TRIES:
                break
            backoff = min(FIRST_BACKOFF * 2**attempt, _LONGEST_BACKOFF) * random.uniform(0.5, 1)
            if response.status == 429:
                self._pace.throttled(sent_at, wait or backoff)
            else:
                await asyncio.sleep(min(wait or backoff, _LONGEST_THROTTLE))
        # The last try's own count says how much was read, and the sum of all says what was spent.
        reply = in_light_of(request, response.reply, self._window_over)
        self._window_over = max(self._window_over, response.reply.tokens.input - 2)
        return replace(reply, tokens=tokens) if attempt else reply

    async def _learn_slots(self) -> None:
        """llama.cpp says how many requests it works on at once, unless a gateway hides that."""
        self._slots_known = True
        url = f"{self._endpoint.url.removesuffix('/v1')}/props"
        with suppress(openai.APIError, aiohttp.ClientError, TimeoutError, LookupError, TypeError, ValueError):
            async with asyncio.timeout(_SECONDS_FOR_SLOTS):
                found = await self._client.get(url, cast_to=bytes)
            self._pace.keep_to(int(from_json(found)["total_slots"]) or self._options.concurrency)

    async def _post(self, body: bytes) -> tuple[Response, float | None]:
        """The response, and how long it asks us to wait. The SDK's errors hold the note, so none gets out."""
        headers: Mapping[str, str] = {}
        try:
            async with self._pace.deadline():
                status, content = 200, await self._client.post(self._url, content=body, cast_to=bytes)
        except openai.APIStatusError as error:
            status, content, headers = error.status_code, error.response.content, error.response.headers
        except TimeoutError:
            return _no_answer(_TIMED_OUT, "the server did not answer in time (see --timeout)"), None
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            if cause := _why_unreachable(error):
                return _no_answer(_UNREACHABLE, cause), None
            return _no_answer(_DROPPED, "the connection was dropped"), None
        self._reached = True
        response = read_response(status, _parsed(content))
        if re.fullmatch(r"[\w-]{8,64}", request_id := headers.get("x-request-id", "")):
            response = replace(response, request_id=request_id)
        advice = headers.get("x-should-retry")
        if advice in ("true", "false") and response.reply.status == "failed":
            response = replace(response, passing=advice == "true")
        if not response.passing:
            self._pace.replied()
        return response, retry_after(headers) if headers else None

    def _check_server(self, response: Response, wait: float | None, *, last_try: bool) -> None:
        url, now = self._endpoint.url, time.monotonic()
        # Once the key has been seen to work, a 403 is most likely a gateway objecting to this one note.
        if not (response.status == 403 and self._served):
            response.check_run_can_go_on(url, self._options.model, self._credential)
        self._served |= response.reply.status == "ok"
        # A server that has answered before gets a few seconds to come back.
        if response.status == _UNREACHABLE and (last_try or not self._reached):
            raise EndpointError(f"cannot reach {url}: {response.reply.reason}")
        self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if response.status == _TIMED_OUT else 0
        if self._timeouts_in_a_row > 2 * self._options.concurrency:
            raise EndpointError(f"{url} takes requests and answers none. Check it, or raise --timeout.")
        if response.status == 429:
            self._throttled_since = self._throttled_since or now
            if (seconds := now - self._throttled_since + (wait or 0)) > _LONGEST_THROTTLE:
                raise EndpointError(
                    f"{url} lets no request through for {seconds / 60:,.0f} minutes (HTTP 429): its quota"
                    " is used up for now. Wait, or raise it."
                )
        elif not response.passing:
            self._throttled_since = None


def _no_answer(status: int, reason: str) -> Response:
    return Response(status, Reply("failed", reason=reason), passing=True)


def _why_unreachable(error: BaseException | None) -> str | None:
    """None if a connection was made. The SDK's transport reports the two cases alike, so look underneath."""
    while error:
        if isinstance(error, aiohttp.ClientSSLError):
            return "TLS failed. Check https against http, or name your CA's file in SSL_CERT_FILE."
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return "there is no such host. Check --base-url and the network."
        if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
            return "the proxy did not connect. Check HTTPS_PROXY."
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return "nothing answers there. Is the server running?"
        error = error.__cause__
    return None


def _parsed(content: bytes) -> Any:
    try:
        return from_json(content)
    except ValueError:
        return content.decode(errors="replace")
