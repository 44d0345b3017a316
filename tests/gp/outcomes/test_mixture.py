import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jaxcure.gp.outcomes import IDENTITY, LOG
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.links import Arcsinh, Log, Logit, SquareRoot
from jaxcure.gp.outcomes.mixture import NORMAL, Mixture, student


@given(st.integers(0, 2**32), st.floats(0.001, 0.999), st.sampled_from([1e-6, 1.0, 100.0]))
def test_quantiles_invert_the_distribution_however_wide(seed, probability, width):
    rng = np.random.default_rng(seed)
    weights, is_log = rng.dirichlet(np.ones(5), 4).T, rng.integers(2, size=(5, 4))
    centres, spreads = rng.normal(0, 3, (5, 4)), width * rng.uniform(0.1, 1, (5, 4))
    parts = is_log, weights, centres, spreads, np.full(4, NORMAL), np.ones(4)
    [y] = Mixture(Amount(), (IDENTITY, LOG), *parts).quantiles(np.array([probability]))
    plain = stats.norm.cdf(y, centres, spreads)
    logged = stats.lognorm.cdf(y, spreads, scale=np.exp(centres))
    below = np.sum(weights * np.where(is_log, logged, plain), axis=0)
    np.testing.assert_allclose(below, probability, atol=1e-6)


@given(st.floats(5, 100), st.floats(0.005, 0.995))
def test_student_variates_are_close_to_scipys(freedom, probability):
    found = student(stats.norm.ppf(probability), freedom)
    np.testing.assert_allclose(found, stats.t.ppf(probability, freedom), rtol=0.04, atol=1e-9)


@given(
    st.sampled_from([LOG, Log(1.0), SquareRoot(), Arcsinh(1, 0.3), Logit(0, 3)]),
    st.floats(0.01, 2.9),
)
def test_a_link_has_its_inverse_and_its_slope(link, y):
    below, at, above = link.apply(np.array([y - 1e-7, y, y + 1e-7]))
    np.testing.assert_allclose(link.invert(at), y)
    np.testing.assert_allclose(link.slope(np.array(y)), (above - below) / 2e-7, rtol=1e-5)
