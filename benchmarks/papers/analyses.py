"""The talk's worked examples: airline passengers and solar irradiance, component by component."""

from math import ceil

from matplotlib.figure import Figure

from benchmarks.common import print_table
from benchmarks.papers.study import Study, conduct, study_parser
from jaxcure.report import figures
from jaxcure.statistician.model import Model

SERIES = {"01-airline": "Passengers, thousands", "02-solar": "Irradiance, W/m²"}
_COLUMNS = 2


def draw(model: Model, y_name: str) -> Figure:
    """The fit, each component that varies, and what they leave to the noise."""
    shown = [n for n, part in enumerate(model.components) if part.kind != "noise" and part.inputs]
    rows = ceil((len(shown) + 1) / _COLUMNS)
    figure = Figure((9, 2.6 + 1.7 * rows))
    grid = figure.add_gridspec(1 + rows, _COLUMNS, height_ratios=[1.7, *[1] * rows])
    figures.plot_fit(model, figure.add_subplot(grid[0, :])).set(xlabel="", ylabel=y_name)
    for cell, number in enumerate(shown, _COLUMNS):
        ax = figure.add_subplot(grid[cell])
        title = f"{number + 1}. {model.components[number].kernel.structure}"
        figures.plot_component(model, number, ax).set(title=title, xlabel="", ylabel="")
    last = figure.add_subplot(grid[-1, len(shown) % _COLUMNS :])
    figures.plot_residuals(model, len(model.components) - 1, last)
    last.set(title="Residuals, and the noise's 95% band", xlabel="", ylabel="")
    return figure


def reproduce(study: Study) -> None:
    files = [str(study.data / f"series/{name}.csv") for name in SERIES]
    changes = {"data.files": files} | ({"settings.effort": "quick"} if study.quick else {})
    models = study.models(study.run("papers/analyses", "searches", changes))
    for (name, y_name), model in zip(SERIES.items(), models, strict=True):
        study.save(draw(model, y_name), f"talk-{name.partition('-')[2]}")
        print(f"{name}: BIC {model.bic:.1f}, {model.kernel:.4g}")
        rows = [[n, part.kernel.structure, part.text] for n, part in enumerate(model.components, 1)]
        print_table(["", "Kernel", "Description"], rows)


if __name__ == "__main__":
    conduct("analyses", reproduce, study_parser(__doc__, needs_data=True))
