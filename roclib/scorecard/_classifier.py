"""The scorecard as a scikit-learn classifier, and its printed form."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import estimator_html_repr

from roclib._checks import check_count, check_range, check_share
from roclib._classifier import BinaryClassifier
from roclib.scorecard._cuts import exceeds, item_bits, round_cuts
from roclib.scorecard._risks import risk_table
from roclib.scorecard._search import Search

_MOST_CANDIDATES = 100_000


class ScorecardClassifier(BinaryClassifier):
    """A points card that maximises the training AUC, with a table from the total to a risk.

    An item is "feature > cut", and is worth a whole number of points. Give the features in their
    own units, without missing values. ``print(model)`` shows the card. The search uses no random
    numbers, and gives the same card on any CPU.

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
    smoothing : float
        The guard against overfitting, from 0 to 1. The search rates a card as if uniform noise
        were added to each total, within ± `smoothing` times the root of the sum of the squared
        points. With 0 it maximises the exact AUC. The default had the best mean test AUC on the
        book's own 16 datasets.
    beam_width : int
        The number of cards that the search keeps at each step, at most 1,000.

    Attributes
    ----------
    items_ : DataFrame
        The columns are `feature`, `cut` and `points`. Unnamed features are called x0, x1 and so on.
    risk_table_ : DataFrame
        Each possible `total`, its `risk`, and the numbers of training `rows` and `positives` with
        that total. The risk is a logistic function of the total, and never falls as it rises.
    threshold_ : float
        Totals above it have a risk above one half, and are predicted positive. For imbalanced
        classes you will usually want a lower one: see :meth:`RocCurve.point_for`.
    cuts_ : list of ndarray
        The cuts that were tried for each feature.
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
    ) -> None:
        self.n_items = n_items
        self.max_points = max_points
        self.n_cuts = n_cuts
        self.fpr_range = fpr_range
        self.required = required
        self.signs = signs
        self.smoothing = smoothing
        self.beam_width = beam_width

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the items and their points on X, whose labels y may be any two values."""
        n_items, n_cuts = check_count("n_items", self.n_items), check_count("n_cuts", self.n_cuts)
        rows, positive, classes = self._training_data(X, y)
        if rows.shape[1] * n_cuts > _MOST_CANDIDATES:
            raise ValueError(
                f"{rows.shape[1]:,} features with n_cuts={n_cuts} could give more than the limit "
                f"of {_MOST_CANDIDATES:,} candidate items. Use fewer features or fewer cuts."
            )
        self.cuts_ = round_cuts(rows, positive, n_cuts)
        search = self._search(rows, positive, n_items)
        items, points = np.array(search.best_card(n_items), np.int64).reshape(-1, 2).T

        self._columns = search.features[items]
        self._is_yes_or_no = [np.isin(rows[:, column], (0, 1)).all() for column in self._columns]
        self.items_ = pd.DataFrame(
            {
                "feature": np.array(self._names())[self._columns],
                "cut": np.concatenate(self.cuts_)[items],
                "points": points // max(1, math.gcd(*points)),
            }
        )
        self.risk_table_ = risk_table(self._possible_totals(), self._totals(rows), positive)
        totals, risks = self.risk_table_["total"].to_numpy(), self.risk_table_["risk"].to_numpy()
        self.threshold_ = float(max(totals[risks <= 0.5], default=totals[0] - 1) + 0.5)
        self.classes_ = classes
        return self

    def points(self, X: ArrayLike) -> NDArray[np.int64]:
        """Each example's total: the sum of the points of the items that hold."""
        return np.rint(self.decision_function(X) + self.threshold_).astype(np.int64)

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
        questions = [
            f"{name}: yes" if yes_or_no else f"{name} > {str(cut).removesuffix('.0')}"
            for (name, cut, _), yes_or_no in zip(
                self.items_.values, self._is_yes_or_no, strict=True
            )
        ]
        points = [f"{points:+d}" for points in self.items_["points"]]
        risks = [
            "<0.1%" if risk < 0.001 else ">99.9%" if risk > 0.999 else f"{risk:.1%}"
            for risk in self.risk_table_["risk"]
        ]
        return (
            pd.DataFrame(
                {"Points": points or [""]}, pd.Index(questions or ["No item"], name="Item")
            ),
            pd.DataFrame({"Total": self.risk_table_["total"], "Risk": risks}),
        )

    def _score_rows(self, X: NDArray) -> NDArray[np.float64]:
        return self._totals(X).astype(np.float64) - self.threshold_

    def _totals(self, X: NDArray) -> NDArray[np.int64]:
        holds = exceeds(X[:, self._columns], self.items_["cut"].to_numpy())
        return np.asarray(holds @ self.items_["points"].to_numpy())

    def _possible_totals(self) -> NDArray[np.int64]:
        totals, points = np.zeros(1, np.int64), self.items_["points"].to_numpy()
        for column in set(self._columns):
            # A value above one of a feature's cuts is also above its lower cuts.
            steps = np.cumsum([0, *points[self._columns == column]])
            totals = np.unique(np.add.outer(totals, steps))
        return totals

    def _search(self, X: NDArray, positive: NDArray[np.bool_], n_items: int) -> Search:
        """The search problem, with every setting checked."""
        features = np.repeat(np.arange(X.shape[1]), [len(cuts) for cuts in self.cuts_])
        if not len(features):
            raise ValueError("Every feature is constant, so there is no item to put on a card.")
        listed = [] if self.required is None else self.required
        listed = [listed] if isinstance(listed, str) or not isinstance(listed, Iterable) else listed
        required = {self._position("required", feature) for feature in listed}
        if len(required) > n_items:
            raise ValueError(f"{len(required)} required features do not fit in n_items={n_items}.")
        if constant := [self._names()[at] for at in required if not len(self.cuts_[at])]:
            raise ValueError(f"The required feature {constant[0]!r} is constant, so it has no cut.")
        signs, given = np.zeros(X.shape[1]), {} if self.signs is None else self.signs
        if not isinstance(given, Mapping) or any(sign not in (1, -1) for sign in given.values()):
            raise ValueError(f"signs must be a dict from features to 1 or -1, not {given!r}.")
        for feature, sign in given.items():
            if signs[at := self._position("signs", feature)] == -sign:
                raise ValueError(f"signs gives {self._names()[at]!r} both 1 and -1.")
            signs[at] = sign

        return Search(
            [item_bits(X[rows], self.cuts_) for rows in (~positive, positive)],
            (int((~positive).sum()), int(positive.sum())),
            features,
            signs[features],
            required,
            check_count("max_points", self.max_points),
            check_share("smoothing", self.smoothing),
            (0.0, 1.0) if self.fpr_range is None else check_range("fpr_range", self.fpr_range),
            check_count("beam_width", self.beam_width),
        )

    def _names(self) -> list[str]:
        unnamed = [f"x{column}" for column in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", unnamed))

    def _position(self, argument: str, feature: object) -> int:
        if isinstance(feature, str) and feature in self._names():
            return self._names().index(feature)
        is_position = isinstance(feature, Integral) and not isinstance(feature, bool)
        if is_position and feature in range(self.n_features_in_):
            return int(cast(Integral, feature))
        raise ValueError(
            f"{argument} has {feature!r}, which is not the name or position of a feature."
        )
