"""Write the 13 series, with their test rows marked, from a clone of gpss-research."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

FILES = {
    "01-airline": "01-airline",
    "02-solar": "02-solar",
    "03-mauna": "03-mauna2003",
    "04-wheat": "beveridge-wheat-price-index-1500",
    "05-temperature": "daily-minimum-temperatures-in-me",
    "06-internet": "internet-traffic-data-in-bits-fr-2",
    "07-call-centre": "monthly-average-daily-calls-to-d",
    "08-radio": "monthly-critical-radio-frequenci",
    "09-gas-production": "monthly-production-of-gas-in-aus",
    "10-sulphuric": "monthly-production-of-sulphuric-",
    "11-unemployment": "monthly-us-male-1619-years-unemp",
    "12-births": "number-of-daily-births-in-quebec",
    "13-wages": "real-daily-wages-in-pounds-engla",
}


def series_of(path: Path) -> pd.DataFrame:
    """From a file of the interpolation split. Extrapolation is tested on the last tenth of x."""
    parts = loadmat(path, squeeze_me=True)
    x, y = (np.r_[parts[name], parts[f"{name}test"]].astype(float) for name in "Xy")
    marks = {
        "extrap_test": x > x.min() + 0.9 * np.ptp(x),
        "interp_test": np.arange(len(x)) >= len(parts["X"]),
    }
    table = pd.DataFrame({"x": x, "y": y}).join(pd.DataFrame(marks).astype(int))
    return table.sort_values("x", kind="stable")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("data", type=Path, help="the data folder, to which series/ is added")
    options = parser.parse_args()
    (options.data / "series").mkdir(parents=True, exist_ok=True)
    for name, file in FILES.items():
        table = series_of(options.clone / f"data/tsdlr_5050/{file}.mat")
        table.to_csv(options.data / f"series/{name}.csv", index=False)
