import numpy as np
import pandas as pd
import pytest

import jaxcure
from jaxcure.report import render_report
from tests.report import models
from tests.report.models import AWKWARD


@pytest.fixture(scope="session")
def columns():
    rng = np.random.default_rng(0)
    cause = rng.uniform(-1, 1, 200)
    effect = cause**3 + 0.1 * rng.uniform(-1, 1, 200)
    return pd.DataFrame({AWKWARD: cause, "effect": effect, "noise": rng.standard_normal(200)})


@pytest.fixture(scope="session")
def results(columns):
    """One of each kind, all with an awkward column name."""
    return {
        "series": models.monthly(AWKWARD),
        "table": models.table(AWKWARD),
        "classes": jaxcure.explain(
            columns[[AWKWARD, "noise"]], np.where(columns["effect"] > 0.1, AWKWARD, "low")
        ),
        "cause": jaxcure.cause(columns[AWKWARD], columns["effect"]),
        "pairs": jaxcure.cause_all_pairs(columns, "reci"),
    }


@pytest.fixture(scope="session")
def pages(results):
    made = {name: render_report(result, source="<i>.csv") for name, result in results.items()}
    return made | {"forecast": render_report(results["series"], horizon="6 months", level=0.8)}
