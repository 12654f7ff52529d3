"""What words come to as a date, no more exact than they are. Day and month are never guessed."""

import calendar
import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from notespan.model import Reading
from notespan.values.numerals import ABOUT, TENS, in_digits
from notespan.values.times import MONTH, month_number
from notespan.values.units import UNIT

DateOrder = Literal["dmy", "mdy"]
_Parts = tuple[int, ...]
"""The year, and the month and the day as far as they are known."""

_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAMED = MONTH.removesuffix(r"\b\.?") + r"\.?"
_WRITTEN = [
    re.compile(rf"(?<![a-z\d])(?:{it})(?![a-su-z\d]|'s|t[a-z])")
    for it in (
        # De-identified notes shift their dates into later centuries.
        rf"(?P<year>{_YEAR}|2[12]\d\d)(?P<mark>[-/.])(?P<month>\d\d?|{_NAMED})(?P=mark){_DAY}",
        rf"(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either)(?P<year>{_YEAR}|\d\d)",
        rf"{_DAY}[-/. ]*(?:of )?(?P<month>{_NAMED})[-/, ]*(?:of )?'?(?P<year>{_YEAR}|\d\d(?!:| ?{UNIT}))",
        rf"(?P<month>{_NAMED})[-/ ]?(?:the )?{_DAY}[-/, ]+(?:of )?'?(?P<year>{_YEAR}|(?<=')\d\d)",
        rf"(?P<month>{_NAMED}|\d\d?(?=[-/]))[-/, ]*(?:of )?'?(?P<year>{_YEAR}|(?<=')\d\d)",
        rf"(?P<year>{_YEAR})[-/](?P<month>\d\d)",
        rf"(?P<year>{_YEAR})(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?<!\bat )'?(?P<year>{_YEAR}|(?<=')\d\d)(?! ?{UNIT})",
    )
]
_CLOCK = re.compile(
    r"t?\d\d?:\d\d(?::[\d.]+)?(?:z|[+-]\d\d:?\d\d)?|\b\d\d? ?[ap]\.?m\b"
    r"|(?:(?<=\d/\d\d)|(?<=\d/\d{4})) (?:at |@ ?)?(?:[01]\d|2[0-3])[0-5]\d$"
)
_NOT_THE_DAY = re.compile(
    r"(?:\b(?:stage|grade|type|class|level|phase|cycle|course|dose|visit|day|week|gleason|ecog|no\.) "
    rf"|\b[a-z]+-|# ?)\d\d? (?={MONTH})",
    re.IGNORECASE,
)
"""A number that may belong to the word before it. "Stage 2 May 2020" is surely in May, and no more."""
_COUNT = r"(?P<low>\d{1,4}(?:\.\d+)?|\ban?)(?: ?(?:-|to|or) ?(?P<high>\d{1,4}))?[- ]?"
_STEP = r"(?P<unit>days?|nights|d|weeks?|wks?|w|months?|mos?|mths?|years?|yrs?|y|/7|/52|/12)\b\.?"
_COUNTED = [
    re.compile(rf"{_COUNT}{_STEP} (?:(?P<back>ago|back)|from (?:now|today))\b"),
    re.compile(rf"\bin (?:(?:{ABOUT}) ?)?{_COUNT}{_STEP}(?:'? time)?"),
]
_DAYS_AWAY = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "last evening": -1,
    "tomorrow": 1,
    **dict.fromkeys(["today", "tonight", "this morning", "this am", "this afternoon", "this evening"], 0),
}
_WHICH = ("last", "this", "next")
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_NEAR = re.compile(
    rf"\b(?:earlier |later )?(?:(?P<named>{'|'.join(_DAYS_AWAY)})"
    rf"|(?P<month>{MONTH}) (?:of )?(?P<whose>last|this|next) year"
    r"|(?<!the )(?<!his )(?P<which>last|this|next) (?P<period>week|month|year)(?! of\b)"
    rf"|(?:last|this past) (?P<latest>{MONTH}|{'|'.join(_WEEKDAYS)}))(?![a-z])"
)
# What may turn the date into another, or into a stretch of time.
_UNSURE = re.compile(
    rf"\d|[<>≤≥+]|\b{MONTH}|\b(?:before|after|prior|earlier|later|preceding|following|than|over|under|least"
    r"|within|up to|not?|or|between|few|several|couple|a year|days?|weeks?|months?|years"
    r"|yesterday|tomorrow|today|pre|old)\b|\bpost *$"
)
_FROM_ELSEWHERE = r" (?:after|before|prior|following|from(?! now| today)|post\w*|of)\b"
_STRETCH = r"\b(?:\w+ )?(?:day|week|month|year)s?"
# Words of each kind, what they may cut off before them, and what after.
_CUTS = {
    r".* (?:ago|back)": (
        rf"\b(?:[a-z]+ than|over|at least|\w+ years?(?: and)?) |\b\d+(?:[-–.]| to | or )?|{TENS}[- ]",
        "",
    ),
    r"in .*(?:day|week|month|year)s?": ("", _FROM_ELSEWHERE),
    r"(?:last|next) (?:week|month|year)": (r"\b(?:the|his) ", r" of\b"),
    r"today|yesterday|tomorrow": (rf"{_STRETCH} (?:before|after|ago|from) ", ""),
    r"\D+\d\d?(?:st|nd|rd|th)?|\d\d?\D+": ("", rf",? {_YEAR}\b"),
    r".*\d.*": (rf"{_STRETCH} (?:before|after|prior to) |(?<![\d/.])(?:\d\d?/){{1,2}}\d?|\d+", r"/?\d+"),
}
_CUT_PATTERNS = [
    [re.compile(it, re.IGNORECASE) for it in (kind, rf"(?:{before})\Z", after)]
    for kind, (before, after) in _CUTS.items()
]
_SOON, _FAR = 2, 15
"""So many years after its note, a year of two digits is still to come; past the second, it is long gone."""
_NO_DATE = "it gives no one date"


class _Unread(Exception):
    """Says why."""


def whole_date(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds with what they cut off, as "3 weeks ago" does from "2-3 weeks ago"."""
    near = max(0, start - 30)
    if (numbered := _NOT_THE_DAY.search(text, near, end)) and numbered.start() < start < numbered.end():
        return numbered.start(), end
    for kind, cut_before, cut_after in _CUT_PATTERNS:
        if kind.fullmatch(text, start, end):
            before, after = cut_before.search(text, near, start), cut_after.match(text, end)
            return before.start() if before else start, after.end() if after else end
    return start, end


def read_date(words: str, today: date | None = None, order: DateOrder | None = None) -> Reading:
    """`today` is the date of the note."""
    text = _NOT_THE_DAY.sub("", _CLOCK.sub(" ", in_digits(words[:200])))
    if not re.search(r"\d", words):
        text = re.sub(r"\b(19|20) (\d\d)$", r"\1\2", text)  # "nineteen ninety five"
    try:
        for pattern in (*_WRITTEN, *_COUNTED, _NEAR):
            if found := pattern.search(text):
                if _UNSURE.search(f"{text[: found.start()]} {text[found.end() :]}") or len(words) > 200:
                    break
                parts = _written(found, today, order) if pattern in _WRITTEN else _relative(found, today)
                return Reading("-".join(f"{it:02}" for it in parts))
    except _Unread as why:
        return Reading(None, doubt=str(why))
    except (ValueError, OverflowError):
        return Reading(None, doubt="there is no such date")
    return Reading(None, doubt=_NO_DATE)


def _written(found: re.Match[str], today: date | None, order: DateOrder | None) -> _Parts:
    given = found.groupdict()
    year = int(given["year"]) if len(given["year"]) == 4 else _full_year(int(given["year"]), today)
    if "month" not in given:
        return (year,)
    month = month_number(given["month"]) or int(given["month"])
    if "day" not in given:
        if found[0].startswith(f"{year}-") and month > year % 100:  # 2010-12 may be three years
            raise _Unread(_NO_DATE)
        return date(year, month, 1).timetuple()[:2]
    day = int(given["day"])
    readings = {}
    for name, parts in (("dmy", (year, month, day)), ("mdy", (year, day, month)))[: 1 + ("either" in given)]:
        with suppress(ValueError):
            readings[name] = date(*parts).timetuple()[:3]
    if len(set(readings.values())) > 1 and not order:
        raise _Unread("the day and the month could be either way round, and no `date_order` is given")
    if not readings:
        raise ValueError
    return readings.get(order or "") or readings.popitem()[1]


def _full_year(digits: int, today: date | None) -> int:
    ahead = (digits - today.year) % 100 if today else None
    if not today or ahead is None or _SOON < ahead <= _FAR:
        raise _Unread("its century is not known")
    return today.year + ahead - (100 if ahead > _FAR else 0)


def _relative(found: re.Match[str], today: date | None) -> _Parts:
    if not today:
        raise _Unread("it counts from the note's date, and the note has none")
    given = found.groupdict()
    if "unit" in given and any(it in found.string for it in _WEEKDAYS):  # "two weeks ago Monday"
        raise _Unread(_NO_DATE)
    if "unit" in given and not given.get("back") and re.match(_FROM_ELSEWHERE, found.string[found.end() :]):
        raise _Unread("it counts from another day than the note's")
    if whose := given.get("whose"):
        return today.year + _WHICH.index(whose) - 1, month_number(given["month"]) or 0
    if named := given.get("named"):
        return _moved(today, _DAYS_AWAY[named], "d")
    if latest := given.get("latest"):
        if latest in _WEEKDAYS:
            return _moved(today, -((today.weekday() - _WEEKDAYS.index(latest)) % 7 or 7), "d")
        return _moved(today, -((today.month - (month_number(latest) or 0)) % 12 or 12), "m")
    if period := given.get("period"):
        count = _WHICH.index(given["which"]) - 1
        if period != "week":
            return _moved(today, count, period[0])
        monday = 7 * count - today.weekday()
        return _shared(_moved(today, monday - 1, "d"), _moved(today, monday + 6, "d"))
    unit = {"nights": "d", "/7": "d", "/52": "w", "/12": "m"}.get(given["unit"], given["unit"][0])
    low = 1 if given["low"].isalpha() else float(given["low"])
    sign = -1 if given.get("back") else 1
    return _shared(*(_moved(today, sign * it, unit) for it in (low, float(given["high"] or low))))


def _moved(today: date, count: float, unit: str) -> _Parts:
    """Years give only a year, and months a month."""
    from dateutil.relativedelta import relativedelta

    if unit == "y" and not count % 1:
        return (today + relativedelta(years=int(count))).timetuple()[:1]
    if unit in "ym" and not (months := count * (12 if unit == "y" else 1)) % 1:
        return (today + relativedelta(months=int(months))).timetuple()[:2]
    days = count * {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}[unit]
    return (today + timedelta(round(days))).timetuple()[: 2 if days % 1 else 3]


def _shared(one: _Parts, other: _Parts) -> _Parts:
    """What is known of a date that lies between two."""
    if not (known := max(n for n in range(4) if one[:n] == other[:n])):
        raise _Unread(_NO_DATE)
    return one[:known]
