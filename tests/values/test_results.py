"""Values from a scripted model's reply to results and exports."""

import csv
import datetime as dt
import json
import subprocess
import sys
from decimal import Decimal
from itertools import cycle

import pytest
from pydantic import BaseModel, Field, field_validator

import notespan
from notespan.errors import GuidelineError, NotespanError
from notespan.guidelines import load_guideline
from notespan.model import Note, Range, RecordResult, Result, leaves, plain
from notespan.schemas.result_types import python_source
from tests.records.replies import answering, said
from tests.runs.test_batch import replies_to
from tests.scripted_server import claimed, listed

EVENTS = """
events:
  Drug:
    arguments:
      status: {required: true, labels: {taken: A., possible: {marks: uncertain}, denied: {marks: negated}}}
      start: {type: date}
      amount: {type: number}
      steps: {events: Dose}
  Dose:
    type: number
    unit: mg
    maximum: 1000
    arguments: {duration: {type: duration}}
codes:
  Drug: [{code: snomed 123 On a drug}]
"""
TAPER = (
    "Began prednisone yesterday, 1-2 tablets: 40 mg for 3 days, then 0.02 g for a few days. Maybe on aspirin."
)
TAPER_REPLY = listed(
    Drug=[
        {"id": 1, **claimed("prednisone", "Began", "taken", start="yesterday", amount="1-2 tablets")},
        {"id": 4, **claimed("aspirin", "Maybe", "possible")},
    ],
    Dose=[
        {"id": 2, **claimed("40 mg", duration="3 days")},
        {"id": 3, **claimed("0.02 g", duration="a few days")},
    ],
) | {"links": [{"from": 1, "is": "steps", "to": it} for it in (2, 3)]}
RECORD = """
fields:
  size: {type: number, unit: mm, pick: greatest}
  margin: {type: number, unit: mm}
  onset: {type: date}
  weight: {type: number, maximum: 300}
  drugs:
    list: true
    key: name
    fields:
      name: A.
      steps: {list: true, fields: {dose: {type: number, unit: mg}, length: {type: duration}}}
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, name="g.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def taper(server, saved, cli, tmp_path):
    """Extracts from a table, and gives a function that converts the results."""
    server.script = lambda request: TAPER_REPLY
    schema, notes = saved(EVENTS), saved(f'id,patient_id,date,text\n1,p,2024-03-01,"{TAPER}"\n', "notes.csv")
    assert (
        cli("extract", "--schema", schema, notes, "-o", tmp_path / "r.jsonl", *server.arguments).status == 0
    )

    def convert(name, *options):
        done = cli("convert", tmp_path / "r.jsonl", "-o", tmp_path / name, "--schema", schema, *options)
        assert done.status == 0, done.err
        return (tmp_path / name).read_text(encoding="utf-8-sig").splitlines()

    return convert


@pytest.fixture
def fill(server, saved):
    def extract(text, reply, schema=None, **options):
        server.script = answering(reply)
        return notespan.extract(text, schema or saved(RECORD), **server.options, **options)

    return extract


def test_an_unreadable_value_is_a_visible_null_and_results_convert_unchanged(taper, tmp_path):
    (line,) = taper("again.jsonl")
    assert line == (tmp_path / "r.jsonl").read_text().strip()
    drug, first, second, _ = json.loads(line)["events"]
    assert "value" not in drug["trigger"]
    assert (drug["start"][0]["value"], drug["amount"][0]["value"]) == ("2024-02-29", {"low": 1, "high": 2})
    assert (first["trigger"]["value"], second["trigger"]["value"], second["trigger"]["unit"]) == (
        40,
        20,
        "mg",
    )
    assert second["duration"][0].items() >= {"text": "a few days", "value": None}.items()


@pytest.mark.parametrize("votes", [1, 3])
def test_a_tapers_doses_keep_their_durations_in_events(server, saved, votes):
    server.script = lambda request: TAPER_REPLY
    result = notespan.extract(TAPER, saved(EVENTS), votes=votes, **server.options)
    steps = map(result.event_at, result.events[0].steps)
    assert [(it.trigger.value, it.duration[0].value) for it in steps] == [(40, 3), (20, None)]
    assert result.events[0].start[0].value is None  # The note has no date.


def test_values_reach_the_table(taper):
    drug, first, second, aspirin = csv.DictReader(taper("out.csv"))
    assert (drug["start_date"], drug["amount_low"], drug["amount_high"]) == ("2024-02-29", "1", "2")
    steps = [(it["trigger_value"], it["duration"], it["duration_value"]) for it in (first, second)]
    assert steps == [("40", "3 days", "3"), ("20", "a few days", "")]
    assert (aspirin["present"].lower(), aspirin["marks"]) == ("false", "uncertain")


def test_values_reach_parquet_as_numbers(taper, tmp_path):
    pytest.importorskip("pandas")
    frame = notespan.to_frame(tmp_path / "r.jsonl", tmp_path / "g.yaml")
    assert frame["trigger_value"].sum() == 60


def test_values_reach_omop(taper):
    drug, first, _, aspirin = csv.DictReader(taper("omop.csv", "--format", "omop"))
    assert "trigger_value=40;trigger_unit=mg;duration_value=3;duration_unit=days" in first["term_modifiers"]
    assert (drug["term_exists"], aspirin["term_exists"]) == ("Y", "N")


def test_values_reach_fhir(taper):
    drug, first, second, aspirin = map(json.loads, taper("fhir.ndjson", "--format", "fhir"))
    parts = {it["code"]["text"]: it for it in drug["component"]}
    assert parts["start"]["valueDateTime"] == "2024-02-29"
    assert parts["amount"]["valueRange"]["high"]["value"] == 2
    ucum = {"system": "http://unitsofmeasure.org"}
    assert first["valueQuantity"] == {"value": 40, "unit": "mg", "code": "mg", **ucum}
    assert first["component"][0]["valueQuantity"]["code"] == "d"
    assert second["component"][0]["valueString"] == "a few days"
    assert "coding" in drug["code"]
    assert "coding" not in aspirin["code"]
    assert aspirin["valueCodeableConcept"]["text"].startswith("uncertain")
    observation = pytest.importorskip("fhir.resources.R4B.observation").Observation
    for it in (drug, first, second):
        observation.model_validate(it)


def test_an_uncertain_event_gives_no_patient_a_status(saved, cli, tmp_path):
    guideline = load_guideline(saved(EVENTS))
    results = [
        guideline.read_markup(f"On {{aspirin|Drug status={label}}}.", label).model_copy(
            update={"meta": {"patient": label, "date": "2024-01-01"}}
        )
        for label in ("possible", "taken")
    ]
    notespan.write_results(results, tmp_path / "r.jsonl")
    cli("rollup", tmp_path / "r.jsonl", "--schema", tmp_path / "g.yaml", "-o", tmp_path / "p.csv")
    rows = csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {it["patient"]: it["Drug_status"] for it in rows} == {
        "possible": "not documented",
        "taken": "taken",
    }


def test_generated_types_take_the_results(taper, saved, tmp_path):
    names = {}
    exec(python_source(load_guideline(tmp_path / "g.yaml")), names)
    result = names["Result"].model_validate_json((tmp_path / "r.jsonl").read_text())
    assert (result.events[0].amount[0].value, result.events[1].trigger.value) == (Range(low=1, high=2), 40)
    source = python_source(load_guideline(saved(RECORD, "r.yaml")))
    assert "margin: model.Leaf[float | model.Range | None] | None" in source


def test_convert_gives_values_to_gold(saved, cli, tmp_path):
    gold = saved("Margin <{0.1 cm|Size}.\n", "a.markup")
    schema = saved("events: {Size: {type: number, unit: mm}}")
    cli("convert", gold, "-o", tmp_path / "r.jsonl", "--schema", schema)
    size = Result.model_validate_json((tmp_path / "r.jsonl").read_text()).events[0].trigger
    assert (size.text, size.words, size.value) == ("0.1 cm", "<0.1 cm", Range(high=1, exclusive=True))


def test_a_field_is_computed_from_the_notes_words(fill, server):
    text = "Tumour 1.1 x 2.3 cm, seen three weeks ago. Margin <0.1 cm."
    reply = {"size": said("1.1 x 2.3 CM"), "margin": said("0.1 cm"), "onset": said("three weeks ago")}
    result = fill(Note("n", text, {"date": "2024-01-31"}), reply)
    size, margin = result.record["size"], result.record["margin"]
    assert (size.value, size.unit, size.words, size.support) == (23, "mm", "1.1 x 2.3 cm", "quoted")
    assert (str(margin.value), margin.evidence[0].text) == ("<1", "<0.1 cm")
    assert result.values["onset"] == "2024-01-10"
    assert RecordResult.model_validate_json(result.model_dump_json()) == result
    assert "convert nothing" in server.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(("claim", "value"), [("23 mm", 23), ("23", 23), ("230 mm", None), ("3 cm", 23)])
def test_the_models_arithmetic_never_stands(fill, claim, value):
    leaf = fill("Margin is 2.3 cm.", {"margin": said(claim, "Margin is 2.3 cm")}, verify=True).record[
        "margin"
    ]
    assert (leaf.value, leaf.support) == (value, "verified" if value else "none")


def test_a_null_differs_from_silence_and_no_check_overrules_a_limit(fill):
    reply = {"margin": said("a few mm"), "weight": said(999, "Weight 999")}
    record = fill("Margin a few mm. Weight 999.", reply, verify=True).record
    assert record["size"] is None
    found = [(it.value, it.words, it.support) for it in (record["margin"], record["weight"])]
    assert found == [(None, "a few mm", "none"), (None, "999", "none")]
    assert record["weight"].doubt == "999 is above the maximum, 300"


def test_a_date_counts_from_its_own_note_of_a_stay(fill, saved):
    notes = [("a", "Well.", "2024-01-01"), ("b", "Fell yesterday.", "2024-02-02 09:30")]
    stay = Note("s", "", parts=tuple(Note(name, text, {"time": time}) for name, text, time in notes))
    assert (
        fill(stay, {"onset": said("yesterday")}, saved(f"input: stay{RECORD}")).values["onset"]
        == "2024-02-01"
    )


def test_convert_reads_the_kept_words_again_under_a_changed_guideline(fill, saved, cli, tmp_path):
    result = fill("Onset 03/04/2024. Margin 2 cm.", {"onset": said("03/04/2024"), "margin": said("2 cm")})
    assert result.values["onset"] is None
    notespan.write_results([result], tmp_path / "r.jsonl", text=False)
    changed = saved(RECORD.replace("type: date", "type: date, date_order: dmy").replace("mm", "cm"))
    cli("convert", tmp_path / "r.jsonl", "-o", tmp_path / "s.jsonl", "--schema", changed)
    record = RecordResult.model_validate_json((tmp_path / "s.jsonl").read_text()).record
    assert [(it.value, it.support, it.doubt) for _, it in leaves(record)] == [
        (2, "quoted", None),
        ("2024-04-03", "quoted", None),
    ]


def test_convert_brings_back_a_value_once_its_limit_is_raised(fill, saved, cli, tmp_path):
    notespan.write_results([fill("Weight 350.", {"weight": said(350, "350")})], tmp_path / "r.jsonl")
    cli(
        "convert",
        tmp_path / "r.jsonl",
        "-o",
        tmp_path / "s.jsonl",
        "--schema",
        saved(RECORD.replace("300", "400")),
    )
    leaf = RecordResult.model_validate_json((tmp_path / "s.jsonl").read_text()).record["weight"]
    assert (leaf.value, leaf.words, leaf.support, leaf.doubt) == (350, None, "quoted", None)


def test_a_batch_gives_values(saved, cli, tmp_path):
    notes, output = saved("Margin 2.3 cm.", "n.txt"), tmp_path / "r.jsonl"
    cli("batch", "prepare", "--schema", saved(RECORD), notes, "-o", output, "--model", "scripted")
    requests = [json.loads(it.read_text()) for it in tmp_path.glob("*/requests-*.jsonl")]
    replies = saved(replies_to(requests, answering({"margin": said("2.3 cm")})), "replies.jsonl")
    assert cli("batch", "collect", replies, "-o", output).status == 0
    assert json.loads(output.read_text())["record"]["margin"]["value"] == 23


def test_a_tapers_doses_keep_their_durations_in_a_record_through_votes(fill, tmp_path):
    def sample(*steps):
        steps = [
            {"quote": f"{dose} for {time}", "dose": dose, "length": length} for dose, time, length in steps
        ]
        return {"drugs": [{"quotes": ["Prednisone"], "name": "Prednisone", "steps": steps}]}

    first, second = ("40 mg", "3 days", "3 days"), ("20 mg", "1 week", "1 week")
    replies = cycle(
        [
            sample(first, second),
            sample(first, ("20 mg", "1 week", "for 1 week")),
            sample(("20 mg", "1 week", "7 days")),
        ]
    )
    result = fill("Prednisone 40 mg for 3 days, then 20 mg for 1 week.", lambda _: next(replies), votes=3)
    (drug,) = result.record["drugs"]
    assert plain(drug["steps"]) == [{"dose": 40, "length": 3}, {"dose": 20, "length": 7}]
    assert drug["steps"][1]["length"].confidence == 1
    notespan.write_results([result], tmp_path / "wide.csv", "wide")
    (row,) = csv.DictReader((tmp_path / "wide.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["drugs.1.steps.2.dose"], row["drugs.1.steps.2.length"]) == ("20", "7")


def test_examples_show_the_notes_words_even_if_they_give_the_value(fill, saved, server):
    example = "examples: [{text: Margin is 2.3 cm., record: {margin: {value: 23, quotes: Margin is 2.3 cm}}}]"
    fill("Well.", {}, saved(RECORD + example))
    assert json.loads(server.requests[0]["messages"][2]["content"])["margin"]["value"] == "2.3 cm"


def test_gold_may_be_written_as_a_value_or_in_words(saved):
    fields = load_guideline(saved(RECORD)).fields
    cells = ["23", "2.3 cm", "1 to 2", "<0.1", "-2"]
    assert [str(fields["margin"].value(it)) for it in cells] == ["23", "23", "1 to 2", "<0.1", "-2"]
    assert fields["onset"].value("2010-12") == "2010-12"


@pytest.mark.parametrize(
    ("limits", "good", "bad"),
    [
        ({"type": "integer", "minimum": 1}, 1, 0),
        ({"type": "number", "exclusiveMinimum": 0}, 0.5, 0),
        ({"type": "number", "exclusiveMaximum": 10}, 9, 10),
        ({"type": "number", "multipleOf": 0.1}, 0.3, 0.35),
        ({"type": "string", "pattern": "^T[0-4]$"}, "T2", "T9"),
        ({"type": "string", "minLength": 3}, "abc", "ab"),
        ({"type": "string", "maxLength": 3, "minimum": 7}, "abc", "abcd"),
        ({"type": "string", "format": "date"}, "2024-01-31", "2024-01"),
        ({"type": "array", "items": {"type": "integer", "maximum": 5}}, [5], [6]),
        ({"type": "array", "maxItems": 1}, ["red"], ["red", "blue"]),
        ({"type": "array", "minItems": 2}, ["red", "blue"], ["red"]),
    ],
)
def test_a_json_schemas_constraints_are_enforced(fill, limits, good, bad):
    for value, support in ((good, "quoted"), (bad, "none")):
        reply = [said(it, str(it)) for it in value] if isinstance(value, list) else said(value, str(value))
        result = fill(f"It is {value} now.", {"a": reply}, {"type": "object", "properties": {"a": limits}})
        assert {leaf.support for _, leaf in leaves(result.record)} == {support}


class Visit(BaseModel):
    seen: dt.date | None = None
    dose: Decimal | None = Field(default=None, le=100)
    pulse: int | None = Field(default=None, ge=20, le=300)
    size: float | None = Field(default=None, json_schema_extra={"x-notespan": {"unit": "mm"}})


def test_parsed_holds_only_what_fits(fill):
    text = "Seen 5 March 2024. Dose 2.5, once 500. Pulse 999. Size 1-2 cm."
    reply = {"seen": said("5 March 2024"), "dose": said(2.5, "2.5"), "pulse": said(999, "999")}
    result = fill(text, reply | {"size": said("1-2 cm")}, Visit)
    assert result.parsed == Visit(seen=dt.date(2024, 3, 5), dose=Decimal("2.5"))
    assert result.values["size"] == Range(low=10, high=20)
    assert fill(text, {"dose": said(500, "500")}, Visit).record["dose"].support == "none"

    class Strict(BaseModel):
        pulse: int = Field(le=300)

    with pytest.raises(NotespanError, match="pulse"):
        fill(text, reply, Strict).parsed  # noqa: B018


class Dose(BaseModel):
    amount: Decimal | None = Field(default=None, max_digits=3, decimal_places=1)


class Course(BaseModel):
    began: dt.date | None = Field(default=None, le=dt.date(2020, 1, 1))
    doses: list[Dose] = []


def test_what_only_the_class_can_refuse_is_unsupported(fill):
    reply = {
        "began": said("5 March 2024"),
        "doses": [{"quotes": [str(it)], "amount": it} for it in (2.5, 2.55)],
    }
    result = fill("Began 5 March 2024 with 2.5 and then 2.55.", reply, Course)
    assert [(it.value, it.words, it.support) for _, it in leaves(result.record)] == [
        (None, "5 March 2024", "none"),
        (2.5, None, "quoted"),
        (None, "2.55", "none"),
    ]
    assert result.parsed == Course(doses=[Dose(amount=Decimal("2.5")), Dose()])


def test_a_validator_that_crashes_does_not_cost_the_result(fill):
    class Faulty(BaseModel):
        pulse: int | None = None

        @field_validator("pulse")
        @classmethod
        def crash(cls, value):
            raise KeyError

    assert fill("Pulse 70.", {"pulse": said(70, "70")}, Faulty).values == {"pulse": 70}


def test_fhir_takes_values_with_no_marks_and_claims_no_presence(saved, cli, tmp_path):
    schema = saved(
        "events: {Size: {type: number, unit: mm, arguments: {seen: {labels: {found: A., absent: B.}}}},"
        " Drug: {arguments: {dose: {type: number}}}}"
    )
    gold = saved(
        "{2 cm|Size}. {3 cm|Size#1} {gone|seen=absent#1}. {Aspirin|Drug#2} {1 g|dose#2}. {Statin|Drug#3}.\n",
        "a.markup",
    )
    done = cli("convert", gold, "-o", tmp_path / "f.ndjson", "--format", "fhir", "--schema", schema)
    assert done.status == 0, done.err
    size, denied, drug = map(json.loads, (tmp_path / "f.ndjson").read_text().splitlines())
    assert size["valueQuantity"]["value"] == 20
    assert denied["valueCodeableConcept"] == {"text": "seen=absent"}
    assert drug["component"][0]["valueQuantity"]["code"] == "g"
    assert not any(key.startswith("value") for key in drug)
    assert "left out (1)" in done.err


def test_a_run_that_began_before_constraints_were_enforced_goes_on_as_it_began(saved, cli, tmp_path):
    properties = {"w": {"type": "number", "maximum": 300}, "d": {"type": "string", "format": "date"}}
    # The guideline that 0.1.0 made of that schema.
    schema = saved(
        '{"name": "s", "fields": {"w": {"definition": "(maximum: 300)", "type": "number"},'
        ' "d": {"definition": "(format: date)"}}}',
        "s.json",
    )
    output = tmp_path / "r.jsonl"
    cli("batch", "prepare", "--schema", schema, saved("Weight 999.", "n.txt"), "-o", output, "--model", "m")
    saved(json.dumps({"type": "object", "properties": properties}), "s.json")
    requests = [json.loads(it.read_text()) for it in tmp_path.glob("*/requests-*.jsonl")]
    replies = saved(replies_to(requests, answering({"w": said(999, "999")})), "replies.jsonl")
    assert "as it was then" in cli("batch", "collect", replies, "-o", output).err
    assert json.loads(output.read_text())["record"]["w"]["value"] == 999


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("{unit: mm}", "type: number"),
        ("{type: number, unit: milimeter}", "unknown unit"),
        ("{type: duration, unit: mg}", "a duration is in"),
        ("{type: number, minimum: 3, maximum: 2}", "below the minimum"),
        ("{type: date, labels: {a: A.}}", "no labels"),
        ("{pattern: '('}", "regular expression"),
        ("{max_items: 2}", "list: true"),
    ],
)
def test_a_mistaken_key_is_named(saved, field, message):
    with pytest.raises(GuidelineError, match=message):
        load_guideline(saved(f"fields: {{a: {field}}}"))


def test_pint_is_imported_only_to_convert(saved):
    program = f"""
import sys
from notespan.guidelines import load_guideline
field = load_guideline({str(saved(RECORD))!r}).fields["margin"]
assert field.read("1-2 millimetres").value and "pint" not in sys.modules
assert field.read("2 cm").value == 20 and "pint" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
