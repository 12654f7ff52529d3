import json
import re
from pathlib import Path

import pytest

import notespan
from notespan.model import Mention
from tests.scripted_server import completion, question

CONF = """[entities]
Drug
Effect
Dose
[relations]
Caused_by\tArg1:Effect, Arg2:Drug
Dose_of\tArg1:Dose, Arg2:Drug
With\tArg1:Drug, Arg2:Drug, <REL-TYPE>:symmetric
[events]
[attributes]
"""
NESTED = """version: 1
name: nested
events:
  Drug: {arguments: {reason: The reason., steps: {events: Dose}, With: {events: Drug}}}
  Dose: {arguments: {duration: How long.}}
relations:
  With: {from: Drug, to: Drug}
"""
TWICE = "Aspirin helps. On aspirin she had a rash.\nLater aspirin gave her asthma."


def reply(events, *links):
    """Events are "TYPE words" with ids from 1, and links are "FROM NAME TO"."""
    pairs = [it.split(" ", 1) for it in events]
    return {
        "events": [{"id": n, "trigger": words, "type": kind} for n, (kind, words) in enumerate(pairs, 1)],
        "links": [{"from": int(a), "is": name, "to": int(b)} for a, name, b in map(str.split, links)],
    }


def shape(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def related(result):
    return [(it.source.text, it.type, it.target.text, it.target.start) for it in result.relations]


def reasons(result):
    return [(it.quote, it.reason) for it in result.rejected]


@pytest.fixture
def conf(tmp_path):
    (tmp_path / "annotation.conf").write_text(CONF)
    return tmp_path / "annotation.conf"


@pytest.fixture
def extract(server, conf):
    return lambda text=TWICE, schema=conf, **options: notespan.extract(
        text, schema, **server.options, **options
    )


RASH, ASTHMA = ("rash", "Caused_by", "aspirin", 18), ("asthma", "Caused_by", "aspirin", 48)
BOTH = reply(
    ["Drug aspirin", "Effect rash", "Drug aspirin", "Effect asthma"], "2 Caused_by 1", "4 Caused_by 3"
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (BOTH, [RASH, ASTHMA]),
        (reply(["Effect asthma", "Drug aspirin"], "1 Caused_by 2"), [ASTHMA]),
        (
            reply(
                ["Drug aspirin", "Effect asthma", "Drug aspirin", "Effect rash"],
                "2 Caused_by 1",
                "4 Caused_by 3",
            ),
            [RASH, ASTHMA],
        ),
        (reply(["Drug On [[aspirin]]", "Effect asthma"], "2 Caused_by 1"), [(*ASTHMA[:3], 18)]),
    ],
    ids=["all in order", "only the second", "out of order", "marked"],
)
def test_each_end_lands_on_the_mention_that_is_meant(server, extract, answer, expected):
    server.replies(answer)
    result = extract()
    assert (related(result), result.rejected, len(server.requests)) == (expected, [], 1)


def test_a_mention_that_is_listed_again_for_each_link_is_one_event(server, extract):
    server.replies(BOTH)
    result = extract("On aspirin, rash and asthma. So aspirin was stopped.")
    assert ([it[3] for it in related(result)], len(result.events)) == ([3, 3], 3)


def test_the_order_of_a_full_list_outweighs_nearness(server, extract):
    server.replies(reply(["Drug aspirin", "Effect rash", "Drug aspirin"], "2 Caused_by 1"))
    assert related(extract("She took aspirin. A rash came, and aspirin was stopped."))[0][3] == 9


@pytest.mark.parametrize("votes", [1, 3])
def test_entities_may_nest(server, extract, votes):
    events = ["Effect acute lithium toxicity", "Drug lithium", "Effect toxicity"]
    server.replies(reply(events, "1 Caused_by 2", "3 Caused_by 2"))
    result = extract("He had acute lithium toxicity.", votes=votes)
    assert [it[0] for it in related(result)] == ["acute lithium toxicity", "toxicity"]


def test_a_link_that_cannot_stand_is_rejected_with_its_reason(server, extract):
    links = ["1 Caused_by 2", "2 Caused_by 9", "3 Caused_by 1", "1 With 1"]
    server.replies(reply(["Drug Aspirin", "Effect rash", "Effect gout"], *links), reply([]))
    result = extract()
    assert (result.relations, result.outcome) == ([], "partial")
    assert reasons(result)[1:] == [
        ("Aspirin -> rash", "it cannot lead from Drug to Effect"),
        ("rash -> #9", "its target is no event of the reply"),
        ("gout -> Aspirin", "its source could not be placed"),
        ("Aspirin -> Aspirin", "both its ends are the same event"),
    ]


def test_a_link_to_an_id_that_two_events_have_is_not_guessed(server, extract):
    answer = reply(["Drug Aspirin", "Effect rash", "Effect asthma"], "2 Caused_by 1")
    answer["events"][2]["id"] = 2
    server.replies(answer)
    assert reasons(extract()) == [("#2 -> Aspirin", "its source has the id of several events")]


def test_a_corrected_event_keeps_its_links(server, extract):
    first = reply(["Effect hives", "Effect wheeze", "Drug Later [[aspirin]]"], "2 Caused_by 3")
    again = {"events": [{"id": 2, "trigger": "asthma", "type": "Effect"}], "links": []}
    server.replies(first, again)
    assert related(extract()) == [ASTHMA]


def test_a_note_saved_on_windows_has_the_same_links(server, extract):
    server.replies(BOTH)
    assert [it[3] for it in related(extract("\ufeff" + TWICE.replace("\n", "\r\n")))] == [19, 50]


def test_an_argument_holds_events_even_under_the_name_of_a_relation(server, extract, tmp_path):
    (tmp_path / "nested.yaml").write_text(NESTED)
    events = ["Drug Prednisone", "Dose 20 mg", "Dose 10 mg", "Drug calcium"]
    answer = reply(events, "1 steps 2", "1 steps 3", "1 .With 4", "4 With 1")
    for event, days in zip(answer["events"], [None, "3 days", "5 days", None], strict=True):
        event["arguments"] = [{"quote": days, "is": "duration"}] if days else []
    server.replies(answer)
    result = extract(
        "Prednisone 20 mg for 3 days, then 10 mg for 5 days, with calcium.", tmp_path / "nested.yaml"
    )
    drug = result.events[0]
    steps = [(it.text, result.event_at(it).duration[0].text) for it in drug.steps]
    assert steps == [("20 mg", "3 days"), ("10 mg", "5 days")]
    assert (drug.With, related(result)) == (
        [Mention.of(result.events[3])],
        [("calcium", "With", "Prednisone", 0)],
    )


def test_only_links_between_the_chosen_types_are_asked_for(server, extract):
    extract(events=["Drug", "Dose"])
    extract(events=["Effect"])
    some, none = map(shape, server.requests)
    assert some["links"]["items"]["properties"]["is"]["enum"] == ["Dose_of", "With"]
    assert (list(none), list(none["events"]["items"]["properties"])) == (["events"], ["trigger", "type"])


def test_two_steps_are_followed_by_a_question_about_links(server, extract):
    def script(request):
        if "links" in shape(request):
            return {"links": BOTH["links"]}
        kind = question(request).split("triggers of ")[1].split()[0]
        return {"triggers": {"Drug": ["aspirin", "aspirin"], "Effect": ["asthma", "rash"]}.get(kind, [])}

    server.script = script
    assert related(extract(strategy="two-step")) == [RASH, ASTHMA]
    assert '3. Drug "Later [[aspirin]]"\n4. Effect "asthma"' in question(server.requests[-1])


def test_a_link_across_the_cut_between_two_passages_is_asked_for(server, extract):
    def script(request):
        if "events" not in shape(request):
            return reply([], "3 Caused_by 2", "1 Caused_by 2")
        if "aspirin" in question(request):
            return reply(["Effect Gout", "Drug aspirin"])
        return reply(["Effect rash"])

    server.script = script
    filler = "All is well here. " * 9
    text = f"{filler}Gout. She took aspirin.\r\n\r\nA rash followed. {filler}"
    result = extract(text, chunk_size=200)
    assert (related(result), len(server.requests)) == ([(*RASH[:3], text.index("aspirin"))], 3)


def test_links_that_were_cut_off_never_look_like_no_links(server, extract):
    server.replies(completion(json.dumps(BOTH)[:-30], "length"))
    result = extract()
    assert (result.outcome, related(result)) == ("partial", [RASH])


def test_samples_vote_on_links(server, extract):
    wider = ["Drug aspirin", "Effect a rash", "Drug aspirin", "Effect asthma"]
    server.replies(BOTH, reply(wider, "2 Caused_by 1", "1 With 3"), reply(wider, "3 With 1"))
    result = extract(votes=3)
    assert [(it.source.text, it.type, it.confidence) for it in result.relations] == [
        ("aspirin", "With", 0.667),
        ("a rash", "Caused_by", 0.667),
    ]
    assert reasons(result) == [("asthma -> aspirin", "voted out: 1 of 3 samples gave it")]


def test_a_link_that_reflection_withdraws_is_listed(server, extract):
    server.replies(BOTH, BOTH | {"links": BOTH["links"][:1]})
    result = extract(reflect=True)
    assert related(result) == [RASH]
    assert reasons(result) == [("asthma -> aspirin", "a sample withdrew it on reflection")]


def test_the_check_reads_each_relation(server, extract):
    def script(request):
        if "answer" not in shape(request):
            return BOTH | {
                "links": [
                    *BOTH["links"],
                    {"from": 4, "is": "Caused_by", "to": 1},
                    {"from": 1, "is": "With", "to": 3},
                ]
            }
        is_false = '"asthma" is a mention' in question(request) or "relation With" in question(request)
        return {"quote": "", "answer": "no" if is_false else "yes"}

    server.script = script
    result = extract(verify=True, reflect=False)
    assert related(result) == [RASH]
    assert reasons(result)[1:] == [
        ("asthma -> aspirin", "one of its ends was not confirmed"),
        ("aspirin -> aspirin", "a second reading did not confirm it"),
    ]


def test_a_retrieved_example_keeps_its_links_in_each_of_its_pieces(server, extract, tmp_path):
    text = "Nothing of note today. " * 70 + "\n\nGout after niacin."
    at = text.index("Gout")
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "a.ann").write_text(
        f"T1\tDrug {at + 11} {at + 17}\tniacin\nT2\tEffect {at} {at + 4}\tGout\nT3\tDrug 0 7\tNothing\n"
        "R1\tCaused_by Arg1:T2 Arg2:T1\nR2\tCaused_by Arg1:T2 Arg2:T3\n"
    )
    extract("Gout after aspirin.", examples=tmp_path, shots=1)
    assert json.loads(server.requests[0]["messages"][-2]["content"]) == reply(
        ["Effect Gout", "Drug niacin"], "1 Caused_by 2"
    )


def test_a_t5_refuses_to_be_trained_without_the_links(cli, conf, tmp_path):
    pytest.importorskip("transformers")
    done = cli("train", "--schema", conf, tmp_path, "-o", tmp_path.parent / "t5", "--method", "t5")
    assert done.status == 2 and "a T5 cannot learn relations" in done.err


def test_batch_files_carry_links(cli, conf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("note.txt").write_text(TWICE)
    job = ["--schema", conf, "note.txt", "--model", "any", "-o", "out.jsonl"]
    assert cli("batch", "prepare", *job).status == 0
    (request,) = map(json.loads, Path("out.jsonl.run/requests-1-0001.jsonl").read_text().splitlines())
    answer = {
        "custom_id": request["custom_id"],
        "response": {"status_code": 200, "body": completion(BOTH).body},
    }
    Path("replies.jsonl").write_text(json.dumps(answer))
    assert cli("batch", "collect", "replies.jsonl", "-o", "out.jsonl").status == 0
    assert related(next(notespan.read_results("out.jsonl"))) == [RASH, ASTHMA]


def test_a_spacy_doc_has_its_relations_beside_its_spans(server, conf):
    import spacy

    import notespan.spacy_component  # noqa: F401

    server.script = lambda _: BOTH
    nlp = spacy.blank("en")
    nlp.add_pipe("notespan", config={"schema": str(conf), "options": server.options})
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(TWICE).to_bytes())
    spans = doc.spans["notespan"]
    found = [
        (spans[a].text, name, spans[b].text, spans[b].start_char) for a, name, b in spans.attrs["relations"]
    ]
    assert found == [RASH, ASTHMA]


@pytest.mark.parametrize("quote", ["ferrous sulfate", "On [[ferrous sulfate]] she"])
def test_a_mention_that_wraps_over_a_line_is_found_beside_one_that_does_not(server, extract, quote):
    text = (
        "On \n ferrous\nsulfate she had cramps. On ferrous \nsulfate she had a rash. On ferrous sulfate she"
    )
    events = [f"Drug {quote}", "Effect cramps", f"Drug {quote}", "Effect rash", f"Drug {quote}"]
    server.replies(reply(events, "2 Caused_by 1", "4 Caused_by 3"))
    result = extract(text)
    assert [it.trigger.start for it in result.events if it.type == "Drug"] == [5, 40, 76]
    assert [(it.source.text, it.target.start) for it in result.relations] == [("cramps", 5), ("rash", 40)]


def test_a_dense_list_is_split_until_its_replies_fit(server, extract):
    def script(request):
        drugs = re.findall(r"drug\d+", question(request))
        if "events" not in shape(request):
            return {"links": []}
        if len(drugs) > 20:
            return completion('{"events": [', "length")
        return reply([f"Drug {it}" for it in drugs])

    server.script = script
    result = extract("".join(f"{n}. drug{n} by mouth\n" for n in range(160)))
    assert (result.outcome, len(result.events)) == ("ok", 160)
