import json
import re
from statistics import fmean

import pytest

import notespan
from notespan.validation.estimates import half_width
from tests.validation.conftest import HUNGRY, QUIET, result

BOTH = ["food_need", "smoking"]


def page_data(folder):
    page = (folder / "charts.html").read_text(encoding="utf-8")
    return [json.loads(it) for it in re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page)]


def test_rare_findings_are_reached_and_the_margin_is_met(hospital, tmp_path):
    drawn = notespan.sample(hospital, tmp_path / "a", variables=BOTH)
    assert [(it.name, it.patients) for it in drawn.strata] == [
        ("food_need: yes", 20),
        ("smoking: current", 80),
        ("all others", 300),
    ]
    assert drawn.strata[0].drawn == 20 and len(drawn.drawn) < 130
    _, smoking = drawn.forecast()["smoking: current"]
    assert 0.09 < half_width(smoking.ppv) <= 0.1 and half_width(smoking.npv) <= 0.1 < half_width(
        smoking.sensitivity
    )
    closer = notespan.sample(hospital, tmp_path / "b", variables=BOTH[1:], sensitivity_margin=0.1)
    assert half_width(closer.forecast()["smoking: current"][1].sensitivity) <= 0.102
    assert len(closer.drawn) < 400


def test_the_few_who_lack_a_common_finding_are_a_stratum(hospital, tmp_path):
    drawn = notespan.sample(hospital, tmp_path, variables=["food_need=not documented"])
    assert [(it.patients, it.drawn) for it in drawn.strata] == [(21, 21), (379, 44)]


def test_the_draw_follows_from_the_seed_alone(hospital, tmp_path, cli):
    first = notespan.sample(hospital, tmp_path / "a", variables=BOTH, size=30).drawn
    backwards = reversed(list(notespan.read_results(hospital)))
    assert (
        len(first) == 30
        and notespan.sample(backwards, tmp_path / "b", variables=BOTH, size=30).drawn == first
    )
    assert set(first) < set(notespan.sample(hospital, tmp_path / "c", variables=BOTH, size=60).drawn)
    assert set(first) != set(notespan.sample(hospital, tmp_path / "d", variables=BOTH, size=30, seed=1).drawn)
    assert (
        cli("sample", hospital, "-o", tmp_path / "e", "--variables", "food_need,smoking", "--size", 30).status
        == 0
    )
    assert (tmp_path / "e/key.json").read_bytes() == (tmp_path / "a/key.json").read_bytes()


def test_the_order_says_nothing_of_the_strata(hospital, tmp_path):
    drawn = notespan.sample(hospital, tmp_path, variables=BOTH).drawn
    assert [it["id"] for it in page_data(tmp_path)[:-1]] == drawn
    for first, last in ((0, 20), (20, 100), (100, 400)):
        assert (
            0.35 < fmean(at / len(drawn) for at, it in enumerate(drawn) if first <= int(it[1:]) < last) < 0.65
        )


def test_the_page_is_the_same_whatever_we_answered(tmp_path):
    results = [result("A", HUNGRY, flag="needy"), result("B", QUIET)]
    notespan.sample(results, tmp_path / "ours/s")
    other = [it.model_copy(update={"events": [], "outcome": "partial", "reason": "cut"}) for it in results]
    notespan.sample(other, tmp_path / "other/s")
    ours, theirs = ((tmp_path / it / "s/charts.html").read_text(encoding="utf-8") for it in ("ours", "other"))
    assert ours == theirs and "needy" not in ours


def test_a_chart_has_its_notes_in_order_up_to_the_index_date(tmp_path):
    days = {"c": "2024-05-01", "a": "2020-01-01", "late": "2024-06-02", "b": "2024-01-01T09:30:00"}
    results = [
        *(result("A", QUIET, note, day) for note, day in days.items()),
        result("B", QUIET, date="2019-01-01"),
    ]
    drawn = notespan.sample(results, tmp_path, index_date="2024-06-01", window=365)
    chart, _ = page_data(tmp_path)
    assert [(it["id"], it["earlier"]) for it in chart["notes"]] == [("a", True), ("b", False), ("c", False)]
    assert chart["meta"] == {"from": "2023-06-02", "as of": "2024-06-01"}
    assert (drawn.drawn, drawn.population.without_notes) == (["A"], 1)


def test_a_variable_that_was_not_looked_for_is_named_before_anyone_reviews(tmp_path):
    limited = result("A", HUNGRY).model_copy(update={"types": ["Food_insecurity"]})
    with pytest.warns(UserWarning, match=r"counts as missed: smoking \(1\)\."):
        notespan.sample([limited], tmp_path, variables=BOTH)


def test_any_answer_and_any_status_can_be_a_finding(hospital, tmp_path):
    drawn = notespan.sample(
        hospital, tmp_path, variables=["smoking=past", "smoking", "Alcohol_status"], size=9
    )
    assert list(drawn.forecast()) == ["smoking: past", "smoking: current", "Alcohol_status: current"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--margin 10", "give 0.1"),
        ("--margin 0.1 --size 50", "either --size"),
        ("--size 1", "each needs a chart"),
        ("--variables smokng", "Did you mean 'smoking'"),
        ("--variables smoking=yes", "unknown answer 'yes'"),
        ("--index-date 2001-01-01", "no patient has a note"),
    ],
)
def test_a_wrong_call_writes_nothing(hospital, tmp_path, cli, arguments, message):
    done = cli("sample", hospital, "-o", tmp_path / "s", *arguments.split())
    assert (done.status, message in done.err, (tmp_path / "s").exists()) == (2, True, False), done.err


def test_nothing_is_replaced_and_notes_need_their_text(tmp_path, cli):
    notespan.write_results([result("A", QUIET)], results := tmp_path / "r.jsonl")
    assert cli("sample", results, "-o", tmp_path / "s").status == 0
    assert "--overwrite" in cli("sample", results, "-o", tmp_path / "s").err
    (tmp_path / "t").mkdir()
    (tmp_path / "t/key.json").symlink_to(results)
    assert "would change the input" in cli("sample", results, "-o", tmp_path / "t", "--overwrite").err
    notespan.write_results([result("A", QUIET)], results, text=False, overwrite=True)
    assert "--no-text" in cli("sample", results, "-o", tmp_path / "u").err
