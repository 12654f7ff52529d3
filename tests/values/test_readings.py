from datetime import date
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from notespan.guidelines import Argument
from notespan.values.units import ucum

LINES = (Path(__file__).parent / "value-cases.txt").read_text("utf-8").splitlines()[1:]


def part(keys):
    return Argument.model_validate({"type": "number"} | yaml.safe_load(f"{{{keys}}}"))


@pytest.mark.parametrize("line", LINES)
def test_words_come_to_their_value_or_to_none(line):
    keys, words, expected = line.split(" | ")
    value, unit, doubt = part(keys).read(words, date(2024, 1, 10))
    assert ("-" if value is None else f"{value} {unit or ''}".strip()) == expected
    assert bool(doubt) == (value is None)


def test_a_date_is_not_guessed_without_what_it_counts_from():
    assert [part("type: date").read(it).value for it in ("yesterday", "3 years ago", "25/12/98")] == [
        None
    ] * 3


@pytest.mark.parametrize(
    ("keys", "text", "whole"),
    [
        ("unit: mm", "margin <[0.1 cm] away", "<0.1 cm"),
        ("unit: mm", "is less than [1 mm]", "less than 1 mm"),
        ("unit: mg", "takes 2.[5 mg]/kg daily", "2.5 mg/kg"),
        ("unit: mg", "takes 10-[20] mg daily", "10-20 mg"),
        ("unit: mg", "takes 1,[200 mg]", "1,200 mg"),
        ("unit: mg", "1. [40 mg] daily", "40 mg"),
        ("unit: mg", "Week 2 - [10 mg]", "10 mg"),
        ("unit: mg", "raised from 20 to [40 mg]/day", "40 mg"),
        ("unit: mg", "20 mg -> [40 mg]", "40 mg"),
        ("unit: mg", "twenty-[five mg]", "twenty-five mg"),
        ("unit: mm, pick: greatest", "2 of 3 x [2.5] x 1 cm, 4 cm", "3 x 2.5 x 1 cm"),
        ("unit: mmHg, pick: second", "BP [120]/80 mmHg", "120/80 mmHg"),
        ("unit: any", "T-score -[2.5]", "-2.5"),
        ("unit: any", "nodes 2/[15].", "15"),
        ("unit: any", "takes [2] in the morning", "2"),
        ("type: date", "began 2-[3 weeks ago].", "2-3 weeks ago"),
        ("type: date", "the day before [yesterday]", "the day before yesterday"),
        ("unit: cm", "is [5 ft] 10 in tall", "5 ft 10 in"),
        ("unit: kg", "born at 7 lb [8 oz].", "7 lb 8 oz"),
        ("unit: mg", "gave [5 mg]/hr", "5 mg/hr"),
        ("unit: mg", "Lasix 40 mg to [20 mg]", "20 mg"),
        ("unit: any", "take 1 to [2 tablets]", "1 to 2 tablets"),
        ("unit: any", "Hb [9.2] L, Na 140", "9.2"),
        ("unit: any", "drained [1.5] litres", "1.5 litres"),
        ("unit: mL", "drained [1.5] L", "1.5 L"),
        ("unit: mm", "Tumour size (cm):\t[2.3]\nGrade: 2", "(cm):\t2.3"),
        ("unit: mm", "Margin in Millimeters: <[1].", "in Millimeters: <1"),
        ("unit: mm, pick: greatest", "Size(cm) [2.3] x 3", "(cm) 2.3 x 3"),
        ("unit: mm", "Size (cm): [23] mm", "23 mm"),
        ("unit: mm", "Size (cm): [23] x 18 mm", "23"),
        ("unit: mm", "Size (cm):\n[2]. Grade", "2"),
        ("unit: kg", "Weight 70 (kg) [180]", "180"),
        ("unit: any", "Pulse (min): [60]", "60"),
        ("unit: mm, pick: greatest", "is 4.1 x\r\n  [2.3 cm] wide", "4.1 x\r\n  2.3 cm"),
        ("unit: mm, pick: greatest", "IS [1 CM]\nX  2 CM\nWIDE", "1 CM\nX  2 CM"),
        ("unit: mm", "is less\nthan\n[1 cm]", "less\nthan\n1 cm"),
        ("unit: mm", "is <\xa0[1]\xa0cm", "<\xa01\xa0cm"),
        ("unit: mm", "is 1-\n[2 cm]", "1-\n2 cm"),
        ("unit: mm", "is between 1 and [2 cm]", "between 1 and 2 cm"),
        ("unit: any", "Quantity [30]\nDays: 10", "30"),
        ("unit: any", "Quantity [30]    Days: 10", "30"),
        ("unit: any", "Pulse [72] w/ ectopics", "72"),
        ("unit: any", "Pulse [72] h/o AF", "72"),
        ("unit: any", "Pulse [72] d/t pain", "72"),
        ("unit: any", "Hb [9.2] g/dL", "9.2 g/dL"),
        ("unit: any", "works [8] h/day", "8 h/day"),
        ("type: date", "fell two days before\n[3/14/2023]", "two days before\n3/14/2023"),
        ("type: date", "return [in 2 weeks]\nAfter hours, call", "in 2 weeks"),
        ("unit: mm, pick: greatest", "3 cm SI x 2 cm (width) x [1 cm] AP", "3 cm SI x 2 cm (width) x 1 cm"),
        ("unit: degC", "Temp [101] F", "101 F"),
        ("type: duration", "for [2 years] and a half", "2 years and a half"),
        ("type: duration", "for [2 weeks], 3 days per week", "2 weeks"),
        ("type: duration", "works [one day] a week", "one day a week"),
        ("type: duration", "lasts [5 days] or more", "5 days or more"),
        ("type: date", "CKD stage [2 May 2020]", "stage 2 May 2020"),
        ("type: date", "seen [March 14], 2023", "March 14, 2023"),
        ("type: date", "fell two days before [3/14/2023]", "two days before 3/14/2023"),
        ("type: date", "fell a week ago [today]", "a week ago today"),
        ("type: date", "scan [in 2 weeks] after surgery", "in 2 weeks after"),
        ("type: date", "saw her [last year] after a fall", "last year"),
        ("type: date", "from 2015 to [2018].", "2018"),
    ],
)
def test_words_that_cut_a_value_short_are_read_whole(keys, text, whole):
    start, end = text.index("["), text.index("]") - 1
    text = text.replace("[", "").replace("]", "")
    assert text[slice(*part(keys).whole(text, start, end))] == whole


def test_units_have_their_ucum_codes():
    names = ["mcg", "mg/kg/day", "IU", "mEq/L", "mmHg", "%", "lb", "weeks", "10^9/L", "bpm", "spoons"]
    codes = ["ug", "mg/kg/d", "[IU]", "meq/L", "mm[Hg]", "%", "[lb_av]", "wk", "10*9/L", "/min", None]
    assert list(map(ucum, names)) == codes


PIECES = (
    "0 1 2.5 12 2020 99999999999 1e9 / - x . , ( < + ' ½ ² ٣ İ mg cm ft days ago of to per a half May and"
)


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " "]), max_size=8).map("".join))
def test_any_words_give_a_value_or_a_reason(words):
    for keys in ("unit: any", "unit: mm, pick: second", "type: duration", "type: date"):
        value, _, doubt = part(keys).read(words, date(2024, 1, 10))
        assert (value is None) == bool(doubt)
