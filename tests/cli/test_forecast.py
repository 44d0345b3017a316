import io
import json

import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.cli.app import main
from tests.statistician.forecasting.series import dated, long_table


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("jaxcure.cli.app.enable_compilation_cache", lambda: None)

    def run(line):
        monkeypatch.setattr("sys.argv", ["jaxcure", "forecast", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        assert not stop.value.code
        return capsys.readouterr()

    return run


def test_saving_and_reporting_change_no_number(command):
    dated(np.arange(60) + np.random.default_rng(0).normal(0, 3, 60)).to_csv("sales.csv")
    plain = command("sales.csv --horizon 4").out
    assert command("sales.csv --horizon 4 --save m.json --report r.html").out == plain
    again, first = (
        pd.read_csv(io.StringIO(text), index_col=0)
        for text in (command("m.json --horizon 4").out, plain)
    )
    np.testing.assert_allclose(again, first)


def test_the_command_prints_what_the_library_returns(command):
    rng = np.random.default_rng(0)
    table = long_table({name: dated(rng.poisson(20, 40)) for name in ("a", "b")})
    table.to_csv("shops.csv", index=False)
    flags = "shops.csv --by item --horizon 3 --total --level 0.9,0.5 --quantiles 0.1 --bounds 0,60"
    printed = pd.read_csv(io.StringIO(command(flags).out), parse_dates=["date"])
    returned = jaxcure.forecast(
        table, 3, by="item", total=True, level=(0.9, 0.5), quantiles=0.1, bounds=(0, 60)
    )
    pd.testing.assert_frame_equal(printed, returned, check_dtype=False)
    groups = json.loads(command(flags + " --json").out)["series"]
    assert [(each["group"], len(each["forecast"])) for each in groups] == [
        ("a", 3),
        ("b", 3),
        ("(total)", 3),
    ]


def test_the_outcome_and_failed_checks_go_to_stderr(command):
    noise = np.random.default_rng(0).normal(size=120) * np.r_[np.ones(108), np.full(12, 5)]
    dated(100 + noise.clip(-7, 7)).to_csv("wilder.csv")
    said = command("wilder.csv --horizon 2 --keep-outliers").err
    assert "y is taken for an amount" in said
    assert "Failed check: Its latest errors are" in said


def test_holidays_come_from_a_file(command):
    series = dated(np.random.default_rng(0).normal(50, 1, 100), "D", "2024-02-01")
    fairs = pd.to_datetime(["2024-02-20", "2024-03-09", "2024-04-17", "2024-05-12"])
    (series + 30 * series.index.isin(fairs)).to_csv("days.csv")
    pd.DataFrame({"name": "fair", "date": fairs}).to_csv("fairs.csv", index=False)
    found = pd.read_csv(io.StringIO(command("days.csv --horizon 3 --holidays fairs.csv").out))
    np.testing.assert_allclose(found["median"], [50, 80, 50], atol=3)
