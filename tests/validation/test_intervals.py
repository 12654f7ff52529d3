import pytest
from scipy.stats import beta

from notespan.validation.estimates import Mass, Side, accuracy, mean
from tests.validation.simulation import Hospital, coverage


def exact(right, wrong):
    low = beta.ppf(0.025, right, wrong + 1) if right else 0
    return right / (right + wrong), low, beta.ppf(0.975, right + 1, wrong) if wrong else 1


def side(right, wrong, weight=1):
    return Side((right + wrong) * weight, Mass.of([(weight, right)]), Mass.of([(weight, wrong)]), weight)


@pytest.mark.parametrize(("tp", "fp", "fn", "tn"), [(40, 5, 8, 200), (10, 0, 0, 30), (0, 4, 3, 9)])
def test_without_weights_the_intervals_are_the_exact_ones(tp, fp, fn, tn):
    found = accuracy(side(tp, fp), side(tn, fn))
    wanted = exact(tp, fn), exact(tn, fp), exact(tp, fp), exact(tn, fn)
    assert list(found[:4]) == [pytest.approx(it, abs=0.012) for it in wanted]


def test_no_error_in_a_thin_stratum_is_no_proof_of_sensitivity():
    """50 clean charts of 10,000 leave room for hundreds of missed patients, beside 100 that were found."""
    sensitivity = accuracy(side(50, 0, 2), side(50, 0, 200)).sensitivity
    assert sensitivity.value == 1 and 0.1 < sensitivity.low < 0.15


def test_a_side_that_nobody_reviewed_gives_no_figure():
    found = accuracy(Side(30, Mass(), Mass(), 30), side(50, 1))
    assert found.ppv is found.sensitivity is found.specificity is None and found.npv


def test_a_mean_has_an_interval_only_if_an_error_can_be_sized():
    assert mean([0, 0], [1, 5], 0, 0) == (0, None, None)
    value, low, high = mean([0, 6], [5, 1], -6, 6)
    assert low < value == 1 < high


@pytest.mark.parametrize(
    "hospital",
    [Hospital(0.01, 0.7, 0.8, 2000), Hospital(0.05, 0.99, 0.99, 2000), Hospital(0.2, 0.6, 0.8, 2000)],
    ids=["rare", "almost no errors", "common"],
)
def test_the_intervals_cover(hospital, monkeypatch):
    monkeypatch.setattr("notespan.validation.estimates.DRAWS", 2000)
    _, measures = coverage(hospital, 40)
    assert all(share >= 0.92 for share, _ in measures.values())
    assert measures["npv"][1] < 0.25 and measures["specificity"][1] < 0.12
