"""From rows to a model: set outliers aside, search, and weigh what was found."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from jaxcure.errors import InputError
from jaxcure.gp.compiled.encoding import MAX_TERMS
from jaxcure.gp.outcomes import IDENTITY, LINKS, Link
from jaxcure.kernels import CP, CW, Atom, C, Kernel, parse
from jaxcure.kernels.algebra import term_count, terms
from jaxcure.kernels.parser import check_value
from jaxcure.progress import Progress
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member, given_rows
from jaxcure.statistician.model import Model, Round
from jaxcure.statistician.outliers import Jump, find_jump, find_outliers, fitted_rows, is_gross
from jaxcure.statistician.predict.averaging import weigh_members, weigh_predictors
from jaxcure.statistician.predict.missing import with_gaps_as_noise
from jaxcure.statistician.search.greedy import Search
from jaxcure.statistician.search.languages import LANGUAGES, Language, language_of
from jaxcure.statistician.search.problem import Problem
from jaxcure.statistician.search.race import Candidate
from jaxcure.statistician.search.strategies import strategy_for
from jaxcure.statistician.settings import Settings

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

    def run(self, data: Observations, progress: Progress) -> Model:
        deadline = time.monotonic() + (self.settings.time_limit or math.inf)
        self._check_values(data)
        outliers, jump = np.zeros(0, int), None
        progress(0.0, "fitting the starting kernels")
        if data.missing.any():
            first = self._begin(data, self._links(data.y), deadline).ranking[0]
            data = with_gaps_as_noise(data, first.as_member())
        for passes_left in reversed(range(_OUTLIER_PASSES if self.settings.finds_outliers else 1)):
            links = self._links(np.delete(data.y, outliers))
            search = self._begin(fitted_rows(data, outliers, jump), links, deadline)
            if not passes_left:
                break
            found, late = self._suspects(search.ranking[0].as_member(), data, jump)
            if not len(found) and late is jump:
                break
            outliers, jump = np.union1d(outliers, found), late
        if self.settings.search:
            search.grow(progress)

        ranking = search.ranking if self.settings.conventions.averages else search.ranking[:1]
        members = weigh_members(ranking)
        if len(outliers):  # the finished model may explain what the first ones could not
            set_aside = data.take(outliers)
            is_usable = np.all([link.admits(set_aside.y) for link in links], axis=0)
            outliers = outliers[is_gross(members[0], set_aside) | ~is_usable]
        fitted = fitted_rows(data, outliers, jump)
        predictors = weigh_predictors(search, fitted) if self._is_free else []
        rounds = tuple(_round(field) for field in search.rounds if field)
        progress(1.0, "done")
        return Model(
            data,
            given_rows(members, fitted),
            given_rows(predictors, fitted),
            outliers,
            jump,
            rounds,
            self.settings,
            time.monotonic() > deadline,
            self.kernel,
            self.atoms,
        )

    def _check_values(self, data: Observations) -> None:
        link, lowest = LINKS.get(self.settings.transform, IDENTITY), data.y.min()
        if not link.admits(lowest):
            raise InputError(
                f"the {link.name} transform needs positive values, "
                f"but {data.y_name!r} has {lowest:g}"
            )
        if self.settings.nonnegative and lowest < 0:
            raise InputError(f"{data.y_name!r} is declared non-negative, but has {lowest:g}")

    def _links(self, y: np.ndarray) -> list[Link]:
        if self.settings.transform in LINKS:
            return [LINKS[self.settings.transform]]
        is_open = self.kernel is None and self.language.open_ended
        if is_open and self.settings.conventions.infers_outcome:
            return self.settings.outcome_of(y).links(y)
        return [IDENTITY]

    def _begin(self, data: Observations, links: list[Link], deadline: float) -> Search:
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
        search.begin(self.kernel)
        return search

    @staticmethod
    def _suspects(
        member: Member, data: Observations, jump: Jump | None
    ) -> tuple[np.ndarray, Jump | None]:
        found = find_outliers(member)
        if jump is None and (jump := find_jump(member)):
            found = found[member.data.x[found, 0] < jump.start]
        return np.flatnonzero(data.among(member.data.take(found))) if len(found) else found, jump

    @property
    def _is_free(self) -> bool:
        """Whether the user has left the form of the model to the search."""
        return (
            self.kernel is None
            and self.language is LANGUAGES["default"]
            and self.settings.conventions.averages
        )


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
