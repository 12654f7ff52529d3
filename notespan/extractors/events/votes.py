"""Several readings' events side by side: what a majority found, and what a reflection withdrew."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from notespan.extractors.events.links import without_link
from notespan.extractors.passes.samples import WITHDRAWN, StepResult, Votes, tally
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Mention, Rejected, Relation, Span
from notespan.schemas.event_links import Findings
from notespan.text import Bounds

T = TypeVar("T")


def voted(samples: Sequence[StepResult[Findings]], guideline: EventGuideline) -> StepResult[Findings]:
    finished = [sample.finished for sample in samples]
    events: list[Event] = []
    rejected: list[Rejected] = []
    became: list[dict[Mention, Mention]] = [{} for _ in samples]
    for same in _same_events([sample.found.events for sample in samples]):
        votes = Votes.among(same, finished)
        if votes.carried():
            agreed = _agreed(list(same.values()), votes, guideline)
            events.append(agreed.found)
            rejected += agreed.rejected
            for number, event in same.items():
                became[number][Mention.of(event)] = Mention.of(agreed.found)
        else:
            rejected.append(without_event(same[min(same)], votes.lost))
    links = _agreed_links(samples, became)
    return StepResult.after(samples, Findings(events, links.found), [*rejected, *links.rejected])


def _agreed_links(
    samples: Sequence[StepResult[Findings]], became: Sequence[dict[Mention, Mention]]
) -> StepResult[list[Relation]]:
    """Only the samples that found both its ends vote on a link."""
    links, rejected = [], []
    voters = defaultdict(set)
    for number, sample in enumerate(samples):
        for link in sample.found.links:
            if moved := _moved(link, became[number]):
                voters[moved].add(number)
            else:
                rejected.append(without_link(link, "one of its ends was voted out"))
    found = [set(it.values()) for it in became]
    for link, by in voters.items():
        votes = Votes.among(
            by,
            [
                it.finished and {link.source, link.target} <= own
                for it, own in zip(samples, found, strict=True)
            ],
        )
        if votes.carried():
            share = Votes.among(by, [it.finished for it in samples]).share
            links.append(link.model_copy(update={"confidence": share}))
        else:
            rejected.append(without_link(link, votes.lost))
    return StepResult(links, rejected)


def _moved(link: Relation, became: dict[Mention, Mention]) -> Relation | None:
    if link.source not in became or link.target not in became:
        return None
    return Relation(type=link.type, source=became[link.source], target=became[link.target])


def revised(draft: Findings, reflection: Findings) -> StepResult[Findings]:
    withdrawn: list[Rejected] = []
    became = {}
    for same in _same_events([draft.events, reflection.events]):
        before, after = same.get(0), same.get(1)
        if before and after:
            withdrawn += _withdrawn_arguments(before, after)
            became[Mention.of(before)] = Mention.of(after)
        elif before:
            withdrawn.append(without_event(before, WITHDRAWN))
    standing = set(reflection.links)
    withdrawn += [without_link(it, WITHDRAWN) for it in draft.links if _moved(it, became) not in standing]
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


def _same_events(samples: Sequence[Sequence[Event]]) -> Iterator[dict[int, Event]]:
    """Triggers that nest within one sample are the same as others only if their bounds are."""

    def bounds(event: Event) -> Bounds:
        return event.trigger.start, event.trigger.end

    for type_name in dict.fromkeys(event.type for sample in samples for event in sample):
        of_type = [[event for event in sample if event.type == type_name] for sample in samples]
        nested: dict[Bounds, dict[int, Event]] = {
            it: {} for sample in of_type for it in _touching(sorted(map(bounds, sample)))
        }
        for number, sample in enumerate(of_type):
            for event in sample:
                if bounds(event) in nested:
                    nested[bounds(event)][number] = event
        yield from nested.values()
        apart = [[event for event in sample if bounds(event) not in nested] for sample in of_type]
        yield from _overlapping(apart, lambda event: event.trigger)


def _touching(ordered: Sequence[Bounds]) -> Iterator[Bounds]:
    """Those that overlap another."""
    longest = (0, 0)
    for bounds in ordered:
        if bounds[0] < longest[1]:
            yield from (longest, bounds)
        longest = max(longest, bounds, key=lambda it: it[1])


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
