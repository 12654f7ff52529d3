import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.extractors.events.strategies import Topic
from notespan.extractors.t5.formats import T5Format
from notespan.guidelines import EventGuideline
from notespan.model import Label, Span
from notespan.schemas.event_reply import EventClaim, QuotedArgument

GUIDELINE = EventGuideline(
    name="falls",
    events={
        "Fall": {
            "arguments": {
                "status": {"required": True, "labels": {"yes": "", "none": "", "<1年": ""}},
                "who": {"labels": {"patient": "", "other": ""}, "default": "patient", "cue": False},
                "place": "",
            }
        },
        "AND": "",
    },
)
WORDING = T5Format(GUIDELINE, lambda text: text.isascii() and not set(text) & set("{}~"))
EVENTS, TRIGGERS, ARGUMENTS = Topic("text"), Topic("text", "Fall"), Topic("text", "Fall", "fell")
FELL = EventClaim("Fall", "fell", (QuotedArgument("status", "yes", "She"),))


def test_the_questions_and_answers_are_those_that_stored_models_were_taught():
    events = GUIDELINE.read_markup(
        "{Wife|status=yes#1} {fell|Fall#1 who=other} {on ice|place#1}. {No|status=none#2} {falls|Fall#2}.",
        "1",
    ).events
    assert WORDING.prompts(Topic("Falls:\n\n ~2 {a} </s>")) == [
        "Events? Note: Falls: | &#126;2 &#123;a&#125; &#60;/s>"
    ]
    assert WORDING.write(EVENTS, events) == [
        "Fall: fell | status: Wife = yes | who: other | place: on ice AND Fall: falls | status: No = none"
    ]
    assert WORDING.prompts(TRIGGERS) == ["Fall triggers? Note: text"]
    assert WORDING.write(TRIGGERS, events) == ["fell | falls"]
    assert WORDING.prompts(Topic("text", "Fall", "fell", ["He fell."])) == [
        'status of Fall "fell" in "He fell."? Options: yes | none | &#60;1&#24180; Note: text',
        'who of Fall "fell" in "He fell."? Options: other | not mentioned Note: text',
        'Details of Fall "fell" in "He fell."? Note: text',
    ]
    assert WORDING.write(ARGUMENTS, events[:1]) == ["Wife = yes", "other", "place: on ice"]
    assert WORDING.write(ARGUMENTS, events[1:]) == ["No = none", "not mentioned", "not mentioned"]


pieces = st.sampled_from(["AND", " ", "|", "=", ":", "&", "#", "60;", "not mentioned", "\n", "~", "é", "a"])
quotes = st.lists(pieces, min_size=1).map("".join).filter(str.strip)


@given(quotes, quotes, quotes)
def test_any_quote_comes_back_as_it_was_written(trigger, cue, place):
    spans = [Span(start=0, end=len(text), text=text) for text in (trigger, cue, place)]
    trigger, cue, place = (" ".join(span.text.split()) for span in spans)
    fall = GUIDELINE.event(
        "Fall", spans[0], {"status": Label(label="<1年", span=spans[1])}, {"place": spans[2:]}
    )
    claim = EventClaim(
        "Fall", trigger, (QuotedArgument("status", "<1年", cue), QuotedArgument("place", None, place))
    )
    for topic, events, claims in [
        (EVENTS, [fall, GUIDELINE.event("AND", spans[0], {}, {})], [claim, EventClaim("AND", trigger, ())]),
        (TRIGGERS, [fall], [EventClaim("Fall", trigger, ())]),
        (Topic("text", "Fall", trigger), [fall], [claim]),
    ]:
        answers = WORDING.write(topic, events)
        assert "".join(answers).isascii()
        assert WORDING.read(topic, answers) == claims


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "she fell",
        "Trip: fell",
        "Fall: fell",
        "Fall: fell | status: She = maybe",
        "Fall: fell | status: She = yes | status: She = none",
        "Fall: fell | status: She = yes | time: today",
        "Fall: fell | status: She = yes | place:",
    ],
)
def test_an_event_that_cannot_be_read_is_not_taken_for_none(bad):
    assert WORDING.read(EVENTS, [bad]) == [None]
    assert WORDING.read(EVENTS, [f"Fall: fell | status: She = yes AND {bad}"]) == [FELL, None]


def test_the_end_of_a_cut_off_answer_is_not_trusted():
    answer = "Fall: fell | status: She = yes"
    assert WORDING.read(EVENTS, [f"{answer} AND {answer}"], cut_off=True) == [FELL, None]
    assert WORDING.read(TRIGGERS, ["not mentioned"], cut_off=True) == [None]
    assert WORDING.read(ARGUMENTS, ["She = yes", "other", "place: on"], cut_off=True) == [None]
