import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roclib.study.model._fitting import FOLDS, places_in_groups, plan, split_into_folds

counts = st.sampled_from([0, 0, 1, 1, 2, 7, 300])


@given(
    st.lists(st.tuples(counts.filter(bool), counts), min_size=10, max_size=14),
    st.integers(0, 12),
    st.booleans(),
)
def test_every_part_holds_both_classes_and_whole_groups(with_events, more, flip):
    lacking = max(0, 10 - sum(others > 0 for _, others in with_events))
    sizes = [*with_events, *[(0, 3)] * (lacking + more)]
    y = np.concatenate([[True] * events + [False] * others for events, others in sizes]) ^ flip
    groups = np.repeat(np.arange(len(sizes)), np.sum(sizes, axis=1))

    folds, trainings = plan(y, groups, seed=0)

    for fold, training in enumerate(trainings[:FOLDS]):
        test = folds == fold
        assert np.array_equal(training.rows, np.flatnonzero(~test))
        assert not set(groups[test]) & set(groups[~test])
        assert min(len(set(groups[test & y])), len(set(groups[test & ~y]))) >= 2
    assert len(trainings[-1].rows) == len(y)
    for training in trainings:
        held_out = np.concatenate([part for _, part in training.inner])
        assert sorted(held_out) == list(range(len(training.rows)))
        for split in training.inner:
            fitted, judged = (training.rows[part] for part in split)
            assert not set(groups[fitted]) & set(groups[judged])
            assert set(y[fitted]) == set(y[judged]) == {False, True}


def test_folds_are_stratified(rng):
    y = np.arange(1003) < 52
    folds = split_into_folds(y, np.arange(len(y)), rng)
    assert set(np.bincount(folds[y])) == {10, 11}
    assert set(np.bincount(folds[~y])) == {190, 191}


def test_folds_of_patients_are_even(rng):
    groups = rng.integers(400, size=1200)
    y = rng.random(1200) < 0.15
    folds = split_into_folds(y, groups, rng)
    assert np.ptp(np.bincount(folds[y])) <= 3
    assert np.ptp(np.bincount(folds)) <= 12


def test_the_seed_decides_the_folds():
    y, groups = np.arange(100) < 30, np.arange(100)
    first, again, other = (plan(y, groups, seed)[0] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("rows", "parts"), [(20_000, FOLDS), (20_001, 1)])
def test_a_large_table_holds_out_one_part(rows, parts):
    _, trainings = plan(np.arange(rows) % 7 == 0, np.arange(rows) // 10, seed=0)
    for training in trainings:
        assert len(training.inner) == parts
        assert len(training.inner[0][1]) == pytest.approx(len(training.rows) / FOLDS, rel=0.01)


@pytest.mark.parametrize(("flip", "kind"), [(False, "events"), (True, "non-events")])
def test_a_class_in_too_few_groups_is_refused(flip, kind):
    with pytest.raises(ValueError, match=rf"Too few {kind}: .* at least 10, .* has 9\."):
        plan((np.arange(300) < 45) ^ flip, np.arange(300) // 5, seed=0)


def test_places_number_each_groups_rows_by_lot(rng):
    groups = np.tile(np.arange(50), 3)
    places = places_in_groups(groups, rng).reshape(3, 50)
    assert (np.sort(places, axis=0).T == [0, 1, 2]).all()
    assert set(places[0]) == {0, 1, 2}


@pytest.mark.parametrize("events", [13, 80])
def test_single_rows_get_the_folds_that_groups_of_equal_size_would(events):
    y, rows, pairs = np.arange(101) < events, np.arange(101), np.arange(202) // 2
    single = split_into_folds(y, rows, np.random.default_rng(0))
    paired = split_into_folds(y[pairs], pairs, np.random.default_rng(0))
    assert np.array_equal(single[pairs], paired)
