import pytest

from notespan import load_guideline, rollup
from notespan.errors import GuidelineError
from tests.marked_up import result

EVENTS = """version: 1
name: clinic
events:
  Pain:
    arguments:
      status: {required: true, labels: {now: a, gone: {marks: past}, denied: {marks: negated}}}
  Weight:
    arguments: {value: What the scales showed.}
variables:
"""


@pytest.fixture
def guideline(tmp_path):
    def guideline(variables):
        (tmp_path / "clinic.yaml").write_text(EVENTS + variables)
        return load_guideline(tmp_path / "clinic.yaml")

    return guideline


def test_any_guideline_can_have_its_own(guideline):
    clinic = guideline("""
  Pain: {kinds: {chest: [chest], back: [back, lumbar]}}
  back_pain: {from: Pain, only: back, rename: {now: "yes"}, suggest: [{code: icd10cm M54.50}]}
  weight_kg: {from: Weight, gives: number, argument: value, unit: kg}
""")
    texts = [
        "Lumbar {pain|Pain status=now}.",
        "No chest {pain|Pain status=denied}.",
        "{Wt|Weight} {3500 g|value}",
    ]
    notes = [result(it, str(n), clinic, patient="p", date=f"202{n}-01-01") for n, it in enumerate(texts)]
    (patient,) = rollup(notes, clinic)
    assert {name: it.status for name, it in patient.variables.items()} == {
        "back_pain": "yes",
        "weight_kg": "3.5",
    }
    assert [(it.code, it.quote) for it in patient.codes] == [("M54.50", "Lumbar pain.")]


def test_variables_are_no_part_of_what_a_model_or_a_run_depends_on(guideline):
    assert guideline("  a: {from: Pain}").fingerprint == guideline("  b: {from: Weight}").fingerprint


def test_the_published_schemes_borrow_from_sdoh():
    text = "Quit {smoking|Tobacco status=past} in 2010 after 30 pack-years."
    (patient,) = rollup([result(text, "1", "sdoh-n2c2", patient="p", date="2024-01-01")])
    assert [it.status for it in patient.variables.values()] == ["past", "30", "2010"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a: {from: Pian}", "Did you mean 'Pain'"),
        ("a: {only: back}", "`from:`"),
        ("a: {from: Pain, only: back}", "unknown kind 'back'"),
        ("a: {from: [{type: Pain, when: {status: new}}]}", "label 'new'"),
        ("a: {from: Pain, rename: {current: x}}", "unknown label 'current'"),
        ("a: {from: Pain, gives: total}", "`words:`"),
        ("a: {from: a, gives: total}", "unknown variable or event type"),
        ("a: {from: Weight, gives: number}", "`argument:`"),
        ("a: {from: Weight, gives: number, argument: value, unit: heaps}", "unknown unit"),
        ("Pain_status: {from: Pain}", "already has a column"),
        ("Pain: {from: Weight}", "takes no `from`"),
        ("smokes: {like: sdoh}", "unknown sdoh variable"),
        ("smoking: {like: sdoh}", "unknown event type 'Tobacco'"),
    ],
)
def test_a_mistake_is_told_with_its_line(guideline, entry, message):
    with pytest.raises(GuidelineError, match=f"clinic.yaml.*10: variables.*{message}"):
        guideline(f"  {entry}\n")
