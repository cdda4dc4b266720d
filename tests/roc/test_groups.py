"""Clustered examples, and the table of `summarize`."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from roclib import auc_interval, compare_auc, summarize

PATIENT = np.repeat(np.arange(100), 4)


def visits(rng, correlation=0.7):
    """Four standard normal values for each patient."""
    shared = correlation**0.5 * rng.normal(size=100)[PATIENT]
    return shared + (1 - correlation) ** 0.5 * rng.normal(size=400)


def study(rng, label_correlation=0.7):
    """Labels, and two scores whose true AUCs are 0.75 and 0.65."""
    y = visits(rng, label_correlation) > 0.4
    return y, *(visits(rng) + y * 2**0.5 * norm.ppf(area) for area in (0.75, 0.65))


def coverages(label_correlation):
    rng, hits = np.random.default_rng(0), []
    for _ in range(2000):
        y, a, b = study(rng, label_correlation)
        results = (
            auc_interval(y, a, groups=PATIENT),
            compare_auc(y, a, b, groups=PATIENT),
            auc_interval(y, a),
        )
        truths = 0.75, 0.1, 0.75
        hits.append([r.low <= truth <= r.high for r, truth in zip(results, truths, strict=True)])
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("label_correlation", [0.7, 1])
def test_clustered_intervals_cover_93_to_97_with_100_patients_of_four_visits(label_correlation):
    interval, difference, ignoring_groups = coverages(label_correlation)
    assert 0.93 <= interval <= 0.97
    assert 0.93 <= difference <= 0.97
    assert ignoring_groups < 0.9


def test_the_variance_is_obuchowskis_formula_written_out():
    rng = np.random.default_rng(0)
    y, score, groups = rng.random(60) < 0.4, rng.integers(8, size=60), rng.integers(20, size=60)
    wins = (np.sign(score[y][:, None] - score[~y]) + 1) / 2
    m, n = wins.shape
    names = np.unique(groups)
    v10 = np.array([np.sum(wins.mean(axis=1)[groups[y] == g] - wins.mean()) for g in names])
    v01 = np.array([np.sum(wins.mean(axis=0)[groups[~y] == g] - wins.mean()) for g in names])
    i10, i01, i = len(set(groups[y])), len(set(groups[~y])), len(names)
    s10, s01 = i10 / ((i10 - 1) * m) * v10 @ v10, i01 / ((i01 - 1) * n) * v01 @ v01
    expected = s10 / m + s01 / n + 2 * i / (i - 1) * v10 @ v01 / (m * n)
    assert auc_interval(y, score, groups=groups).variance == pytest.approx(expected)


@pytest.mark.parametrize("copies", [1, 3])
def test_copies_of_an_example_within_its_group_add_nothing(copies):
    sample = study(np.random.default_rng(0))
    y, a, b, groups = (np.tile(part, copies) for part in (*sample, np.arange(400).astype(str)))
    assert vars(auc_interval(y, a, groups=groups)) == pytest.approx(vars(auc_interval(*sample[:2])))
    copied, plain = compare_auc(y, a, b, groups=groups), compare_auc(*sample)
    assert (copied.low, copied.high) == pytest.approx((plain.low, plain.high), abs=0.002)
    assert vars(compare_auc(y, a, b, groups=groups, method="delong")) == pytest.approx(vars(plain))


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 2, np.nan, 3], "1 missing"),
        (["a", None, pd.NA, "b"], "2 missing"),
        ([1, 2, 3], "Unequal lengths: groups"),
        ([1, 2, 3, 2], "all positives are in one"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        auc_interval([0, 1, 0, 1], [1, 2, 3, 4], groups=groups)


def test_copies_do_not_narrow_the_interval_of_a_perfect_score():
    y, score = np.arange(6) > 2, np.arange(6)
    copied = auc_interval(y.repeat(50), score.repeat(50), groups=score.repeat(50))
    assert copied.variance == 0
    assert copied.low == pytest.approx(auc_interval(y, score).low)


@pytest.mark.parametrize("n_groups", [4, 6])
@pytest.mark.parametrize("are_mixed", [False, True])
def test_few_groups_still_give_intervals_that_cover(n_groups, are_mixed):
    rng, groups = np.random.default_rng(0), np.arange(n_groups).repeat(20)
    y = (np.arange(len(groups)) if are_mixed else groups) % 2 == 0
    hits = []
    for _ in range(200):
        shifts = rng.normal(size=(2, 2 * n_groups))[:, 2 * groups + y]
        a, b = 0.6 * shifts + 0.8 * rng.normal(size=shifts.shape)
        a += y * 2**0.5 * norm.ppf(0.8)
        results = [auc_interval(y, a, groups=groups, method=m) for m in ("score", "delong")]
        gap = compare_auc(y, a, b, groups=groups)
        hits.append([*(r.low <= 0.8 <= r.high for r in results), gap.low <= 0.3 <= gap.high])
    interval, uncorrected, difference = np.mean(hits, axis=0)
    assert uncorrected < 0.9 < 0.93 < min(interval, difference)


def test_one_large_site_does_not_pass_for_many_patients(rng):
    site, hits = np.repeat(np.arange(5), [300, 60, 30, 20, 10]), []
    for _ in range(200):
        y = rng.random(420) < 0.3
        score = rng.normal(size=420) + y * rng.normal(1.2, 0.6, 5)[site]
        result = auc_interval(y, score, groups=site)
        hits.append(result.low <= norm.cdf(1.2 / np.sqrt(2.36)) <= result.high)
    assert np.mean(hits) > 0.93


@pytest.mark.parametrize("groups", [None, PATIENT])
def test_summarize_gives_a_row_for_each_score(groups):
    y, a, b = study(np.random.default_rng(0))
    table = summarize(y, pd.DataFrame({"b": b, "a": a}), groups=groups)
    result = auc_interval(y, a, groups=groups)
    assert table.index.tolist() == ["b", "a"]
    assert table.loc["a"].tolist() == [result.auc, result.low, result.high, y.sum(), (~y).sum()]
    for scores, name in (a, "score"), (pd.Series(a, name="age"), "age"), (a[:, None], 0):
        assert summarize(y, scores, groups=groups).loc[name, "low"] == result.low


def test_summarize_names_a_bad_column():
    with pytest.raises(ValueError, match=r"scores\['sex'\] must hold real numbers"):
        summarize([0, 1, 0, 1], {"age": [1, 2, 3, 4], "sex": list("fmmf")})
    with pytest.raises(ValueError, match="no columns"):
        summarize([0, 1, 0, 1], {})


def test_summarize_compares_each_index_once_however_many_columns(monkeypatch):
    calls, equals = [], pd.RangeIndex.equals
    monkeypatch.setattr(pd.RangeIndex, "equals", lambda a, b: calls.append(1) or equals(a, b))
    scores = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 200)))
    assert len(summarize(pd.Series([0, 1] * 4), scores)) == 200
    assert 0 < len(calls) <= 2 * 200
