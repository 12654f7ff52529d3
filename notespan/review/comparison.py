"""Gold beside prediction: the scorer's table, and each of its errors on the events that it is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from notespan.guidelines.names import brat_names
from notespan.model import Event, EventSpelling, Json, Result, Span
from notespan.parsers.brat.results import fragments
from notespan.scoring import Counts, Difference, Report
from notespan.scoring.alignment import align
from notespan.scoring.corpus import ScoredMention
from notespan.scoring.tally import NO_LABEL, TRIGGER, grouped


class _Side(NamedTuple):
    """An event as the scorer sees it."""

    position: int
    trigger: ScoredMention
    arguments: list[ScoredMention]


_Sides = dict[object, list[_Side]]
"""By the trigger's type and place, which several events may share."""


@dataclass
class _Pair:
    gold: _Side | None
    predicted: _Side | None
    errors: list[Json] = field(default_factory=list)


def score_table(report: Report) -> Json:
    """Each event type, each of its arguments, and each label, in that order of depth."""
    tree: dict[str, dict[str, dict[str, Counts]]] = defaultdict(lambda: defaultdict(dict))
    for row, counts in report.rows.items():
        if row.kind not in ("labeled_event", "whole_event"):
            tree[row.event][row.argument][row.subtype] = counts
    rows = []
    for event, arguments in tree.items():
        for argument in sorted(arguments, key=lambda name: name != TRIGGER):
            place, labels = {"type": event, "argument": argument}, arguments[argument]
            rows.append(place | Counts.total(labels.values()).as_dict())
            rows += [place | {"label": name} | n.as_dict() for name, n in labels.items() if name != NO_LABEL]
    scores = report.as_dict()
    return {
        "rows": rows,
        "summary": {name: scores[name] for name in report.summary},
        "criteria": scores["criteria"],
        "notes": scores["notes"],
        "unscored": len(report.unscored),
        "lost": len(report.missing) + len(report.not_ok),
    }


def paired(gold: Result, predicted: Result, differences: Sequence[Difference], criterion: str) -> list[Json]:
    """One note's events, paired as the scorer paired them. It takes none from a result that is not `ok`."""
    ours, theirs = _sides(gold), _sides(predicted) if predicted.outcome == "ok" else {}
    pairs = []
    for error in differences:
        if error.argument == TRIGGER and (twins := (ours if error.gold else theirs).get(error.trigger[:4])):
            pairs.append(_alone(twins.pop(), error))
    aligned: dict[object, list[_Pair]] = defaultdict(list)
    for pair in _aligned(ours, theirs, criterion):
        pairs.append(pair)
        aligned[pair.gold and pair.gold.trigger[:4]].append(pair)
    for error in differences:
        if error.argument != TRIGGER and (sharing := aligned.get(error.trigger[:4])):
            pair = max(sharing, key=lambda p: _has(p.gold, error.gold) + _has(p.predicted, error.predicted))
            pair.errors.append(_described(error, error.argument, error.gold, error.predicted))
    return [
        {
            "gold": pair.gold and pair.gold.position,
            "predicted": pair.predicted and pair.predicted.position,
            "errors": pair.errors,
        }
        for pair in pairs
    ]


def _alone(side: _Side, error: Difference) -> _Pair:
    """A missed or false event. The scorer lists only its trigger, yet its arguments lower their rows too."""
    own = _described(error, TRIGGER, error.gold, error.predicted)
    if error.gold:
        return _Pair(side, None, [own, *(_described(error, a.type, a, None) for a in side.arguments)])
    return _Pair(None, side, [own, *(_described(error, a.type, None, a) for a in side.arguments)])


def _aligned(ours: _Sides, theirs: _Sides, criterion: str) -> Iterator[_Pair]:
    """Each gold event that is left. One without a partner is of a type that is not scored."""
    gold, predicted = (sorted(chain.from_iterable(sides.values())) for sides in (ours, theirs))
    for expected, found in grouped(gold, predicted, lambda side: side.trigger.type):
        partners = align([side.trigger for side in expected], [side.trigger for side in found], criterion)
        for at, side in enumerate(expected):
            yield _Pair(side, found[partners[at]] if at in partners else None)


def _has(side: _Side | None, mention: ScoredMention | None) -> bool:
    return side is not None and mention is not None and mention[:4] in [own[:4] for own in side.arguments]


def _described(
    error: Difference, argument: str, gold: ScoredMention | None, predicted: ScoredMention | None
) -> Json:
    return {
        "sort": {
            "kind": error.kind,
            "type": error.event,
            "argument": argument,
            "labels": [side and side.label for side in (gold, predicted)],
            "implied": argument != error.argument,
        },
        "gold": gold and gold.text,
        "predicted": predicted and predicted.text,
    }


def _sides(result: Result) -> _Sides:
    sides: _Sides = defaultdict(list)
    for position, event in enumerate(result.events):
        trigger = _mention(event.type, None, event.trigger)
        arguments = list(_arguments(event, result.brat.get(event.type) or EventSpelling()))
        sides[trigger[:4]].append(_Side(position, trigger, arguments))
    return sides


def _arguments(event: Event, spelling: EventSpelling) -> Iterator[ScoredMention]:
    for name, label in event.labels.items():
        spelled = spelling.arguments.get(name)
        names = brat_names(name, spelled)
        scored_as = names.attribute if spelled and spelled.on else names.type
        yield _mention(scored_as, label.label, label.span or event.trigger)
    for name, spans in event.spans.items():
        yield from (_mention(brat_names(name, spelling.arguments.get(name)).type, None, s) for s in spans)


def _mention(type_name: str, label: str | None, span: Span) -> ScoredMention:
    pieces = fragments(span)
    return ScoredMention(type_name, label, pieces[0][0], pieces[-1][1], span.text)
