import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
import pytest
import statsmodels.api as sm
from numpyro.infer import MCMC, NUTS

import jaxcure
from jaxcure import InputError, gp
from jaxcure.gp.numpyro import distribution
from jaxcure.kernels import SE, WN

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(rng.uniform(-2, 2, (120, 4)), columns=["heat", "water", "age", "junk"])
TABLE["soil"] = rng.choice(["clay", "sand", "loam"], 120)
NOISE = rng.normal(0, 0.2, 120)


def test_a_line_and_a_cycle_in_time_carry_beyond_the_rows():
    days = np.arange(150)
    table = pd.DataFrame(
        {"date": pd.date_range("2020-01-01", periods=150), "price": np.resize(TABLE["heat"], 150)}
    )
    table.loc[120:, "price"] += 6
    truth = 0.05 * days + np.sin(2 * np.pi * days / 7) - table["price"]
    found = jaxcure.explain(table[:120], truth[:120] + NOISE, effort="quick")
    np.testing.assert_allclose(found.predict(table[120:])["mean"], truth[120:], atol=0.5)


def test_linear_regression_agrees_with_statsmodels():
    inputs = TABLE.drop(columns="soil") * [1, 100, 1, 1] + 5
    y = 3 + 2 * inputs["heat"] - 0.004 * inputs["water"] + NOISE
    ours = jaxcure.explain(inputs, y, language="linear").coefficients()
    theirs = sm.OLS(y, sm.add_constant(inputs[["heat", "water"]])).fit()
    assert list(ours.index) == ["(intercept)", "heat", "water"]
    np.testing.assert_allclose(ours["estimate"], theirs.params, rtol=0.01)
    np.testing.assert_allclose(ours["sd"], theirs.bse, rtol=0.03)


def test_nuts_gives_an_interval_for_a_period():
    x = np.arange(40.0)
    y = np.sin(2 * np.pi * x / 7.3) + NOISE[:40]
    found = jaxcure.explain(x, y, kernel="Cos(period=7.2) + WN", search=False)
    draws = found.sample_parameters(draws=120, warmup=100, chains=1)
    # The Cramér-Rao bound for the frequency of a sinusoid, as a period.
    expected = 7.3**2 / (2 * np.pi) * np.sqrt(24 * 0.2**2 / 40**3)
    assert draws["Cos.period"].mean() == pytest.approx(7.3, abs=3 * expected)
    assert draws["Cos.period"].std() == pytest.approx(expected, rel=0.4)
    assert draws.attrs["r_hat"]["Cos.period"] < 1.1


def test_a_found_kernel_under_a_poisson_likelihood():
    x = np.arange(30.0)
    log_rate = 3 + np.sin(x / 3)
    counts = np.random.default_rng(0).poisson(np.exp(log_rate))
    found = jaxcure.explain(x, np.log(counts), kernel="SE + C + WN", search=False)

    def counts_model():
        latent = numpyro.sample("log_rate", distribution(found.kernel, x))
        numpyro.sample("counts", dist.Poisson(jax.numpy.exp(latent)), obs=counts)

    sampler = MCMC(NUTS(counts_model), num_warmup=100, num_samples=100, progress_bar=False)
    sampler.run(jax.random.key(0))
    assert np.abs(sampler.get_samples()["log_rate"].mean(axis=0) - log_rate).mean() < 0.2


def test_the_distribution_takes_a_batch_of_means_and_a_singular_draw():
    x, means = np.arange(20.0), np.array([[0.0], [3.0]])
    both = distribution(SE(2.0) + WN(), x, means).log_prob(NOISE[:20])
    each = [gp.log_evidence(SE(2.0) + WN(), x, NOISE[:20] - mean) for mean in means]
    np.testing.assert_allclose(both, each, rtol=1e-5)
    assert not np.isfinite(distribution(SE(jax.numpy.array(50.0)), x).log_prob(NOISE[:20]))


def test_the_distribution_takes_traced_parameters_and_knows_float32s_limits():
    x, y = np.arange(20.0), NOISE[:20]
    density = jax.jit(lambda length: distribution(SE(length) + WN(), x).log_prob(y))
    assert density(2.0) == pytest.approx(float(gp.log_evidence(SE(2.0) + WN(), x, y)), rel=1e-5)
    with pytest.raises(InputError, match="float32 cannot resolve"):
        distribution(SE() + WN(), 20_000 + x / 1440)
    with pytest.raises(InputError, match="singular in float32"):
        distribution(SE(50.0), x)
