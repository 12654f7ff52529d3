"""Numbers as English notes write them: in digits or words, as fractions, ranges and bounds."""

import math
import re
import unicodedata
from typing import NamedTuple

from text_to_num import alpha2digit

from notespan.model import Computed, Range

_PLAIN = r"(?:\d+(?:\.\d+)?|\.\d+)"
ABOVE = r">=?|≥|(?:more|greater|longer) than|over|at least|in excess of|upwards of"
BELOW = r"<=?|≤|(?:less|fewer) than|under|at most|up to|no more than"
ABOUT = r"~|about|approx\w*\.?|around|roughly|nearly|almost|some|est\w*\.?"
TENS = r"\b(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
NUMBER = (
    rf"(?:(?<![a-z])(?:{BELOW}|{ABOVE}) ?)?(?:(?<![a-z])(?:{ABOUT}) ?)?(?<![\d./]){_PLAIN}"
    rf"(?: ?(?:-|to|or) ?{_PLAIN})?(?!\.?\d)(?: ?\+|[- ]plus| or more)?"
)
"""A pattern for one number in text that has been through `in_digits`. It has no groups."""

_PARTS = {"half": 2, "halves": 2, "3rd": 3, "3rds": 3, "quarter": 4, "quarters": 4, "4th": 4, "4ths": 4}
_PART = "|".join(_PARTS)
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | {"’": "'", "×": "x"})
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_JOINED_WORDS = re.compile(r"(?<=[a-z])-(?=[a-z])")
_THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d,])")
_FRACTION = re.compile(r"(?<![\d/.])(?:(\d)(?: and |[- ]))?([1-7])[/⁄]([2348])(?![\d/]|\.\d)")
_AND_A_PART = re.compile(rf"\b(\d+|an?)( [a-z]+)? (?:and|&) (?:an? |(\d) )?({_PART}|0\.5)\b")
_A_PART = re.compile(rf"\b(?:(?:an?|([1-3])) ({_PART})|(half|quarter))\b(?: of)?(?: an?\b)?")
_ARTICLE_AFTER_BOUND = re.compile(rf"(?<![a-z])({ABOVE}|{BELOW}) ?an?\b")
_ARTICLE_AFTER_PART = re.compile(r"(?<![\d.])(0?\.\d+)(?: of)? an?\b(?! (?:day|week|month|year))")


class Number(NamedTuple):
    """One value has the same `low` and `high`. A bound is infinite on its open side."""

    low: float
    high: float

    @classmethod
    def of(cls, value: Computed | None) -> "Number | None":
        if isinstance(value, Range):
            return cls(
                -math.inf if value.low is None else value.low, math.inf if value.high is None else value.high
            )
        return cls(value, value) if isinstance(value, int | float) else None

    @property
    def typical(self) -> float | None:
        """The value, the middle of a range, or the 50 of "over 50". "Under 50" could be anything."""
        if self.low == -math.inf:
            return None
        return self.low if self.high == math.inf else (self.low + self.high) / 2

    def times(self, factor: float) -> "Number":
        return Number(self.low * factor, self.high * factor)

    def __str__(self) -> str:
        if self.high == math.inf or self.low == -math.inf:
            return f"over {self.low:g}" if self.high == math.inf else f"under {self.high:g}"
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g} to {self.high:g}"


def in_digits(text: str) -> str:
    """On one line and in lower case, with each number as a decimal. "A pack and a half" is "1.5 pack"."""
    text = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
    text = _JOINED_WORDS.sub(" ", " ".join(text.lower().translate(_DASHES).split()))
    text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
    text = alpha2digit(text.replace("a hundred", "one hundred").replace("a dozen", "twelve"), "en", 0)
    text = _FRACTION.sub(_fraction, text)
    text = _AND_A_PART.sub(_whole_and_part, text)
    text = _A_PART.sub(lambda found: f"{int(found[1] or 1) / _PARTS[found[2] or found[3]]:.4g}", text)
    return _ARTICLE_AFTER_BOUND.sub(r"\1 1", _ARTICLE_AFTER_PART.sub(r"\1", text))


def _fraction(found: re.Match[str]) -> str:
    whole, above, below = (int(part or 0) for part in found.groups())
    return f"{whole + above / below:.4g}" if above < below else found[0]


def _whole_and_part(found: re.Match[str]) -> str:
    whole, unit, count, part = found.groups()
    value = (int(whole) if whole.isdigit() else 1) + int(count or 1) / _PARTS.get(part, 2)
    return f"{value:g}{unit or ''}"


def number_of(written: str) -> Number:
    """Of what `NUMBER` matched. With no digits, as in "a pack", it is one."""
    values = [float(it) for it in re.findall(_PLAIN, written)] or [1.0]
    if re.match(BELOW, written):
        return Number(-math.inf, max(values))
    if re.match(ABOVE, written) or written.endswith(("+", "plus", "more")):
        return Number(min(values), math.inf)
    return Number(min(values), max(values))
