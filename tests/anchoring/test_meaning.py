import pytest

from notespan.anchoring.words import negations, numbers, sides


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1-2 packs, 0.50 mg, .5 mg and 1,000 units", [1, 2, 0.5, 0.5, 1000]),
        ("Twenty-one or twenty one, one hundred and five, two thousand ten", [21, 21, 105, 2010]),
        ("½, 1/2, half, one-half", [0.5] * 4),
        ("BP 120/80 on 1/2/2015", [120, 80, 1, 2, 2015]),
        ("twice, two dozen, 1ppd", [2, 24, 1]),
        ("someone often tends to it", []),
        ("两包，二十五年，十一支，一百零五，二〇一五年", [2, 25, 11, 105, 2015]),
    ],
)
def test_numbers(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doesn’t, cannot, won't, dont", ["not"] * 4),
        ("A nonsmoker and non-drinker w/o pain. Denies it.", ["non", "non", "without", "denies"]),
        ("Normal notes, nonetheless; a patient's wont", []),
        ("不吸烟，无饮酒", ["不", "无"]),
    ],
)
def test_negations(text, expected):
    assert negations(text) == expected


def test_sides():
    assert sides("Left arm, Rt leg, bilateral hips, 左膝; bright leftovers") == [
        "left",
        "right",
        "both",
        "left",
    ]
