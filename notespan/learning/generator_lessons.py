"""Gold as the questions that a strategy will ask of a generator, each with its right answer."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from notespan.errors import InputError, NotespanWarning
from notespan.extractors.generator.folder import Habits
from notespan.extractors.generator.network import Generator
from notespan.extractors.generator.wording import Wording
from notespan.extractors.llm.event_strategies import Labelled, Topic
from notespan.extractors.llm.events import is_complete, short_examples
from notespan.extractors.options import Strategy
from notespan.guidelines import EventGuideline
from notespan.model import Event, Result, Span
from notespan.text import CleanText, sentences

_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 200, 600
"""In characters. A small model loses its place in a longer answer, and attention grows with the square."""


class Lesson(NamedTuple):
    prompt: list[int]
    answer: list[int]

    @property
    def size(self) -> int:
        return len(self.prompt) + len(self.answer)


def make_lessons(
    guideline: EventGuideline, gold: Sequence[Result], strategy: Strategy, generator: Generator
) -> tuple[list[Lesson], Habits]:
    examples = list(short_examples(gold, guideline, _LONGEST_PASSAGE))
    _check_labels(guideline, [event for example in examples for event in example.answer])
    wording = Wording(guideline, generator.spells)
    lessons = [
        Lesson(generator.encode(prompt), generator.encode(answer))
        for example in examples
        for topic, events in _topics(guideline, example, strategy)
        for prompt, answer in zip(wording.prompts(topic), wording.write(topic, events), strict=True)
    ]
    if not lessons:
        raise InputError("every note of the gold has an event that lacks a required label. Add the labels.")
    return lessons, Habits(
        strategy=strategy,
        # A model reads badly what is longer than all that it was taught.
        chunk_size=max(_SHORTEST_PASSAGE, *(len(example.text) for example in examples)),
        max_tokens=max(len(lesson.answer) for lesson in lessons) * 3 // 2 + 16,
    )


def _check_labels(guideline: EventGuideline, events: Sequence[Event]) -> None:
    if incomplete := sum(not is_complete(event, guideline) for event in events):
        message = f"gold events lack a required label ({incomplete}). Answers that need it are not taught."
        warnings.warn(message, NotespanWarning, stacklevel=3)


def _topics(
    guideline: EventGuideline, example: Labelled, strategy: Strategy
) -> Iterator[tuple[Topic, list[Event]]]:
    """Each question that the gold can answer, with the events that it is about."""
    events = sorted(example.answer, key=lambda event: event.trigger.start)
    if strategy == "one-step":
        if all(is_complete(event, guideline) for event in events):
            yield Topic(example.text), events
        return
    for name in guideline.events:
        of_type = [event for event in events if event.type == name]
        yield Topic(example.text, name), of_type
        counts = Counter(event.trigger.text for event in of_type)
        for event in of_type:
            if is_complete(event, guideline):
                context = _sentence(event.trigger, example) if counts[event.trigger.text] > 1 else []
                yield Topic(example.text, name, event.trigger.text, context), [event]


def _sentence(trigger: Span, example: Labelled) -> list[str]:
    """What tells two triggers of the same words apart."""
    first = max(trigger.start - _LONGEST_PASSAGE, 0)
    near = example.source.text[first : trigger.end + _LONGEST_PASSAGE]
    return [CleanText(near[a:b]).text for a, b in sentences(near) if a <= trigger.start - first < b]
