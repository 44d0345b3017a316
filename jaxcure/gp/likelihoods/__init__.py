"""How a row's y depends on the latent functions at that row. Nothing here imports JAX."""

from jaxcure.gp.likelihoods.classes import Binary, Softmax
from jaxcure.gp.likelihoods.counts import NegativeBinomial
from jaxcure.gp.likelihoods.likelihood import Likelihood
from jaxcure.gp.likelihoods.student import Spread, Student

AnyLikelihood = Student | Spread | Binary | Softmax | NegativeBinomial

__all__ = [
    "AnyLikelihood",
    "Binary",
    "Likelihood",
    "NegativeBinomial",
    "Softmax",
    "Spread",
    "Student",
]
