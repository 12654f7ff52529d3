"""Checks of a guideline by itself, and the parts of it that all checks go through."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from notespan.errors import NotespanWarning
from notespan.guidelines import Argument, EventGuideline, Guideline, RecordField, RecordGuideline
from notespan.guidelines.base import Defined
from notespan.guidelines.names import BINARY_LABEL, brat_names
from notespan.guidelines.records import QUESTION, Fields
from notespan.model import AnyResult, Leaf, RecordResult, Result, leaves
from notespan.schemas.event_reply import EventReplyFormat
from notespan.schemas.record_reply import reply_formats
from notespan.schemas.strict import exceeded_limits, strict_schema

Keys = tuple[str | int, ...]
"""The way to a part of a guideline's file, such as ("events", "Rash", "arguments", "site")."""


class Finding(NamedTuple):
    level: Literal["problem", "advice"]
    keys: Keys
    message: str


def parts(guideline: Guideline) -> Iterator[tuple[Keys, Defined]]:
    """Each event type, argument, field and label that a model is asked for."""
    if not isinstance(guideline, EventGuideline):
        yield from _field_parts(guideline.fields, ())
        return
    for type_name, kind in guideline.events.items():
        yield ("events", type_name), kind
        for name, argument in kind.arguments.items():
            keys = ("events", type_name, "arguments", name)
            yield keys, argument
            yield from _label_parts(argument.labels, keys)


def _field_parts(fields: Fields, within: Keys) -> Iterator[tuple[Keys, Defined]]:
    for name, field in fields.items():
        keys = (*within, "fields", name)
        if field.fields:
            yield from _field_parts(field.fields, keys)
        elif not field.column:
            yield keys, field
            yield from _label_parts(field.labels, keys)


def _label_parts(labels: Mapping[str, Defined], within: Keys) -> Iterator[tuple[Keys, Defined]]:
    return (((*within, "labels", name), label) for name, label in labels.items())


def uses(guideline: Guideline, results: Iterable[AnyResult]) -> Counter[Keys]:
    """How often each of the guideline's parts occurs in these results."""
    return Counter(keys for result in results for keys in _used(guideline, result))


def _used(guideline: Guideline, result: AnyResult) -> Iterator[Keys]:
    if isinstance(result, Result):
        for event in result.events:
            yield "events", event.type
            for name in (*event.labels, *event.spans):
                yield "events", event.type, "arguments", name
            for name, got in event.labels.items():
                yield "events", event.type, "arguments", name, "labels", got.label
    elif isinstance(guideline, RecordGuideline):
        for keys, field, leaf in values(guideline, result):
            yield keys
            if (label := label_of(field, leaf)) is not None:
                yield *keys, "labels", label


def values(guideline: RecordGuideline, result: RecordResult) -> Iterator[tuple[Keys, RecordField, Leaf]]:
    """Each leaf of a record, behind its field."""
    for path, leaf in leaves(result.record):
        along = guideline.fields_along(path)
        yield field_keys(name for name, _ in along), along[-1][1], leaf


def field_keys(names: Iterable[str]) -> Keys:
    return tuple(key for name in names for key in ("fields", name))


def label_of(field: RecordField, leaf: Leaf) -> str | None:
    """The label that the value stands for, as the guideline spells it."""
    try:
        return list(field.labels)[field.choices.index(field.value(leaf.value))]
    except ValueError:
        return None


def unused(guideline: Guideline, used: Counter[Keys]) -> dict[Keys, list[str]]:
    """The parts that never occur, by their list. Those below such a part go without saying."""
    missing = dict.fromkeys(keys for keys, _ in parts(guideline) if not used[keys])
    return by_list(keys for keys in missing if keys[:-2] not in missing)


def by_list(found: Iterable[Keys]) -> dict[Keys, list[str]]:
    """So that ten labels of one argument make one finding."""
    grouped = defaultdict(list)
    for keys in found:
        grouped[keys[:-1]].append(str(keys[-1]))
    return grouped


def check_content(guideline: Guideline) -> Iterator[Finding]:
    yield from _undefined(guideline)
    yield from _indistinct(guideline)
    if isinstance(guideline, EventGuideline):
        yield from _brat_clashes(guideline)
        yield from _event_limits(guideline)
    else:
        yield from _record_limits(guideline)
    yield from _unexemplified(guideline)


def _undefined(guideline: Guideline) -> Iterator[Finding]:
    """Labels speak for the argument or field that has them, and a yes-or-no argument for its one label."""
    found = dict(parts(guideline))

    def needs_definition(keys: Keys) -> bool:
        part, holder = found[keys], found.get(keys[:-2])
        if isinstance(holder, Argument) and list(holder.labels) == [BINARY_LABEL] and holder.definition:
            return False
        return not (part.definition.strip() or (isinstance(part, Argument | RecordField) and part.labels))

    for keys, names in by_list(filter(needs_definition, found)).items():
        message = f"no definition for {', '.join(names)}. A model has only the name to go by."
        yield Finding("problem", keys, message)


def _indistinct(guideline: Guideline) -> Iterator[Finding]:
    alike = defaultdict(list)
    for keys, part in parts(guideline):
        alike[keys[:-1], "differ only in letter case", str(keys[-1]).casefold()].append(str(keys[-1]))
        if words := " ".join(part.definition.casefold().split()):
            alike[keys[:-1], "have the same definition", words].append(str(keys[-1]))
    for (keys, fault, _), names in alike.items():
        if len(names) > 1:
            yield Finding("problem", keys, f"{' and '.join(names)} {fault}. Tell them apart, or keep one.")


def _brat_clashes(guideline: EventGuideline) -> Iterator[Finding]:
    for keys, part in parts(guideline):
        if isinstance(part, Argument) and not part.brat.on:
            span_type = brat_names(str(keys[-1]), part.brat).type
            if span_type in guideline.events:
                yield Finding(
                    "problem",
                    keys,
                    f"in BRAT files its spans are called {span_type}, and so is an event type."
                    " Rename one, or give this one another name with `brat: {type: ...}`.",
                )


def _event_limits(guideline: EventGuideline) -> Iterator[Finding]:
    form = EventReplyFormat(guideline)
    fix = "Extract a few types at a time, with --events."
    if exceeded := exceeded_limits(strict_schema(form.reply_type)):
        message = f"a provider may refuse the reply's schema, which has {' and '.join(exceeded)}. {fix}"
        yield Finding("problem", ("events",), message)
    elif not form.spelled_out:
        yield Finding(
            "advice",
            ("events",),
            "a schema that spelled out each type would be past Azure's limits, so all share a looser one,"
            f" which cannot make a model give required labels. {fix}",
        )


def _record_limits(guideline: RecordGuideline) -> Iterator[Finding]:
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


def _unexemplified(guideline: Guideline) -> Iterator[Finding]:
    if not guideline.examples:
        message = "there are none. Add a few, or give `extract` labelled notes with --examples."
        yield Finding("advice", ("examples",), message)
        return
    used = uses(guideline, guideline.worked_examples)
    # Prompts explain an argument once for all the types that share it, so one type's example serves all.
    first_with: dict[tuple[str | int, str], Keys] = {}
    for keys, part in parts(guideline):
        if isinstance(part, Argument):
            first = first_with.setdefault((keys[-1], part.model_dump_json()), keys)
            for below in [(), *(("labels", label) for label in part.labels)] if first != keys else []:
                used[*first, *below] += used[*keys, *below]
                used[*keys, *below] = 1
    for keys, names in unused(guideline, used).items():
        yield Finding("advice", keys, f"no example of {', '.join(names)}.")


def check_examples(guideline: Guideline, places: list[int]) -> Iterator[Finding]:
    """Examples that load, but teach the wrong thing. `places` has each one's position in the file."""
    seen: dict[tuple[str | None, ...], int] = {}
    for place, result in zip(places, guideline.worked_examples, strict=True):
        if (first := seen.setdefault((result.text, *result.meta.values()), place)) != place:
            yield Finding("problem", ("examples", place), f"example {first + 1} has the same text. Keep one.")
    if isinstance(guideline, RecordGuideline):
        for place, record in zip(places, guideline.worked_examples, strict=True):
            bare = (str(keys[-1]) for keys, _, leaf in values(guideline, record) if leaf.support == "none")
            if names := dict.fromkeys(it for it in bare if not guideline.answers_questions or it != QUESTION):
                message = f"no quotes for {', '.join(names)}. Add `quotes:`, which a model learns to give."
                yield Finding("advice", ("examples", place), message)
