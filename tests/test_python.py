"""Python gives what the command gives."""

import asyncio
import dataclasses
import json
import pickle
from pathlib import Path
from typing import Literal

import pydantic
import pytest

import notespan
from notespan.errors import GuidelineError, NotespanError, UsageError
from notespan.options import Keywords, Options
from notespan.parsers.results import result_line
from tests.docs.models import any_reply

EXAMPLES = Path(__file__).parents[1] / "examples"
STAYS = EXAMPLES / "stays"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_model(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    server.script = any_reply


def by_command(cli, server, source, schema):
    return cli("extract", "--schema", schema, source, *server.arguments).out


@pytest.mark.parametrize("hand_over", [iter, list], ids=["as read", "in a list"])
@pytest.mark.parametrize("depth", [0, 1], ids=["stays", "one stay"])
def test_the_notes_of_a_stay_give_one_summary(cli, server, hand_over, depth):
    folder = min(it for it in STAYS.iterdir() if it.is_dir()) if depth else STAYS
    notes = hand_over(notespan.read_notes(folder))
    results = list(notespan.extract_many(notes, "rcp-discharge", **server.options))
    assert len(results) == (1 if depth else 3)
    assert "".join(map(result_line, results)) == by_command(cli, server, folder, "rcp-discharge")


def test_stays_are_put_together_from_an_async_source_too(server):
    async def notes():
        for note in notespan.read_notes(STAYS):
            yield note

    async def count():
        return len(
            [it async for it in notespan.extract_many_async(notes(), "rcp-discharge", **server.options)]
        )

    assert asyncio.run(count()) == 3


@pytest.mark.parametrize(
    ("schema", "table"),
    [
        ("rcp-discharge", "hadm_id,charttime,text\n7,2031-01-02,Home.\n7,2031-01-01,Admitted.\n"),
        ("visit-note", "encounter_id,dialogue,note\n7,Doctor: Any cough? Patient: No.,The answer.\n"),
        ("patient-answer", "id,question,text\n7,Why heparin?,Heparin was started for a clot.\n"),
    ],
)
@pytest.mark.filterwarnings("error::notespan.errors.NotespanWarning")
def test_a_table_is_read_as_its_guideline_needs(cli, server, schema, table):
    Path("in.csv").write_text(table)
    for notes in notespan.read_notes("in.csv"), list(notespan.read_notes("in.csv", schema)):
        (result,) = notespan.extract_many(notes, schema, **server.options)
        assert result_line(result) == by_command(cli, server, "in.csv", schema)


def test_rows_that_have_lost_their_stay_are_not_summarised_one_by_one(server):
    Path("in.csv").write_text("hadm_id,text\n7,Admitted.\n7,Home.\n")
    with pytest.raises(UsageError, match=r"read_notes.path, schema='rcp-discharge'"):
        list(notespan.extract_many(list(notespan.read_notes("in.csv")), "rcp-discharge", **server.options))
    assert not server.requests


def test_a_note_is_not_written_from_the_note_beside_its_dialogue(server):
    Path("in.csv").write_text("id,dialogue,note\n7,Doctor: Any cough? Patient: No.,The answer.\n")
    with pytest.raises(UsageError, match=r"read_notes.path, schema='visit-note'"):
        list(notespan.extract_many(list(notespan.read_notes("in.csv")), "visit-note", **server.options))
    assert not server.requests
    chosen = list(notespan.read_notes("in.csv", text_column="dialogue"))
    assert [it.id for it in notespan.extract_many(chosen, "visit-note", **server.options)] == ["7"]


def test_a_table_of_dialogues_alone_asks_for_the_guideline():
    Path("in.csv").write_text("id,dialogue\n7,Doctor: Any cough? Patient: No.\n")
    with pytest.raises(NotespanError, match="pass schema="):
        notespan.read_notes("in.csv")


def test_records_are_scored_read_and_written_by_their_guidelines_name(cli, server):
    records = list(notespan.extract_many(notespan.read_notes(STAYS), "rcp-discharge", **server.options))
    notespan.write_results(records, "r.jsonl")
    printed = json.loads(cli("score", "r.jsonl", "r.jsonl", "--json").out)
    assert printed["records"] == 3
    for sides in ("r.jsonl", "r.jsonl"), (notespan.read_gold("r.jsonl", "rcp-discharge"), iter(records)):
        assert notespan.score(*sides).as_dict() == printed

    with pytest.raises(NotespanError, match="not a record of rcp-discharge"):
        notespan.score(records, [notespan.Result(id=records[0].id)], schema="rcp-discharge")

    notespan.write_results(records, "o.md", guideline="rcp-discharge")
    assert cli("convert", "r.jsonl", "-o", "c.md", "--schema", "rcp-discharge").status == 0
    assert Path("o.md").read_text("utf-8") == Path("c.md").read_text("utf-8")


def test_gold_is_read_by_its_guidelines_name():
    Path("gold.markup").write_text(notespan.load_guideline("sdoh").examples[0])
    (gold,) = notespan.read_gold("gold.markup", "sdoh")
    assert gold.events == notespan.load_guideline("sdoh").worked_examples[0].events


@pytest.mark.parametrize(
    "schema",
    [{"type": "object", "properties": {"side": {"type": "string"}}}, {"fields": {"side": "The side."}}],
)
def test_a_dict_is_a_schema(server, schema):
    server.replies({"side": {"quotes": ["Left"], "value": "left"}})
    assert notespan.extract("Left breast.", schema, **server.options).values == {"side": "left"}


@pytest.mark.parametrize("schema", [{}, {"fields": {"side": {"typ": "text"}}}, 7, None])
def test_what_is_no_schema_gets_our_own_error(schema):
    with pytest.raises(GuidelineError):
        notespan.extract("", schema)


class Node(pydantic.BaseModel):
    site: str
    positive: bool = False


class Pathology(pydantic.BaseModel):
    side: Literal["left", "right"]
    size: int | None = pydantic.Field(alias="size (mm)")
    nodes: list[Node]
    sentinel: Node | None
    grade: int | str = "X"


def test_a_pydantic_class_comes_back(server):
    reply = dict.fromkeys(["size (mm)", "site", "positive", "grade"])
    reply["nodes"] = [{"quotes": ["axilla"], "site": "axilla", "positive": None}]
    server.replies(reply | {"side": {"quotes": ["Left"], "value": "left"}}, reply | {"side": None}, "?")
    good, lacking, failed = (notespan.extract("Left axilla.", Pathology, **server.options) for _ in range(3))
    expected = Pathology(side="left", nodes=[Node(site="axilla")], sentinel=None, **{"size (mm)": None})
    assert good.parsed == pickle.loads(pickle.dumps(good)).parsed == expected
    assert json.loads(result_line(good))["record"]["side"]["evidence"][0]["text"] == "Left"
    for result, why in (lacking, "does not fit Pathology at 'side'"), (failed, "it is failed"):
        with pytest.raises(NotespanError, match=why):
            result.parsed  # noqa: B018


def test_every_option_is_a_keyword():
    assert {it.name for it in dataclasses.fields(Options)} - {"given"} == Keywords.__annotations__.keys()


def test_notes_that_are_named_by_their_row_say_so():
    Path("in.csv").write_text("ward,text\n7,Admitted.\n")
    with pytest.warns(notespan.errors.NotespanWarning, match="no id column"):
        assert [note.id for note in notespan.read_notes("in.csv")] == ["1"]
