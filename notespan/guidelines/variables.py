"""A guideline's `variables:` the columns of a patient's row, and how mentions come to one answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, model_validator

from notespan.errors import choices
from notespan.guidelines.base import Defined, Listed, Mistake, Name, Part
from notespan.guidelines.codes import Code, Condition

if TYPE_CHECKING:
    from notespan.guidelines.events import EventType

ANY = "any"
"""Among `kinds`, the words for all of them at once."""
SUGGESTED_CODES = "suggested_codes"
_OTHER_COLUMNS = ("patient", "index_date", "notes", "notes_not_processed", SUGGESTED_CODES)
_PARTS = "status|details|date|last_seen|note|start|quote|conflict|conflict_reason"
SETTINGS = ("by", "kinds", "usual", "exclusive", "ended_by", "firm", "weak", "order", "outlasts")
"""The keys that decide which mention stands. A variable takes them from the entry of its first type."""


class EventSource(Condition):
    """Events of a type. It may be written as nothing but the type."""

    type: str

    @model_validator(mode="before")
    @classmethod
    def _from_type(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value


class Ending(EventSource):
    spares: Listed[str] = Field(default_factory=list)
    """It does not end a finding that says one of these words."""


class Emphasis(Condition):
    under: Listed[str] = Field(default_factory=list)
    """Only in a list whose heading has one of these words."""


class Suggestion(Condition):
    kind: str | None = None
    code: Code


class Words(Part):
    """How notes speak of the amount and the years of a habit."""

    units: dict[str, float] = Field(default_factory=dict)
    """Each word for an amount, and how much one is."""
    daily: dict[str, float] = Field(default_factory=dict)
    """The same for words that mean an amount each day."""
    unnamed_unit: float | None = None
    """How much one is in "20 a day"."""
    total: Listed[str] = Field(default_factory=list)
    """The unit of a daily amount multiplied by years."""
    starts: Listed[str] = Field(default_factory=list)
    stops: Listed[str] = Field(default_factory=list)
    former: Listed[str] = Field(default_factory=list)
    others: Listed[str] = Field(default_factory=list)
    """Words that turn a passage to another subject."""
    people: Listed[str] = Field(default_factory=list)
    """Words that turn it to another person."""
    general: Listed[str] = Field(default_factory=list)
    """Words that show a clause to be about people in general, even if it has an event."""


class Variable(Defined):
    """An entry that is named after an event type has no column of its own, and governs that type's."""

    like: str | None = None
    """A built-in guideline, whose entry of this name fills in the keys that are left out."""
    source: Listed[EventSource] = Field(alias="from", default_factory=list)
    by: Listed[str] = Field(default_factory=list)
    kinds: dict[Name, Listed[str]] = Field(default_factory=dict)
    usual: str | None = None
    exclusive: bool = False
    ended_by: list[Ending] = Field(default_factory=list)
    firm: list[Emphasis] = Field(default_factory=list)
    weak: list[Emphasis] = Field(default_factory=list)
    order: Listed[str] = Field(default_factory=list)
    outlasts: dict[str, Listed[str]] = Field(default_factory=dict)
    only: str | None = None
    rename: dict[str, str] = Field(default_factory=dict)
    suggest: list[Suggestion] = Field(default_factory=list)
    words: Words | None = None
    gives: Literal["label", "total", "start_year", "end_year", "number"] = "label"
    argument: str | None = None
    unit: str | None = None


Variables = Mapping[str, Variable]
Events = Mapping[str, "EventType"]


def with_borrowed(entries: Any) -> Any:
    """The entries as written, each completed from the guideline that it is `like`."""
    from notespan.guidelines.loader import BUILT_IN, load_guideline  # which imports this module

    for name, entry in entries.items() if isinstance(entries, dict) else ():
        if isinstance(entry, dict) and isinstance(lender := entry.get("like"), str):
            if lender not in BUILT_IN:
                raise Mistake(choices("built-in guideline", lender, BUILT_IN), name, "like")
            if name not in (theirs := getattr(load_guideline(lender), "variables", {})):
                raise Mistake(choices(f"{lender} variable", name, theirs), name, "like")
            lent = theirs[name].model_dump(by_alias=True, exclude_defaults=True)
            entries = entries | {name: lent | entry | {"like": None}}
    return entries


def status_argument(event_type: "EventType") -> str | None:
    """The first required label, or else the first label. Whom an event is about is neither."""
    return next(iter(told_labels(event_type)), None)


def told_labels(event_type: "EventType") -> list[str]:
    """The labelled arguments that say something of the patient, the required ones first."""
    names = [
        name
        for name, argument in event_type.arguments.items()
        if argument.labels and not any("other_person" in label.marks for label in argument.labels.values())
    ]
    return sorted(names, key=lambda name: not event_type.arguments[name].required)


def settled(name: str, variables: Variables) -> Variable:
    """A variable of labels, or an event type, with the settings that it takes over."""
    own = variables.get(name, Variable())
    source = own.source or [EventSource(type=name)]
    taken = variables.get(source[0].type, own)
    settings = {key: getattr(taken, key) for key in SETTINGS if not getattr(own, key)}
    return own.model_copy(update={**settings, "source": source})


def check_variables(variables: Variables, events: Events) -> None:
    for name, variable in variables.items():
        check = _label_problems if variable.gives == "label" else _number_problems
        for problems in (_name_problems, check):
            for key, problem in problems(name, variables, events):
                raise Mistake(problem, "variables", name, *([key] if key else []))


Problems = Iterator[tuple[str, str]]
"""Each with the key that it is in."""


def _name_problems(name: str, variables: Variables, events: Events) -> Problems:
    variable = variables[name]
    column = re.fullmatch(rf"(.+?)_(?:{_PARTS})", name)
    if name in _OTHER_COLUMNS or (column and (column[1] in events or column[1] in variables)):
        yield "", "the patient's row already has a column of this name. Choose another."
    if name in events and (variable.source or variable.gives != "label"):
        yield "", "an entry that is named after an event type takes no `from` or `gives`. Rename it."
    if name not in events and not variable.source:
        yield "", "say which events it comes from, with `from:`."


def _label_problems(name: str, variables: Variables, events: Events) -> Problems:
    variable = settled(name, variables)
    for key, sources in (("from", variable.source), ("ended_by", variable.ended_by)):
        for source in sources:
            if source.type not in events:
                yield key, choices("event type", source.type, events)
            yield from ((key, it) for it in _unknown_labels(source, [events[source.type]]))
    types = [events[source.type] for source in variable.source]
    arguments = [name for it in types for name in told_labels(it)]
    yield from (("by", choices("argument", it, arguments)) for it in variable.by if it not in arguments)
    conditions: dict[str, Sequence[Condition]]
    conditions = {"firm": variable.firm, "weak": variable.weak, "suggest": variable.suggest}
    for key, rules in conditions.items():
        yield from ((key, it) for rule in rules for it in _unknown_labels(rule, types))
    kinds = [kind for kind in variable.kinds if kind != ANY]
    named = [("usual", variable.usual), ("only", variable.only)]
    named += [("suggest", it.kind) for it in variable.suggest]
    yield from ((key, choices("kind", kind, kinds)) for key, kind in named if kind and kind not in kinds)
    labels = [label for it in types if (first := status_argument(it)) for label in it.arguments[first].labels]
    outlasting = [label for longer, shorter in variable.outlasts.items() for label in (longer, *shorter)]
    for key, given in (
        ("order", variable.order),
        ("outlasts", outlasting),
        ("rename", list(variable.rename)),
    ):
        yield from ((key, choices("label", label, labels)) for label in given if label not in labels)


def _number_problems(name: str, variables: Variables, events: Events) -> Problems:
    variable = variables[name]
    if len(variable.source) > 1:
        yield "from", "a number comes from one variable or type. Keep one."
    of = variable.source[0].type
    known = [*events, *(name for name, it in variables.items() if it.gives == "label")]
    if of not in known:
        yield "from", choices("variable or event type", of, known)
    base = settled(of, variables)
    types = [events[source.type] for source in base.source if source.type in events]
    spans = [name for it in types for name, argument in it.arguments.items() if not argument.labels]
    if variable.argument is not None and variable.argument not in spans:
        yield "argument", choices("span argument", variable.argument, spans)
    if variable.gives == "number" and not variable.argument:
        yield "gives", "say which span holds the number, with `argument:`."
    if variable.gives != "number" and not base.words:
        yield "gives", f"this is read from the words around the events. Give {of} its `words:`."
    if variable.unit:
        from notespan.values.units import guideline_unit

        if not guideline_unit(variable.unit):
            yield "unit", f"unknown unit {variable.unit!r}. Write it as mg, cm or kg/day are written."


def _unknown_labels(condition: Condition, types: list["EventType"]) -> Iterator[str]:
    for name, labels in condition.when.items():
        arguments = [it.arguments[name] for it in types if name in it.arguments]
        if not arguments:
            yield choices("argument", name, (name for it in types for name in it.arguments))
        known = [label for argument in arguments for label in argument.labels]
        yield from (choices(f"{name} label", it, known) for it in labels if it and it not in known)
