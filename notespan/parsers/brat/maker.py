"""From BRAT annotations to a result, counting what a result cannot hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import Any, Literal, NamedTuple

from notespan.guidelines import Argument, EventGuideline
from notespan.guidelines.names import BINARY_LABEL, argument_name, brat_names, spell_argument
from notespan.model import (
    ArgumentSpelling,
    Concept,
    Event,
    EventSpelling,
    Label,
    Mention,
    Note,
    Relation,
    RelationSpelling,
    Result,
    Span,
    mentions,
)
from notespan.parsers.brat.document import (
    LINK_KINDS,
    Attribute,
    Document,
    EventLine,
    Link,
    TextBound,
    plain_role,
)
from notespan.parsers.brat.results import to_document


class _Slot(NamedTuple):
    """One fact about an event as BRAT spells it: an argument's span, or an attribute.

    An argument that holds an event has a role and no type.
    """

    event: str
    role: str | None = None
    type: str | None = None
    attribute: str | None = None
    on: Literal["trigger", "event"] | None = None
    holder: str | None = None
    """The guideline's name for such an argument."""


class _Draft(NamedTuple):
    """An event whose arguments have no names yet."""

    type: str
    trigger: Span
    entity: bool
    facts: list[tuple[_Slot, Span, Attribute | None]]


class ResultMaker:
    """Converts the documents of one corpus, so that an argument has the same name in all of them.

    With a guideline, arguments take its names. Without one, they are named after their span types.
    Unless it is for `teaching` a model, it also keeps what no model can give: the attributes of relations,
    and a role or an attribute that a guideline with links gives only to other types.
    """

    def __init__(self, guideline: EventGuideline | None = None, *, teaching: bool = False) -> None:
        self.lost: Counter[str] = Counter()
        """What the results do not hold, by kind."""
        self._guideline = guideline
        self._lenient = not teaching
        self._names: dict[_Slot, tuple[str, ArgumentSpelling]] = {}
        self._places: dict[_Slot, str | None] = {}
        self._holders: dict[tuple[str, str, str], _Slot | None] = {}
        self._relation_spellings: dict[str, RelationSpelling] = {}
        self._linked_types = set(guideline.linked_types if guideline else ())
        self._nested = False
        self._concepts: dict[str, Concept] = {}

    def describe_losses(self) -> str:
        return ", ".join(f"{kind} ({count})" for kind, count in self.lost.most_common() if count)

    def survey(self, documents: Iterable[Document]) -> None:
        """Learn which spans stand alone, by the rule for an `annotation.conf`. A guideline has said so."""
        for document in () if self._guideline else documents:
            self._linked_types |= document.related_types()
            self._nested = self._nested or document.nests_events()
            if self._nested:
                break

    def __call__(self, document: Document) -> Result:
        self.survey([document])
        self._concepts = document.concepts()
        self.lost.update(LINK_KINDS[link.id[0]] for link in document.links if not link.is_relation)
        self.lost[LINK_KINDS["N"]] -= sum(len(it.each()) for it in self._concepts.values())
        self.lost["stray lines"] += document.stray_lines
        attributes = {
            link.id: {it.name: it.value or True for it in document.attributes[link.id]}
            for link in (document.links if self._lenient else ())
            if link.is_relation and link.id in document.attributes
        }
        others = document.attributes.keys() - document.spans.keys() - document.events.keys()
        self.lost["attributes of relations"] += len(others - attributes.keys())
        lines = {line.id or line.trigger: line for line in self._lines(document)}
        drafts = {
            name: _Draft(bound.type, self._span(document, bound), not line.id, [])
            for name, line in lines.items()
            for bound in [document.spans[line.trigger]]
        }
        targets = self._targets(lines, drafts) if self._nested or self._linked_types else {}
        for name, line in lines.items():
            self._add_facts(drafts[name], document, line, targets)
        relations = [
            it.model_copy(update={"attributes": attributes[link.id]}) if link.id in attributes else it
            for link in document.links
            if link.is_relation
            for it in self._relations(link, targets)
        ]
        note = document.note
        if self._guideline:
            result = self._guideline_result(Note(note.id, ""), drafts.values(), relations, self._guideline)
        else:
            result = Result(id=note.id, relations=list(dict.fromkeys(relations)))
            event_types = {draft.type for draft in drafts.values() if not draft.entity}
            result.events = [
                self._derived_event(it, result.brat, it.type not in event_types) for it in drafts.values()
            ]
            spellings = {it.type: self._relation_spellings[it.type] for it in relations}
            result.brat_relations = {name: it for name, it in spellings.items() if it != RelationSpelling()}
        if targets:
            self._note_bare_spans(drafts.values(), result.brat)
        result.text, result.outcome, result.reason = document.text, note.outcome, note.reason
        result.types = note.types
        return result

    def respell(self, result: Result) -> Result:
        """A result in this maker's terms, by the names that it has in BRAT."""
        made = self(to_document(result.model_copy(update={"outcome": "ok"})))
        sure = {(it.type, it.trigger): it.confidence for it in result.events}
        for event in made.events:
            event.confidence = sure.get((event.type, event.trigger))
        kept = ("outcome", "reason", "text", "meta", "rejected", "tokens", "types")
        return made.model_copy(update={name: getattr(result, name) for name in kept})

    def _lines(self, document: Document) -> Iterator[EventLine]:
        """The events, and then each span that stands alone as an event without an id."""
        types = self._guideline.events if self._guideline else None
        event_types = {document.spans[line.trigger].type for line in document.events.values()}
        for line in document.events.values():
            if types is None or document.spans[line.trigger].type in types:
                yield line
            else:
                self.lost[f"{document.spans[line.trigger].type} events"] += 1
        triggers = {line.trigger for line in document.events.values()}
        loose = {span.id for span in document.loose_spans()}
        related = {target for link in document.links if link.is_relation for _, target in link.arguments}
        for span in document.spans.values():
            linked = self._nested or span.type in self._linked_types
            if span.id in triggers or not (linked or span.id in loose or span.id in related):
                continue
            if types is None:
                fits = linked or span.type not in event_types
            elif (kind := types.get(span.type)) and self._linked_types:
                required = any(argument.required for argument in kind.arguments.values())
                fits = kind.entity or not required or span.id in related or span.id not in loose
            else:
                fits = bool(kind and span.type not in event_types and (kind.entity or not kind.arguments))
            if fits:
                yield EventLine("", span.type, span.id, [])
            else:
                self.lost[f"{span.type} spans outside any event"] += span.id in loose

    @staticmethod
    def _targets(lines: dict[str, EventLine], drafts: dict[str, _Draft]) -> dict[str, Mention]:
        """By id. A trigger's stands for the first of its events."""
        pointers = mentions(Event(type=it.type, trigger=it.trigger) for it in drafts.values())
        targets = dict(zip(drafts, pointers, strict=True))
        return {line.trigger: targets[name] for name, line in reversed(lines.items())} | targets

    def _add_facts(
        self, draft: _Draft, document: Document, line: EventLine, targets: dict[str, Mention]
    ) -> None:
        for role, target in line.arguments:
            if target in targets and (holder := self._holder(draft.type, role, targets[target].type)):
                draft.facts.append((holder, targets[target], None))
            elif target in document.events:
                self.lost["events as arguments"] += 1
            else:
                bound = document.spans[target]
                slot = _Slot(draft.type, plain_role(role, bound.type), bound.type)
                span = self._span(document, bound)
                attributes = document.attributes.get(target, ())
                labels = [(slot._replace(attribute=it.name), span, it) for it in attributes]
                draft.facts.extend(labels or [(slot, span, None)])
        for target in (line.trigger, line.id):
            for attribute in document.attributes.get(target, ()):
                slot = _Slot(
                    draft.type, attribute=attribute.name, on="event" if target == line.id else "trigger"
                )
                draft.facts.append((slot, draft.trigger, attribute))

    def _holder(self, event_type: str, role: str, held: str) -> _Slot | None:
        """The slot of the argument that holds an event in this role, if there is such an argument."""
        if (key := (event_type, role, held)) not in self._holders:
            slot = _Slot(event_type, plain_role(role, held))
            if self._guideline:
                self._holders[key] = self._guideline_holder(slot, role, held, self._guideline)
            elif self._nested or held in self._linked_types:
                self._holders[key] = slot
        return self._holders.get(key)

    def _guideline_holder(self, slot: _Slot, role: str, held: str, guideline: EventGuideline) -> _Slot | None:
        """By its role. A role that the guideline never uses goes to the one argument that holds the type."""
        arguments = guideline.events[slot.event].arguments
        named = _holders_in(role, arguments) or _holders_in(slot.role, arguments)
        fitting = [name for name, it in arguments.items() if held in it.events]
        if both := [name for name in named if name in fitting]:
            return slot._replace(holder=both[0])
        if self._place(slot._replace(type=held), arguments):
            return None
        if named or any(_holders_in(slot.role, it.arguments) for it in guideline.events.values()):
            return slot._replace(holder=named[0] if named else None)
        return slot._replace(holder=fitting[0]) if len(fitting) == 1 else None

    def _relations(self, link: Link, targets: dict[str, Mention]) -> Iterator[Relation]:
        """An equivalence gives one for each pair of its members."""
        roles, ids = zip(*link.arguments, strict=True)
        known = self._guideline.relations.get(link.type) if self._guideline else None
        if (self._guideline and not known) or not all(end in targets for end in ids):
            self.lost[f"{link.type} relations"] += 1
            return
        ends = [targets[end] for end in ids]
        if link.id == "*":
            spelling, ends = RelationSpelling(equivalence=True), sorted(set(ends), key=lambda end: end.key)
        else:
            usual = roles[::-1] == RelationSpelling().roles or not all(roles)
            spelling = RelationSpelling() if usual else RelationSpelling(roles=(roles[0], roles[1]))
        spelling = self._relation_spellings.setdefault(link.type, known.brat if known else spelling)
        if roles[::-1] in (spelling.roles, RelationSpelling().roles):
            ends.reverse()
        yield from (Relation(type=link.type, source=a, target=b) for a, b in combinations(ends, 2))

    def _note_bare_spans(self, drafts: Iterable[_Draft], spellings: dict[str, EventSpelling]) -> None:
        bare = defaultdict(list)
        for draft in drafts:
            if draft.entity and not (draft.type in spellings and spellings[draft.type].entity):
                bare[draft.type].append((draft.trigger.start, draft.trigger.end))
        for name, places in bare.items():
            spellings[name] = spellings.get(name, EventSpelling()).model_copy(update={"bare": places})

    def _span(self, document: Document, bound: TextBound) -> Span:
        if made_from := document.made_from.get(bound.id):
            return made_from
        text = (document.text or "")[bound.start : bound.end]
        span = Span(start=bound.start, end=bound.end, text=text, concept=self._concepts.get(bound.id))
        if any((document.text or "")[a:b].strip() for (_, a), (b, _) in pairwise(bound.fragments)):
            self.lost["gaps inside spans"] += 1
        return span

    def _derived_event(self, draft: _Draft, spellings: dict[str, EventSpelling], entity: bool) -> Event:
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
        if special or entity:
            spelled = spellings.setdefault(draft.type, EventSpelling(entity=entity or None))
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

    def _guideline_result(
        self, note: Note, drafts: Iterable[_Draft], relations: list[Relation], guideline: EventGuideline
    ) -> Result:
        further: dict[str, EventSpelling] = {}
        events = [self._guideline_event(draft, guideline, further) for draft in drafts]
        result = guideline.result(note, events, relations)
        for name, spelling in further.items():
            usual = guideline.events[name].spelling
            result.brat[name] = usual.model_copy(update={"arguments": spelling.arguments | usual.arguments})
        return result

    def _guideline_event(
        self, draft: _Draft, guideline: EventGuideline, spellings: dict[str, EventSpelling]
    ) -> Event:
        arguments = guideline.events[draft.type].arguments
        labels: dict[str, Label] = {}
        spans: dict[str, list[Span]] = {}
        borrowed = draft._replace(facts=[])
        for slot, span, attribute in draft.facts:
            if slot.holder:
                spans.setdefault(slot.holder, []).append(span)
                continue
            if self._lenient and self._is_borrowed(slot, attribute, guideline):
                borrowed.facts.append((slot, span, attribute))
                continue
            if isinstance(span, Mention):
                self.lost[f"{slot.role} arguments"] += 1
                continue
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
        event = guideline.event(draft.type, draft.trigger, labels, spans)
        if not borrowed.facts:
            return event
        more = self._derived_event(borrowed, spellings, entity=False)
        return event.model_copy(update={**more.labels, **more.spans})

    def _is_borrowed(self, slot: _Slot, attribute: Attribute | None, guideline: EventGuideline) -> bool:
        """Whether the guideline has this role or attribute, but not on this type, and its name is free."""
        arguments = guideline.events[slot.event].arguments
        if slot.type or not guideline.has_links or (slot.on and self._place(slot, arguments)):
            return False
        known = not slot.on or any(
            it.labels and brat_names(name, it.brat).attribute == slot.attribute
            for kind in guideline.events.values()
            for name, it in kind.arguments.items()
        )
        return known and self._derived_name(slot, attribute)[0] not in arguments

    def _place(self, slot: _Slot, arguments: dict[str, Argument]) -> str | None:
        """The argument with this span type and attribute. The role only chooses among several.

        Failing that, the one named like the span type: another site's `Status` is our `status`.
        """
        if slot not in self._places:
            fitting: list[tuple[int, int, str]] = []
            for name, argument in arguments.items():
                names = brat_names(name, argument.brat)
                if argument.events:
                    continue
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


def _holders_in(role: str | None, arguments: dict[str, Argument]) -> list[str]:
    """The arguments that hold events in this role, however it is capitalised and joined."""
    wanted = argument_name(role or "")
    holders = ((name, brat_names(name, it.brat).role) for name, it in arguments.items() if it.events)
    return [name for name, own in holders if argument_name(own) == wanted]
