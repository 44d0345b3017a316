"""Greedy search over kernels by BIC."""

import time
from collections.abc import Iterable, Sequence

import numpy as np

from jaxcure.errors import InputError
from jaxcure.kernels import RW, C, Cyclic, Kernel, Lin, Local, Per, Role, Sum, expand, simplify
from jaxcure.progress import Progress, silent
from jaxcure.statistician.forecasting.forecaster import Forecaster
from jaxcure.statistician.search.head_start import head_starts
from jaxcure.statistician.search.hints import first_hints, residual_hints
from jaxcure.statistician.search.languages import Language
from jaxcure.statistician.search.memory import Memory
from jaxcure.statistician.search.moves import Move, has_noise
from jaxcure.statistician.search.problem import Problem
from jaxcure.statistician.search.race import Candidate, best_of_each, race
from jaxcure.statistician.search.starts import Starts, start_key
from jaxcure.statistician.search.strategy import Neighbours
from jaxcure.statistician.settings import EFFORTS, Settings

_WORTHWHILE_GAIN = 0.5
_LONG_CYCLE_STEPS = 80
_CLOSING_ROUNDS = 2
_PROVEN = -2
"""The rarity of a kernel that has already done well, which is below that of any move."""


class Search:
    """One search of a data set, under one or more transforms of y."""

    def __init__(
        self, problems: Sequence[Problem], language: Language, settings: Settings, deadline: float
    ) -> None:
        self.problems, self.language, self.settings = problems, language, settings
        effort, self.deadline = EFFORTS[settings.effort], deadline
        self.effort = effort.suited(len(problems[0]), settings.conventions.is_thorough)
        self.rounds: list[list[Candidate]] = []
        """The candidates of each round, best first."""
        self._rng = np.random.default_rng(settings.seed)
        self._memory = Memory()
        self._first_hints = {problem: first_hints(problem) for problem in problems}

    @property
    def ranking(self) -> list[Candidate]:
        """The best fit of each structure, best first."""
        return best_of_each(each for field in self.rounds for each in field)

    def begin(self, kernel: Kernel | None, forecaster: Forecaster | None = None) -> None:
        """Fit the user's kernel, or else the language's starting kernels and the forecaster's."""
        field: list[Candidate] = []
        for problem in self.problems:
            starts = Starts(problem, self._first_hints[problem], self._rng)
            if kernel is not None:
                field += [Candidate(problem, each) for each in starts.given(kernel)]
                continue
            moves = [
                Move(start, rank)
                for template in self.language.starts
                for rank, start in enumerate(starts.whole(template))
            ]
            ahead = (
                [Move(each, _PROVEN) for each in head_starts(forecaster, problem)]
                if forecaster
                else []
            )
            moves += ahead
            size = max(len(self.language.starts), self.effort.field // 3) + len(ahead)
            field += [Candidate(problem, each) for each in self._field(problem, moves, size)]
        self.rounds.append(race(field, self.effort, self.deadline) or race(field, self.effort))
        if not self.ranking:
            raise InputError(
                "cannot fit the kernel: it is too large, or its covariance is singular (add WN)"
            )

    def grow(self, progress: Progress) -> None:
        """Try the neighbours of the best kernel, until they stop being better."""
        strategy, effort = self.problems[0].strategy, self.effort
        self._climb(
            strategy.moves, effort.rounds + strategy.extra_rounds, effort.patience, progress
        )
        if strategy.closing_moves:
            self._climb(strategy.closing_moves, _CLOSING_ROUNDS, 1, silent)

    def _climb(self, moves: Neighbours, rounds: int, patience: int, progress: Progress) -> None:
        misses = 0
        for done in range(rounds):
            if misses >= patience or time.monotonic() > self.deadline:
                return
            ranking = self.ranking
            best = ranking[0]
            progress((done + 1) / (rounds + 1), best.kernel.structure)
            # After a miss, a runner-up may have a better way forward.
            parents = ranking[: misses + 1]
            starts = [self._starts_from(parent) for parent in parents]
            field = [
                child
                for parent, own in zip(parents, starts, strict=True)
                for child in self._children(
                    parent, moves(parent.kernel, self.language, own), len(parents)
                )
            ]
            ranked = race(field, self.effort, self.deadline)
            if cycles := self._long_cycles(ranked[0] if ranked else best, starts[0]):
                ranked += race(cycles, self.effort, self.deadline)
                ranked.sort(key=lambda each: (not each.is_final, each.score))
            self.rounds.append(ranked)
            self._memory.learn(ranked)
            misses = 0 if self.ranking[0].score < best.score - _WORTHWHILE_GAIN else misses + 1

    def _starts_from(self, parent: Candidate) -> Starts:
        problem = parent.problem
        hints = residual_hints(problem, parent.kernel, self._first_hints[problem])
        return Starts(problem, hints, self._rng)

    def _long_cycles(self, parent: Candidate, starts: Starts) -> list[Candidate]:
        """The heats' small blocks barely see a long series' long cycles, so these skip them."""
        problem = parent.problem
        if problem.screen is problem.final or Per() not in self.language.addends:
            return []
        own = [node.period for node in parent.kernel.walk() if isinstance(node, Cyclic)]
        new = [
            cycle
            for cycle in starts.addend(Per())
            if isinstance(cycle, Cyclic)
            and cycle.period > _LONG_CYCLE_STEPS * problem.resolution[0]
            and all(abs(cycle.period / period - 1) > 0.05 for period in own)
        ]
        # A slow term that stood in for the cycle would otherwise stay, and be paid for.
        rest = Sum.of(
            [term for term in Sum.split(parent.kernel) if not isinstance(term, Local | RW)]
        )
        bases = dict.fromkeys([parent.kernel, rest])
        kernels = [base + cycle for cycle in new[:1] for base in bases]
        return [parent.child(each) for each in kernels if self._memory.is_new(parent.kernel, each)]

    def _children(self, parent: Candidate, moves: Iterable[Move], parents: int) -> list[Candidate]:
        unmoved = [
            Candidate(each, parent.kernel) for each in self.problems if each is not parent.problem
        ]
        again = [Move(each, _PROVEN) for each in self._memory.offers(parent.kernel)]
        moved = self._field(parent.problem, [*again, *moves], self.effort.field // parents, parent)
        return unmoved + [parent.child(kernel) for kernel in moved]

    def _field(
        self, problem: Problem, moves: Iterable[Move], size: int, parent: Candidate | None = None
    ) -> list[Kernel]:
        """Up to `size` distinct kernels, drawn with a bias towards the likelier moves."""
        drawn = sorted(moves, key=lambda move: move.rarity + 0.8 * self._rng.random())
        field: dict[object, Kernel] = {}
        for move in drawn:
            if len(field) == size:
                break
            kernel = self.tidy(move.kernel, problem)
            if parent and move.rarity > _PROVEN and not self._memory.is_new(parent.kernel, kernel):
                continue
            if has_noise(kernel) or problem.noise.all() or not problem.conventions.needs_noise:
                field.setdefault(start_key(kernel), kernel)
        return list(field.values())

    def tidy(self, kernel: Kernel, problem: Problem) -> Kernel:
        kernel = expand(kernel) if self.settings.variant == "interpretability" else simplify(kernel)
        if not problem.conventions.estimates_level:
            return kernel
        kept = [_pinned(term) for term in Sum.split(kernel) if not isinstance(term, C)]
        return Sum.of(kept or [kernel])


def _pinned(term: Kernel) -> Kernel:
    """Beside the level, where a lone line or walk crosses zero means nothing: do not fit it."""
    if isinstance(term, Lin | RW):
        (name,) = (p.name for p in term.parameters() if p.role is Role.LOCATION)
        return term if term.frozen else term.replace(**{name: 0.5}).freeze(name)
    return term
