"""CURE (section 4), and each of its regressions for use alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxcure.causal.canonical import Units
from jaxcure.causal.cure.inverse import Regression, inverse_log_density, inverse_regressions
from jaxcure.causal.cure.model import best_theta, model_of
from jaxcure.causal.cure.preprocess import not_isolated, rescale
from jaxcure.causal.cure.result import CureResult, degradation
from jaxcure.causal.pair import Pair
from jaxcure.causal.settings import Prior, Settings
from jaxcure.errors import InputError
from jaxcure.numerics.precision import in_float64
from jaxcure.progress import Progress, silent

_DEFAULT = Settings()


def run_cure(
    pairs: Sequence[Pair], settings: Settings = _DEFAULT, progress: Progress = silent
) -> list[CureResult]:
    """Trim, subsample and rescale each pair, then compute D in both directions."""
    problems, samples = [], []
    for pair in pairs:
        rows = np.flatnonzero(not_isolated(pair.x, pair.y, settings.trim))[: settings.points]
        (x, x_units), (y, y_units) = rescale(pair.x[rows]), rescale(pair.y[rows])
        problems += [Regression(a, b, a[:, None], b, pair.seed) for a, b in ((x, y), (y, x))]
        samples.append((x, y, _composed(pair.x_units, x_units), _composed(pair.y_units, y_units)))
    inverses = iter(inverse_regressions(problems, settings, progress))
    return [
        CureResult(next(inverses), next(inverses), *sample, settings, pair.seed)
        for pair, sample in zip(pairs, samples, strict=True)
    ]


@in_float64
def supervised_inverse(
    x: Any,
    y: Any,
    test_x: Any,
    test_y: Any,
    prior: Prior = _DEFAULT.prior,
    kernel: str | None = None,
) -> np.ndarray:
    """Eq. 5 at the maximum-likelihood θ: log p(test_x | test_y). All values lie in [0, 1]."""
    x, y, at_x, at_y, _ = _regression(x, y, test_x, test_y, 0)
    model = model_of(prior, kernel)
    mask: Any = np.ones(len(y))
    theta, data = best_theta(model, x, y), model.curves.moments(x, y, mask)
    return np.array(inverse_log_density(model, theta, data, at_x, at_y)).reshape(np.shape(test_x))


def unsupervised_inverse(
    y: Any, test_x: Any, test_y: Any, x: Any = None, settings: Settings = _DEFAULT, seed: int = 0
) -> np.ndarray:
    """Eq. 4, averaged over the repetitions: log p(test_x | test_y). All values lie in [0, 1].

    Without `x`, the chains start from the ranks of y, so that x is taken to rise with y.
    """
    if x is None:
        x = (np.argsort(np.argsort(y)) + 0.5) / np.size(y)
    [inverse] = inverse_regressions([_regression(x, y, test_x, test_y, seed)], settings)
    pooled = np.logaddexp.reduce(inverse.unsupervised) - np.log(settings.repetitions)
    return pooled.reshape(np.shape(test_x))


def d_statistic(
    x: Any,
    y: Any,
    test: tuple[Any, Any] | None = None,
    settings: Settings = _DEFAULT,
    seed: int = 0,
) -> np.ndarray:
    """Eq. 6, D of x given y, for each repetition: on the sample, or on separate `test` points."""
    problem = _regression(x, y, *((x, y) if test is None else test), seed=seed)
    return degradation(inverse_regressions([problem], settings)[0])


def _regression(x: Any, y: Any, test_x: Any, test_y: Any, seed: int) -> Regression:
    x, y, test_x, test_y = (np.asarray(values, float) for values in (x, y, test_x, test_y))
    if not (x.ndim == 1 and x.shape == y.shape and len(x) > 1):
        raise InputError(f"x and y must be vectors of one length, not {x.shape} and {y.shape}")
    if not (test_x.ndim in (1, 2) and test_x.size and test_x.shape[:1] == test_y.shape):
        raise InputError("test_x needs a value, or a row of values, for each value of test_y")
    for name, values in {"x": x, "y": y, "test_x": test_x, "test_y": test_y}.items():
        if not ((values >= 0) & (values <= 1)).all():
            raise InputError(f"{name} must lie in [0, 1]; see jaxcure.causal.cure.rescale")
    return Regression(x, y, test_x.reshape(len(test_y), -1), test_y, seed)


def _composed(outer: Units, inner: Units) -> Units:
    return Units(float(outer.offset + outer.scale * inner.offset), float(outer.scale * inner.scale))
