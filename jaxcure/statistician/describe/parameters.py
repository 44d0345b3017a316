"""How sure a found model's parameters are: NUTS over all of them, or exact linear coefficients."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from scipy.special import ndtri

from jaxcure.errors import InputError
from jaxcure.gp import OnHost, log_evidence
from jaxcure.kernels import Kernel, Lin, Role, Sum
from jaxcure.kernels.algebra import parameter_labels
from jaxcure.numerics.precision import in_float64
from jaxcure.numerics.sizes import EXACT_FIT_ROWS
from jaxcure.statistician.conventions import AS_WRITTEN
from jaxcure.statistician.describe.terms import additive_terms
from jaxcure.statistician.member import Member
from jaxcure.statistician.search.coordinates import Coordinates, coordinates
from jaxcure.statistician.search.problem import Problem
from jaxcure.statistician.search.strategies import strategy_for

_PRIOR_SPREAD = {Role.PERIOD: 0.5, Role.CHANGE: 0.5, Role.EXPONENT: 0.5}
"""Around the fit: of the logarithm, or in spans of x. Other roles have 2."""


@in_float64
def sample_parameters(
    member: Member, draws: int, warmup: int, chains: int, seed: int
) -> pd.DataFrame:
    """Posterior draws of the fitted parameters, with NumPyro's diagnostics in `attrs`."""
    from numpyro.diagnostics import summary
    from numpyro.infer import MCMC, NUTS

    if len(member.data) > EXACT_FIT_ROWS:
        raise InputError(
            f"sampling takes at most {EXACT_FIT_ROWS:,} rows, not {len(member.data):,}"
        )
    problem = Problem(member.data, member.link, (), AS_WRITTEN, strategy_for(member.data))
    kernel = problem.in_search_units(member.kernel)
    space = Coordinates(*coordinates(kernel, problem.resolution, with_priors=False))
    parameters = kernel.parameters()
    free = np.flatnonzero(space.step)
    if not len(free):
        raise InputError("every parameter of the kernel is frozen")
    spread = (
        np.array([_PRIOR_SPREAD.get(parameters[slot].role, 2.0) for slot in free])
        / space.step[free]
    )

    def kernel_at(position: jax.Array) -> Kernel:
        values = space.values(jnp.zeros(len(space.step)).at[free].set(position))
        return kernel.with_values(list(values[: len(parameters)]))

    def potential(position: jax.Array) -> jax.Array:
        support = log_evidence(
            kernel_at(position), problem.x, member.z / problem.spread, problem.noise
        )
        return jnp.sum((position / spread) ** 2) / 2 - support

    sampler = MCMC(
        NUTS(potential_fn=potential, dense_mass=True, max_tree_depth=7),
        num_warmup=warmup,
        num_samples=draws,
        num_chains=chains,
        chain_method="sequential",
        progress_bar=False,
    )
    start = jnp.zeros((chains, len(free)) if chains > 1 else len(free))
    sampler.run(jax.random.key(seed), init_params=start)
    found = jax.tree.leaves(jax.vmap(kernel_at)(sampler.get_samples()))
    in_units = [
        jax.tree.leaves(problem.in_data_units(kernel.with_values(row)))
        for row in np.transpose(found).tolist()
    ]
    labels = np.array(parameter_labels(kernel))[free].tolist()
    table = pd.DataFrame(np.array(in_units)[:, free], columns=labels)
    checks = summary(np.asarray(sampler.get_samples(group_by_chain=True)))["Param:0"]
    table.attrs = {
        "r_hat": dict(zip(labels, checks["r_hat"].tolist(), strict=True)),
        "effective_draws": dict(zip(labels, checks["n_eff"].tolist(), strict=True)),
        "divergences": int(sampler.get_extra_fields()["diverging"].sum()),
    }
    for label, slot in zip(labels, free, strict=True):
        if parameters[slot].role is Role.CHANGE:
            table[label] = member.data.axes[parameters[slot].owner.column].decode(
                table[label].to_numpy()
            )
    return table


def coefficients(member: Member, level: float) -> pd.DataFrame:
    """The intercept, and the slope of each input that has a straight line of its own."""
    terms = additive_terms(member.kernel)
    lines = [term for term in terms if len(term.factors) == 1 and term.all(Lin)]
    zero, rows = np.zeros(len(member.data.axes)), {}

    def add(
        name: str, part: Kernel, points: list[np.ndarray], weights: list[float], offset: float = 0
    ) -> None:
        mean, covariance = member.posterior.overview.joint(np.array(points), OnHost(part))
        rows[name] = (
            float(mean @ weights) + offset,
            math.sqrt(max(weights @ covariance @ weights, 0)),
        )

    levels = [term for term in terms if not term.inputs and term.kind == "level"]
    if lines + levels:
        add("(intercept)", Sum.of(t.kernel for t in levels + lines), [zero], [1.0], member.offset)
    for column in sorted({term.inputs[0] for term in lines}):
        x = member.data.x[:, column]
        own = Sum.of(term.kernel for term in lines if term.inputs == (column,))
        add(
            member.data.axes[column].name,
            own,
            [zero + x.min(), zero + x.max()],
            [-1 / np.ptp(x), 1 / np.ptp(x)],
        )
    return with_intervals(rows, level)


def with_intervals(rows: dict[str, tuple[float, float]], level: float) -> pd.DataFrame:
    """From each coefficient's estimate and standard deviation."""
    table = pd.DataFrame.from_dict(rows, "index", columns=["estimate", "sd"])
    margin = ndtri((1 + level) / 2) * table["sd"]
    return table.assign(lower=table["estimate"] - margin, upper=table["estimate"] + margin)
