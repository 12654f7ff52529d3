import json

import pytest

from notespan.errors import NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.guidelines.brat_conf import read_conf
from notespan.model import Result
from notespan.parsers.gold import read_gold
from notespan.scoring import score
from notespan.tasks.outputs import write_results
from tests import marked_up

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
    assert "them: gaps inside spans (16), annotators' notes (4), stray lines (2)." in run.err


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


def test_python_overwrites_nothing_either(brat, tmp_path):
    gold = (brat / "a.ann").read_text()
    with pytest.raises(UsageError, match="already exists"):
        write_results([Result(id="a", text="x")], brat, "brat")
    assert (brat / "a.ann").read_text() == gold
    (tmp_path / "r.csv.outcomes.csv").write_text("mine")
    with pytest.raises(UsageError, match=r"outcomes\.csv already exists"):
        write_results([], tmp_path / "r.csv")


FAMILY = (
    "{Never|status=never#1} {smoked|Tobacco#1}."
    " {Dad|experiencer=caregiver#2} {drinks|Alcohol#2 status=current}."
)


def statuses(path):
    return [(it["type"], it["status"]["label"]) for it in json.loads(path.read_text())["events"]]


def test_a_brat_export_goes_through_the_mapping_as_its_results_do(cli, tmp_path):
    results, folder, out = (
        marked_up.saved(tmp_path, marked_up.result(FAMILY)),
        tmp_path / "b",
        tmp_path / "o.jsonl",
    )
    cli("convert", results, "-o", folder, "--format", "brat")
    assert "Adoption" in (folder / "annotation.conf").read_text()
    assert "warning" not in cli("convert", folder, "-o", out, "--schema", "sdoh-n2c2").err
    assert statuses(out) == [("Tobacco", "none")]
    assert score(out, folder, schema="sdoh-n2c2").overall == (2, 2, 2)
    page = cli("review", out, "--gold", folder, "--schema", "sdoh-n2c2", "-o", tmp_path / "p.html")
    assert (page.status, "warning" in page.err) == (0, False)


@pytest.mark.parametrize("left_out", [(), ("guideline",), ("guideline", "text")])
@pytest.mark.parametrize("status, expected", [("never", "none"), ("past", "past")])
def test_a_line_without_its_guideline_or_defaults_is_mapped(cli, tmp_path, left_out, status, expected):
    whole = marked_up.result(f"{{x|status={status}}} {{smoked|Tobacco}}")
    bare = whole.model_dump(exclude=set(left_out))
    del bare["events"][0]["experiencer"]
    (line := tmp_path / "line.jsonl").write_text(json.dumps(bare))
    assert cli("convert", line, "-o", tmp_path / "o.jsonl", "--schema", "sdoh-n2c2").status == 0
    assert statuses(tmp_path / "o.jsonl") == [("Tobacco", expected)]
    assert score([whole], line, schema="sdoh-n2c2").overall == (2, 2, 2)


def test_types_that_were_not_looked_for_do_not_pass_for_absent(cli, tmp_path):
    narrow = marked_up.result(FAMILY, patient="p", date="2020-01-01").model_copy(
        update={"events": [], "types": ["Adoption"]}
    )
    results = marked_up.saved(tmp_path, narrow)
    cli("convert", results, "-o", tmp_path / "o.jsonl", "--schema", "sdoh-n2c2")
    table = cli("rollup", tmp_path / "o.jsonl").out
    assert ("not processed" in table, "not documented" in table) == (True, False)
    with pytest.warns(NotespanWarning, match="not looked for.*Alcohol, Tobacco"):
        score([marked_up.result(FAMILY)], results)
    with pytest.warns(NotespanWarning, match="--events"):
        list(read_gold(results))


@pytest.mark.parametrize("schema", ["sdoh", "rcp-discharge"])
def test_a_record_guideline_that_is_not_the_results_own_is_refused(cli, tmp_path, schema):
    results = marked_up.saved(tmp_path, load_guideline(schema).worked_examples[0])
    run = cli("convert", results, "-o", tmp_path / "s.csv", "--format", "mediqa", "--schema", "visit-note")
    assert (run.status, "not a record of visit-note" in run.err) == (2, True)
    assert not (tmp_path / "s.csv").exists()
