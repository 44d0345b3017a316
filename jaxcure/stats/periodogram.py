"""The Lomb-Scargle periodogram in n log n time."""

import numpy as np

OVERSAMPLING = 8


def lomb_scargle(x: np.ndarray, y: np.ndarray, cycles: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies up to `cycles` over the span of x, and the power of y at each.

    Frequency k is at index k·OVERSAMPLING. For white noise, the power is exponential with mean 1.
    x is snapped to a grid on which the phase of the fastest cycle errs by under 1/32 turn.
    """
    cells = 2 ** int(np.ceil(np.log2(16 * max(cycles, 4))))
    cell = np.round((x - x.min()) / np.ptp(x) * cells).astype(int)
    size, count = cells * OVERSAMPLING, int(cycles * OVERSAMPLING + 1e-3) + 1
    standard = (y - y.mean()) / (y.std() or 1)
    signal = np.fft.rfft(np.bincount(cell, standard), size)[:count]
    window = np.fft.rfft(np.bincount(cell), size)[: 2 * count : 2]
    # The least-squares sinusoid: on its principal axes the two regressors are orthogonal.
    aligned = signal * np.exp(-0.5j * np.angle(window))
    n, imbalance = len(x), np.abs(window)
    power = aligned.real**2 / (n + imbalance) + aligned.imag**2 / np.maximum(
        n - imbalance, 0.01 * n
    )
    return np.arange(count) / OVERSAMPLING / np.ptp(x), power


def harmonic_strength(power: np.ndarray) -> np.ndarray:
    """How far each frequency's first few harmonics together stand out, as a normal deviate."""
    index = np.arange(len(power))
    total, strength = np.zeros_like(power), np.full_like(power, -np.inf)
    for harmonic in range(1, 7):
        total += np.where(
            harmonic * index < len(power), power.take(harmonic * index, mode="clip"), 1
        )
        # A sum of exponentials, as a normal deviate (Wilson and Hilferty).
        deviate = (np.cbrt(total / harmonic) - 1 + 1 / (9 * harmonic)) * 3 * np.sqrt(harmonic)
        strength = np.maximum(strength, np.where(power > 0.02 * total, deviate, -np.inf))
    return strength
