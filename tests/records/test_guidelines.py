import json
from datetime import date
from enum import Enum
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

import notespan
from notespan.errors import GuidelineError, UsageError
from notespan.extractors.records.chart import Chart
from notespan.extractors.records.evidence import leaf_of
from notespan.guidelines import load_event_guideline, load_guideline
from notespan.model import Note, leaves
from notespan.schemas.record_reply import reply_formats
from notespan.schemas.result_types import python_source
from notespan.schemas.strict import exceeded_limits, strict_schema
from tests.records.replies import answering, said

BUILT_IN = ["rcp-discharge", "visit-note", "note-section"]


class Side(Enum):
    left = "left"
    right = "right"


class Dose(BaseModel):
    mg: float | None


class Drug(BaseModel):
    name: str
    doses: list[Dose]


class Report(BaseModel):
    """An operation report."""

    side: Side | None = Field(description="Which side was operated on.")
    smoker: bool | None
    nodes: int | None = Field(ge=0)
    done: date | None = Field(alias="done on")
    drugs: list[Drug]


def written(tmp_path, name, content):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return tmp_path / name


def test_a_pydantic_class_and_its_json_schema_give_values_that_fit_it(server, tmp_path):
    drug = {"quotes": ["Cefazolin"], "name": "Cefazolin", "doses": [{"quote": "750 mg", "mg": 750}]}
    server.script = answering(
        {
            "side": said("right", "Left mastectomy"),
            "smoker": said(True, "smoked"),
            "nodes": said(3, "three nodes"),
            "done on": said("2031-03-02", "2 March 2031"),
            "drugs": [drug],
        }
    )
    text = "Left mastectomy on 2 March 2031, three nodes. Never smoked. Cefazolin 750 mg."
    for schema in (Report, written(tmp_path, "report.json", Report.model_json_schema())):
        result = notespan.extract(text, schema, **server.options)
        assert Report.model_validate(result.values).drugs[0].doses == [Dose(mg=750)]
        assert [leaf.support for _, leaf in leaves(result.record)] == ["none"] * 2 + ["quoted"] * 4
    request = server.requests[0]
    assert "Which side was operated on." in request["messages"][0]["content"]
    assert exceeded_limits(request["response_format"]["json_schema"]["schema"]) == []


def test_a_record_with_many_fields_is_asked_for_in_several_requests(server, tmp_path):
    fields = {f"field {n}": {"type": "string"} for n in range(70)}
    server.script = answering({"field 0": said("first"), "field 69": said("last")})
    path = written(tmp_path, "wide.json", {"type": "object", "properties": fields})
    values = notespan.extract("first, last", path, **server.options).values
    assert (values["field 0"], values["field 69"], len(values)) == ("first", "last", 70)
    assert not any(exceeded_limits(it["response_format"]["json_schema"]["schema"]) for it in server.requests)
    source = {}
    exec(python_source(load_guideline(path)), source)
    assert list(source["Record"].__annotations__) == list(fields)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"$ref": "#"}, "refers to itself"),
        ({"$ref": "other.json#/a"}, "not in this schema"),
        ({"type": "object"}, "needs `properties`"),
        ({"type": "text"}, "not valid JSON Schema"),
    ],
)
def test_a_json_schema_that_cannot_be_asked_for_says_why(tmp_path, field, message):
    with pytest.raises(GuidelineError, match=message):
        load_guideline(written(tmp_path, "s.json", {"properties": {"a": field}}))


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("    lsit: true\n", r":4: fields.a.lsit: .*Did you mean 'list'"),
        ("    key: b\n", r":4: fields.a.key: only a list of groups"),
        ("    type: integer\nexamples:\n  - text: x\n    record:\n      a: many\n", r":8: .*type integer"),
        ("examples:\n  - text: x\n    record:\n      a: {value: y, quotes: z}\n", r":7: .*not in the text"),
    ],
)
def test_a_mistake_in_yaml_has_its_line(tmp_path, rest, message):
    with pytest.raises(GuidelineError, match=message):
        load_guideline(written(tmp_path, "g.yaml", "fields:\n  a:\n    definition: A.\n" + rest))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_fits_one_reply_and_its_generated_types_are_current(name):
    guideline = load_guideline(name)
    (form,) = reply_formats(guideline)
    assert exceeded_limits(strict_schema(form.reply_type)) == []
    generated = Path(notespan.__file__).parent / "schemas" / f"{name.replace('-', '_')}.py"
    assert generated.read_text() == python_source(guideline)
    with pytest.raises(UsageError, match="record guideline"):
        load_event_guideline(name)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_worked_example_passes_the_checks_that_replies_must(name):
    guideline = load_guideline(name)
    (example,) = guideline.worked_examples
    (page,) = Chart(Note(example.id, example.text)).pages.values()
    for path, leaf in leaves(example.record):
        field_name, field = guideline.fields_along(path)[-1]
        cited = {span: page.reader.cite(span.start, span.end) for span in leaf.evidence}
        checked = leaf_of(leaf.value, field_name, field, field, cited)
        assert checked.support == "quoted" if cited else leaf.value in example.text


def test_the_guideline_in_the_manual_works(tmp_path, server, cli):
    manual = (Path(__file__).parents[2] / "docs/records.md").read_text(encoding="utf-8")
    path = written(tmp_path, "pathology.yaml", manual.split("```yaml\n")[1].split("```")[0])
    gold = written(tmp_path, "gold.csv", "id,text,side,size_mm\n7,Right breast: 9 mm.,Right,9.0\n")
    server.script = answering({"side": said("right", "Right breast"), "size_mm": said(19, "9 mm")})
    cli("extract", "--schema", path, gold, "-o", tmp_path / "out.jsonl", *server.arguments)
    scores = json.loads(cli("score", gold, tmp_path / "out.jsonl", "--schema", path, "--json").out)
    assert {name: it["f1"] for name, it in scores["fields"].items()} == {"side": 1, "tumour.size_mm": 0}
    assert scores["support"] == {"quoted": 1, "none": 1}
