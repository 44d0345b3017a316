"""What a CURE run found, in both directions."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from jaxcure.causal.canonical import Units
from jaxcure.causal.cure.inverse import Inverse, Regression, inverse_regressions
from jaxcure.causal.cure.model import model_of
from jaxcure.causal.settings import Settings
from jaxcure.mcmc import diagnose


class Conditional(NamedTuple):
    """Densities of one column given the other, in the data's units, on ascending grids.

    `supervised[i, j]` is the density at `target[j]` when the other column equals `given[i]`.
    """

    given: np.ndarray
    target: np.ndarray
    supervised: np.ndarray
    unsupervised: np.ndarray


def degradation(inverse: Inverse) -> np.ndarray:
    """Eq. 6 for each repetition: how much worse p(x | y) is estimated without seeing x."""
    return inverse.supervised.mean() - inverse.unsupervised.mean(axis=(1, 2))


@dataclass(frozen=True, eq=False)
class CureResult:
    """`x` and `y` are the points used, on [0, 1]. The units map them back to the data's."""

    x_given_y: Inverse = field(repr=False)
    y_given_x: Inverse = field(repr=False)
    x: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    x_units: Units
    y_units: Units
    settings: Settings
    seed: int

    @property
    def d_x_given_y(self) -> np.ndarray:
        """D of each repetition. It is the smaller of the two if x causes y."""
        return degradation(self.x_given_y)

    @property
    def d_y_given_x(self) -> np.ndarray:
        return degradation(self.y_given_x)

    @property
    def score(self) -> float:
        return float(self.d_y_given_x.mean() - self.d_x_given_y.mean())

    @property
    def error(self) -> float:
        """The score's Monte Carlo standard error. Both directions of a repetition share a seed."""
        differences = self.d_y_given_x - self.d_x_given_y
        return float(differences.std(ddof=1) / np.sqrt(len(differences)))

    @property
    def confidence(self) -> float:
        """The paper's ratio: the spread of D in the rejected direction over that in the chosen."""
        spreads = self.d_x_given_y.std(), self.d_y_given_x.std()
        chosen, rejected = spreads if self.score > 0 else spreads[::-1]
        return float(rejected / max(chosen, 1e-12))

    def diagnostics(self) -> dict[str, dict[str, dict[str, float | None]]]:
        """Split R-hat and effective sample size, by direction and then by traced quantity."""
        names = "distance", *model_of(self.settings.prior, self.settings.kernel).names
        return {
            direction: {name: diagnose(inverse.trace[..., i]) for i, name in enumerate(names)}
            for direction, inverse in (("x_given_y", self.x_given_y), ("y_given_x", self.y_given_x))
        }

    def conditionals(self, size: int = 64) -> tuple[Conditional, Conditional]:
        """p(x | y) and p(y | x) on a grid. This replays the chains, so it costs another run."""
        grid = (np.arange(size) + 0.5) / size
        problems = [
            Regression(latent, seen, np.tile(grid, (size, 1)), grid, self.seed)
            for latent, seen in ((self.x, self.y), (self.y, self.x))
        ]

        def in_units(inverse: Inverse, given: Units, target: Units) -> Conditional:
            rows, columns = (slice(None, None, int(np.sign(u.scale))) for u in (given, target))
            densities = np.exp(inverse.supervised), np.exp(inverse.unsupervised).mean(axis=0)
            turned = (density[rows, columns] / abs(target.scale) for density in densities)
            return Conditional(given.restore(grid[rows]), target.restore(grid[columns]), *turned)

        first, second = inverse_regressions(problems, self.settings)
        return (
            in_units(first, self.y_units, self.x_units),
            in_units(second, self.x_units, self.y_units),
        )

    def summary(self) -> dict[str, Any]:
        """The figures behind the score, as plain numbers."""
        return {
            "d_x_given_y": self.d_x_given_y.tolist(),
            "d_y_given_x": self.d_y_given_x.tolist(),
            "error": self.error,
            "confidence": self.confidence,
            "points": len(self.x),
            "basis_mismatch": model_of(self.settings.prior, self.settings.kernel).curves.mismatch,
        }
