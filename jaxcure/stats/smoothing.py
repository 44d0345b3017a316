"""Penalised regression on one input, with the smoothness chosen by marginal likelihood."""

from typing import NamedTuple

import numpy as np

_ORDERS = np.arange(1, 27)
_PRIOR_VARIANCES = np.logspace(-2.5, 7, 20)[:, None]


class Smooth(NamedTuple):
    """Fitted values, the weight of each point in its own fit, and the log evidence per point."""

    fitted: np.ndarray
    leverage: np.ndarray
    evidence: float


def spline_basis(x: np.ndarray) -> np.ndarray:
    """A line and cosines that shrink as the square of their order, as a cubic spline's do.

    The cosines run over a squashed copy of the standardised `x`, so that a long tail does not take
    up all of their resolution.
    """
    low, middle, high = np.sort(x)[[len(x) // 8, len(x) // 2, -1 - len(x) // 8]]
    squashed = np.arcsinh((x - middle) / max(0.7 * (high - low), 0.02))
    angle = np.pi * (0.1 + 0.8 * (squashed - squashed.min()) / (np.ptp(squashed) or 1.0))
    waves = np.cos(np.outer(_ORDERS, angle).astype(np.float32)) / _ORDERS[:, None] ** 2.0
    return np.vstack([x, waves])


class Smoother:
    """Fits any number of targets on one basis, at the cost of one small eigendecomposition."""

    def __init__(self, basis: np.ndarray, weights: np.ndarray | None = None) -> None:
        rows = basis.shape[1]
        self._shares = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
        centred = basis - (basis @ self._shares)[:, None]
        strengths, rotation = np.linalg.eigh((centred * self._shares) @ centred.T)
        self._modes = rotation.T @ centred
        self._squared_modes = self._modes**2
        dampings = 1 + rows * _PRIOR_VARIANCES * np.maximum(strengths, 0)
        self._gains = rows * _PRIOR_VARIANCES / dampings
        self._complexities = np.log(dampings).sum(axis=1) / rows

    def __call__(self, target: np.ndarray) -> Smooth:
        mean = target @ self._shares
        weighted = (target - mean) * self._shares
        loadings = self._modes @ weighted
        misfits = np.maximum((target - mean) @ weighted - self._gains @ loadings**2, 1e-12)
        evidences = -(np.log(misfits) + self._complexities) / 2
        best = evidences.argmax()
        gains = self._gains[best]
        leverage = (1 + gains @ self._squared_modes) * self._shares
        return Smooth(mean + (gains * loadings) @ self._modes, leverage, evidences[best])


def residuals(target: np.ndarray, smooth: Smooth) -> np.ndarray:
    """Residuals enlarged to make up for what each point drew the fit towards itself."""
    return (target - smooth.fitted) / np.sqrt(np.maximum(1 - smooth.leverage, 0.05))


class LocationScale(NamedTuple):
    """The fit of y = mean(x) + exp(log_scale(x)) · noise."""

    mean: Smooth
    log_scale: Smooth
    noise: np.ndarray


def fit_location_scale(basis: np.ndarray, smoother: Smoother, y: np.ndarray) -> LocationScale:
    """Alternate between the mean, weighted by the scale, and the scale of its residuals."""
    log_scale = _fit_log_scale(smoother, residuals(y, smoother(y)))
    weights = np.exp(-2 * (log_scale.fitted - log_scale.fitted.mean()).clip(-2.5, 2.5))
    mean = Smoother(basis, weights)(y)
    errors = residuals(y, mean)
    log_scale = _fit_log_scale(smoother, errors)
    return LocationScale(mean, log_scale, errors * np.exp(-log_scale.fitted))


def _fit_log_scale(smoother: Smoother, errors: np.ndarray) -> Smooth:
    """A start from the log sizes, then one Fisher-scoring step for their mean."""
    sizes = np.abs(errors) + 1e-6
    start = smoother(np.log(sizes + 0.05 * sizes.mean())).fitted + 0.3
    return smoother(start + np.minimum(sizes * np.exp(-start), 6) - 1)
