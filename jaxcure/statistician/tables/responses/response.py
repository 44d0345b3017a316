"""What predictions, descriptions and checks need of any kind of y."""

from collections.abc import Sequence
from typing import Protocol, Self

import msgspec
import numpy as np

from jaxcure.gp.outcomes import IDENTITY, Link, Outcome
from jaxcure.gp.regression.blocks import Rows
from jaxcure.gp.regression.laplace import Normal
from jaxcure.gp.regression.search import Budget
from jaxcure.gp.regression.stack import Regression


class Predictive(Protocol):
    """Of y at each of some rows. A class is its number."""

    def mean(self) -> np.ndarray: ...

    def quantiles(self, probabilities: np.ndarray) -> np.ndarray:
        """`probabilities` broadcasts against the rows."""

    def span(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability of less than y, and of at most y."""


class Response(msgspec.Struct, frozen=True, eq=False, tag_field="form"):
    @property
    def regressions(self) -> tuple[Regression, ...]:
        """Those of `locations`, and then any of the noise."""
        return self.locations

    @property
    def locations(self) -> tuple[Regression, ...]:
        """The regressions that move the expected y."""
        raise NotImplementedError

    @property
    def outcome(self) -> Outcome:
        raise NotImplementedError

    @property
    def link(self) -> Link:
        """What the outcome's own regression is of."""
        return IDENTITY

    @property
    def bic(self) -> float:
        return sum(each.fits[0].bic for each in self.locations)

    def given(self, latents: Sequence[Normal]) -> Predictive:
        """From the latents of each of `regressions`."""
        raise NotImplementedError

    def expected(self, latents: Sequence[np.ndarray]) -> np.ndarray:
        """From the latents of `locations`, (1, ...) values of y or (classes, ...) chances."""
        raise NotImplementedError

    def transformed(self, latent: np.ndarray, is_change: bool) -> np.ndarray:
        """The last of `locations` as `link` of y, or as a change in that."""
        return latent

    def deepened(self, budget: Budget) -> Self:
        """With interactions, and fitted to every row."""
        raise NotImplementedError

    def opened(self) -> tuple[Regression, ...]:
        """`locations` as an ordinary regression would have them, for intervals of effects."""
        return tuple(each.opened() for each in self.locations)

    def at(self, rows: Rows) -> Predictive:
        return self.given([each.at(rows) for each in self.regressions])

    def left_out(self, checked: np.ndarray) -> Predictive:
        """At these rows of the table, each as if it had not been fitted."""
        return self.given([each.left_out(checked) for each in self.regressions])
