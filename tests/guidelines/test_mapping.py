import pytest

from notespan.errors import UsageError
from notespan.guidelines import load_guideline
from notespan.guidelines.brat_conf import annotation_conf
from notespan.guidelines.mappings import map_result


def mapped(markup, target):
    return map_result(load_guideline("sdoh").read_markup(markup, "note"), load_guideline(target)).events


def labels(events):
    return [(event.type, *(label.label for label in event.labels.values())) for event in events]


def test_never_becomes_none_and_the_cue_stays_or_moves_as_the_scheme_wants():
    markup = "{Never|status=never} {smoked|Tobacco}."
    ((n2c2,), (pedshac,)) = mapped(markup, "sdoh-n2c2"), mapped(markup, "sdoh-pedshac")
    assert (n2c2.status.label, n2c2.status.span.text) == ("none", "Never")
    assert (pedshac.status.label, pedshac.status.span.text) == ("none", "smoked")


def test_each_scheme_keeps_the_people_it_is_about():
    markup = (
        "{Dad|experiencer=caregiver#1} is {retired|Employment#1 status=retired}."
        " She {works|Employment status=employed}."
        " Her {boyfriend|experiencer=other#2} {smokes|Tobacco#2 status=current}."
    )
    assert labels(mapped(markup, "sdoh-n2c2")) == [("Employment", "employed")]
    assert labels(mapped(markup, "sdoh-pedshac")) == [("Employment", "retired")]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("{with mom|household=with_single_parent} in a {car|residence=homeless}", ["homeless"]),
        ("{with his wife|household=with_partner}", ["with_family"]),
        ("in a {care home|residence=institution}", ["with_others"]),
        ("in Ohio", []),
    ],
)
def test_two_arguments_merge_into_one(rest, expected):
    events = mapped(f"{{Lives|Living_arrangement status=current}} {rest}", "sdoh-n2c2")
    assert [event.household.label for event in events] == expected


def test_a_pupil_is_a_student_in_n2c2():
    assert labels(mapped("In {3rd grade|Education_access status=yes}", "sdoh-n2c2")) == [
        ("Employment", "student")
    ]


def test_without_a_mapping_the_error_says_how_to_add_one():
    with pytest.raises(UsageError, match="mappings"):
        map_result(load_guideline("sdoh-n2c2").worked_examples[0], load_guideline("sdoh-pedshac"))


@pytest.mark.filterwarnings("ignore::notespan.errors.NotespanWarning")
def test_n2c2_is_spelled_as_its_own_annotation_conf(shared, tmp_path):
    official = load_guideline(shared / "data/sdoh-schemes/n2c2-annotation.conf")
    (tmp_path / "annotation.conf").write_text(annotation_conf(load_guideline("sdoh-n2c2")))
    for name, event_type in load_guideline(tmp_path / "annotation.conf").events.items():
        for argument, ours in event_type.arguments.items():
            theirs = official.events[name].arguments[argument]
            assert (ours.brat, ours.required) == (theirs.brat, theirs.required)
            assert ours.labels.keys() <= theirs.labels.keys()


def test_a_type_that_was_not_looked_for_stays_so():
    result = load_guideline("sdoh").worked_examples[0].model_copy(update={"types": ["Tobacco", "Employment"]})
    assert map_result(result, load_guideline("sdoh-n2c2")).types == ["Tobacco"]
