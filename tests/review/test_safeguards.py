"""Nothing enters gold unseen, and no work is lost."""

import json
from pathlib import Path

import pytest

from notespan import load_guideline, read_gold, read_results
from notespan.tasks.ratings import read_ratings
from tests.review.reviewer import IN_VIEW, finish, message, open_files, open_note, press

SDOH = load_guideline("sdoh")
VERSION_1 = Path(__file__).parent / "version-1"


@pytest.mark.parametrize("choice", [["n", "e", "Enter"], ["Enter"], ["Escape"]])
def test_keys_after_a_dropdown_are_not_further_choices(choice, notes, make_page, visit):
    page = visit(make_page(notes))
    press(page, ["l", *choice])
    label = "never" if "e" in choice else "past"
    assert page.input_value("[aria-label='status label']") == label
    for key, back in (("n", "p"), ("ArrowDown", "k"), ("ArrowRight", "p")):
        page.focus("[aria-label='status label']")
        press(page, [key])
        assert page.input_value("[aria-label='status label']") == "none"  # on the next event or note
        press(page, back)
        assert page.input_value("[aria-label='status label']") == label


def test_typing_is_never_taken_for_keys(stays, make_page, visit):
    page = visit(make_page(stays))
    page.keyboard.type("mwrong\nfine after 3 days")
    assert page.input_value("[aria-label=Comments]") == "wrong\nfine after 3 days"
    press(page, ["Escape"])
    page.keyboard.type("on 3 or 4 of them")
    assert (open_note(page), page.locator("[data-counted]").count()) == ("stay-1", 0)
    assert "outside any field" in message(page)
    page.click("#undo")
    assert page.is_disabled("#undo")  # the comment was one step


def test_a_key_changes_nothing_that_is_off_screen(stays, make_page, visit):
    page = visit(make_page(stays))
    page.set_viewport_size({"width": 1300, "height": 450})
    page.evaluate("document.querySelector('#panel').scrollTop = 9999")
    press(page, "3")
    assert "off screen" in message(page) and page.is_disabled("#save")
    press(page, "3")
    assert page.locator("[data-counted]").count() == 1


def test_a_double_click_or_a_held_key_finishes_one_note(notes, make_page, visit):
    page = visit(make_page(notes))
    page.dblclick("text=Finish note")
    page.click("text=Finish note")  # as a touch screen gives a second tap
    page.evaluate("pause()")
    press(page, ["Space", "Enter"])
    assert page.text_content("#progress") == "1 of 5 finished"
    for key in ("f", "Enter"):
        page.focus(".finish")
        for _ in range(3):
            page.evaluate("pause()")
            page.keyboard.down(key)
        page.keyboard.up(key)
    assert page.text_content("#progress") == "3 of 5 finished"


def test_what_a_filter_hides_is_shown_before_it_can_be_finished(notes, stays, make_page, visit):
    for results, type_name, rows in ((notes, "Drug", ".entry"), (stays, "Allergies", ".statement")):
        page = visit(make_page(results))
        every = page.locator(rows).count()
        page.select_option("[aria-label=Type]", type_name)
        assert page.locator(rows).count() == 1
        press(page, "f")
        assert page.is_disabled("#save") and page.locator(rows).count() == every
        finish(page)
        assert page.text_content("#progress").startswith("1 of")


def test_a_long_note_is_finished_only_after_all_of_it_has_been_on_screen(make_page, visit):
    smoking = " ".join(f"{{Smokes|Tobacco#{n} status=current}}." for n in range(1, 13))
    page = visit(make_page([SDOH.read_markup(smoking + "\nStable." * 40 + " The end.", "a")]))
    shown = set()
    while page.is_disabled("#save"):
        in_view = f"items => items.filter({IN_VIEW}).map(it => it.dataset.item)"
        shown |= set(page.locator("[data-item]").evaluate_all(in_view))
        press(page, "f")
    assert shown == {*map(str, range(12)), "end"}


def test_a_note_that_failed_needs_confirming(notes, make_page, visit):
    page = visit(make_page(notes))
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    page.click("text=1 note not ok")
    page.click("text=Finish note")
    assert "not fully processed" in questions[0] and page.is_disabled("#save")


def warns_on_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_work_counts_as_saved_only_once_the_file_is_known_to_be_there(notes, make_page, visit, save):
    page = visit(make_page(notes))
    assert not warns_on_leaving(page)
    press(page, "r")
    saved = save(page, "Dr Ann O'Neil")
    assert saved.name == "run.Dr-Ann-O-Neil.corrections.json" and warns_on_leaving(page)
    page.click("text=It is not")
    assert json.loads(page.input_value("#dialog textarea")) == json.loads(saved.read_bytes())
    press(page, ["Escape"])
    page.click("text=It is there")
    assert not warns_on_leaving(page)
    save(page)
    press(page, "r")
    page.click("text=It is there")  # which says nothing of what was done since
    assert warns_on_leaving(page)


def test_a_file_of_other_results_is_refused_whole(notes, stays, make_page, visit, save, tmp_path):
    page = visit(make_page(notes))
    press(page, "rnr")
    content = save(page).read_text("utf-8")
    page = visit(make_page(notes))
    for old, new, problem in (
        ("Denies tobacco or", "Denies tobacco &&", "another text"),
        ("ward/2", "ward/9", "this page does not"),
        ('"version": 3', '"version": 4', "later version"),
        ('"events"', '"records"', "page of records"),
        ("\n ]\n}", "", "not a whole file"),
    ):
        (other := tmp_path / "other.json").write_text(content.replace(old, new), "utf-8")
        assert problem in open_files(page, other) and page.is_disabled("#save")


def test_corrections_of_version_1_open_whole(make_page, visit, save):
    old = VERSION_1 / "events.corrections.json"
    page = visit(make_page(read_results(VERSION_1 / "events.jsonl")))
    assert "Opened 2 notes" in open_files(page, old)
    new = save(page)
    before, after = (
        [(it["finished"], it["decisions"]) for it in json.loads(path.read_bytes())["notes"]]
        for path in (old, new)
    )
    assert after == before
    with pytest.warns(match="not finished"):
        assert list(read_gold(old)) == list(read_gold(new))


def test_a_sheet_of_version_1_opens_whole(make_page, visit, save, cli):
    old = VERSION_1 / "records.ratings.csv"
    page = visit(make_page(read_results(VERSION_1 / "records.jsonl")))
    assert "Opened 1 record" in open_files(page, old)
    assert page.locator(".rated", has_text="only in the past").count() == 1
    new = save(page)
    assert sum(sum(rating.counts) for rating in read_ratings(new)) == 4
    assert cli("score", old).out == cli("score", new).out
