import numpy as np
import pandas as pd
import pytest

import jaxcure


@pytest.fixture(scope="session")
def sales():
    """Five years of month ends: a rising line, a yearly cycle and noise of 1."""
    months = np.arange(60)
    noise = np.random.default_rng(0).normal(size=60)
    values = 0.5 * months + 6 * np.sin(2 * np.pi * months / 12) + noise - 10
    return pd.Series(
        values, pd.date_range("2015-01-31", periods=60, freq="ME", name="month"), name="sales"
    )


@pytest.fixture(scope="session")
def model(sales):
    return jaxcure.explain(sales, effort="quick")
