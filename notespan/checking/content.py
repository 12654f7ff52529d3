"""Checks of a guideline by itself."""

import warnings
from collections import defaultdict
from collections.abc import Iterator

from notespan.checking.findings import Finding, Keys, by_list, field_keys, parts, unused, uses, values
from notespan.errors import NotespanWarning
from notespan.guidelines import Argument, EventGuideline, Guideline, RecordField, RecordGuideline
from notespan.guidelines.records import QUESTION
from notespan.guidelines.spelling import BINARY_LABEL, brat_names
from notespan.schemas.event_reply import EventReplyFormat
from notespan.schemas.record_reply import reply_formats
from notespan.schemas.strict import exceeded_limits, strict_schema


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
