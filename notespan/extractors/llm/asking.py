"""Getting a valid answer out of a model, whatever the guideline."""

import asyncio
import json
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from notespan.extractors.llm.chat import Chat, Message, Reply, Request, assistant, user
from notespan.model import Outcome
from notespan.schemas.strict import strict_schema

T = TypeVar("T")
ReplyT = TypeVar("ReplyT", bound=BaseModel)
Json = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """A reply, and what could be read from it: all of a good one, or the finished items of a cut-off one."""

    request: Request
    reply: Reply
    content: Json = field(default_factory=dict, repr=False)

    def follow_up(self, question: str) -> Request:
        return replace(self.request, turns=(*self.request.turns, assistant(self.reply.text), user(question)))


async def ask(chat: Chat, request: Request, reply_type: type[BaseModel], *, repair: bool = True) -> Answer:
    """Ask, and give an invalid reply one chance to be put right."""
    reply = await chat.ask(request)
    if reply.status == "filtered" and request.retrieved:
        # The filter may have objected to another patient's note.
        request = replace(request, retrieved=())
        reply = await chat.ask(request)
    if reply.status == "cut_off":
        finished = finished_part(reply.text, reply_type)
        return Answer(request, reply, finished.model_dump() if finished else {})
    if reply.status != "ok":
        return Answer(request, reply)
    try:
        return Answer(request, reply, reply_type.model_validate_json(reply.text).model_dump())
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
    if not repair:
        return Answer(request, Reply("invalid", reason="the model's reply did not fit the schema"))
    again = Answer(request, reply).follow_up(f"That reply is not valid ({problem}). Give it again, as JSON.")
    return await ask(chat, replace(again, second_chance=True), reply_type, repair=False)


def finished_part(text: str, reply_type: type[ReplyT], *, whole_items: bool = True) -> ReplyT | None:
    """What a reply had completed when it was cut off. The keys that it never reached are empty.

    Without `whole_items`, the item that was being written stays too, if only its own lists are short.
    """
    keys = strict_schema(reply_type)["properties"]
    empty: Json = {
        key: [] if any(it.get("type") == "array" for it in node.get("anyOf", [node])) else None
        for key, node in keys.items()
    }
    try:
        *finished, (key, last) = from_json(text, allow_partial=True).items()
        content = empty | dict(finished)
        if isinstance(last, list):
            content[key] = last[:-1] if whole_items and not _ends_closed(text, key) else last
        while True:
            try:
                return reply_type.model_validate(content)
            except ValidationError as error:
                # A union adds the name of its branch, which is no key.
                path = [step for step in error.errors()[0]["loc"] if not str(step).startswith("list[")]
            items = [depth for depth, step in enumerate(path) if isinstance(step, int)]
            depth = items[0 if whole_items else -1]
            del reduce(getitem, path[:depth], content)[path[depth]]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _ends_closed(text: str, key: str) -> bool:
    """Whether this key's list was closed before the cut, so that its last item is whole."""
    try:
        return key in from_json(text[: text.rfind("]") + 1] + "}")
    except ValueError:
        return False


def exchange(question: str, answer: Json) -> tuple[Message, Message]:
    """A worked example. Its JSON is compact because the model's will follow suit."""
    return user(question), assistant(json.dumps(answer, ensure_ascii=False, separators=(",", ":")))


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str | None


def verdict(replies: Sequence[Reply], found_any: bool) -> Verdict:
    """A note's outcome, from the last reply for each of its parts."""
    troubles = [reply for reply in replies if reply.status != "ok"]
    if not troubles:
        return Verdict("ok", None)
    reason = "; ".join(dict.fromkeys(reply.reason or reply.status for reply in troubles))
    if found_any or len(troubles) < len(replies):
        return Verdict("partial", reason)
    statuses = {reply.status for reply in troubles}
    return Verdict(
        "filtered" if "filtered" in statuses else "refused" if "refused" in statuses else "failed", reason
    )


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but an error leaves nothing running."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
