import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import jaxcure
from jaxcure.report import figures
from jaxcure.report.figures.canvas import literal
from jaxcure.report.templating import percent
from jaxcure.statistician.criticism import cross_validation
from jaxcure.statistician.describe.decomposition import decomposition_of
from tests.report import models


@pytest.fixture(scope="module")
def table():
    return models.table(rows=80)


def new_axes():
    return Figure().add_subplot()


@pytest.mark.parametrize("make", [models.monthly, models.table])
def test_held_out_predictions_equal_refitting_without_each_fold(make):
    model = make()
    parts = decomposition_of(model)
    found = parts.held_out(parts.levels + parts.patterns)
    for fold in (0, 4, 9):
        held = parts.folds == fold
        expected = model.best.posterior.given(np.flatnonzero(~held)).mean(model.data.x[held])
        np.testing.assert_allclose(found[held], expected, atol=1e-6)


def test_the_linear_baseline_is_least_squares_on_the_same_folds(table):
    parts, (x, y) = decomposition_of(table), (table.data.x, table.data.y)
    design = np.c_[x[:, [0, 1, 3]], x[:, 2:3] == [1, 2]]
    predicted = cross_val_predict(LinearRegression(), design, y, cv=PredefinedSplit(parts.folds))
    ours, linear, flat = (each.measures["RMS error"] for each in table.view.scores())
    assert linear == pytest.approx(np.sqrt(np.mean((y - predicted) ** 2)))
    assert ours < linear < flat


def test_an_effect_is_the_joint_posterior_averaged_over_the_rows(table):
    parts, rows = decomposition_of(table), table.data.x
    numbers, moved = parts.involving(1), rows.copy()
    moved[:, 1] = 0.7
    mean, covariance = parts.posterior.joint(np.vstack([moved, rows]), parts.kernel(numbers))
    weights = np.repeat([1, -1], len(rows)) / len(rows)
    effect = parts.averages.effect(numbers, [1], moved[:1])
    assert effect.mean[0] == pytest.approx(weights @ mean)
    assert effect.sd[0] == pytest.approx(np.sqrt(weights @ covariance @ weights))


def test_importance_recovers_the_sizes_of_the_effects():
    # For uniform a and b: sd((3 + b)·a), sd(a·b) and sd(shop / 2).
    expected = {0: 1.76, 2: 0.41, 1: 0.33, 3: 0.0}
    found = models.table().view.importance
    assert found == pytest.approx(expected, rel=0.12)
    assert list(found) == list(expected)
    assert models.table().view.interactions == [(0, 1)]


def test_r_squared_adds_up_the_components_shares():
    model = models.monthly()
    steps = cross_validation.steps(decomposition_of(model))[1:]
    shares = np.cumsum([model.components[step.number].explained for step in steps])
    np.testing.assert_allclose([step.r_squared for step in steps], shares, atol=1e-6)


def test_figures_draw_the_models_numbers_on_the_given_axes(table):
    model, ax = models.monthly(), new_axes()
    assert figures.plot_forecast(model, 5, ax) is ax
    (line,) = (line for line in ax.lines if line.get_label() == "Forecast")
    np.testing.assert_allclose(line.get_ydata(), model.forecast(5)["median"])
    curve = figures.plot_effect(table, "price", new_axes()).lines[-1]
    assert np.polyfit(*curve.get_data(), 1)[0] == pytest.approx(3, abs=0.2)
    criticism = model.criticise()
    for comparison in criticism.comparisons[:3]:
        line = figures.plot_comparison(criticism, comparison, new_axes()).lines[-1]
        np.testing.assert_array_equal(line.get_ydata(), comparison.seen)


def test_a_figure_of_the_wrong_kind_is_refused(table):
    with pytest.raises(jaxcure.InputError, match="of a series"):
        figures.plot_fit(table, new_axes())
    with pytest.raises(jaxcure.InputError, match="no input 'cost'"):
        figures.plot_effect(table, "cost", new_axes())


@given(st.text(st.sampled_from("$\\_^{}aé \n\x00%"), max_size=200))
def test_a_label_is_never_mathematics(text):
    label = new_axes().set_title(literal(text))
    label.get_window_extent()  # malformed mathematics raises here
    assert "$" not in label.get_text().replace(r"\$", "")
    assert label.get_text().count("\n") <= 1


def test_percentages_never_round_to_certainty():
    shares = [0, 0.001, 0.5, 0.999, 1]
    assert [percent(share) for share in shares] == ["0%", "<1%", "50%", ">99%", "100%"]
