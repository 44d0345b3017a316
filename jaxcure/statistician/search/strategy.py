"""How the search of a series differs from that of a table. `strategies` has the two."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from jaxcure.statistician.inputs.observations import Observations
from jaxcure.statistician.search.languages import Language

if TYPE_CHECKING:
    from jaxcure.kernels import Kernel
    from jaxcure.statistician.search.moves import Move
    from jaxcure.statistician.search.starts import Starts

Neighbours = Callable[["Kernel", Language, "Starts"], Iterator["Move"]]


class Blocking(NamedTuple):
    """How a likelihood is approximated."""

    rows: int
    """In each block."""
    blocks: int
    """The most that are scored."""


class Strategy(NamedTuple):
    adapt: Callable[[Language, Observations], Language]
    """The language for these inputs."""
    moves: Neighbours
    extra_rounds: int
    closing_moves: Neighbours | None
    """Tried briefly, once `moves` find nothing better."""
    screen: Blocking
    final: Blocking
    exact_rows: int
    """Up to here, the final likelihood is exact instead."""
    reads_steps: bool
    """Whether the steps from row to row show the noise, and where y changes."""
    shortest_start: float
    """Of a new lengthscale, as a share of its input's range."""
    product_penalty: float
    """In BIC's units, for each factor that joins a product."""
