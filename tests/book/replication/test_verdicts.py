from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

from rocbook.replication.verdicts import Difference, judge, paired_difference, tally, worst


@pytest.mark.parametrize(
    ("unit", "paper", "deviation", "yardstick"),
    [
        ("auc", 0.712, 0.03, 0.03),
        ("auc", 0.971, 0.004, 0.005),
        ("auc", 0.863, 0.07, 0.05),
        ("percent", 73, 9, 9),
        ("percent", 100, 0, 2),
        ("percent", 60, 26, 10),
    ],
)
@pytest.mark.parametrize("side", [1, -1])
def test_a_gap_is_measured_in_bounded_deviations(unit, paper, deviation, yardstick, side):
    gaps = side * yardstick * np.array([0, 1, 1.001, 2, 2.001])
    verdicts = [judge(paper + gap, paper, deviation, unit) for gap in gaps]
    assert verdicts == ["agrees", "agrees", "close", "close", "differs"]


def test_a_figure_that_we_could_not_compute_is_not_testable():
    assert judge(np.nan, 0.79, 0.012, "auc") == "not testable"


@pytest.mark.parametrize(("paper", "deviation"), [(np.nan, 0.01), (0.9, np.nan)])
def test_a_missing_printed_value_is_never_a_verdict_of_differs(paper, deviation):
    with suppress(ValueError):
        assert judge(0.9, paper, deviation, "auc") == "not testable"


def test_a_pair_takes_the_worse_verdict():
    assert worst(["close", "agrees"]) == "close"
    assert worst(iter(["close", "differs"])) == "differs"


def test_a_tally_lists_all_four_verdicts_in_order():
    counts = list(tally(["differs", "agrees", "differs"]).items())
    assert counts == [("agrees", 1), ("close", 0), ("differs", 2), ("not testable", 0)]


def test_the_interval_is_scipys_paired_t_interval(rng):
    first, second = rng.normal(size=(2, 11))
    result = paired_difference(first, second)
    expected = stats.ttest_rel(first, second).confidence_interval(0.95)
    assert (result.mean, result.low, result.high) == pytest.approx((np.mean(expected), *expected))


def test_nadeau_and_bengios_correction_widens_it(rng):
    values = rng.normal(size=(2, 11))
    plain, corrected = paired_difference(*values), paired_difference(*values, test_over_train=0.5)
    assert corrected.mean == plain.mean
    assert corrected.high - corrected.low == pytest.approx((plain.high - plain.low) * 6.5**0.5)


def test_unpaired_values_are_refused():
    with pytest.raises(ValueError, match="3"):
        paired_difference([1, 2, 3], [1])


@pytest.mark.parametrize(("low", "high", "sign"), [(1, 2, 1), (-2, -1, -1), (-1, 2, 0), (0, 0, 0)])
def test_a_difference_is_clear_only_if_its_interval_misses_0(low, high, sign):
    assert Difference((low + high) / 2, low, high).sign == sign


def test_a_difference_prints_with_signs():
    assert f"{Difference(0.01, -0.02, 0.04)}" == "+0.010 [−0.020, +0.040]"


@pytest.mark.parametrize("first", [[1.0], [1.0, float("nan")]])
def test_too_little_evidence_is_refused_and_not_read_as_no_difference(first):
    with pytest.raises(ValueError, match="two or more finite"):
        paired_difference(first, [0.0] * len(first))
