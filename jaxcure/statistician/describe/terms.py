"""One product of atoms, sorted by the part that each factor plays."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from jaxcure.kernels import WN, Atom, C, Cyclic, Gate, Kernel, Lin, Product, Sum, normal_form
from jaxcure.kernels.algebra import terms

Kind = TypeVar("Kind")


@dataclass(frozen=True, eq=False)
class Term:
    factors: tuple[Atom, ...]

    @property
    def kernel(self) -> Kernel:
        return Product.of(self.factors)

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [factor for factor in self.factors if isinstance(factor, kind)]

    @property
    def shapes(self) -> list[Atom]:
        """The factors that wander: all but noise, constants, lines, cycles and gates."""
        return [f for f in self.factors if not isinstance(f, WN | C | Lin | Cyclic | Gate)]

    @property
    def kind(self) -> str:
        """One of noise, cycle, variation, trend and level."""
        if self.all(WN):
            return "noise"
        if self.all(Cyclic):
            return "cycle"
        return "variation" if self.shapes else "trend" if self.all(Lin) else "level"

    @property
    def period(self) -> float | None:
        """Of a product of cycles, the one with most say in the shape: the shortest."""
        return (
            min((f.period for f in self.all(Cyclic)), default=None)
            if self.kind == "cycle"
            else None
        )

    @property
    def inputs(self) -> tuple[int, ...]:
        return tuple(sorted({f.column for f in self.factors if not isinstance(f, WN | C)}))

    @property
    def edges(self) -> list[float]:
        return sorted({edge for gate in self.all(Gate) for edge in gate.edges})

    def resembles(self, other: "Term", span: float) -> bool:
        """Whether two models' terms make the same claim about the data."""
        if (self.kind, self.inputs) != (other.kind, other.inputs):
            return False
        if self.period and other.period and abs(self.period / other.period - 1) > 0.03:
            return False
        return all(any(abs(a - b) < 0.03 * span for b in other.edges) for a in self.edges)


class Part(NamedTuple):
    """Terms that are described as one."""

    terms: list[Term]
    kind: str
    text: str
    changes: tuple[float, ...] = ()
    intervals: tuple[tuple[float, float] | None, ...] = ()
    """Of the `changes`, where they are known."""
    probability: float | None = None
    """That it is real, where that is known."""


def additive_terms(kernel: Kernel) -> list[Term]:
    """The terms of the normal form. What was frozen in the fit is no reason to keep two apart."""
    thawed = Sum.of(
        [Product.of([f.replace(frozen=frozenset()) for f in term]) for term in terms(kernel)]
    )
    return [Term(term) for term in terms(normal_form(thawed))]
