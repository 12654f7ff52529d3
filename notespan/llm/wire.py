"""The meaning of a response, for live calls and batch files alike.

A server's own words may quote the note. They are searched here, and go further only without the note's.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from notespan.errors import EndpointError
from notespan.llm import quirks
from notespan.llm.chat import Message, Reply, Request, Status, Tokens
from notespan.llm.redaction import without_words_of

_MEANINGS = {meaning: re.compile("|".join(patterns)) for meaning, patterns in quirks.COMPLAINTS.items()}
_TAGS = "|".join(quirks.THOUGHT_TAGS)
# Some chat templates open the tag in the prompt.
_THOUGHT = re.compile(rf".*?</(?:{_TAGS})>|\s*<(?:{_TAGS})>.*", re.DOTALL)
_FENCED = re.compile(r"[^{`]*```(?:json)?(.*)```[^`]*", re.DOTALL)
_PIECE = re.compile(r"\w+|[^\w\s]+")
_FILTER_CATEGORIES = ("hate", "sexual", "violence", "self_harm", "jailbreak")
_SMALLEST_WINDOW = 128
_FORMAT_TOKENS = 50
_BAD_REQUEST = (400, 422)
REJECTED = "the server rejected the request"
"""Begins the reason of an error that we do not recognise."""


@dataclass(frozen=True)
class Response:
    status: int
    reply: Reply
    passing: bool = False
    """The same request may well succeed later."""
    reasoned: bool = False
    fingerprint: str = ""
    from_llama_cpp: bool = False
    request_id: str | None = None
    """What the provider's support asks for."""
    complaint: str = field(default="", repr=False)

    @property
    def meaning(self) -> quirks.Meaning | None:
        return _meaning(self.complaint)

    def objects_to(self, parameter: quirks.Parameter) -> bool:
        if self.status not in _BAD_REQUEST or self.reply.status != "failed":
            return False
        # A plain word must be set off as a name, so that "temperature" in a quoted note does not count.
        set_off = r"""(^|['"`]|(param|parameter|argument|supplied|field): )"""
        named = (rf"{'' if '_' in name else set_off}\b({name})\b" for name in parameter.names)
        return all(re.search(it, self.complaint, re.MULTILINE) for it in (parameter.objection, *named))

    @property
    def lacks_room(self) -> bool:
        """The room that was asked for the reply counted towards making the request too long."""
        about_length = self.meaning in ("too_long", "limit_too_high")
        return about_length and bool(quirks.ABOUT_THE_LIMIT.search(self.complaint))

    def check_run_can_go_on(self, server: str, model: str, key_variable: str) -> None:
        """Raises if no other request would fare any better."""
        if self.reply.status != "failed":
            return
        http = f"HTTP {self.status}" + (f", request {self.request_id}" if self.request_id else "")
        if self.status == 402 or self.meaning == "no_money":
            raise EndpointError(f"{server} says that the quota or credit is used up ({http}). Add to it.")
        if self.status == 404 or self.meaning == "no_model":
            raise EndpointError(
                f"{server} has no model {model!r} ({http}). Check --model, which on Azure is the"
                " deployment's name, and --base-url, which mostly ends in /v1."
            )
        if self.status in (401, 403, 407):
            raise EndpointError(f"{server} refused the key or the account ({http}). Check {key_variable}.")
        if 300 <= self.status < 400 or self.status == 405:
            what = "takes no chat requests" if self.status == 405 else "redirects, and notes never follow"
            raise EndpointError(f"{server} {what} ({http}). Check --base-url.")
        if self.meaning == "limit_too_high":
            raise EndpointError(f"{server} allows {model!r} no reply that long. Lower --max-tokens.")
        for parameter in quirks.PARAMETERS:
            if parameter.advice and self.objects_to(parameter):
                raise EndpointError(f"{server} does not accept, for {model!r}, {parameter.advice}.")


def _meaning(complaint: str) -> quirks.Meaning | None:
    return next((meaning for meaning, pattern in _MEANINGS.items() if pattern.search(complaint)), None)


def read_response(status: int, body: Any) -> Response:
    """`body` is the parsed JSON, or the text if it was none."""
    if isinstance(body, list) and body:  # as Gemini gives its errors
        body = body[0]
    if status == 200 and not (isinstance(body, dict) and body.get("error")):
        try:
            return _read_completion(body)
        except (LookupError, TypeError, AttributeError, ValueError):
            reason = "the server's answer was not a chat completion"
            return Response(status, Reply("failed", reason=reason), passing=True)
    error = body.get("error", body) if isinstance(body, dict) else body
    lines = [f"{key}: {it}\n{it}" for key, it in error.items()] if isinstance(error, dict) else [str(error)]
    complaint = "\n".join(lines).lower()
    meaning = _meaning(complaint)
    if meaning == "filtered":
        return Response(status, Reply("filtered", reason=_blocked("request", complaint)))
    if meaning == "thought_too_long":
        return Response(status, Reply("cut_off", reason="the model's reply was cut off"), reasoned=True)
    if status == 413 or meaning == "too_long":
        reply = Reply("too_long", reason="the request is longer than the model can take")
    elif status in _BAD_REQUEST:
        reply = Reply("failed", _said(error), f"{REJECTED} (HTTP {status})")
    else:
        reply = Reply("failed", reason=f"the server answered with an error (HTTP {status})")
    passing = reply.status == "failed" and (status in (200, 408, 409, 429) or status >= 500)
    return Response(status, reply, passing, complaint=complaint)


def _said(error: Any) -> str:
    """An error's code and message. Its other fields may hold the request or the model's reply whole."""
    if isinstance(error, list):
        return "; ".join(map(_said, error))
    if not isinstance(error, dict):
        return error if isinstance(error, str) else ""
    parts = (_said(error.get(key)) for key in ("code", "param", "message", "detail", "msg"))
    return ": ".join(filter(None, parts))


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
    thought = next(filter(None, map(message.get, quirks.THOUGHT_FIELDS)), "")
    if not text.strip() and finish != "length" and thought.lstrip().startswith("{"):
        text = thought
    if not text.lstrip().startswith("{"):
        if tagged := _THOUGHT.match(text):
            thought, text = tagged[0], text[tagged.end() :]
        text = (fenced[1] if (fenced := _FENCED.fullmatch(text)) else text).strip()
    usage = completion.get("usage") or {}
    tokens = _read_usage(usage)
    # Gemini counts its thinking only in the total, or not at all. No text has more tokens than bytes.
    written = max(tokens.output, int(usage.get("total_tokens") or 0) - tokens.input)
    unseen = written > len(text.encode(errors="replace")) + _FORMAT_TOKENS or (
        finish == "length" and not text
    )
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
    return Response(
        200,
        Reply(status, text, reason, tokens, str(completion.get("model") or "") or None),
        passing=status == "failed",
        reasoned=bool(tokens.reasoning or thought or unseen),
        fingerprint=str(completion.get("system_fingerprint")),
        from_llama_cpp="timings" in completion,
    )


def _read_usage(usage: dict[str, Any]) -> Tokens:
    return Tokens(
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
        int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
        int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0),
    )


def in_light_of(request: Request, reply: Reply, window_over: float = 0) -> Reply:
    """What only the request can tell: which words of an error are the note's, and whether all was read.

    The server's window is known to be larger than `window_over`.
    """
    if reply.status == "failed" and reply.text:
        cause = without_words_of(reply.text, [it["content"] for it in (*request.retrieved, *request.turns)])
        return replace(reply, text="", reason=f"{reply.reason}: {cause}" if cause else reply.reason)
    read = reply.tokens.input
    at_the_brim = read in quirks.WINDOWS and read > window_over
    far_short = _SMALLEST_WINDOW <= read < request.estimated_tokens * 0.9
    if not (at_the_brim or (far_short and read < _fewest_tokens(request.messages))):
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
