"""Scoring events by the criteria of the n2c2 2022 task on social determinants of health."""

from collections import Counter
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from notespan.errors import InputError, UsageError, choices, warn
from notespan.guidelines import EventGuideline, load_event_guideline
from notespan.parsers.brat.document import LINK_KINDS
from notespan.parsers.corrections import is_corrections, not_independent
from notespan.scoring.corpus import Corpus, ScoredEvent, Source, check_same_text, event_types, read_corpus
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
    shared -= _by_one_reviewer(first, second, shared)
    alone = sorted((ours.notes.keys() | theirs.notes.keys()) - shared)
    ours.notes = {note_id: note for note_id, note in ours.notes.items() if note_id in shared}
    report = _reports(ours, [theirs], options)[0]
    report.unscored = alone
    return Agreement(report)


def _by_one_reviewer(first: Source, second: Source, shared: set[str]) -> set[str]:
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


def _read(options: ScoreOptions, **sources: Source) -> list[Corpus]:
    if unknown := options.keys() - ScoreOptions.__optional_keys__:
        raise UsageError(choices("option", min(unknown), ScoreOptions.__annotations__))
    guideline = load_event_guideline(schema) if (schema := options.get("schema")) else None
    return [read_corpus(source, f"the {name} results", guideline) for name, source in sources.items()]


def _labelled(corpus: Corpus) -> dict[str, list[ScoredEvent]]:
    return {note_id: note.events for note_id, note in corpus.notes.items() if note.outcome == "ok"}


def _reports(gold: Corpus, systems: Sequence[Corpus], options: ScoreOptions) -> list[Report]:
    labelled = _labelled(gold)
    if not labelled:
        raise InputError(f"{gold.name}: no note here has labels, so there is nothing to score against.")
    criteria = _criteria(gold, systems, options)
    types, entities = event_types(gold, systems)
    if wanted := listed_names(options.get("events")):
        types = _chosen(wanted, types, options)

    for side in (gold, *systems):
        if unsought := sorted({name for chosen in side.looked_for for name in types - chosen}):
            warn(
                f"{side.name}: not looked for, and scored all the same: {', '.join(unsought)}."
                " Give `score` the --events that `extract` had."
            )

    def scored(events: list[ScoredEvent]) -> list[ScoredEvent]:
        return [e for e in events if e.trigger.type in types and (not e.entity or e.trigger.type in entities)]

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
        _warn_of_other_terms(report, system)
        _note_what_is_not_compared(report, gold, system, None if wanted else entities)
        reports.append(report)
    return reports


def listed_names(given: Collection[str] | None) -> list[str]:
    """From a list, or from one text with commas."""
    names = given.split(",") if isinstance(given, str) else given or ()
    return [name.strip() for name in names if name.strip()]


def _criteria(gold: Corpus, systems: Sequence[Corpus], options: ScoreOptions) -> Criteria:
    if named := listed_names(options.get("labeled_args")):
        present = {a.type for side in (gold, *systems) for event in side.events() for a in event.arguments}
        if absent := [name for name in named if name not in present]:
            warn(f"--labeled_args: no argument has the type {' or '.join(absent)}.")
    return Criteria(
        options.get("score_trig", "overlap"),
        options.get("score_span", "exact"),
        options.get("score_labeled", "label"),
        labeled_args=frozenset(named or gold.labelled_types()),
        any_label=not named,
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


def _note_what_is_not_compared(
    report: Report, gold: Corpus, system: Corpus, entities: set[str] | None
) -> None:
    """The official measures pass over these, so a perfect score says nothing about them."""
    ignored, roles, other_roles = Counter[str](), 0, 0
    for note_id in report.tally.notes:
        ours, theirs = gold.notes[note_id], system.notes.get(note_id)
        ignored += ours.links
        if entities is not None:
            ignored["spans outside any event"] += sum(
                it.entity and it.trigger.type not in entities for it in ours.events
            )
        roles += sum(len(event.arguments) for event in ours.events)
        if theirs:
            other_roles += sum(
                names.isdisjoint(theirs.roles.get(at, names)) for at, names in ours.roles.items()
            )
    report.not_compared = ignored + Counter(roles=roles)
    if links := [f"{kind} ({count})" for kind, count in ignored.items() if kind in LINK_KINDS.values()]:
        warn(f"{gold.name}: these are not compared, and no score covers them: {', '.join(links)}.")
    if other_roles:
        warn(
            f"{system.name}: some arguments have another role than in the gold ({other_roles}). Roles are not"
            " compared, so that does not lower any score."
        )


def _nothing_in_common(first: Corpus, second: Corpus) -> InputError:
    ours, theirs = (next(iter(corpus.notes), "") for corpus in (first, second))
    return InputError(
        f"{first.name} and {second.name} have no labelled note in common: their ids are like {ours!r} and"
        f" {theirs!r}. A file's id is its path below the folder, so name folders of the same depth."
    )
