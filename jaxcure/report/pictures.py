"""A figure function drawn into an image that a page can hold."""

import base64
import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from jaxcure.report import figures

SIZES = {
    "small": (3.2, 2.4),
    "wide": (9.6, 3.5),
    "half": (4.7, 2.9),
    "square": (4.7, 4.0),
    "large": (7.5, 6.2),
}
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
_ROOM = 1_600_000
"""In bytes. What a page must still show after this keeps it under 3 MB."""
_COLOURS = 64
_LONG_TAIL = re.compile(rb"(?<=\.\d\d)\d+|\s+(?=[A-Za-z])")
_drawing = threading.Lock()
"""Matplotlib's settings are global."""


class Picture(NamedTuple):
    uri: str
    width: int
    height: int


class Album:
    """The pictures of one page. It keeps count, so that the page can stop before it grows large."""

    def __init__(self) -> None:
        self._bytes = 0

    @property
    def has_room(self) -> bool:
        return self._bytes < _ROOM

    def add(self, name: str, *arguments: Any, **options: Any) -> Picture:
        """Draw `figures.plot_NAME`."""
        drawn = _picture(getattr(figures, f"plot_{name}"), *arguments, **options)
        self._bytes += len(drawn.uri)
        return drawn


def _picture(draw: Callable[..., Any], *arguments: Any, size: str, **options: Any) -> Picture:
    """An SVG. The caller's backend is not used, and their settings are back in place afterwards."""
    image = io.BytesIO()
    with _drawing, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(SIZES[size], layout="constrained")
        draw(*arguments, ax=figure.add_subplot(), **options)
        figure.savefig(image, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    uri = "data:image/svg+xml;base64," + base64.b64encode(_compact(image.getvalue())).decode()
    width, height = (round(96 * inches) for inches in SIZES[size])
    return Picture(uri, width, height)


def _compact(svg: bytes) -> bytes:
    """Shorter coordinates, and a palette for the bitmaps of point clouds: a third of the size."""
    svg = re.sub(rb'(?<= d=")[^"]*', lambda path: _LONG_TAIL.sub(b"", path[0]), svg)
    return re.sub(rb'(?<=href="data:image/png;base64,)[^"]*', _with_palette, svg)


def _with_palette(png: re.Match[bytes]) -> bytes:
    smaller = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png[0]))).quantize(_COLOURS).save(smaller, "png")
    return base64.b64encode(smaller.getvalue())
