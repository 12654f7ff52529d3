"""Altered copies of the examples, so that a small corpus is learnt and not learnt by heart."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from notespan.extractors.local.words import LINE_BREAK
from notespan.learning.examples import Example, Part, cut, move, part_of
from notespan.text import Bounds

# Shares of examples, of phrases and of words.
RECOMBINED, CHAINED, RELAID, RECASED = 0.5, 0.7, 0.12, 0.1
SWAPPED = 0.2
MISTYPED, MADE_UP = 0.015, 0.03
_RUN_WORDS = 80


class Phrase(NamedTuple):
    """A run of spans that overlap one another, and where among its words each lies."""

    start: int
    words: list[str]
    parts: dict[Part, Bounds]


class Augmenter:
    """Knows nothing of the guideline: it only rearranges what the gold holds."""

    def __init__(self, examples: Sequence[Example], rng: random.Random) -> None:
        self._rng = rng
        self._examples = examples
        self._sentences = [cut(example) for example in examples]
        self._phrases: dict[frozenset[Part], list[Phrase]] = defaultdict(list)
        for example in examples:
            for phrase in _phrases(example):
                self._phrases[frozenset(phrase.parts)].append(phrase)

    def epoch(self) -> Iterator[Example]:
        """Each example once, in a new guise. Short ones are often run together, as they are in a note."""
        run = Example([], [])
        for example in self._altered():
            if run.words and (len(run.words) + len(example.words) > _RUN_WORDS or not self._chance(CHAINED)):
                yield run
                run = Example([], [])
            run = _followed_by(run, example)
        yield run

    def _altered(self) -> Iterator[Example]:
        for index in self._rng.sample(range(len(self._examples)), len(self._examples)):
            example, sentences = self._examples[index], self._sentences[index]
            if len(sentences) > 1 and self._chance(RECOMBINED):
                example = self._recombine(sentences)
            # From the end, so that the phrases yet to come stay where they are.
            for phrase in reversed(list(_phrases(example))):
                if self._chance(SWAPPED) and (others := self._phrases.get(frozenset(phrase.parts))):
                    example = _swap(example, phrase, self._rng.choice(others))
            if self._chance(RELAID):
                example = self._lay_out(example)
            words = self._add_noise(example)
            if self._chance(RECASED):
                words = list(map(self._rng.choice([str.upper, str.lower]), words))
            yield Example(words, example.events)

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _recombine(self, sentences: list[Example]) -> Example:
        """Some of the sentences, then the opening ones of another example: a heading stays with its text."""
        other = self._rng.choice(self._sentences)
        own = sentences[:1] + [sentence for sentence in sentences[1:] if self._chance(0.6)]
        if self._chance(0.3) and own[0].events:
            self._rng.shuffle(own)
        return reduce(_followed_by, own + other[: self._rng.randint(0, len(other))])

    def _lay_out(self, example: Example) -> Example:
        """Wrapped at a fixed width, or with its lines run together, as exports do."""
        width = self._rng.choice([None, self._rng.randint(55, 90)])
        words: list[str] = []
        places = []
        column = 0
        for word in example.words:
            column = 0 if word == LINE_BREAK else column + len(word)
            if width and column > width and word[0] == " ":
                words.append(LINE_BREAK)
                column = len(word)
            places.append(len(words))
            if width or word != LINE_BREAK:
                words.append(word)
        events = [move(event, lambda _, span: (places[span[0]], places[span[1]])) for event in example.events]
        return Example(words, events)

    def _add_noise(self, example: Example) -> list[str]:
        """Typos anywhere, and made-up words outside triggers: a strange word is no event by itself."""
        triggers = [range(event.trigger[0], event.trigger[1] + 1) for event in example.events]
        words = list(example.words)
        for index, word in enumerate(words):
            if len(word) < 6 or not word[1:].isalpha():
                continue
            if self._chance(MISTYPED):
                at = self._rng.randrange(2, len(word) - 1)
                slip = self._rng.choice([word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]])
                words[index] = word[:at] + slip + word[at + 2 :]
            elif self._chance(MADE_UP) and not any(index in trigger for trigger in triggers):
                words[index] = " " + "".join(self._rng.sample(word[1:], 5))
        return words


def _followed_by(first: Example, second: Example) -> Example:
    if first.words and first.words[-1] not in (LINE_BREAK, "."):
        first += Example([LINE_BREAK], [])
    return first + second


def _phrases(example: Example) -> Iterator[Phrase]:
    """Those in which no two spans are the same kind of part, in order."""
    spans = [(event.trigger, part_of(event)) for event in example.events if event.placed]
    for event in example.events:
        spans += [(span, part_of(event, name)) for name, listed in event.spans.items() for span in listed]
    runs: list[list[tuple[Bounds, Part]]] = []
    reach = -1
    for span, part in sorted(dict.fromkeys(spans), key=lambda pair: pair[0]):
        if span[0] > reach:
            runs.append([])
        runs[-1].append((span, part))
        reach = max(reach, span[1])
    for run in runs:
        start, end = run[0][0][0], max(last for (_, last), _ in run) + 1
        parts = {part: (first - start, last - start) for (first, last), part in run}
        if len(parts) == len(run):
            yield Phrase(start, example.words[start:end], parts)


def _swap(example: Example, old: Phrase, new: Phrase) -> Example:
    end, growth = old.start + len(old.words), len(new.words) - len(old.words)

    def where(part: Part, span: Bounds) -> Bounds:
        if old.start <= span[0] < end:
            first, last = new.parts[part]
            return old.start + first, old.start + last
        return span if span[0] < old.start else (span[0] + growth, span[1] + growth)

    words = [*example.words[: old.start], *new.words, *example.words[end:]]
    return Example(words, [move(event, where) for event in example.events])
