"""From rows to forecasters: screen the prior, revise what is modelled, and screen again."""

import math
from collections.abc import Generator, Sequence

import numpy as np

from jaxcure.gp.outcomes import LINKS, Link
from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.gp.outcomes.links import Arcsinh
from jaxcure.numerics.sizes import FORECAST_ROWS, HISTORY_ROWS
from jaxcure.statistician.forecasting.cycles import dominant_cycle, extremes_recur, likeliest_cycle
from jaxcure.statistician.forecasting.effects import selection
from jaxcure.statistician.forecasting.effects.calendar import likely_occasions
from jaxcure.statistician.forecasting.effects.harmonics import Harmonics
from jaxcure.statistician.forecasting.effects.regression import Regression, Term
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.forecasting.laws import find_law
from jaxcure.statistician.forecasting.population.history import History
from jaxcure.statistician.forecasting.population.prior import prior_for
from jaxcure.statistician.forecasting.population.sample import Population
from jaxcure.statistician.forecasting.population.screening import exact_evidence, screen
from jaxcure.statistician.forecasting.population.whitening import Whitener
from jaxcure.statistician.forecasting.running_totals import modelled_rows
from jaxcure.statistician.forecasting.shocks import find_shocks
from jaxcure.statistician.forecasting.timeline import Timeline
from jaxcure.statistician.forecasting.upsets import Upsets
from jaxcure.statistician.inputs.axes import Dates
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.settings import Settings

_MOST_NEW_CYCLES = 2
_CHANCE = 1e-3
_LONGEST_IN_KERNEL = FORECAST_ROWS / 2.3
_MINOR = 0.2
"""Shocks that make up less of the squared errors than this leave the population as it is."""

Steps = Generator[History, Population, None]
"""Work that pauses for the population of each history that it yields."""


def fit_forecasters(series: Sequence[Observations], settings: Settings) -> list[Forecaster]:
    """Series are screened together, but each gets the answer that it would get alone."""
    drafts = [_Draft(data, settings) for data in series]
    waiting = {steps: next(steps) for steps in (draft.steps() for draft in drafts)}
    while waiting:
        populations = zip(waiting, screen(list(waiting.values()), settings.seed), strict=True)
        waiting = {}
        for steps, population in populations:
            try:
                waiting[steps] = steps.send(population)
            except StopIteration:
                continue
    return [draft.finished() for draft in drafts]


class _Draft:
    """What is known of one series so far."""

    history: History
    population: Population

    def __init__(self, data: Observations, settings: Settings) -> None:
        self.settings = settings
        data, self.outcome, self.total = modelled_rows(data, settings.outcome_of(data))
        self.data = data.take(np.arange(len(data))[-HISTORY_ROWS:])
        self.timeline = Timeline.of(self.data, settings.periods(data))
        self.places, self.unit = self.timeline.places(self.data.times), self.outcome.unit(data.y)
        self.y, self.cycles = self.data.y / self.unit, self.timeline.cycles
        self.upsets, self.is_sparse = Upsets(self.y), isinstance(self.outcome, Intermittent)
        self.terms = selection.declared_terms(
            self.data, self.timeline.step, settings.holidays, settings.kept_columns(data)
        )
        self.regression: Regression | None = None

    def steps(self) -> Steps:
        yield from self._screen()
        if self.terms or self._harmonics():
            yield from self._regress()
            if self.regression:
                step = self.timeline.step
                self.terms = [t for t in self.terms if t in self.regression.terms]
                self.terms += selection.refined_terms(self.regression, self.data, step)
        occasions = self._occasions()
        if self.regression or occasions:
            self.terms += occasions
            yield from self._regress()
        for _ in range(_MOST_NEW_CYCLES):
            cycles = self.cycles
            yield from self._try_cycle()
            if self.cycles == cycles:
                break
        if self.outcome.has_outliers and self.settings.outliers is not False:
            yield from self._clean()

    def finished(self) -> Forecaster:
        rows, periods = self.history.context, [p * self.timeline.step for p in self.cycles]
        seeks_law = self.settings.transform == "auto" and not self.data.driver_columns
        law = seeks_law and find_law(self.data.times[rows], self.history.y[rows], periods)
        if law and self.regression:
            self.regression = None
            self.history = self._history()
        return Forecaster(
            self.data,
            self.outcome,
            self.unit,
            self.timeline,
            self.cycles,
            self.history,
            self.population,
            self.upsets,
            self.regression,
            (law,) if law else (),
            self.total,
        )

    def _screen(self) -> Steps:
        self.history = self._history()
        self.population = yield self.history
        self.link = self.history.links[self.population.link]
        self.whitener = Whitener.of(self.history.prior, self.population.variances[0], self.places)
        self.errors = self.whitener(self.history.z[[self.population.link]])[0]

    def _history(self) -> History:
        short = tuple(period for period in self.cycles if period <= _LONGEST_IN_KERNEL)
        prior = prior_for(self.timeline.months, short, self.is_sparse)
        is_slow = self.timeline.is_dated and self.timeline.months >= 1
        if self.regression is None:
            return History(self.places, self.upsets.cleaned, self._links(), prior, is_slow)
        effects = self.regression.weights @ self.regression.columns(self.data)
        links = (self.regression.link,)
        return History(self.places, self.upsets.cleaned, links, prior, is_slow, effects)

    def _links(self) -> tuple[Link, ...]:
        if self.settings.transform in LINKS:
            return (LINKS[self.settings.transform],)
        links = self.outcome.links(self.upsets.plausible)
        if any(extremes_recur(self.y, period) for period in self.cycles):
            links = [link for link in links if not isinstance(link, Arcsinh)]  # nothing to tame
        return tuple(links)

    def _harmonics(self) -> list[Term]:
        axis, step = self.data.time_axis, self.timeline.step
        long = [period * step for period in self.cycles if period > _LONGEST_IN_KERNEL]
        return [Harmonics(f"a cycle of {axis.distance(period)}", period) for period in long]

    def _occasions(self) -> list[Term]:
        if not isinstance(self.data.time_axis, Dates):
            return []
        return [*likely_occasions(self.data, self.timeline.step, self.whitener, self.errors)]

    def _regress(self) -> Steps:
        before, terms = self.regression, [*self.terms, *self._harmonics()]
        if not terms:
            return
        y, links = self.upsets.cleaned, self._links()
        found = selection.best_regression(terms, self.data, y, links, self.whitener)
        self.regression = found if found.terms else None
        if before or self.regression:
            yield from self._screen()

    def _try_cycle(self) -> Steps:
        period = self._suspected_cycle()
        span = np.ptp(self.places)
        if not period or any(abs(span / period - span / known) < 1 for known in self.cycles):
            return
        before = vars(self).copy()
        self.cycles = (*self.cycles, period)
        if period > _LONGEST_IN_KERNEL:
            yield from self._regress()
            return
        yield from self._screen()
        gain = exact_evidence(self.history, self.population) - exact_evidence(
            before["history"], before["population"]
        )
        if gain * self.history.temperature < math.log(min(len(self.y), FORECAST_ROWS)):
            vars(self).update(before)

    def _suspected_cycle(self) -> float | None:
        period, chance = likeliest_cycle(self.places[1:], self.errors)
        if self.cycles:
            return period if chance < _CHANCE else None
        # Without a calendar, the periodogram of a few rows is weak, but all there is to go by.
        is_hopeful = self.history.is_short and not self.timeline.is_dated and chance < 0.3
        if chance < _CHANCE:
            return period
        dominant = dominant_cycle(self.places, self.history.z[self.population.link])
        return dominant or (period if is_hopeful else None)

    def _clean(self) -> Steps:
        """Twice, as shocks bend the kernel by which they are first judged."""
        for _ in range(2):
            whitener = self.whitener.latest()
            z = self.link.apply(self.y) - self.history.effects
            errors = whitener(z[None, -whitener.rows :])[0]
            upsets = Upsets.of(self.y, self.link, find_shocks(whitener, errors))
            is_same = upsets.rows == self.upsets.rows
            if is_same and not upsets.past:
                return
            links, before, self.upsets = self.history.links, self.errors[-len(errors) :], upsets
            self.history = self._history()
            after = whitener(
                (self.link.apply(upsets.cleaned) - self.history.effects)[None, -whitener.rows :]
            )
            is_minor = is_same or np.sum(after**2) > (1 - _MINOR) * before @ before
            if is_minor and self.history.links == links:
                return
            yield from self._screen()
            if self.terms:
                yield from self._regress()
