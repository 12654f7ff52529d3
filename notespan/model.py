"""What goes in and what comes out: notes, spans, events and results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypeVar

Outcome = Literal["ok", "partial", "refused", "filtered", "failed"]
Match = Literal["exact", "normalized", "fuzzy"]


@dataclass(frozen=True, slots=True)
class Note:
    """One text to extract from."""

    id: str
    text: str = field(repr=False)
    meta: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Columns that travel with the note to its result."""
    problem: str | None = None
    """Why the note could not be read. Such a note fails alone."""


class Data(BaseModel):
    """The base of our Pydantic models. Their errors must not quote their input, which may be a note."""

    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)


def omit_when_empty(**options: Any) -> Any:
    """A field that is left out of the JSON while it holds nothing."""
    return Field(exclude_if=lambda value: value is None or value == {}, **options)


class Value(Data):
    """Immutable, so it can be hashed and shared."""

    model_config = ConfigDict(frozen=True)


class Span(Value):
    """`text == note[start:end]`, in code points of the note as stored."""

    start: int
    end: int
    text: str
    match: Match = "exact"
    """How the quote compared: the same, the same but for case, spacing and punctuation, or merely close."""

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


LabelT = TypeVar("LabelT", bound=str, default=str, covariant=True)


class Label(Value, Generic[LabelT]):
    """The value of a labelled argument, and the words that show it if there are any."""

    label: LabelT
    span: Span | None = None


class Event(Data, extra="allow"):
    """A trigger and its arguments.

    Each argument is an attribute: a `Label` (or None) if it is labelled, and otherwise a list of spans.
    A guideline's generated subclasses declare theirs; `labels` and `spans` serve any guideline.
    """

    __pydantic_extra__: dict[str, Label | list[Span] | None] = Field(init=False)

    type: str
    trigger: Span
    confidence: float | None = omit_when_empty(default=None)

    @property
    def labels(self) -> dict[str, Label]:
        """The labelled arguments that have a value."""
        return {name: value for name, value in self if isinstance(value, Label)}

    @property
    def spans(self) -> dict[str, list[Span]]:
        """The span arguments that have a value."""
        return {name: value for name, value in self if isinstance(value, list) and value}


class Rejected(Value):
    """A quote from the model that did not become part of the result."""

    quote: str
    field: str
    """What it was offered as: "Tobacco.trigger", "Tobacco.amount"."""
    reason: str


class ArgumentSpelling(Value, extra="forbid"):
    """An argument's names in BRAT files. See `notespan.guidelines.spelling` for what None stands for."""

    type: str | None = omit_when_empty(default=None)
    role: str | None = omit_when_empty(default=None)
    attribute: str | None = omit_when_empty(default=None)
    on: Literal["trigger", "event"] | None = omit_when_empty(default=None)
    """Set where a label is an attribute of the trigger or the event, with no span of its own."""
    binary: bool | None = omit_when_empty(default=None)
    """The attribute has no value. Its one label is "true"."""


class EventSpelling(Value, extra="forbid"):
    """Where an event type's BRAT files differ from what its names in a result imply."""

    entity: bool | None = omit_when_empty(default=None)
    """Written as a bare `T` line."""
    arguments: dict[str, ArgumentSpelling] = omit_when_empty(default_factory=dict)


class BaseResult(Data):
    """What became of one note: one line of a results file."""

    version: Literal[1] = 1
    id: str
    outcome: Outcome = "ok"
    reason: str | None = omit_when_empty(default=None)
    """Why the outcome is not `ok`."""
    guideline: str | None = omit_when_empty(default=None)
    meta: dict[str, str] = omit_when_empty(default_factory=dict)
    text: str | None = omit_when_empty(default=None, repr=False)
    rejected: list[Rejected] = Field(default_factory=list)


EventT = TypeVar("EventT", bound=Event, default=Event)


class Result(BaseResult, Generic[EventT]):
    """The result of an events guideline."""

    events: list[EventT] = Field(default_factory=list)
    brat: dict[str, EventSpelling] = omit_when_empty(default_factory=dict, repr=False)
    """By event type, so that the result can be scored and written as BRAT without its guideline."""


AnyResult = Result
