import numpy as np
import pytest
from scipy import stats

from jaxcure.gp.inference import ENGINES, infer
from jaxcure.gp.inference.basis import Weights
from jaxcure.kernels import SE, WN

rng = np.random.default_rng(0)


@pytest.mark.parametrize("engine", ENGINES)
def test_on_few_rows_every_engine_is_exact(engine):
    x, z = np.sort(rng.uniform(0, 9, (40, 1)), axis=0), rng.normal(size=40)
    new, gram = np.array([[-1.0], [4.2], [9.5]]), np.exp(-((x - x.T) ** 2) / 2) + 0.09 * np.eye(40)
    cross = np.exp(-((new - x.T) ** 2) / 2)
    mean, variance = engine(SE() + WN(scale=0.3), x, z, 0 * z).marginals(new)
    np.testing.assert_allclose(mean, cross @ np.linalg.solve(gram, z))
    np.testing.assert_allclose(variance, 1.09 - np.diag(cross @ np.linalg.solve(gram, cross.T)))


@pytest.mark.parametrize(
    ("rows", "in_sequence", "name"),
    [(3000, True, "exact"), (3001, True, "vecchia"), (3001, False, "subsets")],
)
def test_the_data_chooses_the_engine(rows, in_sequence, name):
    zeros = np.zeros(rows)
    assert infer(WN(), zeros[:, None], zeros, zeros, in_sequence).name == name


def test_the_evidence_of_basis_functions_is_that_of_their_covariance():
    basis, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    expected = stats.multivariate_normal(cov=basis @ basis.T + 0.25 * np.eye(30)).logpdf(y)
    found = Weights.of(basis.T @ basis, y @ basis, 0.5).log_evidence(y @ y, 30, 0.5)
    assert found == pytest.approx(expected)
