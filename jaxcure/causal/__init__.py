"""Which variable causes which. Importing this does not import JAX; running a method may."""

from jaxcure.causal.api import cause, cause_many
from jaxcure.causal.graph.all_pairs import cause_all_pairs
from jaxcure.causal.methods.registry import METHODS
from jaxcure.causal.verdict import Evidence, Verdict

__all__ = ["METHODS", "Evidence", "Verdict", "cause", "cause_all_pairs", "cause_many"]
