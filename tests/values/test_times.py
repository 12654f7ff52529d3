from datetime import date

import pytest

from notespan.values.numerals import in_digits
from notespan.values.times import Time, read_time, years_in


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("in 2015", Time(2015)),
        ("March 2015", Time(2015, 3)),
        ("on June 3, 2015", Time(2015, 6, 3)),
        ("2015-06-03", Time(2015, 6, 3)),
        ("25/12/98", Time(1998, 12, 25)),
        ("6/1/2016", Time(2016)),
        ("3 years ago", Time(2021)),
        ("three weeks ago", Time(2023, 12, 20)),
        ("yesterday", Time(2024, 1, 9)),
        ("last March", Time(2023, 3)),
        ("since age 16", Time(1976)),
        ("in his 20s", None),
        ("in the 1990s", None),
        ("years ago", None),
        ("10-15 years ago", None),
        ("31/31/2015", None),
    ],
)
def test_times(text, time):
    assert read_time(text, date(2024, 1, 10), born=1960) == time


def test_a_time_is_not_guessed_without_what_it_counts_from():
    assert [read_time(it) for it in ("3 years ago", "since age 16")] == [None, None]


def test_durations():
    texts = ("two decades", "6 mos", "a year and a half", "10-15 yrs")
    assert [years_in(in_digits(it)) for it in texts] == [(20, 20), (0.5, 0.5), (1.5, 1.5), (10, 15)]
