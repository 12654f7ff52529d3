"""From a result to BRAT annotations and back, counting what a result cannot hold."""

import re
from collections import Counter
from typing import Any, Literal, NamedTuple

from notespan.guidelines import Argument, EventGuideline
from notespan.guidelines.names import BINARY_LABEL, argument_name, brat_names, spell_argument
from notespan.model import ArgumentSpelling, Event, EventSpelling, Label, Note, Result, Span
from notespan.parsers.brat.document import LINK_KINDS, Attribute, Document, EventLine, TextBound, plain_role
from notespan.parsers.outcomes import NoteOutcome

# brat ends a line wherever `str.splitlines` does. A fragment keeps none of the white space around a break.
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FRAGMENT = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_PLAIN_EVENT = EventSpelling()
_PLAIN_ARGUMENT = ArgumentSpelling()

Attributes = dict[str, str | None]


def to_document(result: Result) -> Document:
    """A result that is not `ok` has no annotations, and no text that brat would show as an empty note."""
    if result.outcome != "ok":
        return Document(NoteOutcome.of(result))
    builder = _Builder(Document(NoteOutcome.of(result), result.text))
    for event in result.events:
        builder.add_event(event, result.brat.get(event.type, _PLAIN_EVENT))
    return builder.document


def fragments(span: Span) -> tuple[tuple[int, int], ...]:
    """The bounds of the span's piece on each line."""
    if not _LINE_BREAK.search(span.text):
        return ((span.start, span.end),)
    pieces = [
        (span.start + piece.start(), span.start + piece.end()) for piece in _FRAGMENT.finditer(span.text)
    ]
    return tuple(pieces) or ((span.start, span.start),)


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._shared: dict[object, str] = {}
        self._attribute_count = 0

    def add_event(self, event: Event, spelling: EventSpelling) -> None:
        own, arguments = _parts(event, spelling)
        if spelling.entity and not arguments:
            self._add_span(event.type, event.trigger, own["trigger"] | own["event"])
            return
        trigger = self._share_span(event.type, event.trigger, own["trigger"])
        line = EventLine(f"E{len(self.document.events) + 1}", event.type, trigger, [])
        uses: Counter[str] = Counter()
        for role, span_type, span, attributes in arguments:
            uses[role] += 1
            numbered = role if uses[role] == 1 else f"{role}{uses[role]}"
            line.arguments.append((numbered, self._share_span(span_type, span, attributes)))
        self.document.events[line.id] = line
        self._add_attributes(line.id, own["event"])

    def _share_span(self, span_type: str, span: Span, attributes: Attributes) -> str:
        key = (span_type, span.start, span.end, frozenset(attributes.items()))
        if key not in self._shared:
            self._shared[key] = self._add_span(span_type, span, attributes)
        return self._shared[key]

    def _add_span(self, span_type: str, span: Span, attributes: Attributes) -> str:
        name = f"T{len(self.document.spans) + 1}"
        pieces = fragments(span)
        text = " ".join(span.text[start - span.start : end - span.start] for start, end in pieces)
        self.document.spans[name] = TextBound(name, span_type, pieces[0][0], pieces[-1][1], pieces, text)
        self._add_attributes(name, attributes)
        return name

    def _add_attributes(self, target: str, attributes: Attributes) -> None:
        for name, value in attributes.items():
            self._attribute_count += 1
            attribute = Attribute(f"A{self._attribute_count}", name, target, value)
            self.document.attributes.setdefault(target, []).append(attribute)


def _parts(
    event: Event, spelling: EventSpelling
) -> tuple[dict[str, Attributes], list[tuple[str, str, Span, Attributes]]]:
    """The attributes of the trigger and of the event, and each argument's role, type, span and attributes."""
    own: dict[str, Attributes] = {"trigger": {}, "event": {}}
    arguments: list[tuple[str, str, Span, Attributes]] = []
    # Arguments that BRAT spells alike are several attributes of one span.
    by_place: dict[object, Attributes] = {}
    for name, spans in event.spans.items():
        names = brat_names(name, spelling.arguments.get(name))
        for span in spans:
            attributes = by_place[names.role, names.type, span.start, span.end] = {}
            arguments.append((names.role, names.type, span, attributes))
    for name, label in event.labels.items():
        spelled = spelling.arguments.get(name, _PLAIN_ARGUMENT)
        names, span = brat_names(name, spelled), label.span or event.trigger
        place = (names.role, names.type, span.start, span.end)
        if not spelled.on and place not in by_place:
            by_place[place] = {}
            arguments.append((names.role, names.type, span, by_place[place]))
        owner = own[spelled.on] if spelled.on else by_place[place]
        owner[names.attribute] = None if spelled.binary else label.label
    return own, arguments


class _Slot(NamedTuple):
    """One fact about an event as BRAT spells it: an argument's span, or an attribute."""

    event: str
    role: str | None = None
    type: str | None = None
    attribute: str | None = None
    on: Literal["trigger", "event"] | None = None


class _Draft(NamedTuple):
    """An event whose arguments have no names yet."""

    type: str
    trigger: Span
    entity: bool
    facts: list[tuple[_Slot, Span, Attribute | None]]


class ResultMaker:
    """Converts the documents of one corpus, so that an argument has the same name in all of them.

    With a guideline, arguments take its names. Without one, they are named after their span types.
    """

    def __init__(self, guideline: EventGuideline | None = None) -> None:
        self.lost: Counter[str] = Counter()
        """What the results do not hold, by kind."""
        self._guideline = guideline
        self._names: dict[_Slot, tuple[str, ArgumentSpelling]] = {}
        self._places: dict[_Slot, str | None] = {}

    def describe_losses(self) -> str:
        return ", ".join(f"{kind} ({count})" for kind, count in self.lost.most_common() if count)

    def __call__(self, document: Document) -> Result:
        self.lost.update(LINK_KINDS[link.id[0]] for link in document.links)
        self.lost["stray lines"] += document.stray_lines
        self.lost["attributes of relations"] += sum(
            target not in document.spans and target not in document.events for target in document.attributes
        )
        drafts = [self._draft(document, line) for line in document.events.values()]
        event_types = {draft.type for draft in drafts}
        for span in document.loose_spans():
            if span.type in event_types:
                self.lost[f"{span.type} spans outside any event"] += 1
            else:
                drafts.append(self._draft(document, EventLine("", span.type, span.id, [])))
        note = document.note
        if self._guideline:
            events = [event for draft in drafts if (event := self._guideline_event(draft, self._guideline))]
            result = self._guideline.result(Note(note.id, ""), events)
        else:
            result = Result(id=note.id)
            result.events = [self._derived_event(draft, result.brat) for draft in drafts]
        result.text, result.outcome, result.reason = document.text, note.outcome, note.reason
        result.types = note.types
        return result

    def _draft(self, document: Document, line: EventLine) -> _Draft:
        bound = document.spans[line.trigger]
        draft = _Draft(bound.type, self._span(document, bound), not line.id, [])
        for role, target in line.arguments:
            if target in document.events:
                self.lost["events as arguments"] += 1
                continue
            bound = document.spans[target]
            slot = _Slot(draft.type, plain_role(role, bound.type), bound.type)
            span = self._span(document, bound)
            labels = [(slot._replace(attribute=a.name), span, a) for a in document.attributes.get(target, ())]
            draft.facts.extend(labels or [(slot, span, None)])
        for target in (line.trigger, line.id):
            for attribute in document.attributes.get(target, ()):
                slot = _Slot(
                    draft.type, attribute=attribute.name, on="event" if target == line.id else "trigger"
                )
                draft.facts.append((slot, draft.trigger, attribute))
        return draft

    def _span(self, document: Document, bound: TextBound) -> Span:
        span = Span(start=bound.start, end=bound.end, text=(document.text or "")[bound.start : bound.end])
        if len(bound.fragments) > 1 and bound.fragments != fragments(span):
            self.lost["gaps inside spans"] += 1
        return span

    def _derived_event(self, draft: _Draft, spellings: dict[str, EventSpelling]) -> Event:
        values: dict[str, Any] = {}
        special: dict[str, ArgumentSpelling] = {}
        for slot, span, attribute in sorted(draft.facts, key=lambda fact: fact[2] is None):
            name, spelling = self._derived_name(slot, attribute)
            if attribute and name not in values:
                values[name] = Label(label=attribute.value or BINARY_LABEL, span=span)
            elif isinstance(values.setdefault(name, []), list):
                values[name].append(span)
            else:
                self.lost["second values of a labelled argument"] += 1
            if any(dict(spelling).values()):
                special[name] = spelling
        if special or draft.entity:
            spelled = spellings.setdefault(draft.type, EventSpelling(entity=draft.entity or None))
            spelled.arguments.update(special)
        return Event(type=draft.type, trigger=draft.trigger, **values)

    def _derived_name(self, slot: _Slot, attribute: Attribute | None) -> tuple[str, ArgumentSpelling]:
        """A span type's first attribute shares its name with the spans of that type that have none."""
        if slot in self._names:
            return self._names[slot]
        bare = slot._replace(attribute=None)
        binary = attribute is not None and attribute.value is None
        full = ArgumentSpelling(
            type=slot.type, role=slot.role, attribute=slot.attribute, on=slot.on, binary=binary or None
        )
        labelled = {
            name for other, (name, _) in self._names.items() if other.event == slot.event and other.attribute
        }
        taken = {name for other, (name, _) in self._names.items() if other.event == slot.event}
        if bare in self._names and (shared := self._names[bare][0]) not in labelled:
            self._names[slot] = self._names[bare] = spell_argument(full, (), shared)
        else:
            self._names[slot] = spell_argument(full, taken)
            if not slot.on:
                self._names.setdefault(bare, self._names[slot])
        return self._names[slot]

    def _guideline_event(self, draft: _Draft, guideline: EventGuideline) -> Event | None:
        event_type = guideline.events.get(draft.type)
        if event_type is None or (draft.entity and event_type.arguments and not event_type.entity):
            what = "spans outside any event" if draft.entity else "events"
            self.lost[f"{draft.type} {what}"] += 1
            return None
        arguments = event_type.arguments
        labels: dict[str, Label] = {}
        spans: dict[str, list[Span]] = {}
        for slot, span, attribute in draft.facts:
            span_name = None if slot.on else self._place(slot._replace(attribute=None), arguments)
            if span_name:
                spans.setdefault(span_name, []).append(span)
            if not attribute:
                self.lost[f"{slot.type} arguments"] += not span_name
                continue
            name, label = self._place(slot, arguments), attribute.value or BINARY_LABEL
            if name is None:
                what = f"{slot.attribute} labels" if span_name or slot.on else f"{slot.type} arguments"
                self.lost[what] += 1
            elif label not in arguments[name].labels:
                self.lost[f"{slot.attribute}={label} labels"] += 1
            elif name in labels:
                self.lost["second values of a labelled argument"] += 1
            else:
                # A default has no words of its own, and is written on the trigger for want of any.
                unstated = label == arguments[name].default and span == draft.trigger
                labels[name] = Label(label=label, span=None if unstated else span)
        return guideline.event(draft.type, draft.trigger, labels, spans)

    def _place(self, slot: _Slot, arguments: dict[str, Argument]) -> str | None:
        """The argument with this span type and attribute. The role only chooses among several.

        Failing that, the one named like the span type: another site's `Status` is our `status`.
        """
        if slot not in self._places:
            fitting: list[tuple[int, int, str]] = []
            for name, argument in arguments.items():
                names = brat_names(name, argument.brat)
                span_type = None if argument.brat.on else names.type
                attribute = names.attribute if argument.labels else None
                if (span_type, attribute) == (slot.type, slot.attribute):
                    fitting.append((names.role != slot.role, len(fitting), name))
                elif (
                    slot.type not in (None, names.type)
                    and argument_name(slot.type or "") == name
                    and bool(slot.attribute) == bool(argument.labels)
                ):
                    fitting.append((2, len(fitting), name))
            self._places[slot] = min(fitting)[-1] if fitting else None
        return self._places[slot]
