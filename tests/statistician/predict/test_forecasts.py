import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure import InputError
from jaxcure.gp.outcomes import IDENTITY
from jaxcure.kernels import SE, WN, C, Per
from jaxcure.statistician.inputs.future import future_points
from jaxcure.statistician.inputs.observations import observe
from jaxcure.statistician.member import Member

T = np.arange(60.0)
NOISE = np.random.default_rng(2).normal(size=60)


def test_forecast_continues_the_truth(model):
    months = np.arange(60, 72)
    forecast = model.forecast("1 year")
    assert list(forecast.index) == list(pd.date_range("2020-01-31", periods=12, freq="ME"))
    np.testing.assert_allclose(
        forecast["median"], 0.5 * months + 6 * np.sin(np.pi * months / 6) - 10, atol=1.75
    )


def test_quantiles_and_mean_are_those_of_the_paths(sales):
    found = jaxcure.explain(sales + 40, effort="quick")
    future = found.future(24)[[0, 23]]
    paths, predicted = found.sample(future, 40_000).to_numpy(), found.predict(future, level=0.8)
    np.testing.assert_allclose(paths.mean(axis=1), predicted["mean"], atol=0.1)
    np.testing.assert_allclose(
        np.quantile(paths, [0.5, 0.1, 0.9], axis=1).T, predicted.iloc[:, 1:], atol=0.2
    )


def test_components_add_up_to_the_best_models_prediction(model):
    future = model.future(5)
    total = sum(component.predict(future)["mean"] for component in model.components)
    mean, _ = model.best.posterior.marginals(model.data.encode(future))
    np.testing.assert_allclose(total, mean + model.best.offset)


def test_counts_are_never_forecast_negative():
    counts = np.random.default_rng(0).poisson(np.linspace(9, 0.1, 60))
    assert jaxcure.explain(T, counts, effort="quick").forecast(30).to_numpy().min() == 0
    assert (
        jaxcure.explain(T, counts, effort="quick", nonnegative=False).forecast(30)["lower"].min()
        < 0
    )


def test_gross_outliers_are_listed_and_do_not_bend_the_fit(sales):
    spoilt = sales.copy()
    spoilt.iloc[[17, 40]] += [60, -45]
    found = jaxcure.explain(spoilt, effort="quick")
    model = jaxcure.explain(sales.drop(sales.index[[17, 40]]), effort="quick")
    assert list(found.outliers["month"]) == list(sales.index[[17, 40]])
    assert [c.kind for c in found.components] == [c.kind for c in model.components]
    np.testing.assert_allclose(found.forecast(12)["mean"], model.forecast(12)["mean"], atol=0.5)


def test_recurring_spikes_are_structure(sales):
    spiky = pd.Series(NOISE + 30 * (sales.index.month == 11), sales.index)
    found = jaxcure.explain(spiky, effort="quick")
    assert found.outliers.empty
    assert found.forecast(12)["median"].iloc[10] == pytest.approx(30, abs=3)


def test_a_late_jump_widens_the_intervals_until_it_is_settled():
    found = jaxcure.explain(T, NOISE + 20 * (T >= 58), effort="quick")
    first = found.forecast(1).iloc[0]
    assert first["lower"] < 2 < 18 < first["median"] < first["upper"]
    assert any("new level" in note for note in found.notes)
    passed = found.update(np.arange(60.0, 64), np.zeros(4))
    assert passed.jump is None
    assert passed.forecast(1)["median"].iloc[0] == pytest.approx(0, abs=1)
    lasted = found.update(np.arange(60.0, 68), 20 + NOISE[:8])
    assert lasted.forecast(1)["median"].iloc[0] == pytest.approx(20, abs=2)


def test_a_saved_model_predicts_identically_and_takes_new_rows(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded = jaxcure.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.forecast(6), model.forecast(6), check_exact=True)
    assert loaded.to_dict() == model.to_dict()
    updated = loaded.update(loaded.forecast(2)["median"] + 1)
    assert (updated.rows_used, updated.kernel) == (62, model.kernel)
    assert updated.forecast(1).index[0] == pd.Timestamp("2020-03-31")


def test_a_model_of_format_1_still_opens():
    loaded = jaxcure.load(Path(__file__).parents[2] / "released/4925df0/model.json")
    assert loaded.components[1].period == pytest.approx(365.2425)
    as_released = [25.597052109663, 25.640912365759, 22.867867235579, 28.068976520685]
    np.testing.assert_allclose(loaded.forecast(3).loc["2020-03-31"], as_released)


def test_a_model_of_format_2_still_opens():
    loaded = jaxcure.load(Path(__file__).parents[2] / "released/2a95718/short.json")
    assert len(loaded.predictors) > 8
    assert loaded.forecast(1)["median"]["2020-01-31"] == pytest.approx(20, abs=1.5)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace("365.2425", "366.2425"), "checksum"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "newer"),
        (lambda text: "[1, 2]", "not a saved jaxcure model"),
    ],
)
def test_a_bad_model_file_is_refused(model, tmp_path, spoil, cause):
    model.save(path := tmp_path / "model.json")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=cause):
        jaxcure.load(path)


def test_backtest_beats_the_seasonal_naive_forecast_on_a_trend(model, sales):
    result = jaxcure.backtest(model, 6, origins=2)
    assert list(result.table["actual"]) == list(sales[-12:])
    assert list(result.table["naive"]) == list(sales[-24:-12])
    assert result.error < result.naive_error / 2


@pytest.mark.parametrize(
    "calendar",
    [
        pd.date_range("2001-01-01", periods=70, freq=rule, tz=zone)
        for rule, zone in [
            ("ME", None),
            ("QS", None),
            ("YE", None),
            ("BME", None),
            ("B", None),
            ("W", None),
            ("5min", None),
            ("2D", "Europe/Berlin"),
            ("31h", "Europe/Berlin"),
            ("100ms", None),
        ]
    ]
    + [pd.date_range("1500-01-15", periods=70, freq=pd.DateOffset(months=1), unit="s")]
    + [pd.Index(1990 + np.arange(70) / 4)],
    ids=lambda index: str(getattr(index, "freqstr", "numbers")),
)
def test_the_future_keeps_to_the_calendar(calendar):
    past = calendar[:60].delete(5)
    assert list(future_points(observe(past, T[:59]), 10)) == list(calendar[60:])


@pytest.mark.parametrize("horizon", [0, -3, 2.5, "soon", "5m", 10**7, "1 day", "9000 years"])
def test_a_bad_horizon_is_refused(model, horizon):
    with pytest.raises(InputError, match="horizon"):
        model.forecast(horizon)


def test_a_long_series_is_predicted_from_nearby_and_distant_rows():
    x = np.arange(6000.0)
    truth = np.sin(2 * np.pi * x / 7) + np.sin(2 * np.pi * x / 1000)
    seen = (x < 5500) & (x % 2500 != 7)
    y = truth + np.random.default_rng(0).normal(0, 0.2, 6000)
    kernel = Per(7.0, 2.0) + Per(1000.0, 2.0) + SE(50.0, scale=0.01) + WN(scale=0.2)
    member = Member(observe(x[seen], y[seen]), kernel, IDENTITY, None)
    mean, _ = member.posterior.marginals(x[~seen, None])
    assert member.posterior.name == "vecchia"
    np.testing.assert_allclose(mean, truth[~seen], atol=0.12)


def test_a_zero_that_is_an_outlier_does_not_rule_out_the_log_scale():
    months = np.arange(72.0)
    truth = 100 * np.exp(0.02 * months + 0.15 * np.sin(2 * np.pi * months / 12))
    y = truth[:60] * np.exp(0.01 * NOISE)
    y[40] = 0
    found = jaxcure.explain(T, y, effort="quick")
    assert (found.transform, found.outliers["y"].tolist()) == ("log", [0])
    np.testing.assert_allclose(found.forecast(12)["median"], truth[60:], rtol=0.03)
    assert found.update([60.0], truth[[60]]).transform == "log"


@pytest.mark.parametrize("own", [{"atoms": [C]}, {"kernel": "C + WN", "search": False}])
def test_a_backtest_keeps_to_the_models_own_atoms_and_kernel(own, tmp_path):
    jaxcure.explain(T, T + NOISE, effort="quick", **own).save(tmp_path / "flat.json")
    tested = jaxcure.backtest(jaxcure.load(tmp_path / "flat.json"), 6, origins=1)
    earlier = jaxcure.explain(T[:54], (T + NOISE)[:54], effort="quick", **own)
    np.testing.assert_allclose(tested.table["median"], earlier.forecast(6)["median"])


def test_paths_through_the_past_agree_with_its_predictions():
    found = jaxcure.explain(T, NOISE.cumsum() + 10 * np.sin(T / 4), effort="quick")
    points = [20.5, 70.0]
    paths, predicted = found.sample(points, 40_000), found.predict(points, level=0.8)
    ends = np.quantile(paths.iloc[0], [0.5, 0.1, 0.9])
    np.testing.assert_allclose(ends, predicted.iloc[0, 1:], atol=0.02 * np.ptp(ends))
