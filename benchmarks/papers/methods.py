"""How each causal method is named and drawn."""

from typing import Any

from jaxcure.report.figures.canvas import AMBER, BLUE, INK, ORANGE, SKY

GREEN, PURPLE = "#009e73", "#cc79a7"  # the rest of the reports' palette

LINES: dict[str, dict[str, Any]] = {
    "cure": {"label": "CURE", "color": ORANGE, "linewidth": 2.4, "zorder": 4},
    "auto": {"label": "jaxcure's default", "color": INK, "linewidth": 1.6, "zorder": 3},
    "igci": {"label": "IGCI", "color": GREEN, "linewidth": 1.2},
    "anm": {"label": "ANM", "color": BLUE, "linewidth": 1.2},
    "gpi": {"label": "GPI", "color": AMBER, "linewidth": 1.2},
    "pnl": {"label": "PNL", "color": PURPLE, "linewidth": 1.2},
    "lingam": {"label": "LiNGAM", "color": SKY, "linewidth": 1.2},
}
