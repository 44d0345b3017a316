"""What the report of a table shows."""

from typing import Any

from jaxcure.report.figures.grids import is_mappable
from jaxcure.statistician.model import Model

MOST_DRAWN_INPUTS = 10
MOST_MAPS = 4


def table_parts(model: Model, level: float) -> dict[str, Any]:
    view, axes = model.view, model.data.axes
    described = {
        column for each in model.components if each.kind != "noise" for column in each.inputs
    }
    used = [column for column in view.importance if column in described]
    partners: dict[int, str] = {}
    for first, second in view.interactions:
        partners.setdefault(first, axes[second].name)
        partners.setdefault(second, axes[first].name)
    return {
        "view": view,
        "scores": view.scores(),
        "used": used,
        "drawn": used[:MOST_DRAWN_INPUTS],
        "interactions": [pair for pair in view.interactions if is_mappable(model.data, pair)][
            :MOST_MAPS
        ],
        "partners": partners,
        "coefficients": _coefficients(model, used, level),
    }


def _coefficients(model: Model, used: list[int], level: float) -> list[tuple[str, Any]]:
    """Of the inputs whose whole effect is a straight line. An intercept needs all to be."""
    bent = {column for each in model.components if each.kind != "trend" for column in each.inputs}
    bent |= {
        column
        for each in model.components
        if len(each.kernel.children) > 1
        for column in each.inputs
    }
    straight = [model.data.axes[column].name for column in used if column not in bent]
    if (
        not straight
        or len(model.classes) > 2
        or not model.family.has_outliers + bool(model.classes)
    ):
        return []
    table = model.coefficients(level)
    return list((table if len(straight) == len(used) else table.loc[straight]).iterrows())
