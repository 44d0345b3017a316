"""The rules of a search that differ between the default, the paper and a given kernel."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    """The defaults are those of Lloyd et al. (AAAI 2014)."""

    language: str = "paper"
    is_thorough: bool = True
    """Whether a search spends more for the last points of BIC, which the paper reports."""
    estimates_level: bool = False
    """Whether y is centred, and every kernel gets a broad constant for the doubt in that mean."""
    noise_floor: float = 0.0
    """Of y's spread. Without it, noiseless data rewards any structure that squeezes the noise."""
    needs_noise: bool = False
    """Whether candidates without white noise, which are brittle, are passed over."""
    regularises: bool = False
    """Whether lengthscales have priors, and the ranking charges for what BIC does not."""
    one_sided_changes: bool = False
    """Whether a term may start or stop in one move."""
    infers_outcome: bool = False
    """Whether y's values decide its bounds and the links to try."""
    finds_outliers: bool = False
    averages: bool = False
    """Whether predictions average several models, and allow for their having been fitted."""


PAPER = Conventions()
AS_WRITTEN = Conventions(language="default", infers_outcome=True)
DEFAULT = Conventions(
    language="default",
    is_thorough=False,
    estimates_level=True,
    noise_floor=5e-4,
    needs_noise=True,
    regularises=True,
    one_sided_changes=True,
    infers_outcome=True,
    finds_outliers=True,
    averages=True,
)
