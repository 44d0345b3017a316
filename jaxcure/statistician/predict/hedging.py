"""Safer cousins of a kernel, for predictions.

The likelihood judges one step ahead. It flatters smooth curves, which then carry a passing slope
too far, and BIC will not pay for a slow drift, a wander or a table's many weak effects.
"""

from collections.abc import Iterator

from jaxcure.kernels import RW, SE, WN, Kernel, Lin, Matern12, Matern32, Matern52, Product, Sum
from jaxcure.kernels.algebra import terms
from jaxcure.kernels.units import amplify
from jaxcure.statistician.describe.terms import Term
from jaxcure.statistician.search.moves import has_noise, typical_size
from jaxcure.statistician.search.starts import Starts
from jaxcure.statistician.search.table_moves import (
    MOST_IN_BOTH,
    has_noise_factor,
    most_promising,
    on_column,
)

_SMOOTH_TREND = 30.0
_NO_DRIFT = 16.0
_NO_WANDER = 10.0
_FRAGILE = 12.0


def forecast_handicap(kernel: Kernel) -> float:
    """In BIC's units. The sizes were chosen inside the training rows of M3."""
    signal = [term for term in _terms(kernel) if term.kind != "noise"]
    return (
        _SMOOTH_TREND * any(map(_is_smooth_trend, signal))
        + _NO_DRIFT * (not any(map(_is_drift, signal)))
        + _NO_WANDER * (not any(map(_is_wander, signal)))
        + _FRAGILE * any(term.edges for term in signal)
        + _FRAGILE * any(term.all(Lin) and term.kind != "trend" for term in signal)
    )


def series_hedges(kernel: Kernel, starts: Starts) -> Iterator[Kernel]:
    """The kernel with a drift and a wander in place of its smooth trends."""
    kept = [term for term in Sum.split(kernel) if not any(map(_is_smooth_trend, _terms(term)))]
    rest = Sum.of(kept if any(map(has_noise, kept)) else [*kept, starts.brief(WN())])
    remaining = _terms(rest)
    if not any(map(_is_drift, remaining)):
        rest += starts.slow(Lin())
    if any(map(_is_wander, remaining)):
        yield rest
    for wander in (RW, Matern12):
        if not any(isinstance(term, wander) for term in kept):
            yield rest + starts.slow(wander())


def table_hedges(kernel: Kernel, starts: Starts) -> Iterator[Kernel]:
    """Models of every input but time, where a good fit between rows says little of the future."""
    data = starts.problem.data
    columns = sorted(set(most_promising(data)) - {data.time_column})
    smooth, rough = ([on_column(atom, c, data) for c in columns] for atom in (SE(), Matern12()))
    noise = [term for term in Sum.split(kernel) if has_noise_factor(term)]
    effects = [term for term in Sum.split(kernel) if term not in noise]
    lines = [term for term in effects if isinstance(term, Lin)]  # only these carry beyond the rows
    envelope = [
        factor for term in noise for factor in Product.split(term) if isinstance(factor, Lin)
    ]
    for factors in (smooth, rough) if columns else ():
        everything = starts.slow(Product.of(factors))
        is_both = factors is smooth and len(columns) <= MOST_IN_BOTH
        singly = [starts.slow(each, 0.3) for each in rough] if is_both else []
        yield Sum.of([*lines, everything, *singly, starts.slow(WN())])
        yield Sum.of([*effects, amplify(everything, 0.3), starts.slow(WN())])
        if envelope:  # where the noise is large, effects tend to be too
            size = typical_size(Product.of(envelope))
            uneven = amplify(Product.of([everything, *envelope]), 0.5 / size)
            yield Sum.of([*lines, amplify(everything, 0.5), uneven, *noise])


def _terms(kernel: Kernel) -> list[Term]:
    return [Term(factors) for factors in terms(kernel)]


def _is_smooth_trend(term: Term) -> bool:
    if term.kind == "trend":
        return len(term.all(Lin)) > 1
    is_smooth = any(isinstance(shape, SE | Matern32 | Matern52) for shape in term.shapes)
    return term.kind == "variation" and is_smooth and not _is_wander(term)


def _is_drift(term: Term) -> bool:
    return term.kind == "trend" and len(term.all(Lin)) == 1


def _is_wander(term: Term) -> bool:
    return term.kind == "variation" and any(isinstance(s, RW | Matern12) for s in term.shapes)
