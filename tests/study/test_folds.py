"""Folds are stratified and keep each group together, alone and in a study."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roclib import run_study
from roclib.study import assign_folds
from roclib.study.model._folds import plan

GROUPS = np.arange(120) // 2
Y = GROUPS % 3 == 0

counts = st.sampled_from([0, 0, 1, 1, 2, 7, 300])


def study(y, groups, **options):
    x = np.random.default_rng(0).normal(size=len(y)) + y
    table = pd.DataFrame({"x": x, "y": y, "patient": groups})
    options |= {"group": "patient", "models": "logistic"}
    return run_study(table, target="y", positive=True, **options)


@given(
    st.lists(st.tuples(counts.filter(bool), counts), min_size=10, max_size=14),
    st.integers(0, 12),
    st.booleans(),
)
def test_every_fold_holds_both_classes_and_whole_groups(with_events, more, flip):
    lacking = max(0, 10 - sum(others > 0 for _, others in with_events))
    sizes = [*with_events, *[(0, 3)] * (lacking + more)]
    y = np.concatenate([[True] * events + [False] * others for events, others in sizes]) ^ flip
    groups = np.repeat(np.arange(len(sizes)), np.sum(sizes, axis=1))

    folds = assign_folds(y, groups=groups)

    for test in (folds == fold for fold in range(5)):
        assert not set(groups[test]) & set(groups[~test])
        assert min(len(set(groups[test & y])), len(set(groups[test & ~y]))) >= 2


def test_folds_are_stratified():
    y = np.arange(1003) < 52
    folds = assign_folds(y)
    assert set(np.bincount(folds[y])) == {10, 11}
    assert set(np.bincount(folds[~y])) == {190, 191}


def test_folds_of_patients_are_even(rng):
    groups, y = rng.integers(400, size=1200), rng.random(1200) < 0.15
    folds = assign_folds(y, groups=groups)
    assert np.ptp(np.bincount(folds[y])) <= 3
    assert np.ptp(np.bincount(folds)) <= 12


def test_the_seed_decides_the_folds():
    first, again, other = (assign_folds(Y, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_generator_gives_new_folds_each_time(rng):
    assert np.array_equal(assign_folds(Y, seed=rng), assign_folds(Y, seed=0))
    assert not np.array_equal(assign_folds(Y, seed=rng), assign_folds(Y, seed=0))


@pytest.mark.parametrize("events", [13, 80])
def test_single_rows_get_the_folds_that_groups_of_equal_size_would(events):
    y, pairs = np.arange(101) < events, np.arange(202) // 2
    assert np.array_equal(assign_folds(y)[pairs], assign_folds(y[pairs], groups=pairs))


def test_the_folds_are_those_of_a_study_however_labels_and_groups_are_spelt():
    names = [f"P{100 - group}" for group in GROUPS]
    folds = assign_folds(np.where(Y, "ill", "well"), groups=names, pos_label="ill", seed=3)
    assert np.array_equal(folds, study(Y, GROUPS, seed=3).predictions["fold"])


@pytest.mark.parametrize(("flip", "events"), [(False, 9), (True, 51)])
def test_a_study_refuses_a_class_in_too_few_groups(flip, events):
    with pytest.raises(ValueError, match=f"Too few groups: .* {events} with events .* at least 10"):
        study((np.arange(300) < 45) ^ flip, np.arange(300) // 5)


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


@pytest.mark.parametrize(("rows", "n_inner"), [(120, 5), (20_002, 1)])
def test_inner_folds_keep_groups_together_and_hold_no_test_row(rows, n_inner):
    # No result shows the inner folds, but a leak between them would bias every threshold.
    groups = np.arange(rows) // 2
    folds, trainings = plan(groups % 3 == 0, groups, seed=0)
    for fold, training in enumerate(trainings):
        assert fold not in folds[training.rows]
        assert len(training.inner) == n_inner
        for fit, held_out in training.inner:
            assert set(groups[training.rows[fit]]).isdisjoint(groups[training.rows[held_out]])
