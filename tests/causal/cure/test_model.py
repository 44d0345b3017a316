"""CURE's low-rank algebra and sampler, against dense NumPy."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jaxcure import gp
from jaxcure.causal.cure import Latent, Prior, Theta, cycle, fit_theta, log_posterior
from jaxcure.causal.cure import supervised_inverse as supervised
from jaxcure.causal.cure.model import model_of
from jaxcure.gp.latent.polynomials import curve, powers
from jaxcure.kernels import SE, WN
from jaxcure.numerics.precision import in_float64

PRIOR = Prior(noise=(0.005, 0.5))


def dense_log_likelihood(x, y, lengthscale, scale, noise):
    """Eq. 1, for any leading batch axes."""
    lengthscale, scale, noise = (
        np.asarray(v)[..., None, None] for v in (lengthscale, scale, noise)
    )
    distances = x[..., None] - x[..., None, :]
    matrix = scale**2 * np.exp(-(distances**2) / (2 * lengthscale**2)) + noise**2 * np.eye(len(y))
    misfit = np.linalg.solve(matrix, y) @ y
    return -(misfit + np.linalg.slogdet(matrix)[1] + len(y) * np.log(2 * np.pi)) / 2


def sample(rows=60, noise=0.05):
    rng = np.random.default_rng(0)
    x = rng.random(rows)
    return x, (0.15 + 0.6 * x**3 + noise * rng.normal(size=rows)).clip(0, 1)


@given(st.sampled_from([0.15, 0.2]), st.integers(0, 95), st.floats(0.05, 2), st.floats(0.005, 0.5))
@in_float64
def test_the_low_rank_likelihood_equals_the_dense_one(shortest, place, scale, noise):
    prior, (x, y) = Prior(lengthscale=(shortest, 2), noise=PRIOR.noise), sample()
    theta = Theta(model_of(prior).curves.table[0][place], scale, noise)
    expected = dense_log_likelihood(x, y, *theta)
    assert log_posterior(prior, x, theta, y) == pytest.approx(expected, rel=1e-5, abs=1e-4)


@in_float64
def test_the_posterior_is_zero_outside_the_prior_and_blind_to_mirroring():
    (x, y), theta = sample(), Theta(0.5, 1.0, 0.1)
    assert log_posterior(PRIOR, x + 0.5, theta, y) == -np.inf
    assert log_posterior(PRIOR, x, theta._replace(noise=0.9), y) == -np.inf
    assert log_posterior(PRIOR, 1 - x, theta, y) == pytest.approx(log_posterior(PRIOR, x, theta, y))


@given(st.lists(st.floats(-3, 3), min_size=2, max_size=27))
@in_float64
def test_both_ways_of_evaluating_a_polynomial_match_numpy(coefficients):
    x, coefficients = np.linspace(0, 1, 7), np.array(coefficients)
    expected = np.polyval(coefficients[::-1], 2 * x - 1)
    np.testing.assert_allclose(curve(coefficients, x), expected, atol=1e-12)
    np.testing.assert_allclose(
        coefficients @ powers(x, 27)[: len(coefficients)], expected, atol=1e-12
    )


@in_float64
def test_the_fitted_theta_is_as_good_as_the_gp_cores_optimum():
    x, y = sample()
    best = gp.fit(SE(lengthscale=0.5, scale=0.5) + WN(scale=0.1), x, y).log_evidence
    assert dense_log_likelihood(x, y, *fit_theta(PRIOR, x, y)) > best - 0.05


def test_supervised_inverse_regression_is_the_normalised_joint_density():
    (x, y), grid = sample(30), (np.arange(400) + 0.5) / 400
    inputs = np.column_stack([np.tile(x, (400, 1)), grid])
    joint = np.exp(dense_log_likelihood(inputs, np.append(y, 0.5), *fit_theta(PRIOR, x, y)))
    found = np.exp(supervised(x, y, grid[None], [0.5], PRIOR)[0])
    np.testing.assert_allclose(found, joint / joint.mean(), rtol=1e-3, atol=1e-9)


SMALL_PRIOR = Prior(lengthscale=(0.2, 1.0), scale=(0.1, 1.5), noise=(0.03, 0.3))
SMALL_Y = np.array([0.0, 0.05, 0.15, 0.9, 1.0])


def summaries(x, lengthscale, scale, noise):
    gaps = np.abs(x[:, [0, 0, 3]] - x[:, [1, 4, 4]]).T
    return np.array([lengthscale, scale, noise, noise**2, *gaps, np.abs(x[:, 4] - 0.5)])


@pytest.fixture(scope="module")
def exact():
    """Posterior means and their errors, by importance sampling from the prior."""
    rng, count = np.random.default_rng(0), 600_000
    x = rng.random((count, len(SMALL_Y)))
    theta = [rng.uniform(*bounds, count) for bounds in vars(SMALL_PRIOR).values()]
    weights = np.exp(dense_log_likelihood(x, SMALL_Y, *theta))
    weights /= weights.sum()
    values = summaries(x, *theta)
    means = values @ weights
    return means, np.sqrt((values - means[:, None]) ** 2 @ weights**2)


@jax.jit
def chain(spread, extra_rows, gain):
    """Each argument spoils one step, so that the right chain and the wrong ones compile once."""
    spoilers = {
        "update_inputs": lambda *own: (*own[:-2], spread * own[-2], own[-1]),
        "update_noise": lambda *own: (*own[:-1], own[-1]._replace(rows=own[-1].rows + extra_rows)),
        "update_kernel": lambda *own: (*own[:-1], own[-1]._replace(gram=gain * own[-1].gram)),
    }

    def step(state, key):
        state = cycle(key, SMALL_PRIOR, state, np.pad(SMALL_Y, (0, 2)), np.arange(7) < 5)
        return state, state

    start = Latent(np.linspace(0.1, 0.9, 7), Theta(*np.array([0.5, 0.5, 0.1])))
    with pytest.MonkeyPatch.context() as patch:
        for name, spoil in spoilers.items():
            right = getattr(gp.GPLVM, name)
            patch.setattr(gp.GPLVM, name, lambda *own, f=right, g=spoil: f(*g(*own)))
        return jax.lax.scan(step, start, jax.random.split(jax.random.key(0), 20_000))[1]


@in_float64
def largest_z(exact, spread=1.0, extra_rows=0.0, gain=1.0):
    draws = chain(spread, extra_rows, gain)
    batches = summaries(*map(np.asarray, (draws.x, *draws.theta))).reshape(8, 50, -1).mean(axis=2)
    means, errors = exact
    return np.abs(
        (batches.mean(axis=1) - means) / np.hypot(stats.sem(batches, axis=1), errors)
    ).max()


def test_the_sampler_draws_from_the_dense_posterior(exact):
    assert largest_z(exact) < 3.5


@pytest.mark.parametrize("fault", [{"spread": 1.2}, {"extra_rows": 1.0}, {"gain": 1.1}], ids=str)
def test_that_comparison_notices_a_wrong_step(exact, fault):
    assert largest_z(exact, **fault) > 5
