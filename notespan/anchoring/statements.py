"""A text's sentences as they are meant, and the words that carry their content."""

import re
from bisect import bisect_right
from functools import lru_cache

from notespan.anchoring.folding import fold
from notespan.anchoring.meaning import words
from notespan.text import sentences

Bounds = tuple[int, int]

_FILLERS = (
    "a an the and or but of to in on at by for from with as is are was were be been being am has have had"
    " do does did can will would should may i you he she it we they me him her his its my your their our"
    " this that these those there any all some also so if then than now still again very s t m d ve re ll"
    " patient pt doctor what when how which who ever about up down into after before since per known history"
)
FILLERS = frozenset(_FILLERS.split())
ITEM_NUMBER = re.compile(r"\d\d?[.)] +")
_LONGEST = 600
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ers?|ies|ic|es|e|s|y)$")
_LEADS_ON = re.compile(r"(?:,|\b(?:of|no|not|or|and|for|any|denies|without))\Z", re.IGNORECASE)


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


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Rough, but the same for "smoker", "smokes" and "smoking"."""
    return _ENDING.sub("", word)[:8]


def content(text: str) -> set[str]:
    """The stems of the words that are more than grammar, with the numbers and sides."""
    return {
        stem(word.key) for word in words(fold(text)) if word.kind != "negation" and word.key not in FILLERS
    }
