"""Quotes that belong together."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.anchoring import Anchorer, anchor

FILLER = "The exam was unremarkable. " * 20


def shown(text, spans):
    for span in sorted(filter(None, spans), key=lambda span: -span.start):
        text = f"{text[: span.start]}«{span.text}»{text[span.end :]}"
    return text


@pytest.mark.parametrize(
    ("marked", "quotes"),
    [
        ("Denies pain. He denies tobacco. He denies drugs. He «denies» «alcohol».", ["alcohol", "denies"]),
        ("He denies tobacco. He denies drugs. He «denies» «alcohol».", ["denies", "alcohol"]),
        ("He denies tobacco, «denies» «alcohol», denies drugs.", ["alcohol", "denies"]),
        ("Tobacco denied, «alcohol» «denied», drugs denied.", ["alcohol", "denied"]),
        ("Tobacco: no, «Alcohol»: «no», Drugs: no", ["Alcohol", "no"]),
        ("Tobacco:\nno\n«Alcohol»:\n«no»\nDrugs:\nno", ["Alcohol", "no"]),
        ("Smokes? No. «Drinks»? «No». Drugs? No.", ["Drinks", "No"]),
        ("He «denies» any past or present use of «alcohol». denies pain.", ["alcohol", "denies"]),
        ("«Denies» tobacco, alcohol or «drugs»; denies pain", ["drugs", "denies"]),
        (f"He denies pain. {FILLER}«Denies» «alcohol».", ["alcohol", "denies"]),
        (f"Rubbing alcohol. {FILLER}«Alcohol»: «rarely».", ["alcohol", "rarely"]),
        ("«Denies» «tobacco», denies alcohol.", ["tobacco", "denies"]),
        (f"He quit work. {FILLER}He «smoked». He «quit» in May.", ["smoked", "quit"]),
        ("Smoking is bad. He is «smoking» and smoking.", ["smoking"]),
        ("«Smokes» «daily». Smokes daily.", ["Smokes", "daily"]),
        ("Walks daily. «Smokes» «daily».", ["vapes", "daily", "Smokes"]),
        ("Has no prior history of falls. A history of «alcohol» abuse.", ["alcohol", "no history of"]),
        ("否认发热。«否认»«饮酒»。否认吸烟。", ["饮酒", "否认"]),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_quotes_are_placed_together(marked, quotes, newline):
    marked = marked.replace("\n", newline)
    text = re.sub("[«»]", "", marked)
    assert shown(text, anchor(text, quotes)) == marked


def test_repeated_events_take_each_occurrence_in_turn():
    anchorer = Anchorer("Denies pain. He denies a, denies b. She denies c.")
    taken = []
    for _ in range(4):
        [lead] = anchorer.place(["denies"], taken=taken)
        taken.append((lead.start, lead.end))
    assert [start for start, _ in taken] == [16, 26, 40, 16]


def test_a_taken_lead_is_kept_rather_than_parted_from_its_companions():
    lead, _ = Anchorer("He smokes daily. She smokes too.").place(["smokes", "daily"], taken={(3, 9)})
    assert lead.start == 3


def test_no_quotes_give_no_spans():
    assert anchor("Smokes.", []) == []


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="list of strings"):
        anchor("Smokes.", "Smokes")


def test_a_long_inexact_quote_is_placed_in_a_long_note():
    passage = " ".join(f"On day {day} the wound was cleaned and then dressed." for day in range(200))
    [span] = anchor(FILLER * 30 + passage + " " + FILLER, [passage.replace("and then", "and")])
    assert span.text == passage


def test_many_inexact_quotes_are_placed_in_one_note():
    lines = [f"Visit {number}: he walked to the clinic." for number in range(60)]
    anchorer = Anchorer("\n".join(lines))
    for line in lines:
        [span] = anchorer.place([line.replace("walked to the", "walkd to")])
        assert span.text == line


def test_the_shared_cases(shared):
    cases = [json.loads(line) for line in (shared / "data/anchoring/cases.jsonl").read_bytes().splitlines()]
    right = sum(
        [span and [span.start, span.end] for span in anchor(case["text"], case["quotes"])] == case["gold"]
        for case in cases
    )
    assert right / len(cases) >= 0.99


PIECES = [*"aonİßﬁé½²1.,-/'+<…吸不两 \n\r\u0301\u00ad\u200d🚬", "no ", "smokes", "n't", "two ", "left "]
messy = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=30).map("".join)
plain_words = st.lists(st.text("abcdeßéİ", min_size=1, max_size=8), min_size=1, max_size=12)


@given(messy, st.lists(messy, max_size=3), st.slices(30))
def test_a_span_is_always_a_slice_of_the_note(text, quotes, part):
    quotes = [*quotes, text[part], text[part].upper()]
    for quote, span in zip(quotes, anchor(text, quotes), strict=True):
        if span:
            assert span.text == text[span.start : span.end] != ""
            assert (span.match == "exact") == (span.text == quote.strip())


@given(messy, messy.filter(str.strip), messy)
def test_a_quote_between_spaces_is_always_placed(before, quote, after):
    [span] = anchor(f"{before} {quote} {after}", [quote])
    assert span


@given(plain_words, st.sampled_from(["  ", "\r\n", "\u00a0", "-"]))
def test_case_and_spacing_never_lose_a_quote(words, space):
    [span] = anchor("1 " + " ".join(words) + " 2", [space.join(words).upper()])
    assert span.text == " ".join(words)


@given(st.integers(0, 2000), st.integers(0, 2000), st.sampled_from(["{}", "0.{}", "{}/9", "7-{}"]))
def test_another_number_is_always_refused(written, quoted, form):
    [span] = anchor(f"He smokes {form.format(written)} packs a day.", [f"smokes {quoted} packs day"])
    assert (span is not None) == (form in ("{}", "0.{}") and float(form.format(written)) == quoted)
