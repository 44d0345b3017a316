"""The 13 series of Lloyd et al. (AAAI 2014) and their 26 published fits."""

import json
import math
from pathlib import Path
from typing import Any

import pandas as pd

from jaxcure.kernels import CP, CW, SE, WN, C, Kernel, Lin, Per, Product, Sum

VARIANTS = {"interpretability": "ABCD-int", "accuracy": "ABCD-acc"}
_KINDS = {"WN": WN, "C": C, "LIN": Lin, "SE": SE, "PER": Per, "CP": CP, "CW": CW}


def read_series(data: Path) -> dict[str, pd.DataFrame]:
    return {path.stem: pd.read_csv(path) for path in sorted((data / "series").glob("*.csv"))}


def read_fits(data: Path) -> dict[str, dict[str, Any]]:
    """By "series/variant": the published `nll` and `bic`, and the `kernel` in our language."""
    fits = json.loads((data / "series/reference/kernels.json").read_text())
    return {name: fit | {"kernel": _kernel(fit["kernel"])} for name, fit in fits.items()}


def _kernel(node: dict[str, Any]) -> Kernel:
    operands = [_kernel(operand) for operand in node.get("operands", [])]
    if node["type"] in "+*":
        return (Sum if node["type"] == "+" else Product).of(operands)
    values = {
        name.replace("sf", "scale"): value if name == "location" else math.exp(value)
        for name, value in node.items()
        if name not in ("type", "operands")
    }
    return _KINDS[node["type"]](*operands, **values)
