"""A figure function drawn into an image that a page can hold."""

import base64
import io
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

SIZES = {"wide": (9.6, 3.5), "half": (4.7, 2.9), "square": (4.7, 4.0), "large": (7.5, 6.2)}
"""In inches. A phone shows "half" and "square" at about their own size."""

_INK = "#333a42"
_STYLE = {
    "font.size": 10.5,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK),
    "axes.edgecolor": "#9aa3ad",
    "axes.spines.top": False,
    "axes.spines.right": False,
    # Text stays text, so the browser's fonts supply any script.
    "svg.fonttype": "none",
    "svg.hashsalt": "jaxcure",
}
_drawing = threading.Lock()
"""Matplotlib's settings are global."""


class Picture(NamedTuple):
    uri: str
    width: int
    height: int


def picture(draw: Callable[..., Any], *arguments: Any, size: str, **options: Any) -> Picture:
    """An SVG. The caller's backend is not used, and their settings are back in place afterwards."""
    image = io.BytesIO()
    with _drawing, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(SIZES[size], layout="constrained")
        draw(*arguments, ax=figure.add_subplot(), **options)
        figure.savefig(image, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    uri = "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
    width, height = (round(96 * inches) for inches in SIZES[size])
    return Picture(uri, width, height)
