import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jaxcure.gp.outcomes import IDENTITY, LOG
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.mixture import Mixture


@given(st.integers(0, 2**32), st.floats(0.001, 0.999), st.sampled_from([1e-6, 1.0, 100.0]))
def test_quantiles_invert_the_distribution_however_wide(seed, probability, width):
    rng = np.random.default_rng(seed)
    weights, is_log = rng.dirichlet(np.ones(5), 4).T, rng.integers(2, size=(5, 4))
    centres, spreads = rng.normal(0, 3, (5, 4)), width * rng.uniform(0.1, 1, (5, 4))
    y = Mixture(Amount(), [IDENTITY, LOG], is_log, weights, centres, spreads).quantile(probability)
    plain = stats.norm.cdf(y, centres, spreads)
    logged = stats.lognorm.cdf(y, spreads, scale=np.exp(centres))
    below = np.sum(weights * np.where(is_log, logged, plain), axis=0)
    np.testing.assert_allclose(below, probability, atol=1e-6)
