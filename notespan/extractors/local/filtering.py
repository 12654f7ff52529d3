"""The sentence filter: which stretches of a note can hold an event.

Two linear models score each word, from its letters and its embedding. One says how much it looks like a
trigger, and the other what it says about the sentence around it. A sentence is kept for a clear trigger,
or for a possible one in the right company. Features are hashed, so the file lists no word of the notes.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notespan.extractors.local.words import Bounds, Floats, Vocabulary
from notespan.text import sentences

FEATURES = 1 << 17
TERM = re.compile(r"[^\W\d_]+|\d+")

_HEADING = re.compile(r"[^\n:.,]{2,40}:|[^\n:.,a-z]{4,40}\Z")
_HEADING_REACH = 6
_WRAPPED_LINE = 50
_ANSWER_LENGTH = 45
_ANSWERS = 6


class FilterWeights(NamedTuple):
    letters: Floats
    """As a trigger, for each of `letter_features`."""
    terms: Floats
    """As company, for each `hashed` term."""
    tokens: Floats
    """As a trigger and as company, for each token. These carry over to words that the gold never had."""
    threshold: Floats


def letter_features(term: str) -> list[int]:
    marked = f"<{term[:30]}>"
    grams = [marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)]
    return [hashed(feature) for feature in (f"={term}", *grams)]


def hashed(feature: str) -> int:
    return zlib.crc32(feature.encode()) % FEATURES


class SentenceFilter:
    def __init__(self, weights: FilterWeights, vocabulary: Vocabulary) -> None:
        self._weights = weights
        self._vocabulary = vocabulary
        self.scores = lru_cache(maxsize=1 << 17)(self._scores)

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
        if not terms:
            return False
        triggers, company = zip(*map(self.scores, terms), strict=True)
        best = max(triggers)
        return bool(best >= 0 or best + sum(company) >= float(self._weights.threshold))

    def _scores(self, term: str) -> tuple[float, float]:
        """A term's log odds as a trigger, and what it adds to those of its sentence."""
        letters, terms, tokens, _ = self._weights
        ids = self._vocabulary.tokens(f" {term}")
        trigger, company = tokens[ids].sum(0) / len(ids)
        return float(trigger + letters[letter_features(term)].sum()), float(company + terms[hashed(term)])


def statements(text: str) -> Iterator[Bounds]:
    """Sentences and lines, with a sentence that was wrapped over several lines put together again."""
    opened = None
    for (start, end), (following, _) in pairwise([*sentences(text), (len(text), 0)]):
        opened = start if opened is None else opened
        long_line = end >= _WRAPPED_LINE and "\n" not in text[end - _WRAPPED_LINE : end]
        if text[end - 1] in ".!?:" or not long_line or not text[following : following + 1].isalnum():
            yield opened, end
            opened = None


def _with_context(text: str, units: Sequence[Bounds], index: int) -> Iterator[Bounds]:
    """A statement, the heading that it stands under, and the answers or short remarks that follow it."""
    for start, end in reversed(units[max(0, index - _HEADING_REACH) : index + 1]):
        if heading := _HEADING.match(text, start, end):
            yield heading.span()
            break
    yield units[index]
    for (_, before), (start, end) in pairwise(units[index : index + 1 + _ANSWERS]):
        if text[before - 1] not in ":?" and (
            end - start > _ANSWER_LENGTH or text.count("\n", before, start) > 1
        ):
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
