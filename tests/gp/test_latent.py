"""The GP-LVM under other kernels, against importance sampling of the dense model."""

import jax
import numpy as np
import pytest
from scipy import stats

import jaxcure
from jaxcure import InputError, gp
from jaxcure.numerics.precision import in_float64

Y = np.array([[0.0, 0.9], [0.1, 0.7], [0.9, 0.2], [1.0, -0.3]])


def se(d, length):
    return np.exp(-((d / length) ** 2) / 2)


def matern(x, d, scale, length):
    return scale**2 * (1 + 3**0.5 * d / length) * np.exp(-(3**0.5) * d / length)


def drifting_cycle(x, d, scale, length, period):
    return (
        scale**2
        * se(d, length)
        * (np.exp(np.cos(2 * np.pi * d / period)) - np.i0(1))
        / (np.e - np.i0(1))
    )


def change(x, d, scale, length, location):
    after = (1 + np.tanh(8 * (x - location[..., 0]))) / 2
    return (1 - after)[:, None] * (1 - after)[..., None] + after[:, None] * after[
        ..., None
    ] * scale**2 * se(d, length)


CASES = {
    "Matern32": matern,
    "SE * Per(lengthscale=fixed(1))": drifting_cycle,
    "CP(C(scale=fixed(1)), SE, steepness=fixed(8))": change,
}


def summaries(x, theta):
    return np.array([*theta, *np.abs(x[:, [0, 0, 2]] - x[:, [1, 3, 3]]).T, x[:, 0], x[:, 3]])


def exact(model, covariance, count=150_000):
    """With the prior 2x on each input, and one proportional to the noise on that."""
    rng = np.random.default_rng(0)
    x, theta = (
        rng.random((count, 4)) ** 0.5,
        rng.uniform(*model.bounds, (count, len(model.names))).T,
    )
    *parameters, noise = theta[..., None, None]
    matrix = covariance(x, np.abs(x[:, None] - x[..., None]), *parameters) + noise**2 * np.eye(4)
    weights = (
        theta[-1]
        * np.exp(-(np.linalg.solve(matrix, Y) * Y).sum(axis=(1, 2)) / 2)
        / np.linalg.det(matrix)
    )
    values, weights = summaries(x, theta), weights / weights.sum()
    return values @ weights, np.sqrt((values - (values @ weights)[:, None]) ** 2 @ weights**2)


@pytest.mark.parametrize("kernel", CASES)
def test_draws_agree_with_the_exact_posterior_and_not_with_a_wrong_one(kernel):
    priors = {
        "log_prior": lambda own: jax.numpy.log(own["noise"]),
        "log_latent_prior": jax.numpy.log,
    }
    model = gp.GPLVM.of(kernel, noise=(0.1, 0.5), size=32, **priors)
    found = gp.draw_chains(model, Y, 8000, chains=1, burn_in=100, thin=1)
    batches = (
        summaries(found.x[0], [each[0] for each in found.parameters.values()])
        .reshape(-1, 40, 200)
        .mean(axis=2)
    )

    def largest_z(covariance):
        means, errors = exact(model, covariance)
        return np.abs(
            (batches.mean(axis=1) - means) / np.hypot(stats.sem(batches, axis=1), errors)
        ).max()

    assert largest_z(CASES[kernel]) < 3.8 < largest_z(lambda *own: 2 * CASES[kernel](*own))
    assert found.mismatch < 0.05 and found.diagnostics["noise"]["r_hat"] < 1.05


@in_float64
def test_the_likelihood_is_the_dense_one_and_a_step_works_under_vmap():
    model, x = gp.GPLVM.of("SE + Lin"), np.linspace(0, 1, 30)
    state, y = gp.Latent(x, (0.8, 0.3, 1.1, 0.4, 0.2)), np.sin(5 * x)
    dense = gp.log_evidence(model.curves.kernel_at(state.theta[:-1]), x, y, noise=0.2)
    assert model.names == ("SE.scale", "SE.lengthscale", "Lin.scale", "Lin.location", "noise")
    assert jax.jit(model.log_posterior)(state, y) == pytest.approx(float(dense), abs=0.01)
    keys = jax.random.split(jax.random.key(0), 3)
    assert jax.eval_shape(
        jax.vmap(model.step, (0, None, None)), keys, model.start(y), y
    ).x.shape == (3, 30)


def test_a_rough_kernel_is_said_to_match_less_well():
    assert gp.GPLVM.of("Matern12").curves.mismatch > 0.01 > gp.GPLVM.of("Matern52").curves.mismatch


def test_cure_takes_a_kernel():
    rng = np.random.default_rng(0)
    x = rng.random(200)
    verdict = jaxcure.cause(
        x,
        x**3 + 0.05 * rng.normal(size=200),
        "cure",
        kernel="Matern32() + Lin()",
        sweeps=600,
        repetitions=2,
    )
    assert verdict.score > 0 and verdict.settings["kernel"] == "Matern32() + Lin()"
    assert "Lin.location" in verdict.cure.diagnostics()["x_given_y"]


@pytest.mark.parametrize(
    ("kernel", "options", "message"),
    [
        ("SE + WN", {}, "no WN"),
        ("SE", {"bounds": {"Per.period": (1, 2)}}, "no free parameter"),
        ("SE", {"bounds": {"SE.scale": (0, 1)}}, "bounds"),
    ],
)
def test_refusals(kernel, options, message):
    with pytest.raises(InputError, match=message):
        gp.GPLVM.of(kernel, **options)


def test_chains_pass_often_between_a_rising_curve_and_a_folded_one():
    rng = np.random.default_rng(0)
    y = rng.random(200) ** 2 + 0.1 * rng.normal(size=200)
    draws = gp.draw_chains(gp.GPLVM.of("SE"), y, 1000, chains=1, burn_in=0, thin=4).x[0]
    is_folded = np.abs(np.corrcoef(draws, y)[-1, :-1]) < 0.5
    assert np.count_nonzero(np.diff(is_folded)) >= 10
