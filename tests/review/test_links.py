import json

import pytest

from notespan import load_guideline, read_gold, write_results
from notespan.cli.terminal import result_lines
from notespan.model import Mention, Note, Relation, Span
from tests.review.reviewer import finish, message, open_files, pick, press

GUIDELINE = """
name: effects
events:
  Drug: {entity: true}
  Effect: {entity: true}
  Denial:
    arguments:
      denies: {events: [Effect]}
relations:
  Caused_by: {from: Effect, to: [Drug, Effect]}
  Treated_by: {from: Effect, to: Drug}
  Or: {from: Drug, to: Drug, symmetric: true}
"""
TEXT = "🙂 Rash and fever after aspirin or <b>ibuprofen</b>.\nNo nausea or cough, but a mild itch."
TYPES = {"Rash": "Effect", "fever": "Effect", "aspirin": "Drug", "ibuprofen": "Drug", "nausea": "Effect"}
FOUND = ["Rash Caused_by aspirin", "fever Caused_by Rash", "aspirin Or ibuprofen", "No denies nausea"]


@pytest.fixture
def schema(tmp_path):
    (tmp_path / "effects.yaml").write_text(GUIDELINE)
    return tmp_path / "effects.yaml"


def linked(schema, links=FOUND):
    guideline = load_guideline(schema)

    def event(words, type_name, spans):
        start = TEXT.index(words)
        return guideline.event(type_name, Span(start=start, end=start + len(words), text=words), {}, spans)

    events = {words: event(words, name, {}) for words, name in (TYPES | {"cough": "Effect"}).items()}
    at = {words: Mention.of(it) for words, it in events.items()}
    triples = [link.split() for link in links]
    denial = event("No", "Denial", {"denies": [at[end] for _, name, end in triples if name == "denies"]})
    relations = [Relation(type=name, source=at[a], target=at[b]) for a, name, b in triples if a != "No"]
    return guideline.result(Note("a", TEXT), [*events.values(), denial], relations)


def links_in(path, schema):
    (result,) = read_gold(path, load_guideline(schema))
    assert result.connected() == result
    held = [(it.trigger, "denies", end) for it in result.events for end in it.spans.get("denies", ())]
    ends = [*((it.source, it.type, it.target) for it in result.relations), *held]
    return {f"{source.text} {name} {target.text}" for source, name, target in ends}


def click(page, words):
    page.locator("mark", has_text=words).first.click()


def arrows(page):
    return sorted(page.locator("#arcs text:first-of-type").all_text_contents())


def test_arrows_lead_from_the_source_to_the_target(schema, make_page, visit):
    page = visit(make_page([linked(schema)], "--schema", schema))
    assert page.text_content(".text") == TEXT
    assert arrows(page) == ["Caused by", "Caused by", "Or", "denies"]
    head = page.locator("#arcs g", has_text="denies").locator(".head").bounding_box()
    tag = page.locator("mark:has-text('nausea') + .tag").bounding_box()
    assert tag["x"] < head["x"] < tag["x"] + tag["width"]
    assert abs(head["y"] + head["height"] - tag["y"]) < 3
    page.locator("#arcs text", has_text="Or").click()
    assert "Or ↔ Drug ibuprofen" in page.text_content(".link[data-chosen]")


def test_links_are_corrected_with_the_mouse(schema, make_page, visit, save, cli, tmp_path):
    page = visit(make_page([linked(schema)], "--schema", schema))
    page.locator(".link", has_text="aspirin").click()
    assert page.locator("[aria-label='Link type'] option").all_text_contents() == ["Caused by", "Treated by"]
    assert page.locator("text=Reverse").count() == 0
    page.select_option("[aria-label='Link type']", label="Treated by")
    page.locator(".link", has_text="Rash").click()
    page.click("text=Reverse")
    page.locator(".link", has_text="ibuprofen").get_by_label("Reject").click()

    click(page, "fever")
    page.click("text=+ Link")
    click(page, "No")
    click(page, "fever")
    page.click("text=+ Link")
    click(page, "ibuprofen")
    assert page.locator("#offers button").all_text_contents() == ["Caused by", "Treated by"]
    page.locator("#offers button").first.click()
    page.locator(".link", has_text="nausea").click()
    page.click("text=Point elsewhere")
    click(page, "aspirin")
    assert "cannot be the other end" in message(page)
    click(page, "cough")
    finish(page)

    wanted = {"Rash Treated_by aspirin", "Rash Caused_by fever", "fever Caused_by ibuprofen"}
    wanted |= {"No denies fever", "No denies cough"}
    saved = save(page)
    assert links_in(saved, schema) == wanted
    assert cli("convert", saved, "-o", tmp_path / "brat", "--format", "brat").status == 0
    assert links_in(tmp_path / "brat", schema) == wanted
    assert json.loads(cli("score", saved, tmp_path / "brat", "--json").out)["overall"]["f1"] == 1

    again = visit(tmp_path / "page.html")
    assert open_files(again, saved).startswith("Opened 1 note")
    assert json.loads(save(again).read_text()) == json.loads(saved.read_text())


def test_links_are_corrected_with_the_keyboard(schema, make_page, visit, save):
    page = visit(make_page([linked(schema)], "--schema", schema))
    press(page, "jx")
    assert "no Caused by in the other direction" in message(page)
    press(page, "rjxu")
    assert "rejected" not in page.text_content(".link[data-chosen]")
    press(page, [*"Ukkkkc", *"ibu", "Enter", "t", "Enter"])
    finish(page)
    assert links_in(save(page), schema) == {"Rash Caused_by fever", "Rash Treated_by ibuprofen", *FOUND[2:]}


def test_links_follow_their_events(schema, make_page, visit, save):
    page = visit(make_page([linked(schema)], "--schema", schema))
    click(page, "nausea")
    pick(page, "itch", "In Effect “nausea”", "trigger")
    click(page, "fever")
    press(page, "r")
    click(page, "aspirin")
    page.select_option("[aria-label='Event type']", "Denial")
    assert "drops 2 links" in message(page)
    page.select_option("[aria-label='Event type']", "Effect")
    assert arrows(page) == ["Caused by", "denies"]
    finish(page)
    assert links_in(save(page), schema) == {"Rash Caused_by aspirin", "No denies itch"}


def test_links_tell_twin_events_apart(schema, make_page, visit, save):
    result = linked(schema, ["Rash Caused_by aspirin"])
    result.events.insert(0, result.events[0])
    (relation,) = result.relations
    result.relations = [relation.model_copy(update={"source": Mention.of(result.events[0], 1)})]
    page = visit(make_page([result]))
    press(page, "r")
    finish(page)
    assert links_in(save(page), schema) == {"Rash Caused_by aspirin"}


def test_two_reviewers_links_are_merged_though_their_events_were_added_in_another_order(
    schema, make_page, visit, save
):
    path, saved = make_page([linked(schema)], "--schema", schema), []
    for name, added in (("Ann", ["itch", "mild"]), ("Bo", ["mild", "itch"])):
        page = visit(path)
        for words in added:
            pick(page, words, "New event", "Effect")
        click(page, "itch")
        press(page, ["c", *"asp", "Enter", "Enter"])
        if name == "Bo":
            page.locator(".link", has_text="ibuprofen").get_by_label("Reject").click()
        finish(page)
        saved.append(save(page, name))
    assert "with 1 disagreement" in open_files(page, saved[0])
    assert page.locator(".side").all_text_contents() == ["BoNo OrKeep this", "AnnOrKeep this"]
    page.get_by_label("Keep the answer of Ann").click()
    assert links_in(save(page), schema) == {*FOUND, "itch Caused_by aspirin"}


def test_a_note_finished_before_pages_had_links_is_reopened(schema, make_page, visit, save):
    path = make_page([linked(schema)], "--schema", schema)
    finish(page := visit(path))
    content = json.loads((saved := save(page)).read_text())
    del content["notes"][0]["links"]
    saved.write_text(json.dumps(content | {"version": 2}))
    assert links_in(saved, schema) == set()
    open_files(page := visit(path), saved)
    assert page.text_content("#progress") == "0 of 1 finished, 1 started"


@pytest.mark.parametrize(
    ("fault", "words"),
    [({"target": 1}, "not there"), ({"name": "trigger"}, "no argument"), ({"verdict": None}, "no verdict")],
)
def test_a_damaged_link_is_refused(fault, words, cli, tmp_path):
    event = {"type": "Drug", "trigger": {"start": 0, "end": 1, "text": "a"}}
    link = {"kind": "argument", "name": "of", "source": 0, "target": 0, "verdict": "added"} | fault
    note = {"id": "a", "finished": True, "decisions": [{"verdict": "added", "event": event}], "links": [link]}
    (saved := tmp_path / "saved.json").write_text(
        json.dumps({"format": "notespan-corrections", "version": 3, "notes": [note]})
    )
    done = cli("convert", saved, "-o", tmp_path / "out.jsonl")
    assert (done.status, words in done.err) == (2, True)


def test_a_terminal_and_a_notebook_show_links(schema, visit, tmp_path):
    result = linked(schema)
    shown = "\n".join(result_lines(result))
    assert 'Effect "Rash" 2-6 -> Drug "aspirin" 23-30' in shown
    assert 'denies=Effect "nausea" 55-61' in shown
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", encoding="utf-8")
    frame = visit(tmp_path / "cell.html").frame_locator("iframe")
    frame.locator("#arcs text").first.wait_for()
    assert arrows(frame) == ["Caused by", "Caused by", "Or", "denies"]


def test_gold_shows_missed_false_and_swapped_relations(schema, make_page, visit, save, tmp_path):
    wanted = ["Rash Caused_by fever", "cough Treated_by aspirin", *FOUND[2:]]
    write_results([linked(schema, wanted)], gold := tmp_path / "gold.jsonl")
    page = visit(make_page([linked(schema)], "--schema", schema, "--gold", gold))
    assert arrows(page) == ["Or", "denies", "false Caused by", "missed Treated by", "swapped Caused by"]
    assert "swapped, where the gold has “Rash” → “fever”" in page.text_content("#panel")
    page.click("text=Scores")
    page.get_by_title("Treated_by: missed").click()
    assert page.locator(".link").all_text_contents() == ["Treated by → Drug aspirinmissedAdd"]
    page.locator(".link").get_by_text("Add").click()
    finish(page)
    assert links_in(save(page), schema) == {*FOUND, "cough Treated_by aspirin"}


def test_each_note_keeps_its_own_way_of_writing_brat(visit, save, cli, tmp_path):
    lines = {
        "a": "T1\tDrug 0 1\ta\nT2\tDrug 2 3\tb\n*\tOr T1 T2\n",
        "b": "T1\tDrug 0 1\ta\nT2\tDrug 2 3\tb\nE1\tDrug:T1\nE2\tDrug:T2\nA1\tDenied R1\n"
        "R1\tWith One:E1 Other:E2\n",
    }
    (gold := tmp_path / "gold").mkdir()
    for name, content in lines.items():
        (gold / f"{name}.txt").write_text("a b")
        (gold / f"{name}.ann").write_text(content)
    cli("review", gold, "-o", tmp_path / "page.html")
    finish(page := visit(tmp_path / "page.html"))
    finish(page)
    cli("convert", save(page), "-o", tmp_path / "back", "--format", "brat")
    for name, content in lines.items():
        assert (tmp_path / f"back/{name}.ann").read_text().split() == content.split()
