import numpy as np
import pandas as pd
import pytest

from rocbook.replication.preparation import preparation, prepare
from roclib import datasets


def table(age, vote):
    return pd.DataFrame({"vote": pd.Categorical(vote, ["yes", "no", "abstain"]), "age": age})


TRAIN = table([10, 20, 60, np.nan], ["yes", "no", "yes", None])
TEST = table([np.nan, 110], ["abstain", "no"])


def test_gaps_take_the_training_median_and_missing_or_unseen_levels_are_all_zeros():
    train, test = prepare(TRAIN, TEST, "none")
    assert train.tolist() == [[10, 0, 1], [20, 1, 0], [60, 0, 1], [20, 0, 0]]
    assert test.tolist() == [[20, 0, 0], [110, 1, 0]]


def test_columns_keep_readable_names():
    names = preparation().fit(TRAIN).get_feature_names_out()
    assert names.tolist() == ["age", "vote_no", "vote_yes"]


@pytest.mark.parametrize(
    ("scaling", "scale"),
    [
        ("standard", lambda rows, train: (rows - train.mean(axis=0)) / train.std(axis=0)),
        ("range", lambda rows, train: 2 * (rows - train.min(axis=0)) / np.ptp(train, axis=0) - 1),
    ],
)
def test_both_parts_are_scaled_by_the_training_rows(scaling, scale):
    raw = prepare(TRAIN, TEST, "none")
    for scaled, rows in zip(prepare(TRAIN, TEST, scaling), raw, strict=True):
        np.testing.assert_allclose(scaled, scale(rows, raw[0]), atol=1e-14)


def test_votes_has_the_papers_32_columns():
    X = datasets.load("votes").X
    assert prepare(X, X)[0].shape == (435, 32)


def test_a_nominal_column_with_no_training_value_adds_nothing():
    train, test = prepare(table([1, 2], [None, None]), TEST, "none")
    assert (train.tolist(), test.tolist()) == ([[1], [2]], [[1.5], [110]])
