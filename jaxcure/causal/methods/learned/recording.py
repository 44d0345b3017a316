"""How two columns were recorded: what tells a chosen setting, or a twin, from a measurement."""

import numpy as np

from jaxcure.causal.methods.learned.features import Features, pair_features

_SHARES = np.linspace(0.02, 0.98, 25)


def verdict_features(x: np.ndarray, y: np.ndarray, seed: int) -> Features:
    """The scorer's features, with further summaries after its own."""
    profiles, summaries = pair_features(x, y, seed)
    return Features(profiles, np.hstack([summaries, _recording(x, y)]))


def _recording(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For x->y, then y->x: the levels of the cause, and how alike the two columns are."""
    first, second = np.quantile(x, _SHARES), np.quantile(y, _SHARES)
    correlation = float(np.clip(x @ y / len(x), -0.9999, 0.9999))
    unlike = np.abs(first - (second if correlation > 0 else -second[::-1])).mean()
    shared = [np.arctanh(correlation), np.arctanh(abs(correlation)), np.log(unlike + 0.01)]
    return np.array([[*_levels(column), *shared] for column in (x, y)], np.float32)


def _levels(values: np.ndarray) -> list[float]:
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 3:
        levels, counts = np.arange(3.0), np.resize(counts, 3)
    gaps, rows = np.diff(levels), len(values)
    usual, uneven = np.median(gaps), np.diff(counts) ** 2 / (counts[1:] + counts[:-1])
    middle = counts[len(counts) // 4 : len(counts) - len(counts) // 4]
    return [
        np.mean(np.abs(gaps / usual - 1) < 0.12),
        np.log(0.05 + np.log(gaps).std()),
        np.log(0.05 + np.abs(np.diff(np.log(gaps))).mean()),
        np.log(gaps.min() + 1e-4),
        np.log(0.02 + counts.std() / counts.mean()),
        np.log(0.05 + uneven.mean()),
        (np.bincount(counts).argmax() > 1) * np.bincount(counts).max() / len(counts),
        np.mean(counts == 1),
        np.log(counts[0] / middle.mean()),
        np.log(counts[-1] / middle.mean()),
        np.sqrt(counts[0] / rows),
        np.sqrt(counts.max() / rows),
        np.log((gaps[0] + gaps[1]) / usual),
        np.log((gaps[-1] + gaps[-2]) / usual),
    ]
