"""Several readings' events side by side: what a majority found, and what a reflection withdrew."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from notespan.extractors.passes.samples import WITHDRAWN, StepResult, Votes, tally
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Rejected, Span

T = TypeVar("T")


def voted(samples: Sequence[StepResult[list[Event]]], guideline: EventGuideline) -> StepResult[list[Event]]:
    finished = [sample.finished for sample in samples]
    events: list[Event] = []
    rejected: list[Rejected] = []
    for same in _same_events([sample.found for sample in samples]):
        votes = Votes.among(same, finished)
        if votes.carried():
            agreed = _agreed(list(same.values()), votes, guideline)
            events.append(agreed.found)
            rejected += agreed.rejected
        else:
            rejected.append(without_event(same[min(same)], votes.lost))
    return StepResult.after(samples, events, rejected)


def revised(draft: list[Event], reflection: list[Event]) -> StepResult[list[Event]]:
    withdrawn: list[Rejected] = []
    for same in _same_events([draft, reflection]):
        before, after = same.get(0), same.get(1)
        if before and after:
            withdrawn += _withdrawn_arguments(before, after)
        elif before:
            withdrawn.append(without_event(before, WITHDRAWN))
    return StepResult(reflection, withdrawn)


def _withdrawn_arguments(before: Event, after: Event) -> Iterator[Rejected]:
    for name, label in before.labels.items():
        if name not in after.labels or after.labels[name].label != label.label:
            yield _without_label(before, name, WITHDRAWN)
    for name, spans in before.spans.items():
        for span in spans:
            if not any(span.overlaps(it) for it in after.spans.get(name, ())):
                yield Rejected(quote=span.text, field=f"{before.type}.{name}", reason=WITHDRAWN)


def _agreed(same: list[Event], found: Votes, guideline: EventGuideline) -> StepResult[Event]:
    """Only the samples that found an event vote on its arguments. Its confidence is its weakest label's."""
    type_name = same[0].type
    labels: dict[str, Label] = {}
    spans: dict[str, list[Span]] = {}
    rejected = []
    weakest = found.count
    for name, argument in guideline.events[type_name].arguments.items():
        counted = tally([[it.labels[name].label] if name in it.labels else [] for it in same])
        # In a tie, the label that a sample had to state beats the default.
        ranked = sorted(counted, key=lambda label: (-counted[label].count, label == argument.default))
        for label in ranked:
            voters = [it for it in same if name in it.labels and it.labels[name].label == label]
            if name not in labels and (counted[label].carried() or argument.required or argument.default):
                cues = [span for it in voters if (span := it.labels[name].span)]
                labels[name] = Label(label=label, span=_usual(cues) if cues else None)
                weakest = min(weakest, len(voters))
            else:
                rejected.append(_without_label(voters[0], name, counted[label].lost))
        for alike in _overlapping([it.spans.get(name, []) for it in same], lambda span: span):
            span, votes = _usual(alike.values()), Votes(len(alike), len(same))
            if votes.carried():
                spans.setdefault(name, []).append(span)
            else:
                rejected.append(Rejected(quote=span.text, field=f"{type_name}.{name}", reason=votes.lost))
    trigger = _usual(it.trigger for it in same)
    return StepResult(
        guideline.event(type_name, trigger, labels, spans, Votes(weakest, found.of).share), rejected
    )


def _same_events(samples: Sequence[list[Event]]) -> Iterator[dict[int, Event]]:
    for type_name in dict.fromkeys(event.type for sample in samples for event in sample):
        of_type = [[event for event in sample if event.type == type_name] for sample in samples]
        yield from _overlapping(of_type, lambda event: event.trigger)


def _overlapping(samples: Sequence[Sequence[T]], span_of: Callable[[T], Span]) -> list[dict[int, T]]:
    """Groups, by sample, whose spans all share a character. So a long span cannot join two short ones."""
    placed = [(span_of(it), number, it) for number, sample in enumerate(samples) for it in sample]
    groups: list[dict[int, T]] = []
    within_reach: list[dict[int, T]] = []
    for span, number, item in sorted(placed, key=lambda it: (it[0].start, it[0].end)):
        within_reach = [it for it in within_reach if all(span.overlaps(span_of(x)) for x in it.values())]
        group = next((it for it in within_reach if number not in it), None)
        if group is None:
            groups.append(group := {})
            within_reach.append(group)
        group[number] = item
    return [dict(sorted(group.items())) for group in groups]


def _usual(spans: Iterable[Span]) -> Span:
    """The most common, and of those the shortest."""
    counts = Counter(spans)
    return max(counts, key=lambda span: (counts[span], span.start - span.end))


def without_event(event: Event, reason: str) -> Rejected:
    return Rejected(quote=event.trigger.text, field=f"{event.type}.trigger", reason=reason)


def _without_label(event: Event, name: str, reason: str) -> Rejected:
    label = event.labels[name]
    quote = (label.span or event.trigger).text
    return Rejected(quote=quote, field=f"{event.type}.{name}", reason=f"{reason} ({name}={label.label})")
