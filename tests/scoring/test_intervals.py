"""Intervals, macro averages and confusion matrices, for events and for records."""

import json

import numpy as np
import pytest

import notespan
from notespan.scoring.bootstrap import ratio_intervals

SMOKES, QUIT = "{Smokes|Tobacco#1 status=current}", "{Smokes|Tobacco#1 status=past}"
DRINKS = " {drinks|Alcohol#2 status=current}"
RECORDS = {
    "name": "tumours",
    "fields": {
        "side": {"labels": {"left": "On the left.", "right": "On the right."}},
        "site": "Where it is.",
    },
}


@pytest.fixture
def events(tmp_path):
    """Tobacco: 6 right, 3 with a wrong label and 1 missed. Alcohol: 2 right."""
    sdoh = notespan.load_guideline("sdoh")
    sides = {
        "gold": [SMOKES + DRINKS] * 2 + [SMOKES] * 8,
        "ours": [SMOKES + DRINKS] * 2 + [SMOKES] * 4 + [QUIT] * 3 + ["Smokes"],
    }
    for name, notes in sides.items():
        notespan.write_results(
            (sdoh.read_markup(it, str(n)) for n, it in enumerate(notes)), tmp_path / f"{name}.jsonl"
        )
    return tmp_path / "gold.jsonl", tmp_path / "ours.jsonl"


def test_each_type_has_its_figures_and_intervals(events, cli):
    report = notespan.score(*events)
    assert report.types["Tobacco"]["whole_events"] == (10, 9, 6)
    assert report.macro["triggers"] == pytest.approx((1, 0.95, (1 + 18 / 19) / 2))
    spread = report.all_intervals()
    assert spread.types["Tobacco"]["whole_events"].recall == pytest.approx((0.3, 0.9))
    assert spread.types["Alcohol"]["triggers"].recall == pytest.approx((0.025**0.5, 1))
    assert spread.macro["triggers"].recall.low < 0.95 < spread.macro["triggers"].recall.high
    found = json.loads(cli("score", *events, "--intervals", "--json").out)
    assert found["types"]["Tobacco"]["triggers"]["recall_interval"] == [
        *spread.types["Tobacco"]["triggers"].recall
    ]
    assert found["macro"]["overall"]["precision_interval"] == [*spread.macro["overall"].precision]
    assert found["overall"]["f1_interval"] == [*report.intervals()["overall"]]


def test_the_confusion_matrix_holds_every_label(events, cli):
    (name,) = (it for it in notespan.score(*events).confusion if it.startswith("Tobacco.Status"))
    assert notespan.score(*events).confusion[name] == {"current": {"current": 6, "past": 3, "(absent)": 1}}
    assert "current past (absent) current 6 3 1" in " ".join(cli("score", *events, "--confusion").out.split())


def test_records_have_the_same(tmp_path, cli):
    (tmp_path / "g.yaml").write_text(json.dumps(RECORDS))
    rows = {"gold": ["left,a"] * 4 + ["right,b"], "ours": ["left,a"] * 2 + ["right,a", ",a", "right,c"]}
    for name, own in rows.items():
        lines = (f"{n},a note,{it}" for n, it in enumerate(own))
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,text,side,site", *lines]))
    call = (
        "score",
        tmp_path / "gold.csv",
        tmp_path / "ours.csv",
        "--schema",
        tmp_path / "g.yaml",
        "--intervals",
    )
    found = json.loads(cli(*call, "--json").out)
    assert found["confusion"] == {
        "side": {"left": {"left": 2, "right": 1, "(absent)": 1}, "right": {"right": 1}}
    }
    for scores in (found["fields"]["side"], found["macro"], found["micro"]):
        for name in ("precision", "recall", "f1"):
            assert scores[f"{name}_interval"][0] < scores[name] < scores[f"{name}_interval"][1]
    spread = notespan.score(*call[1:3], schema=call[4]).all_intervals()
    assert found["fields"]["site"]["recall_interval"] == [*spread["fields"]["site"].recall]
    text = " ".join(cli(*call, "--confusion").out.split())
    assert "P, 95%" in text and "left 2 1 1" in text


def test_a_ratio_without_a_divisor_has_no_interval():
    (row,) = ratio_intervals(np.array([[[1, 0, 0]]] * 5), 100)
    assert row.precision is None and row.recall == pytest.approx((0, 1 - 0.025**0.2))
