import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import jaxcure
from jaxcure import InputError
from jaxcure.data.choosing.select import select_series
from jaxcure.statistician.tables.view import View

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(rng.uniform(-2, 2, (120, 4)), columns=["heat", "water", "age", "junk"])
TABLE["soil"] = rng.choice(["clay", "sand", "loam"], 120)
NOISE = np.random.default_rng(1).normal(0, 0.2, 120)


@pytest.fixture(scope="module")
def crop():
    y = (
        TABLE["heat"] * TABLE["water"]
        - 2 * np.tanh(2 * TABLE["age"])
        + 3 * (TABLE["soil"] == "loam")
        + NOISE
    )
    return jaxcure.explain(
        TABLE.assign(junk=TABLE["junk"].mask(TABLE.index < 10)), y.rename("crop")
    )


def test_effects_interactions_and_irrelevant_inputs(crop):
    texts = {component.inputs: component.text for component in crop.components}
    assert {inputs for inputs in texts if len(inputs) > 1} == {(0, 1)}
    assert (
        "An interaction of" in texts[0, 1]
        and "rises by" in texts[0, 1]
        and "falls by" in texts[0, 1]
    )
    assert "crop tends to fall with age, mostly between" in texts[2,]
    assert "highest for loam" in texts[4,]
    assert any("No clear link with junk" in note for note in crop.notes)
    assert crop.rows_used == 120


def test_the_baselines_in_a_report_are_scored_on_random_folds(crop):
    scores = {each.name: each.measures["R²"] for each in View(crop).scores()}
    assert -0.04 < scores["The average alone"] < 0 < scores["Linear regression"]


def test_components_add_up_to_the_fit(crop):
    total = sum(each.predict(TABLE)["mean"] for each in crop.components)
    np.testing.assert_allclose(total, crop.predict(TABLE)["mean"], atol=0.25)


def test_effects_agree_with_least_squares_also_where_weak():
    x = TABLE.assign(flag=1.0 * (TABLE["soil"] == "clay")).drop(columns="soil")
    y = 2 * x["heat"] + 0.03 * x["water"] + 0.5 * x["flag"] + NOISE
    ours = jaxcure.explain(x, y).effects().set_index("input")
    theirs, moves = sm.OLS(y, sm.add_constant(x)).fit(), (ours["high"] - ours["low"]).astype(float)
    np.testing.assert_allclose(ours["low"].astype(float), x.quantile(0.1))
    np.testing.assert_allclose(ours["effect"], theirs.params[1:] * moves, atol=0.03)
    np.testing.assert_allclose(
        ours["upper"] - ours["lower"], 3.92 * theirs.bse[1:] * moves, rtol=0.3
    )


def test_a_weak_effect_is_not_denied_and_can_be_kept():
    y = TABLE["heat"] + 0.15 * TABLE["age"] + 5 * NOISE
    plain, kept = (jaxcure.explain(TABLE, y, keep=keep) for keep in ((), "junk"))
    assert not any("no link with" in note and "age" in note for note in plain.notes)
    assert any("cannot be ruled out" in note for note in plain.notes)
    assert [(3,) in {each.inputs for each in model.components} for model in (plain, kept)] == [
        False,
        True,
    ]


def test_an_input_that_others_determine_does_not_hide_their_effects():
    x = TABLE[["heat", "water"]].assign(both=TABLE["heat"] + TABLE["water"])
    model = jaxcure.explain(x, 2 * x["heat"] - x["water"] + NOISE)
    assert sum("tends to" in each.text for each in model.components) == 2
    assert any("can be worked out from" in note for note in model.notes)


def test_ids_and_copies_of_y_are_named():
    y = TABLE["heat"] + NOISE
    x = TABLE.assign(
        name=[f"p{i}" for i in range(120)], plot_id=np.argsort(np.argsort(y)), twin=1.8 * y + 32
    )
    notes = " ".join(jaxcure.explain(x, y.rename("crop"), effort="quick").notes)
    assert "names each row: name and plot_id" in notes
    assert "twin looks like a copy of crop" in notes


def test_a_dose_response_curve_is_smooth_and_levels_off():
    dose = pd.Series(np.repeat(12.5 / 2.0 ** np.arange(8), 2), name="conc")
    model = jaxcure.explain(dose, 2.3 * dose / (4 + dose) + 0.05 * NOISE[:16])
    between = model.predict([9.0]).iloc[0]
    assert "tends to rise with conc, levelling off" in model.components[0].text
    assert 1.4 < between["lower"] < 2.3 * 9 / 13 < between["upper"] < 1.75
    assert model.predict([25.0])["median"].item() < 2.7


def test_months_and_days_without_a_year_are_a_table():
    days = pd.date_range("2021-05-01", periods=120)
    table = TABLE[["heat", "water"]].assign(Ozone=NOISE, Month=days.month, Day=days.day)
    [chosen] = select_series(table, y="Ozone")
    assert list(chosen.x) == ["heat", "water", "Month", "Day"]


def test_a_date_that_repeats_brings_its_cycles():
    dates = pd.Series(np.repeat(pd.date_range("2021-03-01", periods=40), 3), name="date")
    model = jaxcure.explain(
        TABLE[["heat"]].assign(date=dates), TABLE["heat"] + 2 * (dates.dt.day_of_week == 5) + NOISE
    )
    assert any(
        "weekly cycle: it tends to be highest on Saturdays" in each.text
        for each in model.components
    )


def test_missing_cells_of_an_input_that_matters_are_doubt_and_not_noise():
    y = 2 * TABLE["heat"] + np.sin(TABLE["water"]) + NOISE
    gappy = TABLE.assign(heat=TABLE["heat"].mask(TABLE.index < 15))
    for fitted_to in (gappy, TABLE):
        found = jaxcure.explain(fitted_to, y, effort="quick")
        assert {part.inputs for part in found.components} == {(), (0,), (1,)}
        assert any("15 of heat" in note for note in found.notes) == (fitted_to is gappy)
        predicted = found.predict(gappy)
        spread = (predicted["upper"] - predicted["lower"]) / 3.92
        assert spread[15:].median() == pytest.approx(0.2, rel=0.25)
        assert spread[:15].median() == pytest.approx(2 * TABLE["heat"].std(), rel=0.3)
        assert found.sample(gappy[:1], 2000).std(axis=1).item() == pytest.approx(
            spread[0], rel=0.15
        )


def test_a_slipped_decimal_point_is_left_out():
    y = 5 + TABLE["heat"] + NOISE
    model = jaxcure.explain(TABLE, y.mask(y.index == 7, 100 * y), effort="quick")
    assert model.outliers.iloc[:, -1].tolist() == [100 * y[7]]
    assert (model.predict(TABLE)["mean"] - y).abs().max() < 0.7


def test_new_rows_are_matched_by_name_and_a_copy_is_whole(crop, tmp_path):
    crop.save(tmp_path / "crop.json")
    for copy in (jaxcure.load(tmp_path / "crop.json"), pickle.loads(pickle.dumps(crop))):
        new = TABLE[:5]
        pd.testing.assert_frame_equal(
            copy.predict(new[new.columns[::-1]].assign(extra=1)), crop.predict(new)
        )
        assert str(copy) == str(crop)
    assert json.loads(json.dumps(crop.to_dict(), allow_nan=False))["effects"][0]["input"] == "heat"
    with pytest.raises(InputError, match="'age'"):
        crop.predict(new.drop(columns="age"))


def test_an_unseen_category_gets_a_wide_interval(crop):
    known, unseen = (
        crop.predict(TABLE[:1].assign(soil=soil)).iloc[0] for soil in ("clay", "chalk")
    )
    assert unseen["upper"] - unseen["lower"] > 3 * (known["upper"] - known["lower"])


def test_units_and_the_order_of_rows_change_nothing():
    x, y = TABLE.drop(columns="soil"), np.sin(TABLE["heat"]) * TABLE["water"] + NOISE
    plain = jaxcure.explain(x, y, effort="quick").predict(x)
    other = jaxcure.explain(1e6 * x[::-1] + 3, 1e-5 * y[::-1], effort="quick").predict(1e6 * x + 3)
    np.testing.assert_allclose(1e5 * other, plain, atol=0.02)
