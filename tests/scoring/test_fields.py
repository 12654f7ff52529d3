import pytest

from notespan.errors import NotespanWarning
from notespan.guidelines import RecordGuideline
from notespan.model import Note
from notespan.scoring.records import score_fields

FORM = RecordGuideline.model_validate(
    {
        "name": "form",
        "fields": {
            "finding": "",
            "grade": {"labels": {"low": "", "high": ""}},
            "drugs": {"list": True, "key": "name", "fields": {"name": "", "dose": ""}},
        },
    }
)


def records(*values):
    return [FORM.read_values(Note(str(number), "Acute gout."), it) for number, it in enumerate(values)]


def scores(gold, predicted):
    return score_fields(records(*gold), records(*predicted), FORM).as_dict()


def finding(gold, predicted):
    return scores([{"finding": gold}], [{"finding": predicted}])["fields"]["finding"]


@pytest.mark.parametrize(
    "pair",
    [
        "Stage II|Stage III",
        "pT1c|pT1a",
        "2021-11-02|2021-02-11",
        "Gleason 3+4|Gleason 4+3",
        "C50.4|D50.4",
        "C50.4|C50.40",
        "250.0|250.00",
        "invasive ductal carcinoma|invasive lobular carcinoma",
        "ER+ PR-|ER- PR+",
        "ER-|ER",
        "T-score -2.5|T-score 2.5",
        "<5 mm|>5 mm",
        "1.5 mg|15 mg",
        "1,5 mg|15 mg",
        ".5 mg|5 mg",
        "10 mg|100 mg",
        "1-2 cm|1.2 cm",
        "2/12|21/2",
        "1:10|1.10",
        "?pneumonia|pneumonia",
        "hepatitis A|hepatitis",
        "左肺|右肺",
    ],
)
def test_texts_that_say_different_things_are_wrong(pair):
    assert finding(*pair.split("|"))["f1"] == 0


@pytest.mark.parametrize(
    "pair",
    [
        "Stage II|stage  ii.",
        "well-differentiated|Well differentiated",
        "HER-2 (negative)|HER2: negative",
        "2.0 cm|2cm",
        "1,000 mg|1000 mg",
        "Gleason 3+4|Gleason 3 + 4",
        "Ménière’s|Meniere's",
        "1–2 cm|1-2 cm",
    ],
)
def test_texts_that_are_only_written_differently_are_right(pair):
    assert finding(*pair.split("|"))["f1"] == 1


def test_the_loose_match_stands_apart_and_stops_at_a_side_a_number_or_a_negation():
    reworded = finding("Acute gout", "Gout")
    assert (reworded["f1"], reworded["loose_f1"]) == (0, 1)
    for pair in ("Right knee pain|Left knee pain", "250 mg daily|500 mg daily", "Gout|No gout"):
        assert finding(*pair.split("|"))["loose_f1"] == 0


def test_accuracy_is_the_share_of_records_that_are_right():
    low, high = {"grade": "low"}, {"grade": "high"}
    assert scores([low] * 4, [low, low, high, high])["fields"]["grade"]["accuracy"] == 2 / 4
    found = scores([low, low, {}, {}], [low, {}, {}, high])
    assert found["fields"]["grade"]["accuracy"] == found["micro"]["accuracy"] == 2 / 4
    with pytest.warns(NotespanWarning, match="no prediction"):
        assert scores([low, {}], [low])["fields"]["grade"]["accuracy"] == 1 / 2


def test_items_with_one_key_pair_by_their_other_fields():
    courses = [{"name": "Prednisolone", "dose": dose} for dose in ("40 mg", "5 mg")]
    assert scores([{"drugs": courses}], [{"drugs": courses[::-1]}])["micro"]["f1"] == 1


def test_the_share_of_values_that_stand_in_the_note():
    assert scores([{}], [{"finding": "gout", "grade": "low"}])["verbatim_share"] == 1 / 2
