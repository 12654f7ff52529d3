"""The matches that have a quote's own letters, and the checks that every match must pass."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from notespan.anchoring.folded_text import (
    UNSPACED,
    FoldedText,
    blank,
    fold,
    is_word_character,
    margins,
    occurrences,
)
from notespan.anchoring.words import CHINESE_NUMERALS, TENS, THOUSANDS_COMMA, Kind, negations
from notespan.model import Match

_DIGITS = re.compile(r"(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*")
_NEGATING_WHEN_JOINED = ("a", "an", "in", "not")  # "a typical" and "atypical"; "not able" and "notable"


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A quote that has no place in the note."""

    reason: str
    """A fixed phrase, which holds no text of the note or the quote."""


EMPTY = Unplaced("empty")
ABSENT = Unplaced("not in the note")
PARTIAL = Unplaced("only part of a word or number")
CHANGED_SIGN = Unplaced("changes a sign")
CHANGED: dict[Kind, Unplaced] = {
    "number": Unplaced("changes a number"),
    "negation": Unplaced("adds or drops a negation"),
    "side": Unplaced("changes a side"),
}


class Candidate(NamedTuple):
    """One place where a quote could stand."""

    start: int
    end: int
    match: Match
    drift: int
    """0 for the quote itself, and more the more the note's words differ from it."""
    refusal: str = ""
    """Set on words that the quote misstates. They compete for it, lest it stray to a far look-alike."""


_UNSPACED = re.compile(f"[{UNSPACED}]")
_AT = "\ue000"  # Stands for the edge in the patterns below.
_INSIDE_WORD = re.compile(
    rf"""\d{_AT}[.,]\d | \d[.,]{_AT}\d | (?<![\w.])\.{_AT}\d           # 0.5 and 1,000
    | (?<!\d)\d\d?(?:{_AT}[/:]|[/:]{_AT})\d\d?(?!\d)  # 1/2 and 10:30
    | (?:{TENS})(?:{_AT}-|-{_AT})(?:one|two|three|four|five|six|seven|eight|nine)\b
    | [{CHINESE_NUMERALS}]{_AT}[{CHINESE_NUMERALS}]
    | n{_AT}'t\b | n'{_AT}t\b | \bw{_AT}/o\b | \bw/{_AT}o\b""",
    re.VERBOSE,
)
_INSIDE_RANGE = re.compile(r"(?<=\d)[-‐-—−/]\.?\d|(?<=\d[-‐-—−/])\.?\d")
_BARE_NUMBER = re.compile(r"[\d.]+|\W")
# A number parts from its unit ("1ppd", "x3") and from a whole word, but not from a code ("B12", "A1c").
_BESIDE_NUMBER = re.compile(rf"(?:[^\W\d]{{4}}|\bx)(?:{_AT}\d|\d+{_AT}[^\W\d])|(?<!\w)\d+{_AT}[^\W\d]")
_CONTEXT = 10
# Where a word that was run together comes apart. Digits stay with the letters before them, as in "B12".
_SEAM = re.compile(
    r"""(?<=\d)(?=[A-Za-z])                                    # pT1|N2
    | (?:(?<=[a-z])|(?<=[A-Z]X))(?=[A-Z][\dXx](?![a-z]{2}))    # p|T1a|NX|M0, where X stands for a digit
    | (?<=[a-z]{3})(?<![Nn]on)(?=[A-Z])                        # smoker|Denies
    | (?<=[A-Za-z]{2}[A-HJ-UWYZ])(?=(?:I{1,3}|IV|VI{0,3})[a-c]?\b)  # ASA|II""",
    re.VERBOSE,
)
_BEFORE_DIGITS = re.compile(r"(?<=[A-Za-z])\d")

_CLOSED = re.compile(r"(?:[:?]\s*(\w+) *[\r\n,]|\b(\w+)[.;!]\s)(?=\s*(\w))")
_SIGN = re.compile(r"[<>]=?|\+(?<!\+\+)|\(-\)|(?<=\d)/(?=\d)|(?<![^\s(=:])(?<!\d )-(?=\.?\d)")
_IN_WORD_OR_BREAK = re.compile(r"[\w\r\n]")
_NEGATIVE_MARK = re.compile(r"\A\W*-|-\W*\Z")


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` cuts no word or number. One end of a range is whole only by itself."""
    if _is_edge(text, start) and _is_edge(text, end):
        cuts_range = _INSIDE_RANGE.match(text, start) or _INSIDE_RANGE.match(text, end)
        return not cuts_range or _BARE_NUMBER.fullmatch(text, start, end) is not None
    return False


def is_quotable(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is whole, or cuts words only at their seams, as "pT1" does in "pT1N2"."""
    if _INSIDE_RANGE.match(text, start) or _INSIDE_RANGE.match(text, end):
        return is_whole(text, start, end)
    return bool(
        (_is_edge(text, start) or _SEAM.match(text, start))
        and (_is_edge(text, end) or _SEAM.match(text, end) or _BEFORE_DIGITS.match(text, end))
    )


def _is_edge(text: str, offset: int) -> bool:
    sides = text[offset - 1 : offset + 1]
    if len(sides) < 2 or " " in sides:
        return True
    if sides.isascii() and (sides.isalpha() or (sides[0].isalpha() and sides[1] in ".,:;\r\n")):
        return not sides[1].isalpha()
    if sides.isnumeric() or (unicodedata.category(sides[1])[0] == "M" and is_word_character(sides[0])):
        return False
    before, after = fold(text[max(0, offset - _CONTEXT) : offset]), fold(text[offset : offset + _CONTEXT])
    if not before or not after:
        return True
    around = before + _AT + after
    if _INSIDE_WORD.search(around):
        return False
    if is_word_character(before[-1]) and is_word_character(after[0]):
        return bool(_UNSPACED.search(before[-1] + after[0]) or _BESIDE_NUMBER.search(around))
    return True


def changed_by_punctuation(quote: str, text: str, start: int, end: int) -> Unplaced | None:
    """How a folded quote with the words of `text[start:end]` still says something else, if it does."""
    for found in _CLOSED.finditer(text, max(0, start - 3), end):
        # "no pets" is not in "Stairs: no. Pets: two".
        answer, following = found[1] or found[2], found[3]
        if negations(answer) and re.search(rf"\b{answer} +{following}", quote):
            return CHANGED["negation"]
    return CHANGED_SIGN if _changes_sign(quote, text, start, end) else None


def _changes_sign(quote: str, text: str, start: int, end: int) -> bool:
    """Whether a folded quote and `text[start:end]` differ in a "<", a "+", a tick or the like."""
    lead = _margin(text[max(0, start - 4) : start][::-1])[::-1]
    trail = _margin(text[end : end + 4])
    inner, outer = text[start:end], lead + text[start:end] + trail
    quoted = _SIGN.findall(quote)
    if quoted not in [_SIGN.findall(part) for part in (inner, lead + inner, inner + trail, outer)]:
        return True
    if "+" in lead + trail and "+" not in quote and _NEGATIVE_MARK.search(quote):
        return True
    return not quote.isascii() and any(unicodedata.category(c) == "So" and c not in outer for c in quote)


def _margin(text: str) -> str:
    """The spaces and punctuation at the start of `text`, on its first line."""
    return _IN_WORD_OR_BREAK.split(text, maxsplit=1)[0]


def find_literal(note: FoldedText, quote: str) -> list[Candidate] | Unplaced:
    """Each match that may be quoted, in order, or why there is none."""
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
        cut = not is_whole(stored, start, end)
        joined = cut or note.text.endswith(("non-", "non ", "ex-"), 0, first)
        if cut and not is_quotable(stored, start, end):
            if note.text[first:last] in folded:
                refusal = PARTIAL
        elif stored[start:end] == quote:
            found.append(Candidate(start, end, "exact", 2 * joined))
        elif "".join(blank(fold(stored[start:end])).split()) != "".join(chunks):
            refusal = PARTIAL  # Half of "ß" or of a ligature.
        elif change := _change(folded, note.text, first, last):
            refusal = change
        else:
            found.append(Candidate(start, end, "normalized", 1 + 2 * joined))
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
