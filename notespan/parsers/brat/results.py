"""From a result to BRAT annotations."""

import re
from collections import Counter

from notespan.guidelines.names import brat_names
from notespan.model import (
    ArgumentSpelling,
    Event,
    EventSpelling,
    Mention,
    RelationSpelling,
    Result,
    Span,
    mention_keys,
)
from notespan.parsers.brat.document import Attribute, Document, EventLine, Link, TextBound
from notespan.parsers.outcomes import NoteOutcome

# brat ends a line wherever `str.splitlines` does. A fragment keeps none of the white space around a break.
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_FRAGMENT = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_PLAIN_EVENT = EventSpelling()
_PLAIN_ARGUMENT = ArgumentSpelling()
_PLAIN_RELATION = RelationSpelling()

Attributes = dict[str, str | None]


def to_document(result: Result) -> Document:
    """A result that is not `ok` has no annotations, and no text that brat would show as an empty note."""
    if result.outcome != "ok":
        return Document(NoteOutcome.of(result))
    builder = _Builder(Document(NoteOutcome.of(result), result.text))
    ids = [builder.add_event(event, result.brat.get(event.type, _PLAIN_EVENT)) for event in result.events]
    if result.relations or builder.pointers:
        builder.add_links(result, dict(zip(mention_keys(result.events), ids, strict=True)))
    builder.document.links += builder.references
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
        self.pointers: list[tuple[EventLine, str, Mention]] = []
        """Arguments that hold an event, which may have no id yet."""
        self.references: list[Link] = []
        self._shared: dict[object, str] = {}
        self._attribute_count = 0

    def add_event(self, event: Event, spelling: EventSpelling) -> str:
        """Returns the id that stands for the event."""
        own, arguments = _parts(event, spelling)
        if not arguments and (spelling.entity or (event.trigger.start, event.trigger.end) in spelling.bare):
            return self._add_span(event.type, event.trigger, own["trigger"] | own["event"])
        trigger = self._share_span(event.type, event.trigger, own["trigger"])
        line = EventLine(f"E{len(self.document.events) + 1}", event.type, trigger, [])
        uses: Counter[str] = Counter()
        for role, span_type, span, attributes in arguments:
            uses[role] += 1
            numbered = role if uses[role] == 1 else f"{role}{uses[role]}"
            if isinstance(span, Mention):
                self.pointers.append((line, numbered, span))
            else:
                line.arguments.append((numbered, self._share_span(span_type, span, attributes)))
        self.document.events[line.id] = line
        self._add_attributes(line.id, own["event"])
        return line.id

    def add_links(self, result: Result, ids: dict[tuple[int, int, str, int], str]) -> None:
        """What points to an event that the result does not hold is left out."""
        for line, role, mention in self.pointers:
            if mention.key in ids:
                line.arguments.append((role, ids[mention.key]))
        links = self.document.links
        groups: dict[tuple[str, str], dict[str, None]] = {}
        for relation in result.relations:
            ends = [ids[end.key] for end in (relation.source, relation.target) if end.key in ids]
            spelling = result.brat_relations.get(relation.type, _PLAIN_RELATION)
            if len(ends) == 2 and spelling.equivalence:
                one, other = (groups.setdefault((relation.type, end), {end: None}) for end in ends)
                if one is not other:
                    one |= other
                    groups |= {(relation.type, member): one for member in other}
            elif len(ends) == 2:
                name = f"R{len(links) + 1}"
                links.append(Link(name, relation.type, list(zip(spelling.roles, ends, strict=True))))
                values = {key: None if it is True else it for key, it in relation.attributes.items()}
                self._add_attributes(name, values)
        for (name, member), group in groups.items():
            if member == next(iter(group)):
                links.append(Link("*", name, [("", it) for it in group]))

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
        self.document.made_from[name] = span
        for concept in span.concept.each() if span.concept else ():
            self.references.append(Link(f"N{len(self.references) + 1}", "Reference", [("", name)], concept))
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
        if span.concept and span == event.trigger:
            span = span.model_copy(update={"concept": None})
        place = (names.role, names.type, span.start, span.end)
        if not spelled.on and place not in by_place:
            by_place[place] = {}
            arguments.append((names.role, names.type, span, by_place[place]))
        owner = own[spelled.on] if spelled.on else by_place[place]
        owner[names.attribute] = None if spelled.binary else label.label
    return own, arguments
