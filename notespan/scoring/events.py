"""Scoring events by the criteria of the n2c2 2022 task on social determinants of health."""

import gc
from collections import ChainMap
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from notespan.errors import InputError, UsageError, choices, warn
from notespan.guidelines import EventGuideline, load_event_guideline
from notespan.guidelines.names import brat_names
from notespan.parsers.corrections import is_corrections, not_independent
from notespan.parsers.tools import is_export
from notespan.scoring.corpus import (
    Corpus,
    Directions,
    ScoredEvent,
    ScoredMention,
    ScoredRelation,
    Source,
    check_same_text,
    entity_types,
    event_types,
    read_corpus,
)
from notespan.scoring.report import SAMPLES, Agreement, Comparison, Report
from notespan.scoring.tally import Criteria, LabelCriterion, SpanCriterion, Tally, TriggerCriterion


class ScoreOptions(TypedDict, total=False):
    score_trig: TriggerCriterion
    """When two triggers are the same. By default, `overlap`."""
    score_span: SpanCriterion
    """When two span arguments are the same. By default, `exact`."""
    score_labeled: LabelCriterion
    """When two labelled arguments are the same. By default, `label`."""
    labeled_args: Collection[str] | None
    """The span types that are labelled arguments. By default, those that have labels."""
    events: Collection[str] | None
    """Score only these types."""
    schema: str | PathLike[str] | EventGuideline | None
    """The gold's guideline. Results of another guideline are mapped into it first."""


def score(gold: Source, predicted: Source, **options: Unpack[ScoreOptions]) -> Report:
    """Each side is a BRAT folder, a results file, or results. A note with no prediction is missed."""
    reference, system = _read(options, gold=gold, predicted=predicted)
    return _reports(reference, [system], options)[0]


def compare(
    gold: Source, first: Source, second: Source, *, samples: int = SAMPLES, **options: Unpack[ScoreOptions]
) -> Comparison:
    """Score two systems, and test each difference in F1 with the paired bootstrap."""
    from notespan.scoring import bootstrap

    reference, *systems = _read(options, gold=gold, first=first, second=second)
    ours, theirs = _reports(reference, systems, options)
    measures = list(ours.summary | theirs.summary)
    tests = bootstrap.paired_tests(ours.per_note(measures), theirs.per_note(measures), bootstrap.f1, samples)
    return Comparison(ours, theirs, dict(zip(measures, tests, strict=True)))


def agreement(first: Source, second: Source, **options: Unpack[ScoreOptions]) -> Agreement:
    """How far two annotators agree. A note that only one of them labelled is left out."""
    ours, theirs = _read(options, first=first, second=second)
    shared = _labelled(ours).keys() & _labelled(theirs).keys()
    if not shared:
        raise _nothing_in_common(ours, theirs)
    shared -= by_one_reviewer(first, second, shared)
    alone = sorted((ours.notes.keys() | theirs.notes.keys()) - shared)
    ours.notes = {note_id: note for note_id, note in ours.notes.items() if note_id in shared}
    report = _reports(ours, [theirs], options)[0]
    report.unscored = alone
    return Agreement(report)


def by_one_reviewer(first: object, second: object, shared: set[str]) -> set[str]:
    """Two saves by one person agree, and so does a merged file with each of its parts."""
    paths = [Path(it) for it in (first, second) if isinstance(it, str | PathLike)]
    same = not_independent(*paths) & shared if sum(map(is_corrections, paths)) == 2 else set()
    if same == shared:
        raise InputError(
            f"{first} and {second} are not two reviewers' work: one person worked on each note in both."
            " Give the files that each saved before opening the other's."
        )
    if same:
        warn(f"notes that one person worked on in both files are left out ({len(same)}).")
    return same


@contextmanager
def uncollected(wanted: bool = True) -> Iterator[None]:
    """Scoring keeps many objects and makes no cycles. Looking for any took a quarter of its time."""
    if paused := wanted and gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if paused:
            gc.enable()


def _read(options: ScoreOptions, **sources: Source) -> list[Corpus]:
    if unknown := options.keys() - ScoreOptions.__optional_keys__:
        raise UsageError(choices("option", min(unknown), ScoreOptions.__annotations__))
    guideline = options["schema"] = load_event_guideline(it) if (it := options.get("schema")) else None
    directions: Directions = {}
    exports = [name for name, it in sources.items() if isinstance(it, str | PathLike) and is_export(Path(it))]
    read: dict[str, Corpus] = {}
    # An iterator may be a whole extraction, which does make cycles.
    with uncollected(not any(isinstance(it, Iterator) for it in sources.values())):
        for name in sorted(sources, key=exports.__contains__):
            read[name] = read_corpus(
                sources[name], f"the {name} results", guideline, directions, read.values()
            )
    if exports and not guideline:
        with_arguments = {name for name, side in read.items() if any(it.arguments for it in side.events())}
        for name in set(exports) - with_arguments if with_arguments else ():
            warn(f"{read[name].name} has no arguments. If its arcs are meant as those, give --schema.")
    return [read[name] for name in sources]


def _labelled(corpus: Corpus) -> dict[str, list[ScoredEvent]]:
    return {note_id: note.events for note_id, note in corpus.notes.items() if note.outcome == "ok"}


@uncollected()
def _reports(gold: Corpus, systems: Sequence[Corpus], options: ScoreOptions) -> list[Report]:
    labelled = _labelled(gold)
    if not labelled:
        raise InputError(f"{gold.name}: no note here has labels, so there is nothing to score against.")
    types, entities = event_types(gold, systems)
    standing = entity_types(gold, systems, types)
    if wanted := listed_names(options.get("events")):
        types = _chosen(wanted, types | standing, options)
        standing &= types
    criteria = _criteria(gold, systems, standing, options)

    for side in (gold, *systems):
        if unsought := sorted({name for chosen in side.looked_for for name in types - chosen}):
            warn(
                f"{side.name}: not looked for, and scored all the same: {', '.join(unsought)}."
                " Give `score` the --events that `extract` had."
            )

    def scored(events: list[ScoredEvent]) -> list[ScoredEvent]:
        return [e for e in events if e.trigger.type in types and (not e.entity or e.trigger.type in entities)]

    def spans(events: list[ScoredEvent]) -> list[ScoredMention]:
        return [
            it
            for event in events
            for it in (event.trigger, *event.arguments)
            if not wanted or event.trigger.type in types or it.type in types
        ]

    def joining(relations: list[ScoredRelation]) -> list[ScoredRelation]:
        return [
            it for it in relations if not wanted or (it.source.type in wanted and it.target.type in wanted)
        ]

    counted = entities | standing
    loose = sum(it.entity and it.trigger.type not in counted for events in labelled.values() for it in events)
    reports = []
    for system in systems:
        if system.notes and system.notes.keys().isdisjoint(gold.notes):
            raise _nothing_in_common(gold, system)
        unscored = sorted((gold.notes.keys() | system.notes.keys()) - labelled.keys())
        report = Report(Tally(criteria), missing=[], not_ok={}, unscored=unscored)
        report.inputs = [side.path for side in (gold, system) if side.path]
        for note_id, events in labelled.items():
            if (note := system.notes.get(note_id)) is None:
                report.missing.append(note_id)
            elif note.outcome != "ok":
                report.not_ok[note_id] = note.outcome
            else:
                check_same_text(note_id, gold, system)
            report.tally.add_note(note_id, scored(events), scored(note.events) if note else [])
            if criteria.entities or criteria.answered:
                report.tally.add_spans(note_id, spans(events), spans(note.events) if note else [])
            relations = joining(gold.notes[note_id].relations), joining(note.relations) if note else []
            report.tally.add_relations(note_id, *relations)
        _warn_of_other_terms(report, system)
        if loose and not wanted:
            report.not_compared["spans outside any event"] = loose
        if gold.relation_attributes:
            report.not_compared["attributes of relations"] = gold.relation_attributes
        reports.append(report)
    return reports


def listed_names(given: Collection[str] | None) -> list[str]:
    """From a list, or from one text with commas."""
    names = given.split(",") if isinstance(given, str) else given or ()
    return [name.strip() for name in names if name.strip()]


def _criteria(gold: Corpus, systems: Sequence[Corpus], entities: set[str], options: ScoreOptions) -> Criteria:
    slots = gold.slots.union(*(system.slots for system in systems))
    if named := listed_names(options.get("labeled_args")):
        present = {span_type for _, span_type, _ in slots}
        if absent := [name for name in named if name not in present]:
            warn(f"--labeled_args: no argument has the type {' or '.join(absent)}.")
    held, defined = gold.held.union(*(system.held for system in systems)), set()
    if schema := options.get("schema"):
        for event, kind in load_event_guideline(schema).events.items():
            for name, argument in kind.arguments.items():
                held.update(argument.events)
                if not argument.brat.on:
                    defined.add((event, *brat_names(name, argument.brat)[:2]))
    roles_tell = held or any(len({slot[:2] for slot in some}) < len(some) for some in (slots, defined))
    symmetric = ChainMap(gold.symmetric, *(system.symmetric for system in systems))
    return Criteria(
        options.get("score_trig", "overlap"),
        options.get("score_span", "exact"),
        options.get("score_labeled", "label"),
        labeled_args=frozenset(named or gold.labelled_types()),
        any_label=not named,
        roles={(event, role) for event, _, role in gold.slots | defined} if roles_tell else (),
        held=held,
        entities=entities,
        symmetric={name for name, both_ways in symmetric.items() if both_ways},
        answered=gold.answered,
    )


def _chosen(wanted: list[str], present: set[str], options: ScoreOptions) -> set[str]:
    """A type may be absent from a small set of notes, so that alone is no error."""
    if schema := options.get("schema"):
        load_event_guideline(schema).check_types(wanted)
    elif absent := [name for name in wanted if name not in present]:
        problem = f"--events: {choices('event type', absent[0], sorted(present))}"
        if len(absent) == len(wanted):
            raise UsageError(problem)
        warn(problem)
    return present.intersection(wanted)


def _warn_of_other_terms(report: Report, system: Corpus) -> None:
    """Predictions in another guideline's names score near nothing, and that is no verdict on them."""
    for kind, what in (("trigger", "event type"), ("labeled", "labelled argument")):
        rows = [
            (row.event if kind == "trigger" else row.argument, counts)
            for row, counts in report.rows.items()
            if row.kind == kind
        ]
        in_gold = {name for name, counts in rows if counts.gold}
        predicted = {name for name, counts in rows if counts.predicted}
        if in_gold and predicted and in_gold.isdisjoint(predicted):
            warn(
                f"{system.name} and the gold have no {what} in common. If they follow different guidelines,"
                " score the JSONL results and give the gold's guideline as --schema."
            )
            return


def _nothing_in_common(first: Corpus, second: Corpus) -> InputError:
    ours, theirs = (next(iter(corpus.notes), "") for corpus in (first, second))
    return InputError(
        f"{first.name} and {second.name} have no labelled note in common: their ids are like {ours!r} and"
        f" {theirs!r}. A file's id is its path below the folder, so name folders of the same depth."
        " For a tool's export, convert it to JSONL, and extract from that."
    )
