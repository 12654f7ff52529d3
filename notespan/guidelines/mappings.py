"""Carrying results from one guideline to another."""

from collections.abc import Iterator

from notespan.errors import UsageError, choices
from notespan.guidelines.base import Mistake
from notespan.guidelines.events import Argument, EventGuideline, MappingRule
from notespan.model import Event, Label, Note, Result, Span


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
    for event in result.events:
        for rule in rules:
            if _applies(rule, event) and (mapped := _map_event(event, rule, target)):
                events.setdefault((mapped.type, mapped.trigger), mapped)
                break
    mapped_result = target.result(
        Note(result.id, "", result.meta),
        events.values(),
        outcome=result.outcome,
        reason=result.reason,
        rejected=result.rejected,
        tokens=result.tokens,
        types=result.types and _types_covered(result.types, rules, target),
    )
    mapped_result.text = result.text
    return mapped_result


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
    type_name = rule.to or event.type
    labels, spans = {}, {}
    for name, argument in target.events[type_name].arguments.items():
        if not argument.labels:
            spans[name] = [span for source in rule.spans.get(name, [name]) for span in _spans(event, source)]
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


def check_mapping(target: EventGuideline, source: EventGuideline) -> None:
    """Raise a `Mistake` if the target's mapping names anything that the source does not have."""
    for index, rule in enumerate(target.mappings.get(source.name, [])):
        place = ("mappings", source.name, index)
        pairs = [(name, label) for name, labels in rule.when.items() for label in labels]
        for labels in rule.labels.values():
            pairs += [pair.partition("=")[::2] for sources in labels.values() for pair in sources]
        for type_name in rule.source:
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
