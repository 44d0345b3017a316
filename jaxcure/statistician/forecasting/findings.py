"""What a reader should know of a forecast, and the checks that it fails."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, ndtr

from jaxcure.gp.outcomes.intermittent import Intermittent
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.inputs.axes import listed, significant

_SIGNIFICANCE = 0.002
_CHECKED_ROWS = 200
_RECENT_ROWS = 12
_NAMED = 4


def forecast_notes(forecaster: Forecaster) -> Iterator[str]:
    data, upsets = forecaster.data, forecaster.upsets
    if found := forecaster.cycles[len(forecaster.timeline.cycles) :]:
        lengths = [data.time_axis.distance(period * forecaster.timeline.step) for period in found]
        yield f"It repeats every {listed(lengths)}."
    past = [each for each in upsets.past if each.row != upsets.late_row]
    if passed := [each.row for each in past if not each.is_step]:
        yield f"Shocks that passed, at {_places(forecaster, passed)}, count only towards the tails."
    if steps := [each.row for each in past if each.is_step]:
        yield f"The level moved at {_places(forecaster, steps)}."
    if upsets.late_row is not None:
        yield (
            f"The data jumps at {data.place(upsets.late_row)}, too late to be sure whether that is "
            "a new level. Forecasts allow for both."
        )


def failed_checks(forecaster: Forecaster, errors: np.ndarray) -> Iterator[str]:
    """From the standardised one-step errors of the heaviest kernel."""
    errors, recent = errors[-_CHECKED_ROWS:].clip(-4, 4), errors[-_RECENT_ROWS:]
    if len(errors) < 2 * _RECENT_ROWS or errors.std() < 1e-6 or forecaster.rivals:
        return
    lags = np.arange(1, min(len(errors) // 4, 24) + 1)
    correlations = np.correlate(errors, errors, "full")[len(errors) - 1 + lags] / (errors @ errors)
    worst = np.abs(correlations).argmax()
    if 2 * len(lags) * ndtr(-abs(correlations[worst]) * len(errors) ** 0.5) < _SIGNIFICANCE:
        yield (
            f"Its errors {lags[worst]} row{'s' * int(worst > 0)} apart have a correlation of "
            f"{correlations[worst]:.2f}, a pattern that the forecast does not use."
        )
    if 2 * ndtr(-abs(recent.sum()) / _RECENT_ROWS**0.5) < _SIGNIFICANCE:
        yield f"It has forecast too {'low' if recent.sum() > 0 else 'high'} of late."
    ratio = np.sqrt(np.mean(recent**2) / np.mean(errors[:-_RECENT_ROWS] ** 2 + 1e-12))
    is_sparse = isinstance(forecaster.outcome, Intermittent)  # any sale is a large error
    if not is_sparse and ratio > 2 and chdtrc(_RECENT_ROWS, recent @ recent) < 5 * _SIGNIFICANCE:
        yield (
            f"Its latest errors are {significant(ratio, 2)} times the size of the earlier ones, so "
            "the intervals may be too narrow."
        )


def _places(forecaster: Forecaster, rows: list[int]) -> str:
    places = list(dict.fromkeys(map(forecaster.data.place, rows)))
    more = [f"{len(places) - _NAMED} earlier"] * (len(places) > _NAMED)
    return listed([*places[-_NAMED:], *more])
