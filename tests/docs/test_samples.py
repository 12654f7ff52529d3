"""The manual's YAML, its JSON, and the examples in its tables."""

import json
import re
from contextlib import suppress

import jsonschema
import pytest
import yaml

from notespan import Leaf, load_guideline
from notespan.anchoring import Anchorer, Unplaced
from notespan.authoring.check import check_guideline
from notespan.errors import NotespanError
from notespan.guidelines import BUILT_IN
from notespan.model import Rejected
from notespan.parsers.corrections import read_corrections
from notespan.parsers.results import parse_result
from notespan.schemas.event_reply import EventReplyFormat
from tests.docs.pages import PAGES, ROOT, blocks
from tests.docs.stock import supply

EDITORS = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/guideline.schema.json").read_bytes()))


@pytest.mark.parametrize("block", blocks("yaml"), ids=lambda block: block.place)
def test_a_guideline_loads_and_has_no_problem(block, tmp_path, monkeypatch):
    """A few keys by themselves are tried in the guideline that their page is about."""
    text, content = block.text, yaml.safe_load(block.text) or {}
    if not content.keys() & {"events", "fields"}:
        falls = ROOT / "examples/tutorial/finished/falls.yaml"
        host = falls if block.place.startswith("tutorial") else BUILT_IN["sdoh"]
        content = yaml.safe_load(host.read_bytes()) | content
        text = yaml.safe_dump(content, sort_keys=False)
    monkeypatch.chdir(tmp_path)
    supply(re.findall(r"\w+\.csv", text))
    (path := tmp_path / "sample.yaml").write_text(text, encoding="utf-8")
    report = check_guideline(str(path), None)
    assert not report.problems, str(report)
    EDITORS.validate(content)


@pytest.mark.parametrize("block", blocks("json"), ids=lambda block: block.place)
def test_json_is_something_that_notespan_reads(block, tmp_path):
    (path := tmp_path / "sample.json").write_text(block.text, encoding="utf-8")
    readers = [parse_result, Leaf.model_validate_json, Rejected.model_validate_json]
    readers.append(lambda _: list(read_corrections(path)))
    readers.append(EventReplyFormat(load_guideline("sdoh")).reply_type.model_validate_json)
    linked = EventReplyFormat(load_guideline(ROOT / "benchmarks/drug-effects.yaml"))
    for read in (*readers, linked.reply_type.model_validate_json):
        with suppress(ValueError, NotespanError):
            read(block.text)
            return
    pytest.fail("this is no result, leaf, rejected quote, corrections file or reply")


def test_the_quotes_that_are_said_to_be_placed():
    expected = None
    for match, _, quote, note in PAGES["llm"].rows("What is placed"):
        expected = match or expected
        assert Anchorer(note).place([quote])[0].match == expected, quote
    assert expected == "fuzzy"


def test_the_quotes_that_are_said_to_be_refused():
    rows = PAGES["llm"].rows("What is refused")
    assert rows
    for reason, quotes, notes in rows:
        for quote, note in zip(quotes.split("`, `"), notes.split("`, `"), strict=True):
            assert Anchorer(note).place([quote]) == [Unplaced(reason)]
