"""The body of a chat-completions request, for live calls and batch files alike."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, create_model
from pydantic_core import from_json, to_json

from notespan.extractors.llm.chat import Request
from notespan.extractors.llm.endpoint import Endpoint
from notespan.extractors.llm.responses import Response
from notespan.extractors.options import InstructorMode, Options
from notespan.extras import require

_REASONING_TOKENS = 25_000
_FIRST_WITH_CACHE_MARKS = (5, 6)
_OLLAMA_PORT = ":11434/"


@dataclass(frozen=True)
class Dialect:
    """What a model takes. A deployment's name says nothing about that, so responses correct the guess."""

    temperature: bool = True
    reasons: bool = False
    limited: bool = True
    """False if it has no room for our allowance for reasoning. The server's own limit then holds."""
    limit_name: str = "max_completion_tokens"
    cache_key: bool = False
    cache_marks: bool | None = None
    """None while nothing is known."""

    @classmethod
    def guess(cls, options: Options, endpoint: Endpoint, *, batch: bool = False) -> "Dialect":
        # In a batch a wrong guess costs a whole round, so a name that suggests reasoning is believed.
        named = batch and bool(re.match(r"o\d|gpt-[5-9]", options["model"]))
        effort = options.get("reasoning_effort")
        reasons = effort != "none" if effort else named
        marks = options.get("cache_marks", _takes_cache_marks(options["model"]))
        return cls(
            temperature=not (batch and reasons),
            reasons=reasons,
            limit_name="max_tokens" if _OLLAMA_PORT in endpoint.url else "max_completion_tokens",
            cache_key=not batch and (endpoint.openai or bool(marks)),
            cache_marks=marks,
        )

    def mended(self, response: Response, options: Options) -> "Dialect":
        """The dialect in which the same request would fare better, which may be this one."""
        if response.reply.status == "ok":
            return self
        if response.reply.status == "cut_off":
            starved = response.reasoned and "max_tokens" not in options
            return replace(self, reasons=True) if starved else self
        if response.lacks_room and self.reasons and "max_tokens" not in options:
            return replace(self, limited=False)
        if response.objects_to("temperature") and "temperature" not in options:
            return replace(self, temperature=False)
        if response.objects_to("prompt_cache_(options|breakpoint)") and not options.get("cache_marks"):
            return replace(self, cache_marks=False)
        if response.objects_to("prompt_cache_key"):
            return replace(self, cache_key=False)
        if response.objects_to("max_tokens") and response.objects_to("max_completion_tokens"):
            return replace(self, limit_name="max_completion_tokens")
        if response.objects_to("max_completion_tokens"):
            return replace(self, limit_name="max_tokens")
        return self

    def informed(self, response: Response) -> "Dialect":
        """The dialect for later requests, given what a response says of the server."""
        if response.from_ollama:  # which ignores the newer name
            return replace(self, limit_name="max_tokens")
        if self.cache_marks is None and _takes_cache_marks(response.reply.model or ""):
            return replace(self, cache_marks=True, cache_key=True)
        return self


def _takes_cache_marks(model: str) -> bool | None:
    version = re.match(r"gpt-(\d)(?:\.(\d+))?(?!\d)", model)
    return True if version and (int(version[1]), int(version[2] or 0)) >= _FIRST_WITH_CACHE_MARKS else None


def request_body(request: Request, options: Options, dialect: Dialect) -> dict[str, Any]:
    """Nothing that the user did not set is sent as null or as a default: some models reject even those."""
    body: dict[str, Any] = {"model": options["model"], "store": False}
    if mode := options.get("instructor"):
        body |= _by_instructor(request, mode)
    else:
        form = {"name": "extraction", "strict": True, "schema": request.schema}
        body |= {
            "messages": request.messages,
            "response_format": {"type": "json_schema", "json_schema": form},
        }
    room = request.max_tokens + _REASONING_TOKENS * dialect.reasons
    if dialect.limited or "max_tokens" in options:
        body[dialect.limit_name] = options.get("max_tokens", room)
    if dialect.temperature or "temperature" in options:
        usual = options.get("temperature", 0)
        body["temperature"] = usual if request.temperature is None else request.temperature
    if "reasoning_effort" in options:
        body["reasoning_effort"] = options["reasoning_effort"]
    if dialect.cache_key:
        prefix = to_json([request.schema, request.fixed])
        body["prompt_cache_key"] = hashlib.sha256(prefix).hexdigest()[:32]
    if dialect.cache_marks and request.fixed:
        # Left alone, these models put the mark after the note: every request pays to write, and none hits.
        last = body["messages"][len(request.fixed) - 1]
        part = {"type": "text", "text": last["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}
        body["messages"][len(request.fixed) - 1] = {**last, "content": [part]}
        body["prompt_cache_options"] = {"mode": "explicit"}
    return body


def _by_instructor(request: Request, mode: InstructorMode) -> dict[str, Any]:
    """instructor only words the request. Its retries, templates and errors would repeat or quote the note."""
    require("instructor", "--instructor", "instructor")
    from instructor import Mode
    from instructor.processing.response import handle_response_model

    _, body = handle_response_model(
        _model_with(to_json(request.schema)),
        Mode[mode.upper().replace("-", "_")],
        messages=[dict(message) for message in request.messages],
    )
    return dict(body)


@lru_cache(maxsize=64)
def _model_with(schema: bytes) -> Any:
    config = ConfigDict(json_schema_extra=from_json(schema))
    return create_model("Extraction", __doc__="The answer.", __config__=config)
