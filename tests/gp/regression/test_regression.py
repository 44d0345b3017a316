import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from jaxcure.gp import OnHost
from jaxcure.gp.expansion import expand
from jaxcure.gp.likelihoods import Binary, NegativeBinomial, Softmax, Spread, Student
from jaxcure.gp.regression import factors
from jaxcure.gp.regression.blocks import Effect, Levels, Rows, Variable
from jaxcure.gp.regression.columns import Column
from jaxcure.gp.regression.design import Design
from jaxcure.gp.regression.joint import Joint, _evidence, _prior, places
from jaxcure.gp.regression.laplace import Fit
from jaxcure.gp.regression.pairs import Candidate
from jaxcure.kernels import SE, Matern32
from jaxcure.numerics import batching

rng = np.random.default_rng(0)
X = np.c_[rng.normal(size=(150, 2)), rng.integers(9, size=150)]
COLUMNS = [Column.of_numbers(X[:, 0]), Column.of_numbers(X[:, 1]), Column.of_categories(X[:, 2], 9)]
ROWS = Rows(X, [Variable(*each) for each in enumerate(COLUMNS)])
LINES = [Effect("line", (factors.line(i, COLUMNS[i], COLUMNS[i].knots),)) for i in (0, 1)]
CURVE = Effect("smooth", (factors.curve(0, COLUMNS[0], SE(0.35), 6, COLUMNS[0].positions),))
LATENT = 0.5 + X[:, 0] - 0.5 * X[:, 1]
NORMAL = np.array([LATENT + rng.normal(0, 0.5, 150), np.zeros(150)])


def held(blocks, y, likelihood, variance, rows=ROWS):
    start = Fit.start(Design([], rows), y, likelihood)
    return start.with_blocks(dict.fromkeys(blocks, variance)).improved(12, 0)


def prior_gram(design, variance):
    features = design.apply(np.eye(design.size))
    return 100 + variance * features[1:].T @ features[1:]


@pytest.mark.parametrize(("kernel", "rank"), [(SE(0.35), 6), (Matern32(0.2), 30)])
def test_an_expansion_has_its_kernels_variogram(kernel, rank):
    x, expansion = np.linspace(0, 1, 23), expand(kernel, rank)
    differences = ((expansion(x)[:, None] - expansion(x)) ** 2).sum(axis=-1)
    expected = 2 - 2 * OnHost(kernel).gram(x)
    np.testing.assert_allclose(differences / expansion.scale**2, expected, atol=0.01)


@pytest.mark.parametrize(
    ("likelihood", "family", "y"),
    [
        (Binary(), sm.families.Binomial(), 1.0 * (rng.logistic(LATENT) > 0)),
        (
            NegativeBinomial(0.4),
            sm.families.NegativeBinomial(alpha=0.4),
            rng.poisson(np.exp(LATENT)),
        ),
    ],
)
def test_with_wide_priors_a_fit_is_the_generalised_linear_models(likelihood, family, y):
    theirs = sm.GLM(y, sm.add_constant(X[:, :2]), family).fit()
    ours = held(LINES, y, likelihood, 1e4)
    np.testing.assert_allclose(ours.values[0], theirs.predict(which="linear"), atol=2e-3)
    assert likelihood.log_density(y, ours.values).sum() == pytest.approx(theirs.llf, abs=1e-3)


def test_several_classes_reach_the_multinomial_optimum():
    y = 1.0 * np.argmax(np.outer([0, 1, -1], LATENT) + rng.gumbel(size=(3, 150)), axis=0)
    theirs = sm.MNLogit(y, sm.add_constant(X[:, :2])).fit(disp=False).predict()
    ours = Softmax(3).chances(held(LINES, y, Softmax(3), 1e4).values)
    np.testing.assert_allclose(ours.T, theirs, atol=5e-3)


def test_normal_noise_gives_the_dense_posterior_with_levels_eliminated():
    fit = held([*LINES, CURVE, Levels("levels", 2, 11)], NORMAL, Student(0.25), 0.3)
    gram = prior_gram(fit.design, 0.3)
    inverse = np.linalg.inv(gram + 0.25 * np.eye(150))
    np.testing.assert_allclose(fit.values[0], gram @ inverse @ NORMAL[0], atol=1e-7)
    np.testing.assert_allclose(
        fit.doubts(fit.design)[0, 0], np.diag(gram - gram @ inverse @ gram), atol=1e-6
    )
    left_out = NORMAL[0] - inverse @ NORMAL[0] / inverse.diagonal()
    np.testing.assert_allclose(fit.left_out(150).mean[0], left_out, atol=1e-6)


def test_a_candidates_gain_is_the_change_in_evidence_of_its_residuals():
    fit = held(LINES, NORMAL + np.outer([1, 0], np.sin(2 * X[:, 0])), Student(0.25), 1.0)
    found, features = Candidate.of(CURVE, fit), CURVE.features(ROWS)
    errors, noise = fit.y[0] - fit.values[0], 0.25 * np.eye(150)
    with_it, without = (
        stats.multivariate_normal(cov=noise + v * features @ features.T).logpdf(errors)
        for v in (found.variance, 0)
    )
    assert found.gain == pytest.approx(with_it - without)


def test_a_product_is_its_exact_kernel_at_its_anchors():
    points = places(ROWS, (0, 1, 2), False)
    joint = Joint("joint", False, (0, 1, 2), np.array([3.0, 8.0, 0.5]), np.arange(3) == 2, points)
    gaps = (points[:, None] - points) ** 2
    expected = np.exp(-3 * gaps[..., 0] - 8 * gaps[..., 1] - 0.5 * (gaps[..., 2] > 0))
    features, weights = joint.features(ROWS), rng.normal(size=(2, 3, 150))
    np.testing.assert_allclose(features @ features.T, expected, atol=1e-4)
    np.testing.assert_allclose(joint.values(ROWS, weights), weights @ features.T, atol=1e-8)


def test_a_products_objective_has_the_gradient_that_it_states():
    gaps, start = rng.random((3, 190)).astype(np.float32), rng.normal(0, 0.3, 6)
    parts = gaps, np.eye(20)[None], np.full((1, 20), 3.0), rng.normal(size=(1, 20))
    for objective in (lambda at: _evidence(*parts, np.exp(at)), lambda at: _prior(at, 0.7)):
        steps = [objective(start + h)[0] - objective(start - h)[0] for h in 1e-2 * np.eye(6)]
        np.testing.assert_allclose(objective(start)[1], np.array(steps) / 2e-2, atol=2e-3)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(-3, 3), st.integers(0, 1), st.floats(-4, 4))
def test_scores_are_the_gradients_of_log_densities(latent, label, error):
    f, real = np.array([[latent]]), np.array([[error], [0.1]])
    cases = (Binary(), np.array([label])), (NegativeBinomial(0.7), np.array([5 * label]))
    for likelihood, y in (*cases, (Student(0.5, 3.0), real), (Spread(5.0), real)):
        slope = (likelihood.log_density(y, f + 1e-5) - likelihood.log_density(y, f - 1e-5)) / 2e-5
        gradient, curvature = likelihood.scores(y, f)
        assert gradient[0] == pytest.approx(slope, abs=1e-5)
        assert (curvature > 0).all()


def test_rows_in_chunks_and_on_a_device_give_the_same_fit(monkeypatch):
    whole = held([*LINES, CURVE], NORMAL, Student(0.25), 0.3)
    monkeypatch.setattr("jaxcure.gp.regression.design._CELLS_KEPT", 0)
    monkeypatch.setattr("jaxcure.gp.regression.design._CELLS_AT_ONCE", 450)
    monkeypatch.setattr(batching, "on_cpu", lambda: False)
    monkeypatch.setattr(batching, "_WORTH_SENDING", 0)
    np.testing.assert_allclose(
        held([*LINES, CURVE], NORMAL, Student(0.25), 0.3).values, whole.values, atol=1e-9
    )
