"""The talk's Occam's razor: the evidence for polynomials of degree 0 to 7, given a parabola."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import softmax

from benchmarks.common import print_table
from benchmarks.papers.study import Study, conduct, study_parser
from jaxcure import gp
from jaxcure.kernels import WN, C, Kernel, Lin, Product, Sum
from jaxcure.numerics.precision import in_float64
from jaxcure.report.figures import plot_fit
from jaxcure.report.figures.canvas import BLUE
from jaxcure.statistician.model import Model

DEGREES, POINTS, NOISE = 8, 8, 0.8


def polynomial(degree: int) -> Kernel:
    """a₀ + a₁x + ... with standard normal coefficients, and noise of unknown size."""
    line = Lin(location=0.0).freeze("location", "scale")
    powers = [Product.of([line] * power) for power in range(1, degree + 1)]
    return Sum.of([C().freeze("scale"), *powers, WN()])


@in_float64
def log_evidence(model: Model) -> float:
    return float(gp.log_evidence(model.kernel, model.data.x, model.data.y))


def draw(models: list[Model], shares: np.ndarray) -> Figure:
    figure = Figure((9, 3.4))
    fits, evidence = figure.subfigures(1, 2, width_ratios=[2.6, 1])
    axes = fits.subplots(2, DEGREES // 2, sharex=True, sharey=True)
    for degree, (ax, model) in enumerate(zip(axes.flat, models, strict=False)):
        plot_fit(model, ax).get_legend().remove()
        ax.set(title=f"Degree {degree}", xlabel="", ylabel="", ylim=(-6, 12))
    ax = evidence.add_subplot(xlabel="Degree", ylabel="Share of the evidence", ylim=(0, 1))
    ax.bar([str(degree) for degree in range(len(shares))], shares, color=BLUE)
    return figure


def reproduce(study: Study) -> None:
    x, path = np.linspace(-2, 2, POINTS), study.folder / "points.csv"
    y = x**2 + x / 2 - 1 + np.random.default_rng(0).normal(0, NOISE, POINTS)
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"x": x, "y": y}).to_csv(path, index=False)
    kernels = [str(polynomial(degree)) for degree in range(4 if study.quick else DEGREES)]
    run = study.run("papers/occams-razor", "fits", {"data.files": path, "sweep.kernel": kernels})
    models = study.models(run)
    logs = np.array([log_evidence(model) for model in models])
    study.save(draw(models, softmax(logs)), "talk-occams-razor")
    errors = [np.sqrt(np.mean((model.predict(x)["mean"] - y) ** 2)) for model in models]
    print_table(
        ["Degree", *map(str, range(len(models)))],
        [
            ["Log evidence", *(f"{value:.1f}" for value in logs)],
            ["RMS error on the points", *(f"{value:.2f}" for value in errors)],
        ],
    )


if __name__ == "__main__":
    conduct("occams-razor", reproduce, study_parser(__doc__))
