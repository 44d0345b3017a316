import holidays
import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter

import jaxcure
from jaxcure import InputError
from tests.statistician.forecasting.series import dated


def demand(rng, days=400, start="2021-02-01"):
    """A curved effect of heat, some of yesterday's, a flag and a category. `junk` plays no part."""
    table = pd.DataFrame({"date": pd.date_range(start, periods=days)})
    table["heat"] = 20 + 6 * np.sin(np.arange(days) / 40) + rng.normal(0, 4, days)
    table["offer"], table["junk"] = (rng.random(days) < 0.2) * 1.0, rng.normal(size=days)
    table["shift"] = rng.choice(["early", "late", "none"], days)
    truth = 200 + 0.3 * (table["heat"] - 18) ** 2 + 0.8 * table["heat"].shift(fill_value=20)
    truth += 15 * table["offer"] + table["shift"].map({"early": 6, "late": 0, "none": -9})
    truth += 8 * np.sin(2 * np.pi * np.arange(days) / 7)
    return table.assign(y=truth + rng.normal(0, 2, days)), truth


DRIVERS = ["date", "heat", "offer", "shift", "junk"]


def test_drivers_curved_and_lagged_are_forecast_to_within_the_noise(rng):
    table, truth = demand(rng)
    past = table[:372].copy()
    past.loc[::25, "heat"] = np.nan
    found = jaxcure.forecast(past, future=table[372:][DRIVERS])
    assert np.abs(found["median"] - truth[372:].to_numpy()).mean() < 1.6
    assert (
        table["y"][372:].reset_index(drop=True).between(found["lower"], found["upper"]).mean()
        > 0.85
    )


def test_an_effect_carries_on_beyond_the_range_seen(rng):
    table, _ = demand(rng)
    hottest = table["heat"].max()
    future = pd.concat([table[-1:][DRIVERS].assign(heat=hottest + more) for more in (0, 3, 100)])
    at_most, beyond, far = (
        jaxcure.forecast(table[:-1], future=future[i : i + 1])["median"][0] for i in range(3)
    )
    assert beyond - at_most == pytest.approx(0.3 * 3 * (2 * (hottest - 18) + 3), rel=0.25)
    assert beyond < far < at_most + 100 * (beyond - at_most)


def test_drivers_that_do_not_help_do_no_harm(rng):
    series = dated(50 + rng.normal(size=214).cumsum(), "D", start="2021-02-01").reset_index()
    table = series.join(pd.DataFrame(rng.normal(size=(214, 10))).add_prefix("junk"))
    plain = jaxcure.forecast(series[:200], 14)
    found = jaxcure.forecast(table[:200], future=table[200:].drop(columns="y"))
    assert (
        np.abs(found["median"] - plain["median"]) < 0.1 * (plain["upper"] - plain["lower"])
    ).all()


def test_a_slope_that_follows_a_flag_is_found(rng):
    table = pd.DataFrame({"date": pd.date_range("2021-02-01", periods=220)})
    table["price"], table["offer"] = rng.normal(size=220), (rng.random(220) < 0.5) * 1.0
    truth = 100 - table["price"] * (2 + 6 * table["offer"]) + 5 * table["offer"]
    found = jaxcure.forecast(table.assign(y=truth + rng.normal(size=220))[:200], future=table[200:])
    np.testing.assert_allclose(found["median"], truth[200:], atol=1.2)


def test_a_driver_without_a_future_is_named_or_else_forecast_with_its_doubt(rng):
    table, _ = demand(rng, 200)
    with pytest.raises(InputError, match=r"no future values of 'heat'.*forecast_drivers"):
        jaxcure.forecast(
            table[:193], x=DRIVERS, future=table[193:][["date", "offer", "shift", "junk"]]
        )
    known = jaxcure.forecast(table[:193], future=table[193:][DRIVERS])
    guessed = jaxcure.forecast(table[:193], 7, x=DRIVERS, forecast_drivers=True)
    assert (guessed["upper"] - guessed["lower"] > 3 * (known["upper"] - known["lower"])).all()


def test_each_holiday_and_the_day_after_have_their_own_effect(rng):
    days, named = pd.date_range("2018-01-01", "2022-12-05"), holidays.US(years=range(2018, 2023))
    sizes = {"Thanksgiving Day": -60, "Labor Day": -30, "Memorial Day": -30, "Columbus Day": -8}
    effect = pd.Series([sizes.get(named.get(day), 0) for day in days], days)
    truth = 200 + effect + 0.5 * effect.shift(fill_value=0) * (days.month == 11)
    found = jaxcure.forecast((truth + rng.normal(0, 3, len(days)))[:-100], 100, holidays="US")
    np.testing.assert_allclose(found["median"], truth[-100:], atol=7)


def test_months_count_the_users_own_days_inside_them(rng):
    fairs = pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.choice(2190, 60, replace=False), "D")
    months = pd.date_range("2015-01-31", periods=72, freq="ME")
    truth = 100 + 10 * np.array([(fairs.to_period("M") == m).sum() for m in months.to_period("M")])
    series = pd.Series(truth + rng.normal(size=72), months)
    found = jaxcure.forecast(series[:60], 12, holidays={"fair": fairs})
    np.testing.assert_allclose(found["median"], truth[60:], atol=2)


def test_easter_is_found_in_monthly_rows(rng):
    months = pd.date_range("2006-01-01", "2017-12-01", freq="MS")
    truth = (
        500
        + 50 * np.sin(months.month / 2)
        + 90 * np.array([easter(m.year).month == m.month for m in months])
    )
    series = pd.Series(truth + rng.normal(0, 8, len(months)), months)
    np.testing.assert_allclose(jaxcure.forecast(series[:120], 24)["median"], truth[120:], atol=16)


@pytest.mark.parametrize(
    ("step", "rows", "is_special"),
    [
        ("D", 730, lambda d: d.is_month_start | d.is_month_end),
        ("D", 1150, lambda d: (d.month == 3) & (d.day == 17)),
        ("D", 1400, lambda d: (d.month == 11) & (d.day_of_week == 3) & d.day.isin(range(22, 29))),
        (
            "W",
            300,
            lambda d: (
                ((d + pd.Timedelta(days=6)).strftime("%m%d") >= "1031")
                & (d.strftime("%m%d") <= "1031")
            ),
        ),
    ],
    ids=["turn of the month", "fixed date", "fourth Thursday", "the week of a date"],
)
def test_days_of_the_calendar_are_found_unasked(rng, step, rows, is_special):
    dates = pd.date_range("2021-01-01", periods=rows + 60, freq=step)
    truth = 1000 + 500 * is_special(dates)
    found = jaxcure.forecast(pd.Series(truth + rng.normal(0, 30, len(dates)), dates)[:rows], 60)
    assert truth[rows:].max() == 1500
    np.testing.assert_allclose(found["median"], truth[rows:], atol=90)


@pytest.mark.parametrize("end", ["2024-03-30", "2024-04-06", "2024-10-26", "2024-10-29"])
def test_a_daily_peak_keeps_to_the_local_clock(rng, end):
    hours = pd.date_range(end=end, periods=340, freq="h", tz="Europe/Amsterdam")
    y = 20 + 80 * np.exp(-(((hours.hour - 18) / 2) ** 2)) + rng.normal(size=340)
    found = jaxcure.forecast(pd.Series(y, hours.tz_convert("UTC")), 60, zone="Europe/Amsterdam")
    assert list(found["x"]) == list(pd.date_range(hours[-1], periods=61, freq="h")[1:])
    assert set(found["x"][found["median"] > 90].dt.hour) == {18}


def test_a_file_whose_offsets_change_keeps_its_local_dates(rng, tmp_path):
    months = pd.date_range("2020-01-01", periods=30, freq="MS", tz="Europe/Berlin")
    pd.DataFrame({"month": months, "y": rng.normal(size=30)}).to_csv(
        tmp_path / "a.csv", index=False
    )
    found = jaxcure.forecast(jaxcure.read_table(tmp_path / "a.csv"), 1)
    assert found["month"][0].isoformat() == "2022-07-01T00:00:00+02:00"


def test_the_thirtieth_goes_on_by_months_and_years_stay_whole(rng):
    dates = [pd.Timestamp("2017-01-30") + pd.DateOffset(months=n) for n in range(39)]
    assert list(jaxcure.forecast(pd.Series(rng.normal(size=36), dates[:36]), 3)["x"]) == dates[36:]
    yearly = jaxcure.forecast({"year": np.arange(1990.0, 2020), "y": rng.normal(size=30)}, 2)
    assert yearly["year"].astype(str).tolist() == ["2020", "2021"]


def test_a_series_with_drivers_is_described_saved_updated_tested_and_reported(rng, tmp_path):
    table, _ = demand(rng, 64)
    model = jaxcure.explain(table[:56][DRIVERS[::-1]], table["y"][:56], effort="quick")
    future = table[56:][DRIVERS]
    assert [effect.name for effect in model.known_effects][:1] == ["heat"]
    assert "higher where offer is 1" in str(model)
    assert any(round(part.period or 0) == 7 for part in model.components)
    np.testing.assert_allclose(model.predict(table[:56])["median"], table["y"][:56], atol=8)

    model.save(tmp_path / "model.json")
    loaded = jaxcure.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(future), model.predict(future))
    assert loaded.update(future, table["y"][56:]).rows_used == 64
    tested = jaxcure.backtest(model, 7, origins=1)
    assert tested.error < tested.naive_error / 2
    page = jaxcure.report.render_report(model, future=future)
    order = [
        "the forecast is",
        "Share of the total",
        "How would it have done",
        "What is left without",
    ]
    assert sorted(order, key=page.index) == order
