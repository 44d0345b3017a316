"""The talk's gallery: draws from the prior of each atom, and of sums, products and changes."""

import numpy as np
from matplotlib.figure import Figure

from benchmarks.papers.study import Study, conduct, study_parser
from jaxcure.gp import OnHost
from jaxcure.gp.dense import square_root
from jaxcure.kernels import CP, CW, SE, WN, C, Kernel, Lin, Per
from jaxcure.report.figures.canvas import BLUE, ORANGE

_CYCLE, _LINE, _SMOOTH = Per(period=1.5), Lin(location=0.0, scale=0.5), SE(lengthscale=1.0)
_SLOW = SE(lengthscale=3.0)
GALLERY: dict[str, Kernel] = {
    "smooth": _SMOOTH,
    "periodic": _CYCLE,
    "linear": _LINE,
    "constant": C(),
    "uncorrelated noise": WN(),
    "quadratic": _LINE * Lin(location=7.0),
    "approximately periodic": _SLOW * _CYCLE,
    "growing amplitude": _CYCLE * _LINE,
    "growing noise": WN() * _LINE,
    "smooth, and fanning out": _SMOOTH * _LINE,
    "periodic about a line": _LINE + _CYCLE,
    "periodic about a trend": SE(lengthscale=3.0, scale=3.0) + _CYCLE,
    "smooth, with noise": _SMOOTH + WN(scale=0.15),
    "smooth, then periodic": CP(_SLOW, _CYCLE, location=4.0, steepness=4.0),
    "periodic, with a pause": CW(_CYCLE, C(), location=4.0, steepness=8.0, width=3.0),
}


def reproduce(study: Study) -> None:
    """Nothing is fitted here, so there is no run to resume."""
    x, rng = np.linspace(0, 8, 40 if study.quick else 240), np.random.default_rng(0)
    figure = Figure((9, 4.4))
    for ax, (words, kernel) in zip(figure.subplots(3, 5).flat, GALLERY.items(), strict=True):
        draws = square_root(OnHost(kernel).gram(x)) @ rng.standard_normal((len(x), 2))
        ax.set_prop_cycle(color=[BLUE, ORANGE])
        ax.plot(x, draws, linewidth=1)
        ax.set(title=f"{kernel.structure}\n{words}", xticks=[], yticks=[])
        ax.margins(y=0.15)
    study.save(figure, "talk-kernels")


if __name__ == "__main__":
    conduct("kernel-gallery", reproduce, study_parser(__doc__))
