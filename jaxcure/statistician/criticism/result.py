"""Running every check, and correcting for how many there are."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxcure.statistician.criticism import dependence, distribution, serial
from jaxcure.statistician.criticism.check import Check
from jaxcure.statistician.criticism.errors import Errors, prediction_errors
from jaxcure.statistician.criticism.intervals import check_intervals
from jaxcure.statistician.criticism.replicates import (
    Comparison,
    check_component,
    compare_components,
)
from jaxcure.statistician.forecasting.forecaster import Forecaster

if TYPE_CHECKING:
    from jaxcure.statistician.searched import SearchedModel

FEWEST_ROWS = 20
_MOST_OF_A_KIND = 2
_COMPONENTS_SHARE = 0.1
"""Of the false alarms allowed. The checks of the errors are the sharper ones, and get the rest."""
_EXACT_FIT = 3e-4
"""Of the spread of y. Fits keep their noise just below this, so such errors are artefacts."""


@dataclass(frozen=True, eq=False, repr=False)
class Criticism:
    """A right model fails any of `checks` with a chance of about `significance` at most."""

    checks: tuple[Check, ...]
    significance: float
    errors: Errors
    comparisons: tuple[Comparison, ...] = ()
    skipped: str | None = None
    """Why there are no checks."""

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def findings(self) -> list[str]:
        """A sentence for each way in which the model fails, the surest first; none if it passes."""
        failed = [check for check in self.checks if not check.passed]
        of_errors = [check for check in failed if check.component is None]
        # One fault trips several checks. The general ones speak only if no specific one does.
        specific = [check for check in of_errors if check.kind != "mmd"]
        said: Counter[str] = Counter()
        findings = []
        for check in sorted(specific or failed, key=lambda check: check.p_value):
            said[check.kind] += 1
            if said[check.kind] <= min(len(self.errors.data.axes), _MOST_OF_A_KIND):
                findings.append(check.finding)
        return findings

    @property
    def summary(self) -> str:
        failures = sum(not check.passed for check in self.checks)
        outcome = f"fails {failures} of" if failures else "passes all"
        return self.skipped or f"The model {outcome} {len(self.checks)} checks against the data."

    def to_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "summary": self.summary,
            "findings": self.findings,
            "significance": self.significance,
            "rows_checked": len(self.errors),
            "checks": [
                asdict(check) | ({"finding": None} if check.passed else {}) for check in self.checks
            ],
        }

    def __repr__(self) -> str:
        wrapper = textwrap.TextWrapper(96, initial_indent="  - ", subsequent_indent="    ")
        return "\n".join([self.summary, *map(wrapper.fill, self.findings)])

    def _repr_html_(self) -> str:
        return import_module("jaxcure.report.notebook").to_html(self)


def criticise(
    model: "SearchedModel", significance: float, forecaster: Forecaster | None
) -> Criticism:
    """Check the best model against the rows that it was fitted to, and the forecasts' intervals."""
    errors = prediction_errors(model)
    misses = np.abs(errors.values * errors.spread) / (model.best.z.std() or np.inf)
    found = judged(
        errors, checks_of(errors, forecaster), significance, misses, 1 - _COMPONENTS_SHARE
    )
    if found.skipped:
        return found
    comparisons = tuple(compare_components(model, errors))
    of_components = [check_component(model, comparison) for comparison in comparisons]
    checks = *found.checks, *_corrected(of_components, _COMPONENTS_SHARE, significance)
    return replace(found, checks=checks, comparisons=comparisons)


def judged(
    errors: Errors,
    checks: Iterator[Check],
    significance: float,
    misses: np.ndarray | None = None,
    share: float = 1.0,
) -> Criticism:
    """Run the checks, if they can be. `misses` are the errors' sizes over the spread of y."""
    if len(errors) < FEWEST_ROWS:
        reason = f"The model was not checked: that takes at least {FEWEST_ROWS} rows."
    elif not np.isfinite(errors.values).all():
        reason = "The model was not checked: its covariance is singular."
    elif misses is not None and (
        np.quantile(misses, 0.75) <= _EXACT_FIT or not np.ptp(errors.data.y)
    ):
        reason = "The model fits the data almost exactly, which leaves no errors to check."
    else:
        return Criticism(tuple(_corrected(list(checks), share, significance)), significance, errors)
    return Criticism((), significance, errors, skipped=reason)


def checks_of(errors: Errors, forecaster: Forecaster | None = None) -> Iterator[Check]:
    if forecaster is None:
        yield distribution.check_size(errors)
    elif forecaster.outcome.has_outliers:  # rare sales have no bell-shaped intervals
        yield check_intervals(forecaster)
    yield distribution.check_tails(errors)
    yield distribution.check_skew(errors)
    if errors.sequence is not None and (
        len(np.unique(errors.data.x[:, errors.sequence])) >= FEWEST_ROWS // 2
    ):
        yield serial.check_autocorrelation(errors)
        yield serial.check_cycle(errors)
    for column in (*range(len(errors.data.axes)), None):
        along = dependence.Along(errors, column)
        if not along.groupings:
            continue
        # A series' predictions are made of its earlier errors, so they are no fair test of them.
        if column is not None or errors.sequence is None:
            yield dependence.check_mean(along)
        yield dependence.check_variance(along)
        if column == errors.sequence:
            yield dependence.check_discrepancy(along)


def _corrected(checks: list[Check], share: float, significance: float) -> Iterator[Check]:
    """Holm's step-down correction, within `share` of the false alarms allowed."""
    order = np.argsort([check.p_value for check in checks])
    scaled = [checks[i].p_value * (len(checks) - rank) / share for rank, i in enumerate(order)]
    adjusted = np.minimum(1, np.maximum.accumulate(scaled))[np.argsort(order)]
    for check, p_value in zip(checks, adjusted.tolist(), strict=True):
        yield replace(check, adjusted_p_value=p_value, passed=p_value >= significance)
