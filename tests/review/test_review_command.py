import json
import os
import re
from collections import Counter

import pytest

from notespan import load_guideline, read_gold, score, write_results
from notespan.errors import InputError


def data(page, name):
    found = re.findall(
        rf'<script type="application/json" data-{name}>(.*?)</script>', page.read_text("utf-8")
    )
    return [json.loads(content) for content in found]


def test_the_page_is_private_and_replaces_nothing(notes, cli, tmp_path):
    write_results(notes, results := tmp_path / "run.jsonl")
    done = cli("review", results, "-o", page := tmp_path / "page.html")
    assert done.status == 1 and "4 ok, 1 failed" in done.err
    assert os.name == "nt" or page.stat().st_mode & 0o077 == 0
    assert "default-src 'none'" in page.read_text("utf-8")
    assert [note["text"] for note in data(page, "note")] == [note.text for note in notes]
    assert "--overwrite" in cli("review", results, "-o", page).err
    assert "ends in .html" in cli("review", results, "-o", results, "--overwrite").err


@pytest.mark.parametrize(("keep", "problem"), [([], "no results"), ([0, 0], "two notes have the id")])
def test_results_that_cannot_be_reviewed_are_refused(keep, problem, notes, cli, tmp_path):
    write_results([notes[position] for position in keep], tmp_path / "run.jsonl")
    done = cli("review", tmp_path / "run.jsonl", "-o", tmp_path / "page.html")
    assert done.status == 2 and problem in done.err and not (tmp_path / "page.html").exists()


def test_a_gold_note_without_a_result_is_listed_and_missed(notes, make_page, tmp_path):
    write_results(notes[:2], tmp_path / "gold.jsonl")
    page = make_page(notes[:1], "--gold", tmp_path / "gold.jsonl")
    assert [row["outcome"] for row in data(page, "index")[0]["rows"]] == ["ok", "missing"]
    absent = data(page, "note")[1]
    assert absent["text"] == notes[1].text
    assert [pair["errors"][0]["sort"]["kind"] for pair in absent["pairs"]] == ["missed", "missed"]


@pytest.mark.parametrize("trigger", ["exact", "overlap", "min_dist"])
def test_the_errors_on_the_page_account_for_every_score(trigger, shared, cli, tmp_path):
    gold, predicted = shared / "data/uw-social-history/dev", shared / "data/n2c2-scorer/predicted"
    cli("review", predicted, "--gold", gold, "-o", tmp_path / "page.html", "--score_trig", trigger)
    [index] = data(tmp_path / "page.html", "index")
    assert (
        index["scores"]["summary"]["overall"] == score(gold, predicted, score_trig=trigger).overall.as_dict()
    )
    lost, extra = Counter(), Counter()
    for error in (index["errors"][number] for row in index["rows"] for number in row["errors"]):
        lost[error["type"], error["argument"]] += error["kind"] != "spurious"
        extra[error["type"], error["argument"]] += error["kind"] != "missed"
    rows = {(row["type"], row["argument"]): row for row in index["scores"]["rows"] if "label" not in row}
    assert +lost == +Counter({key: row["gold"] - row["correct"] for key, row in rows.items()})
    assert +extra == +Counter({key: row["predicted"] - row["correct"] for key, row in rows.items()})


@pytest.fixture
def corrections(notes):
    decisions = [{"verdict": "accepted", "event": event.model_dump()} for event in notes[1].events]
    note = {"id": "a", "finished": True, "guideline": "sdoh", "text": notes[1].text, "decisions": decisions}
    return json.dumps({"format": "notespan-corrections", "version": 1, "brat": {}, "notes": [note]}, indent=1)


def test_corrections_are_gold_under_any_name_and_can_be_mapped(corrections, tmp_path):
    (path := tmp_path / "run.corrections (1).txt").write_bytes(
        corrections.replace("\n", "\r\n").encode("utf-8-sig")
    )
    [result] = read_gold(path, load_guideline("sdoh-n2c2"))
    assert result.guideline == "sdoh-n2c2"
    assert [(event.type, event.confidence) for event in result.events] == [
        ("Tobacco", None),
        ("Alcohol", None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"version": 1', '"version": 4', "Upgrade notespan"),
        ("true", "false", "no note here is finished"),
        ('"accepted"', "null", "has no verdict"),
        ('"accepted"', '"Denies"', "notes.0.decisions.0.verdict"),
        ("Denies tobacco or", "Denies  tobacco or", "differs from the note's text"),
        ("\n ]\n}", "", "cut short"),
    ],
)
def test_faulty_corrections_are_refused_without_quoting_the_note(old, new, problem, corrections, tmp_path):
    (path := tmp_path / "c.json").write_text(corrections.replace(old, new))
    with pytest.raises(InputError, match=problem) as raised:
        list(read_gold(path))
    assert "Denies" not in str(raised.value) and raised.value.__context__ is None
