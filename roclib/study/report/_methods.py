"""The Methods text, to adapt for a manuscript. Its numbers are the ones that the study uses."""

import math
from collections.abc import Iterator, Sequence

from roclib._logistic import COSTS
from roclib.mlp import SplitErrorMLP
from roclib.scorecard import ScorecardClassifier
from roclib.study._messages import counted, listing, shorten
from roclib.study._notices import Kind
from roclib.study.columns._cohort import Cohort
from roclib.study.columns._rules import OTHER
from roclib.study.evaluate._findings import LEVEL, Evaluation
from roclib.study.evaluate._validation import Validation
from roclib.study.model._fitting import MOST_ROWS_FOR_MARGIN, WEIGHT_DECAYS
from roclib.study.model._scorer import FEWEST_MISSING, LEAST_MISSING_SHARE
from roclib.study.report._outputs import versions
from roclib.study.report._summary import outcome, purpose, subject

_MOST_NAMES = 50
_CLEANING = {
    Kind.BOUND: "A value recorded as a limit, such as <0.5, was replaced by that limit.",
    Kind.NOT_A_NUMBER: "Entries that could not be read as numbers were not used.",
    Kind.RARE_LEVELS: "Rare categories were pooled, or treated as missing if very few.",
    Kind.OUT_OF_RANGE: "Extreme but possible values were kept unchanged.",
}


def of_study(cohort: Cohort, evaluation: Evaluation) -> list[str]:
    """The paragraphs."""
    design = evaluation.design
    inner = f"{design.inner_folds}-fold cross-validation"
    inner = inner if design.inner_folds > 1 else "one held-out fifth"
    units = "groups" if design.groups else "rows"
    saved = subject(evaluation.chosen)
    pooled = "risks" if evaluation.card else "scores and risks"
    is_card = [name == "scorecard" for name in evaluation.models]
    preparation = (
        f"{'Except for the scorecard, a' if any(is_card) else 'A'} missing numeric value was "
        "imputed with the median of the training rows, and a missing category with their most "
        "common category (single imputation). A missing-value indicator was added for each "
        f"predictor that was missing in {FEWEST_MISSING} or more training rows, if these were at "
        f"least {LEAST_MISSING_SHARE:.0%} of the training rows. Categories were one-hot encoded, "
        "and the features were standardised. No other transformation was applied."
    )
    return [
        _data(cohort, "candidate predictors"),
        *[preparation] * (not all(is_card)),
        *_models(evaluation, inner),
        "Each model's scores were converted to risks by logistic calibration (Platt scaling), and "
        f"a threshold was chosen {purpose(evaluation.goal)}. Both were fitted to held-out scores "
        f"from {inner} within the training rows. Coefficients on the log-odds scale include this "
        "calibration.",
        f"Performance was estimated by {design.folds}-fold cross-validation, stratified by outcome"
        f"{', with all rows of a group in the same fold' if design.groups else ''}. Imputation, "
        "scaling, tuning, calibration and the choice of the threshold were repeated within each "
        "training set. We report the mean of the folds' areas under the ROC curve (AUC). Its "
        f"{LEVEL:.0%} confidence interval, and those of the paired differences between models, "
        f"came from {design.resamples:,} bootstrap resamples of {units} within folds, and "
        "each AUC's interval was extended to include a score interval with the same variance. The "
        "intervals were widened by a jackknife estimate of the variance due to refitting the "
        "models.",
        f"The other measures used the pooled held-out {pooled} of {saved}, and their "
        f"confidence intervals omit refitting. {_measures(cohort)}",
        f"The final model was {saved}, fitted to all rows by the same procedure. It has not been "
        f"validated externally. The random seed was {design.seed}. {_software()}",
    ]


def of_validation(validation: Validation) -> list[str]:
    cohort, training = validation.cohort, validation.saved.training
    developed = (
        f"on {training.rows:,} rows with {training.events:,} events" if training else "earlier"
    )
    saved = validation.saved
    imputes = any(f.kind != "missing" and not math.isnan(f.fill) for f in saved.scorer.features)
    details = {
        " A missing numeric value was imputed with the median of the training rows, and a missing "
        "category with their most common category.": imputes,
        " The model's missing-value indicators were also applied.": any(
            feature.kind == "missing" for feature in saved.scorer.features
        ),
        " The study's codes for missing values were treated as missing.": any(
            rule.missing for rule in saved.rules
        ),
        " A category that the model did not know was treated as its pooled rare category if it "
        "had one.": any(OTHER in rule.levels for rule in saved.rules),
    }
    variance = "Obuchowski's variance for clustered data" if cohort.group else "DeLong's variance"
    return [
        _data(cohort, "model's predictors"),
        f"We validated a model ({subject(saved.kind)}) that had been developed "
        f"{developed}. Its weights, its conversion of scores to risks and its threshold were "
        "applied unchanged."
        + "".join(sentence for sentence, applies in details.items() if applies),
        "Discrimination was measured by the area under the ROC curve (AUC), with a "
        f"{LEVEL:.0%} score confidence interval (Newcombe's, scaled to {variance}). "
        f"{_measures(cohort)} Each predictor was compared with the "
        "training data by its standardised mean difference.",
        _software(),
    ]


def _data(cohort: Cohort, predictors: str) -> str:
    causes = [f"{rows:,} with {reason}" for reason, rows in cohort.rows_left_out.items()]
    groups = f" from {cohort.n_groups:,} groups ({shorten(cohort.group)})" if cohort.group else ""
    names = listing([shorten(rule.name) for rule in cohort.rules], _MOST_NAMES)
    kinds = {notice.kind for notice in cohort.notices}
    sentences = [
        f"Of {cohort.rows_read:,} rows, we excluded {listing(causes)}." if causes else "",
        f"We analysed {len(cohort.y):,} rows{groups}, with {counted(cohort.y.sum(), 'event')} "
        f"({outcome(cohort)}). The {predictors} were: {names}.",
        *(sentence for kind, sentence in _CLEANING.items() if kind in kinds),
        *_answers(cohort),
    ]
    return " ".join(filter(None, sentences))


def _answers(cohort: Cohort) -> Iterator[str]:
    """What the user said about the table, and which findings were checked and accepted."""

    def names(columns: Sequence[str]) -> str:
        return listing([shorten(name) for name in columns], _MOST_NAMES)

    if len(cohort.labels.negative) > 1:
        yield f"The outcomes {names(cohort.labels.negative)} were counted as non-events."
    codes = cohort.codes.named | {cohort.target: cohort.labels.missing}
    for column, own in [*codes.items(), ("any predictor", cohort.codes.bare)]:
        if own:
            yield f"In {shorten(column)}, we treated {names(own)} as missing."
    lists = {
        "We left out these columns: {}.": cohort.excluded,
        "We checked these columns, and used them as they were: {}.": cohort.keep,
        "In these existing scores, a lower value meant a higher risk: {}.": cohort.lower_is_worse,
    }
    yield from (text.format(names(columns)) for text, columns in lists.items() if columns)
    if checked := [notice.finding for notice in cohort.notices if notice.answered_by]:
        yield f"We reviewed and accepted the following. {' '.join(checked[:_MOST_NAMES])}"


def _models(evaluation: Evaluation, inner: str) -> Iterator[str]:
    network, card = SplitErrorMLP(), ScorecardClassifier()
    for name, found in evaluation.models.items():
        settings = found.settings
        if name == "logistic":
            yield (
                "Logistic regression had a ridge (L2) penalty. Its inverse strength C was chosen "
                f"among the powers of ten from {COSTS[0]:g} to {COSTS[-1]:g}, by the log loss in "
                f"{inner} within the training rows. For the fit to all rows, C was "
                f"{settings['C']:g}."
            )
        elif name == "roger":
            yield (
                "ROGER (Sebag, Azé and Lucas, 2003) is a linear score whose weights were found by "
                "an evolution strategy, starting from the difference between the class means. It "
                "maximised an AUC that was smoothed by a margin. The margin was chosen by "
                f"cross-validation on at most {MOST_ROWS_FOR_MARGIN:,} training rows. For the fit "
                f"to all rows, it was {settings['margin']:g}."
            )
        elif name == "mlp":
            yield (
                "The balanced network (Castro and Braga, 2009) had one hidden layer of "
                f"{network.n_hidden} tanh nodes. It was trained for {network.n_epochs:,} epochs of "
                "gradient descent on a squared error that gave both classes the same weight. Its "
                f"weight decay was chosen from {listing([f'{a:g}' for a in WEIGHT_DECAYS])}, "
                f"by the AUC of shorter training runs in {inner} within the training rows. For "
                f"the fit to all rows, it was {settings['alpha']:g}."
            )
        else:
            yield (
                f"The scorecard had at most {card.n_items} items, each worth a whole number of "
                f"points from -{card.max_points} to {card.max_points}. A beam search chose the "
                f"items, their cut-offs (among up to {card.n_cuts} round values for each "
                "predictor) and their points, to maximise a smoothed AUC. An item could also name "
                "a category, or ask whether a value was missing. No value was imputed."
            )


def _measures(cohort: Cohort) -> str:
    grouped = " The intervals allow for correlation within groups." if cohort.group else ""
    rates = f"Sensitivity, specificity and predictive values have Wilson intervals.{grouped}"
    sentences = [
        "Calibration was assessed by a loess curve, the calibration intercept and slope (with Wald "
        "intervals), the ratio of observed to expected events, and the Brier score. Clinical "
        f"usefulness was assessed by the net benefit in a decision curve. {rates}"
    ]
    if names := [shorten(name) for name in cohort.compared]:
        method = "the score intervals of the two AUCs and their correlation"
        if not cohort.group:
            method = (
                f"DeLong's paired method (or by {method}, if a class had fewer than 30 rows or a "
                "score separated the classes)"
            )
        sentences.append(
            f"The model's AUC was compared with that of {listing(names, _MOST_NAMES)} in the "
            f"rows that had the existing score, by {method}."
        )
    if names := [shorten(name) for name in cohort.subgroups]:
        sentences.append(
            f"Performance was also reported by {listing(names, _MOST_NAMES)}, without adjustment "
            "for multiple comparisons."
        )
    return " ".join(sentences)


def _software() -> str:
    used = [f"{package} {number}" for package, number in versions().items()]
    return f"The analysis used {listing(used, len(used))}."
