import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from notespan import load_guideline
from notespan.errors import GuidelineError
from notespan.guidelines import BUILT_IN

ROOT = Path(__file__).parents[2]
PUBLISHED = (ROOT / "docs/guideline.schema.json").read_text(encoding="utf-8")
VALIDATOR = Draft7Validator(json.loads(PUBLISHED))


def editor_errors(text):
    """An editor gives scalars their types, and has only text for keys."""
    return [error.message for error in VALIDATOR.iter_errors(json.loads(json.dumps(yaml.safe_load(text))))]


def test_the_published_file_is_up_to_date(cli):
    Draft7Validator.check_schema(VALIDATOR.schema)
    assert cli("schema", "--for-editors").out == PUBLISHED, "Write that command's output to the file."


@pytest.mark.parametrize(
    "path", [*BUILT_IN.values(), *ROOT.glob("examples/**/*.yaml")], ids=lambda it: it.name
)
def test_it_accepts_our_guidelines(path):
    assert editor_errors(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [
        "events:\n  Rash:\n",
        "rules: Only one.\nevents: {Rash: An eruption., Itch: {marks: past, entity: yes}}",
        "events: {Rash: {arguments: {grade: {default: 1, labels: {1: Mild., no: {marks: [negated]}}}}}}",
        "events: {Rash: A.}\ncodes: {Rash: [{code: snomed 1 A}, {code: [{system: snomed, code: 2}]}]}",
        "name: 2024\nfields: {a: Text., b: {list: true, column: [], labels: {1: , 2: Two.}}, c: {column: x}}",
    ],
)
def test_it_accepts_the_shorthands_that_load(text, tmp_path):
    (tmp_path / "g.yaml").write_text(text)
    assert load_guideline(tmp_path / "g.yaml") and editor_errors(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "description: Neither kind.",
        "events: {}",
        "version: 2\nevents: {Rash: A.}",
        "events: {Skin rash: A.}",
        "events: {Rash: {defintion: A.}}",
        "events: {Rash: {marks: old}}",
        "events: {Rash: {arguments: {a: {labels: [b, c]}}}}",
        "events: {Rash: {arguments: {a: {cue: maybe}}}}",
        "events: {Rash: A.}\ncodes: {Rash: [{code: snomed}]}",
        "events: {Rash: A.}\nfields: {a: A.}",
        "fields: {a: {fields: {b: {type: colour}}}}",
    ],
)
def test_it_refuses_what_does_not_load(text, tmp_path):
    (tmp_path / "g.yaml").write_text(text)
    with pytest.raises(GuidelineError):
        load_guideline(tmp_path / "g.yaml")
    assert editor_errors(text)
