"""The only way to a model: `Chat.ask` turns a request into a reply, and `ask` sees that it is valid."""

import asyncio
import json
from collections.abc import Awaitable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add, getitem
from typing import Any, Literal, NamedTuple, Protocol, TypedDict, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from notespan.errors import NotespanError
from notespan.model import Json
from notespan.schemas.strict import JsonSchema, strict_schema

T = TypeVar("T")
ReplyT = TypeVar("ReplyT", bound=BaseModel)


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def system(content: str) -> Message:
    return {"role": "system", "content": content}


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


@dataclass(frozen=True)
class Request:
    """The messages come in three parts, from the most to the least widely shared."""

    schema: JsonSchema = field(repr=False)
    fixed: tuple[Message, ...] = field(repr=False)
    """The same for every note, so that the server can cache it."""
    retrieved: tuple[Message, ...] = field(repr=False)
    """Examples chosen for this note."""
    turns: tuple[Message, ...] = field(repr=False)
    max_tokens: int
    """Room for the answer, not counting any reasoning."""
    sample: int = 0
    """Requests that differ only in this are each asked, so that their replies can vote."""
    temperature: float | None = None
    """In place of the run's."""
    reflection_follows: bool = False
    """Whatever the reply says, so that a dry run can count it."""
    second_chance: bool = False
    """It follows a reply that did not fit the schema."""

    @property
    def messages(self) -> list[Message]:
        return [*self.fixed, *self.retrieved, *self.turns]

    @property
    def prompt(self) -> tuple[str, ...]:
        return tuple(message["content"] for message in self.messages)

    @property
    def estimated_tokens(self) -> int:
        """The prompt's size, roughly: each model has a tokenizer of its own."""
        return sum(map(len, self.prompt)) // 4


Status = Literal["ok", "cut_off", "too_long", "invalid", "refused", "filtered", "failed"]


class Tokens(NamedTuple):
    """As the server counted them. `cached` is part of `input`, and `reasoning` of `output`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, self, other))


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = field(default="", repr=False)
    reason: str | None = None
    """For any status but `ok`, in our own words: a server's may quote the note."""
    tokens: Tokens = field(default=Tokens(), compare=False)
    model: str | None = field(default=None, compare=False)
    """The model that answered, as the server names it."""


class Work(NamedTuple):
    """What a request is part of, such as one note's extraction."""

    number: int
    """The earliest goes first, while the server still has its prompt."""
    task: asyncio.Task[Any] | None = None


current_work: ContextVar[Work] = ContextVar("current_work")


class Chat(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Trouble with this request is a status. Trouble with every request is an `EndpointError`."""


@dataclass(frozen=True)
class ParsedReply:
    """A reply, and what could be read from it: all of a good one, or the finished items of a cut-off one."""

    request: Request
    reply: Reply
    content: Json = field(default_factory=dict, repr=False)

    def follow_up(self, question: str) -> Request:
        return replace(self.request, turns=(*self.request.turns, assistant(self.reply.text), user(question)))


async def ask(
    chat: Chat, request: Request, reply_type: type[BaseModel], *, repair: bool = True
) -> ParsedReply:
    """Ask, and give an invalid reply one chance to be put right."""
    reply = await chat.ask(request)
    if reply.status == "filtered" and request.retrieved:
        # The filter may have objected to another patient's note.
        request = replace(request, retrieved=())
        reply = await chat.ask(request)
    if reply.status == "cut_off":
        finished = finished_part(reply.text, reply_type)
        return ParsedReply(request, reply, finished.model_dump() if finished else {})
    if reply.status != "ok":
        return ParsedReply(request, reply)
    try:
        return ParsedReply(request, reply, reply_type.model_validate_json(reply.text).model_dump())
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
    if not repair:
        return ParsedReply(request, Reply("invalid", reason="the model's reply did not fit the schema"))
    again = ParsedReply(request, reply).follow_up(
        f"That reply is not valid ({problem}). Give it again, as JSON."
    )
    return await ask(chat, replace(again, second_chance=True), reply_type, repair=False)


async def ask_with_examples(chat: Chat, request: Request, reply_type: type[BaseModel]) -> ParsedReply:
    """A request that is too long for the model is asked again without its chosen examples."""
    answer = await ask(chat, request, reply_type)
    if answer.reply.status == "too_long" and request.retrieved:
        return await ask(chat, replace(request, retrieved=()), reply_type)
    return answer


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


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but an error leaves nothing running.

    Work that is postponed lets the rest go as far as it can, so that all their requests share one round.
    """
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    except Postponed:
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception) and not isinstance(outcome, Postponed):
                raise outcome from None
        raise
    finally:
        for task in tasks:
            task.cancel()


class Postponed(NotespanError):
    """A request was not sent, so its note must wait for a later run. The message is the reason."""
