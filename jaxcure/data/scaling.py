"""Putting a column on a common scale."""

import numpy as np


def standardise(values: np.ndarray) -> np.ndarray:
    """Zero mean and unit variance; a constant becomes zeros."""
    centred = values - values.mean()
    return centred / (np.sqrt(np.square(centred).mean()) or 1.0)
