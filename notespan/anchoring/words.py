"""The words of a text, in English and Chinese: numbers, negations and sides, and the stems of the rest."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from notespan.anchoring.folded_text import UNSPACED, fold

Kind = Literal["plain", "number", "negation", "side"]
_FILLERS = (
    "a an the and or but of to in on at by for from with as is are was were be been being am has have had"
    " do does did can will would should may i you he she it we they me him her his its my your their our"
    " this that these those there any all some also so if then than now still again very s t m d ve re ll"
    " patient pt doctor what when how which who ever about up down into after before since per known history"
)
FILLERS = frozenset(_FILLERS.split())
_STEM_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ers?|ies|ic|es|e|s|y)$")


class Word(NamedTuple):
    key: str
    """The same for each way to write it: "2" for "two" and "2.0", "not" for "n't"."""
    kind: Kind
    text: str
    start: int
    end: int

    def resembles(self, other: "Word") -> bool:
        """A quick test that the two could be one word."""
        return self.text[0] == other.text[0] or self.key == other.key


_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
CHINESE_NUMERALS = "零〇一二两兩三四五六七八九十百千万"

_VALUES: dict[str, float] = {
    **{name: value for value, name in enumerate(f"zero|{_ONES}|{_TEENS}".split("|"))},
    **{name: value * 10 for value, name in enumerate(TENS.split("|"), 2)},
    **{name: value for value, name in enumerate(_ORDINALS.split("|"), 1)},
    **dict(zip(CHINESE_NUMERALS, (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000, 10000), strict=True)),
    **{"hundred": 100, "thousand": 1000, "million": 1e6, "dozen": 12, "once": 1, "twice": 2, "thrice": 3},
    **{"half": 0.5, "半": 0.5, "quarter": 0.25},
}
_MULTIPLIERS = {"hundred", "thousand", "million", "dozen", "half", "quarter", *"十百千万"}

_NEGATIONS = (
    "no|not|non|never|none|nor|neither|nil|nothing|nobody|nowhere|without|negative|neg|absent|absence|unable"
    "|deny|denies|denied|denying|denial|不|无|無|没|沒|未|否|非|勿|阴|陰"
)
_SIDES = {
    "left": ("left", "lt", "左"),
    "right": ("right", "rt", "右"),
    "both": ("bilateral", "bilaterally", "bilat", "双", "雙"),
}
_SENSES: dict[str, tuple[str, Kind]] = {
    **{name: (f"{value:.15g}", "number") for name, value in _VALUES.items()},
    **{name: (name, "negation") for name in _NEGATIONS.split("|")},
    **{name: (side, "side") for side, names in _SIDES.items() for name in names},
    **{"n't": ("not", "negation"), "w/o": ("without", "negation"), "&": ("and", "plain")},
}
_CONTRACTED = "do|does|did|is|was|are|were|has|have|had|could|would|should|ca"
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}

_BELOW_100 = rf"(?:(?:{TENS})(?:[ -](?:{_ONES})\b)?|{_TEENS}|{_ONES})\b"
_BELOW_1000 = rf"{_BELOW_100}(?:[ -]hundred\b(?:(?:[ ]and)?[ ]{_BELOW_100})?)?"
_LETTER = rf"[^\W\d_{UNSPACED}]"
_WORD = re.compile(
    rf"""(?=[\w.&])(?:
      (?P<spelled>{_BELOW_1000}
          (?:[ -](?:thousand\b(?:[ ]{_BELOW_1000})?|(?:million|dozen|half|quarter)\b))?)
    | (?P<stem>(?:{_CONTRACTED}|wo(?=n')|sha|ai(?=n')|must|need)(?=n'?t\b)|can(?=not\b))
    | n'?t\b | w/o\b | & | non(?={_LETTER}{{4}})(?!etheless) | {_LETTER}+
    | (?P<fraction>(?<![\d/])[1-9]/[2-8](?![\d/]))
    | (?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|(?<![\w.])\.\d+)
    | (?P<chinese>[{CHINESE_NUMERALS}]+) | [{UNSPACED}])""",
    re.VERBOSE,
)
THOUSANDS_COMMA = re.compile(r",(?=\d{3}(?!\d))")


def numbers(text: str) -> list[float]:
    """Each number, in digits or words. A range or a date gives its parts, and "1/2" gives 0.5."""
    return [float(word.key) for word in words(fold(text)) if word.kind == "number"]


def negations(text: str) -> list[str]:
    """Each word that negates, with "not" for "n't" and "non" for that prefix."""
    return [word.key for word in words(fold(text)) if word.kind == "negation"]


def sides(text: str) -> list[str]:
    """Each side that is named: "left", "right" or "both"."""
    return [word.key for word in words(fold(text)) if word.kind == "side"]


def words(folded: str, start: int = 0, end: int | None = None) -> list[Word]:
    """The words of folded text. In a script without spaces, each character is one."""
    return [
        Word(*_sense(found), found[0], *found.span())
        for found in _WORD.finditer(folded, start, len(folded) if end is None else end)
    ]


def _sense(found: re.Match[str]) -> tuple[str, Kind]:
    written = found[0]
    match found.lastgroup:
        case None:
            if written == "nt" and found.string[found.start() - 1 : found.start()].isalpha():
                return "not", "negation"
            return _SENSES.get(written) or (written, "plain")
        case "stem":
            return _BEFORE_NOT.get(written, written), "plain"
        case "fraction":
            value = int(written[0]) / int(written[2])
        case "digits":
            value = float(THOUSANDS_COMMA.sub("", written).replace(",", "."))
        case "spelled":
            value = _added_up([name for name in re.split("[ -]", written) if name != "and"])
        case _ if _MULTIPLIERS.isdisjoint(written):  # Digit by digit, as Chinese writes a year.
            value = float("".join(str(_VALUES[digit]) for digit in written))
        case _:
            value = _added_up(list(written))
    return f"{value:.15g}", "number"


def _added_up(names: list[str]) -> float:
    parts: list[float] = []
    for name in names:
        value = _VALUES[name]
        if name in _MULTIPLIERS:
            multiplied = parts.pop() if parts and name.isascii() else 0
            while parts and parts[-1] < value:
                multiplied += parts.pop()
            value *= multiplied or 1
        parts.append(value)
    return sum(parts)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Rough, but the same for "smoker", "smokes" and "smoking"."""
    return _STEM_ENDING.sub("", word)[:8]


def content(text: str) -> set[str]:
    """The stems of the words that are more than grammar, with the numbers and sides."""
    return {
        stem(word.key) for word in words(fold(text)) if word.kind != "negation" and word.key not in FILLERS
    }
