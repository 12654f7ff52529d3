import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.guidelines.base import Mistake
from notespan.guidelines.markup import parse_markup

TYPES = ["A", "B"]


def escape(text):
    return re.sub(r"([{}|\\])", r"\\\1", text)


def test_a_shared_cue_and_nested_marks():
    text, (first, second) = parse_markup("{No|s=none#1,2} {x|A#1} or {{bad|kind#2} y|B#2}.", TYPES)
    assert text == "No x or bad y."
    assert first.labels["s"].span == second.labels["s"].span
    assert (second.trigger.text, second.spans["kind"][0].text) == ("bad y", "bad")


def test_an_argument_without_a_number_goes_to_the_trigger_of_its_own_mark():
    _, (first, second) = parse_markup("{x|A s=one} {y|A s=two}", TYPES)
    assert [first.labels["s"].label, second.labels["s"].label] == ["one", "two"]


@pytest.mark.parametrize(
    "markup",
    ["{x|A} {y|B} {z|kind}", "{x|A#1} {y|B#1}", "{x|A s=a s=b}", "{x}", "{ |A}", "{x|A#one}", "{x| }"],
)
def test_what_is_ambiguous_or_malformed_is_refused(markup):
    with pytest.raises(Mistake):
        parse_markup(markup, TYPES)


@given(st.lists(st.tuples(st.text(), st.text(min_size=1).filter(str.strip)), max_size=4))
def test_any_text_survives_being_marked(pairs):
    text, mentions = parse_markup(
        "".join(f"{escape(gap)}{{{escape(words)}|A}}" for gap, words in pairs), TYPES
    )
    assert text == "".join(gap + words for gap, words in pairs)
    assert [text[it.trigger.start : it.trigger.end] for it in mentions] == [words for _, words in pairs]


@given(st.lists(st.tuples(st.text(), *[st.text(min_size=1).filter(str.strip)] * 2), max_size=4))
def test_nested_arguments_reach_their_own_trigger(events):
    marks = (
        f"{{{{{escape(cue)}|s=v{n}#{n}}}{escape(gap)}|kind#{n}}}{{{escape(words)}|A#{n}}}"
        for n, (gap, cue, words) in enumerate(events)
    )
    text, mentions = parse_markup("".join(marks), TYPES)
    for n, (mention, (gap, cue, words)) in enumerate(zip(mentions, events, strict=True)):
        spans = [mention.labels["s"].span, *mention.spans["kind"], mention.trigger]
        assert [text[it.start : it.end] for it in spans] == [cue, cue + gap, words]
        assert mention.labels["s"].label == f"v{n}"
