"""Text as the span model reads it: whole words, their tokens, and windows of a size that it can take."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from notespan.text import Bounds, sentence_ends

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

LINE_BREAK = "\n"
GAP = "\r"
"""Stands for text that was left out. It reads as a line break, but no span can cross it."""

CORE_TOKENS = 128
MARGIN_TOKENS = 32
_TOKENS_A_WORD = 8

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
# Letters, digits and punctuation part ways, so that "1ppd" and "-EtOH" are two words each.
_WORD = re.compile(rf"\n\s*|(?:[^\W\d_{_IDEOGRAPHS}][\u0300-\u036f]*)+|\d+|[{_IDEOGRAPHS}]|(\S)\1*")


def split_words(text: str, stretches: Iterable[Bounds]) -> tuple[list[str], list[Bounds]]:
    """The words of these stretches, each with a space before it if it has one, and their bounds."""
    words: list[str] = []
    bounds: list[Bounds] = []
    for stretch in stretches:
        if words:
            words.append(GAP)
            bounds.append((bounds[-1][1], stretch[0]))
        for found in _WORD.finditer(text, *stretch):
            start = found.start()
            if text[start] != "\n":
                words.append(f" {found[0]}" if not start or text[start - 1].isspace() else found[0])
            elif words:
                words.append(LINE_BREAK)
            else:
                continue
            bounds.append(found.span())
    if words[-1:] == [LINE_BREAK]:
        return words[:-1], bounds[:-1]
    return words, bounds


def sentence_starts(words: Sequence[str]) -> list[int]:
    """The first word of each sentence or line but the first."""
    offsets = list(accumulate(map(len, words)))
    following = {bisect_left(offsets, end) + 1 for end in sentence_ends("".join(words))}
    return sorted(index for index in following if index < len(words) and not words[index].isspace())


def sentence_numbers(words: Sequence[str]) -> Integers:
    return np.searchsorted(sentence_starts(words), np.arange(len(words)), side="right").astype(np.int64)


class Window(NamedTuple):
    """Words that are read together. Each word is in the core of one window; the rest is context."""

    start: int
    end: int
    core: range
    """Counted from `start`."""


class Encoded(NamedTuple):
    """The network's view of a window."""

    tokens: Integers
    edges: Integers
    """Each word's first and last token."""
    sentences: Integers
    """Each word's sentence number."""
    allowed: NDArray[np.bool_]
    """By first word and number of further words: whether that can be a span."""


class Vocabulary:
    """Tokenizes word by word, so that no token straddles two words and each word is looked up once."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.tokens = lru_cache(maxsize=1 << 16)(self._tokens)
        framed = tokenizer.encode("a")
        opening = framed.special_tokens_mask.index(0)
        closing = opening + framed.special_tokens_mask.count(0)
        self._opening, self._closing = framed.ids[:opening], framed.ids[closing:]

    def _tokens(self, word: str) -> list[int]:
        # Tokenizers drop line breaks, which carry a form's layout, and refuse lone surrogates.
        visible = " ¶" if word.isspace() else word[:40].encode(errors="replace").decode()
        ids: list[int] = self.tokenizer.encode(visible, add_special_tokens=False).ids
        return ids[:_TOKENS_A_WORD] or self._tokens("?")

    def windows(self, words: Sequence[str]) -> Iterator[Window]:
        """Windows that cover the words, cut at a gap or else between sentences where that is possible."""
        before = [0, *accumulate(len(self.tokens(word)) for word in words)]
        sentences = [0, *sentence_starts(words)]
        stretches = [0, *(index + 1 for index, word in enumerate(words) if word == GAP), len(words)]
        first = 0
        while first < len(words):
            start = bisect_left(before, before[first] - MARGIN_TOKENS)
            # Beyond a gap, only what fits whole is context: a heading, most often.
            if (whole := stretches[bisect_left(stretches, start)]) <= first:
                start = whole
            most = bisect_right(before, before[start] + CORE_TOKENS + 2 * MARGIN_TOKENS) - 1
            last = end = stretches[bisect_right(stretches, most) - 1]
            if last < len(words) and last <= (first + most) // 2:
                last = bisect_right(before, before[first] + CORE_TOKENS) - 1
                if (sentence := sentences[bisect_right(sentences, last) - 1]) > (first + last) // 2:
                    last = sentence
                end = bisect_right(before, before[last] + MARGIN_TOKENS) - 1
            yield Window(start, end, range(first - start, last - start))
            first = last

    def encode(self, words: Sequence[str], longest_span: int) -> Encoded:
        tokens = [self.tokens(word) for word in words]
        before = np.array([*accumulate(map(len, tokens), initial=len(self._opening))], np.int64)
        padded = [*words, *[GAP] * longest_span]
        visible = np.array([not word.isspace() for word in padded])
        gaps = np.cumsum([word == GAP for word in padded])
        first = np.arange(len(words))[:, None]
        last = first + np.arange(longest_span)
        return Encoded(
            tokens=np.array([*self._opening, *chain.from_iterable(tokens), *self._closing], np.int64),
            edges=np.stack([before[:-1], before[1:] - 1], axis=1),
            sentences=sentence_numbers(words),
            allowed=visible[first] & visible[last] & (gaps[first] == gaps[last]),
        )
