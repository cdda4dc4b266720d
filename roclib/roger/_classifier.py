"""ROGER: the linear score with the largest AUC that an evolution strategy can find."""

from functools import partial
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roclib._checks import (
    as_number,
    check_choice,
    check_count,
    check_flag,
    check_range,
    check_share,
)
from roclib._classifier import BinaryClassifier
from roclib._kernels.affine import affine
from roclib._parallel import run_jobs
from roclib._scaling import standardised
from roclib._seeds import RandomState, spawn_streams
from roclib.roc import roc_curve
from roclib.roc._auc import TIE_RULES
from roclib.roger._search import Search, Settings, choose_margin
from roclib.roger._strategy import Mutation


class RogerClassifier(BinaryClassifier):
    """A linear classifier that maximises the training AUC (Sebag, Azé and Lucas, 2003).

    The defaults are the paper's Table 2. For use rather than replication, choose
    ``init="means", margin="auto"``, which usually overfits less. :func:`roclib.reference.roger` is
    the paper's algorithm in plain NumPy, for reading.

    Parameters
    ----------
    n_parents, n_offspring, crossover_rate
        As in :class:`EvolutionStrategy`.
    max_evaluations : int
        How many weight vectors each run evaluates, at most 10⁹. The last generation may be partial.
        A run with a margin ends early once it has converged: when about 500 evaluations raise
        the fitness of no parent by more than 10⁻⁴ of the best fitness's lead over 1/2.
    ties : {"half", "optimistic"}
        How much a tied pair counts in the fitness, as in :func:`auc`.
    n_runs : int
        The number of independent searches, at most 100,000. Their directions are averaged.
    init : {"random", "means"}
        Start from weights in [−1, 1], or at and around the difference of the class means. The
        latter takes smaller steps, with one step size for all the weights of an individual.
    margin : float or "auto"
        With weights of length 1, a pair whose scores differ by s counts as (1 + s/m) / 2, clipped
        to [0, 1]. A margin m of 0 gives the AUC, and a wide one gives the direction of the
        difference of the class means. The unit is the root mean variance of the training features,
        which is 1 once they are standardised, and which outliers inflate; less than 1e-5 counts as
        0. "auto" takes the best of 0, 0.3, 1, 3 and 10 in a four-fold cross-validation with short
        runs, or 0 if a class has only one example. That costs up to about four plain fits, and
        is unreliable with about 50 examples. A margin other than 0 cannot be combined with
        `fpr_range` or optimistic ties.
    fpr_range : (float, float), optional
        Maximise the partial AUC between these false positive rates, as in
        :meth:`RocCurve.partial_auc`. It depends on the few negatives in the range, so it needs
        more examples than the whole AUC does. `intercept_` ignores the range: choose a threshold
        with :meth:`RocCurve.point_for`.
    n_jobs : int, optional
        How many runs execute in parallel, as in joblib. It never changes the result.
    random_state : int, Generator or RandomState, optional
        A seed gives the same bits on any CPU, within one release of roclib.
    mutation : Mutation, optional
        The spread of the first generation, and the step sizes. The default is ``Mutation()``. With
        ``init="means"`` it has a spread of 0.3, and one step size per individual, starting at 0.3.
    standardize : bool
        Search on standardised features, so that their units do not matter. With False, the search
        uses the features as given, which works well only if they have similar scales.

    Attributes
    ----------
    runs_ : ndarray of shape (n_runs, n_features)
        The best weights of each run for the standardised features, scaled to length 1. Run i
        depends on neither `n_runs` nor `n_jobs`. A feature that is constant in training gets the
        weight 0.
    scale_ : ndarray of shape (n_features,)
        Each feature's standard deviation, or 1 if it is constant or `standardize` is False. If
        extreme values make it over ten times that of the middle 95% of the rows, it is the latter.
    coef_ : ndarray of shape (1, n_features)
        The weights for the features as given: the mean of `runs_`, scaled to length 1 and then
        divided by `scale_`.
    intercept_ : ndarray of shape (1,)
        Puts 0 midway between the two training scores on either side of Youden's point.
    history_ : ndarray of shape (n_runs, generations)
        The best training fitness after each generation: the AUC, the mean count of a pair under
        the margin, or the partial AUC. If a run ends early, its last value is repeated.
    margin_ : float
        The margin that was used. Giving it as `margin`, with the same seed, repeats the fit.
    classes_ : ndarray of shape (2,)
        The second is the positive class.

    Examples
    --------
    >>> X, y = [[0, 1], [1, 2], [1, 0], [2, 1]], ["well", "well", "ill", "ill"]
    >>> model = RogerClassifier(random_state=0).fit(X, y)
    >>> model.predict(X).tolist(), float(model.history_[0, -1])
    (['well', 'well', 'ill', 'ill'], 1.0)
    """

    # For pickles that are older than these attributes.
    mutation: Mutation | None = None
    standardize = False
    scale_ = np.ones(1)

    def __init__(
        self,
        *,
        n_parents: int = 10,
        n_offspring: int = 50,
        max_evaluations: int = 10_000,
        crossover_rate: float = 0.6,
        ties: Literal["half", "optimistic"] = "half",
        n_runs: int = 1,
        init: Literal["random", "means"] = "random",
        margin: float | Literal["auto"] = 0.0,
        fpr_range: tuple[float, float] | None = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        mutation: Mutation | None = None,
        standardize: bool = True,
    ) -> None:
        self.n_parents = n_parents
        self.n_offspring = n_offspring
        self.max_evaluations = max_evaluations
        self.crossover_rate = crossover_rate
        self.ties = ties
        self.n_runs = n_runs
        self.init = init
        self.margin = margin
        self.fpr_range = fpr_range
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.mutation = mutation
        self.standardize = standardize

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for weights on the training set X, whose labels y may be any two values."""
        settings, margin = self._checked_settings(), self._checked_margin()
        streams = spawn_streams(self.random_state, check_count("n_runs", self.n_runs))
        given, positive, classes = self._training_data(X, y)
        if check_flag("standardize", self.standardize):
            rows, (_, scale, varies) = standardised(given)
        else:
            rows, scale, varies = given, np.ones(given.shape[1]), given.min(0) < given.max(0)
        if margin == "auto":
            margin = choose_margin(rows, positive, settings, streams[0], self.n_jobs)

        search = partial(Search(rows, positive, settings).run, margin)
        results = run_jobs(search, streams, n_jobs=self.n_jobs, label="ROGER runs")
        del search  # Frees the table, which is as large as the input.
        # The fitness cannot see a constant column, so its weight would be noise.
        runs = np.array([_unit(w * varies if varies.any() else w) for w, _ in results])
        mean = runs.mean(axis=0)
        # Runs can cancel only when the data give them no direction, and then any will do.
        coef = (_unit(mean) if mean.any() else runs[0])[np.newaxis] / scale
        intercept = -_youden_cut(positive, affine(given, coef, np.zeros(1))[:, 0])

        self.runs_, self.coef_, self.intercept_ = runs, coef, np.array([intercept])
        self.history_ = np.array([history for _, history in results])
        self.scale_, self.margin_ = scale, margin or 0.0
        self.classes_ = classes
        return self

    def _checked_settings(self) -> Settings:
        if not isinstance(self.mutation, Mutation | None):
            raise ValueError(f"mutation must be a Mutation or None, not {self.mutation!r}.")
        return Settings(
            n_parents=check_count("n_parents", self.n_parents),
            n_offspring=check_count("n_offspring", self.n_offspring),
            max_evaluations=check_count("max_evaluations", self.max_evaluations),
            crossover_rate=check_share("crossover_rate", self.crossover_rate),
            ties=check_choice("ties", self.ties, TIE_RULES),
            init=check_choice("init", self.init, ("random", "means")),
            fpr_range=None if self.fpr_range is None else check_range("fpr_range", self.fpr_range),
            mutation=self.mutation,
        )

    def _checked_margin(self) -> float | Literal["auto"] | None:
        """The margin, or None for the paper's fitness."""
        margin, is_auto = self.margin, str(self.margin) == "auto"
        if not (is_auto or 0 <= as_number(margin) < np.inf):
            raise ValueError(
                f"margin must be 'auto' or a finite number of at least 0, not {margin!r}."
            )
        if margin == 0:
            return None
        if self.fpr_range is not None:
            raise ValueError(
                f"margin={margin!r} cannot be combined with fpr_range: the margin is defined for "
                "the whole curve. Set margin=0 or fpr_range=None."
            )
        if self.ties != "half":
            raise ValueError(
                f"margin={margin!r} cannot be combined with ties={self.ties!r}: under a margin a "
                "tie always earns one half. Set margin=0 or ties='half'."
            )
        return "auto" if is_auto else float(margin)

    def _score_rows(self, X: NDArray) -> NDArray[np.float64]:
        return affine(X, self.coef_, self.intercept_)[:, 0]


def _unit(weights: NDArray) -> NDArray:
    # np.linalg.norm would call BLAS, whose last digit depends on the CPU.
    return weights / np.sqrt(np.sum(weights * weights))


def _youden_cut(positive: NDArray, scores: NDArray) -> float:
    threshold = roc_curve(positive, scores).best_point().threshold
    if np.isinf(threshold):  # No cut beats chance, so every row is called negative.
        return float(scores.max())
    below = float(np.max(scores, where=scores < threshold, initial=-np.inf))
    middle = below / 2 + threshold / 2
    return middle if middle < threshold else below
