"""What the learners share as scikit-learn classifiers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from roclib.roc._inputs import check_row_order

_FLOATS = [np.float64, np.float32]


def as_labels(y: ArrayLike) -> ArrayLike:
    """Refuse missing labels, and unbox booleans and numbers that are held as objects."""
    if (cells := np.asarray(y)).ndim == 0 or cells.dtype.kind in "biuf":
        return y  # scikit-learn's validation deals with these.
    if isinstance(y, list | tuple):
        cells = np.asarray(y, dtype=object)  # Or a NaN among strings would become "nan".
    if (missing := pd.isna(cells)).any():
        position = np.argwhere(missing)[0]
        raise ValueError(
            f"y holds {missing.sum()} missing label(s) (NaN, None or NA), the first being "
            f"{cells[tuple(position)]} at position {position[0]}; drop those rows."
        )
    if cells.dtype != object:
        return y
    is_text = [isinstance(cell, str) for cell in cells.flat]
    if not any(is_text):
        return np.array(cells.tolist())
    if not all(is_text) and not isinstance(y, list | tuple):
        other = cells.flat[is_text.index(False)]
        raise ValueError(f"y mixes text with labels such as {other!r}; use one type for all.")
    return y


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """A score for each example in X, higher for ``classes_[1]``. It is not a probability."""
        check_is_fitted(self, "classes_")
        return self._score_rows(self._validated(X, reset=False))

    def predict(self, X: ArrayLike) -> NDArray:
        """``classes_[1]`` where the score is above 0, and ``classes_[0]`` elsewhere."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(np.intp)]

    def _score_rows(self, X: NDArray) -> NDArray[np.float64]:
        raise NotImplementedError

    def _validated(self, X: ArrayLike, **options: Any) -> Any:
        """X as floats, and `y` too if it is among the options of scikit-learn's `validate_data`."""
        return validate_data(self, X, dtype=_FLOATS, **options)

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
        """X as floats, a mask of the positive rows, and the two classes."""
        # Validation notes the new columns, so a refit that fails must not leave the old weights.
        if hasattr(self, "classes_"):
            del self.classes_
        check_row_order(X=X, y=y)
        rows, labels = self._validated(X, y=as_labels(y))
        if labels.dtype.kind not in "biu":  # The check is slow, and these always pass it.
            check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) == 1:
            only = classes.tolist()[0]
            raise ValueError(f"y holds one class only ({len(labels)} of {only!r}); two are needed.")
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported, but y holds {len(classes)} classes."
            )
        return rows, labels == classes[1], classes

    def __sklearn_is_fitted__(self) -> bool:
        # Set last by `fit`, so that a failed or interrupted fit does not pass for a finished one.
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
