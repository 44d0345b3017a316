import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from jaxcure.mcmc import slice_independent, slice_joint

CHAINS = 4000


def run(step, start, steps=30):
    def chain(key):
        return jax.lax.scan(lambda x, k: (step(k, x)[0], None), start, jax.random.split(key, steps))

    return np.asarray(jax.jit(jax.vmap(chain))(jax.random.split(jax.random.key(0), CHAINS))[0])


@pytest.mark.parametrize("shrinks", [2, 12])
def test_independent_coordinates_each_follow_their_own_skewed_density(shrinks):
    a, b = np.array([2.0, 8.0, 1.0]), np.array([9.0, 1.5, 3.0])

    def step(key, x):
        def log_density(x):
            return (a - 1) * jnp.log(x) + (b - 1) * jnp.log1p(-x)

        return slice_independent(key, log_density, x, 0.0, 1.0, shrinks)

    draws = run(step, jnp.full(3, 0.5))
    for column, *shape in zip(draws.T, a, b, strict=True):
        assert stats.kstest(column, stats.beta(*shape).cdf).pvalue > 0.001
    assert np.abs(np.corrcoef(draws.T) - np.eye(3)).max() < 0.06


def test_a_joint_step_recovers_a_correlated_gaussian():
    covariance = np.array([[1.0, 0.6], [0.6, 0.5]])
    precision = np.linalg.inv(covariance)

    def step(key, x):
        return slice_joint(key, lambda x: -x @ precision @ x / 2, x, -8.0, np.array([8.0, 6.0]))

    draws = run(step, jnp.ones(2), steps=80)
    np.testing.assert_allclose(draws.mean(axis=0), 0, atol=0.06)
    np.testing.assert_allclose(np.cov(draws.T), covariance, atol=0.07)


@pytest.mark.parametrize("sampler", [slice_independent, slice_joint])
def test_a_step_that_finds_nothing_stays_put_and_says_so(sampler):
    position, info = sampler(
        jax.random.key(1), lambda x: -1e12 * (x - 0.5) ** 2, jnp.float32(0.5), 0.0, 1.0, 2
    )
    assert position == 0.5
    assert position.dtype == jnp.float32
    assert not info.moved
