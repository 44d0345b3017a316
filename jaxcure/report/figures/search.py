"""How the search went."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from jaxcure.report.figures import canvas as draw
from jaxcure.statistician.model import Model


def plot_search(model: Model, ax: Axes | None = None) -> Axes:
    """The BIC of the best candidate in each round."""
    ax, scores = draw.canvas(ax), [each.bic for each in model.rounds]
    ax.plot(range(1, len(scores) + 1), scores, "o-", color=draw.BLUE)
    reach = max(10, max(scores) - min(scores))  # smaller differences mean little
    ax.set_ylim(min(scores) - 0.07 * reach, min(scores) + 1.07 * reach)
    ax.xaxis.set(label_text="Round", major_locator=MaxNLocator(integer=True, min_n_ticks=1))
    draw.label_numbers(ax, "BIC (lower is better)")
    return ax
