"""Starting values for the parts that a move adds."""

import math
from collections.abc import Iterator

import jax
import numpy as np

from jaxcure.kernels import CP, CW, WN, Atom, C, Cat, Cyclic, Kernel, Product, Role, Sum, parse
from jaxcure.kernels.algebra import signature
from jaxcure.kernels.units import amplify
from jaxcure.statistician.search.hints import Hints, Period
from jaxcure.statistician.search.problem import Problem


class Starts:
    """Each method yields alternatives, the most promising first."""

    def __init__(self, problem: Problem, hints: Hints, rng: np.random.Generator) -> None:
        self.problem, self.hints, self.rng = problem, hints, rng

    def whole(self, template: Kernel) -> Iterator[Kernel]:
        """A starting kernel, with its first local term long and any second one short."""
        is_cyclic = _is_cyclic(template)
        for period in self.hints.periods if is_cyclic else [None, None]:
            reaches = iter([0.7, 0.1] if is_cyclic else self.rng.uniform([0.4, 0], [0.9, 0.3]))
            yield Sum.of(
                [
                    self._term(
                        term,
                        period if _is_cyclic(term) else None,
                        next(reaches, 0.5) if _is_local(term) else 0.7,
                    )
                    for term in Sum.split(template)
                ]
            )

    def given(self, kernel: Kernel) -> Iterator[Kernel]:
        """A user's kernel as it is, and with guesses for the values that were left unset."""
        own, bare = self.problem.in_search_units(kernel), parse(kernel.structure)
        is_unset = [
            mine.value == default.value and not mine.frozen
            for mine, default in zip(kernel.parameters(), bare.parameters(), strict=True)
        ]
        yield own
        for guess in self.whole(bare) if any(is_unset) else ():
            values = np.where(is_unset, jax.tree.leaves(guess), jax.tree.leaves(own))
            yield own.with_values(values.tolist())

    def addend(self, template: Kernel) -> Iterator[Kernel]:
        """A new term, about as large as what the model does not explain."""
        for period in self._periods_for(template):
            yield self._term(template, period, self.rng.random(), fraction=0.5)

    def brief(self, template: Kernel) -> Kernel:
        """A new term that varies from row to row, larger than what the model does not explain."""
        return self._term(template, None, reach=0.0, fraction=1.5)

    def slow(self, template: Kernel, fraction: float = 1) -> Kernel:
        """A new term that varies over much of the span."""
        return self._term(template, None, 0.7, fraction)

    def factor(self, template: Kernel, any_length: bool = False) -> Iterator[Kernel]:
        """A new part of about unit size. It varies slowly, unless it may have `any_length`."""
        for period in self._periods_for(template):
            yield self._filled(
                template,
                period,
                reach=self.rng.uniform(0 if any_length else 0.5, 1.1),
                is_factor=True,
            )

    def changes(self, first: Kernel, second: Kernel) -> Iterator[Kernel]:
        for rank, location in enumerate(self.hints.changes):
            yield CP(first, second, location, self._steepness(is_jump=rank == 0))

    def windows(self, outside: Kernel, inside: Kernel) -> Iterator[Kernel]:
        for rank, (start, end) in enumerate(self.hints.windows):
            width = max(end - start, self.problem.resolution[0])
            steepness = max(self._steepness(is_jump=rank == 1), 6 / width)
            yield CW(outside, inside, (start + end) / 2, steepness, width)

    def spells(self, part: Kernel) -> Iterator[Kernel]:
        """`part` at the sizes that the errors show, where that would pay for its parameters."""
        for start, end, outside, inside, gain in self.hints.spells:
            if gain < (3 if start else 2) * math.log(len(self.problem)):
                continue
            sides, steepness = (
                (amplify(part, outside), amplify(part, inside)),
                self._steepness(is_jump=False),
            )
            if start:
                yield CW(*sides, (start + end) / 2, max(steepness, 6 / (end - start)), end - start)
            else:
                yield CP(*sides[::-1], end, steepness)

    def _steepness(self, is_jump: bool) -> float:
        sharp = 3 / self.problem.resolution[0]
        return sharp if is_jump else math.sqrt(20 * sharp)

    def _periods_for(self, template: Kernel) -> list[Period] | list[None]:
        if _is_cyclic(template):
            return self.hints.periods
        return [None] * (1 if isinstance(template, C | WN | Cat) else 2)

    def _term(
        self, template: Kernel, period: Period | None, reach: float, fraction: float = 1
    ) -> Kernel:
        """`reach` runs from 0, a lengthscale of a few rows, to 1, the whole span."""
        noise = self.hints.noise
        if isinstance(template, C):
            size = float(np.sqrt(np.mean(self.problem.y**2))) or 1.0
        elif any(isinstance(node, WN) for node in template.walk()):
            size = 0.6 * noise
        elif period is not None:
            size = noise
        else:
            size = noise ** (1 - reach)
        is_product = isinstance(template, Product)
        reach = reach if period is None else 0.6 + 0.4 * reach  # a cycle changes slowly
        return amplify(self._filled(template, period, reach, is_product), fraction * size)

    def _filled(
        self, template: Kernel, period: Period | None, reach: float, is_factor: bool
    ) -> Kernel:
        if not isinstance(template, Atom):
            children = [
                self._filled(child, period, reach, is_factor) for child in template.children
            ]
            return template.with_children(children)
        changes: dict[str, object] = {}
        for _, name, role, _, frozen in template.parameters():
            if frozen:
                continue
            if role is Role.LENGTH:
                shortest = 3 * self.problem.resolution[template.column]
                shortest = max(shortest, self.problem.strategy.shortest_start)
                changes[name] = min(shortest, 0.5) ** (1 - reach)
            elif role is Role.PERIOD and period is not None:
                changes[name] = period.length
                changes["frozen"] = template.frozen | ({name} if period.is_exact else set())
            elif role is Role.SHAPE:
                changes[name] = 0.7
            elif role is Role.LOCATION:
                lever = (
                    float(self.rng.choice([-1, 1]) * self.rng.uniform(0.7, 2)) if is_factor else 0
                )
                changes |= {name: 0.5 + lever, "scale": 1 / abs(lever or 0.5)}
        return template.replace(**changes)


def _is_local(term: Kernel) -> bool:
    return not _is_cyclic(term) and any(p.role is Role.LENGTH for p in term.parameters())


def _is_cyclic(kernel: Kernel) -> bool:
    return any(isinstance(node, Cyclic) for node in kernel.walk())


def start_key(kernel: Kernel) -> tuple[object, ...]:
    """Equal for starts that would end in the same fit."""
    coarseness = {
        Role.PERIOD: 200.0,
        Role.CHANGE: 50.0,
        Role.WIDTH: 5.0,
        Role.LENGTH: 0.5,
        Role.LOCATION: 0.3,
    }
    marks = sorted(
        (
            p.role.value,
            math.floor(
                coarseness[p.role] * (math.log(p.value) if p.role.is_positive else p.value - 0.5)
            ),
        )
        for p in kernel.parameters()
        if p.role in coarseness
    )
    return signature(kernel), *marks
