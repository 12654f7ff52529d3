import csv
import json

import pytest

import notespan
from notespan import Note
from notespan.errors import InputError, NotespanError, NotespanWarning
from notespan.model import Concept, leaves
from tests.conftest import ROOT

EXAMPLE = ROOT / "examples/registry"
FIELDS = {
    "date": {"type": "date"},
    "kind": {"vocabulary": "kinds"},
    "size": {"type": "number", "unit": "mm", "rollup": "highest"},
    "stage": {"labels": {"TX": "", "T1": "", "T2": ""}, "rollup": "highest"},
    "first": {"rollup": "earliest"},
    "nodes": {"rollup": "highest", "fields": {"seen": {"type": "integer"}, "bad": {"type": "integer"}}},
    "taper": {"list": True, "fields": {"dose": {"type": "number"}, "days": {"type": "integer"}}},
    "margins": {
        "list": True,
        "key": "name",
        "rollup": "all",
        "fields": {"name": "", "clear": {"type": "boolean"}},
    },
    "remarks": {"type": "narrative"},
}
CONTENT = {"name": "form", "vocabularies": {"kinds": str(EXAMPLE / "histologies.csv")}, "fields": FIELDS}
FORM = notespan.load_guideline(CONTENT)


def report(name, day="2031-01-01", patient="P", unsupported=(), code=None, **values):
    note = Note(name, "As seen.", {"patient": patient, "date": day})
    result = FORM.read_values(note, {"quotes": "As seen", **values})
    for field in unsupported:
        result.record[field] = result.record[field].model_copy(update={"support": "none", "doubt": "why"})
    if code:
        concept = Concept(code=code, term="Term", system="snomed", omop_id=7, omop_source_id=8)
        result.record["kind"] = result.record["kind"].model_copy(update={"concept": concept})
    return result


def failed(name, outcome="failed"):
    return FORM.result(Note(name, "", {"patient": "P", "date": "2031-05-01"}), outcome=outcome, reason="busy")


FULL = report(
    "1",
    date="2031-03-04",
    kind="=ductal",
    code="H10",
    size="2.35 cm",
    stage="T2",
    nodes={"seen": 3, "bad": 0},
    taper=[{"dose": 40}, {"dose": 2.5, "days": 7}],
    margins=[{"name": "deep", "clear": False}],
    remarks="One thing. And another.",
)
RANGED = report("2", date="2031-06", size="8 to 10 mm", stage="T1", first="'tis")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, table, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, {name: None for row in table for name in row}, **dialect)
        writer.writeheader()
        writer.writerows(table)
    return path


@pytest.fixture
def written(tmp_path):
    def write(name, *results, guideline=FORM):
        notespan.write_results(results, tmp_path / name, guideline=guideline)
        return tmp_path / name

    return write


@pytest.fixture
def schema(tmp_path):
    (tmp_path / "form.yaml").write_text(json.dumps(CONTENT))
    return "--schema", tmp_path / "form.yaml"


@pytest.mark.parametrize("guideline", [FORM, None])
def test_a_row_for_each_report_keeps_pairs_together_and_failures_apart(written, guideline):
    results = failed("0"), report("e"), FULL, RANGED, report("u", size=999, unsupported=["size"])
    lost, empty, full, ranged, doubted = rows(written("t.wide.csv", *results, guideline=guideline))
    assert [full[f"taper.{n}.{it}"] for n in (1, 2) for it in ("dose", "days")] == ["40", "", "2.5", "7"]
    assert (full["size"], full["size_unit"], full["size_quote"]) == ("23.5", "mm", "As seen")
    assert (full["kind"], full["kind_code"]) == ("'=ductal", "H10")
    assert (full["date"], full["meta_date"], full["patient"]) == ("2031-03-04", "2031-01-01", "P")
    assert (ranged["size"], ranged["size_low"], ranged["size_high"]) == ("", "8", "10")
    assert (lost["outcome"], lost["reason"], lost["size_support"]) == ("failed", "busy", "not processed")
    assert empty["size_support"] == "not documented" and "taper.1" not in empty
    assert (doubted["size"], doubted["size_support"]) == ("", "none") and "999 mm" in doubted["size_doubt"]


def test_columns_have_the_guidelines_types_even_if_nothing_was_found(written):
    pq = pytest.importorskip("pyarrow.parquet")
    found = pq.read_schema(written("t.wide.parquet", failed("0")))
    names = ("size", "nodes.seen", "margins.1.clear", "stage")
    assert [str(found.field(it).type) for it in names] == ["double", "int64", "bool", "string"]


def test_a_frame_is_the_same_table(written):
    pytest.importorskip("pandas")
    frame = notespan.to_frame([FULL, failed("0"), report("3", nodes={"seen": 10**30})], FORM, wide=True)
    assert list(frame.columns) == list(rows(written("t.wide.csv", FULL))[0])
    assert (frame["size"].sum(), frame["kind"][0], frame.attrs["not_ok"]) == (
        23.5,
        "=ductal",
        {"0": "failed"},
    )


@pytest.mark.parametrize("name", ["t.wide.csv", "t.wide.parquet"])
def test_a_wide_table_reads_back_as_the_same_values(written, name):
    back = list(notespan.read_gold(written(name, FULL, RANGED, failed("0")), FORM))
    assert [it.values for it in back[:2]] == [FULL.values, RANGED.values]
    assert (back[0].record["kind"].concept.code, back[2].outcome) == ("H10", "failed")


def test_a_registrars_corrections_are_gold_however_the_spreadsheet_saves_them(written, tmp_path):
    table = rows(written("t.wide.csv", FULL, failed("0"), failed("p", "partial")))
    table[0] |= {"size": "2,5", "size_unit": "cm", "date": "04/03/2031", "taper.3.dose": "1"}
    table[0] |= {"taper.1.dose": "", "margins.1.clear": "TRUE"}
    table[1] |= {"date": "28/03/2031", "size": "1E-05"}
    table[2] |= {"stage": "t1"}
    one, filled, partial = notespan.read_gold(save(tmp_path / "g.csv", table, delimiter=";"), FORM)
    assert (one.values["size"], one.values["date"]) == (25, "2031-03-04")
    assert one.values["taper"] == [{"dose": 2.5, "days": 7}, {"dose": 1, "days": None}]
    assert one.values["margins"] == [{"name": "deep", "clear": True}]
    assert (filled.values["size"], filled.outcome, partial.outcome) == (0.00001, "ok", "partial")


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ({"date": "04/03/2031"}, "either way"),
        ({"size": "1,250"}, "comma"),
        ({"size": "#DIV/0!"}, "formula"),
        ({"date": "Jun-31"}, "date"),
        ({"kind_code": "Mar-00"}, "made a date"),
    ],
)
def test_an_ambiguous_cell_is_not_guessed(written, tmp_path, cell, cause):
    gold = save(tmp_path / "g.csv", [rows(written("t.wide.csv", FULL))[0] | cell])
    with pytest.raises(InputError, match=f"g.csv:2: .*{cause}"):
        list(notespan.read_gold(gold, FORM))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"kind": "Lobular"}, ("Lobular", None)),
        ({"kind": ""}, None),
        ({"kind": "lobular", "kind_code": "H11"}, ("lobular", "H11")),
        ({"kind_code": "H11"}, ("ductal", "H11")),
        ({"kind": "duct", "kind_linked": ""}, ("duct", "042.10")),
        ({"kind": "Ductal ", "kind_code": "42,1"}, ("Ductal", "042.10")),
    ],
)
@pytest.mark.filterwarnings("ignore:.*codes whose words were changed")
def test_a_code_counts_only_for_the_words_that_it_was_given_for(written, tmp_path, cells, expected):
    (row,) = rows(written("t.wide.csv", report("1", kind="ductal", code="042.10")))
    (gold,) = notespan.read_gold(save(tmp_path / "g.csv", [row | cells]), FORM)
    leaf = gold.record["kind"]
    assert (leaf and (leaf.value, leaf.concept and leaf.concept.code)) == expected


def test_a_bound_keeps_its_sign(written):
    signs = [report(str(n), size=f"{sign}1 mm") for n, sign in enumerate(["<", "<=", ">", ">="])]
    table = written("t.wide.csv", *signs)
    assert [it["size_comparator"] for it in rows(table)] == ["<", "<=", ">", ">="]
    assert [it.values for it in notespan.read_gold(table, FORM)] == [it.values for it in signs]
    assert not notespan.score(table, signs, schema=FORM).errors
    assert notespan.score([signs[0]], [report("0", size="<=1 mm")], schema=FORM).errors


def test_a_corrected_table_is_rolled_up_and_converted(cli, written, schema, tmp_path):
    table = rows(written("t.wide.csv", FULL, report("2", "2031-02-01", stage="T1", size=5), failed("3")))
    table[0] |= {"kind": "adenocarcinoma", "checked by": "Ann"}
    table[1] |= {"size": "4 cm"}
    corrected = save(tmp_path / "corrected.csv", table, delimiter=";")
    run = cli("rollup", corrected, *schema, "-o", tmp_path / "p.csv")
    (row,) = rows(tmp_path / "p.csv")
    assert (row["size"], row["size_support"], row["size_note_date"]) == ("40", "reviewed", "2031-02-01")
    assert (row["stage"], row["notes_not_processed"], row["kind_code"]) == ("T2", "1", "")
    assert "corrected.csv:2: kind_code" in run.err
    cli("convert", corrected, *schema, "-o", tmp_path / "r.jsonl")
    first, _, lost = notespan.read_results(tmp_path / "r.jsonl")
    assert first.values == FULL.values | {"kind": "adenocarcinoma"} and lost.reason == "busy"
    assert first.meta == {"patient": "P", "date": "2031-01-01", "checked by": "Ann"}
    assert "--schema" in cli("convert", corrected, "-o", tmp_path / "x.jsonl").err
    assert "--schema" in cli("rollup", corrected).err


def test_two_review_pages_files_get_a_kappa(cli, schema, tmp_path):
    def page(name, stages):
        notes = [
            report(str(n), stage=it).model_dump(mode="json", include={"id", "guideline", "text", "record"})
            | {
                "finished": True,
                "reviewers": [name],
                "ratings": [{"section": "A", "field": "B", "value": ""}],
            }
            for n, it in enumerate(stages)
        ]
        content = {"format": "notespan-corrections", "version": 3, "kind": "records", "notes": notes}
        (path := tmp_path / f"{name}.json").write_text(json.dumps(content))
        return path

    files = page("Ann", ["T1", "T1", "T2", "T2"]), page("Bo", ["T1", "T2", "T2", "T2"])
    found = json.loads(cli("score", *files, *schema, "--agreement", "--json").out)
    assert (found["kappa"], found["records_rated_twice"]) == ({"stage": 0.5}, 4)
    assert "--schema" in cli("score", *files, "--agreement").err
    cli("score", *files, *schema, "--agreement", "--errors", tmp_path / "e.csv")
    assert [it["id"] for it in rows(tmp_path / "e.csv")] == ["1"]


def test_errors_are_listed_with_both_sides(cli, written, schema, tmp_path):
    gold = written("g.wide.csv", FULL, RANGED, report("3", stage="T1"))
    swapped = [{"dose": 2.5, "days": 7}, {"dose": 40}]
    values = FULL.values | {
        "kind": "other words",
        "stage": "T1",
        "first": "x",
        "date": None,
        "taper": swapped,
    }
    ours = written("p.jsonl", report("1", code="H10", **values), RANGED, failed("3"))
    run = cli("score", gold, ours, *schema, "--errors", tmp_path / "e.csv", "--json")
    assert [
        (it["id"], it["kind"], it["field"], it["gold"], it["predicted"]) for it in rows(tmp_path / "e.csv")
    ] == [
        ("1", "missed", "date", "2031-03-04", ""),
        ("1", "wrong", "stage", "T2", "T1"),
        ("1", "spurious", "first", "", "x"),
        ("3", "not_processed", "stage", "T1", ""),
    ]
    labels = json.loads(run.out)["labels"]
    assert (labels["stage=T1"]["precision"], labels["stage=T1"]["recall"], labels["stage=T2"]["f1"]) == (
        0.5,
        0.5,
        0,
    )
    assert cli("score", gold, ours, *schema, "--errors", gold, "--overwrite").status == 2


def test_the_same_words_under_another_code_are_wrong():
    sides = ([report("1", kind="ductal", code=code)] for code in ("H10", "H11"))
    assert [it.field for it in notespan.score(*sides, schema=FORM).errors] == ["kind"]


def test_two_registrars_get_a_kappa_for_each_field(cli, written, schema):
    def table(name, stages, *more):
        return written(name, *(report(str(n), stage=it, size=n) for n, it in enumerate(stages)), *more)

    one = table("a.wide.csv", ["T1", "T1", "T2", None], report("alone", stage="T2"))
    run = cli("score", one, table("b.wide.csv", ["T1", "T2", "T2", None]), *schema, "--agreement", "--json")
    found = json.loads(run.out)
    assert found["kappa"] == {"size": 1, "stage": pytest.approx((3 / 4 - 5 / 16) / (1 - 5 / 16))}
    assert found["records"] == 4 and "'alone'" in run.err


HISTORY = [
    report("b", "2031-02-01", kind="late", size=9, stage="TX", first="b", nodes={"seen": 2, "bad": 2}),
    report("a", "2031-01-01", kind="early", size=20, stage="T1", first="a", nodes={"seen": 9}),
    report("c", "2031-03-01", kind="invented", size=999, unsupported=["kind", "size"]),
    report("d", "", kind="undated", first="d", margins=[{"name": "top", "clear": True}]),
    report("e", "2031-01-05", margins=[{"name": "deep", "clear": False}], taper=[{"dose": 1}, {"dose": 2}]),
    report("f", "2031-01-06", margins=[{"name": "Deep", "clear": True}], taper=[{"dose": 3}]),
]


def test_the_guideline_says_which_report_gives_each_field():
    with pytest.warns(NotespanWarning, match="no date"):
        (patient,) = notespan.rollup(HISTORY, FORM)
    chosen = {name: (it.status, it.note) for name, it in patient.variables.items() if it.note}
    assert chosen == {
        "kind": ("late", "b"),
        "size": ("20 mm", "a"),
        "stage": ("T1", "a"),
        "first": ("a", "a"),
        "nodes.seen": ("9", "a"),
        "taper.1.dose": ("3", "f"),
        "margins.1.name": ("top", "d"),
        "margins.1.clear": ("yes", "d"),
        "margins.2.name": ("Deep", "f"),
        "margins.2.clear": ("yes", "f"),
    }
    assert "999 mm in note c (2031-03-01), unsupported" in patient.variables["size"].conflict_reason


def test_a_patients_row_tells_silence_from_failure_and_keeps_to_the_window(cli, written, schema, tmp_path):
    alone = report("q", patient="Q", size=999, unsupported=["size"])
    results = written("r.jsonl", *HISTORY[:2], failed("x"), alone)
    run = cli("rollup", results, *schema, "-o", tmp_path / "p.csv")
    p, q = rows(tmp_path / "p.csv")
    assert (run.status, p["size"], p["size_note"], p["size_note_date"]) == (1, "20", "a", "2031-01-01")
    assert (p["date_support"], q["date_support"]) == ("not processed", "not documented")
    assert (q["size"], q["size_support"]) == ("", "none")
    days = {"P": "2031-02-10", "Z": "2031-02-10"}
    with pytest.warns(NotespanWarning, match="no index date"):
        recent, unseen = notespan.rollup(results, FORM, index_date=days, window=20)
    assert (recent.record["size"].value, unseen.variables["size"].status) == (9, "no notes")
    assert "--schema" in cli("rollup", results).err


@pytest.mark.parametrize(
    "field",
    [
        {"rollup": "highest"},
        {"rollup": "all"},
        {"rollup": "lowest", "type": "number", "unit": "any"},
        {"list": True, "fields": {"a": {"rollup": "earliest"}}},
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(field):
    with pytest.raises(NotespanError, match="rollup"):
        notespan.load_guideline({"name": "x", "fields": {"f": field}})


def test_omop_has_a_row_for_each_supported_value(written):
    with pytest.warns(NotespanWarning, match=r"unsupported.*\(1\)"):
        table = rows(written("t.omop.csv", FULL, RANGED, report("3", size=999, unsupported=["size"])))
    found = {(it["note_id"], it["term_modifiers"].split(";")[0][6:]): it for it in table}
    kind = found["1", "kind"]
    assert (kind["note_nlp_concept_id"], kind["note_nlp_source_concept_id"]) == ("7", "8")
    assert found["2", "size"]["term_modifiers"].endswith("unit=mm;low=8;high=10")
    assert (found["1", "margins.1.clear"]["term_exists"], kind["term_exists"]) == ("N", "")
    assert ("3", "size") not in found


def test_fhir_keeps_an_items_values_in_one_observation(written):
    lines = written("t.fhir.ndjson", FULL, RANGED).read_text().splitlines()
    found = list(map(json.loads, lines))
    step = [it for it in found if it["code"]["text"] == "taper"][1]
    assert [it["valueQuantity"]["value"] for it in step["component"]] == [2.5, 7]
    assert [it["valueRange"]["high"]["code"] for it in found if "valueRange" in it] == ["mm"]
    assert len({it["id"] for it in found}) == len(found)
    observation = pytest.importorskip("fhir.resources.R4B.observation")
    for line in lines:
        observation.Observation.model_validate_json(line)


def test_the_example_is_of_its_own_reports_and_guideline(cli):
    assert cli("schema", EXAMPLE / "guideline.yaml", "--check", "--gold", EXAMPLE / "gold.jsonl").status == 0
    gold = list(notespan.read_gold(EXAMPLE / "gold.jsonl", EXAMPLE / "guideline.yaml"))
    assert [it.text for it in gold] == [it.text for it in notespan.read_notes(EXAMPLE / "reports.csv")]
    first, *_ = notespan.rollup(gold, EXAMPLE / "guideline.yaml")
    assert first.record["histology"].concept.code == "H10"
    assert [it["status"].value for it in first.record["margins"]] == ["clear", "clear"]


@pytest.mark.parametrize(
    ("field", "value", "quote", "support"),
    [
        ("n_category", "N2", "N2", "quoted"),
        ("n_category", "N1", "pT1N2MX", "none"),
        ("t_category", "T1", "pT1", "quoted"),
        ("t_category", "T1", "4/12 nodes", "quoted"),
        ("examined", 12, "4/12 nodes", "quoted"),
        ("examined", 13, "4/12 nodes", "none"),
    ],
)
def test_a_reports_shorthand_supports_only_what_it_says(server, field, value, quote, support):
    def reply(request):
        names = request["response_format"]["json_schema"]["schema"]["properties"]
        return dict.fromkeys(names) | {"margins": [], field: {"quotes": [quote], "value": value}}

    server.script = reply
    result = notespan.extract("Stage pT1N2MX, with 4/12 nodes.", EXAMPLE / "guideline.yaml", **server.options)
    assert [leaf.support for _, leaf in leaves(result.record)] == [support]
