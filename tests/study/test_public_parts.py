"""The parts of the study that can be used alone."""

import numpy as np
import pandas as pd
import pytest

from roclib import auc, run_study
from roclib.study import assign_folds, cross_validated_auc, read_plain_table
from roclib.study.evaluate._intervals import bootstrap_aucs, degrees_of_freedom, percentile_interval
from roclib.study.model._fitting import plan

GROUPS = np.arange(120) // 2
Y = GROUPS % 3 == 0
SCORE = np.random.default_rng(0).normal(size=120) + Y
FOLDS = GROUPS % 5


def test_the_folds_are_those_of_a_study_however_labels_and_groups_are_spelt():
    names = [f"P{100 - group}" for group in GROUPS]
    folds = assign_folds(np.where(Y, "ill", "well"), groups=names, pos_label="ill", seed=3)
    assert np.array_equal(folds, plan(Y, GROUPS, seed=3)[0])


def test_a_generator_gives_new_folds_each_time(rng):
    assert np.array_equal(assign_folds(Y, seed=rng), assign_folds(Y, seed=0))
    assert not np.array_equal(assign_folds(Y, seed=rng), assign_folds(Y, seed=0))


def test_the_interval_covers_with_few_events_and_a_high_auc(rng):
    y = np.arange(110) < 10
    samples = rng.normal(size=(100, 110)) + 2.66 * y  # The true AUC is 0.97.
    results = [cross_validated_auc(y, s, np.arange(110) % 5, n_resamples=100) for s in samples]
    assert np.mean([result.low <= 0.97 <= result.high for result in results]) >= 0.93


def test_a_study_of_separable_rows_claims_no_certainty():
    table = pd.DataFrame(
        {"x": np.r_[np.arange(12), np.arange(12) + 50] / 7, "y": np.arange(24) > 11}
    )
    study = run_study(table, target="y", positive=True, models="logistic,roger", keep="x")
    assert study.aucs["auc"].min() == 1
    assert study.aucs["low"].max() < 0.9
    assert study.to_dict()["differences"][0]["auc_interval"][1] > 0.1


def test_the_interval_is_near_the_percentile_bootstrap_of_a_study():
    folds = assign_folds(Y, groups=GROUPS)
    value = np.mean([auc(Y[folds == k], SCORE[folds == k]) for k in range(5)])
    (resampled,) = bootstrap_aucs(Y, SCORE[np.newaxis], folds, GROUPS, seed=2)
    ends = percentile_interval(value, resampled, degrees_of_freedom(Y, folds, GROUPS))
    result = cross_validated_auc(Y * 1, SCORE, folds, groups=GROUPS, seed=2)
    assert result.auc == value
    assert 0 <= ends.low - result.low < 0.03
    assert 0 <= result.high - ends.high < 0.03
    assert result.variance == pytest.approx(resampled.var(), rel=1e-3)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": np.where(Y, "ill", "well")}, "pos_label"),
        ({"groups": GROUPS[1:]}, "Unequal lengths"),
        ({"groups": [None, *GROUPS[1:]]}, "groups holds 1 missing"),
        ({"groups": GROUPS % 12}, "one class has 4"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_gets_no_folds(changes, cause):
    with pytest.raises(ValueError, match=cause):
        assign_folds(**{"y": Y} | changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"score": SCORE * np.nan}, "score must be finite"),
        ({"folds": FOLDS[1:]}, "Unequal lengths"),
        ({"folds": GROUPS % 3}, "both classes"),
        ({"folds": np.arange(120) % 5, "groups": GROUPS}, "within one fold"),
        ({"n_resamples": 1}, "n_resamples must be"),
        ({"seed": 0.5}, "seed must be"),
    ],
)
def test_bad_input_gets_no_interval(changes, cause):
    with pytest.raises(ValueError, match=cause):
        cross_validated_auc(**{"y": Y, "score": SCORE, "folds": FOLDS} | changes)


def test_a_plain_table_takes_names_from_an_index(text_file):
    table = read_plain_table(text_file("1,a\n2,b\n"), names=pd.Index(["dose", "arm"]))
    assert table.to_dict("list") == {"dose": [1, 2], "arm": ["a", "b"]}


@pytest.mark.parametrize("names", ["ab", [], [1, 2], 2])
def test_names_must_be_a_list_of_strings(text_file, names):
    with pytest.raises(ValueError, match="names must be a list of strings"):
        read_plain_table(text_file("1,a\n2,b\n"), names=names)


def test_a_plain_table_is_a_file():
    with pytest.raises(ValueError, match="needs the path of a file, not DataFrame"):
        read_plain_table(pd.DataFrame({"dose": [1]}))
