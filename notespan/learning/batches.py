"""Examples as padded tensors, with what the network should say about them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from notespan.extractors.local.decoder import WordEvent
from notespan.extractors.local.layout import Layout, Slot
from notespan.extractors.local.words import Encoded, Vocabulary
from notespan.learning.examples import Example, shift
from notespan.text import Bounds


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
    true_pairs: Tensor
    """Rows of a trigger, another trigger, and a link from the one to the other."""
    labelled: Tensor
    """For each slot, whether it takes a label and one cue, rather than any number of spans."""
    possible_labels: Tensor
    true_labels: Tensor
    """-1 where there is nothing to learn."""
    true_facts: Tensor
    """For each trigger, the facts that its event makes true of its sentence."""
    placed: Tensor
    """For each trigger. One that is not placed stands for the best span in its passage."""
    unmarked: Tensor
    """[window, type or role, word]: where there may be a span that the gold does not mark."""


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
        unmarked = np.zeros(true_spans.shape[:3], np.bool_)
        triggers: list[tuple[int, int, int]] = []
        rows, links, true_labels, facts, placed = [], [], [], [], []
        slots: list[tuple[int, Slot]] = []
        pairs: list[tuple[int, int, int]] = []
        for row, (window, own, events) in enumerate(readings):
            numbered: list[tuple[int, WordEvent]] = []
            core[row, own.start : own.stop] = True
            for event in events:
                first, last = event.trigger
                if event.placed:
                    # A link may lead into the margin.
                    linked = bool((layout.links or first in own) and _places(window, [event.trigger]))
                else:
                    linked = first in own and last < len(window.edges)
                    passage = slice(max(first, 0), max(last + 1, 0))
                    unmarked[row, event.type, passage] = unmarked[row, len(layout.types) :, passage] = True
                if linked:
                    true_spans[row, event.type, first, (last - first) * event.placed] = event.placed
                    facts.append((len(triggers), event.type))
                    numbered.append((len(triggers), event))
                    triggers.append((first, last, event.type))
                    rows.append(row)
                    placed.append(event.placed)
                for slot in layout.slots[event.type]:
                    places = _places(window, event.spans.get(slot.name, []))
                    for place in places:
                        true_spans[row, len(layout.types) + slot.role, *place] = 1
                    if linked:
                        links += [(len(slots), *place) for place in places]
                        slots.append((len(triggers) - 1, slot))
                        label = event.labels.get(slot.name, slot.argument.default)
                        true_labels.append(slot.labels.get(label, -1))
                        facts.append((len(triggers) - 1, slot.facts.get(label, event.type)))
            pairs += self._pairs(numbered)

        true_links = torch.zeros(len(slots), *size)
        true_links[*_integers(links, 3).T] = 1
        true_facts = torch.zeros(len(triggers), len(layout.fact_types))
        true_facts[*_integers(facts, 2).T] = 1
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
            true_pairs=_integers(pairs, 3),
            labelled=possible_labels.any(1),
            possible_labels=possible_labels,
            true_labels=torch.tensor(true_labels, dtype=torch.long),
            true_facts=true_facts,
            placed=torch.tensor(placed, dtype=torch.bool),
            unmarked=torch.from_numpy(unmarked),
        )

    def _pairs(self, numbered: Sequence[tuple[int, WordEvent]]) -> Iterator[tuple[int, int, int]]:
        numbers = {(event.type, event.trigger): number for number, event in numbered}
        for source, event in numbered:
            for pointer in event.pointers:
                if (target := numbers.get((pointer.type, pointer.trigger))) is not None:
                    yield source, target, pointer.link
                    if self.layout.symmetric[pointer.link]:
                        yield target, source, pointer.link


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
