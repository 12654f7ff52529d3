import json

import pytest

from notespan import read_gold, read_results
from tests.review.reviewer import finish, listed, message, open_files, pick, press


@pytest.fixture
def both(notes, make_page, visit, save):
    """The page, Ann's file and Bo's. They differ on a label and on an event that only Bo added."""
    path = make_page(notes)
    ann = visit(path)
    pick(ann, "drinks", "New event", "Alcohol")
    ann.select_option("[aria-label='status label']", "current")
    press(ann, "ffr")  # ward/3 is only started
    bo = visit(path)
    bo.select_option("[aria-label='status label']", "never")
    for words, name in (("wine", "Drug"), ("drinks", "Alcohol")):
        pick(bo, words, "New event", name)
        bo.select_option("[aria-label='status label']", "current")
    press(bo, "ffnf")
    return path, save(ann, "Ann"), save(bo, "Bo")


def test_what_does_not_clash_is_merged_and_the_rest_is_settled(both, visit, save):
    path, ann, bo = both
    page = visit(path)
    assert "2 disagreements" in open_files(page, ann, bo)
    assert page.text_content("#progress") == "2 of 5 finished, 1 started"
    assert page.locator(".side h4").all_text_contents() == ["Ann", "Bo"] * 2
    assert page.locator(".dispute >> nth=0").locator(".label >> nth=0").text_content() == "past"
    assert page.locator(".side .absent").all_text_contents() == ["Not added"]
    assert page.locator("[data-differs] .label").all_text_contents() == ["past", "never"]
    press(page, "f")
    assert "Settle" in message(page)

    page.dblclick("[aria-label='Keep the answer of Bo'] >> nth=0")
    halfway = save(page, "Cy")
    with pytest.warns(match="not finished"), pytest.warns(match="with a disagreement"):
        assert [result.id for result in read_gold(halfway)] == ["ward/2", "ward/4"]
    page = visit(path)
    assert "1 disagreement " in open_files(page, halfway)
    page.click("#alarms >> text=1 disagreement")
    assert listed(page) == ["ward/1"]
    press(page, ["d", "Enter"])
    assert "disagreement" not in open_files(page, ann, bo)  # what is settled stays so
    with pytest.warns(match="not finished"):
        first, *_ = read_gold(save(page, "Cy"))
    assert [(event.type, event.status.label) for event in first.events] == [
        ("Tobacco", "never"),
        ("Alcohol", "current"),
        ("Drug", "none"),
    ]


def test_opening_a_file_replaces_no_work_and_can_be_undone(both, visit):
    path, ann, _ = both
    page = visit(path)
    press(page, "rnna")
    assert "2 disagreements" in open_files(page, ann)
    assert page.locator(".side h4").all_text_contents() == ["you", "Ann"]
    page.click("#undo")
    assert page.text_content("#progress") == "0 of 5 finished, 2 started"


def test_agreement_is_between_two_people(both, visit, save, cli):
    path, ann, bo = both
    scores = json.loads(cli("score", ann, bo, "--agreement", "--json").out)
    assert (scores["notes"], scores["triggers"]["correct"], scores["triggers"]["predicted"]) == (2, 5, 6)
    page = visit(path)
    open_files(page, ann, bo)
    refused = cli("score", ann, save(page, "Bo"), "--agreement")
    assert refused.status == 2 and "not two reviewers" in refused.err


def test_a_rater_counts_once_and_settled_ratings_count_in_place_of_each(stays, make_page, visit, save, cli):
    def scored(*arguments):
        found = json.loads(cli("score", *arguments, "--json").out)
        return found["errors"]["Added- Hallucination"], found["records_rated_twice"], found["agreement"]

    path = make_page(stays)
    page = visit(path)
    press(page, "3")
    finish(page)
    first = save(page, "Ann")
    page = visit(path)
    open_files(page, first)
    press(page, "3")
    second = save(page, " ann ")
    save(page, button="text=Export ratings")
    first.touch()
    assert scored(first.parent) == (2, 0, None)
    press(page, "f")  # reopened: her last finished rating stands
    save(page)
    assert scored(first.parent) == (2, 0, None)

    page = visit(path)
    finish(page)
    assert scored(second, save(page, "Bo"), "--agreement") == (1, 1, 6 / 7)
    open_files(page, second)
    page.click("[aria-label='Keep the answer of Bo']")
    save(page)
    assert scored(first.parent) == (0, 1, 6 / 7)


def test_corrections_of_records_are_merged_by_row(stays, make_page, visit, save, cli, tmp_path):
    path = make_page(stays)
    files = []
    for name, dose, added in (("Ann", "5 mg", ["doxycycline"]), ("Bo", "2.5 mg", ["cough", "doxycycline"])):
        page = visit(path)
        page.fill("[aria-label=Comments]", f"Seen by {name}")
        page.click(".cell >> text=50 mg")
        page.fill("[aria-label=Value]", dose)
        for words in added:
            pick(page, words, "More in Medicines", "New row")
        assert finish(page) == ""
        files.append(save(page, name))
    assert json.loads(cli("score", *files, "--agreement", "--json").out)["agreement_on_values"] == 4 / 6
    page = visit(path)
    assert "2 disagreements" in open_files(page, *files)
    assert page.locator(".side > div").all_text_contents() == [
        "name Ramiprildose 5 mg",
        "name Ramiprildose 2.5 mg",
        "Not added",
        "name cough",
    ]
    assert page.text_content(".rated") == "Seen by Ann\nSeen by Bo"
    press(page, ["d", "Enter", "d", "Enter"])
    cli("convert", save(page), "-o", tmp_path / "gold.jsonl")
    [gold] = read_results(tmp_path / "gold.jsonl")
    assert [it["name"] for it in gold.values["medicines"]] == ["Ramipril", "Aspirin", "doxycycline"]
    assert (gold.values["medicines"][0]["dose"], gold.meta["reviewed_by"]) == ("5 mg", "Ann; Bo")
