import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roclib import auc, mean_curve, median_curve, reference, roc_curve
from roclib.roc import _average
from tests.roc.samples import FEW_VALUES, labelled

CURVES = st.lists(labelled(FEW_VALUES).map(lambda rows: roc_curve(*rows)), min_size=1, max_size=5)
both_averages = pytest.mark.parametrize("average", [mean_curve, median_curve])


def mean_height(curves, rates):
    """The median of a single curve is that curve's height."""
    return np.mean([reference.median_curve([curve], rates) for curve in curves], axis=0)


@pytest.mark.parametrize(
    ("average", "oracle"), [(mean_curve, mean_height), (median_curve, reference.median_curve)]
)
@given(curves=CURVES)
def test_the_average_is_exact_at_every_rate(average, oracle, curves):
    result = average(curves)
    rates = np.unique(np.concatenate([np.arange(33) / 32, *(curve.fpr for curve in curves)]))
    expected = oracle([(curve.fpr, curve.tpr) for curve in curves], rates)
    np.testing.assert_allclose(result.tpr_at(rates), expected, atol=1e-12)

    corners = np.column_stack([result.fpr, result.tpr])
    assert corners[[0, -1]].tolist() == [[0, 0], [1, 1]]
    assert (np.diff(corners, axis=0) >= 0).all()
    assert result.auc == pytest.approx(np.trapezoid(result.tpr, result.fpr), abs=1e-14)


@given(CURVES)
def test_the_area_of_the_mean_is_the_mean_area(curves):
    expected = np.mean([curve.auc for curve in curves])
    assert mean_curve(curves).auc == pytest.approx(expected, abs=1e-14)


def test_the_median_changes_lines_where_sloping_segments_cross():
    diagonal, perfect = roc_curve([0, 1], [1, 1]), roc_curve([0, 1], [1, 2])
    shallow = roc_curve([1, 1, 0, 1, 1], [3, 2, 2, 1, 1])  # from (0, 1/4) to (1, 1/2)
    median = median_curve([diagonal, shallow, perfect])
    np.testing.assert_allclose(median.tpr_at([0, 1 / 3, 2 / 3]), [1 / 4, 1 / 3, 2 / 3])
    assert median.auc == pytest.approx(1 / 2 + 1 / 24)


@both_averages
def test_perfect_folds_average_to_a_perfect_curve_though_pooling_them_does_not(average):
    assert average(roc_curve([0, 1], score) for score in ([1, 2], [11, 12])).auc == 1
    assert auc([0, 1, 0, 1], [1, 2, 11, 12]) == 0.75


@both_averages
def test_averages_can_be_averaged_again(average):
    curve = roc_curve([0, 1, 0, 1, 1], [1, 2, 3, 3, 4])
    again = average([average([curve]), curve])
    np.testing.assert_array_equal([again.fpr, again.tpr], [[0, 0, 0.5, 0.5, 1], curve.tpr])


@both_averages
@pytest.mark.parametrize("curves", [[], [0.5], None, roc_curve([0, 1], [1, 2])])
def test_anything_but_some_curves_is_refused(average, curves):
    with pytest.raises(ValueError, match="curves must be a non-empty collection of RocCurve"):
        average(curves)


def tied_curves(count, size, decimals=1):
    rng = np.random.default_rng(0)
    labels = [np.append(rng.random(size - 2) < 0.5, [False, True]) for _ in range(count)]
    return [roc_curve(y, np.round(rng.normal(size=size) + y, decimals)) for y in labels]


@pytest.mark.parametrize("count", [101, 102])
@pytest.mark.parametrize(("size", "decimals"), [(8, 0), (40, 1)])
def test_crossings_far_from_the_median_can_be_left_out(count, size, decimals, monkeypatch):
    curves = tied_curves(count, size, decimals)
    monkeypatch.setattr(_average, "_FINE_GRID", np.arange(9) / 8)
    result = median_curve(curves)
    monkeypatch.setattr(_average, "_FEW_CURVES", count)
    every = median_curve(curves)
    np.testing.assert_allclose(result.tpr_at(every.fpr), every.tpr_at(every.fpr), atol=1e-12)
    assert result.auc == pytest.approx(every.auc, abs=1e-14)


@both_averages
def test_the_size_of_the_blocks_changes_no_bit(average, monkeypatch):
    curves = tied_curves(9, 20, 0)
    whole = average(curves)
    monkeypatch.setattr(_average, "_HEIGHTS_AT_ONCE", 20)
    result = average(curves)
    np.testing.assert_array_equal([result.fpr, result.tpr], [whole.fpr, whole.tpr])


def test_the_median_of_a_thousand_tied_curves_is_exact_and_small():
    curves, rates = tied_curves(1000, 300), np.random.default_rng(0).random(200)
    result = median_curve(curves)
    expected = np.median([curve.tpr_at(rates) for curve in curves], axis=0)
    np.testing.assert_allclose(result.tpr_at(rates), expected, atol=1e-12)
    assert len(result.fpr) < 50_000
