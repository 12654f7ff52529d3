import csv
import json

import pytest

import notespan
from notespan.errors import GuidelineError, NotespanWarning
from notespan.model import Evidence, Leaf, RecordResult
from tests.marked_up import result, saved

SMOKER = "{Smokes|Tobacco#1 status=current} {2 packs|amount#1} {a day|frequency#1}."
DENIES = "{Denies|status=none#1} {smoking|Tobacco#1}."
MOTHER = "{Mom|experiencer=caregiver#1} {smokes|Tobacco#1 status=current}."
QUIT = "{Quit|status=past#1} {smoking|Tobacco#1}."
WORKS = "Dad is {unemployed|Employment#1 status=unemployed}."
UNMARKED = (
    "version: 1\nname: mine\nevents:\n  Pain:\n    arguments:\n      state: {labels: {some: a, none: b}}\n"
)


@pytest.fixture
def export(cli, tmp_path):
    def export(format, *results, options=()):
        ran = cli("convert", saved(tmp_path, *results), "-o", tmp_path / "out", "--format", format, *options)
        if ran.status < 2:
            with (tmp_path / "out").open(encoding="utf-8-sig", newline="") as file:
                ran.rows = list(map(json.loads, file) if format == "fhir" else csv.DictReader(file))
        return ran

    return export


@pytest.fixture
def unmarked(tmp_path):
    (tmp_path / "mine.yaml").write_text(UNMARKED)
    return tmp_path / "mine.yaml"


def column(ran, name):
    return [row[name] for row in ran.rows]


def test_a_row_for_each_event_and_an_outcome_for_each_note(export, tmp_path):
    results = [result(SMOKER, "007"), result(DENIES, "2", patient="p", status="=1+1"), result(MOTHER, "3")]
    ran = export("csv", *results, result("x", "4", outcome="failed"))
    assert ran.status == 1
    assert list(ran.rows[0])[:4] == ["note_id", "patient", "status", "type"]
    assert column(ran, "note_id") == ["007", "2", "3"]
    assert column(ran, "status") == ["", "'=1+1", ""]
    assert column(ran, "argument_status") == ["current", "none", "current"]
    assert column(ran, "present") == ["True", "False", "False"]
    assert column(ran, "marks") == ["", "negated", "other_person"]
    assert "4,failed" in (tmp_path / "out.outcomes.csv").read_text()


def test_a_negative_id_stays_a_number(export):
    assert column(export("csv", result(SMOKER, "-17"), result(SMOKER, "-1+7")), "note_id") == ["-17", "'-1+7"]


def test_excel_gets_a_bom_where_it_needs_one(tmp_path):
    for name, bom in (("Zoe", False), ("Zoë", True)):
        notespan.write_results([result(SMOKER, name)], tmp_path / "out.csv", overwrite=True)
        assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf") == bom


def test_parquet_and_the_frame_are_the_same_typed_table(tmp_path):
    pandas = pytest.importorskip("pandas")
    results = [result("{+tob|Tobacco#1 status=current}", "007"), result("x", "8", outcome="refused")]
    notespan.write_results(results, tmp_path / "out.parquet")
    with pytest.warns(NotespanWarning, match="not ok"):
        frame = notespan.to_frame(saved(tmp_path, *results))
    assert frame.attrs["not_ok"] == {"8": "refused"}
    assert frame.loc[0, ["note_id", "trigger", "end", "present"]].tolist() == ["007", "+tob", 4, True]
    assert frame.equals(pandas.read_parquet(tmp_path / "out.parquet"))
    assert list(notespan.to_frame(result("Nothing.")).columns) == list(frame.columns)


def test_a_record_has_a_row_for_each_value(export):
    leaf = Leaf(value="rash", support="quoted", evidence=[Evidence(note="n", start=0, end=4, text="Rash")])
    record = RecordResult(id="n", text="Rash", record={"problems": [leaf], "plan": None})
    (row,) = export("csv", record).rows
    assert (row["field"], row["value"], row["quote"], row["source"]) == ("problems.0", "rash", "Rash", "n")


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ("{Lights up|Tobacco status=current form=smoked} hourly.", "72166-2"),
        ("{Zyn|Tobacco status=current form=smokeless} daily.", "Z72.0"),
        ("Relies on a {food bank|Food_insecurity status=current kind=shortage}.", "Z59.41"),
        ("Gets {vouchers|Food_insecurity status=current kind=aid}.", None),
        ("Gets {SNAP|Food_insecurity status=current}.", None),
        ("{Evicted|Housing_insecurity status=current kind=unstable}.", "Z59.819"),
        ("Not {homeless|Housing_insecurity status=none kind=homeless}.", None),
        ("The {power|Utilities_need status=current} was shut off.", "Z59.12"),
        ("Has {no ride|Transportation_need status=current}.", "Z59.82"),
    ],
)
def test_a_code_follows_the_labels_and_without_them_the_words(export, markup, code):
    (observation,) = export("fhir", result(markup, patient="p", date="2024-01-01")).rows
    assert observation["code"].get("coding", [{}])[-1].get("code") == code


def test_omop(export):
    plan = "{Will|status=future#1} {live|Living_arrangement#1} there."
    results = [result(text, str(n)) for n, text in enumerate([SMOKER, DENIES, MOTHER, QUIT, plan])]
    ran = export("omop", *results, result(WORKS, "9", "sdoh-pedshac"))
    assert column(ran, "term_exists") == ["Y", "N", "N", "Y", "N", "N"]
    assert column(ran, "term_temporal") == ["present", "present", "present", "past", "future", "present"]
    assert [ran.rows[1][name] for name in ("snippet", "offset", "lexical_variant")] == [
        "Denies smoking.",
        "7",
        "smoking",
    ]
    assert "amount=2 packs" in ran.rows[0]["term_modifiers"]
    assert "warning" not in ran.err


def test_omop_values_fit_their_columns(export):
    ran = export(
        "omop", result("- " * 400 + "{smokes|Tobacco#1 status=current} {" + "x" * 3000 + "|amount#1}", "a")
    )
    (row,) = ran.rows
    assert len(row["snippet"]) <= 250 and "smokes" in row["snippet"] and len(row["term_modifiers"]) <= 2000
    assert "integer" in ran.err


def test_a_guideline_without_marks_exports_nothing_as_existing(export, unmarked):
    denied = result("{No|state=none#1} {pain|Pain#1}", schema=unmarked)
    assert "--schema" in export("omop", denied).err
    assert "marks" in export("fhir", denied, options=["--schema", unmarked]).err
    ran = export("omop", denied, options=["--schema", unmarked])
    assert column(ran, "term_exists") == [""] and "term_exists is empty" in ran.err
    ran = export("csv", denied, options=["--overwrite"])
    assert (column(ran, "state"), column(ran, "present")) == (["none"], [""])


def test_a_namesake_of_a_built_in_is_not_taken_for_it(export, unmarked):
    other = result("{pain|Pain#1}", schema=unmarked).model_copy(update={"guideline": "sdoh"})
    assert "--schema" in export("omop", other).err


CODED = [
    ("sdoh", SMOKER, ["72166-2", "77176002"]),
    ("sdoh", QUIT, ["72166-2", "8517006"]),
    ("sdoh", "{Never|status=never#1} {smoked|Tobacco#1}, and lives in a pipe.", ["72166-2", "266919005"]),
    ("sdoh", DENIES, []),
    ("sdoh-n2c2", "{Never|status=none#1} {smoked|Tobacco#1}.", []),
    ("sdoh", "Smokeless {tobacco|Tobacco#1}: {Never|status=never#1}", []),
    ("sdoh", "{Never|status=never#1} {smoked|Tobacco#1} {cigars|substance#1}.", []),
    ("sdoh", "{Never|status=never#1} {vaped|Tobacco#1}.", []),
    ("sdoh", "{Smokes|Tobacco#1 status=current} {e-cigarettes|substance#1}.", []),
    ("sdoh", "{Chews|method#1 status=current#1} {tobacco|Tobacco#1}.", ["Z72.0"]),
    ("sdoh", "{Homeless|Living_arrangement#1 status=current residence=homeless}.", ["32911000", "Z59.00"]),
    ("sdoh", "{Was|status=past#1} {homeless|Living_arrangement#1 residence=homeless}.", []),
    ("sdoh", "{No|status=none#1} {food insecurity|Food_insecurity#1}.", []),
    ("sdoh", "{Unemployed|Employment#1 status=unemployed}.", ["67875-5", "73438004", "LA17956-6"]),
]


@pytest.mark.parametrize(("schema", "markup", "codes"), CODED)
def test_fhir_codes(export, schema, markup, codes):
    (observation,) = export("fhir", result(markup, schema=schema)).rows
    concepts = (observation["code"], observation.get("valueCodeableConcept", {}))
    assert [coding["code"] for concept in concepts for coding in concept.get("coding", [])] == codes
    assert codes or "valueBoolean" not in observation


def test_fhir_leaves_out_other_people(export):
    ran = export("fhir", result(MOTHER), result(WORKS, "2", "sdoh-pedshac"))
    assert ran.rows == [] and "other than the patient are left out (2)" in ran.err


def test_fhir_is_valid(export):
    model = pytest.importorskip("fhir.resources.R4B.observation").Observation
    meta = [{"patient": "007", "date": "2024-01-02T09:30:00"}, {"patient": "a/b c", "date": "soon"}, {}]
    results = [result(text, f"w/{n}", schema, **meta[n % 3]) for n, (schema, text, _) in enumerate(CODED)]
    rows = export("fhir", *results).rows
    assert len({model.model_validate(row).id for row in rows}) == len(CODED)
    assert (rows[0]["subject"], rows[0]["effectiveDateTime"]) == ({"reference": "Patient/007"}, "2024-01-02")
    assert [it["coding"][0]["code"] for it in rows[10]["category"]] == [
        "social-history",
        "sdoh",
        "homelessness",
    ]
    assert all(row["status"] == "preliminary" and "meta" not in row for row in rows)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{when: {state: none}, code: snomed 1 Pain}", "marked negated"),
        ("{when: {state: nonne}, code: snomed 1 Pain}", "Did you mean 'none'"),
        ("{when: {stat: some}, code: snomed 1 Pain}", "Did you mean 'state'"),
        ("{code: snowmed 1 Pain}", "Did you mean 'snomed'"),
    ],
)
def test_a_wrong_code_rule_is_refused_with_its_line(unmarked, rule, message):
    unmarked.write_text(
        UNMARKED.replace("none: b", "none: {marks: negated}") + f"codes:\n  Pain:\n    - {rule}\n"
    )
    with pytest.raises(GuidelineError, match=f"mine.yaml:9: .*{message}"):
        notespan.load_guideline(unmarked)


def test_a_table_says_why_it_cannot_tell_what_is_present(cli, tmp_path):
    fell = {"type": "Fall", "trigger": {"start": 0, "end": 4, "text": "Fell"}}
    (results := tmp_path / "r.jsonl").write_text(
        json.dumps({"id": "1", "guideline": "falls", "events": [fell]})
    )
    (guideline := tmp_path / "falls.yaml").write_text("events: {Fall: A fall.}")
    assert "Name it with --schema" in cli("convert", results, "-o", tmp_path / "a.csv").err
    assert "no `marks:`" in cli("convert", results, "-o", tmp_path / "b.csv", "--schema", guideline).err
    assert "a.csv is a table" in cli("rollup", tmp_path / "a.csv").err
