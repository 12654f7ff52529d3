"""From regions and arcs to BRAT's documents and back, which lead to and from results."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from notespan.errors import InputError
from notespan.guidelines.names import BINARY_LABEL
from notespan.model import Json, Result, Span, ValueSpan
from notespan.parsers.brat import Document, to_document
from notespan.parsers.brat.document import Attribute, EventLine, Link, TextBound, plain_role
from notespan.parsers.brat.results import fragments
from notespan.parsers.outcomes import NoteOutcome
from notespan.parsers.tools.annotation import ARGUMENT, VERSION, Annotation, Arc, Region
from notespan.parsers.tools.terms import Chosen, Terms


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
        ends = [target for _, target in link.arguments if link.is_relation]
        note.arcs += [Arc(link.type, *pair) for pair in combinations(ends, 2)]
    spans = document.made_from.values()
    lost["values, which `convert --schema` computes again"] += sum(isinstance(it, ValueSpan) for it in spans)
    lost["confidences"] += sum(it.confidence is not None for it in result.events)
    lost["codes"] += sum(bool(it.concept) for it in spans)
    lost["attributes of relations"] += sum(len(it.attributes) for it in result.relations)
    lost["kept columns of notes"] += bool(result.meta)
    here = {region.id for region in note.regions}
    note.arcs = [arc for arc in note.arcs if arc.source in here and arc.target in here]
    return note


class DocumentMaker:
    """Converts the notes of one file, which together show what is an event and what is a binary attribute."""

    def __init__(self, terms: Terms, notes: Iterable[Annotation], lost: Counter[str]) -> None:
        self._terms, self._lost = terms, lost
        shown: set[str] = set()
        self._valued: set[str] = set()
        for note in notes:
            triggers = {arc.source for arc in note.arcs if arc.label.startswith(ARGUMENT)}
            shown.update(note.stamp.get("events", ()), (it.label for it in note.regions if it.id in triggers))
            given = (attribute for it in note.regions for attribute in it.attributes)
            self._valued.update(name for name, value in given if value not in (None, BINARY_LABEL))
        self._event_types = set(map(terms.type, shown)) - terms.types.keys()
        self._event_types |= {name for name, it in terms.types.items() if not it.entity}

    def __call__(self, note: Annotation, outcome: NoteOutcome) -> Document:
        draft = _Draft(Document(outcome, note.text))
        ids: dict[object, TextBound] = {}
        for region in note.regions:
            if region.label.strip() and region.start < region.end:
                ids.setdefault(region.id, self._add_region(draft, region))
            else:
                self._lost["spans without a label or a character"] += 1
        for arc in note.arcs:
            if arc.source in ids and arc.target in ids:
                self._add_arc(draft, arc, ids[arc.source], ids[arc.target])
            else:
                self._lost["relations with an end that is no labelled span"] += 1
        bare = set(map(tuple, note.stamp.get("bare", ())))
        event_types = self._event_types.difference(note.stamp.get("entities", ()))
        for name, span in draft.document.spans.items():
            if span.type in event_types and name not in draft.only_words and span[1:4] not in bare:
                draft.arguments.setdefault(name, [])
        return draft.finished()

    def _add_region(self, draft: "_Draft", region: Region) -> TextBound:
        span = draft.add_span(self._terms.type(region.label), region)
        for name, value in region.attributes:
            chosen, owner = self._terms.choice(span.type, name, value if name in self._valued else None), span
            if chosen.span:
                owner = draft.add_span(chosen.span.type, region)
                draft.arguments[span.id].append((chosen.span.role, owner.id))
            draft.labels.append((owner.id, chosen))
        return span

    def _add_arc(self, draft: "_Draft", arc: Arc, source: TextBound, target: TextBound) -> None:
        terms = self._terms
        # Many teams draw from an argument to its trigger.
        if terms.types and source.type not in terms.types and not arc.label.startswith(ARGUMENT):
            source, target = (
                (target, source) if terms.role(arc.label, target.type, source.type) else (source, target)
            )
        if role := terms.role(arc.label, source.type, target.type):
            draft.arguments[source.id].append((role.name, target.id))
            if not role.holds_events:
                draft.only_words.add(target.id)
        elif name := terms.relation(arc.label, source.type, target.type):
            draft.relations.append((name, source.id, target.id))
            if arc.both_ways and not (name in terms.relations and terms.relations[name].symmetric):
                draft.relations.append((name, target.id, source.id))
        else:
            self._lost["relations without a label"] += 1


class _Draft:
    """A document's spans, and the rest by their ids, until it is known which of them are triggers."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.arguments: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.labels: list[tuple[str, Chosen]] = []
        self.relations: list[tuple[str, str, str]] = []
        self.only_words: set[str] = set()

    def add_span(self, kind: str, at: Region) -> TextBound:
        name, text = f"T{len(self.document.spans) + 1}", self.document.text or ""
        pieces = fragments(Span(start=at.start, end=at.end, text=text[at.start : at.end]))
        words = " ".join(text[start:end] for start, end in pieces)
        self.document.spans[name] = TextBound(name, kind, pieces[0][0], pieces[-1][1], pieces, words)
        return self.document.spans[name]

    def finished(self) -> Document:
        document = self.document
        triggers = [name for name in document.spans if name in self.arguments]
        ids = {name: name for name in document.spans} | {it: f"E{n}" for n, it in enumerate(triggers, 1)}
        for name in triggers:
            line = document.events[ids[name]] = EventLine(ids[name], document.spans[name].type, name, [])
            uses: Counter[str] = Counter()
            for role, target in self.arguments[name]:
                uses[role] += 1
                line.arguments.append((role if uses[role] == 1 else f"{role}{uses[role]}", ids[target]))
        for number, (owner, chosen) in enumerate(self.labels, 1):
            attribute = Attribute(f"A{number}", chosen.attribute, ids[owner], chosen.value)
            document.attributes.setdefault(attribute.target, []).append(attribute)
        for number, (name, source, target) in enumerate(dict.fromkeys(self.relations), 1):
            document.links.append(Link(f"R{number}", name, [("Arg1", ids[source]), ("Arg2", ids[target])]))
        return document
