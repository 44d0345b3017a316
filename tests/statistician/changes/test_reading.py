import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from jaxcure.gp.outcomes import IDENTITY
from jaxcure.kernels import WN
from jaxcure.statistician.changes.reading import SURE, read_changes
from jaxcure.statistician.changes.scan import Scan
from jaxcure.statistician.inputs.observations import observe
from jaxcure.statistician.member import Member

T = np.arange(100.0)


def sure_changes(y):
    member = Member(observe(np.arange(len(y)), y), WN(), IDENTITY, 0.0)
    return [each for each in read_changes(member) if each.probability >= SURE]


def noise(seed, memory=0.0, rows=100):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=rows))


def test_a_gain_is_the_ratio_of_two_normal_densities_at_their_best_scales():
    z, step = noise(0, 0.5) + 2 * (T > 40), 1.0 * (T > 40)
    z, gram = (z - z.mean()) / z.std(), 0.5 ** np.abs(T[:, None] - T)

    def evidence(extra):
        laws = (
            stats.multivariate_normal(cov=s * gram + 1e4 + extra)
            for s in np.geomspace(0.2, 1.5, 25)
        )
        return max(law.logpdf(z) for law in laws)

    [gain] = Scan(z, step[None], gram[None].copy(), np.zeros(1)).additions([]).gains
    assert gain == pytest.approx(evidence(np.outer(step, step)) - evidence(0), abs=0.3)


@pytest.mark.parametrize("memory", [0.0, 0.7, 1.0])
def test_wandering_is_no_change_but_a_step_in_it_is(memory):
    assert sum(bool(sure_changes(noise(seed, memory))) for seed in range(8)) <= 1
    [change] = sure_changes(noise(0, memory) - 7 * (T > 61))
    assert (change.kind, change.place) == ("step", 61.5)
    assert change.size == pytest.approx(-7, abs=2.5)


def test_a_window_is_two_steps_and_a_new_slope_is_a_bend():
    window = sure_changes(noise(1) + 4 * ((T > 30) & (T < 45)))
    found = [(each.place, each.size) for each in window]
    np.testing.assert_allclose(found, [(30.5, 4), (44.5, -4)], atol=1)
    [bend] = sure_changes(0.3 * noise(2) + 0.4 * (T - 50).clip(0))
    assert bend.kind == "bend" and bend.earliest <= 50 <= bend.latest


def test_heavy_tails_make_no_steps_in_a_walk():
    walks = np.random.default_rng(0).standard_t(3, (8, 100)).cumsum(axis=1)
    assert sum(map(len, map(sure_changes, walks))) <= 1


def test_a_long_series_is_read_in_bins():
    [change] = sure_changes(noise(3, 0.5, 5000) + 1.5 * (np.arange(5000) > 3210))
    assert change.earliest - 13 < 3210 < change.latest + 13
