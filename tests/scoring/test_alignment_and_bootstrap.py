import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan.scoring import bootstrap
from notespan.scoring.alignment import align
from notespan.scoring.corpus import ScoredMention

mentions = st.lists(
    st.builds(
        lambda start, size: ScoredMention("X", None, start, start + size, ""),
        st.integers(0, 12),
        st.integers(1, 6),
    ),
    max_size=7,
)


def by_the_rules(gold, predicted, criterion):
    """Every pair is tried, in the order that the task's rules give."""
    candidates = [
        (abs(g.start + g.end - p.start - p.end) if criterion == "min_dist" else 0, i, j)
        for i, g in enumerate(gold)
        for j, p in enumerate(predicted)
        if {"exact": g == p, "overlap": g.start < p.end and p.start < g.end, "min_dist": True}[criterion]
    ]
    pairs = {}
    for _, i, j in sorted(candidates):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


@pytest.mark.parametrize("criterion", ["exact", "overlap", "min_dist"])
@given(gold=mentions, predicted=mentions)
def test_alignment_follows_the_rules(criterion, gold, predicted):
    assert align(gold, predicted, criterion) == by_the_rules(gold, predicted, criterion)


def test_the_interval_of_a_proportion_is_the_textbook_one():
    per_note = [[(1, 1, 1)]] * 320 + [[(1, 1, 0)]] * 80
    [interval] = bootstrap.intervals(per_note, bootstrap.f1, samples=3000)
    assert interval == pytest.approx((0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02), abs=0.005)
    assert bootstrap.intervals(per_note, bootstrap.f1, samples=3000) == [interval]


def test_equal_systems_are_called_different_about_one_time_in_twenty():
    right = np.random.default_rng(1).integers(0, 4, size=(2, 100, 400, 1))
    first, second = (np.concatenate([np.full((100, 400, 2), 3), side], axis=-1) for side in right)
    tests = bootstrap.paired_tests(first, second, bootstrap.f1, samples=400)
    assert 0.02 < np.mean([test.p_value < 0.05 for test in tests]) < 0.09


def test_one_note_proves_nothing():
    [test] = bootstrap.paired_tests([[(1, 1, 1)]], [[(1, 1, 0)]], bootstrap.f1, samples=100)
    assert (test.difference, test.p_value) == (1, 1)
