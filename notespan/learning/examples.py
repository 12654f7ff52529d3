"""Gold results as words and the events among them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from notespan.extractors.forms import as_answered
from notespan.extractors.local.decoder import Pointer, WordEvent
from notespan.extractors.local.layout import Layout, Link
from notespan.extractors.local.words import sentence_starts, split_words
from notespan.model import Mention, Result, Span
from notespan.text import Bounds

Part = tuple[int, str | None, str | None]
"""What a span is: its event's type, its argument (None for the trigger) and its label."""


@dataclass
class Example:
    words: list[str]
    events: list[WordEvent]

    def __add__(self, other: "Example") -> "Example":
        shifted = [shift(event, len(self.words)) for event in other.events]
        return Example(self.words + other.words, self.events + shifted)


def read_example(result: Result, layout: Layout, *, placed: bool = True) -> Example:
    """Each span grows to the whole words that it touches."""
    clean = as_answered(result.text or "", relined=True)
    words, bounds = split_words(clean.text, [(0, len(clean.text))])
    visible = [index for index, word in enumerate(words) if not word.isspace()]
    stored = [clean.span(*bounds[index]) for index in visible]
    starts, ends = [span.start for span in stored], [span.end for span in stored]

    def touched(*spans: Span | None) -> list[Bounds]:
        found = [
            (bisect_right(ends, span.start), bisect_left(starts, span.end) - 1) for span in spans if span
        ]
        return [(visible[first], visible[last]) for first, last in found if first <= last]

    def pointers(link: Link, target: Span) -> list[Pointer]:
        if link not in layout.links or not isinstance(target, Mention):
            return []
        return [
            Pointer(layout.links.index(link), layout.types.index(target.type), it) for it in touched(target)
        ]

    related: dict[tuple[str, int, int], list[Pointer]] = defaultdict(list)
    for relation in result.relations:
        source = relation.source
        related[source.type, source.start, source.end] += pointers(Link(relation.type, True), relation.target)

    events = {}
    for number, event in enumerate(result.events):
        for trigger in touched(event.trigger):
            labels = {name: label.label for name, label in event.labels.items()}
            spans, links = {}, list(related[event.type, event.trigger.start, event.trigger.end])
            for name, listed in event.spans.items():
                spans[name] = touched(*(it for it in listed if not isinstance(it, Mention)))
                links += [pointer for it in listed for pointer in pointers(Link(name, False), it)]
            spans |= {name: touched(label.span) for name, label in event.labels.items()}
            kind = layout.types.index(event.type)
            events[kind, trigger if placed else number] = WordEvent(
                kind, trigger, labels, spans if placed else {}, links, placed=placed
            )
    return Example(words, list(events.values()))


def all_spans(event: WordEvent) -> list[Bounds]:
    return [event.trigger, *(span for listed in event.spans.values() for span in listed)]


def part_of(event: WordEvent | Pointer, name: str | None = None) -> Part:
    return event.type, name, event.labels.get(name or "") if isinstance(event, WordEvent) else None


def move(event: WordEvent, where: Callable[[Part, Bounds], Bounds]) -> WordEvent:
    """The event with each span put `where` says."""
    spans = {name: [where(part_of(event, name), it) for it in listed] for name, listed in event.spans.items()}
    pointers = [it._replace(trigger=where(part_of(it), it.trigger)) for it in event.pointers]
    return replace(event, trigger=where(part_of(event), event.trigger), spans=spans, pointers=pointers)


def shift(event: WordEvent, words: int) -> WordEvent:
    return move(event, lambda _, span: (span[0] + words, span[1] + words))


def cut(example: Example, at_least: int = 1) -> list[Example]:
    """The example in runs of whole sentences, of `at_least` so many words, that no event reaches out of."""
    inside: set[int] = set()
    for event in example.events:
        spans = [*all_spans(event), *(pointer.trigger for pointer in event.pointers)]
        inside.update(range(min(first for first, _ in spans) + 1, max(last for _, last in spans) + 1))
    starts = [0]
    for start in sentence_starts(example.words):
        if start not in inside and start - starts[-1] >= at_least:
            starts.append(start)
    parts = [Example(example.words[a:b], []) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    for event in example.events:
        index = bisect_right(starts, event.trigger[0]) - 1
        parts[index].events.append(shift(event, -starts[index]))
    return parts
