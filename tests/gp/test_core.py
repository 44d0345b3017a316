import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

from jaxcure import InputError, gp
from jaxcure.kernels import CP, SE, WN, Lin

pytestmark = pytest.mark.usefixtures("float64")

rng = np.random.default_rng(0)
X = rng.uniform(0, 10, 130)
Y = np.sin(X) + 0.3 * rng.normal(size=130)
NEW = np.linspace(-1, 11, 5)
KERNEL = SE(1.2, scale=0.9) + WN(scale=0.3)


def reference(**options):
    kernel = 0.81 * sk.RBF(1.2) + sk.WhiteKernel(0.09)
    return GaussianProcessRegressor(kernel, **options).fit(X[:, None], Y)


@pytest.mark.parametrize("place", [lambda kernel: kernel, gp.OnHost], ids=["jax", "host"])
def test_evidence_and_posterior_agree_with_scikit_learn(place):
    noise = np.linspace(0.1, 0.5, len(X))
    theirs = reference(optimizer=None, alpha=noise**2)
    assert gp.log_evidence(KERNEL, X, Y, noise) == pytest.approx(theirs.log_marginal_likelihood())
    mean, covariance = theirs.predict(NEW[:, None], return_cov=True)
    posterior = gp.condition(place(KERNEL), X, Y, noise)
    np.testing.assert_allclose(posterior.mean(NEW), mean, atol=1e-10)
    np.testing.assert_allclose(posterior.joint(NEW)[1], covariance, atol=1e-10)
    np.testing.assert_allclose(posterior.marginals(NEW), [mean, np.diag(covariance)], atol=1e-10)


def test_hand_gradient_matches_finite_differences():
    evidence = jax.jit(lambda kernel, y: gp.log_evidence(kernel, X, y))
    check_grads(evidence, (KERNEL, Y), order=1, eps=1e-6)


def test_fit_reaches_scikit_learns_optimum_and_respects_frozen_values():
    found = jax.jit(gp.fit)(SE() + WN(), X, Y)
    assert found.converged
    assert found.log_evidence == pytest.approx(reference().log_marginal_likelihood(), abs=1e-4)
    held = jax.jit(gp.fit)(SE(0.4).freeze("lengthscale") + WN(), X, Y)
    assert held.kernel.children[0].lengthscale == 0.4
    assert held.log_evidence < found.log_evidence


def test_components_add_up():
    parts = [SE(), Lin(scale=0.1)]
    posterior = gp.condition(parts[0] + parts[1] + WN(), X, Y)
    np.testing.assert_allclose(
        sum(posterior.mean(NEW, part) for part in parts), posterior.mean(NEW)
    )


def test_draws_have_the_right_moments():
    key = jax.random.key(0)
    prior = gp.sample_prior(key, SE(5.0), NEW, 20_000)
    np.testing.assert_allclose(jnp.cov(prior.T), SE(5.0).gram(NEW), atol=0.04)
    posterior = gp.condition(KERNEL, X, Y)
    draws = posterior.sample(key, NEW, 20_000)
    np.testing.assert_allclose([draws.mean(0), draws.var(0)], posterior.marginals(NEW), atol=0.03)


def test_no_gradient_reaches_a_frozen_parameter():
    kernel = CP(SE(2.0), Lin(), location=5.0).freeze("lengthscale", "location") + WN()
    gradient = jax.grad(lambda kernel: gp.log_evidence(kernel, X[:30], Y[:30]))(kernel)
    assert all((each.value == 0) == each.frozen for each in gradient.parameters())


def test_every_product_of_a_posterior_keeps_full_precision():
    def predict(y):
        posterior = gp.condition(KERNEL, X, y)
        draws = posterior.sample(jax.random.key(0), NEW)
        return posterior.mean(NEW), posterior.marginals(NEW), draws

    lines = jax.jit(predict).lower(Y).as_text().splitlines()
    products = [line for line in lines if "dot_general" in line]
    assert len(products) >= 4
    assert all("HIGHEST" in line for line in products)


@pytest.mark.parametrize("function", [gp.log_evidence, gp.condition, gp.fit])
@pytest.mark.parametrize(("y", "noise"), [(Y[:, None], 0.0), (Y[1:], 0.0), (Y, np.ones(3))])
def test_shapes_that_would_broadcast_wrongly_are_refused(function, y, noise):
    with pytest.raises(InputError, match=r"they are \(130,\)"):
        function(KERNEL, X, y, noise)
