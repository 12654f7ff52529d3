"""The data of a page of events."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from notespan.guidelines import Argument, EventGuideline, EventType
from notespan.guidelines.measures import Measured
from notespan.model import Event, Json, Label, Mention, RelationSpelling, Result
from notespan.review.comparison import links, mark_relations, paired, score_table
from notespan.review.document import Index
from notespan.scoring import Report


class Gold(NamedTuple):
    notes: Mapping[str, Result]
    report: Report
    cautions: Sequence[str]
    """What the scorer warned of, which the page's reader needs as much as its maker."""


def event_data(
    results: Sequence[Result], guideline: EventGuideline | None, gold: Gold | None = None
) -> tuple[list[Json], Json]:
    """The notes, and the index of them."""
    references = gold.notes if gold else {}
    missing = gold.report.missing if gold else []
    differences = defaultdict(list)
    for difference in (*gold.report.errors, *gold.report.fact_errors) if gold else ():
        differences[difference.note].append(difference)
    relation_errors = defaultdict(list)
    for error in gold.report.relation_errors if gold else ():
        relation_errors[error.note].append(error)
    absent = [Result(id=name, outcome="failed", reason="The gold has this note.") for name in missing]

    every = [*results, *references.values()]
    types = vocabulary(guideline, results if guideline else every)
    relations = _relation_types(guideline, results if guideline else every)
    notes, index = [], Index()
    for event in (event for result in every for event in result.events):
        _add_concepts(index, event, types.get(event.type, {}))
    for position, result in enumerate([*results, *absent]):
        note = _note(result, types)
        errors = []
        if gold and (reference := references.get(result.id)):
            if reference.text is not None and not (result.text and result.events):
                note["text"] = reference.text
            note["gold"] = [event.model_dump() for event in reference.events]
            criterion = gold.report.tally.criteria.score_trig
            note["pairs"] = paired(reference, result, differences[result.id], criterion)
            errors = [error["sort"] for pair in note["pairs"] for error in pair["errors"]]
            mark_relations(note, reference, result, relation_errors[result.id])
            errors += [
                it["error"] for side in ("links", "missed") for it in note.get(side, ()) if "error" in it
            ]
        facts = [
            (event.type, {name: got.label for name, got in event.labels.items()}, event.confidence)
            for event in result.events
        ]
        outcome = "missing" if position >= len(results) else None
        index.add(result, facts, errors, outcome, links=len(note.get("links", ())))
        notes.append(note)
    return notes, index.as_json() | {
        "types": types,
        "relations": relations,
        "brat_relations": _relation_spellings(guideline, results),
        "hasLinks": bool(relations)
        or any("events" in it for own in types.values() for it in own["arguments"].values()),
        "scores": gold and score_table(gold.report),
        "cautions": gold.cautions if gold else [],
    }


def _note(result: Result, types: Json) -> Json:
    """Its relations, and the events that its arguments hold, become links between positions of events."""
    note = result.model_dump(
        exclude={"version", "brat", "brat_relations", "relations"}, serialize_as_any=True
    )
    if found := links(result):
        note["links"] = found
    for name in dict.fromkeys(event.type for event in result.events):
        spelling = result.brat.get(name)
        entity, bare = (spelling.entity, spelling.bare) if spelling else (None, [])
        if bare or entity != types[name]["brat"].get("entity"):
            note.setdefault("brat", {})[name] = {"entity": entity, "bare": bare}
    for event, shown in zip(result.events, note["events"], strict=True):
        for name, spans in event.spans.items():
            shown[name] = [own for own, it in zip(shown[name], spans, strict=True) if type(it) is not Mention]
    return note


def _add_concepts(index: Index, event: Event, event_type: Json) -> None:
    index.add_concept(event.trigger.concept, event_type.get("vocabulary"))
    for name, spans in event.spans.items():
        for span in spans:
            if span.concept:
                index.add_concept(
                    span.concept, event_type.get("arguments", {}).get(name, {}).get("vocabulary")
                )


def _relation_types(guideline: EventGuideline | None, results: Iterable[Result]) -> Json:
    """One that no guideline defines joins the types that it is seen to join."""
    defined = guideline.relations if guideline else {}
    seen: Json = {}
    for result in results:
        for relation in (it for it in result.relations if it.type not in defined):
            spelling = result.brat_relations.get(relation.type)
            ends = seen.setdefault(
                relation.type,
                {
                    "from": [],
                    "to": [],
                    "symmetric": spelling and (spelling.equivalence or spelling.symmetric),
                },
            )
            _note_once(ends["from"], relation.source.type)
            _note_once(ends["to"], relation.target.type)
    shown = {"definition", "source", "target", "symmetric"}
    return {name: it.model_dump(include=shown, by_alias=True) for name, it in defined.items()} | seen


def _relation_spellings(guideline: EventGuideline | None, results: Iterable[Result]) -> Json:
    spellings = {name: it for result in results for name, it in result.brat_relations.items()}
    spellings |= {name: it.spelling for name, it in guideline.relations.items()} if guideline else {}
    return {name: it.model_dump() for name, it in spellings.items() if it != RelationSpelling()}


def _note_once(names: list[str], name: str) -> None:
    if name not in names:
        names.append(name)


def _reading(part: EventType | Argument) -> Json:
    """Parts with the same `reading` give the same words the same value and the same code."""
    keys = part.model_dump(
        include={*Measured.model_fields, "vocabulary"} - {"definition"}, exclude_defaults=True
    )
    return {"vocabulary": part.vocabulary, "reading": str(keys)} if keys else {}


def vocabulary(guideline: EventGuideline | None, results: Iterable[Result]) -> Json:
    """By event type: all that the guideline defines, and whatever else the results use."""
    types: Json = {}
    for name, event_type in guideline.events.items() if guideline else ():
        types[name] = {
            "definition": event_type.definition,
            "brat": event_type.spelling.model_dump(),
            **_reading(event_type),
            "arguments": {
                argument_name: argument.model_dump(include={"definition", "required", "default", "cue"})
                | {"labels": {label: defined.definition for label, defined in argument.labels.items()}}
                | ({"events": list(argument.events)} if argument.events else _reading(argument))
                for argument_name, argument in event_type.arguments.items()
            },
        }
    for result in results:
        for event in result.events:
            arguments = types.setdefault(event.type, {"brat": {}, "reading": event.type, "arguments": {}})[
                "arguments"
            ]
            for name, value in event:
                if name not in ("type", "trigger", "confidence"):
                    seen = arguments.setdefault(name, {"cue": True, "labels": {}, "reading": event.type})
                    if isinstance(value, Label):
                        seen["labels"].setdefault(value.label, "")
                    elif "definition" not in seen:
                        for held in (it for it in value or () if isinstance(it, Mention)):
                            _note_once(seen.setdefault("events", []), held.type)
        for name, spelling in result.brat.items():
            if name in types:
                known, given = types[name]["brat"], spelling.model_dump(exclude={"bare"})
                arguments = given.get("arguments", {}) | known.get("arguments", {})
                types[name]["brat"] = given | known | ({"arguments": arguments} if arguments else {})
    return types
