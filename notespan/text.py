"""A note's text as models see it, and its natural boundaries."""

import re
from bisect import bisect_right

from notespan.model import Match, Span

_INVISIBLE = re.compile(r"\r(?=\n)|[\ufeff\u200b\u00ad\x00]")

_SENTENCE_END = re.compile(r"[.!?]+[\"')\]”’]*(?=\s)|[。！？]+|[\n\r\f\u2028\u2029]")
_ABBREVIATION = re.compile(r"(?<![\w/])(?:dr|mr|mrs|ms|st|vs|approx|e\.g|i\.e|y\.o|p\.o|[bqt]\.i\.d)\Z", re.I)

# Best first: a section's end, a sentence's end at a line's end, any line or sentence, a clause, a word.
_BOUNDARIES = [
    re.compile(pattern)
    for pattern in (r"(?<!:)\n\s*\n", r"[.!?] *\n", r"(?<![:\s]) *\n|[.!?]\s+|[。！？]", r"[;,]\s+", r"\s+")
]


class CleanText:
    """A note without the characters that depend on how it was saved, and the way back to its offsets."""

    def __init__(self, stored: str) -> None:
        self.stored = stored
        self.text = _INVISIBLE.sub("", stored).replace("\r", "\n")
        self._gaps = [found.start() - before for before, found in enumerate(_INVISIBLE.finditer(stored))]

    def span(self, start: int, end: int, match: Match = "exact") -> Span:
        """The stored note's span for `self.text[start:end]`."""
        start += bisect_right(self._gaps, start)
        end += bisect_right(self._gaps, end - 1)
        return Span(start=start, end=end, text=self.stored[start:end], match=match)


def sentences(text: str) -> list[tuple[int, int]]:
    """The bounds of each sentence or line, without the white space around it."""
    ends = [
        found.end()
        for found in _SENTENCE_END.finditer(text)
        if found[0] != "." or not _ABBREVIATION.search(text, max(0, found.start() - 6), found.start())
    ]
    bounds = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if length := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            bounds.append((start, start + length))
    return bounds


def split(text: str, limit: int) -> list[tuple[int, int]]:
    """Bounds of pieces of at most `limit` characters that cover the text, cut at the best boundaries."""
    bounds = []
    start = 0
    while len(text) - start > limit:
        end = _best_cut(text, start + limit // 3, start + limit)
        bounds.append((start, end))
        start = end
    return [*bounds, (start, len(text))]


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for boundary in _BOUNDARIES:
        if cuts := [found.end() for found in boundary.finditer(text, earliest, latest)]:
            return cuts[-1]
    return latest
