"""Gold beside prediction: the scorer's table, and each of its errors on the events that it is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from notespan.guidelines.names import brat_names
from notespan.model import Event, EventSpelling, Json, Mention, Result, Span, mentions
from notespan.parsers.brat.results import fragments
from notespan.scoring import Counts, Difference, Report
from notespan.scoring.alignment import align
from notespan.scoring.corpus import ScoredMention, ScoredRelation
from notespan.scoring.relations import RelationDifference
from notespan.scoring.tally import NO_LABEL, RELATION, TRIGGER, grouped

_ANSWERS = {"wrong_code": "code", "wrong_value": "value"}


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
    for name, own in report.relation_types.items():
        rows.append({"type": name, "argument": RELATION} | own["relations"].as_dict())
    scores = report.as_dict()
    return {
        "rows": rows,
        "summary": {name: scores[name] for name in report.summary},
        "criteria": scores["criteria"],
        "notes": scores["notes"],
        "unscored": len(report.unscored),
        "lost": len(report.missing) + len(report.not_ok),
    }


def links(result: Result) -> list[Json]:
    """Its relations and the arguments that hold events, each with the positions of its two events."""
    found = [
        {"kind": "argument", "name": name, "source": source, "target": span.key}
        for source, event in enumerate(result.events)
        for name, spans in event.spans.items()
        for span in spans
        if isinstance(span, Mention)
    ]
    if not (found or result.relations):
        return []
    positions: dict[object, int] = {it.key: at for at, it in enumerate(mentions(result.events))}
    found += [
        {"kind": "relation", "name": it.type, "source": positions.get(it.source.key), "target": it.target.key}
        | it.model_dump(include={"confidence", "attributes"})
        for it in result.relations
    ]
    placed = (link | {"target": positions.get(link["target"])} for link in found)
    return [link for link in placed if None not in (link["source"], link["target"])]


def paired(gold: Result, predicted: Result, differences: Sequence[Difference], criterion: str) -> list[Json]:
    """One note's events, paired as the scorer paired them. It takes none from a result that is not `ok`."""
    ours, theirs = _sides(gold), _sides(predicted) if predicted.outcome == "ok" else {}
    answers = [it for it in differences if it.kind in _ANSWERS]
    differences = [it for it in differences if it.kind not in _ANSWERS]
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
    for error in answers:
        _add_wrong_answer(pairs, error)
    return [
        {
            "gold": pair.gold and pair.gold.position,
            "predicted": pair.predicted and pair.predicted.position,
            "errors": pair.errors,
        }
        for pair in pairs
    ]


def mark_relations(note: Json, gold: Result, predicted: Result, errors: Sequence[RelationDifference]) -> None:
    """Puts each error on a link of the note, or among those that it has `missed`. It needs the `pairs`."""
    if not errors:
        return
    ours, theirs = _by_ends(gold, links(gold)), _by_ends(predicted, note.get("links", []))
    partners = {it["gold"]: it["predicted"] for it in note["pairs"] if it["predicted"] is not None}
    for error in errors:
        own = _take(theirs, error.predicted) if error.predicted else _take(ours, error.relation)
        if not own:
            continue
        own["error"] = {"kind": error.kind, "type": own["name"], "argument": RELATION, "labels": [None, None]}
        if error.gold and error.predicted:
            own["inGold"] = " → ".join(f"“{end.text}”" for end in error.gold.ends)
        elif error.gold:
            # On the page, an event that only the gold has is known by a negative position.
            ends = {end: partners.get(own[end], -1 - own[end]) for end in ("source", "target")}
            note.setdefault("missed", []).append(own | ends)


def _by_ends(result: Result, own: Sequence[Json]) -> dict[object, list[Json]]:
    places = [_mention(event.type, None, event.trigger)[:4] for event in result.events]
    found: dict[object, list[Json]] = defaultdict(list)
    for link in own:
        if link["kind"] == "relation":
            found[link["name"], places[link["source"]], places[link["target"]]].append(link)
    return found


def _take(by_ends: dict[object, list[Json]], relation: ScoredRelation) -> Json | None:
    """The scorer may have a symmetric relation from its other end."""
    ends = [end[:4] for end in relation.ends]
    same = by_ends.get((relation.type, *ends)) or by_ends.get((relation.type, *reversed(ends)))
    return same.pop() if same else None


def _add_wrong_answer(pairs: Sequence[_Pair], error: Difference) -> None:
    """The scorer gives a wrong code or value by its span alone: a trigger, or else an argument."""
    place = error.trigger[:4]
    own = [(it, it.gold.trigger.type, TRIGGER) for it in pairs if it.gold and it.gold.trigger[:4] == place]
    own += [(it, it.gold.trigger.type, error.event) for it in pairs if it.gold and _has(it.gold, error.gold)]
    for pair, type_name, argument in own[:1]:
        about = error._replace(event=type_name, argument=argument)
        pair.errors.append(_described(about, argument, error.gold, error.predicted))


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
    shown = "role" if error.kind == "wrong_role" else _ANSWERS.get(error.kind)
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
        "answers": shown and [getattr(side, shown) or "none" for side in (gold, predicted)],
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
        own = brat_names(name, spelling.arguments.get(name)).type
        yield from (_mention(span.type if isinstance(span, Mention) else own, None, span) for span in spans)


def _mention(type_name: str, label: str | None, span: Span) -> ScoredMention:
    pieces = fragments(span)
    return ScoredMention(type_name, label, pieces[0][0], pieces[-1][1], span.text)
