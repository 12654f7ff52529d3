import json

import pytest

from notespan.scoring.text import bleu, sari
from tests.answers.cases import key, xml


@pytest.fixture
def score(cli):
    return lambda *arguments: cli("score", *arguments, "--schema", "patient-answer", "--json")


@pytest.mark.parametrize("name", ["evidence", "alignment"])
def test_the_official_scores(score, shared, name):
    data = shared / "data/archehr-scorer"
    official = json.loads((data / f"{name}-scores.json").read_text())
    ours = json.loads(score(data / "key.json", data / f"{name}.json").out)
    assert list(ours) == list(official) and ours == pytest.approx(official, abs=1e-12)


def test_texts_are_cut_and_told_apart_by_their_gold(score, tmp_path):
    (tmp_path / "cases.xml").write_text(xml("1"))
    (tmp_path / "key.json").write_text(key("1"))
    text = "Why was he given heparin " + "x " * 10 + "for a clot"
    (tmp_path / "s.json").write_text(json.dumps([{"case_id": 1, "prediction": text}]))
    assert json.loads(score(tmp_path / "cases.xml", tmp_path / "s.json").out)["rouge1"] == pytest.approx(50)
    assert json.loads(score(tmp_path / "key.json", tmp_path / "s.json").out)["rouge1"] == pytest.approx(
        1000 / 24
    )
    assert "could be questions or answers" in score(tmp_path, tmp_path / "s.json").err
    (tmp_path / "cases.xml").unlink()
    run = score(tmp_path / "key.json", tmp_path / "s.json")
    assert "sari" not in json.loads(run.out) and "SARI is left out" in run.err


def test_bertscore_is_of_the_cut_texts_and_only_the_tasks_own_has_its_name(score, tmp_path, monkeypatch):
    asked = []

    def by_length(references, texts, model, **settings):
        asked.append(settings)
        return [{"bertscore_f1": len(text.split()) / 100} for text in texts]

    monkeypatch.setattr("notespan.tasks.answers.scores.bertscores", by_length)
    (tmp_path / "key.json").write_text('[{"case_id": 1, "clinician_answer_without_citations": "Yes."}]')
    (tmp_path / "s.json").write_text(json.dumps([{"case_id": 1, "prediction": "word " * 90}]))
    for model, name in (("distilbert-base-uncased", "bertscore"), ("roberta-large", "bertscore_raw")):
        found = json.loads(score(tmp_path / "key.json", tmp_path / "s.json", "--bertscore", model).out)
        assert {key: it for key, it in found.items() if "bert" in key} == {name: 75}
    assert asked == [{"num_layers": 4, "lang": "en", "rescale_with_baseline": True}, {}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"case_id": "1", "prediction": []}, {"case_id": "1", "prediction": []}]', "'1' stands twice"),
        ('[{"case_id": "1", "secret": "secret"}]', "item 1: prediction: Field required"),
        ('[{"secret', "s.json:1: not valid JSON"),
    ],
)
def test_an_unusable_submission(score, tmp_path, content, message):
    (tmp_path / "key.json").write_text(key("1"))
    (tmp_path / "s.json").write_text(content)
    run = score(tmp_path / "key.json", tmp_path / "s.json")
    assert run.status == 2 and message in run.err and "secret" not in run.err


def test_bleu_is_that_of_sacrebleu():
    sacrebleu = pytest.importorskip("sacrebleu")
    ours = [
        "He had 2.5 mg (twice), for 3-4 days; it's over.",
        "No rash, and no well-known cause &amp; no fever.",
    ]
    theirs = ["He had 2.5 mg (twice) for 3-4 days.", "no rash, and no well-known cause & 1,000 fevers"]
    for reference, text in zip(ours, theirs, strict=True):
        expected = sacrebleu.corpus_bleu([text], [[reference]], smooth_method="none").score
        assert expected > 0 and 100 * bleu(reference, text) == pytest.approx(expected)
    assert bleu(ours[0], "") == bleu(ours[1], "rash") == 0


def test_answers_are_scored_by_the_tasks_reference_source_and_mean(score, tmp_path):
    whole, narrative = "Heparin was given for a clot .", "Why did I get heparin ?"
    case = f"<patient_narrative>{narrative}</patient_narrative><note_excerpt>A scan was done.</note_excerpt>"
    (tmp_path / "cases.xml").write_text(f'<a><case id="1">{case}</case><case id="2">{case}</case></a>')
    answer = {
        "clinician_answer_without_citations": whole,
        "clinician_answer_sentences": [{"id": "1", "text": "Other words [1]."}],
    }
    (tmp_path / "key.json").write_text(json.dumps([{"case_id": name, **answer} for name in "12"]))
    texts = {"1": whole, "2": "No prediction was made."}
    submitted = [{"case_id": name, "prediction": text} for name, text in texts.items()]
    (tmp_path / "subtask3.json").write_text(json.dumps(submitted))
    found = json.loads(score(tmp_path / "key.json", tmp_path / "subtask3.json").out)
    assert (found["rougeLsum"], found["bleu"]) == (50, 50)
    submitted[1]["prediction"] = texts["2"] = "I did get heparin for a scan"
    (tmp_path / "subtask3.json").write_text(json.dumps(submitted))
    found = json.loads(score(tmp_path / "key.json", tmp_path / "subtask3.json").out)
    assert found["sari"] == pytest.approx(50 * sum(sari(narrative, [whole], it) for it in texts.values()))


def test_sari():
    assert sari("a b c d e", ["a b c x y"], "A b c x y") == 1
    # Of single words, half are rightly kept (F1 2/3) and the one to add is not (0). Of pairs, both score 0.
    assert sari("a b", ["a c"], "a b") == pytest.approx((2 / 3 + 1 + 0 + 0 + 1 + 0 + 6) / 12)
