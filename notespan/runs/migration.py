"""Replies to the event requests of a batch that version 0.1.0 prepared, as replies to today's requests.

They are paid for. Their requests were worded otherwise, so the two are matched by the text and type asked of.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from notespan.extractors.events.strategies import EventRequest
from notespan.llm.chat import Reply, Request

_QUESTION = re.compile(
    r"Note: (?P<text>.*?)\n\n(?:Hints: [^\n]*\n)?"
    r"(?:Which of [^\n]* does this note mention, and in which words\?"
    r"|In which words does this note mention (?P<type>[^\n]*), if it does\?) A denial is a mention\.",
    re.DOTALL,
)
_OLD_RULE = b"An event's keyword is its trigger"


def topic_key(request: Request) -> bytes | None:
    """Where a migrated reply to this request would be kept."""
    if not isinstance(request, EventRequest) or len(request.turns) > 1 or request.topic.trigger:
        return None
    return _key(request.topic.text, request.topic.type, request.sample)


def topic_keys(request_files: Iterable[Path]) -> dict[bytes, bytes]:
    """By the id of each request that is in the earlier wording."""
    keys = {}
    samples: Counter[bytes] = Counter()
    for path in request_files:
        with path.open("rb") as file:
            for line in file:
                if _OLD_RULE not in line:
                    break
                request = from_json(line)
                if asked := _QUESTION.fullmatch(request["body"]["messages"][-1]["content"]):
                    topic = _key(asked["text"], asked["type"], 0)
                    key = _key(asked["text"], asked["type"], samples[topic])
                    keys[bytes.fromhex(request["custom_id"])] = key
                    samples[topic] += 1
    return keys


def _key(text: str, type_name: str | None, sample: int) -> bytes:
    return hashlib.sha256(to_json([text, type_name, sample])).digest()[:16]


def migrated(reply: Reply) -> Reply:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        old = from_json(reply.text)
        if "keywords" in old:
            return replace(reply, text=to_json({"triggers": old["keywords"]}).decode())
        listed = [] if old["events"] == "not mentioned" else old["events"]
        events = [_event(it) for it in listed if it["is"]["type"] != "something else"]
        return replace(reply, text=to_json({"events": events}).decode())
    return reply


def _event(old: dict[str, Any]) -> dict[str, Any]:
    kind = old["is"]
    cues = {f"{name}_quote" for name in kind}
    labels = [
        {"quote": kind.get(f"{name}_quote", ""), "is": f"{name}={label}"}
        for name, label in kind.items()
        if name != "type" and name not in cues
    ]
    return {"trigger": old["keyword"], "type": kind["type"], "arguments": [*labels, *old.get("details", ())]}
