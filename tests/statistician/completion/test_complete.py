import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import jaxcure
from jaxcure import InputError
from jaxcure.report import render_report

rng = np.random.default_rng(0)
ROWS = 400


def hidden(table, share=0.15, seed=0):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


@pytest.fixture(scope="module")
def mixed():
    size = rng.normal(size=ROWS)
    truth = pd.DataFrame(
        {
            "name": [f"=p{i}" for i in range(ROWS)],
            "weight": np.exp(3 + 0.4 * size + rng.normal(0, 0.04, ROWS)).round(1),
            "height": (170 + 10 * size + rng.normal(0, 1, ROWS)).round(),
            "visits": pd.array(rng.poisson(np.exp(size)), "Int64"),
            "kind": np.where(size + rng.normal(0, 0.3, ROWS) > 0, "<b>large", "small"),
            "member": pd.array(size > 0.5, "boolean"),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta((30 * size).round(), "D"),
            "luck": rng.normal(size=ROWS),
            "blank": np.nan,
        }
    ).set_axis([f"r{i}" for i in range(ROWS)][::-1])
    given = hidden(truth)
    given.loc[given["weight"].dropna().index[7], "weight"] *= 10
    given.loc[given["height"].dropna().index[9], "height"] /= 10
    return truth, given, jaxcure.complete(given)


def test_known_cells_come_back_untouched_and_filled_ones_are_possible(mixed):
    truth, given, found = mixed
    for table in (found.table, *found.sample(2)):
        pd.testing.assert_frame_equal(table.mask(given.isna()), given)
        assert table.drop(columns=["name", "blank"]).notna().all(axis=None)
        assert table[["name", "blank"]].equals(given[["name", "blank"]])
        assert set(table["kind"]) == set(truth["kind"]) and table["visits"].min() >= 0
        assert (table["joined"] == table["joined"].dt.normalize()).all()
    assert len(found.cells) == given.drop(columns=["name", "blank"]).isna().sum().sum()


def test_intervals_and_probabilities_are_borne_out(mixed):
    truth, _, found = mixed
    cells = found.cells.assign(
        actual=[truth.at[r, c] for r, c in found.cells[["row", "column"]].to_numpy()]
    )
    numbers, classes = (
        cells[cells["column"].isin(["weight", "height", "luck"])],
        cells.dropna(subset="probability"),
    )
    assert (
        0.84
        < np.mean((numbers["lower"] <= numbers["actual"]) & (numbers["actual"] <= numbers["upper"]))
        < 0.97
    )
    assert np.mean(classes["value"] == classes["actual"]) == pytest.approx(
        classes["probability"].mean(), abs=0.06
    )
    assert (cells["probability"].isna() == cells["lower"].notna()).all()


def test_findings_and_surprises(mixed):
    truth, given, found = mixed
    texts = found.columns["text"]
    assert texts["luck"].startswith("Nothing predicts") and "is empty" in texts["blank"]
    assert found.columns.at["height", "explained"] > 0.95
    assert not found.columns["gaps_depend_on"].any()
    assert sorted(found.surprises["column"]) == ["height", "weight"]
    for row, column, value, expected, *_ in found.surprises.itertuples(index=False):
        assert found.table.at[row, column] == value == given.at[row, column]
        assert expected == pytest.approx(truth.at[row, column], rel=0.12)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["filled"] == len(found.cells)


def test_the_report_has_the_findings_and_keeps_text_as_text(mixed):
    page = render_report(mixed[2], source="<i>.csv")
    assert "<b>large" not in page and "<i>" not in page
    assert "Nothing predicts luck" in page and "was expected" in page and page.count("<img") == 8


def test_doubt_in_one_cell_carries_into_the_next():
    covariance = np.array([[1, 0.9, 0.5], [0.9, 1, 0.5], [0.5, 0.5, 1]])
    given = hidden(
        pd.DataFrame(rng.multivariate_normal([0, 0, 0], covariance, 1500), columns=list("abc")), 0.2
    )
    cells = jaxcure.complete(given).cells.query("column == 'a'").set_index("row")
    widths, gaps = (cells["upper"] - cells["lower"]) / 3.29, given.isna().loc[cells.index]
    assert widths[~gaps["b"] & ~gaps["c"]].mean() == pytest.approx(0.432, rel=0.1)
    assert widths[gaps["b"] & ~gaps["c"]].mean() == pytest.approx(0.866, rel=0.15)


def test_draws_undo_the_bias_of_gaps_that_depend_on_y():
    x = rng.normal(size=600)
    y = x + rng.normal(size=600)
    given = pd.DataFrame(
        {"x": np.where(rng.random(600) < stats.norm.cdf(2 * y - 1), np.nan, x), "y": y}
    )
    found = jaxcure.complete(given)
    fits = [sm.OLS(each["y"], sm.add_constant(each["x"])).fit() for each in found.sample(10)]
    slopes = np.array([fit.params["x"] for fit in fits])
    error = np.sqrt(np.mean([fit.bse["x"] ** 2 for fit in fits]) + 1.1 * slopes.var(ddof=1))
    assert (
        abs(slopes.mean() - 1)
        < 2.2 * error
        < abs(sm.OLS(y, sm.add_constant(given["x"]), missing="drop").fit().params["x"] - 1)
    )
    assert found.columns.at["x", "gaps_depend_on"] == ("y",)


@pytest.mark.parametrize(("formula", "relation"), [("a + b + c", "total = "), ("a * b", "×")])
def test_filled_cells_obey_an_exact_relation_and_a_breach_is_listed(formula, relation):
    truth = pd.DataFrame(rng.integers(5, 90, (200, 3)) * 1.0, columns=list("abc")).eval(
        f"total = {formula}"
    )
    given = hidden(truth, 0.2)
    wrong = given.dropna().index[0]
    given.loc[wrong, "b"] *= 10
    found = jaxcure.complete(given)
    assert len(found.relations) == 1 and relation in found.relations[0]
    assert found.surprises[["row", "column", "expected"]].to_numpy().tolist() == [
        [wrong, "b", truth.at[wrong, "b"]]
    ]
    for table in (found.table, *found.sample(1)):
        errors = (table.eval(formula) / table["total"] - 1).drop(wrong).abs()
        assert errors.max() < (1e-9 if "+" in formula else 0.11) and errors.quantile(0.85) < 1e-9


def test_each_series_fills_from_its_own_neighbours():
    walks = rng.normal(size=(3, 120)).cumsum(axis=1)
    days = pd.date_range("2024-01-01", periods=120)
    truth = pd.DataFrame(
        {"day": np.tile(days, 3), "shop": np.repeat(list("pqr"), 120), "stock": walks.ravel()}
    )
    given = truth.assign(stock=hidden(truth["stock"], 0.2)).sample(frac=1, random_state=0)
    errors = (jaxcure.complete(given).table["stock"] - truth["stock"])[
        given["stock"].isna().sort_index()
    ]
    plain = (
        given.sort_index()
        .groupby("shop")["stock"]
        .transform(lambda own: own.interpolate(limit_direction="both"))
    )
    assert errors.std() < 1.15 * (plain - truth["stock"])[errors.index].std()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"a": [1, None, 3]}, {}, "5 to"),
        (np.zeros((5, 201)), {}, "at most 200"),
        ({"a": range(9)}, {"level": 90}, "level"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        jaxcure.complete(table, **options)


def test_the_command_keeps_cells_as_written_and_never_replaces_its_input(tmp_path):
    rows = [
        f"{i:03},=x{i},{'TRUE' if i % 2 else 'FALSE'},{'' if i == 7 else 10 + 5 * (i % 2) + i % 3}"
        for i in range(40)
    ]
    (path := tmp_path / "in.csv").write_text("\n".join(["id,note,paid,items", *rows]))

    def run(*more):
        command = [
            sys.executable,
            "-c",
            "from jaxcure.cli.app import main; main()",
            "complete",
            path,
            *more,
        ]
        return subprocess.run(command, capture_output=True, text=True)

    printed = run().stdout
    assert printed.splitlines()[:3] == [
        "id,note,paid,items",
        "000,'=x0,FALSE,10",
        "001,'=x1,TRUE,16",
    ]
    assert pd.read_csv(io.StringIO(printed))["items"][7] in (15, 16, 17)
    assert run("--out", path).returncode == 2
