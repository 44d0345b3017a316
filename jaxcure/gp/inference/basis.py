"""A Gaussian process as basis functions with standard normal weights: linear in the rows."""

import math
from typing import Any, NamedTuple, Self

from jaxcure.numerics.linalg import cholesky, solve_lower


class Weights(NamedTuple):
    """The posterior of w in y = Φw + noise is N(L⁻ᵀ·centre, (LLᵀ)⁻¹)."""

    factor: Any
    centre: Any

    @classmethod
    def of(cls, gram: Any, projection: Any, noise: Any = 1.0) -> Self:
        """From ΦᵀΦ, Φᵀy and the noise's standard deviation."""
        identity = gram.__array_namespace__().eye(len(gram), dtype=gram.dtype)
        factor = cholesky(identity + gram / noise**2)
        return cls(factor, solve_lower(factor, projection / noise**2))

    def log_evidence(self, energy: Any, rows: Any, noise: Any) -> Any:
        """log N(y; 0, ΦΦᵀ + noise² I), given yᵀy and the number of rows. y may have columns."""
        xp = self.factor.__array_namespace__()
        misfit, outputs = (
            energy / noise**2 - (self.centre**2).sum(),
            self.centre.size // len(self.centre),
        )
        half_log_determinant = rows * xp.log(noise) + xp.log(self.factor.diagonal()).sum()
        return (
            -(misfit + outputs * rows * math.log(2 * math.pi)) / 2 - outputs * half_log_determinant
        )
