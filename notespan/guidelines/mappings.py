"""Carrying results from one guideline to another."""

from collections.abc import Iterator

from notespan.errors import UsageError, choices
from notespan.guidelines.base import Mistake
from notespan.guidelines.events import Argument, EventGuideline, MappingRule
from notespan.guidelines.names import brat_names
from notespan.model import (
    ArgumentSpelling,
    Event,
    EventSpelling,
    Label,
    Mention,
    Note,
    Relation,
    Result,
    Span,
    mentions,
)

_Moved = dict[tuple[int, int, str, int], Mention]
"""What points to each mapped event, by the key of the event that it was."""


def map_result(result: Result, target: EventGuideline) -> Result:
    """In the target's terms. An event drops out unless a rule gives it all its required labels."""
    if result.guideline == target.name:
        return result
    if (rules := target.mappings.get(result.guideline or "")) is None:
        raise UsageError(
            f"the guideline {target.name!r} has no mapping for results of {result.guideline!r}. Leave out"
            f" --schema to use them as they are, or give a YAML guideline `mappings:`, `{result.guideline}:`."
        )
    events: dict[object, Event] = {}
    became: dict[Mention, Event] = {}
    for mention, event in zip(mentions(result.events), result.events, strict=True):
        for rule in rules:
            if _applies(rule, event) and (mapped := _map_event(event, rule, target)):
                twin = mention.nth if target.has_links else 0  # each may have links of its own
                became[mention] = events.setdefault((mapped.type, mapped.trigger, twin), mapped)
                break
    kept, relations = list(events.values()), []
    if target.has_links:
        new = dict(zip(map(id, kept), mentions(kept), strict=True))
        moved = {mention.key: new[id(event)] for mention, event in became.items()}
        kept = [_relinked(event, moved, target) for event in kept]
        relations = [it for old in result.relations if (it := _map_relation(old, moved, rules, target))]
    mapped_result = target.result(
        Note(result.id, "", result.meta),
        kept,
        relations,
        outcome=result.outcome,
        reason=result.reason,
        rejected=result.rejected,
        tokens=result.tokens,
        types=result.types and _types_covered(result.types, rules, target),
    )
    mapped_result.text = result.text
    return mapped_result


def _relinked(event: Event, moved: _Moved, target: EventGuideline) -> Event:
    """Its arguments hold what their events became, if they can hold that."""
    spans = event.spans
    for name, argument in target.events[event.type].arguments.items():
        if argument.events:
            now = (moved.get(it.key) for it in spans.get(name, ()) if isinstance(it, Mention))
            spans[name] = [it for it in now if it and it.type in argument.events]
    return target.event(event.type, event.trigger, event.labels, spans, event.confidence)


def _map_relation(
    old: Relation, moved: _Moved, rules: list[MappingRule], target: EventGuideline
) -> Relation | None:
    """One that a rule renames is turned round if its ends fit only that way."""
    source, end = moved.get(old.source.key), moved.get(old.target.key)
    renamed = [it.to for it in rules if old.type in it.source and it.to and it.to in target.relations]
    for name in renamed or [old.type]:
        for one, other in [(source, end), (end, source)] if renamed else [(source, end)]:
            if (
                one
                and other
                and name in target.relations
                and target.relations[name].joins(one.type, other.type)
            ):
                return old.model_copy(update={"type": name, "source": one, "target": other})
    return None


def _types_covered(looked_for: list[str], rules: list[MappingRule], target: EventGuideline) -> list[str]:
    """The target's types for which nothing that maps to them was left out of the search."""
    incomplete = {rule.to or name for rule in rules for name in rule.source if name not in looked_for}
    return [name for name in target.events if name not in incomplete]


def _applies(rule: MappingRule, event: Event) -> bool:
    labels = event.labels
    return event.type in rule.source and all(
        name in labels and labels[name].label in wanted for name, wanted in rule.when.items()
    )


def _map_event(event: Event, rule: MappingRule, target: EventGuideline) -> Event | None:
    if (type_name := rule.to or event.type) not in target.events:
        return None
    labels, spans = {}, {}
    for name, argument in target.events[type_name].arguments.items():
        if not argument.labels:
            spans[name] = [span for source in rule.spans.get(name, [name]) for span in _spans(event, source)]
            if not argument.events:
                spans[name] = [it.words if isinstance(it, Mention) else it for it in spans[name]]
        elif label := next(_candidate_labels(event, rule, name, argument), None):
            labels[name] = label
        elif argument.required:
            return None
    return target.event(type_name, event.trigger, labels, spans, event.confidence)


def _spans(event: Event, name: str) -> list[Span]:
    """A span argument's spans, a label's cue, or the trigger."""
    if name == "trigger":
        return [event.trigger]
    label = event.labels.get(name)
    return [label.span] if label and label.span else event.spans.get(name, [])


def _candidate_labels(event: Event, rule: MappingRule, name: str, argument: Argument) -> Iterator[Label]:
    theirs = event.labels
    for ours, sources in rule.labels.get(name, {}).items():
        for source in sources:
            source_name, _, source_label = source.partition("=")
            if source_name in theirs and theirs[source_name].label == source_label:
                yield Label(label=ours, span=theirs[source_name].span)
    if name in theirs and theirs[name].label in argument.labels:
        yield theirs[name]


def is_flattened(result: Result, guideline: EventGuideline) -> bool:
    """Whether it has, as a span or a label of an event, what the guideline has as an entity to point to."""
    for event in result.events if guideline.has_links else ():
        spellings = result.brat.get(event.type, EventSpelling()).arguments
        plain = [name for name, spans in event.spans.items() if not isinstance(spans[0], Mention)]
        spelled = [(name, spellings.get(name, ArgumentSpelling())) for name in (*plain, *event.labels)]
        span_types = {brat_names(name, it).type for name, it in spelled if not it.on}
        if span_types & guideline.linked_types and not guideline.defines(event):
            return True
    return False


def check_mapping(target: EventGuideline, source: EventGuideline) -> None:
    """Raise a `Mistake` if the target's mapping names anything that the source does not have."""
    for index, rule in enumerate(target.mappings.get(source.name, [])):
        place = ("mappings", source.name, index)
        pairs = [(name, label) for name, labels in rule.when.items() for label in labels]
        for labels in rule.labels.values():
            pairs += [pair.partition("=")[::2] for sources in labels.values() for pair in sources]
        for type_name in rule.source:
            if type_name in source.relations:
                continue
            if type_name not in source.events:
                raise Mistake(choices(f"{source.name} event type", type_name, source.events), *place)
            arguments = source.events[type_name].arguments
            for name in [*(name for name, _ in pairs), *(n for names in rule.spans.values() for n in names)]:
                if name not in arguments and name != "trigger":
                    raise Mistake(choices(f"{type_name} argument", name, arguments), *place)
            for name, label in pairs:
                known = arguments[name].labels if name in arguments else {}
                if label not in known:
                    raise Mistake(choices(f"{name} label", label, known), *place)
