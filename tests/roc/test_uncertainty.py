"""Intervals, bands and guarantees: awkward samples, and their promises checked by simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.stats import norm

from roclib import (
    auc_interval,
    compare_auc,
    compare_auc_unpaired,
    guaranteed_threshold,
    roc_band,
    roc_curve,
)

Y = np.arange(200) < 100


@pytest.mark.parametrize("area", [0.5, 0.7, 0.85])
def test_95_percent_intervals_cover_93_to_97_with_100_per_class(area):
    samples = np.random.default_rng(0).normal(size=(3000, 200)) + Y * 2**0.5 * norm.ppf(area)
    intervals = [auc_interval(Y, score) for score in samples]
    assert 0.93 <= np.mean([i.low <= area <= i.high for i in intervals]) <= 0.97


def test_the_interval_of_a_difference_covers_it():
    shared, a, b = np.random.default_rng(0).normal(size=(3, 3000, 200))
    truth = norm.cdf(1.6 / 2) - norm.cdf(1.2 / 2)
    results = [
        compare_auc(Y, *pair)
        for pair in zip(shared + a + 1.6 * Y, shared + b + 1.2 * Y, strict=True)
    ]
    assert 0.93 <= np.mean([r.low <= truth <= r.high for r in results]) <= 0.97
    assert all((r.p_value < 0.05) == (r.low > 0 or r.high < 0) for r in results)


def test_delong_counts_in_64_bits():
    y = np.arange(200_000) < 100_000
    result = auc_interval(y, np.random.default_rng(0).normal(size=len(y)))
    assert result.variance == pytest.approx(2 / 12 / 100_000, rel=0.01)


def test_a_single_positive_has_an_area_but_no_interval():
    y, score = [0, 0, 0, 1], [1, 2, 4, 3]
    assert roc_curve(y, score).auc == 2 / 3
    for refused in auc_interval, roc_band:
        with pytest.raises(ValueError, match="at least 2 rows of each class, but y holds 1 pos"):
            refused(y, score)


@pytest.mark.parametrize(("m", "n", "area"), [(13, 358, 0.9), (10, 100, 0.97)])
@pytest.mark.parametrize("spread", [0.5, 2])
def test_intervals_cover_with_few_positives_and_a_high_auc(m, n, area, spread):
    rng, y = np.random.default_rng(0), np.arange(m + n) < m
    noise = rng.normal(size=(300, m + n))
    samples = np.where(y, spread * noise + np.hypot(1, spread) * norm.ppf(area), noise)
    hits = []
    for score in samples:
        results = auc_interval(y, score), auc_interval(y, score, method="delong")
        hits.append([result.low <= area <= result.high for result in results])
    ours, delong = np.mean(hits, axis=0)
    assert delong < ours >= 0.9


@pytest.mark.parametrize("area", [0.7, 0.97])
@pytest.mark.parametrize("spread", [0.5, 1, 2])
def test_in_a_large_sample_the_interval_is_as_wide_as_delongs(area, spread):
    y, noise = np.arange(4000) < 1000, np.random.default_rng(0).normal(size=(20, 4000))
    samples = np.where(y, spread * noise + np.hypot(1, spread) * norm.ppf(area), noise)
    ours, delong = (
        sum(r.high - r.low for r in (auc_interval(y, score, method=method) for score in samples))
        for method in ("score", "delong")
    )
    assert ours == pytest.approx(delong, rel=0.05)


def test_the_interval_is_what_its_docstring_defines(rng):
    y = np.arange(60) < 15
    result = auc_interval(y, rng.normal(size=60) + 1.5 * y, level=0.9)

    def newcombe(a):
        return a * (1 - a) * (1 + 29 * (1 - a) / (2 - a) + 29 * a / (1 + a)) / (15 * 45)

    r, e = result.variance / newcombe(result.auc), result.auc * (1 - result.auc) * 15
    factor = max(r, (e * r + 3) / (e + 3))
    for end in result.low, result.high:
        assert (result.auc - end) ** 2 == pytest.approx(
            norm.ppf(0.95) ** 2 * factor * newcombe(end)
        )


@pytest.mark.filterwarnings("error")
def test_a_few_perfectly_separated_rows_give_no_certainty():
    y, score = [0, 0, 0, 1, 1, 1], np.arange(6)
    perfect, reversed_ = auc_interval(y, score), auc_interval(y, -score)
    assert perfect.low < 0.55 < perfect.high == 1
    assert (reversed_.low, reversed_.high) == pytest.approx((0, 1 - perfect.low))
    assert auc_interval(y, [0] * 6).low < 0.25
    assert compare_auc(y, score, [0] * 6).p_value > 0.05
    alike = compare_auc(y, score, score**2)
    assert (alike.p_value, alike.low < -0.4, alike.high > 0.4) == (1, True, True)
    other = np.random.default_rng(0).normal(size=200) + Y
    assert compare_auc_unpaired(y[1:5], score[1:5], Y, other).p_value > 0.3


def test_two_tests_that_agree_on_a_few_patients_may_still_differ():
    y, result = np.arange(110) < 10, np.arange(110) % 11 < 8
    gap = compare_auc(y, result, result)
    assert (gap.p_value, gap.low < -0.05, gap.high > 0.05) == (1, True, True)


def test_delongs_method_warns_of_a_variance_of_0():
    with pytest.warns(UserWarning, match=r"\[1, 1\] is no interval"):
        assert auc_interval([0, 0, 1, 1], [1, 2, 3, 4], method="delong").variance == 0
    with pytest.raises(ValueError, match="method must be 'score' or 'delong'"):
        auc_interval([0, 0, 1, 1], [1, 2, 3, 4], method="DeLong")


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=4, max_size=12))
def test_a_comparisons_p_value_agrees_with_its_interval_and_is_never_0(pairs):
    y, (a, b) = np.arange(len(pairs)) % 2, np.transpose(pairs)
    for compare in compare_auc, lambda y, a, b: compare_auc_unpaired(y, a, y, b):
        result, swapped = compare(y, a, b), compare(y, b, a)
        assert -1 <= result.low <= result.difference <= result.high <= 1
        assert 0 < result.p_value <= 1
        assert (result.p_value < 0.05) == (result.low > 0 or result.high < 0)
        assert (swapped.low, swapped.z) == pytest.approx((-result.high, -result.z))


def test_a_small_paired_test():
    y, a, b = [0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 4, 5, 2, 3, 6]
    assert compare_auc(y, a, b, method="delong").p_value == pytest.approx(0.2206714, abs=1e-7)
    assert compare_auc(y, b, a).z == pytest.approx(-compare_auc(y, a, b).z)
    same = compare_auc(y, a, a)
    assert (same.z, same.p_value, same.low, same.high) == (0, 1, 0, 0)
    with pytest.warns(UserWarning, match="mean nothing"):
        assert compare_auc(y, y, [0] * 6, method="delong").z == np.inf
    with pytest.raises(ValueError, match="score_b has 5 values"):
        compare_auc(y, a, b[:5])


@pytest.mark.parametrize("level", [0, 1, 95, np.nan, "0.95"])
def test_a_level_must_be_a_probability(level):
    for function in auc_interval, roc_band:
        with pytest.raises(ValueError, match="level must be"):
            function(Y, np.arange(200), level=level)


def test_a_band_covers_the_middle_of_the_true_curve():
    samples = np.random.default_rng(0).normal(size=(150, 200)) + Y
    truth = norm.cdf(norm.ppf(np.arange(20, 61) / 100) + 1)
    bands = [roc_band(Y, s, n_resamples=300, random_state=i) for i, s in enumerate(samples)]
    covered = [(b.low[20:61] <= truth) & (truth <= b.high[20:61]) for b in bands]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_a_band_covers_where_the_curve_of_few_positives_is_near_1():
    rng, y = np.random.default_rng(0), np.arange(220) < 20
    shift, at = 2**0.5 * norm.ppf(0.9), [20, 50, 80]
    truth = norm.cdf(norm.ppf(np.divide(at, 100)) + shift)
    samples = rng.normal(size=(150, 220)) + shift * y
    bands = [roc_band(y, score, n_resamples=300, random_state=rng) for score in samples]
    covered = np.mean([(b.low[at] <= truth) & (truth <= b.high[at]) for b in bands], axis=0)
    assert covered.min() > 0.92
    assert np.mean([band.low[50] for band in bands]) > 0.75


def test_a_band_is_close_to_that_of_resampling_each_class_and_sorting_again():
    rng = np.random.default_rng(0)
    y = np.arange(600) < 200
    score = np.round(rng.normal(size=600) + y, 1)
    band = roc_band(y, score, level=0.8, random_state=0)
    heights = [
        roc_curve(y, np.r_[rng.choice(score[y], 200), rng.choice(score[~y], 400)]).tpr_at(band.fpr)
        for _ in range(2000)
    ]
    gaps = abs(np.quantile(heights, [0.1, 0.9], axis=0) - [band.low, band.high])
    assert gaps.mean() < 0.005
    assert band.tpr == pytest.approx(roc_curve(y, score).tpr_at(band.fpr))
    assert (roc_band(y, score, level=0.8, random_state=0).low == band.low).all()
    legend = band.plot(ax=Figure().subplots()).get_legend()
    assert legend.get_texts()[-1].get_text() == "80% pointwise band"


@pytest.mark.parametrize("rate", ["sensitivity", "specificity"])
def test_the_guarantee_holds_and_gives_away_no_more_than_it_must(rate):
    samples = np.random.default_rng(0).normal(size=(2000, 200))
    sign, rows = (1, Y) if rate == "sensitivity" else (-1, ~Y)
    cuts = np.array([guaranteed_threshold(Y, s, **{rate: 0.9}).threshold for s in samples])
    assert np.mean(norm.sf(sign * cuts) >= 0.9) >= 0.95
    own = sign * samples[:, rows]
    bolder = np.where(own > (sign * cuts + 1e-12)[:, None], own, np.inf).min(axis=1)
    assert np.mean(norm.sf(bolder) >= 0.9) < 0.95


@pytest.mark.parametrize("dtype", [int, np.float32, np.float64])
def test_a_guaranteed_specificity_clears_tied_scores(dtype):
    score = np.r_[np.arange(100) % 5 + 1, np.arange(100) % 5].astype(dtype)
    point = guaranteed_threshold(Y, score, specificity=0.9)
    assert np.mean(score[~Y] < point.threshold) == point.specificity == 1
    assert point.sensitivity == 0.2


@pytest.mark.parametrize(("rate", "confidence", "needed"), [(0.9, 0.95, 29), (0.5, 0.875, 3)])
def test_too_few_cases_are_told_how_many_it_takes(rate, confidence, needed):
    def attempt(n):
        y = np.arange(n + 5) < n
        return guaranteed_threshold(y, np.arange(n + 5), sensitivity=rate, confidence=confidence)

    assert attempt(needed).threshold == 0
    with pytest.raises(ValueError, match=f"at least {needed} positives, but y holds {needed - 1}"):
        attempt(needed - 1)


@pytest.mark.parametrize(
    "rates", [{}, {"sensitivity": 0.9, "specificity": 0.9}, {"sensitivity": 1}]
)
def test_a_guarantee_needs_one_rate_below_1(rates):
    with pytest.raises(ValueError, match="sensitivity"):
        guaranteed_threshold(Y, np.arange(200), **rates)
