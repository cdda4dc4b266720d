"""Which models a study compares, saves and explains."""

import numpy as np
import pytest
from scipy.special import expit, logit

from roclib import auc
from roclib.study import RiskModel, cross_validated_auc
from roclib.study.evaluate._cross_validation import choose_models, evaluate
from roclib.study.report import _figures
from roclib.study.report._report import study_report
from tests.study.cohorts import clinic, cohort_of, worked_by_hand

PLANTED = {"age", "crp", "smoking"}


@pytest.fixture(scope="module")
def cohort():
    cohort = cohort_of(*clinic(200))
    vars(cohort).update(
        compared={"crp": cohort.X["crp"].to_numpy()}, subgroups={"sex": cohort.X["sex"]}
    )
    return cohort


@pytest.fixture(scope="module")
def logistic(cohort):
    return evaluate(cohort, models="logistic")


@pytest.fixture
def page(cohort, monkeypatch):
    monkeypatch.setattr(_figures, "render", lambda *_: {"svg": b""})
    return lambda study: study_report(cohort, study, [], "").files({}, None)["report.html"].decode()


@pytest.mark.parametrize(
    ("model", "models", "expected"),
    [
        (None, None, ("logistic", ["roger", "mlp", "logistic"])),
        (None, ["roger", "logistic", "roger"], ("logistic", ["roger", "logistic"])),
        (None, ["logistic", "mlp"], ("logistic", ["logistic", "mlp"])),
        (None, "mlp, scorecard", ("mlp", ["mlp", "scorecard"])),
        ("mlp", "logistic", ("mlp", ["logistic", "mlp"])),
    ],
)
def test_the_saved_model_is_always_among_those_compared(model, models, expected):
    assert choose_models(model, models) == expected


def test_logistic_regression_alone_explains_itself(logistic, page):
    assert (list(logistic.models), logistic.differences) == (["logistic"], ())
    assert (logistic.chosen, logistic.profiled) == ("logistic", "logistic")
    assert logistic.profiles.weights.median().idxmax() in ("age", "smoking = current")
    assert {impact.column for impact in logistic.impacts[:2]} <= PLANTED
    text = page(logistic)
    assert "cross-validated estimate" in text
    assert "not the saved model" not in text


def test_the_network_alone_has_impact_curves_but_no_weights(cohort, page):
    study = evaluate(cohort, models=["mlp"])
    assert (study.profiled, study.profiles, len(study.impacts)) == (None, None, 3)
    assert {impact.column for impact in study.impacts[:2]} <= PLANTED
    assert "no short formula" in page(study)


def test_other_models_change_no_result_and_their_explanations_are_named(cohort, logistic, page):
    study = evaluate(cohort, models=["logistic"], model="mlp")
    assert study.models["logistic"].auc == logistic.models["logistic"].auc
    assert [(gap.first, gap.second) for gap in study.differences] == [("mlp", "logistic")]
    assert "weights of logistic regression, which is not the saved model" in page(study)


def test_the_logistic_formula_gives_the_saved_models_risks_and_odds_ratios(logistic, cohort, page):
    formula, X = logistic.models["logistic"].formula.log_odds(), cohort.X

    def log_odds(rows):
        return logit(RiskModel(logistic.saved).score(rows)["risk"].to_numpy())

    total = worked_by_hand(formula, X)
    assert expit(total.to_numpy()) == pytest.approx(expit(log_odds(X)), abs=1e-9)

    weights = {(t.column, t.level): t.weight for t in formula.terms if t.kind != "missing"}
    older = log_odds(X.assign(age=61)) - log_odds(X.assign(age=60))
    assert older == pytest.approx(weights["age", None])
    reference = X["smoking"].mode()[0]
    for level in "never", "former", "current":
        change = log_odds(X.assign(smoking=level)) - log_odds(X.assign(smoking=reference))
        assert change == pytest.approx(weights["smoking", level])
    cells = (f"{weights['age', None]:.6g}", f"{np.exp(weights['age', None]):.4g}")
    assert "".join(f'<td class="number">{cell}</td>' for cell in cells) in page(logistic)


def test_compared_scores_and_subgroups_use_the_held_out_predictions(logistic, cohort):
    scores, y = logistic.held_out["logistic_score"], cohort.y
    (crp,), (women, _) = logistic.performance.compared, logistic.performance.subgroups
    known, female = cohort.X["crp"].notna(), cohort.X["sex"] == "F"
    assert crp.model_auc.value == auc(y[known], scores[known])
    assert women.auc.value == auc(y[female], scores[female])


def test_on_noise_refitting_about_doubles_the_variance_of_the_auc(rng):
    study = evaluate(cohort_of(rng.normal(size=(200, 10)), np.arange(200) < 50), models="logistic")
    rows, widened = study.held_out, study.models["logistic"].auc
    fixed = cross_validated_auc(np.arange(200) < 50, rows["logistic_score"], rows["fold"])
    assert widened.value == fixed.auc
    assert 1.3 < ((widened.high - widened.low) / (fixed.high - fixed.low)) ** 2 < 3
