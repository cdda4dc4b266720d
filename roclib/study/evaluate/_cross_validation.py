"""Cross-validate the models on the same folds, and warn of what weakens the results."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from roclib._checks import check_choice, check_count, check_positive, check_share
from roclib.roc import auc, mean_curve, roc_curve
from roclib.study._notices import Kind, Notice, by_gravity
from roclib.study.columns._cohort import Cohort, groups_by_class
from roclib.study.evaluate import _explanations
from roclib.study.evaluate._decisions import Decision, decide
from roclib.study.evaluate._findings import (
    Design,
    Difference,
    Estimate,
    Evaluation,
    Goal,
    ModelFindings,
    Threshold,
)
from roclib.study.evaluate._intervals import (
    auc_estimate,
    bootstrap_aucs,
    cross_validated_difference,
    cross_validated_interval,
    degrees_of_freedom,
    resamples_for,
    with_refitting,
)
from roclib.study.evaluate._performance import measure, measure_calibration, measure_flags, on_grid
from roclib.study.model._fitting import FOLDS, Learnt, Rows, Sample, Training, learn, plan
from roclib.study.model._model_file import SavedModel, TrainingRecord
from roclib.study.model._ranges import summarize_columns
from roclib.study.model._scorer import (
    DEFAULT_MODELS,
    MODEL_NAMES,
    Scorer,
    as_cells,
    check_size,
    learn_features,
)
from roclib.study.read._cells import one_or_many

_BASELINE = "logistic"
_IMPACTS_BY_DEFAULT = 3

FEW_EVENTS = 30
_EVENTS_PER_WEIGHT = 2
_LARGEST_FOLD = 0.35
_MOST_PAIRS_WITHIN_GROUPS = 0.1
_NEAR_PERFECT = 0.99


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
    model: str | None = None,
    models: str | Iterable[str] | None = None,
    impact: str | Iterable[object] = (),
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Run the study. Every option is checked, as the user gave it, before the first fit."""
    goal = check_options(
        sensitivity=sensitivity,
        specificity=specificity,
        cost_ratio=cost_ratio,
        seed=seed,
        jobs=jobs,
    )
    model, names = choose_models(model, models)
    seed, sample = int(seed), as_sample(cohort)
    asked = _impact_columns(cohort, impact)
    features = learn_features(sample.cells, np.arange(len(sample.y)), sample.rules)
    check_size(len(sample.y), len(features))
    features = tuple(feature for feature in features if not feature.is_reference)
    folds, trainings = plan(sample.y, sample.groups, seed)
    with _one_thread_without_warnings():
        runs = {
            name: cross_validate(
                name, sample, folds, trainings, goal, jobs or -1, f"Model {i} of {len(names)}, "
            )
            for i, name in enumerate(names, 1)
        }
    findings, differences = _judge(runs, sample, folds, seed)

    chosen = runs[model]
    decision, scorer = chosen.decisions[-1], chosen.learnt[-1].scorer
    performance = measure(
        sample.y,
        # The folds' scorecards have totals on different scales, so their risks are pooled.
        chosen.risks if model == "scorecard" else chosen.scores,
        chosen.risks,
        chosen.scores >= np.array([fold.threshold for fold in chosen.decisions])[folds],
        groups=cohort.groups,
        compared=cohort.compared,
        subgroups=cohort.subgroups,
    )
    held_out = pd.DataFrame({"fold": folds})
    for name, run in runs.items():
        held_out[f"{name}_score"], held_out[f"{name}_risk"] = run.scores, run.risks

    profiles, explained = None, () if model == "scorecard" else (model, *names)
    if profiled := next((name for name in explained if findings[name].formula), None):
        fits = [s for fit in runs[profiled].learnt[:-1] for s in (fit.scorer, *fit.inner_scorers)]
        profiles = _explanations.profiles(fits, features, sample)
    heaviest = _explanations.heaviest_columns(scorer, len(sample.rules))
    private = {c for c, rule in enumerate(sample.rules) if rule.name in performance.private_columns}
    columns = asked or [c for c in heaviest if c not in private][:_IMPACTS_BY_DEFAULT]
    sets = {
        c: {}
        if c in private
        else _explanations.impact_rows(sample.cells[:, c], sample.rules[c], seed)
        for c in columns
    }
    notices = (
        *_design_notices(sample, folds, len(features)),
        *_model_notices(findings[model], decision.calibrator.slope),
        *performance.notices,
        *(_no_impact_notice(sample.rules[c].name) for c in asked if not sets[c]),
    )
    headline, curve = findings[model].auc, on_grid(findings[model].curve)
    return Evaluation(
        design=Design(
            rows=len(sample.y),
            positives=int(sample.y.sum()),
            groups=cohort.n_groups,
            folds=FOLDS,
            inner_folds=len(trainings[0].inner),
            resamples=resamples_for(len(sample.y)),
            seed=seed,
        ),
        goal=goal,
        models=findings,
        differences=differences,
        chosen=model,
        no_guarantee=decision.no_guarantee,
        impacts=tuple(
            _explanations.column_impact(sample, c, sets[c], chosen.risks)
            for c in columns
            if sets[c]
        ),
        profiles=profiles,
        profiled=profiled,
        performance=replace(performance, auc=headline, roc_curve=curve),
        held_out=held_out,
        notices=notices,
        saved=_saved_model(model, cohort, scorer, decision, headline, notices),
        card=_explanations.card(scorer, decision.calibrator, sample, private)
        if scorer.card
        else None,
    )


def _saved_model(
    kind: str,
    cohort: Cohort,
    scorer: Scorer,
    decision: Decision,
    headline: Estimate,
    notices: Iterable[Notice],
) -> SavedModel:
    rules = cohort.rules
    if scorer.is_card:  # New rows then need only the columns on the card.
        used = sorted({feature.column for feature in scorer.features})
        items = (replace(item, column=used.index(item.column)) for item in scorer.features)
        rules, scorer = tuple(rules[i] for i in used), replace(scorer, features=tuple(items))
    return SavedModel(
        kind=kind,
        target=cohort.target,
        labels=cohort.labels,
        group=cohort.group,
        rules=rules,
        unused_predictors=tuple(rule.name for rule in cohort.rules if rule not in rules),
        scorer=scorer,
        calibrator=decision.calibrator,
        threshold=decision.threshold,
        training=TrainingRecord(
            rows=len(cohort.y),
            events=int(cohort.y.sum()),
            auc=headline.value,
            auc_interval=(float(headline.low), float(headline.high)),
            columns=summarize_columns(cohort.X[[rule.name for rule in rules]]),
        ),
        # Whoever uses the model should hear of a possible leak, even if it was checked.
        notices=by_gravity(
            n for n in (*cohort.notices, *notices) if not n.answered_by or n.kind == Kind.LEAK
        ),
    )


def as_sample(cohort: Cohort) -> Sample:
    groups = np.arange(len(cohort.y)) if cohort.groups is None else cohort.groups
    return Sample(as_cells(cohort.X, cohort.rules), cohort.y, groups, cohort.rules)


def _impact_columns(cohort: Cohort, impact: str | Iterable[object] | None) -> list[int]:
    names = [rule.name for rule in cohort.rules]
    return list(dict.fromkeys(names.index(cohort.resolve(name)) for name in one_or_many(impact)))


@contextmanager
def _one_thread_without_warnings() -> Iterator[None]:
    """One BLAS thread, so that cores change no digit; and no solver's remarks on the screen."""
    # Recorded as well as ignored, because scikit-learn resets the filters while it works.
    with threadpool_limits(1), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore")
        yield


def cross_validate(
    name: str,
    sample: Sample,
    folds: Rows,
    trainings: Sequence[Training],
    goal: Goal,
    jobs: int,
    progress: str = "",
) -> CrossValidation:
    learnt = learn(name, sample, trainings, jobs, progress)
    decisions = [
        decide(
            sample.y[fit.held_out], fit.held_out_scores, sample.groups[fit.held_out], goal, t.seed
        )
        for fit, t in zip(learnt, trainings, strict=True)
    ]
    if name == "scorecard":
        decisions = [
            d.on_totals(fit.held_out_scores) for d, fit in zip(decisions, learnt, strict=True)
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
    draws = bootstrap_aucs(y, scores, folds, groups, resamples=resamples_for(len(y)), seed=seed)
    resampled = dict(zip(runs, draws, strict=True))
    freedom = degrees_of_freedom(y, folds, groups)
    models, changes, estimates = {}, {}, {}
    for name, run in runs.items():
        curves = [roc_curve(y[folds == k], run.scores[folds == k]) for k in range(FOLDS)]
        aucs = tuple(curve.auc for curve in curves)
        changes[name] = _inner_aucs(run, sample, folds) - np.array(aucs)[:, np.newaxis]
        estimates[name] = auc_estimate(float(np.mean(aucs)), resampled[name], y, run.scores, groups)
        fixed = cross_validated_interval(estimates[name], resampled[name], freedom)
        threshold = _threshold(run, [d.threshold for d in run.decisions], sample, folds)
        assert threshold is not None
        models[name] = ModelFindings(
            auc=with_refitting(fixed, changes[name], lowest=0.0),
            fold_aucs=aucs,
            curve=mean_curve(curves),
            threshold=threshold,
            guaranteed=_threshold(run, [d.guaranteed for d in run.decisions], sample, folds),
            calibration=measure_calibration(y, run.risks, groups),
            formula=_explanations.formula(
                run.learnt[-1].scorer, run.decisions[-1].calibrator, sample
            ),
            settings=run.learnt[-1].settings,
            fold_settings=tuple(fit.settings for fit in run.learnt[:-1]),
        )
    differences = []
    pairs = combinations(sorted(runs, key=lambda name: name == _BASELINE), 2)
    for first, second in sorted(pairs, key=lambda pair: _BASELINE not in pair):
        gaps = resampled[first] - resampled[second]
        fixed = cross_validated_difference(estimates[first], estimates[second], gaps, freedom)
        estimate = with_refitting(fixed, changes[first] - changes[second], lowest=-1.0)
        differences.append(Difference(first, second, estimate))
    return models, tuple(differences)


def _inner_aucs(run: CrossValidation, sample: Sample, folds: Rows) -> list[list[float]]:
    """For each fold, the AUCs of its inner models on its test rows."""
    tests = (np.flatnonzero(folds == fold) for fold in range(FOLDS))
    return [
        [auc(sample.y[rows], inner.scores(sample.cells, rows)) for inner in fit.inner_scorers]
        for fit, rows in zip(run.learnt[:-1], tests, strict=True)
    ]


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
        achieved = measure_flags(sample.y, flags, sample.groups)
    risk = float(run.decisions[-1].calibrator.risks(final))
    return Threshold(score=final, risk=risk, achieved=achieved)


def check_options(
    *,
    sensitivity: object = None,
    specificity: object = None,
    cost_ratio: object = None,
    model: object = None,
    models: object = None,
    seed: object = 0,
    jobs: object = None,
) -> Goal:
    """Refuse a bad option, and say what the threshold is for."""
    choose_models(model, models)
    check_count("--seed", seed, least=0)
    if jobs is not None and jobs != -1:  # joblib's way to ask for every core
        check_count("--jobs", jobs)
    if sum(value is not None for value in (sensitivity, specificity, cost_ratio)) > 1:
        raise ValueError(
            "Give only one of --sensitivity, --specificity and --cost-ratio: "
            "each fixes the threshold."
        )
    if sensitivity is not None:
        return Goal("sensitivity", check_share("--sensitivity", sensitivity, ends=False))
    if specificity is not None:
        return Goal("specificity", check_share("--specificity", specificity, ends=False))
    if cost_ratio is not None:
        return Goal("cost_ratio", check_positive("--cost-ratio", cost_ratio))
    return Goal("youden", None)


def choose_models(model: object, models: object) -> tuple[str, list[str]]:
    """The model to save, and those to compare, to which it is added if necessary."""
    requested = DEFAULT_MODELS if models is None else one_or_many(models)
    parts = (part.strip() for name in requested for part in str(name).split(","))
    names = [check_choice("--models", name, tuple(MODEL_NAMES)) for name in parts if name]
    if not names:
        raise ValueError(f"--models needs at least one of {', '.join(MODEL_NAMES)}.")
    if model is None:
        model = _BASELINE if _BASELINE in names else names[0]
    saved = check_choice("--model", model, tuple(MODEL_NAMES))
    return saved, list(dict.fromkeys([*names, saved]))


def _design_notices(sample: Sample, folds: Rows, n_features: int) -> Iterator[Notice]:
    events, others = groups_by_class(sample.y, sample.groups)
    count, kind = min((events, "patients with an event"), (others, "patients without an event"))
    if count < FEW_EVENTS:
        yield Notice(
            None,
            Kind.ROUGH_INTERVALS,
            f"With only {count} {kind}, the confidence intervals may be too narrow, "
            "and another cohort could give a very different threshold.",
        )
    if count < _EVENTS_PER_WEIGHT * n_features:
        yield Notice(
            None,
            Kind.MANY_WEIGHTS,
            f"Each model fits at least {n_features:,} weights to only {count:,} "
            f"{kind}, so the individual weights are unreliable.",
            "The AUCs remain valid, because they are measured on held-out rows.",
        )
    if (largest := np.bincount(folds).max() / len(folds)) > _LARGEST_FOLD:
        yield Notice(
            None,
            Kind.UNEVEN_FOLDS,
            f"Large groups put {largest:.0%} of the rows into one fold.",
            "A model's AUC gives each fold equal weight. The other results give each row equal "
            "weight.",
        )
    if (inside := _pairs_within_groups(sample, folds)) > _MOST_PAIRS_WITHIN_GROUPS:
        yield Notice(
            None,
            Kind.LARGE_GROUPS,
            f"The groups are so large that {inside:.0%} of the pairs that an AUC compares lie "
            "within one group.",
            "In new groups, the AUC may lie outside its confidence interval.",
        )


def _pairs_within_groups(sample: Sample, folds: Rows) -> float:
    """The mean share of a fold's pairs of an event and a non-event that come from one group."""
    shares = []
    for fold in np.unique(folds):
        groups, y = sample.groups[folds == fold], sample.y[folds == fold]
        events, others = np.bincount(groups, y), np.bincount(groups, ~y)
        shares.append(np.sum(events * others) / (events.sum() * others.sum()))
    return float(np.mean(shares))


def _model_notices(findings: ModelFindings, slope: float) -> Iterator[Notice]:
    if slope == 0:
        yield Notice(
            None,
            Kind.FLAT_RISK,
            "The event rate of held-out rows did not increase with the score. The saved model "
            "therefore gives every row the same risk, and its predicted classes are uninformative.",
        )
    if findings.auc.value >= _NEAR_PERFECT:
        yield Notice(
            None,
            Kind.NEAR_PERFECT,
            "The model separates events from non-events almost perfectly.",
            "Check that no column was recorded after the outcome, "
            "and that --group names the patient if patients repeat.",
        )
    achieved = findings.threshold.achieved
    if achieved is not None and (achieved.ppv is None or achieved.npv is None):
        yield Notice(
            None,
            Kind.EXTREME_THRESHOLD,
            f"Every held-out row was predicted {'negative' if achieved.ppv is None else 'positive'}"
            ". On this dataset, no other threshold met the goal better.",
        )


def _no_impact_notice(column: str) -> Notice:
    return Notice(
        column,
        Kind.NO_IMPACT,
        f"{column!r} has no impact curves: it does not give two sets of at least "
        f"{_explanations.FEWEST_ROWS} rows to compare, or it has a hidden subgroup.",
    )
