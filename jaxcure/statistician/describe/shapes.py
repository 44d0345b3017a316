"""An input's curve in plain English. It speaks of association, never of cause."""

from functools import partial
from itertools import pairwise

import numpy as np

from jaxcure.statistician.describe.curves import Curve, compared_values, known_values
from jaxcure.statistician.describe.voice import Voice, value_words
from jaxcure.statistician.inputs.axes import AnyAxis, Categories
from jaxcure.statistician.inputs.inputs import Inputs

SURE = 0.975
_SURE_OF_A_TURN = 0.995
"""A turn is picked out of many points."""
_MANY_LOOKS = 2.4
"""Standard deviations."""
_WORTH_SAYING = 0.15
"""Of the curve's whole range."""
_MOST_LEVELS = 30
_UNEVEN = 0.25
_ROWS_IN_TAIL = 15


def described_values(data: Inputs, column: int) -> np.ndarray:
    """The commonest categories, or numbers across all but the ends of an input's range."""
    values = known_values(data, column)
    distinct, counts = np.unique(values, return_counts=True)
    if isinstance(data.axes[column], Categories):
        return np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]])
    tail = float(np.clip(_ROWS_IN_TAIL / len(values), 0.02, 0.05))
    picks = np.quantile(values, np.linspace(tail, 1 - tail, 17), method="nearest")
    even = distinct[np.searchsorted(distinct, np.linspace(picks[0], picks[-1], 13)[:-1])]
    found = np.union1d(picks, even)
    return (
        found if len(found) > 1 and len(distinct) > 2 else np.unique(compared_values(data, column))
    )


def describe_curve(voice: Voice, axis: AnyAxis, values: np.ndarray, curve: Curve) -> str | None:
    """None if no change along it is sure."""
    name, y = axis.name, curve.estimate
    at = partial(value_words, axis, span=float(np.ptp(values)))
    if isinstance(axis, Categories) or len(values) == 2:
        low, high = int(y.argmin()), int(y.argmax())
        if is_open := curve.sureness(low, high) < SURE:  # a rare category may be the extreme
            sure_gaps = (
                y
                - y[:, None]
                - _MANY_LOOKS * (curve.draws[:, None] - curve.draws[..., None]).std(axis=0)
            )
            low, high = map(int, np.unravel_index(sure_gaps.argmax(), sure_gaps.shape))
            if sure_gaps.max() <= 0:
                return None
        below, above = voice.levels(y[low], y[high])
        if len(values) == 2 or is_open:
            return (
                f"{voice.opening} tends to be higher where {name} is {at(values[high])} ({above}) "
                f"than where it is {at(values[low])} ({below})."
            )
        return (
            f"{voice.opening} differs by {name}: it tends to be highest for {at(values[high])} "
            f"({above}) and lowest for {at(values[low])} ({below})."
        )
    turns = sure_turns(curve)
    if len(turns) < 2:
        return None
    verb, other = ("rise", "fall") if y[turns[1]] > y[turns[0]] else ("fall", "rise")
    if len(turns) == 2:
        start, end = voice.levels(y[0], y[-1])
        return (
            f"{voice.opening} tends to {verb} with {name}{_pace(axis, values, curve)}: "
            f"from {start} to {end} as {name} goes from {at(values[0])} to {at(values[-1])}."
        )
    if len(turns) == 3:
        start, turn, end = voice.levels(*y[turns])
        return (
            f"{voice.opening} tends to {verb} with {name} until about {at(values[turns[1]])}, and "
            f"then to {other}: from {start} at {at(values[turns[0]])} to {turn}, and then to {end} "
            f"at {at(values[turns[2]])}."
        )
    lowest, highest = voice.levels(y.min(), y.max())
    return (
        f"{voice.opening} goes up and down with {name}: it is highest, at {highest}, where {name} "
        f"is near {at(values[y.argmax()])}, and lowest, at {lowest}, near {at(values[y.argmin()])}."
    )


def sure_turns(curve: Curve) -> list[int]:
    """The ends of the rises and falls that are sure and sizeable."""
    y = curve.estimate
    rises = np.diff(y) > 0
    turns = [0, *(np.flatnonzero(rises[1:] != rises[:-1]) + 1).tolist(), len(y) - 1]
    while len(turns) > 1:
        needed = SURE if len(turns) == 2 else _SURE_OF_A_TURN
        weak = [
            (abs(y[b] - y[a]), leg)
            for leg, (a, b) in enumerate(pairwise(turns))
            if abs(y[b] - y[a]) <= _WORTH_SAYING * np.ptp(y) or curve.sureness(a, b) < needed
        ]
        if not weak:
            break
        leg = min(weak)[1]
        del turns[leg + (0 < leg == len(turns) - 2) : leg + 1 + (leg > 0)]
    if len(turns) == 2 and curve.sureness(0, len(y) - 1) < 0.9:  # a turn that is not sure
        return []
    return turns


def _pace(axis: AnyAxis, values: np.ndarray, curve: Curve) -> str:
    """Where most of a rise or fall happens, if that is sure."""
    y, way = curve.estimate, (values - values[0]) / np.ptp(values)
    done = np.maximum.accumulate((y - y[0]) / (y[-1] - y[0]))
    # The stretch whose share of the change most exceeds its share of the range.
    excess = np.triu(np.subtract.outer(way - done, way - done))
    start, end = np.unravel_index(excess.argmax(), excess.shape)
    within, whole = (curve.draws[:, b] - curve.draws[:, a] for a, b in ((start, end), (0, -1)))
    is_steeper = (within - whole * (way[end] - way[start])) * np.sign(y[-1] - y[0]) > 0
    if (
        excess.max() < _UNEVEN
        or done[end] - done[start] < 0.55
        or is_steeper.mean() < _SURE_OF_A_TURN
    ):
        return ""
    first, last = (value_words(axis, values[each], float(np.ptp(values))) for each in (start, end))
    if way[start] < 0.15:
        return f", levelling off above about {last}"
    return f", mostly above {first}" if way[end] > 0.85 else f", mostly between {first} and {last}"


def describe_interaction(
    voice: Voice, axes: list[AnyAxis], values: list[np.ndarray], curve: Curve
) -> str:
    """Where the first input's effect differs most. `curve` is on the grid of `values`."""
    shape = tuple(map(len, values))
    y, draws = curve.estimate.reshape(shape), curve.draws.reshape(-1, *shape)

    def differences(grid: np.ndarray) -> np.ndarray:
        """(..., from, to, at, at)."""
        change = grid[..., None, :, :] - grid[..., :, None, :]
        return change[..., :, None] - change[..., None, :]

    clear = np.abs(differences(y)) - 2 * differences(draws[:200]).std(axis=0)
    clear[np.tril_indices(shape[0])] = -np.inf
    low, high, *places = np.unravel_index(clear.argmax(), clear.shape)
    (a, b), (along, across) = axes, values
    clauses = []
    for place in sorted(places, key=lambda place: -abs(y[high, place] - y[low, place])):
        change = y[high, place] - y[low, place]
        is_sure = Curve(y[:, place], draws[:, :, place]).sureness(int(low), int(high)) >= SURE
        words = (
            f"{'rises' if change > 0 else 'falls'} by {voice.size(change)}"
            if is_sure
            else "shows no clear change"
        )
        clauses.append(
            f"{words} where {b.name} is {value_words(b, across[place], float(np.ptp(across)))}"
        )
    start, end = (value_words(a, along[each], float(np.ptp(along))) for each in (low, high))
    lead = f"An interaction of {a.name} and {b.name}"
    if clear.max() <= 0:
        return f"{lead}: how {voice.subject} goes with one depends on the other."
    return (
        f"{lead}: as {a.name} goes from {start} to {end}, {voice.subject} {', but '.join(clauses)}."
    )
