"""Votes and reflection for records."""

import re

import pytest

from notespan.model import leaves
from tests.records.replies import answering, said
from tests.records.test_extracting import ALLERGIES, allergy, conflicts, stay, summarise
from tests.scripted_server import error, question

NOTE = stay(
    "Pneumonia, treated with amoxicillin 500 mg. Biopsy done. Drain put in on the left.",
    "Penicillin gave a rash. NKDA. The cough settled and she went home.",
)


@pytest.fixture
def vote(server):
    def run(*samples, same=lambda numbered: [], **options):
        """`same` answers the consolidating call, given the number of each statement."""
        waiting = list(samples)

        def script(request):
            if "same" not in request["response_format"]["json_schema"]["schema"]["properties"]:
                sample = waiting.pop(0)
                return answering(sample)(request) if isinstance(sample, dict) else sample
            groups = same({text: int(n) for n, text in re.findall(r"(?m)^(\d+)\. (.*)", question(request))})
            return {"same": groups} if isinstance(groups, list) else groups

        server.script = script
        return summarise(server, NOTE, **{"votes": len(samples), "concurrency": 1, **options})

    return run


def all_alike(numbered):
    return [list(numbered.values())]


def stated(node):
    return [(leaf.value, leaf.confidence, leaf.doubt) for _, leaf in leaves(node)]


def set_aside(result):
    return [(it.field, it.quote, it.reason) for it in result.rejected]


def test_a_minoritys_invention_is_voted_out(server, vote):
    biopsy = {"procedures": [said("Biopsy")]}
    result = vote({"procedures": [said("biopsy."), said("Transplant", "Drain put in")]}, biopsy, biopsy)
    assert stated(result.record) == [("biopsy.", 1, None)]
    assert set_aside(result) == [
        ("clinical_summary.procedures", "Transplant", "voted out: 1 of 3 samples gave it")
    ]
    assert (result.outcome, len(server.requests)) == ("ok", 3)


def test_a_failed_sample_is_no_vote_for_an_empty_field(vote):
    result = vote(error(400), {"procedures": [said("Biopsy")]}, {})
    assert (result.outcome, stated(result.record)) == ("partial", [("Biopsy", 0.5, None)])


def test_samples_that_differ_over_a_value_do_not_leave_it_empty(vote):
    result = vote({"primary_diagnosis": said("Pneumonia")}, {"primary_diagnosis": said("Cough")}, {})
    assert stated(result.record) == [("Pneumonia", 0.333, "only 1 of 3 samples gave it")]
    assert [it.quote for it in result.rejected] == ["Cough"]


def test_rewordings_are_consolidated_and_keep_their_order(vote):
    def story(*sentences):
        return {"clinical_summary": [said(it, "The cough settled and she went home") for it in sentences]}

    def same(numbered):
        return [[n for text, n in numbered.items() if word in text] for word in ("home", "cough")] + [
            [],
            [99],
        ]

    samples = (
        story("Her cough eased and she went home."),
        story("The cough eased.", "She went home."),
        story("The cough eased.", "She had a fit."),
    )
    result = vote(*samples, same=same)
    assert [it[1] for it in stated(result.record)] == [1, 0.667]
    assert stated(result.record)[0][0] == "The cough eased."
    assert [it.quote for it in result.rejected] == ["She had a fit."]
    assert vote(*samples, same=lambda numbered: error(400)).outcome == "partial"


def test_the_model_cannot_join_values_that_contradict_each_other(vote):
    left, right, plain = (
        {"procedures": [said(it, "Drain put in on the left")]}
        for it in ("Left drain", "Right drain", "Drain")
    )
    result = vote(left, left, left, right, plain, same=all_alike)
    assert (stated(result.record), [it.quote for it in result.rejected]) == (
        [("Left drain", 0.8, None)],
        ["Right drain"],
    )


def test_evidence_that_few_cite_is_voted_out(vote):
    usual = {"primary_diagnosis": said("Pneumonia")}
    result = vote({"primary_diagnosis": said("Pneumonia", "Pneumonia", "Biopsy done")}, usual, usual)
    assert [it.text for it in result.record["diagnoses"]["primary_diagnosis"].evidence] == ["Pneumonia"]
    assert set_aside(result) == [
        ("diagnoses.primary_diagnosis.evidence", "Biopsy done", "voted out: 1 of 3 samples gave it")
    ]


def test_the_fields_of_an_item_are_voted_on_by_the_samples_that_gave_it(vote):
    def medicine(status):
        return {"medications": [{"quotes": ["amoxicillin 500 mg"], "name": "Amoxicillin", "status": status}]}

    (item,) = vote(medicine("continued"), medicine("added"), medicine("added"), {}).record["medications"]
    assert stated(item) == [("Amoxicillin", 0.75, None), ("added", 0.5, None)]
    assert conflicts(item["status"]) == ("added", ["continued"])


def test_a_lone_allergy_outlives_a_majority_of_denials_unless_it_has_no_evidence(vote):
    none = allergy("No known drug allergies", "NKDA")
    result = vote(
        none, allergy("Penicillin", "Penicillin gave a rash"), none, none, allergy("Latex", "Latex itch")
    )
    assert stated(result.record) == [("Penicillin", 0.2, "only 1 of 5 samples gave it")]
    assert conflicts(result.record[ALLERGIES][0]["causative_agent"])[1] == ["No known drug allergies"]
    assert "Latex" in [it.quote for it in result.rejected]


def test_a_reflection_withdraws_values_but_only_doubts_an_allergy(vote):
    medicine = {"medications": [{"quotes": ["amoxicillin 500 mg"], "name": "Amoxicillin"}]}
    draft = {"procedures": [said("Rash")], **medicine, **allergy("Penicillin", "Penicillin gave a rash")}
    result = vote(draft, {"procedures": [said("Biopsy")], **medicine}, votes=1, reflect=True)
    assert stated(result.record) == [
        ("Biopsy", None, None),
        ("Amoxicillin", None, None),
        ("Penicillin", None, "a sample withdrew it on reflection"),
    ]
    assert set_aside(result) == [
        ("clinical_summary.procedures", "Rash", "a sample withdrew it on reflection")
    ]
