"""What a run computes, against the library's own calls."""

import io
import shutil
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure import InputError
from jaxcure.runs.planning import batches
from jaxcure.runs.planning.plan import make_plan

CONFIGS = Path(__file__).parents[2] / "configs"
SHORT = {"settings.sweeps": 150, "settings.repetitions": 2}
LINE = {"settings.kernel": "Lin + C + WN", "settings.search": False, "settings.effort": "quick"}


def example(project, name):
    return shutil.copy(CONFIGS / f"{name}.toml", project.path)


def test_the_smallest_config_gives_the_verdicts_of_cause(project):
    table = project.pair(0)
    jaxcure.run(example(project, "smallest"))
    [row] = pd.read_csv(io.StringIO(project.table())).itertuples()
    verdict = jaxcure.cause(table.a, table.b, seed=row.seed)
    assert (row.item, row.status, row.rows_used) == ("pairs/0.csv", "done", 30)
    assert (row.direction, row.reason) == (verdict.direction, verdict.reason)
    assert (row.score, row.probability) == pytest.approx((verdict.score, verdict.probability))


def test_a_sweep_can_adjust_for_a_further_column(project):
    table = project.pair(0, rows=200)
    table["c"] = table.a + np.random.default_rng(1).normal(0, 0.1, 200)
    project.write("pairs/0.csv", table.to_csv(index=False))
    changes = {"data.x": "b", "data.y": "c", "sweep.given": [[], "a"]}
    results = jaxcure.run(project.config(method="auto"), changes).results
    assert list(results.dependent) == [True, False]
    assert "a explains the link" in results.reason[0]


def test_a_run_finds_the_links_of_each_table(project):
    tables = [project.pair(number, rows=60) for number in range(2)]
    changes = {"settings.all_pairs": True, "settings.before": ["b"]}
    run = jaxcure.run(project.config(method="auto"), changes)
    assert run.results[["links", "arrows"]].to_numpy().tolist() == [[1, 1], [1, 1]]
    written = pd.read_csv(project.out / "links.csv")
    expected = jaxcure.cause_all_pairs(tables[1], seed=run.results.seed[1], before="b")
    assert list(written.item) == list(run.links.item) == ["pairs/0.csv", "pairs/1.csv"]
    assert (written.direction[1], written.effect[1]) == ("y->x", pytest.approx(expected.effect[0]))
    with pytest.raises(InputError, match="before needs all_pairs = true"):
        make_plan(project.path, {"settings.before": "b"})


def test_a_run_completes_each_table(project):
    table = project.pair(0, rows=60).round(3).assign(done=["true", "false"] * 30)
    table.loc[::7, "b"] = np.nan
    project.write("pairs/0.csv", table.to_csv(index=False))
    config = 'task = "complete"\noutput = "out"\nreports = true\n[data]\nfiles = "pairs/0.csv"'
    project.write("complete.toml", config)
    path = project.path.with_name("complete.toml")
    [row] = jaxcure.run(path, {"settings.level": 0.8}).results.itertuples()
    expected = jaxcure.complete(table, 0.8, row.seed)
    written = pd.read_csv(project.out / row.table, dtype={"done": str})
    assert (row.status, row.filled) == ("done", 9)
    assert list(written.done) == list(table.done)
    assert list(written.b) == pytest.approx(list(expected.table.b), abs=0.05)
    assert len(pd.read_csv(project.out / row.cells)) == 9
    assert jaxcure.run(path, {"settings.level": 0.8}).computed == 0
    with pytest.raises(InputError, match=r"leave out data\.y"):
        make_plan(path, {"data.y": "b"})


def test_the_simulation_config_is_the_papers_grid(project):
    plan = make_plan(example(project, "paper-simulation"), {})
    assert len({job.seed for job in plan.jobs}) == len(plan.jobs) == 960
    assert plan.variants[0].resolved["sweeps"] == 15_000
    results = jaxcure.run(project.path, SHORT | {"data.limit": 2}).results
    assert list(results.status) == ["done", "done"]
    assert list(results.repeat) == [0, 1]
    assert results.score.nunique() == 2


def test_the_tuebingen_config_weighs_known_directions(project, monkeypatch):
    folder = "pairs/tuebingen"
    for number in (1, 2):
        table = project.pair(number, rows=100)[["a", "b"] if number == 1 else ["b", "a"]]
        project.write(
            f"{folder}/pair000{number}.txt", table.to_csv(sep=" ", header=False, index=False)
        )
    project.write(
        f"{folder}/pairmeta.txt", "1 1 1 2 2 3\n2 1 1 2 2 1\n"
    )  # the second is mislabelled
    monkeypatch.setenv("JAXCURE_DATA", str(project.folder))
    assert len(make_plan(example(project, "tuebingen"), {}).jobs) == 14
    run = jaxcure.run(project.path, SHORT | {"sweep.method": ["cure", "igci"]})
    assert list(run.results.item) == ["tuebingen/1"] * 2 + ["tuebingen/2"] * 2
    assert run.accuracy().set_index("method").accuracy["igci"] == 0.75


def test_the_forecast_config_gives_the_forecasts_of_its_models(project):
    project.sales()
    changes = {"models": True, "reports": False, "settings.effort": "quick", "output": "out"}
    run = jaxcure.run(example(project, "forecast"), changes)
    assert list(run.results.item) == ["north", "south"]
    written = pd.read_csv(project.out / "forecasts.csv", parse_dates=["x"])
    for row in run.results.itertuples():
        expected = jaxcure.load(project.out / row.model).forecast(6, 0.9)
        own = written[written.item == row.item]
        assert list(own.x) == list(expected.index)
        np.testing.assert_allclose(own[list(expected)], expected, rtol=1e-6)
        np.testing.assert_allclose(own["mean"], -30 + 2 * np.arange(24, 30), atol=4)


def test_held_out_rows_are_scored_and_not_fitted(project):
    table = project.sales(["north"]).drop(columns="store").assign(test=[0] * 20 + [1] * 4)
    table.loc[20:, "sales"] += 100
    project.write("pairs/north.csv", table[::-1].to_csv(index=False))
    changes = {"task": "forecast", **LINE, "data.x": "month", "data.y": "sales"}
    marked, counted = (
        jaxcure.run(
            project.config(method=None), changes | {"data.holdout": own, "output": str(own)}
        )
        for own in ("test", 4)
    )
    pd.testing.assert_frame_equal(marked.results, counted.results)
    [row] = marked.results.itertuples()
    assert (row.rows_used, row.coverage) == (20, 0)
    assert (row.rmse, row.mae) == pytest.approx((100, 100), abs=3)
    np.testing.assert_allclose(marked.forecasts.actual, table.sales[20:])


def test_each_group_of_a_long_table_succeeds_or_fails_alone(project):
    good, gappy, coded, empty = project.pairs(4)
    gappy.loc[:2, "b"], coded.loc[:2, "b"], empty["b"] = np.nan, -9999, np.nan
    long = pd.concat({"good": good, "gappy": gappy, "coded": coded, "empty": empty}, names=["lab"])
    project.write("long.csv", long.reset_index(0).to_csv(index=False))
    data = {"table": "long.csv", "by": "lab", "x": "a", "y": "b"}
    results = jaxcure.run(project.config(), {"data": data}).results.set_index("item")
    assert (
        results.score["good"] == jaxcure.cause(good.a, good.b, "reci", results.seed["good"]).score
    )
    assert (results.rows_used["gappy"], results.rows_dropped["gappy"]) == (28, 3)
    assert "-9999" in results.error["coded"]
    assert "no values" in results.error["empty"]
    real = jaxcure.run(project.path, {"data": data | {"read": {"real": [-9999]}}, "output": "b"})
    assert [name for name, _ in real.failures] == ["empty"]


def test_only_the_changed_group_of_a_long_table_is_computed_again(project):
    table = project.sales()
    changes = {"task": "explain", **LINE, "data": {"table": "sales.csv", "by": "store"}}
    first = jaxcure.run(project.config(method=None), changes).results
    assert list(first.x) == ["month", "month"]
    table.iloc[-1, 2] += 1
    project.write("sales.csv", table.to_csv(index=False))
    again = jaxcure.run(project.path, changes)
    assert again.computed == 1
    assert list(again.results.bic == first.bic) == [True, False]


def test_results_do_not_depend_on_place_company_or_batching(project, twin, monkeypatch):
    project.pairs(4)
    together = jaxcure.run(project.config(method="cure"), SHORT).results
    twin.pair(3), twin.pair(1)
    monkeypatch.setattr(batches, "_MOST_ROWS", 1)
    files = [str(twin.folder / f"pairs/{number}.csv") for number in (3, 1)]
    apart = jaxcure.run(twin.config(method="cure"), SHORT | {"data.files": files}).results
    np.testing.assert_allclose(apart.score, together.score[[3, 1]], rtol=1e-9)
    assert together.seed.nunique() == 4


def test_bad_items_are_recorded_while_the_rest_finish(project):
    project.pairs(5)
    project.write("pairs/empty.csv", "")
    project.write("pairs/flat.csv", "a,b\n" + "".join(f"{n * n},1\n" for n in range(33)))
    (project.folder / "pairs/gone.csv").symlink_to("nowhere")
    run = jaxcure.run(project.config(), {"data.x": 1, "data.y": 2})
    assert list(run.results.status) == ["done"] * 5 + ["failed"] * 3
    assert ",30,0,a,b,reci," in project.table()  # not 30.0, beside the gaps
    assert "constant" in dict(run.failures)["pairs/flat.csv"]
    project.write("pairs/flat.csv", (project.folder / "pairs/0.csv").read_text())
    assert jaxcure.run(project.path, {"data.x": 1, "data.y": 2}).computed == 1


def test_progress_rises_to_one(project):
    project.pairs(3)
    heard = []
    jaxcure.run(project.config(), progress=lambda *said: heard.append(said))
    assert [fraction for fraction, _ in heard] == sorted(fraction for fraction, _ in heard)
    assert heard[-1] == (1.0, "3 of 3")


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="needs a machine without a GPU")
@pytest.mark.parametrize("changes", [{"device": "gpu"}, {"cluster.workers": "gpus"}])
def test_asking_for_an_absent_gpu_is_an_error(project, changes):
    project.pair(0)
    with pytest.raises(InputError, match="asks for a GPU, but JAX finds none"):
        jaxcure.run(project.config(), changes)
    assert not project.out.exists()
