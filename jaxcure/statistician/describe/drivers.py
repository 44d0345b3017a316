"""What a series' drivers do, with a doubt that allows for every plausible kernel of the rest."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from jaxcure.gp.inference.ridge import Ridge
from jaxcure.kernels import RW, Cos, Lin, Matern12, Per, Product
from jaxcure.statistician.describe.curves import Curve
from jaxcure.statistician.forecasting.effects.drivers import Driver
from jaxcure.statistician.forecasting.effects.regression import Design
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.population.prior import Prior
from jaxcure.statistician.forecasting.population.sample import resample
from jaxcure.statistician.forecasting.population.whitening import Whitener
from jaxcure.statistician.inputs.inputs import Inputs

_DRAWS = 600
_MOST_KERNELS = 4
_CELLS_IN_ALL = 2**23
_AVERAGED_ROWS = 200
_OPEN = 100.0
"""The prior variance of a line's weight, over that of z."""


def _with_calmer(prior: Prior, variances: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """A kernel, and others with its cycles, each with a prior probability.

    A forecast does well to assume that a series wanders. An effect's interval must not.
    """
    kinds = np.array([type(Product.split(form)[0]) for form in prior.forms])
    swings, walk = np.flatnonzero(kinds == Matern12), np.flatnonzero(kinds == RW)
    noise = variances[0] + variances[walk].sum() + 0.1 * variances[swings].sum()
    yield 0.3, variances
    for has_line in (False, True):
        calm = variances * ((kinds == Per) | (kinds == Cos) | ((kinds == Lin) & has_line))
        calm[0] = noise
        yield 0.1, calm
        others = [(form, size) for form in swings[[0, 1]] for size in (0.3, 1.5, 8)] + [
            (form, size) for form in walk for size in (1, 10)
        ]
        for form, size in others:
            own = calm.copy()
            own[0], own[form] = noise / (1 + size / 3), noise * size / (1 + size / 3)
            yield 0.25 / len(others), own


class DriverEffects:
    """Every driver has an unshrunk line, beside the bends, lags and days that the forecast kept."""

    def __init__(self, forecaster: Forecaster) -> None:
        self.data, self._forecaster = forecaster.data, forecaster
        found, history = forecaster.regression, forecaster.history
        self.link = found.link if found else history.links[forecaster.population.link]
        self._drivers = [Driver(self.data, column) for column in self.data.driver_columns]
        self._terms = found.terms if found else ()
        self._is_used = found.weights != 0 if found else np.zeros(0, bool)
        self._z = self.link.apply(history.y)

    def _columns(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """Also the band of each. The lines share band 0."""
        lines = np.vstack([each.line(each.values(inputs)) for each in self._drivers])
        if not self._terms:
            return lines, np.zeros(len(lines), int)
        design = Design.of(self._terms, inputs)
        bands = np.unique(design.band_of[self._is_used], return_inverse=True)[1] + 1
        return np.vstack([lines, design.columns[self._is_used]]), np.r_[[0] * len(lines), bands]

    @cached_property
    def _actual(self) -> np.ndarray:
        return self._columns(self.data)[0]

    @cached_property
    def _weights(self) -> np.ndarray:
        """(1 + draws, columns): the posterior mean, and then draws."""
        history, population = self._forecaster.history, self._forecaster.population
        columns, band_of = self._columns(self.data)
        count = int(np.clip(_CELLS_IN_ALL // (columns.size * 100), 1, _MOST_KERNELS))
        kernels = [
            k for own in population.variances[:count] for k in _with_calmer(history.prior, own)
        ]
        fits = []
        for chance, variances in kernels:
            whitener = Whitener.of(history.prior, variances, history.places)
            white = whitener(np.vstack([columns, self._z]))
            ridge = Ridge(white[:-1], white[-1], white.shape[1], band_of)
            priors = ridge.tune(None, band_of.max() + 1)
            priors[0] = _OPEN * self._z.var() / ridge.solve(priors).scale + 1e-12
            fit = ridge.solve(priors)
            volume = sum(np.log(each.diagonal()).sum() for each in whitener.factors)
            fits.append(fit._replace(log_evidence=fit.log_evidence - volume + np.log(chance)))
        evidence = np.array([fit.log_evidence for fit in fits])
        picks = resample(evidence, _DRAWS)
        normals = np.random.default_rng(0).standard_normal((_DRAWS, len(columns)))
        means = np.array([fit.weights for fit in fits])[picks]
        away = [
            normal @ fits[i].root * fits[i].scale ** 0.5
            for i, normal in zip(picks, normals, strict=True)
        ]
        return np.vstack([means.mean(axis=0), means + away])

    def held(self, column: int, value: float, rows: np.ndarray) -> np.ndarray:
        """(1 + draws, rows): y, had a driver always had this value."""
        data, forecaster = self.data, self._forecaster
        is_own = np.arange(len(data.axes)) == column
        other = replace(data, x=np.where(is_own, value, data.x), missing=data.missing & ~is_own)
        moved = self._weights @ (self._columns(other)[0] - self._actual)[:, rows]
        y = forecaster.unit * self.link.invert(
            self.link.apply(data.y[rows] / forecaster.unit) + moved
        )
        return y.clip(forecaster.outcome.lower) if self.link.name != "identity" else y

    def curve(self, column: int, values: np.ndarray) -> Curve:
        rows = np.sort(np.random.default_rng(0).permutation(len(self.data))[:_AVERAGED_ROWS])
        means = np.transpose([self.held(column, value, rows).mean(axis=1) for value in values])
        means *= self.data.y.mean() / self.data.y[rows].mean() if self.link.is_multiplicative else 1
        means += 0 if self.link.is_multiplicative else self.data.y.mean() - self.data.y[rows].mean()
        return Curve(means[None, 0], means[None, 1:])

    def switch(self, column: int) -> int | None:
        """The first row of a flag's second state, if it switches just once."""
        steps = np.flatnonzero(np.diff(Driver(self.data, column).known))
        return int(steps[0]) + 1 if len(steps) == 1 else None

    def without(self, column: int) -> np.ndarray:
        """`held` at a flag's first state, for the rows since it switched."""
        rows = np.arange(len(self.data))[self.switch(column) :]
        return self.held(column, Driver(self.data, column).known[0], rows)
