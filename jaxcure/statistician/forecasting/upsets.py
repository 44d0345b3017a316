"""A series without its shocks, and the chance that more will come."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from jaxcure.gp.outcomes import Link
from jaxcure.statistician.forecasting.shocks import Shock

_NEGLIGIBLE = 0.01


class Upset(NamedTuple):
    """One shock, as two values that y could have had in one row."""

    row: int
    usual: float
    shocked: float
    is_step: bool

    def size(self, link: Link) -> float:
        """Within the link's range, as a lone zero has no logarithm."""
        ends = np.array([self.usual, self.shocked])
        if not link.admits(ends).all():
            return float((self.shocked - self.usual) * link.slope(ends[link.admits(ends)]).sum())
        return float(np.diff(link.apply(ends))[0])


@dataclass(frozen=True, eq=False)
class Upsets:
    cleaned: np.ndarray
    """y without the shocks that passed, and with the past moved to the level that holds now."""
    past: tuple[Upset, ...] = ()
    other_level: float | None = None
    """What the last cleaned value would be if the latest step turned out the less likely way."""
    other_chance: float = 0.0
    late_row: int | None = None
    """Where that step is."""

    @classmethod
    def of(cls, y: np.ndarray, link: Link, shocks: Sequence[Shock]) -> Self:
        """`shocks` are of the last rows of `link.apply(y)`."""
        z, past, doubt = link.apply(y).copy(), [], None
        is_touched = np.zeros(len(y), bool)
        for shock in shocks:
            first = len(y) - len(shock.shape)
            stays = shock.is_step and shock.lasting > 0.5
            change = shock.size * (np.pad(shock.shape, (first, 0)) - stays)
            z, is_touched = z - change, is_touched | (change != 0)
            if shock.is_step and min(shock.lasting, 1 - shock.lasting) > _NEGLIGIBLE:
                doubt = shock, first + shock.row, stays
        for shock in shocks:
            row = len(y) - len(shock.shape) + shock.row
            usual = float(link.invert(link.apply(y[row]) - shock.size))
            past.append(Upset(row, usual, float(y[row]), shock.is_step))
        cleaned = np.where(is_touched, link.invert(z), y)
        if doubt is None:
            return cls(cleaned, tuple(past))
        shock, row, stays = doubt
        other = float(link.invert(z[-1] + (-shock.size if stays else shock.size)))
        return cls(cleaned, tuple(past), other, min(shock.lasting, 1 - shock.lasting), row)

    @property
    def rows(self) -> list[tuple[int, bool]]:
        return [(upset.row, upset.is_step) for upset in self.past]

    @property
    def plausible(self) -> np.ndarray:
        """The values that a link must be able to take."""
        return self.cleaned if self.other_level is None else np.r_[self.cleaned, self.other_level]


class Scenario(NamedTuple):
    """A departure from the kernels' forecast, at each point. The sizes have a row for each link."""

    chance: np.ndarray
    shift: np.ndarray
    spread: np.ndarray
    persists: bool


def scenarios(
    upsets: Upsets, links: Sequence[Link], recency: np.ndarray, ahead: np.ndarray
) -> list[Scenario]:
    """Shocks go on coming as often as they did lately. `ahead` is in steps from the last row."""
    found = []
    if upsets.other_level is not None:
        other = Upset(0, upsets.cleaned[-1], upsets.other_level, True)
        shift = np.array([other.size(link) for link in links])
        found.append(
            Scenario(np.full(len(ahead), upsets.other_chance), shift, abs(shift) / 4, True)
        )
    for is_step in (False, True):
        alike = [each for each in upsets.past if each.is_step == is_step]
        if not alike:
            continue
        weights = recency[[each.row - len(upsets.cleaned) for each in alike]]
        sizes = np.array([[each.size(link) for each in alike] for link in links])
        rate = weights.sum() / (recency.sum() + 1)
        mean, square = (sizes**power @ weights / weights.sum() for power in (1, 2))
        if is_step:  # the next may go either way
            chance = -np.expm1(-rate / 2 * ahead.clip(1))
            found.append(Scenario(chance.clip(max=0.3), 0 * mean, np.sqrt(square), True))
        else:
            shift = mean * len(alike) / (len(alike) + 1)
            found.append(
                Scenario(np.full(len(ahead), rate), shift, np.sqrt(square - shift**2), False)
            )
    return found
