import pytest

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.guidelines import load_guideline
from notespan.model import Result
from notespan.scoring import agreement, compare, score

pytestmark = pytest.mark.filterwarnings("error")

N2C2 = load_guideline("sdoh-n2c2")
GOLD = "{Still|status=current} {smokes|Tobacco} {two packs|amount} daily"
PAST = GOLD.replace("current", "past")
NOTHING = "Still smokes two packs daily"


def notes(*markups):
    return [N2C2.read_markup(markup, f"n{number}") for number, markup in enumerate(markups)]


@pytest.fixture
def brat(tmp_path):
    def brat(name, ann):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text(NOTHING)
        (tmp_path / name / "a.ann").write_text(ann)
        return tmp_path / name

    return brat


@pytest.mark.parametrize(
    ("predicted", "options", "overall", "whole", "errors"),
    [
        (GOLD, {}, (3, 3, 3), 1, []),
        (PAST, {}, (3, 3, 2), 0, [("wrong_label", "StatusTime")]),
        (PAST, {"labeled_args": ["Amount"]}, (3, 3, 2), 0, [("wrong_label", "StatusTime")]),
        (NOTHING, {}, (3, 0, 0), 0, [("missed", "Trigger")]),
        (GOLD.replace("daily", "{daily|frequency}"), {}, (3, 4, 3), 0, [("spurious", "Frequency")]),
        (GOLD.replace("{two ", "two {"), {}, (3, 3, 2), 0, [("wrong_span", "Amount")]),
        (GOLD.replace("{two ", "two {"), {"score_span": "overlap"}, (3, 3, 3), 1, []),
        ("Still {smokes|Tobacco status=current} {two packs|amount} daily", {}, (3, 3, 3), 1, []),
    ],
)
def test_counts_and_errors(predicted, options, overall, whole, errors):
    report = score(notes(GOLD), notes(predicted), **options)
    assert (report.overall, report.whole_events.correct) == (overall, whole)
    assert [(error.kind, error.argument) for error in report.errors] == errors


def test_a_wrong_span_argument_leaves_the_labels_right():
    report = score(notes(GOLD), notes(GOLD.replace("{two ", "two {")))
    assert (
        report.total("labeled_events") == report.total(events=["Tobacco"], argument="StatusTime") == (1, 1, 1)
    )


def test_partial_counts_no_token_twice():
    predicted = GOLD.replace("{two packs|amount}", "{two {packs|amount}|amount}")
    report = score(notes(GOLD), notes(predicted), score_span="partial")
    assert report.total("spans") == (2, 3, 2) and "overall" not in report.summary


def test_missing_and_failed_predictions_are_missed_and_reported():
    predicted = notes(GOLD, GOLD)
    predicted[1].outcome = "partial"
    report = score(notes(GOLD, GOLD, GOLD), [*predicted, Result(id="other")])
    assert report.triggers == (3, 1, 1)
    assert (report.missing, report.not_ok, report.unscored) == (["n2"], {"n1": "partial"}, ["other"])


@pytest.mark.parametrize("keep_text", [True, False])
def test_another_text_is_an_error(keep_text):
    [predicted] = notes("He " + GOLD)
    predicted.text = predicted.text if keep_text else None
    with pytest.raises(InputError, match=r"'n0' has one text .* offset \d") as error:
        score(notes(GOLD), [predicted])
    assert "smokes" not in str(error.value)


def test_results_without_text_are_scored():
    assert score(notes(GOLD), [notes(GOLD)[0].model_copy(update={"text": None})]).overall == (3, 3, 3)


def test_wrong_calls():
    for options in ({"score_trig": "near"}, {"events": ["tobaco"]}, {"score_triggers": "exact"}):
        with pytest.raises(UsageError):
            score(notes(GOLD), notes(GOLD), **options)
    with pytest.raises(InputError, match="two notes have the id"):
        score(notes(GOLD), notes(GOLD) * 2)
    with pytest.raises(InputError, match="no labelled note in common"):
        score(notes(GOLD), [Result(id="dev/n0")])


def test_another_guideline_is_noticed_and_can_be_mapped():
    predicted = [load_guideline("sdoh").read_markup(GOLD, "n0")]
    with pytest.warns(NotespanWarning, match="--schema"):
        score(notes(GOLD), predicted)
    assert score(notes(GOLD), predicted, schema="sdoh-n2c2").overall == (3, 3, 3)


def test_labels_on_events_have_rows_outside_the_overall(brat):
    event = "T1\tTobacco 6 12\tsmokes\nE1\tTobacco:T1\n"
    report = score(brat("gold", event + "M1\tNegation E1\n"), brat("predicted", event))
    assert (report.overall, report.total("attributes"), report.whole_events) == (
        (1, 1, 1),
        (1, 0, 0),
        (1, 1, 0),
    )


def test_bare_spans_count_only_where_their_type_is_never_part_of_an_event(brat):
    ann = "T1\tTobacco 6 12\tsmokes\nT2\tAmount 13 16\ttwo\nE1\tTobacco:T1 Amount:T2\n"
    report = score(
        brat("gold", ann + "T3\tAmount 17 22\tpacks\nT4\tTime 23 28\tdaily\n"), brat("predicted", ann)
    )
    assert (report.overall, report.total(events=["Time"])) == ((3, 2, 2), (1, 0, 0))


def test_lines_that_crash_the_official_scorer(brat):  # and bratutils#5
    ann = (
        "\ufeffT1\tUse 0 5;6 12;23 28\tStill smokes daily\nT2\tAmount 13 16\ttwo\nE1\tUse:T1 Amount:T2\n"
        "E2\tUse:T1 Cause:E1\nA1\tRough T2\nA2\tSize T2 big\nN1\tReference T1 DB:1\tx\n*\tEquiv T1 T2\n"
    )
    gold = brat("gold", ann)
    assert score(gold, gold).overall == (4, 4, 4)
    assert score(gold, brat("predicted", ann.replace("A1\tRough T2\n", ""))).overall == (4, 4, 3)


def test_agreement_uses_the_notes_that_both_labelled():
    agreed = agreement(notes(GOLD, GOLD, PAST, PAST, GOLD), notes(GOLD, PAST, PAST, PAST))
    assert (agreed.report.overall, agreed.report.unscored) == ((12, 12, 11), ["n4"])
    assert agreed.kappa == {"StatusTime": pytest.approx(0.5)}


def test_comparing_two_systems():
    gold = notes(*[GOLD] * 30)
    tests = compare(gold, gold, notes(*[GOLD, PAST] * 15), samples=500).tests
    assert tests["labeled"].difference == pytest.approx(0.5) and tests["labeled"].p_value < 0.01
    assert (tests["triggers"].difference, tests["triggers"].p_value) == (0, 1)
