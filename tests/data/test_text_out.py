"""What is written for a spreadsheet or a terminal, and the options that commands share."""

import csv
import io
import json
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from jaxcure.cli import console, options
from jaxcure.cli import progress as display
from jaxcure.data.export import to_csv


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", "a;=A1"])
@pytest.mark.parametrize("dtype", ["str", "category", "object"])
def test_no_text_runs_as_a_formula(text, dtype):
    written = to_csv(pd.DataFrame({text: pd.Series([text], dtype=dtype), "n": [-1.5]}))
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))] in ([], ["-1.5"])
    assert written.endswith(",-1.5\n")


def test_a_terminal_obeys_no_user_text(capsys):
    console.note("[red]\x1b[2J")
    assert capsys.readouterr() == ("", "note: [red]\\x1b[2J\n")


def test_json_is_strict(capsys):
    day = pd.Timestamp("2020-01-01")
    console.print_json({"a": np.array([1, np.nan]), "b": (day, pd.NaT, np.float32("inf"))})
    assert json.loads(capsys.readouterr().out) == {
        "a": [1, None],
        "b": [day.isoformat(), None, None],
    }


def test_only_long_work_is_logged(capsys, monkeypatch):
    with display.show_progress("search") as progress:
        progress(0.25, "early")
        monkeypatch.setattr(display, "LOG_SECONDS", 0)
        progress(0.5, "late")
    assert capsys.readouterr().err.startswith("search: late: 50%, about ")


def test_a_terminal_gets_a_bar_without_markup(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(display, "QUIET_SECONDS", 0)
    with display.show_progress() as progress:
        progress(0.5, "[/bold]")
        time.sleep(0.5)
    assert "[/bold]" in capsys.readouterr().err


def test_reading_options_reach_the_command():
    app, received = typer.Typer(), {}

    @app.command()
    @options.with_reading_options
    def command(file: options.File, x: options.Xs = None, **reading):
        received.update(reading, x=x, file=str(file))

    CliRunner().invoke(app, "- --x a --x b --missing -99 --date-format %Y", catch_exceptions=False)
    given = {name: value for name, value in received.items() if value}
    assert given == {"file": "-", "x": ["a", "b"], "missing": ["-99"], "date_format": "%Y"}


def test_reading_imports_no_jax_and_options_no_pandas():
    script = (
        "import sys, jaxcure.cli.options, jaxcure.cli.console, jaxcure.data.limits;"
        "assert 'pandas' not in sys.modules;"
        "import jaxcure.data.examples, jaxcure.data.choosing.select, jaxcure.data.export;"
        "assert 'jax' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
