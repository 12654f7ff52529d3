import json

import pytest

import notespan
from notespan import Note
from tests.scripted_server import listed, question

GUIDELINE = """\
version: 1
name: falls
events: {Fall: A fall., Faint: A faint.}
examples:
  - "He {tripped over|Fall#1} a rug, and later {swooned|Faint#2}."
  - "Over and over she said that it was over."
  - "She {collapsed|Fall#1}. Her lung collapsed, and the vein collapsed."
"""


@pytest.fixture
def extract(server, tmp_path):
    def run(note, more="", **options):
        (tmp_path / "falls.yaml").write_text(GUIDELINE + more)
        return next(notespan.extract_many([note], tmp_path / "falls.yaml", **server.options, **options))

    return run


def hints(server):
    return question(server.requests[-1]).split("Hints: ")[1].splitlines()[0]


def test_a_hint_is_the_telling_word_of_a_trigger_as_this_note_has_it(server, extract):
    server.replies(listed())
    extract(Note("a", "Tripping over cables. Swoons. Collapsed lung."))
    assert hints(server) == '"Tripping" (Fall), "Swoons" (Faint).'


def test_hints_are_only_of_the_types_asked_for(server, extract):
    server.replies(listed())
    extract(Note("a", "Tripped."), events=["Faint"])
    assert hints(server) == "none."


def test_all_the_gold_gives_hints_but_never_to_its_own_note(server, extract, tmp_path):
    (tmp_path / "gold.markup").write_text("She {slipped|Fall#1} on ice.\n---\nHe {stumbled|Fall#1}.")
    server.replies(listed())
    extract(Note("a", "Slipped indoors."), examples=tmp_path / "gold.markup", shots=0)
    assert hints(server) == '"Slipped" (Fall).'
    extract(Note("a", "She slipped on ice."), examples=tmp_path / "gold.markup", shots=0)
    assert hints(server) == "none."


def test_a_clause_has_one_hint_of_a_type(server, extract):
    server.replies(listed())
    extract(Note("a", "Tripped and kept tripping. Swooned, swoons."))
    assert hints(server) == '"Tripped" (Fall), "Swooned" (Faint), "swoons" (Faint).'


def test_a_keyword_that_the_model_dismisses_is_no_event(server, extract):
    server.replies(listed(**{"something else": [{"keyword": "rug"}], "Fall": [{"keyword": "Tripped"}]}))
    result = extract(Note("a", "Tripped on a rug."))
    assert ([event.type for event in result.events], result.rejected) == (["Fall"], [])


def test_an_example_shows_a_word_being_dismissed(server, extract):
    server.replies(listed())
    extract(Note("a", "Well."), events=["Fall"])
    shown = json.loads(server.requests[0]["messages"][2]["content"])
    assert shown["events"][-1] == {"keyword": "swooned", "is": {"type": "something else"}}


def test_hints_can_be_turned_off(server, extract):
    server.replies(both("swooned"))
    assert len(extract(Note("a", "She swooned."), hints=False).events) == 2
    assert "hint" not in str(server.requests[0]["messages"]).lower()


def both(keyword):
    return listed(Fall=[{"keyword": keyword}], Faint=[{"keyword": keyword}])


def test_words_given_for_two_types_go_to_the_one_that_the_examples_bear_out(server, extract):
    server.replies(both("swooned"))
    result = extract(Note("a", "She swooned."))
    assert [event.type for event in result.events] == ["Faint"]
    assert [(it.field, it.reason) for it in result.rejected] == [
        ("Fall.trigger", "these words name the Faint event")
    ]


@pytest.mark.parametrize(
    ("keyword", "more"), [("dropped", ""), ("swooned", '  - "He {keeled|Fall#1 Faint#2} over."\n')]
)
def test_both_stay_if_the_examples_do_not_know_the_words_or_let_the_types_share(
    server, extract, keyword, more
):
    server.replies(both(keyword))
    assert len(extract(Note("a", f"She {keyword}."), more).events) == 2


def test_the_same_words_in_two_places_may_be_of_two_types(server):
    def smokes(what):
        details = [{"quote": what, "is": "substance"}]
        return [{"keyword": "Smokes", "status_quote": "Smokes", "status": "current", "details": details}]

    server.replies(listed(Tobacco=smokes("cigars"), Drug=smokes("marijuana")))
    result = notespan.extract("Smokes cigars.\nSmokes marijuana.", "sdoh-n2c2", **server.options)
    assert [(it.type, it.trigger.start) for it in result.events] == [("Tobacco", 0), ("Drug", 15)]


def test_a_note_does_not_choose_the_telling_word_for_itself(server, extract, tmp_path):
    gold = ["He {badly fell|Fall#1}.", "She {fell|Fall#1}.", "It went {badly|Fall#1}."]
    (tmp_path / "gold.markup").write_text("\n---\n".join([*gold, "They {fell|Fall#1}."]))
    server.replies(listed())
    extract(Note("a", "It went badly."), examples=tmp_path / "gold.markup", shots=0)
    assert hints(server) == "none."


def test_a_repair_that_gives_up_is_no_trigger(server, extract):
    server.replies(listed(Fall=[{"keyword": "tumbled"}]), {"Fall": "not mentioned"})
    assert extract(Note("a", "Allergies not mentioned.")).events == []
