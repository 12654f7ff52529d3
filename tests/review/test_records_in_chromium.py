import csv

import pytest

from notespan.model import Evidence, Leaf, RecordResult, Source
from notespan.tasks.ratings import read_ratings

TEXTS = {
    "day 1": "🙂 Admitted with cough. Allergic to penicillin.",
    "day 2": "Stable.\n" * 120 + "Treated for pneumonia. No known allergies.",
}


def evidence(note, words):
    start = TEXTS[note].index(words)
    return [Evidence(note=note, start=start, end=start + len(words), text=words)]


@pytest.fixture
def stays():
    denial = Leaf(value="None", evidence=evidence("day 2", "No known allergies"), support="quoted")
    agent = Leaf(
        value="Penicillin", evidence=evidence("day 1", "penicillin"), support="quoted", conflicts=[denial]
    )
    record = {
        "ward": Leaf(value="Seven", support="input"),
        "course": {
            "reason": Leaf(value="Cough", evidence=evidence("day 1", "cough"), support="verified"),
            "diagnosis": Leaf(value="Pneumonia", evidence=evidence("day 2", "pneumonia"), support="quoted"),
            "plan": [Leaf(value='=1+1, "<b>daily</b>"', support="none", doubt="no evidence was placed")],
            "advice": None,
        },
        "allergies": [{"agent": agent}],
    }
    sources = [Source(id=name, text=text) for name, text in TEXTS.items()]
    failed = RecordResult(id="stay-3", outcome="failed", reason="It timed out.", record={})
    return [*(RecordResult(id=name, record=record, notes=sources) for name in ("stay-1", "stay-2")), failed]


IN_VIEW = "mark => mark.getBoundingClientRect().top > 0 && mark.getBoundingClientRect().bottom < innerHeight"


def test_a_statement_leads_to_its_evidence(stays, make_page, visit):
    page = visit(make_page(stays))
    assert page.text_content("mark[data-chosen]") == "cough"
    assert not page.locator("mark", has_text="pneumonia").evaluate(IN_VIEW)
    page.click(".statement >> text=Pneumonia")
    assert page.text_content("mark[data-chosen]") == "pneumonia"
    assert page.locator("mark[data-chosen]").evaluate(IN_VIEW)

    page.click(".statement >> text=Penicillin")
    page.click(".evidence >> text=No known allergies")
    assert page.locator("mark", has_text="No known allergies").evaluate(IN_VIEW)

    unsupported = page.text_content("[data-support=none]")
    assert all(words in unsupported for words in ("unsupported", "<b>daily</b>", "no evidence was placed"))
    assert "ward: Seven" in page.text_content("#panel")


def test_the_sheet_holds_the_counts_of_finished_records(stays, make_page, visit, save, cli):
    path = make_page(stays)
    page = visit(path)
    for key in "jj33":
        page.keyboard.press(key)
    page.click("[aria-label='One fewer added: hallucination']")
    page.fill("[aria-label='Explanation of error']", '-not in the notes, "at all"')
    page.click(".statement >> text=Not stated")
    page.click("[aria-label='One more missed: severe']")
    for key in "f4":  # stay-2 is started, and not finished
        page.keyboard.press(key)
    sheet = save(page)
    assert (
        "is not saved" in page.text_content("#message") and page.get_attribute("#save", "data-unsaved") == ""
    )

    assert [(it.record, it.field, it.counts) for it in read_ratings(sheet)] == [
        ("stay-1", "Reason", (0, 0, 0, 0)),
        ("stay-1", "Diagnosis", (0, 0, 0, 0)),
        ("stay-1", "Plan", (0, 0, 1, 0)),
        ("stay-1", "Advice", (1, 0, 0, 0)),
        ("stay-1", "Agent", (0, 0, 0, 0)),
    ]
    row = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))[2]
    assert (row["Value"][:5], row["Explanation of Error"][:5]) == ("'=1+1", "'-not")
    assert cli("score", sheet).status == 0

    page = visit(path)
    page.set_input_files("#file", sheet)
    assert page.text_content(".rated") == '1 added: hallucination · -not in the notes, "at all"'


def test_records_without_text_show_their_evidence(stays, make_page, visit):
    page = visit(make_page(stays, text=False))
    assert page.locator("mark").all_text_contents() == ["cough", "penicillin", "pneumonia"]
    page.click("text=1 record not ok")
    page.click("text=Finish record")
    assert page.text_content("#panel") == "No record was made." and page.is_disabled("#save")


def test_records_convert_and_take_no_gold(stays, make_page, cli, tmp_path):
    make_page(stays)
    assert cli("convert", tmp_path / "run.jsonl", "-o", tmp_path / "copy.jsonl").status == 1
    assert (tmp_path / "copy.jsonl").read_bytes() == (tmp_path / "run.jsonl").read_bytes()
    refused = cli(
        "review", tmp_path / "run.jsonl", "--gold", tmp_path / "copy.jsonl", "-o", tmp_path / "b.html"
    )
    assert refused.status == 2 and "records" in refused.err
