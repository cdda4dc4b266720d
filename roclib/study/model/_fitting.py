"""Split the rows into folds that share no group, and fit one kind of model to each training set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from roclib._logistic import chosen_cost, fixed_logistic, tuned_logistic
from roclib._parallel import run_jobs
from roclib.mlp import SplitErrorMLP
from roclib.roc import auc
from roclib.roger import RogerClassifier
from roclib.scorecard import ScorecardClassifier
from roclib.study.columns._cohort import groups_by_class
from roclib.study.columns._rules import ColumnRule
from roclib.study.model._scorer import MODEL_NAMES, Feature, Scorer, learn_features, standardised

FOLDS = 5
MOST_ROWS_FOR_INNER_FOLDS = 20_000

Rows = NDArray[np.intp]

MOST_ROWS_FOR_MARGIN = 5000
WEIGHT_DECAYS = 0.3, 0.1, 0.03, 0.01, 0.001  # A tie goes to the first, which is the strongest.
_TUNING_SPEEDUP = 5
_TAIL = 0.025  # The share of scores at each end that is pulled in before their scale is taken.
_ROWS_PER_TIED_SCORE = 5

# The study standardises by itself, in a way that does not magnify rare categories.
_roger = partial(RogerClassifier, init="means", standardize=False)
_network = partial(SplitErrorMLP, lambdas="balanced", standardize=False)


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that one model may learn from, and how they are split for its inner fits."""

    rows: Rows
    inner: tuple[tuple[Rows, Rows], ...]  # rows to fit and rows held out, as positions in `rows`
    seed: int


def plan(y: NDArray[np.bool_], groups: Rows, seed: int) -> tuple[Rows, list[Training]]:
    """Each row's outer fold; and a training for each fold, then one on all rows."""
    for kind, count in zip(("events", "non-events"), groups_by_class(y, groups), strict=True):
        # Two to a fold are the fewest that a bootstrap can vary.
        if count < 2 * FOLDS:
            raise ValueError(
                f"Too few {kind}: the study needs at least {2 * FOLDS}, in different groups if "
                f"--group is given, and has {count}."
            )
    generator = np.random.default_rng(seed)
    folds = split_into_folds(y, groups, generator)
    trainings = []
    for rows in *(np.flatnonzero(folds != fold) for fold in range(FOLDS)), np.arange(len(y)):
        parts = split_into_folds(y[rows], groups[rows], generator)
        held_out = list(range(FOLDS))
        if len(y) > MOST_ROWS_FOR_INNER_FOLDS:
            held_out = [int(np.argmin(abs(np.bincount(parts) - len(rows) / FOLDS)))]
        inner = tuple((np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in held_out)
        trainings.append(Training(rows, inner, int(generator.integers(2**32))))
    return folds, trainings


def split_into_folds(y: NDArray[np.bool_], groups: Rows, generator: np.random.Generator) -> Rows:
    """A fold for each row. The folds' counts of groups that hold a class differ by at most 1.

    scikit-learn's StratifiedGroupKFold can leave a fold without events, and takes most of a
    minute over 100,000 groups.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    rare = y if 2 * y.sum() <= len(y) else ~y
    sizes = np.column_stack([np.bincount(codes, rare), np.bincount(codes, ~rare)])
    # Groups of both classes go first and, within each kind, the largest: the rest even them out.
    order = np.lexsort(
        (generator.permutation(len(sizes)), -sizes[:, 1], -sizes[:, 0], ~sizes.all(axis=1))
    )
    fold_of_group = np.empty(len(sizes), np.intp)
    if len(sizes) == len(y):  # With one row in each group, the loop below only takes turns.
        turns = np.concatenate([np.arange(rare.sum()), np.arange((~rare).sum())])
        fold_of_group[order] = turns % FOLDS
        return fold_of_group[codes]
    # For each class and fold: the groups that hold the class, and its rows.
    loads = [[(0, 0.0)] * FOLDS, [(0, 0.0)] * FOLDS]
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        leading = loads[0 if size[0] else 1]
        fold_of_group[group] = fold = leading.index(min(leading))
        for load, rows in zip(loads, size, strict=True):
            load[fold] = (load[fold][0] + (rows > 0), load[fold][1] + rows)
    return fold_of_group[codes]


def places_in_groups(groups: Rows, generator: np.random.Generator) -> Rows:
    """Number each group's rows 0, 1, 2, ... by lot."""
    order = np.lexsort((generator.permutation(len(groups)), groups))
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


@dataclass(frozen=True, eq=False)
class Sample:
    """A cohort as arrays. Without `--group`, each row is a group."""

    cells: NDArray[np.float64]
    y: NDArray[np.bool_]
    groups: Rows
    rules: tuple[ColumnRule, ...]


@dataclass(frozen=True, eq=False)
class Learnt:
    """A model of a training's rows, and what its inner models made of the rows they left out."""

    settings: dict[str, float]
    scorer: Scorer
    inner_scorers: tuple[Scorer, ...]
    held_out: Rows
    held_out_scores: NDArray[np.float64]  # on the scale of `scorer`


def learn(
    name: str, sample: Sample, trainings: Sequence[Training], jobs: int, progress: str = ""
) -> list[Learnt]:
    """Tune and fit a model for each training. No result depends on a row outside its training."""
    learner, step = LEARNERS[name], progress + MODEL_NAMES[name]
    # scikit-learn's solver steers by the warning filters, which threads share, and only the main
    # thread would hear Ctrl-C in it.
    jobs = 1 if name == "logistic" else jobs
    tune = partial(learner.tune, sample)
    settings = run_jobs(tune, trainings, n_jobs=jobs, label=f"{step}, tuning")
    fits = [
        (rows, learner.estimator(**chosen, random_state=training.seed + number))
        for training, chosen in zip(trainings, settings, strict=True)
        for number, rows in enumerate(
            [training.rows, *(training.rows[i] for i, _ in training.inner)]
        )
    ]
    scorers = iter(run_jobs(lambda fit: fit_scorer(sample, *fit), fits, n_jobs=jobs, label=step))
    return [
        _out_of_fold(sample, training, chosen, *islice(scorers, 1 + len(training.inner)))
        for training, chosen in zip(trainings, settings, strict=True)
    ]


def _tune_penalty(sample: Sample, training: Training) -> dict[str, float]:
    if not (features := learn_features(sample.cells, training.rows, sample.rules)):
        return {"C": 1.0}
    matrix, y = standardised(sample.cells, training.rows, features), sample.y[training.rows]
    return {"C": chosen_cost(tuned_logistic(list(training.inner)).fit(matrix, y))}


def _tune_decay(sample: Sample, training: Training) -> dict[str, float]:
    """The weight decay with the best mean AUC on the inner folds."""
    if not (features := learn_features(sample.cells, training.rows, sample.rules)):
        return {"alpha": WEIGHT_DECAYS[0]}
    X, y = standardised(sample.cells, training.rows, features, np.float32), sample.y[training.rows]
    network = _network(random_state=training.seed)
    # Fewer and longer steps follow nearly the same path of gradient descent in less time.
    network.n_epochs //= _TUNING_SPEEDUP
    network.learning_rate *= _TUNING_SPEEDUP

    def total_auc(alpha: float) -> float:
        network.alpha = alpha
        return sum(
            auc(y[test], network.fit(X[train], y[train]).decision_function(X[test]))
            for train, test in training.inner
        )

    return {"alpha": max(WEIGHT_DECAYS, key=total_auc)}


def _tune_margin(sample: Sample, training: Training) -> dict[str, float]:
    rows = rows_for_margin(sample, training)
    if not (features := learn_features(sample.cells, rows, sample.rules)):
        return {"margin": 0.0}
    search = _roger(margin="auto", random_state=training.seed)
    search.fit(standardised(sample.cells, rows, features), sample.y[rows])
    return {"margin": float(search.margin_)}


def rows_for_margin(sample: Sample, training: Training) -> Rows:
    """At most 5,000 of the training's rows, as evenly split between the classes as they allow.

    ROGER's own folds know no groups, and a patient on both sides of one would reward a margin
    that overfits. So a group gives one row of each class, or a tenth if it is as large as a site.
    """
    generator = np.random.default_rng(training.seed)
    classes = []
    for label in True, False:
        rows = training.rows[sample.y[training.rows] == label]
        groups = sample.groups[rows]
        share = np.maximum(1, np.bincount(groups)[groups] // 10)
        classes.append(generator.permutation(rows[places_in_groups(groups, generator) < share]))
    rare, common = sorted(classes, key=len)
    rare = rare[: MOST_ROWS_FOR_MARGIN // 2]
    return np.sort(np.concatenate([rare, common[: MOST_ROWS_FOR_MARGIN - len(rare)]]))


@dataclass(frozen=True)
class Learner:
    """A kind of model. A training's own model and its inner models share the tuned settings."""

    tune: Callable[[Sample, Training], dict[str, float]]
    estimator: Callable[..., BaseEstimator]  # takes the settings and `random_state` as keywords


LEARNERS = {
    "roger": Learner(_tune_margin, _roger),
    "mlp": Learner(_tune_decay, _network),
    "logistic": Learner(_tune_penalty, lambda C, random_state: fixed_logistic(C)),
    "scorecard": Learner(lambda *_: {}, lambda random_state: ScorecardClassifier(cv=None)),
}


def fit_scorer(sample: Sample, rows: Rows, estimator: BaseEstimator) -> Scorer:
    """Impute, encode, scale and fit on `rows`, whose scores then have mean 0 and deviation 1.

    The learners' own scales differ from fit to fit: ROGER's zero follows a noisy Youden point,
    and the network's outputs grow with how well it can separate its rows.
    """
    features = learn_features(sample.cells, rows, sample.rules)
    if not features:
        return Scorer((), None, np.zeros((1, 1)))
    if isinstance(estimator, ScorecardClassifier):
        return _fit_card(sample, rows, estimator)
    # roclib's learners train in float32 whatever they are given.
    dtype = np.float64 if isinstance(estimator, LogisticRegression) else np.float32
    estimator.fit(standardised(sample.cells, rows, features, dtype), sample.y[rows])
    if isinstance(estimator, SplitErrorMLP):
        scorer = Scorer(features, estimator.hidden_weights_, estimator.output_weights_)
    else:
        scorer = Scorer(features, None, np.column_stack([estimator.coef_, estimator.intercept_]))
    return scorer.rescaled(*centre_and_scale(scorer.scores(sample.cells, rows)))


def _fit_card(sample: Sample, rows: Rows, card: ScorecardClassifier) -> Scorer:
    """The estimator's own items as features. The score is the total of their points."""
    table = {}
    for rule, cells in zip(sample.rules, sample.cells[rows].T, strict=True):
        codes = np.nan_to_num(cells, nan=-1).astype(int) if rule.levels else None
        table[rule.name] = (
            cells if codes is None else pd.Categorical.from_codes(codes, pd.Index(rule.levels))
        )
    chosen, items = card.fit(pd.DataFrame(table), sample.y[rows]).items_, []
    for name, cut, _ in chosen.itertuples(index=False):
        column = list(table).index(name)
        if pd.isna(cut):
            items.append(Feature(column, "missing", cut=0.0))
        elif levels := sample.rules[column].levels:
            items.append(Feature(column, "level", fill=np.nan, level=levels.index(cut), cut=0.0))
        else:
            items.append(Feature(column, "number", fill=np.nan, cut=float(cut)))
    return Scorer(tuple(items), None, np.array([[*chosen["points"], 0]], float), card)


def centre_and_scale(scores: NDArray) -> tuple[float, float]:
    """The mean and deviation, with the tails pulled in so that one wild value cannot set them."""
    ordered, tail = np.sort(scores), int(np.ceil(_TAIL * len(scores)))
    for values in np.clip(scores, ordered[tail], ordered[-1 - tail]), scores:
        if np.ptp(values) > 1e-9 * abs(values).max():
            return float(values.mean()), float(values.std())
    return float(scores[0]), 1.0


def _out_of_fold(
    sample: Sample, training: Training, settings: dict[str, float], scorer: Scorer, *inner: Scorer
) -> Learnt:
    own = np.sort(scorer.scores(sample.cells, training.rows))
    few_values = scorer.is_card or _ROWS_PER_TIED_SCORE * len(np.unique(own)) <= len(own)
    held_out, scores = [], []
    for model, (_, part) in zip(inner, training.inner, strict=True):
        held_out.append(training.rows[part])
        scores.append(model.scores(sample.cells, held_out[-1]))
        if few_values:
            # Each model puts a block of tied rows at a slightly different score, and a threshold
            # among those would take the whole block or lose it by chance. Ranks line them up.
            ordered = np.sort(model.scores(sample.cells, training.rows))
            below = np.searchsorted(ordered, scores[-1], "left")
            up_to = np.searchsorted(ordered, scores[-1], "right")
            scores[-1] = own[(below + up_to) // 2]
    return Learnt(settings, scorer, inner, np.concatenate(held_out), np.concatenate(scores))
