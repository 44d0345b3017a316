from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import jaxcure
from benchmarks import fit_auto, known_answers
from jaxcure.causal import auto
from jaxcure.causal.checks import Findings
from jaxcure.causal.methods.learned.classifiers import leaf_shares
from jaxcure.causal.pair import prepare
from jaxcure.data.simulate import simulate_pair


def clear_pair(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2, rows)
    return x, x**3 + x + rng.normal(size=rows)


def test_a_clear_pair_is_decided_in_words_with_its_evidence():
    x, y = clear_pair()
    verdict = jaxcure.cause(pd.Series(y, name="growth"), pd.Series(x, name="dose"))
    assert (verdict.method, verdict.direction) == ("auto", "y->x")
    assert verdict.probability < 0.2
    assert verdict.score == pytest.approx(sum(piece.log_odds for piece in verdict.evidence))
    assert (verdict.dependent, verdict.sign) == (True, 1)
    assert verdict.confidence == pytest.approx((1 - verdict.neither) * (1 - verdict.probability))
    assert str(verdict).startswith(f"dose causes growth (probability {verdict.confidence:.0%})")
    assert "hidden common cause" in str(verdict)


def test_a_gaussian_cause_does_not_mislead_it():
    verdicts = jaxcure.cause_many(known_answers.draw_pairs(known_answers.additive, 15, 400))
    assert sum(verdict.direction == "x->y" for verdict in verdicts) >= 14


@pytest.mark.parametrize(
    ("draw", "word"),
    [
        (known_answers.independent, "look independent"),
        (known_answers.linear_gaussian, "Gaussian"),
        (known_answers.random_walks, "time series"),
    ],
)
def test_pairs_without_a_direction_are_undecided_with_the_reason(draw, word):
    verdicts = jaxcure.cause_many(known_answers.draw_pairs(draw, 20, 300))
    explained = [v for v in verdicts if v.direction == "undecided" and word in v.reason]
    assert len(explained) >= 18
    assert all(abs(verdict.probability - 0.5) < 0.12 for verdict in explained)


@pytest.mark.parametrize("kind", ["confounded", "selected", "mixed", "clustered", "growth_curves"])
def test_pairs_in_which_neither_is_the_cause_rarely_get_a_direction(kind):
    pairs = known_answers.draw_pairs(getattr(known_answers, kind), 10, 300)
    verdicts = jaxcure.cause_many(pairs)
    assert sum(verdict.direction != "undecided" for verdict in verdicts) <= 1
    assert np.mean([verdict.neither for verdict in verdicts]) > 0.5


def test_neither_is_said_with_its_own_probability():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-2, 2, 600) + 0.4 * rng.normal(size=(2, 600))
    verdict = jaxcure.cause(x, y)
    assert (verdict.direction, verdict.confidence) == ("undecided", verdict.neither)
    assert str(verdict).startswith("Neither x nor y causes the other")


def test_too_little_data_is_undecided():
    x, y = clear_pair()
    few_rows, few_values = jaxcure.cause_many([(x[:20], y[:20]), (x > 1, y)])
    assert few_rows.direction == few_values.direction == "undecided"
    assert "too few rows" in few_rows.reason
    assert "too few distinct values" in few_values.reason


def test_sorting_the_rows_keeps_the_verdict():
    x, y = clear_pair()
    orders = [slice(None), x.argsort(), (-y).argsort()]
    verdicts = jaxcure.cause_many([(x[order], y[order]) for order in orders])
    assert {(verdict.direction, verdict.score) for verdict in verdicts} == {
        ("x->y", verdicts[0].score)
    }


def test_weak_and_split_evidence_are_told_apart():
    findings = Findings(prepare(*clear_pair()))
    forward = np.array([1.0, -1.0, -1.0])
    weak = auto.combine(findings, lambda _: {"network": forward / 100, "forest": forward / 100})
    split = auto.combine(findings, lambda _: {"network": forward, "forest": -0.9 * forward})
    assert (weak.decided, split.decided) == (False, False)
    assert "weak" in weak.reason
    assert "split" in split.reason


def test_a_vote_of_zero_is_not_counted():
    votes = {"network": np.array([2.0, -2.0, 0.0]), "forest": np.array([0.0, 0.0, -1.0])}
    combined = auto.combine(Findings(prepare(*clear_pair())), lambda _: votes)
    assert [piece.method for piece in combined.evidence] == ["network"]


def test_the_forest_is_scikit_learns():
    rng = np.random.default_rng(0)
    inputs, outcomes = rng.integers(-30, 30, (300, 4)) / 8, rng.integers(3, size=300)
    model = RandomForestClassifier(3, min_samples_leaf=5, random_state=0).fit(inputs, outcomes)
    shares = leaf_shares(fit_auto.packed(model), inputs).mean(axis=1)
    np.testing.assert_allclose(shares, model.predict_proba(inputs), atol=0.003)


def test_the_shipped_networks_are_small_and_fit_their_features():
    for name, most in {"weights.npz": 1_000_000, "verdict.npz": 1_500_000}.items():
        assert len(files("jaxcure.causal.methods.learned").joinpath(name).read_bytes()) < most
    rng = np.random.default_rng(12345)
    pairs = [simulate_pair(rng, 400, everyday=False) for _ in range(100)]
    assert sum(verdict.score > 0 for verdict in jaxcure.cause_many(pairs, "learned")) >= 88
