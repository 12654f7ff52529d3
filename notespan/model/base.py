"""What events and records share: notes, spans, their values and codes, and a note's outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypeVar

from notespan import extras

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
    also: "tuple[Concept, ...]" = Field(default=(), exclude_if=lambda also: not also)
    """Further codes that a person gave the same words."""

    def each(self) -> "list[Concept]":
        """This code alone, and then the further ones."""
        return [self.model_copy(update={"also": ()}), *self.also] if self.also else [self]

    def beside(self, others: "Iterable[Concept]") -> "Concept":
        return self.model_copy(update={"also": tuple(others)})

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

    @property
    def parts(self) -> dict[str, object]:
        """As the cells of a table."""
        return {"low": self.low, "high": self.high, "comparator": self.comparator}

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


class Rejected(Value):
    """A quote or a value from the model that did not become part of the result."""

    quote: str
    field: str
    """What it was offered as: "Tobacco.trigger", "Tobacco.amount"."""
    reason: str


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
