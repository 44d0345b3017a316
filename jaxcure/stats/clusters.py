"""Finding rows that belong together: the children of a family, the visits of a patient."""

import numpy as np
from scipy.special import fdtrc

from jaxcure.data.scaling import standardise
from jaxcure.stats.bases import Variable, group_means, indicators, rank_waves, span, without
from jaxcure.stats.row_order import repeats_exactly, starts_afresh

_FEWEST_RUNS = 6
_FEWEST_VALUES = 8
_FEWEST_HEAPED = 20
_LEAST_JUMP = 0.2  # of the variance
_LEVEL = 0.01
_LEAST_UNEXPLAINED = 0.25
_LEAST_REPEATED = 0.25  # of the rows, beyond chance: less is what sorting by another column gives


def find_clusters(x: Variable, y: Variable) -> np.ndarray | None:
    """Each row's cluster, if one column describes whole clusters and the other differs by cluster.

    Such a column repeats in runs, or repeats values that are too irregular for rounding or a plan.
    """
    found = [
        groups
        for key, other in ((x, y), (y, x))
        if (groups := _clusters_of(key, other)) is not None
    ]
    if len(found) < 2:
        return found[0] if found else None
    joint = numbered(found[0] * len(found[0]) + found[1])
    coarser = min(found, key=lambda groups: (groups.max(), groups.tobytes()))
    return joint if coarser.max() >= 0.6 * joint.max() else coarser


def numbered(labels: np.ndarray) -> np.ndarray:
    """Groups numbered from 0, in order of first appearance."""
    _, first, group = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[group]


def is_constant_within(values: np.ndarray, groups: np.ndarray) -> bool:
    one_each = np.empty(groups.max() + 1)
    one_each[groups] = values
    return bool((one_each[groups] == values).all())


def design_effects(first: np.ndarray, second: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Kish's factor on the variance of the correlation of each two standardised functions."""
    sizes = np.bincount(clusters)
    couples = max(int(sizes @ (sizes - 1)), 1)
    alike = [
        (((group_means(own, clusters) * sizes) ** 2).sum(axis=1) - (own**2).sum(axis=1)) / couples
        for own in (first, second)
    ]
    return np.maximum(1 + couples / len(clusters) * np.outer(*alike), 1)


def _clusters_of(key: Variable, other: Variable) -> np.ndarray | None:
    """Equal values, if they differ by more than their runs do. Otherwise the runs."""
    levels, runs = _irregular_levels(key), repeated_runs(key)
    if runs is not None and not _differ(runs, key, other):
        runs = None
    if levels is None:
        return runs
    first = slice(None) if runs is None else np.unique(runs, return_index=True)[1]
    thinned = (own._replace(values=own.values[first]) for own in (key, other))
    return levels if _differ(levels[first], *thinned) else runs


def repeated_runs(key: Variable) -> np.ndarray | None:
    """Each row's run, if values repeat in runs that neither sorting nor a design explains."""
    values, rows = key.values, len(key.values)
    counts = np.unique(values, return_counts=True)[1]
    runs = np.concatenate([[0], (np.diff(values) != 0).cumsum()])
    repeats, by_chance = rows - 1 - runs[-1], counts @ (counts - 1) / rows
    spread = np.sqrt(by_chance * (1 - by_chance / rows) + 1)
    in_runs = repeats - by_chance > max(_LEAST_REPEATED * (rows - by_chance), 4 * spread)
    is_sorted = runs[-1] < len(counts) and (key.is_nominal or len({*np.sign(np.diff(values))}) < 3)
    in_runs &= _FEWEST_RUNS <= runs[-1] + 1 <= rows / 1.5
    in_runs &= len(counts) < _FEWEST_VALUES or counts.max() < rows / 3  # not mere spells of zero
    is_planned = starts_afresh(values) or repeats_exactly(values)
    return runs if in_runs and not (is_sorted or is_planned or _wanders(key)) else None


def _irregular_levels(key: Variable) -> np.ndarray | None:
    levels, counts = np.unique(key.values, return_counts=True)
    if key.is_nominal or not _FEWEST_VALUES <= len(levels) <= len(key.values) / 1.5:
        return None
    gaps = np.diff(levels)
    is_heaped = len(levels) > _FEWEST_HEAPED and counts.max() > 8 * np.median(counts)
    is_rounded = is_heaped or np.median(gaps) < 1.5 * gaps.min()
    return None if is_rounded or _wanders(key) or np.median(counts) < 2 else numbered(key.values)


def _wanders(key: Variable) -> bool:
    """Whether it is a series that rests between its small moves, as a price does."""
    moves = np.diff(standardise(key.values[np.r_[True, np.diff(key.values) != 0]]))
    is_sorted = (moves > 0).all() or (moves < 0).all()
    return not (key.is_nominal or is_sorted) and bool(np.mean(moves**2) < _LEAST_JUMP)


def _differ(groups: np.ndarray, key: Variable, other: Variable) -> bool:
    """An F-test of the groups' means about a stiff curve, which must also miss them by much."""
    count, rows = groups.max() + 1, len(groups)
    target = (indicators if other.is_nominal else rank_waves)(other.values, 1)[0]
    bends = min(2 + count // 6, 8)
    basis = span(indicators(key.values) if key.is_nominal else rank_waves(key.values, bends))
    means = group_means(target, groups)[groups]
    missed, noise = np.sum(without(means, basis) ** 2), np.sum((target - means) ** 2)
    free = count - 1 - len(basis)
    if free < 1 or rows <= count or missed < _LEAST_UNEXPLAINED * (means @ means):
        return False
    return bool(
        fdtrc(free, rows - count, missed / free / (noise / (rows - count) + 1e-12)) < _LEVEL
    )
