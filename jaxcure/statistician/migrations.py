"""Bringing a stored model of an earlier format up to date."""

import math
from typing import Any

import numpy as np

from jaxcure.gp import OnHost
from jaxcure.gp.dense import DensePosterior
from jaxcure.gp.outcomes import LINKS
from jaxcure.kernels import parse
from jaxcure.kernels.units import amplify


def migrated(model: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 2:
        model["predictors"] = []
    if version < 3:
        _to_version_3(model)
    return model


def _to_version_3(model: dict[str, Any]) -> None:
    settings, x, y = model["settings"], np.transpose(model["x"]), np.array(model["y"])
    # A missing number was marked by a `fill` that no known value had.
    marks = [axis["fill"] if axis.get("fill_is_unique") else np.nan for axis in model["axes"]]
    model["missing"] = np.argwhere(x == marks).tolist()
    if not settings["search"]:  # the fitted kernel has the form of the given one
        model["start"] = model["members"][0]["kernel"]
    if settings["preset"] != "paper":
        settings["outcome"] = "amount"

    # Its own models go on predicting, in place of a forecaster.
    model["ensemble"] = model.pop("predictors") or model["members"]
    is_fitted = x[:, 0] < (model["jump"][0] if model["jump"] else np.inf)
    is_fitted[model["outlier_rows"]] = False
    for member in model["ensemble"]:
        if member.get("is_everyday"):
            _fold_in_robustness(member, x[is_fitted], y[is_fitted])


def _fold_in_robustness(member: dict[str, Any], x: np.ndarray, y: np.ndarray) -> None:
    """These capped the pull of far rows, and had a spread of their own. Both become plain data."""
    kernel, link, rows = parse(member["kernel"]), LINKS[member["transform"]], len(y)
    z = link.apply(y) - member["mean"]
    errors, spread = DensePosterior.of(OnHost(kernel), x, z).left_out_errors()
    capped = z - errors + errors.clip(-1.7 * spread, 1.7 * spread)
    widening = (1 + 7 * max(0, 1 / rows - 1 / 45)) * math.sqrt((rows - 1) / (rows + 1))
    member["y"] = link.invert(capped + member["mean"]).tolist()
    member["kernel"] = str(amplify(kernel, widening).freeze())
