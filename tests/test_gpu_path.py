"""The code that a GPU runs, here on the CPU: its results, its programs, and its memory."""

from collections import Counter

import jax
import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.numerics import batching, devices, vectorised
from jaxcure.statistician.search import race


class Device:
    """Counts the trips of each program, which must lower for CUDA and keep to the budget."""

    def __init__(self, monkeypatch):
        self.trips, self.patch, self.launch = Counter(), monkeypatch.setattr, vectorised.launch

    def attach(self, budget):
        self.budget = budget
        self.patch(batching, "on_cpu", lambda: False)
        self.patch(devices, "memory_budget", lambda: budget)
        self.patch(vectorised, "launch", self)

    def __call__(self, program, *arguments):
        key = program, *map(np.shape, jax.tree.leaves(arguments))
        with jax.enable_x64(True):
            if not self.trips[key]:
                jax.export.export(program, platforms=["cuda"])(*arguments)
                memory = program.lower(*arguments).compile().memory_analysis()
                assert memory.temp_size_in_bytes < self.budget
        self.trips[key] += 1
        return self.launch(program, *arguments)


@pytest.fixture
def device(monkeypatch):
    return Device(monkeypatch)


def seasonal(seed, rows):
    rng, x = np.random.default_rng(seed), np.arange(rows)
    return 20 + 3 * np.sin(x * np.pi / 6) + 0.1 * x + rng.normal(0, 0.5, rows)


def test_searches_of_many_series_share_one_program_and_their_trips(device):
    series = [(np.arange(40.0 + seed), seasonal(seed, 40 + seed)) for seed in range(3)]
    options = {"effort": "quick", "language": "trend-cyclical-irregular"}
    expected = jaxcure.explain_many(series, **options)
    device.patch(race, "_GPU_BATCHES", (8, 8))
    device.attach(budget=2**24)
    found = jaxcure.explain_many(series, **options)
    assert [each.bic for each in found] == pytest.approx([each.bic for each in expected], abs=1e-4)
    assert len(device.trips) == 1 and device.trips.total() <= 9


def test_cure_on_many_pairs_is_one_trip(device):
    rng, short = np.random.default_rng(0), {"sweeps": 30, "repetitions": 2}
    pairs = [(x, x**3 + rng.normal(0, 0.1, len(x))) for x in (rng.random(200), rng.random(80))]
    expected = [verdict.score for verdict in jaxcure.cause_many(pairs, "cure", **short)]
    device.attach(budget=13e6)
    found = [verdict.score for verdict in jaxcure.cause_many(pairs, "cure", **short)]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert device.trips.total() == 1


@pytest.mark.parametrize("method", ["anm", "pnl", "gpi"])
def test_a_rival_lowers_as_one_program(device, method):
    class Lowered(Exception):
        pass

    def lower(program, *arguments):
        with jax.enable_x64(True):
            raise Lowered(jax.export.export(program, platforms=["cuda"])(*arguments).platforms)

    device.attach(budget=2**30)
    device.patch(vectorised, "launch", lower)
    with pytest.raises(Lowered, match="cuda"):
        jaxcure.cause(seasonal(0, 60), seasonal(1, 60) ** 2, method, rows="independent")


def panel(count, rows):
    months = pd.date_range("1990-01-01", periods=rows, freq="MS" if rows < 200 else "D")
    return pd.concat(
        pd.DataFrame({"item": f"{rows}-{i}", "time": months, "y": seasonal(i, rows)})
        for i in range(count)
    )


def test_a_panel_of_forecasts_agrees_with_numpy(device):
    table = pd.concat([panel(2, 30), panel(2, 220)])
    expected = jaxcure.forecast(table, 6, by="item")
    device.attach(budget=2**28)
    device.patch(batching, "_FEWEST_SENT", 1)
    found = jaxcure.forecast(table, 6, by="item")
    np.testing.assert_allclose(found["median"], expected["median"], rtol=1e-6)
    assert 3 <= len(device.trips) <= 7 and device.trips.total() <= 10


def test_one_forecast_stays_on_the_cpu(device):
    device.attach(budget=2**28)
    jaxcure.forecast(panel(1, 30).drop(columns="item"), 6)
    assert not device.trips


def test_a_batch_that_runs_out_of_memory_is_halved(device):
    sizes = []

    def crowded(program, shared, items):
        sizes.append(len(items[0]))
        if sizes[-1] > 2:
            raise jax.errors.JaxRuntimeError("RESOURCE_EXHAUSTED: Out of memory")
        return device.launch(program, shared, items)

    device.patch(vectorised, "launch", crowded)
    items = [(np.float64(number),) for number in range(5)]
    assert list(batching.map_vectorised(jax.numpy.square, items, 8)) == [0, 1, 4, 9, 16]
    assert sizes == [8, 4, 2, 2, 1]


def test_a_job_that_fails_leaves_no_other_waiting(device):
    def job(number):
        for _ in range(3):
            items = [(np.float64(number),)]
            assert next(batching.map_batched(jax.numpy.square, items, 4, (), True)) == number**2
            if number == 1:
                raise ValueError("bad job")

    device.attach(budget=2**20)
    with pytest.raises(ValueError, match="bad job"):
        list(batching.in_lockstep(job, range(3)))
