"""From a table to a matrix, with everything learnt from the training rows alone."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

_SCALERS = {
    "standard": StandardScaler,
    "range": lambda: MinMaxScaler((-1, 1)),
    "none": lambda: "passthrough",
}


class _Encoder(TransformerMixin, BaseEstimator):
    """The numeric columns, and then a column of 0s and 1s for each level seen in training.

    scikit-learn's OneHotEncoder would make a missing value a level of its own, and on these
    small tables its checks take longer than ROGER's search.
    """

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.numeric_ = X.select_dtypes(["number", "bool"]).columns
        self.nominal_ = X.columns.drop(self.numeric_)
        self.levels_ = [
            (column, level)
            for column, cells in enumerate(self._nominal_cells(X).T)
            for level in sorted(set(cells) - {None})
        ]
        return self

    def transform(self, X: pd.DataFrame) -> NDArray:
        columns, levels = np.array(self.levels_, dtype=object).reshape(-1, 2).T
        one_hot = self._nominal_cells(X)[:, columns.astype(int)] == levels
        return np.hstack([X[self.numeric_].to_numpy(float, na_value=np.nan), one_hot])

    def get_feature_names_out(self, input_features: object = None) -> NDArray:
        dummies = [f"{self.nominal_[column]}_{level}" for column, level in self.levels_]
        return np.array([*self.numeric_, *dummies], dtype=object)

    def _nominal_cells(self, X: pd.DataFrame) -> NDArray:
        cells = X[self.nominal_].to_numpy(object, copy=True)
        cells[pd.isna(cells)] = None
        return cells


def preparation(scaling: str = "standard") -> Pipeline:
    """An unfitted pipeline for a DataFrame.

    A nominal attribute becomes one column for each level in the training rows, so that a missing
    or unseen level is all zeros. A missing number becomes the median. Then every column is
    scaled: to mean 0 and variance 1 ("standard"), to [−1, 1] ("range"), or not at all ("none").
    """
    impute = SimpleImputer(strategy="median")
    return Pipeline([("encode", _Encoder()), ("impute", impute), ("scale", _SCALERS[scaling]())])


def prepare(
    train: pd.DataFrame, test: pd.DataFrame, scaling: str = "standard"
) -> tuple[NDArray, NDArray]:
    """Both parts of a split as matrices."""
    steps = preparation(scaling)
    return steps.fit_transform(train), steps.transform(test)
