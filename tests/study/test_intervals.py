"""The confidence interval of a mean AUC over folds, alone and in a study."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from roclib import auc_interval, run_study
from roclib.study import assign_folds, cross_validated_auc

GROUPS = np.arange(120) // 2
Y = GROUPS % 3 == 0
SCORE = np.random.default_rng(0).normal(size=120) + Y
FOLDS = GROUPS % 5


def study(X, y, models="logistic", **options):
    table = pd.DataFrame(X).add_prefix("x").assign(y=y)
    return run_study(table, target="y", positive=True, models=models, jobs=1, **options)


def without_refitting(result):
    rows = result.predictions
    return cross_validated_auc(rows["outcome"], rows["logistic_score"], rows["fold"])


def coverage(rng, studies, *, by_patient):
    """How often the interval holds the true AUC, for 300 patients with 1 to 5 similar visits."""
    covered = []
    for seed in range(studies):
        groups = np.repeat(np.arange(300), rng.integers(1, 6, 300))
        y = (rng.random(300) < 0.2)[groups]
        noise = 0.8**0.5 * rng.normal(size=300)[groups] + 0.2**0.5 * rng.normal(size=len(y))
        folds, units = assign_folds(y, groups=groups, seed=rng), groups if by_patient else None
        found = cross_validated_auc(y, noise + y, folds, groups=units, n_resamples=200, seed=seed)
        covered.append(found.low <= norm.cdf(0.5**0.5) <= found.high)
    return np.mean(covered)


def test_the_interval_covers_the_truth_when_patients_repeat(rng):
    # Three standard errors of the simulation.
    assert coverage(rng, 200, by_patient=True) == pytest.approx(0.95, abs=0.046)


def test_resampling_rows_would_not(rng):
    assert coverage(rng, 80, by_patient=False) < 0.87


def test_the_interval_covers_with_few_events_and_a_high_auc(rng):
    y = np.arange(110) < 10
    samples = rng.normal(size=(100, 110)) + 2.66 * y  # The true AUC is 0.97.
    results = [cross_validated_auc(y, s, np.arange(110) % 5, n_resamples=100) for s in samples]
    assert np.mean([result.low <= 0.97 <= result.high for result in results]) >= 0.93


def test_scores_are_compared_only_within_their_fold():
    tied = SCORE.round()
    found = cross_validated_auc(Y, tied, FOLDS, groups=GROUPS)
    aucs = [roc_auc_score(Y[rows], tied[rows]) for rows in (np.equal(FOLDS, k) for k in range(5))]
    moved = cross_validated_auc(Y, 3 * tied + 100 * FOLDS, FOLDS, groups=GROUPS)
    assert found.auc == pytest.approx(np.mean(aucs))
    assert (moved.auc, moved.variance) == (found.auc, found.variance)


@pytest.mark.parametrize("decimals", [0, 6])
def test_in_a_large_sample_the_interval_is_near_that_of_the_pooled_scores(rng, decimals):
    y = np.arange(1500) < 400
    score = (rng.normal(size=1500) + y).round(decimals)
    found, pooled = cross_validated_auc(y, score, assign_folds(y)), auc_interval(y, score)
    assert found.variance == pytest.approx(pooled.variance, rel=0.1)
    assert (found.low, found.high) == pytest.approx((pooled.low, pooled.high), abs=0.004)


def test_a_resample_that_lacks_a_class_gives_no_nan():
    y, groups = np.arange(14) % 7 < 3, [0, 1, 2, 2, 2, 2, 2, 3, 4, 5, 5, 5, 5, 5]
    found = cross_validated_auc(y, [3, 1, 5, 0, 2, 4, 6] * 2, np.arange(14) // 7, groups=groups)
    assert np.isfinite(found.variance)
    assert 0 <= found.low <= found.auc <= found.high <= 1


def test_refitting_adds_nothing_for_a_model_whose_ranking_is_fixed(rng):
    y = np.arange(200) < 60
    result = study(rng.normal(size=200) + 1.5 * y, y)
    fixed = without_refitting(result)
    assert result.aucs.iloc[0].tolist() == pytest.approx([fixed.auc, fixed.low, fixed.high])


def test_refitting_widens_the_interval_of_a_model_of_noise(rng):
    y, ratios = np.arange(200) < 50, []
    for _ in range(5):
        result = study(rng.normal(size=(200, 10)), y)
        fixed, (value, low, high) = without_refitting(result), result.aucs.iloc[0]
        assert value == pytest.approx(fixed.auc)
        assert low < fixed.low < fixed.high < high
        ratios.append((high - low) / (fixed.high - fixed.low))
    # On noise, the training rows cause about as much variance as the test rows.
    assert np.mean(ratios) == pytest.approx(2**0.5, abs=0.2)


def test_models_with_the_same_ranking_share_their_resamples(rng):
    y = np.arange(120) < 40
    result = study(rng.normal(size=120) + 1.5 * y, y, "logistic,roger")
    (gap,) = result.to_dict()["differences"]
    assert (result.aucs["high"] - result.aucs["low"]).min() > 0.1
    assert [gap["auc"], *gap["auc_interval"]] == pytest.approx([0, 0, 0])
    assert gap["verdict"] == "equivalent"


def test_a_study_of_separable_rows_claims_no_certainty():
    y = np.arange(24) > 11
    result = study((np.arange(24) + 38 * y) / 7, y, "logistic,roger", keep="x0")
    assert result.aucs["auc"].min() == result.aucs["high"].max() == 1
    assert result.aucs["low"].max() < 0.9
    assert result.to_dict()["differences"][0]["auc_interval"][1] > 0.1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"score": SCORE * np.nan}, "score must be finite"),
        ({"folds": FOLDS[1:]}, "Unequal lengths"),
        ({"folds": GROUPS % 3}, "both classes"),
        ({"folds": np.arange(120) % 5, "groups": GROUPS}, "within one fold"),
        ({"folds": [0] * 120, "groups": Y}, "at least 2 rows, in different groups"),
        ({"folds": [0] * 120, "y": np.arange(120) == 0}, "at least 2 rows"),
        ({"n_resamples": 1}, "n_resamples must be"),
        ({"seed": 0.5}, "seed must be"),
    ],
)
def test_bad_input_gets_no_interval(changes, cause):
    with pytest.raises(ValueError, match=cause):
        cross_validated_auc(**{"y": Y, "score": SCORE, "folds": FOLDS} | changes)
