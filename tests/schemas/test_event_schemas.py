import importlib
import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import notespan
from notespan.guidelines import load_guideline
from notespan.schemas.event_reply import EventReplyFormat
from notespan.schemas.strict import exceeded_limits, strict_schema

BUILT_INS = ["sdoh", "sdoh-n2c2", "sdoh-pedshac"]
CONFS = [
    "sdoh-schemes/n2c2-annotation.conf",
    "uw-social-history/annotation.conf",
    "leaf-trials/annotation.conf",
]


def assert_strict(node):
    assert node.keys() <= {"anyOf", "type", "enum", "items", "properties", "required", "additionalProperties"}
    if node.get("type") == "object":
        assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
    for child in [
        *node.get("properties", {}).values(),
        *node.get("anyOf", []),
        *filter(None, [node.get("items")]),
    ]:
        assert_strict(child)


def assert_fit_for_providers(printed):
    schema = json.loads(printed)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert_strict(schema)
    assert schema["type"] == "object"
    assert exceeded_limits(schema) == []


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_built_in_is_within_the_providers_rules(cli, name):
    assert_fit_for_providers(cli("schema", name, "--json").out)


@pytest.mark.parametrize("conf", CONFS)
def test_an_annotation_conf_is_within_the_providers_rules(cli, shared, conf):
    assert_fit_for_providers(cli("schema", shared / "data" / conf).out)


def test_a_schema_past_a_limit_is_noticed():
    wide = {"type": "object", "properties": {str(number): {"type": "string"} for number in range(101)}}
    assert exceeded_limits(wide) == ["101 properties (the limit is 100)"]


@pytest.mark.parametrize("name", BUILT_INS)
def test_the_worked_examples_come_back_through_the_whole_pipeline(server, name):
    guideline = load_guideline(name)
    form = EventReplyFormat(guideline)
    for example in guideline.worked_examples:
        reply = form.answer(example.events, example.text)
        jsonschema.validate(reply, strict_schema(form.reply_type))
        server.replies(reply)
        result = notespan.extract(example.text, name, **server.options)
        assert result.model_dump()["events"] == example.model_dump()["events"]


@pytest.mark.parametrize("name", BUILT_INS)
def test_the_generated_types_are_up_to_date(cli, name):
    module = Path(notespan.__file__).parent / "schemas" / f"{name.replace('-', '_')}.py"
    assert module.read_text() == cli("schema", name, "--python").out, f"run: notespan schema {name} --python"


def test_awkward_names_still_give_a_module_that_imports(cli, tmp_path, monkeypatch):
    (tmp_path / "odd.yaml").write_text('events:\n  3D-scan: Ends in "quotes"\n  none: a\\b\n  Result: ""\n')
    (tmp_path / "odd.py").write_text(cli("schema", tmp_path / "odd.yaml", "--python").out)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("odd")
    event = {"type": "none", "trigger": {"start": 0, "end": 1, "text": "x"}}
    assert type(module.Result(id="1", events=[event]).events[0]) is module.None_


def test_mypy_knows_the_labels_of_a_tobacco_event(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "use.py").write_text(
        "import notespan\n"
        "for event in notespan.extract('', schema='sdoh').events:\n"
        "    if event.type == 'Tobacco':\n"
        "        reveal_type(event.status.label)\n"
    )
    root = Path(notespan.__file__).parent.parent
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "use.py"], cwd=root, capture_output=True, text=True
    )
    revealed = next(line for line in checked.stdout.splitlines() if "Revealed" in line)
    assert all(f"'{label}'" in revealed for label in ("current", "past", "none", "never"))
    assert "employed" not in revealed
