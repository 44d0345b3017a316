"""The Gaussian-process core. Functions follow their input's dtype and can be transformed.

Names load on first use, so that `outcomes` can check a user's settings without importing JAX.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jaxcure.gp.dense import DensePosterior, condition, sample_prior
    from jaxcure.gp.evidence import log_evidence
    from jaxcure.gp.fitting import Fit, fit
    from jaxcure.gp.host import OnHost
    from jaxcure.gp.latent import GPLVM, Latent, draw_chains
    from jaxcure.gp.training import constrain, trainable, unconstrain

__all__ = [
    "GPLVM",
    "DensePosterior",
    "Fit",
    "Latent",
    "OnHost",
    "condition",
    "constrain",
    "draw_chains",
    "fit",
    "log_evidence",
    "sample_prior",
    "trainable",
    "unconstrain",
]

_MODULES = ("dense", "evidence", "fitting", "host", "training", "latent")


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
