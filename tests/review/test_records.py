import csv
import json

from notespan import load_guideline, read_results
from notespan.model import Note
from notespan.tasks.ratings import read_ratings
from tests.review.reviewer import IN_VIEW, finish, listed, message, open_files, pick, press


def test_a_statement_leads_to_its_evidence_which_has_its_note_and_date(stays, make_page, visit):
    page = visit(make_page(stays))
    assert page.text_content("mark[data-chosen]") == "pneumonia"
    assert page.locator("mark[data-chosen]").evaluate(IN_VIEW)
    assert page.text_content(".evidence small") == "day 2 · 2031-05-02"
    assert page.locator(".source header", has_text="day 2").evaluate(
        "it => it.getBoundingClientRect().top > 0"
    )

    page.click(".statement >> text=Penicillin")
    assert page.locator("mark", has_text="penicillin").evaluate(IN_VIEW)
    page.click(".evidence >> text=No known allergies")
    against = page.locator("mark", has_text="No known allergies")
    assert against.evaluate(IN_VIEW)
    against.click()
    assert against.evaluate(IN_VIEW)

    unsupported = page.text_content("[data-support=none]")
    assert all(words in unsupported for words in ("unsupported", "<b>daily</b>", "no evidence was placed"))


def test_a_table_keeps_its_columns_and_prose_is_no_table(stays, make_page, visit):
    page = visit(make_page(stays))
    assert page.locator(".table").all_text_contents() == ["Na          143    141\nCreatinine  214    88\n"]
    left = """(table, at) => {
      const digit = new Range();
      digit.setStart(table.firstChild, at), digit.setEnd(table.firstChild, at + 1);
      return Math.round(digit.getBoundingClientRect().left);
    }"""
    assert page.locator(".table").evaluate(left, 12) == page.locator(".table").evaluate(left, 35)
    assert page.locator(".text").all_text_contents() == [note.text for note in stays[0].notes]


def test_a_conflict_is_badged_counted_and_found(stays, make_page, visit):
    stays[0] = stays[0].model_copy(update={"record": stays[0].record | {"allergies": []}})
    page = visit(make_page(stays))
    page.click("#alarms >> text=1 conflict")
    assert listed(page) == ["stay-2"] and "1 conflict" in page.text_content(".row")
    assert page.locator(".support").all_text_contents() == ["⚠ conflict"]


def test_corrections_become_gold_and_a_letter(stays, make_page, visit, save, cli, tmp_path):
    path = make_page(stays)
    page = visit(path)
    assert page.text_content(".statement:has-text('Ramipril') .values") == "Ramiprildose50 mg"
    press(page, "jjrje")
    page.keyboard.type("Rest and fluids")
    page.click(".cell >> text=50 mg")
    page.fill("[aria-label=Value]", "5 mg")
    page.click(".cell >> text=Aspirin")
    page.click("text=+ dose")
    pick(page, "75 mg", "Dose", "Use as the value")
    pick(page, "doxycycline", "More in Medicines", "New row")
    page.click(".cell >> text=Penicillin")
    page.click("text=Confirm")
    finish(page)
    saved = save(page)

    assert cli("convert", saved, "-o", tmp_path / "gold.jsonl").status == 0
    [gold] = read_results(tmp_path / "gold.jsonl")
    assert (gold.values["course"]["plan"], gold.values["course"]["advice"]) == ([], "Rest and fluids")
    assert [tuple(it.values()) for it in gold.values["medicines"]] == [
        ("Ramipril", "5 mg"),
        ("Aspirin", "75 mg"),
        ("doxycycline", None),
    ]
    added, agent = gold.record["medicines"][2]["name"], gold.record["allergies"][0]["agent"]
    assert (added.support, added.evidence[0].note, agent.conflicts) == ("reviewed", "day 2", [])
    assert gold.meta == {"reviewed_by": "Ann"}
    assert cli("convert", saved, "-o", tmp_path / "letter.md").status == 0
    letter = (tmp_path / "letter.md").read_text("utf-8")
    assert "doxycycline" in letter and "50 mg" not in letter

    again = visit(path)
    open_files(again, saved)
    assert save(again).read_text("utf-8") == saved.read_text("utf-8")


def test_a_guidelines_labels_numbers_and_names_are_kept_to(make_page, visit, save, cli, tmp_path):
    (schema := tmp_path / "drugs.yaml").write_text(
        "version: 1\nname: drugs\nfields:\n  drugs:\n    list: true\n    key: name\n    fields:\n"
        "      name: The drug.\n"
        "      days: {type: integer}\n      status: {labels: {new: begun, old: usual}}\n"
        "      reasons: {list: true}\n"
    )
    result = load_guideline(schema).read_values(Note("a", "Started aspirin for a week."), {})
    page = visit(make_page([result], "--schema", schema))
    page.click("text=+ days")
    page.fill("[aria-label=Value]", "a week")
    press(page, ["Escape", "f"])
    assert "needs its name" in message(page)
    pick(page, "aspirin", "Name", "Use as the value")
    press(page, "f")
    assert "must be a whole number" in message(page)
    page.fill("[aria-label=Value]", "7")
    page.click("text=+ status")
    pick(page, "Started", "Status", "Means: new")
    for add, reason in (("+ reasons", "pain"), ("+ Another reasons", "fever")):
        page.click(f"text={add}")
        page.fill("[aria-label=Value]", reason)
    press(page, ["Escape", "f"])
    saved = save(page)
    cli("convert", saved, "-o", tmp_path / "gold.jsonl")
    [drug] = next(read_results(tmp_path / "gold.jsonl")).values["drugs"]
    assert drug == {"name": "aspirin", "days": 7, "status": "new", "reasons": ["pain", "fever"]}
    scores = json.loads(cli("score", saved, tmp_path / "run.jsonl", "--schema", schema, "--json").out)
    assert (scores["micro"]["gold"], scores["micro"]["predicted"]) == (5, 0)


def test_an_error_that_is_counted_and_not_corrected_is_no_gold(stays, make_page, visit, save, cli, tmp_path):
    page = visit(make_page(stays))
    press(page, "3")
    finish(page)
    assert "counted and not corrected" in cli("convert", save(page), "-o", tmp_path / "a.jsonl").err
    press(page, "3r")
    finish(page)
    assert "left out (1)" in cli("convert", save(page), "-o", tmp_path / "a.jsonl").err
    assert [result.id for result in read_results(tmp_path / "a.jsonl")] == ["stay-2"]


def test_ratings_are_saved_whole_and_only_finished_ones_are_scored(stays, make_page, visit, save, cli):
    path = make_page(stays)
    page = visit(path)
    press(page, "jj33")
    page.click("[aria-label='One fewer added: hallucination']")
    page.fill("[aria-label='Explanation of error']", '-not in the notes, "at all"')
    page.click(".statement >> text=Not stated")
    page.dblclick("[aria-label='One more missed: severe']")
    finish(page)
    press(page, "4")  # stay-2 is started, and not finished
    saved, sheet = save(page), save(page, button="text=Export ratings")

    for file in (saved, sheet):
        counted = [
            (it.record, it.field, it.counts, it.finished) for it in read_ratings(file) if any(it.counts)
        ]
        assert counted == [
            ("stay-1", "Plan", (0, 0, 1, 0), True),
            ("stay-1", "Advice", (2, 0, 0, 0), True),
            ("stay-2", "Diagnosis", (0, 0, 0, 1), False),
        ]
        done = cli("score", file, "--json")
        assert "left out (1)" in done.err
        assert [json.loads(done.out)["micro"][it] for it in ("gold", "predicted", "correct")] == [9, 8, 7]
        page = visit(path)
        open_files(page, file)
        assert page.text_content(".rated") == '1 added: hallucination · -not in the notes, "at all"'
        assert page.text_content("#progress") == "1 of 3 finished, 1 started"
    row = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))[3]
    assert (row["Value"][:5], row["Explanation of Error"][:5]) == ("'=1+1", "'-not")


def test_records_without_text_show_their_evidence(stays, make_page, visit):
    page = visit(make_page(stays, text=False))
    assert page.locator("mark").all_text_contents()[:3] == ["cough", "penicillin", "ramipril"]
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
