"""A note's text as models see it, and its natural boundaries."""

import re
from bisect import bisect_left, bisect_right

from notespan.model import Match, Span

_INVISIBLE = re.compile(r"[\r\ufeff\u200b\u00ad\x00](?:(?<!\r)|(?=\n))")  # a CR only before an LF

_ABBREVIATIONS = ("dr|mr|ms|st|vs", r"mrs|e\.g|i\.e|y\.o|p\.o", r"[bqt]\.i\.d", "approx")  # By length.
# One class of characters comes first, because `re` skips quickly to such a start.
_SENTENCE_END = re.compile(
    r"[.!?。！？\n\r\f\u2028\u2029](?:(?<=[。！？])[。！？]*|(?<=\r)\n?|(?<=\s)|(?<![.!?]{2})(?<=[.!?])(?:"
    + "".join(rf"(?<!(?<![\w/])(?i:{words})\.)" for words in _ABBREVIATIONS)
    + r"|(?=\S))[.!?]*+[\"')\]”’]*+(?=\s))"
)

# Best first: a section's end, a sentence's end at a line's end, any line or sentence, a clause, a word.
_BOUNDARIES = [
    re.compile(pattern)
    for pattern in (r"(?<!:)\n\s*\n", r"[.!?] *\n", r"(?<![:\s]) *\n|[.!?]\s+|[。！？]", r"[;,]\s+", r"\s+")
]
Bounds = tuple[int, int]
ITEM_NUMBER = re.compile(r"\d\d?[.)] +")
_LONGEST = 600
_LEADS_ON = re.compile(r"(?:,|\b(?:of|no|not|or|and|for|any|denies|without))\Z", re.IGNORECASE)


class CleanText:
    """A note without the characters that depend on how it was saved, and the way back to its offsets."""

    def __init__(self, stored: str, shown: str | None = None) -> None:
        """`shown` is the note with some characters replaced, one for one. A NUL hides its character."""
        shown = stored if shown is None else shown
        self.stored = stored
        self.text = _INVISIBLE.sub("", shown).replace("\r", "\n")
        self._gaps = [found.start() - before for before, found in enumerate(_INVISIBLE.finditer(shown))]

    def span(self, start: int, end: int, match: Match = "exact") -> Span:
        """The stored note's span for `self.text[start:end]`."""
        start += bisect_right(self._gaps, start)
        end += bisect_right(self._gaps, end - 1)
        return Span(start=start, end=end, text=self.stored[start:end], match=match)

    def offset(self, stored: int) -> int:
        """Where an offset of the stored note is in `self.text`."""
        return stored - bisect_left(range(len(self._gaps)), stored, key=lambda n: self._gaps[n] + n)


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable_line(text: str) -> str:
    """For what a model wrote, which may hold control characters."""
    return one_line("".join(letter if letter.isprintable() else " " for letter in text))


def sentence_ends(text: str) -> list[int]:
    """The offset after each full stop or line break that ends a sentence."""
    return [found.end() for found in _SENTENCE_END.finditer(text)]


def sentences(text: str) -> list[tuple[int, int]]:
    """The bounds of each sentence or line, without the white space around it."""
    ends = sentence_ends(text)
    bounds = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if length := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            bounds.append((start, start + length))
    return bounds


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds widened so that they cut no word. Scripts without case have no spaces to widen to."""

    def inside_word(at: int) -> bool:
        return 0 < at < len(text) and all(
            letter.lower() != letter.upper() for letter in text[at - 1 : at + 1]
        )

    while inside_word(start):
        start -= 1
    while inside_word(end):
        end += 1
    return start, end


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


def statements(text: str) -> list[Bounds]:
    """The bounds of each sentence. Unlike a line, one goes on where the text was merely wrapped."""
    joined: list[Bounds] = []
    for start, end in sentences(text):
        if joined and end - joined[-1][0] <= _LONGEST and _is_wrapped(text, *joined[-1], start):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined


def _is_wrapped(text: str, first: int, end: int, start: int) -> bool:
    if ITEM_NUMBER.fullmatch(text, first, start) and "\n" not in text[end:start]:
        return True
    if text[end - 1] in ".!?:。！？" or text.count("\n", end, start) != 1:
        return False
    return text[start].islower() or _LEADS_ON.search(text, max(0, end - 8), end) is not None


def covering(bounds: list[Bounds], start: int, end: int) -> range:
    """The positions in `bounds` of the statements that `start:end` touches."""
    return range(bisect_right(bounds, start, key=lambda it: it[1]), bisect_right(bounds, (end,)))
