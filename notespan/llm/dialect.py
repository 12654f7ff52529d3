"""What a model takes, as guessed and then learned, and the body of a request in those terms."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, create_model
from pydantic_core import from_json, to_json

from notespan.extras import require
from notespan.llm import quirks
from notespan.llm.chat import Request
from notespan.llm.endpoint import Endpoint
from notespan.llm.wire import Response
from notespan.options import InstructorMode, Options


@dataclass(frozen=True)
class Dialect:
    """A deployment's name may say nothing of its model, so responses correct the guess."""

    temperature: bool = True
    store: bool = True
    reasons: bool = False
    """Such a model gets neither our limit, which its reasoning would use up, nor a temperature of 0."""
    takes_limit: bool | None = None
    """Whether a reply is held to the request's own room, which stops a model that loops.

    None until a reply has shown no reasoning. A generous limit would not do for a start: it may be more than
    the window has, and Azure counts all of it against the quota.
    """
    limit_name: str = "max_completion_tokens"
    cache_key: bool = False
    cache_marks: bool | None = None
    """None while nothing is known."""

    @classmethod
    def guess(cls, options: Options, endpoint: Endpoint, *, batch: bool = False) -> "Dialect":
        fields: dict[str, Any] = {"cache_key": endpoint.openai}
        fields |= _matching(quirks.BY_MODEL, options.model.lower()) | _matching(quirks.BY_URL, endpoint.url)
        if options.reasoning_effort:
            fields["reasons"] = options.reasoning_effort != "none"
        if (marks := options.cache_marks) is not None:
            fields |= {"cache_marks": marks, "cache_key": marks or endpoint.openai}
        fields["cache_key"] &= not batch
        return cls(**fields)

    def mended(self, response: Response, options: Options) -> "Dialect":
        """The dialect in which the same request would fare better, which may be this one."""
        if response.reply.status == "ok":
            return self
        if response.reply.status == "cut_off":
            all_set = options.max_tokens and options.temperature is not None
            return replace(self, reasons=True) if response.reasoned and not all_set else self
        if response.lacks_room and self.takes_limit and not options.max_tokens:
            return replace(self, takes_limit=False)
        for parameter in quirks.PARAMETERS:
            chosen = parameter.option and getattr(options, parameter.option) is not None
            if parameter.change and not chosen and response.objects_to(parameter):
                return self._with(parameter.change)
        return self

    def informed(self, response: Response) -> "Dialect":
        """The dialect for later requests, given what a response says of the server."""
        if response.reply.status not in ("ok", "cut_off"):
            return self
        change = dict(quirks.BY_FINGERPRINT.get(response.fingerprint, {}))
        named = _matching(quirks.BY_MODEL, (response.reply.model or "").lower())
        if self.cache_marks is None and "cache_marks" in named:
            change |= {"cache_marks": True, "cache_key": True}
        if response.reasoned:
            change["reasons"] = True
        elif self.takes_limit is None:
            change["takes_limit"] = True
        return self._with(change)

    def _with(self, change: dict[str, Any]) -> "Dialect":
        return replace(self, **change) if change else self

    def limit(self, request: Request, options: Options) -> int | None:
        return options.max_tokens or (request.max_tokens if self.takes_limit and not self.reasons else None)


def _matching(table: dict[str, quirks.Change], text: str) -> quirks.Change:
    return {
        name: it for pattern, row in table.items() if re.search(pattern, text) for name, it in row.items()
    }


def request_body(request: Request, options: Options, dialect: Dialect) -> dict[str, Any]:
    """Nothing that the user did not set is sent as null or as a default: some models reject even those."""
    body: dict[str, Any] = {"model": options.model} | ({"store": False} if dialect.store else {})
    if mode := options.instructor:
        body |= _by_instructor(request, mode)
    else:
        form = {"name": "extraction", "strict": True, "schema": request.schema}
        body |= {
            "messages": request.messages,
            "response_format": {"type": "json_schema", "json_schema": form},
        }
    if limit := dialect.limit(request, options):
        body[dialect.limit_name] = limit
    if options.temperature is not None or (dialect.temperature and not dialect.reasons):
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
