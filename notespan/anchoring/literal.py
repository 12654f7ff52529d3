"""Finds a quote that has the note's own letters: exact, or the same but for case, spacing and punctuation."""

import re
from itertools import pairwise

from notespan.anchoring.folding import FoldedText, blank, fold, occurrences
from notespan.anchoring.matches import (
    ABSENT,
    CHANGED,
    PARTIAL,
    Candidate,
    Unplaced,
    changed_by_punctuation,
    is_whole,
)
from notespan.anchoring.meaning import THOUSANDS_COMMA

_DIGITS = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*")
_NEGATING_WHEN_JOINED = ("a", "an", "in", "not")  # "a typical" and "atypical"; "not able" and "notable"


def find_literal(note: FoldedText, quote: str) -> list[Candidate] | Unplaced:
    """Each whole-word match, in order, or why there is none."""
    stored = note.stored
    found = []
    refusal = ABSENT
    folded = fold(quote)
    blanked = blank(folded)
    if not (letters := blanked.replace(" ", "")):
        bounds = [(start, start + len(quote)) for start in occurrences(quote, stored)]
        return [Candidate(*pair, "exact", 0) for pair in bounds if is_whole(stored, *pair)] or ABSENT
    opening, closing = folded[: len(blanked) - len(blanked.lstrip())], folded[len(blanked.rstrip()) :]

    for first, last in note.find(letters):
        start, end = note.stored_bounds(
            first - len(opening) * note.text.endswith(opening, 0, first),
            last + len(closing) * note.text.startswith(closing, last),
        )
        if not is_whole(stored, start, end):
            if note.text[first:last] in folded:
                refusal = PARTIAL
        elif stored[start:end] == quote:
            found.append(Candidate(start, end, "exact", 0))
        elif blank(fold(stored[start:end])).replace(" ", "") != letters:  # Half of "ß" or of a ligature.
            refusal = PARTIAL
        elif change := _change(folded, note.text, first, last):
            refusal = change
        else:
            found.append(Candidate(start, end, "normalized", 1))
    return found or refusal


def _change(quote: str, text: str, start: int, end: int) -> Unplaced | None:
    """How spacing or punctuation alone makes the quote say something other than `text[start:end]`."""
    written = text[start:end]
    if quote == written:
        return None
    if _digits(quote) != _digits(written):
        return CHANGED["number"]
    if _joins_negation(quote, written) or _joins_negation(written, quote):
        return CHANGED["negation"]
    return changed_by_punctuation(quote, text, start, end)


def _digits(text: str) -> list[str]:
    return [number.replace(",", ".") for number in _DIGITS.findall(THOUSANDS_COMMA.sub("", text))]


def _joins_negation(apart: str, joined: str) -> bool:
    return any(
        first in _NEGATING_WHEN_JOINED and len(first + second) >= 7 and first + second in joined
        for first, second in pairwise(apart.split())
    )
