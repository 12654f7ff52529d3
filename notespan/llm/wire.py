"""The body of a request and the meaning of a response, for live calls and batch files alike.

A server's own words may quote the note. They are searched here, and go no further.
"""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, create_model
from pydantic_core import from_json, to_json

from notespan.errors import EndpointError
from notespan.extras import require
from notespan.llm.chat import Message, Reply, Request, Status, Tokens
from notespan.llm.endpoint import Endpoint
from notespan.options import InstructorMode, Options

_TOO_LONG = re.compile(
    "context_length_exceeded|maximum context length|exceeds the available context size|exceed_context_size"
    "|string_above_max_length|prompt is too long|request too large|maximum model length"
    "|max_(completion_)?tokens.{0,30} is too large"
)
_ROOM = re.compile("max_(completion_)?tokens|in the completion|output tokens")
_NO_MONEY = re.compile(
    "insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_hard_limit_reached"
)
_OBJECTION = re.compile(
    "unsupported|not support|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed|invalid[ _](?!req)"
    "|unavailable|must be|deprecated"
)
_NO_MODEL = re.compile("model_not_found|deploymentnotfound|invalid model|unknown model")
_WRAPPED = re.compile(r"\s*(?:<think>.*?</think>\s*)?(?:[^{`]*```(?:json)?(.*)```[^`]*|(.*))", re.DOTALL)
_PIECE = re.compile(r"\w+|[^\w\s]+")
_FILTER_CATEGORIES = ("hate", "sexual", "violence", "self_harm", "jailbreak")
_SMALLEST_WINDOW = 128

# A parameter that a server may object to, and the way round it.
_ADVICE = {
    "temperature": "--temperature. Leave it out, or choose another",
    "reasoning_effort": "--reasoning-effort. Leave it out, or choose another",
    "prompt_cache_(options|breakpoint)": "--cache-marks. Leave it out",
    "response_format|json_schema": "strict structured output. Add --instructor json (or tools, or md-json)",
    "tool_choice|support tools": "tool calls. Use --instructor json or --instructor md-json",
    "store": "`store: false`, which every request carries so that notes are not kept",
}
_REASONING_TOKENS = 25_000
_FIRST_WITH_CACHE_MARKS = (5, 6)
_OLLAMA_PORT = ":11434/"


@dataclass(frozen=True)
class Response:
    status: int
    reply: Reply
    passing: bool = False
    """The same request may well succeed later."""
    reasoned: bool = False
    from_ollama: bool = False
    from_llama_cpp: bool = False
    request_id: str | None = None
    """What the provider's support asks for."""
    complaint: str = field(default="", repr=False)

    def objects_to(self, parameter: str) -> bool:
        if self.status not in (400, 422) or self.reply.status != "failed":
            return False
        # A plain word must be set off as a name, so that "temperature" in a quoted note does not count.
        set_off = r"""(^|['"`]|(param|parameter|argument|supplied|field): )"""
        named = rf"{'' if '_' in parameter else set_off}\b({parameter})\b"
        return bool(_OBJECTION.search(self.complaint) and re.search(named, self.complaint, re.MULTILINE))

    @property
    def lacks_room(self) -> bool:
        """The room that was asked for the reply counted towards making the request too long."""
        return self.reply.status == "too_long" and bool(_ROOM.search(self.complaint))

    def check_run_can_go_on(self, server: str, model: str, key_variable: str) -> None:
        """Raises if no other request would fare any better."""
        if self.reply.status != "failed":
            return
        http = f"HTTP {self.status}" + (f", request {self.request_id}" if self.request_id else "")
        if self.status == 402 or _NO_MONEY.search(self.complaint):
            raise EndpointError(f"{server} says that the quota or credit is used up ({http}). Add to it.")
        if self.status == 404 or _NO_MODEL.search(self.complaint):
            raise EndpointError(
                f"{server} has no model {model!r} ({http}). Check --model, which on Azure is the"
                " deployment's name, and --base-url, which mostly ends in /v1."
            )
        if self.status in (401, 403, 407):
            raise EndpointError(f"{server} refused the key or the account ({http}). Check {key_variable}.")
        if 300 <= self.status < 400 or self.status == 405:
            what = "takes no chat requests" if self.status == 405 else "redirects, and notes never follow"
            raise EndpointError(f"{server} {what} ({http}). Check --base-url.")
        for parameter, advice in _ADVICE.items():
            if self.objects_to(parameter):
                raise EndpointError(f"{server} does not accept, for {model!r}, {advice}.")


def read_response(status: int, body: Any) -> Response:
    """`body` is the parsed JSON, or the text if it was none."""
    if status == 200 and not (isinstance(body, dict) and body.get("error")):
        try:
            return _read_completion(body)
        except (LookupError, TypeError, AttributeError, ValueError):
            reason = "the server's answer was not a chat completion"
            return Response(status, Reply("failed", reason=reason), passing=True)
    error = body.get("error", body) if isinstance(body, dict) else body
    lines = [f"{key}: {it}\n{it}" for key, it in error.items()] if isinstance(error, dict) else [str(error)]
    complaint = "\n".join(lines).lower()
    if "content_filter" in complaint or "content_policy_violation" in complaint:
        return Response(status, Reply("filtered", reason=_blocked("request", complaint)))
    if status == 413 or _TOO_LONG.search(complaint):
        reply = Reply("too_long", reason="the request is longer than the model can take")
        return Response(status, reply, complaint=complaint)
    reply = Reply("failed", reason=f"the server answered with an error (HTTP {status})")
    return Response(status, reply, status in (200, 408, 409, 429) or status >= 500, complaint=complaint)


def _blocked(what: str, details: str) -> str:
    found = [
        name for name in _FILTER_CATEGORIES if re.search(rf"'{name}': \{{[^}}]*'filtered': true", details)
    ]
    return f"the provider's content filter blocked the {what}" + (f" ({', '.join(found)})" if found else "")


def _read_completion(completion: dict[str, Any]) -> Response:
    choice = completion["choices"][0]
    finish = choice.get("finish_reason")
    message = choice.get("message") or {}
    calls = message.get("tool_calls")
    text = (calls[0]["function"]["arguments"] if calls else message.get("content")) or ""
    if not text.startswith("{") and (wrapped := _WRAPPED.fullmatch(text)):
        text = (wrapped[1] or wrapped[2] or "").strip()
    tokens = _read_usage(completion.get("usage") or {})
    status: Status = "ok"
    reason = None
    if finish == "content_filter":
        status, text, reason = "filtered", "", _blocked("reply", str(choice).lower())
    elif message.get("refusal"):
        status, text, reason = "refused", "", "the model refused"
    elif finish == "length":
        status, reason = "cut_off", "the model's reply was cut off"
    elif finish in ("error", "abort"):
        status, text, reason = "failed", "", "the server gave up on the reply"
    thought = message.get("reasoning_content") or message.get("reasoning") or text.startswith("<think>")
    return Response(
        200,
        Reply(status, text, reason, tokens, str(completion.get("model") or "") or None),
        passing=status == "failed",
        reasoned=bool(tokens.reasoning or thought),
        from_ollama=completion.get("system_fingerprint") == "fp_ollama",
        from_llama_cpp="timings" in completion,
    )


def _read_usage(usage: dict[str, Any]) -> Tokens:
    return Tokens(
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
        int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
        int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0),
    )


def unless_truncated(request: Request, reply: Reply) -> Reply:
    """The reply, if the server's count of tokens allows that it read the whole prompt."""
    read = reply.tokens.input
    if not _SMALLEST_WINDOW <= read < request.estimated_tokens * 0.9:
        return reply
    if read >= _fewest_tokens(request.messages):
        return reply
    fix = "Give it a larger context window (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
    if read < _fewest_tokens(list(request.fixed)):
        raise EndpointError(
            f"the server silently truncates the prompt: it read {read:,} of about"
            f" {request.estimated_tokens:,} tokens, which is less than the guideline alone. {fix}."
        )
    return replace(reply, status="too_long", text="", reason=f"the server truncated the prompt. {fix}")


def _fewest_tokens(messages: list[Message]) -> int:
    """A token seldom spans two words or runs of punctuation."""
    return int(0.85 * sum(len(_PIECE.findall(message["content"])) for message in messages))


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
        named = batch and bool(re.match(r"o\d|gpt-[5-9]", options.model))
        effort = options.reasoning_effort
        reasons = effort != "none" if effort else named
        marks = _takes_cache_marks(options.model) if options.cache_marks is None else options.cache_marks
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
            starved = response.reasoned and not options.max_tokens
            return replace(self, reasons=True) if starved else self
        if response.lacks_room and self.reasons and not options.max_tokens:
            return replace(self, limited=False)
        if response.objects_to("temperature") and options.temperature is None:
            return replace(self, temperature=False)
        if response.objects_to("prompt_cache_(options|breakpoint)") and not options.cache_marks:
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
    body: dict[str, Any] = {"model": options.model, "store": False}
    if mode := options.instructor:
        body |= _by_instructor(request, mode)
    else:
        form = {"name": "extraction", "strict": True, "schema": request.schema}
        body |= {
            "messages": request.messages,
            "response_format": {"type": "json_schema", "json_schema": form},
        }
    room = request.max_tokens + _REASONING_TOKENS * dialect.reasons
    if dialect.limited or options.max_tokens:
        body[dialect.limit_name] = options.max_tokens or room
    if dialect.temperature or options.temperature is not None:
        usual = options.temperature or 0
        body["temperature"] = usual if request.temperature is None else request.temperature
    if options.seed is not None:
        body["seed"] = options.seed + request.sample
    if options.reasoning_effort:
        body["reasoning_effort"] = options.reasoning_effort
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
