"""Starting kernels from a forecaster, whose population has already weighed thousands."""

from collections.abc import Iterator

import numpy as np

from jaxcure.gp.host import OnHost
from jaxcure.gp.inference.innovations import innovations
from jaxcure.kernels import IOU, WN, Cos, Cyclic, Kernel, Matern32, Per, Sum
from jaxcure.kernels.units import amplify, stretch
from jaxcure.numerics.sizes import EXACT_SCREEN_ROWS
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.search.problem import Problem

_MOST_WANDERING = 3


def head_starts(forecaster: Forecaster, problem: Problem) -> Iterator[Kernel]:
    """In search units: the likeliest kernel's cycles, with ever more of its other parts."""
    prior, step = forecaster.history.prior, forecaster.timeline.step / problem.span[0]
    ends = np.cumsum([len(part.forms) for part in prior.parts])
    white, *variances = np.split(forecaster.population.variances[0], ends[:-1])
    parts = [
        _in_language(part.forms[int(own.argmax())], own.sum() ** 0.5)
        for part, own in zip(prior.parts[1:], variances, strict=True)
        if own.any() and not isinstance(part.forms[0], Cos)
    ]
    parts.sort(key=_change_over_a_few_steps, reverse=True)
    size = max([white[0], *map(_change_over_a_few_steps, parts)]) ** 0.5
    cycles: dict[float | None, Kernel] = {}
    for part in [
        *parts,
        *(Per(period=period, lengthscale=2.0, scale=size) for period in forecaster.cycles),
    ]:
        cycles.setdefault(_period(part), part)
    cycles.pop(None, None)
    others = [part for part in parts if _period(part) is None]
    noise = WN(scale=max(white[0] ** 0.5, 0.05 * size))
    dated = [cycle * step for cycle in forecaster.timeline.cycles]
    for count in range(1, _MOST_WANDERING + 1):
        kernel = stretch(Sum.of([*others[:count], *cycles.values(), noise]), [step], [0.5])
        yield _sized(_with_dated_periods(kernel, dated), problem)


def _period(part: Kernel) -> float | None:
    return next((node.period for node in part.walk() if isinstance(node, Cyclic)), None)


def _change_over_a_few_steps(part: Kernel) -> float:
    """Its mean square."""
    gram = OnHost(part).gram(np.array([0.0, 1.0, 5.0]))
    return float(gram.trace() - gram.sum() / 3)


def _in_language(form: Kernel, size: float) -> Kernel:
    if isinstance(form, IOU):
        return Matern32(lengthscale=2 * form.lengthscale, scale=size * form.lengthscale)
    return amplify(form, size)


def _with_dated_periods(kernel: Kernel, periods: list[float]) -> Kernel:
    if isinstance(kernel, Cyclic) and np.isclose(kernel.period, periods).any():
        return kernel.freeze("period")
    return kernel.with_children([_with_dated_periods(child, periods) for child in kernel.children])


def _sized(kernel: Kernel, problem: Problem) -> Kernel:
    """The population knows only proportions."""
    x, y = problem.x[-EXACT_SCREEN_ROWS:], problem.y[-EXACT_SCREEN_ROWS:]
    errors = innovations(kernel, x, y - y[0], np.zeros(len(y))).standardised
    size = float(np.sqrt(np.mean(errors**2)))
    return amplify(kernel, float(f"{size:.3g}") if size > 0 else 1.0)
