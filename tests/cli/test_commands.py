import io
import json
import subprocess
import sys
from pathlib import Path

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
        ("explain north.csv --y day --y profit", "--y takes one value"),
        ("cause north.csv --x=day --x profit", "--x takes one value"),
        ("explain ~nobody-at-all.csv", "cannot read"),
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


LINE = ["--kernel", "Lin + WN", "--no-search", "--effort", "quick"]


def test_the_future_files_group_column_selects_the_series(command):
    days = pd.date_range("2024-01-01", periods=56).strftime("%d/%m/%Y")
    rows = [
        f"{day};{shop};{level + number % 3},5\n"
        for shop, level in (("01", 10), ("1", 50), ("02", 90))
        for number, day in enumerate(days)
    ]
    Path("past.csv").write_text("day;shop;sold\n" + "".join(rows))
    Path("next.csv").write_text("day;shop\n01/03/2024;01\n02/03/2024;1\n13/03/2024;1\n")
    status, out, _ = command("forecast", "past.csv", "--by", "shop", "--future", "next.csv", *LINE)
    forecast = pd.read_csv(io.StringIO(out), dtype={"shop": str})
    assert (status, forecast["shop"].tolist()) == (0, ["01", "1", "1"])
    assert forecast["day"].tolist() == ["2024-03-01", "2024-03-02", "2024-03-13"]
    np.testing.assert_allclose(forecast["median"], [11.5, 51.5, 51.5], atol=2)


def test_a_group_that_is_too_short_is_named_and_the_others_are_done(command):
    with Path("shops.csv").open("a") as file:
        file.write("2024-01-01,new,1\n2024-01-02,new,2\n2024-01-01,shut,\n")
    status, out, err = command("forecast", "shops.csv", "--by", "shop", "--horizon", "1", *LINE)
    assert (status, len(out.splitlines())) == (1, 3)
    assert "left out new: a model needs" in err and "left out shut" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("north.csv --future next.csv --report next.csv", "also reads"),
        ("north.csv --future next.csv --save link.csv", "also reads"),
        ("shops.csv --by shop --future m-2-south.csv --save m.csv", "also reads"),
        ("shops.csv --by shop --future other.csv", "no such 'shop'"),
        ("north.csv --future other.csv", "lack the input 'day'"),
        ("north.csv --horizon 2h", "shorter than one step"),
        ("shops.csv --x day --x shop --horizon 3", "--future"),
    ],
)
def test_a_forecast_is_refused_before_the_search(command, monkeypatch, arguments, cause):
    for name in ("next.csv", "m-2-south.csv"):
        Path(name).write_text("day\n2024-03-01\n")
    Path("link.csv").hardlink_to("next.csv")
    Path("other.csv").write_text("shop,price\nwest,1\n")
    monkeypatch.setattr("jaxcure.statistician.api.run_all", lambda *_: pytest.fail("searched"))
    status, _, err = command("forecast", *arguments.split())
    assert (status, cause in err) == (2, True)


def test_by_writes_an_overview_that_ranks_and_links_to_each_report(command):
    table = pd.read_csv("shops.csv")
    table["profit"] += np.where(table["shop"] == "south", 0.2, -0.2) * (table.index % 56)
    table.to_csv("shops.csv", index=False)
    assert (
        command("explain", "shops.csv", "--by", "shop", "--effort", "quick", "--report", "r.html")[
            0
        ]
        == 0
    )
    page = Path("r.html").read_text()
    assert page.index('href="./r-2-south.html"') < page.index('href="./r-1-north.html"')
    assert "from shops.csv" in Path("r-1-north.html").read_text()
    assert command("explain", "shops.csv", "--by", "shop", "--report", "shops.csv")[0] == 2


def test_classes_and_shapes_pass_through_a_saved_model_and_a_config(command):
    price = np.random.default_rng(0).uniform(1, 9, 150)
    table = pd.DataFrame(
        {"price": price, "sold": np.where(price + np.sin(7 * price) < 5, "yes", "no")}
    )
    table.to_csv("offers.csv", index=False)
    pd.DataFrame({"price": [2, 8]}).to_csv("new.csv", index=False)
    _, out, _ = command(
        "explain", "offers.csv", "--y", "sold", "--shape", "price=decreasing", "--save", "m.json"
    )
    assert "The chance that sold is yes tends to fall with price" in out
    predicted = pd.read_csv(io.StringIO(command("forecast", "m.json", "--future", "new.csv")[1]))
    assert predicted["class"].tolist() == ["yes", "no"]
    np.testing.assert_allclose(predicted["mean"], predicted["p(yes)"])
    Path("run.toml").write_text(
        'task = "forecast"\noutput = "out"\nsettings.shape.price = "decreasing"\n'
        '[data]\nfiles = "offers.csv"\ny = "sold"\nholdout = 50\n'
    )
    assert command("run", "run.toml")[0] == 0
    assert pd.read_csv("out/results.csv")["accuracy"].item() > 0.85
    assert set(pd.read_csv("out/forecasts.csv")["class"]) == {"yes", "no"}
