"""Causal inference with Unsupervised inverse REgression (Sgouritsa et al., AISTATS 2015)."""

from jaxcure.causal.cure.method import (
    d_statistic,
    run_cure,
    supervised_inverse,
    unsupervised_inverse,
)
from jaxcure.causal.cure.model import Theta, cycle, fit_theta, log_posterior
from jaxcure.causal.cure.preprocess import not_isolated, rescale
from jaxcure.causal.cure.result import Conditional, CureResult
from jaxcure.causal.settings import PRESETS, Prior, Settings
from jaxcure.gp.latent import Latent

__all__ = [
    "PRESETS",
    "Conditional",
    "CureResult",
    "Latent",
    "Prior",
    "Settings",
    "Theta",
    "cycle",
    "d_statistic",
    "fit_theta",
    "log_posterior",
    "not_isolated",
    "rescale",
    "run_cure",
    "supervised_inverse",
    "unsupervised_inverse",
]
