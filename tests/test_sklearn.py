import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from jaxcure.sklearn import Classifier, Regressor


@pytest.mark.parametrize("kind", [Regressor, Classifier])
def test_scikit_learns_own_checks_pass(kind):
    results = check_estimator(kind(effort="quick"), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 40


def test_pipelines_cross_validation_and_columns_of_text():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.normal(size=120), "shop": rng.choice(["p", "q"], 120)})
    y = x["a"] ** 2 + (x["shop"] == "p") + rng.normal(0, 0.1, 120)
    assert cross_val_score(Regressor(effort="quick"), x, y, cv=3).min() > 0.9
    pipeline = make_pipeline(StandardScaler(), Classifier(effort="quick"))
    assert (
        cross_val_score(pipeline, x[["a"]], np.where(x["a"].abs() > 1, "far", "near"), cv=3).min()
        > 0.9
    )
