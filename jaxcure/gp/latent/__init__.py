"""The GP-LVM: outputs that are curves of one hidden input on [0, 1]. It needs float64."""

from jaxcure.gp.latent.chains import Draws, draw_chains
from jaxcure.gp.latent.model import GPLVM, Latent

__all__ = ["GPLVM", "Draws", "Latent", "draw_chains"]
