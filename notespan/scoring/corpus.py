"""One side of a comparison, reduced to what the scorer looks at."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from notespan.errors import GuidelineError, InputError, UsageError
from notespan.guidelines import EventGuideline
from notespan.guidelines.brat_conf import read_conf
from notespan.guidelines.names import BINARY_LABEL
from notespan.model import Mention, Outcome, Result
from notespan.parsers.brat import Document, find_confs, is_brat, read_brat, to_document
from notespan.parsers.brat.document import Attribute, TextBound, plain_role
from notespan.parsers.corrections import is_corrections
from notespan.parsers.gold import exported_from, in_terms_of, markup_files, read_labelled
from notespan.parsers.results import read_event_results
from notespan.parsers.tools import is_export, read_export

Source = str | PathLike[str] | Iterable[Result]


class ScoredMention(NamedTuple):
    """A trigger, an argument or an attribute. A span in fragments has its outer bounds."""

    type: str
    label: str | None
    start: int
    end: int
    text: str
    role: str = ""
    """That of an argument."""


class ScoredRelation(NamedTuple):
    type: str
    source: ScoredMention
    target: ScoredMention

    @property
    def ends(self) -> tuple[ScoredMention, ScoredMention]:
        return self.source, self.target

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
    normalisations: int


@dataclass(repr=False)
class Corpus:
    name: str
    path: Path | None = None
    notes: dict[str, ScoredNote] = field(default_factory=dict)
    declared_arguments: Collection[str] = ()
    """The span types that its `annotation.conf` gives to events."""
    looked_for: set[frozenset[str]] = field(default_factory=set)
    """Each choice of `--events` that its notes were extracted with."""
    symmetric: set[str] = field(default_factory=set)
    """The relations that say the same in both directions."""
    held: set[str] = field(default_factory=set)
    """The types of event that are arguments of other events."""

    def events(self) -> list[ScoredEvent]:
        return [event for note in self.notes.values() for event in note.events]

    def labelled_types(self) -> set[str]:
        """The argument types that carry a label more often than not."""
        balance: Counter[str] = Counter()
        for event in self.events():
            for argument in event.arguments:
                balance[argument.type] += 1 if argument.label else -1
        return set(+balance)


def read_corpus(source: Source, name: str, guideline: EventGuideline | None = None) -> Corpus:
    """Results are scored as the BRAT that they would be written as, so both forms get the same scores."""
    corpus = Corpus(name)
    if guideline:
        corpus.symmetric = {name for name, it in guideline.relations.items() if it.symmetric}
    if not isinstance(source, str | PathLike):
        documents = _documents(source, guideline, corpus)
    else:
        corpus.path = path = Path(source)
        corpus.name = str(source)
        if markup_files(path) or is_corrections(path) or exported_from(path, guideline):
            documents = _documents(read_labelled(path, guideline), None, corpus)
        elif is_export(path):
            documents = read_export(path, guideline)
        elif is_brat(path):
            documents = read_brat(path)
            _take_from_conf(path, corpus)
        else:
            documents = _documents(read_event_results(path), guideline, corpus)
    for document in documents:
        if document.note.id in corpus.notes:
            raise InputError(f"{corpus.name}: two notes have the id {document.note.id!r}. Keep one of them.")
        if document.note.types is not None:
            corpus.looked_for.add(frozenset(document.note.types))
        corpus.symmetric.update(link.type for link in document.links if link.id == "*")
        coded = sum(link.id[0] == "N" for link in document.links)
        corpus.notes[document.note.id] = ScoredNote(
            document.note.outcome, document.text, _events(document, corpus.held), _relations(document), coded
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
        arguments = (span for event in result.events for spans in event.spans.values() for span in spans)
        corpus.held.update(it.type for it in arguments if type(it) is Mention)
        yield to_document(result)


def _take_from_conf(path: Path, corpus: Corpus) -> None:
    if not (file := find_confs(path).get("annotation.conf")):
        return
    try:
        conf = read_conf(file)
    except GuidelineError:
        return  # the annotations can be scored without it
    roles = (role for roles in conf.events.values() for role in roles.values())
    corpus.declared_arguments = {name for role in roles for name in role.types}
    corpus.symmetric.update(name for name, it in conf.relations.items() if it.symmetric)


def _events(document: Document, held: set[str]) -> list[ScoredEvent]:
    attributes = document.attributes
    events = []
    for line in document.events.values():
        trigger = document.spans[line.trigger]
        arguments = []
        for role, target in line.arguments:
            span = document.span_of(target)
            if target != span.id:
                held.add(span.type)
            label = _label(attributes[target]) if target in attributes and target == span.id else None
            role = plain_role(role, span.type)
            arguments.append(ScoredMention(span.type, label, span.start, span.end, span.text, role))
        own = [*attributes.get(line.trigger, ()), *attributes.get(line.id, ())]
        events.append(_event(trigger, arguments, own, entity=False))
    return events + [_event(span, [], attributes.get(span.id, ()), True) for span in document.loose_spans()]


def _relations(document: Document) -> list[ScoredRelation]:
    """A line that is repeated states one relation."""
    stated = dict.fromkeys(
        (link.type, source, target)
        for link in document.links
        if link.id[0] in "R*"
        for (_, source), (_, target) in combinations(sorted(link.arguments), 2)
        if all(end in document.spans or end in document.events for end in (source, target))
    )
    return [ScoredRelation(name, *(_mention(document.span_of(it)) for it in ends)) for name, *ends in stated]


def _event(
    span: TextBound, arguments: list[ScoredMention], own: Sequence[Attribute], entity: bool
) -> ScoredEvent:
    labels = [ScoredMention(a.name, a.value or BINARY_LABEL, span.start, span.end, span.text) for a in own]
    return ScoredEvent(_mention(span), arguments, labels, entity)


def _mention(span: TextBound) -> ScoredMention:
    return ScoredMention(span.type, None, span.start, span.end, span.text)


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
    arguments = {argument.type for events in sides for event in events for argument in event.arguments}
    all_triggers = set[str]().union(*triggers)
    entities = (bare[0] - triggers[0]) | (set[str]().union(*bare) - all_triggers)
    entities -= arguments.union(gold.declared_arguments)
    return all_triggers | entities, entities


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
