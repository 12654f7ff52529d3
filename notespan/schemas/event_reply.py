"""What a model writes for an events guideline.

    {"events": [{"trigger": "smoking", "type": "Tobacco", "arguments": [
        {"quote": "Quit", "is": "status=past"}, {"quote": "in 2015", "is": "history"}]}]}

Each quote comes before what is decided from it. All types share this one shape, so the schema has no `anyOf`
and hardly grows with the guideline. Whether an argument suits its type is checked on placing.

Where events can be linked, each begins with an `id`, and "links": [{"from": 2, "is": "Caused_by", "to": 1}]
follows them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from notespan.anchoring.marks import quote_of
from notespan.guidelines import EventGuideline
from notespan.model import Data, Event, Json, Relation, mentions
from notespan.schemas.event_links import link_types
from notespan.schemas.strict import reply_model


class QuotedArgument(NamedTuple):
    """One argument as the model gave it."""

    argument: str
    label: str | None
    quote: str | None

    @property
    def tag(self) -> str:
        return self.argument if self.label is None else f"{self.argument}={self.label}"


@dataclass(frozen=True)
class EventClaim:
    """An event as the model gave it, before its quotes are looked for in the note."""

    type: str
    trigger: str = field(repr=False)
    arguments: tuple[QuotedArgument, ...] = field(repr=False)
    id: int | None = None


class LinkClaim(NamedTuple):
    """A link as the model gave it, between the ids of two events."""

    source: int
    type: str
    target: int


class Triggers(Data):
    """The first of the two steps."""

    triggers: list[str]


class EventReplyFormat:
    def __init__(self, guideline: EventGuideline, type_names: Iterable[str] | None = None) -> None:
        wanted = set(type_names or guideline.events)
        self.types = {name: kind for name, kind in guideline.events.items() if name in wanted}
        self._has_arguments = bool(arguments := self._arguments_field(self.types))
        event = {"trigger": str, "type": _one_of(self.types), **arguments}
        self.link_types = link_types(guideline, self.types)
        fields = {"events": _list_of({"id": int, **event} if self.link_types else event)}
        self.reply_type = reply_model(fields | self._links_field)

    @cached_property
    def links_type(self) -> type[BaseModel]:
        """For a question about events that are already found."""
        return reply_model(self._links_field)

    @cached_property
    def _links_field(self) -> Json:
        names = dict.fromkeys(kind.name for kind in self.link_types)
        return {"links": _list_of({"from": int, "is": _one_of(names), "to": int})} if names else {}

    def can_link(self, source: str, target: str, name: str | None = None) -> bool:
        """Whether this link, or else any, can lead from an event of the one type to one of the other."""
        return any(name in (None, kind.name) and kind.joins(source, target) for kind in self.link_types)

    def arguments_type(self, type_name: str) -> type[BaseModel]:
        """The second of the two steps."""
        return reply_model(self._arguments_field([type_name]))

    def _arguments_field(self, type_names: Iterable[str]) -> Json:
        # A default is among them: a model that would state it must not be forced to choose another label.
        tags = dict.fromkeys(
            QuotedArgument(name, label, None).tag
            for type_name in type_names
            for name, argument in self.types[type_name].arguments.items()
            for label in argument.labels or (None,)
            if not argument.events
        )
        return {"arguments": _list_of({"quote": str, "is": _one_of(tags)})} if tags else {}

    def claim(self, event: Event, text: str) -> EventClaim:
        """What a perfect model would say of an event whose offsets are in `text`."""
        quoted = []
        for name, label in event.labels.items():
            argument = self.types[event.type].arguments[name]
            if label.label != argument.default:
                cue = quote_of(label.span or event.trigger, text) if argument.cue else None
                quoted.append(QuotedArgument(name, label.label, cue))
        spans = [(span, name) for name, found in event.spans.items() for span in found]
        for span, name in sorted(spans, key=lambda it: it[0].start):
            quoted.append(QuotedArgument(name, None, quote_of(span, text)))
        return EventClaim(event.type, quote_of(event.trigger, text), tuple(quoted))

    def answer(self, events: Iterable[Event], text: str, links: Iterable[Relation] = ()) -> Json:
        """The reply that a perfect model would give."""
        ordered = self.listed(events)
        if not self.link_types:
            return self.write(self.claim(event, text) for event in ordered)
        claims = (replace(self.claim(event, text), id=n) for n, event in enumerate(ordered, 1))
        return self.write(claims) | self.write_links(ordered, links)

    def write_links(self, listed: Sequence[Event], links: Iterable[Relation]) -> Json:
        """Gold may have links that its guideline does not allow. A model must not be shown those."""
        ids = {mention.key: n for n, mention in enumerate(mentions(listed), 1)}
        claims = sorted(
            LinkClaim(ids[it.source.key], it.type, ids[it.target.key])
            for it in links
            if it.source.key in ids
            and it.target.key in ids
            and self.can_link(it.source.type, it.target.type, it.type)
        )
        return {"links": [{"from": it.source, "is": it.type, "to": it.target} for it in claims]}

    def listed(self, events: Iterable[Event]) -> list[Event]:
        """Those that are asked for, in the order of their ids."""
        return sorted((it for it in events if it.type in self.types), key=lambda it: it.trigger.start)

    def write(self, claims: Iterable[EventClaim]) -> Json:
        return {
            "events": [
                ({} if it.id is None else {"id": it.id})
                | {"trigger": it.trigger, "type": it.type}
                | (write_arguments(it) if self._has_arguments else {})
                for it in claims
                if it.type in self.types
            ]
        }


def write_arguments(claim: EventClaim) -> Json:
    return {"arguments": [{"quote": it.quote or "", "is": it.tag} for it in claim.arguments]}


def read_links(reply: Json) -> list[LinkClaim]:
    return [LinkClaim(it["from"], it["is"], it["to"]) for it in reply.get("links", ())]


def read_claims(reply: Json) -> list[EventClaim]:
    """The claims of a validated reply."""
    return [read_claim(event["type"], event["trigger"], event) for event in reply.get("events", ())]


def read_claim(type_name: str, trigger: str, given: Json) -> EventClaim:
    quoted = []
    for argument in given.get("arguments", ()):
        name, _, label = argument["is"].partition("=")
        quoted.append(QuotedArgument(name, label or None, argument["quote"].strip() or None))
    return EventClaim(type_name, trigger, tuple(quoted), given.get("id"))


def _list_of(fields: Json) -> Any:
    return list[reply_model(fields)]  # type: ignore[misc]


def _one_of(values: Iterable[str]) -> Any:
    return Literal[tuple(values)]
