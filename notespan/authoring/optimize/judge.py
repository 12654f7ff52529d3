"""One result against its gold: counts from our scorers, and mistakes in words that a critic can use."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from notespan.authoring.optimize.cases import LabelledNote
from notespan.errors import InputError, NotespanWarning
from notespan.guidelines import EventGuideline, Guideline, RecordGuideline
from notespan.guidelines.editing import Place
from notespan.guidelines.names import brat_names
from notespan.guidelines.records import QUESTION, Names
from notespan.model import AnyResult, Leaf, RecordResult, Result, leaves
from notespan.options import Options
from notespan.scoring import Difference, score
from notespan.scoring.records import compare_records
from notespan.scoring.report import MEASURES
from notespan.scoring.tally import TRIGGER
from notespan.scoring.text import rouge
from notespan.tasks.scoring import score_records
from notespan.text import CleanText, sentences

Numbers = tuple[float, float, float]
"""Laid out as `Counts`. A text is one value, which is right as far as its ROUGE says."""

_EVENT_ROWS = (*MEASURES["overall"], *MEASURES["attributes"])
_GOOD_ENOUGH = 0.95
_AROUND = 150
_LONGEST_SHOWN = 600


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
    words = " ".join(CleanText(text).text.split())
    return words if len(words) <= _LONGEST_SHOWN else f"{words[:_LONGEST_SHOWN].rpartition(' ')[0]} ..."


class Judge:
    """It scores only what the gold has somewhere. Anything else could only teach a model to leave it out."""

    def __init__(self, guideline: Guideline, cases: Iterable[LabelledNote], wanted: Collection[str]) -> None:
        """`wanted` are the event types or stages to score, if not all."""
        self._guideline = guideline
        self.scored = {
            place
            for case in cases
            for place, (in_gold, _, _) in self._compare(case, case.gold).counts.items()
            if in_gold and (not wanted or place[1] in wanted)
        }
        if not self.scored:
            raise InputError(
                f"the gold has no label of what is to be optimised. See what differs with: notespan schema"
                f" {guideline.name} --check --gold GOLD"
            )

    @property
    def passes(self) -> dict[str | None, Options]:
        """The options of each extraction that a note takes. Stages go alone, so none inherits a mistake."""
        if isinstance(self._guideline, RecordGuideline) and self._guideline.answers_questions:
            return {stage: {"stages": [stage]} for _, stage in sorted(self.scored)}
        return {None: {}}

    def mark(self, case: LabelledNote, result: AnyResult, stage: str | None = None) -> Marked:
        """A result that is not `ok` scores as `notespan score` has it, and teaches nothing."""
        counts, mistakes = self._compare(case, result)
        scored = {place for place in self.scored if stage in (None, place[1])}
        return Marked(
            {place: numbers for place, numbers in counts.items() if place in scored},
            [mistake for mistake in mistakes if mistake.scored in scored and result.outcome == "ok"],
        )

    def _compare(self, case: LabelledNote, result: AnyResult) -> Marked:
        guideline, gold = self._guideline, case.gold
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotespanWarning)  # they are about corpora, and this is one note
            if isinstance(guideline, EventGuideline):
                assert isinstance(gold, Result) and isinstance(result, Result)
                return _mark_events(case, gold, result, guideline)
            assert isinstance(gold, RecordResult) and isinstance(result, RecordResult)
            return _mark_record(case, gold, result, guideline)


def _mark_events(case: LabelledNote, gold: Result, result: Result, guideline: EventGuideline) -> Marked:
    report = score([gold], [result], schema=guideline)
    rows = defaultdict(list)
    for row, counts in report.rows.items():
        if row.kind in _EVENT_ROWS:
            rows[_event_place(guideline, row.event, row.argument)].append(counts)
    mistakes = [_event_mistake(case, error, guideline) for error in report.errors]
    return Marked({place: total(own) for place, own in rows.items()}, mistakes)


def _event_place(guideline: EventGuideline, type_name: str, spelled: str) -> Place:
    """The scorer knows an argument by its name in BRAT."""
    for name, argument in guideline.events[type_name].arguments.items():
        names = brat_names(name, argument.brat)
        if spelled != TRIGGER and spelled == (names.attribute if argument.brat.on else names.type):
            return "events", type_name, "arguments", name
    return "events", type_name


def _event_mistake(case: LabelledNote, error: Difference, guideline: EventGuideline) -> ModelMistake:
    place, trigger, text = _event_place(guideline, error.event, error.argument), error.trigger, case.note.text
    start, end = next((it for it in sentences(text) if trigger.start < it[1]), (trigger.start, trigger.end))
    start, end = max(start, trigger.start - _AROUND), min(max(end, trigger.end), trigger.end + _AROUND)
    event = f'"{trigger.text}"'
    sides = (error.gold, error.predicted)
    if len(place) > 2:
        right, given = (f'"{it.label or it.text}"' if it else "nothing" for it in sides)
        problem = (
            f"For the {error.event} event {event}, {place[-1]} should be {right}. The model gave {given}."
        )
    elif error.gold:
        problem = f"The model missed the {error.event} event {event}."
    else:
        problem = f"The model wrongly gave {event} as {error.event}."
    blamed = (place, *((*place, "labels", it.label) for it in sides if it and it.label))
    return ModelMistake(case, place, blamed, clipped(text[start:end]), clipped(problem))


def _mark_record(
    case: LabelledNote, gold: RecordResult, result: RecordResult, guideline: RecordGuideline
) -> Marked:
    right, given = _by_field(gold), _by_field(result)
    counts = (_stage_counts if guideline.answers_questions else _counts)(gold, result, guideline)
    mistakes = []
    for path, (in_gold, predicted, correct) in counts.items():
        if (most := max(in_gold, predicted)) and correct < _GOOD_ENOUGH * most:
            same_words = _told(right[path]) == _told(given[path])
            ours, theirs = (_listed(side[path], with_evidence=same_words) for side in (right, given))
            problem = f"{path[-1]} should be: {ours}\nThe model gave: {theirs}"
            blamed = tuple(_blamed(guideline, path, right, given[path]))
            excerpt = _record_excerpt(case, [*right[path], *given[path]])
            weight = min(most - correct, 1)
            mistakes.append(ModelMistake(case, _field_place(path), blamed, excerpt, problem, theirs, weight))
    return Marked({_field_place(path): numbers for path, numbers in counts.items()}, mistakes)


def _counts(gold: RecordResult, result: RecordResult, guideline: RecordGuideline) -> dict[Names, Numbers]:
    right, given = _by_field(gold), _by_field(result)
    counts: dict[Names, Numbers] = dict(compare_records(gold.record, result.record, guideline.fields))
    for path in counts:
        if guideline.fields_along(path)[-1][1].type == "narrative":
            ours, theirs = _told(right[path]), _told(given[path])
            counts[path] = (bool(ours), bool(theirs), rouge(ours, theirs)["rouge1"])
    return counts


def _stage_counts(
    gold: RecordResult, result: RecordResult, guideline: RecordGuideline
) -> dict[Names, Numbers]:
    """By each stage's headline measure. A result that is not `ok` misses all that it was asked for."""
    counts: dict[Names, Numbers] = {}
    for stage in gold.record.keys() & result.record.keys() if result.outcome == "ok" else gold.record:
        ours = gold.model_copy(update={"record": {stage: gold.record[stage]}})
        theirs = result.model_copy(
            update={"record": {stage: result.record[stage]} if result.outcome == "ok" else {}}
        )
        in_gold, predicted, percent = total(
            next(iter(score_records([ours], [theirs], guideline).per_item.values()))
        )
        counts[stage,] = (in_gold, predicted, percent / 100)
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


def _field_place(path: Names) -> Place:
    return tuple(key for name in path for key in ("fields", name))


def _blamed(
    guideline: RecordGuideline, path: Names, right: dict[Names, list[Leaf]], given: list[Leaf]
) -> Iterator[Place]:
    """The field, the lists that it is in, and its labels on either side.

    A narrative is also put down to the note's topic, whose definition can say how to write about it.
    """
    along = [field for _, field in guideline.fields_along(path)]
    yield _field_place(path)
    yield from (_field_place(path[:depth]) for depth, group in enumerate(along[:-1], 1) if group.many)
    labelled = [(path, along[-1], {it.value for it in right[path]} ^ {it.value for it in given})]
    if along[-1].type == "narrative":
        topics = ((at, field) for at, field in guideline.label_slots.items() if field.topic)
        labelled += [(at, field, {leaf.value for leaf in right[at]}) for at, field in topics]
    for at, field, values in labelled:
        named = zip(field.labels, field.choices, strict=True)
        yield from ((*_field_place(at), "labels", label) for label, value in named if value in values)


def _record_excerpt(case: LabelledNote, values: list[Leaf]) -> str:
    """A short note whole, and of a long one what either side cites."""
    cited = dict.fromkeys(evidence.text for leaf in values for evidence in leaf.evidence)
    excerpt = clipped(" ... ".join(cited) if cited and len(case.text) > _LONGEST_SHOWN else case.text)
    asked = case.gold.meta.get(QUESTION)
    return f"{excerpt}\nQuestion: {clipped(asked)}" if asked else excerpt
