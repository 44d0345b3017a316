"""The predictive distribution of several models: its mean and its true quantiles."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from jaxcure.gp.outcomes.links import Link
from jaxcure.gp.outcomes.outcome import Distribution, Outcome

NORMAL = 1e15
"""The degrees of freedom of a normal distribution."""
_SCORES, _SCORE_WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
_CELLS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class Mixture:
    """y / unit is one of several Student z's, taken through its link. Arrays are (z, point)."""

    outcome: Outcome
    links: tuple[Link, ...]
    link_of: np.ndarray
    """Positions in `links`."""
    weights: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    freedom: np.ndarray
    """Degrees of freedom. This and `unit` have one value a point."""
    unit: np.ndarray
    widest_log_spread: float = np.inf
    """Far ahead a log spread grows without bound. Past this it would make the mean absurd."""

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        from scipy.optimize.elementwise import find_root  # slow to load

        scores = ndtri(probabilities)[:, None]
        own = self._values(self.centres + student(scores, self.freedom)[:, None] * self.spreads)
        # Between the members' own quantiles, on a scale that suits tails of any length.
        centre = np.sum(self.weights * self._values(self.centres), axis=0)
        width = np.abs(own - centre).min(axis=1) + 1e-9 * np.abs(centre) + 1e-100
        low, high = (np.arcsinh((end(own, axis=1) - centre) / width) for end in (np.min, np.max))

        def excess(place: Any, width: Any, points: Any, score: Any) -> np.ndarray:
            points = points.astype(int)
            below = self._cdf(centre[points] + width * np.sinh(place), points)
            return ndtri(below.clip(1e-300, 1 - 1e-16)) - score

        arguments = width, np.arange(len(centre)), scores
        found = find_root(excess, (low, high), args=arguments, tolerances={"fatol": 1e-10})
        # It fails only where the ends agree, up to rounding.
        place = np.where(found.success, found.x, (low + high) / 2)
        return self.outcome.confine(self.unit * (centre + width * np.sinh(place)))

    def mean(self) -> np.ndarray:
        is_ratio = np.array([link.is_multiplicative for link in self.links])[self.link_of]
        spreads = np.where(is_ratio, self.spreads.clip(max=self.widest_log_spread), self.spreads)
        # Under a link, Student's tails may have no mean. Those of a normal do.
        values = self.unit * self._values(self.centres + _SCORES[:, None, None] * spreads)
        means = np.tensordot(_SCORE_WEIGHTS, values.clip(self.outcome.lower, self.outcome.upper), 1)
        return np.sum(self.weights * means, axis=0) / _SCORE_WEIGHTS.sum()

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Of unit · z."""
        mean = np.sum(self.weights * self.centres, axis=0)
        variance = np.sum(self.weights * (self.spreads**2 + (self.centres - mean) ** 2), axis=0)
        return self.unit * mean, self.unit**2 * variance

    def _values(self, z: np.ndarray) -> np.ndarray:
        return _chosen(self.link_of, [link.invert(z) for link in self.links])

    def _cdf(self, y: np.ndarray, points: np.ndarray) -> np.ndarray:
        shape, y, points = y.shape, y.ravel(), points.ravel()
        z = _chosen(self.link_of[:, points], [link.apply(y) for link in self.links])
        errors = (z - self.centres[:, points]) / self.spreads[:, points]
        below = ndtr(normal_score(errors, self.freedom[points]))
        return np.sum(self.weights[:, points] * below, axis=0).reshape(shape)


def student(score: Any, freedom: Any) -> np.ndarray:
    """The Student variate with this normal score, by Wallace's (1959) approximation."""
    return np.sign(score) * np.sqrt(freedom * np.expm1(score**2 / (freedom - 0.5)))


def normal_score(variate: np.ndarray, freedom: Any) -> np.ndarray:
    """The inverse of `student`."""
    squares = variate.clip(-1e100, 1e100) ** 2
    return np.copysign(np.sqrt((freedom - 0.5) * np.log1p(squares / freedom)), variate)


def summarise(distributions: Sequence[Distribution], probabilities: np.ndarray) -> list[np.ndarray]:
    """For each, a row of means and then one for each quantile. Like mixtures share the work."""
    alike: dict[object, list[int]] = defaultdict(list)
    cells = 0
    for position, each in enumerate(distributions):
        kind: object = position
        if isinstance(each, Mixture):
            cells += each.weights.size
            batch = cells // _CELLS_AT_ONCE
            kind = batch, each.outcome, each.links, len(each.weights), each.widest_log_spread
        alike[kind].append(position)
    tables: dict[int, np.ndarray] = {}
    for positions in alike.values():
        group: list[Any] = [distributions[position] for position in positions]
        whole = _joined(group) if len(group) > 1 else group[0]
        table = np.vstack([whole.mean(), whole.quantiles(probabilities)])
        ends = np.cumsum([len(each.unit) for each in group[:-1]], dtype=int)
        tables.update(zip(positions, np.split(table, ends, axis=1), strict=True))
    return [tables[position] for position in range(len(distributions))]


def _joined(mixtures: Sequence[Mixture]) -> Mixture:
    first = mixtures[0]
    names = [f.name for f in fields(first) if isinstance(getattr(first, f.name), np.ndarray)]
    arrays: Any = {name: np.hstack([getattr(each, name) for each in mixtures]) for name in names}
    return replace(first, **arrays)


def _chosen(position: np.ndarray, options: Sequence[np.ndarray]) -> np.ndarray:
    chosen = options[0]
    for number, option in enumerate(options[1:], 1):
        chosen = np.where(position == number, option, chosen)
    return chosen
