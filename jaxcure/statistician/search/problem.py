"""The data as a search sees it: free of units, under one link."""

import math
from collections.abc import Iterable
from functools import cached_property

import jax
import numpy as np

from jaxcure.gp.compiled.blocks import Blocks, Run, pack, vecchia_runs
from jaxcure.gp.compiled.encoding import Kinds, route_kinds
from jaxcure.gp.inference.innovations import Innovations, innovations
from jaxcure.gp.outcomes import Link
from jaxcure.kernels import WN, Atom, C, Kernel, Sum
from jaxcure.kernels.units import amplify, stretch
from jaxcure.numerics.sizes import EXACT_FIT_ROWS, EXACT_SCREEN_ROWS
from jaxcure.statistician.conventions import Conventions
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.search.strategy import Blocking, Strategy

_MANY_TIES = 0.2

LEVEL = C(scale=2.0).freeze()
"""Centred data keeps a broad constant, because its mean is an estimate."""


class Problem:
    """Inputs run from 0 to 1 and y has unit variance.

    Both are rounded, so that data in other units is bit for bit the same problem.
    """

    def __init__(
        self,
        data: Observations,
        link: Link,
        atoms: Iterable[type[Atom]],
        conventions: Conventions,
        strategy: Strategy,
    ) -> None:
        self.data, self.link, self.conventions, self.strategy = data, link, conventions, strategy
        centred = conventions.estimates_level
        self._atoms = set(atoms)
        z, noise, self.log_jacobian = link.forward(data.y, data.noise)
        self.mean = float(z.mean()) if centred else 0.0
        self.spread = float(z.std()) if np.ptp(z) > 0 else 1e-6 * (abs(z[0]) or 1.0)
        self.origin, self.span = data.x.min(axis=0), np.ptp(data.x, axis=0)
        self.span[self.span == 0] = 1.0
        self.x = _rounded((data.x - self.origin) / self.span)
        self.y, self.noise = _rounded((z - self.mean) / self.spread), _rounded(noise / self.spread)
        self._always: list[Kernel] = [LEVEL, *_rounding_noise(self.y)] if centred else []
        self.exact_rows = EXACT_FIT_ROWS if conventions.is_thorough else strategy.exact_rows
        self.noise_floor = conventions.noise_floor
        self.resolution = [_short(self._finest(column)) for column in range(len(self.span))]

    @cached_property
    def most_cycles(self) -> float:
        """How many turns of a cycle in time the rows could show."""
        column = self.data.time_column or 0
        return 0.5 / _short(self.data.shortest_period(column) / 2 / self.span[column])

    def _finest(self, column: int) -> float:
        """The finest detail worth modelling. A table's effects must also span its gaps."""
        if column == self.data.time_column:
            return self.data.resolution(column) / self.span[column]
        return float(np.clip(np.diff(np.sort(self.x[:, column])).max(), 0.05, 0.3))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def fitting_noise(self) -> np.ndarray:
        return np.hypot(self.noise, self.noise_floor)

    @cached_property
    def screen(self) -> "Stage":
        """A cheap likelihood, for telling good candidates from bad."""
        return self.final if len(self) <= EXACT_SCREEN_ROWS else self._stage(self.strategy.screen)

    @cached_property
    def final(self) -> "Stage":
        """The likelihood that finalists are fitted and compared on."""
        is_exact = len(self) <= self.exact_rows
        return self._stage(Blocking(len(self), 1) if is_exact else self.strategy.final)

    def _stage(self, blocking: Blocking) -> "Stage":
        order, (size, most_blocks) = self.data.order, blocking
        runs = [Run(order[given], order[scored]) for given, scored in vecchia_runs(len(self), size)]
        chosen = np.unique(np.linspace(0, len(runs) - 1, most_blocks).round().astype(int))
        return Stage(self, [runs[i] for i in chosen], self._atoms)

    def complete(self, kernel: Kernel) -> Kernel:
        """A candidate with the terms that every candidate has."""
        return Sum.of([kernel, *self._always])

    def innovations(self, kernel: Kernel) -> Innovations:
        return innovations(
            self.complete(kernel), self.x, self.y, self.fitting_noise, self.exact_rows
        )

    def in_data_units(self, kernel: Kernel) -> Kernel:
        """The whole model, its plain noise taking over the floor."""
        kernel = Sum.of(
            WN(scale=math.hypot(term.scale, self.noise_floor))
            if isinstance(term, WN) and not term.frozen
            else term
            for term in Sum.split(kernel)
        )
        return amplify(
            stretch(self.complete(kernel), list(self.span), list(self.origin)), self.spread
        )

    def in_search_units(self, kernel: Kernel) -> Kernel:
        stretched = stretch(kernel, list(1 / self.span), list(-self.origin / self.span))
        return amplify(stretched, 1 / self.spread)


class Stage:
    """Some or all of a problem's rows, laid out on the device."""

    def __init__(self, problem: Problem, runs: list[Run], atoms: set[type[Atom]]) -> None:
        blocks = pack(problem.x, problem.y, problem.fitting_noise, runs)
        scored = np.concatenate([run.scored for run in runs])
        self.blocks: Blocks = jax.device_put(blocks)
        self.kinds: Kinds = route_kinds(atoms, blocks)
        self.rows = len(scored)
        self.unit_cost = self.rows * math.log(problem.spread) - problem.log_jacobian[scored].sum()
        """What turns a negative log evidence of the search's y into one of the user's."""


def _rounding_noise(y: np.ndarray) -> list[Kernel]:
    """A run of equal values, such as zero counts, shows coarse values, not a lack of noise."""
    values, counts = np.unique(y, return_counts=True)
    if len(values) < 2 or np.mean(np.diff(y) == 0) < _MANY_TIES:
        return []
    step = np.partition(np.abs(values - values[counts.argmax()]), 1)[1]
    return [WN(scale=min(float(step), 1.0) / math.sqrt(12)).freeze()]


def _short(number: float) -> float:
    return float(f"{number:.5g}")


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.round(values * 2.0**30) / 2.0**30
