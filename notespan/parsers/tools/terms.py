"""What a tool's labels stand for in a guideline, whatever their case and their separators."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from notespan.guidelines import Argument, EventGuideline
from notespan.guidelines.names import BINARY_LABEL, BratNames, brat_names
from notespan.parsers.tools.annotation import ARGUMENT


@cache
def plain_name(label: str) -> str:
    """Equal for `Adverse effect`, `ADVERSE_EFFECT` and `AdverseEffect`. Signs count, as in `HER2+`."""
    return re.sub(r"[\s_]+|(?<=\w)[-:/](?=\w)", "", label).casefold()


@cache
def _as_name(label: str) -> str:
    """As BRAT and guidelines can have it."""
    return re.sub(r"[\s{}|#=:]+", "_", label.strip())


class Role(NamedTuple):
    name: str
    holds_events: bool


class Chosen(NamedTuple):
    attribute: str
    value: str | None
    span: BratNames | None = None
    """For a choice on a trigger, if BRAT gives that argument a span of its own."""


class _Part(NamedTuple):
    name: str
    argument: Argument
    names: BratNames


class Terms:
    """`others` are further names to match, such as those of what the file is scored against."""

    def __init__(self, guideline: EventGuideline | None, others: Iterable[str] = ()) -> None:
        self.types = guideline.events if guideline else {}
        self.relations = guideline.relations if guideline else {}
        self._parts = {
            kind: [_Part(name, it, brat_names(name, it.brat)) for name, it in event_type.arguments.items()]
            for kind, event_type in self.types.items()
        }
        self._by_span_type: dict[str, list[_Part]] = {}
        for part in (it for parts in self._parts.values() for it in parts if not it.argument.brat.on):
            self._by_span_type.setdefault(part.names.type, []).append(part)
        known = {plain_name(it): it for it in others}
        self._relation_names = known | {plain_name(it): it for it in self.relations}
        known |= {plain_name(it.name): kind for kind, parts in self._by_span_type.items() for it in parts}
        self._type_names = known | {plain_name(it): it for it in (*self._by_span_type, *self.types)}

    def knows(self, label: str) -> bool:
        return self.type(label) in self.types or self.relation(label, "", "") in self.relations

    def type(self, label: str) -> str:
        return label if label in self.types else self._type_names.get(plain_name(label)) or _as_name(label)

    def relation(self, label: str, source: str, target: str) -> str:
        """An arc without a label is the only relation that can join such ends, or else nothing."""
        if label in self.relations:
            return label
        if label:
            return self._relation_names.get(plain_name(label)) or _as_name(label)
        fitting = [name for name, it in self.relations.items() if it.joins(source, target)]
        return fitting[0] if len(fitting) == 1 else ""

    def role(self, label: str, source: str, target: str) -> Role | None:
        """That of the argument which the arc names, or else of the only one that can hold its target."""
        name = label.removeprefix(ARGUMENT)
        if name == label and self.relation(label, source, target) in self.relations:
            return None
        fitting = set()
        for it, argument, names in self._parts.get(source, ()):
            if target in (argument.events or [names.type]) and not argument.brat.on:
                fitting.add(role := Role(names.role, bool(argument.events)))
                if plain_name(name) in (plain_name(it), plain_name(names.role)):
                    return role
        if name != label:
            return Role(_as_name(name), holds_events=True)
        return fitting.pop() if len(fitting) == 1 else None

    def choice(self, kind: str, name: str, value: str | None) -> Chosen:
        """A flag may be named like a label, and a list of choices may offer binary attributes."""
        said = plain_name(value or BINARY_LABEL)
        for it, argument, names in (*self._parts.get(kind, ()), *self._by_span_type.get(kind, ())):
            called = (plain_name(it), plain_name(names.attribute))
            labels = {plain_name(label): label for label in argument.labels}
            if list(labels) == [BINARY_LABEL]:
                labels = dict.fromkeys((BINARY_LABEL, "yes", *called), BINARY_LABEL)
            if plain_name(name) in called or said in called:
                label = labels.get(said)
            else:
                label = None if value else labels.get(plain_name(name))
            if label:
                span = None if argument.brat.on or names.type == kind else names
                return Chosen(names.attribute, None if argument.brat.binary else label, span)
        return Chosen(_as_name(name), value and _as_name(value))
