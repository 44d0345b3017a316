import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.signal import lfilter
from scipy.spatial.distance import pdist
from statsmodels.tsa.stattools import grangercausalitytests

from benchmarks.known_answers import growth_curves
from jaxcure.causal.relation import observations_of
from jaxcure.causal.study import study_of
from jaxcure.data.scaling import standardise
from jaxcure.numerics.precision import in_float64
from jaxcure.stats.bases import Variable, adjustment_basis, span
from jaxcure.stats.dependence import dependence, gaussian_p_value
from jaxcure.stats.entropy import entropy, spread_ties
from jaxcure.stats.hsic import hsic
from jaxcure.stats.lags import leads
from jaxcure.stats.smoothing import Smoother, fit_location_scale, spline_basis


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def seen(x, y, **context):
    return observations_of(study_of(x, y, **context))


def p_value(x, y):
    return seen(x, y).test.p_value


def test_hsic_agrees_with_its_definition_and_a_permutation_test(rng):
    x, noise = rng.normal(size=(2, 200))
    y = 0.1 * x**2 + noise
    centring = np.eye(200) - 1 / 200
    k, m = (np.exp(-(((v[:, None] - v) / np.median(pdist(v[:, None]))) ** 2)) for v in (x, y))
    k = centring @ k @ centring
    orders = [rng.permutation(200) for _ in range(500)]
    null = np.array([np.sum(k * m[np.ix_(order, order)]) for order in orders])
    test = in_float64(hsic)(x, y)
    assert test.statistic == pytest.approx(np.trace(k @ m) / 200, rel=0.05)
    assert test.null_mean == pytest.approx(null.mean() / 200, rel=0.07)
    assert test.p_value == pytest.approx(np.mean(null > np.sum(k * m)), abs=0.05)

    padded = in_float64(hsic)(*(np.pad(v, (0, 9)) for v in (x, y, np.ones(200))))
    np.testing.assert_allclose(padded, test, rtol=1e-9)


@pytest.mark.parametrize("law", [stats.norm(), stats.uniform(0, 3), stats.expon()])
def test_entropy_is_near_the_truth_also_after_rounding(law, rng):
    sample = law.rvs(4000, rng)
    assert entropy(sample) == pytest.approx(law.entropy(), abs=0.04)
    assert entropy(spread_ties(np.floor(sample * 4) / 4, 0)) == pytest.approx(
        law.entropy(), abs=0.05
    )


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=60))
def test_spreading_ties_keeps_the_order_of_distinct_values(values):
    values = np.array(values, float)
    assert (np.diff(values[spread_ties(values, 0).argsort()]) >= 0).all()


def test_the_location_scale_fit_finds_both_curves(rng):
    x = standardise(rng.random(2000))
    basis = spline_basis(x)
    y = np.sin(2 * x) + 0.2 * np.exp(x / 2) * rng.normal(size=2000)
    fit = fit_location_scale(basis, Smoother(basis), y)
    assert np.std(fit.mean.fitted - np.sin(2 * x)) < 0.03
    assert np.std(fit.log_scale.fitted - x / 2) < 0.06


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.lognormal(size=(2, 100)),
        lambda rng: rng.poisson(1.0, (2, 100)),
        lambda rng: rng.normal(size=(2, 200)).cumsum(axis=1),
        lambda rng: rng.normal(size=(2, 200)) + np.arange(200) / 20,
        lambda rng: growth_curves(rng, 60),
    ],
    ids=["skewed", "counts", "random walks", "trends", "growth curves"],
)
def test_unrelated_columns_are_rarely_called_dependent(draw, rng):
    assert np.mean([p_value(*draw(rng)) < 0.05 for _ in range(200)]) <= 0.07


def test_a_clock_is_a_design_unless_the_rows_are_called_a_series(rng):
    walks = rng.normal(size=(100, 200)).cumsum(axis=1)
    assert seen(np.arange(200), walks[0]).order == "design"
    tests = [seen(np.arange(200), walk, rows="series").test for walk in walks]
    assert np.mean([test.p_value < 0.05 for test in tests]) <= 0.07


def test_dependence_without_correlation_is_found_in_any_row_order(rng):
    x = rng.normal(size=300)
    y = x**2 + rng.normal(size=300)
    assert p_value(x, y) < 1e-8
    for order in (x.argsort(), (-y).argsort()):
        assert p_value(x[order], y[order]) == pytest.approx(p_value(x, y), rel=1e-6)


@pytest.mark.parametrize(
    "doses",
    [np.linspace(0, 1, 96), np.linspace(0, 1, 96).round(2), np.geomspace(0.01, 1, 12).repeat(8)],
    ids=["even", "rounded", "replicated"],
)
def test_an_experiments_doses_in_order_are_no_series(doses, rng):
    response = np.sqrt(doses) + 0.1 * rng.normal(size=96)
    assert seen(doses, response).order in ("design", "sorted")
    assert p_value(doses, response) < 1e-10


def test_series_that_move_together_are_dependent(rng):
    x = rng.normal(size=400).cumsum()
    found = seen(x, x + rng.normal(size=400).cumsum())
    assert found.order == "series"
    assert found.test.p_value < 1e-6


@pytest.mark.parametrize(
    "curves",
    [
        lambda z, w: (z**2, np.abs(z)),
        lambda z, w: (np.sin(3 * z), np.exp(z / 2)),
        lambda z, w: (z * w, z * w + np.tanh(w)),
    ],
    ids=["even", "wiggly", "product"],
)
def test_the_conditional_test_holds_its_level_under_curved_effects_and_has_power(curves, rng):
    def rejections(link, count):
        found = []
        for z, w, first, second in rng.normal(size=(count, 4, 400)):
            x, y = curves(z, w)
            x = x + 0.5 * first
            given = span(adjustment_basis([Variable(z), Variable(w)], 400))
            pair = (Variable(standardise(own)) for own in (x, y + link * x + 0.5 * second))
            found.append(dependence(*pair, given).p_value < 0.05)
        return np.mean(found)

    assert rejections(0, 50) <= 0.1
    assert rejections(0.3, 5) == 1


def test_a_lead_agrees_with_statsmodels_granger_test(rng):
    x = rng.normal(size=400)
    y = lfilter([0, 0, 0, 0.4], [1, -0.5], x) + rng.normal(size=400)
    forward, backward = leads(standardise(x), standardise(y))
    peer = grangercausalitytests(np.c_[y, x], [3])[3][1][1]
    assert forward.lag == peer.tvalues[3:6].argmax() + 1 == 3
    partial = peer.tvalues[5] / np.hypot(peer.tvalues[5], peer.df_resid**0.5)
    assert forward.correlation == pytest.approx(partial, abs=0.04)
    assert forward.p_value < 1e-6 < 0.01 < backward.p_value


def test_a_shared_trend_and_season_make_no_lead(rng):
    time = np.arange(240)

    def lead():
        waves = np.sin(np.pi * (time - np.array([[0], [2]])) / 6)
        series = 2 * waves + time / 40 + lfilter([1], [1, -0.6], rng.normal(size=(2, 240)))
        return min(own.p_value for own in leads(*map(standardise, series)))

    assert sum(lead() < 0.01 for _ in range(40)) <= 2


def test_the_gaussian_test_holds_its_level_and_sees_uniform_noise(rng):
    def rejections(noise):
        samples = [(x := rng.normal(size=400), x + noise(size=400)) for _ in range(200)]
        return np.mean([gaussian_p_value(*map(standardise, pair)) < 0.05 for pair in samples])

    assert rejections(rng.normal) < 0.1
    assert rejections(rng.uniform) > 0.9
