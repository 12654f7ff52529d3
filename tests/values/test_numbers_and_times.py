import math
from datetime import date

import pytest

from notespan.values.numerals import in_digits, read_number
from notespan.values.times import Time, read_time, years_in
from notespan.values.units import read_measure


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Twenty-five", (25, 25)),
        ("1,200 mg", (1200, 1200)),
        ("a pack and a half", (1.5, 1.5)),
        ("2½", (2.5, 2.5)),
        ("three quarters of a cup", (0.75, 0.75)),
        ("1–2", (1, 2)),
        ("two or three", (2, 3)),
        ("more than 50", (50, math.inf)),
        ("<5", (-math.inf, 5)),
        ("-2.5", (-2.5, -2.5)),
        ("a few", None),
        ("in his 20s", None),
        ("120/80", None),
        ("2,5", None),
        ("2 x 3", None),
    ],
)
def test_numbers(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("2.3 cm", "mm", (23, 23)),
        ("1-2 g", "mg", (1000, 2000)),
        ("HALF A LITER", "mL", (500, 500)),
        ("250 mcg", "mg", (0.25, 0.25)),
        ("10 mg per day", "mg/week", (70, 70)),
        ("212 °F", "degC", (100, 100)),
        ("2.3", "mm", None),
        ("2.3 kg", "mm", None),
        ("two spoonfuls", "mL", None),
        ("5 ft 10 in", "cm", None),
    ],
)
def test_measures(text, unit, number):
    assert read_measure(text, unit) == number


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
