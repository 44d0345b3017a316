"""Markov-chain steps: pure functions that work under `jit` and `vmap`."""

from jaxcure.mcmc.diagnostics import diagnose
from jaxcure.mcmc.slice import SliceInfo, slice_independent, slice_joint

__all__ = ["SliceInfo", "diagnose", "slice_independent", "slice_joint"]
