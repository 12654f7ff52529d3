"""The result of an events guideline: events, their arguments and the relations between them."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypeVar

from notespan.model.base import BaseResult, Data, Span, Value, ValueSpan, omit_when_empty


class Mention(Span):
    """Points to an event of the same result, by its type and its trigger."""

    type: str
    nth: int = Field(default=0, exclude_if=lambda nth: not nth)
    """Which one, counted from 0, where several events have this type and this trigger."""

    @classmethod
    def of(cls, event: "Event", nth: int = 0) -> "Mention":
        at = event.trigger
        return cls(start=at.start, end=at.end, text=at.text, match=at.match, type=event.type, nth=nth)

    @property
    def words(self) -> Span:
        """The span alone, which points to nothing."""
        return Span(start=self.start, end=self.end, text=self.text, match=self.match)

    @property
    def key(self) -> tuple[int, int, str, int]:
        """The same for all mentions of one event."""
        return self.start, self.end, self.type, self.nth


class Relation(Value):
    """A typed link from one event or entity to another."""

    type: str
    source: Mention
    target: Mention
    confidence: float | None = omit_when_empty(default=None)
    attributes: dict[str, str | Literal[True]] = omit_when_empty(default_factory=dict)
    """As BRAT gold has them. One without a value is True. No model gives any."""

    def __hash__(self) -> int:
        return hash((self.type, self.source.key, self.target.key))


LabelT = TypeVar("LabelT", bound=str, default=str, covariant=True)


class Label(Value, Generic[LabelT]):
    """The value of a labelled argument, and the words that show it if there are any."""

    label: LabelT
    span: Span | None = None


class Event(Data, extra="allow"):
    """A trigger and its arguments.

    Each argument is an attribute: a `Label` (or None) if it is labelled, and otherwise a list of spans.
    Those of an argument that holds other events are `Mention`s.
    A guideline's generated subclasses declare theirs; `labels` and `spans` serve any guideline.
    """

    __pydantic_extra__: dict[str, Label | list[Span | Mention | ValueSpan] | None] = Field(init=False)

    type: str
    trigger: Span | ValueSpan
    confidence: float | None = omit_when_empty(default=None)

    @property
    def labels(self) -> dict[str, Label]:
        """The labelled arguments that have a value."""
        return {name: it for name, it in self._arguments() if it is not None and type(it) is not list}

    @property
    def spans(self) -> dict[str, list[Span]]:
        """The span arguments that have a value."""
        return {name: it for name, it in self._arguments() if it and type(it) is list}

    def _arguments(self) -> list[tuple[str, Any]]:
        """Iterating over the model itself is far slower."""
        declared = [it for it in self.__dict__.items() if it[0] not in _EVENT_FIELDS]
        return [*declared, *self.__pydantic_extra__.items()]


_EVENT_FIELDS = frozenset([*Event.model_fields, "__pydantic_extra__"])


def mention_keys(events: Iterable[Event]) -> Iterator[tuple[int, int, str, int]]:
    """The `key` of what points to each of a result's events, in their order."""
    seen: dict[tuple[int, int, str], int] = {}
    for event in events:
        place = (event.trigger.start, event.trigger.end, event.type)
        seen[place] = nth = seen.get(place, -1) + 1
        yield *place, nth


def mentions(events: Iterable[Event]) -> list[Mention]:
    """What points to each of a result's events, in their order."""
    events = list(events)
    return [Mention.of(event, key[-1]) for event, key in zip(events, mention_keys(events), strict=True)]


class ArgumentSpelling(Value, extra="forbid"):
    """An argument's names in BRAT files. See `notespan.guidelines.names` for what None stands for."""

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
    bare: list[tuple[int, int]] = omit_when_empty(default_factory=list)
    """The triggers that were read from a `T` line with no `E` line, though this type is no entity."""


class RelationSpelling(Value, extra="forbid"):
    """How a type of relation is written in BRAT files."""

    roles: tuple[str, str] = ("Arg1", "Arg2")
    """Of its source and its target."""
    equivalence: bool | None = omit_when_empty(default=None)
    """Written as `*` lines, each of which joins any number of spans."""
    symmetric: SkipJsonSchema[bool | None] = omit_when_empty(default=None)
    """Copied from the guideline into results, so that they can be scored without it."""


EventT = TypeVar("EventT", bound=Event, default=Event)


class Result(BaseResult, Generic[EventT]):
    """The result of an events guideline."""

    edition: int = Field(default=1, exclude_if=lambda edition: edition == 1)
    """Of the guideline. What a later edition added was not looked for."""
    events: list[EventT] = Field(default_factory=list)
    relations: list[Relation] = omit_when_empty(default_factory=list)
    types: list[str] | None = Field(default=None, exclude_if=lambda types: types is None)
    """The only event types that were looked for, if not all were. A mapping can leave none."""
    brat: dict[str, EventSpelling] = omit_when_empty(default_factory=dict, repr=False)
    """By event type, so that the result can be scored and written as BRAT without its guideline."""
    brat_relations: dict[str, RelationSpelling] = omit_when_empty(default_factory=dict, repr=False)

    def event_at(self, mention: Mention) -> EventT:
        """The event that an end of a relation, or an argument, points to."""
        place = (mention.start, mention.end, mention.type)
        return [it for it in self.events if (it.trigger.start, it.trigger.end, it.type) == place][mention.nth]

    def connected(self) -> Self:
        """Without the relations and arguments that point to an event which is not here."""
        here = set(mention_keys(self.events))
        events = []
        for event in self.events:
            fewer = {
                name: kept
                for name, spans in event.spans.items()
                if (kept := [it for it in spans if not isinstance(it, Mention) or it.key in here]) != spans
            }
            events.append(event.model_copy(update=fewer) if fewer else event)
        relations = [it for it in self.relations if it.source.key in here and it.target.key in here]
        return self.model_copy(update={"events": events, "relations": relations})
