"""The table of effects in words, and what it allows to be said of inputs that are not described."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from jaxcure.statistician.describe.voice import rounded, value_words
from jaxcure.statistician.inputs.axes import Categories, listed

if TYPE_CHECKING:
    from jaxcure.statistician.model import Model

_NEGLIGIBLE = 0.05
"""Of the standard deviation of y."""
_MOST_NAMED = 8
_MOST_OF_AN_INPUT = 2


class EffectRow(NamedTuple):
    input: str
    move: str
    effect: str
    interval: str
    numbers: np.ndarray
    """The effect and the ends of its interval. Those of a chance are in percentage points."""


def effect_rows(model: "Model", level: float = 0.95, most: int = 15) -> list[EffectRow]:
    """The surest large effects come first."""
    effects, axes = model.effects(level), {axis.name: axis for axis in model.data.axes}
    sure_size = (
        np.maximum(effects["lower"], -effects["upper"]).clip(lower=0)
        + 0.01 * effects["effect"].abs()
    )
    ranked = effects.loc[sure_size.sort_values(ascending=False, kind="stable").index]
    rows = []
    for _, own in ranked.groupby("input", sort=False):
        for row in own[:_MOST_OF_AN_INPUT].to_dict("records"):
            axis, ends = axes[row["input"]], [row["low"], row["high"]]
            if not isinstance(axis, Categories):
                values = axis.encode(pd.Series(ends))
                ends = [value_words(axis, each, float(np.ptp(values))) for each in values]
            numbers = np.array([row["effect"], row["lower"], row["upper"]]) * (
                100 if model.classes else 1
            )
            texts = rounded(
                numbers, max(np.ptp(numbers) / 10, 0.1 * bool(model.classes), abs(numbers[0]) / 1e3)
            )
            effect, lower, upper = (
                text if text[0] == "-" or not text.strip("0.") else f"+{text}" for text in texts
            )
            move = " to ".join(ends) + (f", for {row['class']}" if "class" in row else "")
            rows.append(
                EffectRow(
                    row["input"],
                    move,
                    effect + " points" * bool(model.classes),
                    f"{lower} to {upper}",
                    numbers,
                )
            )
    return rows[:most]


def unclear_notes(model: "Model", used: Collection[str]) -> Iterator[str]:
    """An effect is denied only where its whole interval is negligible."""
    effects, voice = model.effects(), model.voices[0]
    effects = effects[~effects["input"].isin(used)]
    if effects.empty:
        return
    shares = np.unique(model.data.y, return_counts=True)[1] / len(model.data)
    spread = np.sqrt(shares * (1 - shares)).max() if model.classes else model.data.y.std()
    bounds = (
        np.maximum(-effects["lower"], effects["upper"]).groupby(effects["input"], sort=False).max()
    )
    # Each category or class is another look, so a wider interval must exclude zero.
    looks = effects.groupby("input")["effect"].transform("size")
    reach = (effects["upper"] - effects["lower"]) / 2 * (1 + np.log(looks) / 6)
    is_hinted = (effects["effect"].abs() > reach).groupby(effects["input"], sort=False).any()
    is_small = ~is_hinted & (bounds <= _NEGLIGIBLE * spread)
    given = ", given the other inputs" if used else ""
    if is_hinted.any():
        yield f"There are signs of a link with {_names(bounds[is_hinted])}, too weak to be sure of."
    if len(open_ := bounds[~is_hinted & ~is_small]):
        which = f" for {open_.idxmax()}" if len(open_) > 1 else ""
        yield (
            f"No clear link with {_names(open_)}{given}, but a difference of up to "
            f"{voice.size(open_.max())}{which} cannot be ruled out."
        )
    if is_small.any():
        yield (
            f"Little or no link with {_names(bounds[is_small])}{given}: any difference is under "
            f"{voice.size(1.05 * bounds[is_small].max())}."
        )


def _names(by_input: pd.Series) -> str:
    names = list(by_input.index)
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{more} other inputs"] if more > 1 else names)
