import pytest

import notespan
from tests.review.reviewer import IN_VIEW, finish, listed, message, open_files, open_note, press
from tests.validation.conftest import HUNGRY, QUIET, SMOKES, result


@pytest.fixture
def folder(tmp_path):
    results = [
        result("A", HUNGRY, "a2", "2024-05-01"),
        result("A", "Stable. <b>\n" * 80 + SMOKES, "a1", "2024-01-01"),
        result("B", QUIET),
    ]
    drawn = notespan.sample(
        results, tmp_path / "study", variables=["smoking", "pack_years", "food_need"], seed=1
    )
    assert drawn.drawn == ["A", "B"]
    return tmp_path / "study"


def pressed(page):
    return [it[1:] for it in page.locator(".question [aria-pressed=true]").all_text_contents()]


def test_two_reviewers_from_the_page_to_the_scores(folder, visit, save):
    ann = visit(folder / "charts.html")
    assert ann.locator(".source h3").all_text_contents() == ["2024-01-01", "2024-05-01"]
    assert (pressed(ann), ann.locator("mark").count()) == ([], 0)
    assert finish(ann) == "smoking needs an answer."
    press(ann, "130x")
    ann.keyboard.press("Escape")
    assert "needs a plain number" in finish(ann)
    ann.fill("input[aria-label='pack years']", "30.0")
    ann.keyboard.press("Enter")
    press(ann, "1f")
    assert open_note(ann) == "B" and pressed(ann) == []
    press(ann, "x0.5")
    assert ann.input_value("input[aria-label='pack years']") == "0.5"
    ann.keyboard.press("Escape")
    press(ann, "urf")
    first = save(ann)

    bo = visit(folder / "charts.html")
    press(bo, "230")
    bo.keyboard.press("Enter")
    bo.get_by_role("group", name="food need").get_by_role("button", name="yes").click()
    press(bo, "f")
    save(bo, "Bo")
    assert "1 disagreement" in open_files(bo, first)
    save(bo, "Bo")
    with pytest.warns(UserWarning, match="still disagree"):
        assert notespan.score(first.parent, folder).answers["smoking"]["current"].false == 0.5
    bo.get_by_role("button", name="Keep the answer of Ann").click()
    save(bo, "Bo")
    found = notespan.score(first.parent, folder)
    assert found.complete and found.answers["smoking"]["current"].ppv.value == 1
    assert found.numbers["pack_years"].largest_error == 0
    assert [it.agreed.value for it in found.agreement.values()] == [0, 1, 1]


def test_a_search_never_leaves_the_patient(folder, visit):
    page = visit(folder / "charts.html")
    page.fill("#search", "cough")
    page.keyboard.press("Enter")
    assert (open_note(page), listed(page), message(page)) == ("A", ["A", "B"], "")
    assert "finds 0 places" in page.text_content("#panel")
    page.fill("#search", "pack-years")
    assert page.locator("[data-hit]").evaluate(IN_VIEW) and "finds 1 place" in page.text_content("#panel")
