"""Gold results as words and the events among them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace

from notespan.extractors.forms import as_answered
from notespan.extractors.local.decoder import WordEvent
from notespan.extractors.local.layout import Layout
from notespan.extractors.local.words import sentence_starts, split_words
from notespan.model import Result, Span
from notespan.text import Bounds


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

    events = {}
    for number, event in enumerate(result.events):
        for trigger in touched(event.trigger):
            labels = {name: label.label for name, label in event.labels.items()}
            spans = {name: touched(*listed) for name, listed in event.spans.items()}
            spans |= {name: touched(label.span) for name, label in event.labels.items()}
            kind = layout.types.index(event.type)
            events[kind, trigger if placed else number] = WordEvent(
                kind, trigger, labels, spans if placed else {}, placed=placed
            )
    return Example(words, list(events.values()))


def all_spans(event: WordEvent) -> list[Bounds]:
    return [event.trigger, *(span for listed in event.spans.values() for span in listed)]


def move(event: WordEvent, where: Callable[[str | None, Bounds], Bounds]) -> WordEvent:
    """The event with each span put `where` says, given its argument's name (None for the trigger)."""
    spans = {name: [where(name, span) for span in listed] for name, listed in event.spans.items()}
    return replace(event, trigger=where(None, event.trigger), spans=spans)


def shift(event: WordEvent, words: int) -> WordEvent:
    return move(event, lambda _, span: (span[0] + words, span[1] + words))


def cut(example: Example, at_least: int = 1) -> list[Example]:
    """The example in runs of whole sentences, of `at_least` so many words, that no event reaches out of."""
    inside: set[int] = set()
    for event in example.events:
        spans = all_spans(event)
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
