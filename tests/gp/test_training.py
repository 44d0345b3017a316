import jax
import numpy as np
import optax
import pytest
from sklearn.gaussian_process.kernels import RBF

from jaxcure import InputError, gp
from jaxcure.kernels import CP, SE, WN, Lin, Per, PowExp

pytestmark = pytest.mark.usefixtures("float64")

X = np.linspace(0, 6, 40)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.1, 40)


def test_a_users_own_loop_reaches_the_optimum_and_keeps_what_is_frozen():
    kernel = SE(1.0).freeze("scale") + WN(scale=0.3)
    optimiser = optax.selective_transform(
        optax.adam(0.05), freeze_mask=jax.tree.map(lambda free: not free, gp.trainable(kernel))
    )

    def step(carried, _):
        raw, state = carried
        slope = jax.grad(lambda own: -gp.log_evidence(gp.constrain(own), X, Y))(raw)
        updates, state = optimiser.update(slope, state)
        return (optax.apply_updates(raw, updates), state), None

    raw = gp.unconstrain(kernel)
    found = gp.constrain(jax.lax.scan(step, (raw, optimiser.init(raw)), length=400)[0][0])
    best = jax.jit(gp.fit)(kernel, X, Y).kernel
    np.testing.assert_allclose(jax.tree.leaves(found), jax.tree.leaves(best), rtol=0.01)
    assert found.operands[0].scale == 1


def test_any_raw_values_give_a_valid_kernel():
    kernel = PowExp(2.0, 1.5) + Lin(-3.0)
    back = gp.constrain(gp.unconstrain(kernel))
    np.testing.assert_allclose(jax.tree.leaves(back), jax.tree.leaves(kernel))
    assert 0 < gp.constrain(jax.tree.map(lambda _: 5.0, kernel)).operands[0].exponent <= 2


def test_a_number_multiplies_the_covariance():
    kernel = CP(SE() * Per(), Lin() + WN(), location=3.0)
    for scaled in (2.5 * kernel, kernel * 2.5, np.float64(2.5) * kernel):
        np.testing.assert_allclose(gp.OnHost(scaled).gram(X), 2.5 * gp.OnHost(kernel).gram(X))
    with pytest.raises(InputError, match="positive number"):
        -1 * kernel


def test_a_lengthscale_for_each_column_agrees_with_scikit_learn():
    x = np.random.default_rng(0).normal(size=(6, 3))
    np.testing.assert_allclose(SE.per_column([1, 2, 3], 2).gram(x), 4 * RBF([1, 2, 3])(x))
