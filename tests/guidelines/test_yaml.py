import pytest

from notespan.errors import GuidelineError
from notespan.guidelines import load_guideline

GUIDELINE = """\
version: 1
events:
  Fall:
    definition: The patient fell.
    arguments:
      injured:
        required: true
        labels:
          yes: Hurt.
          no: {definition: Not hurt., marks: negated}
      place: Where.
examples:
  - "He {fell|Fall} {at home|place}, {unhurt|injured=no}."
"""


def load(tmp_path, content):
    path = tmp_path / "falls.yaml"
    path.write_bytes(content.encode())
    return load_guideline(path)


def test_labels_yes_and_no_stay_text(tmp_path):
    guideline = load(tmp_path, GUIDELINE)
    (event,) = guideline.worked_examples[0].events
    assert guideline.name == "falls"
    assert event.injured.label == "no"
    assert guideline.marks(event) == {"negated"}


def test_bom_crlf_and_comments_change_nothing(tmp_path):
    saved_on_windows = "\ufeff# Falls\n" + GUIDELINE
    assert (
        load(tmp_path, saved_on_windows.replace("\n", "\r\n")).fingerprint
        == load(tmp_path, GUIDELINE).fingerprint
    )


def test_an_edited_file_is_read_again(tmp_path):
    assert (
        load(tmp_path, GUIDELINE).fingerprint
        != load(tmp_path, GUIDELINE.replace("Where", "Room")).fingerprint
    )


@pytest.mark.parametrize(
    ("right", "wrong", "line", "fix"),
    [
        ("definition: The", "defintion: The", 4, "Did you mean 'definition'?"),
        ("version: 1", "version: 2", 1, "Upgrade notespan"),
        ("required: true", "required: perhaps", 7, "write true or false"),
        ("required: true", "default: maybe", 7, "Choose from: yes, no"),
        ("place: Where.", "type: Where.", 11, "Call the argument 'type_'"),
        ("place: Where.", "injured: Where.", 11, "stands twice"),
        ("place: Where.", "place: Where: the room.", 11, "in quotes"),
        ("      place", "\tplace", 11, "Indent with spaces"),
        ("injured=no", "injured=nope", 13, "Choose from: yes, no"),
        ("{unhurt|injured=no}", "unhurt", 13, "Add injured=yes|no"),
        ("|Fall}", "|Fal}", 13, "Did you mean 'Fall'?"),
        ("|place}", "|plaec}", 13, "Did you mean 'place'?"),
        ("{at home|place}", "{at home", 13, "never closed"),
        ("examples:", "mappings:\n  sdoh:\n    - {from: Tobbaco, to: Fall}\nexamples:", 14, "'Tobacco'?"),
        ("examples:", "mappings:\n  other:\n    - {from: Trip, to: Fell}\nexamples:", 14, "'Fall'?"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(tmp_path, right, wrong, line, fix):
    with pytest.raises(GuidelineError) as raised:
        load(tmp_path, GUIDELINE.replace(right, wrong))
    assert f"falls.yaml:{line}: " in str(raised.value)
    assert fix in str(raised.value)


def test_types_can_share_arguments_and_add_their_own(tmp_path):
    content = "events:\n  A:\n    arguments: &shared {x: One.}\n  B:\n    arguments: {<<: *shared, y: Two.}\n"
    assert list(load(tmp_path, content).events["B"].arguments) == ["x", "y"]


def test_an_unknown_name_suggests_a_built_in():
    with pytest.raises(GuidelineError, match="Did you mean 'sdoh'"):
        load_guideline("SDOH")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\nevents: {A: a}\n```\n", "Remove the ```"),
        ("events:\n  A: a\n  B:\xa0b\n  C: c\n", "non-breaking"),
    ],
)
def test_what_pasting_leaves_behind_is_named(tmp_path, text, cause):
    (tmp_path / "pasted.yaml").write_text(text, "utf-8")
    with pytest.raises(GuidelineError, match=cause):
        load_guideline(tmp_path / "pasted.yaml")
