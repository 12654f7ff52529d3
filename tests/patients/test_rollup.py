import csv
import io
import warnings
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.errors import InputError, NotespanWarning, UsageError
from notespan.patients import rollup
from tests.marked_up import result, saved

SMOKES = "{Smokes|Tobacco#1 status=current} daily."
QUIT = "{Quit|status=past#1} {smoking|Tobacco#1}."
NEVER = "{Never|status=never#1} {smoked|Tobacco#1}."
DENIES = "{Denies|status=none#1} {tobacco|Tobacco#1}."
MOTHER = "{Mom|experiencer=caregiver#1} {smokes|Tobacco#1 status=current}."
HISTORY = f"A keen gardener, he grew up by the coast and came here for the shipyard. {SMOKES} Has two dogs."
FORM = (
    "We ask each of our patients this once in every year, so {Do you smoke|Tobacco#1}? {Yes|status=current#1}"
)


def yearly(*texts, patient="p"):
    """A note on 1 June of each year from 2020. None is a note that failed."""
    return [
        result(
            text or "x",
            f"{patient}{n}",
            outcome="ok" if text else "failed",
            patient=patient,
            date=f"{n}-06-01",
        )
        for n, text in enumerate(texts, 2020)
    ]


def tobacco(results, **options):
    (patient,) = rollup(results, **options)
    return patient.statuses["Tobacco"]


@pytest.mark.parametrize(
    ("texts", "status", "year", "conflict"),
    [
        ([SMOKES, QUIT], "past", 2021, False),
        ([SMOKES, DENIES], "past", 2021, False),
        ([SMOKES, NEVER], "past", 2021, True),
        ([QUIT, NEVER, DENIES], "past", 2020, True),
        ([NEVER, DENIES], "never", 2020, False),
        ([NEVER, SMOKES], "current", 2021, False),
        ([NEVER, SMOKES, NEVER], "past", 2022, True),
        ([NEVER, MOTHER], "never", 2020, False),
        ([SMOKES, SMOKES], "current", 2021, False),
        ([SMOKES, QUIT, SMOKES], "current", 2022, False),
        ([HISTORY, "Seen today.\n" + HISTORY.replace(" daily", "  DAILY")], "current", 2020, False),
        ([HISTORY, QUIT, HISTORY], "past", 2021, True),
        ([FORM, QUIT, FORM], "current", 2022, False),
        ([SMOKES + " " + DENIES.replace("#1", "#2")], "current", 2020, True),
    ],
)
def test_the_status_that_stands(texts, status, year, conflict):
    found = tobacco(yearly(*texts))
    assert (found.status, found.date.year, found.note, found.conflict) == (status, year, f"p{year}", conflict)


def test_a_status_shows_what_it_rests_on():
    found = tobacco(yearly(SMOKES, NEVER, f"Well. {NEVER} Lives alone."))
    assert (found.quote, found.start, found.last_seen) == ("Never smoked.", 12, date(2022, 6, 1))
    assert found.details == "earlier=current in note p2020 (2020-06-01)"
    assert found.conflict_reason == "current in note p2020 (2020-06-01), but never in note p2022 (2022-06-01)"


@given(
    st.lists(st.sampled_from([SMOKES, QUIT, NEVER, DENIES, MOTHER, None]), min_size=1, max_size=6),
    st.randoms(),
)
def test_the_order_of_the_results_makes_no_difference(texts, random):
    results = yearly(*texts)
    assert rollup(random.sample(results, len(results))) == rollup(results)


def test_not_documented_and_not_processed_stay_apart():
    results = (
        yearly(MOTHER, patient="a") + yearly("Well.", None, patient="b") + yearly(QUIT, None, patient="c")
    )
    patients = rollup(results, index_date=dict.fromkeys("abcd", "2030-01-01"))
    assert [(it.statuses["Tobacco"].status, it.notes_not_processed) for it in patients] == [
        ("not documented", 0),
        ("not processed", 1),
        ("past", 1),
        ("no notes", 0),
    ]


def test_a_type_that_was_not_looked_for_is_not_processed():
    (patient,) = rollup([it.model_copy(update={"types": ["Tobacco"]}) for it in yearly("Well.")])
    assert [patient.statuses[name].status for name in ("Tobacco", "Drug")] == [
        "not documented",
        "not processed",
    ]


def test_the_window_holds_both_its_ends_and_nothing_later():
    results = yearly(SMOKES, NEVER, None)
    assert tobacco(results, index_date="2021-05-31").status == "current"
    assert not tobacco(results, index_date="2021-05-31").conflict
    assert tobacco(results, index_date=date(2021, 6, 1), window=0).conflict
    assert tobacco(results, index_date="2021-06-11", window=10).status == "past"
    assert tobacco(results, index_date="2021-06-11", window=9).status == "not documented"
    with pytest.raises(UsageError, match="--index-date"):
        rollup(results, window=9)


def test_a_copy_does_not_bring_old_words_into_the_window():
    options = {"index_date": "2021-07-01", "window": 90}
    found = tobacco(yearly(HISTORY, HISTORY), **options)
    assert (found.status, found.last_seen) == ("not documented", date(2021, 6, 1))
    assert tobacco(yearly(HISTORY, HISTORY), trace_copies=False, **options).status == "current"
    assert tobacco(yearly(SMOKES, SMOKES), **options).status == "current"


def test_an_undated_note_never_outranks_a_dated_one():
    undated = result(SMOKES, "u", patient="p")
    with pytest.warns(NotespanWarning, match="no date"):
        found = tobacco([undated, *yearly(QUIT)])
    assert (found.status, found.conflict) == ("past", True)
    with pytest.warns(NotespanWarning, match="not processed"):
        assert tobacco([undated], index_date="2024-01-01").status == "not processed"


def test_results_need_a_patient():
    with pytest.raises(InputError, match="--patient-column"):
        rollup([result(SMOKES)])


def test_a_caregivers_work_is_not_the_patients():
    child = result(
        "Dad {works|Employment#1 status=employed}.", "1", "sdoh-pedshac", patient="p", date="2024-01-01"
    )
    assert "Employment" not in rollup([child])[0].statuses


def test_the_command(cli, tmp_path):
    results = saved(tmp_path, *yearly(SMOKES, QUIT, patient="007"), *yearly("=" + SMOKES, patient="8"))
    index = tmp_path / "index.csv"
    index.write_text(
        "\ufeffPerson_ID;Index Date\r\n007;31.12.2020\r\n007;01.07.2021\r\n8;01.07.2021\r\n", "utf-8"
    )
    with warnings.catch_warnings(action="error"):
        ran = cli("rollup", results, "--index-date", index)
    rows = list(csv.DictReader(io.StringIO(ran.out)))
    assert ran.status == 0
    assert [(row["patient"], row["Tobacco_status"], row["Tobacco_quote"]) for row in rows] == [
        ("007", "current", "Smokes daily."),
        ("007", "past", "Quit smoking."),
        ("8", "current", "'=Smokes daily."),
    ]
    arguments = ("rollup", results, "--long", "--events", "Tobacco,Drug", "-o", tmp_path / "out.csv")
    assert [cli(*arguments).status for _ in range(2)] == [0, 2]
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 2 * 5
