"""Cross-validate the models on the same folds, and warn of what weakens the results."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from threadpoolctl import threadpool_limits

from roclib._checks import check_choice, check_count, check_positive, check_share
from roclib.explain import WeightProfiles
from roclib.roc import AverageCurve, auc, mean_curve, roc_curve
from roclib.roc._outcomes import Estimate, Outcomes
from roclib.study._notices import Kind, Notice, by_gravity
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate import _explanations, _findings
from roclib.study.evaluate._findings import Findings, Results, on_grid, verdict
from roclib.study.evaluate._intervals import RESAMPLES, FoldMean, bootstrap_aucs, with_refitting
from roclib.study.model._fitting import FittedModel, Goal, Sample, fit_models
from roclib.study.model._folds import FOLDS, MOST_ROWS_FOR_INNER_FOLDS, Rows, plan
from roclib.study.model._model_file import SavedModel, TrainingRecord
from roclib.study.model._models import BASELINE, DEFAULT_MODELS, MODELS
from roclib.study.model._ranges import summarize_columns
from roclib.study.model._scorer import as_cells, check_size, learn_features
from roclib.study.read._cells import one_or_many

_RESAMPLES_IF_LARGE = 500  # There, more would take longer than logistic regression.
_EVENTS_PER_WEIGHT = 2
_LARGEST_FOLD = 0.35
_MOST_PAIRS_WITHIN_GROUPS = 0.1
_NEAR_PERFECT = 0.99


@dataclass(frozen=True)
class Design:
    """A study's checked options: the models to compare, the one to save, and its threshold."""

    names: tuple[str, ...]
    saved: str
    goal: Goal
    seed: int
    jobs: int


def check_design(
    model: object, models: object, goals: dict[str, object], seed: object, jobs: object
) -> Design:
    """`goals` holds the options for a sensitivity, a specificity and a cost ratio, by keyword."""
    requested = DEFAULT_MODELS if models is None else one_or_many(models)
    parts = (part.strip() for name in requested for part in str(name).split(","))
    if not (names := [check_choice("--models", name, tuple(MODELS)) for name in parts if name]):
        raise ValueError(f"--models needs at least one of {', '.join(MODELS)}.")
    default = BASELINE if BASELINE in names else names[0]
    saved = check_choice("--model", default if model is None else model, tuple(MODELS))
    match [(kind, value) for kind, value in goals.items() if value is not None]:
        case []:
            goal = Goal("youden")
        case [("cost_ratio", ratio)]:
            goal = Goal("cost_ratio", check_positive("--cost-ratio", ratio))
        case [("sensitivity" | "specificity" as kind, rate)]:
            goal = Goal(kind, check_share(f"--{kind}", rate, ends=False))
        case _:
            raise ValueError(
                "Give only one of --sensitivity, --specificity and --cost-ratio: each fixes the "
                "threshold."
            )
    cores = -1 if jobs in (None, -1) else check_count("--jobs", jobs)  # joblib's -1 is all of them.
    compared = tuple(dict.fromkeys([*names, saved]))
    return Design(compared, saved, goal, check_count("--seed", seed, least=0), cores)


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyFindings(Findings):
    design: Design
    inner_folds: int  # 1 stands for one held-out part
    resamples: int
    no_guarantee: str
    curves: dict[str, Results]  # each model's mean ROC curve
    impacts: list[_explanations.ColumnImpact]
    # The saved model if it is linear. For the network, the first linear one that was compared.
    explained: str | None
    formula: Results | None  # of that model's score, with its calibrator
    profiles: WeightProfiles | None  # a run for each of its fits, on different rows


class _CrossValidation:
    """One model's fit for each fold and to all rows, and each row's result as a test row."""

    def __init__(self, fits: list[FittedModel], sample: Sample, folds: Rows) -> None:
        *self.of_folds, self.final = fits
        self._outcomes, self._folds = sample.outcomes, folds
        self.scores, self.risks = np.empty((2, len(folds)))
        curves, changes = [], []
        for fold, fit in enumerate(self.of_folds):
            rows = np.flatnonzero(folds == fold)
            y, weights = (part := sample.outcomes.only(rows)).positive, part.weights
            self.scores[rows] = fit.scorer.scores(sample.cells, rows)
            self.risks[rows] = fit.calibrator.risks(self.scores[rows])
            curves.append(roc_curve(y, self.scores[rows], sample_weight=weights))
            inner = (scorer.scores(sample.cells, rows) for scorer in fit.inner_scorers)
            changes.append([auc(y, s, sample_weight=weights) - curves[-1].auc for s in inner])
        self.fold_aucs = [curve.auc for curve in curves]
        self.curve: AverageCurve = mean_curve(curves)
        self.changes = np.array(changes)  # as `with_refitting` takes them

    def flags(self, cut: str) -> NDArray[np.bool_]:
        return self.scores >= np.array([getattr(fit, cut) for fit in self.of_folds])[self._folds]

    def threshold(self, cut: str) -> Results | None:
        """The final model's "threshold" or "guaranteed" one, and what the folds' own achieved."""
        if (score := getattr(self.final, cut)) is None:
            return None
        is_tested = all(getattr(fit, cut) is not None for fit in self.of_folds)
        achieved = _findings.at_threshold(self._outcomes, self.flags(cut)) if is_tested else None
        return {"score": score, "risk": self.final.calibrator.risks(score), "achieved": achieved}


def cross_validate(cohort: Cohort, design: Design, impact: object) -> StudyFindings:
    outcomes, rules, seed = cohort.outcomes, cohort.rules, design.seed
    asked = list(dict.fromkeys(map(cohort.resolve, one_or_many(impact))))
    sample = Sample(as_cells(cohort.X, rules), outcomes, rules)
    features = learn_features(sample.cells, np.arange(len(cohort.y)), rules)
    check_size(len(cohort.y), len(features))
    features = tuple(feature for feature in features if not feature.is_reference)
    folds, trainings = plan(cohort.y, outcomes.group, seed)
    runs = {}
    # Threads keep the memory that they have used, so the models that need none come first.
    in_turn = sorted(design.names, key=lambda name: MODELS[name].can_share_threads)
    # One BLAS thread, so that cores change no digit. A solver's remarks are recorded as well as
    # ignored, because scikit-learn resets the filters while it works.
    with threadpool_limits(1), warnings.catch_warnings(record=True, action="ignore"):
        for number, name in enumerate(in_turn, 1):
            step = f"Model {number} of {len(design.names)}, {MODELS[name].title}"
            with config_context(assume_finite=True, skip_parameter_validation=True):
                fits = fit_models(MODELS[name], sample, trainings, design.goal, design.jobs, step)
            runs[name] = _CrossValidation(fits, sample, folds)
    runs = {name: runs[name] for name in design.names}
    resamples = _RESAMPLES_IF_LARGE if len(folds) > MOST_ROWS_FOR_INNER_FOLDS else RESAMPLES
    models, differences = _compare_models(runs, outcomes, folds, resamples, seed)

    chosen, is_card = runs[design.saved], MODELS[design.saved].is_card
    # The folds' scorecards have totals on different scales, so their risks are pooled.
    pooled = chosen.risks if is_card else chosen.scores
    results = _findings.measure(cohort, pooled, chosen.risks, chosen.flags("threshold"))
    private, final = _findings.private_columns(results), chosen.final
    impacts = _explanations.impacts(sample, final.scorer, chosen.risks, asked, private, seed)
    linear = (name for name in (design.saved, *runs) if MODELS[name].is_linear and not is_card)
    formula = profiles = None
    if explained := next(linear, None):
        formula = _explanations.formula(runs[explained].final, sample)
        profiles = _explanations.profiles(runs[explained].of_folds, features, sample)
    results |= {
        "columns": cohort.columns,
        "goal": design.goal._asdict(),
        "models": models,
        "differences": differences,
        "auc": models[design.saved]["auc"],
        "roc_curve": on_grid(chosen.curve),
        "log_odds": _explanations.as_log_odds(formula) if explained == design.saved else None,
        "scorecard": _explanations.card(final, sample, private) if final.scorer.card else None,
        "folds": FOLDS,
        "seed": seed,
    }
    notices = [*cohort.notices, *_findings.size_notices(outcomes, results)]
    notices += [*_design_notices(outcomes, folds, len(features)), *_model_notices(results, final)]
    notices += _explanations.lacking_impacts(asked, impacts)
    cohort = replace(cohort, notices=by_gravity(notices))
    held_out = pd.DataFrame({"fold": folds})
    for name, run in runs.items():
        held_out[f"{name}_score"], held_out[f"{name}_risk"] = run.scores, run.risks
    return StudyFindings(
        cohort=cohort,
        saved=_saved_model(design.saved, cohort, final, results["auc"]),
        results=results,
        predictions=held_out,
        risks=chosen.risks,
        design=design,
        inner_folds=len(trainings[0].inner),
        resamples=resamples,
        no_guarantee=final.no_guarantee,
        curves={name: on_grid(run.curve) for name, run in runs.items()},
        impacts=impacts,
        explained=explained,
        formula=formula,
        profiles=profiles,
    )


def _compare_models(
    runs: dict[str, _CrossValidation], outcomes: Outcomes, folds: Rows, resamples: int, seed: int
) -> tuple[Results, list[Results]]:
    """Each model's results; and each pair's difference, starting with those from the baseline."""
    scores, means, models = np.array([run.scores for run in runs.values()]), {}, {}
    draws = bootstrap_aucs(outcomes, scores, folds, resamples, seed)
    for (name, run), own in zip(runs.items(), draws, strict=True):
        means[name] = FoldMean.of(float(np.mean(run.fold_aucs)), own, outcomes, run.scores, folds)
        models[name] = {
            "auc": with_refitting(means[name].interval(), run.changes, lowest=0.0),
            "fold_aucs": run.fold_aucs,
            "threshold": run.threshold("threshold"),
            "guaranteed_threshold": run.threshold("guaranteed"),
            "calibration": _findings.calibration(outcomes, run.risks),
            "settings": run.final.settings,
        }
    differences = []
    pairs = combinations(sorted(runs, key=lambda name: name == BASELINE), 2)
    for a, b in sorted(pairs, key=lambda pair: BASELINE not in pair):
        gap = with_refitting(means[a].minus(means[b]), runs[a].changes - runs[b].changes, -1.0)
        judged = {"clear": not gap.low <= 0 <= gap.high, "verdict": verdict(gap)}
        differences.append({"first": a, "second": b, "auc": gap, **judged})
    return models, differences


def _saved_model(kind: str, cohort: Cohort, fit: FittedModel, auc: Estimate) -> SavedModel:
    rules, scorer = cohort.rules, fit.scorer
    if scorer.card and scorer.features:  # New rows then need only the columns on the card.
        used = sorted({feature.column for feature in scorer.features})
        items = (replace(item, column=used.index(item.column)) for item in scorer.features)
        rules, scorer = tuple(rules[i] for i in used), replace(scorer, features=tuple(items))
    summaries = summarize_columns(cohort.X[[rule.name for rule in rules]])
    return SavedModel(
        kind=kind,
        target=cohort.target,
        labels=cohort.labels,
        group=cohort.group,
        follow_up=cohort.follow_up,
        rules=rules,
        unused_predictors=tuple(rule.name for rule in cohort.rules if rule.name not in summaries),
        scorer=scorer,
        calibrator=fit.calibrator,
        threshold=fit.threshold,
        training=TrainingRecord(
            rows=len(cohort.y),
            events=int(cohort.y.sum()),
            auc=auc.value,
            auc_interval=(auc.low, auc.high),
            columns=summaries,
        ),
        # Whoever uses the model should hear of a possible leak, even if it was checked.
        notices=tuple(n for n in cohort.notices if not n.answered_by or n.kind == Kind.LEAK),
    )


def _design_notices(outcomes: Outcomes, folds: Rows, n_features: int) -> Iterator[Notice]:
    count, patients = _findings.scarcer_class(outcomes)
    if count < _EVENTS_PER_WEIGHT * n_features:
        finding = (
            f"Each model fits at least {n_features:,} weights to only {count:,} {patients}, so the "
            "individual weights are unreliable."
        )
        advice = "The AUCs remain valid, because they are measured on held-out rows."
        yield Notice(None, Kind.MANY_WEIGHTS, finding, advice)
    if (largest := np.bincount(folds).max() / len(folds)) > _LARGEST_FOLD:
        finding = f"Large groups put {largest:.0%} of the rows into one fold."
        advice = "A model's AUC gives each fold equal weight, but the other results do not."
        yield Notice(None, Kind.UNEVEN_FOLDS, finding, advice)
    shares = []
    for fold in range(FOLDS):
        groups, y = outcomes.group[folds == fold], outcomes.positive[folds == fold]
        shares.append(
            np.sum(np.bincount(groups, y) * np.bincount(groups, ~y)) / y.sum() / (~y).sum()
        )
    if (inside := np.mean(shares)) > _MOST_PAIRS_WITHIN_GROUPS:
        finding = (
            f"The groups are so large that {inside:.0%} of the pairs that an AUC compares lie "
            "within one group."
        )
        advice = "In new groups, the AUC may lie outside its confidence interval."
        yield Notice(None, Kind.LARGE_GROUPS, finding, advice)


def _model_notices(results: Results, fit: FittedModel) -> Iterator[Notice]:
    if fit.calibrator.slope == 0:
        finding = (
            "The event rate of held-out rows did not increase with the score. The saved model "
            "therefore gives every row the same risk, and its predicted classes are uninformative."
        )
        yield Notice(None, Kind.FLAT_RISK, finding)
    if results["auc"].value >= _NEAR_PERFECT:
        finding = "The model separates events from non-events almost perfectly."
        advice = "Check that no column was recorded after the outcome, and that no patient repeats."
        yield Notice(None, Kind.NEAR_PERFECT, finding, advice)
    for value, prediction in ("ppv", "negative"), ("npv", "positive"):
        if not results["at_threshold"][value]:
            finding = f"Every held-out row was predicted {prediction}."
            advice = "On this dataset, no other threshold met the goal better."
            yield Notice(None, Kind.EXTREME_THRESHOLD, finding, advice)
