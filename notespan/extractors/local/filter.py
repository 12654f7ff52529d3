"""The sentence filter: which stretches of a note can hold an event.

Two linear models score each word, from its letters and its embedding. One says how much it looks like a
trigger, and the other what it says about the sentence around it. A sentence is kept for a clear trigger,
or for a possible one in the right company. Features are hashed, so the file lists no word of the notes.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notespan.extractors.local.words import Floats, Vocabulary
from notespan.text import Bounds, statements

FEATURES = 1 << 17
TERM = re.compile(r"[^\W\d_]+|\d+")

_LABEL = re.compile(r"[^\n:.,]{2,40}:")
_TITLE = re.compile(
    r"[^\n:.,]{2,40}:|[^\n:.,a-z\d]{4,40}|[A-Z][a-z]+(?: +(?:[A-Z][A-Za-z]+|and|of|&)){1,5}|[A-Z][a-z]+ h\w+"
)
_LABEL_REACH, _TITLE_REACH = 6, 14
_WRAPPED_LINE = 50
_ANSWER_LENGTH = 45
_ANSWERS, _REMARKS = 6, 2


class Passage(NamedTuple):
    """Text that is read together, and apart from the rest of its note."""

    headings: list[Bounds]
    """What it stands under. They are only context."""
    body: Bounds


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

    def passages(self, text: str) -> list[Passage]:
        """Each run of statements that are worth reading, with their questions and answers."""
        units = statements(text)
        runs: list[range] = []
        for index, (start, end) in enumerate(units):
            if self._may_hold_trigger(TERM.findall(text[start:end].lower())):
                run = _with_question_and_answers(text, units, index)
                if runs and run.start <= runs[-1].stop:
                    run = range(runs[-1].start, max(runs.pop().stop, run.stop))
                runs.append(run)
        return [
            Passage(_headings(text, units, run.start), (units[run.start][0], units[run[-1]][1]))
            for run in runs
        ]

    def keep(self, text: str) -> list[Bounds]:
        """The bounds of all that the passages hold, in order."""
        return _joined(text, [it for headings, body in self.passages(text) for it in (*headings, body)])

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


def _with_question_and_answers(text: str, units: Sequence[Bounds], index: int) -> range:
    """A statement, the question or title just before it, and the answers or short remarks that follow."""
    last, remarks = index, 0
    for before, (start, end) in pairwise(units[index : index + 1 + _ANSWERS]):
        remarks += text[before[1] - 1] == "."
        if not _leads_on(text, before, start) and (
            end - start > _ANSWER_LENGTH or remarks > _REMARKS or text.count("\n", before[1], start) > 1
        ):
            break
        last += 1
    return range(index - (index > 0 and _leads_on(text, units[index - 1], units[index][0])), last + 1)


def _leads_on(text: str, unit: Bounds, following: int) -> bool:
    """A question, a label, or a full line that may have been wrapped before a number or a capital."""
    start, end = unit
    wrapped = end - start >= _WRAPPED_LINE and text[end - 1].isalpha() and following - end == 1
    return text[end - 1] in ":?" or (wrapped and text[following].isalnum())


def _headings(text: str, units: Sequence[Bounds], index: int) -> list[Bounds]:
    """The title of the section, and the label of the paragraph, in which a statement stands."""
    found: list[Bounds] = []
    if _TITLE.fullmatch(text, *units[index]):
        return found
    labelled = _LABEL.match(text, *units[index]) is not None
    for above in range(index - 1, max(index - _TITLE_REACH, 0) - 1, -1):
        start, end = units[above]
        if _TITLE.fullmatch(text, start, end):
            # A table's column names stand between its title and its rows.
            second = above > 0 and _TITLE.fullmatch(text, *units[above - 1])
            return [(units[above - 1][0] if second else start, end), *found]
        label = _LABEL.match(text, start, end)
        if label and not labelled and index - above <= _LABEL_REACH:
            found, labelled = [label.span()], True
        elif label and label[0].isupper() and len(label[0]) > 8:
            return [label.span(), *found]
        if labelled and text.count("\n", end, units[above + 1][0]) > 1:
            break
    return found


def _joined(text: str, pieces: list[Bounds]) -> list[Bounds]:
    joined: list[Bounds] = []
    for start, end in sorted(pieces):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
