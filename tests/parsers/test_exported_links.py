import csv
import json

import pytest

import notespan
from tests.marked_up import DRUGS, RASH, result, saved

DENIED = "{No|status=absent#1} {hives|Effect#1 Caused_by>2} on {aspirin|Drug#2}."
RESULTS = [result(RASH, "1", DRUGS, patient="p"), result(DENIED, "2", DRUGS), result("Well.", "3", DRUGS)]


@pytest.fixture
def export(cli, tmp_path):
    (tmp_path / "drugs.json").write_text(json.dumps(DRUGS))

    def export(name, schema=True):
        options = ["--schema", tmp_path / "drugs.json"] if schema else []
        assert cli("convert", saved(tmp_path, *RESULTS), "-o", tmp_path / name, *options).status == 0
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(map(json.loads, file) if name.endswith("ndjson") else csv.DictReader(file))

    return export


def test_an_events_row_shows_what_it_is_linked_to(export):
    rows = export("a.csv")
    assert [
        [row[it] for it in ("trigger", "dose", "Caused_by", "Caused_by_from", "With")] for row in rows
    ] == [
        ["Rash", "", "penicillin", "", ""],
        ["penicillin", "2 g", "", "Rash", "aspirin"],
        ["2 g", "", "", "", ""],
        ["aspirin", "", "", "", "penicillin"],
        ["hives", "", "aspirin", "", ""],
        ["aspirin", "", "", "hives (negated)", ""],
    ]


def test_without_the_guideline_no_relation_is_dropped(export):
    rows = export("a.csv", schema=False)
    assert (rows[1]["Caused_by_from"], rows[1]["With"], rows[3]["With"]) == (
        "Rash",
        "aspirin",
        "penicillin",
    )


def test_a_row_for_each_relation(export):
    first, _, denied = export("a.relations.csv")
    assert [(name, it) for name, it in first.items() if it] == [
        ("note_id", "1"),
        ("patient", "p"),
        ("relation", "Caused_by"),
        ("source_type", "Effect"),
        ("source_text", "Rash"),
        ("source_start", "0"),
        ("source_end", "4"),
        ("source_present", "True"),
        ("target_type", "Drug"),
        ("target_text", "penicillin"),
        ("target_start", "11"),
        ("target_end", "21"),
        ("target_present", "True"),
        ("outcome", "ok"),
    ]
    assert (denied["source_present"], denied["source_marks"]) == ("False", "negated")


def test_a_frame_of_relations_has_its_columns_even_without_rows():
    pytest.importorskip("pandas")
    frame = notespan.to_frame(RESULTS, DRUGS, relations=True)
    assert frame.target_start.tolist() == [11, 30, 12]
    empty = notespan.to_frame(RESULTS[2:], DRUGS, relations=True)
    assert (len(empty), list(empty)) == (0, [name for name in frame if name != "patient"])


def test_omop_and_fhir_name_the_other_end(export):
    modifiers = [row["term_modifiers"] for row in export("a.omop.csv")]
    assert modifiers[1] == "type=Drug;dose=2 g;Caused_by_from=Rash;With=aspirin"
    assert modifiers[-1] == "type=Drug;Caused_by_from=hives (negated)"
    rash = export("a.fhir.ndjson")[0]
    assert rash["component"] == [{"code": {"text": "Caused_by"}, "valueString": "penicillin"}]


def test_a_relation_cannot_replace_an_events_own_field():
    pytest.importorskip("pandas")
    schema = {
        "events": {"A": {"arguments": {"side": {"labels": {"left": {"marks": "past"}}}}}},
        "relations": {name: {"from": "A", "to": "A"} for name in ("type", "side")},
    }
    frame = notespan.to_frame(result("{a|A side=left type>1 side>1} {b|A#1}", schema=schema), schema)
    assert frame.loc[0, ["type", "side", "type_to", "side_to"]].tolist() == ["A", "left", "b", "b"]


def test_the_value_of_an_end_is_in_the_table_of_relations(cli, tmp_path):
    pq = pytest.importorskip("pyarrow.parquet")
    schema = {
        "events": {"Drug": "", "Dose": {"type": "number", "unit": "mg"}},
        "relations": {"Of": {"from": "Dose", "to": "Drug"}},
    }
    (tmp_path / "a.json").write_text(json.dumps(schema))
    (tmp_path / "a.markup").write_text("{aspirin|Drug#1} {2 g|Dose Of>1}")
    for name in ("a.relations.parquet", "a.parquet"):
        cli("convert", tmp_path / "a.markup", "-o", tmp_path / name, "--schema", tmp_path / "a.json")
    [row] = pq.read_table(tmp_path / "a.relations.parquet").to_pylist()
    assert (row["source_value"], row["source_unit"], row["source_start"], row["target_value"]) == (
        2000,
        "mg",
        8,
        None,
    )
    assert [name for name in pq.read_table(tmp_path / "a.parquet").column_names if "Of" in name] == [
        "Of",
        "Of_from",
    ]


def test_omop_says_when_modifiers_do_not_fit_and_cuts_none_in_half(cli, tmp_path):
    (tmp_path / "drugs.json").write_text(json.dumps(DRUGS))
    many = result("{aspirin|Drug#1}" + " {bad rash|Effect Caused_by>1}" * 100, "1", DRUGS)
    options = ["-o", tmp_path / "a.csv", "--format", "omop", "--schema", tmp_path / "drugs.json"]
    assert "some rows (1) lack their last modifiers" in cli("convert", saved(tmp_path, many), *options).err
    modifiers = next(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))["term_modifiers"]
    assert 1950 < len(modifiers) <= 2000
    assert modifiers.endswith(";Caused_by_from=bad rash")
