"""Figures 1 and 2 of the CURE paper: inverse regression, and samples of the hidden column."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import norm

from benchmarks.common import print_table
from benchmarks.papers.methods import GREEN
from benchmarks.papers.study import QUICK_CURE, Study, conduct, study_parser
from jaxcure import gp
from jaxcure.causal import cure
from jaxcure.causal.cure.inverse import inverse_log_density, mirror_aligned
from jaxcure.causal.cure.model import model_of
from jaxcure.causal.settings import SWEEPS_PER_CYCLE
from jaxcure.data.scaling import standardise
from jaxcure.data.simulate_paper import Setting, simulate_setting
from jaxcure.kernels import SE, WN
from jaxcure.numerics.precision import in_float64
from jaxcure.report.figures.canvas import AMBER, BLUE, GREY, INK, ORANGE, band, dots

DATA_SETS = {
    "uniform": Setting(level=0.25),
    "sub-gaussian": Setting(cause="sub-gaussian", level=0.25, frequency=0.25),
}
PANELS = [
    ("(a) Uniform x, additive noise", "uniform", "x", "y", 0.4),
    ("(b) Sub-Gaussian x, non-additive noise", "sub-gaussian", "x", "y", 0.3),
    ("(c) As (a), with y hidden instead", "uniform", "y", "x", 0.64),
]
"""A title, the data set, its hidden and its seen column, and the seen value to condition on."""

GRID = np.linspace(0, 1, 400)
_SETTINGS = cure.PRESETS["paper-simulation"]
_HEIGHT = 0.2  # of each density that is drawn


@jax.jit
def posterior_sample(start: cure.Latent, seen: jax.Array, sweeps: int) -> cure.Latent:
    """The state of one chain after `sweeps`, or its mirror image if that is nearer to the start."""
    mask = jnp.ones_like(seen)

    def step(count: int, state: cure.Latent) -> cure.Latent:
        key = jax.random.fold_in(jax.random.key(0), count)
        return cure.cycle(key, _SETTINGS.prior, state, seen, mask)

    state = jax.lax.fori_loop(0, sweeps // SWEEPS_PER_CYCLE, step, start)
    return state._replace(x=mirror_aligned(state.x, start.x, mask))


@jax.jit
def inverse_density(state: cure.Latent, seen: jax.Array, value: float) -> jax.Array:
    """Eq. 5 on `GRID`, given that the seen column equals `value`."""
    model = model_of(_SETTINGS.prior)
    data, test = (
        model.curves.moments(state.x, seen, jnp.ones_like(seen)),
        (GRID[None], jnp.array([value])),
    )
    return jnp.exp(inverse_log_density(model, state.theta, data, *test))[0]


def truth_of(table: pd.DataFrame, hidden: str, seen: str) -> tuple[cure.Latent, np.ndarray]:
    """(x*, θ*) and y*, without the isolated points."""
    x, y = (standardise(table[name].to_numpy()) for name in (hidden, seen))
    kept = cure.not_isolated(x, y, _SETTINGS.trim)
    x, y = cure.rescale(x[kept])[0], cure.rescale(y[kept])[0]
    return cure.Latent(x, cure.fit_theta(_SETTINGS.prior, x, y)), y


def draw_inverse(ax: Axes, state: cure.Latent, seen: np.ndarray, value: float, name: str) -> None:
    density = inverse_density(state, seen, value)
    ax.axhline(value, color=AMBER, linewidth=1)
    band(ax, GRID, value, value + _HEIGHT * density / density.max(), BLUE, 0.5, label=name)


def figure_1(table: pd.DataFrame) -> Figure:
    figure = Figure((6, 3.2))
    ax = figure.add_subplot(xlabel="x", ylabel="y")
    truth, y = truth_of(table, "x", "y")
    lengthscale, scale, noise = map(float, truth.theta)
    kernel = gp.OnHost(SE(lengthscale=lengthscale, scale=scale) + WN(scale=noise))
    posterior = gp.condition(kernel, truth.x, y)
    dots(ax, truth.x, y, color=GREY, label="Data")
    ax.plot(GRID, posterior.mean(GRID), color=INK, linewidth=1, label="Posterior mean")
    at, steps = np.array([0.15, 0.4, 0.88]), np.linspace(-3.5, 3.5, 100)
    width = _HEIGHT / 2 * norm.pdf(steps) / norm.pdf(0)
    for x, mean, variance in zip(at, *posterior.marginals(at), strict=True):
        shape = ax.fill_betweenx(mean + np.sqrt(variance) * steps, x, x + width, alpha=0.5)
        shape.set(color=GREEN, linewidth=0)
    shape.set_label("p(y | x) at three x")
    draw_inverse(ax, truth, y, 0.4, "p(x | y) at one y")
    ax.legend(loc="upper left")
    return figure


def figure_2(tables: dict[str, pd.DataFrame], sweeps: int) -> Figure:
    figure = Figure((9, 3.3))
    for ax, (title, name, hidden, seen, value) in zip(figure.subplots(1, 3), PANELS, strict=True):
        truth, y = truth_of(tables[name], hidden, seen)
        sample = posterior_sample(truth, y, sweeps)
        dots(ax, truth.x, y, color=GREY, label="Data")
        dots(ax, np.asarray(sample.x), y, color=ORANGE, label="One sample of the hidden column")
        draw_inverse(ax, sample, y, value, "Its density at one seen value, given that sample")
        ax.set(title=title, xlabel=f"{hidden}, hidden", ylabel=f"{seen}, seen")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@in_float64
def reproduce(study: Study) -> None:
    folder, tables = study.folder / "pairs", {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, setting in DATA_SETS.items():
        x, y = simulate_setting(np.random.default_rng(0), setting)
        tables[name] = pd.DataFrame({"x": x, "y": y})
        tables[name].to_csv(folder / f"{name}.csv", index=False)
    changes = {"data.files": folder / "*.csv"} | (QUICK_CURE if study.quick else {})
    run = study.run("papers/inverse-regression", "cure", changes)

    study.save(figure_1(tables["uniform"]), "cure-figure-1")
    study.save(figure_2(tables, run.manifest.variants[0].settings["sweeps"]), "cure-figure-2")
    rows = []
    for entry, record in run.records():
        found = record.result["evidence"][0]["details"]
        losses = [found["d_x_given_y"], found["d_y_given_x"]]
        spread = [f"{np.mean(d):.3f} ± {np.std(d, ddof=1):.3f}" for d in losses]
        rows.append([Path(entry.name).stem, *spread, record.result["direction"]])
    print_table(["Cause", "D, x hidden", "D, y hidden", "Verdict"], rows)


if __name__ == "__main__":
    conduct("inverse-regression", reproduce, study_parser(__doc__))
