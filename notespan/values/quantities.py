"""Whether a value's dates, numbers and sides are those of its evidence, each said of the same thing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from notespan.anchoring.words import FILLERS, TENS, Kind, Word, stem

DateParts = tuple[int | None, int | None, int | None]
"""The year's last two digits, the month and the day, as far as they are given."""

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: number for number, name in enumerate(_NAMES.split(), 1) for end in (3, 4, None)}
_MONTH = rf"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"""(?<![\w/.])(?:
      (?P<y1>\d{{4}})[-/](?P<m1>\d\d?)[-/](?P<d1>\d\d?)(?!\d)
    | (?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<y2>\d{{4}}|\d\d)(?!\d)
    | (?P<d3>{_DAY})[ -](?:of[ ])?(?P<m3>{_MONTH})(?:,?[ -](?P<y3>\d{{4}})\b)?
    | (?P<m4>{_MONTH})(?:\.?[ ](?P<d4>{_DAY}))?(?:,?[ ](?P<y4>\d{{4}})\b)?
    )""",
    re.VERBOSE,
)
_MONTH_BEFORE = re.compile(r"\b(?:in|of|since|last|next|until|from|early|late) \Z")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?day")
_LATER_ORDINALS = (
    "eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_IMPLIED_NUMBERS = {
    **{name: number for number, name in enumerate(f"{_LATER_ORDINALS} twentieth".split(), 11)},
    **dict.fromkeys(("a", "an", "od", "daily", "nightly", "single", "once", "i"), 1),
    **dict.fromkeys(("bd", "bid", "both", "couple", "ii"), 2),
    **dict.fromkeys(("tds", "tid", "iii"), 3),
    **dict.fromkeys(("qds", "qid", "iv"), 4),
    "thirtieth": 30,
}
_UNITS = {
    **dict.fromkeys(("mg", "milligram"), "mg"),
    **dict.fromkeys(("mcg", "ug", "μg", "microgram"), "mcg"),
    **dict.fromkeys(("g", "gram"), "g"),
    **dict.fromkeys(("kg", "kilo", "kilogram"), "kg"),
    **dict.fromkeys(("lb", "pound"), "lb"),
    **{name: name for name in ("ml", "mm", "cm", "unit", "minute", "hour", "day", "week", "month", "year")},
    **{"min": "minute", "hr": "hour", "wk": "week", "yr": "year"},
}
_SIGNED = re.compile(r"([<>]|(?<![^\s(=:])(?<!\d )[-+](?! ))=? ?(\d+(?:\.\d+)?)")


class Date(NamedTuple):
    readings: tuple[DateParts, ...]
    start: int
    end: int

    def follows_from(self, other: "Date") -> bool:
        """Whether `other` gives all that this date does. 03/04 never follows from 04/03."""
        if len(self.readings) == len(other.readings) == 2:
            return self.readings == other.readings
        return any(
            all(part in (None, given) for part, given in zip(ours, theirs, strict=True))
            for ours in self.readings
            for theirs in other.readings
        )


def dates(folded: str) -> list[Date]:
    found = (Date(_readings(match), *match.span()) for match in _DATE.finditer(folded))
    return [date for date in found if date.readings]


def weekdays(folded: str) -> set[str]:
    return set(_WEEKDAY.findall(folded))


def _readings(found: re.Match[str]) -> tuple[DateParts, ...]:
    def part(*groups: str) -> int | None:
        for written in filter(None, map(found.group, groups)):
            return _MONTHS.get(written) or int(written.rstrip("stndrh")) % 100
        return None

    year = part("y1", "y2", "y3", "y4")
    if found["a"]:
        first, second = int(found["a"]), int(found["b"])
        orders = dict.fromkeys([(second, first), (first, second)])
        return tuple((year, month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31)
    is_a_word = len(found[0]) <= 4 and found[0] not in ("june", "july")  # "may", "dec", "mar"
    if is_a_word and not _MONTH_BEFORE.search(found.string, max(0, found.start() - 7), found.start()):
        return ()
    return ((year, part("m1", "m3", "m4"), part("d1", "d3", "d4")),)


def numbers_given(found: list[Word], their_dates: list[Date]) -> set[str]:
    """Each number that the words can be taken to give."""
    given = {word.key for word in found if word.kind == "number"}
    given |= {str(_IMPLIED_NUMBERS[word.key]) for word in found if word.key in _IMPLIED_NUMBERS}
    given |= {part for word in found if "/" in word.text for part in word.text.split("/")}
    given |= {str(month) for date in their_dates for _, month, day in date.readings if day}
    for first, second in pairwise(found):
        if first.kind == second.kind == "number" and not (first.text + second.text)[-1].isdigit():
            given.add(first.key + second.key)  # "one twenty", "nineteen ninety"
            if re.fullmatch(TENS, first.text):
                given.add(f"{float(first.key) + float(second.key):g}")  # "thirty first"
    for first, point, second in zip(found, found[1:], found[2:], strict=False):
        if point.key == "point" and first.kind == second.kind == "number":
            given.add(f"{first.key}.{second.key}")
        elif point.key == "and" and first.text.endswith("thousand") and second.kind == "number":
            given.add(f"{float(first.key) + float(second.key):g}")
    return given


def other_number(ours: str, mine: list[Word], theirs: str, others: list[Word], given: set[str]) -> bool:
    for previous, word in zip([None, *mine], mine, strict=False):
        if word.kind == "number" and word.key not in given:
            if word.text == "one" and previous and previous.key == "no":
                continue
            if "/" in word.text and set(word.text.split("/")) <= given:
                continue
            # The 2 of "SpO2" is no quantity, but "L4" is not "L5".
            in_name = previous and previous.end == word.start and previous.key not in ("x", "q")
            if not in_name or (previous and re.search(rf"\b{re.escape(previous.text)}\d", theirs)):
                return True
    for pairs in (_units, _signs):
        known = pairs(theirs, others)
        if any(known[number] and not marks <= known[number] for number, marks in pairs(ours, mine).items()):
            return True
    return _swapped(list(_owners(ours, mine, "number")), list(_owners(theirs, others, "number")))


def _units(_: str, found: list[Word]) -> defaultdict[str, set[str]]:
    units = defaultdict(set)
    for number, word in pairwise(found):
        if number.kind == "number" and (unit := _UNITS.get(word.key.removesuffix("s"))):
            units[number.key].add(unit)
    return units


def _signs(text: str, _: list[Word]) -> defaultdict[str, set[str]]:
    signs = defaultdict(set)
    for sign, number in _SIGNED.findall(text):
        signs[number].add(sign)
    return signs


def other_side(ours: str, mine: list[Word], theirs: str, others: list[Word]) -> bool:
    given = {word.key for word in others if word.kind == "side" or word.key == "both"}
    given |= {"left", "right"} if "both" in given else {"both"} if len(given) == 2 else set()
    if any(word.kind == "side" and word.key not in given for word in mine):
        return True
    known: dict[str | None, set[str]] = defaultdict(set)
    for owner, side in _owners(theirs, others, "side"):
        known[owner] |= {side, "left", "right"} if side == "both" else {side}
    return any(
        side != "both" and known[owner] and side not in known[owner]
        for owner, side in _owners(ours, mine, "side")
    )


def _owners(text: str, found: list[Word], kind: Kind) -> Iterator[tuple[str | None, str]]:
    """Each number with the word that it follows, or each side with the word that it precedes."""
    ordered = found if kind == "number" else found[::-1]
    ordered = [word for word in ordered if word.key not in ("sided", "is", "was", "of")]
    for neighbour, word in zip([None, *ordered], ordered, strict=False):
        if word.kind == kind:
            owner = None
            if neighbour and neighbour.kind == "plain" and neighbour.key not in FILLERS:
                between = text[min(word.end, neighbour.end) : max(word.start, neighbour.start)]
                is_unit = neighbour.key.removesuffix("s") in _UNITS
                owner = None if is_unit or re.search(r"[,.;\n]", between) else stem(neighbour.key)
            if owner or kind == "number":
                yield owner, word.key


def _swapped(mine: list[tuple[str | None, str]], others: list[tuple[str | None, str]]) -> bool:
    """Whether a word has another's number: "sodium 4.1" from "sodium 131, potassium 4.1"."""
    owners = {owner for owner, _ in others}
    for owner, number in mine:
        holders = {holder for holder, given in others if given == number}
        if owner and owner in owners and holders and not holders & {owner, None}:
            return True
    return False
