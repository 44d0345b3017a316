import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from jaxcure import InputError
from jaxcure.causal.evaluation import accuracy, auroc, calibration, compare, decision_curve

SCORES, TRUTH, WEIGHTS = [3, -2, 2, 0], [1, -1, -1, 1], [1, 1, 2, 4]


def test_accuracy_is_weighted_and_ties_fall_to_neither_side():
    assert accuracy(SCORES, TRUTH, WEIGHTS).value == (1 + 1 + 0 + 2) / 8


def test_the_interval_is_binomial_and_copies_of_a_source_do_not_narrow_it():
    scores = np.where(np.arange(400) < 300, 1, -1)
    alone = accuracy(scores, np.ones(400))
    assert alone.high - alone.low == pytest.approx(2 * 1.96 * (0.75 * 0.25 / 400) ** 0.5, rel=0.1)
    assert accuracy(np.tile(scores, 3), np.ones(1200), sources=np.tile(range(400), 3)) == alone


def test_a_paired_comparison_sees_a_small_consistent_gain():
    cases = np.arange(200)
    gain = compare(np.where(cases < 110, 1, -1), np.where(cases < 100, 1, -1), np.ones(200))
    assert gain.value == pytest.approx(0.05)
    assert gain.low > 0


def test_equally_sure_cases_enter_the_decision_curve_together():
    curve = decision_curve(SCORES, TRUTH, WEIGHTS)
    np.testing.assert_allclose(curve, [[3, 1 / 8, 1], [2, 4 / 8, 0.5], [0, 1, 0.5]])


@given(
    st.lists(st.tuples(st.integers(-4, 4), st.sampled_from([-1, 1]), st.integers(1, 3)), min_size=1)
)
def test_auroc_matches_scikit_learn_on_both_column_orders(cases):
    scores, truth, weights = np.transpose(cases)
    expected = roc_auc_score([*truth, *-truth], [*scores, *-scores], sample_weight=[*weights] * 2)
    assert auroc(scores, truth, weights) == pytest.approx(expected)


def test_calibration_pools_both_directions():
    table = calibration([0.95, 0.05, 0.55], [1, 1, 1])
    np.testing.assert_allclose(table, [[0.55, 1, 1 / 3], [0.95, 0.5, 2 / 3]])


def test_truth_coded_as_zero_and_one_is_refused():
    with pytest.raises(InputError, match="-1 where y is"):
        accuracy([1, -1], [1, 0])
