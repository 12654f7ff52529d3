import re

import pytest

from notespan import load_guideline, read_results, write_results
from notespan.cli.terminal import result_lines
from notespan.model import Concept, Evidence, Leaf, Note, Range, RecordResult, Span, ValueSpan
from tests.review.reviewer import finish, pick, press

EVENTS = """
name: doses
vocabularies: {drugs: terms.csv}
events:
  Drug:
    vocabulary: drugs
    arguments:
      dose: {type: number, unit: mg}
  Food:
    arguments:
      dose: {type: number, unit: g}
"""
RECORDS = """
name: sizes
vocabularies: {drugs: terms.csv}
fields:
  size: {type: number, unit: mm, maximum: 300}
  nodes: {type: number, unit: any}
  depth: {type: number, unit: mm}
  seen: {type: date}
  drug: {vocabulary: drugs}
  other: {vocabulary: drugs}
"""
TEXT = "Aspirin 0.5 g, heparin 1-2 mg, warfarin a little, statin 5 mg, salt 2 g, then 10 mg. 2.3 cm, 3 May."
ASPIRIN = Concept(code="1191", term="<b>aspirin</b>", score=0.9, system="rxnorm", omop_id=7)
HEPARIN = Concept(code="5224", term="heparin", score=0.8, system="rxnorm")


@pytest.fixture
def guideline(tmp_path):
    def write(content):
        (tmp_path / "terms.csv").write_text("code,term\n1191,aspirin\n5224,heparin\n11289,warfarin\n")
        (tmp_path / "guideline.yaml").write_text(content)
        return tmp_path / "guideline.yaml"

    return write


def at(words):
    return {"start": TEXT.index(words), "end": TEXT.index(words) + len(words), "text": words}


def doses(schema):
    found = [
        ("Aspirin", ASPIRIN, ValueSpan(**at("0.5 g"), value=500, unit="mg")),
        ("heparin", HEPARIN, ValueSpan(**at("1-2 mg"), value=Range(low=1, high=2), unit="mg")),
        ("warfarin", HEPARIN, ValueSpan(**at("a little"), value=None, doubt="it gives no number")),
        ("statin", ASPIRIN, ValueSpan(**at("5 mg"), value=5, unit="mg")),
        ("salt", ASPIRIN, ValueSpan(**at("2 g"), value=2000, unit="mg")),
    ]
    own = load_guideline(schema)
    events = [
        own.event("Drug", Span(**at(words), concept=code), {}, {"dose": [dose]})
        for words, code, dose in found
    ]
    return own.result(Note("a", TEXT), events)


def sizes():
    def leaf(value, quote, **more):
        return Leaf(value=value, evidence=[Evidence(**at(quote), note="a")], **{"support": "quoted"} | more)

    record = {
        "size": leaf(23, "2.3 cm", unit="mm", words="2.3 cm"),
        "nodes": leaf(None, "a little", words="a little", support="none", doubt="it gives no number"),
        "depth": leaf(Range(low=10, high=20), "1-2", unit="mm", words="1-2 cm"),
        "seen": leaf("2024-05-03", "3 May", words="3 May"),
        "drug": leaf("Aspirin", "Aspirin", concept=ASPIRIN),
        "other": leaf("heparin", "heparin", concept=HEPARIN),
    }
    return RecordResult(id="a", guideline="sizes", text=TEXT, record=record)


def recode(page, typed):
    press(page, "o")
    page.fill("[aria-label=Code]", typed)
    page.keyboard.press("Enter")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def converted(cli, saved, *options):
    done = cli("convert", saved, "-o", saved.with_suffix(".jsonl"), "--overwrite", *options)
    assert done.status == 0, done.err
    return next(read_results(saved.with_suffix(".jsonl")))


def test_an_events_values_and_codes_stay_only_with_their_words(guideline, make_page, visit, save, cli):
    result = doses(schema := guideline(EVENTS))
    page = visit(make_page([result], "--schema", schema))
    for shown in ("= 500 mg", "1191 <b>aspirin</b>", "= 1 to 2 mg", "no value: it gives no number"):
        assert shown in page.text_content("#panel")
    page.select_option("[aria-label='Event type']", "Food")
    page.select_option("[aria-label='Event type']", "Drug")
    press(page, "j")
    recode(page, "")
    press(page, "j")
    recode(page, "11289")
    press(page, "j")
    pick(page, "then", "In Drug “statin”", "trigger")
    pick(page, "10 mg", "In Drug “then”", "dose")
    press(page, "k")
    page.select_option("[aria-label='Event type']", "Food")
    finish(page)
    aspirin, heparin, warfarin, salt, then = converted(cli, saved := save(page)).events
    assert aspirin == result.events[0]
    assert (heparin.trigger.concept, heparin.dose) == (None, result.events[1].dose)
    assert warfarin.trigger.concept == Concept(code="11289", system="rxnorm")
    assert (salt.trigger, salt.dose) == (Span(**at("salt")), [Span(**at("2 g"))])
    assert (then.trigger, then.dose) == (Span(**at("then")), [*result.events[3].dose, Span(**at("10 mg"))])

    _, heparin, warfarin, salt, then = converted(cli, saved, "--schema", schema).events
    assert (salt.dose[0].value, then.dose[1].value) == (2, 10)
    assert (heparin.trigger.concept, warfarin.trigger.concept.code) == (None, "11289")


def test_a_records_numbers_dates_and_codes_are_corrected(guideline, make_page, visit, save, cli):
    result = sizes()
    page = visit(make_page([result], "--schema", schema := guideline(RECORDS)))
    for shown in ("23 mm from 2.3 cm", "a little no value", "10 to 20 mm", "1191 <b>aspirin</b>"):
        assert shown in page.text_content("#panel")

    def write(words):
        page.fill("[aria-label=Value]", words)
        press(page, ["Escape"])

    for words, demand in (("3 cm", "a number of mm"), ("999", "at most 300"), ("5-2", "a number")):
        write(words)
        assert demand in finish(page)
    write("<5")
    press(page, "jjaj")
    recode(page, "heparin")
    press(page, "j")
    write("statin")
    press(page, "kk")
    write("2024-02-30")
    assert "must be a date" in finish(page)
    write("2024-02")
    finish(page)
    saved = save(page)
    for record in (converted(cli, saved).record, converted(cli, saved, "--schema", schema).record):
        assert (record["size"].text, record["size"].words) == ("<5 mm", None)
        assert record["nodes"] == result.record["nodes"]
        assert record["depth"] == result.record["depth"].model_copy(update={"support": "reviewed"})
        assert (record["seen"].value, record["seen"].words) == ("2024-02", None)
        assert record["drug"].concept == HEPARIN.model_copy(update={"score": None})
        assert (record["other"].value, record["other"].concept) == ("statin", None)


def test_a_terminal_shows_values_and_codes(guideline):
    shown = re.sub(
        r"\x1b\[\d+m", "", "\n".join([*result_lines(doses(guideline(EVENTS))), *result_lines(sizes())])
    )
    assert '"heparin" 15-22 <5224 heparin>  dose="1-2 mg" (1 to 2 mg)' in shown
    assert 'dose="a little" (no value: it gives no number)' in shown
    for line in ("23 mm  [", '"a little" (no value)', "heparin <5224 heparin>"):
        assert line in shown


def test_gold_shows_wrong_codes_and_values(guideline, make_page, visit, tmp_path):
    gold = doses(schema := guideline(EVENTS))
    gold.events[0].trigger = Span(**at("Aspirin"), concept=HEPARIN)
    gold.events[0].dose = [ValueSpan(**at("0.5 g"), value=50, unit="mg")]
    write_results([gold], tmp_path / "gold.jsonl")
    page = visit(make_page([doses(schema)], "--schema", schema, "--gold", tmp_path / "gold.jsonl"))
    assert sorted(page.locator(".errors li").all_text_contents()) == [
        "wrong code 1191, where the gold has 5224",
        "wrong value Dose: 500 mg, where the gold has 50 mg",
    ]
