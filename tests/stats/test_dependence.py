import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

from benchmarks.known_answers import growth_curves
from jaxcure.data.scaling import standardise
from jaxcure.numerics.precision import in_float64
from jaxcure.stats.dependence import dependence, gaussian_p_value
from jaxcure.stats.entropy import entropy, spread_ties
from jaxcure.stats.hsic import hsic
from jaxcure.stats.smoothing import Smoother, fit_location_scale, spline_basis


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def p_value(x, y):
    return dependence(standardise(x), standardise(y)).p_value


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
        lambda rng: (np.arange(200), rng.normal(size=200).cumsum()),
        lambda rng: growth_curves(rng, 60),
    ],
    ids=["skewed", "counts", "random walks", "trends", "time and a walk", "growth curves"],
)
def test_unrelated_columns_are_rarely_called_dependent(draw, rng):
    assert np.mean([p_value(*draw(rng)) < 0.05 for _ in range(200)]) <= 0.07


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
    assert not dependence(standardise(doses), standardise(response)).serial


def test_series_that_move_together_are_dependent(rng):
    x = rng.normal(size=400).cumsum()
    test = dependence(standardise(x), standardise(x + rng.normal(size=400).cumsum()))
    assert test.serial
    assert test.p_value < 1e-6


def test_the_gaussian_test_holds_its_level_and_sees_uniform_noise(rng):
    def rejections(noise):
        samples = [(x := rng.normal(size=400), x + noise(size=400)) for _ in range(200)]
        return np.mean([gaussian_p_value(*map(standardise, pair)) < 0.05 for pair in samples])

    assert rejections(rng.normal) < 0.1
    assert rejections(rng.uniform) > 0.9
