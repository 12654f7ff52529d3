import pytest
from hypothesis import given
from hypothesis import strategies as st

from notespan import write_results
from notespan.scoring import agreement, score
from tests.generated import one_result, two_results

pytestmark = pytest.mark.filterwarnings("ignore::notespan.errors.NotespanWarning")

criteria = st.fixed_dictionaries(
    {
        "score_trig": st.sampled_from(["exact", "overlap", "min_dist"]),
        "score_span": st.sampled_from(["exact", "overlap"]),
        "score_labeled": st.sampled_from(["exact", "overlap", "label"]),
    }
)


@given(one_result, criteria)
def test_gold_is_perfect_against_itself(result, criteria):
    report = score([result], [result], **criteria)
    assert report.triggers == (len(result.events),) * 3
    assert (len(set(report.overall)), report.errors) == (1, [])


@given(two_results, criteria)
def test_counts_are_bounded_and_add_up_over_notes(pair, criteria):
    report = score([pair[0]], [pair[1]], **criteria)
    assert all(it.correct <= min(it.gold, it.predicted) for it in report.rows.values())
    assert score([pair[1]], [pair[0]], **criteria).overall[1::-1] == report.overall[:2]
    twice = [[result, result.model_copy(update={"id": "b"})] for result in pair]
    assert score(twice[0], twice[1][::-1], **criteria).overall == tuple(2 * it for it in report.overall)


@given(two_results)
def test_brat_scores_as_its_results_do(tmp_path_factory, pair):
    folders = [tmp_path_factory.mktemp("brat") for _ in pair]
    for result, folder in zip(pair, folders, strict=True):
        write_results([result], folder, "brat")
    assert score(*folders).rows == score([pair[0]], [pair[1]]).rows


def test_agreement_takes_spans_in_fragments(tmp_path):  # bratutils#5
    (tmp_path / "a.txt").write_text("left and right arm")
    (tmp_path / "a.ann").write_text("T1\tSite 0 4;15 18\tleft arm\n")
    assert agreement(tmp_path, tmp_path).report.triggers == (1, 1, 1)
