"""The seam between extraction and a model: a request, its reply, and whatever turns one into the other."""

from dataclasses import dataclass, field
from operator import add
from typing import Literal, NamedTuple, Protocol, TypedDict

from notespan.schemas.strict import JsonSchema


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


class Chat(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Trouble with this request is a status. Trouble with every request is an `EndpointError`."""
