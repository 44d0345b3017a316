"""One test of a model."""

from dataclasses import dataclass

from scipy.special import ndtr


@dataclass(frozen=True)
class Check:
    kind: str
    """size, tails, skew, autocorrelation, cycle, mean, variance, calibration, mmd or quantiles."""
    claim: str
    """What the model assumes, in a few words."""
    finding: str
    """The sentence to say if the check fails."""
    p_value: float
    column: int | None = None
    """The input that it looks along."""
    component: int | None = None
    """A position in `Model.components`, or None for a check of the prediction errors."""
    adjusted_p_value: float = 1.0
    """Corrected for the number of checks."""
    passed: bool = True


def smallest_of(*p_values: float) -> float:
    """Bonferroni's p-value for several looks at one question."""
    return min(1.0, len(p_values) * float(min(p_values)))


def two_sided(z: float) -> float:
    return float(2 * ndtr(-abs(z)))
