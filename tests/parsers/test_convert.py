import json

import pytest

from notespan.guidelines import load_guideline
from notespan.guidelines.conf_file import read_conf
from notespan.model import Result
from notespan.parsers.outputs import write_results
from notespan.scoring import score

CORPORA = ["brat-in-the-wild", "leaf-trials/dev", "uw-social-history/dev"]


@pytest.fixture
def brat(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.txt").write_text("Ann sold Bob no car in Rome")
    (folder / "a.ann").write_text(
        "T1\tPerson 0 3\tAnn\nT2\tSale 4 8\tsold\nT3\tPerson 9 12\tBob\nT4\tItem 16 19\tcar\n"
        "T5\tCity 23 27\tRome\n"
        "E1\tSale:T2 Seller:T1 Buyer:T3 Item:T4\n"
        "A1\tMention T1 name\nA2\tFamous T1\nM1\tNegation E1\nA3\tTense T2 past\nA4\tSize T5 large\n"
    )
    return folder


@pytest.mark.parametrize("corpus", CORPORA)
def test_brat_to_brat_changes_no_byte(cli, shared, tmp_path, corpus):
    source = shared / "data" / corpus
    assert cli("convert", source, "-o", tmp_path, "--format", "brat").status == 0
    for file in source.rglob("*.*"):
        assert (tmp_path / file.relative_to(source)).read_bytes() == file.read_bytes()
    if (inherited := source.parent / "annotation.conf").exists():
        assert (tmp_path / "annotation.conf").read_bytes() == inherited.read_bytes()
    assert "[drawing]" in (tmp_path / "visual.conf").read_text()


def test_real_gold_survives_jsonl(cli, shared, tmp_path):
    source = shared / "data/uw-social-history/dev"
    assert "warning" not in cli("convert", source, "-o", tmp_path / "r.jsonl").err
    assert cli("convert", tmp_path / "r.jsonl", "-o", tmp_path / "back", "--format", "brat").status == 0
    for copy in ("r.jsonl", "back"):
        assert score(source, tmp_path / copy, score_trig="exact", score_labeled="exact").overall == (
            508,
            508,
            508,
        )


def test_what_jsonl_cannot_hold_is_counted(cli, shared, tmp_path):
    run = cli("convert", shared / "data/brat-in-the-wild", "-o", tmp_path / "r.jsonl")
    for loss in (
        "relations (229)",
        "events as arguments (142)",
        "normalisations (91)",
        "annotators' notes (4)",
    ):
        assert loss in run.err


def test_roles_attributes_and_entities_survive_jsonl(cli, brat, tmp_path):
    assert "warning" not in cli("convert", brat, "-o", tmp_path / "r.jsonl").err
    cli("convert", tmp_path / "r.jsonl", "-o", tmp_path / "back", "--format", "brat")
    report = score(brat, tmp_path / "back", score_trig="exact", score_labeled="exact")
    assert (report.overall, report.total("attributes"), report.errors) == ((5, 5, 5), (3, 3, 3), [])
    conf = read_conf(tmp_path / "back" / "annotation.conf")
    assert {name: list(role.types) for name, role in conf.events["Sale"].items()} == {
        "Seller": ["Person"],
        "Buyer": ["Person"],
        "Item": ["Item"],
    }
    assert list(conf.attributes) == ["Tense", "Mention", "Famous", "Negation", "Size"]


def test_a_second_label_is_counted(cli, brat, tmp_path):
    with (brat / "a.ann").open("a") as file:
        file.write("E2\tSale:T2 Seller:T1 Seller2:T3\nA9\tMention T3 name\n")
    assert "second values of a labelled argument (1)" in cli("convert", brat, "-o", tmp_path / "r.jsonl").err


def test_schema_maps_results_and_failures_stay_failures(cli, tmp_path):
    result = load_guideline("sdoh").read_markup("{Never|status=never} {smoked|Tobacco}", "a")
    write_results([result, Result(id="b", outcome="refused")], tmp_path / "in.jsonl")
    run = cli("convert", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--schema", "sdoh-n2c2")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (run.status, first["events"][0]["status"]["label"], second["outcome"]) == (1, "none", "refused")


def test_nothing_is_overwritten(cli, brat, tmp_path):
    output = tmp_path / "r.jsonl"
    output.write_text("mine")
    assert (cli("convert", brat, "-o", output).status, output.read_text()) == (2, "mine")
    assert cli("convert", brat, "-o", output, "--overwrite").status == 0
    for inside in (brat, brat / "sub", tmp_path):
        assert "change the input" in cli("convert", brat, "-o", inside, "--format", "brat", "--overwrite").err
