"""One side of a comparison, reduced to what the scorer looks at."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from notespan.errors import GuidelineError, InputError, UsageError
from notespan.guidelines import EventGuideline
from notespan.guidelines.brat_conf import read_conf
from notespan.guidelines.names import BINARY_LABEL
from notespan.model import Outcome, Range, RelationSpelling, Result, Span, ValueSpan
from notespan.parsers.brat import Document, find_confs, is_brat, read_brat, to_document
from notespan.parsers.brat.document import Attribute, TextBound, plain_role
from notespan.parsers.corrections import is_corrections
from notespan.parsers.gold import exported_from, in_terms_of, markup_files, read_labelled
from notespan.parsers.results import read_event_results
from notespan.parsers.tools import is_export, read_export

Source = str | PathLike[str] | Iterable[Result]
Directions = dict[tuple[str, frozenset[str]], str]
"""By a relation's type and its two roles, the role of its source. The sides of a comparison share it."""
_USUAL_SOURCE = RelationSpelling().roles[0]


class ScoredMention(NamedTuple):
    """A trigger, an argument or an attribute. A span in fragments has its outer bounds."""

    type: str
    label: str | None
    start: int
    end: int
    text: str
    role: str = ""
    """That of an argument."""
    code: str | None = None
    """Gold may allow several, with `|` between them."""
    value: str | None = None
    """With its unit."""


class ScoredRelation(NamedTuple):
    type: str
    source: ScoredMention
    target: ScoredMention

    @property
    def ends(self) -> tuple[ScoredMention, ScoredMention]:
        return self.source, self.target

    @property
    def bounds(self) -> tuple[int, int]:
        return min(self.source.start, self.target.start), max(self.source.end, self.target.end)

    def __str__(self) -> str:
        return " → ".join(f"{end.text} ({end.type} {end.start}-{end.end})" for end in self.ends)


class ScoredEvent(NamedTuple):
    trigger: ScoredMention
    arguments: list[ScoredMention]
    attributes: list[ScoredMention]
    """Labels on the trigger or the event itself."""
    entity: bool


class ScoredNote(NamedTuple):
    outcome: Outcome
    text: str | None
    events: list[ScoredEvent]
    relations: list[ScoredRelation]


@dataclass(repr=False)
class Corpus:
    name: str
    path: Path | None = None
    notes: dict[str, ScoredNote] = field(default_factory=dict)
    declared_arguments: Collection[str] = ()
    """The span types that its `annotation.conf` gives to events."""
    looked_for: set[frozenset[str]] = field(default_factory=set)
    """Each choice of `--events` that its notes were extracted with."""
    symmetric: dict[str, bool] = field(default_factory=dict)
    """By relation, where it is known, whether it says the same in both directions."""
    slots: set[tuple[str, str, str]] = field(default_factory=set)
    """Each event type with the type and the role of each argument that it has."""
    answered: set[tuple[str, str]] = field(default_factory=set)
    """Each type of span that has a "code" or a "value" somewhere, behind that word."""
    held: set[str] = field(default_factory=set)
    """The types of event that are arguments of other events."""
    relation_attributes: int = 0

    def events(self) -> list[ScoredEvent]:
        return [event for note in self.notes.values() for event in note.events]

    def names(self) -> set[str]:
        """Of its types of span and of relation."""
        spans = {it.type for event in self.events() for it in (event.trigger, *event.arguments)}
        return spans | {it.type for note in self.notes.values() for it in note.relations}

    def labelled_types(self) -> set[str]:
        """The argument types that carry a label more often than not."""
        balance: Counter[str] = Counter()
        for event in self.events():
            for argument in event.arguments:
                balance[argument.type] += 1 if argument.label else -1
        return set(+balance)


def read_corpus(
    source: Source,
    name: str,
    guideline: EventGuideline | None,
    directions: Directions,
    others: Iterable[Corpus] = (),
) -> Corpus:
    """Results are scored as the BRAT that they would be written as, so both forms get the same scores.

    A tool's labels take the spelling of the guideline, or else of the `others`.
    """
    corpus = Corpus(name)
    for relation, kind in guideline.relations.items() if guideline else ():
        corpus.symmetric[relation] = kind.symmetric
        _source_role(relation, kind.brat.roles, directions)
    if not isinstance(source, str | PathLike):
        documents = _documents(source, guideline, corpus)
    else:
        corpus.path = path = Path(source)
        corpus.name = str(source)
        if markup_files(path) or is_corrections(path) or exported_from(path, guideline):
            documents = _documents(read_labelled(path, guideline), None, corpus)
        elif is_export(path):
            names = [] if guideline else [it for side in others for it in side.names()]
            documents = read_export(path, guideline, others=names)
        elif is_brat(path):
            documents = read_brat(path)
            _take_from_conf(path, corpus, directions)
        else:
            documents = _documents(read_event_results(path), guideline, corpus)
    for document in documents:
        if document.note.id in corpus.notes:
            raise InputError(f"{corpus.name}: two notes have the id {document.note.id!r}. Keep one of them.")
        if document.note.types is not None:
            corpus.looked_for.add(frozenset(document.note.types))
        corpus.relation_attributes += sum(len(document.attributes.get(it.id, ())) for it in document.links)
        corpus.symmetric |= {link.type: True for link in document.links if link.id == "*"}
        corpus.notes[document.note.id] = ScoredNote(
            document.note.outcome, document.text, _events(document, corpus), _relations(document, directions)
        )
    return corpus


def _documents(
    results: Iterable[Result], guideline: EventGuideline | None, corpus: Corpus
) -> Iterable[Document]:
    for result in results:
        if not isinstance(result, Result):
            raise UsageError(
                "give a path, or an iterable of results of events. One result goes in a list, and records"
                " go to notespan.score."
            )
        result = in_terms_of(result, guideline) if guideline else result
        for relation, spelling in result.brat_relations.items():
            if spelling.symmetric:
                corpus.symmetric.setdefault(relation, True)
        yield to_document(result)


def _take_from_conf(path: Path, corpus: Corpus, directions: Directions) -> None:
    if not (file := find_confs(path).get("annotation.conf")):
        return
    try:
        conf = read_conf(file)
    except GuidelineError:
        return  # the annotations can be scored without it
    roles = (role for roles in conf.events.values() for role in roles.values())
    corpus.declared_arguments = {name for role in roles for name in role.types}
    for name, relation in conf.relations.items():
        corpus.symmetric[name] = corpus.symmetric.get(name) or relation.symmetric
        _source_role(name, relation.spelling.roles, directions)


def _events(document: Document, corpus: Corpus) -> list[ScoredEvent]:
    attributes, answers = document.attributes, _answers(document)
    for name, (code, value) in answers.items():
        given = {"code": code, "value": value}
        corpus.answered.update((what, document.spans[name].type) for what, it in given.items() if it)

    def mention(span: TextBound, label: str | None = None, role: str = "") -> ScoredMention:
        return ScoredMention(
            span.type, label, span.start, span.end, span.text, role, *answers.get(span.id, ())
        )

    events = []
    for line in document.events.values():
        trigger = document.spans[line.trigger]
        arguments = []
        for role, target in line.arguments:
            span = document.span_of(target)
            if target != span.id:
                corpus.held.add(span.type)
            label = _label(attributes[target]) if target in attributes and target == span.id else None
            arguments.append(argument := mention(span, label, plain_role(role, span.type)))
            corpus.slots.add((trigger.type, span.type, argument.role))
        own = [*attributes.get(line.trigger, ()), *attributes.get(line.id, ())]
        events.append(_event(mention(trigger), arguments, own, entity=False))
    return events + [
        _event(mention(it), [], attributes.get(it.id, ()), True) for it in document.loose_spans()
    ]


def _answers(document: Document) -> dict[str, tuple[str | None, str | None]]:
    """By id, the codes and the value of each span that has either."""
    codes: dict[str, set[str]] = {}
    for link in document.links:
        target = link.arguments[0][1]
        if link.concept and (target in document.spans or target in document.events):
            codes.setdefault(document.span_of(target).id, set()).add(link.concept.code)
    values = {name: _value(it) for name, it in document.made_from.items() if type(it) is not Span}
    return {
        name: ("|".join(sorted(codes.get(name, ()))) or None, values.get(name)) for name in codes | values
    }


def _value(span: Span) -> str | None:
    """Spelled so that 23, 23.0 and what a change of unit leaves of them are equal."""
    if not isinstance(span, ValueSpan) or span.value is None:
        return None

    def spelled(part: object) -> str:
        return f"{part:.12g}" if isinstance(part, int | float) else str(part)

    if isinstance(value := span.value, Range):
        ends = " to ".join(spelled(end) for end in (value.low, value.high) if end is not None)
        value = f"{value.comparator or ''}{ends}"
    return f"{spelled(value)} {span.unit or ''}".rstrip()


def _relations(document: Document, directions: Directions) -> list[ScoredRelation]:
    """`*` lines that share a member make one set, with a relation for each pair in it."""
    stated: list[tuple[str, str, str]] = []
    sets: dict[tuple[str, str], set[str]] = {}
    for link in document.links:
        if link.id == "*":
            members = set[str]().union(*(sets.get((link.type, it), [it]) for _, it in link.arguments))
            sets |= {(link.type, it): members for it in members}
        elif link.is_relation:
            (role, one), (other_role, other) = link.arguments
            forward = role == _source_role(link.type, (role, other_role), directions)
            stated.append((link.type, one, other) if forward else (link.type, other, one))
    stated += [
        (name, one, other) for (name, one), members in sets.items() for other in members if one < other
    ]
    return [
        ScoredRelation(
            name,
            *(ScoredMention(it.type, None, it.start, it.end, it.text) for it in map(document.span_of, ends)),
        )
        for name, *ends in stated
    ]


def _source_role(relation: str, roles: tuple[str, str], directions: Directions) -> str:
    """A line may give its ends in either order. Undeclared roles go by the first line that has them."""
    return (
        _USUAL_SOURCE
        if _USUAL_SOURCE in roles
        else directions.setdefault((relation, frozenset(roles)), roles[0])
    )


def _event(
    span: ScoredMention, arguments: list[ScoredMention], own: Sequence[Attribute], entity: bool
) -> ScoredEvent:
    labels = [ScoredMention(a.name, a.value or BINARY_LABEL, span.start, span.end, span.text) for a in own]
    return ScoredEvent(span, arguments, labels, entity)


def _label(attributes: list[Attribute]) -> str:
    """All of a span's attributes make one label. A binary one stands there under its name."""
    if len(attributes) == 1:
        return attributes[0].value or attributes[0].name
    return "+".join(value or name for name, value in sorted({(a.name, a.value or "") for a in attributes}))


def event_types(gold: Corpus, others: Sequence[Corpus]) -> tuple[set[str], set[str]]:
    """All types to score, and those among them whose bare spans count: the ones only ever entities."""
    sides = [corpus.events() for corpus in (gold, *others)]
    triggers = [{event.trigger.type for event in events if not event.entity} for events in sides]
    bare = [{event.trigger.type for event in events if event.entity} for events in sides]
    arguments = {name for corpus in (gold, *others) for _, name, _ in corpus.slots}
    all_triggers = set[str]().union(*triggers)
    entities = (bare[0] - triggers[0]) | (set[str]().union(*bare) - all_triggers)
    entities -= arguments.union(gold.declared_arguments)
    return all_triggers | entities, entities


def entity_types(gold: Corpus, others: Sequence[Corpus], types: set[str]) -> set[str]:
    """Those of which the gold's spans stand by themselves. Flat events alone make none."""
    ends = {end.type for note in gold.notes.values() for it in note.relations for end in it.ends}
    if gold.slots and not ends and not gold.held:
        return set()
    standing = types | ends
    if gold.held:
        standing.update(gold.declared_arguments, (name for it in (gold, *others) for _, name, _ in it.slots))
    return standing - gold.held - {name for name, _, _ in gold.slots}


def check_same_text(note_id: str, gold: Corpus, predicted: Corpus) -> None:
    """A side that was saved without its text is checked by its spans."""
    ours, theirs = gold.notes[note_id], predicted.notes[note_id]
    if ours.text is not None and theirs.text is not None:
        if ours.text == theirs.text:
            return
        pairs = enumerate(zip(ours.text, theirs.text, strict=False))
        offset = next((index for index, (a, b) in pairs if a != b), min(len(ours.text), len(theirs.text)))
        saved_differently = len({t.replace("\r", "").lstrip("\ufeff") for t in (ours.text, theirs.text)}) == 1
        detail = " (in line ends or a byte order mark, which offsets count)" if saved_differently else ""
    else:
        text, events = (ours.text, theirs.events) if theirs.text is None else (theirs.text, ours.events)
        mentions = (mention for event in events for mention in (event.trigger, *event.arguments))
        wrong = [
            m.start for m in mentions if text is not None and text[m.start : m.end].split() != m.text.split()
        ]
        if not wrong:
            return
        offset, detail = wrong[0], ""
    raise InputError(
        f"note {note_id!r} has one text in {gold.name} and another in {predicted.name}: they differ at offset"
        f" {offset}{detail}. Predict from the gold's own text."
    )
