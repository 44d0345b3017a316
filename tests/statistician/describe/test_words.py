"""What a series' description says. All have 60 rows, so that they share one compiled search."""

import re

import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.kernels import RW, SE, WN, C, Lin, Matern12, Per
from jaxcure.kernels.changes import After, Before
from tests.report.models import model_of

T = np.arange(60.0)
YEARS = pd.Series(1871 + T, name="year")
MONTHS = pd.Series(pd.date_range("2015-01-01", periods=60, freq="MS"), name="month")
NOISE = np.random.default_rng(2).normal(size=60)


def told(x, y, kernel, transform="identity", **settings):
    return model_of(x, y, kernel, transform).with_settings(search=True, **settings)


def test_a_drop_is_told_forwards_with_its_probability_and_dates(tmp_path):
    model = jaxcure.explain(YEARS, 1100 - 250 * (T > 27) + 110 * NOISE, effort="quick")
    event = model.components[0]
    assert re.match(
        r"y dropped by about 2\d0 around 189\d, from 1,\d+ to 8\d+\. .*probability", event.text
    )
    [(earliest, latest)] = event.change_intervals
    assert earliest <= 1898.5 <= latest and event.agreement > 0.6
    model.save(tmp_path / "model.json")
    assert str(jaxcure.load(tmp_path / "model.json")) == str(model)


def test_a_jump_in_a_walk_is_one_event_beside_an_unpredictable_walk():
    model = jaxcure.explain(YEARS, NOISE.cumsum() + 14 * (T > 35), effort="quick")
    assert [place for each in model.components for place in each.changes] == [1906.5]
    assert "jumped by about 1" in str(model) and "no clear drift" in " ".join(str(model).split())


def test_several_walks_and_a_trifling_cycle_are_one_random_walk():
    kernel = (
        RW(origin=1900.0, scale=0.7)
        + Matern12(80.0, scale=3.0)
        + Per(7.0, scale=0.02)
        + C()
        + WN(scale=0.1)
    )
    parts = told(YEARS, NOISE.cumsum(), kernel).components
    assert [each.kind for each in parts] == ["variation", "level", "noise"]
    assert parts[0].text.startswith("A random walk: it wanders unpredictably")


def test_a_rise_has_the_size_that_the_data_shows():
    y = 90 * (1 - np.exp(-T / 12)) + NOISE
    text = (
        told(YEARS, y, Lin(1900.0) + SE(20.0, scale=30.0) + C(scale=80.0) + WN()).components[0].text
    )
    start, end = map(
        float, re.search(r"levels off: from (\S+) in 1871 to (\S+) in 1930", text).groups()
    )
    assert end - start == pytest.approx(89, abs=4)


def test_a_cycle_seen_under_twice_is_doubted():
    model = told(
        MONTHS[:21], 5 * np.cos(T[:21] * np.pi / 6) + NOISE[:21], Per(365.2425, scale=4.0) + WN()
    )
    assert "covers it only 1.7 times, too few to be sure" in model.components[0].text


def test_large_ratios_are_times_and_the_papers_preset_keeps_its_words():
    y, kernel = (
        np.exp(1.5 * np.cos(T * np.pi / 6) + 0.02 * NOISE),
        Per(365.2425, 3.0) + C() + WN(scale=0.02),
    )
    plain, paper = (
        told(MONTHS, y, kernel, "log", preset=preset) for preset in ("default", "paper")
    )
    assert (
        "highest in January and lowest in July. Its peaks are about 20 times"
        in plain.components[0].text
    )
    assert "period of 1.0 years" in paper.components[0].text


def test_the_noise_of_counts_follows_their_level_and_has_no_regimes():
    rate = 5 + 60 * np.exp(-(((T - 30) / 8) ** 2))
    gates = After(1892.0, 5.0) * Before(1910.0, 5.0)
    model = told(
        YEARS,
        np.random.default_rng(0).poisson(rate),
        SE(8.0, scale=30.0) + WN(scale=2.0) + WN(scale=6.0) * gates,
    )
    assert "larger where y is higher, as it is in counts" in model.components[-1].text
    assert model.components[-1].changes == ()


def test_a_flag_that_switches_once_gets_its_effect_since_then():
    x = pd.DataFrame({"month": MONTHS, "law": 1.0 * (T >= 40), "junk": NOISE[::-1]})
    model = jaxcure.explain(x, 120 - 19 * x["law"] + 12 * NOISE, effort="quick", keep="law")
    law, junk = model.effects().to_dict("records")
    assert law["lower"] < -19 < law["upper"] < 0 and junk["lower"] < 0 < junk["upper"]
    assert law["upper"] - law["lower"] < 2 * 3.92 * 12 * (1 / 40 + 1 / 20) ** 0.5
    total = re.search(
        r"Since law changed in May 2018.*that is (\d+) less", model.known_effects[0].text
    )
    assert float(total[1]) == pytest.approx(-20 * law["effect"], rel=0.15)
    assert any("junk" in note and "cannot be ruled out" in note for note in model.notes)
    assert "would have held past rows" in model.criticise().checks[0].claim
