"""What y is: its likelihood, links and support. Nothing here imports JAX."""

from jaxcure.gp.outcomes.amount import Amount
from jaxcure.gp.outcomes.links import IDENTITY, LINKS, LOG, Link
from jaxcure.gp.outcomes.outcome import Outcome

OUTCOMES: tuple[type[Outcome], ...] = (Amount,)
"""The first that recognises the values is chosen."""

__all__ = ["IDENTITY", "LINKS", "LOG", "OUTCOMES", "Link", "Outcome"]
