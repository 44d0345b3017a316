"""What earlier rounds learnt of each move. Most of a kernel's terms outlast a round, and a move
on those does about as well as it did before."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcure.kernels import Kernel, Sum
from jaxcure.kernels.algebra import signature
from jaxcure.statistician.search.race import Candidate
from jaxcure.statistician.search.starts import start_key

_OFFERED_AGAIN = 6


class Edit(NamedTuple):
    """A move, as terms taken from a sum and terms put in."""

    removed: tuple[Kernel, ...]
    added: tuple[Kernel, ...]

    @classmethod
    def between(cls, parent: Kernel, child: Kernel, fitted: Kernel | None = None) -> "Edit":
        """The new terms take their values from `fitted`, which has the child's structure."""
        old, new = Sum.split(parent), Sum.split(child)
        values = new if fitted is None else Sum.split(fitted)
        added = tuple(own for term, own in zip(new, values, strict=True) if term not in old)
        return cls(tuple(term for term in old if term not in new), added)

    @property
    def key(self) -> tuple[object, ...]:
        return *sorted(map(signature, self.removed)), *map(start_key, self.added)

    def applied(self, kernel: Kernel) -> Kernel | None:
        """None if the kernel no longer has the terms to take out."""
        terms = list(Sum.split(kernel))
        for gone in self.removed:
            likes = [term for term in terms if signature(term) == signature(gone)]
            if not likes:
                return None
            terms.remove(next((t for t in likes if start_key(t) == start_key(gone)), likes[0]))
        return Sum.of([*terms, *self.added]) if terms or self.added else None


class Memory:
    def __init__(self) -> None:
        self._tried: set[tuple[object, ...]] = set()
        self._promising: list[Edit] = []

    def is_new(self, parent: Kernel, child: Kernel) -> bool:
        """A deletion always is: any new term may have made an old one needless."""
        edit = Edit.between(parent, child)
        return not edit.added or edit.key not in self._tried

    def learn(self, ranked: Sequence[Candidate]) -> None:
        """From a round's candidates, best first."""
        moved = [(each, *each.origin) for each in ranked if each.origin]
        self._tried |= {Edit.between(parent, start).key for _, parent, start in moved}
        leaders: dict[object, tuple[Candidate, Kernel, Kernel]] = {}
        for own in moved:
            leaders.setdefault(own[0].identity, own)
        self._promising = [
            Edit.between(parent, start, each.kernel)
            for each, parent, start in list(leaders.values())[1 : 1 + _OFFERED_AGAIN]
        ]

    def offers(self, parent: Kernel) -> Iterator[Kernel]:
        """The last round's runners-up as fitted: each alone, and with those before it."""
        together = parent
        for edit in self._promising:
            if alone := edit.applied(parent):
                yield alone
            if more := edit.applied(together):
                yield (together := more)
