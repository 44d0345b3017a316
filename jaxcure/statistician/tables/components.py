"""A table's sure terms as components: their words, their sizes and their nearest kernels."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from jaxcure.gp.regression.functions import Functions
from jaxcure.kernels import SE, WN, C, Cat, Kernel, Lin, Per, Product
from jaxcure.statistician.describe.components import Component
from jaxcure.statistician.describe.curves import Curve, compared_values, known_values
from jaxcure.statistician.describe.shapes import (
    describe_curve,
    describe_interaction,
    described_values,
)
from jaxcure.statistician.describe.voice import Voice, cycle_name, phase_words, rounded
from jaxcure.statistician.inputs.axes import Categories, listed, significant
from jaxcure.statistician.tables.responses import Amounts, Classes, Hurdle
from jaxcure.statistician.tables.selection import Term, sure_terms
from jaxcure.statistician.tables.variables import determinants

if TYPE_CHECKING:
    from jaxcure.statistician.tables.model import TableModel

_MOST_SIDE = 6
"""Values of each input at which an interaction is read."""
_ALIKE = 0.5
"""An R²."""


def components_of(model: "TableModel") -> list[Component]:
    """The largest first, and then the level and the noise."""
    averages, target = model.averages, model.view.target
    sizes = {term: _size(model, term) for term in model.terms}
    so_far: set[tuple[int, ...]] = set()
    found, before = [], np.mean((target - target.mean(axis=1, keepdims=True)) ** 2)
    total = before or 1.0
    for term in sorted(sizes, key=lambda term: -sizes[term]):
        after = np.mean((target - averages.fitted({*so_far, term.variables}.__contains__)) ** 2)
        if component := _component(model, term, sizes[term], float((before - after) / total)):
            found.append(component)
            so_far, before = {*so_far, term.variables}, after
    return [*found, *_level_and_noise(model, float(before / total))]


def _size(model: "TableModel", term: Term) -> float:
    """In y's units."""
    without = model.averages.fitted(lambda variables: variables != term.variables)
    return float((model.view.fitted - without).std(axis=1).max())


def _component(model: "TableModel", term: Term, size: float, explained: float) -> Component | None:
    rows = model.averages.rows
    inputs, period = rows.inputs(term.variables), rows.variables[term.variables[0]].column.period
    is_line = term.is_straight and not isinstance(model.data.axes[inputs[0]], Categories)
    text: str | None
    if len(term.variables) > 1:
        text, kind, period = _of_pair(model, term), "variation", None
    elif period:
        text, kind = _of_cycle(model, term, period), "cycle"
    else:
        text, kind = _of_input(model, term), "trend" if is_line else "variation"
    if text is None:
        return None
    kernel = _nearest_kernel(model, term, _on_kernel_scale(model, size))
    marginals = partial(_marginals, model, term.variables)
    return Component(
        text,
        kind,
        kernel,
        period,
        inputs,
        (),
        explained,
        float(expit(term.margin)),
        model.data,
        marginals,
    )


def _clearest(model: "TableModel", curve: Curve, sizes: np.ndarray) -> tuple[Voice, Curve]:
    """Of several classes, the one whose chance moves most."""
    output = int(sizes.argmax())
    return model.voices[output], curve.output(output)


def _of_input(model: "TableModel", term: Term) -> str | None:
    """Over its usual values or, if nothing is sure there, over all. None if nothing is."""
    column = model.averages.rows.variables[term.variables[0]].input
    axis, usual = model.data.axes[column], described_values(model.data, column)
    known = known_values(model.data, column)
    for values in (usual, np.union1d(usual, [known.min(), known.max()])):
        curve = model.averages.curve({column: values}, term.variables)
        voice, curve = _clearest(model, curve, np.ptp(curve.estimate, axis=1))
        if text := describe_curve(voice, axis, values, curve):
            return text
    if column in model.kept:
        return f"{axis.name} is kept in the model as asked, though no link with it is clear."
    others = [each for each in range(len(model.data.axes)) if each != column]
    if twins := determinants(model.view.data, column, others, _ALIKE):
        return (
            f"{voice.opening} goes with {axis.name}, but that cannot be told apart from "
            f"{listed([model.data.axes[each].name for each in twins])}, as they move together."
        )
    if not term.is_straight and len(known) < len(model.data):
        return f"{voice.opening} differs where {axis.name} is missing."
    return None


def _of_cycle(model: "TableModel", term: Term, period: float) -> str:
    column = model.averages.rows.variables[term.variables[0]].input
    axis, values = model.data.axes[column], _phases(model, column, period, 48)
    curve = model.averages.curve({column: values}, term.variables)
    voice, (y, _) = _clearest(model, curve, np.ptp(curve.estimate, axis=1))
    low, high = (
        phase_words(axis, period, values[each], model.data.resolution(column))
        for each in (y.argmin(), y.argmax())
    )
    below, above = voice.levels(y.min(), y.max())
    return (
        f"{voice.opening} has {cycle_name(axis, period)}: it tends to be highest {high} ({above}) "
        f"and lowest {low} ({below})."
    )


def _phases(model: "TableModel", column: int, period: float, count: int) -> np.ndarray:
    """Rows' own values, spread over a cycle."""
    values = known_values(model.view.data, column)
    return values[
        np.unique((values % period / period * count + 1e-6).astype(int), return_index=True)[1]
    ]


def _of_pair(model: "TableModel", term: Term) -> str:
    variables = [model.averages.rows.variables[each] for each in term.variables]
    axes = [model.data.axes[each.input] for each in variables]
    if any(each.column.period for each in variables):
        names = [
            cycle_name(a, v.column.period) if v.column.period else a.name
            for a, v in zip(axes, variables, strict=True)
        ]
        return (
            f"An interaction of {listed(names)}: "
            f"how {model.data.y_name} goes with one depends on the other."
        )
    # The effect of a number is easier to follow than that of a category.
    importance = model.view.importance
    columns = sorted(
        (v.input for v in variables),
        key=lambda c: (isinstance(model.data.axes[c], Categories), -importance[c]),
    )
    values = [_sides(model, column, is_first=column == columns[0]) for column in columns]
    grid = (each.ravel() for each in np.meshgrid(*values, indexing="ij"))
    curve = model.averages.curve(dict(zip(columns, grid, strict=True)))
    table = curve.estimate.reshape(-1, *map(len, values))
    beyond = table - table.mean(axis=1, keepdims=True) - table.mean(axis=2, keepdims=True)
    voice, curve = _clearest(model, curve, beyond.std(axis=(1, 2)))
    return describe_interaction(
        voice, [model.data.axes[column] for column in columns], values, curve
    )


def _sides(model: "TableModel", column: int, is_first: bool) -> np.ndarray:
    values = known_values(model.view.data, column)
    if isinstance(model.data.axes[column], Categories):
        distinct, counts = np.unique(values, return_counts=True)
        found = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_SIDE]])
    else:
        found = np.unique(
            np.quantile(values, np.linspace(0.1, 0.9, 3 if is_first else 5), method="nearest")
        )
    return found if len(found) > 1 else compared_values(model.data, column)[:2]


def _level_and_noise(model: "TableModel", unexplained: float) -> Iterator[Component]:
    response, name = model.response, model.data.y_name
    marginals = partial(_marginals, model, ())
    if isinstance(response, Classes):
        shares = np.unique(model.data.y, return_counts=True)[1] / len(model.data)
        words = [
            f"{model.classes[i]} in {significant(100 * shares[i], 2)}%"
            for i in np.argsort(-shares)[:5]
        ]
        text = f"Overall, {name} is {listed(words)} of the rows."
    else:
        y = model.data.y[model.fitted_rows]
        text = f"Overall, {name} averages {rounded((y.mean(),), y.std() / 30)[0]}."
    size = _on_kernel_scale(model, float(model.view.target.std()))
    yield Component(text, "level", C(scale=size), None, (), (), 0.0, 1.0, model.data, marginals)
    error = float(np.abs(model.view.target - model.view.held_out).mean())
    if isinstance(response, Classes):
        right = model.view.confusion.to_numpy().trace() / len(model.view.data)
        text = (
            f"The rest is chance: the likeliest class is right for {int(100 * right)}% of new rows."
        )
    else:
        text = f"The rest is noise: predictions miss by {significant(error, 2)} on average."
    amounts = response.positive if isinstance(response, Hurdle) else response
    if isinstance(amounts, Amounts):
        noise = amounts.noise.log_variance
        uneven = noise.sample.table.inputs(
            v for term in sure_terms(noise.opened().fits) for v in term.variables
        )
        text += (
            f" Its size varies with {listed([model.data.axes[c].name for c in uneven])}."
            if uneven
            else ""
        )
    kernel = WN(scale=max(unexplained, 1e-6) ** 0.5 * size)
    yield Component(
        text,
        "noise",
        kernel,
        None,
        (),
        (),
        unexplained,
        1.0,
        model.data,
        partial(_marginals, model, None),
    )


def _marginals(
    model: "TableModel", variables: tuple[int, ...] | None, x: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """On the scale of the transformed y. No variables are the level, and None the noise."""
    rows = model.averages.rows.at(x)

    def values(functions: Functions) -> np.ndarray:
        latent = functions.part(rows, lambda own: own == variables) + functions.level * (
            variables == ()
        )
        return model.response.transformed(latent[-1], is_change=variables != ())

    return values(model.averages.centres[-1])[0], values(model.averages.draws[-1]).var(axis=0)


def _on_kernel_scale(model: "TableModel", size: float) -> float:
    return max(size / (float(model.view.target.mean()) if model.is_logarithmic else 1), 1e-100)


def _nearest_kernel(model: "TableModel", term: Term, size: float) -> Kernel:
    factors: list[Kernel] = []
    for variable in (model.averages.rows.variables[each] for each in term.variables):
        column, scale = variable.input, 1.0 if factors else size
        x = model.data.x[:, column]
        if variable.column.is_categorical:
            factors.append(Cat(column=column, scale=scale))
        elif variable.column.period:
            factors.append(Per(period=float(variable.column.period), column=column, scale=scale))
        elif term.is_straight:
            factors.append(
                Lin(location=float(x.mean()), column=column, scale=scale / float(x.std() or 1))
            )
        else:
            factors.append(SE(lengthscale=float(x.std() or 1), column=column, scale=scale))
    return Product.of(factors)
