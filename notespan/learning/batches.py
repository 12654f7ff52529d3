"""Examples as padded tensors, with what the network should say about them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from notespan.extractors.local.decoding import WordEvent
from notespan.extractors.local.layout import Layout, Slot
from notespan.extractors.local.words import Bounds, Encoded, Vocabulary
from notespan.learning.examples import Example, shift


class Reading(NamedTuple):
    window: Encoded
    core: range
    events: list[WordEvent]


class Batch(NamedTuple):
    tokens: Tensor
    mask: Tensor
    edges: Tensor
    allowed: Tensor
    sentences: Tensor
    present: Tensor
    core: Tensor
    triggers: Tensor
    rows: Tensor
    slots: Tensor
    true_spans: Tensor
    true_links: Tensor
    labelled: Tensor
    """For each slot, whether it takes a label and one cue, rather than any number of spans."""
    possible_labels: Tensor
    true_labels: Tensor
    """-1 where there is nothing to learn."""


class Batcher(NamedTuple):
    layout: Layout
    vocabulary: Vocabulary
    longest_span: int
    tokens: int

    def batches(self, examples: Iterable[Example], rng: random.Random) -> list[list[Reading]]:
        """Windows of like length together, in random order."""
        readings = [reading for example in examples for reading in self._readings(example)]
        readings.sort(key=lambda reading: len(reading.window.tokens) + 4 * rng.random())
        groups: list[list[Reading]] = []
        for reading in readings:
            if not groups or len(groups[-1]) * len(reading.window.tokens) >= self.tokens:
                groups.append([])
            groups[-1].append(reading)
        rng.shuffle(groups)
        return groups

    def _readings(self, example: Example) -> Iterator[Reading]:
        for start, end, core in self.vocabulary.windows(example.words):
            window = self.vocabulary.encode(example.words[start:end], self.longest_span)
            yield Reading(window, core, [shift(event, -start) for event in example.events])

    def collate(self, readings: Sequence[Reading]) -> Batch:
        tokens, edges, sentences, allowed = (
            pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True)
            for arrays in zip(*(reading.window for reading in readings), strict=True)
        )
        layout, size = self.layout, allowed.shape[1:]
        core = torch.zeros(allowed.shape[:2], dtype=torch.bool)
        true_spans = torch.zeros(len(readings), len(layout.types) + layout.role_count, *size)
        triggers, rows, links, true_labels = [], [], [], []
        slots: list[tuple[int, Slot]] = []
        for row, (window, own, events) in enumerate(readings):
            core[row, own.start : own.stop] = True
            for event in events:
                linked = event.trigger[0] in own and _places(window, [event.trigger])
                if linked:
                    true_spans[row, event.type, *linked[0]] = 1
                    triggers.append((*event.trigger, event.type))
                    rows.append(row)
                for slot in layout.slots[event.type]:
                    places = _places(window, event.spans.get(slot.name, []))
                    for place in places:
                        true_spans[row, len(layout.types) + slot.role, *place] = 1
                    if linked:
                        links += [(len(slots), *place) for place in places]
                        slots.append((len(triggers) - 1, slot))
                        true_labels.append(
                            slot.labels.get(event.labels.get(slot.name, slot.argument.default), -1)
                        )

        true_links = torch.zeros(len(slots), *size)
        true_links[*_integers(links, 3).T] = 1
        possible_labels = torch.zeros(len(slots), layout.label_count, dtype=torch.bool)
        possible = [(index, label) for index, (_, slot) in enumerate(slots) for label in slot.labels.values()]
        possible_labels[*_integers(possible, 2).T] = True
        return Batch(
            tokens=tokens,
            mask=_filled([len(reading.window.tokens) for reading in readings]),
            edges=edges,
            allowed=allowed,
            sentences=sentences,
            present=_filled([len(reading.window.edges) for reading in readings]),
            core=core,
            triggers=_integers(triggers, 3),
            rows=torch.tensor(rows, dtype=torch.long),
            slots=_integers([(owner, slot.role) for owner, slot in slots], 2),
            true_spans=true_spans,
            true_links=true_links,
            labelled=possible_labels.any(1),
            possible_labels=possible_labels,
            true_labels=torch.tensor(true_labels, dtype=torch.long),
        )


def _places(window: Encoded, spans: list[Bounds]) -> list[Bounds]:
    """The spans that the window can hold, as the network indexes them."""
    words, longest = window.allowed.shape
    return [
        (first, last - first) for first, last in spans if 0 <= first <= last < min(words, first + longest)
    ]


def _integers(rows: Sequence[Sequence[int]], columns: int) -> Tensor:
    return torch.tensor(rows, dtype=torch.long).reshape(-1, columns)


def _filled(lengths: list[int]) -> Tensor:
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
