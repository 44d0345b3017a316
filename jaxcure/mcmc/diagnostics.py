"""Whether chains agree."""

import numpy as np


def diagnose(draws: np.ndarray) -> dict[str, float | None]:
    """Split R-hat and the effective sample size, of (chains, draws)."""
    from numpyro.diagnostics import effective_sample_size, split_gelman_rubin  # slow to import

    with np.errstate(all="ignore"):
        found = {"r_hat": split_gelman_rubin(draws), "ess": effective_sample_size(draws)}
    return {name: float(value) if np.isfinite(value) else None for name, value in found.items()}
