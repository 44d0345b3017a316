import base64
import html
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.cli.demo import demo
from jaxcure.kernels import SE, WN, C, Lin, Per, Sum
from jaxcure.report import render_report, write_report
from jaxcure.report.notebook import to_html
from jaxcure.report.pictures import Album, Picture
from tests.report.models import AWKWARD, model_of

KINDS = ["series", "forecast", "table", "classes", "cause", "pairs"]


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.S)).split()
    )


def labels(page):
    """The text in a page's figures, which must be well-formed XML."""
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
    roots = [ElementTree.fromstring(base64.b64decode(image)) for image in images]
    return " ".join(text.text or "" for root in roots for text in root.iterfind(".//{*}text"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_page_stands_alone_and_keeps_names_as_text(pages, kind):
    page = pages[kind]
    assert "<script" not in page
    assert AWKWARD in words(page)
    assert "<script>" in labels(page)
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|srcset|href)="(.{5})', page)
    )
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))
    assert page.count("<img") == len(re.findall(r'<img [^>]*alt="[^"]{20,}"', page)) > 0
    assert f"jaxcure {jaxcure.__version__}" in page
    assert not re.search(r"\b(nan|None|inf)\b", words(page))


def test_the_series_report_has_the_description_the_checks_and_dates(results, pages):
    model, text = results["series"], words(pages["series"])
    assert all(component.text in text for component in model.components)
    assert all(check.claim in text for check in model.criticise().checks)
    assert "seed=0" in text
    assert "2018" in labels(pages["series"])
    assert "$x_1$" in labels(pages["series"])


def test_the_forecast_report_opens_with_the_forecast_and_its_backtest(results, pages):
    text, last = words(pages["forecast"]), results["series"].forecast(6, 0.8).iloc[-1]
    opening = re.search(
        r"June 2021, the forecast is (\S+) \. The chance is 80% .*? (\S+) and (\S+),", text
    )
    assert list(map(float, opening.groups())) == pytest.approx(
        last[["median", "lower", "upper"]].tolist(), abs=0.01
    )
    assert (
        opening.start()
        < text.index("smaller than those of the naive")
        < text.index("What is going on")
    )


def test_the_table_report_ranks_inputs_and_maps_the_interaction(pages):
    text = words(pages["table"])
    assert (
        text.index(f"rise linearly with {AWKWARD}")
        < text.rindex("What to trust")
        < text.index("Does the model fit")
    )
    assert f"{AWKWARD} and b." in text
    assert "Errors against idle" in text
    assert "Linear regression" in text


def test_the_report_of_classes_shows_calibration_and_confusion(results, pages):
    text, confusion = words(pages["classes"]), results["classes"].view.confusion
    assert confusion.to_numpy().sum() == 200 and confusion.to_numpy().trace() > 170
    assert " ".join([AWKWARD, *map(str, confusion.loc[AWKWARD])]) in text
    assert "Stated chance" in labels(pages["classes"])
    assert "from <i>.csv" in text


def test_a_linear_model_lists_its_coefficients():
    x = pd.DataFrame(np.random.default_rng(0).standard_normal((3, 60)).T, columns=["a", "b", "e"])
    y = 5 + 2 * x["a"] - x["b"] + 0.1 * x.pop("e")
    model = model_of(x, y, C(scale=9.0) + Lin(scale=3.0) + Lin(column=1) + WN(scale=0.1))
    text = words(render_report(model)).split("The straight lines")[1].split("How this report")[0]
    found = re.findall(r"(\S+) (-?\d\.\d+) \S+\d \S+\d", text)
    expected = {"(intercept)": 5, "a": 2, "b": -1}
    assert {name: float(value) for name, value in found} == pytest.approx(expected, abs=0.05)


def test_predictions_for_given_inputs_open_the_report(results):
    model = results["table"]
    future = model.data.to_frame().iloc[:3, :-1]
    text = words(render_report(model, future=future))
    assert text.index(f"{model.predict(future)['median'].iloc[2]:.2f}") < text.index(
        "What is going on"
    )


def test_the_cause_report_follows_the_verdict(results, pages, columns):
    assert f"suggests that {AWKWARD} causes effect" in words(pages["cause"])
    assert f"How far to trust it: {results['cause'].confidence:.0%}" in words(pages["cause"])
    assert "Neither is" in labels(pages["cause"])
    assert f"{AWKWARD} → effect" in words(pages["pairs"])
    assert pages["pairs"].count("<img") == 2  # the graph, and its one link
    unrelated = words(render_report(jaxcure.cause(columns["noise"], columns["effect"])))
    assert "does not show" in unrelated
    alone = words(render_report(jaxcure.cause(columns["effect"], columns[AWKWARD], "reci")))
    assert f"suggests that {AWKWARD} causes effect" in alone
    assert "not a probability" in alone
    assert "Inside CURE" not in alone


def test_the_cause_report_shows_labels_and_the_column_that_explains_a_link(columns):
    group = np.repeat(["<b>", "low", "high", "high"], 50)
    level = pd.factorize(group)[0] + columns["noise"] / 4
    others = pd.DataFrame({AWKWARD: level})
    page = render_report(jaxcure.cause(group, level + columns["effect"], others=others))
    assert f"{AWKWARD} explains the link away" in words(page)
    assert "high to <b>" in words(page)
    assert "<b>" in labels(page)
    assert "Takes as the cause" not in page


def test_cures_chains_agree_well_only_at_an_r_hat_near_one(results, monkeypatch):
    verdict = results["cause"].second_opinion
    assert "Inside CURE" in render_report(verdict)
    monkeypatch.setattr(Album, "add", lambda *_, **__: Picture("", 1, 1))
    for r_hat, agrees in ((1.01, True), (1.19, False)):
        found = {way: {"noise": {"r_hat": r_hat, "ess": 9}} for way in ("x_given_y", "y_given_x")}
        monkeypatch.setattr(type(verdict.cure), "diagnostics", lambda _, found=found: found)
        assert ("agree well" in render_report(verdict)) == agrees


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (np.arange(5.0), [1.0, 3, 2, 5, 4], "could not be tested"),
        (np.arange(30.0), np.full(30, 2.0), "No trend, cycle or other pattern"),
    ],
)
def test_the_smallest_and_dullest_data_get_a_report(x, y, expected):
    model = model_of(x, y, C(scale=3.0) + WN(scale=1.0))
    assert expected in words(render_report(model, horizon=1 if len(x) == 5 else None))


def test_a_long_busy_series_stays_under_three_megabytes():
    rng, x = np.random.default_rng(0), np.arange(900.0)
    periods = np.geomspace(21, 70, 9)
    y = np.sin(2 * np.pi * x[:, None] / periods).sum(axis=1) + rng.standard_t(3, 900)
    cycles = [SE(lengthscale=500.0) * Per(period=period, lengthscale=0.3) for period in periods]
    model = model_of(x, y, Sum.of([*cycles, WN()]))
    page = render_report(model)
    assert len(page.encode()) < 3e6
    assert all(component.text in words(page) for component in model.components)


def test_threads_write_the_same_page_and_leave_matplotlib_alone(results, pages):
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        before = dict.copy(matplotlib.rcParams)
        with ThreadPoolExecutor(3) as pool:
            again = list(pool.map(partial(render_report, source="<i>.csv"), [results["pairs"]] * 3))
        assert dict.copy(matplotlib.rcParams) == before
    assert again == [pages["pairs"]] * 3


def test_a_failed_write_leaves_the_earlier_report(results, tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    write_report(results["pairs"], path)
    earlier = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(jaxcure.InputError, match="No space left"):
        write_report(results["pairs"].head(1), path)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


def test_refusals(results, tmp_path):
    path = tmp_path / "report.html"
    for result, where, options, message in [
        (object(), tmp_path / "absent" / "report.html", {}, "cannot write"),
        (pd.DataFrame({"x": [1]}), path, {}, "not of this DataFrame"),
        (results["cause"], path, {"horizon": 3}, "only a model"),
        (results["table"], path, {"horizon": 3}, "only a series"),
        (results["series"], path, {"level": 95}, "level"),
    ]:
        with pytest.raises(jaxcure.InputError, match=message):
            write_report(result, where, **options)
    assert not list(tmp_path.iterdir())


def test_notebook_views_are_small_and_escaped(results):
    for result in results.values():
        view = to_html(result)
        assert "<script" not in view
        assert "<script>alert" in words(view)
        assert len(view) < 5000
    criticism = results["series"].criticise()
    assert criticism.summary in criticism._repr_html_()


def test_the_demo_answers_each_question_and_writes_its_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    demo()
    printed = capsys.readouterr().out
    reports = sorted((tmp_path / "jaxcure-demo").resolve().iterdir())
    assert [report.stem for report in reports] == ["cause", "gaps", "links", "series"]
    assert all(str(report) in printed for report in reports)
    assert "travel time causes total cost" in printed
    assert "A yearly cycle" in printed
    assert re.search(r"waiting +fare +indirect +undecided +mode", printed)
