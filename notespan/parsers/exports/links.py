"""What an event is linked to, for exports that have a row for each event."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from notespan.guidelines import EventGuideline
from notespan.guidelines.events import Mark
from notespan.guidelines.names import RESERVED
from notespan.model import Event, Mention, Relation, RelationSpelling, Result, Span, mention_keys


def end_names(relation: str, symmetric: bool) -> tuple[str, str]:
    """What a relation is called on its source's row, and on its target's."""
    name = f"{relation}_to" if relation in RESERVED else relation
    return name, name if symmetric else f"{relation}_from"


def attribute_words(relation: Relation) -> list[str]:
    return [name if it is True else f"{name}={it}" for name, it in relation.attributes.items()]


def with_links(result: Result, guideline: EventGuideline | None) -> list[Event]:
    """The events, each with its relations as further arguments, and with triggers in the place of mentions.

    So the other end's value and code come along. If it is no present finding, its marks stand for those.
    """
    if not result.relations and guideline and not guideline.has_links:
        return result.events
    events = dict(zip(mention_keys(result.events), result.events, strict=True))
    links: dict[object, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))

    def add(own: object, name: str, other: Mention, remarks: Sequence[str] = ()) -> None:
        if event := events.get(other.key):
            links[own][name].append(_shown(event, guideline, remarks))

    for key, event in events.items():
        for name, spans in event.spans.items():
            for held in spans:
                if isinstance(held, Mention):
                    add(key, name, held)
    for it in result.relations:
        kind = guideline.relations.get(it.type) if guideline else None
        spelling = result.brat_relations.get(it.type, RelationSpelling())
        names = end_names(
            it.type, kind.symmetric if kind else bool(spelling.equivalence or spelling.symmetric)
        )
        for name, own, other in zip(names, (it.source, it.target), (it.target, it.source), strict=True):
            if owner := events.get(own.key):
                taken = name in owner.labels or name in owner.spans
                add(own.key, f"{name}_to" if taken else name, other, attribute_words(it))
    return [event.model_copy(update=links[key]) if key in links else event for key, event in events.items()]


def _shown(event: Event, guideline: EventGuideline | None, remarks: Sequence[str]) -> Span:
    """A drug's row must not seem to say that it caused a rash, where the note denies the rash."""
    marks = (guideline and guideline.marks(event)) or ()
    if not (standing := " ".join([*(it for it in get_args(Mark) if it in marks), *remarks])):
        return event.trigger
    return Span(start=event.trigger.start, end=event.trigger.end, text=f"{event.trigger.text} ({standing})")
