"""How much one column changes with another, given any further ones."""

from dataclasses import dataclass

import numpy as np

from jaxcure.causal.study import Column
from jaxcure.data.reading.cells import counted
from jaxcure.stats.bases import curves, group_means, indicators, span, without

_BENDS = 4
_FEWEST_ROWS = 20
_MOST_CONTRASTS = 12
_Z_95 = 1.96


@dataclass(frozen=True)
class Effect:
    """The average change in `outcome`, in its units, as `input` goes from `low` to `high`.

    Those are a number's 10th and 90th percentiles, a flag's two values, or the commonest category
    and another. For labels, the outcome is a share of rows. `lower` to `upper` is a 95% interval.
    """

    input: str
    outcome: str
    low: float | str
    high: float | str
    effect: float
    lower: float
    upper: float

    @property
    def contrast(self) -> str:
        ends = (own if isinstance(own, str) else _short(own) for own in (self.low, self.high))
        return " to ".join(ends)

    def __str__(self) -> str:
        return (
            f"From {self.input} {self.contrast}, {self.outcome} is "
            f"{_short(abs(self.effect))} {'higher' if self.effect > 0 else 'lower'} on average "
            f"(95% interval of the change: {_short(self.lower)} to {_short(self.upper)})."
        )


def effects_of(
    cause: Column,
    outcome: Column,
    given: np.ndarray | None = None,
    clusters: np.ndarray | None = None,
) -> tuple[Effect, ...]:
    """By least squares with robust errors, the clearest first. `given` is an orthonormal basis."""
    rows = len(cause.values)
    given = np.zeros((0, rows)) if given is None else given
    variable = cause.variable()
    basis = curves(variable, min(_BENDS, 1 + rows // 40))
    if cause.is_nominal:
        basis = indicators(variable.values, min(4 * _MOST_CONTRASTS, rows // 3))
    left = without(basis, given)
    fitted = span(left)
    ends = _ends(cause, len(basis))
    if not len(fitted) or not ends:
        return ()
    # Each contrast is a weighted sum of the outcome's rows.
    contrasts = np.array([basis[:, high] - basis[:, low] for low, high in ends])
    weights = contrasts @ np.linalg.pinv(left @ left.T, 1e-10, hermitian=True) @ left
    freedom = rows / max(rows - 1 - len(given) - len(fitted), 1)

    found = []
    for name, values in _outcomes(outcome):
        scale = np.abs(values).max() or 1.0  # so that squares stay in range
        pulls = weights * without(without(values / scale, given), fitted)
        if clusters is not None:
            count = clusters.max() + 1
            pulls = (
                group_means(pulls, clusters)
                * np.bincount(clusters)
                * (count / max(count - 2, 1)) ** 0.5
            )
        errors = np.sqrt((pulls**2).sum(axis=1) * freedom)
        for (low, high), size, error in zip(ends, weights @ (values / scale), errors, strict=True):
            mean, lower, upper = (float(scale * (size + z * error)) for z in (0, -_Z_95, _Z_95))
            start, end = (cause.shown(cause.values[row]) for row in (low, high))
            effect = Effect(cause.name, name, start, end, mean, lower, upper)
            found.append((abs(size) / (error + 1e-12), effect))
    found.sort(key=lambda entry: -entry[0])
    return tuple(effect for _, effect in found[:_MOST_CONTRASTS])


def stretches(rows: int) -> np.ndarray:
    """Clusters for the errors of a series: stretches long enough to be nearly independent."""
    return np.arange(rows) // max(1, round(rows**0.5))


def lagged_effects(cause: Column, outcome: Column, lag: int) -> tuple[Effect, ...]:
    """Of the cause's value `lag` rows before, beyond the last values of both and a trend."""
    earlier, now = cause.at(slice(1, -lag)), outcome.at(slice(lag + 1, None))
    before = cause.variable().values[: -lag - 1], outcome.variable().values[lag:-1]
    known = np.vstack([*before, np.arange(len(now.values))])
    rows = earlier.known & now.known & ~np.isnan(known).any(axis=0)
    if rows.sum() < _FEWEST_ROWS:
        return ()
    later = now._replace(name=f"{now.name} {counted(lag, 'row')} later")
    return effects_of(earlier.at(rows), later.at(rows), span(known[:, rows]))


def _ends(column: Column, functions: int) -> list[tuple[int, int]]:
    """Rows that hold the values to compare."""
    if column.is_nominal:
        _, first, counts = np.unique(column.values, return_index=True, return_counts=True)
        kept = functions + (len(first) == functions + 1)
        commonest, *rest = first[np.argsort(-counts, kind="stable")[:kept]]
        return [(commonest, other) for other in rest]
    order = column.values.argsort()
    low, high = order[len(order) // 10], order[-1 - len(order) // 10]
    return [(low, high) if column.values[low] < column.values[high] else (order[0], order[-1])]


def _outcomes(column: Column) -> list[tuple[str, np.ndarray]]:
    if column.is_nominal:
        common = np.argsort(-np.bincount(column.values.astype(int)))[:_MOST_CONTRASTS]
        return [(_share(column, code), 1.0 * (column.values == code)) for code in common]
    return [(_share(column, 1) if len(column.labels) == 2 else column.name, column.values)]


def _share(column: Column, code: int) -> str:
    return f"the share with {column.name} {column.labels[code]}"


def _short(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"
