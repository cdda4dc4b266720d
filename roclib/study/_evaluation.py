"""The study: three models on the same folds, each judged on rows that none of its parts saw."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from roclib.roc import mean_curve, roc_curve
from roclib.study import _cautions, _explaining, _judging
from roclib.study._cohort import Cohort
from roclib.study._deciding import Decision, decide
from roclib.study._features import as_cells, check_size, learn_features
from roclib.study._findings import (
    MODEL_NAMES,
    Design,
    Difference,
    Evaluation,
    Goal,
    ModelFindings,
    Threshold,
)
from roclib.study._folds import FOLDS, Rows, Training, plan
from roclib.study._intervals import (
    RESAMPLES,
    bootstrap_aucs,
    degrees_of_freedom,
    percentile_interval,
)
from roclib.study._learning import Learnt, Sample, learn
from roclib.study._model import RiskModel
from roclib.study._model_file import SavedModel
from roclib.study._options import check_options
from roclib.study._spelling import one_or_many

_COMPARISONS = ("roger", "logistic"), ("mlp", "logistic"), ("roger", "mlp")
_IMPACTS_BY_DEFAULT = 3


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """One model's fit for each fold and then for all rows, and each row's result as a test row."""

    learnt: list[Learnt]
    decisions: list[Decision]
    scores: NDArray[np.float64]
    risks: NDArray[np.float64]


def evaluate(
    cohort: Cohort,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    cost_ratio: float | None = None,
    model: str = "roger",
    impact: str | Iterable[object] = (),
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Run the study. Every option is checked, as the user gave it, before the first fit."""
    goal = check_options(
        sensitivity=sensitivity,
        specificity=specificity,
        cost_ratio=cost_ratio,
        model=model,
        seed=seed,
        jobs=jobs,
    )
    seed, sample = int(seed), as_sample(cohort)
    asked = _impact_columns(cohort, impact)
    features = learn_features(sample.cells, np.arange(len(sample.y)), sample.rules)
    check_size(len(sample.y), len(features))
    features = tuple(feature for feature in features if not feature.is_reference)
    folds, trainings = plan(sample.y, sample.groups, seed)
    with _undisturbed():
        runs = {
            name: cross_validate(name, sample, folds, trainings, goal, jobs or -1)
            for name in MODEL_NAMES
        }
    models, differences = _judge(runs, sample, folds, seed)

    rogers, chosen = runs["roger"].learnt, runs[model]
    decision = chosen.decisions[-1]
    fits = [fit for learnt in rogers[:-1] for fit in (learnt.scorer, *learnt.inner_scorers)]
    profiles = _explaining.profiles(fits, features, sample)
    columns = asked or _explaining.heaviest_columns(profiles, features)[:_IMPACTS_BY_DEFAULT]
    sets = {c: _explaining.impact_rows(sample.cells[:, c], sample.rules[c], seed) for c in columns}
    return Evaluation(
        design=Design(
            rows=len(sample.y),
            positives=int(sample.y.sum()),
            groups=None if cohort.groups is None else len(np.unique(cohort.groups)),
            folds=FOLDS,
            inner_folds=len(trainings[0].inner),
            resamples=RESAMPLES,
            seed=seed,
        ),
        goal=goal,
        models=models,
        differences=differences,
        chosen=model,
        no_guarantee=decision.no_guarantee,
        impacts=tuple(
            _explaining.column_impact(sample, c, sets[c], chosen.risks) for c in columns if sets[c]
        ),
        profiles=profiles,
        notices=(
            *_cautions.about_the_design(sample, folds, len(features)),
            *_cautions.about_the_model(models[model], decision.calibrator.slope),
            *(_cautions.no_impact(sample.rules[c].name) for c in asked if not sets[c]),
        ),
        risk_model=RiskModel(
            SavedModel(
                kind=model,
                target=cohort.target,
                positive=cohort.positive,
                rules=cohort.rules,
                scorer=chosen.learnt[-1].scorer,
                calibrator=decision.calibrator,
                threshold=decision.threshold,
            )
        ),
    )


def as_sample(cohort: Cohort) -> Sample:
    groups = np.arange(len(cohort.y)) if cohort.groups is None else cohort.groups
    return Sample(as_cells(cohort.X, cohort.rules), cohort.y, groups, cohort.rules)


def _impact_columns(cohort: Cohort, impact: str | Iterable[object] | None) -> list[int]:
    names = [rule.name for rule in cohort.rules]
    return list(dict.fromkeys(names.index(cohort.resolve(name)) for name in one_or_many(impact)))


@contextmanager
def _undisturbed() -> Iterator[None]:
    """One BLAS thread, so that cores change no digit; and no solver's remarks on the screen."""
    # Recorded as well as ignored, because scikit-learn resets the filters while it works.
    with threadpool_limits(1), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield


def cross_validate(
    name: str, sample: Sample, folds: Rows, trainings: Sequence[Training], goal: Goal, jobs: int
) -> CrossValidation:
    learnt = learn(name, sample, trainings, jobs)
    decisions = [
        decide(
            sample.y[fit.held_out], fit.held_out_scores, sample.groups[fit.held_out], goal, t.seed
        )
        for fit, t in zip(learnt, trainings, strict=True)
    ]
    scores, risks = np.empty(len(folds)), np.empty(len(folds))
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds == fold)
        scores[rows] = learnt[fold].scorer.scores(sample.cells, rows)
        risks[rows] = decisions[fold].calibrator.risks(scores[rows])
    return CrossValidation(learnt, decisions, scores, risks)


def _judge(
    runs: dict[str, CrossValidation], sample: Sample, folds: Rows, seed: int
) -> tuple[dict[str, ModelFindings], tuple[Difference, ...]]:
    y, groups = sample.y, sample.groups
    scores = np.array([run.scores for run in runs.values()])
    resampled = dict(zip(runs, bootstrap_aucs(y, scores, folds, groups, seed=seed), strict=True))
    freedom = degrees_of_freedom(y, folds, groups)
    models = {}
    for name, run in runs.items():
        curves = [roc_curve(y[folds == k], run.scores[folds == k]) for k in range(FOLDS)]
        aucs = tuple(curve.auc for curve in curves)
        threshold = _threshold(run, [d.threshold for d in run.decisions], sample, folds)
        assert threshold is not None
        models[name] = ModelFindings(
            auc=percentile_interval(float(np.mean(aucs)), resampled[name], freedom),
            fold_aucs=aucs,
            curve=mean_curve(curves),
            threshold=threshold,
            guaranteed=_threshold(run, [d.guaranteed for d in run.decisions], sample, folds),
            calibration=_judging.calibration(y, run.risks, groups),
            formula=_explaining.formula(
                run.learnt[-1].scorer, run.decisions[-1].calibrator, sample
            ),
            settings=run.learnt[-1].settings,
        )
    differences = []
    for first, second in _COMPARISONS:
        gap = models[first].auc.value - models[second].auc.value
        estimate = percentile_interval(gap, resampled[first] - resampled[second], freedom)
        differences.append(Difference(first, second, estimate))
    return models, tuple(differences)


def _threshold(
    run: CrossValidation, cuts: Sequence[float | None], sample: Sample, folds: Rows
) -> Threshold | None:
    """The last cut, which is that of all rows, and what the folds' cuts achieved."""
    *of_folds, final = cuts
    if final is None:
        return None
    achieved = None
    if None not in of_folds:
        flags = run.scores >= np.array(of_folds)[folds]
        achieved = _judging.achieved(sample.y, flags, sample.groups)
    risk = float(run.decisions[-1].calibrator.risks(final))
    return Threshold(score=final, risk=risk, achieved=achieved)
