import json

import numpy as np
import pytest

import jaxcure
from jaxcure import InputError
from jaxcure.causal import cure
from jaxcure.causal.cure import inverse
from jaxcure.data.scaling import standardise
from jaxcure.data.simulate_paper import Setting, simulate_setting

BRIEF = {"sweeps": 600, "burn_in": 200, "draws": 20, "repetitions": 3}
SETTINGS = cure.Settings(**BRIEF)


def paper_pair(seed=0, rows=200):
    return simulate_setting(np.random.default_rng(seed), Setting(level=0.25), rows)


@pytest.fixture(scope="module")
def verdict():
    x, y = paper_pair()
    return jaxcure.cause(x, -3 * y, "cure", **BRIEF)


def test_it_solves_the_papers_uniform_cubic_setting():
    verdicts = jaxcure.cause_many([paper_pair(seed) for seed in range(10)], "cure", **BRIEF)
    assert sum(verdict.score > 0 for verdict in verdicts) >= 9


def test_the_result_carries_repetitions_error_and_diagnostics(verdict):
    forward, backward = verdict.cure.d_x_given_y, verdict.cure.d_y_given_x
    assert len(set(forward)) == 3
    assert verdict.score == pytest.approx(np.mean(backward - forward))
    assert verdict.cure.error == pytest.approx(np.std(backward - forward, ddof=1) / 3**0.5)
    assert verdict.cure.confidence == pytest.approx(backward.std() / forward.std())
    assert verdict.probability is None
    stored = json.loads(json.dumps(verdict.to_dict(), allow_nan=False))
    assert stored["diagnostics"]["x_given_y"]["distance"]["r_hat"] > 0.9


def test_a_score_within_its_error_is_undecided():
    rng = np.random.default_rng(0)
    verdicts = jaxcure.cause_many([rng.random((2, 200)) for _ in range(8)], "cure", **BRIEF)
    undecided = [verdict.direction == "undecided" for verdict in verdicts]
    assert undecided == [abs(verdict.score) <= verdict.cure.error for verdict in verdicts]
    assert any(undecided)


def test_conditionals_are_densities_in_the_datas_units(verdict):
    x_given_y, y_given_x = verdict.cure.conditionals()
    for conditional in (x_given_y, y_given_x):
        step = np.diff(conditional.target)[0]
        for density in (conditional.supervised, conditional.unsupervised):
            np.testing.assert_allclose(density.sum(axis=1) * step, 1, atol=0.06)
    likeliest_x = x_given_y.target[x_given_y.supervised.argmax(axis=1)]
    middle = slice(10, -20)
    expected_y = -3 * (2 * likeliest_x**3 + likeliest_x)
    np.testing.assert_allclose(x_given_y.given[middle], expected_y[middle], atol=0.5)


def test_splitting_a_chain_into_calls_changes_nothing(verdict, monkeypatch):
    monkeypatch.setattr(inverse, "_WORK_PER_CALL", 30_000)
    fractions = []
    again = jaxcure.cause(
        *verdict.points.to_numpy().T,
        "cure",
        progress=lambda done, _: fractions.append(done),
        **BRIEF,
    )
    assert again.score == verdict.score
    assert fractions == sorted(fractions)
    assert len(fractions) > 20
    assert fractions[-1] == 1


def test_n_is_the_callers_choice():
    verdict = jaxcure.cause(*paper_pair(rows=900), "cure", points=600, sweeps=60, repetitions=2)
    assert len(verdict.cure.x) == 600


def test_the_conditional_can_be_estimated_from_y_alone():
    x, y = (cure.rescale(values)[0] for values in paper_pair())
    estimate = cure.unsupervised_inverse(y, x, y, settings=SETTINGS)
    assert np.median(estimate) > 0.3  # a flat guess has a log density of 0
    assert estimate.mean() < cure.supervised_inverse(x, y, x, y).mean()


def test_d_on_test_points_is_the_gap_between_both_regressions():
    x, y = (cure.rescale(values)[0] for values in paper_pair(rows=250))
    train, test = (x[:200], y[:200]), (x[200:], y[200:])
    d = cure.d_statistic(*train, test, SETTINGS)
    pooled = cure.unsupervised_inverse(train[1], *test, x=train[0], settings=SETTINGS)
    gap = cure.supervised_inverse(*train, *test).mean() - pooled.mean()
    assert 0 < gap <= d.mean()  # pooling the repetitions can only help, by Jensen's inequality
    with pytest.raises(InputError, match=r"test_y must lie in \[0, 1\]"):
        cure.d_statistic(*train, (x, y + 1))


def test_the_mirror_rule_picks_the_nearer_image():
    reference, mask = np.array([0.1, 0.4, 0.9]), np.ones(3)
    for draw in (np.array([0.2, 0.3, 0.7]), np.array([0.8, 0.7, 0.3])):
        np.testing.assert_allclose(
            inverse.mirror_aligned(draw, reference, mask), [0.2, 0.3, 0.7], 1e-6
        )


def test_trimming_drops_isolated_points_but_never_a_whole_column():
    x, y = np.random.default_rng(0).random((2, 200))
    x[0], y[1] = 5, -4
    stays = cure.not_isolated(standardise(x), standardise(y), 0.05)
    assert not stays[:2].any()
    assert stays.sum() >= 190
    assert cure.not_isolated(standardise(np.arange(200) == 0.0), standardise(y), 0.05).all()


def test_the_presets_are_the_papers():
    real, simulated = cure.PRESETS["paper"], cure.PRESETS["paper-simulation"]
    assert (real.burn_in, real.sweeps, real.repetitions, real.points) == (10_000, 30_000, 8, 200)
    assert (simulated.burn_in, simulated.sweeps, simulated.repetitions) == (5_000, 15_000, 4)
