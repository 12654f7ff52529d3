"""Dates and durations as English notes write them. The patterns are for text in `in_digits` form."""

import calendar
import math
import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

from notespan.values.numerals import NUMBER, Number, in_digits, number_of

DAYS_IN_A_YEAR = 365.25
_DAYS = {
    r"decades?": 10 * DAYS_IN_A_YEAR,
    r"years?|yrs?|y": DAYS_IN_A_YEAR,
    r"months?|mos?|mths?": DAYS_IN_A_YEAR / 12,
    r"weeks?|wks?": 7,
    r"days?|d": 1,
}
_MONTHS = [name.lower() for name in calendar.month_name[1:]]
MONTH = rf"(?:{'|'.join(_MONTHS)}|sept|{'|'.join(name[:3] for name in _MONTHS)})\b\.?"
_SEASONS = {"spring": 6, "summer": 9, "fall": 12, "autumn": 12}
"""The month in which each ends. Winter lies in two years."""
_DAY = r"\d\d?(?:st|nd|rd|th)?"

TIME_UNIT = rf"(?:{'|'.join(_DAYS)})\b"
YEAR = r"(?:19|20)\d\d(?!\d|'?s\b|\.\d)"
DURATION = rf"(?:{NUMBER}[- ]?|\b(?:an?|(?:last|past)) ){TIME_UNIT}"
AGO = rf"{DURATION}\.? (?:ago|back|prior|earlier|previously)\b"
DATE = (
    rf"(?<![\d/.])(?:{YEAR}[-/]\d\d?[-/]\d\d?(?!\d)|\d\d?[-/.]\d\d?[-/.](?:{YEAR}|\d\d(?!\d))|\d\d?[-/]{YEAR}"
    rf"|(?:{_DAY}[- ](?:of )?)?\b{MONTH}[- ]?(?:{_DAY},? |of |, )?{YEAR}|{YEAR}|'\d\d\b(?!'?s))"
)
RECENT = (
    r"\b(?:(?<!the )last (?:year|month|week)|(?:earlier )?this (?:year|month|week)|yesterday|today"
    rf"|last (?:{'|'.join(_SEASONS)})"
    rf"|(?:(?<=in )|(?<=since )|last |this past |this ){MONTH}(?!,? (?:of )?(?:{_DAY},? )?{YEAR}))(?![a-z])"
)
POINT = rf"{AGO}|{RECENT}|{DATE}"
_AGE = re.compile(
    r"(?:\bage[ds]?(?: of)?:? ?|\b(?:at|was|since) )(\d\d?)(?![\d/]|'?s\b|\.\d| ?(?:-|to|or) ?\d)"
    rf"(?![- ]?{TIME_UNIT}(?! old| of age))"
)


class Time(NamedTuple):
    """A date, as exactly as it is known."""

    year: int
    month: int | None = None
    day: int | None = None


def days_in(unit: str) -> float:
    """Of what `TIME_UNIT` matched."""
    return next(days for pattern, days in _DAYS.items() if re.fullmatch(pattern, unit))


def month_number(text: str) -> int | None:
    """Of the first month that the text names."""
    named = re.search(MONTH, text)
    return [name[:3] for name in _MONTHS].index(named[0][:3]) + 1 if named else None


def years_in(duration: str) -> Number:
    """Of what `DURATION` matched."""
    unit = re.findall(rf"(?<![a-z]){TIME_UNIT}", duration)[-1]
    return number_of(duration).times(days_in(unit) / DAYS_IN_A_YEAR)


def read_time(text: str, today: date | None = None, born: int | None = None) -> Time | None:
    """It takes `today` to read "3 years ago", and the year of birth to read "since age 16"."""
    text = in_digits(text)
    if found := re.findall(POINT, text):
        return time_of(found[0], today) if len(found) == 1 else None
    age = _AGE.search(text)
    return Time(born + int(age[1])) if age and born else None


def time_of(point: str, today: date | None) -> Time | None:
    """Of what `POINT` matched."""
    if re.fullmatch(DATE, point):
        return _written(point, today)
    if not today:
        return None
    if ago := re.match(DURATION, point):
        return time_before(today, years_in(ago[0]))
    if month := month_number(point):
        has_come = month < today.month or (month == today.month and not point.startswith("last"))
        return Time(today.year if has_come else today.year - 1, month)
    if over := _SEASONS.get(point.removeprefix("last ")):
        return Time(today.year if today.month > over else today.year - 1)
    if point.endswith("year"):
        return Time(today.year)
    then = today - timedelta(days=point == "yesterday")
    return Time(then.year, then.month, then.day if point.endswith("day") else None)


def time_before(today: date, years: Number) -> Time | None:
    """Whole years give only a year. "10 to 15 years ago" and "over a year ago" give none."""
    if (middle := years.typical) is None or middle >= today.year - 1:
        return None
    if years.high - years.low >= 1:
        return None
    if middle >= 1 and middle.is_integer():
        return Time(today.year - int(middle))
    days = middle * DAYS_IN_A_YEAR
    then = today - timedelta(days=round(days))
    is_exact = years.low == years.high and math.isclose(days, round(days))  # Months have no exact length.
    return Time(then.year, then.month, then.day if is_exact else None)


def _written(text: str, today: date | None) -> Time | None:
    if re.fullmatch(YEAR, text):
        return Time(int(text))
    if not re.search(YEAR, text):  # Two digits of a year are the latest such year that has come.
        if not today:
            return None
        text = f"{text[:-2].strip(chr(39))}{today.year - (today.year - int(text[-2:])) % 100}"
        return _written(text, today)
    from dateutil import parser

    # What changes with the default, or with the order of day and month, is not known from the text.
    try:
        readings = [
            parser.parse(text, default=datetime(2000, n, n), dayfirst=n == 3 and not re.match(YEAR, text))
            for n in (1, 3)
        ]
    except (ValueError, OverflowError):
        return None
    one, other = readings
    month = one.month if one.month == other.month else None
    return Time(one.year, month, one.day if month and one.day == other.day else None)
