"""Fitting a field of candidates by successive halving: most effort goes to the leaders."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import groupby
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from jaxcure.gp.compiled.blocks import Blocks
from jaxcure.gp.compiled.encoding import MAX_PARAMETERS, Kinds, Program, TooComplexError, encode
from jaxcure.gp.compiled.interpreter import nll, working_bytes
from jaxcure.kernels import Atom, C, Cyclic, Kernel, Product, parameter_count
from jaxcure.kernels.algebra import signature
from jaxcure.numerics.batching import map_batched
from jaxcure.numerics.devices import batch_that_fits, kept_on_cpu
from jaxcure.numerics.forks import refuse_if_forked
from jaxcure.numerics.optimise import NEWTON, Descent, descend, start_descent
from jaxcure.statistician.member import Member
from jaxcure.statistician.search.coordinates import Coordinates, coordinates
from jaxcure.statistician.search.problem import Problem, Stage
from jaxcure.statistician.settings import Effort

_TOLERANCE = 0.03
"""In nats: finer than any comparison of models needs. It grows with the rows beyond these."""
_FINE_ROWS = 400
_LOG_PENALTY = 4.0
"""So that "multiplicative" is said only on evidence."""
_ATOM_PENALTY = 0.5
"""So that a constant wins a tie with an atom that merely imitates one."""
_FEW_TURNS = 0.25
_GPU_BATCHES = 8, 128
"""For finalists, and for heats."""


@dataclass(frozen=True, eq=False)
class Candidate:
    problem: Problem
    kernel: Kernel
    """In search units."""
    bic: float = math.inf
    """Of the user's y, on the rows of the stage that it was last fitted on."""
    penalty: float = 0.0
    is_final: bool = False
    origin: tuple[Kernel, Kernel] | None = None
    """Its parent's kernel, and its own before any fitting."""

    @property
    def score(self) -> float:
        return self.bic + self.penalty

    @cached_property
    def identity(self) -> tuple[str, str]:
        return self.problem.link.name, signature(self.kernel)

    def child(self, kernel: Kernel) -> "Candidate":
        return Candidate(self.problem, kernel, origin=(self.kernel, kernel))

    def as_member(self, weight: float = 1.0) -> Member:
        problem = self.problem
        mean = problem.mean if problem.conventions.estimates_level else None
        return Member(problem.data, problem.in_data_units(self.kernel), problem.link, mean, weight)


class _Runner:
    """A candidate part-way through its fit on one stage."""

    def __init__(self, candidate: Candidate, stage: Stage) -> None:
        problem, self.stage = candidate.problem, stage
        self.problem, self.kernel, self.origin = problem, candidate.kernel, candidate.origin
        whole = problem.complete(self.kernel)
        self.coordinates = coordinates(whole, problem.resolution, problem.conventions.regularises)
        varied = set(np.flatnonzero(Coordinates(*self.coordinates).step).tolist())
        self.program = encode(whole, stage.kinds, varied)
        self.identity, self.state = candidate.identity, _start()
        count = len(varied) + problem.conventions.estimates_level
        self.cost = count * math.log(stage.rows)
        self.penalty = _penalty(problem, self.kernel, stage.rows)

    @property
    def bic(self) -> float:
        prior = Coordinates(*self.coordinates).penalty(self.state.position)
        return float(2 * (self.state.value - prior + self.stage.unit_cost) + self.cost)

    @property
    def prospect(self) -> float:
        """Its score, credited with what its next step promises."""
        return self.bic + self.penalty - 2 * float(self.state.promise)

    def candidate(self) -> Candidate:
        moved = Coordinates(*self.coordinates).values(self.state.position).tolist()
        values = [
            p.value if p.frozen else v
            for p, v in zip(self.kernel.parameters(), moved, strict=False)
        ]
        kernel, is_final = self.kernel.with_values(values), self.stage is self.problem.final
        return Candidate(self.problem, kernel, self.bic, self.penalty, is_final, self.origin)


def race(field: Sequence[Candidate], effort: Effort, deadline: float = math.inf) -> list[Candidate]:
    """Fit the field, best first. Only those with `is_final` are comparable between races."""
    refuse_if_forked()
    runners = _enter(field, lambda problem: problem.screen)
    fallen: list[_Runner] = []
    for evaluations, survivors in effort.heats:
        runners, behind = _split(_advance(runners, evaluations, deadline), survivors)
        fallen = behind + fallen
    if runners and runners[0].stage is not runners[0].problem.final:
        runners = _enter([runner.candidate() for runner in runners], lambda problem: problem.final)
        runners, behind = _split(_advance(runners, 1, deadline), effort.finalists)
        fallen = behind + fallen
    if time.monotonic() > deadline:
        runners = runners[:1]
    finalists = [runner.candidate() for runner in _advance(runners, effort.final, math.inf)]
    return sorted(finalists, key=lambda each: each.score) + [each.candidate() for each in fallen]


def best_of_each(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best comparable fit of each structure, best first."""
    best: dict[tuple[str, str], Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.score):
        if candidate.is_final:
            best.setdefault(candidate.identity, candidate)
    return list(best.values())


def _enter(field: Sequence[Candidate], stage_of: Callable[[Problem], Stage]) -> list[_Runner]:
    runners = []
    for candidate in field:
        try:
            runners.append(_Runner(candidate, stage_of(candidate.problem)))
        except TooComplexError:
            continue
    return runners


def _split(ranked: list[_Runner], survivors: int) -> tuple[list[_Runner], list[_Runner]]:
    """The leaders and the rest. Several starts of one structure do not crowd out the others."""
    seen: dict[tuple[str, str], int] = {}
    ahead: list[_Runner] = []
    behind: list[_Runner] = []
    for runner in ranked:
        identity = runner.identity
        seen[identity] = seen.get(identity, 0) + 1
        has_room = len(ahead) < survivors and seen[identity] <= 1 + survivors // 8
        (ahead if has_room else behind).append(runner)
    return ahead, behind


def _advance(runners: list[_Runner], evaluations: int, deadline: float) -> list[_Runner]:
    """Run each on for a number of evaluations, and rank those that have a likelihood."""
    unfinished = [runner for runner in runners if not runner.state.converged]
    unfinished.sort(key=lambda runner: runner.problem.link.name)
    for stage, members in groupby(unfinished, key=lambda runner: runner.stage):
        group = list(members)
        states = map_batched(
            _fitter(stage.kinds),
            [(runner.program, runner.coordinates, runner.state) for runner in group],
            gpu_batch=batch_that_fits(
                working_bytes(stage.blocks), _GPU_BATCHES[stage is group[0].problem.screen]
            ),
            shared=(
                stage.blocks,
                np.int32(evaluations),
                _TOLERANCE * max(1, stage.rows / _FINE_ROWS),
            ),
            fills_batch=True,
        )
        for runner, state in zip(group, states, strict=True):
            runner.state = state
            if time.monotonic() > deadline:
                break
    return sorted((r for r in runners if math.isfinite(r.bic)), key=lambda runner: runner.prospect)


def _penalty(problem: Problem, kernel: Kernel, rows: int) -> float:
    """BIC does not charge for having picked a period or an input out of many."""
    if not problem.conventions.regularises:
        return 0.0
    shapes = sum(isinstance(node, Atom) and not isinstance(node, C) for node in kernel.walk())
    free = [n for n in kernel.walk() if isinstance(n, Cyclic) and "period" not in n.frozen]
    # Almost any curve can be passed off as two or three turns of a cycle.
    picked = sum(1 + (cycle.period > _FEW_TURNS) for cycle in free)
    count = parameter_count(kernel) + 1
    products = [node for node in kernel.walk() if isinstance(node, Product)]
    joined = sum(len(each.operands) - 1 for each in products)
    return (
        picked * math.log(rows)
        + shapes * (_ATOM_PENALTY + 1.5 * math.log(len(problem.data.axes)))
        + joined * problem.strategy.product_penalty
        + 2 * count * (count + 1) / max(rows - count - 1, 2)  # AICc's correction for few rows
        + _LOG_PENALTY * problem.link.is_multiplicative
    )


@cache
def _start() -> Descent:
    with kept_on_cpu():
        start = jax.jit(partial(start_descent, method=NEWTON))
        return jax.device_get(start(np.zeros(MAX_PARAMETERS)))


@cache
def _fitter(kinds: Kinds) -> Callable[..., Descent]:
    return partial(_fit, kinds)


def _fit(
    kinds: Kinds,
    blocks: Blocks,
    evaluations: Array,
    tolerance: Array,
    program: Program,
    table: Any,
    state: Descent,
) -> Descent:
    space = Coordinates(*table)

    def objective(position: Array) -> tuple[Array, ...]:
        values, slopes = jax.jvp(space.values, (position,), (jnp.ones_like(position),))
        penalty, pull = jax.value_and_grad(space.penalty)(position)
        value, gradient, information = nll(kinds, program, blocks, values)
        stiffness = jnp.diag(space.prior_precision * space.step**2)
        curvature = information * jnp.outer(slopes, slopes) + stiffness
        return value + penalty, gradient * slopes + pull, curvature

    return descend(objective, state, evaluations, *space.box, tolerance, NEWTON)
