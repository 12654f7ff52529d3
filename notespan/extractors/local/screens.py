"""Quick guesses at which sentences may state an event. Their files list no word of the gold."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notespan.extractors.local.words import Floats, Vocabulary

Screen = Callable[[Sequence[Sequence[str]]], Sequence[bool]]
"""From the terms of each sentence, whether it is worth reading."""

_TERM = re.compile(r"[^\W\d_]+|\d+")
_SENTENCES_AT_ONCE = 2000


def terms(sentence: str) -> list[str]:
    return _TERM.findall(sentence.lower())


def load_screen(path: Path, vocabulary: Vocabulary) -> Screen:
    with np.load(path) as stored:
        arrays = {name: stored[name].astype(np.float32) for name in stored}
    if "letters" in arrays:
        return WordScreen(vocabulary, **arrays)
    return PhraseScreen(vocabulary, PhraseWeights(**arrays)) if arrays else _keep_all


def _keep_all(sentences: Sequence[Sequence[str]]) -> list[bool]:
    return list(map(bool, sentences))


class PhraseWeights(NamedTuple):
    tokens: Floats
    """A short vector for each token. It comes from the encoder's, so it serves words that the gold lacks."""
    patterns: Floats
    """What each detector looks for in the token before, the token itself and the token after."""
    biases: Floats
    votes: Floats
    threshold: Floats


class PhraseScreen:
    """Detectors slide over each three tokens, and the strongest response of each votes on the sentence."""

    def __init__(self, vocabulary: Vocabulary, weights: PhraseWeights) -> None:
        self._weights = weights
        self._tokens = lru_cache(maxsize=1 << 17)(lambda term: vocabulary.tokens(f" {term}"))
        # A token's responses are worked out when it is first met. A matrix product for each note would
        # wake the threads of NumPy's BLAS, whose idling costs more than all the rest of the extraction.
        self._responses = np.empty((3, len(weights.tokens), len(weights.votes)), np.float32)
        self._met = np.zeros(len(weights.tokens), np.bool_)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[bool]:
        parts = (
            sentences[at : at + _SENTENCES_AT_ONCE] for at in range(0, len(sentences), _SENTENCES_AT_ONCE)
        )
        scores = chain.from_iterable(map(self.scores, parts))
        threshold = float(self._weights.threshold)
        return [bool(it) and score >= threshold for it, score in zip(sentences, scores, strict=True)]

    def scores(self, sentences: Sequence[Sequence[str]]) -> list[float]:
        tokens, patterns, biases, votes, _ = self._weights
        listed, starts = self.ids(sentences)
        ids = np.array(listed)
        if len(new := np.unique(ids[~self._met[ids]])):
            by_place = patterns.reshape(3, -1, len(votes))
            self._responses[:, new] = np.einsum("ts,psd->ptd", tokens[new], by_place)
            self._met[new] = True
        phrases = self._responses[0, ids[:-2]]
        phrases += self._responses[1, ids[1:-1]]
        phrases += self._responses[2, ids[2:]]
        strongest = np.array([phrases[start:end].max(0) for start, end in pairwise([*starts, len(phrases)])])
        scores: list[float] = ((strongest + biases).clip(0) * votes).sum(1).tolist()
        return scores

    def ids(self, sentences: Sequence[Sequence[str]]) -> tuple[list[int], list[int]]:
        """The tokens of all, and each sentence's first phrase. Two of token 0 keep sentences apart."""
        ids, starts = [0, 0], []
        for sentence in sentences:
            starts.append(len(ids) - 2)
            ids += chain.from_iterable(map(self._tokens, sentence))
            ids += (0, 0)
        return ids, starts


class WordScreen:
    """That of a model of version 1. Each word is scored as a trigger, and as a trigger's company."""

    def __init__(
        self, vocabulary: Vocabulary, letters: Floats, terms: Floats, tokens: Floats, threshold: Floats
    ) -> None:
        self._threshold = float(threshold)

        def hashed(feature: str) -> int:
            return zlib.crc32(feature.encode()) % len(letters)

        @lru_cache(maxsize=1 << 17)
        def scores(term: str) -> tuple[float, float]:
            marked = f"<{term[:30]}>"
            grams = [marked[at : at + size] for size in (3, 4, 5) for at in range(len(marked) - size + 1)]
            spelling = letters[[hashed(feature) for feature in (f"={term}", *grams)]].sum()
            trigger, company = tokens[vocabulary.tokens(f" {term}")].mean(0)
            return float(trigger + spelling), float(company + terms[hashed(term)])

        self._scores = scores

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[bool]:
        return [bool(sentence) and self._may_hold_trigger(sentence) for sentence in sentences]

    def _may_hold_trigger(self, sentence: Sequence[str]) -> bool:
        triggers, company = zip(*map(self._scores, sentence), strict=True)
        return bool(max(triggers) >= 0 or max(triggers) + sum(company) >= self._threshold)
