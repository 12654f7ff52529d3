"""What goes in and what comes out: notes, spans, events, records and results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, NamedTuple, Self, TypeAlias, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypeAliasType, TypeVar

from notespan import extras
from notespan.errors import NotespanError

Outcome = Literal["ok", "partial", "refused", "filtered", "failed"]
Match = Literal["exact", "normalized", "fuzzy"]
Support = Literal["none", "quoted", "verified", "reviewed", "input"]
Scalar = str | bool | int | float
Json = dict[str, Any]
REVIEWED = "reviewed"
"""As `linked_with`, it says that a person has settled which words have a code."""


@dataclass(frozen=True, slots=True)
class Note:
    """One text to extract from."""

    id: str
    text: str = field(repr=False)
    meta: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Columns that travel with the note to its result."""
    problem: str | None = None
    """Why the note could not be read. Such a note fails alone."""
    parts: "tuple[Note, ...]" = field(default=(), repr=False)
    """The notes of a stay, in time order. A note that has parts has no text of its own."""
    source: Path | None = field(default=None, repr=False, compare=False)
    """Where `read_notes` found it, so that the notes of a stay can be put together later."""


class Data(BaseModel):
    """The base of our Pydantic models. Their errors must not quote their input, which may be a note."""

    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)


def omit_when_empty(**options: Any) -> Any:
    """A field that is left out of the JSON while it holds nothing."""
    return Field(exclude_if=lambda value: value is None or value in ({}, []), **options)


class Value(Data):
    """Immutable, so it can be hashed and shared."""

    model_config = ConfigDict(frozen=True)


class Concept(Value):
    """An entry of a vocabulary."""

    code: str
    term: str | None = omit_when_empty(default=None)
    """Its preferred name. Gold may give a code alone."""
    score: float | None = omit_when_empty(default=None)
    """How well the words fit it, from 0 to 1. A code that a person gave has none."""
    system: str | None = omit_when_empty(default=None)
    """The terminology that the code is of, by a name such as SNOMED or by its URI."""
    omop_id: int | None = omit_when_empty(default=None)
    """The OMOP concept id of the standard concept that it is, or maps to."""
    omop_source_id: int | None = omit_when_empty(default=None)
    """Its own OMOP concept id."""

    def agrees(self, other: "Concept") -> bool:
        """Whether it is the other's code, or one of its `A|B`. BRAT splits HP:0001250 at the colon."""
        return not self._spellings().isdisjoint(other._spellings())

    def _spellings(self) -> set[str]:
        codes = self.code.split("|")
        return {*codes, *(f"{self.system}:{code}" for code in codes if self.system)}


class Span(Value):
    """`text == note[start:end]`, in code points of the note as stored."""

    start: int
    end: int
    text: str
    match: Match = "exact"
    """How the quote compared: the same, the same but for case, spacing and punctuation, or merely close."""
    concept: Concept | None = omit_when_empty(default=None)
    """What the words stand for, where the guideline names a vocabulary and an entry of it fits."""

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Range(Value, extra="forbid"):
    """Such as "1-2". A bound, such as "<0.1", has one end."""

    low: int | float | None = omit_when_empty(default=None)
    high: int | float | None = omit_when_empty(default=None)
    exclusive: bool = Field(default=False, exclude_if=lambda exclusive: not exclusive)
    """The bound's own number is not in it."""

    @property
    def comparator(self) -> str | None:
        """Of a bound: <, <=, > or >=."""
        sign = "<" if self.low is None else ">" if self.high is None else None
        return sign if self.exclusive or not sign else f"{sign}="

    def __str__(self) -> str:
        ends = " to ".join(str(end) for end in (self.low, self.high) if end is not None)
        return f"{self.comparator or ''}{ends}"


Computed = int | float | Range | str
"""A string is a date, as exactly as it is known: 2024, 2024-03 or 2024-03-31."""
ComputedT = TypeVar("ComputedT", bound=Computed, default=Computed, covariant=True)


class Reading(NamedTuple):
    """What some words come to."""

    value: Computed | None
    unit: str | None = None
    doubt: str | None = None
    """Why there is no value."""


class ValueSpan(Span, Generic[ComputedT]):
    """A span that the guideline makes a number, a date or a duration."""

    value: ComputedT | None
    unit: str | None = omit_when_empty(default=None)
    doubt: str | None = omit_when_empty(default=None)
    """Why there is no value."""
    words: str | None = omit_when_empty(default=None)
    """What the value was read from, if the span cuts it short: "<0.1" for the span "0.1"."""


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


class Rejected(Value):
    """A quote or a value from the model that did not become part of the result."""

    quote: str
    field: str
    """What it was offered as: "Tobacco.trigger", "Tobacco.amount"."""
    reason: str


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
    tokens: dict[str, int] = omit_when_empty(default_factory=dict, repr=False)
    """What an LLM's server counted for this note: `input` and `output`, and any `cached` and `reasoning`."""
    linked_with: str | None = omit_when_empty(default=None, repr=False)
    """The fingerprint of the vocabularies that its codes came from."""

    def _repr_html_(self) -> str:
        """How a notebook shows this result."""
        return extras.notebook_view(self)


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


class Evidence(Span):
    """A span of one of the notes that a record was made from."""

    note: str


ScalarT = TypeVar("ScalarT", bound=Scalar | Range | None, default=Scalar | Range | None, covariant=True)


class Leaf(Value, Generic[ScalarT]):
    """One value of a record, or one sentence of a narrative."""

    value: ScalarT
    """None if the notes speak of the field, in `words` that cannot be read or that break its limits."""
    unit: str | None = omit_when_empty(default=None)
    words: str | None = omit_when_empty(default=None)
    """What the value was computed from, or what stood in the place of a null."""
    evidence: list[Evidence] = Field(default_factory=list)
    support: Support
    doubt: str | None = omit_when_empty(default=None)
    """Why the support is `none`, or what a vote, a reflection or verification had against the value."""
    confidence: float | None = omit_when_empty(default=None)
    concept: Concept | None = omit_when_empty(default=None)
    """What the value stands for, where its field names a vocabulary and an entry of it fits."""
    conflicts: "list[Leaf]" = omit_when_empty(default_factory=list)
    """What the notes also say of this field, and that disagrees with this value."""

    @property
    def text(self) -> str:
        """The value in words."""
        if isinstance(self.value, bool):
            return ("no", "yes")[self.value]
        if self.value is None:
            return self.words or ""
        return f"{self.value} {self.unit}" if self.unit else str(self.value)

    @property
    def stated(self) -> Scalar:
        """The value as a model or a person wrote it, before any was computed."""
        return self.words or (self.value if isinstance(self.value, Scalar) else self.text)

    def doubted(self, why: str) -> "Leaf":
        return self.model_copy(update={"doubt": f"{self.doubt}; {why}" if self.doubt else why})


if TYPE_CHECKING:
    Node: TypeAlias = "Leaf | list[Node] | dict[str, Node] | None"
else:
    _Node = Leaf | list["Node"] | dict[str, "Node"] | None
    Node = TypeAliasType("Node", Annotated[_Node, Field(union_mode="left_to_right")])
Record = dict[str, Node]
FieldPath = tuple[str | int, ...]


def leaves(node: Node, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Leaf]]:
    """Each leaf at or below a node, behind the names and list positions that lead to it."""
    if isinstance(node, Leaf):
        yield path, node
    elif node:
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*path, key))


def plain(node: Node) -> Any:
    """The node with each leaf's value in the leaf's place."""
    if isinstance(node, dict):
        return {name: plain(child) for name, child in node.items()}
    if isinstance(node, list):
        return [plain(child) for child in node]
    return node and node.value


class Source(Value):
    """One note of a stay."""

    id: str
    meta: dict[str, str] = omit_when_empty(default_factory=dict)
    """Its `time` and `type`, where the input gave them."""
    text: str | None = omit_when_empty(default=None, repr=False)


RecordT = TypeVar("RecordT", default=Record)


class RecordResult(BaseResult, Generic[RecordT]):
    """The result of a record guideline. A note that failed has an empty record."""

    record: RecordT
    notes: list[Source] = omit_when_empty(default_factory=list, repr=False)
    """The notes of a stay. A record of one note has that note's `text` instead."""

    @property
    def sources(self) -> dict[str, Source]:
        """The notes that the evidence points into, by id."""
        return {source.id: source for source in self.notes or [Source(id=self.id, text=self.text)]}

    @property
    def values(self) -> dict[str, Any]:
        """The record without its evidence."""
        return {name: plain(node) for name, node in cast(Record, self.record).items()}


ModelT = TypeVar("ModelT", bound=BaseModel)


class ParsedResult(RecordResult[dict[str, Any]], Generic[ModelT]):
    """The result when the schema is a Pydantic class."""

    if not TYPE_CHECKING:  # callers know their own fields, which no checker can follow through a record
        record: Record
    _model: type[ModelT]

    @classmethod
    def of(cls, result: RecordResult, model: type[ModelT]) -> "ParsedResult[ModelT]":
        made = cls.model_construct(**dict(result))
        made._model = model
        return made

    @property
    def parsed(self) -> ModelT:
        """The values as an instance of that class, whatever their support. A range counts as unsaid.

        Raises if the note failed, or if the class does not take what the note says or leaves unsaid.
        """
        if self.outcome not in ("ok", "partial"):
            raise NotespanError(f"{self.id!r} has no values, since it is {self.outcome}: {self.reason}.")
        values = self.values
        while True:
            try:
                return self._model.model_validate(values)
            except ValidationError as error:
                first = error.errors()[0]
            if not _leave_unsaid(values, first["loc"]):
                place = ".".join(map(str, first["loc"]))
                raise NotespanError(
                    f"{self.id!r} does not fit {self._model.__name__} at {place!r} ({first['type']}). Let"
                    " that field be None, or read `values`."
                )


def _leave_unsaid(holder: Any, path: FieldPath) -> bool:
    """Whether a None or a range on the path was dropped, for its default, or an empty group became None."""
    try:
        child = holder[path[0]]
    except (LookupError, TypeError):
        return False
    if child is None or isinstance(child, Range):
        del holder[path[0]]
    elif not _leave_unsaid(child, path[1:]):
        if not isinstance(child, dict) or any(it not in (None, []) for it in child.values()):
            return False
        holder[path[0]] = None
    return True


AnyResult = Result | RecordResult


def note_of(result: AnyResult) -> Note:
    """What the result was made from, as far as it holds the text."""
    sources = result.notes if isinstance(result, RecordResult) else []
    parts = tuple(Note(source.id, source.text or "", source.meta) for source in sources)
    return Note(result.id, result.text or "", result.meta, parts=parts)
