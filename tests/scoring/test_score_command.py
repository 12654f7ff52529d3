import csv
import json

import pytest

from notespan.guidelines import load_guideline
from notespan.tasks.outputs import write_results


@pytest.fixture
def sides(tmp_path):
    read = load_guideline("sdoh-n2c2").read_markup
    gold = [read("{=smokes|Tobacco status=current}", "a"), read("{drinks|Alcohol status=past}", "b")]
    write_results(gold, tmp_path / "gold", "brat")
    write_results([read("{=smokes|Tobacco status=past}", "a")], tmp_path / "predicted.jsonl")
    return tmp_path / "gold", tmp_path / "predicted.jsonl"


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("named", [[], ["--labeled_args", "Status"]])
@pytest.mark.parametrize(
    "criteria",
    ["exact-exact-exact", "min_dist-partial-label", "overlap-exact-label", "overlap-overlap-overlap"],
)
def test_the_official_csv_byte_for_byte(cli, shared, tmp_path, criteria, named):
    trigger, span, labelled = criteria.split("-")
    data, flags = (
        shared / "data",
        ["--score_trig", trigger, "--score_span", span, "--score_labeled", labelled],
    )
    cli(
        "score",
        data / "uw-social-history/dev",
        data / "n2c2-scorer/predicted",
        tmp_path / "o.csv",
        *named,
        *flags,
    )
    assert (tmp_path / "o.csv").read_bytes() == (data / f"n2c2-scorer/{criteria}.csv").read_bytes()


def test_the_table_reports_what_is_missing(cli, sides):
    run = cli("score", *sides, "--intervals")
    assert run.status == 0 and "Counted as missed, with no prediction: 1 (b)" in run.out
    assert "Overall 4 2 1 0.500 0.250 0.333 0.500 to 0.500 0.000 to 0.500 0.000 to 0.500" in " ".join(
        run.out.split()
    )


def test_json_holds_no_words_of_the_notes(cli, sides):
    run = cli("score", *sides, "--labeled_args", "A", "StatusTime", "C", "--json", "--compare", sides[0])
    found = json.loads(run.out)
    assert found["criteria"]["labeled_args"] == ["A", "C", "StatusTime"]
    assert (found["missing"], found["other"]["overall"]["f1"]) == (["b"], 1)
    assert found["comparison"]["triggers"]["difference"] == pytest.approx(-1 / 3)
    assert "smokes" not in run.out + run.err


def test_events_and_agreement(cli, sides):
    assert json.loads(cli("score", *sides, "--events", "Alcohol", "--json").out)["triggers"]["gold"] == 1
    assert "only one annotator labelled them: 1 (b)" in cli("score", *sides, "--agreement").out


def test_files(cli, sides, tmp_path):
    call = ("score", *sides, tmp_path / "o.csv", "--include_detailed", "--errors", tmp_path / "errors.csv")
    assert cli(*call).status == 0
    assert [
        (row["id"], row["TP"]) for row in rows(tmp_path / "o_detailed.csv") if row["argument"] == "Trigger"
    ] == [
        ("a", "1"),
        ("b", "0"),
    ]
    assert [(row["kind"], row["gold_text"]) for row in rows(tmp_path / "errors.csv")] == [
        ("wrong_label", "'=smokes"),
        ("missed", "drinks"),
    ]
    assert (cli(*call).status, cli(*call, "--overwrite").status) == (2, 0)
    assert cli("score", *sides, sides[1], "--overwrite").status == 2


def test_require_ok(cli, sides):
    assert cli("score", *sides, "--require-ok").status == 1
    assert cli("score", sides[0], sides[0], "--require-ok").status == 0
    assert cli("score", sides[0], sides[0], "--require-ok", "--compare", sides[1]).status == 1


def test_visit_notes_from_a_folder(cli, tmp_path):
    for side, names in (("gold", "ab"), ("predicted", "a"), ("empty", "")):
        (tmp_path / side).mkdir()
        for name in names:
            (tmp_path / side / f"{name}.json").write_text('{"subjective": "Her ear hurts."}')
    options = ("--schema", "visit-note", "--json", "--require-ok")
    run = cli("score", tmp_path / "gold", tmp_path / "predicted", *options)
    assert (run.status, json.loads(run.out)["all"]["rouge1"]) == (1, 50)
    assert "Name a table (CSV)" in cli("score", tmp_path / "gold", tmp_path / "empty", *options).err
