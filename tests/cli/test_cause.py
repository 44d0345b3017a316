import io
import json

import networkx
import numpy as np
import pandas as pd
import pytest
from typer import Typer
from typer.testing import CliRunner

import jaxcure
from jaxcure.causal import METHODS
from jaxcure.cli import cause as command
from jaxcure.cli.app import main
from jaxcure.report.methods import method_title


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    dose = rng.uniform(-1, 2, 300)
    return pd.DataFrame({"growth": dose**3 + dose + rng.normal(size=300), "dose": dose}).round(3)


@pytest.fixture
def run(tmp_path):
    app = Typer()
    app.command()(command.cause)

    def run(table, *flags):
        table.to_csv(tmp_path / "table.csv", index=False)
        return CliRunner().invoke(
            app, [str(tmp_path / "table.csv"), *flags], catch_exceptions=False
        )

    return run


def test_it_says_in_words_which_column_causes_which(run, table):
    assert run(table).stdout.startswith("dose causes growth")


def test_json_is_the_librarys_verdict(run, table):
    gappy = pd.concat([table, pd.DataFrame({"dose": [1.0]})])
    printed = json.loads(
        run(gappy, "--method", "cure", "--sweeps", "150", "--seed", "3", "--json").stdout
    )
    expected = jaxcure.cause(table["growth"], table["dose"], "cure", seed=3, sweeps=150)
    assert (printed["score"], printed["probability"]) == (expected.score, None)
    assert (printed["rows_used"], printed["rows_dropped"]) == (300, 1)


def test_further_columns_are_tried_unasked_and_adjusted_for_on_request(run, table):
    table["twin"] = table["dose"] + np.random.default_rng(1).normal(0, 0.4, 300)
    pair = ["--x", "twin", "--y", "growth"]
    assert "dose explains the link away" in run(table, *pair).stdout
    assert "explains" not in run(table, *pair, "--no-others").stdout
    adjusted = json.loads(run(table, "--given", "dose", "--json").stdout)
    assert (adjusted["given"], adjusted["dependent"]) == (["dose"], False)


def test_a_second_x_points_to_given(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["jaxcure", "cause", "a.csv", "--x", "a", "--x", "b"])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "use --given" in capsys.readouterr().err


def test_the_help_and_the_reports_know_every_method():
    listed = command.Method.__metadata__[0].help.replace(",", "").removesuffix(".").split()
    assert set(listed) == {*METHODS, "or"}
    assert all(method_title(method) != method for method in METHODS if method != "auto")


def test_all_pairs_prints_csv_whose_names_stay_text(run, table):
    table["=1+1"] = np.random.default_rng(1).random(300)
    ranking = pd.read_csv(io.StringIO(run(table, "--all-pairs").stdout))
    assert list(ranking["direction"]) == ["y->x", "undecided", "undecided"]
    assert set(ranking["y"]) == {"dose", "'=1+1"}


def test_the_graph_is_saved_for_graphviz_and_networkx(run, table, tmp_path):
    name = 'say "a" -> b, \\'
    table[name] = table["growth"] + np.random.default_rng(1).normal(size=300)
    dot, edges = tmp_path / "graph.dot", tmp_path / "edges.csv"
    run(table, "--all-pairs", "--before", name, "--dot", str(dot), "--edges", str(edges))
    graph = networkx.from_pandas_edgelist(pd.read_csv(edges), create_using=networkx.DiGraph)
    assert graph.has_edge(name, "growth")
    assert not graph.has_edge("growth", name)
    assert '  "say \\"a\\" -> b, \\\\" -> "growth" [label="+ 100%"' in dot.read_text()
    assert dot.read_text().count("[label=") == len(graph.edges)


def test_all_pairs_takes_no_column_flags(run, table):
    with pytest.raises(jaxcure.InputError, match="leave out --x"):
        run(table, "--all-pairs", "--x", "dose")
    with pytest.raises(jaxcure.InputError, match="--before needs --all-pairs"):
        run(table, "--before", "dose")


def test_a_report_is_written_but_never_over_the_data(run, table, tmp_path):
    run(table, "--method", "reci", "--report", str(tmp_path / "report.html"))
    assert "growth" in (tmp_path / "report.html").read_text()
    with pytest.raises(jaxcure.InputError, match="also reads"):
        run(table, "--report", str(tmp_path / "table.csv"))
