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


@pytest.fixture(scope="module")
def crop():
    y = (
        TABLE["heat"] * TABLE["water"]
        - 2 * np.tanh(TABLE["age"])
        + 3 * (TABLE["soil"] == "loam")
        + NOISE
    )
    gappy = TABLE.assign(junk=TABLE["junk"].mask(TABLE.index < 10))
    return jaxcure.explain(gappy, y.rename("crop"))


def test_effects_interactions_and_irrelevant_inputs(crop):
    texts = {component.inputs: component.text for component in crop.components}
    assert set(texts) == {(), (0, 1), (2,), (4,)}
    assert "interaction of heat and water" in texts[0, 1]
    assert "crop tends to fall with age" in texts[2,]
    assert "higher for loam" in texts[4,]
    assert any("No association with junk" in note for note in crop.notes)
    assert crop.rows_used == 120


def test_an_interaction_says_which_way_its_inputs_go():
    y = np.exp(0.5 * TABLE["heat"]) * (3 - TABLE["water"]) + NOISE
    found = jaxcure.explain(TABLE, y, effort="quick", transform="identity")
    text = next(part.text for part in found.components if part.inputs == (0, 1))
    assert "rise with heat" in text
    assert "fall with water" in text


def test_missing_cells_of_an_input_that_matters_are_doubt_and_not_noise():
    y = 2 * TABLE["heat"] + np.sin(TABLE["water"]) + NOISE
    gappy = TABLE.assign(heat=TABLE["heat"].mask(TABLE.index < 15))
    found = jaxcure.explain(gappy, y, effort="quick")
    assert {part.inputs for part in found.components} == {(), (0,), (1,)}
    assert any("15 of heat" in note for note in found.notes)
    predicted = found.predict(gappy)
    spread = (predicted["upper"] - predicted["lower"]) / 3.92
    assert spread[15:].median() == pytest.approx(0.2, rel=0.25)
    assert spread[:15].median() == pytest.approx(2 * TABLE["heat"].std(), rel=0.25)
    assert found.sample(gappy[:1], 2000).std(axis=1).item() == pytest.approx(spread[0], rel=0.1)


def test_a_line_and_a_cycle_in_time_carry_beyond_the_rows():
    days = np.arange(150)
    table = pd.DataFrame(
        {"date": pd.date_range("2020-01-01", periods=150), "price": np.resize(TABLE["heat"], 150)}
    )
    table.loc[120:, "price"] += 6
    truth = 0.05 * days + np.sin(2 * np.pi * days / 7) - table["price"]
    found = jaxcure.explain(table[:120], truth[:120] + NOISE, effort="quick")
    np.testing.assert_allclose(found.predict(table[120:])["mean"], truth[120:], atol=0.5)


def test_new_rows_are_matched_by_name(crop, tmp_path):
    crop.save(tmp_path / "crop.json")
    loaded, new = jaxcure.load(tmp_path / "crop.json"), TABLE[:5]
    pd.testing.assert_frame_equal(
        loaded.predict(new[new.columns[::-1]].assign(extra=1)), crop.predict(new)
    )
    with pytest.raises(InputError, match="'age'"):
        crop.predict(new.drop(columns="age"))


def test_an_unseen_category_gets_a_wide_interval(crop):
    known, unseen = (
        crop.predict(TABLE[:1].assign(soil=soil)).iloc[0] for soil in ("clay", "chalk")
    )
    assert unseen["upper"] - unseen["lower"] > 3 * (known["upper"] - known["lower"])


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


def test_the_distribution_takes_traced_parameters_and_knows_float32s_limits():
    x, y = np.arange(20.0), NOISE[:20]
    density = jax.jit(lambda length: distribution(SE(length) + WN(), x).log_prob(y))
    assert density(2.0) == pytest.approx(float(gp.log_evidence(SE(2.0) + WN(), x, y)), rel=1e-5)
    with pytest.raises(InputError, match="float32 cannot resolve"):
        distribution(SE() + WN(), 20_000 + x / 1440)
    with pytest.raises(InputError, match="singular in float32"):
        distribution(SE(50.0), x)
