"""The data of a page of events."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from notespan.guidelines import EventGuideline
from notespan.model import Json, Label, Result
from notespan.review.comparison import paired, score_table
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
    for difference in gold.report.errors if gold else ():
        differences[difference.note].append(difference)
    absent = [Result(id=name, outcome="failed", reason="The gold has this note.") for name in missing]

    notes, index = [], Index()
    for position, result in enumerate([*results, *absent]):
        note = result.model_dump(exclude={"version", "brat"}, serialize_as_any=True)
        errors = []
        if gold and (reference := references.get(result.id)):
            if reference.text is not None and not (result.text and result.events):
                note["text"] = reference.text
            note["gold"] = [event.model_dump() for event in reference.events]
            criterion = gold.report.tally.criteria.score_trig
            note["pairs"] = paired(reference, result, differences[result.id], criterion)
            errors = [error["sort"] for pair in note["pairs"] for error in pair["errors"]]
        facts = [
            (event.type, {name: got.label for name, got in event.labels.items()}, event.confidence)
            for event in result.events
        ]
        index.add(result, facts, errors, outcome="missing" if position >= len(results) else None)
        notes.append(note)
    return notes, index.as_json() | {
        "types": vocabulary(guideline, results if guideline else [*results, *references.values()]),
        "scores": gold and score_table(gold.report),
        "cautions": gold.cautions if gold else [],
    }


def vocabulary(guideline: EventGuideline | None, results: Iterable[Result]) -> Json:
    """By event type: all that the guideline defines, and whatever else the results use."""
    types: Json = {}
    for name, event_type in guideline.events.items() if guideline else ():
        types[name] = {
            "definition": event_type.definition,
            "brat": event_type.spelling.model_dump(),
            "arguments": {
                argument_name: argument.model_dump(include={"definition", "required", "default", "cue"})
                | {"labels": {label: defined.definition for label, defined in argument.labels.items()}}
                for argument_name, argument in event_type.arguments.items()
            },
        }
    for result in results:
        for event in result.events:
            arguments = types.setdefault(event.type, {"brat": {}, "arguments": {}})["arguments"]
            for name, value in event:
                if name not in ("type", "trigger", "confidence"):
                    labels = arguments.setdefault(name, {"cue": True, "labels": {}})["labels"]
                    if isinstance(value, Label):
                        labels.setdefault(value.label, "")
        for name, spelling in result.brat.items():
            if name in types:
                known, given = types[name]["brat"], spelling.model_dump()
                arguments = given.get("arguments", {}) | known.get("arguments", {})
                types[name]["brat"] = given | known | ({"arguments": arguments} if arguments else {})
    return types
