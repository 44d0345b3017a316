"""Whether one series' past predicts another beyond its own past, trend and seasons (Granger)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, log_ndtr

from jaxcure.stats.bases import group_means, normal_scores, rank_waves, span, tamed, without

MOST_LAGS = 24
_ROWS_PER_LAG = 12
_ROWS_PER_CYCLE = 24
_MOST_CYCLES = 12
_CONTROL_LAGS = 6
_PADDING = 4
_WAVE_SHARES = np.array([0.7, 0.2, 0.1])  # of the test's level: most effects are monotone


class Lead(NamedTuple):
    """The lag at which one series' surprises say most about the other's, and how much."""

    lag: int = 0
    p_value: float = 1.0
    """Allowing for the number of lags tried."""
    correlation: float = 0.0
    sign: int = 0
    delay_p_value: float = 1.0
    """Of that lag once the first series' present value is known too."""
    same_row: float = 0.0
    """The correlation of the two series' surprises without a lag."""


class Timeline:
    """What is common to the series of one table: the rows that have a past, trend and seasons."""

    def __init__(self, series: Sequence[np.ndarray], segments: np.ndarray | None = None) -> None:
        """`segments` numbers the separate series of a panel, whose rows are stored in turn."""
        rows = len(series[0])
        self.segments = np.zeros(rows, int) if segments is None else segments
        position = np.arange(rows) - np.searchsorted(self.segments, self.segments)
        typical = int(np.median(np.bincount(self.segments)))
        self.lags = int(np.clip(min(rows // _ROWS_PER_LAG, typical // 4), 1, MOST_LAGS))
        self.rows = np.flatnonzero(position >= self.lags)
        time = 2 * position / max(position.max(), 1) - 1
        filled = [self.filled(own) for own in series]
        self.calendar = np.vstack([time, time**2, *_seasons(filled, time)])

    def filled(self, values: np.ndarray) -> np.ndarray:
        """Gaps take the last known value, so that nothing leaks back from the future."""
        known = ~np.isnan(values)
        last = np.maximum.accumulate(np.where(known, np.arange(len(values)), known.argmax()))
        values = tamed(values[last])
        return values - group_means(values, self.segments)[self.segments]

    def past(self, values: np.ndarray, first: int = 1, last: int | None = None) -> np.ndarray:
        """A row for each lag."""
        return values[self.rows - np.arange(first, min(last or self.lags, self.lags) + 1)[:, None]]

    def explanation(self, values: np.ndarray, controls: Sequence[np.ndarray] = ()) -> np.ndarray:
        """An orthonormal basis of a series' own past, the calendar, and any other series."""
        reach = max(1, min(_CONTROL_LAGS, len(self.rows) // (8 * len(controls) or 1)))
        others = [self.past(own, 0, reach) for own in controls]
        known = span(np.vstack([self.calendar[:, self.rows], *others]))
        return span(np.vstack([known, _useful(self.past(values), values[self.rows], known)]))

    def surprises(self, values: np.ndarray, explanation: np.ndarray) -> np.ndarray:
        """What could not be foreseen. It is zero for the rows that have no past."""
        left = np.zeros(len(values))
        left[self.rows] = without(values[self.rows], explanation)
        return left.round(5)


def leads(
    x: np.ndarray,
    y: np.ndarray,
    controls: Sequence[np.ndarray] = (),
    segments: np.ndarray | None = None,
) -> tuple[Lead, Lead]:
    """How x leads y, and how y leads x. They are standardised, in time order, with NaN for gaps.

    Only a series' surprises are offered as predictors. They are stationary even if it is a random
    walk, so the usual distributions hold.
    """
    timeline = Timeline([x, y], segments)
    if len(timeline.rows) < 2 * _ROWS_PER_LAG:
        return Lead(), Lead()
    series, others = [timeline.filled(x), timeline.filled(y)], list(map(timeline.filled, controls))
    bases = [timeline.explanation(own, others) for own in series]
    waves = [
        _shapes(timeline.surprises(own, basis)) * ~np.isnan(raw)
        for own, basis, raw in zip(series, bases, (x, y), strict=True)
    ]
    forward, backward = (
        _lead(timeline, series[a], waves[a], waves[b][0, timeline.rows], bases[b])
        for a, b in ((0, 1), (1, 0))
    )
    return forward, backward


def lag_shares(lags: int) -> np.ndarray:
    """The prior on which lag it is, from 1."""
    odds = 1 / np.arange(1, lags + 1)
    return odds / odds.sum()


def best_lags(timeline: Timeline, surprises: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[i, j] is the lag at which series i's surprises correlate most with j's, and its p-value."""
    rows, present = timeline.rows, surprises[:, timeline.rows]
    sizes = np.sqrt((present**2).sum(axis=1)) + 1e-6
    lags = range(1, timeline.lags + 1)
    products = np.array([surprises[:, rows - lag] @ present.T for lag in lags], float)
    z = np.abs(products) / np.outer(sizes, sizes) * len(rows) ** 0.5
    tails = log_ndtr(-z) + np.log(2 / lag_shares(timeline.lags))[:, None, None]
    p_values = np.exp(tails.min(axis=0).clip(max=0))
    np.fill_diagonal(p_values, 1)
    return tails.argmin(axis=0) + 1, p_values


def _useful(past: np.ndarray, present: np.ndarray, known: np.ndarray) -> np.ndarray:
    """As many of the latest lags as Akaike's criterion asks for, and one more."""
    columns = without(np.vstack([past, present]), known)
    gram = columns @ columns.T / len(present) + 1e-9 * np.eye(len(columns))
    variances = (np.linalg.cholesky(gram)[-1, ::-1] ** 2).cumsum()[::-1]
    return past[: np.argmin(len(present) * np.log(variances) + 2 * np.arange(len(columns))) + 1]


def _shapes(values: np.ndarray) -> np.ndarray:
    """A steady rise, and then bends, as functions of the rank."""
    return np.vstack([normal_scores(values), rank_waves(values, len(_WAVE_SHARES))[1:]])


def _lead(
    timeline: Timeline, source: np.ndarray, waves: np.ndarray, target: np.ndarray, known: np.ndarray
) -> Lead:
    offered = np.array([timeline.past(wave) for wave in waves])
    p_values, correlations = _scores(offered, target, known)
    tails = p_values / np.outer(_WAVE_SHARES, lag_shares(timeline.lags))
    merits = np.log(tails + 1e-300) - 1e-6 * np.abs(correlations)  # p-values may underflow
    wave, lag = np.unravel_index(np.argmin(merits), tails.shape)
    present = np.vstack([source, _shapes(source)])[:, timeline.rows]
    delayed = _scores(offered[wave, lag], target, span(np.vstack([known, present])))[0]
    correlation = float(correlations[wave, lag])
    sign = int(np.sign(correlation)) if wave == 0 else 0
    p_value = min(1.0, float(tails[wave, lag]))
    same_row = float(np.abs(_scores(waves[:, timeline.rows], target, known)[1]).max())
    return Lead(int(lag) + 1, p_value, abs(correlation), sign, float(delayed), same_row)


def _scores(
    offered: np.ndarray, target: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """P-values of t-tests that allow for a changing spread, and partial correlations."""
    offered, target, rows = without(offered, known), without(target, known), len(target)
    sizes, products = (offered**2).sum(axis=-1) + 1e-6, offered @ target
    left = target - (products / sizes)[..., None] * offered
    plain = sizes * (left**2).mean(axis=-1)
    variances = np.maximum(((offered * left) ** 2).sum(axis=-1), plain) + 1e-9
    free = max(rows - len(known) - 2, 1)
    p_values = fdtrc(1, free, products**2 / variances * free / rows)
    return p_values, products / np.sqrt(sizes * (target @ target) + 1e-6)


def _seasons(series: Sequence[np.ndarray], time: np.ndarray) -> list[np.ndarray]:
    """A sinusoid of slowly changing size and phase for each sharp peak in a series' spectrum."""
    rows, peaks = len(time), []
    for values in series:
        power = (
            np.abs(np.fft.rfft(np.diff(values) * np.hanning(rows - 1) ** 0.5, _PADDING * rows)) ** 2
        )
        stretches = np.array_split(power, max(1, min(rows // 40, 16)))
        floor = np.concatenate([np.full(len(own), np.median(own)) for own in stretches])
        height = power / (floor / np.log(2) + 1e-12)
        is_peak = (power >= np.roll(power, 1)) & (power >= np.r_[power[1:], 0])
        found = np.flatnonzero(is_peak & (height > 1.5 * np.log(rows) + 3))
        peaks += [(-height[place], place) for place in found if place >= 2 * _PADDING]
    places: list[int] = []
    for _, place in sorted(peaks):
        if all(abs(place - other) > _PADDING for other in places):
            places.append(int(place))
            if len(places) >= min(rows // _ROWS_PER_CYCLE, _MOST_CYCLES):
                break
    angles = np.outer(places, 2 * np.pi * np.arange(rows) / (_PADDING * rows))
    return [wave * size for wave in (np.cos(angles), np.sin(angles)) for size in (1, time)]
