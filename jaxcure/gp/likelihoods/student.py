"""Real numbers. y is two rows: the values, and a variance that each has besides the noise's."""

import numpy as np
from scipy.special import betaln

from jaxcure.gp.likelihoods.likelihood import Likelihood, best_positive

NEARLY_NORMAL = 200.0
"""Degrees of freedom."""
_LEAST_VARIANCE = 2.5e-7
"""Of y's own. Without it, noiseless data rewards any structure that squeezes the noise."""


class Student(Likelihood, frozen=True, tag="student"):
    """f is the centre. With `freedom` None the noise is normal."""

    variance: float = 0.5
    freedom: float | None = None

    def level(self, y: np.ndarray) -> np.ndarray:
        return np.array([y[0].mean()])

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        return log_student(y[0] - f[0], self.variance + y[1], self.freedom)

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        errors, variance = y[0] - f, self.variance + y[1]
        weights = _trust(errors**2 / variance, self.freedom) / variance
        return weights * errors, weights

    def refitted(self, y: np.ndarray, f: np.ndarray, spent: float) -> "Student":
        squares = (y[0] - f[0]) ** 2 / max(1 - spent, 0.02)
        if self.freedom is None and not y[1].any():
            return Student(max(float(squares.mean()), _LEAST_VARIANCE))

        def objective(variance: float) -> float:
            return log_student(squares**0.5, variance + y[1], self.freedom).sum()

        return Student(best_positive(objective, _LEAST_VARIANCE, 10), self.freedom)

    def mean_scores(
        self, y: np.ndarray, mean: np.ndarray, variance: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """By the errors alone, since their spread gets a model of its own."""
        return self.scores(y, mean)


class Spread(Likelihood, frozen=True, tag="spread"):
    """y holds errors, and f is the logarithm of their noise's variance."""

    freedom: float = 10.0

    def level(self, y: np.ndarray) -> np.ndarray:
        return np.log([max(np.mean(np.abs(y[0])) ** 2, _LEAST_VARIANCE)])

    @staticmethod
    def noise(f: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(f[0], 30)) + _LEAST_VARIANCE

    def log_density(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        return log_student(y[0], self.noise(f) + y[1], self.freedom)

    def scores(self, y: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        variance = self.noise(f)[None] + y[1]
        share, squares = 1 - (y[1] + _LEAST_VARIANCE) / variance, y[0] ** 2 / variance
        information = self.freedom / (self.freedom + 3) / 2
        gradient = share * (_trust(squares, self.freedom) * squares - 1) / 2
        return gradient, information * share**2 + 1e-6

    def refitted(self, y: np.ndarray, f: np.ndarray, spent: float) -> "Spread":
        return Spread(tails(y[0] / np.sqrt(self.noise(f) + y[1])))


def tails(errors: np.ndarray) -> float:
    """The degrees of freedom that suit errors of unknown scale."""

    def profile(freedom: float) -> float:
        return log_student(errors, scale_of(errors, freedom) ** 2, freedom).sum()

    return best_positive(profile, 2.2, NEARLY_NORMAL)


def scale_of(errors: np.ndarray, freedom: float) -> np.ndarray:
    variance = np.mean(errors**2) + 1e-100
    for _ in range(12):
        variance = np.mean(_trust(errors**2 / variance, freedom) * errors**2) + 1e-100
    return np.sqrt(variance)


def log_student(errors: np.ndarray, variance: np.ndarray, freedom: float | None) -> np.ndarray:
    """`variance` is the square of the scale."""
    squares = errors**2 / variance
    if freedom is None:
        return -(squares + np.log(2 * np.pi * variance)) / 2
    constant = betaln(freedom / 2, 0.5) + np.log(freedom * variance) / 2
    return -(freedom + 1) / 2 * np.log1p(squares / freedom) - constant


def _trust(squares: np.ndarray, freedom: float | None) -> np.ndarray:
    return np.ones_like(squares) if freedom is None else (freedom + 1) / (freedom + squares)
