import json

import pytest

from notespan import Label, load_guideline, read_gold, read_results, write_results
from tests.review.reviewer import IN_VIEW, SELECT, finish, listed, open_note, pick, press

SDOH = load_guideline("sdoh")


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
    finish(page)
    assert "needs a status label" in page.text_content("#message")
    page.select_option("[aria-label='status label']", "current")
    pick(page, "daily", "In Alcohol", "frequency")
    finish(page)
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


def test_several_labels_pick_out_the_patients_own_current_smoking(make_page, visit):
    markups = {
        "own": "{Smokes|Tobacco#1 status=current}.",
        "relative": "Her {son|experiencer=other#1} {smokes|Tobacco#1 status=current}."
        " She {quit|status=past#2} {tobacco|Tobacco#2}.",
        "former": "{Smoked|Tobacco#1 status=past}.",
    }
    page = visit(make_page([SDOH.read_markup(markup, name) for name, markup in markups.items()]))
    for label in ("status=current", "experiencer=patient"):
        page.select_option("[aria-label=Label]", label)
    assert listed(page) == ["own"]
    page.select_option("[aria-label=Label]", "status=past")
    assert listed(page) == ["own", "relative", "former"]
    page.click(".chip >> text=status: current")
    assert listed(page) == ["relative", "former"]


def test_started_notes_can_be_found_and_clearing_a_filter_keeps_the_place(notes, make_page, visit):
    page = visit(make_page(notes))
    press(page, "fannn")
    page.select_option("[aria-label=Progress]", "started")
    assert listed(page) == ["ward/2"]
    page.click("#clear")
    assert (open_note(page), page.input_value("[aria-label='Event type']")) == ("ward/2", "Tobacco")
    page.click("text=Go back")
    page.fill("#search", "no such words")
    page.fill("#search", "")
    assert open_note(page) == "ward/5"


def test_an_event_is_added_by_keyboard_alone(make_page, visit, save):
    page = visit(make_page([SDOH.read_markup("Wine? Yes, wine nightly.", "a")]))
    page.keyboard.type("wwine")
    press(page, ["ArrowDown", "Enter"])
    page.keyboard.type("a")
    while page.evaluate("document.activeElement.textContent") != "Alcohol":
        page.keyboard.type("a")
    press(page, ["Enter", "l", "c", "Enter", "w", *"night", "Enter", "ArrowLeft"])
    while page.evaluate("document.activeElement.textContent") != "frequency":
        press(page, ["ArrowLeft"])
    press(page, ["Enter", "f"])
    [event] = next(read_gold(save(page))).events
    assert (event.type, event.trigger.start, event.status.label) == ("Alcohol", 11, "current")
    assert event.frequency[0].text == "nightly"


def test_half_a_word_is_widened_unless_it_is_meant(make_page, visit):
    page = visit(make_page([SDOH.read_markup("Nonsmoker since 1ppd days.", "a")]))
    pick(page, "smok", "New event", "Tobacco")
    assert page.text_content(".trigger") == "Nonsmoker"
    pick(page, "ppd", "In Tobacco", "amount")
    page.evaluate(SELECT, "day")
    page.click("text=Use only")
    page.click("#offers >> text=frequency")
    assert page.locator(".card dd q").all_text_contents() == ["ppd", "day"]


def test_a_second_event_on_a_trigger_is_asked_about(notes, make_page, visit):
    page = visit(make_page(notes))
    for answer, cards in (("dismiss", 2), ("accept", 3)):
        page.once("dialog", lambda dialog, answer=answer: getattr(dialog, answer)())
        pick(page, "smoking", "New event", "Tobacco")
        assert page.locator(".card").count() == cards


def test_changing_a_type_and_back_loses_nothing_and_undo_has_a_button(notes, make_page, visit):
    page = visit(make_page(notes))
    page.select_option("[aria-label='status label']", "never")
    before = page.inner_html(".card dl")
    for name in ("Employment", "Food_insecurity", "Tobacco"):
        page.select_option("[aria-label='Event type']", name)
    assert page.inner_html(".card dl") == before
    press(page, "n")
    page.click("#undo", click_count=4)
    assert (open_note(page), page.input_value("[aria-label='status label']")) == ("ward/1", "past")
    page.click("#redo")
    assert page.inner_html(".card dl") == before


def test_arguments_that_are_only_named_differently_say_so(make_page, visit, tmp_path):
    (gold := tmp_path / "gold").mkdir()
    (gold / "a.txt").write_text("Quit smoking.")
    lines = "T1\tTobacco 5 12\tsmoking\nT2\tPhase 0 4\tQuit\nE1\tTobacco:T1 Status:T2\n"
    (gold / "a.ann").write_text(f"{lines}A1\tPhaseVal T2 past\n")
    result = SDOH.read_markup("{Quit|status=past#1} {smoking|Tobacco#1}.", "a")
    page = visit(make_page([result], "--gold", gold))
    assert "named differently The gold has this as Phase and the results as Status" in page.text_content(
        ".errors"
    )
    assert "--schema" in page.text_content("#cautions")


OVERLAPS = """() => {
  const boxes = [...document.querySelectorAll(".caption")].map(it => it.getBoundingClientRect());
  const edge = document.querySelector("#reading").getBoundingClientRect();
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const outside = a => a.right > edge.right || a.left < edge.left;
  return boxes.filter(a => outside(a) || boxes.some(b => a !== b && meet(a, b)));
}"""
LINES = """term => {
  const words = new Range();
  words.selectNodeContents(term);
  return words.getClientRects().length;
}"""


def test_the_note_and_its_labels_can_be_read_at_every_width(make_page, visit):
    markup = "Seen today, and her {son|experiencer=other#1} {is|status=current#1}"
    markup += " {on|Tobacco#1} {2|amount#1} {qd|frequency#1}"
    page = visit(make_page([SDOH.read_markup(markup, name) for name in "ab"]))
    for width in (1300, 768, 375):
        page.set_viewport_size({"width": width, "height": 700})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.locator(".text").evaluate(IN_VIEW) and page.locator(".text").bounding_box()["width"] > 300
        assert page.evaluate(OVERLAPS) == [] and page.evaluate("document.body.scrollWidth") <= width
        assert page.locator("dt", has_text="experiencer").evaluate(LINES) == 1
    page.click("[aria-label='List and filters']")
    page.click(".row >> nth=1")
    assert open_note(page) == "b" and page.is_visible(".text")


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
