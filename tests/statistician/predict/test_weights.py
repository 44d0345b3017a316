import numpy as np
import pandas as pd

import jaxcure
from jaxcure import gp
from jaxcure.kernels import SE, WN

T = np.arange(80.0)
NOISE = np.random.default_rng(5).normal(size=80)


def test_left_out_errors_are_those_of_refitting():
    kernel, x, y = gp.OnHost(SE(3.0) + WN(scale=0.5)), T[:12], NOISE[:12]
    errors, spread = gp.condition(kernel, x, y).left_out_errors()
    for row in range(12):
        rest = gp.condition(kernel, np.delete(x, row), np.delete(y, row))
        mean, variance = rest.marginals(x[[row]])
        np.testing.assert_allclose([errors[row], spread[row] ** 2], [y[row] - mean[0], variance[0]])


def test_a_curve_that_has_always_held_is_carried_on():
    curve = 0.01 * (np.arange(96.0) - 25) ** 2
    forecast = jaxcure.explain(T, curve[:80] + 0.3 * NOISE, effort="quick").forecast(16)
    np.testing.assert_allclose(forecast["median"], curve[80:], rtol=0.12)


def test_gaps_and_forecasts_can_be_asked_for_together(model, sales):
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
