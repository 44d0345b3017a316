import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from jaxcure.cli.app import main


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, and returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("jaxcure.cli.app.enable_compilation_cache", lambda: None)
    days = pd.date_range("2024-01-01", periods=56)
    noise = np.random.default_rng(0).normal(size=(2, 56))
    shops = [
        pd.DataFrame({"day": days, "shop": shop, "profit": 8 * (days.day_of_week > 4) + own})
        for shop, own in zip(["=north", "south"], noise, strict=True)
    ]
    pd.concat(shops).to_csv("shops.csv", index=False)
    shops[0].drop(columns="shop").to_csv("north.csv", index=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["jaxcure", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run


def test_explain_prints_json_and_saves_a_model_that_forecasts_alike(command):
    status, out, _ = command(
        "explain", "north.csv", "--effort", "quick", "--json", "--save", "m.json"
    )
    result = json.loads(out)
    assert (status, result["rows_used"]) == (0, 56)
    assert result["components"][0]["period"] == pytest.approx(7)
    _, saved, _ = command("forecast", "m.json", "--horizon", "1 week")
    _, fresh, _ = command("forecast", "north.csv", "--effort", "quick", "--horizon", "7")
    assert saved == fresh
    forecast = pd.read_csv(io.StringIO(saved))
    assert list(forecast) == ["day", "mean", "median", "lower", "upper"]
    np.testing.assert_allclose(forecast["median"], [0, 0, 0, 0, 0, 8, 8], atol=1)

    pd.DataFrame({"day": ["2024-03-02"], "other": [1]}).to_csv("future.csv", index=False)
    _, predicted, _ = command("forecast", "m.json", "--future", "future.csv")
    assert predicted.splitlines()[1].split(",")[0] == saved.splitlines()[6].split(",")[0]


def test_by_forecasts_each_series_and_keeps_labels_as_text(command):
    status, out, _ = command(
        "forecast", "shops.csv", "--by", "shop", "--effort", "quick", "--horizon", "2"
    )
    assert status == 0
    assert list(pd.read_csv(io.StringIO(out))["shop"]) == ["'=north", "'=north", "south", "south"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("explain shops.csv", "--by"),
        ("explain north.csv --y proft", "profit"),
        ("explain north.csv --effort huge", "quick"),
        ("explain north.csv --seed x", "--seed"),
        ("explain north.csv --save north.csv", "also reads"),
        ("explain north.csv --report absent/r.html", "cannot write"),
        ("forecast north.csv", "--horizon"),
        ("forecast north.csv --horizon 3 --level 95", "0.95"),
        ("forecast absent.json --horizon 3", "absent.json"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, arguments, cause):
    status, out, err = command(*arguments.split())
    (line,) = (line for line in err.splitlines() if not line.startswith("note:"))
    assert (status, out) == (2, "")
    assert cause in line


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "explain north.csv --until 2024-01-02",
        "cause north.csv --method guess",
        "cause north.csv --until 2024-01-02",
        "run absent.toml",
    ],
)
def test_help_and_refusals_do_not_import_jax(command, arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "jaxcure", *arguments.split()],
        capture_output=True,
        text=True,
    )
    assert done.returncode == (0 if arguments == "--help" else 2)
    assert "jax" not in {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
