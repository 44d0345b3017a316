"""The Gaussian-process core. Functions follow their input's dtype and can be transformed."""

from jaxcure.gp.evidence import log_evidence
from jaxcure.gp.fitting import Fit, fit
from jaxcure.gp.host import OnHost
from jaxcure.gp.posterior import Posterior, condition, sample_prior

__all__ = ["Fit", "OnHost", "Posterior", "condition", "fit", "log_evidence", "sample_prior"]
