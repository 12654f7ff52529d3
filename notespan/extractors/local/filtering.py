"""The sentence filter: which stretches of a note can hold an event.

A linear model scores each word as a trigger, from its letters, its meaning and its two neighbours. One likely
word keeps its sentence, however much else that sentence says. Features are hashed, so the file holds no word
of the notes that it was fitted on.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notespan.extractors.local.words import Bounds, Floats, Vocabulary
from notespan.text import sentences

FEATURES = 1 << 18
TERM = re.compile(r"[^\W\d_]+")

_HEADING = re.compile(r"[^\n:.,]{2,40}:|[^\n:.,a-z]{4,40}\Z")
_WRAPPED_LINE = 50
_SHORT = 45
_ANSWERS = 6
_HEADING_REACH = 6


class FilterWeights(NamedTuple):
    hashed: Floats
    tokens: Floats
    """What each token's embedding adds, which carries over to words that the gold never had."""
    threshold: Floats


def own_features(term: str) -> list[int]:
    marked = f"<{term[:30]}>"
    grams = [marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)]
    return [_hashed(feature) for feature in (f"={term}", *grams)]


def neighbour_features(terms: Sequence[str], index: int) -> list[int]:
    before, after = terms[index - 1] if index else "", "".join(terms[index + 1 : index + 2])
    return [_hashed(f"{before} ={terms[index]}"), _hashed(f"={terms[index]} {after}")]


def _hashed(feature: str) -> int:
    return zlib.crc32(feature.encode()) % FEATURES


class SentenceFilter:
    def __init__(self, weights: FilterWeights, vocabulary: Vocabulary) -> None:
        self._weights = weights
        self._vocabulary = vocabulary
        self._margin = lru_cache(maxsize=1 << 17)(self._own_margin)

    @classmethod
    def load(cls, path: Path, vocabulary: Vocabulary) -> "SentenceFilter":
        with np.load(path) as stored:
            weights = FilterWeights(*(stored[name].astype(np.float32) for name in FilterWeights._fields))
        return cls(weights, vocabulary)

    def keep(self, text: str) -> list[Bounds]:
        """The bounds of the stretches worth reading, in order, each with its heading and its answers."""
        units = list(statements(text))
        pieces: list[Bounds] = []
        for index, (start, end) in enumerate(units):
            if self._may_hold_trigger(TERM.findall(text[start:end].lower())):
                pieces += _with_context(text, units, index)
        return _joined(text, pieces)

    def _may_hold_trigger(self, terms: list[str]) -> bool:
        margins = list(map(self._margin, terms))
        return max(margins, default=-1) >= 0 and any(
            margin >= 0 and margin + self._weights.hashed[neighbour_features(terms, index)].sum() >= 0
            for index, margin in enumerate(margins)
        )

    def _own_margin(self, term: str) -> float:
        hashed, tokens, threshold = self._weights
        meaning = tokens[self._vocabulary.tokens(f" {term}")]
        return float(hashed[own_features(term)].sum() + meaning.sum() / len(meaning) - threshold)


def statements(text: str) -> Iterator[Bounds]:
    """Sentences and lines, with a sentence that was wrapped over several lines put together again."""
    opened = None
    for start, end in sentences(text):
        opened = start if opened is None else opened
        if text[end - 1] in ".!?:" or "\n" in text[max(0, end - _WRAPPED_LINE) : end]:
            yield opened, end
            opened = None
    if opened is not None:
        yield opened, end


def _with_context(text: str, units: Sequence[Bounds], index: int) -> Iterator[Bounds]:
    for start, end in reversed(units[max(0, index - _HEADING_REACH) : index + 1]):
        if heading := _HEADING.match(text, start, end):
            yield heading.span()
            break
    yield units[index]
    for before, (start, end) in zip(
        units[index : index + _ANSWERS], units[index + 1 : index + 1 + _ANSWERS], strict=False
    ):
        if end - start > _SHORT and text[before[1] - 1] not in ":?":
            break
        yield start, end


def _joined(text: str, pieces: list[Bounds]) -> list[Bounds]:
    joined: list[Bounds] = []
    for start, end in sorted(pieces):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
