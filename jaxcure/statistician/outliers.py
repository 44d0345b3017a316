"""Rows that a model should not be bent to: gross outliers, and a jump at the very end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxcure.gp.inference.innovations import innovations
from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.member import Member

GROSS = 5.0
"""In robust standard deviations."""
_FEW = 0.02
LONGEST_JUMP = 5
_MEDIAN_ABSOLUTE_NORMAL = 0.6745


class Jump(NamedTuple):
    """The last rows lie far to one side. They may be a new level, or an upset that will pass."""

    start: float
    rows: int

    @property
    def probability(self) -> float:
        """That the level lasts: evens after one row, and rising with each further one."""
        return 1 - 0.5 / self.rows**2


def find_outliers(member: Member) -> np.ndarray:
    """The row numbers of a few isolated rows that lie grossly far from what the others predict."""
    if member.data.is_series:
        return _spikes(member)
    return wild_values(member.posterior.innovations.standardised, member.z)


def _spikes(member: Member) -> np.ndarray:
    """A step or a spike's neighbour surprises from one side only."""
    forwards = _robust(member.posterior.innovations.standardised, True)
    backwards = _robust(_backward_errors(member), True)
    forwards[0], backwards[-1] = backwards[0], 0
    weaker, stronger = np.sort(np.abs([forwards, backwards]), axis=0)
    rows = _if_few((stronger > GROSS) & (weaker > GROSS / 2) & (forwards * backwards > 0))
    return rows[~_recurring(member, rows, np.sign(forwards[rows]))]


def wild_values(errors: np.ndarray, z: np.ndarray) -> np.ndarray:
    """A lone row in a steep corner of a table also surprises, so y itself must be far out."""
    low, high = np.quantile(z, [_FEW, 1 - _FEW])
    is_far = np.abs(z - (low + high) / 2) > high - low
    return _if_few((np.abs(_robust(errors, False)) > GROSS) & is_far)


def _if_few(is_suspect: np.ndarray) -> np.ndarray:
    rows, count = np.flatnonzero(is_suspect), len(is_suspect)
    return rows[:0] if len(rows) > min(max(5, _FEW * count), count / 10) else rows


def find_jump(member: Member) -> Jump | None:
    data, count = member.data, len(member.data)
    if not data.is_series or count < 4 * LONGEST_JUMP:
        return None
    errors, spread, _ = member.posterior.innovations
    sizes = _robust(errors, True)
    for first in range(count - LONGEST_JUMP, count):
        if abs(sizes[first]) > GROSS and data.x[first, 0] > data.x[first - 1, 0]:
            mean, _ = member.posterior.given(np.arange(max(0, first - 1000), first)).marginals(
                data.x[first:]
            )
            stays = (member.z[first:] - mean) / (errors[first] * spread[first]) > 0.5
            spikes = np.flatnonzero(sizes * np.sign(sizes[first]) > GROSS)
            repeats = _recurring(member, spikes[-50:], np.ones(len(spikes[-50:])))[
                spikes[-50:] == first
            ]
            if stays.all() and not repeats.any():
                return Jump(float(data.x[first, 0]), count - first)
    return None


def review(
    member: Member,
    data: Observations,
    vetted: Observations,
    outliers: np.ndarray,
    jump: Jump | None,
) -> tuple[np.ndarray, Jump | None]:
    """The outliers and the jump of `data`, of which only the rows not `vetted` are new."""
    kept = replace(member, data=fitted_rows(data, outliers, None))
    if jump is not None:
        late = np.flatnonzero(data.x[:, 0] >= jump.start)
        before = replace(member, data=fitted_rows(data, outliers, jump))
        is_off = is_gross(before, data.take(late))
        if is_off[-1]:
            return outliers, Jump(jump.start, len(late))
        return np.union1d(outliers, late[is_off]), None
    suspects = data.among(kept.data.take(find_outliers(kept))) & ~data.among(vetted)
    outliers = np.union1d(outliers, np.flatnonzero(suspects))
    return outliers, find_jump(replace(member, data=fitted_rows(data, outliers, None)))


def fitted_rows(data: Observations, outlier_rows: np.ndarray, jump: Jump | None) -> Observations:
    """The rows that members are conditioned on."""
    kept = data.times < (jump.start if jump else np.inf)
    kept[outlier_rows] = False
    return data.take(kept)


def is_gross(member: Member, rows: Observations) -> np.ndarray:
    """Whether rows that `member` was fitted without are still far from it."""
    mean, variance = member.posterior.marginals(rows.x)
    return np.abs(member.z_of(rows.y) - mean) > (GROSS - 1) * np.sqrt(variance)


def _backward_errors(member: Member) -> np.ndarray:
    x, z, noise = member.data.x[::-1], member.z[::-1], member.noise[::-1]
    return innovations(member.kernel, x, z, noise).standardised[::-1]


def _robust(errors: np.ndarray, in_sequence: bool) -> np.ndarray:
    """Errors over their typical size: nearby or overall, whichever is larger."""
    sizes = pd.Series(np.abs(errors))
    nearby = sizes.rolling(31, center=True, min_periods=1).median() if in_sequence else 0
    typical = np.maximum(nearby, sizes.median()) / _MEDIAN_ABSOLUTE_NORMAL
    return errors / np.maximum(np.asarray(typical), 0.01)


def _recurring(member: Member, rows: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Which spikes belong to an evenly spaced train that runs through the whole series."""
    x, tolerance = member.data.x[:, 0], 1.1 * member.data.resolution()
    places, recurring = x[rows], np.zeros(len(rows), bool)
    for first in range(min(len(rows), 10)):
        for second in range(first + 1, min(len(rows), first + 10)):
            gap = places[second] - places[first]
            if gap < 3 * tolerance:
                continue
            phase = (places - places[first]) / gap
            on_beat = (np.abs(phase - phase.round()) * gap < tolerance) & (signs == signs[first])
            beats = (places[first] - x[0]) // gap + (x[-1] - places[first]) // gap + 1
            by_calendar = any(abs(gap - cycle) < tolerance for cycle in member.data.axes[0].cycles)
            if on_beat.sum() >= max(2 if by_calendar else 3, 0.8 * beats):
                recurring |= on_beat
    return recurring
