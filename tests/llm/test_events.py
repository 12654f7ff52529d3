import json
import re

import pytest

import notespan
from notespan import Note
from tests.scripted_server import claimed as event
from tests.scripted_server import completion, error, listed, question

NOTE = "Denies fever. Denies cough.\nQuit smoking in 2015. Denies alcohol."
TYPES = ["Tobacco", "Alcohol"]


SMOKING = event("smoking", "Quit", "past", history="in 2015")
ALCOHOL = event("alcohol", "denies", "none")


@pytest.fixture
def extract(server):
    def run(text=NOTE, schema="sdoh", **options):
        return notespan.extract(text, schema, **{"events": TYPES, **server.options, **options})

    return run


def found(result):
    return [(event.type, event.trigger.text, event.status.label) for event in result.events]


def test_one_request_gives_anchored_events(server, extract):
    server.replies(listed(Tobacco=[SMOKING], Alcohol=[ALCOHOL]))
    result = extract()
    tobacco, alcohol = result.events
    assert (result.outcome, result.rejected, len(server.requests)) == ("ok", [], 1)
    assert (tobacco.history[0].text, tobacco.experiencer.label) == ("in 2015", "patient")
    assert alcohol.status.span.start == NOTE.rindex("Denies")


def test_only_the_last_message_differs_between_notes(server, extract):
    server.replies(listed())
    extract("First note.")
    extract("Second note.")
    first, second = server.requests
    assert first["messages"][:-1] == second["messages"][:-1]
    assert first["store"] is False
    assert first["response_format"]["json_schema"]["strict"] is True


def test_a_note_saved_on_windows_is_sent_alike_and_keeps_its_own_offsets(server, extract):
    server.replies(listed(Tobacco=[SMOKING]))
    stored = "\ufeff" + NOTE.replace("\n", "\r\n")
    plain, windows = extract().events[0].trigger, extract(stored).events[0].trigger
    assert server.requests[0]["messages"] == server.requests[1]["messages"]
    assert (windows.start, stored[windows.start : windows.end]) == (plain.start + 2, "smoking")


def test_an_invented_argument_is_rejected_and_the_event_stays(server, extract):
    server.replies(listed(Tobacco=[event("smoking", "Quit", "past", history="in 2016", amount="two packs")]))
    result = extract()
    assert result.events[0].spans == {}
    assert [quote.field for quote in result.rejected] == ["Tobacco.history", "Tobacco.amount"]


def test_an_optional_label_needs_its_evidence(server, extract):
    living = event("Lives", "Lives", "current", household__alone="alone", residence__home="at home")
    server.replies(listed(Living_arrangement=[living]))
    result = extract("Lives alone.", events=["Living_arrangement"])
    assert (result.events[0].household.label, result.events[0].residence) == ("alone", None)
    assert [quote.quote for quote in result.rejected] == ["at home"]


@pytest.mark.parametrize("quote", ["Mom", "mother", ""])
def test_a_relatives_habit_is_never_the_patients_however_it_is_quoted(server, extract, quote):
    server.replies(listed(Tobacco=[event("smokes", "smokes", "current", experiencer__caregiver=quote)]))
    assert extract("Mom smokes.").events[0].experiencer.label == "caregiver"


def test_a_trigger_carries_one_event_of_a_type(server, extract):
    server.replies(listed(Tobacco=[SMOKING, SMOKING, event("smoking", "Quit", "current")]))
    result = extract()
    assert found(result) == [("Tobacco", "smoking", "past")]
    assert [quote.reason for quote in result.rejected] == ["a second event on one trigger"]


def test_two_mentions_in_the_same_words_are_two_events(server, extract):
    server.replies(listed(Alcohol=[ALCOHOL, ALCOHOL]))
    assert [it.trigger.start for it in extract("He denies alcohol. She denies alcohol.").events] == [10, 30]


def test_another_ending_will_do_only_in_the_sentence_of_another_quote(server, extract):
    server.replies(listed(Tobacco=[event("smoking", "does not", "none")]))
    (trigger,) = [it.trigger for it in extract("He does not smoke.").events]
    assert (trigger.text, trigger.match) == ("smoke", "fuzzy")
    assert extract("He does not drive. Has a smoke alarm.").events == []


def test_an_unplaceable_trigger_gets_one_correction(server, extract):
    server.replies(
        listed(Tobacco=[event("cigarettes", "Quit", "past")], Alcohol=[ALCOHOL]), listed(Tobacco=[SMOKING])
    )
    result = extract()
    assert found(result) == [("Tobacco", "smoking", "past"), ("Alcohol", "alcohol", "none")]
    assert "cigarettes" in question(server.requests[1])
    assert (result.outcome, [quote.quote for quote in result.rejected]) == ("ok", ["cigarettes"])


@pytest.mark.parametrize(
    "again",
    [
        *(listed(Tobacco=[event(word, "Quit", "past")]) for word in ("cigars", "fever")),
        listed(Alcohol=[ALCOHOL]),
        listed(),
        "?",
    ],
)
def test_a_trigger_that_stays_invented_makes_the_note_partial(server, extract, again):
    server.replies(listed(Tobacco=[event("cigarettes", "Quit", "past")]), again)
    result = extract()
    assert (result.outcome, result.events, len(result.rejected)) == ("partial", [], 1)
    assert len(server.requests) == 2


@pytest.mark.parametrize("strategy", ["one-step", "two-step"])
@pytest.mark.parametrize("flawed", [event("smoking", "still enjoys", "current"), event("smoking")])
def test_a_required_label_that_is_invented_or_missing_is_no_fact(server, extract, flawed, strategy):
    def replies(*events):
        if strategy == "one-step":
            server.replies(*(listed(Tobacco=[it]) for it in events))
        else:
            server.replies({"triggers": ["smoking"]}, *({"arguments": it["arguments"]} for it in events))

    replies(flawed)
    result = extract(events=["Tobacco"], strategy=strategy)
    assert (result.outcome, result.events, len(result.rejected)) == ("partial", [], 1)
    replies(flawed, SMOKING)
    result = extract(events=["Tobacco"], strategy=strategy)
    assert (result.outcome, found(result)) == ("ok", [("Tobacco", "smoking", "past")])


def test_what_one_sample_of_three_loses_does_not_spoil_the_note(server, extract):
    server.replies(listed(Tobacco=[event("cigars", "Quit", "past")]), listed())
    assert extract(votes=3, concurrency=1).outcome == "ok"


@pytest.mark.parametrize(
    ("trigger", "start"),
    [("drinks", 3), ("He [[drinks]]", 3), ("six [[drinks]] a", 26), ("she always [[drinks]]", 3)],
)
def test_a_trigger_is_the_occurrence_that_is_marked_or_else_outside_the_amount(
    server, extract, trigger, start
):
    server.replies(listed(Alcohol=[event(trigger, "", "current", amount="six drinks", frequency="a week")]))
    (alcohol,) = extract("He drinks beer, about six drinks a week.").events
    assert (alcohol.trigger.start, alcohol.trigger.text) == (start, "drinks")


@pytest.mark.parametrize(
    ("quotes", "starts", "rejected"),
    [
        (["40 mg [[daily]]", "20 MG [[daily]]"], [16, 34], 0),
        (["daily, then 20 mg [[daily]]"], [34], 0),
        (["daily"] * 2, [16, 34], 0),
        (["daily"] * 3, [16, 34], 1),
    ],
)
def test_an_argument_that_stands_twice_never_vanishes(server, extract, quotes, starts, rejected):
    used = event("Oxycodone", "Oxycodone", "current")
    used["arguments"] += [{"quote": quote, "is": "frequency"} for quote in quotes]
    server.replies(listed(Drug=[used]))
    result = extract("Oxycodone 40 mg daily, then 20 mg daily.", events=["Drug"])
    assert ([it.start for it in result.events[0].frequency], len(result.rejected)) == (starts, rejected)


def test_brackets_that_the_note_has_are_no_marks(server, extract):
    server.replies(listed(Tobacco=[event("smoking", "Quit", "past", history="in [[year]]")]))
    assert extract("Quit smoking in [[year]].").events[0].history[0].text == "in [[year]]"


def test_a_label_without_words_of_its_own_needs_no_quote(server, extract):
    server.replies(listed(Tobacco=[event("smoking", "Quit", "past", form__smoked="")]))
    assert extract().events[0].form.label == "smoked"


def test_only_the_ticked_options_of_a_form_are_shown_in_notes_and_in_examples(server, extract, tmp_path):
    (tmp_path / "gold.markup").write_text("☐ Yes ☒ No pets. {Tobacco|Tobacco#1}: ☐ Yes ☒ {No|status=none#1}")
    server.replies(listed(Alcohol=[event("Alcohol", "No", "none")]))
    note = "Alcohol: ☐ Yes ☒ No"
    (alcohol,) = extract(note, examples=tmp_path / "gold.markup").events
    *_, example, answer, asked = (it["content"] for it in server.requests[0]["messages"])
    assert "Yes" not in example + asked
    assert re.fullmatch(r"Tobacco: +\[\[No]]", json.loads(answer)["events"][0]["arguments"][0]["quote"])
    assert alcohol.status.span.start == note.index("No")


@pytest.mark.parametrize(
    "invalid", ["Nothing to report!", {"Tobacco": [event("smoking", "Quit", "gone")]}, "{}"]
)
def test_an_invalid_reply_gets_one_repair_and_then_fails(server, extract, invalid):
    server.replies(invalid, listed(Tobacco=[SMOKING]))
    assert found(extract()) == [("Tobacco", "smoking", "past")]
    server.replies(invalid)
    assert (extract().outcome, len(server.requests)) == ("failed", 4)


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (completion(None, refusal="I cannot help."), "refused"),
        (completion(None, "content_filter"), "filtered"),
        (error(400, "content_filter"), "filtered"),
    ],
)
def test_refusals_and_filters_have_their_own_outcome(server, extract, answer, outcome):
    server.replies(answer)
    assert (extract().outcome, len(server.requests)) == (outcome, 1)


LONG = "Quit smoking in 2015.\n\n" + "The abdomen is soft and not tender.\n\n" * 20 + "Denies alcohol."


def by_content(request):
    text = question(request)
    return listed(Tobacco=[SMOKING] * ("Quit" in text), Alcohol=[ALCOHOL] * ("Denies" in text))


def test_a_long_note_is_read_in_parts(server, extract):
    server.script = by_content
    result = extract(LONG, chunk_size=300)
    assert len(server.requests) == 3
    assert [LONG[it.trigger.start : it.trigger.end] for it in result.events] == ["smoking", "alcohol"]


@pytest.mark.parametrize("too_much", [completion('{"Tob', "length"), error(400, "context_length_exceeded")])
def test_a_note_that_is_too_much_is_split_and_asked_again(server, extract, too_much):
    server.script = lambda request: too_much if len(question(request)) > 700 else by_content(request)
    result = extract(LONG)
    assert (result.outcome, len(result.events)) == ("ok", 2)


def test_a_model_that_always_loops_is_asked_a_bounded_number_of_times(server, extract):
    server.replies(completion(json.dumps(listed(Tobacco=[SMOKING] * 9))[:600], "length"))
    result = extract("".join(f"Line {number} of many.\n" for number in range(300)) + NOTE)
    assert (result.outcome, found(result)) == ("partial", [("Tobacco", "smoking", "past")])
    assert len(server.requests) <= 15 + 2  # the first two that have a limit are tried without it


@pytest.mark.parametrize(("cut_before", "kept"), [("cohol", 1), ("]}, ", 0)])
def test_a_reply_that_is_cut_off_keeps_the_events_that_are_whole(server, extract, cut_before, kept):
    whole = json.dumps(listed(Tobacco=[SMOKING], Alcohol=[ALCOHOL]))
    server.replies(completion(whole[: whole.index(cut_before)], "length"))
    result = extract()
    assert result.outcome != "ok"
    assert found(result) == [("Tobacco", "smoking", "past")] * kept


def test_one_filtered_part_makes_the_note_partial(server, extract):
    server.script = lambda it: error(400, "content_filter") if "Denies" in question(it) else by_content(it)
    result = extract(LONG, chunk_size=300)
    assert (result.outcome, found(result)) == ("partial", [("Tobacco", "smoking", "past")])
    assert "filter" in result.reason


def test_a_blank_note_costs_no_request(server, extract):
    assert (extract(" \r\n").outcome, server.requests) == ("failed", [])


def test_two_steps_ask_for_triggers_and_then_for_each_ones_arguments(server, extract):
    def script(request):
        asked = question(request).rpartition("\n")[2]
        if "triggers" in request["response_format"]["json_schema"]["schema"]["properties"]:
            return {"triggers": ["smoked", "smoked"] if "Tobacco" in asked else []}
        arguments = event("", "never", "never") if "never" in asked else event("", "once", "past")
        return {key: value for key, value in arguments.items() if key != "trigger"}

    server.script = script
    result = extract("He once smoked. He says he never smoked.", strategy="two-step")
    assert [(it.trigger.start, it.status.label) for it in result.events] == [(8, "past"), (33, "never")]
    assert len(server.requests) == 4


@pytest.mark.parametrize(("repair", "triggers"), [("smoking", ["smoking"]), ("fever", [])])
def test_a_second_step_must_bear_out_a_repaired_trigger(server, extract, repair, triggers):
    arguments = {"arguments": SMOKING["arguments"]}
    server.replies({"triggers": ["cigars"]}, {"triggers": [repair]}, arguments)
    result = extract(strategy="two-step", events=["Tobacco"])
    assert [it.trigger.text for it in result.events] == triggers
    assert [it.quote for it in result.rejected] == ["cigars"]


GOLD = [
    "Smokes cigars on the porch: {smoker|Tobacco status=current}.",
    "Smokes cigars on the porch at night: {smoker|Tobacco status=current}.",
    "Smokes cigars on the porch at dawn: {smoker|Tobacco status=current}.",
    "Keeps bees.",
    "A non{smoker|Tobacco status=none} who {drinks|Alcohol status=current}.",
]


@pytest.fixture
def shown(server, extract, tmp_path):
    """The gold sections that went with a note, by number, in the order in which they were sent."""
    (tmp_path / "gold.markup").write_text("\n---\n".join(GOLD))
    texts = [it.text for it in notespan.read_gold(tmp_path / "gold.markup", notespan.load_guideline("sdoh"))]
    server.replies(listed())

    def run(note, **options):
        extract(note, examples=tmp_path / "gold.markup", **options)
        sent = [message["content"] for message in server.requests[-1]["messages"][:-1]]
        return [number for content in sent for number, text in enumerate(texts) if text in content]

    return run


def test_examples_by_similarity_by_mmr_and_by_zero_one_many(shown):
    note = "Smokes cigars on the porch at night, keeps hens."
    assert shown(note, shots=2) == [2, 1]
    assert shown(note, shots=2, select="mmr") == [3, 1]
    assert sorted(shown(note, select="zero-one-many")) == [1, 3, 4]


def test_a_note_is_never_its_own_example(shown):
    assert 3 not in shown("KEEPS BEES.\r\n", shots=9)
    assert 3 not in shown(Note("gold-4", "Keeps wasps."), shots=9)


def test_gold_that_cuts_a_word_is_shown_in_whole_words(server, shown):
    shown("A nonsmoker.", shots=1)
    assert json.loads(server.requests[-1]["messages"][-2]["content"])["events"][0]["trigger"] == "nonsmoker"


@pytest.mark.parametrize("span_type", ["Status", "Mood"])
def test_gold_in_another_spelling_is_matched_by_name_or_refused(server, extract, tmp_path, span_type):
    (tmp_path / "a.txt").write_text("No pipe.")
    (tmp_path / "a.ann").write_text(
        f"T1\t{span_type} 0 2\tNo\nA1\tValue T1 none\nT2\tTobacco 3 7\tpipe\nE1\tTobacco:T2 State:T1\n"
    )
    server.replies(listed())
    if span_type == "Status":
        extract(schema="sdoh-n2c2", examples=tmp_path)
        shown = json.loads(server.requests[0]["messages"][-2]["content"])
        assert shown == listed(Tobacco=[event("pipe", "No", "none")])
    else:
        with pytest.warns(UserWarning, match="Mood"), pytest.raises(notespan.NotespanError, match="--check"):
            extract(schema="sdoh-n2c2", examples=tmp_path)


def test_a_wrong_label_is_named_when_asking_again(server, extract):
    server.replies(listed(Employment=[event("Works", "Works", "busy")]), listed())
    extract("Works.", events=["Tobacco", "Employment"])
    assert "'status=employed'" in question(server.requests[1])


def test_an_invalid_event_in_a_cut_off_reply_costs_only_itself(server, extract):
    whole = json.dumps(listed(Tobacco=[event("fever", "Denies", "odd"), SMOKING], Alcohol=[ALCOHOL]))
    server.replies(completion(whole[: whole.index("cohol")], "length"))
    assert found(extract()) == [("Tobacco", "smoking", "past")]
