"""From the network's scores to events."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from notespan.extractors.local.layout import Layout, Slot
from notespan.extractors.local.words import Bounds, Encoded, Floats, Integers, Vocabulary, split_words
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Span
from notespan.text import CleanText

_NEGLIGIBLE = -4.0
_LIKELY = 0.35
"""Under a half, because the network is too sure that words it has not met are nothing."""


class Network(Protocol):
    """The two passes over one window. A span is indexed by its first word and its number of further words."""

    def read(self, window: Encoded) -> tuple[Floats, Floats]:
        """Each word's state, and the log odds of each span for each event type and then each role."""

    def link(
        self, window: Encoded, states: Floats, spans: Floats, triggers: Integers, slots: Integers
    ) -> tuple[Floats, Floats]:
        """Scores of each span and each label for `slots` (trigger, role) of `triggers` (first, last, type)."""


@dataclass
class WordEvent:
    """An event whose spans are the numbers of their first and last words."""

    type: int
    trigger: Bounds
    labels: dict[str, str] = field(default_factory=dict)
    spans: dict[str, list[Bounds]] = field(default_factory=dict)
    """Span arguments, and the cues of labels."""
    probability: float = 1.0


@dataclass
class Decoder:
    """Finds a guideline's events with a network that was trained for it."""

    guideline: EventGuideline
    vocabulary: Vocabulary
    network: Network
    longest_span: int
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that turn the network's log odds into those of being right."""

    def __post_init__(self) -> None:
        self._layout = Layout(self.guideline)

    def events(self, clean: CleanText, stretches: Sequence[Bounds]) -> list[Event]:
        words, bounds = split_words(clean.text, stretches)
        return [
            self._event(found, clean, bounds[start:end])
            for start, end, core in self.vocabulary.windows(words)
            for found in self._read(self.vocabulary.encode(words[start:end], self.longest_span), core)
        ]

    def _read(self, window: Encoded, core: range) -> list[WordEvent]:
        states, spans = self.network.read(window)
        found = [
            WordEvent(index, trigger, probability=probability)
            for index, trigger, probability in likely_spans(spans[: len(self._layout.types)])
            if trigger[0] in core
        ]
        slots = [
            (index, slot) for index, event in enumerate(found) for slot in self._layout.slots[event.type]
        ]
        if not slots:
            return found
        links, labels = self.network.link(
            window,
            states,
            spans,
            np.array([(*event.trigger, event.type) for event in found], np.int64),
            np.array([(index, slot.role) for index, slot in slots], np.int64),
        )
        for row, span, _ in likely_spans(links):
            index, slot = slots[row]
            if not slot.labels:
                found[index].spans.setdefault(slot.name, []).append(span)
        for row, (index, slot) in enumerate(slots):
            if slot.labels:
                _choose_label(found[index], slot, labels[row], links[row])
        return found

    def _event(self, found: WordEvent, clean: CleanText, bounds: Sequence[Bounds]) -> Event:
        def span(words: Bounds) -> Span:
            return clean.span(bounds[words[0]][0], bounds[words[1]][1])

        spans = {name: [span(words) for words in listed] for name, listed in found.spans.items()}
        labels = {
            name: Label(label=label, span=spans[name][0] if name in spans else None)
            for name, label in found.labels.items()
        }
        slope, intercept = self.calibration
        confidence = round(_sigmoid(slope * log_odds(found.probability) + intercept), 3)
        return self.guideline.event(
            self._layout.types[found.type], span(found.trigger), labels, spans, confidence
        )


def likely_spans(scores: Floats) -> Iterator[tuple[int, Bounds, float]]:
    """For each row of scores, the likely spans that do not overlap, and how likely each is.

    Doubt about where a span ends is no doubt that it is there, so the best span gathers the probability of
    those that overlap it.
    """
    where = np.unravel_index(np.flatnonzero(scores > _NEGLIGIBLE), scores.shape)
    candidates = zip(scores[where].tolist(), *(axis.tolist() for axis in where), strict=True)
    rows: dict[int, dict[Bounds, float]] = {}
    for score, row, first, further in sorted(candidates, reverse=True):
        chosen = rows.setdefault(row, {})
        last = first + further
        best = next((span for span in chosen if span[0] <= last and first <= span[1]), (first, last))
        chosen[best] = chosen.get(best, 0.0) + _sigmoid(score)
    for row, chosen in rows.items():
        for span, probability in chosen.items():
            if probability >= _LIKELY:
                yield row, span, min(probability, 1.0)


def _choose_label(event: WordEvent, slot: Slot, label_scores: Floats, cue_scores: Floats) -> None:
    scores = {label: float(label_scores[output]) for label, output in slot.labels.items()}
    label = max(scores, key=scores.__getitem__)
    event.probability /= sum(math.exp(score - scores[label]) for score in scores.values())
    if label is not None:
        event.labels[slot.name] = label
        first, further = divmod(int(cue_scores.argmax()), cue_scores.shape[1])
        # A default holds unsaid, so it has a cue only where one is likely. Having no cue scores 0.
        if cue_scores[first, further] > (0 if label == slot.argument.default else _NEGLIGIBLE):
            event.spans[slot.name] = [(first, first + further)]


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))


def _sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)
