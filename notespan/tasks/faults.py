"""What is wrong with a guideline of each kind: by the limits of providers and BRAT, and against gold."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from notespan.errors import NotespanWarning, choices
from notespan.guidelines import Argument, EventGuideline, RecordGuideline
from notespan.guidelines.base import Keys
from notespan.guidelines.names import brat_names
from notespan.guidelines.parts import Finding, field_keys, label_of, parts, uses, values
from notespan.model import Leaf, Mention, RecordResult
from notespan.parsers.brat import ResultMaker
from notespan.parsers.gold import read_gold
from notespan.schemas.event_reply import EventReplyFormat
from notespan.schemas.record_reply import reply_formats
from notespan.schemas.strict import exceeded_limits, strict_schema

_LONGEST_LABEL = 40


def brat_clashes(guideline: EventGuideline) -> Iterator[Finding]:
    for keys, part in parts(guideline):
        if isinstance(part, Argument) and not (part.brat.on or part.events):
            span_type = brat_names(str(keys[-1]), part.brat).type
            if span_type in guideline.events:
                yield Finding(
                    "problem",
                    keys,
                    f"in BRAT files its spans are called {span_type}, and so is an event type."
                    " Rename one, or give this one another name with `brat: {type: ...}`.",
                )


def event_limits(guideline: EventGuideline) -> Iterator[Finding]:
    form = EventReplyFormat(guideline)
    fix = "Extract a few types at a time, with --events."
    if exceeded := exceeded_limits(strict_schema(form.reply_type)):
        message = f"a provider may refuse the reply's schema, which has {' and '.join(exceeded)}. {fix}"
        yield Finding("problem", ("events",), message)


def record_limits(guideline: RecordGuideline) -> Iterator[Finding]:
    with warnings.catch_warnings(action="ignore", category=NotespanWarning):  # it would say the same
        forms = reply_formats(guideline)
    for form in forms:
        if exceeded := exceeded_limits(strict_schema(form.reply_type)):
            yield Finding(
                "problem",
                field_keys(next(iter(form.slots))),
                f"a provider may refuse its schema, which has {' and '.join(exceeded)}. Flatten or split it.",
            )
    if len(forms) > 1:
        message = f"one reply for all would be past Azure's limits, so each note is sent {len(forms)} times."
        yield Finding("advice", ("fields",), message)


class Disagreements:
    """Each disagreement, with how often it occurs and the first note that has it."""

    def __init__(self) -> None:
        self.notes = 0
        self.used: Counter[Keys] = Counter()
        self._counts: Counter[Finding] = Counter()
        self._first: dict[Finding, str] = {}

    def add(self, finding: Finding, note_id: str, count: int = 1) -> None:
        self._counts[finding] += count
        self._first.setdefault(finding, note_id)

    def findings(self) -> Iterator[Finding]:
        for finding, count in self._counts.most_common():
            extent = f"{count:,} in the gold, first in {self._first[finding]!r}"
            yield finding._replace(message=f"{finding.message} ({extent})")


def event_disagreements(guideline: EventGuideline, gold: Path) -> Disagreements:
    maker, tally = ResultMaker(guideline, teaching=True), Disagreements()
    explained: dict[str, Finding] = {}
    for result in read_gold(gold, guideline, maker):
        tally.notes += 1
        tally.used.update(uses(guideline, [result]))
        for kind, count in (+maker.lost).items():
            if kind not in explained:
                explained[kind] = _explain_loss(guideline, kind)
            tally.add(explained[kind], result.id, count)
        maker.lost.clear()
        for it in result.relations:
            if not guideline.relations[it.type].joins(it.source.type, it.target.type):
                message = (
                    f"the gold leads it from {it.source.type} to {it.target.type}, which it does not allow."
                )
                tally.add(Finding("problem", ("relations", it.type), message), result.id)
        for event in result.events:
            for name, argument in guideline.events[event.type].arguments.items():
                if argument.required and name not in event.labels:
                    keys = ("events", event.type, "arguments", name)
                    message = "it is required, but gold events have none of its labels."
                    tally.add(Finding("problem", keys, message), result.id)
                for held in event.spans.get(name, ()):
                    if isinstance(held, Mention) and held.type not in argument.events:
                        keys = ("events", event.type, "arguments", name)
                        message = f"in the gold it holds {held.type}, which its `events` lack."
                        tally.add(Finding("problem", keys, message), result.id)
    return tally


def _explain_loss(guideline: EventGuideline, kind: str) -> Finding:
    """`kind` is how `ResultMaker` counts it, such as "Rash events" or "CourseVal=better labels"."""
    name, _, what = kind.partition(" ")
    attribute, _, label = name.partition("=")
    arguments = [
        (keys, part, brat_names(str(keys[-1]), part.brat))
        for keys, part in parts(guideline)
        if isinstance(part, Argument)
    ]
    if what == "spans outside any event" and name in guideline.events:
        message = "the gold has it as a bare span. Add `entity: true`, or make those spans events."
        return Finding("problem", ("events", name), message)
    if what == "spans outside any event" and any(names.type == name for *_, names in arguments):
        return Finding("problem", ("events",), f"{name} spans belong to no event. Link each to its trigger.")
    if what in ("events", "spans outside any event"):
        return Finding("problem", ("events",), _unknown("event type", name, guideline.events))
    if what == "relations" and name not in guideline.relations:
        return Finding("problem", ("relations",), _unknown("relation", name, guideline.relations))
    if what == "labels" and label:
        owners = [(keys, part) for keys, part, names in arguments if names.attribute == attribute]
        known = [it for _, part in owners for it in part.labels]
        message = (
            f"{name} is on an event type that lacks this label."
            if label in known
            else _unknown(f"{attribute} label", label, known)
        )
        return Finding("problem", owners[0][0] if len(owners) == 1 else ("events",), message)
    if what in ("arguments", "labels"):
        return Finding(
            "problem",
            ("events",),
            f"no argument of their event type takes the gold's {kind}."
            " Add one, or give an argument these names under `brat:`.",
        )
    return Finding("advice", ("events",), f"results have no place for {kind}.")


def record_disagreements(guideline: RecordGuideline, gold: Iterable[RecordResult]) -> Disagreements:
    tally = Disagreements()
    for result in gold:
        tally.notes += result.outcome == "ok"
        tally.used.update(uses(guideline, [result]))
        for keys, field, leaf in values(guideline, result):
            if field.labels and label_of(field, leaf) is None:
                tally.add(Finding("problem", keys, _unknown_label(leaf, list(field.labels))), result.id)
    return tally


def _unknown_label(leaf: Leaf, labels: list[str]) -> str:
    if len(leaf.text) > _LONGEST_LABEL:  # and may be a note's text
        return "the gold has free text, where the guideline has labels."
    return _unknown("label", leaf.text, labels)


def _unknown(kind: str, given: str, known: Iterable[str]) -> str:
    return f"the gold has an {choices(kind, given, known)}"


def without_labels(guideline: RecordGuideline) -> RecordGuideline:
    """One under which the gold can be read to its end, whatever labels it has."""

    def opened(fields: dict[str, Any]) -> dict[str, Any]:
        return {
            name: it | {"labels": {}, "rollup": None, "fields": opened(it.get("fields", {}))}
            for name, it in fields.items()
        }

    content = guideline.model_dump(by_alias=True, exclude_defaults=True, exclude={"examples"})
    return RecordGuideline.model_validate(content | {"fields": opened(content["fields"])})
