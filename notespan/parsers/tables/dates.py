"""Dates as exports and spreadsheets write them. Day and month are never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

NULLS = frozenset({"", "null", "none", "na", "n/a", "nan", "nat", "\\n"})
"""How databases, pandas and R write a missing value, in lower case."""

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)}
_WRITTEN = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (\d{1,4}|[a-z]+) (?:st|nd|rd|th)? [-/.,\ ]* (?:(?<!\d)|(?!\d))
    (\d{1,2}|[a-z]+) (?:st|nd|rd|th)? [-/.,\ ]* (?:(?<!\d)|(?!\d))
    (\d{1,4})
    (?:[t,:\ ]+ (\d{1,2}):(\d\d) (?::(\d\d)(?:[.,]\d+)?)? \ ?([ap]m)? \ ?(?:z|utc|gmt|[+-]\d\d:?\d*)?)?""",
    re.VERBOSE,
)
_UNREADABLE = "this is not a date that can be read. Write it as 2024-01-31."


class AmbiguousDate(ValueError):
    """01/02/2024, with nothing to say which is the month."""


def parse_date(text: str, order: DateOrder | None = None) -> datetime | None:
    """The date and time on the clock where it was written, without a zone; None for an empty cell.

    Raises `ValueError`, whose message gives the cause and the fix but not the text.
    """
    text = " ".join(text.split())
    if text.lower() in NULLS:
        return None
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None)
    readings = date_readings(text, [order] if order else ["dmy", "mdy"])
    if len(readings) > 1:
        raise AmbiguousDate(
            "the day and the month could be either way round."
            " Pass --date-order dmy or --date-order mdy, or write dates as 2024-01-31."
        )
    if not readings:
        raise ValueError(_UNREADABLE)
    return readings.pop()


def order_shown(texts: Iterable[str]) -> DateOrder | None:
    """The order that a column's dates prove, as 31/01/2024 does, if none of them contradicts it."""
    orders: list[DateOrder] = ["dmy", "mdy"]
    for text in texts:
        if fitting := [order for order in ("dmy", "mdy") if date_readings(text.strip(), [order])]:
            orders = [order for order in orders if order in fitting]
    return orders[0] if len(orders) == 1 else None


def date_readings(text: str, orders: Iterable[str]) -> set[datetime]:
    if not (found := _WRITTEN.fullmatch(text.lower())):
        return set()
    first, second, third, hour, minute, seconds, half = found.groups()
    if first.isdigit() and len(first) == 4:
        candidates = [(first, second, third)]
    elif first.isalpha():
        candidates = [(third, first, second)]
    elif second.isalpha():
        candidates = [(third, second, first)]
    else:
        candidates = [(third, second, first) if it == "dmy" else (third, first, second) for it in orders]
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour or 0)
    readings = set()
    for year, month, day in candidates:
        with suppress(ValueError):
            full_year = datetime.strptime(year, "%y" if len(year) == 2 else "%Y").year
            month_number = _MONTH_NUMBERS.get(month) or int(month)
            readings.add(
                datetime(full_year, month_number, int(day), hours, int(minute or 0), int(seconds or 0))
            )
    return readings
