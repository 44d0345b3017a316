"""jaxcure's model of a table, as scikit-learn estimators. They need `jaxcure[sklearn]`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from jaxcure.statistician.inputs.observations import FEWEST_ROWS, observe
from jaxcure.statistician.settings import check_settings
from jaxcure.statistician.tables.model import TableModel

__all__ = ["Classifier", "Regressor"]


class _Estimator(BaseEstimator):
    """A DataFrame may hold text, dates and gaps. After `fit`, `model_` is the `Model`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _inputs(self, x: Any, reset: bool) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        if isinstance(x, pd.DataFrame):
            table = validate_data(self, x, reset=reset, skip_check_array=True).reset_index(
                drop=True
            )
        else:
            fewest = FEWEST_ROWS if reset else 1
            table = validate_data(
                self, x, reset=reset, ensure_all_finite="allow-nan", ensure_min_samples=fewest
            )
        names = getattr(
            self, "feature_names_in_", [f"x{i + 1}" for i in range(self.n_features_in_)]
        )
        return pd.DataFrame(table).set_axis(names, axis=1)

    def _target(self, y: Any, dtype: Any) -> pd.Series:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        values = column_or_1d(
            check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True
        )
        return pd.Series(values, name=getattr(y, "name", None))

    def _fit(self, x: pd.DataFrame, y: pd.Series, **fixed: Any) -> Self:
        options = self.get_params()
        settings = check_settings(seed=options.pop("random_state"), **options | fixed)
        data = replace(observe(x, y), is_table=True)
        settings.check(data)
        self.model_ = TableModel.of(data, settings)
        return self


class Regressor(RegressorMixin, _Estimator):
    """Predicts the mean of an amount, a count or a share. The parameters are those of `explain`."""

    def __init__(
        self,
        *,
        effort: str = "normal",
        outcome: str = "auto",
        bounds: Any = None,
        shape: Any = None,
        keep: Any = (),
        random_state: int | None = 0,
    ) -> None:
        self.effort, self.outcome, self.bounds = effort, outcome, bounds
        self.shape, self.keep, self.random_state = shape, keep, random_state

    def fit(self, X: Any, y: Any) -> Self:
        x, target = self._inputs(X, reset=True), self._target(y, float)
        if self.outcome == "class":
            raise ValueError("for classes, use Classifier")
        is_two_valued = self.outcome == "auto" and self.bounds is None and target.nunique() == 2
        return self._fit(
            x, target, **{"bounds": (target.min(), target.max())} if is_two_valued else {}
        )

    def predict(self, X: Any) -> np.ndarray:
        x = self._inputs(X, reset=False)
        return self.model_.predict(x)["mean"].to_numpy(copy=True)


class Classifier(ClassifierMixin, _Estimator):
    """Predicts calibrated class probabilities. The parameters are those of `explain`."""

    def __init__(
        self,
        *,
        effort: str = "normal",
        shape: Any = None,
        keep: Any = (),
        random_state: int | None = 0,
    ) -> None:
        self.effort, self.shape, self.keep, self.random_state = effort, shape, keep, random_state

    def fit(self, X: Any, y: Any) -> Self:
        x, target = self._inputs(X, reset=True), self._target(y, None)
        check_classification_targets(target)
        self.classes_, codes = np.unique(target.to_numpy(), return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("a classifier needs more than one class")
        labels = pd.Categorical.from_codes(codes, self.classes_.tolist())
        return self._fit(x, pd.Series(labels, name=target.name), outcome="class")

    def predict_proba(self, X: Any) -> np.ndarray:
        x = self._inputs(X, reset=False)
        return self.model_.probabilities(x).to_numpy(copy=True)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
