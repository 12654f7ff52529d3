"""Seeing a value whole where a line's end or wide spacing falls inside it."""

import re
from bisect import bisect_left
from collections.abc import Callable

Bounds = tuple[int, int]

_REACH = 60
_ODD_GAP = re.compile(r"\s(?:\s+|(?<! ))")
_NO_BREAK = ("\xa0", "\u2009", "\u202f")
_JOINER = r"(?i:(?<![a-z])(?:x|by|to|or|and|per|than|least|before|after)(?![a-z])|[×/<>≤≥]=?)"
_LEFT_OPEN = re.compile(rf"{_JOINER}\Z")
_GOES_ON = re.compile(rf"(?![A-Z][a-z]){_JOINER}")
_IN_RANGE = re.compile(r"(?<=\d[-–])[ \r]*\n *\d")


def unwrapped(widen: Callable[[str, int, int], Bounds], text: str, start: int, end: int) -> Bounds:
    """What `widen` makes of the bounds, if "4 x" and "2 cm" stood on one line with one space between."""
    first, last = max(0, start - _REACH), min(len(text), end + _REACH)
    joined, places, done = "", list[int](), first
    for gap in _ODD_GAP.finditer(text, first, last):
        if (spacing := _spacing(gap)) is not None:
            joined += text[done : gap.start()] + spacing
            places += range(done, gap.start() + len(spacing))
            done = gap.end()
    if done == first:
        return widen(text, start, end)
    places += range(done, last)
    inner = bisect_left(places, start), bisect_left(places, end)
    low, high = widen(joined + text[done:last], *inner)
    return places[low] if low < inner[0] else start, places[high - 1] + 1 if high > inner[1] else end


def _spacing(gap: re.Match[str]) -> str | None:
    """What the gap stands for inside a value. None if it may part two entries of a form."""
    text, (start, end) = gap.string, gap.span()
    if _IN_RANGE.match(text, start):
        return ""
    is_joined = _LEFT_OPEN.search(text, max(0, start - 6), start) or _GOES_ON.match(text, end)
    return " " if is_joined or gap[0] in _NO_BREAK else None
