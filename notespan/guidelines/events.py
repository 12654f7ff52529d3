"""The events guideline: types of event, their arguments and labels, rules, examples and mappings."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from notespan.errors import UsageError, choices
from notespan.guidelines.base import BaseGuideline, Defined, Listed, Mistake, Name, Part
from notespan.guidelines.codes import CodeRule
from notespan.guidelines.limits import check_classes
from notespan.guidelines.markup import MarkedEvent, parse_markup
from notespan.guidelines.measures import Measured
from notespan.guidelines.names import RESERVED, argument_name
from notespan.guidelines.variables import Variable, check_variables, with_borrowed
from notespan.model import (
    ArgumentSpelling,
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

Mark = Literal["negated", "never", "past", "future", "other_person", "uncertain"]
"""`never` denies the past too, so an earlier finding contradicts it. It implies `negated`."""
ValueType = Literal["text", "number", "integer", "date", "duration"]


class LabelDefinition(Defined):
    marks: Listed[Mark] = Field(default_factory=list)
    """What keeps an event with this label from being a present finding about the patient."""


class Added(Defined):
    since: int = Field(default=1, ge=1)
    """The edition of the guideline that added this. Earlier results and models know nothing of it."""


class Argument(Measured, Added):
    """Labelled if it has labels, and otherwise a span argument."""

    type: ValueType = "text"
    labels: dict[Name, LabelDefinition] = Field(default_factory=dict)
    events: Listed[str] = Field(default_factory=list)
    """The types of event that it holds, each as a mention of its trigger."""
    vocabulary: str | None = None
    """The one of the guideline's `vocabularies` that its spans are linked to."""
    required: bool = False
    default: str | None = None
    """The label that holds when the note gives no other."""
    cue: bool = True
    """Whether the label has words of its own. If not, its span is the trigger's."""
    brat: ArgumentSpelling = ArgumentSpelling()

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if self.events and self.labels:
            raise Mistake("an argument that holds events has no labels. Give them to those events.", "labels")
        if self.is_computed and (self.labels or self.events):
            raise Mistake(f"a {self.type} is read from words, so it has no labels or events.", "type")
        if self.required and not self.labels:
            raise Mistake("only an argument with labels can be required. Add `labels:`.", "required")
        if self.default is not None and self.default not in self.labels:
            raise Mistake(choices("label", self.default, self.labels), "default")
        if self.default is not None and self.required:
            raise Mistake("an argument with a default always has a label. Remove `required`.", "required")
        return self


class EventType(Measured, Added):
    type: ValueType = "text"
    """What the words of its trigger come to."""
    arguments: dict[str, Argument] = Field(default_factory=dict)
    entity: bool = False
    """In BRAT files this type is a bare span, with no event line."""
    marks: Listed[Mark] = Field(default_factory=list)
    """Marks that every event of this type has."""
    vocabulary: str | None = None
    """The one of the guideline's `vocabularies` that its trigger is linked to."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.arguments:
            if name in RESERVED or not name.isidentifier() or name.startswith("_"):
                raise Mistake(
                    f"{name!r} cannot be an attribute of an event. Call the argument {argument_name(name)!r},"
                    " and give any other spelling under `brat:`.",
                    "arguments",
                    name,
                )
        return self

    @cached_property
    def spelling(self) -> EventSpelling:
        special = {name: arg.brat for name, arg in self.arguments.items() if arg.brat != ArgumentSpelling()}
        return EventSpelling(entity=self.entity or None, arguments=special)


class RelationType(Added):
    source: Listed[str] = Field(alias="from", min_length=1)
    target: Listed[str] = Field(alias="to", min_length=1)
    symmetric: bool = False
    """It says the same in both directions. Results give it once, from the earlier end to the later."""
    brat: RelationSpelling = RelationSpelling()

    @cached_property
    def spelling(self) -> RelationSpelling:
        said_already = self.brat.equivalence or not self.symmetric
        return self.brat if said_already else self.brat.model_copy(update={"symmetric": True})

    def joins(self, source: str, target: str) -> bool:
        """Whether it can lead from an event of the one type to an event of the other."""
        ends = [(source, target), (target, source)] if self.symmetric else [(source, target)]
        return any(one in self.source and other in self.target for one, other in ends)


class MappingRule(Part):
    """How events of another guideline become events of this one. What has the same name carries over."""

    source: Listed[str] = Field(alias="from")
    to: str | None = None
    when: dict[str, Listed[str]] = Field(default_factory=dict)
    """Only events that have one of these labels, for each argument named."""
    labels: dict[str, dict[str, Listed[Annotated[str, Field(pattern=r"^\w+=\S+$")]]]] = Field(
        default_factory=dict
    )
    """Our argument, our label, and each `argument=label` of theirs that leads to it. The first hit wins."""
    spans: dict[str, Listed[str]] = Field(default_factory=dict)
    """Our span argument, and the arguments of theirs that fill it."""


def _position(span: Span) -> tuple[int, int, str, int]:
    return span.key if isinstance(span, Mention) else (span.start, span.end, "", 0)


class EventGuideline(BaseGuideline):
    events: dict[Name, EventType] = Field(min_length=1)
    relations: dict[Name, RelationType] = Field(default_factory=dict)
    examples: list[str] = Field(default_factory=list)
    mappings: dict[str, list[MappingRule]] = Field(default_factory=dict)
    """By the name of the guideline that they map from."""
    category: str | None = None
    """The FHIR category of its Observations, such as social-history."""
    codes: dict[str, list[CodeRule]] = Field(default_factory=dict)
    """By event type."""
    variables: Annotated[dict[Name, Variable], BeforeValidator(with_borrowed)] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_variables(self.variables, self.events)
        check_classes(len(self.events), "event types", "events")
        check_classes(len(self.relations), "types of relation", "relations")
        self._check_links()
        self.worked_examples  # noqa: B018
        self._check_mapping_targets()
        self._check_codes()
        return self

    def _check_links(self) -> None:
        named: dict[tuple[str, ...], list[str]] = {}
        for name, relation in self.relations.items():
            named["relations", name, "from"], named["relations", name, "to"] = (
                relation.source,
                relation.target,
            )
        for type_name, event_type in self.events.items():
            for name, argument in event_type.arguments.items():
                named["events", type_name, "arguments", name, "events"] = argument.events
        for path, type_names in named.items():
            for type_name in type_names:
                if type_name not in self.events:
                    raise Mistake(choices("event type", type_name, self.events), *path)

    @cached_property
    def linked_types(self) -> set[str]:
        """The types of event that a relation or an argument can point to."""
        held = [argument.events for it in self.events.values() for argument in it.arguments.values()]
        return set().union(*held, *(it.source + it.target for it in self.relations.values()))

    @cached_property
    def has_links(self) -> bool:
        return bool(self.linked_types)

    @cached_property
    def measured(self) -> dict[str, dict[str, Measured]]:
        """By event type, the parts that come to a value: its "trigger", and its arguments."""
        found = {}
        for type_name, it in self.events.items():
            parts: dict[str, Measured] = {"trigger": it, **it.arguments}
            if computed := {name: part for name, part in parts.items() if part.is_computed}:
                found[type_name] = computed
        return found

    def _check_mapping_targets(self) -> None:
        for source, rules in self.mappings.items():
            for index, rule in enumerate(rules):
                for problem in self._unknown_targets(rule):
                    raise Mistake(problem, "mappings", source, index)

    def _check_codes(self) -> None:
        for type_name, rules in self.codes.items():
            if type_name not in self.events:
                raise Mistake(choices("event type", type_name, self.events), "codes", type_name)
            for index, rule in enumerate(rules):
                for problem in self._code_problems(type_name, rule):
                    raise Mistake(problem, "codes", type_name, index)

    def _code_problems(self, type_name: str, rule: CodeRule) -> Iterator[str]:
        arguments = self.events[type_name].arguments
        marks = set(self.events[type_name].marks)
        for name, labels in rule.when.items():
            if name not in arguments:
                yield choices(f"{type_name} argument", name, arguments)
            known = arguments[name].labels
            yield from (choices(f"{name} label", it, known) for it in labels if it and it not in known)
            marks.update(mark for label in labels if label for mark in known[label].marks)
        if "other_person" in marks:
            yield "these events are about another person, so they can have no code. Remove this rule."
        if marks and not rule.value:
            yield (
                f"a code alone says that the patient has this now, and these events are marked {min(marks)}."
                " Give the question as `code` and the answer as `value`, or remove this rule."
            )

    def _unknown_targets(self, rule: MappingRule) -> Iterator[str]:
        for type_name in [rule.to] if rule.to else rule.source:
            if type_name in self.relations:
                continue
            if type_name not in self.events:
                yield choices("event type", type_name, self.events)
                continue
            arguments = self.events[type_name].arguments
            for name in (*rule.labels, *rule.spans):
                if name not in arguments:
                    yield choices(f"{type_name} argument", name, arguments)
                    continue
                known = arguments[name].labels
                yield from (choices("label", x, known) for x in rule.labels.get(name, ()) if x not in known)

    @cached_property
    def worked_examples(self) -> list[Result]:
        results = []
        for index, markup in enumerate(self.examples):
            try:
                results.append(self.read_markup(markup.strip(), f"example-{index + 1}"))
            except Mistake as mistake:
                raise Mistake(str(mistake), "examples", index) from None
        return results

    def read_markup(self, markup: str, note_id: str) -> Result:
        """The result that a marked-up text stands for. Raises `Mistake` if it breaks this guideline."""
        text, marked = parse_markup(markup, self.events)
        relations = self._link(marked) if self.has_links or any(it.pointers for it in marked) else []
        return self.result(Note(note_id, text), [self._checked_event(it) for it in marked], relations)

    def _link(self, marked: list[MarkedEvent]) -> list[Relation]:
        """The relations. Each argument that holds events gets their mentions in the place of its spans."""
        events = (Event(type=it.type, trigger=it.trigger) for it in marked)
        at = dict(zip(marked, mentions(events), strict=True))
        relations = []
        for source in marked:
            holders = {
                name: it.events for name, it in self.events[source.type].arguments.items() if it.events
            }
            for name in holders:
                for span in source.spans.pop(name, ()):
                    found = [it for it in marked if it.trigger == span and it.type in holders[name]]
                    if len(found) != 1:
                        raise Mistake(
                            f"{name} holds events, so its mark needs just one of {', '.join(holders[name])}."
                            f" Or point to the event from the {source.type}'s mark, as in {name}>2."
                        )
                    source.pointers.append((name, found[0]))
            for name, target in source.pointers:
                if target.type in holders.get(name, ()):
                    source.spans.setdefault(name, []).append(at[target])
                elif name in self.relations and self.relations[name].joins(source.type, target.type):
                    relations.append(Relation(type=name, source=at[source], target=at[target]))
                elif name in holders or name in self.relations:
                    raise Mistake(
                        f"{name} cannot lead from {source.type} to {target.type}. Check its direction."
                    )
                else:
                    raise Mistake(choices(f"link from {source.type}", name, [*self.relations, *holders]))
        return relations

    def _checked_event(self, mention: MarkedEvent) -> Event:
        arguments = self.events[mention.type].arguments
        for name in (*mention.labels, *mention.spans):
            if name in self.relations and name not in arguments:
                raise Mistake(
                    f"{name} is a relation. Write {name}>2 in its source's mark, and #2 on its target."
                )
            if name not in arguments:
                raise Mistake(choices(f"{mention.type} argument", name, arguments))
        for name, argument in arguments.items():
            if name in mention.labels and mention.labels[name].label not in argument.labels:
                raise Mistake(choices(f"{name} label", mention.labels[name].label, argument.labels))
            if (argument.required and name not in mention.labels) or (
                argument.labels and name in mention.spans
            ):
                options = "|".join(argument.labels)
                raise Mistake(f"a {mention.type} event lacks its {name} label. Add {name}={options}.")
        return self.event(mention.type, mention.trigger, mention.labels, mention.spans)

    def event(
        self,
        type_name: str,
        trigger: Span,
        labels: Mapping[str, Label],
        spans: Mapping[str, Collection[Span]],
        confidence: float | None = None,
    ) -> Event:
        """An event with every argument of its type present, and no others. All engines build theirs here."""
        values: dict[str, Any] = {}
        for name, argument in self.events[type_name].arguments.items():
            if not argument.labels:
                values[name] = sorted(set(spans.get(name, ())), key=_position)
                continue
            label = labels.get(name) or (Label(label=argument.default) if argument.default else None)
            values[name] = Label(label=label.label, span=trigger) if label and not argument.cue else label
        return Event(type=type_name, trigger=trigger, confidence=confidence, **values)

    def result(
        self, note: Note, events: Collection[Event] = (), relations: Collection[Relation] = (), **fields: Any
    ) -> Result:
        """A note's result, in the order of the text. What points to none of these events is left out."""
        ordered = sorted(events, key=lambda event: (event.trigger.start, event.trigger.end, event.type))
        spellings = {event.type: self.events[event.type].spelling for event in ordered}
        relation_spellings = {it.type: self.relations[it.type].spelling for it in relations}
        result = Result(
            id=note.id,
            guideline=self.name,
            edition=self.edition,
            meta=dict(note.meta),
            text=note.text,
            events=ordered,
            relations=self._in_order(relations),
            brat={name: spelling for name, spelling in spellings.items() if any(dict(spelling).values())},
            brat_relations={name: it for name, it in relation_spellings.items() if it != RelationSpelling()},
            **fields,
        )
        return result.connected() if self.has_links else result

    def _in_order(self, relations: Collection[Relation]) -> list[Relation]:
        distinct = {}
        for it in relations:
            turned = self.relations[it.type].symmetric and it.target.key < it.source.key
            kept = it.model_copy(update={"source": it.target, "target": it.source}) if turned else it
            distinct[kept.source.key, kept.target.key, it.type] = kept
        return [distinct[key] for key in sorted(distinct)]

    @cached_property
    def edition(self) -> int:
        arguments = [argument for it in self.events.values() for argument in it.arguments.values()]
        parts: list[Added] = [*self.events.values(), *arguments, *self.relations.values()]
        return max(part.since for part in parts)

    def looked_for(self, result: Result) -> list[str] | None:
        """The only event types that this result can hold, or None if it can hold all."""
        if result.edition >= self.edition:
            return result.types
        known = [name for name, it in self.events.items() if it.since <= result.edition]
        return [name for name in known if result.types is None or name in result.types]

    def defines(self, event: Event) -> bool:
        """Whether the event's type, arguments and labels are all this guideline's.

        With links, an argument may be another type's, since gold of that size departs from its scheme.
        """
        if event.type not in self.events:
            return False
        arguments = self.events[event.type].arguments
        if self.has_links and not arguments.keys() >= {*event.spans, *event.labels}:
            arguments = self._unmarked_arguments | arguments
        return all(
            name in arguments and bool(arguments[name].events) == isinstance(spans[0], Mention)
            for name, spans in event.spans.items()
        ) and all(
            name in arguments and got.label in arguments[name].labels for name, got in event.labels.items()
        )

    @cached_property
    def _unmarked_arguments(self) -> dict[str, Argument]:
        """Those that hold events, or labels that say nothing of a finding's standing."""
        return {
            name: it
            for kind in self.events.values()
            for name, it in kind.arguments.items()
            if it.events or (it.labels and not any(label.marks for label in it.labels.values()))
        }

    @cached_property
    def has_marks(self) -> bool:
        types = self.events.values()
        labels = (
            label for it in types for argument in it.arguments.values() for label in argument.labels.values()
        )
        return any(it.marks for it in types) or any(label.marks for label in labels)

    def marks(self, event: Event) -> set[Mark] | None:
        """The marks of the event's type and labels. With none, it is a present finding about the patient.

        None if that cannot be told, because a required label is missing or the guideline marks nothing.
        """
        marks = set(self.events[event.type].marks)
        labels = event.labels
        known = self.has_marks
        for name, argument in self.events[event.type].arguments.items():
            if label := labels[name].label if name in labels else argument.default:
                marks.update(argument.labels[label].marks)
            elif argument.required and any(it.marks for it in argument.labels.values()):
                known = False
        if "never" in marks:
            marks.add("negated")
        return marks if known or marks - {"past"} else None

    def code_rules(self, event: Event) -> list[CodeRule]:
        """The rules that its labels fit. A marked label fits only a rule that names it."""
        if event.type not in self.codes or (self.has_marks and self.marks(event) is None):
            return []
        arguments = self.events[event.type].arguments
        labels = {name: it.default for name, it in arguments.items() if it.default}
        labels |= {name: got.label for name, got in event.labels.items() if name in arguments}
        marked = {name for name, label in labels.items() if arguments[name].labels[label].marks}
        return [
            rule for rule in self.codes[event.type] if marked <= rule.when.keys() and rule.fits_labels(labels)
        ]

    def check_types(self, type_names: Collection[str]) -> None:
        for name in type_names:
            if name not in self.events:
                raise UsageError(f"--events: {choices('event type', name, self.events)}")
