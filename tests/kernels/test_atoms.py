import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from hypothesis import given
from sklearn.gaussian_process import kernels as sk

from jaxcure import InputError
from jaxcure.gp import OnHost
from jaxcure.kernels import (
    CP,
    CW,
    RW,
    SE,
    WN,
    C,
    Cat,
    Cos,
    Lin,
    Matern12,
    Matern32,
    Matern52,
    Per,
    PowExp,
)
from tests.kernels.strategies import kernels

X = np.array([-1.3, -0.2, 0.1, 0.1, 0.8, 2.0])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SE(0.7, scale=2.0), 4 * sk.RBF(0.7)),
        (Matern12(0.7), sk.Matern(0.7, nu=0.5)),
        (Matern32(0.7), sk.Matern(0.7, nu=1.5)),
        (Matern52(0.7), sk.Matern(0.7, nu=2.5)),
        (PowExp(0.7, exponent=1.0), sk.Matern(0.7, nu=0.5)),
        (Lin() * SE(0.7) + WN(scale=0.5), sk.DotProduct(0.0) * sk.RBF(0.7) + sk.WhiteKernel(0.25)),
    ],
    ids=lambda kernel: getattr(kernel, "structure", ""),
)
def test_agrees_with_scikit_learn(float64, ours, theirs):
    np.testing.assert_allclose(ours.gram(X), theirs(X[:, None]), atol=1e-12)
    np.testing.assert_allclose(ours(X, X[:2]), theirs(X[:, None], X[:2, None]), atol=1e-12)


@pytest.mark.parametrize("lengthscale", [0.02, 1.0, 3.1, 3.2, 50.0, 1e5])
def test_periodic_keeps_its_digits_at_every_lengthscale(float64, lengthscale):
    with mpmath.workdps(50):
        a = 1 / mpmath.mpf(lengthscale) ** 2
        i0 = mpmath.besseli(0, a)
        exact = [(mpmath.exp(a * mpmath.cos(mpmath.pi * d)) - i0) / (mpmath.exp(a) - i0) for d in X]
    ours = Per(period=2.0, lengthscale=lengthscale)(X, [0.0])[:, 0]
    np.testing.assert_allclose(ours, np.array(exact, float), atol=1e-12)


def test_periodic_tends_to_cosine(float64):
    np.testing.assert_allclose(Per(1.3, 1e6).gram(X), Cos(1.3).gram(X), atol=1e-10)


def test_random_walk_and_categories(float64):
    np.testing.assert_allclose(RW(origin=-2.0).gram(X), np.minimum.outer(X, X) + 2)
    np.testing.assert_array_equal(Cat().gram(X), np.equal.outer(X, X))


def test_changes_pick_a_side(float64):
    x = np.array([-5.0, 0.0, 5.0])
    point = CP(C(scale=2.0), C(scale=3.0), location=2.0, steepness=20.0)
    window = CW(C(scale=2.0), C(scale=3.0), steepness=20.0, width=4.0)
    np.testing.assert_allclose(point.diagonal(x), [4, 4, 9])
    np.testing.assert_allclose(window.diagonal(x), [4, 9, 4])


@given(kernels)
def test_every_kernel_is_a_covariance_and_the_same_on_the_host(kernel):
    with jax.enable_x64(True):
        gram = np.asarray(kernel.gram(X))
        np.testing.assert_allclose(kernel.diagonal(X), np.diag(gram), atol=1e-10)
    np.testing.assert_allclose(OnHost(kernel).gram(X), gram, atol=1e-10)
    assert np.linalg.eigvalsh(gram).min() > -1e-9 * gram.max()


@pytest.mark.parametrize("dtype", [jnp.float32, jnp.float64])
def test_follows_dtype_and_has_gradients_under_strict_promotion(float64, dtype):
    kernel = CP(Lin() * Per(), PowExp() + RW()) + Matern32() + WN()
    x = jnp.asarray(X, dtype)
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        assert kernel.gram(x).dtype == dtype
        gradient = jax.jit(jax.grad(lambda k: k.gram(x).sum()))(kernel)
    assert np.isfinite(jax.tree.leaves(gradient)).all()


def test_sum_and_product_do_not_share_compiled_code():
    variance = jax.jit(lambda kernel: kernel.diagonal(X)[0])
    assert (variance(C(scale=2.0) + C()), variance(C(scale=2.0) * C())) == (5, 4)


def test_atoms_act_on_their_column():
    table = np.column_stack([X[::-1], X])
    np.testing.assert_array_equal(SE(column=1).gram(table), SE().gram(X))
    with pytest.raises(InputError, match="column"):
        SE(column=2).gram(table)
