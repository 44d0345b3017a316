"""Each script of docs/papers.md, from its command line, in quick mode."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import multivariate_normal

import jaxcure
from jaxcure.runs import open_run

FOLDER = Path(__file__).parents[2] / "benchmarks/papers"


@pytest.fixture
def script(tmp_path, monkeypatch, capsys):
    """Runs one, and returns its tables' rows by their first cell. A later table wins."""
    monkeypatch.delenv("JAXCURE_DATA", raising=False)

    def run(name, *flags):
        monkeypatch.setattr(sys, "argv", [name, "--out", str(tmp_path), *flags])
        runpy.run_path(str(FOLDER / f"{name}.py"), run_name="__main__")
        lines = capsys.readouterr().out.splitlines()
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "|" in line]
        return {row[0]: row[1:] for row in rows}

    return run


def assert_drawn(folder, *names):
    assert sorted(path.stem for path in folder.glob("*.png")) == sorted(names)
    for name in names:
        assert np.asarray(Image.open(folder / f"{name}.png").convert("L")).std() > 10


def test_hiding_the_cause_loses_less_than_hiding_the_effect(script, tmp_path):
    cause_hidden, effect_hidden, _ = script("inverse_regression", "--quick")["uniform"]
    assert float(cause_hidden.split()[0]) < float(effect_hidden.split()[0])
    assert_drawn(tmp_path / "inverse-regression-quick", "cure-figure-1", "cure-figure-2")


def test_decision_rates_end_at_the_runs_own_accuracy_and_resume(script, tmp_path):
    rows, folder = script("decision_rate", "--quick"), tmp_path / "decision-rate-quick"
    accuracy = open_run(folder / "200-rows").accuracy().set_index("method")["accuracy"]
    assert len(accuracy) == 7
    for method in ("CURE", "ANM", "PNL", "GPI", "IGCI", "LiNGAM"):
        assert float(rows[method][4].split()[0]) == pytest.approx(100 * accuracy[method.lower()])
    assert_drawn(folder, "cure-figure-3")

    written = {path: path.stat().st_mtime_ns for path in folder.glob("*/items/*")}
    assert script("decision_rate", "--quick") == rows
    assert written == {path: path.stat().st_mtime_ns for path in folder.glob("*/items/*")}


def test_the_simulation_table_is_the_runs_own_accuracy(script, tmp_path):
    rows, folder = script("simulations", "--quick"), tmp_path / "simulations-quick"
    accuracy = open_run(folder / "rivals").accuracy().set_index("method")["accuracy"]
    for method in ("ANM", "GPI", "IGCI"):
        assert float(rows[method][-1]) == round(100 * accuracy[method.lower()])
    assert float(rows["CURE"][-1]) > 80  # a uniform cause
    assert_drawn(folder, "cure-figure-4")


def test_the_gallery_goes_where_it_is_asked(script, tmp_path):
    script("kernel_gallery", "--quick", "--images", str(tmp_path / "images"))
    assert_drawn(tmp_path / "images", "talk-kernels")


def test_the_evidence_is_that_of_polynomial_regression_and_peaks_at_two(script, tmp_path):
    logs = np.array(script("occams_razor", "--quick")["Log evidence"], float)
    folder = tmp_path / "occams-razor-quick"
    x, y = pd.read_csv(folder / "points.csv").to_numpy().T
    for degree, found in enumerate(logs):
        powers = np.vander(x, degree + 1)
        noises = (np.eye(len(x)) * size**2 for size in np.geomspace(0.05, 5, 100))
        best = max(multivariate_normal.logpdf(y, cov=powers @ powers.T + each) for each in noises)
        assert found == pytest.approx(best, abs=0.1)
    assert logs.argmax() == 2
    assert_drawn(folder, "talk-occams-razor")


def test_the_analyses_find_the_planted_year(script, tmp_path):
    script("analyses", "--quick")
    folder = tmp_path / "analyses-quick"
    for path in folder.glob("searches/models/*"):
        periods = [part.period for part in jaxcure.load(path).components]
        assert pytest.approx(1, abs=0.02) in periods
    assert_drawn(folder, "talk-airline", "talk-solar")


def test_rmse_is_of_the_median_over_the_published_error(script, tmp_path):
    rows, folder = script("series_rmse", "--quick"), tmp_path / "series-rmse-quick"
    published = pd.read_csv(folder / "data/series/reference/interp_rmse_raw.csv", index_col=0)
    points = open_run(folder / "interp-default").forecasts
    ratios = []
    for name, error in published["ABCD-acc"].items():
        own = points[points["item"].str.contains(f"{name}.csv")]
        ratios.append(np.sqrt(np.mean((own["median"] - own["actual"]) ** 2)) / error)
        assert float(rows[name][1]) == pytest.approx(ratios[-1], abs=0.006)
    assert float(rows["Geometric mean"][1]) == pytest.approx(np.prod(ratios) ** 0.5, abs=0.006)
    assert float(rows["linear"][0]) > 2 * float(rows["default"][0])
    assert_drawn(folder, "talk-rmse")


@pytest.mark.parametrize("name", ["decision_rate", "analyses", "series_rmse"])
@pytest.mark.parametrize(("flags", "cause"), [([], "--data"), (["--data", "absent"], "absent")])
def test_missing_data_is_refused(script, capsys, name, flags, cause):
    with pytest.raises(SystemExit, match="2"):
        script(name, *flags)
    assert cause in capsys.readouterr().err.splitlines()[-1]
