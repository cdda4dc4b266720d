import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from roclib import OperatingPoint, auc, reference, roc_curve
from tests import naive
from tests.roc.samples import FEW_VALUES, labelled, weighted


def points(curve):
    return np.array([curve.fpr, curve.tpr, curve.thresholds])


@given(labelled())
def test_each_point_counts_the_scores_at_or_above_its_threshold(rows):
    thresholds = [np.inf, *np.unique(rows[1])[::-1]]
    curve = roc_curve(*rows)
    np.testing.assert_array_equal(points(curve), [*reference.roc_curve(*rows), thresholds])
    assert curve.auc == auc(*rows)


@given(weighted())
def test_it_agrees_with_scikit_learn(rows):
    y, score, weight = rows
    expected = metrics.roc_curve(y, score, sample_weight=weight / 7, drop_intermediate=False)
    np.testing.assert_allclose(points(roc_curve(y, score, sample_weight=weight / 7)), expected)


@given(weighted())
def test_a_weight_counts_as_repeated_rows(rows):
    y, score, weight = rows
    curve = roc_curve(y, score, sample_weight=weight)
    repeated = roc_curve(y.repeat(weight), score.repeat(weight))
    np.testing.assert_array_equal(points(curve), points(repeated))
    assert curve.best_point(cost_ratio=2) == repeated.best_point(cost_ratio=2)


@given(labelled(FEW_VALUES))
def test_a_rising_transform_moves_only_the_thresholds(rows):
    y, score = rows
    before, after = points(roc_curve(y, score)), points(roc_curve(y, score**3))
    np.testing.assert_array_equal(after, [before[0], before[1], before[2] ** 3])


@pytest.mark.parametrize("score", [[1, 1, 0.4], [0, 1e17, 1e17]])
def test_the_curve_starts_at_the_origin_with_an_infinite_threshold(score):
    assert points(roc_curve([0, 1, 1], score))[:, 0].tolist() == [0, 0, np.inf]


@given(labelled(FEW_VALUES))
def test_tpr_at_follows_the_line_and_takes_the_top_of_a_step(rows):
    curve = roc_curve(*rows)
    rates = np.append(curve.fpr, np.arange(17) / 16)
    expected = reference.median_curve([(curve.fpr, curve.tpr)], rates)
    np.testing.assert_allclose(curve.tpr_at(rates), expected, atol=1e-14)


def test_tpr_at_does_not_miss_a_step_by_a_rounding():
    curve = roc_curve([0] * 9 + [1, 0], range(11))
    assert 1 - 0.9 < 0.1
    assert (curve.tpr_at(1 - 0.9), curve.tpr_at(0.0999999)) == (1, 0)


def test_tpr_at_keeps_the_shape_of_its_argument():
    diagonal = roc_curve([0, 1], [5, 5])
    assert type(diagonal.tpr_at(0.25)) is float
    assert diagonal.tpr_at([[0, 0.25], [0.5, 1]]).tolist() == [[0, 0.25], [0.5, 1]]


@pytest.mark.parametrize("fpr", [-0.1, 1.1, np.nan, [0.5, 2]])
def test_tpr_at_refuses_what_is_no_rate(fpr):
    with pytest.raises(ValueError, match="fpr must lie between 0 and 1"):
        roc_curve([0, 1], [1, 2]).tpr_at(fpr)


TENTHS = st.integers(1, 9).map(lambda n: Fraction(n, 10))
COST_RATIOS = st.sampled_from([Fraction(1, 10), Fraction(1, 3), 1, 2, 9])
COSTS = st.just({}) | st.fixed_dictionaries(
    {"cost_ratio": COST_RATIOS}, optional={"prevalence": TENTHS}
)


@given(labelled(FEW_VALUES), COSTS)
def test_the_best_point_is_that_of_exact_arithmetic(rows, costs):
    y, score = rows
    threshold = naive.best_threshold(y, score, **costs)
    expected = threshold, np.mean(score[y] >= threshold), np.mean(score[~y] < threshold)
    floats = {name: float(value) for name, value in costs.items()}
    assert roc_curve(y, score).best_point(**floats) == OperatingPoint(*expected)


@pytest.mark.parametrize("costs", [{}, {"cost_ratio": 1}, {"cost_ratio": 9, "prevalence": 0.1}])
@pytest.mark.parametrize("n", [2, 3, 10, 49])
def test_the_highest_of_equally_good_thresholds_wins(n, costs):
    assert roc_curve([0, 1] * n, range(1, 2 * n + 1)).best_point(**costs).threshold == 2 * n


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"prevalence": 0.1}, "prevalence needs a cost_ratio"),
        ({"cost_ratio": 0}, "cost_ratio must be a finite number above 0, not 0"),
        ({"cost_ratio": np.inf}, "cost_ratio must be a finite number above 0"),
        ({"cost_ratio": "2"}, "cost_ratio must be a finite number above 0, not '2'"),
        ({"cost_ratio": 1, "prevalence": 1}, "prevalence must be a number strictly between"),
    ],
)
def test_bad_costs_are_refused(costs, message):
    with pytest.raises(ValueError, match=message):
        roc_curve([0, 1], [1, 2]).best_point(**costs)


def test_a_curve_is_frozen_and_can_be_pickled():
    curve = roc_curve([0, 1, 0, 1], [1, 2, 3, 4])
    with pytest.raises(FrozenInstanceError):
        curve.auc = 1
    with pytest.raises(ValueError, match="read-only"):
        curve.tpr[0] = 1
    copy = pickle.loads(pickle.dumps(curve))
    assert (repr(copy), copy.best_point()) == (
        "<RocCurve: 5 points, AUC 0.7500>",
        curve.best_point(),
    )


def test_plot_draws_the_curve_in_a_labelled_square(pyplot):
    curve = roc_curve([0, 1, 0, 1], [1, 2, 3, 4])
    ax = curve.plot()
    np.testing.assert_array_equal(ax.lines[0].get_data(), [curve.fpr, curve.tpr])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("False positive rate", "True positive rate")
    assert ax.get_aspect() == 1
    assert curve.plot(ax=ax) is ax
    assert len(pyplot.get_fignums()) == 1
