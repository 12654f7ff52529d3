"""The dates in running text, each with every way that it can be read."""

import re
from typing import NamedTuple

Reading = tuple[int | None, int | None, int | None]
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


class Date(NamedTuple):
    readings: tuple[Reading, ...]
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


def _readings(found: re.Match[str]) -> tuple[Reading, ...]:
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
