"""Links: to a model, a relation and an argument that holds an event are the same thing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Self

from notespan.guidelines import EventGuideline
from notespan.model import Event, Mention, Note, Relation, Result, Span, mentions


class LinkType(NamedTuple):
    name: str
    definition: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    symmetric: bool = False

    def joins(self, source: str, target: str) -> bool:
        ends = [(source, target), (target, source)] if self.symmetric else [(source, target)]
        return any(one in self.sources and other in self.targets for one, other in ends)


def link_types(guideline: EventGuideline, wanted: Collection[str]) -> list[LinkType]:
    """Those between the wanted types of event. An argument that types define alike stands once."""

    def among(type_names: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in wanted if name in type_names)

    owners = defaultdict(list)
    for type_name in wanted:
        for name, argument in guideline.events[type_name].arguments.items():
            owners[_link_name(name, guideline), argument.definition, among(argument.events)].append(type_name)
    kinds = [
        LinkType(name, it.definition, among(it.source), among(it.target), it.symmetric)
        for name, it in guideline.relations.items()
    ]
    kinds += [
        LinkType(name, meaning, tuple(own), held) for (name, meaning, held), own in sorted(owners.items())
    ]
    return [kind for kind in kinds if kind.sources and kind.targets]


def _link_name(argument: str, guideline: EventGuideline) -> str:
    return f".{argument}" if argument in guideline.relations else argument


class Findings(NamedTuple):
    """Events that hold no others, and every link between them."""

    events: Sequence[Event] = ()
    links: Sequence[Relation] = ()

    @classmethod
    def of(cls, result: Result, guideline: EventGuideline) -> Self:
        if not guideline.has_links:
            return cls(result.events)
        events, links = [], list(result.relations)
        for source, event in zip(mentions(result.events), result.events, strict=True):
            arguments = guideline.events[event.type].arguments
            held = {
                name: it for name, it in event.spans.items() if name in arguments and arguments[name].events
            }
            events.append(event.model_copy(update={name: [] for name in held}))
            links += [
                Relation(type=_link_name(name, guideline), source=source, target=target)
                for name, targets in held.items()
                for target in targets
                if isinstance(target, Mention)
            ]
        return cls(events, links)

    def moved(self, events: Iterable[Event | None]) -> "Findings":
        """With these events in the place of its own. None drops one, and its links with it."""
        kept = {old.key: new for old, new in zip(mentions(self.events), events, strict=True) if new}
        now = dict(zip(kept, mentions(kept.values()), strict=True))
        links = [
            link.model_copy(update={"source": now[link.source.key], "target": now[link.target.key]})
            for link in self.links
            if link.source.key in now and link.target.key in now
        ]
        return Findings(list(kept.values()), links)

    def result(self, note: Note, guideline: EventGuideline, **fields: Any) -> Result:
        held: dict[object, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
        for link in self.links:
            if link.type not in guideline.relations:
                held[link.source.key][link.type.removeprefix(".")].append(link.target)
        events = self.events
        if held:
            events = [
                guideline.event(it.type, it.trigger, it.labels, it.spans | held[at.key], it.confidence)
                for at, it in zip(mentions(events), events, strict=True)
            ]
        relations = [link for link in self.links if link.type in guideline.relations]
        return guideline.result(note, events, relations, **fields)
