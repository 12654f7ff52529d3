"""What an event is linked to, for exports that have a row for each event."""

from collections import defaultdict
from typing import get_args

from notespan.guidelines import EventGuideline
from notespan.guidelines.events import Mark
from notespan.guidelines.names import RESERVED
from notespan.model import Event, Mention, Result, Span, mention_keys


def end_names(relation: str, symmetric: bool) -> tuple[str, str]:
    """What a relation is called on its source's row, and on its target's."""
    name = f"{relation}_to" if relation in RESERVED else relation
    return name, name if symmetric else f"{relation}_from"


def with_links(result: Result, guideline: EventGuideline | None) -> list[Event]:
    """The events, each with its relations as further arguments, and with triggers in the place of mentions.

    So the other end's value and code come along. If it is no present finding, its marks stand for those.
    """
    if not result.relations and guideline and not guideline.has_links:
        return result.events
    links: dict[int, dict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    for index, event in enumerate(result.events):
        for name, spans in event.spans.items():
            if isinstance(spans[0], Mention):
                links[index][name] = [it for it in spans if isinstance(it, Mention)]
    if not links and not result.relations:
        return result.events
    at = {key: index for index, key in enumerate(mention_keys(result.events))}
    for it in result.relations:
        kind = guideline.relations.get(it.type) if guideline else None
        spelling = result.brat_relations.get(it.type)
        names = end_names(it.type, kind.symmetric if kind else bool(spelling and spelling.equivalence))
        for name, own, other in zip(names, (it.source, it.target), (it.target, it.source), strict=True):
            if (index := at.get(own.key, -1)) >= 0:
                event = result.events[index]
                taken = name in event.labels or name in event.spans
                links[index][f"{name}_to" if taken else name].append(other)
    shown = [_shown(event, guideline) for event in result.events]
    events = list(result.events)
    for index, named in links.items():
        triggers = {name: [shown[at[it.key]] for it in ends if it.key in at] for name, ends in named.items()}
        events[index] = events[index].model_copy(update=triggers)
    return events


def _shown(event: Event, guideline: EventGuideline | None) -> Span:
    """A drug's row must not seem to say that it caused a rash, where the note denies the rash."""
    if not (marks := guideline and guideline.marks(event)):
        return event.trigger
    trigger, standing = event.trigger, " ".join(it for it in get_args(Mark) if it in marks)
    return Span(start=trigger.start, end=trigger.end, text=f"{trigger.text} ({standing})")
