import json
from dataclasses import replace
from itertools import groupby

import pytest

import notespan
from notespan import read_notes
from notespan.errors import UsageError
from notespan.model import Note, leaves
from tests.records.replies import EXAMPLES, answering, said
from tests.scripted_server import completion, error, question

ALLERGIES = "allergies_and_adverse_reaction"
FILLER = "".join(f"Observation round {n} was done as usual.\n" for n in range(120))
SMALL_CONTEXT = 5_000


def stay(*texts, **meta):
    return Note("stay", "", meta, parts=tuple(Note(f"n{n}", text) for n, text in enumerate(texts, 1)))


def summarise(server, note, **options):
    (result,) = notespan.extract_many(
        [note], "rcp-discharge", **server.options, **{"verify": False, "reflect": False, **options}
    )
    for _, leaf in leaves(result.record):
        for span in (span for stated in (leaf, *leaf.conflicts) for span in stated.evidence):
            assert result.sources[span.note].text[span.start : span.end] == span.text
    return result


def allergy(agent, quote):
    return {ALLERGIES: [{"quotes": [quote], "causative_agent": agent}]}


def test_each_value_is_tied_to_its_note_and_verified_by_default(server, cli):
    draft = {
        "primary_diagnosis": said("Acute pericarditis", "acute pericarditis"),
        "secondary_diagnoses": [said("Breast cancer", "breast cancer")],
        "clinical_summary": [said("The pain settled. She was well.", "Pain has settled")],
    }
    server.script = answering(draft, confirm=lambda statement: "cancer" not in statement)
    done = cli("extract", "--schema", "rcp-discharge", EXAMPLES / "stays/chest-pain", *server.arguments)
    record = json.loads(done.out)["record"]
    primary, (secondary,) = record["diagnoses"].values()
    assert (done.status, primary["support"]) == (0, "verified")
    assert primary["evidence"][0]["note"] == "2031-05-07_0930_ward-round"
    assert (secondary["support"], secondary["doubt"]) == (
        "quoted",
        "a second reading did not confirm it (Not so)",
    )
    assert [it["support"] for it in record["clinical_summary"]["clinical_summary"]] == ["verified"] * 2
    assert len(server.requests) == 2
    assert (record[ALLERGIES], record["GP_practice"]["GP_name"]) == ([], None)


def test_every_value_of_invented_or_misused_quotes_has_no_support(server):
    (note,) = read_notes(EXAMPLES / "stays/hip-fracture", "rcp-discharge")
    draft = {
        "GP_name": said("Dr Who", "Registered with Dr Who"),
        "primary_diagnosis": said(
            "Fracture of the right neck of femur", "fracture of the left neck of femur"
        ),
        "secondary_diagnoses": [said("Stroke", "stroke or bleed")],
        "procedures": [said("Transfusion of three units", "Transfused 2 units of red cells")],
        "next_appointment_details": said("Clinic on 21 November", "Fracture clinic on 21 October"),
        "medications": [{"quotes": ["Warfarin 3 mg was begun"], "name": "Warfarin", "status": "added"}],
        **allergy("Penicillin", "No known drug allergies"),
    }
    server.script = answering(draft)
    result = summarise(server, note)
    assert [leaf.support for _, leaf in leaves(result.record)] == ["none"] * 8
    assert [it.field for it in result.rejected] == ["GP_practice.GP_name", "medications"]
    assert len(server.requests) == 1


def test_silence_is_empty_whatever_the_model_writes_for_it(server):
    server.script = answering({"GP_name": said("Not recorded", ""), **allergy("No known allergies", "NKDA")})
    result = summarise(server, stay("Fell at home."))
    assert list(leaves(result.record)) == []
    assert "a denial that the notes do not make" in [it.reason for it in result.rejected]


def test_the_check_sees_definitions_and_dates_and_overrules_a_rule_but_not_a_missing_quote(server):
    note = Note("stay", "", parts=(Note("n", "Amlodipine 5 mg doubled.", {"time": "2031-05-09"}),))
    draft = {"clinical_summary": [said("Amlodipine 10 mg.", "Amlodipine 5 mg doubled"), said("Well.", "Fit")]}
    server.script = answering(draft)
    assert [it.support for _, it in leaves(summarise(server, note).record)] == ["none", "none"]
    checked = summarise(server, note, verify=True).record
    assert [(it.support, bool(it.doubt)) for _, it in leaves(checked)] == [
        ("verified", False),
        ("none", True),
    ]
    sent = question(server.requests[-1])
    assert "The story of the stay" in sent and '"Amlodipine 5 mg doubled" [2031-05-09]' in sent


def test_a_value_without_a_verdict_is_not_verified(server):
    script = answering({"procedures": [said("Biopsy"), said("Drain")]})
    given = [{"number": n, "objection": None, "holds": True} for n in (2, 0, 9)]
    server.script = lambda it: {"verdicts": given} if "# Statements" in question(it) else script(it)
    result = summarise(server, stay("Biopsy. Drain."), verify=True)
    assert [it.support for _, it in leaves(result.record)] == ["quoted", "verified"]


@pytest.mark.parametrize("refused", [False, True])
def test_a_stay_too_long_for_the_model_is_checked_against_excerpts(server, refused):
    note = replace(LONG, parts=(*LONG.parts, Note("n5", FILLER.replace("round", "visit"))))
    script = answering(by_part)
    server.script = lambda it: (
        error(400, "context_length_exceeded") if refused and len(question(it)) > 9000 else script(it)
    )
    result = summarise(server, note, verify=True, context=32_000 if refused else SMALL_CONTEXT)
    assert {it.support for _, it in leaves(result.record)} == {"verified"}
    assert "# Excerpts" in question(server.requests[-1]) and "round 60" not in question(server.requests[-1])


def test_a_label_is_not_read_as_prose_and_a_key_only_names_its_item(server):
    fields = {
        "code": {"labels": {"8500/3": "", "NONE_OF_THE_ABOVE": ""}, "list": True},
        "side": {"labels": {"left": "", "right": ""}},
        "receptors": {"list": True, "key": "name", "fields": {"name": "", "result": ""}},
    }
    draft = {
        "code": [said(it, "ductal carcinoma, 1/5 nodes") for it in fields["code"]["labels"]],
        "side": said("right", "Left breast"),
        "receptors": [{"quotes": ["HER2: negative"], "name": "HER2", "result": "positive"}],
    }
    server.script = answering(draft)
    note = "Left breast: ductal carcinoma, 1/5 nodes. HER2: negative"
    result = notespan.extract(note, {"name": "breast", "fields": fields}, **server.options)
    assert [it.support for _, it in leaves(result.record)] == ["quoted", "quoted", "none", "quoted", "none"]


def test_copies_are_left_out_between_the_first_and_the_last(server):
    copied = "She was admitted after a fall on the stairs."
    server.script = answering(
        {"clinical_summary": [said("She fell and now walks.", "History:\n[as before]\nWalks well.")]}
    )
    usual = f"History:\n{copied}\n\nComplications:\nNone\n"
    middle = f"\ufeffHistory:\n{copied}\nWalks well.\n\nComplications:\nNone\n\nHusband:\n{copied}\nSeen."
    result = summarise(server, stay(usual, middle.replace("\n", "\r\n"), usual))
    sent = question(server.requests[0])
    assert (sent.count(f"History:\n{copied}"), sent.count("Complications:\nNone")) == (2, 3)
    assert f"Husband:\n{copied}" in sent
    (sentence,) = result.record["clinical_summary"]["clinical_summary"]
    assert [(span.note, span.text) for span in sentence.evidence] == [
        ("n2", "History:"),
        ("n2", "Walks well."),
    ]


@pytest.mark.parametrize("orders", ["CHC", "CCCHC", "CHCHC", "HCCCH", "CHHHCCC"])
def test_every_change_of_an_order_is_read_and_the_last_comes_last(server, orders):
    verbs = {"C": "Continue", "H": "Hold"}
    server.script = answering({})
    summarise(server, stay(*(f"Plan:\n{verbs[it]} warfarin as on the chart.\nDr Ng" for it in orders)))
    sent = question(server.requests[0])
    read = [word[0] for word in sent.split() if word in verbs.values()]
    assert [it for it, _ in groupby(read)] == [it for it, _ in groupby(orders)]
    assert f"{verbs[orders[-1]]} warfarin" in sent.rpartition("[Note")[2]


def test_the_notes_name_the_patient_unless_a_column_does(server):
    server.script = answering({"patient_name": said("Ada Finch")})
    note = stay("Ada Finch, 80F.")
    names = [
        summarise(server, it).record["patient_demographics"]["patient_name"]
        for it in (note, replace(note, meta={"patient_name": "FINCH, Ada"}))
    ]
    assert [(it.value, it.support) for it in names] == [("Ada Finch", "quoted"), ("FINCH, Ada", "input")]


def test_a_wrapped_sentence_that_changed_is_sent_whole(server):
    server.script = answering({})
    summarise(
        server, stay(*(f"There is at present no sign of\n{it} on the film." for it in ("fluid", "air")))
    )
    assert "no sign of\nair" in question(server.requests[0])


def by_part(message):
    draft = {}
    if "Penicillin" in message:
        draft |= allergy("Penicillin", "Penicillin gave a rash") | {
            "reason_for_admission": said("Cough"),
            "secondary_diagnoses": [said("Heart failure")],
            "discharge_destination": said("Home"),
            "medications": [{"quotes": ["Continue ramipril"], "name": "Ramipril", "status": "continued"}],
        }
    if "NKDA" in message:
        draft |= allergy("No known drug allergies", "NKDA") | {
            "reason_for_admission": said("Weakness"),
            "discharge_destination": said("Care home"),
            "medications": [{"quotes": ["ramipril stopped"], "name": "ramipril", "status": "discontinued"}],
        }
    return draft


LONG = stay(
    "Cough. Penicillin gave a rash. Heart failure. Continue ramipril. Aim: Home with help.",
    FILLER,
    FILLER.replace("round", "check"),
    "NKDA. Weakness. Heart failure was ruled out. Today ramipril stopped. Care home found.",
)


def conflicts(leaf):
    return leaf.value, [other.value for other in leaf.conflicts]


def test_a_long_stay_is_read_in_parts_and_conflicts_are_shown(server):
    server.script = answering(by_part)
    record = summarise(server, LONG, context=SMALL_CONTEXT).record
    assert len(server.requests) > 1
    assert [conflicts(it["causative_agent"]) for it in record[ALLERGIES]] == [
        ("Penicillin", ["No known drug allergies"])
    ]
    assert conflicts(record["admission_details"]["reason_for_admission"]) == ("Cough", ["Weakness"])
    assert [conflicts(it["status"]) for it in record["medications"]] == [("discontinued", ["continued"])]
    assert conflicts(*record["diagnoses"]["secondary_diagnoses"]) == (
        "Heart failure",
        ["Heart failure was ruled out."],
    )


def test_an_allergy_that_the_model_lets_a_denial_erase_is_still_shown(server):
    server.script = answering(allergy("No known drug allergies", "NKDA"))
    result = summarise(server, stay("Allergies:\nLatex\n\nNo food allergy.", "Allergies:\nNKDA"))
    (item,) = result.record[ALLERGIES]
    assert item["causative_agent"].support == "quoted"
    assert conflicts(item["causative_agent"]) == ("No known drug allergies", ["Allergies: Latex"])


def test_a_request_that_the_server_finds_too_long_is_split(server):
    script = answering(by_part)
    server.script = lambda it: (
        error(400, "context_length_exceeded") if len(question(it)) > 4000 else script(it)
    )
    result = summarise(server, LONG)
    assert (result.outcome, result.values["discharge_details"]["discharge_destination"]) == (
        "ok",
        "Care home",
    )


def test_a_part_that_fails_makes_the_record_partial_and_a_whole_failure_has_no_record(server):
    script = answering(by_part)
    server.script = lambda it: completion(None, refusal="no") if "NKDA. Weak" in question(it) else script(it)
    assert summarise(server, LONG, context=SMALL_CONTEXT).outcome == "partial"
    refused = summarise(server, stay("NKDA. Weak."))
    assert (refused.outcome, refused.record) == ("refused", {})


def test_a_cut_off_reply_keeps_what_it_finished(server):
    text = json.dumps({"social_context": [said("Lives alone"), said("Smokes")]})[:-10]
    server.replies(completion(text, "length"))
    result = summarise(server, stay("Lives alone. Smokes."))
    assert (result.outcome, result.values["social_context"]) == (
        "partial",
        {"social_context": ["Lives alone"]},
    )


def test_a_failed_verification_is_not_passed_off_as_done(server):
    script = answering({"procedures": [said("Biopsy")]})
    server.script = lambda it: completion(None, refusal="no") if "Statement" in question(it) else script(it)
    result = summarise(server, stay("Biopsy."), verify=True)
    assert (result.outcome, result.record["clinical_summary"]["procedures"][0].support) == (
        "partial",
        "quoted",
    )


def test_the_second_pass_adds_what_was_missed_without_repeats(server):
    more = {"procedures": [said("biopsy"), said("Chest drain")]}
    server.script = answering(
        lambda message: more if "missing" in message else {"procedures": [said("Biopsy")]}
    )
    result = summarise(server, stay("Biopsy. Chest drain."), second_pass=True)
    assert result.values["clinical_summary"]["procedures"] == ["Biopsy", "Chest drain"]


def test_columns_fill_their_fields_and_never_reach_the_model(server):
    server.script = answering({})
    result = summarise(server, replace(stay("Well."), meta={"NHS Number": "999 000 0018"}))
    assert result.record["patient_demographics"]["nhs_number"].support == "input"
    assert "999 000" not in json.dumps(server.requests)


def test_no_text_leaves_out_the_notes_of_a_stay(server, cli):
    server.script = answering({})
    done = cli("extract", "--schema", "rcp-discharge", EXAMPLES / "stays", "--no-text", *server.arguments)
    assert [json.loads(line)["id"] for line in done.out.splitlines()] == [
        "chest-pain",
        "hip-fracture",
        "pneumonia",
    ]
    assert "Emergency" not in done.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": 1000}, "leaves no room"),
        ({"strategy": "two-step"}, "is for events"),
        ({"labels_by": "classifier"}, "--examples"),
    ],
)
def test_options_that_cannot_work_stop_the_run_before_any_request(server, options, message):
    with pytest.raises(UsageError, match=message):
        summarise(server, stay("Well."), **options)
    assert server.requests == []
