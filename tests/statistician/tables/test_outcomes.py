import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

import jaxcure
from jaxcure import InputError

rng = np.random.default_rng(0)
ALL = pd.DataFrame(rng.normal(size=(3500, 3)), columns=["a", "b", "junk"])
X, NEW, A, B = ALL[:500], ALL[500:], ALL["a"].to_numpy(), ALL["b"].to_numpy()
CHANCE = expit(1.5 * A - B - 1)
YES = rng.random(3500) < CHANCE


def fit(y, x=X, **options):
    return jaxcure.explain(x, pd.Series(y[: len(x)], name="y"), effort="quick", **options)


def coverage(found, y):
    return np.mean((found["lower"] <= y[500:]) & (y[500:] <= found["upper"]))


def test_zeros_and_ones_get_probabilities_as_good_as_logistic_regressions():
    model = fit(1.0 * YES)
    found, plain = model.predict(NEW), LogisticRegression(C=1e6).fit(X, YES[:500])
    assert (model.outcome, model.classes) == ("class", (0, 1))
    assert found.min().min() >= 0 and found.max().max() <= 1
    np.testing.assert_allclose(found["mean"], model.probabilities(NEW)[1])
    ours, theirs = (
        np.mean((p - YES[500:]) ** 2) for p in (found["mean"], plain.predict_proba(NEW)[:, 1])
    )
    assert ours < 1.015 * theirs
    assert coverage(found, CHANCE) > 0.85
    assert "The chance that y is 1 tends to rise with a" in model.components[0].text
    assert model.criticise().passed


@pytest.mark.parametrize("labels", [(False, True), ("no", "yes"), (1, 2)])
def test_labels_name_the_columns_and_change_nothing_else(labels):
    model = fit(np.array(labels)[1 * YES])
    chances = model.probabilities(NEW[:50])
    assert [(each, type(each)) for each in model.classes] == [(each, type(each)) for each in labels]
    np.testing.assert_allclose(
        chances[labels[1]], fit(1.0 * YES).predict(NEW[:50])["mean"], atol=0.02
    )
    assert set(model.sample(NEW[:50], 5).stack()) == set(labels)


def test_several_classes_and_a_rare_one(tmp_path):
    truth = softmax(np.c_[2 * A, B**2, 0 * A, 0 * A - 3.5], axis=1)
    y = np.array(list("pqrs"))[(rng.random((3500, 1)) > truth.cumsum(axis=1)).sum(axis=1)]
    model = fit(y)
    chances = model.probabilities(NEW)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert np.abs(chances - truth[500:]).mean().max() < 0.05
    assert 0.002 < chances["s"].mean() < 0.02
    assert (model.predict(NEW)["class"] == chances.idxmax(axis=1)).all()
    assert model.effects().groupby("input")["effect"].sum().abs().max() < 1e-9
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(jaxcure.load(tmp_path / "model.json").probabilities(NEW), chances)
    assert model.update(NEW[:9], pd.Series(["t"] * 9, NEW.index[:9])).classes == tuple("pqrst")


def test_separable_classes_get_sure_but_finite_chances():
    chances = fit(A > 0).probabilities(NEW)[True]
    assert np.mean((chances > 0.5) == (A[500:] > 0)) > 0.98
    assert chances[np.abs(A[500:] - 1) < 0.3].min() > 0.97
    assert chances[np.abs(A[500:]) < 0.02].between(0.02, 0.98).all()


@pytest.mark.parametrize("has_excess_zeros", [False, True])
def test_counts_with_overdispersion_and_excess_zeros(has_excess_zeros, tmp_path):
    rate, has_any = np.exp(2 + 0.5 * A), expit(2 * B) if has_excess_zeros else 1 + 0 * B
    y = rng.poisson(rate * rng.gamma(4, 1 / 4, 3500)) * (rng.random(3500) < has_any)
    model = fit(y)
    found, draws = model.predict(NEW), model.sample(NEW[:400], 20)
    assert model.outcome == "count"
    assert ("many zeros" in str(model.family)) == has_excess_zeros
    assert (found[["lower", "median", "upper"]] % 1 == 0).all(axis=None) and found.min().min() >= 0
    assert np.median(np.abs(found["mean"] - (rate * has_any)[500:])) < 0.6
    assert 0.94 < coverage(found, y) < 0.995
    assert (draws == 0).mean(axis=None) == pytest.approx(np.mean(y[500:900] == 0), abs=0.05)
    assert model.criticise().passed
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(jaxcure.load(tmp_path / "model.json").predict(NEW), found)


@pytest.mark.parametrize(("top", "options"), [(1, {}), (7, {"bounds": (0, 7)})])
def test_shares_stay_within_their_bounds(top, options):
    y = top * expit(2.5 * A + rng.normal(0, 0.5, 3500))
    model = fit(y, **options)
    found = model.predict(pd.concat([NEW, 9 * NEW[:50]]))
    assert (model.outcome, model.transform) == ("share", "logit")
    assert found.min().min() >= 0 and found.max().max() <= top
    assert 0.92 < coverage(found[:3000], y) < 0.98


def test_heavy_tails_do_not_bend_the_fit():
    y = A + 0.2 * rng.standard_t(1.3, 3500)
    model = fit(y)
    found = model.predict(NEW, level=0.9)
    assert np.sqrt(np.mean((found["median"] - A[500:]) ** 2)) < 0.07
    assert 0.86 < coverage(found, y) < 0.94
    assert any("heavy tails" in note for note in model.notes)


def test_intervals_follow_noise_that_varies():
    y = A + np.exp(0.7 * B) * rng.normal(size=3500)
    model = fit(y)
    found, is_calm = model.predict(NEW), B[500:] < 0
    is_inside = (found["lower"] <= y[500:]) & (y[500:] <= found["upper"])
    assert all(0.91 < is_inside[side].mean() < 0.985 for side in (is_calm, ~is_calm))
    assert "Its size varies with b." in model.components[-1].text


def test_thousands_of_levels_share_strength():
    shops, levels = rng.integers(2000, size=12_000), rng.normal(size=2000)
    x = pd.DataFrame({"shop": [f"s{each}" for each in shops], "a": rng.normal(size=12_000)})
    model = fit(levels[shops] + x["a"].to_numpy() + rng.normal(size=12_000), x)
    errors = model.predict(x[:3000])["mean"] - levels[shops[:3000]] - x["a"][:3000]
    assert errors.std() < 0.4  # each shop's own mean would give 0.41
    assert {each.inputs for each in model.components} == {(0,), (1,), ()}


@pytest.mark.parametrize("kind", ["amount", "class"])
def test_a_shape_holds_in_the_mean_and_in_every_draw(kind):
    signal = np.tanh(3 * A) + 0.5 * A * B + rng.normal(size=3500)
    model = fit(signal if kind == "amount" else signal > 0, X[:150], shape={"a": "increasing"})
    for b in (-2.0, 2.0):
        grid = pd.DataFrame({"a": np.linspace(-6, 6, 200), "b": b, "junk": 0.0})
        mean = model.predict(grid)["mean"]
        assert mean.diff().min() > -1e-12 and mean.iloc[-1] - mean[0] > 0.3
        assert model.sample(grid, 40, noise=False).diff().min().min() > -1e-12


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([f"note {i}x" for i in range(500)], {}, "too many labels"),
        (["a", "b"] * 250, {"bounds": (0, 1)}, "holds labels"),
        (["a", "b"] * 250, {"language": "linear"}, "need the default model"),
        (["a"] * 500, {}, "2 to 50 classes"),
        (["a", "b", "c", "d"] * 125, {"shape": "increasing"}, "needs an order"),
        (A, {"shape": {"c": "increasing"}}, "no input 'c'"),
        (A, {"shape": "up"}, "increasing or decreasing"),
        (A, {"outcome": "cumulative"}, "only a series"),
    ],
)
def test_refusals_name_their_cause(y, options, message):
    with pytest.raises(InputError, match=message):
        fit(y, **options)
