from pathlib import Path

import pytest

import notespan
from notespan.cli.views import show_result
from notespan.errors import GuidelineError, UsageError
from notespan.guidelines import BUILT_IN, load_guideline
from notespan.schemas.result_types import python_source
from tests.answers.cases import ANSWER, CLOT, HEPARIN, HOME, NOTE, QUESTION, link, messages, script, stage_of
from tests.records.replies import verdicts
from tests.scripted_server import completion, error

LOST = "voted out: 1 of 3 samples gave it"


@pytest.fixture
def ask(server):
    def run(replies=None, note=NOTE, **options):
        server.script = script(**replies or {})
        return notespan.ask(QUESTION, note, **server.options, concurrency=1, **options)

    return run


def texts(leaves):
    return [leaf.text for leaf in leaves]


@pytest.mark.parametrize("note", [NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")])
def test_four_stages_in_turn(ask, server, note):
    result = ask(note=note)
    assert list(map(stage_of, server.requests)) == ["question", "evidence", "answer", "links"]
    assert (result.outcome, result.question, result.answer) == ("ok", "Why was he given heparin?", ANSWER)
    assert texts(result.evidence) == [CLOT, HEPARIN] and not result.unanswered
    (sentence,) = result.sentences
    assert [note[span.start : span.end] for span in sentence.evidence] == [CLOT, HEPARIN]
    assert sentence.support == "quoted"
    assert HOME in messages(server, "evidence")[0] and HOME not in messages(server, "answer")[0]


def test_the_terminal_view(ask, capsys):
    for result in (ask(), ask({"evidence": {"quotes": []}})):
        show_result(result, readable=True, text=True)
    shown = capsys.readouterr().out
    assert f"{ANSWER}  [1][2]  [quoted]" in shown and f'[1] "{CLOT}" 24-62' in shown
    assert shown.endswith("The note does not answer this question.\n")


@pytest.mark.parametrize(
    ("replies", "requests"), [({"evidence": {"quotes": []}}, 2), ({"answer": {"answer": None}}, 3)]
)
def test_unanswered(ask, server, replies, requests):
    result = ask(replies)
    assert (result.outcome, result.unanswered, result.answer) == ("ok", True, None)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    "reply",
    [
        {"quotes": ["Warfarin was held."]},
        error(400),
        completion(None, refusal="no"),
        completion('{"qu', "length"),
    ],
)
def test_a_failure_is_not_unanswered(ask, reply):
    result = ask({"evidence": reply})
    assert (result.outcome, result.unanswered) == ("partial", False)
    assert "evidence" not in result.record and "answer" not in result.record


def test_an_empty_note_fails_without_a_request(ask, server):
    assert (ask(note=" \n").outcome, server.requests) == ("failed", [])


def test_a_reworded_quote_points_at_the_notes_own_sentence(ask):
    quotes = ["In the left calf, the scan showed a clot", "He was given aspirin for a week."]
    result = ask({"evidence": {"quotes": quotes}}, stages=["evidence"])
    assert [(it.text, it.evidence[0].match) for it in result.evidence] == [(CLOT, "fuzzy")]
    assert [it.quote for it in result.rejected] == quotes[1:]


def test_words_of_the_question_in_a_quote_do_not_hide_its_sentence(ask):
    result = ask({"evidence": {"quotes": ["Heparin given, as a scan showed a left calf clot"]}})
    assert texts(result.evidence) == [CLOT]


def test_a_sentence_keeps_its_heading(ask, server):
    note = "Stopped:\nAspirin.\nWarfarin.\nPlan: heparin.\nReview soon.\n\nWalks well."
    ask(
        {"evidence": {"quotes": ["Warfarin.", "Review soon.", "Walks well."]}},
        note,
        stages=["evidence", "answer"],
    )
    assert messages(server, "answer")[0].startswith("Note:\nStopped: Warfarin.\nReview soon.\nWalks well.\n")


@pytest.mark.parametrize("stage", ["question", "evidence", "answer", "links"])
def test_each_stage_alone(ask, server, stage):
    result = ask(stages=[stage], answer="He had a clot.")
    assert (list(result.record), list(map(stage_of, server.requests))) == ([stage], [stage])
    assert result.outcome == "ok" and result.record[stage]


def test_a_stage_that_cannot_run(ask):
    assert "no answer to link" in ask(stages=["links"]).reason
    with pytest.raises(UsageError, match="Did you mean 'evidence'"):
        ask(stages=["evidenc"])


def test_word_limits(ask):
    sentence = "Heparin was started for " + "the " * 35 + "clot."
    result = ask({"question": {"question": "why " * 20}, "answer": {"answer": f"{sentence} Then {sentence}"}})
    assert (len(result.question.split()), result.question[-1], result.answer) == (15, "…", sentence)
    assert "past the answer's limit of words" in [it.reason for it in result.rejected]
    assert ask({"answer": [{"answer": sentence * 3}, {"answer": ANSWER}]}).answer == ANSWER


def test_an_answer_that_differs_from_its_evidence_is_unsupported(ask):
    (sentence,) = ask({"answer": {"answer": ANSWER.replace("left", "right")}}).sentences
    assert (sentence.support, sentence.doubt) == ("none", 'it says "right" where its evidence says "left"')


def test_a_minority_sentence_is_voted_out(ask):
    samples = [{"quotes": [HEPARIN, HOME]}, {"quotes": [HEPARIN, CLOT]}, {"quotes": [HEPARIN, CLOT]}]
    result = ask({"evidence": samples}, stages=["evidence"], votes=3)
    assert [(it.text, it.confidence) for it in result.evidence] == [(CLOT, 0.667), (HEPARIN, 1)]
    assert [(it.quote, it.reason) for it in result.rejected] == [(HOME, LOST)]


def test_a_link_needs_a_majority_and_the_confidence(ask):
    both = [link(HEPARIN, 95), link(CLOT, 0.8)]
    samples = [{"1": [*both, link(HOME)]}, {"1": both}, {"1": [link(CLOT, 0.95)]}]
    result = ask({"links": samples}, stages=["links"], answer="Heparin was started.", votes=3)
    assert (texts(result.links[0].evidence), result.links[0].confidence) == ([HEPARIN], 0.667)
    assert [it.reason for it in result.rejected] == ["a confidence of 0.85, below 0.9", LOST]


def test_a_minoritys_invention_is_voted_out_of_the_answer(ask):
    drafts = [{"answer": it} for it in ("It was for a clot.", "Heparin treated a clot. Avoid kale.", None)]
    result = ask({"answer": drafts, "same": {"same": [[1, 2]]}}, stages=["answer"], votes=3)
    assert [("clot" in it.text, it.confidence) for it in result.sentences] == [(True, 0.667)]
    assert [(it.quote, it.reason) for it in result.rejected] == [("Avoid kale.", LOST)]


def test_samples_that_disagree_are_not_unanswered(ask):
    drafts = [{"answer": it} for it in (None, "For luck.", None, "For luck.", "For pain.", "For a clot.")]
    assert ask({"answer": drafts}, stages=["answer"], votes=3).unanswered
    result = ask({"answer": drafts}, stages=["answer"], votes=3)
    assert (result.outcome, result.unanswered, result.answer) == ("partial", False, None)


def test_samples_that_disagree_on_the_evidence_are_not_unanswered(ask):
    result = ask({"evidence": [{"quotes": [it]} for it in (CLOT, HEPARIN, HOME)]}, votes=3)
    assert (result.outcome, result.unanswered, "evidence" in result.record) == ("partial", False, False)
    assert ask({"evidence": [{"quotes": it} for it in ([], [HOME], [])]}, votes=3).unanswered


def test_the_terminal_shows_a_share_once(ask, capsys):
    show_result(ask(votes=3), readable=True, text=True)
    assert f"{ANSWER}  [1][2]  [quoted 1.00]\n" in capsys.readouterr().out


def test_verify_withdraws_a_link_and_checks_the_sentence(ask):
    links = [{"1": [link(HEPARIN), link(HOME)]}, {"1": [link(HEPARIN)]}]
    replies = {"links": links, "verify": verdicts}
    result = ask(replies, stages=["links"], answer="Heparin was started.", verify=True)
    assert (texts(result.links[0].evidence), result.links[0].support) == ([HEPARIN], "verified")
    assert [it.quote for it in result.rejected] == [HOME]


def test_a_long_note_is_read_in_parts(ask, server):
    note = "".join(f"Day {n} was quiet.\n" for n in range(600)) + HEPARIN

    def select(message):
        if len(message) > 3000:
            return error(400, "context_length_exceeded")
        return {"quotes": [HEPARIN] * (HEPARIN in message)}

    result = ask({"evidence": select}, note, stages=["evidence"], context=4000)
    assert (result.outcome, texts(result.evidence)) == ("ok", [HEPARIN])
    read = "".join(it for it in messages(server, "evidence") if len(it) <= 3000)
    assert read.count("was quiet") == 600


def test_a_definition_is_in_its_own_stage_only(ask, server, tmp_path):
    tuned = BUILT_IN["patient-answer"].read_text().replace("Give the fewest", "Give ZEBRA")
    (tmp_path / "tuned.yaml").write_text(tuned)
    ask(schema=tmp_path / "tuned.yaml")
    assert ["ZEBRA" in str(request) for request in server.requests] == [False, True, False, False]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  links:\n    title", "  ties:\n    title", "the fields are question, evidence"),
        (
            "  evidence:\n    list: true",
            "  evidence:\n    list: true\n    max_words: 5",
            "only for question and",
        ),
        ("input: question", "input: note", "with `input: question`"),
    ],
)
def test_a_mistake_in_a_copy_of_the_guideline(tmp_path, old, new, message):
    (tmp_path / "g.yaml").write_text(BUILT_IN["patient-answer"].read_text().replace(old, new))
    with pytest.raises(GuidelineError, match=message):
        load_guideline(tmp_path / "g.yaml")


def test_the_generated_types_are_current():
    generated = Path(notespan.__file__).parent / "schemas/patient_answer.py"
    assert generated.read_text() == python_source(load_guideline("patient-answer"))
