"""The arithmetic of the search, against plain references."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from jaxcure.causal.graph import regression
from jaxcure.causal.graph.orders import Family, parent_chances
from jaxcure.causal.graph.parent_sets import eliminate, membership, summed_over_subsets
from jaxcure.causal.graph.paths import Acyclic, upstream


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_elimination_gives_each_sets_dense_gaussian_process(sizes):
    rng = np.random.default_rng(sum(sizes))
    functions = rng.normal(size=(sum(sizes) + 1, 12))
    left, costs = eliminate(sizes, functions @ functions.T)
    for place, chosen in enumerate(membership(len(sizes))):
        basis, y = functions[:-1][np.repeat(chosen, sizes) == 1], functions[-1]
        covariance = basis.T @ basis + np.eye(12)
        assert left[place, 0, 0] == pytest.approx(y @ np.linalg.solve(covariance, y))
        assert costs[place] == pytest.approx(np.linalg.slogdet(covariance)[1] / 2, abs=1e-9)


def test_subset_sums_are_those_of_a_plain_loop():
    table = np.random.default_rng(0).normal(size=16)
    expected = [logsumexp([table[s] for s in range(16) if s & ~own == 0]) for own in range(16)]
    np.testing.assert_allclose(summed_over_subsets(table), expected)


@pytest.mark.parametrize("tiers", [(0, 0, 0, 0), (1, 0, 1, 1)])
def test_sampled_orders_give_the_exact_posterior(tiers):
    rng, tiers = np.random.default_rng(0), np.array(tiers)
    # The fourth bit of each table is a lagged parent, which any order allows.
    families = [Family(np.delete(np.arange(4), j), rng.normal(size=16)) for j in range(4)]
    exact, total = np.zeros((4, 4)), 0.0
    for order in permutations(range(4)):
        if (np.diff(tiers[list(order)]) >= 0).all():
            weights = []
            for j, (candidates, table) in enumerate(families):
                is_late = [order.index(own) > order.index(j) for own in candidates]
                weights.append(np.exp(table) * (membership(4)[:, :3] @ is_late == 0))
            weight = np.prod(np.sum(weights, axis=1))
            exact += weight * np.array([own @ membership(4) / own.sum() for own in weights])
            total += weight
    np.testing.assert_allclose(parent_chances(families, tiers, rng), exact / total, atol=0.04)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=15))
def test_an_arrow_is_refused_only_if_it_closes_a_cycle(offered):
    taken, arrows = Acyclic(6), np.zeros((6, 6), bool)
    for cause, effect in offered:
        reach = np.linalg.matrix_power(arrows + np.eye(6), 6) > 0
        np.testing.assert_array_equal(upstream(arrows), reach)
        arrows[cause, effect] = taken.add(cause, effect)
        assert arrows[cause, effect] != reach[effect, cause]


def test_an_accelerator_gets_the_same_products(monkeypatch):
    functions = np.random.default_rng(0).normal(size=(5, 70)).astype(np.float32)
    monkeypatch.setattr(regression, "on_cpu", lambda: False)
    found = regression.mean_products(functions, functions[:2])
    np.testing.assert_allclose(found, functions @ functions[:2].T / 70, atol=1e-5)
