"""A cycle too long for the rows that a forecast is conditioned on, as sines and cosines."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from jaxcure.statistician.forecasting.effects.regression import Band
from jaxcure.statistician.inputs.inputs import Inputs

_OCTAVES = (1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Harmonics:
    """The spectrum of `Per`, with each octave's variance left to the evidence."""

    name: str
    period: float
    """In the units of x."""

    def bands(self, inputs: Inputs) -> list[Band]:
        angles = 2 * np.pi * np.outer(np.arange(1, _OCTAVES[-1]), inputs.times / self.period % 1)
        octaves = (angles[low - 1 : high - 1] for low, high in pairwise(_OCTAVES))
        return [Band(np.vstack([np.cos(own), np.sin(own)]), self.name, 1.0) for own in octaves]
