import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_triangular, toeplitz
from sklearn.linear_model import BayesianRidge

from jaxcure import gp
from jaxcure.gp.inference import whittle
from jaxcure.gp.inference.increments import Lags, condition_on_lags
from jaxcure.gp.inference.ridge import Ridge
from jaxcure.gp.inference.toeplitz import weighted_sums
from jaxcure.kernels import IOU, RW, WN, C, Lin, Matern12

rng = np.random.default_rng(0)


def autocovariances(memories, lags):
    return (
        np.exp(-np.arange(lags)[:, None] / np.array(memories))
        + 0.3 * (np.arange(lags) == 0)[:, None]
    )


@given(st.integers(1, 40), st.floats(0.2, 50))
def test_the_shared_recursion_gives_the_errors_of_a_cholesky_factor(rows, memory):
    covariance, (values, weights) = autocovariances([memory, 2], rows + 2), rng.random((2, rows, 3))
    squares, log_variances = weighted_sums(covariance, values, weights)
    factor = np.linalg.cholesky(toeplitz(covariance[:rows, 0]))
    errors = solve_triangular(factor, values, lower=True)
    np.testing.assert_allclose(squares[0], (weights * errors**2).sum(axis=0))
    np.testing.assert_allclose(log_variances[0], 2 * np.log(factor.diagonal()) @ weights, atol=1e-9)


def test_the_recursion_gives_the_same_under_jit(float64):
    arguments = autocovariances([5, 2], 22), *rng.random((2, 20, 3))
    np.testing.assert_allclose(jax.jit(weighted_sums)(*arguments), weighted_sums(*arguments))


def test_a_free_level_is_the_limit_of_a_broad_constant():
    x, z = np.array([0.0, 1, 2, 5, 6, 9, 10, 14]), rng.normal(size=6)
    lags = np.arange(15.0)
    variogram = np.r_[0, 0.25 + lags / 2 + 0.01 * lags**2 / 2 + 1 - np.exp(-lags / 3)]
    index = np.abs(x[:, None] - x[:6]).astype(int) + 1
    np.fill_diagonal(index, 0)
    found = condition_on_lags(variogram[None], Lags(index[1:, 0], index[1:, 1:]), z[None])
    kernel = C(scale=1e4) + WN(scale=0.5) + RW() + Lin(scale=0.1) + Matern12(3.0)
    mean, variance = gp.condition(gp.OnHost(kernel), x[:6], z).marginals(x[6:])
    np.testing.assert_allclose([found.means[0, 0], found.variances[0]], [mean, variance], atol=1e-5)


def test_a_damped_trend_is_the_integral_of_a_rough_slope(float64):
    fine = jnp.linspace(0.005, 3.995, 400)
    integrals = 0.01 * (fine < jnp.array([[1.0], [4.0]]))
    expected = integrals @ Matern12(1.5).gram(fine) @ integrals.T
    np.testing.assert_allclose(IOU(1.5).gram([1.0, 4.0]), expected, rtol=1e-3)


def test_the_expected_periodogram_allows_for_gaps():
    covariance, present = autocovariances([4], 30)[:, 0], (rng.random(30) < 0.8) * 1.0
    waves = np.exp(-2j * np.pi * np.outer(np.arange(16), np.arange(30)) / 30) * present
    expected = np.diag(waves @ toeplitz(covariance) @ waves.conj().T).real / present.sum()
    np.testing.assert_allclose(whittle.expected_periodograms(covariance, present), expected)


def test_the_spectral_fit_recovers_the_variances_of_a_sum():
    terms = np.array([np.arange(4000) == 0, np.exp(-np.arange(4000) / 10)], float)
    noise = rng.normal(size=(2, 4000))
    slow = np.convolve(noise[0], np.exp(-np.arange(200) / 10) * np.sqrt(1 - np.exp(-0.2)))[:4000]
    present, values = np.ones(4000), 2 * slow + noise[1]
    spectra = whittle.expected_periodograms(terms, present), whittle.periodograms(values, present)
    found = whittle.fit_variances(np.ones(2), *spectra, np.ones(2001), 0.0, 200)
    np.testing.assert_allclose(found, [1, 4], rtol=0.12)


def test_one_band_of_ridge_is_scikit_learns_bayesian_ridge():
    columns = rng.normal(size=(6, 80))
    y = rng.normal(0, 0.3, 6) @ columns + rng.normal(size=80)
    ridge = Ridge(columns, y, 80, np.zeros(6, int))
    reference = BayesianRidge(fit_intercept=False, tol=1e-9).fit(columns.T, y)
    fit = ridge.solve(ridge.tune(None, 1))
    np.testing.assert_allclose(fit.weights, reference.coef_, atol=1e-4)
    assert fit.scale == pytest.approx(1 / reference.alpha_, rel=1e-3)
