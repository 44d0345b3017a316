import math

import numpy as np
import pytest

from benchmarks.published_kernels import read_fits, read_series
from jaxcure.gp.inference.innovations import innovations
from jaxcure.kernels import parameter_count


def test_all_published_likelihoods_and_bics(data_folder):
    series, fits = read_series(data_folder), read_fits(data_folder)
    assert len(fits) == 26
    for name, fit in fits.items():
        table = series[name.split("/")[0]]
        x, y = table[["x"]].to_numpy(), table["y"].to_numpy()
        nll = innovations(fit["kernel"], x, y, np.zeros(len(y))).nll.sum()
        assert nll == pytest.approx(fit["nll"], abs=0.05), name
        bic = 2 * nll + parameter_count(fit["kernel"]) * math.log(len(y))
        assert bic == pytest.approx(fit["bic"], abs=0.1), name
