import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notespan.guidelines import BUILT_IN, load_guideline
from notespan.guidelines.editor import definitions, revised, rewritten, source_text

pytestmark = pytest.mark.filterwarnings("error")  # falling back on a plain dump warns

AWKWARD = """\
# top
events:
  Cough: &symptom  # shared
    # over the arguments
    arguments:
      status: &status
        labels: {present: &yes There., absent, "no": ""}  # flow
      site:
  Fever: *symptom  # alias
  Rash:
    <<: *symptom
    definition: |  # header
      Two
      lines.

  # over Itch
  Itch: {arguments: {status: *status, side: {}, sign: *yes}}
  Ache: a plain text
    over two lines
example_ids:
  - a  # first
  - b
"""


def read(folder, text, name):
    (folder / name).write_bytes(text.encode())
    return load_guideline(folder / name)


@settings(max_examples=25)
@given(data=st.data())
def test_any_change_gives_that_guideline_and_keeps_the_comments(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("editing")
    original = read(folder, AWKWARD, "old.yaml")
    texts = st.sampled_from(["yes", "a: b, {c} # d", 'It\'s "é".', "- long, " * 30 + "end", "*x"])
    changes = data.draw(st.dictionaries(st.sampled_from(list(definitions(original))), texts, max_size=3))
    wanted = revised(original, changes, data.draw(st.sampled_from([None, ["007", "x, y"]])))
    text = rewritten(AWKWARD, wanted)
    assert read(folder, text, "new.yaml").fingerprint == wanted.fingerprint
    for comment in ("top", "shared", "over the arguments", "flow", "alias", "header", "over Itch"):
        assert f"# {comment}\n" in text


@pytest.mark.parametrize("name", BUILT_IN)
def test_one_change_touches_one_place(name):
    guideline = load_guideline(name)
    source = source_text(name, guideline)
    assert rewritten(source, guideline) == source
    text = rewritten(source, revised(guideline, {next(iter(definitions(guideline))): "New."}))
    assert len(set(text.splitlines()) - set(source.splitlines())) == 1


def test_a_bom_and_crlf_stay(tmp_path):
    source = "\ufeffevents:\r\n  Fall: Old.\r\n"
    wanted = revised(read(tmp_path, source, "falls.yaml"), {("events", "Fall"): "New."})
    assert rewritten(source, wanted) == "\ufeffname: falls\r\nevents:\r\n  Fall: New.\r\n"


def test_a_json_schema_becomes_yaml(tmp_path):
    original = read(tmp_path, '{"type": "object", "properties": {"age": {"type": "integer"}}}', "form.json")
    wanted = revised(original, {("fields", "age"): "In years."})
    text = rewritten(source_text(str(tmp_path / "form.json"), original), wanted)
    assert read(tmp_path, text, "new.yaml").fingerprint == wanted.fingerprint


def test_the_files_own_indentation_and_wrapped_lines_stay(tmp_path):
    source = (
        "---\nname: falls\nrules:\n- One rule\n  over two lines.\nevents:\n    Fall:\n"
        "        definition: Old.\n        arguments:\n            place: Where.\n"
    )
    wanted = revised(read(tmp_path, source, "falls.yaml"), {("events", "Fall"): "New."})
    assert rewritten(source, wanted) == source.replace("Old.", "New.")
