"""The scorecard as a scikit-learn classifier, and its printed form."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted, validate_data

from roclib._checks import check_count
from roclib._classifier import BinaryClassifier
from roclib.roc._inputs import as_printed
from roclib.scorecard._items import Items
from roclib.scorecard._problem import Problem
from roclib.scorecard._risks import held_out_shrinkage, risk_line, risk_table
from roclib.scorecard._tables import Categories, as_frame, find_categories, with_codes


class ScorecardClassifier(BinaryClassifier):
    """A points card that maximises the training AUC, with a table from the total to a risk.

    An item is a question such as "age > 50", "famhist is Present" or "ldl is missing", and is worth
    a whole number of points. ``print(model)`` shows the card. The search uses no random numbers,
    and gives the same card on any CPU.

    Give the features in their own units. A DataFrame may hold categories, text and missing values.
    A missing value satisfies only the item "is missing", and a new category satisfies no item. An
    ordered categorical is cut as a number is. Of any other, the 100 most common levels are tried.

    Parameters
    ----------
    n_items : int
        The largest number of items, at most 20. One feature may give several items.
    max_points : int
        Each item's points lie within ±`max_points`, which is at most 20.
    n_cuts : int
        The number of cuts to try for each feature, at most 100. They are round numbers near the
        quantiles of the training rows, with the same weight for both classes.
    fpr_range : (float, float), optional
        Maximise the partial AUC between these false positive rates.
    required : list of names or column positions, optional
        Features that must appear on the card.
    signs : dict from a name or column position to 1 or -1, optional
        With 1, higher values of the feature can only add points. With -1, they can only subtract.
        The positive class is the later of the two labels in sorted order. If the data clearly
        contradict a sign, there is a warning, or a ValueError if no useful card remains.
    smoothing : float
        The guard against overfitting, from 0 to 1. The search rates a card as if uniform noise
        were added to each total, within ± `smoothing` times the root of the sum of the squared
        points. With 0 it maximises the exact AUC. The default was chosen by its mean test AUC on
        the book's own 16 datasets.
    beam_width : int
        The number of cards that the search keeps at each step, at most 1,000.
    cv : int or None
        A search overfits, which makes the risks too extreme. So the whole search is repeated in
        this many folds, or fewer if a class has fewer rows. The slope of the risks is then
        multiplied by their held-out calibration slope, kept between 0.01 and 1. The items and the
        AUC do not change. With None, the risks are fitted to the training rows alone, which takes
        about a fifth of the time. The folds assume that different rows are independent.

    Attributes
    ----------
    items_ : DataFrame
        The columns are `feature`, `cut` and `points`. Unnamed features are called x0, x1 and so on.
        For a category `cut` is a level, and for the item "is missing" it is NaN.
    risk_table_ : DataFrame
        Each possible `total`, its `risk`, and the numbers of training `rows` and `positives` with
        that total. The risk is a logistic function of the total, and rises with it.
    threshold_ : float
        Totals above it have a risk above one half, and are predicted positive. For imbalanced
        classes you will usually want a lower one: see :meth:`RocCurve.point_for`.
    cuts_ : list of ndarray
        The cuts, or the levels, that were tried for each feature.
    classes_ : ndarray of shape (2,)
        The second is the positive class.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [41, 48, 52, 57, 63, 44], "smoker": [0, 0, 0, 0, 0, 1]})
    >>> model = ScorecardClassifier(n_items=2, smoothing=0).fit(X, [0, 0, 0, 1, 1, 1])
    >>> model.items_
      feature   cut  points
    0     age  55.0       1
    1  smoker   0.0       1
    """

    # For pickles that are older than these attributes.
    cv: int | None = None
    _categories: Categories = MappingProxyType({})
    _slope, _at_threshold = 1.0, 0.0

    def __init__(
        self,
        *,
        n_items: int = 5,
        max_points: int = 5,
        n_cuts: int = 7,
        fpr_range: tuple[float, float] | None = None,
        required: Iterable[str | int] | None = None,
        signs: Mapping[Any, int] | None = None,
        smoothing: float = 0.2,
        beam_width: int = 10,
        cv: int | None = 5,
    ) -> None:
        self.n_items = n_items
        self.max_points = max_points
        self.n_cuts = n_cuts
        self.fpr_range = fpr_range
        self.required = required
        self.signs = signs
        self.smoothing = smoothing
        self.beam_width = beam_width
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the items and their points on X, whose labels y may be any two values."""
        n_folds = None if self.cv is None else check_count("cv", self.cv, least=2)
        self._categories = find_categories(table := as_frame(X))
        rows, positive, classes = self._training_data(table, y)
        features = np.ascontiguousarray(rows.T)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(len(features))])
        problem = Problem(vars(self), list(names), self._nominal())
        candidates, items, points = problem.solve(features, positive)
        problem.check_candidates(candidates)
        totals = points @ items.answers(features)
        problem.check_signs(features, positive, totals, classes.tolist())

        def totals_of(training: NDArray[np.bool_]) -> NDArray:
            _, items, points = problem.solve(features[:, training], positive[training])
            return points @ items.answers(features)

        shrinkage = held_out_shrinkage(rows, positive, n_folds, totals_of) if n_folds else 1.0
        intercept, self._slope = risk_line(totals, positive, shrinkage)

        self._store(candidates, items, points, features, np.array(names, str))
        possible = items.possible_totals(points)
        self.risk_table_ = risk_table(possible, totals, positive, intercept, self._slope)
        negative = possible[intercept + self._slope * possible <= 0]
        self.threshold_ = float(max(negative, default=possible[0] - 1) + 0.5)
        self._at_threshold = intercept + self._slope * self.threshold_
        self.classes_ = classes
        return self

    def points(self, X: ArrayLike) -> NDArray[np.int64]:
        """Each example's total: the sum of the points of the items that hold."""
        check_is_fitted(self, "classes_")
        features = self._validated(X, reset=False).T
        return np.asarray(self.items_["points"].to_numpy() @ self._items().answers(features))

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """The log-odds of each example's risk. It ranks the examples as :meth:`points` does."""
        return (self.points(X) - self.threshold_) * self._slope + self._at_threshold

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The probability of each class. The second column is the risk in `risk_table_`."""
        risk = np.interp(self.points(X), self.risk_table_["total"], self.risk_table_["risk"])
        return np.column_stack([1 - risk, risk])

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        items, risks = self._printed_tables()
        return f"{items.to_string(index_names=False)}\n\n{risks.to_string(index=False)}"

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            return estimator_html_repr(self)
        items, risks = self._printed_tables()
        tables = (table.to_html(index=False, border=0) for table in (items.reset_index(), risks))
        # The class keeps a notebook from reading dollar signs in a name as mathematics.
        style = "display: flex; flex-wrap: wrap; gap: 2em; align-items: start"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(tables)}</div>'

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}

    def _printed_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        points = [f"{points:+d}" for points in self.items_["points"]]
        risks = [
            "<0.1%" if risk < 0.001 else ">99.9%" if risk > 0.999 else f"{risk:.1%}"
            for risk in self.risk_table_["risk"]
        ]
        # Other labels do not say which class is the event.
        event = self.classes_.tolist()[1]
        heading = "Risk" if event == 1 else f"Probability of {event!r}"
        return (
            pd.DataFrame(
                {"Points": points or [""]}, pd.Index(self._questions() or ["No item"], name="Item")
            ),
            pd.DataFrame({"Total": self.risk_table_["total"], heading: risks}),
        )

    def _questions(self, units: Mapping[str, str] = MappingProxyType({})) -> list[str]:
        """The text of each item. A feature whose unit is "%" holds fractions."""
        questions = []
        for at, (name, cut, _) in enumerate(self.items_.itertuples(index=False)):
            if pd.isna(cut):
                question = " is missing"
            elif (dtype := self._categories.get(self._columns[at])) is not None:
                # "> cut" would mislead where the order of the levels is not that of their names.
                above = dtype.categories[dtype.categories.tolist().index(cut) + 1 :]
                levels = dict.fromkeys([above[0], above[-1]] if dtype.ordered else [cut])
                question = " is " + " to ".join(map(str, levels))
            elif self._is_yes_or_no[at] and not units.get(name):
                question = ": yes"
            else:
                unit = units.get(name, "")
                number = f"{100 * cut:.15g}" if unit == "%" else str(cut).removesuffix(".0")
                question = f" > {number}{' ' * (unit not in ('', '%'))}{unit}"
            questions.append(name + question)
        return questions

    def _store(
        self, candidates: Items, items: Items, points: NDArray, features: NDArray, names: NDArray
    ) -> None:
        """Set the attributes that describe the items, with each category's code as its level."""

        def as_given(column: int, values: NDArray) -> NDArray:
            known, dtype = values[~np.isnan(values)], self._categories.get(column)
            return known if dtype is None else dtype.categories.to_numpy(object)[known.astype(int)]

        ends = candidates.columns.searchsorted(np.arange(1, len(features)))
        self.cuts_ = [as_given(*pair) for pair in enumerate(np.split(candidates.values, ends))]
        self._columns = items.columns
        used = features[items.columns]
        self._is_yes_or_no = ((used == 0) | (used == 1) | np.isnan(used)).all(axis=1).tolist()
        cuts = [
            [*as_given(column, value), np.nan][0]
            for column, value in zip(items.columns, items.values[:, None], strict=True)
        ]
        has_levels = any(column in self._categories for column in items.columns)
        self.items_ = pd.DataFrame(
            {
                "feature": names[items.columns],
                "cut": np.array(cuts, object if has_levels else float),
                "points": points,
            }
        )

    def _items(self) -> Items:
        """The inverse of `_store`."""
        values, nominal = [], self._nominal()
        for column, cut in zip(self._columns, self.items_["cut"], strict=True):
            dtype = None if pd.isna(cut) else self._categories.get(column)
            values.append(cut if dtype is None else dtype.categories.get_loc(cut))
        return Items(self._columns, np.array(values, float), np.isin(self._columns, nominal))

    def _nominal(self) -> list[int]:
        return [column for column, dtype in self._categories.items() if not dtype.ordered]

    def _validated(self, X: ArrayLike, **options: Any) -> Any:
        table = as_frame(X)
        if self._categories and not isinstance(table, pd.DataFrame):
            raise ValueError("The card was fitted to categories, so X must be a DataFrame.")
        if isinstance(table, pd.DataFrame) and "y" not in options:
            # Another order of the columns must not be reported as wrong types.
            validate_data(self, table, reset=False, skip_check_array=True)
        result = super()._validated(
            with_codes(table, self._categories), ensure_all_finite="allow-nan", **options
        )
        return (as_printed(result[0]), result[1]) if "y" in options else as_printed(result)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
