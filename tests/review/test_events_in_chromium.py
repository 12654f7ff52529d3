import json

import pytest

from notespan import Label, read_gold, read_results, write_results

SELECT = """words => {
  const walker = document.createTreeWalker(document.querySelector(".text"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const [node, at] = [walker.currentNode, walker.currentNode.data.indexOf(words)];
  getSelection().setBaseAndExtent(node, at, node, at + words.length);
}"""


def listed(page):
    return page.locator(".row .id").all_text_contents()


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def pick(page, words, group, choice):
    page.evaluate(SELECT, words)
    page.get_by_role("group", name=group).get_by_role("button", name=choice, exact=True).click()


def test_notes_show_as_they_are_with_marks_on_the_right_words(notes, make_page, visit):
    page = visit(make_page(notes))
    assert page.text_content(".text") == notes[0].text
    assert page.locator("mark").all_text_contents() == ["quit", "smoking", "in 2015", "Denies", "drugs"]

    press(page, "n")
    assert "<b>never</b>" in page.text_content(".notice")
    shared_cue = page.locator("mark", has_text="Denies")
    assert shared_cue.get_attribute("style").count("linear-gradient") == 2
    shared_cue.click()
    assert page.input_value("[aria-label='Event type']") == "Alcohol"

    press(page, "n")
    assert page.text_content(".text") == notes[2].text
    assert (page.title(), page.locator("img").count()) == ("notespan review", 0)

    page.click("text=1 note not ok")
    assert page.text_content(".notice") == "This note failed. It timed out."
    assert "No events were found" not in page.text_content("#panel")
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


def test_filters_search_order_and_charts_choose_the_notes(notes, make_page, visit):
    page = visit(make_page(notes))
    page.select_option("[aria-label=Order]", "confidence")
    assert listed(page) == ["ward/2", "ward/3", "ward/1", "ward/4", "ward/5"]
    page.select_option("[aria-label=Label]", "status=none")
    assert listed(page) == ["ward/2", "ward/1"]
    page.select_option("[aria-label=Type]", "Tobacco")
    page.select_option("[aria-label=Label]", "status=none")
    assert listed(page) == ["ward/2"]  # ward/1 has that type and that label, on different events
    page.click("#clear")
    page.fill("[aria-label='Confidence from']", "0.5")
    page.fill("[aria-label='Confidence to']", "0.8")
    assert listed(page) == ["ward/3"]
    page.click("#clear")
    press(page, "/")
    page.keyboard.type("WINE daily.")
    assert (listed(page), page.text_content("[data-hit]")) == (["ward/1"], "wine daily.")

    press(page, ["Escape", "v"])
    bar = page.locator(".chart", has_text="3 events").locator(".bar", has_text="past")
    assert bar.text_content() == "past1"
    bar.click()
    assert listed(page) == ["ward/1"]


def test_corrections_become_gold_for_finished_notes_only(notes, make_page, visit, save, cli, tmp_path):
    page = visit(make_page(notes))
    page.select_option("[aria-label='status label']", "never")
    press(page, "jr")
    pick(page, " drinks ", "New event", "Alcohol")
    page.click("text=Finish note")
    assert "needs a status label" in page.text_content("#message")
    page.select_option("[aria-label='status label']", "current")
    pick(page, "daily", "In the chosen event", "frequency")
    page.click("text=Finish note")
    press(page, "aa")  # ward/2 has a verdict on each event, and is not finished
    press(page, "nrunf")

    done = cli("convert", save(page), "-o", tmp_path / "gold", "--format", "brat")
    assert done.status == 0 and "not finished are left out (1)" in done.err
    first, empty = read_gold(tmp_path / "gold")
    assert (first.id, first.text, empty.id, empty.events) == ("ward/1", notes[0].text, "ward/4", [])
    assert [(e.type, e.trigger.text, e.status.label) for e in first.events] == [
        ("Tobacco", "smoking", "never"),
        ("Alcohol", "drinks", "current"),
    ]
    assert (first.events[0].status.span.text, first.events[1].frequency[0].text) == ("quit", "daily")


def test_leaving_warns_until_saved_and_a_saved_file_can_be_opened(notes, make_page, visit, save, tmp_path):
    path = make_page(notes)
    page = visit(path)
    page.click("[aria-label=Reject]")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    saved = save(page)
    with page.expect_event("close"):
        page.on("dialog", lambda dialog: dialog.dismiss())
        page.close(run_before_unload=True)

    page = visit(path)
    (tmp_path / "other.json").write_text(saved.read_text("utf-8").replace("seen", "sane"), "utf-8")
    page.set_input_files("#file", tmp_path / "other.json")
    assert "another text" in page.locator("#message:visible").text_content()
    page.set_input_files("#file", saved)
    assert "smoking" in page.text_content("[data-verdict=rejected]")


def test_what_the_reviewer_may_not_have_seen_needs_confirming(notes, make_page, visit):
    page = visit(make_page(notes))
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    page.select_option("[aria-label=Type]", "Drug")
    page.click("text=Finish note")
    page.click("text=1 note not ok")
    page.click("text=Finish note")
    assert ["filters hide 1 event" in questions[0], "not fully processed" in questions[1]] == [True, True]
    assert page.is_disabled("#save")


def test_a_score_leads_to_its_errors_with_gold_beside_them(notes, make_page, visit, tmp_path):
    write_results(notes[:4], tmp_path / "gold.jsonl")
    notes[0].events[0].status = Label(label="current")
    del notes[1].events[1]
    page = visit(make_page(notes, "--gold", tmp_path / "gold.jsonl"))
    page.click("#views >> text=scores")
    page.click("[title='Tobacco › Status: wrong label']")
    assert listed(page) == ["ward/1"]
    assert page.text_content(".errors") == "wrong label Status: current, where the gold has past"
    assert page.locator(".entry .card").count() == 2
    page.go_back()
    page.click("[title='Alcohol: what lowers Recall']")
    assert (listed(page), page.text_content(".absent")) == (["ward/2"], "Not predicted")
    assert page.locator("[data-tag='missed Alcohol']").count() == 1


def test_results_without_text_show_their_quotes(notes, make_page, visit, save, cli, tmp_path):
    path = make_page(notes, text=False)
    assert "wine daily" not in path.read_text("utf-8")
    page = visit(path)
    assert page.locator("mark").all_text_contents() == ["quit", "smoking", "in 2015", "Denies", "drugs"]
    press(page, "rf")
    saved = save(page)
    assert cli("convert", saved, "-o", tmp_path / "kept.jsonl").status == 0
    assert [event.type for event in next(read_results(tmp_path / "kept.jsonl")).events] == ["Drug"]
    assert "--no-text" in cli("convert", saved, "-o", tmp_path / "gold", "--format", "brat").err


@pytest.mark.parametrize("schema", [True, False])
def test_corrections_keep_the_brat_names_of_a_conf(schema, make_page, visit, save, cli, tmp_path):
    (gold := tmp_path / "in").mkdir()
    conf = "[entities]\nDrug\n[relations]\n[events]\n[attributes]\nroute Arg:Drug, Value:oral|IV\n"
    (gold / "annotation.conf").write_text(conf)
    (gold / "a.txt").write_text("Aspirin and heparin.")
    (gold / "a.ann").write_text("T1\tDrug 0 7\tAspirin\nA1\troute T1 oral\n")
    named = ["--schema", gold / "annotation.conf"]
    cli("convert", gold, "-o", tmp_path / "in.jsonl", *named)
    page = visit(make_page(read_results(tmp_path / "in.jsonl"), *(named if schema else [])))
    pick(page, "heparin", "New event", "Drug")
    route = "IV" if schema else "oral"
    page.select_option("[aria-label='route label']", route)
    page.click("text=Finish note")
    saved = save(page)
    assert [d["verdict"] for d in json.loads(saved.read_bytes())["notes"][0]["decisions"]] == [
        "accepted",
        "added",
    ]
    cli("convert", saved, "-o", tmp_path / "out", "--format", "brat")
    assert (tmp_path / "out/a.ann").read_text() == (
        f"T1\tDrug 0 7\tAspirin\nT2\tDrug 12 19\theparin\nA1\troute T1 oral\nA2\troute T2 {route}\n"
    )


def test_a_notebook_shows_a_result_in_a_frame_of_its_own(notes, visit, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(
        f"<meta charset=utf-8><style>mark{{display:none}}</style>{notes[2]._repr_html_()}", "utf-8"
    )
    page = visit(notebook)
    frame = page.frame_locator("iframe")
    assert frame.locator(".text").text_content() == notes[2].text
    assert frame.locator("mark").is_visible() and frame.locator("button:visible").count() == 0
    assert frame.locator("body").evaluate("origin") == "null"
