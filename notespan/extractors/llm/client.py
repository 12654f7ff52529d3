"""Chat over any OpenAI-compatible endpoint."""

import asyncio
import json
import os
from typing import Any

import openai

from notespan.errors import EndpointError
from notespan.extractors.llm.chat import Reply, Request
from notespan.extractors.options import Options

_TOO_LONG = ("context_length_exceeded", "maximum context length", "exceeds the available context size")
_REASONING_TOKENS = 25_000


class OpenAIChat:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._slots = asyncio.Semaphore(options.get("concurrency", 8))
        key = options.get("api_key") or os.environ.get("OPENAI_API_KEY") or "none"
        self._client = openai.AsyncOpenAI(base_url=options.get("base_url"), api_key=key)
        self._takes_temperature = True
        self._reasons = False

    async def ask(self, request: Request) -> Reply:
        body = self._body(request)
        try:
            async with self._slots:
                raw = await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            if (
                "temperature" in body
                and "temperature" not in self._options
                and "'temperature'" in error.message
            ):
                self._takes_temperature = False
                return await self.ask(request)
            return self._read_error(error)
        except openai.APITimeoutError:
            return Reply("failed", reason="the server did not answer in time")
        except openai.APIConnectionError:
            raise EndpointError(f"cannot reach {self._client.base_url}. Is the server running?") from None
        try:
            completion = json.loads(raw)
            choice = completion["choices"][0]
        except (ValueError, LookupError, TypeError):
            return Reply("failed", reason="the server's answer was not a chat completion")
        if choice.get("finish_reason") == "length" and _reasoned(completion) and not self._reasons:
            self._reasons = True
            return await self.ask(request)
        return _read_choice(choice)

    def _body(self, request: Request) -> dict[str, Any]:
        room = request.max_tokens + _REASONING_TOKENS * self._reasons
        body = {
            "model": self._options["model"],
            "messages": request.messages,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "extraction", "strict": True, "schema": request.schema},
            },
            "max_completion_tokens": self._options.get("max_tokens", room),
            "store": False,
        }
        if self._takes_temperature:
            body["temperature"] = self._options.get("temperature", 0)
        return body

    def _read_error(self, error: openai.APIStatusError) -> Reply:
        if error.code == "content_filter":
            return Reply("filtered", reason="the provider's content filter blocked the request")
        if any(phrase in f"{error.code} {error.message}" for phrase in _TOO_LONG):
            return Reply("too_long", reason="the request is longer than the model's context window")
        if error.status_code in (401, 403):
            raise EndpointError(f"{self._client.base_url} refused the key. Set OPENAI_API_KEY.") from None
        if error.status_code == 404:
            raise EndpointError(
                f"{self._client.base_url} has no model {self._options['model']!r}. Check --model and --base-url."
            ) from None
        return Reply("failed", reason=f"the server answered HTTP {error.status_code}")


def _reasoned(completion: dict[str, Any]) -> bool:
    return bool(
        ((completion.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
    )


def _read_choice(choice: dict[str, Any]) -> Reply:
    message = choice.get("message") or {}
    if choice.get("finish_reason") == "content_filter":
        return Reply("filtered", reason="the provider's content filter blocked the reply")
    if message.get("refusal"):
        return Reply("refused", reason="the model refused")
    if choice.get("finish_reason") == "length":
        return Reply("cut_off", message.get("content") or "", "the model's reply was cut off")
    return Reply("ok", message.get("content") or "")
