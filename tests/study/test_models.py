"""Which models a study compares, and how it tunes, saves and explains them."""

import _thread
import io
import queue
import re
import signal
import sys
import threading
import warnings
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from tqdm import tqdm

from roclib import RogerClassifier, load_model, run_study
from roclib.study.model._models import MODELS, Model
from tests.study.cohorts import clinic

PLANTED = {"age", "crp", "smoking"}


def study_of(X, y, models="logistic", **options):
    table = pd.DataFrame(X).rename(columns=str).assign(outcome=y)
    return run_study(table, target="outcome", positive=True, models=models, **options)


def worked_by_hand(formula, X):
    """Each row's sum of the formula's intercept and terms."""
    total = formula["intercept"]
    for term in formula["terms"]:
        column = X[term["column"]]
        values = column == term["level"] if term["kind"] == "level" else column.isna()
        total += term["weight"] * (
            column.fillna(term["fill"]) if term["kind"] == "number" else values
        )
    return total.to_numpy()


def page(folder):
    return " ".join((folder / "report.html").read_text("utf-8").split())


def impact_curves(folder):
    """The report's table of impact curves, indexed by the predictor and the rows compared."""
    curves = pd.read_csv(folder / "tables" / "impact.csv", index_col=0)
    return curves.set_axis(curves.index.str.split(": ", expand=True))


def discriminant(X, y, seed):
    return LinearDiscriminantAnalysis().fit(X, y)


@pytest.fixture(scope="module")
def cohort():
    return clinic(300)


@pytest.fixture(scope="module")
def logistic_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("logistic")


@pytest.fixture(scope="module")
def logistic(cohort, logistic_folder):
    return study_of(*cohort, out=logistic_folder)


@pytest.fixture
def add_model(monkeypatch):
    def add_model(name, fit=discriminant, **fields):
        monkeypatch.setitem(MODELS, name, Model(title=name, methods="", fit=fit, **fields))

    return add_model


def test_a_new_linear_model_is_added_in_one_place(cohort, monkeypatch, tmp_path):
    X, y = cohort
    methods = "The discriminant assumed that both classes have the same covariance."
    model = Model(title="linear discriminant", methods=methods, fit=discriminant)
    monkeypatch.setitem(MODELS, "x", model)

    study = study_of(X, y, ["logistic", "x"], model="x")
    study.save(tmp_path)

    assert study.aucs.loc["x", "auc"] == pytest.approx(study.aucs.loc["logistic", "auc"], abs=0.03)
    assert "This is the saved model: linear discriminant" in page(tmp_path)
    assert methods in page(tmp_path)
    assert methods in (tmp_path / "methods.txt").read_text("utf-8")
    loaded = load_model(tmp_path / "model.json")
    assert "linear discriminant" in repr(loaded)
    pd.testing.assert_frame_equal(loaded.score(X), study.model.score(X))
    by_hand = expit(worked_by_hand(study.to_dict()["log_odds"], X))
    assert loaded.score(X)["risk"].to_numpy() == pytest.approx(by_hand, abs=1e-9)


@pytest.mark.parametrize(
    ("model", "models", "saved", "compared"),
    [
        (None, ["x", "logistic", "x"], "logistic", ["x", "logistic"]),
        (None, ["logistic", "x"], "logistic", ["logistic", "x"]),
        (None, "z, x", "z", ["z", "x"]),
        ("x", "logistic", "x", ["logistic", "x"]),
    ],
)
def test_the_saved_model_is_always_among_those_compared(
    cohort, add_model, model, models, saved, compared
):
    add_model("x")
    add_model("z")
    study = study_of(*cohort, models, model=model)
    assert (study.to_dict()["saved_model"], list(study.aucs.index)) == (saved, compared)


@pytest.mark.parametrize(
    ("saved", "better"), [("poor", ["good"]), ("fair", ["good"]), ("good", [])]
)
def test_the_summary_says_how_to_save_the_best_model(rng, add_model, saved, better):
    def using_the_first(columns):
        def fit(X, y, seed):
            model = discriminant(X, y, seed)
            model.coef_[:, columns:] = 0
            return model

        return fit

    for name, columns in {"poor": 1, "fair": 3, "good": 6}.items():
        add_model(name, using_the_first(columns))
    X = rng.normal(size=(600, 6))
    study = study_of(X, X.sum(axis=1) > rng.logistic(size=600), "poor,fair,good", model=saved)
    assert re.findall(r"--\s*model\s+(\w+)", repr(study)) == better


def test_logistic_regression_alone_explains_itself(logistic, logistic_folder):
    assert (list(logistic.aucs.index), logistic.to_dict()["differences"]) == (["logistic"], [])
    assert set(impact_curves(logistic_folder).index.unique(0)[:2]) <= PLANTED
    assert "The weights of 30 fits of logistic regression" in page(logistic_folder)
    assert "not the saved model" not in page(logistic_folder)


def test_the_network_alone_has_impact_curves_but_no_weights(cohort, tmp_path):
    study = study_of(*cohort, "mlp", out=tmp_path)
    assert study.to_dict()["log_odds"] is None
    columns = impact_curves(tmp_path).index.unique(0)
    assert len(columns) == 3
    assert set(columns[:2]) <= PLANTED
    assert "no short formula" in page(tmp_path)
    assert "Weight profiles" not in page(tmp_path)


def test_other_models_change_no_result_and_their_explanations_are_named(cohort, logistic, tmp_path):
    results = study_of(*cohort, model="mlp", out=tmp_path).to_dict()
    assert results["models"]["logistic"] == logistic.to_dict()["models"]["logistic"]
    assert [(gap["first"], gap["second"]) for gap in results["differences"]] == [
        ("mlp", "logistic")
    ]
    assert "weights of logistic regression, which is not the saved model" in page(tmp_path)


def test_impact_curves_show_what_was_planted_and_hide_tiny_levels(cohort, tmp_path):
    X, y = cohort
    X = X.assign(stent=np.arange(300) % 50 == 0, ward=np.repeat(["a", "b", "c"], [148, 4, 148]))
    study_of(X.astype({"stent": int}), y, impact=["age", "smoking", "stent", "ward"], out=tmp_path)
    curves = impact_curves(tmp_path)
    rows, risks = curves["Rows"], curves["Median predicted risk"].str.rstrip("%").astype(float)
    assert rows["age"].tolist() == [X["age"].count() // 10] * 2
    assert risks["age"].idxmin().startswith("Lowest tenth")
    assert risks["smoking"].idxmax() == "current"
    assert rows["stent"].to_dict() == {"0": 294, "1": 6}
    assert rows["ward"].to_dict() == {"a": 148, "c": 148}


def test_the_formula_gives_the_saved_models_risks_and_odds_ratios(
    cohort, logistic, logistic_folder
):
    (X, _), formula = cohort, logistic.to_dict()["log_odds"]
    model = load_model(logistic_folder / "model.json")

    def log_odds(rows):
        return logit(model.score(rows)["risk"].to_numpy())

    assert worked_by_hand(formula, X) == pytest.approx(log_odds(X), abs=1e-9)
    weights = {
        (t["column"], t["level"]): t["weight"] for t in formula["terms"] if t["kind"] != "missing"
    }
    few = X[:5]
    older = log_odds(few.assign(age=61)) - log_odds(few.assign(age=60))
    assert older == pytest.approx(weights["age", None])
    reference = log_odds(few.assign(smoking=X["smoking"].mode()[0]))
    for level in "never", "former", "current":
        change = log_odds(few.assign(smoking=level)) - reference
        assert change == pytest.approx(weights["smoking", level])
    cells = (f"{weights['age', None]:.6g}", f"{np.exp(weights['age', None]):.4g}")
    assert "".join(f'<td class="number">{cell}</td>' for cell in cells) in page(logistic_folder)


def test_a_gap_counts_as_the_median_or_commonest_and_has_a_term_if_frequent(cohort, logistic):
    X, terms = cohort[0], logistic.to_dict()["log_odds"]["terms"]
    fills = {term["column"]: term["fill"] for term in terms if term["kind"] == "number"}
    assert fills == pytest.approx(X[["age", "crp", "noise"]].median().to_dict())
    references = {term["column"]: term["level"] for term in terms if term["reference"]}
    assert references == {name: X[name].mode()[0] for name in ("smoking", "sex")}
    assert [term["column"] for term in terms if term["kind"] == "missing"] == ["crp", "smoking"]


def test_weight_decay_is_weak_for_an_interaction_and_strong_for_a_noisy_sum(rng):
    def decay(X, y):
        return study_of(X, y, "mlp").to_dict()["models"]["mlp"]["settings"]["alpha"]

    X = rng.normal(size=(300, 20))
    assert decay(X[:, :2], X[:, 0] * X[:, 1] > 0) <= 0.01
    assert decay(X, X.sum(axis=1) / 4 > rng.logistic(size=300)) >= 0.03


def test_the_ridge_penalty_is_weaker_for_a_clear_signal_than_for_noise(rng):
    def cost(X, y):
        return study_of(X, y).to_dict()["models"]["logistic"]["settings"]["C"]

    X = rng.normal(size=(300, 10))
    assert cost(X, np.arange(300) < 150) < 1 <= cost(X, X.sum(axis=1) > rng.logistic(size=300) / 2)


@pytest.fixture
def roger_fits(monkeypatch):
    """The margin asked for, the margin used, and the counts of rows and events, for each fit."""
    fits = []

    def short_fit(model, X, y, fit=RogerClassifier.fit):
        fit(model.set_params(max_evaluations=100), X, y)
        fits.append((model.margin, model.margin_, len(y), y.sum()))
        return model

    monkeypatch.setattr(RogerClassifier, "fit", short_fit)
    return fits


def test_the_margin_is_chosen_once_on_a_sample_that_keeps_rare_events(rng, roger_fits):
    y = np.arange(6000) % 150 == 0
    study = study_of(rng.normal(size=(6000, 2)) + y[:, np.newaxis], y, "roger", jobs=1)
    margin = study.to_dict()["models"]["roger"]["settings"]["margin"]
    searches = [fit for fit in roger_fits if fit[0] == "auto"]
    assert len(searches) == 6  # for each fold, then for all rows
    assert searches[-1] == ("auto", margin, 5000, 40)
    assert [fit[0] for fit in roger_fits[-6:]] == [margin] * 6


@pytest.mark.parametrize(("group_size", "rows_seen"), [(4, 300), (40, 120)])
def test_the_margin_sees_a_patient_once_and_a_tenth_of_a_site(
    rng, roger_fits, group_size, rows_seen
):
    unit = np.arange(1200) // group_size
    study_of(
        {"x": rng.normal(size=1200), "unit": unit}, unit % 2 == 0, "roger", group="unit", jobs=1
    )
    assert [rows for margin, _, rows, _ in roger_fits if margin == "auto"][-1] == rows_seen


def test_no_warning_of_a_solver_escapes(cohort, add_model):
    def complaining(X, y, seed):
        warnings.warn("The solver did not converge.", stacklevel=1)
        return discriminant(X, y, seed)

    add_model("x", complaining, can_share_threads=True)
    with warnings.catch_warnings(record=True, action="always") as shown:
        study_of(*cohort, "x", jobs=2)
    assert shown == []


def test_a_terminal_shows_a_progress_bar_for_each_model(cohort, add_model, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def without_delay(bar, *arguments, start=tqdm.__init__, **options):
        start(bar, *arguments, **options | {"delay": 0})

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(tqdm, "__init__", without_delay)
    add_model("x")
    study_of(*cohort, ["x", "logistic"])
    for label in "Model 1 of 2, x", "Model 2 of 2, logistic regression", "Resampling the folds":
        assert f"{label}:   0%" in terminal.getvalue()


def test_ctrl_c_stops_the_fits_in_other_threads(cohort, add_model, request):
    both_started, cancelled = threading.Barrier(2, _thread.interrupt_main), queue.Queue()

    def endless(X, y, seed):
        both_started.wait(timeout=120)
        try:
            RogerClassifier(max_evaluations=10**9).fit(X, y)
        except CancelledError as error:
            cancelled.put(error)
            raise

    add_model("x", endless, can_share_threads=True)
    # A background job ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    with pytest.raises(KeyboardInterrupt):
        study_of(*cohort, "x", jobs=2)
    assert all(cancelled.get(timeout=120) for _ in range(2))
