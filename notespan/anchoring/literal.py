"""Finds a quote that has the note's own letters: exact, or the same but for case, spacing and punctuation."""

import re
from itertools import pairwise

from notespan.anchoring.folding import FoldedText, blank, fold, margins, occurrences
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
    if not (chunks := blank(folded).split()):
        bounds = [(start, start + len(quote)) for start in occurrences(quote, stored)]
        return [Candidate(*pair, "exact", 0) for pair in bounds if is_whole(stored, *pair)] or ABSENT
    opening, closing = margins(folded)

    for first, last in note.find(chunks):
        start, end = note.stored_bounds(*note.widened(first, last, opening, closing))
        # "smoker" is a word of "non-smoker", but one that stands free is a better match.
        prefixed = note.text.endswith(("non-", "non ", "ex-"), 0, first)
        if not is_whole(stored, start, end):
            if note.text[first:last] in folded:
                refusal = PARTIAL
        elif stored[start:end] == quote:
            found.append(Candidate(start, end, "exact", 2 * prefixed))
        elif "".join(blank(fold(stored[start:end])).split()) != "".join(
            chunks
        ):  # Half of "ß" or of a ligature.
            refusal = PARTIAL
        elif change := _change(folded, note.text, first, last):
            refusal = change
        else:
            found.append(Candidate(start, end, "normalized", 1 + 2 * prefixed))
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
