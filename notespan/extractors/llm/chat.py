"""The seam between extraction and a model: a request, its reply, and whatever turns one into the other."""

from dataclasses import dataclass, field
from typing import Literal, Protocol, TypedDict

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

    @property
    def messages(self) -> list[Message]:
        return [*self.fixed, *self.retrieved, *self.turns]


Status = Literal["ok", "cut_off", "too_long", "invalid", "refused", "filtered", "failed"]


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = field(default="", repr=False)
    reason: str | None = None
    """For any status but `ok`, in our own words: a server's may quote the note."""


class Chat(Protocol):
    async def ask(self, request: Request) -> Reply:
        """Trouble with this request is a status. Trouble with every request is an `EndpointError`."""
