import json
from dataclasses import replace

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
        "clinical_summary": [said("The pain settled. She had 5 scans.", "Pain has settled")],
    }
    server.script = answering(draft, confirm=lambda question: "Her mother has" not in question)
    done = cli("extract", "--schema", "rcp-discharge", EXAMPLES / "stays/chest-pain", *server.arguments)
    record = json.loads(done.out)["record"]
    primary, (secondary,) = record["diagnoses"].values()
    assert (done.status, primary["support"]) == (0, "verified")
    assert primary["evidence"][0]["note"] == "2031-05-07_0930_ward-round"
    assert (secondary["support"], secondary["doubt"]) == ("quoted", "a second reading did not confirm it")
    assert [it["support"] for it in record["clinical_summary"]["clinical_summary"]] == ["verified", "none"]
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
    result = summarise(server, note, verify=True)
    assert [leaf.support for _, leaf in leaves(result.record)] == ["none"] * 8
    assert [it.field for it in result.rejected] == ["GP_practice.GP_name", "medications"]
    assert len(server.requests) == 1


def test_silence_is_empty_whatever_the_model_writes_for_it(server):
    server.script = answering({"GP_name": said("Not recorded", ""), **allergy("No known allergies", "NKDA")})
    result = summarise(server, stay("Fell at home."))
    assert list(leaves(result.record)) == []
    assert "a denial that the notes do not make" in [it.reason for it in result.rejected]


def test_copied_text_is_sent_once_and_headings_and_short_answers_stay(server):
    copied = "She was admitted after a fall on the stairs."
    server.script = answering(
        {"clinical_summary": [said("She fell and now walks.", "History:\n[as before]\nWalks well.")]}
    )
    first = f"History:\n{copied}\n\nComplications:\nNone\n"
    second = f"\ufeffHistory:\n{copied}\nWalks well.\n\nComplications:\nNone\n\nHusband:\n{copied}".replace(
        "\n", "\r\n"
    )
    result = summarise(server, stay(first, second), verify=True)
    sent = question(server.requests[0])
    assert (sent.count(copied), sent.count("Complications:\nNone"), sent.count("History:")) == (2, 2, 2)
    assert sent.endswith(f"Husband:\n{copied}")
    (sentence,) = result.record["clinical_summary"]["clinical_summary"]
    assert [(span.note, span.text) for span in sentence.evidence] == [
        ("n2", "History:"),
        ("n2", "Walks well."),
    ]
    assert f"{copied} Walks well. Complications:" in question(server.requests[1])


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
    assert "999 000" not in json.dumps(server.requests) and "nhs_number" not in json.dumps(server.requests)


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
