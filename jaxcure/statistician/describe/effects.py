"""A term of a many-input model in plain English. It speaks of association, never of cause."""

import math

import numpy as np

from jaxcure.kernels import Lin
from jaxcure.statistician.describe.phrases import amount, spread
from jaxcure.statistician.describe.support import Support
from jaxcure.statistician.inputs.axes import Categories, listed

_AVERAGED_ROWS = 150
_WORTH_SAYING = 0.3
"""Of the term's own standard deviation."""


def describe_effect(support: Support) -> str:
    data, term = support.member.data, support.term
    names = listed([data.axes[column].name for column in term.inputs])
    if term.kind == "noise":
        size = spread(support, float(np.median(support.prior_spread)))
        return (
            f"Uncorrelated noise whose standard deviation, typically {size}, varies with {names}."
        )
    if len(term.inputs) > 1:
        return (
            f"An interaction of {names}: how {data.y_name} goes with one depends on the "
            f"{'other' if len(term.inputs) == 2 else 'others'}. "
            f"It typically accounts for differences of {spread(support, support.values.std())}."
        ) + _average_directions(support)
    order = np.argsort(support.x[:, support.column], kind="stable")
    x, values = support.x[order], support.values[order]
    low, high = values.argmin(), values.argmax()
    gap = support.contrast(x[low], x[high])
    if not gap:
        return f"A weak association with {names}, whose direction is unclear."
    if isinstance(support.axis, Categories):
        lowest, highest = support.axis.decode(x[[low, high], support.column])
        return (
            f"{data.y_name} differs by {names}: it tends to be {amount(support, gap)} higher "
            f"for {highest}, the highest, than for {lowest}, the lowest."
        )
    return f"{data.y_name} tends to {_shape(support, x[:, support.column], values, names)}."


def _average_directions(support: Support) -> str:
    """Within an interaction, which way y goes with each input, over the rows as they are."""
    data, rows = support.member.data, support.x[:: math.ceil(len(support.x) / _AVERAGED_ROWS)]
    changes = {}
    for column in (c for c in support.term.inputs if not isinstance(data.axes[c], Categories)):
        is_own = np.arange(rows.shape[1]) == column
        low, high = (
            np.where(is_own, end, rows) for end in np.quantile(data.x[:, column], [0.1, 0.9])
        )
        change = support.contrast(low, high)
        if abs(change) > _WORTH_SAYING * support.values.std():
            changes[data.axes[column].name] = change
    by_size = sorted(changes.items(), key=lambda item: -abs(item[1]))
    clauses = [
        f"{verb} with {listed(named)}"
        for verb, sign in (("rise", 1), ("fall", -1))
        if (named := [f"{name} (by {amount(support, c)})" for name, c in by_size if c * sign > 0])
    ]
    if not clauses:
        return ""
    return (
        f" On average, from an input's 10th percentile to its 90th, {data.y_name} tends to "
        f"{', and to '.join(clauses)}."
    )


def _shape(support: Support, x: np.ndarray, values: np.ndarray, name: str) -> str:
    size, net = float(np.ptp(values)), float(values[-1] - values[0])
    verb = "rise" if net > 0 else "fall"
    if period := support.term.period:
        every = support.axis.distance(period)
        return f"cycle with {name}, with a period of {every}, by {amount(support, size)}"
    if support.term.kind == "trend" and len(support.term.all(Lin)) == 1:
        step, unit = support.axis.rate_unit(float(np.ptp(x)))
        return f"{verb} linearly with {name}, by {amount(support, net * step / np.ptp(x))} {unit}"
    travel = np.abs(np.diff(values)).sum()
    if abs(net) > 0.7 * travel:
        first_half = (np.interp((x[0] + x[-1]) / 2, x, values) - values[0]) / net
        bend = (
            ", levelling off" if first_half > 0.7 else ", ever faster" if first_half < 0.3 else ""
        )
        return f"{verb} with {name}{bend}, by {amount(support, net)} across its range"
    for extreme, word in ((values.argmax(), "highest"), (values.argmin(), "lowest")):
        there_and_back = abs(2 * values[extreme] - values[0] - values[-1])
        if 0 < extreme < len(x) - 1 and there_and_back > 0.75 * travel:
            place = support.axis.point(x[extreme], float(np.ptp(x)) / 50)
            return f"be {word} where {name} is near {place}, and varies by {amount(support, size)}"
    return f"go up and down with {name}, over a range of {amount(support, size)}"
