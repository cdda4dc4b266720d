import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from roclib import auc, reference
from tests.roc.samples import FEW_VALUES, labelled, weighted

TIES = st.sampled_from(["half", "optimistic"])


@given(labelled(), TIES)
def test_it_equals_the_count_over_all_pairs(rows, ties):
    assert auc(*rows, ties=ties) == reference.auc(*rows, ties)


@given(weighted())
def test_it_agrees_with_scikit_learn(rows):
    y, score, weight = rows
    for weights in None, weight / 7:
        expected = roc_auc_score(y, score, sample_weight=weights)
        assert auc(y, score, sample_weight=weights) == pytest.approx(expected, abs=1e-14)


@given(labelled(FEW_VALUES), st.sampled_from([np.exp, np.arctan, lambda s: s**3 + 1e9]), TIES)
def test_a_rising_transform_changes_nothing(rows, transform, ties):
    y, score = rows
    assert auc(y, transform(score), ties=ties) == auc(y, score, ties=ties)


@given(labelled())
def test_reversing_the_scores_or_the_classes_gives_the_complement(rows):
    y, score = rows
    assert auc(y, -score) == auc(y, score, pos_label=False) == pytest.approx(1 - auc(y, score))


@given(weighted(), TIES)
def test_a_weight_counts_as_repeated_rows(rows, ties):
    y, score, weight = rows
    repeated = auc(y.repeat(weight), score.repeat(weight), ties=ties)
    assert auc(y, score, sample_weight=weight, ties=ties) == pytest.approx(repeated, abs=1e-14)


@pytest.mark.parametrize("unit", [1e-300, 0.1, 1e307])
def test_the_unit_of_the_weights_does_not_matter(sample, rng, unit):
    X, y = sample
    weight = rng.random(len(y))
    expected = roc_auc_score(y, X[:, 0], sample_weight=weight)
    assert auc(y, X[:, 0], sample_weight=weight * unit) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize(
    ("y", "score", "expected"),
    [
        pytest.param([0, 0, 1, 1], [4, 3, 2, 1], 0, id="never flipped"),
        pytest.param([0, 1, 1], [1, 1, 0.4], 0.25, id="tie at the top"),
        pytest.param([0, 0, 0, 1], [1, 2, 4, 3], 2 / 3, id="one positive"),
        pytest.param([0, 1], [-0.0, 0.0], 0.5, id="signed zeros tie"),
    ],
)
def test_known_answers(y, score, expected):
    assert auc(y, score) == expected


def test_the_optimistic_rule_makes_a_constant_score_perfect():
    assert auc([0, 1, 0], [7, 7, 7]) == 0.5
    assert auc([0, 1, 0], [7, 7, 7], ties="optimistic") == 1


def test_counts_outgrow_32_bits():
    n = 100_000  # The classes alternate, so positive i beats i + 1 negatives.
    assert auc(np.arange(2 * n) % 2, np.arange(2 * n)) == (n + 1) / (2 * n)


def test_an_unknown_tie_rule_is_refused():
    with pytest.raises(ValueError, match="ties must be 'half' or 'optimistic', not 'mean'"):
        auc([0, 1], [1, 2], ties="mean")
