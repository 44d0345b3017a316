"""Which variable causes which. Importing this does not import JAX; running a method may."""

from typing import TYPE_CHECKING, Any

from jaxcure.causal.api import cause, cause_many
from jaxcure.causal.methods.registry import METHODS
from jaxcure.causal.verdict import Evidence, Verdict

if TYPE_CHECKING:
    from jaxcure.causal.graph.all_pairs import cause_all_pairs

__all__ = ["METHODS", "Evidence", "Verdict", "cause", "cause_all_pairs", "cause_many"]


def __getattr__(name: str) -> Any:
    if name != "cause_all_pairs":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from jaxcure.causal.graph.all_pairs import cause_all_pairs  # its kernels are JAX objects

    return cause_all_pairs
