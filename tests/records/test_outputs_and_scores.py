import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from notespan import score
from notespan.errors import NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.model import Leaf, Note
from notespan.parsers.results import read_results
from notespan.scoring.text import extractiveness, rouge
from notespan.tasks.outputs import write_results
from notespan.tasks.ratings import COLUMNS, score_ratings
from tests.records.replies import EXAMPLES

RCP = load_guideline("rcp-discharge")
HOSTILE = "=SUM(1) <img src=x> ![a](b)"


def summary(note_id="s", text="Gout. Left knee pain.", **values):
    return RCP.read_values(Note(note_id, text), values)


@pytest.fixture
def result():
    made = summary("../s", diagnoses={"primary_diagnosis": {"value": "Gout", "quotes": "Gout"}})
    rival = Leaf(value="No gout", support="quoted")
    made.record["diagnoses"]["secondary_diagnoses"] = [Leaf(value=HOSTILE, support="none", conflicts=[rival])]
    return made


def test_records_survive_jsonl_and_are_refused_by_formats_for_events(tmp_path, result):
    write_results([result], tmp_path / "a.jsonl")
    assert list(read_results(tmp_path / "a.jsonl")) == [result]
    with pytest.raises(UsageError, match="cannot hold records"):
        write_results([], tmp_path / "out", "brat", guideline=RCP)


def test_an_unknown_suffix_lists_only_formats_that_hold_the_results(tmp_path):
    for guideline, offered, other in ((RCP, ".md", "brat"), ("sdoh", "fhir", ".md")):
        with pytest.raises(UsageError, match="cannot tell the format") as caught:
            write_results([], tmp_path / "out.xyz", guideline=guideline)
        advice = str(caught.value).partition("End its name")[2]
        assert offered in advice and other not in advice


def test_a_written_sheet_can_be_filled_in_and_scored(tmp_path, result, cli):
    write_results([result], tmp_path / "a.xlsx")
    book = load_workbook(tmp_path / "a.xlsx")
    rows = list(book.active.iter_rows())
    (hostile,) = (row for row in rows if row[2].value == HOSTILE)
    (agent,) = (row for row in rows if row[1].value == "Causative Agent")
    assert (hostile[2].data_type, hostile[0].value, hostile[1].value) == ("s", None, "Secondary Diagnoses")
    assert "Nhs Number" not in [row[1].value for row in rows]
    hostile[5].value, agent[3].value = 1, 2
    book.save(tmp_path / "a.xlsx")
    scores = json.loads(cli("score", tmp_path, "--json").out)
    assert (scores["micro"]["precision"], scores["micro"]["rcp_accuracy"]) == (1 / 2, 1 / 4)
    assert scores["micro"]["recall"] == 1 / 3 and scores["agreement"] is None
    assert "Diagnoses.Primary Diagnosis" in cli("score", tmp_path / "a.xlsx").out


def sheet(path, *rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([COLUMNS[:9], *([*row, *[""] * (9 - len(row))] for row in rows)])


def test_the_papers_equations_and_agreement(tmp_path):
    shared = [("A", "One", "x", 1), ("", "", "y"), ("", "", "z", "", "", 1)]
    sheet(tmp_path / "ann/17.csv", *shared, ("B", "Two", "w"), ("", "Unused"))
    first = score_ratings(tmp_path)
    assert [first["fields"]["A.One"][it] for it in ("precision", "recall", "rcp_accuracy")] == [
        2 / 3,
        2 / 3,
        1 / 2,
    ]
    assert (first["macro"]["rcp_accuracy"], first["micro"]["rcp_accuracy"]) == (3 / 4, 3 / 5)
    # A minor miss and a severe one agree, since both are false negatives.
    sheet(tmp_path / "bo/17.csv", ("A", "One", "x", "", 1), *shared[1:], ("B", "Two", "w", 1), ("", "Unused"))
    both = score_ratings(tmp_path)
    assert (both["agreement"], both["records"], both["fields"]["B.Two"]["gold"]) == (2 / 3, 1, 1.5)


def test_a_count_that_is_not_one_names_its_row(tmp_path, cli):
    sheet(tmp_path / "a.csv", ("A", "One", "x", "yes"))
    sheet(tmp_path / "b.csv", ("A", "One", "x", 1), ("Total", "", "", 1))
    assert "b.csv:3: this row has no Section or no Field" in cli("score", tmp_path / "b.csv").err
    assert "a.csv:2: Missed- Severe: this is not a count" in cli("score", tmp_path / "a.csv").err


@pytest.mark.parametrize(("name", "counted"), [("rcp-discharge", "records"), ("note-section", "dialogues")])
def test_a_failure_is_named_as_a_prediction_and_is_no_gold(name, counted):
    guideline = load_guideline(name)
    results = [guideline.worked_examples[0], guideline.result(Note("f", ""), outcome="refused")]
    with pytest.warns(NotespanWarning) as warned:
        assert score(results, results, schema=guideline).as_dict()[counted] == 1
    assert "not ok, and what they lack scores as missed (1, such as 'f')" in str(warned[0].message)


def test_the_shipped_references_fit_the_guideline_and_a_missing_prediction_is_missed(cli):
    references = EXAMPLES / "stay-references"
    done = cli(
        "score",
        references,
        references / "pneumonia.json",
        "--schema",
        "rcp-discharge",
        "--json",
        "--compare",
        references,
    )
    scores = json.loads(done.out)
    assert scores["micro"]["precision"] == 1 and scores["micro"]["recall"] < 0.5
    assert scores["comparison"]["micro_f1"]["second"] == 1 and "no prediction" in done.err


def test_the_published_baseline_gets_its_published_scores(shared, cli):
    folder = shared / "data/aci-bench"
    done = cli(
        "score",
        folder / "valid.csv",
        folder / "valid-retrieval-baseline.csv",
        "--schema",
        "visit-note",
        "--json",
    )
    published = json.loads((folder / "valid-retrieval-baseline-scores.json").read_text())
    assert {name: json.loads(done.out)[name] for name in published} == published


TEXTS = st.lists(st.sampled_from(["a", "B", "c.", "4", "é", "\n"]), max_size=25).map(" ".join)


@pytest.fixture(scope="module")
def official():
    return pytest.importorskip("rouge_score.rouge_scorer").RougeScorer(
        ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    )


@given(TEXTS, TEXTS)
def test_rouge_equals_the_official_package(official, reference, predicted):
    expected = {name: it.fmeasure for name, it in official.score(reference, predicted).items()}
    assert rouge(reference, predicted) == pytest.approx(expected)


def test_extractive_fragments():
    assert extractiveness("a b c d a b e f", "a b e x d") == (4 / 5, (9 + 1) / 5, 8 / 5)
    assert extractiveness("a", "") is None
