"""From regions and arcs to BRAT's documents and back, which lead to and from results."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import combinations

from notespan.errors import InputError
from notespan.guidelines import EventGuideline
from notespan.guidelines.names import BINARY_LABEL, BratNames, brat_names
from notespan.model import Json, Result, Span
from notespan.parsers.brat import Document, to_document
from notespan.parsers.brat.document import LINK_KINDS, Attribute, EventLine, Link, TextBound, plain_role
from notespan.parsers.brat.results import fragments
from notespan.parsers.outcomes import NoteOutcome
from notespan.parsers.tools.annotation import ARGUMENT, VERSION, Annotation, Arc, Region, plain_name


def to_annotation(result: Result, lost: Counter[str]) -> Annotation:
    """Each event has a region of its own, also where two share a trigger."""
    if result.text is None:
        raise InputError(
            f"the result for {result.id!r} has no text, which this format needs. Extract without --no-text."
        )
    document = to_document(result)
    stamp: Json = {"version": VERSION, "guideline": result.guideline}
    note = Annotation(result.id, result.text, stamp=stamp)
    # An event without arguments looks like an entity in a tool, and only BRAT's scores tell them apart.
    stamp["events"] = sorted({event.type for event in document.events.values()})
    stamp["entities"] = sorted({it.type for it in result.events} - set(stamp["events"]))
    stamp["bare"] = [[kind, *place] for kind, spelling in result.brat.items() for place in spelling.bare]
    triggers = {event.trigger for event in document.events.values()}
    used = {target for event in document.events.values() for _, target in event.arguments}
    for name in [*document.events, *(it for it in document.spans if it not in triggers or it in used)]:
        span = document.span_of(name)
        owned = (it for owner in dict.fromkeys([span.id, name]) for it in document.attributes.get(owner, ()))
        attributes = tuple((it.name, it.value) for it in owned)
        if span.start < span.end:
            note.regions.append(Region(name, span.type, span.start, span.end, attributes))
        else:
            lost["empty spans"] += 1
    for event in document.events.values():
        for role, target in event.arguments:
            note.arcs.append(
                Arc(ARGUMENT + plain_role(role, document.span_of(target).type), event.id, target)
            )
    for link in document.links:
        ends = [target for _, target in link.arguments]
        if link.is_relation:
            note.arcs += [Arc(link.type, *pair) for pair in combinations(ends, 2)]
        else:
            lost[LINK_KINDS[link.id[0]]] += 1
    here = {region.id for region in note.regions}
    note.arcs = [arc for arc in note.arcs if arc.source in here and arc.target in here]
    return note


@cache
def _name(label: str) -> str:
    """As BRAT and guidelines can have it."""
    return re.sub(r"[\s{}|#=:]+", "_", label.strip())


class DocumentMaker:
    """Gives labels the guideline's spelling, and tells arguments from relations."""

    def __init__(
        self, guideline: EventGuideline | None, notes: Iterable[Annotation], lost: Counter[str]
    ) -> None:
        self._lost = lost
        self._types = guideline.events if guideline else {}
        self._relations = guideline.relations if guideline else {}
        self._relation_names = {plain_name(it): it for it in self._relations}
        self._arguments = {
            kind: [(name, it, brat_names(name, it.brat)) for name, it in event_type.arguments.items()]
            for kind, event_type in self._types.items()
        }
        parts = [it for found in self._arguments.values() for it in found if not it[1].brat.on]
        self._type_names = {plain_name(name): names.type for name, _, names in parts}
        self._type_names |= {
            plain_name(it): it for it in (*(names.type for *_, names in parts), *self._types)
        }
        self._parts = parts
        self._event_types = {name for name, it in self._types.items() if not it.entity}
        for note in notes:
            triggers = {arc.source for arc in note.arcs if arc.label.startswith(ARGUMENT)}
            labels = (region.split_label().label for region in note.regions if region.id in triggers)
            self._event_types |= (
                set(map(self._type, (*labels, *note.stamp.get("events", ())))) - self._types.keys()
            )
        self._type = cache(self._type)  # type: ignore[method-assign]
        self._label = cache(self._label)  # type: ignore[method-assign]
        self._argument = cache(self._argument)  # type: ignore[method-assign]

    def __call__(self, note: Annotation, outcome: NoteOutcome) -> Document:
        document = Document(outcome, note.text)
        regions: dict[str, Region] = {}
        ids: dict[object, str] = {}
        for region in map(Region.split_label, note.regions):
            if not region.label.strip() or region.start == region.end:
                self._lost["spans without a label or a character"] += 1
                continue
            name = _add_span(document, self._type(region.label), region.start, region.end)
            regions[name] = region
            ids.setdefault(region.id, name)
        arguments: dict[str, list[tuple[str, str]]] = {name: [] for name in regions}
        relations, only_words = [], set()
        for arc in note.arcs:
            if not (source := ids.get(arc.source)) or not (target := ids.get(arc.target)):
                self._lost["relations with an end that is no labelled span"] += 1
                continue
            kinds = document.spans[source].type, document.spans[target].type
            role, holds_events = self._argument(arc.label, *kinds)
            if role:
                arguments[source].append((role, target))
                only_words |= set() if holds_events else {target}
            elif name := self._relation(arc.label, *kinds):
                relations.append((name, source, target))
                if arc.both_ways and not (name in self._relations and self._relations[name].symmetric):
                    relations.append((name, target, source))
            else:
                self._lost["relations without a label"] += 1
        labels = []
        for name, region in regions.items():
            kind = document.spans[name].type
            for given in region.attributes:
                attribute, value, own_span = self._label(kind, *given)
                owner = name
                if own_span:  # A choice on the trigger, for an argument that BRAT gives a span.
                    owner = _add_span(document, own_span.type, region.start, region.end)
                    arguments[name].append((own_span.role, owner))
                labels.append((owner, attribute, value))
        bare = set(map(tuple, note.stamp.get("bare", ())))
        event_types = self._event_types.difference(note.stamp.get("entities", ()))
        only_words |= {name for name, it in document.spans.items() if (it.type, it.start, it.end) in bare}
        triggers = [
            name
            for name, found in arguments.items()
            if found or (document.spans[name].type in event_types and name not in only_words)
        ]
        events = {name: f"E{number}" for number, name in enumerate(triggers, 1)}
        for name, event in events.items():
            line = document.events[event] = EventLine(event, document.spans[name].type, name, [])
            uses: Counter[str] = Counter()
            for role, target in arguments[name]:
                uses[role] += 1
                line.arguments.append(
                    (role if uses[role] == 1 else f"{role}{uses[role]}", events.get(target, target))
                )
        for number, (owner, attribute, value) in enumerate(labels, 1):
            owner = events.get(owner, owner)
            document.attributes.setdefault(owner, []).append(Attribute(f"A{number}", attribute, owner, value))
        for number, (name, source, target) in enumerate(dict.fromkeys(relations), 1):
            ends = [("Arg1", events.get(source, source)), ("Arg2", events.get(target, target))]
            document.links.append(Link(f"R{number}", name, ends))
        return document

    def _type(self, label: str) -> str:
        return label if label in self._types else self._type_names.get(plain_name(label)) or _name(label)

    def _relation(self, label: str, source: str, target: str) -> str:
        """An arc without a label is the only relation that can join such ends."""
        if label:
            return (
                label
                if label in self._relations
                else self._relation_names.get(plain_name(label)) or _name(label)
            )
        fitting = [name for name, it in self._relations.items() if it.joins(source, target)]
        return fitting[0] if len(fitting) == 1 else ""

    def _argument(self, label: str, source: str, target: str) -> tuple[str, bool]:
        """The role, if the arc leads to an argument, and whether that can be an event."""
        role = label.removeprefix(ARGUMENT)
        if role == label and (self._relation(label, source, target) in self._relations):
            return "", False
        fitting = [
            (plain_name(role) not in (plain_name(name), plain_name(names.role)), names.role, bool(it.events))
            for name, it, names in self._arguments.get(source, ())
            if not it.brat.on and (target in it.events or (target == names.type and not it.events))
        ]
        if fitting and (not min(fitting)[0] or (role == label and len({it[1] for it in fitting}) == 1)):
            return min(fitting)[1:]
        return ("" if role == label else _name(role)), True

    def _label(self, kind: str, name: str, value: str | None) -> tuple[str, str | None, BratNames | None]:
        """The guideline's attribute and value, and the argument's names if it needs a span of its own."""
        own = self._arguments.get(kind, [])
        fitting = []
        for argument_name, argument, names in [*own, *(it for it in self._parts if it[2].type == kind)]:
            called = {plain_name(it) for it in (argument_name, names.attribute)}
            if argument.brat.binary or list(argument.labels) == [BINARY_LABEL]:
                said = plain_name(name) in called if value is None else plain_name(value) in called
                label = BINARY_LABEL if said else None
            else:
                label = next(
                    (it for it in argument.labels if plain_name(it) == plain_name(value or name)), None
                )
            if label:
                span = None if argument.brat.on or names.type == kind else names
                found = names.attribute, None if argument.brat.binary else label, span
                fitting.append((plain_name(name) in called, found))
        named = [found for by_name, found in fitting if by_name] or list({found for _, found in fitting})
        if named and (len(named) == 1 or any(by_name for by_name, _ in fitting)):
            return named[0]
        return _name(name), value and _name(value), None


def _add_span(document: Document, kind: str, start: int, end: int) -> str:
    name, text = f"T{len(document.spans) + 1}", document.text or ""
    pieces = fragments(Span(start=start, end=end, text=text[start:end]))
    words = " ".join(text[first:last] for first, last in pieces)
    document.spans[name] = TextBound(name, kind, pieces[0][0], pieces[-1][1], pieces, words)
    return name
