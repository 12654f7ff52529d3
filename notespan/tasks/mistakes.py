"""One result against its gold: counts from our scorers, and mistakes in words that a critic can use."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from notespan.extractors.passes.examples import text_identity
from notespan.guidelines import EventGuideline, RecordGuideline
from notespan.guidelines.editor import Place
from notespan.guidelines.names import brat_names
from notespan.guidelines.parts import field_keys
from notespan.guidelines.records import QUESTION, Names
from notespan.model import AnyResult, Leaf, Note, RecordResult, Result, leaves, note_of
from notespan.parsers.notes import PATIENT
from notespan.scoring import Counts, Difference, score
from notespan.scoring.fields import compare_records
from notespan.scoring.relations import RelationDifference
from notespan.scoring.report import MEASURES
from notespan.scoring.tally import TRIGGER
from notespan.scoring.text import rouge
from notespan.text import CleanText, one_line, sentences

Numbers = tuple[float, float, float]
"""Laid out as `Counts`. A text is one value, which is right as far as its ROUGE says."""

_GOOD_ENOUGH = 0.95
_AROUND = 150
_LONGEST_SHOWN = 600


@dataclass(frozen=True, eq=False)
class LabelledNote:
    gold: AnyResult = field(repr=False)

    @cached_property
    def note(self) -> Note:
        return note_of(self.gold)

    @cached_property
    def text(self) -> str:
        return CleanText("\n".join(part.text for part in self.note.parts or [self.note])).text.strip()

    @cached_property
    def identity(self) -> bytes:
        return hashlib.sha256(text_identity(self.text).encode()).digest()

    @cached_property
    def patient(self) -> bytes:
        """A note that names no patient is a patient of its own."""
        named = self.gold.meta.get(PATIENT)
        return hashlib.sha256(named.encode()).digest() if named else self.identity

    @property
    def patient_texts(self) -> list[str]:
        """All that it says about the patient: the note, its columns and its labelled values."""
        record = self.gold.record if isinstance(self.gold, RecordResult) else None
        return [self.text, *self.gold.meta.values(), *(leaf.text for _, leaf in leaves(record))]


class ModelMistake(NamedTuple):
    case: LabelledNote
    scored: Place
    blamed: tuple[Place, ...]
    """The definitions that might have prevented it."""
    excerpt: str
    problem: str
    given: str = ""
    """What the model wrote in its own words, which may retell the note."""
    weight: float = 1

    def __repr__(self) -> str:
        return f"<Mistake in {self.case.gold.id!r}>"


class Marked(NamedTuple):
    counts: dict[Place, Numbers]
    mistakes: list[ModelMistake]


def total(parts: Iterable[Sequence[float]]) -> Numbers:
    gold, predicted, correct = map(sum, zip((0.0, 0.0, 0.0), *parts, strict=True))
    return gold, predicted, correct


def clipped(text: str) -> str:
    words = one_line(CleanText(text).text)
    return words if len(words) <= _LONGEST_SHOWN else f"{words[:_LONGEST_SHOWN].rpartition(' ')[0]} ..."


def mark_events(case: LabelledNote, gold: Result, result: Result, guideline: EventGuideline) -> Marked:
    report = score([gold], [result], schema=guideline)
    # Where the types of spans do not tell the arguments apart, their roles do.
    by_role = "roles" in report.summary
    kinds = (*MEASURES["triggers"], *MEASURES["attributes"], *MEASURES["roles" if by_role else "arguments"])
    rows: dict[Place, list[Counts]] = defaultdict(list)
    for row, counts in report.all_rows.items():
        if row.kind == "relation":
            rows["relations", row.event].append(counts)
        elif row.kind in kinds:
            spelled = ("", row.argument) if row.kind in MEASURES["roles"] else (row.argument, "")
            rows[_event_place(guideline, row.event, *spelled)].append(counts)
    mistakes = [_event_mistake(case, error, guideline) for error in report.errors]
    mistakes += [_relation_mistake(case, error) for error in report.relation_errors]
    return Marked({place: total(own) for place, own in rows.items()}, mistakes)


def _event_place(guideline: EventGuideline, type_name: str, spelled: str, role: str = "") -> Place:
    """The scorer knows an argument by its type and its role in BRAT. The best fit of the two wins."""
    arguments = guideline.events[type_name].arguments if spelled != TRIGGER else {}
    fits = {}
    for name, argument in arguments.items():
        names = brat_names(name, argument.brat)
        types = argument.events or [names.attribute if argument.brat.on else names.type]
        fits[name] = (role == names.role and not argument.brat.on, spelled in types)
    best = max(fits, key=fits.__getitem__, default=None)
    return ("events", type_name, "arguments", best) if best and any(fits[best]) else ("events", type_name)


def _excerpt(case: LabelledNote, first: int, last: int) -> str:
    """The sentences that hold these offsets, but not much more than they do."""
    text = case.note.text
    around = [it for it in sentences(text) if first < it[1] and it[0] < last] or [(first, last)]
    return clipped(text[max(around[0][0], first - _AROUND) : min(max(around[-1][1], last), last + _AROUND)])


def _relation_mistake(case: LabelledNote, error: RelationDifference) -> ModelMistake:
    relation = error.relation
    right, given = (
        f'from "{it.source.text}" to "{it.target.text}"' if it else "nothing"
        for it in (error.gold, error.predicted)
    )
    if error.gold:
        problem = f"There is a {relation.type} relation {right}. The model gave {given}."
    else:
        problem = f"The model wrongly gave a {relation.type} relation {given}."
    place = ("relations", relation.type)
    return ModelMistake(case, place, (place,), _excerpt(case, *relation.bounds), clipped(problem))


def _event_mistake(case: LabelledNote, error: Difference, guideline: EventGuideline) -> ModelMistake:
    trigger, sides = error.trigger, (error.gold, error.predicted)
    places = [_event_place(guideline, error.event, error.argument, it.role) for it in sides if it]
    place, event = places[0], f'"{trigger.text}"'
    if error.kind == "wrong_role" and error.gold:
        problem = (
            f'For the {error.event} event {event}, "{error.gold.text}" is the {place[-1]}.'
            f" The model gave it as the {places[-1][-1]}."
        )
    elif len(place) > 2:
        right, given = (f'"{it.label or it.text}"' if it else "nothing" for it in sides)
        problem = (
            f"For the {error.event} event {event}, {place[-1]} should be {right}. The model gave {given}."
        )
    elif error.gold:
        problem = f"The model missed the {error.event} event {event}."
    else:
        problem = f"The model wrongly gave {event} as {error.event}."
    blamed = (*dict.fromkeys(places), *((*place, "labels", it.label) for it in sides if it and it.label))
    return ModelMistake(case, place, blamed, _excerpt(case, trigger.start, trigger.end), clipped(problem))


def mark_record(
    case: LabelledNote,
    gold: RecordResult,
    result: RecordResult,
    guideline: RecordGuideline,
    counts: dict[Names, Numbers],
) -> Marked:
    right, given = _by_field(gold), _by_field(result)
    mistakes = []
    for path, (in_gold, predicted, correct) in counts.items():
        if (most := max(in_gold, predicted)) and correct < _GOOD_ENOUGH * most:
            same_words = _told(right[path]) == _told(given[path])
            ours, theirs = (_listed(side[path], with_evidence=same_words) for side in (right, given))
            problem = f"{path[-1]} should be: {ours}\nThe model gave: {theirs}"
            blamed = tuple(_blamed(guideline, path, right, given[path]))
            excerpt = _record_excerpt(case, [*right[path], *given[path]])
            weight = min(most - correct, 1)
            mistakes.append(ModelMistake(case, field_keys(path), blamed, excerpt, problem, theirs, weight))
    return Marked({field_keys(path): numbers for path, numbers in counts.items()}, mistakes)


def field_counts(
    gold: RecordResult, result: RecordResult, guideline: RecordGuideline
) -> dict[Names, Numbers]:
    right, given = _by_field(gold), _by_field(result)
    counts: dict[Names, Numbers] = dict(compare_records(gold.record, result.record, guideline.fields))
    for path in counts:
        if guideline.fields_along(path)[-1][1].type == "narrative":
            ours, theirs = _told(right[path]), _told(given[path])
            counts[path] = (bool(ours), bool(theirs), rouge(ours, theirs)["rouge1"])
    return counts


def _by_field(result: RecordResult) -> defaultdict[Names, list[Leaf]]:
    found = defaultdict(list)
    for path, leaf in leaves(result.record):
        found[tuple(name for name in path if isinstance(name, str))].append(leaf)
    return found


def _told(values: list[Leaf]) -> str:
    return "\n".join(leaf.text for leaf in values)


def _listed(values: list[Leaf], with_evidence: bool) -> str:
    def source(leaf: Leaf) -> str:
        return f" (from: {' '.join(it.text for it in leaf.evidence) or 'nothing'})" if with_evidence else ""

    return clipped(" | ".join(leaf.text + source(leaf) for leaf in values)) or "nothing"


def _blamed(
    guideline: RecordGuideline, path: Names, right: dict[Names, list[Leaf]], given: list[Leaf]
) -> Iterator[Place]:
    """The field, the lists that it is in, and its labels on either side.

    A narrative is also put down to the note's topic, whose definition can say how to write about it.
    """
    along = [field for _, field in guideline.fields_along(path)]
    yield field_keys(path)
    yield from (field_keys(path[:depth]) for depth, group in enumerate(along[:-1], 1) if group.many)
    labelled = [(path, along[-1], {it.value for it in right[path]} ^ {it.value for it in given})]
    if along[-1].type == "narrative":
        topics = ((at, field) for at, field in guideline.label_slots.items() if field.topic)
        labelled += [(at, field, {leaf.value for leaf in right[at]}) for at, field in topics]
    for at, own, values in labelled:
        named = zip(own.labels, own.choices, strict=True)
        yield from ((*field_keys(at), "labels", label) for label, value in named if value in values)


def _record_excerpt(case: LabelledNote, values: list[Leaf]) -> str:
    """A short note whole, and of a long one what either side cites."""
    cited = dict.fromkeys(evidence.text for leaf in values for evidence in leaf.evidence)
    excerpt = clipped(" ... ".join(cited) if cited and len(case.text) > _LONGEST_SHOWN else case.text)
    asked = case.gold.meta.get(QUESTION)
    return f"{excerpt}\nQuestion: {clipped(asked)}" if asked else excerpt
