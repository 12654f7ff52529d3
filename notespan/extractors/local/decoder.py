"""From the network's scores to events."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
from pydantic import Field

from notespan.extractors.local.filter import Passage
from notespan.extractors.local.layout import Layout, Slot
from notespan.extractors.local.words import Encoded, Floats, Integers, Vocabulary, split_words
from notespan.guidelines import EventGuideline
from notespan.model import Event, Label, Mention, Note, Relation, Result, Span, Value
from notespan.text import Bounds, CleanText

_NEGLIGIBLE = -4.0
_LIKELY_ARGUMENT = _LIKELY_LINK = 0.4
_IMPOSSIBLE = -1e3
_REMEMBERED = 1 << 15


class Tuning(Value):
    """What training found out about reading the network's scores."""

    longest_span: int
    threshold: float = 0.5
    """The least probability of an event."""
    once_a_sentence: list[str] = Field(default_factory=list)
    """The types of which the gold hardly ever has two events with the same labels in a sentence."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """The slope and intercept that turn the network's log odds into those of being right."""


class Scores(NamedTuple):
    """What the first pass makes of a window."""

    states: Floats
    """For each word."""
    spans: Floats
    """The log odds of each span, for each event type and then each role."""
    facts: Floats | None = None
    """The log odds that each sentence states each fact. A model of version 1 has none."""


class Linked(NamedTuple):
    """What the second pass makes of a window's triggers."""

    spans: Floats
    """For each slot."""
    labels: Floats
    pairs: Floats | None = None
    """The log odds of each link from each trigger to each, if the guideline has links."""


class Network(Protocol):
    """The two passes over one window. A span is indexed by its first word and its number of further words."""

    def read(self, window: Encoded) -> Scores: ...

    def link(self, window: Encoded, scores: Scores, triggers: Integers, slots: Integers) -> Linked:
        """For `slots` (trigger, role) of `triggers` (first word, last word, type)."""


class Pointer(NamedTuple):
    """A link, and the event that it leads to."""

    link: int
    type: int
    trigger: Bounds
    probability: float = 1.0


@dataclass
class WordEvent:
    """An event whose spans are the numbers of their first and last words."""

    type: int
    trigger: Bounds
    labels: dict[str, str] = field(default_factory=dict)
    spans: dict[str, list[Bounds]] = field(default_factory=dict)
    """Span arguments, and the cues of labels."""
    pointers: list[Pointer] = field(default_factory=list)
    probability: float = 1.0
    placed: bool = True
    """If not, the trigger is a whole passage, which states the event in words that nobody has marked."""

    def claim(self, sentences: Integers) -> tuple[int, int, frozenset[tuple[str, str]]]:
        """The same for two events of a type that have the same labels and stand in one sentence."""
        return self.type, sentences[self.trigger[0]], frozenset(self.labels.items())


@dataclass
class Decoder:
    """Finds a guideline's events with a network that was trained for it."""

    guideline: EventGuideline
    vocabulary: Vocabulary
    network: Network
    tuning: Tuning

    def __post_init__(self) -> None:
        self._layout = Layout(self.guideline)
        # Templates and copied text recur in a corpus, and the same words always give the same events.
        self._remembered = lru_cache(_REMEMBERED)(lambda words, core: self._read(words.split("\0"), core))

    def result(self, note: Note, clean: CleanText, passages: Sequence[Passage]) -> Result:
        events, relations = [], []
        for headings, body in passages:
            words, bounds = split_words(clean.text, [*headings, body])
            for start, end, core in self.vocabulary.windows(words):
                for found in self._remembered("\0".join(words[start:end]), core):
                    if bounds[start + found.trigger[0]][0] >= body[0]:
                        event, links = self._event(found, clean, bounds[start:end])
                        events.append(event)
                        relations += links
        return self.guideline.result(note, events, relations)

    def _read(self, words: Sequence[str], core: range) -> list[WordEvent]:
        window = self.vocabulary.encode(words, self.tuning.longest_span)
        scores = self.network.read(window)
        likely = [
            WordEvent(kind, trigger, probability=probability)
            for kind, trigger, probability in likely_spans(
                scores.spans[: len(self._layout.types)], self.tuning.threshold
            )
        ]
        found = likely if scores.facts is None else self._stated(window, scores.spans, scores.facts, likely)
        # An event in the margin is another window's, but a link may lead to it.
        found = [event for event in found if self._layout.links or event.trigger[0] in core]
        self._link(found, window, scores)
        return self._merged([event for event in found if event.trigger[0] in core], window.sentences)

    def _stated(
        self, window: Encoded, spans: Floats, facts: Floats, likely: Sequence[WordEvent]
    ) -> list[WordEvent]:
        """Decides which types each sentence states, and only then by which words."""
        found = []
        stated = facts[:, : len(self._layout.types)] >= log_odds(self.tuning.threshold)
        for sentence, kind in np.argwhere(stated).tolist():
            words = range(*np.searchsorted(window.sentences, [sentence, sentence + 1]).tolist())
            sure = _sigmoid(float(facts[sentence, kind]))
            own = [it for it in likely if it.type == kind and it.trigger[0] in words]
            best = [own[0].trigger] if own else islice(best_spans(spans[kind], words), 1)
            found += [WordEvent(kind, trigger, probability=sure) for trigger in best]
            found += [WordEvent(kind, it.trigger, probability=min(it.probability, sure)) for it in own[1:]]
        return found

    def _link(self, events: Sequence[WordEvent], window: Encoded, scores: Scores) -> None:
        """Gives the events their spans, labels and links."""
        slots = [(index, slot) for index, it in enumerate(events) for slot in self._layout.slots[it.type]]
        if not slots and not (self._layout.links and len(events) > 1):
            return
        links, labels, pairs = self.network.link(
            window,
            scores,
            np.array([(*event.trigger, event.type) for event in events], np.int64),
            np.array([(index, slot.role) for index, slot in slots] or [(0, 0)], np.int64),
        )
        if pairs is not None:
            self._point(events, pairs, scores.spans)
        plain = [row for row, (_, slot) in enumerate(slots) if not slot.labels]
        for row, span, _ in likely_spans(links[plain], _LIKELY_ARGUMENT):
            index, slot = slots[plain[row]]
            events[index].spans.setdefault(slot.name, []).append(span)
        # The sentence as a whole has a say in each label, beside the reading from the trigger.
        priors = None if scores.facts is None else -np.logaddexp(0, -scores.facts)
        for row, (index, slot) in enumerate(slots):
            answers = {label: float(labels[row, output]) for label, output in slot.labels.items()}
            if priors is not None:
                prior = priors[window.sentences[events[index].trigger[0]]]
                answers = {label: score + float(prior[slot.facts[label]]) for label, score in answers.items()}
            if answers:
                _choose_label(events[index], slot, answers, links[row])

    def _point(self, events: Sequence[WordEvent], pairs: Floats, spans: Floats) -> None:
        """The network was taught on true events, so a link is only as likely as its ends allow."""
        layout, kinds = self._layout, np.array([event.type for event in events])
        first, last = np.array([event.trigger for event in events]).T
        exact = -np.logaddexp(0, -spans[kinds, first, last - first])
        pairs = np.where(layout.symmetric, (pairs + pairs.swapaxes(0, 1)) / 2, pairs)
        chances = np.exp(-np.logaddexp(0, -pairs) + (exact[:, None] + exact)[..., None] / 2)
        likely = layout.joins[kinds[:, None], kinds] & (chances >= _LIKELY_LINK)
        for source, target, link in np.argwhere(likely).tolist():
            if source != target:
                other, chance = events[target], float(chances[source, target, link])
                events[source].pointers.append(Pointer(link, other.type, other.trigger, chance))

    def _merged(self, found: list[WordEvent], sentences: Integers) -> list[WordEvent]:
        """Where a sentence says one thing twice, the likelier event stays and takes what the other adds."""
        kept: dict[object, WordEvent] = {}
        for event in sorted(found, key=lambda event: -event.probability):
            once = self._layout.types[event.type] in self.tuning.once_a_sentence
            # Words that overrule a default, such as the names of two other people, tell events apart.
            slots = self._layout.slots[event.type]
            overruled = tuple(tuple(event.spans.get(s.name, ())) for s in slots if s.argument.default)
            first = kept.setdefault((event.claim(sentences), overruled) if once else id(event), event)
            for name, spans in event.spans.items():
                own = first.spans.setdefault(name, [])
                own += [span for span in spans if not any(_overlap(span, other) for other in own)]
        return list(kept.values())

    def _event(
        self, found: WordEvent, clean: CleanText, bounds: Sequence[Bounds]
    ) -> tuple[Event, list[Relation]]:
        def span(words: Bounds) -> Span:
            return clean.span(bounds[words[0]][0], bounds[words[1]][1])

        def mention(of: WordEvent | Pointer) -> Mention:
            return Mention(**dict(span(of.trigger)), type=self._layout.types[of.type])

        spans = {name: [span(words) for words in listed] for name, listed in found.spans.items()}
        labels = {
            name: Label(label=label, span=spans[name][0] if name in spans else None)
            for name, label in found.labels.items()
        }
        relations = []
        for pointer in found.pointers:
            name, is_relation = self._layout.links[pointer.link]
            if is_relation:
                source, target, sure = mention(found), mention(pointer), round(pointer.probability, 3)
                relations.append(Relation(type=name, source=source, target=target, confidence=sure))
            else:
                spans.setdefault(name, []).append(mention(pointer))
        slope, intercept = self.tuning.calibration
        confidence = round(_sigmoid(slope * log_odds(found.probability) + intercept), 3)
        kind = self._layout.types[found.type]
        return self.guideline.event(kind, span(found.trigger), labels, spans, confidence), relations


def likely_spans(scores: Floats, threshold: float) -> Iterator[tuple[int, Bounds, float]]:
    """For each row of scores, the likely spans that do not overlap, and how likely each is.

    Doubt about where a span ends is no doubt that it is there, so the best span gathers the probability of
    those that overlap it.
    """
    where = np.unravel_index(np.flatnonzero(scores > _NEGLIGIBLE), scores.shape)
    candidates = zip(scores[where].tolist(), *(axis.tolist() for axis in where), strict=True)
    rows: dict[int, dict[Bounds, float]] = {}
    for score, row, first, further in sorted(candidates, reverse=True):
        chosen = rows.setdefault(row, {})
        span = (first, first + further)
        best = next((other for other in chosen if _overlap(span, other)), span)
        chosen[best] = chosen.get(best, 0.0) + _sigmoid(score)
    for row, chosen in rows.items():
        for span, probability in chosen.items():
            if probability >= threshold:
                yield row, span, min(probability, 1.0)


def best_spans(scores: Floats, starts: range) -> Iterator[Bounds]:
    """The spans that start at these words, best first, less those that overlap a better one."""
    chosen: list[Bounds] = []
    own = scores[starts.start : starts.stop]
    for place in np.argsort(-own, axis=None).tolist():
        first, further = divmod(place, own.shape[1])
        if own[first, further] < _IMPOSSIBLE:
            return
        span = (starts[first], starts[first] + further)
        if not any(_overlap(span, other) for other in chosen):
            chosen.append(span)
            yield span


def _overlap(one: Bounds, other: Bounds) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _choose_label(event: WordEvent, slot: Slot, scores: dict[str | None, float], cue_scores: Floats) -> None:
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
