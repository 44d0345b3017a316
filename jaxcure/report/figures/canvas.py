"""What the figures share: colours, and axes in the user's own terms."""

import textwrap
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.legend import Legend
from scipy.special import ndtri

from jaxcure.statistician.inputs.axes import AnyAxis, Categories, Dates

# From Okabe and Ito's palette for colour-blind readers.
BLUE, ORANGE, SKY, AMBER = "#0072b2", "#d55e00", "#56b4e9", "#e69f00"
INK, GREY = "#22272e", "#8b949e"
PALETTE = BLUE, ORANGE, "#009e73", "#cc79a7", AMBER, SKY

MOST_POINTS = 3000
_MOST_VECTOR_POINTS = 200
_MOST_NAMED_TICKS = 14
_DRAWABLE_DAYS = dates.date2num(np.array(["0001-01-02", "9999-12-30"], "datetime64[D]"))
# For ticks that are years, months, days, hours, minutes and seconds apart.
_DATE_FORMATS: dict[str, Any] = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%Y", "%d %b %Y", "%d %b %Y %H:%M"],
}


def canvas(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def literal(text: object, width: int = 36, lines: int = 2) -> str:
    """A user's text as a label: wrapped, cut short if need be, and never read as mathematics."""
    printable = "".join(c if c.isprintable() else " " for c in str(text)[: 4 * width * lines])
    wrapped = textwrap.wrap(printable, width)
    cut = "…" if len(wrapped) > lines else ""
    return ("\n".join(wrapped[:lines]) + cut).replace("$", r"\$")


def is_narrow(ax: Axes) -> bool:
    return ax.bbox.width / ax.figure.dpi < 5


def places(axis: AnyAxis, numbers: np.ndarray) -> np.ndarray:
    """Encoded inputs as matplotlib's coordinates. Dates show their local time."""
    if isinstance(axis, Dates):
        return dates.date2num(axis.decode(numbers).tz_localize(None).to_numpy())
    return numbers


def label_input(ax: Axes, axis: AnyAxis, side: str = "x") -> None:
    """Name a side of `ax` after an input, and tick it in that input's terms."""
    if isinstance(axis, Categories):
        ruler = _named_side(ax, axis.name, side)
        codes = np.arange(-1 if min(ruler.get_data_interval()) < -0.6 else 0, len(axis.levels))
        codes = codes[:: -(-len(codes) // _MOST_NAMED_TICKS)]
        names = [literal(name, 14, 1) for name in axis.decode(codes)]
        is_crowded = side == "x" and len(names) * max(map(len, names)) > 40
        slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if is_crowded else {}
        ruler.set_ticks(codes, names, **slant)
    else:
        (label_dates if isinstance(axis, Dates) else label_numbers)(ax, axis.name, side)


def label_dates(ax: Axes, name: str, side: str = "y") -> None:
    ruler = _named_side(ax, name, side)
    locator = dates.AutoDateLocator(minticks=3, maxticks=7 if is_narrow(ax) else 11)
    ruler.axis_date()
    ends = np.clip(getattr(ax, f"get_{side}lim")(), *_DRAWABLE_DAYS)
    if set(ends) & set(_DRAWABLE_DAYS):
        ax.set(**{f"{side}lim": ends})
    formatter = dates.ConciseDateFormatter(locator, **_DATE_FORMATS)
    ruler.set(major_locator=locator, major_formatter=formatter)


def label_numbers(ax: Axes, name: str, side: str = "y") -> None:
    formatter = ticker.ScalarFormatter(False)
    formatter.set_powerlimits((-5, 7))
    locator = ticker.MaxNLocator(6 if side == "y" or is_narrow(ax) else 10, steps=[1, 2, 5, 10])
    _named_side(ax, name, side).set(major_formatter=formatter, major_locator=locator)


def _named_side(ax: Axes, name: str, side: str) -> Axis:
    ruler = ax.xaxis if side == "x" else ax.yaxis
    ruler.set_label_text(literal(name, 52 if side == "x" else 32))
    return ruler


def dots(ax: Axes, x: np.ndarray, y: np.ndarray, **style: Any) -> None:
    """A scatter whose weight, on the page and in the file, does not grow with the data."""
    count = len(x)
    if count > MOST_POINTS:
        sample = np.random.default_rng(0).choice(count, MOST_POINTS, replace=False)
        kept = np.r_[sample, y.argmin(), y.argmax()]
        x, y = x[kept], y[kept]
    size = np.interp(np.log(count + 1), np.log([30, 300, 3000]), [4.5, 2.8, 1.6])
    usual: dict[str, Any] = {
        "color": INK,
        "markersize": size,
        "alpha": 0.8 if count < 600 else 0.55,
    }
    ax.plot(x, y, "o", markeredgewidth=0, rasterized=count > _MOST_VECTOR_POINTS, **usual | style)


def band(
    ax: Axes,
    x: np.ndarray,
    low: Any,
    high: Any,
    color: str = BLUE,
    alpha: float = 0.22,
    **style: Any,
) -> None:
    ax.fill_between(x, low, high, color=color, linewidth=0, alpha=alpha, **style)


def baseline(ax: Axes, y: float = 0.0) -> None:
    ax.axhline(y, color=GREY, linewidth=0.8, zorder=1)


def legend(ax: Axes) -> Legend:
    """Above the axes, where it hides nothing."""
    return ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4 if is_narrow(ax) else 6,
        frameon=False,
        fontsize="small",
        borderaxespad=0.1,
        borderpad=0.1,
        columnspacing=1.0,
        handlelength=1.3,
        handletextpad=0.5,
    )


def half_width(level: float) -> float:
    """Of a normal interval, in standard deviations."""
    return float(ndtri((1 + level) / 2))
