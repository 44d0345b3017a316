"""From rows to a model: set outliers aside, search, and weigh what was found."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.compiled.encoding import MAX_TERMS
from jaxcure.gp.outcomes import IDENTITY, LINKS, LOG, Link
from jaxcure.gp.outcomes.amount import Amount
from jaxcure.kernels import CP, CW, Atom, C, Kernel, parse
from jaxcure.kernels.algebra import term_count, terms
from jaxcure.kernels.parser import check_value
from jaxcure.numerics.precision import in_float64
from jaxcure.progress import Progress
from jaxcure.statistician.baseline import adjusted, baseline_rows
from jaxcure.statistician.changes.adoption import adopt
from jaxcure.statistician.changes.reading import Change, read_changes
from jaxcure.statistician.forecasting.fitting import fit_forecasters
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows
from jaxcure.statistician.model import Model, Round
from jaxcure.statistician.outliers import Jump, find_jump, find_outliers, fitted_rows, is_gross
from jaxcure.statistician.predict.missing import with_gaps_as_noise
from jaxcure.statistician.predict.weights import weigh_members
from jaxcure.statistician.search.greedy import Search
from jaxcure.statistician.search.languages import LANGUAGES, Language, language_of
from jaxcure.statistician.search.problem import Problem
from jaxcure.statistician.search.race import Candidate
from jaxcure.statistician.search.strategies import strategy_for
from jaxcure.statistician.searched import SearchedModel
from jaxcure.statistician.settings import Settings, check_settings
from jaxcure.statistician.tables.model import TableModel

_OUTLIER_PASSES = 3


@dataclass(frozen=True)
class Analysis:
    settings: Settings
    language: Language
    kernel: Kernel | None = None
    """Where the search starts, in the data's units."""
    atoms: tuple[Kernel, ...] | None = None
    """A language of the user's own."""

    @classmethod
    def of(
        cls, settings: Settings, kernel: Kernel | str | None = None, atoms: Any = None
    ) -> "Analysis":
        if atoms is not None and settings.language is not None:
            raise InputError("give either language or atoms, not both")
        if kernel is None and not settings.search:
            raise InputError("without a search, a kernel must be given")
        start = None if kernel is None else _valid(kernel)
        if atoms is None:
            return cls(
                settings, LANGUAGES[settings.language or settings.conventions.language], start
            )
        language = language_of(atoms)
        return cls(settings, language, start, language.factors)

    @property
    def is_free(self) -> bool:
        """Whether the user has left the form of the model to jaxcure."""
        return self.kernel is None and self.atoms is None and self.settings.leaves_form_open

    def run(self, given: Observations, progress: Progress) -> Model:
        if not given.is_table:
            return self.search(given, progress)
        progress(0.0, "fitting the table")
        model = TableModel.of(given, self.settings)
        progress(1.0, "done")
        return model

    @in_float64
    def search(self, given: Observations, progress: Progress) -> SearchedModel:
        deadline = time.monotonic() + (self.settings.time_limit or math.inf)
        finds_outliers = (
            self.settings.finds_outliers and self.settings.outcome_of(given).has_outliers
        )
        periods, adjusted_y, forecaster = self.settings.periods(given), None, None
        if self.is_free and given.is_series and not given.noise.any():
            [forecaster] = fit_forecasters([given], self.settings)
            adjusted_y = adjusted(given, forecaster)
        elif self.settings.holidays:
            raise InputError("holidays need the default model, without a kernel, language or noise")
        elif self.settings.keep:
            raise InputError("keep needs the default model, without a kernel, language or preset")
        data = replace(baseline_rows(given, adjusted_y), periods=periods)
        outliers, jump = np.zeros(0, int), None
        progress(0.0, "fitting the starting kernels")
        if data.missing.any():
            first = self._begin(data, self._links(data), deadline).ranking[0]
            data = with_gaps_as_noise(data, first.as_member())
        for passes_left in reversed(range(_OUTLIER_PASSES if finds_outliers else 1)):
            links = self._links(fitted_rows(data, outliers, None))
            search = self._begin(fitted_rows(data, outliers, jump), links, deadline, forecaster)
            if not passes_left:
                break
            found, late = self._suspects(search.ranking[0].as_member(), data, jump)
            if not len(found) and late is jump:
                break
            outliers, jump = np.union1d(outliers, found), late
        if self.settings.search:
            search.grow(progress)
        changes: tuple[Change, ...] = ()
        if self.is_free and data.is_series and time.monotonic() < deadline:
            adopt(search, changes := read_changes(search.ranking[0].as_member()))

        ranking = search.ranking if self.settings.conventions.averages else search.ranking[:1]
        members = weigh_members(ranking)
        if len(outliers):  # the finished model may explain what the first ones could not
            set_aside = data.take(outliers)
            is_usable = np.all([link.admits(set_aside.y) for link in links], axis=0)
            outliers = outliers[is_gross(members[0], set_aside) | ~is_usable]
        fitted = fitted_rows(data, outliers, jump)
        rounds = tuple(_round(field) for field in search.rounds if field)
        progress(1.0, "done")
        return SearchedModel(
            data if adjusted_y is None else given,
            given_rows(members, fitted),
            (),
            outliers,
            jump,
            rounds,
            self.settings,
            time.monotonic() > deadline,
            self.kernel,
            self.atoms,
            adjusted_y,
            changes=changes,
        )

    def _links(self, data: Observations) -> list[Link]:
        if self.settings.transform in LINKS:
            return [LINKS[self.settings.transform]]
        is_open = self.kernel is None and self.language.open_ended and data.y.min() > 0
        is_skewed = (
            is_open and Amount(0.0).is_skewed(data.y) and self.settings.nonnegative is not False
        )
        return (
            [IDENTITY, LOG]
            if is_skewed and self.settings.conventions.infers_outcome
            else [IDENTITY]
        )

    def _begin(
        self,
        data: Observations,
        links: list[Link],
        deadline: float,
        forecaster: Forecaster | None = None,
    ) -> Search:
        strategy = strategy_for(data)
        language = strategy.adapt(self.language, data)
        atoms: set[type[Atom]] = {C, *language.atoms, *CP.gate_kinds, *CW.gate_kinds}
        for factor in (f for term in (terms(self.kernel) if self.kernel else []) for f in term):
            if not 0 <= factor.column < len(data.axes):
                raise InputError(f"the kernel uses column {factor.column}, which x does not have")
            atoms.add(type(factor))
        conventions = self.settings.conventions
        problems = [Problem(data, link, atoms, conventions, strategy) for link in links]
        search = Search(problems, language, self.settings, deadline)
        search.begin(self.kernel, forecaster)
        return search

    @staticmethod
    def _suspects(
        member: Member, data: Observations, jump: Jump | None
    ) -> tuple[np.ndarray, Jump | None]:
        found = find_outliers(member)
        if jump is None and (jump := find_jump(member)):
            found = found[member.data.x[found, 0] < jump.start]
        return np.flatnonzero(data.among(member.data.take(found))) if len(found) else found, jump


def analysis_for(kernel: Kernel | str | None = None, atoms: Any = None, **choices: Any) -> Analysis:
    return Analysis.of(check_settings(**choices), kernel, atoms)


def _valid(kernel: Kernel | str) -> Kernel:
    kernel = parse(kernel) if isinstance(kernel, str) else kernel
    if not isinstance(kernel, Kernel):
        raise InputError(f"kernel must be a kernel or its text, not {type(kernel).__name__}")
    if term_count(kernel) > MAX_TERMS:
        raise InputError(f"the kernel multiplies out to more than the limit of {MAX_TERMS} terms")
    kernel = jax.tree.map(float, kernel)
    for owner, name, role, value, _ in kernel.parameters():
        check_value(value, f"{type(owner).__name__}'s {name}", role)
    return kernel


def _round(field: Sequence[Candidate]) -> Round:
    return Round(len(field), field[0].kernel.structure, field[0].problem.link.name, field[0].bic)
