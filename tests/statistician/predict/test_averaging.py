import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jaxcure
from jaxcure import gp
from jaxcure.gp.outcomes import IDENTITY
from jaxcure.kernels import SE, WN, C
from jaxcure.statistician.inputs.observations import observe
from jaxcure.statistician.member import Member
from jaxcure.statistician.predict.everyday import everyday_models

T = np.arange(80.0)
NOISE = np.random.default_rng(5).normal(size=80)


def everyday_forecast(x, y, x_new):
    best = Member(observe(x, y), C() + WN(), IDENTITY, 0.0)
    members = everyday_models(best, [IDENTITY], seed=0).members
    return sum(m.weight * (m.posterior.marginals(x_new[:, None])[0] + m.offset) for m in members)


def test_left_out_errors_are_those_of_refitting():
    kernel, x, y = gp.OnHost(SE(3.0) + WN(scale=0.5)), T[:12], NOISE[:12]
    errors, spread = gp.condition(kernel, x, y).left_out_errors()
    for row in range(12):
        rest = gp.condition(kernel, np.delete(x, row), np.delete(y, row))
        mean, variance = rest.marginals(x[[row]])
        np.testing.assert_allclose([errors[row], spread[row] ** 2], [y[row] - mean[0], variance[0]])


def test_errors_ahead_are_those_of_refitting():
    kernel, x, y = gp.OnHost(SE(3.0) + WN(scale=0.5)), T[:12], NOISE[:12]
    expected = [
        y[t] - gp.condition(kernel, x[: t - 2], y[: t - 2]).mean(x[[t]])[0] for t in (3, 11)
    ]
    np.testing.assert_allclose(gp.condition(kernel, x, y).errors_ahead(3)[[3, 11]], expected)


@given(st.floats(1e-3, 1e4), st.floats(-1e3, 1e3), st.sampled_from([0.25, 1.0, 64.0]))
def test_everyday_forecasts_do_not_depend_on_units(scale, shift, step):
    y, ahead = NOISE[:30].cumsum(), np.array([30.0, 40.0])
    converted = everyday_forecast(step * T[:30], scale * y + shift, step * ahead)
    np.testing.assert_allclose(
        (converted - shift) / scale, everyday_forecast(T[:30], y, ahead), atol=1e-4
    )


def test_everyday_models_tell_a_walk_from_a_noisy_line():
    ahead, walk = np.array([80.0, 90.0]), NOISE.cumsum()
    np.testing.assert_allclose(everyday_forecast(T, T + NOISE, ahead), ahead, atol=0.8)
    assert everyday_forecast(T, walk, ahead)[0] == pytest.approx(walk[-1], abs=0.7)


def test_everyday_models_stand_aside_for_an_exact_law():
    law = np.sin(T / 5) * np.cos(T / 13)
    found = jaxcure.explain(T[:77], law[:77] + 1e-4 * NOISE[:77], effort="quick")
    assert not any(member.is_everyday for member in found.predictors)
    np.testing.assert_allclose(found.forecast(3)["median"], law[77:], atol=0.01)


def test_a_curve_that_has_always_held_is_carried_on():
    curve = 0.01 * (np.arange(96.0) - 25) ** 2
    forecast = jaxcure.explain(T, curve[:80] + 0.3 * NOISE, effort="quick").forecast(16)
    np.testing.assert_allclose(forecast["median"], curve[80:], rtol=0.12)


def test_gaps_and_forecasts_can_be_asked_for_together(model, sales):
    assert any(member.is_everyday for member in model.predictors)
    assert sum(member.weight for member in model.predictors) == pytest.approx(1)
    inside, ahead = sales.index[[3]], model.future(2)
    apart = pd.concat([model.predict(inside), model.predict(ahead)])
    np.testing.assert_allclose(model.predict(inside.append(ahead)), apart)


def test_a_passing_slope_is_not_carried_far():
    wave = 10 * np.sin(T / 9) + 6 * np.sin(T / 3.7 + 1) * (T / 80)
    forecast = jaxcure.explain(T, wave + NOISE, effort="quick").forecast(40)
    assert forecast["median"].abs().max() < 2 * np.abs(wave).max()


def test_a_tables_intervals_follow_its_uneven_noise():
    x = np.random.default_rng(1).uniform(0, 1, (120, 4))
    y = 3 * x[:, 0] + (0.05 + x[:, 1]) * np.random.default_rng(2).normal(size=120)
    found = jaxcure.explain(x, y, effort="quick")
    quiet, noisy = found.predict([[0.5, 0.1, 0.5, 0.5], [0.5, 0.9, 0.5, 0.5]]).itertuples()
    assert noisy.upper - noisy.lower > 3 * (quiet.upper - quiet.lower)


def test_a_table_drops_a_wild_value_but_keeps_a_steep_corner():
    x = np.random.default_rng(3).uniform(0, 1, (120, 4))
    y = np.exp(3 * x[:, 0] * x[:, 1]) + np.random.default_rng(4).normal(0, 0.05, 120)
    y[7] = -60
    assert jaxcure.explain(x, y, effort="quick").outliers.iloc[:, -1].tolist() == [-60]
